//! What a symbol leads to, and the items of dependencies.

use std::collections::BTreeMap;

use cfdb_core::language::{Languages, Notation};
use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Node, key};
use cfdb_extract::writer;

use super::{Emitter, UNNAMED, family, package_id};
use crate::symbol::{Form, SymbolId};
use crate::table::Sort;
use crate::{RESOLVER, qnames};

/// The packages and items that the workspace uses and does not define.
#[derive(Default)]
pub(super) struct Outside {
    nodes: BTreeMap<Id, Node>,
    /// The package of each item.
    packages: BTreeMap<Id, Id>,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub ends: writer::Target,
    pub sort: Sort,
    /// A rule may know it by another qname.
    pub is_supposed: bool,
}

impl Outside {
    pub fn finish(self, languages: Languages) -> Facts {
        let mut facts = Facts { nodes: self.nodes.into_values().collect(), edges: Vec::new() };
        facts.nodes.iter_mut().for_each(|node| languages.of_node(node).complete(node));
        self.packages.into_iter().for_each(|(item, package)| facts.link(item, E::IN_CRATE, package));
        facts
    }
}

impl Emitter<'_, '_> {
    /// What a symbol stands for, with its class if it is a constructor. None for a namespace or a local variable.
    /// `token` is where it is written.
    pub(super) fn targets(&mut self, id: SymbolId, token: Option<usize>) -> Vec<Target> {
        let (table, files) = (self.program.table, self.program.files);
        let symbol = &table.symbols[id];
        let mut found = Vec::new();
        for definition in table.of(id, self.number) {
            let owner = table.owner(definition, files);
            let item = match definition.sort {
                Sort::Item(_) => definition.id,
                // With no type to hold it, it is taken for a part of the code that uses it.
                _ => owner.map_or(self.top_level, |owner| owner.id),
            };
            let ends = writer::Target { id: definition.id, item };
            found.push(Target { ends, sort: definition.sort, is_supposed: false });
            found.extend(owner.filter(|_| symbol.is_constructor() && token.is_some()).map(|class| Target {
                ends: writer::Target { id: class.id, item: class.id },
                sort: class.sort,
                is_supposed: false,
            }));
        }
        if found.is_empty() && !matches!(symbol.form(), Form::Namespace | Form::Other) {
            let qname = self.global(token).unwrap_or_else(|| qnames::of(self.file.language, symbol, None));
            if symbol.is_constructor() && token.is_some() {
                found.push(self.outside_item(id, qnames::owner(self.file.language, &qname), ItemKind::Class));
            }
            found.push(self.outside_item(id, &qname, table.outside_kind(id)));
        }
        found
    }

    /// The qname of a standard global, which goes by how it is written and not by where it is declared.
    fn global(&self, token: Option<usize>) -> Option<String> {
        let (language, code, at) = (self.file.language, &self.file.code, token?);
        let prelude = language.spec().prelude.filter(|_| language.spec().notation == Notation::Specifier)?;
        let (start, table) = (code.path_start(at), self.program.table);
        let first = self.file.name_at(start).filter(|name| !self.file.aliases.contains_key(name.text))?;
        let is_outside = first.mentions.first().is_some_and(|it| {
            table.symbols[it.symbol].form() != Form::Other
                && table.of(it.symbol, self.number).next().is_none()
        });
        let qname = qnames::in_module(language, prelude, &code.path(at));
        (is_outside && !code.is_member(start) && language.is_standard(&qname)).then_some(qname)
    }

    fn outside_item(&mut self, id: SymbolId, qname: &str, kind: ItemKind) -> Target {
        let (language, family, symbol) =
            (self.file.language, family(self.file), &self.program.table.symbols[id]);
        let qname = language.canonical(qname).unwrap_or_else(|| qname.to_owned());
        let is_standard = language.is_standard(&qname);
        let indexed = if symbol.package.is_empty() { UNNAMED } else { &symbol.package };
        let package = language.root_of(&qname).filter(|_| is_standard).unwrap_or(indexed);
        // The index puts it in the workspace, which does not define it.
        let is_astray = self.program.packages.contains_key(&(family, package));
        let (item, package_id) =
            (Id::of(&[RESOLVER, "outside", family, &qname]), package_id(family, package));
        let outside = |node: Node| node.and(key::IS_EXTERN, true).and(key::LANGUAGE, family);
        if !is_astray {
            let node = || {
                Node::new(Label::CRATE, package_id).and(key::NAME, package).and(key::VERSION, &symbol.version)
            };
            self.outside.nodes.entry(package_id).or_insert_with(|| outside(node()));
        }
        self.outside.packages.entry(item).or_insert(package_id);
        self.outside.nodes.entry(item).or_insert_with(|| {
            let node = Node::new(Label::ITEM, item).and(key::QNAME, &qname).and(key::KIND, kind);
            let node =
                node.and(key::NAME, cfdb_core::language::last_segment(&qname)).and(key::CRATE, package);
            let module = qname.split_once(':').filter(|_| language.spec().notation == Notation::Specifier);
            let module =
                module.map_or_else(|| qnames::module(language, symbol, None), |(it, _)| it.to_owned());
            let node = node.and(key::MODULE_QPATH, module).and(key::HAS_SELF, kind == ItemKind::Method);
            outside(node.and(key::IS_EXPORTED, true).and(key::MAX_ARGS, -1i64))
        });
        // Where cfdb has names of its own for dependencies, the indexer's may be others.
        let is_supposed = is_astray && package != UNNAMED || language.spec().is_read() && !is_standard;
        Target { ends: writer::Target { id: item, item }, sort: Sort::Item(kind), is_supposed }
    }
}
