//! Types and signatures as written, in a form that can be shared between threads and stored.

use serde::{Deserialize, Serialize};
use syn::punctuated::Punctuated;

use super::bridge::position;
use super::{Kind, Name, Token, Tokens, print};

/// All that resolution and inference need of a definition. Each kind uses the parts that apply.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Signature {
    /// Type and const parameters.
    pub generics: Vec<Generic>,
    /// The bounds on the parameters, and the `where` clause.
    pub predicates: Vec<(Type, Vec<Path>)>,
    /// Parameters or fields.
    pub inputs: Vec<Input>,
    /// The return type, the type of a constant, what an alias stands for, or an impl's `Self`.
    pub output: Option<Type>,
    /// Supertraits, an associated type's bounds, an impl's trait, or the path of an import or a macro call.
    pub paths: Vec<Path>,
    /// The body of a `macro_rules!`.
    pub rules: Vec<Token>,
    pub has_self: bool,
    pub is_async: bool,
    pub is_unsafe: bool,
    /// An impl that promises the absence of its trait.
    pub is_negative: bool,
    pub shape: Shape,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Shape {
    #[default]
    Named,
    Tuple,
    Unit,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Generic {
    pub name: Name,
    pub default: Option<Type>,
    pub const_type: Option<Type>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Input {
    /// A field's name; empty for a parameter.
    pub name: Name,
    pub is_public: bool,
    pub is_private: bool,
    pub ty: Type,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Type {
    /// `_`, or something that is not understood.
    Infer,
    Never,
    Path(Path),
    Ref {
        is_mut: bool,
        to: Box<Type>,
    },
    Pointer {
        is_mut: bool,
        to: Box<Type>,
    },
    Slice(Box<Type>),
    /// Its element and its length.
    Array(Box<(Type, Type)>),
    Tuple(Vec<Type>),
    /// Its parameters and then its result.
    Function(Vec<Type>),
    Dyn(Vec<Path>),
    Impl(Vec<Path>),
    /// An expression, with the position of its first and last token.
    Const {
        text: Name,
        #[serde(skip)]
        span: (u32, u32),
    },
    /// A macro call, with the position of its input.
    Macro {
        path: Path,
        #[serde(skip)]
        input: u32,
    },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Path {
    pub anchor: Anchor,
    pub segments: Vec<Segment>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) enum Anchor {
    #[default]
    Relative,
    /// It starts with `::`.
    Global,
    /// It starts with `$crate`, which stays as the segment `crate`. This is the unit's key.
    Unit(Name),
    /// `<Type>::…` or `<Type as Trait>::…`.
    Type(Box<(Type, Option<Path>)>),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub name: Name,
    pub arguments: Vec<Type>,
    /// `Item = T`; `Item: Bound` is kept as `Item = impl Bound`.
    pub bindings: Vec<(Name, Type)>,
    /// The position of its token, from the start of its item.
    #[serde(skip)]
    pub at: u32,
}

impl Signature {
    /// Visits the positions in it, which serde leaves out.
    pub fn visit_positions(&mut self, visit: &mut dyn FnMut(&mut u32)) {
        let generics =
            self.generics.iter_mut().flat_map(|param| param.default.iter_mut().chain(&mut param.const_type));
        let inputs = self.inputs.iter_mut().map(|input| &mut input.ty);
        generics.chain(inputs).chain(&mut self.output).for_each(|ty| ty.visit_positions(visit));
        for (subject, bounds) in &mut self.predicates {
            subject.visit_positions(visit);
            bounds.iter_mut().for_each(|path| path.visit_positions(visit));
        }
        self.paths.iter_mut().for_each(|path| path.visit_positions(visit));
    }
}

impl Path {
    /// A path that stands nowhere in the source.
    pub fn of(anchor: Anchor, names: &[&str]) -> Self {
        let segment = |name: &&str| Segment { name: Name::new(name), at: u32::MAX, ..Segment::default() };
        Self { anchor, segments: names.iter().map(segment).collect() }
    }

    /// The path without generics that the tokens in `range` spell.
    pub fn simple(tokens: &[Token], range: std::ops::Range<usize>) -> Self {
        let anchor = match tokens.get(range.start) {
            Some(first) if first.kind == Kind::DollarCrate => Anchor::Unit(first.text.clone()),
            _ if tokens.is_path_separator(range.start) => Anchor::Global,
            _ => Anchor::Relative,
        };
        Self {
            anchor,
            segments: range.filter(|&at| tokens[at].is_ident()).map(|at| Segment::at(tokens, at)).collect(),
        }
    }

    pub fn name(&self) -> &str {
        self.segments.last().map_or("", |segment| &segment.name)
    }

    /// Its name, if that is all there is to it.
    pub fn as_name(&self) -> Option<&Segment> {
        match (&self.anchor, &*self.segments) {
            (Anchor::Relative, [only]) => Some(only),
            _ => None,
        }
    }

    fn visit_positions(&mut self, visit: &mut dyn FnMut(&mut u32)) {
        if let Anchor::Type(parts) = &mut self.anchor {
            parts.0.visit_positions(visit);
            parts.1.iter_mut().for_each(|path| path.visit_positions(visit));
        }
        for segment in &mut self.segments {
            visit(&mut segment.at);
            let values = segment.bindings.iter_mut().map(|(_, value)| value);
            segment.arguments.iter_mut().chain(values).for_each(|ty| ty.visit_positions(visit));
        }
    }
}

impl Segment {
    pub fn at(tokens: &[Token], at: usize) -> Self {
        let name = match tokens.get(at) {
            Some(token) if token.kind != Kind::DollarCrate => token.text.clone(),
            _ => Name::new_static("crate"),
        };
        Self { name, at: at as u32, ..Self::default() }
    }
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self::Path(Path::of(Anchor::Relative, &[name]))
    }

    fn visit_positions(&mut self, visit: &mut dyn FnMut(&mut u32)) {
        match self {
            Self::Infer | Self::Never => {}
            Self::Path(path) => path.visit_positions(visit),
            Self::Ref { to, .. } | Self::Pointer { to, .. } | Self::Slice(to) => to.visit_positions(visit),
            Self::Array(parts) => {
                [&mut parts.0, &mut parts.1].into_iter().for_each(|ty| ty.visit_positions(visit))
            }
            Self::Tuple(types) | Self::Function(types) => {
                types.iter_mut().for_each(|ty| ty.visit_positions(visit))
            }
            Self::Dyn(paths) | Self::Impl(paths) => {
                paths.iter_mut().for_each(|path| path.visit_positions(visit))
            }
            Self::Const { span, .. } => [&mut span.0, &mut span.1].into_iter().for_each(visit),
            Self::Macro { path, input } => {
                path.visit_positions(visit);
                visit(input);
            }
        }
    }
}

/// Turns syn's trees into the forms above, given the tokens that they were parsed from.
#[derive(Clone, Copy)]
pub(crate) struct Lower<'a>(pub &'a [Token]);

impl Lower<'_> {
    pub fn ty(self, ty: &syn::Type) -> Type {
        let boxed = |ty| Box::new(self.ty(ty));
        match ty {
            syn::Type::Path(ty) => Type::Path(self.qualified(ty.qself.as_ref(), &ty.path)),
            syn::Type::Reference(ty) => Type::Ref { is_mut: ty.mutability.is_some(), to: boxed(&ty.elem) },
            syn::Type::Ptr(ty) => Type::Pointer { is_mut: ty.mutability.is_some(), to: boxed(&ty.elem) },
            syn::Type::Slice(ty) => Type::Slice(boxed(&ty.elem)),
            syn::Type::Array(ty) => {
                let close = self.0.after(position(ty.bracket_token.span.open())) - 1;
                Type::Array(Box::new((
                    self.ty(&ty.elem),
                    self.constant(position(ty.semi_token.span) + 1, close),
                )))
            }
            syn::Type::Tuple(ty) => Type::Tuple(ty.elems.iter().map(|ty| self.ty(ty)).collect()),
            syn::Type::BareFn(ty) => {
                let inputs = ty.inputs.iter().map(|input| self.ty(&input.ty));
                Type::Function(inputs.chain([self.result(&ty.output)]).collect())
            }
            syn::Type::TraitObject(ty) => Type::Dyn(self.bounds(&ty.bounds)),
            syn::Type::ImplTrait(ty) => Type::Impl(self.bounds(&ty.bounds)),
            syn::Type::Paren(syn::TypeParen { elem, .. }) | syn::Type::Group(syn::TypeGroup { elem, .. }) => {
                self.ty(elem)
            }
            syn::Type::Never(_) => Type::Never,
            syn::Type::Macro(ty) => Type::Macro {
                path: self.path(&ty.mac.path),
                input: position(ty.mac.delimiter.span().open()) as u32,
            },
            _ => Type::Infer,
        }
    }

    pub fn result(self, output: &syn::ReturnType) -> Type {
        match output {
            syn::ReturnType::Default => Type::Tuple(Vec::new()),
            syn::ReturnType::Type(_, ty) => self.ty(ty),
        }
    }

    pub fn path(self, path: &syn::Path) -> Path {
        self.qualified(None, path)
    }

    pub fn qualified(self, qself: Option<&syn::QSelf>, path: &syn::Path) -> Path {
        let mut segments: Vec<Segment> = path.segments.iter().map(|segment| self.segment(segment)).collect();
        let first = segments.first().and_then(|first| self.0.get(first.at as usize));
        let anchor = match first {
            Some(first) if first.kind == Kind::DollarCrate => Anchor::Unit(first.text.clone()),
            _ if path.leading_colon.is_some() => Anchor::Global,
            _ => Anchor::Relative,
        };
        let Some(qself) = qself else { return Path { anchor, segments } };
        let rest = segments.split_off(qself.position.min(segments.len()));
        let as_trait = (!segments.is_empty()).then_some(Path { anchor, segments });
        Path { anchor: Anchor::Type(Box::new((self.ty(&qself.ty), as_trait))), segments: rest }
    }

    pub fn bounds<P>(self, bounds: &Punctuated<syn::TypeParamBound, P>) -> Vec<Path> {
        let path = |bound: &syn::TypeParamBound| match bound {
            syn::TypeParamBound::Trait(bound) if matches!(bound.modifier, syn::TraitBoundModifier::None) => {
                Some(self.path(&bound.path))
            }
            _ => None,
        };
        bounds.iter().filter_map(path).collect()
    }

    /// A signature that has only these generics.
    pub fn generics(self, generics: &syn::Generics) -> Signature {
        let mut signature = Signature::default();
        for param in &generics.params {
            let (ident, default, const_type) = match param {
                syn::GenericParam::Type(param) => (&param.ident, param.default.as_ref(), None),
                syn::GenericParam::Const(param) => (&param.ident, None, Some(self.ty(&param.ty))),
                syn::GenericParam::Lifetime(_) => continue,
            };
            let name = Segment::at(self.0, position(ident.span())).name;
            if let syn::GenericParam::Type(param) = param
                && !param.bounds.is_empty()
            {
                signature.predicates.push((Type::named(&name), self.bounds(&param.bounds)));
            }
            signature.generics.push(Generic { name, default: default.map(|ty| self.ty(ty)), const_type });
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(predicate) = predicate {
                signature.predicates.push((self.ty(&predicate.bounded_ty), self.bounds(&predicate.bounds)));
            }
        }
        signature
    }

    pub fn arguments(self, arguments: &syn::AngleBracketedGenericArguments, segment: &mut Segment) {
        let name = |ident: &syn::Ident| Segment::at(self.0, position(ident.span())).name;
        let mut start = position(arguments.lt_token.span) + 1;
        for pair in arguments.args.pairs() {
            let end = position(pair.punct().map_or(arguments.gt_token.span, |comma| comma.span));
            match pair.value() {
                syn::GenericArgument::Type(ty) => segment.arguments.push(self.ty(ty)),
                syn::GenericArgument::Const(_) => segment.arguments.push(self.constant(start, end)),
                syn::GenericArgument::AssocType(it) => {
                    segment.bindings.push((name(&it.ident), self.ty(&it.ty)))
                }
                syn::GenericArgument::Constraint(it) => {
                    segment.bindings.push((name(&it.ident), Type::Impl(self.bounds(&it.bounds))));
                }
                _ => {}
            }
            start = end + 1;
        }
    }

    fn segment(self, written: &syn::PathSegment) -> Segment {
        let mut segment = Segment::at(self.0, position(written.ident.span()));
        match &written.arguments {
            syn::PathArguments::None => {}
            syn::PathArguments::AngleBracketed(arguments) => self.arguments(arguments, &mut segment),
            syn::PathArguments::Parenthesized(arguments) => {
                segment.arguments.push(Type::Tuple(arguments.inputs.iter().map(|ty| self.ty(ty)).collect()));
                segment.bindings.push((Name::new_static("Output"), self.result(&arguments.output)));
            }
        }
        segment
    }

    fn constant(self, start: usize, end: usize) -> Type {
        let text = print::excerpt(self.0.get(start..end).unwrap_or_default(), 200).into();
        Type::Const { text, span: (start as u32, end as u32) }
    }
}
