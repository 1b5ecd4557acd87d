//! The workspace's items and modules.

use std::collections::BTreeSet;
use std::ops::Range;

use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};

use serde::{Deserialize, Serialize};

use super::{Emitter, Owner, Span, Visit, crate_id, file_id};
use crate::body;
use crate::model::{Def, DefId, DefKind, Source, Visibility, World};
use crate::names::{holder, impl_name, implementor, item_kind};
use crate::syntax::split::Extent;
use crate::syntax::{Name, Place, Token, Tokens, attrs, print};

/// The attributes that workspace and external items have in common.
#[derive(Serialize, Deserialize)]
pub(crate) struct Callable {
    deprecation: Option<Name>,
    is_async: bool,
    is_unsafe: bool,
    /// For a function: whether it has `self`, and how many other parameters.
    params: Option<(bool, usize)>,
}

impl Emitter<'_> {
    /// Emits a definition and all that is in it. If it is no node itself, its calls go to `outer`.
    pub fn definition(&mut self, id: DefId, outer: Option<&mut Owner>, visit: &mut Visit<'_>) {
        let (def, node) = (self.world.def(id), self.id_of(id));
        let Some(source) = &*def.source else { return };
        let mut own = None;
        let owner = match (def.kind, node) {
            (DefKind::Module, Some(node)) => return self.module(id, node, source),
            (DefKind::Import | DefKind::Glob | DefKind::ExternCrate, Some(node)) => {
                return self.import(id, node, source);
            }
            // A variant is emitted with its enum.
            (
                DefKind::Module | DefKind::Import | DefKind::Glob | DefKind::ExternCrate | DefKind::Variant,
                _,
            ) => return,
            (_, Some(node)) => Some(own.insert(Owner::new(node, self.item(id, node, source)))),
            (_, None) => outer,
        };
        let Some(owner) = owner.filter(|_| def.derive.is_none()) else { return };
        if def.kind == DefKind::Macro && node.is_some() {
            self.out.macros.push(id);
        }

        let body = body::walk(&mut self.types, id);
        for &block in &body.blocks {
            self.names.add_block(&mut self.types, block, owner.id, &mut owner.ordinals);
        }
        self.uses(id, &body, owner, visit);
        // A macro's own names are known once its unused rules have been searched.
        let lists_locals = node.is_some() && def.kind != DefKind::Macro;
        let blocks = body.blocks.clone();
        drop(body);
        for block in blocks {
            self.note_block(block);
            self.world.defs(block).for_each(|(inner, _)| self.definition(inner, Some(owner), visit));
        }
        if lists_locals {
            self.locals(owner);
        }
    }

    fn module(&mut self, id: DefId, node: Id, source: &Source) {
        let (def, info) = (self.world.def(id), self.world.info(id.unit));
        let place = source
            .file
            .as_ref()
            .filter(|_| id.index == 0)
            .map_or(source.place, |file| Place::start_of(file.number));
        let in_file = source.file.as_ref().map(|file| (&*file.attributes, 0..file.attributes.len()));
        let tokens = source.tokens();
        let attributes: Vec<_> = attribute_runs(&tokens, &source.extent).chain(in_file).collect();
        let module = self
            .in_code(Label::MODULE, node, id.unit, place, def.cfg.is_test)
            .and(key::QNAME, self.qname(id));
        let module = module
            .and(key::NAME, &*def.name)
            .and(key::VISIBILITY, if id.index == 0 { "pub".into() } else { self.visibility(id, source) });
        let module = module
            .and(key::CFG, def.cfg.text())
            .and(key::DOC_TEXT, attrs::doc_text(attributes.iter().cloned()));
        self.out.facts.add(module.and(key::TARGET_KIND, info.kind.name()).and(key::LANGUAGE, &self.rust));
        attributes.iter().for_each(|(tokens, range)| self.note_unread_attributes(id, tokens, range.clone()));
        self.attributes(node, id.unit, def.cfg.is_test, attributes);
        self.locate(id, node, source.file.as_ref().map_or(place.file, |file| file.number));
    }

    /// Returns the ids of its parameters.
    fn item(&mut self, id: DefId, node: Id, source: &Source) -> Vec<Id> {
        let (def, place) = (self.world.def(id), source.place);
        let (signature, module) = (&def.signature, self.types.resolver.named_module(self.world.module(id)));
        let (qname, tokens) = (self.qname(id), source.tokens());
        let mut item =
            self.in_code(Label::ITEM, node, id.unit, place, def.cfg.is_test).and(key::LANGUAGE, &self.rust);
        item.put(
            key::NAME,
            match def.kind {
                DefKind::Impl => impl_name(def),
                DefKind::Invocation => format!("{}!", def.name),
                _ => def.name.to_string(),
            },
        );
        item.put(key::KIND, item_kind(self.world, id));
        item.put(key::MODULE_QPATH, self.qname(module));
        item.put(key::VISIBILITY, self.visibility(id, source));
        item.put(key::IS_EXPORTED, self.is_exported(id));
        item.put(key::PATHS, self.other_paths(id, &qname));
        item.put(key::CFG, def.cfg.text());
        item.put(key::DOC_TEXT, attrs::doc_text(attribute_runs(&tokens, &source.extent)));
        item.put(
            key::EXPANDED_FROM,
            def.derive.as_deref().map_or_else(|| self.expanded_from(source.expansion), Into::into),
        );
        item.put(key::QNAME, qname);
        Callable::of(self.world, id).describe(&mut item);
        describe_text(&mut item, def, &tokens, &source.extent);
        let (first, last) = describe_lines(&mut item, &tokens, source);
        let is_generated = def.derive.is_some() || place.expansion != 0;
        self.out.spans.push(Span {
            file: self.world.files.path(place.file).clone(),
            first,
            last,
            id: node,
            is_test: def.cfg.is_test,
            is_generated,
        });

        match (def.kind, &signature.output) {
            (DefKind::Fn, Some(result)) => {
                let text = self.typed(id, node, E::RETURNS, result, place);
                item.put(key::RETURN_TYPE, if text == "()" { String::new() } else { text });
            }
            (DefKind::Const | DefKind::Static | DefKind::Alias, Some(ty)) => {
                item.put(key::TYPE_NORMALIZED, self.typed(id, node, E::TYPE_OF, ty, place))
            }
            _ => {}
        }
        self.out.facts.add(item);
        self.locate(id, node, place.file);
        self.relate(id, node);
        if def.derive.is_some() {
            return Vec::new();
        }
        self.attributes(node, id.unit, def.cfg.is_test, attribute_runs(&tokens, &source.extent));
        self.parts(id, node, source)
    }

    fn locate(&mut self, id: DefId, node: Id, file: u32) {
        let module = (id.index > 0).then(|| self.types.resolver.named_module(self.world.module(id)));
        let module = module.and_then(|module| self.id_of(module));
        let facts = &mut self.out.facts;
        module.into_iter().for_each(|module| facts.link(node, E::IN_MODULE, module));
        facts.link(node, E::IN_CRATE, crate_id(self.world, self.world.info(id.unit).package));
        if file != 0 {
            facts.link(node, E::IN_FILE, file_id(self.world.files.path(file)));
        }
    }

    /// The edges between impls, traits, types and methods.
    fn relate(&mut self, id: DefId, node: Id) {
        let (def, parent) = (self.world.def(id), self.types.generic_parent(id));
        let mut outgoing = Vec::new();
        let mut incoming = Vec::new();
        match (def.kind, parent) {
            (DefKind::Impl, _) => {
                let implemented = self.types.implemented_trait(id).filter(|_| !def.signature.is_negative);
                outgoing.extend([
                    (E::IMPLEMENTS, implemented),
                    (E::IMPLEMENTS_FOR, implementor(&mut self.types, id)),
                ]);
            }
            (DefKind::Trait, _) => {
                for path in &def.signature.paths {
                    outgoing.push((
                        E::SUPERTRAIT,
                        self.types.trait_named(self.world.module(id), path, path.segments.len()),
                    ));
                }
            }
            (DefKind::Fn, Some(parent)) => {
                let ty = holder(&mut self.types, id).filter(|&ty| ty != parent);
                let implemented = Some(parent)
                    .filter(|&it| self.world.def(it).kind == DefKind::Impl)
                    .and_then(|it| self.types.implemented_trait(it));
                let declared = implemented.and_then(|of| self.types.child(of, &def.name, false));
                incoming.extend([
                    (E::HAS_METHOD, Some(parent)),
                    (E::HAS_METHOD, ty),
                    (E::DISPATCHES_TO, declared),
                ]);
            }
            _ => {}
        }
        for (label, other) in outgoing {
            other
                .and_then(|other| self.id_of(other))
                .into_iter()
                .for_each(|other| self.out.facts.link(node, label, other));
        }
        for (label, other) in incoming {
            other
                .and_then(|other| self.id_of(other))
                .into_iter()
                .for_each(|other| self.out.facts.link(other, label, node));
        }
    }

    /// A trait's items are as visible as the trait, and so are those of its impls.
    fn visibility(&mut self, id: DefId, source: &Source) -> String {
        let (def, parent) = (self.world.def(id), self.types.generic_parent(id));
        let of_trait = parent.and_then(|parent| match self.world.def(parent).kind {
            DefKind::Trait => Some(parent),
            _ => self.types.implemented_trait(parent),
        });
        match of_trait.and_then(|of| Some((of, self.world.def(of).source.as_ref()?))) {
            Some((of, source)) => self.visibility(of, source),
            None if def.visibility == Visibility::Public => "pub".to_owned(),
            None => source.header.visibility.to_string(),
        }
    }

    fn is_exported(&mut self, id: DefId) -> bool {
        let def = self.world.def(id);
        let of_impl = if def.kind == DefKind::Impl { Some(id) } else { self.types.generic_parent(id) };
        let named_by = match of_impl {
            Some(it) if self.world.def(it).kind == DefKind::Impl => {
                vec![implementor(&mut self.types, it), self.types.implemented_trait(it)]
            }
            Some(holder) => vec![Some(holder)],
            None => vec![Some(id)],
        };
        let (world, host) = (self.world, self.world.info(id.unit).host);
        let has_path = |def: DefId| {
            world.info(def.unit).host != host || self.exported(def).iter().any(|(unit, _)| *unit == host)
        };
        let is_proc_macro = def.kind == DefKind::Fn && world.info(host).is_proc_macro;
        (def.visibility == Visibility::Public || def.kind == DefKind::Impl)
            && world.info(host).kind == crate::cargo::TargetKind::Lib
            && (is_proc_macro || named_by.into_iter().flatten().all(has_path))
    }

    fn other_paths(&mut self, id: DefId, qname: &str) -> Vec<String> {
        let def = self.world.def(id);
        let holder = holder(&mut self.types, id);
        let (named, suffix) =
            holder.map_or((id, String::new()), |holder| (holder, format!("::{}", def.name)));
        if !self.world.is_member(named) {
            return Vec::new();
        }
        let mut paths = BTreeSet::from([format!("{}{suffix}", self.qname(named))]);
        if self.world.is_vendored(named) && self.world.info(named.unit).within.is_none() {
            paths.insert(format!("{}{suffix}", self.names.definition_path(named)));
        }
        if self.world.def(named).visibility == Visibility::Public {
            paths.extend(self.exported(named).iter().map(|(_, path)| format!("{path}{suffix}")));
        }
        paths.remove(qname);
        paths.into_iter().collect()
    }
}

impl Callable {
    pub fn of(world: &World<'_>, id: DefId) -> Self {
        let (def, signature) = (world.def(id), &world.def(id).signature);
        let mut around = std::iter::successors(Some(id), |&at| (at.index > 0).then(|| world.parent(at)));
        let params = || (signature.has_self, signature.inputs.len() - usize::from(signature.has_self));
        Self {
            deprecation: around.find_map(|at| world.def(at).deprecation.clone()),
            is_async: signature.is_async,
            is_unsafe: signature.is_unsafe,
            params: (def.kind == DefKind::Fn).then(params),
        }
    }

    pub fn describe(&self, item: &mut Node) {
        item.put(key::IS_DEPRECATED, self.deprecation.is_some());
        item.put(key::DEPRECATION_SINCE, self.deprecation.as_deref().unwrap_or_default());
        item.put(key::IS_ASYNC, self.is_async);
        item.put(key::IS_UNSAFE, self.is_unsafe);
        if let Some((has_self, count)) = self.params {
            item.put(key::HAS_SELF, has_self);
            item.put(key::PARAM_COUNT, count);
        }
    }
}

fn describe_text(item: &mut Node, def: &Def, tokens: &[Token], extent: &Extent) {
    if def.derive.is_some() {
        let text = match def.kind {
            DefKind::Impl => format!("impl {}", impl_name(def)),
            DefKind::Struct => format!("struct {}", def.name),
            _ => format!("fn {}", def.name),
        };
        item.put(key::SIGNATURE_HASH, &blake3::hash(text.as_bytes()).to_hex()[..32]);
        return item.put(key::SIGNATURE, text);
    }
    let end = extent.end - usize::from(tokens.word(extent.end - 1) == ";");
    let (header_end, body) = match (def.kind, extent.body) {
        (DefKind::Alias, _) | (_, None) => (end, None),
        (DefKind::Const | DefKind::Static, Some(value)) => (value - 1, Some(value..end)),
        (DefKind::Impl | DefKind::Trait, Some(open)) => (open, None),
        (_, Some(open)) => (open, Some(open..end)),
    };
    // A type's fields are part of its declaration.
    let declared = extent.qualifiers..if def.is_type() { end } else { header_end };
    let name = (def.kind != DefKind::Impl).then(|| extent.name - extent.qualifiers);
    item.put(key::SIGNATURE, print::declaration(&tokens[extent.head..header_end]));
    item.put(key::SIGNATURE_HASH, print::hash(&tokens[declared], name));
    item.put(key::BODY_HASH, body.map(|body| print::hash(&tokens[body], None)).unwrap_or_default());
}

/// Returns its first and last line. Of a macro's output, only what stands around the name counts.
fn describe_lines(item: &mut Node, tokens: &[Token], source: &Source) -> (u32, u32) {
    let name = source.place;
    let line_of = |at: usize| {
        Some(tokens.get(at)?.place).filter(|it| (it.file, it.expansion) == (name.file, name.expansion))
    };
    let first = line_of(source.extent.start).map_or(name.line, |place| place.line.min(name.line));
    let last = line_of(source.extent.end - 1).map_or(name.line, |place| place.line.max(name.line));
    let body = source.extent.body.map(|open| line_of(open).map_or(name.line, |place| place.line));
    item.put(key::START_LINE, first);
    item.put(key::BODY_LINE, body.unwrap_or(0));
    item.put(key::END_LINE, last);
    item.put(key::LOC, last - name.line + 1);
    (first, last)
}

/// Its outer attributes, and the inner ones at the start of its braces.
fn attribute_runs<'t>(
    tokens: &'t [Token],
    extent: &Extent,
) -> impl Iterator<Item = (&'t [Token], Range<usize>)> {
    let braces = extent.body.filter(|&open| tokens.word(open) == "{" && tokens.word(extent.name + 1) != "!");
    let inner = braces.map(|open| open + 1..attrs::inner_end(tokens, open + 1));
    std::iter::once(extent.start..extent.head).chain(inner).map(move |range| (tokens, range))
}
