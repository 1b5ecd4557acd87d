//! The macros that are built in. `prelude.h` says how its sections apply.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::directives::Directives;
use super::macros::Definition;
use crate::project::Dialect;

type Table = FxHashMap<&'static str, Definition<'static>>;

static SECTIONS: LazyLock<Vec<(&str, Directives)>> = LazyLock::new(|| {
    let sections = include_str!("prelude.h").split("\n//- ").skip(1).filter_map(|it| it.split_once('\n'));
    sections.map(|(head, text)| (head.trim(), Directives::of(text))).collect()
});

/// The macros of something that is no file of the workspace.
pub(super) fn definitions(directives: &Directives) -> impl Iterator<Item = (&str, Definition<'_>)> {
    directives
        .macros()
        .map(|(directive, _, of)| (&*of.name, Definition { of, file: None, directive, branch: 0 }))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    among(|head| !head.starts_with("conditions")).map(|(name, _)| name)
}

/// What the default compiler and platform define.
pub(super) fn for_conditions(name: &str, dialect: Dialect) -> Option<Definition<'static>> {
    static TABLES: LazyLock<[Table; 2]> = LazyLock::new(|| {
        ["conditions c", "conditions cpp"]
            .map(|own| among(|head| head == "conditions" || head == own).collect())
    });
    TABLES[usize::from(dialect == Dialect::Cpp)].get(name).copied()
}

pub(super) fn for_code(name: &str) -> Option<Definition<'static>> {
    static TABLE: LazyLock<Table> = LazyLock::new(|| among(|head| head == "code").collect());
    TABLE.get(name).copied()
}

/// A bit for each section that an include of this name switches on.
pub(super) fn sections_of(include: &str) -> u64 {
    let name = include.rsplit('/').next().unwrap_or_default();
    let fits =
        |pattern: &str| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
    let is_on = |head: &str| head.contains(['.', '*']) && head.split(' ').any(fits);
    SECTIONS.iter().enumerate().map(|(at, (head, _))| u64::from(is_on(head)) << at).sum()
}

pub(super) fn of_sections(bits: u64) -> Table {
    let sections = SECTIONS.iter().enumerate().filter(|(at, _)| bits >> at & 1 == 1);
    sections.flat_map(|(_, (_, directives))| definitions(directives)).collect()
}

fn among(is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'static str, Definition<'static>)> {
    SECTIONS
        .iter()
        .filter(move |(head, _)| is_wanted(head))
        .flat_map(|(_, directives)| definitions(directives))
}
