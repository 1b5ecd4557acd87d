//! The constructs around calls, and operators and written types.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::check;

#[test]
fn a_call_knows_the_constructs_around_it() {
    let text = r#"
        function mark(): number[] { return [] }
        function take(work: unknown) {}
        export const run = async (unknown) => {
            for (const _ of mark()) { // => in_async
                try { mark() } catch { mark() } // => try loop in_async per_element, branch loop in_async per_element
            }
            while (mark() && mark()) {} // => loop in_async, branch loop in_async
            take(() => [1].map(async () => mark())) // => async closure closure in_async globalThis:Array.map a.ts:take
            unknown.each(function () { mark() }) // => closure each
            take(mark) // => in_async a.ts:take
        }
        class Till { open() { mark() ? mark() : 0 } } // => branch
    "#;
    check(text, L::CALL_SITE, |_, site| {
        let flags = ["in_async", "per_element"].into_iter().filter(|flag| site.flag(flag));
        let (within, takers) = (site.list("within").iter(), site.list("handed_to").iter());
        let words = within.map(String::as_str).chain(flags).chain(takers.map(String::as_str));
        Vec::from_iter(words.filter(|_| site.str("callee_name") == "mark")).join(" ")
    });
}

#[test]
fn operators_and_the_types_that_are_written_in_bodies_are_operations() {
    let text = r#"
        class Cart { lines: any[] = [] }
        async function run(cart: Cart, count: number): Promise<any> {
            const held: Array<any> = [] // => annotation Array<any>
            const again = cart as any // => cast as Cart any
            count += 1 // => binary += number number
            if (!count) throw cart // => unary ! number, throw throw Cart
            await cart! // => await await Cart, non_null ! Cart
        }
    "#;
    check(text, L::OPERATION, |graph, it| {
        let names_any = graph.targets(it, E::TYPE_OF).iter().any(|ty| ty.str("qname") == "any");
        assert_eq!(names_any, it.str("type_text").contains("any"));
        let operands = it.list("operand_types").iter().map(String::as_str);
        let words =
            [it.str("kind"), it.str("operator")].into_iter().chain(operands).chain([it.str("type_text")]);
        Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
    });
}
