use std::collections::BTreeSet;

use cfdb_core::language::{Code, Language, SourceText};
use cfdb_core::{Facts, Sources};

use crate::support::Workspace;

/// Each line that ends in `#> …` must have exactly those accesses, sorted. A write ends in `=`.
#[track_caller]
fn check(text: &str, tables: &[&str]) {
    let workspace = Workspace::new(text);
    let files = Vec::from_iter(workspace.files().map(|(path, text)| SourceText { path, text }));
    let found = cfdb_python::Python.database(&Code {
        facts: &Facts::default(),
        files: &files,
        schemas: &[],
        sources: &Sources::new(workspace.sources().root(), Vec::new()),
    });
    assert_eq!(
        Vec::from_iter(found.tables.iter().map(|(name, columns)| format!("{name}({})", columns.join(" ")))),
        tables
    );
    for (path, text) in workspace.files() {
        for (line, expected) in
            (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once("#>")?.1.trim())))
        {
            let own = found.accesses.iter().filter(|it| it.place.file == path && it.place.line == line);
            let own = BTreeSet::from_iter(
                own.map(|it| format!("{}.{}{}", it.table, it.column, if it.is_write { "=" } else { "" })),
            );
            assert_eq!(Vec::from_iter(own).join(" "), expected, "{path}:{line}");
        }
    }
}

#[test]
fn sqlalchemy_and_sqlmodel() {
    let text = "//- m.py
from sqlalchemy import Column, Table, delete, select, update
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship
from sqlmodel import SQLModel
class Base(DeclarativeBase): ...
class User(Base):
    __tablename__ = 'users'
    id: Mapped[int] = mapped_column(primary_key=True)
    mail = Column('email')
    items: Mapped[list['Item']] = relationship()
class Fields(SQLModel):
    title: str
class Item(Fields, table=True):
    id: int
log = Table('log', Base.metadata, Column('text'))
def run(session: Session, cache, data):
    user = session.scalars(select(User).where(User.mail == '')).first()  #> users.* users.email
    user.mail = ''  #> users.email=
    session.execute(update(User).where(User.id == 1).values(mail=''))  #> users.email= users.id
    session.query(Item).filter_by(title='').delete()  #> item.* item.*= item.title
    session.add(Item.model_validate(data))  #> item.*=
    session.execute(delete(Item)), log.insert(), log.c.text  #> item.*= log.*= log.text
    session.add(data)  #> .*=
    cache.get(1), cache.add(data), cache.update(a=1)  #>
";
    check(text, &["users(id email)", "item(title id)", "log(text)"]);
}

#[test]
fn django() {
    let text = "//- blog/__init__.py
//- blog/models.py
from django.db import models
class Author(models.Model):
    name = models.CharField(db_column='full_name')
    class Meta:
        db_table = 'people'
class Post(models.Model):
    author = models.ForeignKey(Author)
    title = models.CharField()
//- blog/views.py
from .models import Post
def run():
    post = Post.objects.filter(author__name__startswith='').first()  #> blog_post.* blog_post.author_id people.full_name
    post.save(update_fields=['title'])  #> blog_post.title=
    post.author.delete()  #> people.*=
    Post.objects.update(title=''), Post.objects.values('pk')  #> blog_post.id blog_post.title=
";
    check(text, &["people(full_name id)", "blog_post(author_id title id)"]);
}
