//! Items, their members, and what implements what.

use std::ops::Range;

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};

use super::{Emitter, module_id};
use crate::qnames;
use crate::symbol::{Form, Symbol};
use crate::table::{self, Definition, Sort};

const TOP_LEVEL: &str = "<top-level>";

impl Emitter<'_, '_> {
    /// It comes last, when the locals are known.
    pub(super) fn items(&mut self) {
        let (file, table) = (self.file, self.program.table);
        let own_module = table::module_of(file, table.symbols);
        let node = self.out.node(Label::ITEM, self.top_level, self.position(0));
        let node = node.and(key::QNAME, qnames::in_module(file.language, &own_module, TOP_LEVEL));
        self.item(node.and(key::NAME, TOP_LEVEL), ItemKind::TopLevel, &own_module, 0..file.source.text.len());

        let first = table.definitions.partition_point(|it| it.file < self.number);
        let number = self.number;
        for definition in table.definitions[first..].iter().take_while(|it| it.file == number) {
            let symbol = &table.symbols[definition.symbol];
            let (signature, doc) = documentation(symbol);
            let node =
                self.out.node(definition.sort.label(), definition.id, self.position(definition.offset));
            let node = node
                .and(key::QNAME, &definition.qname)
                .and(key::NAME, definition.name)
                .and(key::DOC_TEXT, doc);
            let holds = match definition.sort {
                Sort::Item(kind) => {
                    let module = Some(qnames::module(file.language, symbol, Some(file.source.path)));
                    let module = module.filter(|qname| symbol.form() != Form::Other && !qname.is_empty());
                    let node =
                        node.and(key::SIGNATURE, signature).and(key::IS_EXPORTED, !symbol.parts.is_empty());
                    self.item(node, kind, module.as_ref().unwrap_or(&own_module), definition.extent.clone());
                    self.implementations(definition);
                    (kind == ItemKind::Method).then_some(E::HAS_METHOD)
                }
                sort => {
                    self.out.add(node);
                    Some(if sort == Sort::Field { E::HAS_FIELD } else { E::HAS_VARIANT })
                }
            };
            if let (Some(label), Some(owner)) = (holds, table.owner(definition, self.program.files)) {
                self.out.link(owner.id, label, definition.id);
            }
        }
    }

    fn item(&mut self, node: Node, kind: ItemKind, module: &str, extent: Range<usize>) {
        let lines = &self.file.lines;
        let (first, last) =
            (lines.line(extent.start), lines.line(extent.end.saturating_sub(1).max(extent.start)));
        let loc = (i64::from(last) + 1 - node.get(key::LINE)).max(1);
        let locals = self.locals.remove(&node.id).into_iter().flatten().map(str::to_owned);
        let node =
            node.and(key::KIND, kind).and(key::MODULE_QPATH, module).and(key::LOCALS, Vec::from_iter(locals));
        let node = node.and(key::START_LINE, first).and(key::END_LINE, last).and(key::LOC, loc);
        let node = node.and(key::HAS_SELF, kind == ItemKind::Method).and(key::MAX_ARGS, -1i64);
        self.out.add_item(module_id(self.file, module), node);
    }

    fn implementations(&mut self, definition: &Definition<'_>) {
        let is_abstract = |sort| matches!(sort, Sort::Item(ItemKind::Interface | ItemKind::Trait));
        for &symbol in &self.program.table.symbols[definition.symbol].implemented {
            for target in self.targets(symbol, None) {
                let (from, to): (Id, Id) = (definition.id, target.ends.id);
                if definition.sort.is_function() && target.sort.is_function() {
                    self.out.link(to, E::DISPATCHES_TO, from);
                } else if definition.sort.is_type() && target.sort.is_type() {
                    let implements = is_abstract(target.sort) && !is_abstract(definition.sort);
                    self.out.link(from, if implements { E::IMPLEMENTS } else { E::SUPERTRAIT }, to);
                }
            }
        }
    }
}

/// A symbol's signature, and its prose.
fn documentation(symbol: &Symbol<'_>) -> (String, String) {
    let Some(information) = symbol.information else { return Default::default() };
    let (blocks, prose): (Vec<&str>, Vec<&str>) =
        information.documentation.iter().map(String::as_str).partition(|text| text.starts_with("```"));
    let block =
        blocks.first().and_then(|block| block.trim_end_matches('`').split_once('\n')).map(|(_, code)| code);
    let signature = information.signature_documentation.as_ref().map(|it| it.text.as_str()).or(block);
    (Vec::from_iter(signature.unwrap_or_default().split_whitespace()).join(" "), prose.join("\n\n"))
}
