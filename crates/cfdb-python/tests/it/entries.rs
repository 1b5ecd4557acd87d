use cfdb_core::{EdgeLabel as E, Facts, Label, key};

use crate::support::{Workspace, named, rows, targets};

/// Each entry point as its kind and name, its handlers, and after `<` its guards.
fn entries(facts: &Facts) -> Vec<String> {
    let describe = |entry: &cfdb_core::Node| {
        let [handlers, guards] =
            [E::EXPOSES, E::GUARDED_BY].map(|edge| targets(facts, entry.id, edge).join(" "));
        format!("{} {}: {handlers} < {guards}", entry.get(key::KIND), entry.get(key::NAME))
            .trim_end_matches([' ', '<'])
            .to_owned()
    };
    let mut all = Vec::from_iter(facts.nodes_of(Label::ENTRY_POINT).map(describe));
    all.sort();
    all
}

#[test]
fn routes_have_the_prefixes_and_guards_of_their_routers() {
    let text = "//- users.py
from typing import Annotated
from fastapi import APIRouter, Depends
def token(): ...
def user(t=Depends(token)): ...
User = Annotated[str, Depends(user)]
router = APIRouter(prefix='/users')
@router.get('/{id}')
def show(id: int, user: User): ...
@router.websocket('/live')
def live(): ...
//- main.py
import fastapi, httpx, users
API = '/api'
def limit(): ...
app = fastapi.FastAPI()
app.include_router(users.router, prefix=f'{API}/v1', dependencies=[fastapi.Depends(limit)])
def ask(id):
    with httpx.Client(base_url='http://host') as client:
        client.post(f'{API}/users/{id}')
//- site.py
from flask import Blueprint, Flask
def login_required(f): ...
blog = Blueprint('blog', __name__, url_prefix='/blog')
@blog.route('/<int:id>', methods=['GET', 'POST'])
@login_required
def post(id): ...
def create():
    app = Flask(__name__)
    app.register_blueprint(blog, url_prefix='/b')
    app.add_url_rule('/', view_func=create)
";
    let facts = Workspace::new(text).facts();
    let expected = [
        "http_route GET /: site.create",
        "http_route GET /api/v1/users/{id}: users.show < main.limit users.token users.user",
        "http_route GET /b/<int:id>: site.post < site.login_required",
        "http_route POST /b/<int:id>: site.post < site.login_required",
        "websocket /api/v1/users/live: users.live < main.limit",
    ];
    assert_eq!(entries(&facts), expected);
    assert_eq!(rows(&facts, Label::REQUEST, &["method", "url"]), ["POST http://host/api/users/${id}"]);
}

#[test]
fn django_patterns_are_included_in_each_other() {
    let text = r"//- manage.py
//- config/urls.py
from django.urls import include, path
urlpatterns = [path('blog/', include('blog.urls'))]
//- blog/urls.py
from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path
from rest_framework.routers import DefaultRouter
from . import views
router = DefaultRouter()
router.register('tags', views.Tags)
urlpatterns = [
    re_path(r'^(?P<year>\d+)/$', login_required(views.year)),
    path('a/', include([path('<int:pk>', views.Detail.as_view())])),
    path('api/', include(router.urls)),
]
//- blog/views.py
from django.views import View
from rest_framework import permissions, viewsets
def year(request, year): ...
class Detail(View):
    def post(self, request, pk): ...
class Tags(viewsets.ViewSet):
    permission_classes = [permissions.IsAdminUser]
    def list(self, request): ...
//- blog/management/commands/purge.py
class Command:
    def handle(self): ...
";
    let expected = [
        "cli_command purge: blog.management.commands.purge.Command blog.management.commands.purge.Command.handle",
        "http_route ANY /blog/<year>: blog.views.year < django.contrib.auth.decorators.login_required",
        "http_route GET /blog/api/tags: blog.views.Tags blog.views.Tags.list < rest_framework.permissions.IsAdminUser",
        "http_route POST /blog/a/<int:pk>: blog.views.Detail blog.views.Detail.post",
    ];
    assert_eq!(entries(&Workspace::new(text).facts()), expected);
}

#[test]
fn scripts_commands_and_tasks_are_entry_points() {
    let text = "//- pyproject.toml
[project]
name = 'm'
scripts = { tool = 'm:main' }
//- m.py
import celery, click, typer
app, queue = typer.Typer(), celery.Celery()
def main(): ...
@click.group()
def cli(): ...
@cli.command('ls')
def listing(path): ...
@app.command()
def say_hi(): ...
@queue.task
def send(): ...
if __name__ == '__main__':
    send.delay()
//- versions/first.py
down_revision = None
def upgrade(): ...
//- shop/migrations/second.py
class Migration: ...
";
    let facts = Workspace::new(text).facts();
    let expected = [
        "cli_command cli: m.cli",
        "cli_command ls: m.listing",
        "cli_command say-hi: m.say_hi",
        "hook shop.migrations.second: shop.migrations.second.Migration",
        "hook versions.first: versions.first.down_revision versions.first.upgrade",
        "job m.send: m.send",
        "main m: m.<top-level>",
        "main tool: m.<top-level> m.main",
    ];
    assert_eq!(entries(&facts), expected);
}

#[test]
fn a_test_depends_on_its_fixtures_and_on_conftest() {
    let text = "//- shop.py
class Cart:
    def add(self): ...
//- tests/conftest.py
import pytest, shop
@pytest.fixture
def cart():
    yield shop.Cart()
@pytest.fixture(autouse=True)
def clean(): ...
@pytest.fixture
def unused(): ...
//- tests/test_cart.py
import unittest
def test_add(cart):
    cart.add()
def helper(): ...
class Shared:
    def test_shared(self): ...
class TestOwn(Shared):
    def test_own(self): ...
class Old(unittest.TestCase):
    def test_old(self): ...
";
    let facts = Workspace::new(text).facts();
    let tests = ["Old.test_old", "TestOwn", "TestOwn.test_own", "test_add"]
        .map(|it| format!("pytest tests.test_cart.{it}"));
    assert_eq!(rows(&facts, Label::ENTRY_POINT, &["runner", "name"]), tests);
    let linked = |qname, edge| targets(&facts, named(&facts, qname).id, edge);
    assert_eq!(linked("tests.test_cart.test_add", E::USES), ["tests.conftest.cart"]);
    assert_eq!(linked("tests.test_cart.test_add", E::CALLS), ["shop.Cart.add"]);
    assert_eq!(
        linked("tests.test_cart.<top-level>", E::CALLS),
        ["tests.conftest.<top-level>", "tests.conftest.clean"]
    );
    assert!(
        linked("tests.test_cart.TestOwn", E::USES).contains(&"tests.test_cart.Shared.test_shared".to_owned())
    );
}
