//! What a name or a member stands for, by a small type checker that works on demand.

mod annotations;
mod calls;
mod classes;
mod decls;
mod fixtures;
mod infer;
mod libraries;
mod members;
mod modules;
mod names;
mod text;
mod ty;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

pub(crate) use self::libraries::is_class_name;
pub(crate) use self::modules::Source;
pub(crate) use self::text::UNKNOWN_TEXT;
pub(crate) use self::ty::{Args, Solution, Ty, Type, Via};
use crate::program::{At, FileId, Module, Program};
use crate::summary::{DeclId, ExprId, FlowId};

/// How many questions may wait on each other.
const MAX_DEPTH: usize = 160;

#[derive(Clone)]
pub(crate) struct Checker<'p> {
    pub program: &'p Program<'p>,
    memos: FxHashMap<Question, Memo>,
    /// The questions whose answers rest on one that is still open.
    provisional: Vec<Question>,
    depth: usize,
    /// The depth of the outermost open question that the present answer rests on.
    rests_on: usize,
    /// The names that are being looked for in modules, which may import each other.
    importing: Vec<(FileId, SmolStr)>,
    cycles: usize,
    exports: FxHashMap<(FileId, SmolStr), Option<Rc<Found>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Find(At<ExprId>),
    Value(At<ExprId>),
    Annotation(At<ExprId>),
    Narrowed(At<FlowId>),
    Decl(At<DeclId>),
    Result(At<DeclId>),
    Bases(At<DeclId>),
}

#[derive(Clone)]
enum Answer {
    Found(Rc<Found>),
    Type(Type),
    Bases(Rc<classes::Bases>),
}

#[derive(Clone)]
struct Memo {
    answer: Option<Answer>,
    /// The depth of the open question that it is, or rests on.
    rests_on: usize,
}

/// What a name, a member or an import stands for.
#[derive(Clone, Default)]
pub(crate) struct Found {
    pub hits: Vec<Hit>,
    /// Why it may also be something else.
    pub unbound: Option<Unbound>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Hit {
    pub target: Target,
    pub via: Option<Rc<Via>>,
    /// Its type, if that is not its target's own.
    pub ty: Option<Type>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Target {
    Decl(At<DeclId>),
    Module(Module),
    /// A path in a package, as the code spells it.
    Extern(SmolStr),
    /// What the language provides and nothing declares, such as `__name__`.
    Nameless,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Unbound {
    pub cause: Cause,
    pub sought: SmolStr,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cause {
    Member,
    Name,
    Supposed,
}

impl<'p> Checker<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let (memos, provisional, importing, exports) = Default::default();
        Self { program, memos, provisional, depth: 0, rests_on: usize::MAX, importing, cycles: 0, exports }
    }

    /// Answers a question once. One that rests on itself first sees `None`, and is then asked again with that
    /// first answer. Past the greatest depth, the answer is `Err`.
    fn once(&mut self, question: Question, work: &dyn Fn(&mut Self) -> Answer) -> Result<Option<Answer>, ()> {
        if let Some(memo) = self.memos.get(&question) {
            self.rests_on = self.rests_on.min(memo.rests_on);
            return Ok(memo.answer.clone());
        } else if self.depth >= MAX_DEPTH {
            return Err(());
        }
        let (depth, start) = (self.depth, self.provisional.len());
        let outer = std::mem::replace(&mut self.rests_on, usize::MAX);
        let importing = std::mem::take(&mut self.importing);
        self.depth += 1;
        let mut answer = None;
        for _ in 0..2 {
            self.memos.insert(question, Memo { answer, rests_on: depth });
            answer = Some(work(self));
            if self.rests_on != depth {
                break;
            }
            self.provisional.drain(start..).for_each(|question| _ = self.memos.remove(&question));
            self.rests_on = usize::MAX;
        }
        (self.depth, self.importing) = (depth, importing);
        if self.rests_on < depth {
            self.provisional.push(question);
            // What rested on this question now rests on what it does.
            for question in &self.provisional[start..] {
                self.memos.entry(*question).and_modify(|memo| memo.rests_on = self.rests_on);
            }
        }
        self.memos.insert(question, Memo { answer: answer.clone(), rests_on: self.rests_on });
        self.rests_on = self.rests_on.min(outer);
        Ok(answer)
    }

    fn type_once(&mut self, question: Question, work: impl Fn(&mut Self) -> Type) -> Type {
        match self.once(question, &|this| Answer::Type(work(this))) {
            Ok(Some(Answer::Type(ty))) => ty,
            Ok(_) => Type::default(),
            Err(()) => Type::unknown(),
        }
    }
}

impl Found {
    pub fn of(target: Target) -> Self {
        Self { hits: vec![Hit { target, via: None, ty: None }], unbound: None }
    }

    pub fn typed(target: Target, ty: impl Into<Type>) -> Self {
        Self { hits: vec![Hit { target, via: None, ty: Some(ty.into()) }], unbound: None }
    }

    pub fn unbound(cause: Cause, sought: impl Into<SmolStr>) -> Self {
        Self { hits: Vec::new(), unbound: Some(Unbound { cause, sought: sought.into() }) }
    }

    pub fn add(&mut self, other: &Self) {
        for hit in &other.hits {
            if !self.hits.contains(hit) {
                self.hits.push(hit.clone());
            }
        }
        self.unbound = self.unbound.take().or_else(|| other.unbound.clone());
    }

    pub fn doubt(&mut self, cause: Cause) {
        self.unbound.get_or_insert(Unbound { cause, sought: SmolStr::default() });
    }

    pub fn decls(&self) -> impl Iterator<Item = At<DeclId>> {
        self.hits.iter().filter_map(|hit| if let Target::Decl(decl) = hit.target { Some(decl) } else { None })
    }

    pub fn is_empty(&self) -> bool {
        self.hits.is_empty() && self.unbound.is_none()
    }
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Member => "member",
            Self::Name => "name",
            Self::Supposed => "supposed",
        }
    }
}
