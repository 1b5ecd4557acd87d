//! The types that annotations spell.

use super::{Checker, Hit, Question, Solution, Target, Ty, Type, is_class_name};
use crate::program::At;
use crate::standard::BUILTINS;
use crate::summary::{Collection, DeclId, DeclKind, ExprId, ExprKind, Home};

/// The old names of classes in `typing`.
#[rustfmt::skip]
const ALIASES: &[(&str, &str, &str)] = &[
    ("List", BUILTINS, "list"), ("Dict", BUILTINS, "dict"), ("Set", BUILTINS, "set"), ("FrozenSet", BUILTINS, "frozenset"),
    ("DefaultDict", "collections", "defaultdict"), ("Deque", "collections", "deque"), ("Counter", "collections", "Counter"),
    ("OrderedDict", "collections", "OrderedDict"), ("ChainMap", "collections", "ChainMap"), ("LiteralString", BUILTINS, "str"),
    ("TypeGuard", BUILTINS, "bool"), ("TypeIs", BUILTINS, "bool"), ("TypedDict", BUILTINS, "dict"),
];

impl Checker<'_> {
    /// The type of a value that an annotation admits. It has no members if the annotation does not say.
    pub fn annotation(&mut self, expr: At<ExprId>) -> Type {
        self.type_once(Question::Annotation(expr), |this| this.read_annotation(expr))
    }

    /// The instances of a class, or of a tuple or a union of classes, as `isinstance` and `except` take them.
    pub(super) fn instances(&mut self, classes: At<ExprId>) -> Type {
        if matches!(self.program[classes].kind, ExprKind::Binary { .. }) {
            return self.annotation(classes);
        }
        fn of(ty: &Ty) -> Type {
            match ty {
                Ty::Tuple(classes) => classes.iter().map(|class| class.map(of)).collect(),
                Ty::Class(..) | Ty::This { is_class: true, .. } | Ty::ClassOf(_) | Ty::Extern { .. } => {
                    ty.instance()
                }
                _ => Type::unknown(),
            }
        }
        self.type_of(classes).map(of)
    }

    /// For `Generic[…]` and `Protocol[…]`, which only list a class's type parameters, those.
    pub(super) fn special_base(&mut self, base: At<ExprId>) -> Option<Vec<Type>> {
        let (object, args) = self.subscripted(base);
        let found = self.find(object);
        let is_special =
            found.decls().any(|decl| matches!(self.special_form(decl), Some("Generic" | "Protocol")));
        is_special.then(|| args.into_iter().map(|arg| self.annotation(arg)).collect())
    }

    fn read_annotation(&mut self, expr: At<ExprId>) -> Type {
        let at = |id| expr.file.at(id);
        match &self.program[expr].kind {
            ExprKind::None => Ty::None.into(),
            ExprKind::Quoted(inner) => self.annotation(at(*inner)),
            ExprKind::Binary { operator, left, right } if operator == "|" => {
                self.annotation(at(*left)).or(&self.annotation(at(*right)))
            }
            ExprKind::Collection(Collection::Tuple, bounds) => {
                bounds.iter().map(|&it| self.annotation(at(it))).collect()
            }
            ExprKind::Name { .. } | ExprKind::Attribute { .. } | ExprKind::Subscript { .. } => {
                let (object, args) = self.subscripted(expr);
                let found = self.find(object);
                // An installed class goes by its path as written, and an installed alias by its declaration.
                let is_installed = |hit: &&Hit| hit.ty.is_some() && matches!(hit.target, Target::Decl(_));
                let (installed, written): (Vec<&Hit>, Vec<&Hit>) = found.hits.iter().partition(is_installed);
                let is_class =
                    |hit: &&Hit| matches!(hit.target, Target::Decl(it) if self.program[it].class().is_some());
                match if installed.iter().all(is_class) { written } else { installed } {
                    hits if hits.is_empty() => Type::unknown(),
                    hits => hits.into_iter().map(|hit| self.named_type(hit, &args)).collect(),
                }
            }
            _ => Type::unknown(),
        }
    }

    fn subscripted(&self, expr: At<ExprId>) -> (At<ExprId>, Vec<At<ExprId>>) {
        let ExprKind::Subscript { object, index } = self.program[expr].kind else {
            return (expr, Vec::new());
        };
        let args = match &self.program[expr.file.at(index)].kind {
            ExprKind::Collection(Collection::Tuple, args) => {
                args.iter().map(|&arg| expr.file.at(arg)).collect()
            }
            _ => vec![expr.file.at(index)],
        };
        (expr.file.at(object), args)
    }

    fn named_type(&mut self, hit: &Hit, args: &[At<ExprId>]) -> Type {
        let decl = match &hit.target {
            Target::Decl(decl) => *decl,
            Target::Extern(path) if path.ends_with(".Mapped") && !args.is_empty() => {
                return self.annotation(args[0]);
            }
            // A package's alias, such as pydantic's `EmailStr`, is taken for a class too.
            Target::Extern(path) if is_class_name(path) || args.is_empty() => {
                return Ty::Made(path.clone()).into();
            }
            _ => return Type::unknown(),
        };
        let row = &self.program[decl];
        if let Some(special) =
            self.special_form(decl).map(str::to_owned).and_then(|it| self.special_type(&it, args))
        {
            return special;
        } else if row.name == "Mapped" && !args.is_empty() {
            return self.annotation(args[0]);
        }
        let args: Vec<Type> = args.iter().map(|&arg| self.annotation(arg)).collect();
        let value = match row.kind {
            DeclKind::Class(_) => return Ty::Instance(decl, args.into()).into(),
            DeclKind::TypeParam { .. } => return Ty::Var(decl).into(),
            _ if self.is_type_var(decl) => return Ty::Var(decl).into(),
            DeclKind::TypeAlias(value) => decl.file.at(value),
            DeclKind::Variable { value: Some(value), home } if home != Home::Instance => decl.file.at(value),
            _ => return Type::unknown(),
        };
        let aliased = match self.program[value].kind {
            // `NewType("Id", int)`, or a class that a function makes.
            ExprKind::Call { .. } => self.type_of(value).map(|made| match made {
                Ty::Callable(result) => result.clone(),
                _ if made.is_class() => made.instance(),
                _ => Type::unknown(),
            }),
            _ => self.annotation(value),
        };
        let mut vars = Vec::new();
        aliased.add_vars(&mut vars);
        // `Alias = list` takes the arguments of its class.
        if let ([Ty::Instance(class, own)], false) = (aliased.parts(), args.is_empty())
            && own.is_empty()
        {
            return Ty::Instance(*class, args.into()).into();
        }
        aliased.with(&Solution {
            vars: vars.into_iter().zip(args).collect(),
            receiver: None,
            is_complete: true,
        })
    }

    /// The name of a declaration that has a meaning of its own in an annotation, if it may have one.
    fn special_form(&self, decl: At<DeclId>) -> Option<&str> {
        match self.standard_name(decl)? {
            ("typing" | "typing_extensions", name) => Some(name),
            (BUILTINS, "type") => Some("Type"),
            (BUILTINS, "tuple") => Some("Tuple"),
            ("dataclasses", "InitVar") => Some("Final"),
            _ => None,
        }
    }

    fn special_type(&mut self, name: &str, args: &[At<ExprId>]) -> Option<Type> {
        let program = self.program;
        let mut all = || Vec::from_iter(args.iter().map(|&arg| self.annotation(arg)));
        Some(match (name, args) {
            ("Any" | "Unpack" | "Concatenate", _) => Type::unknown(),
            ("Self", _) => Ty::SelfType.into(),
            ("NoReturn" | "Never", _) => Ty::None.into(),
            ("Final" | "ClassVar" | "TypeAlias", []) => Type::default(),
            ("Union", _) => all().into_iter().collect(),
            ("Optional", _) => all().into_iter().chain([Ty::None.into()]).collect(),
            ("Annotated" | "Final" | "ClassVar" | "Required" | "NotRequired" | "ReadOnly", [first, ..]) => {
                self.annotation(*first)
            }
            ("Type", [class]) => self
                .annotation(*class)
                .map(|it| if *it == Ty::SelfType { it.clone().into() } else { it.class() }),
            ("Type", _) => Type::unknown(),
            ("Callable", [_, result]) => Ty::Callable(self.annotation(*result)).into(),
            ("Callable", _) => Ty::Callable(Type::unknown()).into(),
            ("Tuple", [element, rest]) if matches!(program[*rest].kind, ExprKind::Unknown) => {
                let element = self.annotation(*element);
                self.built_in("tuple", [element])
            }
            ("Tuple", []) => self.built_in("tuple", []),
            ("Tuple", _) => Ty::Tuple(all().into()).into(),
            ("Literal", _) => {
                let literal = |&arg: &At<ExprId>| match &program[arg].kind {
                    ExprKind::String(text) => Ty::Text(text.clone()).into(),
                    ExprKind::Bool(flag) => Ty::Text(if *flag { "True" } else { "False" }.into()).into(),
                    ExprKind::Subscript { .. } | ExprKind::Name { .. } => self.annotation(arg),
                    _ => self.type_of(arg),
                };
                let literals: Type = args.iter().map(literal).collect();
                // More than a union can hold are still all strings.
                let is_text = args.iter().all(|&arg| matches!(program[arg].kind, ExprKind::String(_)));
                if is_text && !literals.is_known() { self.built_in("str", []) } else { literals }
            }
            _ => {
                let (_, module, class) = ALIASES.iter().find(|(alias, ..)| *alias == name)?;
                let args = all();
                self.standard_instance(module, class, args)
            }
        })
    }
}
