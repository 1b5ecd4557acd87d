//! What an item names outside its body: types and bounds.

use std::ops::Range;

use super::{Access, Walker};
use crate::model::{DefId, DefKind, Gap, builtin};
use crate::resolve::Namespace;
use crate::syntax::signature::{Anchor, Path, Segment, Signature, Type};
use crate::syntax::split::{self, Extent};
use crate::syntax::{Tokens, bridge, decl};
use crate::types::Ty;

impl Walker<'_, '_> {
    pub(super) fn signature(&mut self) {
        let id = self.infer.env.owner;
        let def = self.world.def(id);
        let Some(source) = def.source.as_ref().filter(|_| def.derive.is_none()) else { return };
        let (origin, extent, tokens) = (source.extent.start, &source.extent, source.tokens());
        self.ledger.understand(extent.head - origin..extent.name.max(extent.keyword) + 1 - origin);
        match def.kind {
            DefKind::Invocation => {
                let input = extent.body.map_or(0, |open| open - origin);
                self.item_macro(&def.signature.paths[0], input, source.is_opaque);
            }
            // Its rules are walked where it is expanded.
            DefKind::Macro => self.ledger.items.push(extent.name - origin..self.body.tokens.len()),
            _ => self.note_signature(&def.signature),
        }
        // The items in a `const _` that have become the module's.
        if def.kind == DefKind::Const && extent.body.is_none() {
            let value = split::outside_angles(&self.body.tokens, 0, |at| self.body.tokens.word(at) == "=");
            self.ledger.items.extend(value.map(|start| start..self.body.tokens.len()));
        }
        if matches!(def.kind, DefKind::Fn | DefKind::Struct | DefKind::Union) {
            self.parts(id, &tokens, extent, origin);
        }
        self.attributes(0..extent.head - origin, Some(id).filter(|_| def.kind == DefKind::Struct));
        for (variant, def) in self.world.children(id).filter(|(_, child)| child.kind == DefKind::Variant) {
            let Some(extent) = def.source.as_ref().map(|source| &source.extent) else { continue };
            self.note_signature(&def.signature);
            self.attributes(extent.start - origin..extent.head - origin, Some(variant));
            self.ledger.understand(extent.name - origin..extent.name + 1 - origin);
            self.parts(variant, &tokens, extent, origin);
            let equals = extent.body.map_or(extent.name + 1, |open| tokens.after(open));
            if equals < extent.end {
                self.expression_in(equals + 1 - origin..extent.end - origin);
            }
        }
    }

    /// Records a reference for each name in a type.
    pub(super) fn note(&mut self, ty: &Type) {
        match ty {
            Type::Infer | Type::Never => {}
            Type::Path(path) => self.note_path(path, path.segments.len()),
            Type::Ref { to, .. } | Type::Pointer { to, .. } | Type::Slice(to) => self.note(to),
            Type::Array(parts) => [&parts.0, &parts.1].into_iter().for_each(|part| self.note(part)),
            Type::Tuple(types) | Type::Function(types) => types.iter().for_each(|ty| self.note(ty)),
            Type::Dyn(paths) | Type::Impl(paths) => {
                paths.iter().for_each(|path| self.note_path(path, path.segments.len()))
            }
            Type::Const { span, .. } => self.expression_in(span.0 as usize..span.1 as usize),
            Type::Macro { path, input } => self.type_macro(path, *input as usize),
        }
    }

    /// Records the types that the first `length` segments name, and those among all the arguments.
    pub(super) fn note_path(&mut self, path: &Path, length: usize) {
        for segment in &path.segments {
            segment
                .arguments
                .iter()
                .chain(segment.bindings.iter().map(|(_, ty)| ty))
                .for_each(|ty| self.note(ty));
            self.note_bindings(segment);
        }
        for qualifier in path.segments.iter().rev().skip(1).map(|segment| segment.at as usize) {
            self.ledger.understand(qualifier..qualifier + 1);
        }
        if let Anchor::Type(parts) = &path.anchor {
            self.note(&parts.0);
            parts.1.iter().for_each(|as_trait| self.note_path(as_trait, as_trait.segments.len()));
            return self.associated_types(path, 0, length);
        }
        let (env, Some(first)) = (self.infer.env, path.segments[..length].first()) else { return };
        if let Some(parameter) =
            self.infer.types.parameter(env, &first.name).filter(|_| matches!(path.anchor, Anchor::Relative))
        {
            let own = parameter
                .head()
                .filter(|&def| first.name == "Self" && self.world.def(def).kind != DefKind::Primitive);
            self.refer(first.at as usize, Access::Type, Vec::from_iter(own), None);
            return self.associated_types(path, 1, length);
        }
        let mut resolution = self.infer.types.resolver.prefix(env.module, path, length);
        let mut access = Access::Type;
        // A constant given as a generic argument looks like a type.
        if resolution.consumed < length && length == path.segments.len() {
            let value = self.infer.types.resolver.path(env.module, path, Namespace::Value);
            if value.consumed == length
                && value.hits.first().is_some_and(|def| self.world.def(def).kind == DefKind::Const)
            {
                (resolution, access) = (value, Access::Read);
            }
        }
        let mut targets = resolution.hits.under(&self.world.def(env.owner).cfg);
        let is_module = |def: &DefId| def.index == 0 || self.world.def(*def).kind == DefKind::Module;
        let last = &path.segments[length - 1];
        if resolution.consumed < length {
            // A module's name is only a qualifier, also where it is not known.
            if length == path.segments.len() || !last.name.starts_with(char::is_lowercase) {
                self.unbound_path(path, length, Access::Type);
            }
        } else if path.as_name().is_some() && targets.first().is_some_and(is_module) {
            // `u8` means the type even where `use std::u8` has brought in the module.
            targets.extend(builtin::named(&last.name));
        }
        let Some(segment) = resolution.consumed.checked_sub(1).map(|last| &path.segments[last]) else {
            return;
        };
        targets.retain(|&def| {
            def.index > 0 && !matches!(self.world.def(def).kind, DefKind::Module | DefKind::Variant)
        });
        self.refer(segment.at as usize, access, targets, None);
    }

    /// A written type, with its references recorded and a variable for each `_`.
    pub(super) fn written_type(&mut self, ty: &syn::Type) -> Ty {
        let (written, env) = (self.lower().ty(ty), self.infer.env);
        self.note(&written);
        let lowered = self.infer.types.lower(env, &written);
        let filled = self.infer.fill(&lowered);
        self.infer.types.notes_operations.then(|| self.note_written(ty, &filled));
        filled
    }

    /// The `Item` in `Iterator<Item = u8>` is a key.
    fn note_bindings(&mut self, segment: &Segment) {
        let (tokens, start) = (&self.body.tokens, segment.at as usize + 1);
        if !segment.bindings.is_empty() && tokens.word(start) == "<" {
            let is_key = |at: &usize| segment.bindings.iter().any(|(name, _)| *name == tokens[*at].text);
            let is_bound = |at: &usize| matches!(tokens.word(at + 1), "=" | ":" | "<");
            let keys = (start..split::angles_end(tokens, start)).filter(is_key).filter(is_bound);
            keys.for_each(|at| self.ledger.understand(at..at + 1));
        }
    }

    fn note_signature(&mut self, signature: &Signature) {
        for param in &signature.generics {
            param.default.iter().chain(&param.const_type).for_each(|ty| self.note(ty));
        }
        for (subject, bounds) in &signature.predicates {
            self.note(subject);
            bounds.iter().for_each(|bound| self.note_path(bound, bound.segments.len()));
        }
        signature.inputs.iter().map(|input| &input.ty).chain(&signature.output).for_each(|ty| self.note(ty));
        signature.paths.iter().for_each(|path| self.note_path(path, path.segments.len()));
    }

    /// Looks into the attributes of fields and parameters, and binds the parameters.
    fn parts(&mut self, id: DefId, file: &[crate::syntax::Token], extent: &Extent, origin: usize) {
        let Some(open) = decl::parts_group(file, extent) else { return };
        let types = self.infer.types.inputs(id);
        let identity = self.infer.types.identity(id);
        for (part, ty) in split::parts(&self.body.tokens, open - origin).into_iter().zip(types.iter()) {
            self.attributes(part.attrs, None);
            if self.world.def(id).kind != DefKind::Fn {
                self.ledger.understand(part.visibility.start..part.name.end);
                continue;
            }
            let ty = self.infer.instantiate(ty, &identity);
            let mut pattern = None;
            if !part.name.is_empty() && self.body.tokens[part.name.end - 1].is("self") {
                self.bind(part.name.end - 1, ty);
            } else if !part.name.is_empty() {
                match bridge::parse_with(&self.body.tokens, part.name.clone(), &[], syn::Pat::parse_single) {
                    Ok(parsed) => self.pattern(pattern.insert(parsed), &ty, None),
                    Err(error) => {
                        let gap = Gap::syntax(&error, self.world.def(id).cfg.is_test);
                        self.body.gaps.push(gap.over(&self.body.tokens[part.name.clone()]));
                        self.ledger.items.push(part.name);
                    }
                }
            }
            self.body.syntax.params.push(pattern);
        }
    }

    /// An array's length, a const argument or a discriminant.
    fn expression_in(&mut self, range: Range<usize>) {
        if !range.is_empty() && range.end <= self.body.tokens.len() {
            self.scan(range);
        }
    }
}
