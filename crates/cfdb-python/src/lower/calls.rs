//! Calls, and the built-in ways to take a name by a string.

use cfdb_extract::{Lines, names_in};
use ruff_python_ast as ast;
use ruff_python_ast::{ArgOrKeyword, Expr};

use super::scopes::ScopeKind;
use super::{Lowerer, span, start};
use crate::summary::{Arg, Aside, ExprId, ExprKind, Gap, Reflected};

/// The methods by which a decorator keeps what it is given.
const STORING: [&str; 8] =
    ["append", "add", "setdefault", "update", "insert", "register", "connect", "subscribe"];

impl Lowerer<'_> {
    pub(super) fn call(&mut self, call: &ast::ExprCall) -> ExprId {
        let callee = self.expr(&call.func);
        let name = self.out[callee].kind.name().cloned().unwrap_or_default();
        let args = call.arguments.iter_source_order().enumerate().map(|(at, arg)| {
            let (value, keyword, is_spread) = match arg {
                ArgOrKeyword::Arg(Expr::Starred(rest)) => (&*rest.value, None, true),
                ArgOrKeyword::Arg(value) => (value, None, false),
                ArgOrKeyword::Keyword(it) => {
                    (&it.value, it.arg.as_ref().map(|it| it.as_str().into()), it.arg.is_none())
                }
            };
            let is_type = match name.as_str() {
                "cast" => at == 0 && call.arguments.len() == 2,
                "TypeVar" => at > 0,
                _ => false,
            };
            Arg {
                value: self.as_type(is_type, |this| this.expr(value)),
                keyword,
                is_spread,
                span: Aside(span(&arg)),
            }
        });
        let args: Box<[Arg]> = args.collect();
        let values: Vec<ExprId> = args.iter().take(3).map(|arg| arg.value).collect();
        let at = if name.is_empty() { start(&call.arguments) } else { *self.out[callee].at };
        let written = self.add(ExprKind::Call { callee, args }, at);
        self.scope().calls += 1;
        if STORING.contains(&name.as_str()) || name.starts_with("add_") {
            self.note_store();
        }
        match (name.as_str(), &values[..]) {
            ("getattr", &[object, name, ..]) if self.is_builtin(callee, "getattr") => {
                self.reflected(written, object, name, values.get(2).copied())
            }
            ("methodcaller" | "attrgetter", &[name, ..])
                if matches!(self.out[name].kind, ExprKind::String(_)) =>
            {
                let object = self.add(ExprKind::Unknown, at);
                self.reflected(written, object, name, None)
            }
            ("super", _) if self.is_builtin(callee, "super") => {
                let class =
                    self.scopes.iter().rfind(|scope| scope.kind == ScopeKind::Class).map(|scope| scope.item);
                class.map_or(written, |class| self.add(ExprKind::Super { written, class }, at))
            }
            ("eval" | "exec", &[code, ..]) if self.is_builtin(callee, &name) => {
                self.note_evaluated(code, call);
                written
            }
            _ => written,
        }
    }

    /// Takes `globals()[name]`, `vars(a)[name]` and `a.__dict__[name]` for the members that they are.
    pub(super) fn reflected_item(&mut self, written: ExprId, table: ExprId, name: ExprId) -> ExprId {
        let object = match &self.out[table].kind {
            ExprKind::Attribute { object, name, .. } if name == "__dict__" => *object,
            ExprKind::Call { callee, args } if args.len() == 1 && self.is_builtin(*callee, "vars") => {
                args[0].value
            }
            ExprKind::Call { callee, .. } if self.is_builtin(*callee, "globals") => {
                self.add(ExprKind::Module, *self.out[table].at)
            }
            _ => return written,
        };
        self.reflected(written, object, name, None)
    }

    /// Whether an expression is this name, and no scope of the file binds it.
    pub(super) fn is_builtin(&self, expr: ExprId, builtin: &str) -> bool {
        matches!(&self.out[expr].kind, ExprKind::Name { name, symbol: None, .. } if name == builtin)
    }

    pub(super) fn note_store(&mut self) {
        for scope in &self.scopes {
            if let ScopeKind::Function(func) = scope.kind {
                self.out[func].stores = true;
            }
        }
    }

    fn reflected(&mut self, written: ExprId, object: ExprId, key: ExprId, default: Option<ExprId>) -> ExprId {
        let (name, is_computed, at) = match &self.out[key].kind {
            ExprKind::String(name) => (name.clone(), false, *self.out[key].at + 1),
            _ => (self.known_start(key).into(), true, *self.out[key].at),
        };
        self.add(ExprKind::Reflected(Box::new(Reflected { written, object, name, is_computed, default })), at)
    }

    /// The part of a name with which a computed string starts.
    fn known_start(&self, mut text: ExprId) -> &str {
        while let ExprKind::Binary { left, .. } = self.out[text].kind {
            text = left;
        }
        let start = match &self.out[text].kind {
            ExprKind::String(text) => text.as_str(),
            ExprKind::Template { text, .. } => text,
            _ => "",
        };
        start.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
    }

    /// The code in a string is known only by its words.
    fn note_evaluated(&mut self, code: ExprId, call: &ast::ExprCall) {
        let names = match &self.out[code].kind {
            ExprKind::String(text) => names_in(text),
            ExprKind::Template { text, .. } => names_in(&text.replace("${}", " ")),
            _ => return,
        };
        let (lines, range) = (Lines::new(self.source), span(&call.arguments).range());
        let (message, lines) =
            ("the code in this string is not read".into(), (lines.line(range.start), lines.line(range.end)));
        if !names.is_empty() {
            self.out.code.gaps.push(Gap {
                kind: "unexpanded_macro".into(),
                message,
                is_blocking: false,
                names,
                lines,
            });
        }
    }
}
