//! The search for a name through namespaces, and through the files that a file can see.

use smol_str::SmolStr;

use super::names::{Hit, Meaning, Want};
use super::outside::Extern;
use super::ty::Env;
use super::{Binder, LocalKind};
use crate::link::{Key, Scope, Sight, Symbol, listed};
use crate::syntax::DeclKind;

impl Binder<'_> {
    /// Searches what the file includes, then what includes it, the standard, and what else the linker would find.
    pub(super) fn widening(
        &mut self,
        name: &SmolStr,
        want: Want,
        scope: &Scope,
        mut search: impl FnMut(&mut Self, Sight) -> Meaning,
    ) -> Meaning {
        let found = [Sight::Included, Sight::ByHost]
            .into_iter()
            .map(|sight| search(self, sight))
            .find(|it| !it.is_empty());
        if let Some(found) = found {
            return found;
        }
        let (linked, qname) = (search(self, Sight::Unseen), scope.qualify(name));
        let is_function =
            linked.hits.iter().any(|hit| self.workspace.decl(hit.symbol).kind.signature().is_some());
        match Extern::standard(&qname, want) {
            Some(standard) if !is_function => Meaning::outside(standard),
            _ if !linked.is_empty() => linked,
            _ => Meaning::outside(Extern::supposed(&qname)),
        }
    }

    /// The names of a namespace that is opened count as those of the innermost one that holds both it and the `using`.
    pub(super) fn outward_from(
        &mut self,
        start: &Scope,
        name: &SmolStr,
        want: Want,
        sight: Sight,
    ) -> Meaning {
        let locals = self.cx.locals.iter();
        let mut opened = Vec::from_iter(locals.filter_map(|it| {
            if let LocalKind::Directive(scope) = &it.kind { Some(scope.clone()) } else { None }
        }));
        // `struct name` may come before its definition.
        let is_out_of_block = want != Want::Tag && *start == self.cx.scope && self.is_out_of_block(name);
        for scope in start.outward().skip(usize::from(is_out_of_block)) {
            let mut found = Meaning::default();
            match self.class_at(scope) {
                Some(class) if sight == Sight::Included => {
                    let class = self.own_instance(class);
                    found = self.in_class(&class, name, want);
                }
                Some(_) => {}
                None => {
                    found = self.declared_by(scope, name, want, sight);
                    opened.extend(self.opened_by(scope, sight, false));
                    for other in
                        Vec::from_iter(opened.extract_if(.., |other| other.outward().any(|it| it == scope)))
                    {
                        found.merge(self.in_namespace(&other, name, want, sight, &mut vec![scope.hash()]));
                    }
                }
            }
            if !found.is_empty() {
                return found;
            }
        }
        Meaning::default()
    }

    /// Whether the function declares the name only further on, or in blocks that have ended.
    fn is_out_of_block(&self, name: &SmolStr) -> bool {
        let mut marks = self.cx.locals.iter().filter_map(|local| match &local.kind {
            LocalKind::InScope(marked, is_in) if marked == name => Some(*is_in),
            _ => None,
        });
        marks.next().is_some_and(|first| !first && marks.all(|is_in| !is_in))
    }

    /// Also in its inline namespaces, and failing those in the others that it opens.
    pub(super) fn in_namespace(
        &mut self,
        scope: &Scope,
        name: &SmolStr,
        want: Want,
        sight: Sight,
        visited: &mut Vec<u64>,
    ) -> Meaning {
        if visited.contains(&scope.hash()) {
            return Meaning::default();
        }
        let mut found = self.declared_by(scope, name, want, sight);
        for opened in self.opened_by(scope, sight, !found.is_empty()) {
            visited.push(scope.hash());
            found.merge(self.in_namespace(&opened, name, want, sight, visited));
        }
        found
    }

    fn declared_by(&mut self, scope: &Scope, name: &SmolStr, want: Want, sight: Sight) -> Meaning {
        let symbols = self.listed(scope.key(name)).iter().copied().filter(|&it| self.sees(it, sight, want));
        let mut found = self.taken(Vec::from_iter(symbols), &Env::default(), want);
        if scope.is_standard() {
            found.merge(
                Extern::standard(&scope.qualify(name), want).map(Meaning::outside).unwrap_or_default(),
            );
        }
        found
    }

    fn opened_by(&mut self, scope: &Scope, sight: Sight, is_inline_only: bool) -> Vec<Scope> {
        let (all, sight) =
            (self.directives(scope), if sight == Sight::Unseen { Sight::ByHost } else { sight });
        let counts = |directive| {
            self.sees(directive, sight, Want::Scope)
                && (!is_inline_only || self.workspace.decl(directive).marks.is_inline)
        };
        let mut opened = Vec::from_iter(
            all.into_iter().filter(|(directive, _)| counts(*directive)).map(|(_, opened)| opened),
        );
        opened.dedup();
        opened
    }

    fn sees(&self, symbol: Symbol, sight: Sight, want: Want) -> bool {
        let (workspace, has) = (self.workspace, self.sights[symbol.file.index()]);
        match sight {
            Sight::Included => {
                has == sight
                    && (symbol.file != self.file || workspace.entry(symbol).offset <= self.cx.horizon)
            }
            Sight::ByHost => has <= sight,
            // Only what has linkage is the same thing in a file that is not included.
            Sight::Unseen => {
                let decl = workspace.decl(symbol);
                let is_linked = decl.kind.is_tag()
                    || matches!(
                        decl.kind,
                        DeclKind::Function(..) | DeclKind::Variable(..) | DeclKind::Namespace
                    );
                let needs_no_header = want == Want::Tag
                    || decl.marks.has_c_linkage && matches!(decl.kind, DeclKind::Function(..));
                is_linked
                    && !workspace.placed(symbol).is_local
                    && (needs_no_header || workspace.project.file(symbol.file).is_header)
            }
        }
    }

    /// Those of one scope's declarations of a name that are wanted, with each `using` followed.
    pub(super) fn taken(&mut self, mut symbols: Vec<Symbol>, env: &Env, want: Want) -> Meaning {
        let (workspace, mut found) = (self.workspace, Meaning::default());
        symbols.retain(|&symbol| {
            let decl = workspace.decl(symbol);
            match (&decl.kind, want) {
                (DeclKind::Using(_), _) => true,
                (DeclKind::Namespace | DeclKind::NamespaceAlias(_), _) => want == Want::Scope,
                (kind, Want::Tag) => kind.is_tag() || super::definitions::names_tag(decl),
                (kind, _) if kind.is_tag() => !self.cx.is_c,
                (kind, _) => want == Want::Any || kind.is_type(),
            }
        });
        // A function or a variable hides a class of its name.
        if want == Want::Any && symbols.iter().any(|&it| !workspace.decl(it).kind.is_type()) {
            symbols.retain(|&it| !workspace.decl(it).kind.is_type());
        }
        for symbol in symbols {
            let hit = Hit { symbol, env: env.clone() };
            match &workspace.decl(symbol).kind {
                DeclKind::Using(path)
                    if self.following.contains(&symbol) || path.qualifier.is_empty() && !path.is_global => {}
                DeclKind::Using(path) => {
                    self.following.push(symbol);
                    let named = self.within(&hit, |this| this.path(path, want).0);
                    self.following.pop();
                    found.merge(named);
                }
                _ if found.hits.is_empty() => found.merge(Meaning { hits: vec![hit], ..Meaning::default() }),
                _ => found.hits.push(hit),
            }
        }
        found
    }

    /// The namespaces that a scope takes in. Each may be found by way of those before it.
    fn directives(&mut self, scope: &Scope) -> Vec<(Symbol, Scope)> {
        if let Some(known) = self.known.directives.get(&scope.hash()) {
            return known.clone();
        }
        self.known.directives.insert(scope.hash(), Vec::new());
        let (workspace, mut symbols) = (self.workspace, self.seen(scope.key(listed::DIRECTIVES)));
        symbols.sort_by_key(|symbol| symbol.file == self.file);
        // They are kept, so the work that leads here must not count against them.
        let spent = (std::mem::take(&mut self.depth), self.steps, std::mem::take(&mut self.following));
        for symbol in symbols {
            let DeclKind::UsingNamespace(path) = &workspace.decl(symbol).kind else { continue };
            let opened = self.within(&Hit::of(symbol), |this| this.namespace(path));
            self.known
                .directives
                .entry(scope.hash())
                .or_default()
                .extend(opened.map(|opened| (symbol, opened)));
        }
        (self.depth, self.steps, self.following) = spent;
        self.known.directives[&scope.hash()].clone()
    }

    /// What is listed under a key in the files that this one sees.
    pub(super) fn seen(&mut self, key: Key) -> Vec<Symbol> {
        self.listed(key).iter().copied().filter(|it| self.sights[it.file.index()] != Sight::Unseen).collect()
    }
}
