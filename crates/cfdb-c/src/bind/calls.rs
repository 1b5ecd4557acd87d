//! Calls that are written with parentheses.

use std::rc::Rc;

use cfdb_core::schema::CallKind;
use cfdb_extract::body::ExprId;

use super::names::{Hit, Meaning, Want};
use super::outside::{Extern, ExternKind};
use super::overloads::{Candidate, Given};
use super::ty::Ty;
use super::{Binder, LocalKind, Mode, Value, library};
use crate::syntax::{Expr, ExprKind, Name, Path};

/// How many links of a chain a callee's path shows.
const MAX_LINKS: usize = 8;
/// How many uses of its own templates a file is walked again for.
const MAX_INSTANCES: usize = 300;

/// A call whose callee and arguments have been worked out.
pub(super) struct Bound<'b> {
    pub kind: CallKind,
    pub name: &'b Name,
    pub path: &'b str,
    pub meaning: &'b Meaning,
    pub receiver: Option<&'b Value>,
    pub written: &'b [&'b Expr],
    pub args: &'b [Value],
    pub is_indirect: bool,
}

impl Binder<'_> {
    pub(super) fn call(&mut self, callee: &Expr, args: &[Expr]) -> Value {
        let args = Vec::from_iter(args);
        let (object, path, (meaning, template_args)) = match &callee.bare().kind {
            ExprKind::Path(path) => (None, path, self.path(path, Want::Any)),
            ExprKind::Member(object, arrow, path) => {
                let object = self.object(object, *arrow);
                let found = self.member_of(&object, path);
                (Some(object), path, found)
            }
            _ => {
                let value = self.expr(callee);
                return self.call_value(callee, None, &value, &args);
            }
        };
        if self.is_type(&meaning) && object.is_none() {
            self.reference(path.name(), &meaning, "type", "");
            let ty = self.type_of_meaning(&meaning, template_args);
            return match (&callee.kind, &args[..]) {
                (ExprKind::Parenthesized(_), [operand]) => self.cast_to(callee.span.start, ty, operand),
                _ => self.construct(&ty, path.name(), &args, false),
            };
        }
        let is_function = match (meaning.hits.first(), &meaning.outside) {
            (Some(hit), _) => self.workspace.decl(hit.symbol).kind.signature().is_some(),
            // C has no methods.
            _ if self.cx.is_c && object.is_some() => false,
            (None, Some(item)) => !matches!(item.kind, ExternKind::Variable | ExternKind::Constant),
            (None, None) => meaning.local.is_none(),
        };
        if is_function {
            return self.call_function(callee, path, (meaning, template_args), object, &args);
        }
        let value = self.mention(path, &meaning, template_args, object.as_ref(), "read");
        self.call_value(callee, Some(path.name()), &value, &args)
    }

    fn call_function(
        &mut self,
        callee: &Expr,
        path: &Path,
        (mut meaning, template_args): (Meaning, Option<Vec<Ty>>),
        object: Option<Value>,
        written: &[&Expr],
    ) -> Value {
        let (name, workspace) = (path.name(), self.workspace);
        let args = self.arguments(written, &meaning, &name.text);
        let member = meaning
            .hits
            .first()
            .filter(|hit| self.class_at(&workspace.placed(hit.symbol).scope).is_some())
            .map(|hit| hit.symbol);
        let is_open = !self.cx.is_c
            && member.is_none()
            && object.is_none()
            && !path.is_qualified()
            && matches!(callee.kind, ExprKind::Path(_));
        if is_open {
            meaning.merge(self.by_arguments(name, &args));
        }
        let this = self
            .cx
            .this
            .clone()
            .filter(|_| member.is_some())
            .map(|ty| Value::lvalue(ty, ExprId::default(), name.at));
        let given = Given {
            object: object.as_ref().or(this.as_ref()),
            template_args: template_args.as_deref(),
            has_spread: written.iter().any(|arg| matches!(arg.kind, ExprKind::Spread(_))),
            ..Given::of(&args)
        };
        // A name of the workspace does not hide the standard's overloads in the same scope.
        if meaning.outside.is_none()
            && !self.cx.is_c
            && meaning.hits.iter().all(|hit| {
                workspace.placed(hit.symbol).scope.is_global()
                    && !workspace.decl(hit.symbol).marks.has_c_linkage
            })
            && !meaning.hits.is_empty()
        {
            meaning.outside =
                Extern::standard(&name.text, Want::Any).filter(|it| it.kind == ExternKind::Function);
        }
        // A header that is missing may overload a global function, as `windows.h` does many a name.
        let is_unfit = |hit: &Hit| {
            workspace.placed(hit.symbol).scope.is_global()
                && !workspace.decl(hit.symbol).marks.has_c_linkage
                && !self.takes(hit, args.len(), &given)
        };
        if meaning.outside.is_none()
            && !meaning.hits.is_empty()
            && meaning.hits.iter().all(is_unfit)
            && workspace.lacks_header(&self.sights)
        {
            meaning = Meaning::outside(Extern::supposed(&name.text));
        }
        let chosen = if meaning.outside.is_some() {
            self.best(&meaning.hits, &given)
        } else {
            self.choose(&meaning.hits, &given)
        };
        meaning.hits = chosen.iter().map(|it| it.hit.clone()).collect();
        // The arguments of a template may bring other functions of the name.
        if is_open
            && args.iter().any(|arg| matches!(arg.ty.bare(), Ty::Parameter(_)))
            && meaning.outside.as_ref().is_none_or(|it| it.kind != ExternKind::Macro)
        {
            meaning.outside.take_if(|item| !item.is_standard);
            meaning.unbound = Some(("name", name.text.to_string()));
        }
        let types = Vec::from_iter(args.iter().map(|arg| arg.ty.clone()));
        let mut returns = self.settle(&chosen, &args);
        if let Some(item) = meaning.outside.as_mut().filter(|_| chosen.is_empty()) {
            if item.qname == "std::remove" && args.len() == 1 {
                item.qname = "remove".into();
            }
            let given = template_args.as_deref().unwrap_or_default();
            let member = meaning
                .ty
                .clone()
                .filter(|_| item.is_standard || object.is_some() && !given.iter().any(Ty::may_be_own));
            returns = member.unwrap_or_else(|| library::result(item, given, &types));
            if let Some(built) = library::built(item, given, object.as_ref().map(|it| &it.ty)) {
                self.forwarded(&built, name.at, &args);
            }
        } else if chosen.is_empty() {
            returns = meaning.ty.clone().unwrap_or_default();
        }
        let kind = match meaning.outside.as_ref().filter(|_| chosen.is_empty()) {
            Some(item) if item.kind == ExternKind::Macro => CallKind::Macro,
            _ if object.is_some() => CallKind::Method,
            _ if this.is_some() && member.is_some_and(|it| !workspace.decl(it).marks.is_static) => {
                CallKind::Method
            }
            _ => CallKind::Call,
        };
        let this = this.filter(|_| kind == CallKind::Method).map(|it| self.plain(name.at, it.ty));
        let receiver = object.as_ref().or(this.as_ref());
        let expr = self.write_call(&Bound {
            kind,
            name,
            path: &callee_path(callee),
            meaning: &meaning,
            receiver,
            written,
            args: &args,
            is_indirect: false,
        });
        Value::new(returns, expr, name.at)
    }

    /// Writes what follows from the choice of a function, and gives what it returns.
    pub(super) fn settle(&mut self, chosen: &[Candidate], args: &[Value]) -> Ty {
        let Some((first, others)) = chosen.split_first() else { return Ty::Unknown };
        if others.is_empty() && self.cx.mode != Mode::Quiet {
            args.iter()
                .zip(first.params.iter().skip(usize::from(first.takes_operand)))
                .for_each(|(arg, param)| self.convert(arg, param));
            self.note_instance(&first.hit);
            // A pack of one argument stands for its type.
            let pack = self.workspace.decl(first.hit.symbol).template.last().filter(|it| it.is_pack);
            if let Some((pack, last)) = pack.zip(args.last()).filter(|_| args.len() == first.params.len()) {
                let env = first.hit.env.with(&pack.name.text, last.ty.bare().clone());
                self.note_instance(&Hit { symbol: first.hit.symbol, env });
            }
        }
        let returns = first.returns.bare();
        if others.iter().all(|other| other.returns.bare() == returns) {
            first.returns.clone()
        } else {
            Ty::Unknown
        }
    }

    /// Walks a local lambda again with the type of its arguments, if they have one type.
    fn refine_lambda(&mut self, name: &Name, args: &[Value]) {
        let held = self.cx.locals.iter().enumerate().rev().find_map(|(place, local)| match &local.kind {
            LocalKind::Generic(holder, lambda) if *holder == name.text => Some((place, Rc::clone(lambda))),
            _ => None,
        });
        let Some(((place, lambda), first)) = held.zip(args.first()).filter(|_| self.writes()) else { return };
        if !first.ty.is_open() && args.iter().all(|arg| arg.ty.bare() == first.ty.bare()) {
            let later = self.cx.locals.split_off(place);
            self.unwritten(Mode::Refine, |this| this.lambda(name.at, &lambda, "", Some(first.ty.clone())));
            self.cx.locals.extend(later);
        }
    }

    fn note_instance(&mut self, hit: &Hit) {
        let is_known = |(_, ty): (_, &Ty)| !ty.is_open();
        if self.instances.len() < MAX_INSTANCES && hit.env.iter().any(is_known) {
            let own = Vec::from_iter(
                self.definitions(hit.symbol)
                    .iter()
                    .filter(|it| it.file == self.file)
                    .map(|&symbol| Hit { symbol, env: hit.env.clone() }),
            );
            self.instances.extend(Vec::from_iter(own.into_iter().filter(|it| !self.instances.contains(it))));
        }
    }

    /// A call of what a variable, a field or an expression holds.
    fn call_value(&mut self, callee: &Expr, name: Option<&Name>, value: &Value, written: &[&Expr]) -> Value {
        if let (true, [operand]) = (value.is_type, written) {
            return self.cast_to(callee.span.start, value.ty.clone(), operand);
        }
        let args = self.arguments(written, &Meaning::default(), name.map_or("", |name| &name.text));
        let path = callee_path(callee);
        let operator = Name { text: "operator()".into(), at: name.map_or(callee.span.start, |name| name.at) };
        if let Ty::Class(class) = value.ty.bare() {
            let found = self.in_class(class, &operator.text, Want::Any);
            let chosen = self.choose(&found.hits, &Given { object: Some(value), ..Given::of(&args) });
            let meaning =
                Meaning { hits: chosen.iter().map(|it| it.hit.clone()).collect(), ..Meaning::default() };
            if !chosen.is_empty() {
                let returns = self.settle(&chosen, &args);
                let bound = Bound {
                    kind: CallKind::Implicit,
                    name: &operator,
                    path: &path,
                    meaning: &meaning,
                    receiver: Some(value),
                    written,
                    args: &args,
                    is_indirect: false,
                };
                return Value::new(returns, self.write_call(&bound), operator.at);
            }
        }
        self.maybe_operator(&operator, &[value]);
        name.into_iter().for_each(|name| self.refine_lambda(name, &args));
        let function = match value.ty.bare() {
            Ty::Pointer(inner) => inner.bare(),
            Ty::Outside(outside) if outside.qname.ends_with("function") => {
                outside.args.first().unwrap_or(&Ty::Unknown)
            }
            other => other,
        };
        let returns =
            if let Ty::Function(function) = function { function.0.clone() } else { value.ty.derived() };
        let name = name.cloned().unwrap_or(Name { at: callee.span.start, ..Name::default() });
        let bound = Bound {
            kind: CallKind::Call,
            name: &name,
            path: &path,
            meaning: &Meaning::default(),
            receiver: None,
            written,
            args: &args,
            is_indirect: true,
        };
        Value::new(returns, self.write_call(&bound), name.at)
    }
}

/// The names of a callee, without the arguments on the way.
fn callee_path(callee: &Expr) -> String {
    fn write(expr: &Expr, links: usize) -> String {
        let (inner, end) = match &expr.bare().kind {
            ExprKind::Path(path) => return path.text(),
            ExprKind::This => return "this".to_owned(),
            ExprKind::Member(object, arrow, path) => {
                (object, format!("{}{}", if arrow.is_some() { "->" } else { "." }, path.text()))
            }
            ExprKind::Call(callee, _) => (callee, "()".to_owned()),
            ExprKind::Index(object, ..) => (object, "[]".to_owned()),
            ExprKind::Unary(_, inner) | ExprKind::Cast(_, inner) => (inner, String::new()),
            _ => return String::new(),
        };
        if links == 0 { end } else { write(inner, links - 1) + &end }
    }
    write(callee, MAX_LINKS)
}
