//! Lexical scopes. Mentions are bound after the walk, which gives hoisting for free.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Lowering;
use crate::summary::{DeclId, DeclKind, Export, ExprId, ExprKind, Meaning, Slot, Symbol, SymbolId, View};
use crate::syntax::{Node, Pos};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct ScopeId(usize);

pub(super) struct Scopes {
    scopes: Vec<Scope>,
    symbols: FxHashMap<(ScopeId, SmolStr), SymbolId>,
    mentions: Vec<(ExprId, ScopeId, Meaning)>,
    /// The scope of each namespace, which its later blocks share.
    pub of_namespace: FxHashMap<DeclId, ScopeId>,
}

struct Scope {
    parent: Option<ScopeId>,
    /// A `var` stops here.
    holds_vars: bool,
    is_empty: bool,
}

impl Scopes {
    pub fn new() -> Self {
        Self {
            scopes: vec![Scope { parent: None, holds_vars: true, is_empty: true }],
            symbols: FxHashMap::default(),
            mentions: Vec::new(),
            of_namespace: FxHashMap::default(),
        }
    }

    pub fn open(&mut self, parent: ScopeId, holds_vars: bool) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), holds_vars, is_empty: true });
        ScopeId(self.scopes.len() - 1)
    }

    pub fn of_vars(&self, scope: ScopeId) -> ScopeId {
        self.outward(scope).find(|scope| self.scopes[scope.0].holds_vars).unwrap_or_default()
    }

    pub fn outside(&self, scope: ScopeId) -> ScopeId {
        self.scopes[scope.0].parent.unwrap_or_default()
    }

    fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self.scopes[scope.0].parent)
    }
}

impl Lowering<'_> {
    /// Gives a declaration its name in a scope.
    pub(super) fn bind(&mut self, scope: ScopeId, decl: DeclId) {
        self.scopes.scopes[scope.0].is_empty = false;
        let entry = self.scopes.symbols.entry((scope, self.out[decl].name.clone()));
        let symbol = *entry.or_insert_with(|| self.out.add(Symbol::default()));
        self.out[symbol].decls.push(decl);
    }

    /// What the current scope has declared under this name so far.
    pub(super) fn declared_here(&self, name: &str) -> &[DeclId] {
        self.scopes.symbols.get(&(self.cx.scope, name.into())).map_or(&[], |&symbol| &self.out[symbol].decls)
    }

    /// The value that the scopes around the walk have declared under this name so far.
    pub(super) fn visible_value(&self, name: &str) -> Option<DeclId> {
        let symbol = self.look_up(self.cx.scope, &name.into(), Meaning::Value)?;
        self.out[symbol].decls.iter().copied().find(|&decl| self.out[decl].means(Meaning::Value))
    }

    pub(super) fn mention(&mut self, node: Node<'_>, meaning: Meaning, slot: Slot) -> ExprId {
        self.mention_at(node.text(), node.pos(), meaning, slot)
    }

    pub(super) fn mention_at(&mut self, name: &str, pos: Pos, meaning: Meaning, slot: Slot) -> ExprId {
        let id = self.add_expr(ExprKind::Name { name: name.into(), symbol: None }, pos, slot);
        self.scopes.mentions.push((id, self.cx.scope, meaning));
        self.narrow(id);
        id
    }

    /// Binds every mention, and notes what that says of the declarations.
    pub(super) fn bind_names(&mut self) {
        for (id, scope, meaning) in std::mem::take(&mut self.scopes.mentions) {
            let ExprKind::Name { name, .. } = &self.out[id].kind else { continue };
            let found = self.look_up(scope, name, meaning);
            let found = found.or_else(|| self.respelt(id, |this, name| this.look_up(scope, name, meaning)));
            let (Some(symbol), ExprKind::Name { symbol: bound, .. }) = (found, &mut self.out[id].kind) else {
                continue;
            };
            *bound = found;
            // To assign to a store's value leaves the store what it is.
            let slot = if self.out[id].view == View::Store { Slot::Consumed } else { self.out[id].slot };
            for at in 0..self.out[symbol].decls.len() {
                let decl = self.out[symbol].decls[at];
                self.out[decl].is_reassigned |= slot == Slot::Written;
                self.out[decl].is_exported |= slot == Slot::Export;
                if let DeclKind::Import(import) = self.out[decl].kind {
                    self.out[import].is_used = true;
                    self.out[import].is_reexport |= slot == Slot::Export;
                }
            }
        }
        for value in (0..self.out.exprs.len() as u32).map(ExprId) {
            if let Slot::Assigned(target) = self.out[value].slot
                && let ExprKind::Name { symbol: Some(symbol), .. } = self.out[target].kind
                && let Some(&decl) = self.out[symbol].decls.first()
            {
                self.out[decl].assigned.get_or_insert(value);
            }
        }
        // JSX may compile to calls of `React.createElement`.
        if let Some(decl) = self.visible_value("React").filter(|_| self.has_jsx)
            && let DeclKind::Import(import) = self.out[decl].kind
        {
            self.out[import].is_used = true;
        }
    }

    /// The declarations directly in the file, as exports.
    pub(super) fn top_level_names(&self) -> Vec<(SmolStr, Export)> {
        let decls = self.out.symbols.iter().flat_map(|symbol| &symbol.decls);
        decls
            .filter(|&&decl| self.declared_here(&self.out[decl].name).contains(&decl))
            .map(|&decl| (self.out[decl].name.clone(), Export::Decl(decl)))
            .collect()
    }

    fn look_up(&self, scope: ScopeId, name: &SmolStr, meaning: Meaning) -> Option<SymbolId> {
        let scopes = self.scopes.outward(scope).filter(|scope| !self.scopes.scopes[scope.0].is_empty);
        scopes
            .filter_map(|scope| self.scopes.symbols.get(&(scope, name.clone())).copied())
            .find(|&symbol| self.out[symbol].decls.iter().any(|&decl| self.out[decl].means(meaning)))
    }
}
