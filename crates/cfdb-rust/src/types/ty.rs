use std::rc::Rc;

use crate::model::{DefId, builtin};

/// A type larger than this is dropped, so that one that doubles at each step cannot stall a run.
const MAX_SIZE: usize = 400;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Ty {
    /// It could be anything. It fits every type, and nothing is learnt from that.
    #[default]
    Unknown,
    /// Something that inference may yet find out.
    Var(u32),
    /// The generic parameter at this position; an impl's or trait's come before its item's own.
    Param(u32),
    /// A struct, enum, union or primitive with its arguments.
    App(DefId, Rc<[Ty]>),
    /// An associated type with its trait's arguments, of which the first is `Self`.
    Assoc(DefId, Rc<[Ty]>),
    /// `dyn …` or `impl …`. The first argument of each bound is a placeholder for the type itself.
    Bounded { bounds: Rc<[Bound]>, is_dyn: bool },
}

/// `args[0]: def<args[1..]>`; or, with a value, that the associated type `def` is that value.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Bound {
    pub def: DefId,
    pub args: Rc<[Ty]>,
    pub value: Option<Ty>,
}

impl Ty {
    pub fn app(def: DefId, args: impl IntoIterator<Item = Ty>) -> Self {
        Self::App(def, args.into_iter().collect())
    }

    pub fn plain(def: DefId) -> Self {
        Self::App(def, Rc::default())
    }

    pub fn unit() -> Self {
        Self::plain(builtin::TUPLE)
    }

    pub fn never() -> Self {
        Self::plain(builtin::NEVER)
    }

    pub fn borrowed(self, is_mut: bool) -> Self {
        Self::app(if is_mut { builtin::REF_MUT } else { builtin::REF }, [self])
    }

    /// Its arguments, if it is an application of `def`.
    pub fn args_of(&self, def: DefId) -> Option<&Rc<[Ty]>> {
        match self {
            Self::App(head, args) if *head == def => Some(args),
            _ => None,
        }
    }

    /// What a reference points to, and whether mutably.
    pub fn referent(&self) -> Option<(&Ty, bool)> {
        match self {
            Self::App(head @ (builtin::REF | builtin::REF_MUT), args) => {
                Some((args.first()?, *head == builtin::REF_MUT))
            }
            _ => None,
        }
    }

    /// What its impls are filed under: its definition, or the trait of a `dyn`.
    pub fn head(&self) -> Option<DefId> {
        match self {
            Self::App(def, _) => Some(*def),
            Self::Bounded { bounds, is_dyn: true } => bounds.first().map(|bound| bound.def),
            _ => None,
        }
    }

    pub fn is_never(&self) -> bool {
        self.args_of(builtin::NEVER).is_some()
    }

    pub fn subst(&self, args: &[Ty]) -> Ty {
        match self {
            Self::Param(at) => args.get(*at as usize).cloned().unwrap_or_default(),
            _ => self.map(&mut |ty| ty.subst(args)),
        }
    }

    /// Rebuilds it with each type directly inside it replaced.
    pub fn map(&self, f: &mut dyn FnMut(&Ty) -> Ty) -> Ty {
        match self {
            Self::App(def, args) if !args.is_empty() => Self::App(*def, args.iter().map(f).collect()),
            Self::Assoc(def, args) => Self::Assoc(*def, args.iter().map(f).collect()),
            Self::Bounded { bounds, is_dyn } => {
                let bounds = bounds.iter().map(|bound| Bound {
                    def: bound.def,
                    args: bound
                        .args
                        .iter()
                        .zip(0..)
                        .map(|(arg, at)| if at == 0 { Ty::Unknown } else { f(arg) })
                        .collect(),
                    value: bound.value.as_ref().map(&mut *f),
                });
                Self::Bounded { bounds: bounds.collect(), is_dyn: *is_dyn }
            }
            _ => self.clone(),
        }
    }

    /// Whether any type directly inside it passes a test.
    pub fn any_child(&self, test: &mut dyn FnMut(&Ty) -> bool) -> bool {
        match self {
            Self::App(_, args) | Self::Assoc(_, args) => args.iter().any(test),
            Self::Bounded { bounds, .. } => {
                bounds.iter().flat_map(|b| b.args.iter().skip(1).chain(&b.value)).any(test)
            }
            _ => false,
        }
    }

    /// Whether it, or any type inside it, passes a test.
    pub fn contains(&self, test: &mut dyn FnMut(&Ty) -> bool) -> bool {
        test(self) || self.any_child(&mut |child| child.contains(test))
    }

    /// Itself, unless it is too large to keep.
    pub fn bounded_in_size(self) -> Self {
        let mut size = 0;
        let is_too_large = self.contains(&mut |_| {
            size += 1;
            size > MAX_SIZE
        });
        if is_too_large { Self::Unknown } else { self }
    }
}

impl Bound {
    pub fn subject(&self) -> &Ty {
        self.args.first().unwrap_or(&Ty::Unknown)
    }

    pub fn subst(&self, args: &[Ty]) -> Self {
        self.map(&mut |ty| ty.subst(args))
    }

    pub fn map(&self, f: &mut dyn FnMut(&Ty) -> Ty) -> Self {
        Self {
            def: self.def,
            args: self.args.iter().map(&mut *f).collect(),
            value: self.value.as_ref().map(f),
        }
    }

    /// The same bound on another type.
    pub fn on(&self, subject: &Ty) -> Self {
        Self {
            args: std::iter::once(subject).chain(self.args.iter().skip(1)).cloned().collect(),
            ..self.clone()
        }
    }
}
