//! `rename-sites` as a patch: what `git apply` makes of it, and what is refused.

use serde_json::json;

use crate::support::{Run, Workspace, column};

/// `OLD` is what a rename to `NEW` changes, and `«a¦b»` is `a` before it and `b` after.
fn check(files: &str, symbol: &str, new: &str) -> Run {
    let old = symbol.rsplit([':', '.']).next().unwrap();
    let side = |name: &str, at: usize| -> String {
        let parts = files.split(['«', '»']).enumerate();
        let text: String =
            parts.map(|(index, part)| part.split('¦').nth(at * (index % 2)).unwrap()).collect();
        text.replace("OLD", name).replace("NEW", new)
    };
    let workspace = Workspace::new(&side(old, 0));
    workspace.commit();
    let run = rename(&workspace, symbol, new).exits(0);
    workspace.write("../rename.diff", &run.stdout);
    workspace.git(&["apply", "../rename.diff"]);
    for file in side(new, 1).split("//- ").skip(1) {
        let (name, text) = file.split_once('\n').unwrap();
        assert_eq!(workspace.read(name), text, "{name}");
    }
    run
}

fn rename(workspace: &Workspace, symbol: &str, new: &str) -> Run {
    let [symbol, new] = [format!("--param=symbol={symbol}"), format!("--param=new_name={new}")];
    workspace.cfdb(&["run", "rename-sites", &symbol, &new, "--format=patch"])
}

const PACKAGE: &str =
    "//- Cargo.toml\n[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n//- src/lib.rs\n";

#[test]
fn a_function_keeps_the_keys_and_the_locals_that_only_hold_it() {
    let files = "//- package.json\n{}\n//- my store.ts
\u{feff}export function OLD(a: string): number;\r
export function OLD(a: unknown) { return 'é'.length + OLD('load'); }\r
export const api = { «load¦load: NEW» };\r
export { OLD as get };\r
export default OLD;//- index.ts
export { OLD } from './my store';
//- use.ts
import { api, OLD as other } from './my store';
import * as all from './index';
export function a() { const { load } = api; return load('') + api.load('') + other('') + all.OLD(''); }
export function b() { const { «load¦NEW: load» } = all; return [load(''), { load }]; }
export function c(unknown: any) { return unknown.load(); }
//- default.ts
import OLD from './my store';
OLD('');
";
    check(files, "my store.ts:load", "read")
        .says("`string`: my store.ts:2")
        .says("`unresolved_call`: use.ts:5");
}

#[test]
fn a_member_is_renamed_with_all_that_implement_it() {
    let files = "//- package.json\n{}\n//- a.ts
export interface Who { OLD: string }
export class Person implements Who { constructor(public OLD: string) { console.log(OLD); } }
export class Pet { get OLD() { return ''; } set OLD(to) {} }
export class Dog extends Pet implements Who {}
export class Other { nick = 1; }
export function f({ «nick¦NEW: nick» = '' }: Who, { OLD: n }: Who, other: Other): Who['OLD'] {
  const who: Who = { «nick¦NEW: nick» };
  return who['OLD'] + n + other.nick;
}
";
    check(files, "Who.nick", "alias").says("`lookalike`: a.ts:5");
    let held = "//- package.json\n{}\n//- a.ts
export interface Config { OLD?: () => void }
export function f(config: Config) { const { «make¦NEW: make» = () => {} } = config; make(); config.OLD?.(); }
";
    check(held, "Config.make", "build");
}

#[test]
fn rust_fields_variants_and_methods_are_renamed_in_every_form() {
    let field = "pub struct Order { pub OLD: u8 }
impl Order { pub fn sum(&self) -> u8 { self.OLD } }
pub fn f(total: u8, order: &mut Order) -> Order {
    let Order { «ref mut total¦NEW: ref mut total» } = *order;
    let Order { OLD: ref other } = Order { OLD: 1 };
    let total = order.sum();
    Order { «total¦NEW: total» }
}
";
    check(&format!("{PACKAGE}{field}"), "Order::total", "cost");
    let kind = "pub enum OLD { A, B }
mod uses { use super::OLD::{self, A}; use crate::OLD::*; pub fn f() -> [OLD; 3] { [A, B, OLD::A] } }
pub use self::OLD as Other;
";
    check(&format!("{PACKAGE}{kind}"), "shop::Kind", "Sort");
    let method = "pub trait Pay { fn OLD(&self); }
pub struct Card { pub charge: u8 }
/// See [`charge`].
impl Pay for Card { fn OLD(&self) { let _ = self.charge; } }
pub fn f(card: Card) { card.OLD(); <Card as Pay>::OLD(&card); println!(\"{:?}\", Pay::OLD(&card)); }
";
    check(&format!("{PACKAGE}{method}"), "<Card as Pay>::charge", "bill").says("`comment`: src/lib.rs:3");
}

#[test]
fn python_and_go_are_renamed_from_their_facts() {
    let python = "//- pyproject.toml\n[project]\nname = 'shop'\n//- shop/__init__.py\n//- shop/cart.py
class Cart:
    def OLD(self): return 0
class Gift(Cart):
    def OLD(self): return super().OLD()
class Other:
    def total(self): return 1
//- shop/pay.py
from .cart import Cart, Other
def pay(cart: Cart, other: Other): return cart.OLD() + other.total()
";
    check(python, "Cart.total", "cost");
    let go = "//- go.mod\nmodule example.com/shop\n\ngo 1.22\n//- shop.go
package shop
type Payer interface{ OLD() }
type Card struct{}
func (c Card) OLD() {}
func Buy(p Payer) { p.OLD(); Card{}.OLD() }
";
    check(go, "Card.Charge", "Bill");
}

#[test]
fn a_name_that_collides_or_is_captured_is_refused() {
    let workspace = Workspace::new(&format!(
        "{PACKAGE}pub fn pay() {{}}
pub fn buy() {{ let local = || (); local(); pay(); drop(1); }}
pub struct Card;
impl std::fmt::Debug for Card {{ fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {{ Ok(()) }} }}
pub mod inner {{}}
//- package.json\n{{}}\n//- a.ts
export function load() {{ return fetch(''); }}
export class Base {{ open() {{}} }}
export class Door extends Base {{ shut() {{}} }}
export interface Sink {{ put(): void; end(): void }}
export class Pipe {{ put() {{}} end() {{}} }}
export interface Point {{ x: number; y: number }}
export function origin() {{ return {{ x: 0, y: 0 }}; }}
export const timers = {{ start() {{}}, stop() {{}} }};
export const wanted: {{ start(): void }} = timers;
//- b.ts
import {{ load }} from './a';
const taken = load;
"
    ));
    for (symbol, new, cause) in [
        ("pay", "buy", "collide with `shop::buy`"),
        ("pay", "local", "captured by another name, or bound to nothing, at src/lib.rs:2"),
        ("pay", "drop", "capture a use of another declaration at src/lib.rs:2"),
        ("pay", "match", "keyword"),
        ("pay", "a b", "no identifier"),
        ("Card::fmt", "show", "outside the workspace"),
        ("inner", "outer", "module"),
        ("load", "fetch", "capture a use of another declaration at a.ts:1"),
        ("load", "taken", "collide with `b.ts:taken`"),
        ("Sink.put", "write", "`a.ts:Pipe.put`, at a.ts:5:21, would keep its name"),
        ("Pipe.put", "write", "match by their members"),
        ("Point.x", "left", "the key at a.ts:7:37"),
        ("timers.start", "begin", "the type at a.ts:9:24 may expect it"),
        ("timers.stop", "end", "nothing here names it"),
        ("Base.open", "shut", "collide with `a.ts:Door.shut`"),
    ] {
        assert_eq!(rename(&workspace, symbol, new).exits(2).says(cause).stdout, "");
    }
    workspace
        .cfdb(&["run", "rename-sites", "--param=symbol=pay", "--format=patch"])
        .exits(2)
        .says("`new_name`");
}

#[test]
fn without_a_new_name_the_rows_tell_shorthand_apart_and_leave_locals_out() {
    let workspace = Workspace::new(
        "//- package.json\n{}\n//- a.ts\nfunction load() {}\nexport default { load };\nload();
//- b.ts\nimport store from './a';\nconst { load } = store;\nload();",
    );
    let rows = &workspace.cfdb(&["run", "rename-sites", "--param=symbol=a.ts:load"]).exits(0).json()["rows"];
    assert_eq!(column(rows, "kind"), json!(["definition", "shorthand", "call"]));
}

#[test]
fn an_attribute_that_is_its_own_value_keeps_its_name() {
    let files = r#"//- package.json
{}
//- format.ts
export const OLD = 1;
//- A.vue
<script setup>import { OLD } from './format'</script>
<template><p :«wide¦wide="NEW"» :class="{ «wide¦wide: NEW» }" :a="OLD">it's {{ OLD }}</p></template>
//- B.svelte
<script>import { OLD } from './format'</script>
<p «{wide}¦wide={NEW}» class:«wide¦wide={NEW}» a={OLD}>{OLD} {$OLD}</p>
"#;
    check(files, "format.ts:wide", "broad");

    let workspace = Workspace::new(
        "//- package.json\n{}\n//- UserCard.vue\n<template><p /></template>\n//- A.vue\n\
         <script setup>import UserCard from './UserCard.vue'</script>\n<template><UserCard /><user-card /></template>\n",
    );
    let reply = workspace
        .cfdb(&["run", "rename-sites", "--param=symbol=UserCard.vue:UserCard", "--format=json"])
        .json();
    assert_eq!(column(&reply["rows"], "text"), json!(["UserCard", "UserCard", "user-card", "UserCard"]));
    assert_eq!(column(&reply["rows"], "is_doubtful"), json!([false, false, true, true]));
}

#[test]
fn a_c_function_is_renamed_in_its_prototypes_and_in_macros() {
    let files = "//- clock.h\nlong OLD(void);\n#define AGE(since) (OLD() - (since))\n//- clock.c
#include \"clock.h\"\nlong OLD(void) { return 0; }\nlong (*reader)(void) = OLD;\nlong age(void) { return AGE(OLD()); }
//- frozen.c\nstatic long now(void) { return 1; }\n";
    check(files, "now", "today");
}

#[test]
fn a_cpp_class_is_renamed_with_its_constructors() {
    let files = "//- cart.hpp\nstruct OLD { OLD(int); ~OLD(); void add(); };\n//- cart.cpp
#include \"cart.hpp\"\nOLD::OLD(int) {}\nOLD::~OLD() {}\nvoid OLD::add() { OLD other(1); delete new OLD(2); }\n";
    check(files, "Cart", "Basket");
}
