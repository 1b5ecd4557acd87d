use cfdb_core::{EdgeLabel as E, Label, key};

use crate::support::{Workspace, check_calls, rows, targets};

#[test]
fn modules_are_named_from_the_folder_that_they_are_imported_from() {
    let text = "//- libs/a/pyproject.toml
[project]
name = 'acme-a'
dependencies = ['acme_b', 'alembic']
//- libs/a/src/acme/a/__init__.py
from acme.b.core import f
f()  #> acme.b.core.f
//- libs/a/alembic/env.py
from alembic import op
op.execute()  #> alembic.op.execute?
//- libs/b/setup.py
from setuptools import setup
setup(name='acme-b', package_dir={'': 'lib'})
//- libs/b/lib/acme/b/core.py
def f(): ...
//- backend/app/main.py
from app.util import g
import json
g(), json.loads('')  #> app.util.g json.loads
//- backend/app/util.py
def g(): ...
//- backend/app/json.py
def loads(text): ...
//- scripts/run.py
import helper
helper.h().upper()  #> scripts.helper.h str.upper
//- scripts/helper.py
def h(): return run()
//- scripts/helper.pyi
def h() -> str: ...
";
    check_calls(text);
    let facts = Workspace::new(text).facts();
    let modules = rows(&facts, Label::MODULE, &["qname", "crate"]);
    for expected in ["acme.a acme-a", "acme.b.core acme-b", "app.main workspace", "scripts.run workspace"] {
        assert!(modules.iter().any(|it| it == expected), "{expected} in {modules:?}");
    }
    let first = facts.nodes_of(Label::CRATE).find(|it| it.get(key::NAME) == "acme-a").unwrap();
    assert_eq!(
        (targets(&facts, first.id, E::DEPENDS_ON), first.get(key::LINE)),
        (vec!["acme-b".to_owned(), "alembic".to_owned()], 2)
    );
}

#[test]
fn an_environment_adds_types_and_changes_no_name() {
    check_calls(
        "//- .venv/pyvenv.cfg
//- .venv/lib/python3.14/site-packages/web/__init__.py
from .api import get, Client
//- .venv/lib/python3.14/site-packages/web/api.py
from .models import Base, Reply
def get(url): return Reply()
class Client(Base): ...
//- .venv/lib/python3.14/site-packages/web/models.py
class Reply:
    def json(self): ...
class Base:
    def send(self) -> Reply: ...
    def __enter__[T](self: T) -> T: ...
    def copy(self): return self
//- m.py
import web
from web.api import get
web.get('').json()  #> web.get web.models.Reply.json
get('')  #> web.api.get|web.get
class Own(web.Client): ...
def f(client: web.Client):
    client.send().json()  #> web.Client.send|web.models.Base.send web.models.Reply.json
    Own().send(), client.lacking()  #> m.Own web.Client.send|web.models.Base.send ?
    with client as entered:
        entered.send()  #> web.Client.send|web.models.Base.send
    client.copy().send()  #> web.Client.copy|web.models.Base.copy web.Client.send|web.models.Base.send
",
    );
}

#[test]
fn a_file_gives_the_same_facts_however_it_is_saved() {
    let clean = "# coding: latin-1\ndef f(a):\n    '''Doc\n    é'''\n    return len('é'), f('''\n''')\n";
    let workspace = Workspace::new(&format!("//- m.py\n{}", clean.replace("latin-1", "utf-8")));
    let expected = workspace.facts();
    let latin: Vec<u8> = clean.chars().map(|c| c as u8).collect();
    let utf8 = clean.replace("latin-1", "utf-8");
    for bytes in [latin, format!("\u{feff}{}", utf8.replace('\n', "\r\n").trim_end()).into_bytes()] {
        workspace.write("m.py", &bytes);
        assert!(workspace.try_facts().unwrap() == expected);
    }
}

#[test]
fn what_cannot_be_read_is_a_gap_with_its_names() {
    let deep = format!("x = {}wipe(){}", "[".repeat(30_000), "]".repeat(30_000));
    let chain = format!("x = wipe{}", ".a".repeat(30_000));
    let cases: [(&[u8], &str); 5] = [
        (b"from os import remove as rm\ndef f(:\n  wipe(rm)", "parse_error"),
        (b"print 'old', wipe()", "parse_error"),
        (b"wipe('\xff')", "unreadable_file"),
        (deep.as_bytes(), "limit"),
        (chain.as_bytes(), "limit"),
    ];
    let workspace = Workspace::new("//- m.py\n//- empty.py\n");
    for (bytes, kind) in cases {
        workspace.write("m.py", bytes);
        let facts = workspace.try_facts().unwrap();
        let [gap] = Vec::from_iter(facts.nodes_of(Label::GAP))[..] else { panic!("one gap for {kind}") };
        assert!(
            gap.get(key::KIND) == kind
                && gap.get(key::IS_BLOCKING)
                && gap.get(key::NAMES).contains(&"wipe".to_owned())
        );
    }
    let error = Workspace::new("//- pyproject.toml\n[project]\nname = \n//- m.py\n").try_facts().unwrap_err();
    assert!(error.message.starts_with("pyproject.toml:2"), "{error}");
}

#[test]
fn cycles_end() {
    check_calls(
        "//- a.py
from b import *
from b import x, B
class A(B): ...
def f(): return g()
def g(): return [f()]
T = list['T']
y = z = y
def h(t: T, node: A):
    while node:
        node = node.next()  #> ?
    x(), nothing(), f().append(1)  #> ? ? a.f list.append
//- b.py
from a import *
from a import x, A
class B(A): ...
",
    );
}
