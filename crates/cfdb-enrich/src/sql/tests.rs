use super::text::Sql;
use super::{Access, Kind, Tables, annotations, supabase};

#[track_caller]
fn check(accesses: Vec<Access>, expected: &str) {
    assert_eq!(shown(accesses), expected);
}

/// `r:` or `w:`, the table and the column, and `?` after a guess.
fn shown(accesses: Vec<Access>) -> String {
    let show = |a: Access| {
        let kind = if a.kind == Kind::Read { "r" } else { "w" };
        format!("{kind}:{}.{}{}", a.table, a.column, if a.is_guess { "?" } else { "" })
    };
    let shown: std::collections::BTreeSet<String> = accesses.into_iter().map(show).collect();
    Vec::from_iter(shown).join(" ")
}

fn sql(text: &str) -> Vec<Access> {
    let mut tables = Tables::new();
    let sql = Sql::read(text, false);
    sql.iter().for_each(|sql| sql.define(&mut tables));
    sql.map(|sql| sql.accesses(&tables)).unwrap_or_default()
}

#[test]
fn selects() {
    check(sql("SELECT a, B FROM public.T WHERE c = $1 ORDER BY d"), "r:t.a r:t.b r:t.c r:t.d");
    check(sql("-- note\nselect * from t where a = ?1 and b = :b and c = @c"), "r:t.* r:t.a r:t.b r:t.c");
    check(sql("SELECT count(*), count(1), count(t.*) FROM t"), "r:t.");
    check(sql("SELECT sum(a) AS n, max(b) AS b FROM t ORDER BY n"), "r:t.a r:t.b");
    check(sql("SELECT `a` FROM `t` LIMIT ?, ?"), "r:t.a");
    check(sql("SELECT a FROM t UNION SELECT b FROM u"), "r:t.a r:u.b");
}

#[test]
fn joins_and_subqueries() {
    check(sql("SELECT x.a, u.* FROM t x JOIN u ON u.k = x.id"), "r:t.a r:t.id r:u.* r:u.k");
    check(sql("SELECT a FROM t JOIN u USING (k)"), "r:t.a? r:t.k r:u.a? r:u.k");
    check(sql("CREATE TABLE t (a INT, k INT); SELECT a, b FROM t, u"), "r:t.a r:u.b");
    check(sql("SELECT a FROM t WHERE EXISTS (SELECT 1 FROM u WHERE k = t.id)"), "r:t.a r:t.id r:u.k");
    check(sql("SELECT s.a FROM (SELECT a FROM t) s"), "r:t.a");
    check(sql("WITH c AS (SELECT a FROM t) SELECT a FROM c"), "r:t.a");
    check(sql("WITH t AS (SELECT a FROM t) SELECT * FROM t"), "r:t.a");
    check(sql("WITH RECURSIVE c AS (SELECT a FROM t UNION SELECT b FROM c) SELECT * FROM c"), "r:t.a");
}

#[test]
fn writes() {
    check(sql("INSERT INTO t (a, b) VALUES (?, DEFAULT) RETURNING id"), "r:t.id w:t.a w:t.b");
    check(sql("INSERT OR REPLACE INTO t VALUES (?1)"), "w:t.*");
    check(sql("INSERT INTO t (a) SELECT b FROM u"), "r:u.b w:t.a");
    check(sql("INSERT INTO t (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET b = excluded.b"), "w:t.a w:t.b");
    check(sql("UPDATE t SET a = b + 1 WHERE id = $1"), "r:t.b r:t.id w:t.a");
    check(sql("DELETE FROM t WHERE a < now()"), "r:t.a w:t.*");
    check(sql("TRUNCATE t, u"), "w:t.* w:u.*");
    check(
        sql("WITH d AS (DELETE FROM t RETURNING a) INSERT INTO u (b) SELECT a FROM d"),
        "r:t.a w:t.* w:u.b",
    );
}

#[test]
fn holes_and_fragments() {
    check(sql("SELECT a FROM t WHERE id = ${}"), "r:t.a r:t.id");
    check(sql("SELECT {columns} FROM t"), "r:t.*?");
    check(sql("SELECT a FROM {}"), "r:.a");
    check(sql("UPDATE t SET ${} WHERE id = ${}"), "w:t.*?");
    check(sql("SELECT a FROM t WHERE "), "r:t.*?");
    check(sql(&format!("SELECT 1{} FROM t", "+1".repeat(7_900))), "r:t.");
    check(sql(&format!("SELECT {} FROM t", "(".repeat(100_000))), "r:t.*?");
}

#[test]
fn prose_is_not_sql() {
    for text in
        ["Select a file from disk", "select one from the list", "update failed", "Delete from cart", "with"]
    {
        check(sql(text), "");
    }
}

#[test]
fn supabase_lists() {
    let list = "id, label:name::text, meta->a, author:users!fk(name, teams(*)), total.sum(), last";
    check(
        supabase::selected("t", list),
        "r:t.id r:t.last r:t.meta r:t.name r:t.total r:teams.* r:users.name",
    );
}

#[test]
fn annotated() {
    check(annotations::in_attribute(r#"db::reads_from("t", "a", "b")"#), "r:t.a r:t.b");
    check(annotations::in_attribute(r#"cfg_attr(any(), writes_to(table = "t", column = "a"))"#), "w:t.a");
    check(annotations::in_attribute("WritesTo('t')"), "w:t.*");
    check(annotations::in_attribute(r#"never_reads_from("t")"#), "");
    check(
        annotations::in_documentation("Saves.\n@writesTo t.a, u.b - and why\nreads_from: v"),
        "r:v.* w:t.a w:u.b",
    );
    check(annotations::in_documentation("reads_from the cache"), "");
}

#[test]
fn dialects() {
    for (text, expected) in [
        ("COPY t (a) FROM STDIN BINARY", "w:t.a"),
        ("COPY t TO STDOUT", "r:t.*"),
        ("COPY (SELECT a FROM t) TO STDOUT", "r:t.a"),
        ("SELECT a FROM ONLY t", "r:t.a"),
        ("UPDATE ONLY t SET a = 1", "w:t.a"),
        ("DELETE FROM ONLY t WHERE a = 1", "r:t.a w:t.*"),
        ("SET LOCAL lock_timeout = '1;s'; UPDATE t SET a = 1", "w:t.a"),
        ("LOCK TABLE t IN NO KNOWN MODE; UPDATE t SET a = 1 -- b; c", "w:t.a"),
        ("EXPLAIN ANALYZE SELECT a FROM t", "r:t.a"),
        ("ALTER TABLE t DROP COLUMN a, ADD COLUMN b INT", "w:t.a w:t.b"),
        ("DROP TABLE IF EXISTS t", "w:t.*"),
        ("SELECT [a] FROM [t]", "r:t.a"),
        ("SELECT `a` FROM `t` WHERE b = \"paid\"", "r:t.a r:t.b"),
        ("UPDATE OR IGNORE t SET a = 1", "w:t.a"),
        ("UPDATE LOW_PRIORITY IGNORE t SET a = 1", "w:t.a"),
        ("UPDATE t x, u y SET x.a = y.b", "r:u.b w:t.a"),
        ("SELECT a AS \"a!: i64\" FROM t FOR UPDATE SKIP LOCKED", "r:t.a"),
        ("SELECT to_jsonb(t) FROM t WHERE t.id = $1", "r:t.* r:t.id"),
        ("SELECT row_to_json(x.*), y FROM t x, u y", "r:t.* r:u.*"),
        ("SELECT b AS a FROM t WHERE a > 1", "r:t.a r:t.b"),
        ("CREATE TABLE t (b INT); SELECT b AS a FROM t WHERE a > 1", "r:t.b"),
        ("SELECT a FROM t WHERE b ? 'x' AND c > ? AND d = 'why?'", "r:t.a r:t.b r:t.c r:t.d"),
        ("SELECT a FROM t WHERE MATCH (b) AGAINST (?)", "r:t.a r:t.b"),
        ("SELECT a INTO u FROM t", "r:t.a w:u.*"),
        ("CREATE TABLE u AS SELECT a FROM t", "r:t.a w:u.*"),
        ("UPDATE t SET a = %s WHERE b = %(b)s", "r:t.b w:t.a"),
        ("COPY --from=build /app /app", ""),
    ] {
        assert_eq!(shown(sql(text)), expected, "{text}");
    }
}
