//! Signatures: which overload a call picks, and what its type parameters become.

use super::Checker;
use super::ty::{Env, Type};
use crate::program::{At, FileId, PRELUDE};
use crate::standard::{Extern, Returned};
use crate::summary::{
    Call, CallKind, DeclId, DeclKind, ExprId, ExprKind, FuncId, LiteralKind, Receiver, ShapeId, Tables,
};

/// How deeply a parameter's type is matched against an argument's.
const MAX_UNIFY_DEPTH: u32 = 4;

#[derive(Clone)]
pub(super) struct Signature {
    /// A class with no constructor has none.
    pub func: Option<At<FuncId>>,
    pub env: Env,
    /// The class or function that `new` makes an instance of.
    pub class: Option<At<DeclId>>,
}

/// The type parameters of one call, each with what it is known to be.
pub(super) type Inference = Vec<(At<DeclId>, Type)>;

impl Checker<'_> {
    pub fn is_callable(&mut self, ty: &Type) -> bool {
        !self.signatures(ty, false).is_empty()
    }

    pub(super) fn call_type(&mut self, expr: At<ExprId>, call: &Call) -> Type {
        let (program, file) = (self.program, expr.file);
        if call.kind == CallKind::Jsx {
            return Type::Unknown;
        }
        if let ExprKind::Member { object, name, .. } = &program[file.at(call.callee)].kind
            && matches!(name.as_str(), "bind" | "call" | "apply")
        {
            let function = self.type_of(file.at(*object));
            if let Some(last) = self.signatures(&function, false).last() {
                return if name == "bind" { function } else { self.return_type(last) };
            }
        }
        let callee = self.type_of(file.at(call.callee));
        let by_path = match callee.parts().iter().find(|part| part.is_declared_path()).unwrap_or(&callee) {
            Type::Extern(class, None) if call.kind == CallKind::New => Type::Extern(
                class.clone(),
                Some(call.type_args.iter().map(|&arg| self.written(file.at(arg))).collect()),
            ),
            Type::Extern(function, _) => self
                .standard_result(file, call, function)
                .unwrap_or_else(|| Type::Made(function.clone(), expr)),
            _ => Type::Unknown,
        };
        let Some(signature) = self.pick(file, call, &callee) else { return by_path };
        let result = self.return_type(&signature);
        let inference = self.inference(file, call, &signature, call.args.len());
        let env = self.settle(inference);
        let result = self.substitute(&result, &env);
        if by_path.is_declared_path() { Type::join([by_path, result]) } else { result }
    }

    /// What a standard function returns that the prelude does not declare.
    fn standard_result(&mut self, file: FileId, call: &Call, function: &Extern) -> Option<Type> {
        let first = call.args.first().and_then(|first| self.program[file.at(first.expr)].literal());
        let returned = function.returned(first.map(|(_, text)| text))?;
        Some(match (returned, call.type_args.first()) {
            (Returned::Instance("HTMLElement"), Some(&element)) => self.written(file.at(element)),
            _ => self.returned_type(returned, function),
        })
    }

    fn returned_type(&self, returned: Returned, function: &Extern) -> Type {
        match returned {
            Returned::Text => Type::Primitive("string".into()),
            Returned::Number => Type::Primitive("number".into()),
            Returned::Instance(class) => Type::Extern(Extern::global(class), Some(Default::default())),
            Returned::Own(class) => {
                Type::Extern(Extern::new(&function.package, class), Some(Default::default()))
            }
            Returned::ArrayOf(element) => self.builtin("Array", self.returned_type(*element, function)),
            Returned::PromiseOf(value) => self.builtin("Promise", self.returned_type(*value, function)),
            Returned::Any => Type::Unknown,
        }
    }

    /// The type that a call of a type guard shows its argument to have.
    pub(super) fn guarded_type(&mut self, file: FileId, call: &Call) -> Type {
        let callee = self.type_of(file.at(call.callee));
        let Some(signature) = self.pick(file, call, &callee) else { return Type::Unknown };
        let guarded = signature.func.and_then(|func| Some(func.file.at(self.program[func].guards?)));
        let Some(guarded) = guarded.map(|guarded| self.written(guarded)) else { return Type::Unknown };
        let inference = self.inference(file, call, &signature, call.args.len());
        let env = signature.env.then(&self.settle(inference));
        self.substitute(&guarded, &env)
    }

    /// The type that a call expects of one argument, as far as the other arguments tell.
    pub(super) fn expected_argument(&mut self, expr: At<ExprId>, position: usize) -> Type {
        let Some(call) = self.program.summary(expr.file).call(expr.id) else { return Type::Unknown };
        let callee = match self.program[expr.file.at(call.callee)].kind {
            ExprKind::Super(receiver) => self.base_of(expr.file, receiver),
            _ => Some(expr.file.at(call.callee)),
        };
        let callee = callee.map(|callee| self.type_of(callee)).unwrap_or_default();
        let Some(signature) = self.pick(expr.file, call, &callee) else { return Type::Unknown };
        let mut inference = self.inference(expr.file, call, &signature, position);
        if inference.iter().any(|(_, ty)| ty.is_unknown()) {
            let (result, expected) = (self.return_type(&signature), self.expected(expr));
            self.unify(&result, &expected, &mut inference, 0);
        }
        let (param, env) = (self.param_type(&signature, position), self.settle(inference));
        self.substitute(&param, &env)
    }

    /// The ways to call a type, or with `is_new` to construct it.
    pub(super) fn signatures(&mut self, ty: &Type, is_new: bool) -> Vec<Signature> {
        let program = self.program;
        let of_shape = |shape: At<ShapeId>, env: &Env| {
            let funcs = if is_new { &program[shape].constructs } else { &program[shape].calls };
            let signature =
                |&func| Signature { func: Some(shape.file.at(func)), env: env.clone(), class: None };
            funcs.iter().map(signature).collect::<Vec<_>>()
        };
        let mut signatures = Vec::new();
        for part in self.apparent(ty).parts() {
            signatures.extend(match part {
                Type::Function(func, env) if !is_new => {
                    vec![Signature { func: Some(*func), env: env.clone(), class: None }]
                }
                Type::Shape(shape, env) => of_shape(*shape, env),
                Type::Instance(decl, args) if decl.file != PRELUDE => self.searching(*decl, |this| {
                    let env = Env::of(this.bindings(*decl, args));
                    let mut own = program[*decl]
                        .shape
                        .map(|shape| of_shape(decl.file.at(shape), &env))
                        .unwrap_or_default();
                    for base in this.bases(*decl) {
                        let base = this.substitute(&base, &env);
                        own.extend(this.signatures(&base, is_new));
                    }
                    own
                }),
                Type::Static(class) if is_new => self.searching(*class, |this| this.constructors(*class)),
                _ => Vec::new(),
            });
        }
        signatures
    }

    pub(super) fn return_type(&mut self, signature: &Signature) -> Type {
        match (signature.class, signature.func) {
            (Some(class), _) => self.own_instance(class),
            (None, Some(func)) => {
                let result = self.result_of(func);
                self.substitute(&result, &signature.env)
            }
            (None, None) => Type::Unknown,
        }
    }

    /// The type of the parameter that takes the argument at a position.
    pub(super) fn param_type(&mut self, signature: &Signature, position: usize) -> Type {
        let Some(func) = signature.func else { return Type::Unknown };
        let Some(param) = self.param_at(func, position) else { return Type::Unknown };
        let ty = self.annotated(param).unwrap_or_default();
        let ty = self.substitute(&ty, &signature.env);
        match self.program[param].kind {
            DeclKind::Param { is_rest: true, .. } if ty.is_generic() => Type::Unknown,
            DeclKind::Param { is_rest: true, .. } => {
                self.element(&ty, Some(position as u32 - self.program[param].position))
            }
            _ => ty,
        }
    }

    pub fn param_at(&self, func: At<FuncId>, position: usize) -> Option<At<DeclId>> {
        let params = &self.program[func].params;
        let is_rest = |&&last: &&DeclId| {
            matches!(self.program[func.file.at(last)].kind, DeclKind::Param { is_rest: true, .. })
        };
        params.get(position).or_else(|| params.last().filter(is_rest)).map(|&param| func.file.at(param))
    }

    /// What `class extends constructor<args>` inherits from.
    pub(super) fn constructed(&mut self, constructor: &Type, args: &[Type]) -> Type {
        Type::join(constructor.parts().iter().map(|part| match part {
            Type::Static(class) => Type::Instance(*class, args.into()),
            Type::Extern(class, _) => Type::Extern(class.clone(), Some(args.into())),
            _ => match self.signatures(part, true).first() {
                Some(first) => {
                    let bindings = self.type_params(first).into_iter().zip(args.iter().cloned());
                    let (result, env) = (self.return_type(first), Env::of(bindings.collect()));
                    self.substitute(&result, &env)
                }
                None => Type::Unknown,
            },
        }))
    }

    fn constructors(&mut self, class: At<DeclId>) -> Vec<Signature> {
        let summary = self.program.summary(class.file);
        let own = summary[class.id].shape.and_then(|shape| summary.members(shape, "constructor").next());
        let signature = |func| Signature { func, env: Env::default(), class: Some(class) };
        if let Some(own) = own {
            return summary[own].funcs.iter().map(|&func| signature(Some(class.file.at(func)))).collect();
        }
        let base = self.base_of(class.file, Receiver::Static(class.id)).map(|base| self.type_of(base));
        let mut inherited = base.map(|base| self.signatures(&base, true)).unwrap_or_default();
        if let Some(Type::Instance(base, args)) = self.bases(class).first() {
            let env = Env::of(self.bindings(*base, args));
            inherited.iter_mut().for_each(|inherited| inherited.env = inherited.env.then(&env));
        }
        inherited.iter_mut().for_each(|inherited| inherited.class = Some(class));
        if inherited.is_empty() { vec![signature(None)] } else { inherited }
    }

    /// The first overload that the arguments do not plainly rule out.
    fn pick(&mut self, file: FileId, call: &Call, callee: &Type) -> Option<Signature> {
        let is_super = matches!(self.program[file.at(call.callee)].kind, ExprKind::Super(_));
        let mut signatures = self.signatures(callee, call.kind == CallKind::New || is_super);
        if signatures.len() <= 1 || call.kind == CallKind::Tag {
            return signatures.pop();
        }
        // A package's types are not all understood, so a call of one may fit no overload.
        let is_installed = |it: &&Signature| it.func.is_some_and(|func| self.program.is_installed(func.file));
        let last = signatures.last().filter(is_installed).cloned();
        signatures.into_iter().find(|signature| self.fits(file, call, signature)).or(last)
    }

    fn fits(&mut self, file: FileId, call: &Call, signature: &Signature) -> bool {
        let (program, Some(func)) = (self.program, signature.func) else { return true };
        let is_required = |&&param: &&DeclId| {
            matches!(
                program[func.file.at(param)].kind,
                DeclKind::Param { is_rest: false, is_optional: false, .. }
            )
        };
        let has_spread = call.args.iter().any(|arg| arg.is_spread);
        let is_too_few =
            !has_spread && call.args.len() < program[func].params.iter().filter(is_required).count();
        let last = if has_spread { usize::MAX } else { call.args.len().wrapping_sub(1) };
        if is_too_few || (!call.args.is_empty() && self.param_at(func, last).is_none()) {
            return false;
        }
        call.args.iter().enumerate().filter(|(_, arg)| !arg.is_spread).all(|(position, arg)| {
            let param = self.param_type(signature, position);
            let param = self.apparent(&param);
            if param.is_unknown() || param.parts().iter().any(|part| matches!(part, Type::Extern(..))) {
                return true;
            }
            let is_primitive = |part: &Type| {
                matches!(part, Type::Primitive(name) if name != "object") || matches!(part, Type::Text(_))
            };
            let only_calls =
                |part: &Type| matches!(part, Type::Shape(shape, _) if !program[*shape].calls.is_empty());
            match &program[file.at(arg.expr)].kind {
                ExprKind::Function(_) => self.is_callable(&param),
                ExprKind::Literal { kind: LiteralKind::Keyword, .. } => true,
                ExprKind::Literal { text, .. } => param
                    .parts()
                    .iter()
                    .any(|part| !only_calls(part) && !matches!(part, Type::Text(other) if other != text)),
                ExprKind::Object(_) | ExprKind::Array(_) => {
                    !param.parts().iter().all(|part| is_primitive(part) || only_calls(part))
                }
                _ => true,
            }
        })
    }

    fn type_params(&self, signature: &Signature) -> Vec<At<DeclId>> {
        let of_class = signature.class.map(|class| (class.file, &self.program[class].type_params));
        let of_func = signature.func.map(|func| (func.file, &self.program[func].type_params));
        let lists = of_class.into_iter().chain(of_func);
        lists.flat_map(|(file, params)| params.iter().map(move |&param| file.at(param))).collect()
    }

    /// Infers type parameters from the arguments. From `limit` on, those that take their own types
    /// from the call are left out.
    fn inference(&mut self, file: FileId, call: &Call, signature: &Signature, limit: usize) -> Inference {
        let mut inference: Inference =
            self.type_params(signature).into_iter().map(|param| (param, Type::Unknown)).collect();
        if !call.type_args.is_empty() {
            inference
                .iter_mut()
                .zip(&call.type_args)
                .for_each(|((_, ty), &arg)| *ty = self.written(file.at(arg)));
            return inference;
        }
        for takes_context in [false, true] {
            for (position, arg) in call.args.iter().enumerate().take_while(|(_, arg)| !arg.is_spread) {
                let arg = file.at(arg.expr);
                let is_due = self.takes_context(arg) == takes_context && (!takes_context || position < limit);
                if is_due && position != limit && inference.iter().any(|(_, ty)| ty.is_unknown()) {
                    let (param, arg) = (self.param_type(signature, position), self.type_of(arg));
                    self.unify(&param, &arg, &mut inference, 0);
                }
            }
        }
        inference
    }

    /// Whether an expression may hold a function whose parameters have no written types.
    fn takes_context(&self, expr: At<ExprId>) -> bool {
        let summary = self.program.summary(expr.file);
        let is_untyped =
            |func: FuncId| summary[func].params.iter().any(|&param| summary[param].annotation.is_none());
        match &summary[expr.id].kind {
            ExprKind::Function(func) => is_untyped(*func),
            ExprKind::Object(shape) => summary[*shape]
                .members
                .iter()
                .any(|&member| summary[member].funcs.iter().copied().any(is_untyped)),
            ExprKind::Call(call) => call.args.iter().any(|arg| self.takes_context(expr.file.at(arg.expr))),
            _ => false,
        }
    }

    fn settle(&mut self, mut inference: Inference) -> Env {
        for at in 0..inference.len() {
            if inference[at].1.is_unknown() {
                let (default, known) = (self.default_of(inference[at].0), Env::of(inference.clone()));
                inference[at].1 = self.substitute(&default, &known);
            }
        }
        Env::of(inference)
    }

    /// Learns the type parameters in `param` from the same places in `arg`.
    pub(super) fn unify(&mut self, param: &Type, arg: &Type, inference: &mut Inference, depth: u32) {
        if depth > MAX_UNIFY_DEPTH || arg.is_unknown() || inference.iter().all(|(_, ty)| !ty.is_unknown()) {
            return;
        }
        self.guarded(|this| match param {
            Type::Param(param) => {
                let open = inference.iter_mut().find(|(bound, ty)| bound == param && ty.is_unknown());
                open.into_iter().for_each(|(_, ty)| *ty = arg.clone());
            }
            Type::Join(parts) => {
                // In `T | Promise<T>`, the bare parameter takes only what nothing else explains.
                let (bare, structured): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.is_generic());
                structured.into_iter().chain(bare).for_each(|part| this.unify(part, arg, inference, depth));
            }
            Type::Tuple(elements) => {
                for (position, element) in (0..).zip(elements.iter()) {
                    let given = this.element(arg, Some(position));
                    this.unify(element, &given, inference, depth + 1);
                }
            }
            Type::Instance(decl, params) if !params.is_empty() => {
                let is_collection =
                    decl.file == PRELUDE && matches!(this.program[*decl].name.as_str(), "Array" | "Iterable");
                let args =
                    if is_collection { vec![this.element(arg, None)] } else { this.arguments_as(arg, *decl) };
                params
                    .iter()
                    .zip(&args)
                    .for_each(|(param, arg)| this.unify(param, arg, inference, depth + 1));
                if args.is_empty() {
                    this.unify_signatures(param, arg, inference, depth);
                }
            }
            Type::Shape(shape, env) => {
                this.unify_signatures(param, arg, inference, depth);
                let (index, given) = (this.index_signature(param), this.index_signature(arg));
                this.unify(&index, &given, inference, depth + 1);
                for &member in &this.program[*shape].members {
                    let member = shape.file.at(member);
                    let (wanted, given) =
                        (this.decl_type(member), this.member(arg, &this.program[member].name));
                    if given.unbound().is_some() {
                        continue;
                    }
                    let (wanted, given) = (this.substitute(&wanted, env), this.value_type(&given));
                    this.unify(&wanted, &given, inference, depth + 1);
                }
            }
            Type::Function(..) => this.unify_signatures(param, arg, inference, depth),
            _ => {}
        });
    }

    fn unify_signatures(&mut self, param: &Type, arg: &Type, inference: &mut Inference, depth: u32) {
        let is_new = !self.is_callable(param);
        let Some(wanted) = self.signatures(param, is_new).pop() else { return };
        let Some(given) = self.signatures(arg, is_new).pop() else { return };
        for position in 0..wanted.func.map_or(0, |func| self.program[func].params.len()) {
            let (param, arg) = (self.param_type(&wanted, position), self.param_type(&given, position));
            self.unify(&param, &arg, inference, depth + 1);
        }
        let (param, arg) = (self.return_type(&wanted), self.return_type(&given));
        self.unify(&param, &arg, inference, depth + 1);
    }

    /// The type arguments that a type has when it is seen as `wanted`, which it may extend.
    fn arguments_as(&mut self, ty: &Type, wanted: At<DeclId>) -> Vec<Type> {
        for part in self.apparent(ty).parts() {
            let Type::Instance(decl, args) = part else { continue };
            if *decl == wanted {
                return args.to_vec();
            }
            let found = self.searching(*decl, |this| {
                let env = Env::of(this.bindings(*decl, args));
                let bases = Type::join(this.bases(*decl));
                let bases = this.substitute(&bases, &env);
                this.arguments_as(&bases, wanted)
            });
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }
}
