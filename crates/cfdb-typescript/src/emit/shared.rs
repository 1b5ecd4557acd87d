//! What belongs to no one file: packages, and the items that exist because they are used.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Facts, Label as L, Node, key};

use super::Used;
use super::identity::{Identities, extern_id, extern_package_id, primitive_id};
use crate::program::Program;
use crate::project::package_name;
use crate::standard::GLOBAL;
use crate::summary::ItemKind;
use crate::syntax::Dialect;

pub(super) fn add(program: &Program, ids: &Identities<'_>, used: Used, facts: &mut Facts) {
    let mut dependencies = packages(program, ids, facts);
    let item = |id, qname: &str, name: &str, kind: ItemKind| {
        let node =
            Node::new(L::ITEM, id).and(key::QNAME, qname).and(key::NAME, name).and(key::KIND, kind.name());
        node.and(key::LANGUAGE, "typescript").and(key::VISIBILITY, "pub")
    };
    for (path, &kind) in &used.externs {
        let package = package_name(&path.package);
        let node =
            item(extern_id(path), &path.qname(), path.name(), kind).and(key::PATHS, path.other_qnames());
        let node = node.and(key::CRATE, package).and(key::MODULE_QPATH, path.package.as_str());
        let id = facts.add(node.and(key::IS_EXTERN, true).and(key::IS_EXPORTED, true));
        facts.link(id, E::IN_CRATE, extern_package_id(package));
        dependencies.insert(package);
    }
    for name in &used.primitives {
        let node = item(primitive_id(name), name, name, ItemKind::Primitive);
        let id = facts.add(node.and(key::CRATE, GLOBAL).and(key::IS_EXTERN, true));
        facts.link(id, E::IN_CRATE, extern_package_id(GLOBAL));
        dependencies.insert(GLOBAL);
    }
    for &member in &used.called_members {
        let (file, decl) = (&program[member.file], &program[member]);
        let node = item(ids.called_member(member), &ids.qname(member), &decl.name, ItemKind::Method)
            .at(&file.path, decl.pos.line, decl.pos.col)
            .and(key::START_LINE, decl.pos.line)
            .and(key::END_LINE, decl.pos.line)
            .and(key::LOC, 1u32)
            .and(key::SIGNATURE, decl.annotation.as_ref().map_or("", |annotation| &annotation.text))
            .and(key::MODULE_QPATH, &file.path)
            .and(key::LANGUAGE, file.language())
            .and(key::CRATE, &program.packages.all[file.package].name)
            .and(key::IS_TEST, ids.is_test(member));
        let id = facts.add(node);
        facts.link(id, E::IN_FILE, ids.file(member.file));
        facts.link(id, E::IN_MODULE, ids.module(member.file));
        facts.link(id, E::IN_CRATE, ids.package(file.package));
        let owner = member.file.at(decl.parent);
        if program[owner].is_item() && program[owner].funcs.is_empty() {
            facts.link(ids.decl(owner), E::HAS_METHOD, id);
        }
    }
    for name in dependencies {
        let node = Node::new(L::CRATE, extern_package_id(name)).and(key::NAME, name);
        facts.add(node.and(key::IS_EXTERN, true).and(key::LANGUAGE, "typescript"));
    }
}

/// Adds the packages that hold scripts, and gives the names of the others that they depend on.
fn packages<'p>(program: &'p Program, ids: &Identities<'_>, facts: &mut Facts) -> BTreeSet<&'p str> {
    let all = &program.packages.all;
    let mut sizes = vec![None::<(u32, bool)>; all.len()];
    for file in program.workspace_files().map(|file| &program[file]) {
        let (lines, has_typescript) = sizes[file.package].get_or_insert_default();
        *lines += file.summary.lines;
        *has_typescript |= matches!(Dialect::of(&file.path), Some(Dialect::TypeScript | Dialect::Tsx));
    }
    let mut externs = BTreeSet::new();
    for (at, package) in all.iter().enumerate() {
        let Some((lines, has_typescript)) = sizes[at] else { continue };
        let mut node = Node::new(L::CRATE, ids.package(at))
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
            let dependency = match program.packages.member(package, name) {
                Some(linked) if sizes[linked].is_some() => ids.package(linked),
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
