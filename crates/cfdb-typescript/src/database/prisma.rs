//! Prisma's `client.model.method({ … })`.

use std::collections::BTreeMap;

use cfdb_core::language::Code;

use super::expr::{Expr, MAX_STEPS, Scripts};
use super::prisma_schema::{self, Field, Model};
use super::script::Origin;
use super::{ANY, Found, Orm, Site};

#[rustfmt::skip]
pub(super) const ORM: Orm = Orm {
    via: "prisma",
    signs: &[".prisma", "@prisma/client", "PrismaClient"],
    words: &[".findMany", ".findFirst", ".findUnique", ".create", ".update", ".upsert", ".delete", ".count", ".aggregate", ".groupBy"],
    read,
};

/// Each method, whether it returns rows, and whether only Prisma has a method of that name.
#[rustfmt::skip]
const METHODS: &[(&str, bool, bool)] = &[
    ("findMany", true, true), ("findFirst", true, true), ("findFirstOrThrow", true, true), ("findUnique", true, true),
    ("findUniqueOrThrow", true, true), ("createManyAndReturn", true, true), ("updateManyAndReturn", true, true),
    ("createMany", false, true), ("updateMany", false, true), ("deleteMany", false, true),
    ("create", true, false), ("update", true, false), ("upsert", true, false), ("delete", true, false),
    ("count", false, false), ("aggregate", false, false), ("groupBy", false, false),
];

/// The keys of an argument, or of a condition, whose values name columns that are read.
#[rustfmt::skip]
const READING: &[&str] = &[
    "where", "select", "include", "orderBy", "cursor", "having", "_count", "_sum", "_avg", "_min", "_max", "AND", "OR",
    "NOT", "is", "isNot", "some", "every", "none",
];

type Models = BTreeMap<String, Model>;

struct Query<'a> {
    models: &'a Models,
    site: Site<'a>,
    /// How many more objects may be looked into, as constants can contain each other.
    fuel: usize,
}

fn read<'t>(scripts: &'t Scripts<'t>, code: &Code<'_>, found: &mut Found) {
    let mut models = Models::new();
    code.schemas.iter().for_each(|schema| prisma_schema::read(schema.text, &mut models));
    for model in models.values() {
        let columns = model.fields.values().filter(|field| !models.contains_key(&field.ty));
        found.declare(&model.table, columns.map(|field| field.column.clone()));
    }
    for call in scripts.calls() {
        let Some(&(method, returns_rows, is_distinct)) = METHODS.iter().find(|it| it.0 == call.name()) else {
            continue;
        };
        let Some(delegate) = call.receiver().map(Expr::value) else { continue };
        let Some(client) = delegate.field("object").filter(|it| it.name() != "query") else { continue };
        let name = delegate.field("index").map_or(Some(delegate.name().to_owned()), Expr::string);
        let declared =
            models.iter().find(|(own, _)| name.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(own)));
        let argument = call.argument(0);
        let has_keys = argument.is_some_and(|it| ["where", "data"].iter().any(|key| it.get(key).is_some()));
        let is_prisma = match (declared, &name) {
            (Some(_), _) => is_distinct || has_keys || is_client(client),
            (None, None) => is_distinct || is_client(client),
            (None, Some(_)) => models.is_empty() && is_client(client),
        };
        if is_prisma {
            let undeclared = Model { table: name.unwrap_or_default(), ..Model::default() };
            let model = declared.map_or(&undeclared, |(_, model)| model);
            let site = Site { is_guess: declared.is_none(), ..found.site(call) };
            let mut query = Query { models: &models, site, fuel: MAX_STEPS * 20 };
            query.write(model, method, argument);
            let is_used = returns_rows
                && (method.starts_with("find") || !call.script.discarded.contains(&call.node.index));
            query.fetch(model, argument, is_used);
            if method == "count" {
                query.site.read(&model.table, "");
            }
        }
    }
}

/// Whether it is made as a client, is declared as one, or is a transaction of one.
fn is_client(client: Expr<'_>) -> bool {
    let value = client.value();
    let is_named =
        |it: Expr<'_>| it.name().to_lowercase().starts_with("prisma") || it.name() == "TransactionClient";
    let mut around = [client, value].into_iter().chain(client.declared_type()).chain(client.field("object"));
    let is_transaction = |origin: &Origin<'_>| match origin {
        Origin::Parameter(Some(call)) => {
            call.field("function").is_some_and(|it| it.text().ends_with("$transaction"))
        }
        _ => false,
    };
    around.any(is_named) || value.binding().is_some_and(|it| is_transaction(&it.origin))
}

impl<'a> Query<'a> {
    /// For a method of a model, or an operation of that name on a relation.
    fn write(&mut self, model: &Model, operation: &str, argument: Option<Expr<'_>>) {
        let get = |key| argument.and_then(|it| it.get(key));
        match operation {
            "delete" | "deleteMany" => self.site.write(&model.table, ANY),
            "upsert" => [get("create"), get("update")].into_iter().for_each(|data| self.data(model, data)),
            "connectOrCreate" => self.data(model, get("create")),
            _ if operation.starts_with("create") || operation.starts_with("update") => {
                self.data(model, get("data").or(argument));
            }
            _ => {}
        }
    }

    fn data(&mut self, model: &Model, data: Option<Expr<'_>>) {
        let Some(entries) = data.filter(|_| self.has_fuel()).map(Expr::entries) else {
            return self.site.unknown(true, &model.table);
        };
        if entries.is_open || entries.known.is_empty() {
            self.site.unknown(true, &model.table);
        }
        for field in model.fields.values().filter(|field| field.is_stamped) {
            self.site.write(&model.table, &field.column);
        }
        for (key, value) in entries.known {
            match self.field(model, &key) {
                (Some(field), Some(related)) => {
                    for (operation, argument) in value.entries().known {
                        if !operation.starts_with("update") && !operation.starts_with("delete") {
                            self.link(model, field, related);
                        }
                        self.write(related, &operation, Some(argument));
                    }
                }
                (Some(field), None) => self.site.write(&model.table, &field.column),
                _ if model.fields.is_empty() => self.site.write(&model.table, &key),
                _ => {}
            }
        }
    }

    /// Writes a relation's key, on whichever side it is.
    fn link(&mut self, model: &Model, field: &Field, related: &Model) {
        let is_back = |it: &&Field| self.models.get(&it.ty).is_some_and(|it| it.table == model.table);
        let (holder, relations) = match field.keys.is_empty() {
            true => (related, Vec::from_iter(related.fields.values().filter(is_back))),
            false => (model, vec![field]),
        };
        for key in relations.iter().flat_map(|it| &it.keys).filter_map(|key| holder.fields.get(key)) {
            self.site.add(true, &holder.table, &key.column, relations.len() > 1);
        }
    }

    /// With `returns_rows`, all columns are read unless a `select` names some.
    fn fetch(&mut self, model: &Model, argument: Option<Expr<'_>>, returns_rows: bool) {
        if returns_rows && argument.and_then(|it| it.get("select")).is_none() {
            self.site.read(&model.table, ANY);
        }
        for (key, value) in argument.into_iter().flat_map(|it| it.entries().known) {
            match key.as_str() {
                "by" | "distinct" => {
                    let fields = value.strings().known.into_iter().filter_map(|name| model.fields.get(&name));
                    fields.for_each(|field| self.site.read(&model.table, &field.column));
                }
                key if READING.contains(&key) => {
                    self.columns(model, value, matches!(key, "select" | "include"))
                }
                _ => {}
            }
        }
    }

    /// Reads the fields that an object names. With `fetches`, a relation among them returns rows.
    fn columns(&mut self, model: &Model, object: Expr<'_>, fetches: bool) {
        if object.node.is("true") || !self.has_fuel() {
            return;
        }
        let entries = object.entries();
        if entries.is_open {
            self.site.unknown(false, &model.table);
        }
        for (key, value) in entries.known.into_iter().filter(|(_, value)| !value.node.is("false")) {
            match self.field(model, &key) {
                (_, Some(related)) if fetches => self.fetch(related, Some(value), true),
                (_, Some(related)) => {
                    self.site.read(&related.table, "");
                    self.columns(related, value, false);
                }
                (Some(field), None) => self.site.read(&model.table, &field.column),
                _ if model.fields.is_empty() && !READING.contains(&key.as_str()) => {
                    self.site.read(&model.table, &key)
                }
                // An operator, or a unique key of several fields.
                _ if READING.contains(&key.as_str()) || value.value().node.is("object") => {
                    self.columns(model, value, false);
                }
                _ => {}
            }
        }
    }

    /// A field, and the model that it leads to if it is a relation.
    fn field<'m>(&self, model: &'m Model, name: &str) -> (Option<&'m Field>, Option<&'a Model>) {
        let field = model.fields.get(name);
        (field, field.and_then(|field| self.models.get(&field.ty)))
    }

    fn has_fuel(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }
}
