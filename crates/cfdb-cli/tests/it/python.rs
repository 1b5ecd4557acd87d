//! Python through the whole product: verdicts, names in rules, test selection, imported bans and passes.

use serde_json::json;

use crate::every_language::{expect_marked_calls, selected_after, tables_behind_a_component};
use crate::support::{Workspace, calls_where, column, expect_outcomes};

const SHOP: &str = r#"
//- pyproject.toml
[project]
name = "shop"
dependencies = ["requests"]
//- shop/__init__.py
RATE = 2
assert RATE
//- shop/cart.py
class Cart:
    def add(self, price): return price + 1
    def wipe(self): return 0
    def spare(self): return 2
def purge(): return 3
def describe(cart): return cart.total
class Sum:
    @property
    def total(self): return 4
//- tests/conftest.py
import pytest
from shop.cart import Cart
@pytest.fixture
def cart(): return Cart()
//- tests/test_cart.py
from shop.cart import Sum, describe
def test_add(cart): assert cart.add(1)
def test_total(): assert describe(Sum())
"#;

#[test]
fn the_calls_of_the_target_are_exactly_the_marked_lines() {
    expect_marked_calls("fixtures/py-traps", "shop.core.clock.now", 42);
}

#[test]
fn a_pass_is_a_proof_and_doubt_is_narrow() {
    let shop = Workspace::new(SHOP);
    shop.add(
        r#"
//- shop/app.py
import datetime, os, requests, shutil, time
def run(value, name):
    value.wipe()
    value.system(), value.get(), value.print()
    value.now()
    getattr(shutil, name)()
    run(time, value.sleep())
    os.abort()  # cfdb:allow(allowed): it must end
    os.path.join("a")
//- shop/old.py
print "old", purge()
"#,
    );
    expect_outcomes(
        &shop,
        &[],
        &[
            ("b.qname = 'shop.cart.Cart.spare'", "pass"),
            ("b.qname = 'shop.cart.Cart.wipe'", "unknown unresolved_call@shop/app.py:3"),
            ("b.qname = 'shop.cart.purge'", "unknown incomplete@shop/old.py:1"),
            // A value is no module unless that module is used as one.
            ("b.qname = 'os.system'", "pass"),
            ("b.qname = 'requests.get'", "pass unverified_symbol"),
            ("b.qname = 'time.sleep'", "unknown unresolved_call@shop/app.py:7"),
            ("b.qname = 'datetime.datetime.now'", "unknown unresolved_call@shop/app.py:5"),
            ("b.qname = 'shutil.rmtree'", "unknown unresolved_name@shop/app.py:6"),
            ("b.qname = 'absent.Client.wipe'", "pass"),
            ("b.qname = 'datetime.datetime.nwo'", "error unknown_symbol"),
            ("b.qname = 'shop.cart.Cart.remove'", "error unknown_symbol"),
            ("b.qname = 'eval'", "error other_spelling"),
            ("b.qname = 'cart.Cart.add'", "error other_spelling"),
        ],
    );
    shop.write("allowed.cypher", calls_where("b.qname = 'os.abort'"));
    shop.cfdb(&["check", "allowed.cypher"]).exits(0);
    shop.write("spelt.cypher", calls_where("b.qname = 'posixpath.join'"));
    shop.cfdb(&["check", "spelt.cypher"]).exits(1).says("shop/app.py");
}

#[test]
fn a_change_selects_the_tests_that_can_reach_it() {
    let shop = Workspace::new(SHOP);
    shop.commit();
    let (add, total) = ("tests/test_cart.py::test_add", "tests/test_cart.py::test_total");
    let cases: [(&str, &str, &str, &[&str]); 5] = [
        ("shop/cart.py", "price + 1", "price", &[add]),
        ("shop/cart.py", "return 4", "return 0", &[total]),
        ("shop/cart.py", "return 3", "return 0", &["--version"]),
        ("tests/conftest.py", "return Cart()", "return [Cart()]", &[add]),
        ("shop/__init__.py", "RATE = 2", "RATE = 0", &[add, total]),
    ];
    for (file, old, new, arguments) in cases {
        assert_eq!(
            selected_after(&shop, "pytest", [file, old, new]),
            arguments.join(" "),
            "after `{new}` for `{old}`"
        );
    }
}

#[test]
fn init_takes_over_the_bans_of_ruff_and_import_linter() {
    let shop = Workspace::new(
        r#"
//- pyproject.toml
[tool.ruff.lint.flake8-tidy-imports.banned-api]
"os.system".msg = "Use subprocess."
[[tool.importlinter.contracts]]
name = "Core"
type = "forbidden"
source_modules = ["shop.core"]
forbidden_modules = ["shop.web"]
//- shop/__init__.py
//- shop/web.py
//- shop/core.py
import os
os.system("a")  # noqa: TID251
"#,
    );
    shop.cfdb(&["init"]).exits(0).says("ruff-banned-api").says("import-linter-core");
    shop.cfdb(&["check"]).exits(0);
    shop.write("shop/core.py", "from os import system as run\nfrom . import web\nrun('a')\n");
    shop.cfdb(&["check"]).exits(1).says("Use subprocess.").says("`shop.web` is banned");
}

#[test]
fn one_query_leads_from_a_component_to_a_table() {
    let app = Workspace::new(
        r#"
//- web/sdk.gen.ts
export const listOrders = (options: any) => options.client.get({ url: "/api/orders/", ...options });
//- server/requirements.txt
fastapi
sqlmodel
//- server/main.py
from fastapi import APIRouter, FastAPI
from sqlmodel import Session, SQLModel
class Order(SQLModel, table=True):
    id: int
router = APIRouter(prefix="/orders")
@router.delete("/{id}")
def remove(id: int, session: Session):
    session.delete(session.get(Order, id))
    audit(session)
@router.get("/")
def users(session: Session):
    session.execute("SELECT name FROM users")
def audit(session):
    session.execute("INSERT INTO audit (what) VALUES (:what)")
app = FastAPI()
app.include_router(router, prefix="/api")
"#,
    );
    assert_eq!(tables_behind_a_component(&app), json!(["audit", "order"]));
    let rows =
        app.rows("MATCH (:CallSite {file: 'web/sdk.gen.ts'})-[:REQUESTS]->(route) RETURN route.name AS name");
    assert_eq!(column(&rows, "name"), json!(["GET /api/orders"]));
}
