//! Calls, functions passed as values, and references.

use cfdb_core::{EdgeLabel as E, Label, key};
use ra_ap_hir::{ModuleDef, PathResolution};
use ra_ap_syntax::ast::{self, HasArgList};
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, SyntaxToken};

use super::{Scope, Walker, name_token, plain};
use crate::def::{Def, Entry, declaration};
use crate::text;

/// `Argument.text` is cut at this many characters.
const ARGUMENT_LENGTH: usize = 200;

impl Walker<'_> {
    pub(super) fn uses(&mut self, node: &SyntaxNode, scope: &Scope) {
        let entry = if scope.owner.is_none() {
            None
        } else if let Some(call) = ast::MethodCallExpr::cast(node.clone()) {
            self.method_call(&call, scope)
        } else if let Some(path) = ast::Path::cast(node.clone()) {
            self.path(&path, scope)
        } else {
            self.field_use(node, scope)
        };
        self.found.entries.extend(entry);
    }

    /// A site, unless it is a dependency's macro calling into dependencies.
    pub(super) fn site(
        &self,
        kind: &str,
        name: &SyntaxToken,
        path: Option<&ast::Path>,
        callee: Option<Def>,
        scope: &Scope,
    ) -> Option<Entry> {
        let spot = self.spot(name, scope)?;
        if spot.is_from_dependency && !callee.is_some_and(|callee| self.is_member(callee)) {
            return None;
        }
        let written = path.map_or_else(|| plain(name).to_owned(), |path| self.path_text(path));
        let node = self.node(Label::CALL_SITE, &spot.place, scope).and(key::KIND, kind);
        let mut site = Entry::new(node.and(key::CALLEE_NAME, plain(name)).and(key::CALLEE_PATH, written));
        site.owners.extend(scope.owner.map(|owner| (owner, E::INVOKES_AT)));
        site.links.extend(callee.map(|callee| (E::CALLS, callee)));
        (site.expanded_from, site.is_written) = (spot.expanded_from, spot.is_written);
        Some(site)
    }

    fn method_call(&self, call: &ast::MethodCallExpr, scope: &Scope) -> Option<Entry> {
        let name = call.name_ref()?.syntax().first_token()?;
        let callee = self.sema.resolve_method_call(call).map(|method| self.bound(method.into()));
        let mut site = self.site("method", &name, None, callee, scope)?;
        if let Some(receiver) = call.receiver().and_then(|receiver| self.sema.type_of_expr(&receiver)) {
            site.node
                .put(key::RECEIVER_TYPE, text::normalized(self.db, self.target().krate, &receiver.original));
        }
        self.arguments(&mut site, call.arg_list(), scope);
        Some(site)
    }

    fn path(&self, path: &ast::Path, scope: &Scope) -> Option<Entry> {
        let name = name_token(path)?;
        let parent = path.syntax().parent()?;
        let is_value = parent.kind() == SyntaxKind::PATH_EXPR;
        let mut outer = parent.ancestors().skip(1).skip_while(|node| node.kind() == SyntaxKind::PAREN_EXPR);
        let call = outer.next().and_then(ast::CallExpr::cast).filter(|_| is_value);
        let (callee, is_indirect) = match self.sema.resolve_path(path) {
            Some(PathResolution::Def(def @ ModuleDef::Function(_))) => (Some(self.bound(def)), false),
            Some(PathResolution::Local(_)) if call.is_some() => (None, true),
            Some(PathResolution::Def(def)) => return self.reference_to(def, &name, &parent, scope),
            None if call.is_some() => (None, false),
            _ => return None,
        };
        if !is_value {
            return None;
        }
        let kind = if call.is_some() { "call" } else { "fn_ptr" };
        let mut site = self.site(kind, &name, Some(path), callee, scope)?;
        site.node.put(key::IS_INDIRECT, is_indirect);
        self.arguments(&mut site, call.and_then(|call| call.arg_list()), scope);
        Some(site)
    }

    /// An item of a dependency's trait impl has no name of its own, so the trait's stands for it.
    pub(super) fn bound(&self, def: ModuleDef) -> Def {
        if self.is_member(Def::Named(def)) {
            return Def::Named(def);
        }
        Def::Named(declaration(self.db, def).unwrap_or(def))
    }

    fn path_text(&self, path: &ast::Path) -> String {
        let segments = path.segments().map(|segment| match segment.name_ref() {
            Some(name) => name.text().trim_start_matches("r#").to_owned(),
            None => self.text(text::tokens(segment.syntax())),
        });
        segments.collect::<Vec<_>>().join("::")
    }

    fn arguments(&self, site: &mut Entry, list: Option<ast::ArgList>, scope: &Scope) {
        let arguments = list.iter().flat_map(ast::ArgList::args);
        let arguments: Vec<ast::Expr> =
            arguments.filter(|argument| self.is_enabled(argument.syntax())).collect();
        site.node.put(key::ARG_COUNT, arguments.len());
        // The default extractor has the arguments of every call outside macros.
        if self.expansions.is_empty() {
            return;
        }
        for (position, argument) in arguments.iter().enumerate() {
            let first = text::tokens(argument.syntax()).next();
            let Some(spot) = first.and_then(|token| self.spot(&token, scope)) else { continue };
            let source = self.text(text::tokens(argument.syntax()).take(ARGUMENT_LENGTH));
            let (kind, named) = self.form(argument);
            let node = self
                .node(Label::ARGUMENT, &spot.place, scope)
                .and(key::POSITION, position)
                .and(key::KIND, kind);
            let mut entry =
                Entry::new(node.and(key::TEXT, source.chars().take(ARGUMENT_LENGTH).collect::<String>()));
            entry.links.extend(named.map(|def| (E::REFERS_TO, def)));
            site.parts.push((E::RECEIVES_ARG, entry));
        }
    }

    /// An argument's `kind`, and the item that it names.
    fn form(&self, argument: &ast::Expr) -> (&'static str, Option<Def>) {
        let through = |inner: Option<ast::Expr>| inner.map_or(("other", None), |inner| self.form(&inner));
        match argument {
            ast::Expr::RefExpr(borrow) => through(borrow.expr()),
            ast::Expr::ParenExpr(group) => through(group.expr()),
            ast::Expr::PathExpr(path) => match path.path().and_then(|path| self.sema.resolve_path(&path)) {
                Some(PathResolution::Local(_)) => ("local", None),
                Some(PathResolution::Def(ModuleDef::Module(_))) => ("path", None),
                Some(PathResolution::Def(def)) => ("path", Some(self.bound(def))),
                _ => ("path", None),
            },
            ast::Expr::Literal(_) => ("literal", None),
            ast::Expr::FieldExpr(_) => ("field", None),
            ast::Expr::CallExpr(_) | ast::Expr::MethodCallExpr(_) => ("call", None),
            ast::Expr::ClosureExpr(_) => ("closure", None),
            ast::Expr::RecordExpr(_) => ("object", None),
            ast::Expr::ArrayExpr(_) => ("array", None),
            _ => ("other", None),
        }
    }

    fn reference_to(
        &self,
        def: ModuleDef,
        name: &SyntaxToken,
        user: &SyntaxNode,
        scope: &Scope,
    ) -> Option<Entry> {
        let kind = match def {
            ModuleDef::Adt(_) | ModuleDef::Trait(_) | ModuleDef::TypeAlias(_) => "type",
            ModuleDef::Const(_) | ModuleDef::Static(_) | ModuleDef::EnumVariant(_) => access(user),
            _ => return None,
        };
        self.reference(kind, name, self.bound(def), scope)
    }

    fn field_use(&self, node: &SyntaxNode, scope: &Scope) -> Option<Entry> {
        let (field, name, kind) = if let Some(read) = ast::FieldExpr::cast(node.clone()) {
            (self.sema.resolve_field(&read)?.left()?, read.name_ref()?.syntax().clone(), access(node))
        } else if let Some(init) = ast::RecordExprField::cast(node.clone()) {
            (self.sema.resolve_record_field(&init)?.0, init.field_name()?.syntax().clone(), "write")
        } else {
            let pattern = ast::RecordPatField::cast(node.clone())?;
            (self.sema.resolve_record_pat_field(&pattern)?.0, pattern.field_name()?.syntax().clone(), "read")
        };
        self.reference(kind, &name.first_token()?, Def::Field(field), scope)
    }

    /// Only references to the workspace's own definitions are of interest.
    fn reference(&self, kind: &str, name: &SyntaxToken, target: Def, scope: &Scope) -> Option<Entry> {
        let spot = self.spot(name, scope).filter(|_| self.is_member(target))?;
        let node =
            self.node(Label::REFERENCE, &spot.place, scope).and(key::KIND, kind).and(key::NAME, plain(name));
        let mut entry = Entry::new(node);
        entry.owners.push((scope.owner?, E::REFERENCES_AT));
        entry.links.push((E::REFERS_TO, target));
        entry.expanded_from = spot.expanded_from;
        Some(entry)
    }
}

/// `write` for a place that is assigned to or borrowed mutably, in whole or in part.
fn access(place: &SyntaxNode) -> &'static str {
    let Some(parent) = place.parent().and_then(ast::Expr::cast) else { return "read" };
    let is_first = parent.syntax().children().find(|c| ast::Expr::can_cast(c.kind())).as_ref() == Some(place);
    match &parent {
        ast::Expr::FieldExpr(_) | ast::Expr::IndexExpr(_) | ast::Expr::ParenExpr(_) if is_first => {
            access(parent.syntax())
        }
        ast::Expr::BinExpr(binary)
            if is_first && matches!(binary.op_kind(), Some(ast::BinaryOp::Assignment { .. })) =>
        {
            "write"
        }
        ast::Expr::RefExpr(borrow) if borrow.mut_token().is_some() => "write",
        _ => "read",
    }
}
