//! Simple statements: assignments, imports and the like.

use ruff_python_ast as ast;
use ruff_python_ast::Expr;
use ruff_text_size::{Ranged, TextRange};

use super::scopes::ScopeKind;
use super::{Lowerer, span, start};
use crate::summary::{
    Aside, Assign, Collection, DeclId, DeclKind, Details, ExprId, ExprKind, FlowId, Home, Import,
    ImportPlace, Span, Stmt, Take,
};

impl Lowerer<'_> {
    pub(super) fn block(&mut self, body: &[ast::Stmt]) -> Vec<Stmt> {
        let mut out = Vec::with_capacity(body.len());
        self.nested(|this| {
            for (at, statement) in body.iter().enumerate() {
                let count = this.out.code.details.len();
                this.statement(statement, &mut out);
                // A string after an assignment documents its variable.
                if matches!(statement, ast::Stmt::Assign(_) | ast::Stmt::AnnAssign(_))
                    && this.out.code.details.len() > count
                {
                    this.out.code.details[count].1.doc = this.docstring(&body[at + 1..]).0;
                }
            }
        });
        out
    }

    fn statement(&mut self, statement: &ast::Stmt, out: &mut Vec<Stmt>) {
        use ast::Stmt as S;
        match statement {
            S::FunctionDef(def) => out.push(self.function(def)),
            S::ClassDef(def) => out.push(self.class(def)),
            S::TypeAlias(alias) => self.type_alias(alias, out),
            S::If(statement) => self.if_statement(statement, out),
            S::For(statement) => self.for_statement(statement, out),
            S::While(statement) => self.while_statement(statement, out),
            S::Try(statement) => self.try_statement(statement, out),
            S::Match(statement) => self.match_statement(statement, out),
            S::With(statement) => self.with_statement(statement, out),
            S::Break(_) | S::Continue(_) => self.jump(statement.is_continue_stmt()),
            S::Assign(assign) => {
                self.assign_statement(statement, &assign.targets, None, Some(&assign.value), out)
            }
            S::AnnAssign(assign) => {
                let targets = std::slice::from_ref(&*assign.target);
                self.assign_statement(
                    statement,
                    targets,
                    Some(&assign.annotation),
                    assign.value.as_deref(),
                    out,
                );
            }
            S::AugAssign(assign) => self.augmented(assign, out),
            S::Return(result) => {
                let value = result.value.as_ref().map(|value| self.expr(value));
                if let (Some(value), ScopeKind::Function(func)) = (value, self.scope().kind)
                    && !self.out[func].is_generator
                {
                    self.out[func].results.0.push(value);
                }
                out.extend(value.map(|value| Stmt::Return(start(statement), value)));
                self.scope().state.is_dead = true;
            }
            S::Raise(raise) => {
                let parts = raise.exc.iter().chain(&raise.cause).map(|part| self.expr(part)).collect();
                out.push(Stmt::Raise(start(statement), parts));
                self.scope().state.is_dead = true;
            }
            S::Assert(assert) => {
                let (test, [passed, _]) = self.condition(&assert.test);
                out.push(Stmt::Test(test));
                out.extend(assert.msg.as_ref().map(|message| Stmt::Test(self.expr(message))));
                self.scope().state = passed;
            }
            S::Delete(delete) => {
                for target in &delete.targets {
                    out.push(Stmt::Bind(self.expr(target)));
                    target.as_name_expr().into_iter().for_each(|name| self.unbind(&name.id));
                }
            }
            S::Import(import) => self.import(statement, &import.names, None, out),
            S::ImportFrom(import) => {
                let module = import.module.as_ref().map_or("", |module| module.as_str());
                self.import(statement, &import.names, Some((import.level, module)), out);
            }
            S::Global(ast::StmtGlobal { names, .. }) | S::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                out.extend(
                    names.iter().map(|it| Stmt::Mention { name: self.name(it, start(it)), is_export: false }),
                );
            }
            // A string by itself is documentation.
            S::Expr(statement) if statement.value.is_string_literal_expr() => {}
            S::Expr(statement) => {
                if let Expr::Call(call) = &*statement.value
                    && let Expr::Attribute(method) = &*call.func
                    && self.is_all(&method.value)
                    && matches!(method.attr.as_str(), "extend" | "append")
                {
                    call.arguments.args.iter().for_each(|names| self.export(names, out));
                }
                out.push(Stmt::Discard(self.expr(&statement.value)));
            }
            S::Pass(_) | S::IpyEscapeCommand(_) => {}
        }
    }

    fn assign_statement(
        &mut self,
        statement: &ast::Stmt,
        targets: &[Expr],
        annotation: Option<&Expr>,
        written: Option<&Expr>,
        out: &mut Vec<Stmt>,
    ) {
        let annotation = annotation.map(|annotation| self.annotation(annotation));
        let is_alias =
            annotation.is_some_and(|it| self.out[it].kind.name().is_some_and(|it| it == "TypeAlias"));
        let value = written.map(|value| if is_alias { self.annotation(value) } else { self.expr(value) });
        if let Some(names) = written.filter(|_| targets.iter().any(|target| self.is_all(target))) {
            self.export(names, out);
        }
        let first = DeclId(self.out.decls.len() as u32);
        let lowered: Vec<ExprId> =
            targets.iter().map(|target| self.target(target, value, annotation)).collect();
        let is_own_node = self.out.decls.get(first.0 as usize).is_some_and(|decl| decl.node == Some(first));
        let is_declaration = is_own_node && matches!(targets, [Expr::Name(_) | Expr::Attribute(_)]);
        let is_item = is_declaration && self.scopes.len() == 1;
        if is_declaration && !self.options.is_library {
            let end = written.map_or(statement.end(), Ranged::start);
            let signature = TextRange::new(targets[0].end().min(end), end);
            let details = Details {
                span: span(statement),
                signature: Span(start(statement), end.to_u32()),
                signature_hash: self.fingerprint(signature, &[]).hash(),
                body_hash: self.fingerprint(TextRange::new(end, statement.end()), &[]).hash(),
                ..Details::default()
            };
            self.out.code.details.push((first, details));
            self.scope().holes.extend(is_item.then(|| statement.range()));
        }
        let item = is_item.then_some(first);
        item.into_iter().for_each(|item| self.out[item].holds_value = true);
        out.push(Stmt::Assign(Box::new(Assign {
            targets: lowered,
            annotation,
            value,
            is_part: false,
            item,
        })));
    }

    fn augmented(&mut self, assign: &ast::StmtAugAssign, out: &mut Vec<Stmt>) {
        if self.is_all(&assign.target) {
            self.export(&assign.value, out);
        }
        let (left, right) = (self.expr(&assign.target), self.expr(&assign.value));
        let operator = smol_str::format_smolstr!("{}=", assign.op.as_str());
        let at = self.operator_after(&assign.target);
        let value = self.add(ExprKind::Binary { operator, left, right }, at);
        if let Expr::Name(name) = &*assign.target {
            self.declare(&name.id, start(name), DeclKind::Variable { value: Some(value), home: Home::Local });
        }
        out.push(Stmt::Test(value));
    }

    fn with_statement(&mut self, statement: &ast::StmtWith, out: &mut Vec<Stmt>) {
        let mut may_swallow = false;
        for item in &statement.items {
            let manager = self.expr(&item.context_expr);
            let maker = self.out[manager].kind.call().and_then(|(callee, _)| self.out[callee].kind.name());
            may_swallow |=
                maker.is_some_and(|name| name == "suppress" || name.to_lowercase().contains("raises"));
            out.push(match &item.optional_vars {
                Some(target) => {
                    let entered = self.taken(Take::Entered { is_async: statement.is_async }, manager);
                    assignment(self.target(target, Some(entered), None), manager, false)
                }
                None => Stmt::Test(manager),
            });
        }
        match may_swallow {
            true => out.push(self.suppressed(&statement.body)),
            false => out.extend(self.block(&statement.body)),
        }
    }

    /// Lowers what is assigned to, and binds its names.
    pub(super) fn target(
        &mut self,
        target: &Expr,
        value: Option<ExprId>,
        annotation: Option<ExprId>,
    ) -> ExprId {
        let kind = match target {
            Expr::Name(name) => {
                let kind = DeclKind::Variable { value, home: Home::Local };
                let decl = self.prepare(&name.id, start(name), kind, annotation);
                self.bind(decl);
                ExprKind::Target(decl)
            }
            Expr::Attribute(member) => {
                let (object, at) = (self.expr(&member.value), start(&member.attr));
                self.declare_attribute(object, (&member.attr, at), value, annotation);
                let (name, flow) = (member.attr.as_str().into(), FlowId::UNSET);
                let stored = self.add(ExprKind::Attribute { object, name, is_stored: true, flow }, at);
                // An earlier test says nothing of the new value.
                if let Some(slot) = self.dotted(stored).and_then(|path| self.scope().slot(&path)) {
                    self.scope().state.set(slot, FlowId::UNSET);
                }
                return stored;
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let star = elts.iter().position(Expr::is_starred_expr).unwrap_or(elts.len());
                let parts = elts.iter().enumerate().filter_map(|(at, part)| {
                    let (part, take) = match part {
                        Expr::Starred(rest) => (&*rest.value, Take::Rest),
                        _ if at < star => (part, Take::Nth(at as i32)),
                        _ => (part, Take::Nth(at as i32 - elts.len() as i32)),
                    };
                    let value = value.map(|value| self.taken(take, value));
                    self.nested(|this| this.target(part, value, None))
                });
                ExprKind::Collection(Collection::Tuple, parts.collect())
            }
            _ => {
                self.note_store();
                return self.expr(target);
            }
        };
        self.add(kind, start(target))
    }

    /// `from` has the level and the module of a `from` import.
    fn import(
        &mut self,
        statement: &ast::Stmt,
        names: &[ast::Alias],
        from: Option<(u32, &str)>,
        out: &mut Vec<Stmt>,
    ) {
        let is_in_function = self.scopes.iter().any(|scope| matches!(scope.kind, ScopeKind::Function(_)));
        self.scope().holes.push(statement.range());
        for alias in names {
            let last = alias.name.rsplit('.').next().unwrap_or_default();
            let at = alias.name.end().to_u32().saturating_sub(last.len() as u32).max(start(&alias.name));
            let import = self.out.add(Import {
                level: from.map_or(0, |(level, _)| level),
                module: from.map_or(alias.name.as_str(), |(_, module)| module).into(),
                name: from.map(|_| alias.name.as_str().into()),
                alias: alias.asname.as_ref().map(|name| name.as_str().into()),
                place: Aside(ImportPlace { at, is_in_function, is_type_only: self.is_type_checking }),
            });
            let name = alias.asname.as_ref().unwrap_or(&alias.name);
            match name.split('.').next().unwrap_or_default() {
                "*" => self.bind_all(import),
                first => {
                    self.declare(first, start(name), DeclKind::Import(import));
                    out.extend((self.scopes.len() > 1).then(|| Stmt::Local(first.into())));
                }
            }
        }
    }

    fn is_all(&self, target: &Expr) -> bool {
        self.scopes.len() == 1 && matches!(target, Expr::Name(name) if name.id.as_str() == "__all__")
    }

    /// Adds to `__all__` the names in a list, or in a sum of lists.
    fn export(&mut self, names: &Expr, out: &mut Vec<Stmt>) {
        let mut pending = vec![names];
        self.out.all.get_or_insert_default();
        while let Some(names) = pending.pop() {
            match names {
                Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                    pending.extend(elts.iter().rev());
                }
                Expr::BinOp(sum) if sum.op == ast::Operator::Add => pending.extend([&*sum.right, &*sum.left]),
                Expr::StringLiteral(text) => {
                    self.out.all.get_or_insert_default().names.push(text.value.to_str().into());
                    let name = self.as_type(true, |this| this.name(text.value.to_str(), start(text) + 1));
                    out.push(Stmt::Mention { name, is_export: true });
                }
                _ => self.out.all.get_or_insert_default().is_open = true,
            }
        }
    }
}

pub(super) fn assignment(target: ExprId, value: ExprId, is_part: bool) -> Stmt {
    Stmt::Assign(Box::new(Assign {
        targets: vec![target],
        annotation: None,
        value: Some(value),
        is_part,
        item: None,
    }))
}
