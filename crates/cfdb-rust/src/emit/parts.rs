//! Fields, variants, parameters and attributes.

use std::ops::Range;

use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};

use cfdb_extract::Ordinals;

use super::Emitter;
use crate::model::{DefId, DefKind, Gap, Source, UnitId};
use crate::syntax::attrs::{self, Attrs};
use crate::syntax::header::{param_name, visibility_text};
use crate::syntax::signature::{Shape, Type};

use crate::syntax::{Place, Region, Token, Tokens, decl, print, split};

impl Emitter<'_> {
    /// Emits an item's variants, fields or parameters, and returns the ids of the last two.
    pub(super) fn parts(&mut self, id: DefId, node: Id, source: &Source) -> Vec<Id> {
        match self.world.def(id).kind {
            DefKind::Fn | DefKind::Struct | DefKind::Union => {
                self.inputs(id, node, source).into_iter().map(|(id, _)| id).collect()
            }
            DefKind::Enum => {
                self.world
                    .children(id)
                    .enumerate()
                    .for_each(|(position, (variant, _))| self.variant(variant, position, node));
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    /// The ids of a workspace function's parameters, `self` included.
    pub fn param_ids(&mut self, function: DefId) -> Vec<Id> {
        let def = self.world.def(function);
        let source = def.source.as_ref().filter(|_| self.world.is_member(function) && def.derive.is_none());
        let Some((source, owner)) = source.and_then(|source| Some((source, self.id_of(function)?))) else {
            return Vec::new();
        };
        let (names, mut ordinals) = (source.header.params.iter(), Ordinals::default());
        names.take(def.signature.inputs.len()).map(|name| ordinals.next(owner, &["param", name])).collect()
    }

    /// Links a node to every type named in `ty`, and gives the type's normalized text.
    pub(super) fn typed(&mut self, owner: DefId, node: Id, label: E, ty: &Type, place: Place) -> String {
        let description = self.types.describe(self.types.env(owner), ty);
        for mention in description.mentions {
            let target = self.id_of(mention).filter(|_| self.world.def(mention).kind != DefKind::Variant);
            target.into_iter().for_each(|target| self.out.facts.link(node, label, target));
        }
        if description.is_cut {
            let message = "a type alias here contains itself, or expands to a type that is too large";
            let def = self.world.def(owner);
            let mut gap = Gap::new("limit", message, place, def.cfg.is_test);
            gap.region.names =
                def.source.iter().flat_map(|it| Region::of_tokens(&it.own(), place).names).collect();
            self.note_gap(self.world.module(owner), gap);
        }
        description.text
    }

    pub(super) fn attributes<'t>(
        &mut self,
        of: Id,
        unit: UnitId,
        is_test: bool,
        runs: impl IntoIterator<Item = (&'t [Token], Range<usize>)>,
    ) {
        let mut ordinals = Ordinals::default();
        for meta in runs.into_iter().flat_map(|(tokens, range)| attrs::written(tokens, range)) {
            let Some(first) =
                meta.tokens.first().filter(|first| !first.is("doc") || meta.tokens.word(1) != "=")
            else {
                continue;
            };
            let text = print::code(meta.tokens);
            let node = self.in_code(
                Label::ATTRIBUTE,
                ordinals.next(of, &["attribute", &text]),
                unit,
                first.place,
                is_test,
            );
            let id = self
                .out
                .facts
                .add(node.and(key::NAME, print::code(&meta.tokens[..meta.path_len()])).and(key::TEXT, text));
            self.out.facts.link(of, E::HAS_ATTRIBUTE, id);
        }
    }

    fn variant(&mut self, id: DefId, position: usize, owner: Id) {
        let def = self.world.def(id);
        let (Some(source), Some(node)) = (&*def.source, self.id_of(id)) else { return };
        let (tokens, extent) = (&*source.tokens(), &source.extent);
        let fields = self.inputs(id, node, source);
        let written = extent
            .body
            .into_iter()
            .flat_map(|open| split::parts(tokens, open))
            .map(|part| print::declaration(&tokens[part.ty]));
        let payload = |types: Vec<String>| match def.signature.shape {
            Shape::Named => {
                let named =
                    def.signature.inputs.iter().zip(types).map(|(field, ty)| format!("{}: {ty}", field.name));
                format!("{{ {} }}", named.collect::<Vec<_>>().join(", "))
            }
            _ if types.len() > 1 => format!("({})", types.join(", ")),
            _ => types.concat(),
        };
        for field in &def.signature.inputs {
            self.typed(id, node, E::TYPE_OF, &field.ty, source.place);
        }
        let variant = self
            .in_code(Label::VARIANT, node, id.unit, source.place, def.cfg.is_test)
            .and(key::QNAME, self.qname(id));
        let variant = variant
            .and(key::NAME, &*def.name)
            .and(key::POSITION, position)
            .and(key::TYPE_TEXT, payload(written.collect()));
        let variant =
            variant.and(key::TYPE_NORMALIZED, payload(fields.into_iter().map(|(_, ty)| ty).collect()));
        self.out
            .facts
            .add(variant.and(key::DOC_TEXT, attrs::doc_text([(tokens, extent.start..extent.head)])));
        self.out.facts.link(owner, E::HAS_VARIANT, node);
        self.attributes(node, id.unit, def.cfg.is_test, [(tokens, extent.start..extent.head)]);
    }

    /// Emits fields or parameters, and returns each one's id and normalized type.
    fn inputs(&mut self, id: DefId, owner: Id, source: &Source) -> Vec<(Id, String)> {
        let (def, tokens) = (self.world.def(id), &*source.tokens());
        let parts = decl::parts_group(tokens, &source.extent)
            .map(|open| split::parts(tokens, open))
            .unwrap_or_default();
        let (is_param, qname, mut ordinals) = (def.kind == DefKind::Fn, self.qname(id), Ordinals::default());
        let mut emitted = Vec::new();
        for (position, (part, input)) in parts.into_iter().zip(&def.signature.inputs).enumerate() {
            let (name, at) =
                if is_param { param_name(tokens, &part) } else { (input.name.to_string(), part.name.start) };
            let node_id = if is_param {
                Some(ordinals.next(owner, &["param", &name]))
            } else {
                self.field_id(id, position)
            };
            let (Some(node_id), mut own) = (node_id, Attrs::default()) else { continue };
            own.read(tokens, part.attrs.clone());
            let (place, is_test) = (tokens[at].place, def.cfg.is_test || own.cfg.is_test);
            let normalized = self.typed(id, node_id, E::TYPE_OF, &input.ty, place);
            let (label, edge) =
                if is_param { (Label::PARAM, E::HAS_PARAM) } else { (Label::FIELD, E::HAS_FIELD) };
            let mut node: Node = self
                .in_code(label, node_id, id.unit, place, is_test)
                .and(key::QNAME, format!("{qname}::{name}"));
            node =
                node.and(key::NAME, name).and(key::POSITION, position).and(key::TYPE_NORMALIZED, &normalized);
            node.put(
                key::TYPE_TEXT,
                match &input.ty {
                    _ if !part.ty.is_empty() => print::declaration(&tokens[part.ty.clone()]),
                    Type::Ref { is_mut, .. } => if *is_mut { "&mut Self" } else { "&Self" }.to_owned(),
                    _ => "Self".to_owned(),
                },
            );
            if !is_param {
                // A variant's fields are as visible as its enum.
                let holder = self
                    .world
                    .def(self.world.parent(id))
                    .source
                    .as_ref()
                    .filter(|_| def.kind == DefKind::Variant);
                let written = holder.map_or_else(
                    || visibility_text(&tokens[part.visibility.clone()]),
                    |it| it.header.visibility.to_string(),
                );
                node = node
                    .and(key::VISIBILITY, written)
                    .and(key::DOC_TEXT, attrs::doc_text([(tokens, part.attrs.clone())]));
            }
            self.out.facts.add(node);
            self.out.facts.link(owner, edge, node_id);
            self.attributes(node_id, id.unit, is_test, [(tokens, part.attrs)]);
            emitted.push((node_id, normalized));
        }
        emitted
    }
}
