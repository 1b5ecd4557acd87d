//! The classes that TypeORM maps to tables.

use std::collections::BTreeMap;

use super::expr::{Expr, MAX_STEPS};
use super::{is_word_start, snake_case};

const RELATIONS: &[&str] = &["ManyToOne", "OneToOne", "OneToMany", "ManyToMany"];

pub(super) struct Entity<'t> {
    pub table: String,
    /// From each property to its column.
    pub columns: BTreeMap<String, String>,
    /// From each property to the class that it leads to.
    pub relations: BTreeMap<String, Expr<'t>>,
    /// The column that `softDelete` sets.
    pub deletion: Option<String>,
}

impl<'t> Entity<'t> {
    /// `is_snake` says that `SnakeNamingStrategy` is in use.
    pub fn of(class: Expr<'t>, is_snake: bool) -> Option<Self> {
        let (_, around) = class.script.classes.iter().find(|(own, _)| own.index == class.node.index)?;
        let exported = Some(class.at(*around)).filter(|it| it.node.is("export_statement"));
        let mut all = decorators(class).chain(exported.into_iter().flat_map(decorators));
        let entity = all.find(|it| matches!(it.name(), "Entity" | "ViewEntity"))?;
        let written = entity.argument(0).and_then(Expr::string).or_else(|| option(entity, "name"));
        let table = written.unwrap_or_else(|| snake_case(class.name(), is_word_start));

        let mut entity = Self { table, columns: BTreeMap::new(), relations: BTreeMap::new(), deletion: None };
        for class in std::iter::successors(Some(class), |it| Some(parent(*it)?.0.value())).take(MAX_STEPS) {
            let fields = class.field("body").into_iter().flat_map(Expr::children);
            fields.for_each(|field| entity.add(field, is_snake));
        }
        Some(entity)
    }

    fn add(&mut self, field: Expr<'t>, is_snake: bool) {
        let (property, all) = (field.name().to_owned(), Vec::from_iter(decorators(field)));
        let cased = |name: &str| if is_snake { snake_case(name, is_word_start) } else { name.to_owned() };
        let relation = all.iter().find(|it| RELATIONS.contains(&it.name()));
        let column = all.iter().find(|it| it.name().ends_with("Column") && it.name() != "VirtualColumn");
        if let Some(related) = relation.and_then(|it| it.argument(0)) {
            self.relations.insert(property.clone(), related.returned().value());
        }
        if column.is_some() || relation.is_some_and(|it| it.name() == "ManyToOne") {
            let usual = if relation.is_some() { cased(&format!("{property}Id")) } else { cased(&property) };
            let name = column.and_then(|it| option(*it, "name")).unwrap_or(usual);
            if column.is_some_and(|it| it.name() == "DeleteDateColumn") {
                self.deletion = Some(name.clone());
            }
            self.columns.entry(property).or_insert(name);
        }
    }
}

/// What a class extends, and the first type argument that it gives to that.
pub(super) fn parent(class: Expr<'_>) -> Option<(Expr<'_>, Option<Expr<'_>>)> {
    let clause = class.at(class.node.child("class_heritage")?.child("extends_clause")?);
    Some((clause.field("value")?, clause.field("type_arguments").and_then(|it| it.children().next())))
}

pub(super) fn decorators(declaration: Expr<'_>) -> impl Iterator<Item = Expr<'_>> {
    declaration.children().filter(|it| it.node.is("decorator")).filter_map(|it| it.children().next())
}

fn option(decorator: Expr<'_>, key: &str) -> Option<String> {
    decorator.arguments().find_map(|it| it.get(key)?.string())
}
