//! Calls and conversions.

use cfdb_core::schema::{CallKind, OperationKind};
use cfdb_core::{Id, Layer, key};
use cfdb_extract::body::{self, Sink};

use super::items::param_ids;
use super::outside::ExternKind;
use super::ty::Ty;
use super::uses::{Use, write_path};
use super::{Binder, Kind, Meaning, Usage, Value};
use crate::frameworks;
use crate::project::Symbol;
use crate::standard::BUILTIN;
use crate::syntax::{DeclKind, Expr, ExprKind, Name};

/// A call whose site has been written.
pub(crate) struct CallView<'c> {
    pub site: Id,
    pub at: usize,
    /// Empty if the callee has none.
    pub name: &'c str,
    pub meaning: &'c Meaning,
    pub callees: &'c [Id],
    pub receiver: Option<&'c Value>,
    pub args: &'c [Value],
    /// The callee, as it is written.
    pub written: &'c Expr,
    pub written_args: &'c [Expr],
    pub type_args: &'c [Ty],
}

/// What stands before the parentheses.
struct Callee<'e> {
    name: Option<&'e Name>,
    meaning: Meaning,
    /// For a method expression such as `Cart.Add`, a type.
    object: Option<Value>,
    type_args: Vec<Ty>,
    is_indirect: bool,
}

impl Binder<'_> {
    /// `keyword` is the `go` or `defer` before it, which a closure that is called at once is taken to be passed to.
    pub(super) fn call(&mut self, written: &Expr, args: &[Expr], has_spread: bool, keyword: &str) -> Value {
        let callee = match self.callee(written, keyword) {
            Ok(callee) => callee,
            Err(ty) => return self.conversion(written, ty, args),
        };
        let Callee { name, meaning, object, is_indirect, type_args } = &callee;
        let receiver = object.as_ref().filter(|object| !object.is_type);
        let at = name.map_or(written.span.start(), |name| name.at);
        let kind = if receiver.is_some() { ExternKind::Method } else { ExternKind::Fn };
        let callees = if self.cx.is_quiet { Vec::new() } else { self.ids_of(meaning, kind) };
        let site = (!self.cx.is_quiet).then(|| {
            let kind = if receiver.is_some() { CallKind::Method } else { CallKind::Call };
            let head =
                if let (ExprKind::Index(head, _), Some(_)) = (&written.kind, name) { head } else { written };
            let receiver_type = receiver.map(|it| it.ty.text(false)).filter(|text| text != "_");
            let node = self.site(kind, head, *name, meaning, &callees).and(key::IS_INDIRECT, *is_indirect);
            node.and(key::ARG_COUNT, args.len())
                .and(key::COUNTS_RECEIVER, object.is_some() && receiver.is_none())
                .and(key::RECEIVER_TYPE, receiver_type.unwrap_or_default())
        });
        let values = self.arguments(&callee, site.as_ref().map(|site| site.id), args);
        let types = match &values[..] {
            [Value { ty: Ty::Tuple(all), .. }] => all.to_vec(),
            _ => values.iter().map(|value| value.ty.clone()).collect(),
        };
        let ty = self.result(&callee, &types, has_spread);
        let Some(site) = site else { return self.plain(at, ty) };

        let may_be_several = matches!((args, &types[..]), ([only], [Ty::Unknown | Ty::Foreign(_)]) if matches!(only.bare().kind, ExprKind::Call { .. }));
        let site = site.and(key::HAS_SPREAD, has_spread || may_be_several || types.len() != args.len());
        let site = self.out.add_site(self.host.id, site, &callees);
        let is_pure = meaning.outside.first().is_some_and(|it| {
            matches!((it.package.as_str(), it.name.as_str()), (BUILTIN | "errors", _) | ("fmt", "Errorf"))
        });
        self.cx.has_effect |= !self.cx.is_in_closure && !is_pure;
        let expr = self.body.call(at, site, || {
            let mut path = String::new();
            write_path(written, &mut path, usize::from(u8::MAX));
            let arguments = args.iter().zip(&values).enumerate().map(|(position, (arg, value))| {
                let is_spread = has_spread && position + 1 == args.len();
                body::Argument { value: value.expr, span: arg.span.range(), keyword: None, is_spread }
            });
            let own = meaning.symbols.iter().filter(|symbol| symbol.is_own());
            body::Call {
                site,
                path,
                receiver: receiver.filter(|_| !is_indirect).map(|receiver| receiver.expr),
                arguments: arguments.collect(),
                callees: own
                    .filter_map(|symbol| params_of(symbol, object.is_some() && receiver.is_none()))
                    .collect(),
                is_resolved: !callees.is_empty(),
                sink: sink(meaning),
            }
        });
        if let ([subject, .., default], [.., last], "cmp.Or") =
            (&values[..], args, &*self.flow_qname(meaning))
        {
            self.body.fallback(subject.expr, default.expr, last.span.range());
        }
        let mut value = Value::new(ty, expr);
        if self.follows_values {
            let name = name.map_or("", |name| &name.text);
            self.follow_call(
                &CallView {
                    site,
                    at,
                    name,
                    meaning,
                    callees: &callees,
                    receiver,
                    args: &values,
                    written,
                    written_args: args,
                    type_args,
                },
                &mut value,
            );
        }
        value
    }

    /// For a conversion, the type.
    fn callee<'e>(&mut self, written: &'e Expr, keyword: &str) -> Result<Callee<'e>, Ty> {
        let (head, operands) = match &written.kind {
            ExprKind::Index(head, operands) => (head.bare(), Some(operands)),
            _ => (written, None),
        };
        let held = |name, object, value: Value| match value.is_type {
            true => Err(value.ty),
            false => Ok(Callee {
                name,
                meaning: Meaning { ty: value.ty, ..Meaning::default() },
                object,
                type_args: Vec::new(),
                is_indirect: true,
            }),
        };
        let Some(used) = self.resolve(head) else {
            let value = match &written.kind {
                ExprKind::Closure(signature, block) => {
                    self.closure(written.span.start(), signature, block, keyword, None)
                }
                _ => self.expr(written, Usage::Type("cast")),
            };
            return held(None, None, value);
        };
        let is_named = match (used.meaning.kind, operands) {
            (Kind::Function, _) | (Kind::Method | Kind::Global | Kind::Absent | Kind::Unbound, None) => true,
            (Kind::Absent | Kind::Unbound, Some(_)) => used.object.is_none(),
            _ => false,
        };
        match operands {
            _ if is_named => {
                let Use { name, meaning, object, .. } = used;
                let type_args = self.type_arguments(operands.map_or(&[], |operands| operands));
                Ok(Callee {
                    name: Some(name),
                    is_indirect: meaning.kind == Kind::Global,
                    meaning,
                    object,
                    type_args,
                })
            }
            Some(operands) => held(None, None, self.indexed_name(&used, operands, Usage::Type("cast"))),
            None => {
                let value = self.mention(&used, Usage::Type("cast"));
                held(Some(used.name), used.object, value)
            }
        }
    }

    fn conversion(&mut self, written: &Expr, ty: Ty, args: &[Expr]) -> Value {
        let values = Vec::from_iter(args.iter().map(|arg| self.expr(arg, Usage::Value)));
        let at = written.span.start();
        let Some(operand) = values.into_iter().next() else { return self.plain(at, ty) };
        // The compiler refuses a constant that does not fit, so it counts as being of the type.
        let from = if self.is_constant(&args[0]) { &ty } else { &operand.ty };
        self.operation(at, OperationKind::Cast, "", &[from], &ty);
        Value { ty, expr: self.body.same(at, operand.expr), is_type: false, ..operand }
    }

    /// Whether it is made of numbers, characters and the constants of packages.
    fn is_constant(&mut self, expr: &Expr) -> bool {
        let meaning = match &expr.bare().kind {
            ExprKind::Number(_) | ExprKind::Char => return true,
            ExprKind::Unary(_, operand) => return self.is_constant(operand),
            ExprKind::Binary(first, rest) => {
                return self.is_constant(first) && rest.iter().all(|it| self.is_constant(&it.value));
            }
            ExprKind::Name(name) => self.meaning_of(&name.text),
            ExprKind::Selector(package, name) => {
                let ExprKind::Name(package) = &package.kind else { return false };
                let Some(import) = self.import_named(&package.text) else { return false };
                self.in_import(&import, &name.text)
            }
            _ => return false,
        };
        meaning
            .symbols
            .first()
            .is_some_and(|it| matches!(&it.decl().kind, DeclKind::Value(value) if value.iota.is_some()))
    }

    fn arguments(&mut self, callee: &Callee<'_>, site: Option<Id>, args: &[Expr]) -> Vec<Value> {
        let Callee { name, meaning, .. } = callee;
        let takes_type = meaning
            .outside
            .first()
            .is_some_and(|it| it.package == BUILTIN && matches!(it.name.as_str(), "make" | "new"));
        let qname = if self.body.wants(Layer::Operations) { meaning.qname() } else { String::new() };
        let is_unbound = qname.is_empty();
        let handed_to = if is_unbound { name.map_or("", |name| &name.text) } else { &qname };
        let role = frameworks::closure_role(meaning);
        let was_at_handler = self.cx.is_at_handler;
        self.cx.is_at_handler |= role == Some(frameworks::ClosureRole::Handler);
        let router = site.filter(|_| role == Some(frameworks::ClosureRole::Router));
        let values = Vec::from_iter(args.iter().enumerate().map(|(position, arg)| match &arg.bare().kind {
            _ if takes_type && position == 0 => self.expr(arg, Usage::Type("")),
            ExprKind::Closure(signature, block) => {
                self.closure(arg.span.start(), signature, block, &qname, router)
            }
            ExprKind::Name(_) | ExprKind::Selector(..) if !has_call(arg) => {
                let outer = self.body.enter_with(|nesting| {
                    let inside = nesting.as_argument_of(handed_to);
                    if is_unbound { inside.unbound() } else { inside }
                });
                let value = self.expr(arg, Usage::Value);
                self.body.leave(outer);
                value
            }
            _ => self.expr(arg, Usage::Value),
        }));
        self.cx.is_at_handler = was_at_handler;
        values
    }

    fn result(&mut self, callee: &Callee<'_>, args: &[Ty], has_spread: bool) -> Ty {
        let Callee { meaning, object, type_args, .. } = callee;
        let results = Vec::from_iter(meaning.ty.alternatives().iter().map(|ty| match self.underlying(ty) {
            Ty::Func(signature) => {
                if !meaning.outside.is_empty() {
                    signature.params.iter().for_each(|param| self.note_outside_interface(param));
                }
                match self.instantiated(&signature, type_args, Some((args, has_spread))) {
                    Ty::Func(signature) => signature.result(),
                    _ => Ty::Unknown,
                }
            }
            // Only a function of the package can be generic, and so give back a type that it was given.
            _ if meaning.kind == Kind::Absent
                && object.is_none()
                && args.iter().chain(type_args).any(Ty::may_be_own) =>
            {
                Ty::Unknown
            }
            other => self.part_of_unknown(&other),
        }));
        Ty::either(results)
    }

    fn flow_qname(&self, meaning: &Meaning) -> String {
        if self.body.wants(Layer::Flow) { meaning.qname() } else { String::new() }
    }
}

fn has_call(mut expr: &Expr) -> bool {
    while let ExprKind::Selector(object, _) = &expr.bare().kind {
        expr = object;
    }
    expr.name().is_none()
}

/// With `takes_receiver`, the receiver is the first argument.
fn params_of(symbol: &Symbol, takes_receiver: bool) -> Option<body::Callee> {
    let DeclKind::Func(func) = &symbol.decl().kind else { return None };
    let all = param_ids(symbol.id(), func.receiver.as_ref(), &func.signature);
    let passed = all.into_iter().skip(usize::from(func.receiver.is_some() && !takes_receiver));
    let params = Vec::from_iter(passed.map(|(name, id)| body::Param { id, name, is_keyword_only: false }));
    let is_variadic =
        func.signature.params.last().is_some_and(|last| matches!(last.ty.kind, ExprKind::Variadic(_)));
    Some(body::Callee {
        rest: params.last().filter(|_| is_variadic).map(|last| last.id),
        params,
        rest_keywords: None,
    })
}

/// The kind of a call that ends the trace of a value.
fn sink(meaning: &Meaning) -> Option<Sink> {
    const CLIENTS: [&str; 6] = [
        "database/sql",
        "gorm.io/",
        "github.com/jackc/",
        "github.com/jmoiron/sqlx",
        "github.com/redis/",
        "go.mongodb.org/",
    ];
    let callee = meaning.outside.first()?;
    let (package, name) = (callee.package.as_str(), callee.name.as_str());
    match (package, name) {
        (BUILTIN, "delete" | "copy" | "clear") | ("sync", "Store" | "Delete") => Some(Sink::Mutation),
        ("net/http", "Get" | "Head" | "Post" | "PostForm" | "Do") if callee.owner != "Header" => {
            Some(Sink::ApiCall)
        }
        _ if CLIENTS.iter().any(|client| package.starts_with(client)) => Some(Sink::ApiCall),
        ("fmt", _) if name.starts_with("Fprint") || name.starts_with("Print") => Some(Sink::Write),
        ("os" | "io" | "bufio" | "net" | "net/http", _) if name.starts_with("Write") => Some(Sink::Write),
        ("encoding/json", "Encode") => Some(Sink::Write),
        _ => None,
    }
}
