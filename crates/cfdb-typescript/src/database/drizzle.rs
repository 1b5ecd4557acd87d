//! Drizzle's `pgTable(…)` and its kin, and the queries on them.

use std::collections::BTreeMap;

use cfdb_core::language::Code;

use super::expr::{Expr, MAX_STEPS, Scripts};
use super::script::Origin;
use super::{ANY, Found, Orm, Site, is_word_start, snake_case};

pub(super) const ORM: Orm = Orm {
    via: "drizzle",
    signs: &["drizzle-orm"],
    words: &[".from(", ".insert(", ".update(", ".delete(", ".query.", "$count", "createTable(", ".table("],
    read,
};

#[rustfmt::skip]
const DECLARING: &[&str] = &[
    "pgTable", "mysqlTable", "sqliteTable", "singlestoreTable", "gelTable", "mssqlTable", "cockroachTable", "pgView",
    "pgMaterializedView", "mysqlView", "sqliteView",
];

struct Table {
    name: String,
    /// From each key to its column.
    columns: BTreeMap<String, String>,
}

/// By the call that declares each.
struct Tables<'t>(BTreeMap<(&'t str, usize), (Expr<'t>, Table)>);

fn read<'t>(scripts: &'t Scripts<'t>, code: &Code<'_>, found: &mut Found) {
    let sets_snake_case = |text: &str| {
        text.split("casing:")
            .skip(1)
            .any(|rest| rest.trim_start().get(1..).is_some_and(|it| it.starts_with("snake_case")))
    };
    let is_snake = code.files.iter().any(|file| file.text.contains("drizzle") && sets_snake_case(file.text));
    let tables =
        Tables(scripts.calls().filter_map(|it| Some((it.key(), (it, declared(it, is_snake)?)))).collect());
    tables.0.values().for_each(|(_, table)| found.declare(&table.name, table.columns.values().cloned()));

    let is_start = |call: Expr<'t>| {
        matches!(call.name(), "from" | "insert" | "update" | "delete" | "$count")
            && call.argument(0).is_some_and(|it| tables.of(it).is_some())
    };
    for (start, calls) in scripts.queries(is_start) {
        tables.query(start, &calls, found);
    }
    for call in scripts.calls().filter(|it| matches!(it.name(), "findMany" | "findFirst")) {
        let named = call.receiver().filter(|it| it.field("object").is_some_and(|it| it.name() == "query"));
        if let Some(table) = named.and_then(|it| tables.exported_as(it.name())) {
            tables.relational(scripts, table, call.argument(0), &mut found.site(call), MAX_STEPS / 2);
        }
    }

    // A condition is often built apart from its query, so each mention of a column outside the schema is a read.
    let schema = scripts.calls().filter(|it| it.name() == "relations" || tables.0.contains_key(&it.key()));
    let schema = Vec::from_iter(schema.map(|it| (it.script.path, it.node.start()..it.node.end())));
    for member in scripts.each(|script| script.members.iter().copied()) {
        let table = member.field("object").and_then(|it| tables.of(it).or_else(|| tables.of_callback(it)));
        if let Some((table, column)) =
            table.and_then(|table| Some((table, table.columns.get(member.name())?)))
            && !schema
                .iter()
                .any(|(path, span)| *path == member.script.path && span.contains(&member.node.start()))
        {
            Site { operation: "select".to_owned(), ..found.site(member) }.read(&table.name, column);
        }
    }
}

/// The table that a call declares.
fn declared(call: Expr<'_>, is_snake: bool) -> Option<Table> {
    let mut name = call.argument(0)?.node.string()?;
    let maker = call.field("function")?.value();
    let is_in_schema = matches!(call.name(), "table" | "view")
        && call.receiver().is_some_and(|it| it.value().name().ends_with("Schema"));
    if maker.node.is("call_expression") && maker.name().ends_with("TableCreator") {
        let template = maker.argument(0)?.returned().node;
        if let Some(hole) = template.child("template_substitution") {
            name = template.text().trim_matches('`').replace(hole.text(), &name);
        }
    } else if !is_in_schema && !DECLARING.contains(&call.name()) {
        return None;
    }
    let column = |(key, value): (String, Expr<'_>)| {
        let first =
            value.value().chain().take_while(|it| it.node.start() >= value.value().node.start()).last();
        let written = first.and_then(|it| it.argument(0)?.string());
        let column =
            written.unwrap_or_else(|| if is_snake { snake_case(&key, is_word_start) } else { key.clone() });
        (key, column)
    };
    let columns = call.argument(1).into_iter().flat_map(|it| it.returned().entries().known);
    Some(Table { name, columns: columns.map(column).collect() })
}

impl<'t> Tables<'t> {
    /// The table that an expression stands for, also through `alias(…)` and a view's `as(…)`.
    fn of(&self, expr: Expr<'t>) -> Option<&Table> {
        let mut value = Some(expr.value()).filter(|it| it.node.is("call_expression"))?;
        if matches!(value.name(), "alias" | "aliasedTable") {
            value = value.argument(0)?.value();
        }
        value.chain().find_map(|call| self.0.get(&call.key())).map(|(_, table)| table)
    }

    /// The table behind `t` in `db.query.users.findMany({ where: (t) => … })`, outside any `with`.
    fn of_callback(&self, name: Expr<'t>) -> Option<&Table> {
        let binding = name.binding().filter(|it| matches!(it.origin, Origin::Parameter(_)))?;
        let at = binding.declaration.start();
        let holds = |it: &Expr<'_>| (it.node.start()..it.node.end()).contains(&at);
        let calls = name.script.calls.iter().map(|&call| name.at(call)).filter(holds);
        let call = calls.into_iter().rfind(|it| matches!(it.name(), "findMany" | "findFirst"))?;
        let options = call.argument(0)?;
        ["where", "orderBy", "extras"].iter().filter_map(|key| options.get(key)).find(holds)?;
        self.exported_as(call.receiver()?.name())
    }

    fn exported_as(&self, name: &str) -> Option<&Table> {
        self.0.values().find_map(|(call, table)| {
            let Origin::Value(value) = call.script.binding(name, 0)?.origin else { return None };
            (value.start() == call.node.start()).then_some(table)
        })
    }

    fn query(&self, start: Expr<'t>, calls: &[Expr<'t>], found: &mut Found) {
        let Some(table) = start.argument(0).and_then(|it| self.of(it)) else { return };
        let (before, column) = (found.database.accesses.len(), |key: &str| table.columns.get(key).cloned());
        for call in calls {
            let (mut site, first) = (found.site(start), call.argument(0));
            match call.name() {
                "delete" => site.write(&table.name, ANY),
                "values" | "set" => site.write_keys(&table.name, first, column),
                "onConflictDoUpdate" | "onDuplicateKeyUpdate" => {
                    site.write_keys(&table.name, first.and_then(|it| it.get("set")), column);
                }
                _ => {}
            }
        }
        if matches!(start.name(), "insert" | "update") && found.database.accesses.len() == before {
            found.site(start).unknown(true, &table.name);
        }
        let select = start.chain().find(|it| it.name().starts_with("select"));
        let is_whole =
            select.is_some_and(|it| it.arguments().count() == usize::from(it.name() == "selectDistinctOn"));
        let selected = select.and_then(|it| it.arguments().last());
        for &call in calls {
            let named = call.argument(0).and_then(|it| Some((it, self.of(it)?)));
            match (call.name(), named) {
                ("returning", _) if call.argument(0).is_none() => found.site(call).read(&table.name, ANY),
                (name, Some((written, joined)))
                    if matches!(name, "from" | "$count") || name.ends_with("Join") =>
                {
                    let is_named =
                        |it: &Expr<'_>| it.node.text().contains(&format!("{}.", written.node.text()));
                    if is_whole || selected.is_some_and(|it| self.selects_all(it, joined)) {
                        found.site(call).read(&joined.name, ANY);
                    } else if !calls.iter().any(is_named) {
                        found.site(call).read(&joined.name, "");
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether a selection has a whole table, or may have one as in `...getTableColumns(users)`.
    fn selects_all(&self, selection: Expr<'t>, table: &Table) -> bool {
        let entries = selection.entries();
        let is_table = |it: Expr<'t>| self.of(it).is_some_and(|it| it.name == table.name);
        entries.is_open || entries.known.iter().any(|(_, value)| is_table(*value))
    }

    /// The options of `findMany`, or of a relation in its `with`.
    fn relational(
        &self,
        scripts: &'t Scripts<'t>,
        table: &Table,
        options: Option<Expr<'t>>,
        site: &mut Site<'_>,
        steps: usize,
    ) {
        let listed = |key| options.and_then(|it| it.get(key)).into_iter().flat_map(|it| it.entries().known);
        let chosen = listed("columns").filter(|(_, value)| !value.node.is("false"));
        let chosen = Vec::from_iter(chosen.filter_map(|(key, _)| table.columns.get(&key)));
        if chosen.is_empty() {
            site.read(&table.name, ANY);
        }
        chosen.iter().for_each(|column| site.read(&table.name, column));
        for (key, inner) in listed("with").filter(|_| steps > 0) {
            let is_own = |it: &Expr<'t>| {
                it.name() == "relations"
                    && it.argument(0).and_then(|it| self.of(it)).is_some_and(|it| it.name == table.name)
            };
            let relation = scripts.calls().filter(is_own).find_map(|it| it.argument(1)?.returned().get(&key));
            if let Some(related) = relation.and_then(|it| self.of(it.argument(0)?)) {
                self.relational(scripts, related, Some(inner), site, steps - 1);
            }
        }
    }
}
