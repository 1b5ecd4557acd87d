use cfdb_core::{EdgeLabel as E, Label, key};

use crate::support::{Workspace, check_calls, named, rows, targets};

const CLOCK: &str = "//- shop/__init__.py\n//- shop/clock.py\ndef now(): ...\ndef today(): ...\n";

#[test]
fn every_form_of_import_leads_to_the_function() {
    check_calls(&format!(
        "{CLOCK}
//- shop/barrel/__init__.py
from ..clock import now as current
from . import listed
//- shop/barrel/listed.py
from shop.clock import now, today
__all__ = ['now']
//- shop/loose/deep.py
from ..clock import *
now()  #> shop.clock.now
//- shop/use.py
import importlib, sys
import shop.clock
import shop.clock as c
from shop import clock
from .barrel import current, listed
from .barrel.listed import *
from .gone import missing as other
try:
    from speedups import now as fast
except ImportError:
    from shop.clock import now as fast
tick = clock.now  #>
shop.clock.now(), c.now(), clock.now()  #> shop.clock.now shop.clock.now shop.clock.now
current(), listed.now(), now(), today()  #> shop.clock.now shop.clock.now shop.clock.now ?
tick(), other(), clock.nw()  #> shop.clock.now|shop.use.tick ? ?
fast()  #> shop.clock.now|speedups.now?
getattr(clock, 'now')()  #> getattr shop.clock.now
importlib.import_module('shop.clock').now()  #> importlib.import_module shop.clock.now
__import__('shop.clock').clock.now()  #> __import__ shop.clock.now
sys.modules['shop.clock'].now()  #> shop.clock.now
globals()['now']()  #> globals shop.clock.now
importlib.import_module(sys.argv[1]).now()  #> importlib.import_module ?
"
    ));
}

#[test]
fn a_name_means_what_its_scope_has_bound_by_then() {
    check_calls(&format!(
        "{CLOCK}
//- shop/use.py
from shop.clock import now, today

def parameter(now=now()):  #> shop.clock.now
    now()  #> -
def assigned_later():
    for _ in 'ab':
        now()  #> -
        now = parameter()
def comprehension():
    [now() for now in []], now()  #> - shop.clock.now
def walrus():
    [now := it for it in []]
    now()  #> -
def capture(value):
    match value:
        case [now]: now()  #> -
def load():
    global late
    from shop.clock import now as late
def after_load():
    late()  #> shop.clock.now
def branches(flag):
    f = now
    if flag:
        f = today
        f()  #> shop.clock.today
        return
    f()  #> shop.clock.now
    while flag:
        f()  #> shop.clock.now|shop.clock.today
        f = today
def passed():
    return map(now, [today]), now.__name__  #> map &shop.clock.now &shop.clock.today
class Till:
    printed = now()  #> shop.clock.now
    def now(self):
        return now(), self.now()  #> shop.clock.now shop.use.Till.now
    again = now(None)  #> shop.use.Till.now
@now  #> shop.clock.now
def decorated[T](a: T):
    return f'{{a:{{now()}}}}'  #> shop.clock.now
//- shop/redefined.py
from shop.clock import now
def run():
    now(), len('')  #> shop.redefined.now len
def now(): ...
"
    ));
}

#[test]
fn methods_are_bound_by_inferred_types() {
    check_calls(
        "//- m.py
import contextlib, dataclasses, typing as t
from collections.abc import Iterator
T = t.TypeVar('T')
class A:
    def go(self): ...
    def same(self): return self
    @classmethod
    def make(cls): return cls()  #> m.A
    @property
    def b(self) -> 'B': ...
    def __call__(self): ...
class B(A):
    def __init__(self, a: A | None = None):
        self.a = a or A()
        self.all: list[B] = []
    def go(self):
        super().go()  #> super m.A.go
        self.a.go(), self.all[0].go(), self.lacking()  #> m.A.go m.B.go ?
class Left(A): ...
class Both(Left, B): ...
class Box(t.Generic[T]):
    def __init__(self, item: T): self.item = item
    def get(self) -> T: ...
@dataclasses.dataclass
class Pair:
    first: B
class Goes(t.Protocol):
    def go(self): ...
@contextlib.contextmanager
def opened() -> Iterator[B]: ...
async def fetch(): return B()
def first(items: t.Sequence[T]) -> T: ...
@t.overload
def pick(a: int) -> A: ...
@t.overload
def pick(a: str) -> B: ...
def pick(a): ...

async def use(untyped, table: dict[str, B], pair: Pair, goes: Goes, either: A | str):
    B().same().go(), B.make().go()  #> m.B m.A.same m.B.go m.A.make m.B.go
    Both().go(), A().b.go()  #> m.Both m.B.go m.A m.A.b m.B.go
    Box(B()).get().go(), pair.first.go()  #> m.Box m.B m.Box.get m.B.go m.B.go
    first([B()]).go(), pick('').go()  #> m.first m.B m.B.go m.pick m.B.go
    for n, (key, b) in enumerate(table.items()):
        b.go(), key.upper()  #> m.B.go str.upper
    with opened() as b:
        b.go(), b()  #> m.B.go m.A.__call__
    (await fetch()).go(), t.cast('B', untyped).go()  #> m.fetch m.B.go typing.cast m.B.go
    untyped.go(), goes.go()  #> ? m.Goes.go?
    if isinstance(untyped, B) and untyped.go():  #> isinstance m.B.go
        pass
    if not isinstance(pair.first, Both):
        return
    if isinstance(either, str):
        return
    either.go(), (untyped or either).go()  #> m.A.go m.A.go|m.B.go?
",
    );
}

#[test]
fn outside_names_are_the_shortest_public_paths() {
    check_calls(
        "//- pyproject.toml
[project]
name = 'app'
dependencies = ['requests >= 2', 'PyYAML']
//- m.py
import asyncio.tasks, os, sqlite3, requests, yaml, undeclared
from datetime import datetime
from os.path import join
from pathlib import Path
datetime.now().isoformat(), join('a')  #> datetime.datetime.now datetime.datetime.isoformat os.path.join
os.path.join('a')  #> os.path.join
asyncio.tasks.sleep(1), sqlite3.connect('').execute('')  #> asyncio.sleep sqlite3.connect sqlite3.Connection.execute
(Path('a') / 'b').read_text().split()  #> pathlib.Path pathlib.Path.read_text str.split
os.environ.get('A'), os.nothing()  #> os._Environ.get|os.environ.get os.nothing?
requests.Session().get('').json(), yaml.load('')  #> requests.Session requests.Session.get ? yaml.load
undeclared.f(), print(requests.get)  #> undeclared.f? print &requests.get
",
    );
}

#[test]
fn a_computed_member_is_unbound_within_its_object() {
    let text = "//- m.py
import os
class Visitor:
    def visit(self, kind, other):
        getattr(self, 'visit_' + kind)(), getattr(os, kind), getattr(other, kind)
    def visit_name(self): ...
    def other(self): return exec('os.system(1)')
";
    let facts = Workspace::new(text).facts();
    let mut sought = rows(&facts, Label::REFERENCE, &["sought"]);
    sought.retain(|it| !it.is_empty());
    assert_eq!(sought, ["os.*", "visit_*"]);
    assert_eq!(targets(&facts, named(&facts, "m.Visitor.visit").id, E::USES), ["m.Visitor.visit_name"]);
    assert_eq!(
        Vec::from_iter(facts.nodes_of(Label::GAP).map(|gap| gap.get(key::NAMES).join(" "))),
        ["os system"]
    );
}

#[test]
fn items_have_their_parts_and_relations() {
    let text = "//- m/__init__.py
from .a import Cart
//- m/a.py
import enum
from typing import Optional
Price = Optional[int]
class Color(enum.Enum):
    RED = 1
class Base:
    def add(self): ...
    def log(self): ...
class Logs:
    def log(self): ...
class Cart(Logs, Base):
    '''Holds things.

    More.'''
    def __init__(self, color: Color): self.color = color
    async def add(
        self, item: 'Base', /, count=1, *, price: Price,  # cfdb:allow(x)
    ) -> list[Color]:
        return [c for c in Color if count]
";
    let facts = Workspace::new(text).facts();
    let (cart, add) = (named(&facts, "m.a.Cart"), named(&facts, "m.a.Cart.add"));
    assert_eq!(
        (cart.get(key::DOC_TEXT), cart.get(key::PATHS)),
        ("Holds things.\n\nMore.", &["m.Cart".to_owned()][..])
    );
    assert_eq!(targets(&facts, cart.id, E::CALLS), ["m.a.Cart.__init__"]);
    assert_eq!(
        add.get(key::SIGNATURE),
        "async def add(self, item: 'Base', /, count=1, *, price: Price) -> list[Color]"
    );
    let numbers = [key::MIN_ARGS, key::MAX_ARGS, key::LINE, key::BODY_LINE, key::END_LINE, key::CYCLOMATIC]
        .map(|it| add.get(it));
    assert_eq!(numbers, [2, 3, 16, 18, 19, 3]);
    assert_eq!(targets(&facts, add.id, E::RETURNS), ["builtins.list", "m.a.Color"]);
    assert_eq!(named(&facts, "m.a.Cart.add.price").get(key::TYPE_NORMALIZED), "int | None");
    assert_eq!(targets(&facts, named(&facts, "m.a.Cart.color").id, E::TYPE_OF), ["m.a.Color"]);
    assert_eq!(named(&facts, "m.a.Color.RED").label, Label::VARIANT);
    assert_eq!(targets(&facts, named(&facts, "m.a.Base.add").id, E::DISPATCHES_TO), ["m.a.Cart.add"]);
    assert_eq!(targets(&facts, named(&facts, "m.a.Base.log").id, E::DISPATCHES_TO), ["m.a.Logs.log"]);
    assert_eq!(targets(&facts, add.id, E::HAS_COMMENT).len(), 1);
}
