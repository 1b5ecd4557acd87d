//! What is shown to someone who is about to edit.

use serde_json::{Value, json};

use crate::support::{Workspace, column};

const SHOP: &str = "\
/// Takes the money.
pub fn pay(sum: u32) -> bool {
    let sum = sum + 1;
    sum > 0
}

pub fn buy() {
    pay(1);
}

#[cfg(test)]
mod tests {
    #[test]
    fn pays() {}
}
";

const ITEM: &str = "MATCH (i:Item {name: 'pay'}) RETURN i.file, i.line, i.col";

#[track_caller]
fn rows(workspace: &Workspace, args: &[&str]) -> Value {
    workspace.cfdb(args).exits(0).json()["rows"].clone()
}

#[test]
fn source_is_an_items_span_or_the_lines_around_a_site() {
    let shop = Workspace::shop(SHOP);
    let item = rows(&shop, &["query", ITEM, "--source"]);
    assert_eq!(item[0]["source"], SHOP.split("\n\n").next().unwrap());
    let site = rows(&shop, &["run", "callers", "--param", "symbol=pay", "--source", "1"]);
    assert_eq!(
        [&site[0]["source_line"], &site[0]["source"]],
        [&json!(7), &json!("pub fn buy() {\n    pay(1);\n}")]
    );
    shop.cfdb(&["check", "--source"]).exits(2).says("`query` and `run`");
}

#[test]
fn source_comes_only_from_indexed_files_that_are_unchanged() {
    let shop = Workspace::shop(SHOP);
    shop.write("notes.txt", "private");
    shop.write("../outside.rs", "private");
    for file in ["notes.txt", "../outside.rs", "Cargo.lock"] {
        let query = format!("RETURN '{file}' AS file, 1 AS line");
        let run = shop.cfdb(&["query", &query, "--source"]).exits(0).says("not an indexed source file");
        assert_eq!(run.json()["rows"][0]["source"], "");
    }
    shop.cfdb(&["extract", "--keyspace", "old"]).exits(0);
    let ask = || shop.cfdb(&["query", ITEM, "--keyspace", "old", "--source"]).exits(0);
    ask().says("sum + 1");
    shop.write("src/lib.rs", SHOP.replace("+ 1", "+ 2"));
    ask().omits("sum + ").says("no longer matches");
}

#[test]
fn an_outline_folds_bodies_and_tests() {
    let outline = rows(&Workspace::shop(SHOP), &["run", "outline", "--param", "file=src/lib.rs"]);
    assert_eq!(
        [column(&outline, "line"), column(&outline, "end_line")],
        [json!([2, 7, 13]), json!([5, 9, 14])]
    );
    assert!(outline[0]["text"].as_str().unwrap().ends_with("fn pay(sum: u32) -> bool"), "{outline}");
}

#[test]
fn co_changed_lists_the_usual_companions_that_were_left_alone() {
    let shop = Workspace::new("//- package.json\n{}\n//- c.ts\n");
    for round in 0..3 {
        ["a.ts", "b.ts"].iter().for_each(|file| shop.write(file, format!("export const n = {round};")));
        shop.commit();
    }
    let ask = || column(&rows(&shop, &["run", "co-changed", "--since", "HEAD"]), "file");
    shop.write("a.ts", "");
    assert_eq!(ask(), json!(["b.ts"]));
    shop.write("b.ts", "");
    assert_eq!(ask(), json!([]));
}

#[test]
fn tables_come_from_orms_and_sql_files_and_their_names_are_checked() {
    let shop = Workspace::new(
        r#"//- package.json
{"name": "shop", "dependencies": {"sequelize": "6"}}
//- schema.prisma
model Order {
  sum Int @map("total")
  @@map("orders")
}
//- sql/totals.sql
SELECT total FROM orders
//- db.ts
export const save = (prisma) => { prisma.order.update({ data: { sum: 1 } }); };
export const load = () => read("sql/totals.sql");
export const size = "SELECT count(1) FROM orders";"#,
    );
    let ask =
        |query| rows(&shop, &["run", query, "--param", "db_table=Orders", "--param", "db_column=total"]);
    assert_eq!(column(&ask("column-writes"), "via"), json!(["prisma"]));
    assert_eq!(column(&ask("column-reads"), "line"), json!([2]));
    shop.write("sql/totals.sql", "SELECT 1 FROM orders");
    assert_eq!(column(&ask("column-reads"), "line"), json!([]));
    for (table, name, hint) in [("order", "total", "`orders`?"), ("orders", "sum", "the columns are total")] {
        let (table, name) = (format!("db_table={table}"), format!("db_column={name}"));
        shop.cfdb(&["run", "column-reads", "--param", &table, "--param", &name])
            .exits(2)
            .says(hint)
            .says("`sequelize`");
    }
}

#[test]
fn a_supabase_access_is_as_sure_as_its_client_is_typed() {
    let shop = Workspace::new(
        "//- package.json\n{}\n//- db.ts
import type { SupabaseClient } from '@supabase/supabase-js';
type Database = { public: {} };
export function run(typed: SupabaseClient<Database>, loose: any, row: object) {
  typed.from('orders').select('total');
  typed.from('orders').select('*');
  loose.from('orders').select('total');
  typed.rpc('refund', { total: 1 });
  typed.from('orders').upsert([{ total: 1 }]);
  typed.from('orders').update(row);
  sql`UPDATE orders SET total = ${row}`;
}",
    );
    let ask = |query| {
        column(
            &rows(&shop, &["run", query, "--param", "db_table=orders", "--param", "db_column=total"]),
            "confidence",
        )
    };
    assert_eq!(ask("column-reads"), json!(["exact", "wildcard", "indirect", "indirect"]));
    assert_eq!(ask("column-writes"), json!(["exact", "indirect", "exact"]));
}
