use super::*;

/// `r:` or `w:`, the table and the column.
#[track_caller]
fn check(accesses: Vec<Access>, expected: &str) {
    let show =
        |a: Access| format!("{}:{}.{}", if a.kind == Kind::Read { "r" } else { "w" }, a.table, a.column);
    let shown: BTreeSet<String> = accesses.into_iter().map(show).collect();
    assert_eq!(Vec::from_iter(shown).join(" "), expected);
}

fn tokens(source: &str) -> Vec<Token> {
    Rust.macro_tokens(source).unwrap()
}

#[test]
fn diesel_queries() {
    let mut schema = Schema::default();
    schema.read(&tokens(
        r#"diesel::table! { use a::*; posts (id) { id -> Int4, title -> Text, #[sql_name = "type"] kind -> Text, } }
           table! { #[sql_name = "people"] users { id -> Int4, name -> Nullable<Text> } }"#,
    ));
    let dsl = |code: &str| schema.accesses(&tokens(code)).into_iter().map(|(_, a)| a).collect();
    check(
        dsl("posts::table.filter(posts::kind.eq(1)).select(posts::title).load(c);"),
        "r:posts.title r:posts.type",
    );
    check(dsl("use s::users::dsl::*; users.filter(name.eq(x)).load(c);"), "r:people.* r:people.name");
    check(dsl("insert_into(posts::table).values(&New { title }).execute(c);"), "w:posts.*");
    check(
        dsl("update(posts::table.find(1)).set(posts::title.eq(t)).execute(c);"),
        "r:posts.id w:posts.title",
    );
    check(dsl("use s::posts::dsl::*; delete(posts.filter(id.eq(1))).execute(c);"), "r:posts.id w:posts.*");
    check(dsl("let posts = all(); posts.first(); x.posts.filter(title);"), "");
}

#[test]
fn models_stand_for_their_tables() {
    let declared = tokens(
        "table! { posts { id -> Int4 } } table! { people { id -> Int4 } }
         #[derive(HasQuery)] struct Post {} #[derive(Identifiable)] #[diesel(table_name = schema::people)] struct User {}",
    );
    let mut schema = Schema::default();
    schema.read(&declared);
    schema.models.read(&declared);
    let dsl = |code: &str| schema.accesses(&tokens(code)).into_iter().map(|(_, a)| a).collect();
    check(dsl("Post::query().find(1).first(c);"), "r:posts.* r:posts.id");
    check(dsl("diesel::delete(Post::belonging_to(user)).execute(c);"), "w:posts.*");
    check(dsl("fn f(user: &User) { diesel::update(user).set(&changes).execute(c); }"), "w:people.*");
    check(dsl("impl User { fn f(&self) { diesel::delete(&self).execute(c); } }"), "w:people.*");
    check(
        dsl("let old = posts::table.find(1); diesel::delete(old).execute(c);"),
        "r:posts.* r:posts.id w:posts.*",
    );
    check(dsl("diesel::delete(unknown()).execute(c); job.update(user); cache.delete(key);"), "w:.*");
}
