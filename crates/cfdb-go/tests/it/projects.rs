//! Modules, and where their dependencies are read from.

use cfdb_core::{EdgeLabel as E, Label as L};
use cfdb_extract::conformance::Sample;

use crate::support::{Graph, Workspace, check_calls};

#[test]
fn every_module_in_the_tree_is_read() {
    let graph = Graph::of(
        r#"
//- go.work
use (
    ./shop
    ./tools
)
//- shop/go.mod
module "example.com/shop" // The main one.
require (
    example.invalid/fork v1.0.0
    example.invalid/asserts v1.0.0
    example.invalid/far v1.0.0 // indirect
)
replace example.invalid/fork => ../third_party/fork
//- shop/shop.go
package shop
import ("example.invalid/fork/sub"; "example.com/shop/_shared")
func Now() { sub.Do(); shared.Do() } // calls example.com/patched/sub.Do, example.com/shop/_shared.Do
//- shop/shop_test.go
package shop
import _ "example.invalid/asserts"
//- shop/_shared/shared.go
package shared
func Do() {}
//- shop/_attic/old.go
package attic
var _ = Now() // calls
//- shop/testdata/in/sample.go
this is no Go
//- shop/internal/vendor/vendor.go
package vendor
func init() { panic(1) } // calls builtin.panic
//- third_party/fork/go.mod
module example.com/patched
//- third_party/fork/sub/sub.go
package sub
func Do() {}
//- tools/go.mod
module example.com/tools
//- tools/main.go
package main
import "example.com/shop"
func main() { shop.Now() } // calls example.com/shop.Now
"#,
    );
    graph.check_uses("calls");
    let needs = graph.list(L::CRATE, |it| {
        let [plain, for_tests] = [E::DEPENDS_ON, E::DEV_DEPENDS_ON]
            .map(|edge| Vec::from_iter(graph.targets(it, edge).map(|it| it.str("name"))));
        if it.flag("is_extern") {
            String::new()
        } else {
            format!("{} {}:{} {plain:?} {for_tests:?}", it.str("name"), it.str("file"), it.int("line"))
        }
    });
    assert_eq!(
        needs,
        [
            "example.com/patched third_party/fork/go.mod:1 [] []",
            r#"example.com/shop shop/go.mod:1 ["example.com/patched"] ["example.invalid/asserts"]"#,
            r#"example.com/tools tools/go.mod:1 ["example.com/shop"] []"#,
        ]
    );
    assert_eq!(
        graph.list(L::GAP, |it| format!("{} {}", it.str("file"), it.flag("is_blocking"))),
        ["shop/_attic false", "shop/testdata false"]
    );
}

#[test]
fn dependencies_are_read_from_vendor_and_from_folders_that_replace_them() {
    check_calls(
        r#"
//- go.mod
module m
require example.invalid/go-web v1.0.0
require example.invalid/beside v1.0.0
replace example.invalid/beside v1.0.0 => ../beside
//- vendor/modules.txt
# example.invalid/go-web v1.0.0
//- vendor/example.invalid/go-web/web.go
package server
import "time"
type base struct{}
func (base) Started() time.Time { return time.Now() }
type Server struct{ base }
func New() *Server { return nil }
func Must[T any](value T) T { return value }
//- ../beside/beside.go
package beside
import "example.invalid/go-web"
var Default = server.New()
//- a.go
package m
import ("example.invalid/go-web"; "example.invalid/beside")
type T struct{}
func (T) Go() {}
func f() {
    server.Must(T{}).Go() // calls example.invalid/go-web.Must, m.T.Go
    beside.Default.Started().Unix() // calls example.invalid/go-web.Server.Started, time.Time.Unix
}
"#,
    );
}

#[test]
fn files_without_a_module_are_named_by_their_folders() {
    let text = "//- main.go\npackage main\nimport (\"lib/clock\"; \"time\")\nfunc main() { clock.Now(); time.Now(); main() } // calls lib/clock.Now, time.Now, main.main
        //- lib/clock/clock.go\npackage clock\nfunc Now() {}\n//- time/time.go\npackage time\nfunc Now() {}";
    let graph = Graph::from(Workspace::of(Sample::parse(text)));
    graph.check_uses("calls");
    assert!(graph.facts.nodes_of(L::ITEM).any(|it| it.str("qname") == "time.Now" && it.flag("is_extern")));
}
