//! What calls give: overloads, type variables, and the functions that the language treats apart.

use smol_str::SmolStr;

use super::{Args, Checker, Solution, Ty, Type, Via};
use crate::program::At;
use crate::standard::BUILTINS;
use crate::summary::{Arg, DeclId, DeclKind, ExprId, ExprKind, Flavor, ParamForm, argument};

/// How deeply the arguments of two types are compared, and how many objects a call is handed on through.
const MAX_STEPS: usize = 4;

/// The arguments of a call. Their types are worked out only if they are needed.
#[derive(Clone, Copy)]
pub(super) enum Given<'a> {
    Written(At<&'a [Arg]>),
    Types(&'a [Type]),
}

#[derive(Clone)]
enum Value {
    Written(At<ExprId>),
    Type(Type),
}

/// A function's parameters, each with an argument that fills it.
struct Filled {
    pairs: Vec<(At<DeclId>, Value)>,
    /// The arguments are as many as the function takes, and their keywords are its own.
    fits: bool,
}

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: At<ExprId>, call: At<ExprId>) -> Type {
        let args = self.program[call].kind.call().map_or(&[][..], |(_, args)| args);
        let callee = self.type_of(callee);
        callee.map(|part| {
            let special = self.special_call(part, call.file.at(args));
            special.unwrap_or_else(|| self.call_part(part, Given::Written(call.file.at(args)), 0))
        })
    }

    pub(super) fn call_with(&mut self, callee: &Type, args: &[Type]) -> Type {
        callee.map(|part| self.call_part(part, Given::Types(args), 0))
    }

    /// With no arguments given, it is a property that is read.
    pub(super) fn call_function(
        &mut self,
        function: At<DeclId>,
        via: Option<&Via>,
        given: Option<Given<'_>>,
    ) -> Type {
        let given = given.unwrap_or(Given::Types(&[]));
        let (function, filled) = self.choose(function, via, given);
        let result = self.result(function);
        let mut solution = via.map(|via| self.solution_via(via)).unwrap_or_default();
        let mut open = Vec::new();
        result.add_vars(&mut open);
        open.retain(|var| solution.vars.iter().all(|(known, _)| known != var));
        if !open.is_empty() {
            self.solve(&filled, &open, &mut solution);
        }
        solution.is_complete = true;
        result.with(&solution)
    }

    fn call_part(&mut self, callee: &Ty, given: Given<'_>, steps: usize) -> Type {
        match callee {
            Ty::None => Type::default(),
            Ty::Function(function, via) => self.call_function(*function, via.as_deref(), Some(given)),
            Ty::Class(class, args) => self.construct(*class, args, given),
            Ty::This { is_class: true, .. } | Ty::ClassOf(_) => callee.instance(),
            Ty::Callable(result) => result.clone(),
            Ty::Lambda(lambda) => match self.program[*lambda].kind {
                ExprKind::Lambda { result, .. } => self.type_of(lambda.file.at(result)),
                _ => Type::unknown(),
            },
            Ty::Extern { path, .. } if self.installed_classes(path).is_some() => callee.instance(),
            Ty::Extern { path, .. } => Self::made(path),
            Ty::Rows(model, Some(method)) => Self::call_rows(*model, method),
            Ty::Instance(..) | Ty::This { .. } | Ty::Made(_) if steps < MAX_STEPS => {
                let found = self.member(&callee.clone().into(), &"__call__".into(), false);
                let method = if found.is_empty() { Type::unknown() } else { self.type_of_found(&found) };
                method.map(|method| self.call_part(method, given, steps + 1))
            }
            _ => Type::unknown(),
        }
    }

    fn special_call(&mut self, callee: &Ty, args: At<&[Arg]>) -> Option<Type> {
        let (Ty::Function(decl, _) | Ty::Class(decl, _)) = callee else { return None };
        let nth = |position| argument(args.id, position, "").map(|arg| args.file.at(arg));
        Some(match self.standard_name(*decl)? {
            (BUILTINS, "type") if args.id.len() == 1 => self.type_of(nth(0)?).map(Ty::class),
            (BUILTINS, "type" | "super") | ("collections", "namedtuple") => Type::unknown(),
            ("typing" | "typing_extensions", "cast") => self.annotation(nth(0)?),
            ("typing" | "typing_extensions", "NewType") => Ty::Callable(self.annotation(nth(1)?)).into(),
            ("functools", "partial") => {
                let function = self.type_of(nth(0)?);
                Ty::Callable(self.call_with(&function, &[])).into()
            }
            _ => return None,
        })
    }

    fn construct(&mut self, class: At<DeclId>, args: &Args, given: Given<'_>) -> Type {
        let params = self.bases(class).params.clone();
        if !args.is_empty() || params.is_empty() {
            return Ty::Instance(class, args.clone()).into();
        }
        let own = Ty::Instance(class, params.iter().map(|&var| Ty::Var(var).into()).collect());
        let mut solution = Solution { is_complete: true, ..Solution::default() };
        for name in ["__init__", "__new__"] {
            let found = self.member(&own.clone().into(), &name.into(), false);
            let Some((function, via)) =
                found.decls().next().zip(found.hits.first().and_then(|it| it.via.clone()))
            else {
                continue;
            };
            let (function, mut filled) = self.choose(function, Some(&via), given);
            filled.pairs.retain(|(param, _)| !self.is_receiver(*param));
            if name == "__new__"
                && self
                    .result(function)
                    .parts()
                    .iter()
                    .any(|it| matches!(it, Ty::Instance(made, _) if *made == class))
            {
                return self.call_function(function, Some(&via), Some(given));
            }
            // The constructor of a base speaks of that base's parameters.
            let inherited = self.solution(via.owner.0, &via.owner.1);
            for (param, value) in &filled.pairs {
                let Some(annotation) = self.program[*param].annotation else { continue };
                let (wanted, actual) =
                    (self.annotation(param.file.at(annotation)).with(&inherited), self.value_type(value));
                self.unify(&wanted, &actual, &params, &mut solution, 0);
            }
        }
        Type::from(own).with(&solution)
    }

    /// The first overload that fits the arguments, or else the function itself.
    fn choose(&mut self, function: At<DeclId>, via: Option<&Via>, given: Given<'_>) -> (At<DeclId>, Filled) {
        let program = self.program;
        let func = program[function].func().map(|func| &program[function.file.at(func)]);
        let earlier =
            func.into_iter().filter(|func| func.flavor != Flavor::Setter).flat_map(|func| &func.earlier);
        for overload in earlier.map(|&overload| function.file.at(overload)) {
            let filled = self.fill(overload, via, given);
            if filled.fits && filled.pairs.iter().all(|(param, value)| self.may_take(*param, value)) {
                return (overload, filled);
            }
        }
        (function, self.fill(function, via, given))
    }

    fn fill(&self, function: At<DeclId>, via: Option<&Via>, given: Given<'_>) -> Filled {
        let (program, file) = (self.program, function.file);
        let Some(func) = program[function].func().map(|func| &program[file.at(func)]) else {
            return Filled { pairs: Vec::new(), fits: false };
        };
        let is_bound = |via: &&Via| {
            func.flavor != Flavor::Static && (!via.receiver.is_class() || func.flavor != Flavor::Plain)
        };
        let mut values: Vec<(Option<&SmolStr>, Value)> = Vec::new();
        values.extend(via.filter(is_bound).map(|via| (None, Value::Type(via.receiver.clone().into()))));
        let mut is_open = false;
        match given {
            Given::Types(types) => values.extend(types.iter().map(|ty| (None, Value::Type(ty.clone())))),
            Given::Written(args) => {
                is_open = args.id.iter().any(|arg| arg.is_spread);
                let plain = args.id.iter().filter(|arg| !arg.is_spread);
                values
                    .extend(plain.map(|arg| (arg.keyword.as_ref(), Value::Written(args.file.at(arg.value)))));
            }
        }
        let params = || func.params.iter().map(|&param| file.at(param));
        let form = |param: At<DeclId>| {
            if let DeclKind::Param { form, .. } = program[param].kind { form } else { ParamForm::Plain }
        };
        let of_form = |wanted| params().filter(move |&param| form(param) == wanted);
        let (mut filled, mut places) = (Filled { pairs: Vec::new(), fits: true }, of_form(ParamForm::Plain));
        for (keyword, value) in values {
            let param = match keyword {
                Some(keyword) => params()
                    .find(|&it| program[it].name == *keyword)
                    .or_else(|| of_form(ParamForm::RestKeywords).next()),
                None => places.next().or_else(|| of_form(ParamForm::Rest).next()),
            };
            filled.fits &= param.is_some();
            filled.pairs.extend(param.map(|param| (param, value)));
        }
        let is_required = |&param: &At<DeclId>| {
            matches!(
                program[param].kind,
                DeclKind::Param { form: ParamForm::Plain | ParamForm::KeywordOnly, default: None, .. }
            )
        };
        filled.fits &= is_open
            || params().filter(is_required).all(|param| filled.pairs.iter().any(|pair| pair.0 == param));
        filled
    }

    /// Whether an argument is not known to be of another type than a parameter's.
    fn may_take(&mut self, param: At<DeclId>, value: &Value) -> bool {
        let Some(annotation) = self.program[param].annotation else { return true };
        let wanted = self.annotation(param.file.at(annotation));
        let text = match value {
            Value::Written(expr) => match &self.program[*expr].kind {
                ExprKind::String(text) => Some(text.as_str()),
                ExprKind::Bool(flag) => Some(if *flag { "True" } else { "False" }),
                _ => None,
            },
            Value::Type(_) => None,
        };
        let actual = self.value_type(value);
        wanted.parts().iter().any(|wanted| match wanted {
            Ty::Text(wanted) => text.map_or(!actual.is_known(), |text| text == wanted),
            _ => actual.parts().iter().any(|actual| self.may_be(actual, wanted)) || actual.parts().is_empty(),
        })
    }

    fn may_be(&mut self, actual: &Ty, wanted: &Ty) -> bool {
        let is_instance = |ty: &Ty| {
            matches!(ty, Ty::Instance(..) | Ty::This { is_class: false, .. } | Ty::Tuple(_) | Ty::Text(_))
        };
        match (actual, wanted) {
            (Ty::None, Ty::None) => true,
            (Ty::None, Ty::Instance(..) | Ty::Tuple(_) | Ty::Callable(_)) => self.is_subclass(actual, wanted),
            (_, Ty::None) => false,
            (_, Ty::Instance(class, _)) if is_instance(actual) => {
                let name = actual.declaration().and_then(|it| self.standard_name(it));
                let (is_slice, is_number) =
                    (name == Some((BUILTINS, "slice")), name == Some((BUILTINS, "int")));
                let is_structural = self.form(*class) == crate::summary::ClassForm::Protocol && !is_slice;
                let is_widened = is_number && self.standard_name(*class) == Some((BUILTINS, "float"));
                let has_unknown_base =
                    actual.declaration().is_some_and(|it| self.bases(it).order.contains(&Ty::Unknown));
                is_structural || is_widened || has_unknown_base || self.is_subclass(actual, wanted)
            }
            (_, Ty::Tuple(_)) if is_instance(actual) => self.is_subclass(actual, wanted),
            _ => true,
        }
    }

    fn solve(&mut self, filled: &Filled, open: &[At<DeclId>], solution: &mut Solution) {
        for (param, value) in &filled.pairs {
            let Some(annotation) = self.program[*param].annotation else { continue };
            let (wanted, mut vars) = (self.annotation(param.file.at(annotation)), Vec::new());
            wanted.add_vars(&mut vars);
            if vars.iter().any(|var| open.contains(var)) {
                let actual = self.value_type(value);
                self.unify(&wanted, &actual, open, solution, 0);
            }
        }
    }

    fn unify(
        &mut self,
        wanted: &Type,
        actual: &Type,
        open: &[At<DeclId>],
        solution: &mut Solution,
        steps: usize,
    ) {
        if steps > MAX_STEPS {
            return;
        }
        let may_be_none = wanted.parts().contains(&Ty::None);
        let actual = actual
            .map(|part| if may_be_none && *part == Ty::None { Type::default() } else { part.clone().into() });
        for part in wanted.parts() {
            let pairs: Vec<(Type, Type)> = match part {
                Ty::Var(var) | Ty::ClassOf(var) if open.contains(var) => {
                    let solved =
                        if matches!(part, Ty::Var(_)) { actual.clone() } else { actual.map(Ty::instance) };
                    match solution.vars.iter_mut().find(|(known, _)| known == var) {
                        Some((_, known)) => *known = known.or(&solved),
                        None => solution.vars.push((*var, solved)),
                    }
                    continue;
                }
                Ty::Callable(result) => vec![(result.clone(), self.call_with(&actual, &[]))],
                Ty::Tuple(elements) => {
                    let given = actual
                        .parts()
                        .iter()
                        .filter_map(|it| if let Ty::Tuple(given) = it { Some(given) } else { None });
                    given.flat_map(|given| elements.iter().cloned().zip(given.iter().cloned())).collect()
                }
                Ty::Instance(class, args) if !args.is_empty() => {
                    let given: Vec<Args> =
                        actual.parts().iter().filter_map(|it| self.arguments_for(it, *class)).collect();
                    given.iter().flat_map(|given| args.iter().cloned().zip(given.iter().cloned())).collect()
                }
                _ => continue,
            };
            pairs.iter().for_each(|(wanted, actual)| self.unify(wanted, actual, open, solution, steps + 1));
        }
    }

    /// The type arguments with which a value is of a class, or of one of the commonest protocols.
    fn arguments_for(&mut self, value: &Ty, class: At<DeclId>) -> Option<Args> {
        if let Some(args) = self.as_base(value, class) {
            return Some(args);
        } else if matches!(value, Ty::Unknown | Ty::Missing(_) | Ty::Made(_) | Ty::Extern { .. }) {
            return Some([Type::unknown(), Type::unknown()].into());
        }
        let single = match self.standard_name(class)?.1 {
            "Iterable" | "Reversible" | "SupportsLenAndGetItem" => self.element(&value.clone().into(), false),
            "Iterator" | "SupportsNext" => self.call_method(value, "__next__", &[]),
            "SupportsIter" => self.call_method(value, "__iter__", &[]),
            "AbstractContextManager" => self.call_method(value, "__enter__", &[]),
            "SupportsKeysAndGetItem" => {
                let mapping = self.standard_class("typing", "Mapping")?;
                return self.as_base(value, mapping);
            }
            _ => return None,
        };
        Some([single].into())
    }

    fn value_type(&mut self, value: &Value) -> Type {
        match value {
            Value::Written(expr) => self.type_of(*expr),
            Value::Type(ty) => ty.clone(),
        }
    }

    fn is_receiver(&self, param: At<DeclId>) -> bool {
        matches!(self.program[param].kind, DeclKind::Param { is_receiver: true, .. })
    }
}
