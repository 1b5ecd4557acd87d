//! Uses whose targets are not known.

use super::{Access, Site, Walker};
use crate::model::DefKind;
use crate::resolve::{Namespace, Sought};
use crate::syntax::signature::{Anchor, Path, Type};
use crate::types::Ty;

/// A use of a type, a constant, a variant or a field that leads nowhere known.
pub(crate) struct UnboundReference {
    pub at: usize,
    pub access: Access,
    /// None for a member of something whose type is not known.
    pub sought: Option<Sought>,
}

impl Walker<'_, '_> {
    /// Records a path in a value's place that leads nowhere. With `site`, it is called.
    pub(super) fn unbound_value(&mut self, path: &Path, site: Option<&'static str>, access: Access) {
        let (env, Some(last)) = (self.infer.env, path.segments.last()) else { return };
        if path.as_name().is_some() && self.infer.types.parameter(env, &last.name).is_some() {
            return;
        }
        // A macro may take a type or a module where it seems to take a value.
        let as_type = self.infer.types.resolver.path(env.module, path, Namespace::Type);
        let as_type = as_type.hits.first().filter(|_| as_type.consumed == path.segments.len());
        match as_type.filter(|_| site.is_none()) {
            Some(def) if def.index > 0 && self.world.def(def).kind != DefKind::Module => {
                return self.note_path(path, path.segments.len());
            }
            Some(_) if self.is_scanning => return,
            _ => {}
        }
        let sought = self.sought(path, path.segments.len());
        // In tokens that only look like Rust, a bare word may be anything, which a gap says best.
        if self.is_scanning && site.is_none() && path.as_name().is_some() && !sought.is_imported {
            return;
        }
        let may_be_function = sought.names.last().is_none_or(|name| !name.starts_with(char::is_uppercase));
        let at = last.at as usize;
        if let Some(kind) = site.or(may_be_function.then_some("fn_ptr")) {
            let site = Site::new(at, kind, last.name.clone(), self.spelling(path));
            self.body.sites.push(Site { sought: Some(sought.clone()), ..site });
        }
        if site.is_none() || !may_be_function {
            self.body.unbound.push(UnboundReference { at, access, sought: Some(sought) });
        }
    }

    /// Records that the first `length` segments of a path lead nowhere.
    pub(super) fn unbound_path(&mut self, path: &Path, length: usize, access: Access) {
        let Some(last) = path.segments[..length].last().filter(|last| last.name != "Self") else { return };
        let sought = Some(self.sought(path, length));
        self.body.unbound.push(UnboundReference { at: last.at as usize, access, sought });
    }

    pub(super) fn unbound_member(&mut self, at: usize, access: Access) {
        self.body.unbound.push(UnboundReference { at, access, sought: None });
    }

    /// Records the associated types that the segments from `start` up to `length` name.
    pub(super) fn associated_types(&mut self, path: &Path, start: usize, length: usize) {
        let env = self.infer.env;
        for (index, segment) in path.segments[..length].iter().enumerate().skip(start) {
            let around = self.infer.types.generic_parent(env.owner);
            let own = around.filter(|_| index == 1 && path.segments[0].name == "Self");
            let own = own.and_then(|around| self.infer.types.child(around, &segment.name, true));
            match own
                .map(|def| Ty::Assoc(def, [].into()))
                .unwrap_or_else(|| self.infer.types.lower_path(env, path, index + 1, false))
            {
                Ty::Assoc(def, _) => self.refer(segment.at as usize, Access::Type, vec![def], None),
                _ => self.unbound_member(segment.at as usize, Access::Type),
            }
        }
    }

    /// What the first `length` segments of a path that leads nowhere would stand for.
    pub(super) fn sought(&mut self, path: &Path, length: usize) -> Sought {
        let (env, segments) = (self.infer.env, &path.segments[..length]);
        let around = self.infer.types.generic_parent(env.owner).map(|it| self.world.def(it));
        let own_type =
            around.filter(|it| it.kind == DefKind::Impl).and_then(|it| it.signature.output.as_ref());
        // In an impl for a type that is not known, `Self` stands for that type's name.
        if let (Some(Type::Path(own)), [first, rest @ ..]) = (own_type, segments)
            && first.name == "Self"
            && !rest.is_empty()
            && !matches!(own.anchor, Anchor::Type(_))
            && own.segments.first().is_some_and(|it| self.infer.types.parameter(env, &it.name).is_none())
        {
            let whole = Path { anchor: own.anchor.clone(), segments: [&own.segments[..], rest].concat() };
            return self.infer.types.resolver.sought(env.module, &whole);
        }
        let has_unknown_start = segments.first().is_none_or(|first| {
            let is_placeholder = self.is_sketch && self.place(first.at as usize).is_foreign;
            is_placeholder || self.infer.types.parameter(env, &first.name).is_some()
        });
        if has_unknown_start || matches!(path.anchor, Anchor::Type(_)) {
            let names = Vec::from_iter(segments.last().map(|last| last.name.clone()));
            return Sought { names, ..Sought::default() };
        }
        let prefix = Path { anchor: path.anchor.clone(), segments: segments.to_vec() };
        self.infer.types.resolver.sought(env.module, &prefix)
    }
}
