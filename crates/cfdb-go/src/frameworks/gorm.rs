//! The tables that GORM's models stand for, and the columns that its chains of calls read and write.

use std::collections::BTreeMap;
use std::rc::Rc;

use cfdb_core::language::{CodePlace, TableAccess};
use smol_str::SmolStr;

use super::inflection::{plural, snake_case};
use super::{Known, known};
use crate::bind::ty::Ty;
use crate::bind::{Binder, CallView, Value, tag_entries};
use crate::syntax::is_exported;

/// How deep structs may be embedded in a model.
const MAX_DEPTH: usize = 6;

#[derive(Default)]
pub(crate) struct Tables {
    is_wanted: bool,
    /// Each model's columns, by its table and whether GORM's settings decide that name.
    pub models: BTreeMap<(String, bool), Vec<String>>,
    /// Each with whether GORM's settings decide its table's name. That is then still in the singular.
    pub accesses: Vec<(TableAccess, bool)>,
}

/// What a chain has said so far.
#[derive(Clone, Default)]
pub(super) struct Query {
    model: Option<Ty>,
    table: Option<SmolStr>,
    selected: Vec<String>,
    /// The words of its conditions and orderings, some of which are columns.
    conditions: Vec<String>,
    /// The associations that it loads or joins, and its joins in SQL.
    preloads: Vec<SmolStr>,
    /// It is SQL, which is found in its string.
    is_raw: bool,
}

struct Model {
    table: (String, bool),
    /// Each field's name and its column.
    columns: Vec<(SmolStr, String)>,
    associations: Vec<(SmolStr, Ty)>,
}

impl Tables {
    pub fn new(is_wanted: bool) -> Self {
        Self { is_wanted, ..Self::default() }
    }

    /// The name that a table has in the database.
    pub fn name(table: &str, is_derived: bool, is_singular: bool) -> String {
        if is_derived && !is_singular { plural(table) } else { table.to_owned() }
    }
}

impl Binder<'_> {
    pub(super) fn follow_query(&mut self, call: &CallView<'_>, result: &mut Value) {
        let earlier = call.receiver.and_then(|receiver| receiver.known.as_ref()?.query.as_ref());
        let is_gorm = call
            .meaning
            .outside
            .first()
            .is_some_and(|it| it.package == "gorm.io/gorm" && (it.owner == "DB" || it.name == "G"));
        if !self.output.tables.is_wanted {
            return;
        } else if !is_gorm && earlier.is_none() {
            // A helper that takes a query and gives one is taken to add to it.
            let given =
                call.args.iter().find(|arg| arg.known.as_ref().is_some_and(|known| known.query.is_some()));
            if let Some(given) = given.filter(|given| given.ty.name() == result.ty.name()) {
                result.known = given.known.clone();
            }
            return;
        }
        let mut query = earlier.cloned().unwrap_or_default();
        // The calls of the generic interface take a context first.
        let args =
            Vec::from_iter(call.args.iter().filter(|arg| arg.ty.name() != Some(("context", "Context"))));
        let first = args.first().copied().cloned().unwrap_or_default();
        match call.name {
            "G" => query.model = call.type_args.first().cloned(),
            "Model" => query.model = Some(first.ty),
            "Table" => {
                query.table = Some(
                    first
                        .text
                        .as_deref()
                        .and_then(|it| it.split(' ').next())
                        .filter(|it| !it.contains('$'))
                        .unwrap_or_default()
                        .into(),
                )
            }
            "Select" | "Distinct" => query.selected.extend(args.iter().flat_map(|arg| words(arg))),
            "Where" | "Or" | "Not" | "Order" | "Group" | "Having" => query.conditions.extend(words(&first)),
            "Preload" | "Joins" | "InnerJoins" => query.preloads.extend(first.text),
            "Raw" => query.is_raw = true,
            "AutoMigrate" => args.iter().for_each(|arg| _ = self.model(&arg.ty)),
            _ if query.is_raw => {}
            _ => {
                self.finish_query(call, &query, &args);
                if call.name == "Find" && query.model.is_none() {
                    query.model = Some(first.ty);
                }
            }
        }
        result.known = Some(Rc::new(Known { query: Some(query), ..Known::default() }));
    }

    fn finish_query(&mut self, call: &CallView<'_>, query: &Query, args: &[&Value]) {
        let (reads, writes) = match call.name {
            "Find" | "First" | "Last" | "Take" | "FindInBatches" | "FirstOrInit" | "Scan" | "Row"
            | "Rows" | "Pluck" | "Count" => (true, false),
            "Create" | "CreateInBatches" | "Save" | "Delete" | "Update" | "UpdateColumn" | "Updates"
            | "UpdateColumns" => (false, true),
            "FirstOrCreate" => (true, true),
            _ => return,
        };
        let model =
            query.model.as_ref().or(args.first().map(|first| &first.ty)).and_then(|ty| self.model(ty));
        let table = query
            .table
            .as_ref()
            .map(|table| (table.to_string(), false))
            .or(model.as_ref().map(|it| it.table.clone()));
        let table = table.unwrap_or_default();
        let columns_among = |words: &[String]| -> Vec<String> {
            let Some(model) = &model else { return Vec::new() };
            let named = model.columns.iter().filter(|(field, column)| {
                words.iter().any(|word| field == word || word.eq_ignore_ascii_case(column))
            });
            named.map(|(_, column)| column.clone()).collect()
        };
        let given = args.first().map(|first| words(first)).unwrap_or_default();
        let takes_columns = call.name.starts_with("Update") || call.name == "Pluck";
        let mut columns = match call.name {
            "Count" => vec![String::new()],
            "Delete" => Vec::new(),
            _ if takes_columns && model.is_none() => given,
            _ if takes_columns && query.selected.is_empty() => columns_among(&given),
            _ => columns_among(&query.selected),
        };
        let is_guess = table.0.is_empty() || columns.is_empty() && takes_columns;
        columns.extend(columns.is_empty().then(|| "*".to_owned()));
        // `First(&user, "name = ?", name)` has its condition in the call.
        let inline =
            args.get(1).filter(|_| !takes_columns).map(|condition| words(condition)).unwrap_or_default();
        let mut accesses = Vec::from_iter(
            columns_among(&[&query.conditions[..], &inline].concat())
                .into_iter()
                .map(|it| (table.clone(), it, false)),
        );
        for is_write in [false, true].into_iter().filter(|&is_write| if is_write { writes } else { reads }) {
            accesses.extend(columns.iter().map(|column| (table.clone(), column.clone(), is_write)));
        }
        for path in query.preloads.iter().filter(|_| reads) {
            let sql = Vec::from_iter(path.split_whitespace());
            let joined = sql.windows(2).filter(|pair| pair[0].eq_ignore_ascii_case("join"));
            let joined = joined
                .map(|pair| pair[1].trim_matches(['"', '`']))
                .filter(|table| !table.contains(['(', '$']));
            accesses.extend(joined.map(|table| ((table.to_owned(), false), "*".to_owned(), false)));
            let mut associations = model.as_ref().map(|model| model.associations.clone()).unwrap_or_default();
            for name in path.split('.') {
                let Some(loaded) =
                    associations.iter().find(|it| it.0 == name).and_then(|it| self.model(&it.1))
                else {
                    break;
                };
                accesses.push((loaded.table, "*".to_owned(), false));
                associations = loaded.associations;
            }
        }
        let (line, col) = self.lines.place(call.at);
        for ((table, is_derived), column, is_write) in accesses {
            let (place, operation) =
                (CodePlace { file: self.own.path.clone(), line, col }, call.name.to_owned());
            self.output.tables.accesses.push((
                TableAccess { place, via: "gorm", operation, is_write, table, column, is_guess },
                is_derived,
            ));
        }
    }

    /// The model that a struct, or a pointer to one or a list of them, is.
    fn model(&mut self, ty: &Ty) -> Option<Model> {
        let ty = self.record_in(ty)?;
        let method = self.quietly(|this| this.member(&ty, &"TableName".into()));
        let table = match method.symbols.first() {
            Some(method) => (
                self.returned_text(method).filter(|name| !name.contains('$')).unwrap_or_default().into(),
                false,
            ),
            None => (snake_case(ty.name()?.1), true),
        };
        let mut model = Model { table, columns: Vec::new(), associations: Vec::new() };
        self.add_fields(&mut model, &ty, "", MAX_DEPTH);
        if !model.table.0.is_empty() {
            self.output
                .tables
                .models
                .insert(model.table.clone(), model.columns.iter().map(|it| it.1.clone()).collect());
        }
        Some(model)
    }

    fn add_fields(&mut self, model: &mut Model, ty: &Ty, prefix: &str, depth: usize) {
        let (Ty::Struct(fields), 1..) = (self.underlying(ty.without_pointer()), depth) else { return };
        for field in fields.iter().filter(|field| field.is_embedded || is_exported(&field.name)) {
            let tag = tag_entries(&field.tag)
                .find(|(key, _)| *key == "gorm")
                .map_or("", |(_, entry)| entry["gorm:".len()..].trim_matches('"'));
            let setting = |name: &str| {
                let mut settings =
                    tag.split(';').map(|setting| setting.split_once(':').unwrap_or((setting, "")));
                settings.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
            };
            let is_value = setting("serializer").is_some()
                || setting("type").is_some()
                || self.quietly(|this| this.member(&field.ty, &"Scan".into())).unbound.is_none();
            if matches!(setting("-"), Some("" | "all")) {
            } else if field.is_embedded || setting("embedded").is_some() {
                self.add_fields(
                    model,
                    &field.ty,
                    &format!("{prefix}{}", setting("embeddedPrefix").unwrap_or_default()),
                    depth - 1,
                );
            } else if !is_value && self.record_in(&field.ty).is_some() {
                model.associations.push((field.name.clone(), field.ty.clone()));
            } else {
                let column = setting("column").map_or_else(|| snake_case(&field.name), str::to_owned);
                model.columns.push((field.name.clone(), format!("{prefix}{column}")));
            }
        }
    }

    /// The workspace's named struct inside pointers and lists.
    fn record_in(&mut self, ty: &Ty) -> Option<Ty> {
        let mut ty = ty.clone();
        for _ in 0..MAX_DEPTH {
            ty = match self.underlying(&ty) {
                Ty::Pointer(inner) | Ty::Slice(inner) | Ty::Array(inner) => Ty::clone(&inner),
                Ty::Struct(_) => return (matches!(ty, Ty::Named(_)) && ty.may_be_own()).then_some(ty),
                _ => return None,
            };
        }
        None
    }
}

/// The words of a string, or the keys of a literal.
fn words(value: &Value) -> Vec<String> {
    let texts = Vec::from_iter(value.text.iter().cloned().chain(known(value).words));
    let known_parts = texts.iter().flat_map(|text| text.split("${").enumerate()).map(|(at, part)| match part
        .split_once('}')
    {
        Some((_, rest)) if at > 0 => rest,
        _ => part,
    });
    known_parts.flat_map(cfdb_extract::names_in).collect()
}
