//! What an expression is worth, as far as constants, templates and small functions say.

use std::rc::Rc;

use smol_str::SmolStr;

use crate::check::{Checker, Entity, Type};
use crate::emit::identity::main_func;
use crate::frameworks::{PASSING_FUNCTIONS, row};
use crate::program::{At, PRELUDE, Program};
use crate::standard::Extern;
use crate::summary::{DeclId, DeclKind, ExprId, ExprKind, FuncId, LiteralKind, Meaning, Tables};

/// Stands in a text for a part that is not known.
pub(super) const HOLE: &str = "${}";
/// The steps that one question may take.
const FUEL: u32 = 2000;
/// How many values of one expression are told apart.
const MAX_ALTERNATIVES: usize = 8;
const MAX_TEXT: usize = 500;

#[derive(Clone, Default)]
pub(super) enum Value {
    #[default]
    Unknown,
    /// An argument or a property that is left out.
    Absent,
    /// A literal, an object, an array or a sum.
    Written(Scoped),
    Function(At<FuncId>, Scope),
    /// A parameter of a function whose call is not known.
    Param(At<DeclId>),
    Outside(Chain),
    /// Two or more, none of which is `Any`.
    Any(Vec<Value>),
}

/// An expression, with the calls that led to it.
#[derive(Clone)]
pub(super) struct Scoped {
    pub expr: At<ExprId>,
    pub scope: Scope,
}

#[derive(Clone, Default)]
pub(super) struct Scope(Option<Rc<Frame>>);

struct Frame {
    func: At<FuncId>,
    call: Scoped,
    /// That of the place where the function is written.
    outer: Scope,
}

/// What is taken from a package by names and calls, as in `axios.create(options).get`.
#[derive(Clone)]
pub(super) struct Chain {
    pub package: SmolStr,
    pub links: Vec<Link>,
}

#[derive(Clone)]
pub(super) struct Link {
    /// Empty where the package itself, or a call's result, is called.
    pub name: SmolStr,
    pub call: Option<Scoped>,
}

pub(super) struct Values<'c, 'p> {
    pub program: &'p Program<'p>,
    checker: &'c mut Checker<'p>,
    fuel: u32,
    /// The item whose parameters a text names, and does not only show as holes.
    pub host: Option<At<DeclId>>,
}

impl Scoped {
    pub fn new(expr: At<ExprId>) -> Self {
        Self { expr, scope: Scope::default() }
    }

    /// Another expression of the same function.
    pub fn with(&self, expr: ExprId) -> Self {
        Self { expr: self.expr.file.at(expr), scope: self.scope.clone() }
    }
}

impl Scope {
    pub fn entering(self, func: At<FuncId>, call: &Scoped) -> Self {
        Self(Some(Rc::new(Frame { func, call: call.clone(), outer: self })))
    }

    fn call_of(&self, func: At<FuncId>) -> Option<&Scoped> {
        let mut frames = std::iter::successors(self.0.as_ref(), |frame| frame.outer.0.as_ref());
        frames.find(|frame| frame.func == func).map(|frame| &frame.call)
    }
}

impl Chain {
    fn of(path: &Extern) -> Self {
        let names = path.path.split('.').filter(|name| !name.is_empty());
        let links = names.map(|name| Link { name: name.into(), call: None }).collect();
        Self { package: path.package.clone(), links }
    }

    /// The name and the call that it ends in.
    pub fn last_call(&self) -> Option<(&str, &Scoped)> {
        let last = self.links.last()?;
        Some((&last.name, last.call.as_ref()?))
    }
}

impl Value {
    pub fn alternatives(self) -> Vec<Self> {
        if let Self::Any(values) = self { values } else { vec![self] }
    }

    fn any(values: impl IntoIterator<Item = Self>) -> Self {
        let mut values =
            Vec::from_iter(values.into_iter().flat_map(Self::alternatives).take(MAX_ALTERNATIVES));
        if values.len() > 1 { Self::Any(values) } else { values.pop().unwrap_or_default() }
    }
}

impl<'c, 'p> Values<'c, 'p> {
    pub fn new(program: &'p Program<'p>, checker: &'c mut Checker<'p>) -> Self {
        Self { program, checker, fuel: FUEL, host: None }
    }

    pub fn of(&mut self, at: &Scoped) -> Value {
        if !self.spend() {
            return Value::Unknown;
        }
        match &self.program[at.expr].kind {
            ExprKind::Cast { inner, .. } | ExprKind::Await(inner) | ExprKind::Rest(inner) => {
                self.of(&at.with(*inner))
            }
            ExprKind::Either(operands) => {
                Value::any(Vec::from_iter(operands.iter().map(|&operand| self.of(&at.with(operand)))))
            }
            ExprKind::Literal { kind: LiteralKind::Keyword, text } if text == "undefined" => Value::Absent,
            ExprKind::Literal { .. } | ExprKind::Object(_) | ExprKind::Array(_) | ExprKind::Arithmetic => {
                Value::Written(at.clone())
            }
            ExprKind::Function(func) => Value::Function(at.expr.file.at(*func), at.scope.clone()),
            ExprKind::Name { .. } | ExprKind::Declared(_) | ExprKind::Module(_) => self.named(at),
            ExprKind::Member { object, name, .. } => {
                let holder = at.with(*object);
                let object = match self.of(&holder) {
                    unknown @ (Value::Unknown | Value::Param(_)) => self.made(holder.expr).unwrap_or(unknown),
                    object => object,
                };
                match self.member(object, name) {
                    Value::Unknown => self.named(at),
                    value => value,
                }
            }
            ExprKind::Call(call) => {
                let callees = self.of(&at.with(call.callee)).alternatives();
                Value::any(Vec::from_iter(callees.into_iter().map(|callee| self.result(callee, at))))
            }
            _ => Value::Unknown,
        }
    }

    pub fn member(&mut self, object: Value, name: &str) -> Value {
        let program = self.program;
        match object {
            Value::Absent => Value::Absent,
            Value::Outside(mut chain) => {
                if name != "default" || !chain.links.is_empty() {
                    chain.links.push(Link { name: name.into(), call: None });
                }
                Value::Outside(chain)
            }
            Value::Any(values) => {
                Value::any(Vec::from_iter(values.into_iter().map(|it| self.member(it, name))))
            }
            Value::Written(at) if let ExprKind::Object(shape) = program[at.expr].kind => {
                let file = at.expr.file;
                if let Some(member) = program.summary(file).members(shape, name).last() {
                    return self.declared(file.at(member), &at.scope);
                }
                let spreads = program[file.at(shape)].spreads.iter().rev();
                let mut spread = spreads.map(|&spread| {
                    let value = self.of(&at.with(spread));
                    self.member(value, name)
                });
                spread.find(|value| !matches!(value, Value::Absent)).unwrap_or(Value::Absent)
            }
            _ => Value::Unknown,
        }
    }

    /// The expressions that a call is given. A rest parameter that is spread stands for what it holds.
    pub fn arguments(&mut self, call: &Scoped) -> Vec<Scoped> {
        let args =
            self.program.summary(call.expr.file).call(call.expr.id).into_iter().flat_map(|it| &it.args);
        let mut all = Vec::new();
        for argument in args {
            let at = call.with(argument.expr);
            all.extend(argument.is_spread.then(|| self.passed(&at)).flatten().unwrap_or_else(|| vec![at]));
        }
        all
    }

    pub fn argument(&mut self, call: &Scoped, position: usize) -> Value {
        self.arguments(call).get(position).map_or(Value::Absent, |argument| self.of(argument))
    }

    /// What the name of a parameter was given, if its call is known.
    pub fn passed(&mut self, name: &Scoped) -> Option<Vec<Scoped>> {
        name.scope.0.as_ref()?;
        let found = self.checker.find(name.expr);
        let Entity::Decl(param) = found.entities().next()? else { return None };
        self.passed_to(*param, &name.scope)
    }

    /// The value itself, or if it is an array, those in it and in the arrays in it.
    pub fn elements(&mut self, value: Value) -> Vec<Value> {
        let mut all = Vec::new();
        for value in value.alternatives() {
            match value {
                Value::Written(at) if let ExprKind::Array(elements) = &self.program[at.expr].kind => {
                    for &element in elements {
                        let value = self.of(&at.with(element));
                        all.extend(self.elements(value));
                    }
                }
                Value::Absent => {}
                value => all.push(value),
            }
        }
        all
    }

    /// The strings that a value may be, with [`HOLE`] for what is not known. There is at least one.
    pub fn texts(&mut self, value: Value) -> Vec<String> {
        let mut texts = Vec::new();
        for text in value.alternatives().into_iter().flat_map(|value| self.spelled(value)) {
            if !texts.contains(&text) && texts.len() < MAX_ALTERNATIVES {
                texts.push(text);
            }
        }
        texts
    }

    /// Its one text, if all of that is known.
    pub fn exact(&mut self, value: Value) -> Option<String> {
        let [text] = <[String; 1]>::try_from(self.texts(value)).ok()?;
        (!text.contains("${")).then_some(text)
    }

    pub fn declared(&mut self, at: At<DeclId>, scope: &Scope) -> Value {
        let decl = &self.program[at];
        let held = |expr: ExprId| Scoped { expr: at.file.at(expr), scope: scope.clone() };
        if let DeclKind::Param { .. } = decl.kind {
            let given =
                self.passed_to(at, scope).map(|given| given.first().map_or(Value::Absent, |it| self.of(it)));
            return match (given, decl.init) {
                (Some(Value::Absent), Some(default)) => self.of(&held(default)),
                (given, _) => given.unwrap_or(Value::Param(at)),
            };
        }
        let func = main_func(self.program, at).map(|func| at.file.at(func));
        match (func.filter(|&func| self.program[func].has_body), decl.init, decl.assigned) {
            (Some(func), ..) if decl.kind != DeclKind::Accessor => Value::Function(func, scope.clone()),
            (_, Some(init), _) if decl.is_reassigned => Value::any([self.of(&held(init)), Value::Unknown]),
            (_, Some(value), _) | (_, None, Some(value)) => self.of(&held(value)),
            _ => Value::Unknown,
        }
    }

    pub fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    /// The call of a package that made a value, if its type says so.
    fn made(&mut self, expr: At<ExprId>) -> Option<Value> {
        let ty = self.checker.type_of(expr);
        let &[Type::Made(_, call)] = ty.parts() else { return None };
        (call != expr).then(|| self.of(&Scoped::new(call)))
    }

    fn named(&mut self, at: &Scoped) -> Value {
        let found = self.checker.find(at.expr);
        let entities = self.checker.with_meaning(&found, Meaning::Value);
        let outside = entities.iter().find_map(|entity| match entity {
            Entity::Extern(path) => Some(path.clone()),
            Entity::Decl(decl) if decl.file == PRELUDE => Some(self.checker.extern_of(*decl)),
            _ => None,
        });
        match (outside, &entities[..]) {
            (Some(path), _) => Value::Outside(Chain::of(&path)),
            (None, [Entity::Decl(decl)]) => self.declared(*decl, &at.scope),
            _ => Value::Unknown,
        }
    }

    fn passed_to(&mut self, param: At<DeclId>, scope: &Scope) -> Option<Vec<Scoped>> {
        let decl = &self.program[param];
        let DeclKind::Param { func, is_rest, .. } = decl.kind else { return None };
        let given =
            self.arguments(scope.call_of(param.file.at(func))?).into_iter().skip(decl.position as usize);
        Some(given.take(if is_rest { usize::MAX } else { 1 }).collect())
    }

    fn result(&mut self, callee: Value, call: &Scoped) -> Value {
        match callee {
            Value::Function(func, outer) => {
                let scope = outer.entering(func, call);
                let results = self.program.results(func).iter().take(MAX_ALTERNATIVES);
                let results =
                    results.map(|&expr| self.of(&Scoped { expr: func.file.at(expr), scope: scope.clone() }));
                Value::any(Vec::from_iter(results))
            }
            Value::Outside(mut chain) => {
                let path = Vec::from_iter(chain.links.iter().map(|link| link.name.as_str())).join(".");
                if row(PASSING_FUNCTIONS, &chain.package).is_some_and(|names| names.contains(&path.as_str()))
                {
                    return self.argument(call, 0);
                }
                match chain.links.last_mut().filter(|last| last.call.is_none()) {
                    Some(last) => last.call = Some(call.clone()),
                    None => chain.links.push(Link { name: SmolStr::default(), call: Some(call.clone()) }),
                }
                Value::Outside(chain)
            }
            _ => match &self.program[call.with(self.callee(call)).expr].kind {
                ExprKind::Member { object, name, .. } if name == "toString" => self.of(&call.with(*object)),
                _ => Value::Unknown,
            },
        }
    }

    fn callee(&self, call: &Scoped) -> ExprId {
        self.program.summary(call.expr.file).call(call.expr.id).map_or(call.expr.id, |call| call.callee)
    }

    fn spelled(&mut self, value: Value) -> Vec<String> {
        let program = self.program;
        let at = match value {
            Value::Written(at) => at,
            Value::Param(param) if self.is_hosts(param) => {
                return vec![format!("${{{}}}", program[param].name)];
            }
            _ => return vec![HOLE.to_owned()],
        };
        let operands = Vec::from_iter(program.operands(at.expr));
        let template = match program[at.expr].literal() {
            Some((_, text)) => text.to_owned(),
            None => HOLE.repeat(operands.len().max(1)),
        };
        let mut pieces = template.splitn(operands.len() + 1, HOLE);
        let mut texts = vec![pieces.next().unwrap_or_default().to_owned()];
        for (operand, piece) in operands.into_iter().zip(pieces) {
            let value = self.of(&at.with(operand));
            let parts = self.texts(value);
            let joined =
                texts.iter().flat_map(|text| parts.iter().map(move |part| format!("{text}{part}{piece}")));
            let short = |text: String| if text.len() > MAX_TEXT { HOLE.to_owned() } else { text };
            texts = joined.take(MAX_ALTERNATIVES).map(short).collect();
        }
        texts
    }

    fn is_hosts(&self, param: At<DeclId>) -> bool {
        let decl = &self.program[param];
        let is_named = decl.name.chars().all(|c| c.is_alphanumeric() || c == '_') && !decl.name.is_empty();
        self.host.is_some_and(|host| {
            let own = main_func(self.program, host).filter(|_| host.file == param.file && is_named);
            matches!(decl.kind, DeclKind::Param { func, .. } if Some(func) == own)
        })
    }
}
