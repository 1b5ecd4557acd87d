//! What belongs to no one file: packages, and the items that exist because they are used.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Facts, Label as L, Node};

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
        let node = Node::new(L::ITEM, id).with("qname", qname).with("name", name).with("kind", kind.name());
        node.with("language", "typescript").with("visibility", "pub")
    };
    for (path, &kind) in &used.externs {
        let package = package_name(&path.package);
        let node = item(extern_id(path), &path.qname(), path.name(), kind).with("paths", path.other_qnames());
        let node = node.with("crate", package).with("module_qpath", path.package.as_str());
        let id = facts.add(node.with("is_extern", true).with("is_exported", true));
        facts.link(id, E::IN_CRATE, extern_package_id(package));
        dependencies.insert(package);
    }
    for name in &used.primitives {
        let node = item(primitive_id(name), name, name, ItemKind::Primitive);
        let id = facts.add(node.with("crate", GLOBAL).with("is_extern", true));
        facts.link(id, E::IN_CRATE, extern_package_id(GLOBAL));
        dependencies.insert(GLOBAL);
    }
    for &member in &used.called_members {
        let (file, decl) = (&program[member.file], &program[member]);
        let node = item(ids.called_member(member), &ids.qname(member), &decl.name, ItemKind::Method)
            .at(&file.path, decl.pos.line, decl.pos.col)
            .with("start_line", decl.pos.line)
            .with("end_line", decl.pos.line)
            .with("loc", 1u32)
            .with("signature", decl.annotation.as_ref().map_or("", |annotation| &annotation.text))
            .with("module_qpath", &file.path)
            .with("language", file.language())
            .with("crate", &program.packages.all[file.package].name)
            .with("is_test", ids.is_test(member));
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
        let node = Node::new(L::CRATE, extern_package_id(name)).with("name", name);
        facts.add(node.with("is_extern", true).with("language", "typescript"));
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
            .with("name", &package.name)
            .with("version", &package.version)
            .with("is_published", package.is_published)
            .with("loc", lines)
            .with("language", if has_typescript { "typescript" } else { "javascript" });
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
