//! The types of expressions.

use smol_str::SmolStr;

use super::{Args, Checker, Question, Ty, Type};
use crate::program::At;
use crate::summary::{ClassForm, Collection, Comprehension, DeclId, ExprId, ExprKind, FlowId, Take};

/// How many elements of a literal are looked at.
const MAX_ELEMENTS: usize = 24;

#[rustfmt::skip]
const OPERATORS: &[(&str, &str)] = &[
    ("+", "add"), ("-", "sub"), ("*", "mul"), ("/", "truediv"), ("//", "floordiv"), ("%", "mod"), ("**", "pow"),
    ("@", "matmul"), ("&", "and"), ("|", "or"), ("^", "xor"), ("<<", "lshift"), (">>", "rshift"),
];

impl Checker<'_> {
    pub fn type_of(&mut self, expr: At<ExprId>) -> Type {
        self.type_once(Question::Value(expr), |this| this.infer(expr))
    }

    /// What a `for` over a value gives.
    pub fn element(&mut self, iterable: &Type, is_async: bool) -> Type {
        let [start, next] = if is_async { ["__aiter__", "__anext__"] } else { ["__iter__", "__next__"] };
        iterable.map(|part| match part {
            Ty::Tuple(elements) => elements.iter().cloned().collect(),
            Ty::Rows(model, None) => Ty::Instance(*model, Args::default()).into(),
            Ty::Class(class, _) if self.form(*class) == ClassForm::Enum => part.instance(),
            _ => {
                let iterator = self.call_method(part, start, &[]);
                let element = iterator.map(|iterator| self.call_method(iterator, next, &[]));
                if is_async { self.awaited(&element) } else { element }
            }
        })
    }

    pub(super) fn awaited(&mut self, awaitable: &Type) -> Type {
        let Some(base) = self.standard_class("typing", "Awaitable") else { return Type::unknown() };
        awaitable.map(|part| match self.as_base(part, base) {
            Some(args) => args.first().cloned().unwrap_or_else(Type::unknown),
            // Django's `aget` and the like are taken to give their row at once.
            None if part.declaration().is_some_and(|class| self.is_django_model(class)) => {
                part.clone().into()
            }
            None if *part == Ty::None => Type::default(),
            None => Type::unknown(),
        })
    }

    /// What the language gets from a method that it calls by itself.
    pub(super) fn call_method(&mut self, object: &Ty, name: &str, args: &[Type]) -> Type {
        if *object == Ty::None {
            return Type::default();
        }
        let found = self.member(&object.clone().into(), &name.into(), false);
        let method = self.type_of_found(&found);
        if found.is_empty() { Type::unknown() } else { self.call_with(&method, args) }
    }

    fn infer(&mut self, expr: At<ExprId>) -> Type {
        let at = |id| expr.file.at(id);
        match &self.program[expr].kind {
            ExprKind::Name { .. } => self.name_type(expr),
            ExprKind::Attribute { flow, .. } => {
                let found = self.find(expr);
                let plain = self.type_of_found(&found);
                if *flow == FlowId::UNSET { plain } else { self.narrowed_path(expr.file.at(*flow), &plain) }
            }
            ExprKind::Reflected(reflected) if reflected.is_computed => Type::unknown(),
            ExprKind::Reflected(reflected) => {
                let (found, default) = (self.find(expr), reflected.default.map(|it| self.type_of(at(it))));
                self.type_of_found(&found).or(&default.unwrap_or_default())
            }
            ExprKind::Call { callee, .. } => {
                self.loaded_type(expr).unwrap_or_else(|| self.call(at(*callee), expr))
            }
            ExprKind::Super { class, .. } => Ty::Super(expr.file.at(*class)).into(),
            ExprKind::Subscript { object, index } => {
                self.loaded_type(expr).unwrap_or_else(|| self.subscript(expr, at(*object), at(*index)))
            }
            ExprKind::Slice(_) => self.built_in("slice", []),
            ExprKind::String(_) | ExprKind::Template { .. } | ExprKind::Quoted(_) => self.built_in("str", []),
            ExprKind::Bytes => self.built_in("bytes", []),
            ExprKind::Number(text) => self.built_in(number_class(text), []),
            ExprKind::Bool(_) | ExprKind::Compare { .. } => self.built_in("bool", []),
            ExprKind::None => Ty::None.into(),
            ExprKind::Collection(collection, elements) => self.collection(expr, *collection, elements),
            ExprKind::Dict(entries) => {
                let is_whole = entries.len() <= MAX_ELEMENTS && entries.iter().all(|(key, _)| key.is_some());
                let keyed = entries
                    .iter()
                    .take(MAX_ELEMENTS)
                    .filter_map(|(key, value)| Some((at((*key)?), at(*value))));
                let (keys, values): (Vec<_>, Vec<_>) = keyed.unzip();
                let args = [keys, values].map(|exprs| self.union(&exprs, is_whole));
                self.built_in("dict", args)
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(expr, comprehension),
            ExprKind::Lambda { .. } => Ty::Lambda(expr).into(),
            ExprKind::Binary { operator, left, right } => self.binary(operator, at(*left), at(*right)),
            ExprKind::Unary { operator, .. } if operator == "not" => self.built_in("bool", []),
            ExprKind::Unary { operand, .. } => self.type_of(at(*operand)),
            ExprKind::Logical { operands, .. } => operands.iter().map(|&it| self.type_of(at(it))).collect(),
            ExprKind::Conditional { then, otherwise, .. } => {
                self.type_of(at(*then)).or(&self.type_of(at(*otherwise)))
            }
            ExprKind::Await(awaitable) => {
                let awaitable = self.type_of(at(*awaitable));
                self.awaited(&awaitable)
            }
            ExprKind::Walrus { value, .. } => self.type_of(at(*value)),
            ExprKind::Taken(take, from) => self.taken(*take, at(*from)),
            ExprKind::Module => self.program.module_of(expr.file, 0).map_or(Ty::Unknown, Ty::Module).into(),
            ExprKind::Target(_) | ExprKind::Yield(_) | ExprKind::Starred(_) | ExprKind::Unknown => {
                Type::unknown()
            }
        }
    }

    fn loaded_type(&mut self, expr: At<ExprId>) -> Option<Type> {
        let Some((_, source)) = self.loaded(expr)? else { return Some(Type::unknown()) };
        Some(self.type_of_found(&self.found_source(source)))
    }

    /// The type of any of some expressions, and of others too unless the list `is_whole`.
    fn union(&mut self, exprs: &[At<ExprId>], is_whole: bool) -> Type {
        let known: Type = exprs.iter().map(|&expr| self.type_of(expr)).collect();
        if is_whole && !exprs.is_empty() { known } else { known.or(&Type::unknown()) }
    }

    fn collection(&mut self, expr: At<ExprId>, collection: Collection, elements: &[ExprId]) -> Type {
        let is_whole = elements.len() <= MAX_ELEMENTS;
        let elements: Vec<_> =
            elements.iter().take(MAX_ELEMENTS).map(|&element| expr.file.at(element)).collect();
        let is_starred = |&element: &At<ExprId>| matches!(self.program[element].kind, ExprKind::Starred(_));
        if collection == Collection::Tuple && is_whole && !elements.iter().any(is_starred) {
            return Type::from(Ty::Tuple(elements.into_iter().map(|it| self.type_of(it)).collect()))
                .bounded();
        }
        let element = self.union(&elements, is_whole);
        self.built_in(class_of(collection), [element])
    }

    fn comprehension(&mut self, expr: At<ExprId>, comprehension: &Comprehension) -> Type {
        let element = self.type_of(expr.file.at(comprehension.element));
        match (comprehension.collection, comprehension.key) {
            (Collection::Generator, _) => self.standard_instance("typing", "Generator", [element.bounded()]),
            (_, Some(key)) => {
                let key = self.type_of(expr.file.at(key));
                self.built_in("dict", [key, element])
            }
            (collection, None) => self.built_in(class_of(collection), [element]),
        }
    }

    fn subscript(&mut self, expr: At<ExprId>, object: At<ExprId>, index: At<ExprId>) -> Type {
        let (program, container) = (self.program, self.type_of(object));
        let place = match &program[index].kind {
            ExprKind::Number(text) => text.parse::<i32>().ok(),
            ExprKind::Unary { operand, .. } => match &program[index.file.at(*operand)].kind {
                ExprKind::Number(text) => text.parse::<i32>().ok().map(|place| -place),
                _ => None,
            },
            _ => None,
        };
        let is_slice = matches!(program[index].kind, ExprKind::Slice(_));
        container.map(|part| match (part, place, &program[index].kind) {
            (Ty::Class(class, _), ..) if self.form(*class) == ClassForm::Enum => part.instance(),
            (Ty::Class(..), ..) => self.annotation(expr).map(Ty::class),
            (Ty::Extern { path, .. }, ..) if super::is_class_name(path) => part.clone().into(),
            (Ty::Rows(..), ..) if is_slice => part.clone().into(),
            (Ty::Rows(..), ..) => self.element(&part.clone().into(), false),
            (_, Some(place), _) if self.fields(part).is_some() => self.nth(part, place),
            // A key of a `TypedDict`.
            (Ty::Instance(class, _), _, ExprKind::String(key)) if self.has_declared_field(*class, key) => {
                let field = self.member(&part.clone().into(), key, false);
                self.type_of_found(&field)
            }
            _ => {
                let index = self.type_of(index);
                self.call_method(part, "__getitem__", &[index])
            }
        })
    }

    fn has_declared_field(&mut self, class: At<DeclId>, name: &SmolStr) -> bool {
        let is_dict = !self.program.is_library(class.file)
            && self.outside_bases(class).iter().any(|it| it == "builtins.dict");
        let found = if is_dict {
            self.member(&Ty::Instance(class, Args::default()).into(), name, false)
        } else {
            return false;
        };
        found
            .decls()
            .any(|decl| self.program[decl].annotation.is_some() && !self.program.is_library(decl.file))
    }

    fn binary(&mut self, operator: &str, left: At<ExprId>, right: At<ExprId>) -> Type {
        let Some((_, name)) = OPERATORS.iter().find(|(known, _)| *known == operator.trim_end_matches('='))
        else {
            return Type::unknown();
        };
        let (left, right, method) = (self.type_of(left), self.type_of(right), format!("__{name}__"));
        left.map(|part| match part.declaration().and_then(|class| self.standard_name(class)) {
            // A number gives way to what it is combined with, as in `2 * "ab"`.
            Some(("builtins", "int" | "bool"))
                if operator.starts_with('/') && !operator.starts_with("//") =>
            {
                self.built_in("float", [])
            }
            Some(("builtins", "int" | "bool")) => right.clone(),
            Some(("builtins", "str")) if *name != "add" => part.clone().into(),
            _ if part.is_class() => Type::unknown(),
            _ => self.call_method(part, &method, std::slice::from_ref(&right)).bounded(),
        })
    }

    fn taken(&mut self, take: Take, from: At<ExprId>) -> Type {
        if matches!(take, Take::Instance) {
            return self.instances(from);
        }
        let whole = self.type_of(from);
        match take {
            Take::Element { is_async } => self.element(&whole, is_async),
            Take::Nth(place) => whole.map(|part| self.nth(part, place)),
            Take::Entered { is_async } => whole.map(|part| match part {
                // A package's session or client is nearly always its own context.
                Ty::Made(path) if self.installed_classes(path).is_none() => whole_or_unknown(part, path),
                _ if is_async => {
                    let entered = self.call_method(part, "__aenter__", &[]);
                    self.awaited(&entered)
                }
                _ => self.call_method(part, "__enter__", &[]),
            }),
            Take::Rest | Take::Instance => {
                let element = self.element(&whole, false);
                self.built_in("list", [element])
            }
        }
    }

    fn nth(&mut self, whole: &Ty, place: i32) -> Type {
        let Some(fields) = self.fields(whole) else { return self.element(&whole.clone().into(), false) };
        let place = if place < 0 {
            fields.len().checked_sub(place.unsigned_abs() as usize)
        } else {
            Some(place as usize)
        };
        place.and_then(|place| fields.get(place)).cloned().unwrap_or_default()
    }

    /// The types of the elements of a tuple or a named tuple.
    fn fields(&mut self, tuple: &Ty) -> Option<Args> {
        let program = self.program;
        let class = match tuple {
            Ty::Tuple(elements) => return Some(elements.clone()),
            _ => tuple.declaration().filter(|class| !tuple.is_class() && !program.is_library(class.file))?,
        };
        let fields =
            program[class.file.at(program[class].class()?)].fields.iter().map(|&field| class.file.at(field));
        Some(fields.map(|field| self.decl_type(field)).collect::<Args>()).filter(|fields| !fields.is_empty())
    }
}

fn whole_or_unknown(made: &Ty, path: &str) -> Type {
    let is_own_context = ["Session", "Client", "Connection"].iter().any(|ending| path.ends_with(ending));
    if is_own_context { made.clone().into() } else { Type::unknown() }
}

fn number_class(text: &str) -> &'static str {
    match text.to_ascii_lowercase() {
        text if text.starts_with("0x") => "int",
        text if text.ends_with('j') => "complex",
        text if text.contains(['.', 'e']) => "float",
        _ => "int",
    }
}

fn class_of(collection: Collection) -> &'static str {
    match collection {
        Collection::Set => "set",
        Collection::Tuple => "tuple",
        Collection::Dict => "dict",
        Collection::List | Collection::Generator => "list",
    }
}
