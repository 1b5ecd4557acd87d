//! Types, as far as binding needs them. Nothing is checked: valid code is assumed.

use std::fmt::Write;
use std::rc::Rc;

use cfdb_core::Id;
use cfdb_extract::writer::Target;
use smol_str::SmolStr;

use crate::project::Symbol;

/// More types than this for one value, one for each build, are taken for an unknown one.
const MAX_ALTERNATIVES: usize = 16;
/// How far the text of a type and a walk of its parts go, which aliases could make endless.
const MAX_TEXT: usize = 1000;
const MAX_PARTS: usize = 256;

pub(crate) const ANY: Ty = Ty::Basic("any");
pub(crate) const BOOL: Ty = Ty::Basic("bool");
pub(crate) const INT: Ty = Ty::Basic("int");

#[derive(Clone, Default)]
pub(crate) enum Ty {
    #[default]
    Unknown,
    /// Unknown, but handed out by this absent package, and so no type of the workspace.
    Foreign(SmolStr),
    /// A primitive, or `nil`.
    Basic(&'static str),
    Named(Rc<Named>),
    /// A type parameter, with the number of its constraint.
    Param(usize, SmolStr),
    Pointer(Rc<Ty>),
    Slice(Rc<Ty>),
    Array(Rc<Ty>),
    Chan(Rc<Ty>),
    Map(Rc<[Ty; 2]>),
    Func(Rc<Signature>),
    Struct(Rc<[Field]>),
    Interface(Rc<Interface>),
    /// The results of a call.
    Tuple(Rc<[Ty]>),
    /// One type for each of several builds, or the terms of a constraint.
    Either(Rc<[Ty]>),
}

pub(crate) struct Named {
    pub origin: Origin,
    pub args: Vec<Ty>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Origin {
    Declared(Symbol),
    /// In a function, with the number of its definition.
    Local(usize, SmolStr),
    /// In a package whose source is not at hand.
    Absent {
        package: SmolStr,
        module: SmolStr,
        name: SmolStr,
    },
}

#[derive(Default)]
pub(crate) struct Signature {
    pub type_params: Vec<usize>,
    pub params: Vec<Ty>,
    pub results: Vec<Ty>,
    /// The last parameter, a slice, takes any number of arguments.
    pub is_variadic: bool,
}

#[derive(Clone)]
pub(crate) struct Field {
    pub name: SmolStr,
    pub ty: Ty,
    pub is_embedded: bool,
    pub tag: SmolStr,
    /// Only the fields of the workspace's named structs have nodes.
    pub node: Option<Target>,
}

#[derive(Default)]
pub(crate) struct Interface {
    pub methods: Vec<Method>,
    /// Other interfaces, and the terms of a constraint.
    pub embedded: Vec<Ty>,
}

#[derive(Clone)]
pub(crate) struct Method {
    pub name: SmolStr,
    pub ty: Ty,
    /// The path of the package that declares it.
    pub package: SmolStr,
    /// Its `Item`, if it is the workspace's.
    pub id: Option<Id>,
}

/// A type that may be written with type parameters.
#[derive(Clone, Default)]
pub(crate) struct Generic {
    pub params: Vec<usize>,
    pub ty: Ty,
}

impl Ty {
    pub fn named(origin: Origin) -> Self {
        Self::Named(Rc::new(Named { origin, args: Vec::new() }))
    }

    pub fn pointer(self) -> Self {
        Self::Pointer(Rc::new(self))
    }

    pub fn either(all: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::<Self>::new();
        for ty in all {
            for ty in ty.alternatives() {
                if !kept.iter().any(|known| known.is(ty)) {
                    kept.push(ty.clone());
                }
            }
        }
        match kept.len() {
            2..=MAX_ALTERNATIVES => Self::Either(kept.into()),
            1 => kept.swap_remove(0),
            _ => Self::Unknown,
        }
    }

    pub fn alternatives(&self) -> &[Self] {
        if let Self::Either(all) = self { all } else { std::slice::from_ref(self) }
    }

    pub fn without_pointer(&self) -> &Self {
        if let Self::Pointer(inner) = self { inner } else { self }
    }

    /// The package and the name of a named type, or of a pointer to one.
    pub fn name(&self) -> Option<(&str, &str)> {
        if let Self::Named(named) = self.without_pointer() { Some(named.origin.name()) } else { None }
    }

    /// Whether it, or any type inside it, passes a test. A type with too many parts does.
    pub fn holds(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        let mut pending = vec![self];
        for _ in 0..MAX_PARTS {
            let Some(ty) = pending.pop() else { return false };
            if test(ty) {
                return true;
            }
            match ty {
                Self::Named(named) => pending.extend(&named.args),
                Self::Pointer(inner) | Self::Slice(inner) | Self::Array(inner) | Self::Chan(inner) => {
                    pending.push(inner)
                }
                Self::Map(both) => pending.extend(both.iter()),
                Self::Func(signature) => pending.extend(signature.params.iter().chain(&signature.results)),
                Self::Struct(fields) => pending.extend(fields.iter().map(|field| &field.ty)),
                Self::Interface(it) => {
                    pending.extend(it.methods.iter().map(|method| &method.ty).chain(&it.embedded))
                }
                Self::Tuple(all) | Self::Either(all) => pending.extend(all.iter()),
                Self::Unknown | Self::Foreign(_) | Self::Basic(_) | Self::Param(..) => {}
            }
        }
        true
    }

    /// Whether a dependency's generic code could give back a type of the workspace for it.
    pub fn may_be_own(&self) -> bool {
        self.holds(|ty| match ty {
            Self::Named(named) => match &named.origin {
                Origin::Declared(symbol) => symbol.is_own(),
                origin => matches!(origin, Origin::Local(..)),
            },
            ty => matches!(ty, Self::Unknown | Self::Param(..) | Self::Interface(_)),
        })
    }

    /// With each of `params` replaced by its argument, or else by an unknown type.
    pub fn substituted(&self, params: &[usize], args: &[Self]) -> Self {
        if params.is_empty() {
            self.clone()
        } else {
            self.replaced(params, args, &mut (MAX_PARTS * MAX_PARTS))
        }
    }

    /// As `Field.type_normalized` has it. With `is_qualified`, equal types and no others have the same text.
    pub fn text(&self, is_qualified: bool) -> String {
        let mut text = String::new();
        self.write(&mut text, is_qualified);
        text
    }

    fn replaced(&self, params: &[usize], args: &[Self], budget: &mut usize) -> Self {
        let Some(left) = budget.checked_sub(1) else { return Self::Unknown };
        *budget = left;
        let mut of = |ty: &Self| ty.replaced(params, args, budget);
        match self {
            Self::Param(number, _) => match params.iter().position(|param| param == number) {
                Some(place) => args.get(place).cloned().unwrap_or_default(),
                None => self.clone(),
            },
            Self::Named(named) if !named.args.is_empty() => Self::Named(Rc::new(Named {
                origin: named.origin.clone(),
                args: named.args.iter().map(of).collect(),
            })),
            Self::Pointer(inner) => Self::Pointer(of(inner).into()),
            Self::Slice(inner) => Self::Slice(of(inner).into()),
            Self::Array(inner) => Self::Array(of(inner).into()),
            Self::Chan(inner) => Self::Chan(of(inner).into()),
            Self::Map(both) => Self::Map(both.each_ref().map(of).into()),
            Self::Func(it) => Self::Func(Rc::new(Signature {
                type_params: it.type_params.iter().copied().filter(|own| !params.contains(own)).collect(),
                params: it.params.iter().map(&mut of).collect(),
                results: it.results.iter().map(of).collect(),
                is_variadic: it.is_variadic,
            })),
            Self::Struct(fields) => {
                Self::Struct(fields.iter().map(|it| Field { ty: of(&it.ty), ..it.clone() }).collect())
            }
            Self::Interface(it) => Self::Interface(Rc::new(Interface {
                methods: it.methods.iter().map(|it| Method { ty: of(&it.ty), ..it.clone() }).collect(),
                embedded: it.embedded.iter().map(of).collect(),
            })),
            Self::Tuple(all) => Self::Tuple(all.iter().map(of).collect()),
            Self::Either(all) => Self::Either(all.iter().map(of).collect()),
            _ => self.clone(),
        }
    }

    /// Whether two types are surely the same.
    fn is(&self, other: &Self) -> bool {
        let are = |a: &[Self], b: &[Self]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is(b));
        match (self, other) {
            (Self::Unknown, Self::Unknown) => true,
            (Self::Basic(a), Self::Basic(b)) => a == b,
            (Self::Named(a), Self::Named(b)) => {
                a.origin == b.origin && a.args.is_empty() && b.args.is_empty()
            }
            (Self::Pointer(a), Self::Pointer(b)) | (Self::Slice(a), Self::Slice(b)) => a.is(b),
            (Self::Tuple(a), Self::Tuple(b)) | (Self::Either(a), Self::Either(b)) => are(a, b),
            _ => false,
        }
    }

    fn write(&self, text: &mut String, is_qualified: bool) {
        let list = |text: &mut String, [open, separator, close]: [&str; 3], types: &[Self]| {
            text.push_str(open);
            for (place, ty) in types.iter().enumerate() {
                text.push_str(if place > 0 { separator } else { "" });
                ty.write(text, is_qualified);
            }
            text.push_str(close);
        };
        let after =
            |text: &mut String, start: &str, ty: &Self| list(text, [start, "", ""], std::slice::from_ref(ty));
        match self {
            _ if text.len() > MAX_TEXT => {}
            Self::Unknown | Self::Foreign(_) => text.push('_'),
            Self::Basic("byte") if is_qualified => text.push_str("uint8"),
            Self::Basic("rune") if is_qualified => text.push_str("int32"),
            Self::Basic(name) => text.push_str(name),
            Self::Param(_, name) => text.push_str(name),
            Self::Named(named) => {
                let (package, name) = named.origin.name();
                _ = if is_qualified { write!(text, "{package}.{name}") } else { text.write_str(name) };
                list(text, if named.args.is_empty() { [""; 3] } else { ["[", ", ", "]"] }, &named.args);
            }
            Self::Pointer(inner) => after(text, "*", inner),
            Self::Slice(inner) => after(text, "[]", inner),
            Self::Array(inner) => after(text, "[...]", inner),
            Self::Chan(inner) => after(text, "chan ", inner),
            Self::Map(both) => list(text, ["map[", "]", ""], &both[..]),
            Self::Func(signature) => {
                match signature.params.split_last() {
                    Some((Self::Slice(last), others)) if signature.is_variadic => {
                        list(text, ["func(", ", ", if others.is_empty() { "" } else { ", " }], others);
                        list(text, ["...", "", ")"], std::slice::from_ref(last));
                    }
                    _ => list(text, ["func(", ", ", ")"], &signature.params),
                }
                let brackets = [[""; 3], [" ", "", ""], [" (", ", ", ")"]];
                list(text, brackets[signature.results.len().min(2)], &signature.results);
            }
            Self::Struct(fields) => {
                list(text, ["struct{", "; ", "}"], &Vec::from_iter(fields.iter().map(|it| it.ty.clone())))
            }
            Self::Interface(it) => {
                let names = Vec::from_iter(it.methods.iter().map(|method| method.name.as_str())).join("; ");
                let separator = if names.is_empty() || it.embedded.is_empty() { "" } else { "; " };
                list(text, [&format!("interface{{{names}{separator}"), "; ", "}"], &it.embedded);
            }
            Self::Tuple(all) => list(text, ["(", ", ", ")"], all),
            Self::Either(all) => all.iter().take(1).for_each(|first| first.write(text, is_qualified)),
        }
    }
}

impl Origin {
    /// With the path of its package, which a local type lacks.
    pub fn name(&self) -> (&str, &str) {
        match self {
            Self::Declared(symbol) => (&symbol.package().path, &symbol.entry().name),
            Self::Local(_, name) => ("", name),
            Self::Absent { package, name, .. } => (package, name),
        }
    }
}

impl Signature {
    /// The type that an argument is taken as.
    pub fn param_at(&self, position: usize, is_spread: bool) -> Option<&Ty> {
        match self.params.last() {
            Some(Ty::Slice(element))
                if self.is_variadic && !is_spread && position + 1 >= self.params.len() =>
            {
                Some(element)
            }
            _ => self.params.get(position),
        }
    }

    pub fn result(&self) -> Ty {
        if let [only] = &self.results[..] { only.clone() } else { Ty::Tuple(self.results.as_slice().into()) }
    }
}
