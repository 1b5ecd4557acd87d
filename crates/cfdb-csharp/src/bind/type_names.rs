//! From types as they are written to types, and back to text.

use std::rc::Rc;

use smol_str::SmolStr;

use super::scopes::Scoped;
use super::ty::{Absent, Ty};
use super::uses::Meaning;
use super::{Binder, Place};
use crate::library::LIBRARY;
use crate::outline::{KEYWORDS, Segment, TypeKind, TypeName, joined};
use crate::syntax::Node;

/// The `context` of the references to write for a type of the bound file; `None` to write none.
pub(super) type Context = Option<&'static str>;

impl<'a> Binder<'a> {
    /// A type in the code that is being walked.
    pub(super) fn written_type(&mut self, node: Option<Node<'a>>, context: &'static str) -> Ty {
        let place = self.place.clone();
        self.resolve(&node.map(TypeName::of).unwrap_or_default(), &place, Some(context))
    }

    pub fn resolve(&mut self, name: &TypeName, place: &Place<'a>, context: Context) -> Ty {
        match name {
            TypeName::Inferred => Ty::Unknown,
            TypeName::Keyword(keyword, at) => {
                let (word, key) = KEYWORDS[*keyword];
                let ty = self.known(key, &[]);
                context
                    .filter(|_| word != "void")
                    .into_iter()
                    .for_each(|context| self.type_reference(**at, word, &ty, context));
                ty
            }
            TypeName::Path(..) => match self.scoped_name(name, place, context) {
                Scoped::Type(ty) => ty,
                Scoped::Namespace(path) => {
                    // A package may have a type that is named as the package is.
                    let ty = Ty::Absent(Rc::new(Absent { path, ..Absent::default() }));
                    if let Some((last, context)) = name.segments().last().zip(context) {
                        self.type_reference(*last.at, &last.name, &ty, context);
                    }
                    ty
                }
            },
            TypeName::Array(element, rank) => {
                Ty::Array(Rc::new(self.resolve(element, place, context)), *rank)
            }
            TypeName::Pointer(target) => Ty::Pointer(Rc::new(self.resolve(target, place, context))),
            TypeName::Nullable(inner) => {
                let inner = self.resolve(inner, place, context);
                self.nullable(inner)
            }
            TypeName::Tuple(elements) => {
                let names = elements.iter().filter(|(name, _)| context.is_some() && !name.is_empty());
                names.for_each(|(name, _)| self.body.local_name(name));
                Ty::Tuple(
                    elements
                        .iter()
                        .map(|(name, ty)| (name.clone(), self.resolve(ty, place, context)))
                        .collect(),
                )
            }
            TypeName::Function(types) => {
                types.iter().for_each(|ty| _ = self.resolve(ty, place, context));
                Ty::Unknown
            }
            TypeName::Library(number, args) => {
                let Some(id) = LIBRARY.entries.get(*number).map(|entry| self.library_type(entry)) else {
                    return Ty::Unknown;
                };
                let args = args.iter().map(|arg| self.resolve(arg, place, None)).collect();
                self.with_args(Ty::Named(id, Rc::new([])), args)
            }
        }
    }

    /// A name that may also be a namespace's.
    pub(super) fn scoped_name(&mut self, name: &TypeName, place: &Place<'a>, context: Context) -> Scoped {
        let TypeName::Path(segments, is_rooted) = name else {
            return Scoped::Type(self.resolve(name, place, context));
        };
        let mut found = is_rooted.then(|| Scoped::Namespace(SmolStr::default()));
        for (position, segment) in segments.iter().enumerate() {
            if context.is_some() {
                self.wishes.at = *segment.at;
            }
            let next = match found {
                Some(container) => self.inside(container, place, segment),
                None => match self.first_name(place, &segment.name, segment.args.len()) {
                    Some(first) => first,
                    None if matches!(segment.name.as_str(), "dynamic" | "var") => {
                        return Scoped::Type(Ty::Unknown);
                    }
                    None => self.absent(place, None, &segment.name),
                },
            };
            let is_last = position + 1 == segments.len();
            found =
                Some(self.completed(next, segment, place, context.map(|it| if is_last { it } else { "" })));
        }
        found.unwrap_or(Scoped::Type(Ty::Unknown))
    }

    /// A later name of a path.
    pub(super) fn inside(&mut self, container: Scoped, place: &Place<'a>, segment: &Segment) -> Scoped {
        let (name, arity) = (&segment.name, segment.args.len());
        let absent = |path, is_supposed| {
            Ty::Absent(Rc::new(Absent { path, is_supposed, is_member: true, args: Vec::new() }))
        };
        match container {
            Scoped::Namespace(namespace) => self
                .in_namespace(place, &namespace, name, arity)
                .unwrap_or_else(|| self.absent(place, Some(&namespace), name)),
            Scoped::Type(Ty::Absent(outer)) => {
                Scoped::Type(absent(joined(&outer.path, name), outer.is_supposed))
            }
            Scoped::Type(ty) => {
                let outer = self.decl_of(&ty).map(|decl| decl.qname()).unwrap_or_default();
                Scoped::Type(
                    self.type_in(&ty, place, name, arity)
                        .unwrap_or_else(|| absent(joined(&outer, name), false)),
                )
            }
        }
    }

    /// Gives a type that was found the arguments after its name, and writes its reference.
    pub(super) fn completed(
        &mut self,
        found: Scoped,
        segment: &Segment,
        place: &Place<'a>,
        context: Context,
    ) -> Scoped {
        let args =
            segment.args.iter().map(|arg| self.resolve(arg, place, context.and(Some("generic")))).collect();
        let Scoped::Type(ty) = found else { return found };
        context.into_iter().for_each(|context| self.type_reference(*segment.at, &segment.name, &ty, context));
        Scoped::Type(self.with_args(ty, args))
    }

    pub(super) fn type_reference(&mut self, at: usize, name: &str, ty: &Ty, context: &'static str) {
        if matches!(ty, Ty::Param(_)) {
            self.body.local_name(name);
        } else if !self.is_quiet {
            let meaning: Meaning = self.type_meaning(ty);
            self.reference(at, name, "type", context, &meaning);
        }
    }

    /// `T?`, which is another type only for a value type.
    pub(super) fn nullable(&mut self, ty: Ty) -> Ty {
        let is_lifted =
            self.is_value_type(&ty) && !matches!(self.key_of(&ty), "System.Nullable`1" | "System.Void");
        if is_lifted { self.known("System.Nullable`1", &[ty]) } else { ty }
    }

    pub(super) fn unlifted(&self, ty: &Ty) -> Ty {
        ty.args().first().filter(|_| self.key_of(ty) == "System.Nullable`1").unwrap_or(ty).clone()
    }

    pub(super) fn is_value_type(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Tuple(_) => true,
            Ty::Param(param) => self.types.params[param.0].0.is_struct,
            _ => matches!(self.kind_of(ty), Some(TypeKind::Struct | TypeKind::Enum)),
        }
    }

    /// Its normalized text, in which `_` is an unknown part; `""` if all of it is unknown.
    pub(super) fn text_of(&self, ty: &Ty) -> String {
        let part = |ty: &Ty| {
            Some(self.text_of(ty)).filter(|text| !text.is_empty()).unwrap_or_else(|| "_".to_owned())
        };
        let list = |all: &mut dyn Iterator<Item = &Ty>| Vec::from_iter(all.map(part)).join(", ");
        let generic = |name: &str, args: &[Ty]| {
            if args.is_empty() { name.to_owned() } else { format!("{name}<{}>", list(&mut args.iter())) }
        };
        match ty {
            Ty::Unknown | Ty::Null | Ty::Anonymous(_) => String::new(),
            Ty::Named(id, args) => {
                let decl = self.definition(*id).parts[0].decl;
                match (KEYWORDS.iter().find(|(_, key)| decl.key == *key), &args[..]) {
                    (Some((keyword, _)), _) => (*keyword).to_owned(),
                    (_, [inner]) if decl.key == "System.Nullable`1" => format!("{}?", part(inner)),
                    _ => generic(&decl.name, &args[args.len().saturating_sub(decl.type_params.len())..]),
                }
            }
            Ty::Param(param) => self.types.params[param.0].0.name.to_string(),
            Ty::Array(element, rank) => format!("{}[{}]", part(element), ",".repeat(usize::from(*rank) - 1)),
            Ty::Pointer(target) => format!("{}*", part(target)),
            Ty::Tuple(elements) => format!("({})", list(&mut elements.iter().map(|(_, ty)| ty))),
            Ty::Absent(absent) => generic(absent.name(), &absent.args),
        }
    }

    fn with_args(&self, ty: Ty, args: Vec<Ty>) -> Ty {
        match ty {
            _ if args.is_empty() => ty,
            _ if (2..8).contains(&args.len()) && self.key_of(&ty).starts_with("System.ValueTuple`") => {
                Ty::Tuple(args.into_iter().map(|arg| (SmolStr::default(), arg)).collect())
            }
            Ty::Named(id, outer) => Ty::Named(id, outer.iter().cloned().chain(args).collect()),
            Ty::Absent(absent) => Ty::Absent(Rc::new(Absent { args, ..Absent::clone(&absent) })),
            _ => ty,
        }
    }
}
