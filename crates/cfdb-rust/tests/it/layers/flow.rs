use cfdb_core::{EdgeLabel as E, Label, Layer, Node};

use super::{Graph, assert_lines};

/// A line for each binding of the function `f`, with `!` if it is consumed, and then its hops:
/// kind, target, any confidence but `exact`, and after `>` each parameter or field that is reached.
#[track_caller]
fn check(source: &str, expected: &str) {
    let graph = Graph::of(source, &[], Layer::Flow);
    let hop = |hop: &Node| {
        let ends = graph.out(hop, E::FLOWS_TO).into_iter().chain(graph.out(hop, E::PASSED_TO));
        let ends =
            ends.filter(|end| end.label != Label::BINDING).map(|end| end.str("qname").replace("app::", ">"));
        let words = [hop.str("kind"), hop.str("target"), hop.str("confidence")].map(str::to_owned);
        Vec::from_iter(words.into_iter().chain(ends).filter(|word| !matches!(&**word, "" | "exact")))
            .join(" ")
    };
    let binding = |binding: &Node| {
        let mut hops = Vec::from_iter(graph.out(binding, E::FLOWS_TO).into_iter().map(hop));
        hops.sort();
        let mark = if binding.flag("is_consumed") { "!" } else { "" };
        format!("{} {}{mark}: {}", binding.str("kind"), binding.str("name"), hops.join(", "))
            .trim_end()
            .to_owned()
    };
    let own = graph.all(Label::BINDING).into_iter().filter(|it| it.str("enclosing").ends_with("::f"));
    assert_lines(own.map(binding), expected);
}

/// Gives the fate of each call of `g` in the body, in order.
#[track_caller]
fn check_results(body: &str, expected: &[&str]) {
    let source = format!("fn g() -> Result<u8, u8> {{ Ok(1) }}\nfn f() -> Result<u8, u8> {{ {body} }}");
    let graph = Graph::of(&source, &[], Layer::Flow);
    let sites = graph.all(Label::CALL_SITE).into_iter().filter(|site| site.str("callee_name") == "g");
    assert_eq!(Vec::from_iter(sites.map(|site| site.str("result"))), expected);
}

#[test]
fn values_are_carried_to_the_next_hop() {
    check(
        "fn g(first: u32, second: Option<Box<u32>>) {}
         fn f(a: u32, b: &u32, c: bool, unused: u32, dropped: u32) -> u32 {
             let sum = (a + *b) as u32;
             let _ = dropped;
             g(if c { sum } else { 0 }, Some(Box::new(b.clone())));
             let mut late; late = a; late += sum;
             late
         }",
        "param a: assignment late, assignment sum
         param b: argument g >g::second, assignment sum
         param c!:
         param unused:
         param dropped:
         local sum: argument g >g::first, assignment late
         local late: return",
    );
}

#[test]
fn fields_are_read_and_written() {
    check(
        "struct S { a: u8, b: u8, c: u8 } struct Id(u8);
         impl S {
             fn take(&self, n: u8) {}
             fn f(&mut self, a: u8, other: S, id: u8) -> Id {
                 self.b = a;
                 let made = S { a, ..other };
                 made.take(self.c);
                 Id(id)
             }
         }",
        "param self!: argument take >S::take::n
         param a: assignment a >S::a, assignment b >S::b
         param other: spread made wildcard
         param id: assignment 0 >Id::0
         local made: argument take >S::take::self
         field c: argument take >S::take::n",
    );
}

#[test]
fn patterns_give_a_hop_for_each_name() {
    check(
        "struct P { x: u8, y: u8 } enum E { A(u8), B(u8), C }
         fn f(P { x, y: _ }: P, e: E, list: Vec<u8>) -> u8 {
             let (first, second) = (x, 1);
             for item in list {}
             match e { E::A(n) | E::B(n) => n, E::C => first }
         }",
        "param x: destructure first
         field x: destructure x
         param e!: destructure n, destructure n
         param list!: destructure item
         local first: return
         local second:
         local item:
         local n: return
         field 0: destructure n
         field 0: destructure n",
    );
}

#[test]
fn some_calls_end_a_trace() {
    check(
        r#"fn f(mut all: Vec<u8>, item: u8, text: &str, key: usize, call: fn(u8)) {
               all.push(item);
               std::fs::write("out", text);
               call(item);
               let picked = all[key];
           }"#,
        "param all: argument push, assignment picked indirect
         param item: argument call indirect, mutation push
         param text: write std::fs::write
         param key!:
         param call!:
         local picked:",
    );
}

#[test]
fn what_is_not_understood_is_consumed() {
    check(
        r#"macro_rules! twice { ($e:expr) => { g($e); g($e) } } fn g(n: u8) {}
           fn f(shown: u8, width: usize, odd: Missing, passed: u8, held: u8, checked: Option<u8>) {
               checked.unwrap();
               println!("{shown:width$}");
               unknown!(=> odd.part ~);
               twice!(passed);
               let later = || held;
           }"#,
        "param shown!:
         param width!:
         param odd!:
         field part!:
         param passed: argument g >g::n, argument g >g::n
         param held!:
         param checked!:
         local later:",
    );
}

#[test]
fn parameters_calls_and_fields_lead_to_bindings() {
    let source =
        "struct S { n: u8 } fn g() -> u8 { 1 } fn f((a, b): (u8, u8), s: S) { let got = g() + s.n; }";
    let graph = Graph::of(source, &[], Layer::Flow);
    let starts =
        [Label::PARAM, Label::CALL_SITE, Label::FIELD].into_iter().flat_map(|label| graph.all(label));
    let lines = starts.flat_map(|start| {
        let name = start.str(if start.label == Label::CALL_SITE { "callee_name" } else { "name" });
        let ends = graph.out(start, E::FLOWS_TO).into_iter().chain(graph.out(start, E::PASSED_TO));
        ends.map(move |end| format!("{name} -> {} {}", end.str("kind"), end.str("name")))
    });
    assert_lines(lines, "(a, b) -> param a\n(a, b) -> param b\ns -> param s\ng -> local got\nn -> field n");
}

#[test]
fn results_are_propagated() {
    let body = "g()?; g().map_err(|e| e)?; let r = g(); r?;
                match g() { Ok(_) => {} Err(e) => return Err(e) }
                if let Err(e) = g() { return Err(e); }
                let Ok(_) = g() else { return Err(0) };
                if true { return g(); } g()";
    check_results(body, &["propagated"; 8]);
}

#[test]
fn results_are_unwrapped() {
    let body = r#"g().unwrap(); g().map(|n| n).expect("n"); g().unwrap_or_else(|_| panic!());
                  match g() { Ok(_) => {} _ => unreachable!() } assert_eq!(g().unwrap(), 1); Ok(1)"#;
    check_results(body, &["unwrapped"; 5]);
}

#[test]
fn results_are_handled() {
    let body = r#"g().unwrap_or(1); g().ok(); if g().is_err() {} if let Ok(_) = g() {} while let Ok(_) = g() {}
                  let r = g(); match r { Ok(_) => {} Err(1) => {} Err(e) => return Err(e) } Ok(1)"#;
    check_results(body, &["handled"; 6]);
}

#[test]
fn results_are_discarded_or_used() {
    check_results(
        "g(); let _ = g(); drop(g()); let all = [g()]; Ok(1)",
        &["discarded", "discarded", "used", "used"],
    );
}

#[test]
fn fallbacks_have_a_key_and_a_text() {
    let source = r#"
        struct Config { port: Option<u16>, retries: u8 }
        fn initial() -> Config { Config { port: None, retries: 1 + 2 } }
        fn given(retries: u8) -> Config { Config { port: None, retries } }
        fn f(config: Config, limit: Option<u16>, other: u16) {
            config.port.unwrap_or(80);
            limit.map(|n| n).unwrap_or_else(|| other * 2);
            std::env::var("HOST").unwrap_or_default();
            limit.unwrap_or_else(|| panic!());
            initial().port.take().map_or(1, |n| n);
            Some(1).unwrap_or(2);
        }"#;
    let graph = Graph::of(source, &[], Layer::Flow);
    let line = |it: &Node| {
        let (kind, key, text, fields) =
            (it.str("kind"), it.str("key"), it.str("text"), graph.out(it, E::REFERS_TO).len());
        format!("{kind} {key} = {text}; constant: {}, fields: {fields}", it.flag("is_constant"))
    };
    assert_lines(
        graph.all(Label::FALLBACK).into_iter().map(line),
        "initial port = None; constant: true, fields: 1
         initial retries = 1 + 2; constant: true, fields: 1
         missing port = 80; constant: true, fields: 1
         missing limit = other * 2; constant: false, fields: 0
         missing HOST = default; constant: true, fields: 0
         missing port = 1; constant: true, fields: 1",
    );
}
