//! Go through the whole product: verdicts, names in rules, test selection and passes.

use serde_json::json;

use crate::every_language::{expect_marked_calls, selected_after, tables_behind_a_component};
use crate::support::{Workspace, column, expect_outcomes};

const SHOP: &str = r#"
//- go.mod
module example.com/shop
require example.invalid/kit v1.0.0
//- cart/cart.go
package cart
import "example.com/shop/internal/tax"
type Cart struct{ total int }
func (c *Cart) Add(price int) { c.total += tax.On(price) }
func (c *Cart) Wipe() { c.total = 0 }
func (c Cart) String() string { return "cart" }
func Purge() {}
//- cart/cart_test.go
package cart
import ("fmt"; "testing")
func TestAdd(*testing.T) { new(Cart).Add(1) }
func TestPrint(*testing.T) { fmt.Sprint(Cart{}) }
func TestNothing(*testing.T) {}
//- internal/tax/tax.go
package tax
func On(price int) int { return price * rate }
func Unused() {}
//- internal/tax/rate.go
package tax
var rate int
func init() { rate = 2 }
//- other/other_test.go
package other_test
import "testing"
func TestOther(*testing.T) {}
"#;

#[test]
fn the_calls_of_the_target_are_exactly_the_marked_lines() {
    expect_marked_calls("fixtures/go-traps", "example.com/shop/core.Now", 37);
}

#[test]
fn a_pass_is_a_proof_and_doubt_is_narrow() {
    let shop = Workspace::new(SHOP);
    shop.add(
        r#"
//- app/app.go
package app
import ("example.com/shop/cart"; "example.invalid/kit"; "os")
func run(c *cart.Cart) {
    kit.Open().Add(1)
    kit.Must(c).Wipe()
    kit.Open().Now().Unix()
    cart.Purge(,)
    os.Exit(1) // cfdb:allow(allowed): it must end
}
"#,
    );
    expect_outcomes(
        &shop,
        &[],
        &[
            ("b.qname = 'example.com/shop/cart.Cart.Add' AND NOT s.is_test", "pass"),
            ("b.qname = 'example.com/shop/cart.Cart.Wipe'", "unknown unresolved_call@app/app.go:5"),
            ("b.qname = 'example.com/shop/cart.Purge'", "unknown incomplete@app/app.go:7"),
            ("b.qname = 'time.Now'", "pass"),
            ("b.qname = 'time.Time.Unix'", "unknown unresolved_call@app/app.go:6"),
            (
                "b.qname = 'example.invalid/kit/sub.Client.Add'",
                "unknown unverified_symbol unresolved_call@app/app.go:4",
            ),
            ("b.qname = 'example.invalid/absent.Client.Add'", "pass"),
            ("b.qname STARTS WITH 'os.'", "fail"),
            ("b.qname = 'time.Nwo'", "error unknown_symbol"),
            ("b.qname = 'example.com/shop/cart.Cart.Remove'", "error unknown_symbol"),
            ("b.qname = 'http.Get'", "error other_spelling"),
            ("b.qname = 'cart.Cart.Add'", "error other_spelling"),
        ],
    );
    shop.write("allowed.cypher", crate::support::calls_where("b.qname = 'os.Exit'"));
    shop.cfdb(&["check", "allowed.cypher"]).exits(0);
}

#[test]
fn a_change_selects_the_tests_that_can_reach_it() {
    let shop = Workspace::new(SHOP);
    shop.commit();
    for (file, old, new, arguments) in [
        ("cart/cart.go", "c.total +=", "c.total -=", "-run=^(TestAdd)$ example.com/shop/cart"),
        ("cart/cart.go", "c.total = 0", "c.total = 1", "-run=^$ ./..."),
        (
            "cart/cart.go",
            "func (c Cart) String() string { return \"cart\" }",
            "",
            "-run=^(TestAdd|TestPrint)$ example.com/shop/cart",
        ),
        ("internal/tax/rate.go", "rate = 2", "rate = 3", "example.com/shop/cart"),
    ] {
        assert_eq!(
            selected_after(&shop, "go-test", [file, old, new]),
            arguments,
            "after `{new}` for `{old}`"
        );
    }
    let unreachable = shop.cfdb(&["run", "unreachable"]).exits(0).json();
    assert_eq!(column(&unreachable["rows"], "item"), json!(["example.com/shop/internal/tax.Unused"]));
}

#[test]
fn one_query_leads_from_a_component_to_a_table() {
    let app = Workspace::new(
        r#"
//- server/go.mod
module example.com/server
require gorm.io/gorm v0.0.0
//- server/main.go
package main
import ("database/sql"; "net/http"; "gorm.io/gorm")
type Order struct{ ID int }
var db *gorm.DB
var raw *sql.DB
func main() {
    http.HandleFunc("DELETE /api/orders/{id}", func(http.ResponseWriter, *http.Request) {
        db.Delete(&Order{})
        audit()
    })
    http.HandleFunc("GET /api/users", func(http.ResponseWriter, *http.Request) { raw.Query("SELECT name FROM users") })
}
func audit() { raw.Exec("INSERT INTO audit (what) VALUES ($1)", "x") }
"#,
    );
    assert_eq!(tables_behind_a_component(&app), json!(["audit", "orders"]));
}
