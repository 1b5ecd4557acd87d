//! Arguments, literals, flow, metrics and operations, which the kit writes from the binder's walk.

use cfdb_core::{EdgeLabel as E, Label as L, Node};

use crate::support::Graph;

#[test]
fn arguments_point_to_their_literals() {
    let graph = Graph::of(
        r#"
//- keys/keys.go
package keys
const Port = "PO\x52T\n"
//- a.go
package m
import "m/keys"
type Options struct{ Limit int }
func take(...any) *Options { return nil }
func (*Options) Then() {}
func f(local Options, rest []any) {
    name := `raw`
    take(1, keys.Port, name, local.Limit) // takes literal 1 = 1, path keys.Port = PORT, local name = raw, field local.Limit
    take(&Options{Limit: 2}, []string{"a"}) // takes object &Options{Limit: 2} {Limit}, array []string{"a"} = a
    take(func() {}, f) // takes closure func() {}, path f
    take(rest...).Then() // takes spread rest
    if name == "b" {} // stands b comparison
}
"#,
    );
    graph.check("takes", L::ARGUMENT, |it| {
        let values = graph
            .targets(it, E::REFERS_TO)
            .filter(|it| it.label == L::LITERAL)
            .map(|it| format!(" = {}", it.str("text").trim()));
        let keys = it.list("keys").iter().map(|key| format!(" {{{key}}}"));
        format!("{} {}{}", it.str("kind"), it.str("text"), String::from_iter(values.chain(keys)))
    });
    graph.check("stands", L::LITERAL, |it| format!("{} {}", it.str("text"), it.str("context")));
    assert_eq!(graph.facts.edges_of(E::CHAINED_ON).count(), 1);
}

#[test]
fn values_flow_and_errors_have_an_outcome() {
    let graph = Graph::of(
        r#"package m
import ("cmp"; "fmt"; "log"; "os")
type Config struct{ Host string }
func load(path string, more ...int) (int, error) { return 0, nil }
func f(name string, unused, tested int, config *Config) (int, error) {
    path := "/" + name // flows assignment path -> path
    n, err := load(path, 1, 2) // flows argument load -> m.load.path // result propagated
    if err != nil { return 0, fmt.Errorf("load: %w", err) }
    if _, err = load(""); err != nil { log.Fatal(err) } // result unwrapped, discarded
    if _, err := load(""); err != nil { n = 0 } // result handled
    n, _ = load("") // result discarded
    config.Host = name // flows assignment Host -> m.Config.Host
    os.WriteFile(name, nil, 0) // flows write os.WriteFile
    if config.Host == "" { config.Host = "local" } // default missing Host "local" true
    _ = cmp.Or(os.Getenv("PORT"), name) // default missing PORT name false
    if tested > 0 && n > 0 { for range n {} }
    return load("") // result propagated
}
func defaults() Config { return Config{Host: "h"} } // default initial Host "h" true
"#,
    );
    graph.check("flows", L::FLOW, |it| {
        let name =
            |to: &Node| format!(" -> {}", to.str(if to.label == L::BINDING { "name" } else { "qname" }));
        let onward =
            [E::FLOWS_TO, E::PASSED_TO].into_iter().flat_map(|edge| graph.targets(it, edge)).map(name);
        format!("{} {}{}", it.str("kind"), it.str("target"), String::from_iter(onward))
    });
    graph.check("result", L::CALL_SITE, |it| it.str("result").to_owned());
    graph.check("default", L::FALLBACK, |it| {
        format!("{} {} {} {}", it.str("kind"), it.str("key"), it.str("text"), it.flag("is_constant"))
    });
    let binding = |param| graph.targets(graph.named(param), E::FLOWS_TO).next().unwrap();
    assert!(binding("m.f.tested").flag("is_consumed") && !binding("m.f.unused").flag("is_consumed"));
    assert_eq!(graph.named("m.f").int("cyclomatic"), 8);
}

#[test]
fn calls_know_what_is_around_them_and_operations_their_types() {
    let graph = Graph::of(
        r#"package m
import "sort"
func g() []int { return nil }
func f(big int64, value any) {
    for range g() { if true { g() } } // within [], ["branch", "loop"]
    go func() { g() }() // within [], ["closure"] go
    sort.Slice(nil, func(int, int) bool { return g() == nil }) // within [], ["closure"] sort.Slice
    _ = int8(big) // does cast ["int64"] int8
    _ = 1 + big // does binary ["int", "int64"] int64
    _ = value.([]string)[0] // does cast ["any"] []string, index ["[]string", "int"] string
    var local any // does annotation [] any
}
"#,
    );
    graph.check("within", L::CALL_SITE, |it| {
        format!("{:?} {}", it.list("within"), it.str("passed_to")).trim().to_owned()
    });
    graph.check("does", L::OPERATION, |it| {
        format!("{} {:?} {}", it.str("kind"), it.list("operand_types"), it.str("type_normalized"))
    });
}
