//! Which code reads and writes which tables and columns of a database.
//!
//! Readers and writers meet at the table or column, so the facts grow with the accesses and not
//! with the pairs of them.

use super::Schema;
use crate::Layer::Sql;
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: DB_TABLE = "DbTable", DB_COLUMN = "DbColumn", DB_ACCESS = "DbAccess");
labels!(E: HAS_COLUMN, ACCESSES_AT, READS, WRITES);

pub(super) fn declare(s: &mut Schema) {
    s.declare(L::DB_TABLE, Sql, "A table or view that the code names.")
        .string(key::NAME, "In lower case, without its schema.")
        .flag(key::IS_DECLARED, "A migration, a `CREATE TABLE` or an ORM's model lists its columns.");
    s.declare(L::DB_COLUMN, Sql, "A column that the code names.")
        .string(key::NAME, "In lower case.")
        .string(key::DB_TABLE, "Its table's name.");
    s.declare(L::DB_ACCESS, Sql, "One read or write of one column. Its place is the string, call or annotation.")
        .one_of(key::KIND, &["read", "write"], "A filter, a join and an ordering are reads.")
        .string(key::DB_TABLE, "The table's name; `''` if the code does not show it, as for a stored procedure's argument.")
        .string(key::DB_COLUMN, "The column's name; `*` for any of the table's; `''` if rows are only counted.")
        .one_of(
            key::CONFIDENCE,
            &["exact", "wildcard", "indirect"],
            "`wildcard` takes whole rows. `indirect` is a guess: the client is untyped, the columns are computed, or several tables could have the column.",
        )
        .one_of(
            key::VIA,
            &["sql", "supabase", "diesel", "annotation", "prisma", "drizzle", "kysely", "typeorm", "sqlalchemy", "django", "gorm", "efcore"],
            "How it is written.",
        )
        .string(key::OPERATION, "The statement, method or tag, such as `select`, `eq` or `writes_to`.")
        .in_code();
    s.connect(E::HAS_COLUMN, Sql, &[L::DB_TABLE], &[L::DB_COLUMN], "To each column that the code names.");
    s.connect(
        E::ACCESSES_AT,
        Sql,
        &[L::ITEM],
        &[L::DB_ACCESS],
        "From the nearest named item around an access.",
    );
    let (from, to) = (&[L::ITEM, L::DB_ACCESS], &[L::DB_TABLE, L::DB_COLUMN]);
    s.connect(E::READS, Sql, from, to, "To the table that it reads, and to the column if it names one.");
    s.connect(E::WRITES, Sql, from, to, "To the table that it writes, and to the column if it names one.");
}
