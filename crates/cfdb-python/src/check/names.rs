//! What a name holds where it is used.

use std::rc::Rc;

use smol_str::SmolStr;

use super::{Answer, Cause, Checker, Found, Hit, Question, Target, Ty, Type};
use crate::program::At;
use crate::standard::BUILTINS;
use crate::summary::{DeclId, DeclKind, ExprId, ExprKind, Flow, FlowId, Home, SymbolId};

/// What every module or class has without declaring it.
#[rustfmt::skip]
const IMPLICIT: &[&str] = &[
    "__name__", "__file__", "__doc__", "__package__", "__path__", "__spec__", "__loader__", "__dict__", "__debug__",
    "__annotations__", "__builtins__", "__class__", "__module__", "__qualname__", "__all__", "reveal_type",
];

/// How many aliases are followed for one name.
const MAX_ALIASES: usize = 32;

/// What reaches a point of the code.
#[derive(Default)]
pub(super) struct Reaching {
    pub found: Found,
    /// On some way there, the module has not bound the name.
    pub may_be_builtin: bool,
    /// The tests that stand between it and some of its assignments.
    tests: Vec<At<FlowId>>,
    /// The packages whose star imports may give it.
    pub suppliers: Found,
}

impl Checker<'_> {
    /// What a name or a member stands for. Any other expression stands for nothing.
    pub fn find(&mut self, expr: At<ExprId>) -> Rc<Found> {
        match self.once(Question::Find(expr), &|this| Answer::Found(Rc::new(this.find_anew(expr)))) {
            // A value that only a cycle gives has no type, which inside the cycle is yet to be found.
            Ok(Some(Answer::Found(found)))
                if self.depth == 0 && found.is_empty() && self.program[expr].kind.name().is_some() =>
            {
                Rc::new(Found::unbound(Cause::Member, ""))
            }
            Ok(Some(Answer::Found(found))) => found,
            Ok(_) => Rc::default(),
            Err(()) => Rc::new(Found::unbound(Cause::Member, "")),
        }
    }

    /// As [`Self::find`], with all that the variables among its hits are merely other names of.
    pub fn follow(&mut self, expr: At<ExprId>) -> Rc<Found> {
        let (mut found, mut at) = (self.find(expr), 0);
        while let Some(hit) = found.hits.get(at).filter(|_| at < MAX_ALIASES) {
            if let Target::Decl(decl) = hit.target
                && let Some(original) = self.aliased(decl)
            {
                let original = self.find(original);
                // What is not known of the original is doubted where the alias is made.
                Rc::make_mut(&mut found).add(&Found { hits: original.hits.clone(), unbound: None });
            }
            at += 1;
        }
        found
    }

    /// The name or member that a variable is given, unless it is an attribute of an instance.
    pub fn aliased(&self, decl: At<DeclId>) -> Option<At<ExprId>> {
        let program = self.program;
        let value = program[decl].value().filter(|_| program[decl].home() != Some(Home::Instance))?;
        program[decl.file.at(value)].kind.name().map(|_| decl.file.at(value))
    }

    pub(super) fn name_type(&mut self, name: At<ExprId>) -> Type {
        let ExprKind::Name { name: text, symbol, flow } = &self.program[name].kind else {
            return Type::unknown();
        };
        let reaching = self.reaching(name.file.at(*flow), text, false);
        if reaching.tests.is_empty() {
            let found = self.find(name);
            return self.type_of_found(&found);
        }
        let foreign = symbol.map(|symbol| self.foreign(name.file.at(symbol))).unwrap_or_default();
        let rest = self.type_of_found(&foreign);
        self.type_of_reaching(&reaching, text, &Type::default()).or(&rest)
    }

    /// The type of a path such as `self.a`, which is `plain` where no test has narrowed it.
    pub(super) fn narrowed_path(&mut self, flow: At<FlowId>, plain: &Type) -> Type {
        let name = SmolStr::default();
        let reaching = self.reaching(flow, &name, false);
        self.type_of_reaching(&reaching, &name, plain)
    }

    pub(super) fn type_of_found(&mut self, found: &Found) -> Type {
        let known: Type = found.hits.iter().map(|hit| self.type_of_hit(hit)).collect();
        match &found.unbound {
            Some(unbound) if unbound.cause == Cause::Name && !unbound.sought.is_empty() => {
                known.or(&Ty::Missing(unbound.sought.clone()).into())
            }
            Some(_) if found.hits.iter().any(|hit| matches!(hit.target, Target::Extern(_))) => known,
            Some(_) if found.hits.iter().all(|hit| self.is_of_protocol(hit)) && !found.hits.is_empty() => {
                known
            }
            Some(_) => known.or(&Type::unknown()),
            None => known,
        }
    }

    /// The declarations that reach a point. Unless it `passes_tests`, the walk ends at each test for a class.
    pub(super) fn reaching(&mut self, flow: At<FlowId>, name: &SmolStr, passes_tests: bool) -> Reaching {
        let (program, file) = (self.program, flow.file);
        let (mut reaching, mut pending, mut seen) = (Reaching::default(), vec![flow.id], Vec::new());
        while let Some(next) = pending.pop() {
            match &program[file.at(next)] {
                Flow::Unset => reaching.may_be_builtin |= name.is_empty(),
                Flow::Builtin => reaching.may_be_builtin = true,
                Flow::Decl(decl) => reaching.found.add(&self.declared(file.at(*decl))),
                _ if seen.contains(&next) => {}
                Flow::Either(flows) => {
                    seen.push(next);
                    pending.extend(flows.iter().rev());
                }
                Flow::Outer(of) => pending.push(*of),
                Flow::Narrowed { of, .. } if passes_tests => pending.push(*of),
                Flow::Narrowed { .. } => reaching.tests.push(file.at(next)),
                Flow::Star { import, otherwise } => {
                    seen.push(next);
                    match self.starred(file.at(*import), name) {
                        Ok(found) => reaching.found.add(&found),
                        Err(suppliers) => {
                            reaching.suppliers.add(&suppliers);
                            pending.push(*otherwise);
                        }
                    }
                }
            }
        }
        reaching
    }

    /// What inner functions bind a symbol to.
    pub(super) fn foreign(&mut self, symbol: At<SymbolId>) -> Found {
        let (program, mut found) = (self.program, Found::default());
        for decl in program[symbol].foreign.iter().map(|&decl| symbol.file.at(decl)) {
            if program[decl].home() != Some(Home::Instance) {
                found.add(&self.declared(decl));
            }
        }
        found
    }

    pub(super) fn builtin(&mut self, name: &str) -> Option<Rc<Found>> {
        let builtins = self.program.linked.standard(BUILTINS)?;
        // The stub's own imports and helpers are no built-ins.
        let is_private = name.starts_with('_') && !name.ends_with("__");
        self.global(builtins, &name.into())
            .filter(|it| !is_private && it.decls().any(|decl| decl.file == builtins))
    }

    pub(super) fn implicit(&mut self, name: &str) -> Option<Found> {
        let ty = match name {
            "__name__" | "__file__" | "__doc__" | "__package__" | "__module__" | "__qualname__" => {
                self.built_in("str", [])
            }
            "__dict__" => self.built_in("dict", []),
            _ => Type::unknown(),
        };
        IMPLICIT.contains(&name).then(|| Found::typed(Target::Nameless, ty))
    }

    fn declared(&mut self, decl: At<DeclId>) -> Found {
        match self.program[decl].kind {
            DeclKind::Import(import) => self.imported(decl.file.at(import), false),
            _ => Found::of(Target::Decl(decl)),
        }
    }

    fn find_anew(&mut self, expr: At<ExprId>) -> Found {
        let at = |id| expr.file.at(id);
        match &self.program[expr].kind {
            ExprKind::Name { name, symbol, flow } => self.find_name(expr.file.at(*flow), name, *symbol),
            ExprKind::Target(decl) => Found::of(Target::Decl(expr.file.at(*decl))),
            ExprKind::Attribute { object, name, is_stored, .. } => {
                self.member_of(at(*object), name, *is_stored)
            }
            ExprKind::Reflected(it) if !it.is_computed => self.member_of(at(it.object), &it.name, false),
            _ => Found::default(),
        }
    }

    fn find_name(&mut self, flow: At<FlowId>, name: &SmolStr, symbol: Option<SymbolId>) -> Found {
        let Reaching { mut found, may_be_builtin, suppliers, .. } = self.reaching(flow, name, true);
        symbol.into_iter().for_each(|symbol| found.add(&self.foreign(flow.file.at(symbol))));
        if may_be_builtin && let Some(builtin) = self.builtin(name) {
            found.add(&builtin);
        }
        if !found.is_empty() {
            return found;
        } else if !may_be_builtin {
            // A local that no assignment reaches.
            return Found::typed(Target::Nameless, Ty::Unknown);
        }
        // An import of its own submodule gives a package that name.
        let package = self.program.module_of(flow.file, 0);
        let child = package.and_then(|package| self.program.child(package, name));
        (self.implicit(name).or(child.map(|child| Found::of(Target::Module(child)))))
            .unwrap_or_else(|| if suppliers.is_empty() { Found::unbound(Cause::Name, "") } else { suppliers })
    }

    fn type_of_reaching(&mut self, reaching: &Reaching, name: &SmolStr, plain: &Type) -> Type {
        let mut types = vec![self.type_of_found(&reaching.found)];
        types.extend(reaching.may_be_builtin.then(|| plain.clone()));
        for &test in &reaching.tests {
            let Flow::Narrowed { of, class, is_instance } = self.program[test] else { continue };
            types.push(self.type_once(Question::Narrowed(test), |this| {
                let before = this.reaching(test.file.at(of), name, false);
                let (before, classes) =
                    (this.type_of_reaching(&before, name, plain), this.instances(test.file.at(class)));
                this.narrow(&before, &classes, is_instance)
            }));
        }
        types.into_iter().collect()
    }

    /// What is left of a type that has passed or failed `isinstance`.
    fn narrow(&mut self, before: &Type, classes: &Type, is_instance: bool) -> Type {
        let mut kept = Vec::new();
        for part in before.parts() {
            let is_among = classes.parts().iter().any(|class| self.is_subclass(part, class));
            if is_among == is_instance {
                kept.push(part.clone().into());
            } else if is_instance {
                let is_open = part.declaration().is_none() && *part != Ty::None;
                let narrower =
                    classes.parts().iter().filter(|class| is_open || self.is_subclass(class, part));
                kept.extend(narrower.cloned().map(Type::from));
            }
        }
        match kept.is_empty() && !before.parts().is_empty() {
            // It may be of a class that derives from both.
            true if is_instance => classes.clone(),
            true => before.clone(),
            false => kept.into_iter().collect(),
        }
    }

    pub(super) fn hit(target: Target) -> Hit {
        Hit { target, via: None, ty: None }
    }
}
