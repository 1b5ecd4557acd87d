//! What belongs to no one file: packages, and the outside items that exist because they are used.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::identity::{extern_id, extern_package_id, package_id, primitive_id};
use super::items::version_in;
use crate::program::Linked;
use crate::project::package_name;
use crate::standard::{Extern, GLOBAL};
use crate::summary::ItemKind;
use crate::syntax::Dialect;

/// What is used of packages and of the language. Only the base layer adds to it.
#[derive(Default, Hash, Serialize, Deserialize)]
pub(super) struct Outside {
    /// By package and path.
    externs: BTreeMap<(SmolStr, SmolStr), ItemKind>,
    /// Those that an installed package declares.
    declared: BTreeMap<(SmolStr, SmolStr), Declaration>,
    pub primitives: BTreeSet<SmolStr>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Declaration {
    /// If it is deprecated, the version that the note names.
    deprecation: Option<SmolStr>,
    /// Of the file that holds it.
    hash: String,
}

impl Outside {
    pub fn note_extern(&mut self, path: Extern, kind: ItemKind) -> Id {
        let id = extern_id(&path);
        self.note_kind((path.package, path.path), kind);
        id
    }

    pub fn note_declared(&mut self, path: &Extern, hash: Id, note: Option<&str>) {
        let deprecation = note.map(|note| version_in(note).unwrap_or_default().into());
        self.keep(
            (path.package.clone(), path.path.clone()),
            Declaration { deprecation, hash: hash.to_string() },
        );
    }

    pub fn append(&mut self, other: Self) {
        other.declared.into_iter().for_each(|(path, declaration)| self.keep(path, declaration));
        other.externs.into_iter().for_each(|(path, kind)| self.note_kind(path, kind));
        self.primitives.extend(other.primitives);
    }

    pub fn items(&self) -> Facts {
        let mut facts = Facts::default();
        let mut add = |node: Node, package: &str, kind: ItemKind| {
            let node = node.and(key::KIND, kind.name()).and(key::CRATE, package).and(key::IS_EXTERN, true);
            let id = facts.add(node.and(key::LANGUAGE, "typescript").and(key::VISIBILITY, "pub"));
            facts.link(id, E::IN_CRATE, extern_package_id(package));
        };
        for ((package, path), &kind) in &self.externs {
            let declared = self.declared.get(&(package.clone(), path.clone()));
            let since = declared.and_then(|it| it.deprecation.as_ref());
            let path = Extern::new(package, path);
            let node = Node::new(L::ITEM, extern_id(&path))
                .and(key::QNAME, path.qname())
                .and(key::NAME, path.name())
                .and(key::PATHS, path.other_qnames())
                .and(key::MODULE_QPATH, package.as_str())
                .and(key::SIGNATURE_HASH, declared.map_or("", |it| &it.hash))
                .and(key::IS_DEPRECATED, since.is_some())
                .and(key::DEPRECATION_SINCE, since.map_or("", SmolStr::as_str))
                .and(key::IS_EXPORTED, true);
            add(node, package_name(package), kind);
        }
        for name in self.primitives.iter().map(SmolStr::as_str) {
            let node = Node::new(L::ITEM, primitive_id(name)).and(key::QNAME, name).and(key::NAME, name);
            add(node, GLOBAL, ItemKind::Primitive);
        }
        facts
    }

    /// Two versions of a package may be installed. The result must not depend on which is met first.
    fn keep(&mut self, path: (SmolStr, SmolStr), declaration: Declaration) {
        let known = self.declared.entry(path).or_default();
        *known = declaration.max(known.clone());
    }

    /// A package need not be installed, so the kind of its item is the most telling one among its uses.
    fn note_kind(&mut self, path: (SmolStr, SmolStr), kind: ItemKind) {
        self.externs.entry(path).and_modify(|known| *known = kind.max(*known)).or_insert(kind);
    }
}

pub(super) fn add_packages(linked: &Linked<'_>, outside: &Outside, facts: &mut Facts) {
    let mut dependencies = add_own_packages(linked, facts);
    dependencies.extend(outside.externs.keys().map(|(package, _)| package_name(package)));
    dependencies.extend((!outside.primitives.is_empty()).then_some(GLOBAL));
    for name in dependencies {
        let node = Node::new(L::CRATE, extern_package_id(name)).and(key::NAME, name);
        let version = linked.declarations.as_ref().and_then(|it| it.installed.version(name));
        let node = node.and(key::VERSION, version.unwrap_or_default());
        facts.add(node.and(key::IS_EXTERN, true).and(key::LANGUAGE, "typescript"));
    }
}

/// Adds the packages that hold scripts, and gives the names of the others that they depend on.
fn add_own_packages<'l>(linked: &'l Linked<'_>, facts: &mut Facts) -> BTreeSet<&'l str> {
    let (packages, all) = (&linked.packages, &linked.packages.all);
    let mut sizes = vec![None::<(u32, bool)>; all.len()];
    for file in linked.workspace_files().map(|file| &linked[file]) {
        let (lines, has_typescript) = sizes[file.package].get_or_insert_default();
        *lines += file.outline().lines;
        *has_typescript |= matches!(Dialect::of(&file.path), Some(Dialect::TypeScript | Dialect::Tsx));
    }
    let mut externs = BTreeSet::new();
    for (at, package) in all.iter().enumerate() {
        let Some((lines, has_typescript)) = sizes[at] else { continue };
        let mut node = Node::new(L::CRATE, package_id(packages, at))
            .and(key::NAME, &package.name)
            .and(key::VERSION, &package.version)
            .and(key::IS_PUBLISHED, package.is_published)
            .and(key::LOC, lines)
            .and(key::LANGUAGE, if has_typescript { "typescript" } else { "javascript" });
        if let Some((path, pos)) = &package.manifest {
            node = node.at(path, pos.line, pos.col);
        }
        let id = facts.add(node);
        for (name, (_, is_dev)) in &package.dependencies {
            let dependency = match packages.member(package, name) {
                Some(member) if sizes[member].is_some() => package_id(packages, member),
                Some(_) => continue,
                None => {
                    externs.insert(name.as_str());
                    extern_package_id(name)
                }
            };
            facts.link(id, if *is_dev { E::DEV_DEPENDS_ON } else { E::DEPENDS_ON }, dependency);
        }
    }
    externs
}
