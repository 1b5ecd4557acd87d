//! Constants that merely stand for something else.

use super::Checker;
use super::names::{Entity, Found, Reached};
use super::ty::Type;
use super::unbound::Unbound;
use crate::program::{At, Opened, Program};
use crate::summary::{DeclId, DeclKind, ExprId, ExprKind, ImportId, ImportKind, Meaning, Tables, Ty, TyId};

/// How far constants that merely name one another are followed.
const MAX_ALIASES: usize = 64;
/// The words by which a function that loads a component on demand is known, as in `React.lazy`,
/// `next/dynamic`, `loadable` and `defineAsyncComponent`.
const LAZY_WORDS: [&str; 4] = ["lazy", "dynamic", "loadable", "asynccomponent"];

/// What a name stands for as a value, and then whatever that merely names, in turn.
#[derive(Default)]
pub(crate) struct Trace {
    pub entities: Vec<Entity>,
    pub reached: Reached,
    /// Why the first step that is not certain is not.
    pub unbound: Option<Unbound>,
}

/// Where one step of a trace leads.
enum Alias {
    Name(At<ExprId>, Reached),
    Found(Found),
}

impl Checker<'_> {
    pub fn follow(&mut self, expr: At<ExprId>) -> (Vec<Entity>, Reached) {
        let trace = self.trace(expr);
        (trace.entities, trace.reached)
    }

    pub fn trace(&mut self, expr: At<ExprId>) -> Trace {
        self.trace_from(Alias::Name(expr, Reached::Direct), Some(expr))
    }

    /// The trace of the default export of the module that an `import()` loads.
    pub fn trace_default(&mut self, import: At<ImportId>) -> Trace {
        let found = self.import_of(import, Some("default"));
        self.trace_from(Alias::Found(found), None)
    }

    /// The name that is all of a declaration's value, if it can hold nothing else.
    pub fn aliased(&self, decl: At<DeclId>) -> Option<At<ExprId>> {
        let summary = self.program.summary(decl.file);
        let mut init = self.fixed_value(decl)?;
        // `f.bind(this)` takes the same arguments as `f`.
        if let Some((function, 1)) = bound_function(summary, init) {
            init = function;
        }
        let is_name = match summary[init].kind {
            ExprKind::Name { .. } | ExprKind::Member { .. } | ExprKind::Index { .. } => true,
            ExprKind::Module(import) => summary[import].kind == ImportKind::Require,
            _ => false,
        };
        is_name.then_some(decl.file.at(init))
    }

    fn trace_from(&mut self, first: Alias, start: Option<At<ExprId>>) -> Trace {
        let (mut trace, mut pending) = (Trace::default(), vec![first]);
        while let Some(next) = pending.pop().filter(|_| trace.entities.len() < MAX_ALIASES) {
            let (found, step, unbound) = match next {
                Alias::Name(name, step) => {
                    let mut unbound = self.unbound(name);
                    // The name that is called is not the one that was taken.
                    if let Some(unbound) =
                        unbound.as_mut().filter(|it| it.sought.is_empty() && Some(name) != start)
                    {
                        unbound.sought =
                            self.program.summary(name.file).last_name(name.id).unwrap_or_default().into();
                    }
                    (self.find(name), step, unbound)
                }
                Alias::Found(found) => {
                    let unbound = found.unbound();
                    (found.into(), Reached::Indirect, unbound)
                }
            };
            trace.reached = trace.reached.max(found.reached).max(step);
            trace.unbound = trace.unbound.or(unbound);
            for entity in self.with_meaning(&found, Meaning::Value) {
                if !trace.entities.contains(entity) {
                    trace.entities.push(entity.clone());
                    pending.extend(if let Entity::Decl(decl) = entity { self.alias(*decl) } else { None });
                }
            }
        }
        trace
    }

    fn alias(&mut self, decl: At<DeclId>) -> Option<Alias> {
        let (declared, summary) = (&self.program[decl], self.program.summary(decl.file));
        if let Some(name) = self.aliased(decl) {
            let step = match summary[name.id].kind {
                ExprKind::Member { is_pattern: true, .. } => Reached::Destructured,
                ExprKind::Module(_) => Reached::Direct,
                _ => Reached::Aliased,
            };
            return Some(Alias::Name(name, step));
        }
        if declared.is_ambient && matches!(declared.kind, DeclKind::Variable | DeclKind::Property) {
            return self.type_query(decl.file.at(declared.annotation.as_ref()?.ty));
        }
        let value = self.fixed_value(decl)?;
        match bound_function(summary, value) {
            Some((function, _)) => Some(Alias::Name(decl.file.at(function), Reached::Indirect)),
            None => self.lazily_loaded(decl.file.at(value)),
        }
    }

    fn fixed_value(&self, decl: At<DeclId>) -> Option<ExprId> {
        let declared = &self.program[decl];
        let is_fixed =
            matches!(declared.kind, DeclKind::Variable | DeclKind::Property) && !declared.is_reassigned;
        Some(self.program.summary(decl.file).uncast(declared.init.filter(|_| is_fixed)?))
    }

    /// The `f` of `typeof f` or of `typeof import("m")["f"]`, as auto-imports are declared.
    fn type_query(&mut self, ty: At<TyId>) -> Option<Alias> {
        match self.program[ty] {
            Ty::Query(value) => Some(Alias::Name(ty.file.at(value), Reached::Aliased)),
            Ty::Indexed { object, index } if matches!(self.program[ty.file.at(object)], Ty::Query(_)) => {
                let Type::Text(name) = self.written(ty.file.at(index)) else { return None };
                let object = self.written(ty.file.at(object));
                let found = self.member(&object, &name);
                Some(Alias::Found(self.published(found, &name)))
            }
            _ => None,
        }
    }

    /// The component that `lazy(() => import("m"))` or one of its likes stands for.
    fn lazily_loaded(&mut self, value: At<ExprId>) -> Option<Alias> {
        let (summary, file) = (self.program.summary(value.file), value.file);
        let call = summary.call(value.id)?;
        let first = summary.uncast(call.args.first()?.expr);
        let loaded = match summary[first].kind {
            ExprKind::Object(options) => summary
                .members(options, "loader")
                .find_map(|loader| summary[loader].funcs.first().copied())?,
            ExprKind::Function(func) => func,
            _ => return None,
        };
        let loaded = picked_export(self.program, file.at(*self.program.results(file.at(loaded)).last()?))?;
        let callee = self.find(file.at(call.callee));
        let names = callee.entities().map(|entity| match entity {
            Entity::Extern(path) => path.qname(),
            _ => String::new(),
        });
        let mut names = names.chain([summary.path(call.callee)]).map(|name| name.to_lowercase());
        names.any(|name| LAZY_WORDS.iter().any(|word| name.contains(word))).then(|| {
            match summary[loaded].kind {
                ExprKind::Module(import) => Alias::Found(self.import_of(file.at(import), Some("default"))),
                _ => Alias::Name(file.at(loaded), Reached::Indirect),
            }
        })
    }
}

/// The `f` of `f.bind(…)`, and the number of arguments.
fn bound_function(summary: &Opened, expr: ExprId) -> Option<(ExprId, usize)> {
    let call = summary.call(expr)?;
    let ExprKind::Member { object, name, .. } = &summary[call.callee].kind else { return None };
    (name == "bind").then(|| (summary.uncast(*object), call.args.len()))
}

/// What a loader's result names: the `import()` itself, or the export that is taken from it.
fn picked_export(program: &Program<'_>, result: At<ExprId>) -> Option<ExprId> {
    let (summary, file) = (program.summary(result.file), result.file);
    let result = summary.uncast(result.id);
    let inner = match &summary[result].kind {
        ExprKind::Module(_) | ExprKind::Name { .. } | ExprKind::Member { .. } => return Some(result),
        ExprKind::Await(inner) => *inner,
        ExprKind::Object(shape) => summary[summary.members(*shape, "default").next()?].init?,
        ExprKind::Call(call) => match (&summary[call.callee].kind, &summary[call.args.first()?.expr].kind) {
            (ExprKind::Member { name, .. }, ExprKind::Function(func)) if name == "then" => {
                *program.results(file.at(*func)).last()?
            }
            (ExprKind::Member { name, object, .. }, _) if name == "catch" || name == "finally" => *object,
            _ => return None,
        },
        _ => return None,
    };
    picked_export(program, file.at(inner))
}
