//! Patterns: the locals that they bind, and the constants and variants that they name.

use syn::Pat;
use syn::punctuated::Punctuated;

use super::path::Value;
use super::{Access, Walker};
use crate::model::{DefKind, builtin};
use crate::syntax::signature::{Path, Segment};
use crate::types::Ty;

/// Once a pattern has looked through a reference, its names bind by reference: mutably or not.
pub(super) type Borrow = Option<bool>;

impl Walker<'_, '_> {
    pub(super) fn pattern(&mut self, pattern: &Pat, ty: &Ty, borrow: Borrow) {
        self.deeper(|walker| walker.match_against(pattern, ty, borrow));
    }

    fn match_against(&mut self, pattern: &Pat, ty: &Ty, borrow: Borrow) {
        match pattern {
            Pat::Ident(name) => self.name_pattern(name, ty, borrow),
            Pat::Type(typed) => {
                let declared = self.written_type(&typed.ty);
                self.infer.unify(&declared, ty);
                self.pattern(&typed.pat, &declared, None);
            }
            Pat::Paren(inner) => self.pattern(&inner.pat, ty, borrow),
            Pat::Or(choices) => choices.cases.iter().for_each(|case| self.pattern(case, ty, borrow)),
            Pat::Reference(inner) => {
                let referent = self.infer.resolve(ty).referent().map(|(referent, _)| referent.clone());
                self.pattern(&inner.pat, &referent.unwrap_or_default(), None);
            }
            Pat::Tuple(tuple) => {
                let (ty, borrow) = self.peel(ty, borrow);
                if self.infer.is_open(&ty)
                    && !tuple.elems.iter().any(|element| matches!(element, Pat::Rest(_)))
                {
                    let shape = Ty::app(builtin::TUPLE, tuple.elems.iter().map(|_| self.infer.fresh()));
                    self.infer.unify(&ty, &shape);
                }
                let fields = self.infer.shallow(&ty).args_of(builtin::TUPLE).cloned().unwrap_or_default();
                self.positional(&tuple.elems, &fields, borrow);
            }
            Pat::TupleStruct(tuple) => {
                let path = self.lower().qualified(tuple.qself.as_ref(), &tuple.path);
                let (record, (ty, borrow)) = (self.tuple_record(&path), self.peel(ty, borrow));
                self.infer.unify(&record.ty, &ty);
                self.positional(&tuple.elems, &record.fields, borrow);
            }
            Pat::Struct(braces) => {
                let path = self.lower().qualified(braces.qself.as_ref(), &braces.path);
                let (record, (ty, borrow)) = (self.record(&path), self.peel(ty, borrow));
                self.infer.unify(&record.ty, &ty);
                for field in &braces.fields {
                    let ty = self.record_field(&record, &field.member, Access::Read);
                    self.pattern(&field.pat, &ty, borrow);
                }
            }
            Pat::Slice(slice) => {
                let (ty, borrow) = self.peel(ty, borrow);
                let element = self.expected_inside(&ty, &[builtin::SLICE, builtin::ARRAY]);
                for part in &slice.elems {
                    let is_rest = matches!(part, Pat::Ident(syn::PatIdent { subpat: Some((_, rest)), .. }) if matches!(**rest, Pat::Rest(_)));
                    self.pattern(part, if is_rest { &ty } else { &element }, borrow);
                }
            }
            Pat::Path(constant) => {
                let path = self.lower().qualified(constant.qself.as_ref(), &constant.path);
                if !self.constant_pattern(&path, ty) {
                    self.unbound_path(&path, path.segments.len(), Access::Read);
                }
            }
            Pat::Lit(literal) => {
                let own = self.literal(&literal.lit);
                if !self.infer.is_open(ty) {
                    self.infer.unify(&own, ty);
                }
            }
            Pat::Range(range) => {
                range.start.iter().chain(&range.end).for_each(|bound| drop(self.expr(bound, &Ty::Unknown)))
            }
            Pat::Const(block) => drop(self.block(&block.block, &Ty::Unknown)),
            Pat::Macro(call) => self.macro_pattern(&call.mac, ty, borrow),
            _ => {}
        }
    }

    fn name_pattern(&mut self, pattern: &syn::PatIdent, ty: &Ty, borrow: Borrow) {
        let (name, at) = self.name(&pattern.ident);
        let is_plain = pattern.by_ref.is_none() && pattern.mutability.is_none() && pattern.subpat.is_none();
        if is_plain && name.starts_with(char::is_uppercase) {
            let path = Path { segments: vec![Segment::at(&self.body.tokens, at)], ..Path::default() };
            if self.constant_pattern(&path, ty) {
                return;
            }
            if !self.is_scanning {
                self.unbound_path(&path, 1, Access::Read);
            }
        }
        pattern.subpat.iter().for_each(|(_, inner)| self.pattern(inner, ty, borrow));
        let borrow = match pattern.by_ref {
            Some(_) => Some(pattern.mutability.is_some()),
            None => borrow.filter(|_| pattern.mutability.is_none()),
        };
        self.bind(at, borrow.map_or(ty.clone(), |is_mut| ty.clone().borrowed(is_mut)));
    }

    /// False if the path names no constant, unit struct or unit variant.
    fn constant_pattern(&mut self, path: &Path, ty: &Ty) -> bool {
        let (Value::Item(pick), Some(last)) = (self.value_path(path), path.segments.last()) else {
            return false;
        };
        if self.world.def(pick.defs[0]).kind == DefKind::Fn {
            return false;
        }
        let (own, (ty, _)) = (self.constant(pick, last, Access::Read), self.peel(ty, None));
        self.infer.unify(&own, &ty);
        true
    }

    fn positional(&mut self, patterns: &Punctuated<Pat, syn::Token![,]>, fields: &[Ty], borrow: Borrow) {
        let rest =
            patterns.iter().position(|pattern| matches!(pattern, Pat::Rest(_))).unwrap_or(patterns.len());
        for (at, pattern) in patterns.iter().enumerate() {
            let index = if at < rest { Some(at) } else { (fields.len() + at).checked_sub(patterns.len()) };
            self.pattern(pattern, index.and_then(|index| fields.get(index)).unwrap_or(&Ty::Unknown), borrow);
        }
    }

    fn peel(&mut self, ty: &Ty, mut borrow: Borrow) -> (Ty, Borrow) {
        let mut ty = self.infer.resolve(ty);
        while let Some((inner, is_mut)) = ty.referent() {
            borrow = Some(is_mut && borrow != Some(false));
            ty = self.infer.resolve(inner);
        }
        (ty, borrow)
    }
}
