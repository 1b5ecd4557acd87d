//! The types of declarations, of expressions, and of types as they are written.

use std::rc::Rc;

use super::Checker;
use super::names::{Entity, Found};
use super::ty::{Env, Operator, Type};
use crate::program::{At, FileId, PRELUDE};
use crate::standard::Extern;
use crate::summary::{
    DeclId, DeclKind, ExprId, ExprKind, FuncId, ImportKind, LiteralKind, Meaning, Receiver, Role, Slot,
    SpaceId, Tables, Ty, TyId,
};

/// A longer array literal is taken as an array of its first elements.
const MAX_TUPLE: usize = 16;

impl Checker<'_> {
    pub fn type_of(&mut self, expr: At<ExprId>) -> Type {
        self.memoized(|this| &mut this.expr_types, expr, |this| this.infer(expr))
    }

    pub fn decl_type(&mut self, decl: At<DeclId>) -> Type {
        self.memoized(|this| &mut this.decl_types, decl, |this| this.infer_decl(decl))
    }

    pub fn written(&mut self, ty: At<TyId>) -> Type {
        self.memoized(|this| &mut this.written_types, ty, |this| this.evaluate(ty))
    }

    /// The type of what a name stands for as a value.
    pub(super) fn value_type(&mut self, found: &Found) -> Type {
        if let Some(module) = found.sought.as_ref().and_then(|sought| sought.strip_suffix(":*")) {
            return Type::Unread(module.into());
        }
        let ty = Type::join(found.typed().map(|(entity, env)| match entity {
            _ if env.value().is_some() => env.value().cloned().unwrap_or_default(),
            Entity::Decl(decl) => {
                let ty = self.decl_type(*decl);
                self.substitute(&ty, env)
            }
            Entity::Module(file) => Type::Space(file.at(SpaceId::MODULE)),
            Entity::Extern(path) => Type::Extern(path.clone(), None),
        }));
        // Of what a package declares with no type, nothing is known but the path.
        let untyped = found.entities().filter(|_| ty.is_unknown()).find_map(|entity| match entity {
            Entity::Extern(path) if !found.declared.is_empty() => Some(Type::Extern(path.clone(), None)),
            _ => None,
        });
        untyped.unwrap_or(ty)
    }

    /// The type that a declaration is written with.
    pub(super) fn annotated(&mut self, decl: At<DeclId>) -> Option<Type> {
        let annotation = self.program[decl].annotation.as_ref()?;
        Some(self.written(decl.file.at(annotation.ty)))
    }

    /// What a function returns, in terms of its own type parameters.
    pub(super) fn result_of(&mut self, at: At<FuncId>) -> Type {
        self.memoized(
            |this| &mut this.return_types,
            at,
            |this| {
                let func = &this.program[at];
                if let Some(returns) = &func.returns {
                    return this.written(at.file.at(returns.ty));
                }
                let result = Type::join(
                    this.program.results(at).iter().map(|&result| this.type_of(at.file.at(result))),
                );
                match (func.is_generator, func.is_async) {
                    (true, _) => Type::Unknown,
                    (_, true) => {
                        let value = this.awaited(&result);
                        this.builtin("Promise", value)
                    }
                    _ => result,
                }
            },
        )
    }

    fn infer(&mut self, expr: At<ExprId>) -> Type {
        let (program, file) = (self.program, expr.file);
        match &program[expr].kind {
            ExprKind::Name { .. } | ExprKind::Declared(_) => {
                let found = self.find(expr);
                match self.narrowed(expr) {
                    // A test does not take away the name under which a package's type was written.
                    Some(shown) if self.reads_packages => {
                        let declared = self.mention_type(expr, &found);
                        let paths = declared.parts().iter().filter(|part| part.is_declared_path()).cloned();
                        Type::join(paths.chain([shown]))
                    }
                    Some(shown) => shown,
                    None => {
                        let ty = self.mention_type(expr, &found);
                        self.viewed(expr, ty)
                    }
                }
            }
            ExprKind::Member { object, name, .. } => {
                let found = self.find(expr);
                if !found.hits.is_empty() {
                    return self.mention_type(expr, &found);
                }
                match self.type_of(file.at(*object)) {
                    Type::Static(class) if name == "prototype" => self.own_instance(class),
                    object => self.index_signature(&object),
                }
            }
            ExprKind::Index { object, index } => {
                let (object, index) = (self.type_of(file.at(*object)), self.type_of(file.at(*index)));
                self.indexed(&object, &index)
            }
            ExprKind::Element { object, position } => {
                let object = self.type_of(file.at(*object));
                self.element(&object, *position)
            }
            ExprKind::Rest(object) => self.type_of(file.at(*object)),
            ExprKind::Call(call) => self.call_type(expr, call),
            ExprKind::This(receiver) => self.receiver_type(file, *receiver),
            ExprKind::Super(Receiver::Instance(class)) => Type::join(self.bases(file.at(*class))),
            ExprKind::Super(receiver) => {
                self.base_of(file, *receiver).map(|base| self.type_of(base)).unwrap_or_default()
            }
            ExprKind::Module(import) => {
                let found = self.imported(file.at(*import));
                let (import, module) = (&program[file.at(*import)], self.value_type(&found));
                let is_promise =
                    import.kind == ImportKind::Dynamic && !import.is_type_only && !self.is_in_type(expr);
                if is_promise { self.builtin("Promise", module) } else { module }
            }
            ExprKind::Literal { kind, text } => match kind {
                LiteralKind::Template if text.contains("${}") => Type::Primitive("string".into()),
                LiteralKind::Number if program[expr].slot != Slot::Key => Type::Primitive("number".into()),
                LiteralKind::String | LiteralKind::Template | LiteralKind::Number => Type::Text(text.clone()),
                LiteralKind::Regex => Type::Extern(Extern::global("RegExp"), Some(Rc::default())),
                LiteralKind::Keyword => Type::Unknown,
            },
            ExprKind::Function(func) => Type::Function(file.at(*func), Env::default()),
            ExprKind::Object(shape) => Type::Shape(file.at(*shape), Env::default()),
            ExprKind::Array(elements) => self.array_type(file, elements),
            ExprKind::ImportMeta => Type::Extern(Extern::global("ImportMeta"), None),
            ExprKind::Cast { ty: Some(ty), is_check: false, inner } => {
                let written = self.written(file.at(*ty));
                let is_name = program.summary(file).last_name(*inner).is_some();
                let inner = if is_name { self.type_of(file.at(*inner)) } else { Type::Unknown };
                // The global object and a module stay what they are, whatever they are cast to.
                let wholes = inner.parts().iter().filter(|part| match part {
                    Type::Extern(path, None) => path.is_module || (written.is_unknown() && path.is_known()),
                    part => matches!(part, Type::Space(_)),
                });
                Type::join(wholes.cloned().chain([written.clone()]))
            }
            ExprKind::Cast { inner, .. } => self.type_of(file.at(*inner)),
            ExprKind::Await(inner) => {
                let inner = self.type_of(file.at(*inner));
                self.awaited(&inner)
            }
            ExprKind::Either(operands) => {
                Type::join(operands.iter().map(|&operand| self.type_of(file.at(operand))))
            }
            ExprKind::Arithmetic | ExprKind::Markup | ExprKind::Other => Type::Unknown,
        }
    }

    /// The type that a test around a mention has shown it to have.
    fn narrowed(&mut self, mention: At<ExprId>) -> Option<Type> {
        let (summary, file) = (self.program.summary(mention.file), mention.file);
        let symbol =
            |expr: ExprId| if let ExprKind::Name { symbol, .. } = summary[expr].kind { symbol } else { None };
        let tests = self.program.narrowings(mention);
        tests.filter(|known| symbol(known.subject) == symbol(mention.id)).find_map(|known| {
            let shown = match summary.call(known.test) {
                Some(call) => self.guarded_type(file, call),
                None => {
                    let class = self.type_of(file.at(known.test));
                    self.constructed(&class, &[])
                }
            };
            // A test for one of the platform's types says less than the declared type may.
            let is_own = |part: &Type| matches!(part, Type::Instance(decl, _) if decl.file != PRELUDE);
            shown.parts().iter().all(|part| is_own(part) || part.is_declared_path()).then_some(shown)
        })
    }

    /// As a qualifier, a name stands for its namespace alone.
    fn mention_type(&mut self, expr: At<ExprId>, found: &Found) -> Type {
        if self.program[expr].slot != Slot::Qualifier {
            return self.value_type(found);
        }
        let mut spaces = found.clone();
        let is_namespace = |(entity, _): &(Entity, Env)| match entity {
            Entity::Decl(decl) => self.program[*decl].means(Meaning::Namespace),
            _ => true,
        };
        spaces.hits.retain(is_namespace);
        spaces.declared.retain(is_namespace);
        self.value_type(&spaces)
    }

    fn is_in_type(&self, expr: At<ExprId>) -> bool {
        match self.program[expr].slot {
            Slot::Object(outer) => self.is_in_type(expr.file.at(outer)),
            slot => matches!(slot, Slot::Type(_)),
        }
    }

    fn array_type(&mut self, file: FileId, elements: &[ExprId]) -> Type {
        let is_spread = |element: ExprId| matches!(self.program[file.at(element)].slot, Slot::Spread(_));
        let is_tuple = elements.len() <= MAX_TUPLE && !elements.iter().any(|&element| is_spread(element));
        let mut types = Vec::new();
        for &element in elements.iter().take(MAX_TUPLE) {
            let ty = self.type_of(file.at(element));
            let is_spread = matches!(self.program[file.at(element)].slot, Slot::Spread(_));
            types.push(if is_spread { self.element(&ty, None) } else { ty });
        }
        if is_tuple { Type::Tuple(types.into()) } else { self.builtin("Array", Type::join(types)) }
    }

    fn receiver_type(&mut self, file: FileId, receiver: Receiver) -> Type {
        match receiver {
            Receiver::None => Type::Unknown,
            Receiver::Instance(class) => Type::This(file.at(class)),
            Receiver::Static(class) => Type::Static(file.at(class)),
            Receiver::Typed(ty) => self.written(file.at(ty)),
            Receiver::Object(shape) => {
                let expected = self.program[file.at(shape)].expr.map(|expr| self.expected(file.at(expr)));
                let expected = expected.filter(|ty| !ty.is_unknown() && !ty.is_generic());
                expected.unwrap_or(Type::Shape(file.at(shape), Env::default()))
            }
        }
    }

    fn infer_decl(&mut self, at: At<DeclId>) -> Type {
        let (program, file) = (self.program, at.file);
        let decl = &program[at];
        let own = match decl.kind {
            DeclKind::Class | DeclKind::Enum => return Type::Static(at),
            DeclKind::Namespace(space) => return Type::Space(file.at(space)),
            DeclKind::Accessor => {
                let getter = decl.funcs.iter().find(|&&func| program[file.at(func)].params.is_empty());
                return getter.map(|&getter| self.result_of(file.at(getter))).unwrap_or_default();
            }
            DeclKind::Function | DeclKind::Method => {
                // An implementation cannot be called where it has overloads.
                let is_overloaded = decl.funcs.len() > 1;
                let funcs =
                    decl.funcs.iter().filter(|&&func| !(is_overloaded && program[file.at(func)].has_body));
                Type::join(funcs.map(|&func| Type::Function(file.at(func), Env::default())))
            }
            DeclKind::Variable | DeclKind::Property | DeclKind::Param { .. } => {
                let given = match decl.kind {
                    _ if decl.annotation.is_some() => self.annotated(at),
                    DeclKind::Param { func, is_rest: false, .. } => {
                        Some(self.contextual_param(file.at(func), decl.position))
                            .filter(|ty| !ty.is_unknown())
                    }
                    _ => None,
                };
                match given.or_else(|| decl.init.map(|init| self.type_of(file.at(init)))).unwrap_or_default()
                {
                    Type::Text(_) if decl.is_reassigned || decl.role == Role::Field => {
                        Type::Primitive("string".into())
                    }
                    ty if ty.is_unknown() && decl.annotation.is_none() => self.first_assigned(at),
                    ty => ty,
                }
            }
            _ => Type::Unknown,
        };
        if decl.shape.is_some() && !decl.funcs.is_empty() { Type::join([own, Type::Static(at)]) } else { own }
    }

    /// The type of a variable that is declared with neither a type nor a value.
    fn first_assigned(&mut self, decl: At<DeclId>) -> Type {
        let assigned = self.program[decl].assigned.filter(|_| self.program[decl].kind == DeclKind::Variable);
        assigned.map(|value| self.type_of(decl.file.at(value))).unwrap_or_default()
    }

    fn evaluate(&mut self, at: At<TyId>) -> Type {
        let (program, file) = (self.program, at.file);
        let mut each = |types: &[TyId]| types.iter().map(|&ty| self.written(file.at(ty))).collect::<Vec<_>>();
        match &program[at] {
            Ty::Opaque(_) => Type::Unknown,
            Ty::Primitive(name) if name == "any" || name == "unknown" => Type::Unknown,
            Ty::Primitive(name) => Type::Primitive(name.clone()),
            Ty::Literal(literal) => match &program[file.at(*literal)].kind {
                ExprKind::Literal { kind: LiteralKind::String | LiteralKind::Number, text } => {
                    Type::Text(text.clone())
                }
                _ => Type::Unknown,
            },
            Ty::This(Receiver::Instance(class)) => Type::This(file.at(*class)),
            Ty::This(_) => Type::Unknown,
            Ty::Query(value) => self.type_of(file.at(*value)),
            Ty::Array(element) => {
                let element = self.written(file.at(*element));
                self.builtin("Array", element)
            }
            Ty::Tuple(elements) => Type::Tuple(each(elements).into()),
            Ty::Union(types) | Ty::Intersection(types) | Ty::Like { types, .. } => Type::join(each(types)),
            Ty::Indexed { object, index } => {
                let operands = each(&[*object, *index]);
                self.apply(Operator::Index, &operands)
            }
            Ty::Computed { .. } => Type::Computed(at, Env::default()),
            Ty::Shape { shape, .. } => Type::Shape(file.at(*shape), Env::default()),
            Ty::Named { name, args } => {
                let args: Rc<[Type]> = each(args).into();
                let found = self.find(file.at(*name));
                Type::join(found.typed().map(|(entity, _)| self.named(entity, &args)))
            }
        }
    }

    pub(super) fn named(&mut self, entity: &Entity, args: &Rc<[Type]>) -> Type {
        let decl = match entity {
            Entity::Decl(decl) => *decl,
            Entity::Module(_) => return Type::Unknown,
            Entity::Extern(path) => return Type::Extern(path.clone(), Some(args.clone())),
        };
        let operator = match self.program[decl].name.as_str() {
            _ if decl.file != PRELUDE => None,
            "Awaited" => Some(Operator::Awaited),
            "AwaitedEach" => Some(Operator::AwaitedEach),
            "ReturnType" => Some(Operator::ReturnType),
            "InstanceType" => Some(Operator::InstanceType),
            "Parameters" => Some(Operator::Parameters),
            _ => None,
        };
        match (self.program[decl].kind, operator) {
            (_, Some(operator)) => self.apply(operator, args),
            (DeclKind::Class | DeclKind::Interface, _) => Type::Instance(decl, args.clone()),
            (DeclKind::TypeParam { .. }, _) => Type::Param(decl),
            (DeclKind::Alias, _) => {
                let (ty, env) =
                    (self.annotated(decl).unwrap_or_default(), Env::of(self.bindings(decl, args)));
                self.substitute(&ty, &env)
            }
            _ => Type::Unknown,
        }
    }
}
