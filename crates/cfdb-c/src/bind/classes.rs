//! The members and bases of classes.

use std::rc::Rc;

use smol_str::SmolStr;

use super::names::{Hit, Meaning, Want};
use super::outside::Extern;
use super::ty::{Env, Instance, Ty};
use super::{Binder, library};
use crate::link::{Scope, Symbol, listed};
use crate::syntax::DeclKind;

impl Binder<'_> {
    /// The class whose scope this is.
    pub(super) fn class_at(&mut self, scope: &Scope) -> Option<Symbol> {
        let (workspace, outer) = (self.workspace, scope.parent()?);
        if let Some(&known) = self.known.classes.get(&scope.hash()) {
            return known;
        }
        let keys = [outer.key(scope.name()), outer.key_in(listed::SPECIALIZATIONS, scope.name())];
        let classes = keys.map(|key| self.listed(key)).into_iter().flatten().copied().filter(|&it| {
            let (decl, placed) = (workspace.decl(it), workspace.placed(it));
            matches!(decl.kind, DeclKind::Class(..))
                && decl.is_definition
                && placed.inner == *scope
                && self.can_link(it)
        });
        let class = classes.min_by_key(|it| (self.sights[it.file.index()] as u8, it.file != self.file));
        *self.known.classes.entry(scope.hash()).or_insert(class)
    }

    /// A class as its own code sees it.
    pub(super) fn own_instance(&mut self, symbol: Symbol) -> Rc<Instance> {
        let (decl, hit) = (self.workspace.decl(symbol), Hit { symbol, env: self.cx.env.clone() });
        let env = self.filled(&hit);
        let args = match &decl.path.last.args {
            Some(_) => self.within(&hit, |this| this.template_arguments(&decl.path.last)).unwrap_or_default(),
            None => decl
                .template
                .iter()
                .map(|param| env.get(&param.name.text).cloned().unwrap_or_default())
                .collect(),
        };
        self.instance(symbol, env, args)
    }

    pub(super) fn instance(&self, symbol: Symbol, env: Env, args: Vec<Ty>) -> Rc<Instance> {
        let family = self.workspace.placed(symbol).scope.key(&self.workspace.decl(symbol).name().text);
        Rc::new(Instance { symbol, env, args, family })
    }

    /// The env of a hit, with each template parameter in its scope that has no argument standing for itself.
    pub(super) fn filled(&self, hit: &Hit) -> Env {
        let around = std::iter::successors(Some(hit.symbol), |&symbol| self.workspace.parent(symbol));
        let names =
            around.flat_map(|symbol| &self.workspace.decl(symbol).template).map(|param| &param.name.text);
        names.fold(hit.env.clone(), |env, name| {
            if env.get(name).is_some() { env } else { env.with(name, Ty::Parameter(name.clone())) }
        })
    }

    /// What `object.name` or `Type::name` stands for.
    pub(super) fn member(&mut self, owner: &Ty, name: &SmolStr, want: Want) -> Meaning {
        match owner.bare() {
            Ty::Class(class) => {
                let found = self.in_class(class, name, want);
                if !found.is_empty() {
                    return found;
                }
                let bases = self.ancestors(class);
                let outside =
                    bases.iter().find(|(base, _)| matches!(base, Ty::Outside(it) if !it.is_standard));
                match outside.filter(|_| !bases.iter().any(|(base, _)| base.is_open())) {
                    Some((base, _)) => self.member(base, name, want),
                    None => Meaning::unbound("member", String::new()),
                }
            }
            Ty::Enum(symbol) => {
                let symbols = self.seen(self.workspace.placed(*symbol).inner.key(name));
                Some(self.taken(symbols, &Env::default(), want))
                    .filter(|it| !it.is_empty())
                    .unwrap_or_else(|| Meaning::unbound("name", String::new()))
            }
            Ty::Outside(outside) => {
                let standard =
                    outside.is_standard.then(|| Extern::standard_member(&outside.qname, name)).flatten();
                let item =
                    standard.unwrap_or_else(|| Extern::supposed(&format!("{}::{name}", outside.qname)));
                // What is only supposed may be a namespace, whose types and namespaces go by their qnames too.
                let is_typed = outside.is_standard || want == Want::Any;
                let ty = is_typed.then(|| library::member(outside, owner.is_const(), name, item.kind));
                Meaning { ty, ..Meaning::outside(item) }
            }
            Ty::Foreign => Meaning {
                ty: Some(Ty::Foreign),
                ..Meaning::unbound("member", format!("{}::{name}", library::FOREIGN))
            },
            _ => Meaning::unbound("member", String::new()),
        }
    }

    /// Empty if neither it nor a base that can be read has the name.
    pub(super) fn in_class(&mut self, class: &Rc<Instance>, name: &SmolStr, want: Want) -> Meaning {
        let own = self.declared_in(class.symbol, name);
        let mut found = self.taken(own, &class.env, want);
        if !found.is_empty() {
            return found;
        }
        if self.workspace.decl(class.symbol).name().text == *name && !self.cx.is_c {
            let hits = vec![Hit { symbol: class.symbol, env: class.env.clone() }];
            return Meaning { hits, ty: Some(Ty::Class(Rc::clone(class))), ..found };
        }
        for base in self.bases(class).iter() {
            match base {
                Ty::Class(base) => found.merge(self.deeper(|this| this.in_class(base, name, want))),
                Ty::Outside(outside)
                    if outside.is_standard || outside.qname.rsplit("::").next() == Some(name) =>
                {
                    let member = self.member(base, name, want);
                    if outside.qname.rsplit("::").next() == Some(name) {
                        found.merge(Meaning {
                            ty: Some(base.clone()),
                            ..Meaning::outside(Extern::of_type(outside))
                        });
                    } else if member.unbound.is_none() {
                        found.merge(member);
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// What is declared inside the braces of a class, or of its twins for other configurations.
    pub(super) fn declared_in(&mut self, class: Symbol, name: &str) -> Vec<Symbol> {
        let (workspace, sight) = (self.workspace, self.sights[class.file.index()]);
        if !matches!(workspace.decl(class).kind, DeclKind::Class(..)) {
            return Vec::new();
        }
        let is_inside = |it: &Symbol| {
            let is_twin = sight == crate::link::Sight::Included && self.sights[it.file.index()] == sight;
            (it.file == class.file || is_twin) && !workspace.decl(*it).path.is_qualified()
        };
        let key = workspace.placed(class).inner.key(name);
        let found = Vec::from_iter(workspace.listed(key).iter().copied().filter(is_inside));
        self.listed(key);
        found
    }

    pub(super) fn bases(&mut self, class: &Instance) -> Rc<[Ty]> {
        let DeclKind::Class(_, written) = &self.workspace.decl(class.symbol).kind else {
            return Rc::default();
        };
        if written.is_empty() {
            return Rc::default();
        }
        if let Some(known) = self.known.bases.get(&(class.symbol, class.env.digest())) {
            return Rc::clone(known);
        }
        let hit = Hit { symbol: class.symbol, env: class.env.clone() };
        let bases: Rc<[Ty]> =
            self.within(&hit, |this| written.iter().map(|base| this.ty(base, "").bare().clone()).collect());
        if self.is_final() {
            self.known.bases.insert((class.symbol, class.env.digest()), Rc::clone(&bases));
        }
        bases
    }

    /// Its bases and theirs, nearest first, each with how far it is.
    pub(super) fn ancestors(&mut self, class: &Rc<Instance>) -> Vec<(Ty, u8)> {
        const MOST: usize = 64;
        let (mut found, mut next) =
            (Vec::from_iter(self.bases(class).iter().map(|base| (base.clone(), 1))), 0);
        while let Some((base, distance)) = found.get(next).filter(|_| next < MOST).cloned() {
            if let Ty::Class(base) = base {
                found.extend(self.bases(&base).iter().map(|further| (further.clone(), distance + 1)));
            }
            next += 1;
        }
        found
    }

    /// With those that it takes over from a base.
    pub(super) fn constructors(&mut self, class: &Instance) -> Vec<Hit> {
        let (workspace, mut found) = (self.workspace, Vec::new());
        for symbol in self.declared_in(class.symbol, listed::CONSTRUCTORS) {
            let hit = Hit { symbol, env: class.env.clone() };
            let DeclKind::Using(path) = &workspace.decl(symbol).kind else {
                found.push(hit);
                continue;
            };
            found.extend(self.within(&hit, |this| match this.qualifier(path) {
                Some(super::names::Qualifier::Type(Ty::Class(base))) => this.constructors(&base),
                _ => Vec::new(),
            }));
        }
        found
    }
}
