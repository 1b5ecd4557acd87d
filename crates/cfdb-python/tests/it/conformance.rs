use cfdb_extract::conformance::{Edit, Sample, Suite};

const SAMPLE: &str = r#"
//- pyproject.toml
[project]
name = "shop"
dependencies = ["fastapi", "requests"]
scripts = { shop = "shop.cli:main" }
//- src/shop/__init__.py
from .cart import Cart as Cart
from .clock import *
//- src/shop/clock.py
import time
__all__ = ["now"]
ZONE = "UTC"
def now(fixed=None):
    return time.time() if fixed is None else fixed
def today():
    return str(now())
//- src/shop/cart.py
"""Carts."""
from __future__ import annotations
from dataclasses import dataclass, field
from enum import Enum
from . import clock

class State(Enum):
    OPEN = "open"

@dataclass
class Line:
    name: str
    count: int = 1

class Audited:
    def log(self, text):
        print(text, clock.ZONE, sep=f"{text!r:>{self.width}}")

class Cart(Audited):
    limit = 10
    def __init__(self, lines: list[Line] | None = None):
        self.lines = lines or []
        self.state = State.OPEN
    @property
    def first(self):
        return self.lines[0]
    @first.setter
    def first(self, line):
        self.lines[0] = line
    # TODO: merge lines
    def add(self, name, *rest, **options):
        line = Line(name=name, count=options.get("count", 1))
        try:
            self.lines.append(line)
        except (ValueError, KeyError) as error:
            raise RuntimeError from error
        self.limit -= 1
        return line
//- src/shop/web.py
from fastapi import APIRouter, Depends, FastAPI
import requests
import shop
router = APIRouter(prefix="/carts")
def user(): ...
@router.post("/{name}")
async def add(name: str, who=Depends(user)):
    requests.get(f"/stock/{name}")
    return shop.Cart().add(name).name.upper(), shop.now()
app = FastAPI()
app.include_router(router, prefix="/api")
//- src/shop/cli.py
import sys
from shop import Cart, missing
type Names = list[str]
count = 0
def main(names: Names = sys.argv):
    global count
    cart: Cart = Cart()
    for n, name in enumerate(sorted(names, key=lambda it: it.lower())):
        match cart.add(name):
            case {"a": 1, **others} | [*others] if (size := len(others)) > n:
                count += size
            case _:
                del name
    with open("log") as log:
        log.write(", ".join(line.name for line in cart.lines if line.count))
    return getattr(cart, names[0]), missing(), cart.first.name.strip()
if __name__ == "__main__":
    main()
//- tests/conftest.py
import pytest
from shop import Cart
@pytest.fixture
def cart():
    return Cart()
//- tests/test_cart.py
def test_add(cart):
    assert cart.add("a").count == 1
"#;

fn suite() -> Suite {
    Suite { extract: cfdb_python::extract_shards, sample: Sample::parse(SAMPLE) }
}

#[test]
fn fresh_facts_conform() {
    suite().check_fresh();
}

#[test]
fn incremental_facts_equal_fresh_ones() {
    let edits = [
        Edit::Replace("src/shop/cart.py", "        return line", "        return self"),
        Edit::Replace("src/shop/cart.py", "class Cart(Audited)", "class Cart"),
        Edit::Replace("src/shop/cart.py", "name: str", "name: bytes"),
        Edit::Replace("src/shop/clock.py", "[\"now\"]", "[\"today\"]"),
        Edit::Replace("src/shop/clock.py", "\"UTC\"", "\"CET\""),
        Edit::Replace("tests/conftest.py", "return Cart()", "return Cart().add('')"),
        Edit::Replace("pyproject.toml", ", \"requests\"", ""),
        Edit::Write("src/shop/missing.py", "x = 1\n"),
        Edit::Write("src/requests.py", "def get(url): ...\n"),
        Edit::Write("src/shop/clock.pyi", "def now() -> int: ...\n"),
        Edit::Write("conftest.py", "def pytest_configure(): ...\n"),
        Edit::Delete("src/shop/__init__.py"),
        Edit::Delete("src/shop/clock.py"),
    ];
    suite().check_incremental(&edits, 0..1);
}
