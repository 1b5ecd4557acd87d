//! The procedural macros of Diesel that declare tables and SQL functions.
//!
//! The output has the names that code can use, and only those impls that choosing a method depends on.

use super::template::{fill, silent};
use crate::syntax::{Token, Tokens, attrs, split};

/// `$a`: attributes. `$b`: the name, and `$c` a copy. `$d`: imports. `$e`: the columns' structs. `$f`: their
/// names. `$g`: their types. `$h`: their impls. `$i`: the primary key.
const TABLE: &str = "
    $a pub mod $b {
        pub use self::columns::*;
        $d
        pub mod dsl { pub use super::columns::{$f}; pub use super::table as $c; }
        pub mod columns { pub struct star; $e }
        pub struct table;
        pub const all_columns: ($f) = ($f);
        pub type SqlType = ($g);
        pub type BoxedQuery<'a, DB, ST = SqlType> = ::diesel::internal::table_macro::BoxedSelectStatement<
            'a, ST, ::diesel::internal::table_macro::FromClause<table>, DB>;
        impl ::core::clone::Clone for table {}
        impl ::diesel::QuerySource for table {}
        impl ::diesel::Table for table { type PrimaryKey = ($i); type AllColumns = ($f); }
        impl ::diesel::associations::HasTable for table { type Table = Self; }
        impl ::diesel::query_builder::IntoUpdateTarget for table {}
        impl ::diesel::query_builder::AsQuery for table {
            type SqlType = SqlType;
            type Query = ::diesel::internal::table_macro::SelectStatement<
                ::diesel::internal::table_macro::FromClause<Self>>;
        }
        $h
    }";

const COLUMN_IMPLS: &str = "
    impl ::core::clone::Clone for columns::$a {}
    impl ::diesel::Expression for columns::$a { type SqlType = $b; }
    impl ::diesel::Column for columns::$a { type Table = table; }";

/// `table! { use …; name (key) { column -> Type, … } }`.
pub(super) fn table(input: &[Token]) -> Option<Vec<Token>> {
    let mut start = 0;
    while input.word(start) == "use" {
        start = input.trees(start).find(|&at| input.word(at) == ";")? + 1;
    }
    let head = attrs::outer_end(input, start);
    let name = if input.word(head + 1) == "." { head + 2 } else { head };
    let place = input.get(name).filter(|it| it.is_ident())?.place;
    let (key, open) = match input.word(name + 1) {
        "(" => (silent(input.inside(name + 1)), input.after(name + 1)),
        _ => (fill("id", &[], place), name + 1),
    };
    if input.word(open) != "{" {
        return None;
    }
    let [mut structs, mut names, mut types, mut impls] = [const { Vec::new() }; 4];
    let (body, mut at) = (input.inside(open), 0);
    while at < body.len() {
        let column = attrs::outer_end(body, at);
        let end = split::type_end(body, column + 3).filter(|_| body.word(column + 2) == ">")?;
        let (own, ty) = (&body[column..=column], body.get(column + 3..end)?);
        let fill = |code, pieces: &[&[Token]]| fill(code, pieces, body[column].place);
        structs.extend(fill("$a pub struct $b;", &[&kept_attributes(&body[at..column]), own]));
        names.extend(fill("$a,", &[&silent(own)]));
        types.extend(fill("$a,", &[ty]));
        impls.extend(fill(COLUMN_IMPLS, &[&silent(own), &silent(ty)]));
        at = end + 1;
    }
    let imports =
        if start == 0 { fill("use ::diesel::sql_types::*;", &[], place) } else { input[..start].to_vec() };
    let (attributes, own) = (kept_attributes(&input[start..head]), &input[name..=name]);
    Some(fill(
        TABLE,
        &[&attributes, own, &silent(own), &imports, &structs, &names, &types, &impls, &key],
        place,
    ))
}

/// `define_sql_function!(fn name(x: Type) -> Type)`.
pub(super) fn function(input: &[Token]) -> Option<Vec<Token>> {
    let head = attrs::outer_end(input, 0);
    let keyword = Some(split::visibility_end(input, head)).filter(|&at| input.word(at) == "fn")?;
    let close = input.after(split::outside_angles(input, keyword, |at| input.word(at) == "(")?);
    let end = input.len() - usize::from(input.last()?.is(";"));
    let code = match input.word(close) {
        "-" => "$a pub $b -> impl ::diesel::Expression<SqlType = $c>;",
        _ => "$a pub $b -> impl ::diesel::Expression;",
    };
    let result = input.get(close + 2..end).unwrap_or_default();
    Some(fill(
        code,
        &[&kept_attributes(&input[..head]), input.get(keyword..close)?, result],
        input[keyword].place,
    ))
}

/// Without those that only the macro understands.
fn kept_attributes(tokens: &[Token]) -> Vec<Token> {
    let inert = attrs::written(tokens, 0..tokens.len()).filter(|meta| meta.is_inert());
    inert
        .flat_map(|meta| tokens.get(meta.at.wrapping_sub(2)..=meta.at + meta.tokens.len()))
        .flatten()
        .cloned()
        .collect()
}
