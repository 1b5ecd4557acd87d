//! Items, their parts, and who implements what.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::Graph;

#[test]
fn items_have_their_kinds_signatures_and_parts() {
    let graph = Graph::of(
        r#"// Package m sells.
package m

import "time"

// Cart holds lines.
//
// Deprecated: use a basket.
type Cart struct {
    // Lines are in order.
    Lines []Line `json:"lines,omitempty" db:"l"`
    opened, closed time.Time
}
type Line = string
type Cents int64
const Limit, floor = 10, 1

//go:noinline
func (c *Cart) Add(
    line Line, // TODO: check it
    more ...Cents,
) (int, error) {
    c.Lines = nil // refers m.Cart.Lines
    return Limit, nil // refers m.Limit
}
var empty = Cart{Lines: nil} // refers m.Cart, m.Cart.Lines
"#,
    );
    let own = |item: &cfdb_core::Node| match item.flag("is_extern") {
        true => String::new(),
        false => format!(
            "{} {} {}: {}",
            item.str("qname"),
            item.str("kind"),
            item.str("visibility"),
            item.str("signature")
        ),
    };
    assert_eq!(
        graph.list(L::ITEM, own),
        [
            "m.<top-level> TopLevel private: ",
            "m.Cart Struct pub: type Cart struct",
            "m.Cart.Add Method pub: func (c *Cart) Add(line Line, more ...Cents) (int, error)",
            "m.Cents Struct pub: type Cents int64",
            "m.Limit Const pub: const Limit",
            "m.Line TypeAlias pub: type Line = string",
            "m.empty Static private: var empty",
            "m.floor Const private: const floor",
        ]
    );
    let (cart, add, lines) = (graph.named("m.Cart"), graph.named("m.Cart.Add"), graph.named("m.Cart.Lines"));
    assert!(cart.flag("is_deprecated") && cart.str("doc_text").starts_with("Cart holds lines.\n"));
    assert_eq!(graph.named("m").str("doc_text"), "Package m sells.");
    assert_eq!(
        [lines.str("type_text"), lines.str("type_normalized"), lines.str("doc_text")],
        ["[]Line", "[]string", "Lines are in order."]
    );
    assert_eq!(graph.names(graph.named("m.Cart.closed"), E::TYPE_OF), "time.Time");
    assert_eq!(graph.names(cart, E::HAS_METHOD), "m.Cart.Add");
    assert_eq!(graph.names(add, E::HAS_PARAM), "m.Cart.Add.c m.Cart.Add.line m.Cart.Add.more");
    assert_eq!(graph.names(add, E::RETURNS), "builtin.error int");
    assert_eq!(
        ["min_args", "max_args", "param_count", "start_line", "line", "end_line"].map(|it| add.int(it)),
        [1, -1, 2, 18, 19, 25]
    );
    assert!(graph.named("m.Cart.Add.c").flag("is_receiver"));
    assert_eq!(
        graph.list(L::ATTRIBUTE, |it| it.str("text").to_owned()),
        ["db:\"l\"", "go:noinline", "json:\"lines,omitempty\""]
    );
    assert_eq!(graph.targets(add, E::HAS_COMMENT).map(|it| it.int("target_line")).collect::<Vec<_>>(), [20]);
    graph.check_uses("refers");
}

#[test]
fn a_type_implements_each_interface_whose_methods_it_has() {
    let graph = Graph::of(
        r#"
//- store/store.go
package store
import "io"
type Getter interface{ Get(key string) ([]byte, error) }
type Store interface{ Getter; io.Closer }
type Sealed interface{ seal() }
type Of[T any] interface{ Get(key string) (T, error) }
//- disk/disk.go
package disk
type Base struct{}
func (*Base) Close() error { return nil }
type Disk struct{ Base }
func (Disk) Get(name string) (data []uint8, err error) { return }
func (Disk) seal() {}
type Other struct{}
func (Other) Get(key int) ([]byte, error) { return nil, nil }
func (Other) Error() string { return "" }
"#,
    );
    let of = |qname, edge| graph.names(graph.named(qname), edge);
    assert_eq!(of("m/disk.Disk", E::IMPLEMENTS), "io.Closer m/store.Getter m/store.Of m/store.Store");
    assert_eq!(of("m/disk.Base", E::IMPLEMENTS), "io.Closer");
    assert!(
        of("m/disk.Other", E::IMPLEMENTS).starts_with("builtin.error")
            && !of("m/disk.Other", E::IMPLEMENTS).contains("Getter")
    );
    assert_eq!(of("m/store.Getter.Get", E::DISPATCHES_TO), "m/disk.Disk.Get");
    assert_eq!(of("io.Closer.Close", E::DISPATCHES_TO), "m/disk.Base.Close");
    assert_eq!(of("m/store.Sealed.seal", E::DISPATCHES_TO), "");
    assert_eq!(of("m/store.Store", E::SUPERTRAIT), "io.Closer m/store.Getter");
}

#[test]
fn hashes_follow_meaning_and_not_layout() {
    let hashes = |text: &str| {
        let graph = Graph::of(&format!("package m\n{text}"));
        ["signature_hash", "body_hash"].map(|name| graph.named("m.f").str(name).to_owned())
    };
    let plain = hashes("func f(a int) { g(a, 1); g(2) }");
    assert_eq!(hashes("func f(\r\n  a int,\r\n) {\r\n  // Why.\r\n  g(a,\r\n 1,\r\n)\r\n g(2)\r\n}"), plain);
    assert_ne!(hashes("func f(a int) { g(a, 2); g(2) }")[1], plain[1]);
    assert_ne!(hashes("func f(a uint) { g(a, 1); g(2) }")[0], plain[0]);
    assert_ne!(hashes("const ( a = iota; f )"), hashes("const ( a = iota; b; f )"));
    assert_ne!(hashes("const ( a = iota; f )"), hashes("const ( a = iota + 1; f )"));
}
