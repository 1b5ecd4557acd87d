//! Follows function-like, attribute and derive macros into their expansions.

use cfdb_core::{Label, key};
use ra_ap_hir::{Adt, Macro, MacroKind};
use ra_ap_syntax::{AstNode, SyntaxNode, SyntaxToken, T, ast};

use super::{Expansion, Scope, Walker, metas, name_token, plain};
use crate::def::{Def, Entry};
use crate::source::{Origin, Place};

impl Walker<'_> {
    pub(super) fn macro_call(&mut self, call: &ast::MacroCall, scope: &Scope) {
        let Some(path) = call.path() else { return };
        let failures = self.failures;
        match (self.sema.resolve_macro_call(call), self.sema.expand_macro_call(call)) {
            (Some(source), Some(expansion)) => {
                self.expand(source, name_token(&path).as_ref(), &expansion.value, scope);
                if self.failures == failures {
                    self.macro_site(&path, source, scope);
                }
            }
            _ => self.failures += 1,
        }
    }

    /// Walks the expansion instead of the item, if an attribute macro is on it.
    pub(super) fn attribute_macro(&mut self, item: &ast::Item, scope: &Scope) -> bool {
        if metas(item.syntax()).next().is_none() {
            return false;
        }
        let Some(source) = self.sema.resolve_attr_macro_call(item) else { return false };
        let Some(expansion) = self.sema.expand_attr_macro(item) else { return false };
        let all = metas(item.syntax()).flat_map(ast::Meta::skip_cfg_attrs);
        let names: Vec<SyntaxToken> = all.filter_map(|meta| name_token(&meta.path()?)).collect();
        let name = names.iter().find(|name| plain(name) == source.name(self.db).as_str()).or(names.first());
        self.expand(source, name, &expansion.value.value, scope);
        true
    }

    pub(super) fn derives(&mut self, node: &SyntaxNode, adt: Adt, scope: &Scope) {
        // Derived impls are part of the type, also where that is local to a function.
        let scope = &Scope { owner: None, in_body: false, ..scope.clone() };
        for meta in metas(node).flat_map(ast::Meta::skip_cfg_attrs) {
            let Some((_, list)) = meta.as_simple_call().filter(|(name, _)| name == "derive") else {
                continue;
            };
            let sources = self.sema.resolve_derive_macro(&meta).unwrap_or_default();
            let expansions = self.sema.expand_derive_macro(&meta).unwrap_or_default();
            let tokens: Vec<SyntaxToken> = crate::text::tokens(list.syntax()).collect();
            let paths = tokens.split(|token| token.kind() == T![,]);
            let names = paths.filter_map(|path| path.iter().rfind(|token| token.kind() == T![ident]));
            for ((name, source), expansion) in names.zip(sources).zip(expansions) {
                match (source, expansion) {
                    (Some(source), Some(expansion)) => {
                        self.expand(source, Some(name), &expansion.value, scope);
                    }
                    (_, None) => self.builtin_derive(adt, name, source, scope),
                    (None, Some(_)) => {}
                }
            }
        }
    }

    fn expand(&mut self, source: Macro, name: Option<&SyntaxToken>, root: &SyntaxNode, scope: &Scope) {
        let file = self.sema.hir_file_for(root);
        let call = file.macro_file();
        let place = name.and_then(|name| match self.files.origin(self.db, scope.file, name) {
            Origin::Written(place, _) if source.kind(self.db) != MacroKind::AttrBuiltIn => Some(place),
            _ => None,
        });
        self.expansions.push(Expansion { call, source, place });
        let error = call.and_then(|call| call.parse_macro_expansion(self.db).err.as_ref());
        if let (Some(error), true) = (error, source.is_proc_macro()) {
            let cause = self.files.without_folders(&error.render_to_string(self.db).message);
            let message = format!("`{}` does not expand: {cause}", source.name(self.db).as_str());
            if let Some(place) = self.invoked().and_then(|invoked| invoked.place.clone()) {
                self.gap(&place, message, scope);
            }
        }
        self.visit(root, &Scope { file, ..scope.clone() });
        self.expansions.pop();
        self.failures += usize::from(error.is_some());
    }

    fn gap(&mut self, place: &Place, message: String, scope: &Scope) {
        let node = self.node(Label::GAP, place, scope).and(key::KIND, "unexpanded_macro");
        self.found.entries.push(Entry::new(node.and(key::MESSAGE, message)));
    }

    /// A macro in item position gets a site too, with no owner: it shows that the macro expanded in full.
    fn macro_site(&mut self, path: &ast::Path, source: Macro, scope: &Scope) {
        let Some(name) = name_token(path) else { return };
        let site = self.site("macro", &name, Some(path), Some(Def::named(source)), scope);
        self.found.entries.extend(site.filter(|site| site.is_written));
    }
}
