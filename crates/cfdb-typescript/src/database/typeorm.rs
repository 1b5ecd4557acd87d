//! TypeORM's repositories, entity managers, active records and query builders.

use std::collections::BTreeMap;

use cfdb_core::language::Code;

use super::expr::{Expr, MAX_STEPS, Scripts};
use super::typeorm_entity::{Entity, decorators, parent};
use super::{ANY, Found, Orm, Site};

#[rustfmt::skip]
pub(super) const ORM: Orm = Orm {
    via: "typeorm",
    signs: &["'typeorm'", "\"typeorm\""],
    words: &["Repository", "createQueryBuilder", ".find", ".save(", ".insert(", ".upsert(", ".update(", ".delete(", ".remove(", ".softDelete(", ".count"],
    read,
};

/// The entities, by their class.
struct Entities<'t>(BTreeMap<(&'t str, usize), Entity<'t>>);

fn read<'t>(scripts: &'t Scripts<'t>, code: &Code<'_>, found: &mut Found) {
    let is_snake = code.files.iter().any(|file| file.text.contains("new SnakeNamingStrategy("));
    let classes = scripts.each(|script| script.classes.iter().map(|(class, _)| *class));
    let entities = Entities(classes.filter_map(|it| Some((it.key(), Entity::of(it, is_snake)?))).collect());
    entities.0.values().for_each(|entity| found.declare(&entity.table, entity.columns.values().cloned()));

    for call in scripts.calls() {
        let Some(receiver) = call.receiver().filter(|it| it.chain().all(|it| !is_builder(it))) else {
            continue;
        };
        let arguments = Vec::from_iter(call.arguments());
        let first = arguments.first().copied();
        let is_manager = || {
            let mut names = [receiver].into_iter().chain(receiver.declared_type());
            names.any(|it| it.name().to_lowercase().ends_with("manager"))
        };
        let (entity, arguments) =
            match (entities.of_repository(receiver), first.and_then(|it| entities.of_class(it))) {
                (Some(entity), _) => (entity, arguments.as_slice()),
                (None, Some(entity)) => (entity, &arguments[1..]),
                // `manager.save(user)`, and an active record's `user.save()`.
                (None, None) => match (first.filter(|_| is_manager()), entities.of_instance(receiver)) {
                    (Some(row), _) => match entities.of_instance(row) {
                        Some(entity) => (entity, arguments.as_slice()),
                        None => continue,
                    },
                    (None, Some(entity)) if first.is_none() => (entity, &[][..]),
                    _ => continue,
                },
            };
        entities.method(entity, call.name(), arguments, &mut found.site(call));
    }
    for (start, calls) in scripts.queries(is_builder) {
        entities.builder(start, &calls, found);
    }
}

fn is_builder(call: Expr<'_>) -> bool {
    matches!(call.name(), "createQueryBuilder" | "subQuery")
}

impl<'t> Entities<'t> {
    fn of_class(&self, name: Expr<'t>) -> Option<&Entity<'t>> {
        self.0.get(&name.value().key())
    }

    fn of_instance(&self, row: Expr<'t>) -> Option<&Entity<'t>> {
        let made = row.value().field("constructor");
        made.or(row.declared_type()).and_then(|class| self.of_class(class))
    }

    /// The entity that a repository, or the class of an active record, is for.
    fn of_repository(&self, receiver: Expr<'t>) -> Option<&Entity<'t>> {
        let value = receiver.value();
        let is_repository = |it: &Expr<'t>| it.name().ends_with("Repository");
        let made = || value.chain().filter(is_repository).find_map(|it| it.argument(0));
        let injected =
            || decorators(receiver.at(receiver.binding()?.declaration)).find(is_repository)?.argument(0);
        let typed =
            || receiver.declared_type().filter(is_repository)?.field("type_arguments")?.children().next();
        let inherited = || {
            let at = receiver.node.start();
            let own = receiver.script.classes.iter().rfind(|(it, _)| (it.start()..it.end()).contains(&at));
            let own = own.filter(|_| receiver.node.is("this")).map(|(class, _)| receiver.at(*class));
            parent(own.or(receiver.declared_type())?.value()).filter(|(it, _)| is_repository(it))?.1
        };
        self.of_class(value)
            .or_else(|| self.of_class(made().or_else(injected).or_else(typed).or_else(inherited)?))
    }

    fn method(&self, entity: &Entity<'t>, name: &str, arguments: &[Expr<'t>], site: &mut Site<'_>) {
        let (table, first, second) = (&entity.table, arguments.first().copied(), arguments.get(1).copied());
        let column = |key: &str| entity.columns.get(key).cloned();
        let mut condition = None;
        match name {
            "save" | "insert" | "upsert" | "updateAll" => {
                let created = first.map(Expr::value).filter(|it| it.name() == "create");
                site.write_keys(table, created.and_then(|it| it.arguments().last()).or(first), column);
            }
            "update" => {
                site.write_keys(table, second, column);
                condition = first;
            }
            "increment" | "decrement" => {
                site.write(table, &second.and_then(|it| column(&it.string()?)).unwrap_or(ANY.to_owned()));
                condition = first;
            }
            "delete" | "deleteAll" | "remove" | "clear" => {
                site.write(table, ANY);
                condition = first.filter(|_| name == "delete");
            }
            "softDelete" | "softRemove" | "restore" | "recover" => {
                site.write(table, entity.deletion.as_deref().unwrap_or(ANY));
            }
            "sum" | "average" | "minimum" | "maximum" => {
                first.into_iter().for_each(|it| self.columns(entity, it, site, 1));
                condition = second;
            }
            _ if ["find", "count", "exist"].iter().any(|it| name.starts_with(it)) => {
                let options = first.filter(|_| !name.contains("By"));
                let get = |key| options.and_then(|it| it.get(key));
                if get("select").is_none() {
                    site.read(table, if name.starts_with("find") { ANY } else { "" });
                }
                let listed = ["select", "where", "order"].into_iter().filter_map(get);
                listed.for_each(|it| self.columns(entity, it, site, MAX_STEPS / 2));
                get("relations").into_iter().for_each(|it| self.relations(entity, it, site, MAX_STEPS / 2));
                condition = first.filter(|_| options.is_none());
            }
            _ => {}
        }
        let condition = condition.filter(|it| matches!(it.value().node.kind(), "object" | "array"));
        condition.into_iter().for_each(|it| self.columns(entity, it, site, MAX_STEPS / 2));
    }

    /// Reads the properties that a list or an object names.
    fn columns(&self, entity: &Entity<'t>, named: Expr<'t>, site: &mut Site<'_>, steps: usize) {
        let (names, entries) = (named.strings(), named.entries());
        if entries.is_open && names.known.is_empty() {
            site.unknown(false, &entity.table);
        }
        let keys = names.known.iter().chain(entries.known.iter().map(|(key, _)| key));
        keys.filter_map(|key| entity.columns.get(key)).for_each(|column| site.read(&entity.table, column));
        for (key, value) in entries.known.iter().filter(|(_, it)| steps > 0 && it.value().node.is("object")) {
            self.related(entity, key).into_iter().for_each(|it| self.columns(it, *value, site, steps - 1));
        }
    }

    /// Reads the rows of the relations that a list of paths or an object names.
    fn relations(&self, entity: &Entity<'t>, named: Expr<'t>, site: &mut Site<'_>, steps: usize) {
        for path in named.strings().known {
            let related = path.split('.').try_fold(entity, |entity, key| self.related(entity, key));
            related.into_iter().for_each(|it| site.read(&it.table, ANY));
        }
        for (key, value) in
            named.entries().known.into_iter().filter(|(_, it)| steps > 0 && !it.node.is("false"))
        {
            if let Some(related) = self.related(entity, &key) {
                site.read(&related.table, ANY);
                self.relations(related, value, site, steps - 1);
            }
        }
    }

    fn related(&self, entity: &Entity<'t>, property: &str) -> Option<&Entity<'t>> {
        self.0.get(&entity.relations.get(property)?.key())
    }

    /// The entities of a query builder by their aliases; first the one that it is about.
    fn aliases(&self, start: Expr<'t>, calls: &[Expr<'t>]) -> Vec<(String, &Entity<'t>)> {
        let text = |call: Expr<'t>, at| call.argument(at).and_then(Expr::string).unwrap_or_default();
        let own = start.receiver().and_then(|it| self.of_repository(it));
        let mut aliases = Vec::from_iter(own.map(|entity| (text(start, 0), entity)));
        let mut calls = calls.to_vec();
        calls.sort_by_key(|call| call.node.end());
        for call in calls.into_iter().filter(|it| it.argument(0).is_some()) {
            let written = text(call, 0);
            let joined = || {
                let (alias, property) = written.split_once('.')?;
                self.related(aliases.iter().find(|(own, _)| own == alias)?.1, property)
            };
            let named = || self.0.values().find(|entity| entity.table == written);
            let entity = match call.name() {
                "from" | "into" | "update" | "createQueryBuilder" => {
                    call.argument(0).and_then(|it| self.of_class(it))
                }
                name if name.contains("Join") => {
                    call.argument(0).and_then(|it| self.of_class(it)).or_else(joined)
                }
                _ => continue,
            };
            let entity = entity.or_else(|| named().filter(|_| call.key() != start.key()));
            aliases.extend(entity.map(|entity| (text(call, 1), entity)));
        }
        aliases
    }

    fn builder(&self, start: Expr<'t>, calls: &[Expr<'t>], found: &mut Found) {
        let aliases = self.aliases(start, calls);
        let Some(&(_, main)) = aliases.first() else { return };
        let find = |names: &[&str]| calls.iter().copied().find(|it| names.contains(&it.name()));
        let is_narrowed = find(&["select"]).is_some_and(|it| it.argument(0).is_some());
        for &call in calls {
            let (name, mut site) = (call.name(), found.site(call));
            match name {
                "insert" | "update" => {
                    let rows = find(&["values", "set"]).and_then(|it| it.argument(0));
                    site.write_keys(&main.table, rows, |key| main.columns.get(key).cloned());
                }
                "delete" | "softDelete" | "restore" => self.method(main, name, &[], &mut site),
                "getCount" | "getExists" => site.read(&main.table, ""),
                _ if name.starts_with("get") && !is_narrowed => site.read(&main.table, ANY),
                "values" | "set" | "into" | "from" | "createQueryBuilder" | "setParameter"
                | "setParameters" => {}
                _ => {
                    let is_join = name.contains("Join");
                    if let Some(condition) = call.argument(0).filter(|it| it.value().node.is("object")) {
                        self.columns(main, condition, &mut site, 1);
                    }
                    let texts = call.arguments().skip(usize::from(is_join)).flat_map(|it| it.strings().known);
                    let selects = name.ends_with("elect");
                    texts.for_each(|text| read_words(&text, &aliases, selects, &mut site));
                }
            }
        }
    }
}

/// Reads each `alias.property` in a piece of SQL. With `selects`, an alias by itself is its whole row.
fn read_words(text: &str, aliases: &[(String, &Entity<'_>)], selects: bool, site: &mut Site<'_>) {
    let text = text.replace(['"', '`'], "");
    for word in text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | ':')) {
        let (alias, property) = word.split_once('.').unwrap_or((word, ""));
        match (aliases.iter().find(|(own, _)| own == alias && !own.is_empty()), aliases) {
            (Some((_, entity)), _) if property.is_empty() && selects => site.read(&entity.table, ANY),
            (Some((_, entity)), _) => {
                column(entity, property).into_iter().for_each(|it| site.read(&entity.table, it))
            }
            (None, [(_, only)]) => column(only, word).into_iter().for_each(|it| site.read(&only.table, it)),
            _ => {}
        }
    }
}

/// By its property, or by its own name.
fn column<'e>(entity: &'e Entity<'_>, name: &str) -> Option<&'e String> {
    entity.columns.get(name).or_else(|| entity.columns.values().find(|column| *column == name))
}
