//! What an item names outside its body: types, bounds, and functions in attributes.

use std::ops::Range;

use super::{Access, Walker};
use crate::model::{DefId, DefKind};
use crate::resolve::Namespace;
use crate::syntax::attrs::{self, Meta};
use crate::syntax::signature::{Anchor, Path, Signature, Type};
use crate::syntax::split::{self, Extent};
use crate::syntax::{Place, Tokens, bridge, decl, lexer};
use crate::types::Ty;

/// Attributes of the language, whose arguments are not expressions.
const INERT: [&str; 12] = [
    "doc",
    "cfg",
    "derive",
    "allow",
    "warn",
    "deny",
    "forbid",
    "expect",
    "deprecated",
    "repr",
    "link",
    "should_panic",
];
const SERDE_FUNCTIONS: [&str; 5] =
    ["default", "serialize_with", "deserialize_with", "skip_serializing_if", "getter"];

impl Walker<'_, '_> {
    pub(super) fn signature(&mut self) {
        let id = self.infer.env.owner;
        let def = self.world.def(id);
        let Some(source) = def.source.as_ref().filter(|_| def.derive.is_none()) else { return };
        let origin = source.extent.start;
        if def.kind == DefKind::Invocation {
            let input = source.extent.body.map_or(0, |open| open - origin);
            return self.item_macro(&def.signature.paths[0], input, source.is_opaque);
        }
        self.note_signature(&def.signature);
        self.attributes(0..source.extent.head - origin);
        if matches!(def.kind, DefKind::Fn | DefKind::Struct | DefKind::Union) {
            self.parts(id, &source.tokens, &source.extent, origin);
        }
        for (variant, def) in self.world.children(id).filter(|(_, child)| child.kind == DefKind::Variant) {
            let Some(extent) = def.source.as_ref().map(|source| &source.extent) else { continue };
            self.note_signature(&def.signature);
            self.attributes(extent.start - origin..extent.head - origin);
            self.parts(variant, &source.tokens, extent, origin);
            let equals = extent.body.map_or(extent.name + 1, |open| source.tokens.after(open));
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
            Type::Macro { path, input } => self.item_macro(path, *input as usize, true),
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
        }
        if let Anchor::Type(parts) = &path.anchor {
            self.note(&parts.0);
            parts.1.iter().for_each(|as_trait| self.note_path(as_trait, as_trait.segments.len()));
            return;
        }
        let (env, Some(first)) = (self.infer.env, path.segments[..length].first()) else { return };
        if let Some(parameter) =
            self.infer.types.parameter(env, &first.name).filter(|_| matches!(path.anchor, Anchor::Relative))
        {
            let own = parameter
                .head()
                .filter(|&def| first.name == "Self" && self.world.def(def).kind != DefKind::Primitive);
            return self.refer(first.at as usize, Access::Type, Vec::from_iter(own), None);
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
        let Some(segment) = resolution.consumed.checked_sub(1).map(|last| &path.segments[last]) else {
            return;
        };
        let mut targets = resolution.hits.under(&self.world.def(env.owner).cfg);
        targets.retain(|&def| {
            def.index > 0 && !matches!(self.world.def(def).kind, DefKind::Module | DefKind::Variant)
        });
        self.refer(segment.at as usize, access, targets, None);
    }

    /// A written type, with its references recorded and a variable for each `_`.
    pub(super) fn written_type(&mut self, ty: &syn::Type) -> Ty {
        let (written, env) = (self.lower().ty(ty), self.infer.env);
        self.note(&written);
        let ty = self.infer.types.lower(env, &written);
        self.infer.fill(&ty)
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
            self.attributes(part.attrs);
            if self.world.def(id).kind != DefKind::Fn {
                continue;
            }
            let ty = self.infer.instantiate(ty, &identity);
            let mut pattern = None;
            if !part.name.is_empty() && self.body.tokens[part.name.end - 1].is("self") {
                self.bind(part.name.end - 1, ty);
            } else if !part.name.is_empty() {
                match bridge::parse_with(&self.body.tokens, part.name, &[], syn::Pat::parse_single) {
                    Ok(parsed) => self.pattern(pattern.insert(parsed), &ty, None),
                    Err(error) => {
                        self.body.gaps.push(crate::model::Gap::syntax(&error, self.world.def(id).cfg.is_test))
                    }
                }
            }
            self.body.syntax.params.push(pattern);
        }
    }

    fn attributes(&mut self, range: Range<usize>) {
        let tokens = self.body.tokens[range.clone()].to_vec();
        for meta in attrs::flattened(&tokens, 0..tokens.len()) {
            let arguments = split::commas(&tokens, meta.arguments_range());
            let derives = arguments.iter().filter(|_| meta.name() == "derive").cloned();
            for path in derives
                .chain(Some(meta.at..meta.at + meta.path_len()))
                .filter(|path| tokens.word(path.start) != "doc")
            {
                // This marks the import of an attribute or derive macro as used.
                self.infer.types.resolver.path(
                    self.infer.env.module,
                    &Path::simple(&tokens, path),
                    Namespace::Macro,
                );
            }
            for argument in arguments.into_iter().filter(|_| !INERT.contains(&meta.name())) {
                let setting = Meta { tokens: &tokens[argument.clone()], at: argument.start, condition: None };
                let value = argument.start + setting.path_len() + 1..argument.end;
                match setting.value() {
                    _ if value.is_empty() || tokens.word(value.start - 1) != "=" => {}
                    Some(path) if meta.name() == "serde" => {
                        self.serde_path(setting.name(), &path, tokens[value.start].place)
                    }
                    Some(_) => {}
                    None => self.scan(range.start + value.start..range.start + value.end),
                }
            }
        }
    }

    /// serde calls the function that a string such as `default = "path"` names.
    fn serde_path(&mut self, key: &str, path: &str, quote: Place) {
        let suffixes: &[&str] = match key {
            "with" => &["::serialize", "::deserialize"],
            _ if SERDE_FUNCTIONS.contains(&key) => &[""],
            _ => &[],
        };
        for suffix in suffixes {
            let lexed = lexer::lex(&format!("{path}{suffix}"), quote.file, 2021);
            let mut tokens = if lexed.error.is_none() { lexed.tokens } else { Vec::new() };
            let length = path.chars().count() as u32;
            tokens.iter_mut().for_each(|token| {
                token.place = Place { col: quote.col + token.place.col.min(length), ..quote }
            });
            let range = self.append(tokens);
            let Ok(parsed) = bridge::parse::<syn::ExprPath>(&self.body.tokens, range) else { continue };
            let (path, sites) =
                (self.lower().qualified(parsed.qself.as_ref(), &parsed.path), self.body.sites.len());
            self.path_expression(
                &path,
                Some(if key == "default" { "serde_default" } else { "fn_ptr" }),
                Access::Read,
            );
            // A module given to `with` needs only the half that is derived.
            if key == "with" && self.body.sites.last().is_some_and(|site| site.callees.is_empty()) {
                self.body.sites.truncate(sites);
            }
        }
    }

    /// An array's length, a const argument or a discriminant.
    fn expression_in(&mut self, range: Range<usize>) {
        if !range.is_empty() && range.end <= self.body.tokens.len() {
            self.scan(range);
        }
    }
}
