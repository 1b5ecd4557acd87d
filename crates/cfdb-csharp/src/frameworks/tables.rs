//! The tables of Entity Framework Core, and the code that reads and writes them.

use std::collections::BTreeMap;

use cfdb_core::language::{CodePlace, Database, TableAccess};
use smol_str::{SmolStr, format_smolstr};

use crate::bind::{Binder, CallView, Found, Ty, Value};
use crate::outline::{Flag, MemberKind, TypeKind};

const VIA: &str = "efcore";
const SET: &str = "Microsoft.EntityFrameworkCore.DbSet`1";
const CONTEXT: &str = "Microsoft.EntityFrameworkCore.DbContext";
const BUILDER: &str = "Microsoft.EntityFrameworkCore.Metadata.Builders.EntityTypeBuilder`1";
const WRITES: [&str; 6] = ["Add", "Attach", "Update", "Remove", "ExecuteUpdate", "ExecuteDelete"];

/// An entity goes by its type's key, and a column by its property, until all files have been read.
#[derive(Default)]
pub(crate) struct Tables {
    entities: BTreeMap<SmolStr, Entity>,
    accesses: Vec<TableAccess>,
    /// The property that was read last, which a builder's `Property` takes from its lambda.
    last_read: SmolStr,
}

#[derive(Default)]
struct Entity {
    /// By where each comes from: the class, a set, an attribute or `ToTable`. The last counts.
    names: BTreeMap<u8, String>,
    /// By property. A name that is configured wins over the property's own.
    columns: BTreeMap<SmolStr, Option<String>>,
}

impl Tables {
    pub fn database(files: Vec<Self>) -> Database {
        let mut all = Self::default();
        for mut file in files {
            all.accesses.append(&mut file.accesses);
            for (key, mut entity) in file.entities {
                let known = all.entities.entry(key).or_default();
                known.names.append(&mut entity.names);
                for (property, name) in entity.columns {
                    let column = known.columns.entry(property).or_default();
                    *column = name.or(column.take());
                }
            }
        }
        let table = |entity: &Entity| entity.names.values().last().cloned().unwrap_or_default();
        let column = |(property, name): (&SmolStr, &Option<String>)| {
            name.clone().unwrap_or_else(|| property.to_string())
        };
        let accesses = all.accesses.into_iter().filter_map(|mut access| {
            if let Some(entity) =
                Some(&access.table).filter(|key| !key.is_empty()).map(|key| all.entities.get(key.as_str()))
            {
                let entity = entity?;
                if access.column != "*" {
                    access.column = column(entity.columns.get_key_value(access.column.as_str())?);
                }
                access.table = table(entity);
            }
            Some(access)
        });
        let tables =
            all.entities.values().map(|entity| (table(entity), entity.columns.iter().map(column).collect()));
        Database { tables: tables.collect(), accesses: accesses.collect(), statements: Vec::new() }
    }
}

impl<'a> Binder<'a> {
    /// A context's set gives its entity's table a name.
    pub(crate) fn note_data_member(&mut self, found: &Found<'a>) {
        let is_named = matches!(found.member.kind, MemberKind::Field | MemberKind::Property)
            && found.member.flags.has(Flag::Public);
        if let Some(entity) = self.entity_of(found.result(), SET).filter(|_| is_named) {
            self.configure(&entity, |known| drop(known.names.insert(1, found.member.name.to_string())));
        }
    }

    /// A set that is named is read, unless a method that writes follows. A property that is set may be saved later.
    pub(crate) fn follow_member(
        &mut self,
        at: usize,
        found: &Found<'a>,
        receiver: Option<&Value>,
        value: &Value,
        is_written: bool,
    ) {
        let Some(tables) = &mut self.output.tables else { return };
        tables.last_read = found.member.name.clone();
        match self.entity_of(&value.ty, SET) {
            Some(entity) if !is_written => self.access(at, &entity, "query", "*", false),
            None if is_written && found.id().is_some() => {
                let owner = receiver.map_or_else(|| self.this(), |receiver| receiver.ty.clone());
                self.record(at, self.key_of(&owner), "set", &found.member.name, true);
            }
            _ => {}
        }
    }

    pub(super) fn follow_query(&mut self, call: &CallView<'_, 'a>, result: &mut Value) {
        let (Some(tables), receiver) =
            (&self.output.tables, call.receiver.map_or_else(|| self.this(), |it| it.ty.clone()))
        else {
            return;
        };
        let (text, last_read) =
            (call.args.first().and_then(|arg| arg.value.text.clone()), tables.last_read.clone());
        let property = call.receiver.and_then(|it| it.text.clone()).filter(|it| it.contains('\0'));
        let is_write = WRITES.iter().any(|start| call.name.starts_with(start));
        if let Some(entity) = self.entity_of(&receiver, BUILDER) {
            self.configure(&entity, |known| {
                known.names.extend(text.filter(|_| call.name == "ToTable").map(|name| (3, name.into())))
            });
            result.text =
                (call.name == "Property").then(|| format_smolstr!("{}\0{last_read}", self.key_of(&entity)));
            if matches!(call.name, "ToTable" | "HasNoKey" | "Ignore") {
                result.ty = receiver;
            }
        } else if let Some(((entity, column), tables)) =
            property.as_ref().and_then(|it| it.split_once('\0')).zip(self.output.tables.as_mut())
        {
            let renamed =
                text.filter(|_| call.name == "HasColumnName").map(|name| (column.into(), Some(name.into())));
            tables.entities.entry(entity.into()).or_default().columns.extend(renamed);
            result.text = property;
        } else if let Some(entity) = self.entity_of(&result.ty, SET).filter(|_| call.name == "Set") {
            if self.key_of(self.expected_result()) != SET {
                self.access(call.at, &entity, "query", "*", false);
            }
        } else if let Some(entity) = self.entity_of(&receiver, SET).filter(|_| is_write) {
            let line = self.input.lines.line(call.at);
            let is_the_set = |it: &TableAccess| it.operation == "query" && it.place.line + 1 >= line;
            let accesses = self.output.tables.iter_mut().map(|tables| &mut tables.accesses);
            accesses.for_each(|all| drop(all.iter().rposition(is_the_set).map(|at| all.remove(at))));
            self.access(call.at, &entity, call.name, "*", true);
        } else if call.name.starts_with("Execute") && is_write {
            let rows = self.element_of(&receiver);
            self.access(call.at, &rows, call.name, "*", true);
        } else if (is_write || call.name.starts_with("Find"))
            && call.callee.is_none_or(|it| it.id().is_none())
            && self.seen_as_key(&receiver, CONTEXT).is_some()
        {
            let given = call
                .type_args
                .first()
                .or(call.args.first().map(|arg| &arg.value.ty))
                .cloned()
                .unwrap_or_default();
            let entity = if call.name.contains("Range") && self.item_of(&given).is_none() {
                self.element_of(&given)
            } else {
                given
            };
            self.access(call.at, &entity, call.name, "*", is_write);
        }
    }

    fn entity_of(&self, ty: &Ty, key: &str) -> Option<Ty> {
        ty.args().first().filter(|_| self.output.tables.is_some() && self.key_of(ty) == key).cloned()
    }

    /// The table of an entity that is not known, such as a type parameter, has no name.
    fn access(&mut self, at: usize, entity: &Ty, operation: &str, column: &str, is_write: bool) {
        self.configure(entity, |_| ());
        self.record(
            at,
            if self.item_of(entity).is_some() { self.key_of(entity) } else { "" },
            operation,
            column,
            is_write,
        );
    }

    fn record(&mut self, at: usize, entity: &str, operation: &str, column: &str, is_write: bool) {
        let (line, col) = self.input.lines.place(at);
        let (place, is_guess) = (CodePlace { file: self.input.file.path.clone(), line, col }, column != "*");
        let (operation, table, column) = (operation.to_owned(), entity.to_owned(), column.to_owned());
        if let Some(tables) = self.output.tables.as_mut().filter(|_| !is_guess || !entity.is_empty()) {
            tables.accesses.push(TableAccess {
                place,
                via: VIA,
                operation,
                is_write,
                table,
                column,
                is_guess,
            });
        }
    }

    /// Enters an entity of the workspace with what its class says, and changes it.
    fn configure(&mut self, ty: &Ty, change: impl FnOnce(&mut Entity)) {
        let Some(decl) = self.decl_of(ty).filter(|_| self.item_of(ty).is_some()) else { return };
        let known = self.output.tables.as_mut().and_then(|tables| tables.entities.remove(&decl.key));
        let mut entity =
            known.filter(|known| !known.names.is_empty()).unwrap_or_else(|| self.describe(ty, &decl.name));
        change(&mut entity);
        self.output.tables.get_or_insert_default().entities.insert(decl.key.clone(), entity);
    }

    fn describe(&mut self, ty: &Ty, name: &str) -> Entity {
        let mut entity = Entity { names: [(0, name.to_owned())].into(), columns: BTreeMap::new() };
        for (part, place) in self.parts_of(ty) {
            entity.names.extend(
                self.templates(&part.attributes, &place, |it| it.short_name() == "Table")
                    .pop()
                    .map(|name| (2, name)),
            );
        }
        let classes = Vec::from_iter(
            self.classes(ty).all.iter().filter(|class| self.item_of(class).is_some()).cloned(),
        );
        for found in Vec::from_iter(classes.iter().flat_map(|class| self.declared_in(class, None))) {
            let (member, held) = (found.member, found.result());
            let attribute = |name: &str| member.attributes.iter().find(|it| it.short_name() == name);
            let is_navigation = self.key_of(held).starts_with("System.Collections.")
                || self.item_of(held).is_some()
                    && self.decl_of(held).is_some_and(|decl| decl.kind == TypeKind::Class);
            let is_stored = member.kind == MemberKind::Field
                || member.kind == MemberKind::Property && !member.flags.has(Flag::HasBody);
            if is_stored
                && member.flags.has(Flag::Public)
                && !member.flags.has(Flag::Static)
                && !is_navigation
                && attribute("NotMapped").is_none()
            {
                entity
                    .columns
                    .insert(member.name.clone(), attribute("Column").and_then(|it| it.text.clone()));
            }
        }
        entity
    }
}
