//! The types of declarations, and what functions return.

use super::{Args, Checker, Question, Solution, Ty, Type};
use crate::program::At;
use crate::summary::{DeclId, DeclKind, ExprId, ExprKind, Flavor, Home, ParamForm, keyword, positional};

/// The calls that declare a type variable.
const VARIABLES: [&str; 3] = ["TypeVar", "ParamSpec", "TypeVarTuple"];

impl Checker<'_> {
    pub fn decl_type(&mut self, decl: At<DeclId>) -> Type {
        match self.program[decl].kind {
            DeclKind::Function(_) => Ty::Function(decl, None).into(),
            DeclKind::Class(_) => Ty::Class(decl, Args::default()).into(),
            DeclKind::TypeParam { .. } => Ty::Var(decl).into(),
            DeclKind::Param { .. } | DeclKind::Variable { .. } => {
                self.type_once(Question::Decl(decl), |this| this.variable_type(decl))
            }
            DeclKind::TopLevel | DeclKind::Import(_) | DeclKind::TypeAlias(_) => Type::unknown(),
        }
    }

    /// What a call of a function gives, with its type variables unsolved.
    pub(super) fn result(&mut self, function: At<DeclId>) -> Type {
        self.type_once(Question::Result(function), |this| this.infer_result(function))
    }

    /// What a value of a type variable is known to be.
    pub(super) fn bound_of(&mut self, var: At<DeclId>) -> Type {
        let program = self.program;
        let bounds: Vec<ExprId> = match program[var].kind {
            DeclKind::TypeParam { bound } => Vec::from_iter(bound),
            _ => match program[var].value().and_then(|value| program[var.file.at(value)].kind.call()) {
                Some((_, args)) => {
                    positional(args).skip(1).map(|arg| arg.value).chain(keyword(args, "bound")).collect()
                }
                None => Vec::new(),
            },
        };
        let bound: Type = bounds.into_iter().map(|bound| self.annotation(var.file.at(bound))).collect();
        let bound = bound.with(&Solution { is_complete: true, ..Solution::default() });
        if bound.parts().is_empty() { Type::unknown() } else { bound }
    }

    /// What a function's outermost decorator makes of it, if that is some object.
    pub(super) fn decorated(&mut self, function: At<DeclId>) -> Type {
        let program = self.program;
        let outermost =
            program[function].func().and_then(|func| program[function.file.at(func)].decorators.first());
        let Some(outermost) = outermost else { return Type::default() };
        let decorator = self.type_of(function.file.at(outermost.value));
        let made = self.call_with(&decorator, &[Ty::Function(function, None).into()]);
        made.map(|part| if matches!(part, Ty::Instance(..)) { part.clone().into() } else { Type::unknown() })
    }

    pub(super) fn is_type_var(&self, decl: At<DeclId>) -> bool {
        let program = self.program;
        let call = program[decl].value().and_then(|value| program[decl.file.at(value)].kind.call());
        call.and_then(|(callee, _)| program[decl.file.at(callee)].kind.name())
            .is_some_and(|it| VARIABLES.contains(&it.as_str()))
    }

    /// The class that a declaration stands in, however deeply.
    pub(super) fn class_around(&self, decl: At<DeclId>) -> Option<At<DeclId>> {
        let outer = |&decl: &At<DeclId>| {
            (decl.id != DeclId::TOP_LEVEL).then(|| decl.file.at(self.program[decl].parent))
        };
        std::iter::successors(outer(&decl), outer).find(|&outer| self.program[outer].class().is_some())
    }

    /// An annotation that belongs to a declaration, in whose class `Self` is.
    pub(super) fn annotation_in(&mut self, decl: At<DeclId>, annotation: ExprId) -> Type {
        let receiver = self.class_around(decl).map(|class| Ty::This { class, is_class: false });
        self.annotation(decl.file.at(annotation)).with(&Solution { receiver, ..Solution::default() })
    }

    fn variable_type(&mut self, decl: At<DeclId>) -> Type {
        let row = &self.program[decl];
        let declared = row.annotation.map(|annotation| self.annotation_in(decl, annotation));
        let declared = declared.filter(|declared| !declared.parts().is_empty());
        match row.kind {
            DeclKind::Param { is_receiver: true, .. } => self.receiver_type(decl, declared),
            DeclKind::Param { form: ParamForm::Rest, .. } => {
                self.built_in("tuple", [declared.unwrap_or_else(Type::unknown)])
            }
            DeclKind::Param { form: ParamForm::RestKeywords, .. } => {
                let key = self.built_in("str", []);
                self.built_in("dict", [key, declared.unwrap_or_else(Type::unknown)])
            }
            DeclKind::Param { default, .. } => {
                declared.or_else(|| self.implied_type(decl)).unwrap_or_else(|| {
                    let default =
                        default.map(|default| self.type_of(decl.file.at(default))).unwrap_or_default();
                    // Where a default is a class or a function, callers are there to pass another.
                    default
                        .map(
                            |it| {
                                if matches!(it, Ty::Instance(..)) {
                                    it.clone().into()
                                } else {
                                    Type::default()
                                }
                            },
                        )
                        .or(&Type::unknown())
                })
            }
            _ if self.is_type_var(decl) => Ty::Var(decl).into(),
            DeclKind::Variable { value, home } => {
                let value = value.filter(|_| declared.is_none() || home == Home::Local);
                let assigned = value.map(|value| self.type_of(decl.file.at(value)));
                // What a local is given is more exact than its annotation, unless it lacks type arguments.
                let is_exact = |ty: &Type| {
                    ty.parts().iter().all(|it| matches!(it, Ty::Instance(_, args) if args.is_empty()))
                };
                match (declared, assigned) {
                    (Some(_), Some(assigned)) if assigned.is_known() && is_exact(&assigned) => assigned,
                    (declared, assigned) => declared.or(assigned).unwrap_or_else(Type::unknown),
                }
            }
            _ => Type::unknown(),
        }
    }

    fn receiver_type(&mut self, param: At<DeclId>, declared: Option<Type>) -> Type {
        let (program, Some(class)) = (self.program, self.class_around(param)) else { return Type::unknown() };
        let method = program[param.file.at(program[param].parent)].func();
        let is_class = method.is_some_and(|func| program[param.file.at(func)].flavor == Flavor::ClassMethod);
        // A mixin says so which class it is used in.
        let is_other =
            |ty: &Type| ty.parts().iter().all(|part| part.declaration().is_some_and(|it| it != class));
        declared.filter(is_other).unwrap_or_else(|| Ty::This { class, is_class }.into())
    }

    /// The type of a parameter without an annotation: that of its fixture, or the one that it has in the
    /// overridden method.
    fn implied_type(&mut self, param: At<DeclId>) -> Option<Type> {
        if let Some(fixture) = self.fixture_type(param) {
            return Some(fixture);
        }
        let program = self.program;
        let function = param.file.at(program[param].parent);
        let func = &program[param.file.at(program[function].func()?)];
        if !func.is_method || program[function].name == "__init__" || !func.params.contains(&param.id) {
            return None;
        }
        let overridden =
            self.inherited(self.class_around(function)?, &program[function].name).decls().next()?;
        let params = program[overridden.file.at(program[overridden].func()?)].params.iter();
        let same =
            params.map(|&it| overridden.file.at(it)).find(|&it| program[it].name == program[param].name)?;
        let annotation = program[same].annotation?;
        Some(
            self.annotation_in(same, annotation).with(&Solution { is_complete: true, ..Solution::default() }),
        )
    }

    fn infer_result(&mut self, function: At<DeclId>) -> Type {
        let program = self.program;
        let Some(id) = program[function].func().map(|func| function.file.at(func)) else {
            return Type::unknown();
        };
        let func = &program[id];
        let declared = func.returns.map(|returns| self.annotation_in(function, returns));
        let mut result = declared.or_else(|| self.stubbed_result(function)).unwrap_or_else(|| {
            let results: Type =
                program.results(id).iter().map(|&result| self.type_of(function.file.at(result))).collect();
            match (func.is_generator, func.is_async) {
                (true, false) => self.standard_instance("typing", "Generator", [results.bounded()]),
                (true, true) => self.standard_instance("typing", "AsyncGenerator", [results.bounded()]),
                // One that returns nothing may be there to be overridden.
                _ if program
                    .results(id)
                    .iter()
                    .all(|&it| matches!(program[function.file.at(it)].kind, ExprKind::None)) =>
                {
                    Type::unknown()
                }
                _ => results.bounded(),
            }
        });
        if func.is_context_manager {
            let class =
                if func.is_async { "_AsyncGeneratorContextManager" } else { "_GeneratorContextManager" };
            let element = self.element(&result, func.is_async);
            result = self.standard_instance("contextlib", class, [element]);
        } else if func.is_async && !func.is_generator {
            result =
                self.standard_instance("typing", "Coroutine", [Type::unknown(), Type::unknown(), result]);
        }
        result
    }

    /// What the stub beside a file says that one of its functions returns.
    fn stubbed_result(&mut self, function: At<DeclId>) -> Option<Type> {
        let program = self.program;
        let stub = program
            .files(program.module_of(function.file, 0)?)
            .nth(1)
            .filter(|&stub| stub != function.file)?;
        let mut names = program[function].path().split('.');
        let mut twin = self.global(stub, &names.next()?.into())?.decls().next()?;
        for name in names {
            twin = *self
                .class_decls(program.member(twin.file.at(program[twin].class()?), name)?, false)
                .first()?;
        }
        let returns = program[twin.file.at(program[twin].func()?)].returns?;
        Some(self.annotation_in(twin, returns))
    }
}
