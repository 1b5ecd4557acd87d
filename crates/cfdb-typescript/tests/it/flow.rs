//! Hops, results and defaults.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::{check, short_name};

#[test]
fn each_mention_gives_its_hop() {
    let text = r#"
        import { writeFile } from "node:fs"
        class Box { constructor(public held: unknown) {} } // => held assignment exact Box.held
        function keep(first, ...rest) {}
        function run(value, list: unknown[], key, unknown) {
            const copy = value ?? 1 // => value assignment exact copy
            const { id, deep: [first] } = copy // => copy destructure exact id, copy destructure exact first
            keep(1, 2, { id }) // => id argument exact keep.rest
            new Box(first) // => first argument exact Box.constructor.held
            unknown(first) // => first argument indirect
            const picked = value[key] // => value assignment indirect picked
            const merged = { ...value } // => value spread wildcard
            list.push(id) // => id mutation exact, list mutation exact
            fetch("/", { body: id }); writeFile("f", id) // => id apiCall exact, id write exact
            if (picked) return merged // => merged return exact
        }
    "#;
    check(text, L::FLOW, |graph, hop| {
        let receivers = [E::FLOWS_TO, E::PASSED_TO].into_iter().flat_map(|edge| graph.targets(hop, edge));
        let receivers: String = receivers
            .map(|node| {
                format!(" {}", if node.label == L::BINDING { node.str("name") } else { short_name(node) })
            })
            .collect();
        format!(
            "{} {} {}{receivers}",
            graph.sources(hop, E::FLOWS_TO)[0].str("name"),
            hop.str("kind"),
            hop.str("confidence")
        )
    });
}

#[test]
fn a_binding_is_consumed_by_what_is_no_hop() {
    let text = "
        function run(
            tested, shown, called, ignored, passed, // => tested, shown, called
        ) {
            if (tested) called(`${shown}`, passed)
            void ignored
        }
    ";
    check(text, L::BINDING, |_, binding| {
        if binding.flag("is_consumed") { binding.str("name").to_owned() } else { String::new() }
    });
}

#[test]
fn a_call_says_what_becomes_of_its_result() {
    let text = "
        async function run() {
            await f() // => discarded
            f().then(g).catch(g) // => handled, handled, discarded
            try { await f() } catch { } // => handled
            try { await f() } catch (error) { throw error } // => propagated
            try { items.map(() => { f() }) } catch { } // => handled, discarded
            const found = f(), sum = f() + 1 // => unwrapped, used
            return f(found!) // => propagated
        }
    ";
    check(text, L::CALL_SITE, |_, site| site.str("result").to_owned());
}

#[test]
fn a_default_has_the_name_of_its_value() {
    let text = r#"
        function run({ retries = 3 }, limit = retries) { // => missing retries 3 constant, missing limit retries
            const port = Number(env.PORT) || 80, host = settings.get("host") ?? "local" // => missing PORT 80 constant, missing host "local" constant
            const either = port || host // =>
        }
        const defaults = () => ({ timeout: 5 * 60 }) // => initial timeout 5 * 60 constant
    "#;
    check(text, L::FALLBACK, |_, node| {
        let constant = if node.flag("is_constant") { " constant" } else { "" };
        format!("{} {} {}{constant}", node.str("kind"), node.str("key"), node.str("text"))
    });
}
