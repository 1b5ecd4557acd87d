use cfdb_core::{EdgeLabel as E, Label, Layer};

use super::Graph;

#[test]
fn a_call_knows_the_constructs_around_it() {
    let source = "
        fn mark(_: u8) -> bool { true }
        fn take(_: impl Fn(u8) -> bool) {}
        macro_rules! twice { ($e:expr) => { for _ in 0..2 { $e; } } }
        async fn run() {
            for _ in [mark(1)] { if mark(2) && mark(3) { println!(\"{}\", mark(4)); } }
            while mark(5) {}
            take(|n| Some(n).is_some_and(|_| unsafe { mark(6) }));
            take(mark);
            let kept = async || mark(7);
            let true = mark(8) else { mark(9); return };
            twice!(mark(10));
        }
        fn main() { async { mark(11) }; }";
    let graph = Graph::of(source, &[], Layer::Operations);
    let sites = graph.all(Label::CALL_SITE).into_iter().filter(|site| site.str("callee_name") == "mark");
    let found = sites.map(|site| {
        let flags = ["in_async", "per_element"].into_iter().filter(|flag| site.flag(flag));
        let parts = [
            site.list("within").join(" "),
            Vec::from_iter(flags).join(" "),
            site.list("handed_to").join(" "),
        ];
        assert_eq!(site.str("passed_to"), site.list("handed_to").first().map_or("", String::as_str));
        parts.join("|")
    });
    assert_eq!(
        Vec::from_iter(found),
        [
            "|in_async|",
            "loop|in_async per_element|",
            "branch loop|in_async per_element|",
            "branch loop|in_async per_element|",
            "loop|in_async|",
            "unsafe closure closure||std::option::Option::is_some_and app::take",
            "|in_async|app::take",
            "async closure|in_async|",
            "|in_async|",
            "branch|in_async|",
            "loop|in_async per_element|",
            "async|in_async|",
        ]
    );
}

#[test]
fn an_operation_has_the_types_of_its_operands_and_its_result() {
    let source = "
        struct Cart;
        fn main() {
            let carts: Vec<Cart> = Vec::new();
            let mut share = 1.5 * carts.len() as f32;
            share -= -share;
            let _ = unsafe { &carts[0] };
        }";
    let graph = Graph::of(source, &[], Layer::Operations);
    let found = graph.all(Label::OPERATION).into_iter().map(|it| {
        let mut types = Vec::from_iter(graph.out(it, E::TYPE_OF).into_iter().map(|ty| ty.str("name")));
        types.sort();
        let (operands, result) = (it.list("operand_types").join(", "), it.str("type_normalized"));
        format!("{} {} ({operands}) {result}: {}", it.str("kind"), it.str("operator"), types.join(" "))
    });
    assert_eq!(
        Vec::from_iter(found),
        [
            "annotation  () Vec<Cart>: Cart Vec",
            "binary * (f32, f32) f32: f32",
            "cast as (usize) f32: f32 usize",
            "binary -= (f32, f32) (): f32",
            "unary - (f32) f32: f32",
            "unsafe_block unsafe () &Cart: Cart",
            "index [] (Vec<Cart>, usize) Cart: Cart Vec usize",
        ]
    );
}
