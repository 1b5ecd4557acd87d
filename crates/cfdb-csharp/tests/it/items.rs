//! Items, and how they are tied.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::Graph;

#[test]
fn declarations_become_items_fields_and_variants() {
    let graph = Graph::of(
        r#"namespace Shop;
/// <summary>Holds <see cref="Line"/>s.</summary>
public class Cart<T> {
    public const int Most = 3;
    int count;
    public string Name { get; set; }
    public int Total => count;
    public Cart() { int Local() => 1; }
    enum State { Open }
}
record Line(int Price);"#,
    );
    let own = |node: &cfdb_core::Node| {
        if node.flag("is_extern") {
            String::new()
        } else {
            format!("{} {}", node.str("qname"), node.str("kind"))
        }
    };
    let items = [
        "Shop.<top-level> TopLevel",
        "Shop.Cart Class",
        "Shop.Cart Method",
        "Shop.Cart.Local Fn",
        "Shop.Cart.Most Const",
        "Shop.Cart.State Enum",
        "Shop.Cart.Total Method",
        "Shop.Line Class",
    ];
    assert_eq!(graph.list(L::ITEM, own), items);
    assert_eq!(
        graph.list(L::FIELD, |it| it.str("qname").to_owned()),
        ["Shop.Cart.Name", "Shop.Cart.count", "Shop.Line.Price"]
    );
    assert_eq!(graph.list(L::VARIANT, |it| it.str("qname").to_owned()), ["Shop.Cart.State.Open"]);
    assert_eq!(graph.list(L::ITEM, |it| it.str("doc_text").to_owned()), ["Holds Lines."]);
}

#[test]
fn slots_dispatch_to_what_fills_them() {
    let graph = Graph::of(
        r#"interface IStore<T> { void Put(T value); }
class Plain { public void Put(int value) { } }
class Heir : Plain, IStore<int> { }
class Hidden : IStore<string>, IDisposable { void IStore<string>.Put(string value) { } public void Dispose() { } }
abstract class Base { public abstract void Run(); }
class Middle : Base { public override void Run() { } }
class Last : Middle { public override void Run() { } }"#,
    );
    let slots = graph.list(L::ITEM, |item| match graph.names(item, E::DISPATCHES_TO) {
        filled if filled.is_empty() => filled,
        filled => format!("{}: {filled}", item.str("qname")),
    });
    let expected = [
        "Base.Run: Last.Run Middle.Run",
        "IStore.Put: Hidden.Put Plain.Put",
        "Middle.Run: Last.Run",
        "System.IDisposable.Dispose: Hidden.Dispose",
    ];
    assert_eq!(slots, expected);
}
