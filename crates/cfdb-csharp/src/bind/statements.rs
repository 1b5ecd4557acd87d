//! Statements, and the variables and functions that they declare.

use std::rc::Rc;

use cfdb_core::Id;
use cfdb_core::schema::{Construct, ItemKind, OperationKind};
use cfdb_extract::body::{ExprId, Outcome};

use super::items::Declared;
use super::members::Found;
use super::ty::Ty;
use super::{Binder, Constant, Local, Value};
use crate::outline::Flag;
use crate::syntax::Node;

impl<'a> Binder<'a> {
    /// Walks a block or an expression, and gives the types that it returns. `result` is the function's declared one.
    pub(super) fn function_body(&mut self, body: Option<Node<'a>>, result: &Ty, is_async: bool) -> Vec<Ty> {
        let wanted = if is_async { self.awaited_result(result).unwrap_or_default() } else { result.clone() };
        let outer = std::mem::replace(&mut self.returns, (wanted, Vec::new()));
        match body {
            Some(block) if block.is("block") => self.statement(block),
            Some(value) if self.key_of(&self.returns.0) == "System.Void" => {
                let value = self.expr(value, &Ty::Unknown);
                self.body.discard(value.expr);
            }
            Some(value) => self.give(value.start(), value, self.returns.0.clone()),
            None => {}
        }
        std::mem::replace(&mut self.returns, outer).1
    }

    /// What the function around the walk must return.
    pub fn expected_result(&self) -> &Ty {
        &self.returns.0
    }

    /// A local function can be called before it is declared.
    pub(super) fn statements(&mut self, all: impl Iterator<Item = Node<'a>> + Clone) {
        for name in
            all.clone().filter(|it| it.is("local_function_statement")).filter_map(|it| it.field("name"))
        {
            let Some(member) = self.input.functions.get(&name.start()) else { continue };
            let (holder, signature) = (
                self.unnamed_id(name.start(), &["local", &member.name]),
                self.signature(member, &self.place.clone()),
            );
            let function = Some(Found {
                member,
                owner: None,
                holder: Some(holder),
                declared: Rc::clone(&signature),
                signature,
            });
            self.locals.push(Local {
                name: member.name.clone(),
                value: Value::default(),
                variable: Default::default(),
                function,
            });
        }
        all.for_each(|statement| self.statement(statement));
    }

    /// Declares a local, and gives a mention of it.
    pub(super) fn declare(&mut self, name: Node<'a>, value: Value) -> ExprId {
        let (at, name) = (name.start(), name.name());
        if name == "_" {
            return self.body.other(at);
        }
        let variable = self.body.declare(&name, at);
        self.locals.push(Local { name, value, variable, function: None });
        self.body.variable(at, variable)
    }

    pub(super) fn initialize_local(&mut self, name: Node<'a>, ty: Ty, value: &Value) {
        let variable = self.declare(name, Value { ty, constant: Constant::No, ..value.clone() });
        self.body.assign(variable, value.expr);
    }

    fn statement(&mut self, node: Node<'a>) {
        let first = node.parts().next();
        match node.kind() {
            "block" => self.scoped(|this| this.statements(node.parts())),
            "expression_statement" => {
                let value = self.optional(first, &Ty::Unknown);
                self.body.discard(value.expr);
            }
            "local_declaration_statement" => {
                node.all("variable_declaration").for_each(|variables| self.variables(variables, node))
            }
            "local_function_statement" if !self.is_quiet => self.local_function(node),
            "local_function_statement" | "break_statement" | "continue_statement" => {}
            "return_statement" => {
                first.into_iter().for_each(|value| self.give(node.start(), value, self.returns.0.clone()))
            }
            "yield_statement" => {
                let element = self.element_of(&self.returns.0.clone());
                first.into_iter().for_each(|value| self.give(node.start(), value, element.clone()));
            }
            "throw_statement" => drop(self.thrown(node)),
            "if_statement" => {
                self.optional(node.field("condition"), &Ty::Unknown);
                self.body.branch();
                let branches = ["consequence", "alternative"].into_iter().filter_map(|name| node.field(name));
                branches.for_each(|branch| self.in_branch(|this| this.scoped(|this| this.statement(branch))));
            }
            "while_statement" | "do_statement" | "for_statement" => self.scoped(|this| this.repetition(node)),
            "foreach_statement" => self.scoped(|this| this.for_each(node)),
            "switch_statement" => self.switch(node),
            "try_statement" => self.attempt(node),
            "unsafe_statement" => {
                self.operation(node.start(), OperationKind::UnsafeBlock, "unsafe", &[], &Ty::Unknown);
                let outer = self.body.enter(Construct::Unsafe);
                node.parts().for_each(|block| self.statement(block));
                self.body.leave(outer);
            }
            "labeled_statement" => {
                first.into_iter().for_each(|label| self.body.local_name(&label.name()));
                node.parts().skip(1).for_each(|statement| self.statement(statement));
            }
            "goto_statement" if !node.has("case") => {}
            _ => self.scoped(|this| node.parts().for_each(|part| this.clause(part, node))),
        }
    }

    /// A part of a statement, which may be a declaration, an expression or a statement.
    fn clause(&mut self, part: Node<'a>, statement: Node<'a>) {
        match part.kind() {
            "variable_declaration" => self.variables(part, statement),
            kind if kind == "block" || kind.ends_with("_statement") => self.statement(part),
            _ => {
                let value = self.expr(part, &Ty::Unknown);
                self.dispose(statement, part.start(), &value);
            }
        }
    }

    fn give(&mut self, at: usize, written: Node<'a>, expected: Ty) {
        let value = self.expr(written, &expected);
        self.body.returned(at, value.expr);
        if !self.is_quiet {
            self.follow_return(&value);
        }
        self.returns.1.extend((!written.is("throw_expression")).then_some(value.ty));
    }

    fn variables(&mut self, node: Node<'a>, statement: Node<'a>) {
        let written = self.annotated(node.field("type"));
        let is_constant = statement.all("modifier").any(|modifier| modifier.text() == "const");
        for declarator in node.all("variable_declarator") {
            let Some(name) = declarator.field("name") else { continue };
            let Some(value) = declarator.after("=") else {
                self.declare(name, Value::of(written.clone().unwrap_or_default()));
                continue;
            };
            // The variable is in scope in its own initializer.
            let (slot, variable) =
                (self.locals.len(), self.declare(name, Value::of(written.clone().unwrap_or_default())));
            let value = self.expr(value, written.as_ref().unwrap_or(&Ty::Unknown));
            let ty = written.clone().unwrap_or_else(|| value.ty.clone());
            self.body.assign(variable, value.expr);
            if let Some(local) = self.locals.get_mut(slot).filter(|local| local.name == name.name()) {
                local.value = Value {
                    ty: ty.clone(),
                    constant: if is_constant { Constant::Other } else { Constant::No },
                    ..value
                };
            }
            self.dispose(statement, name.start(), &Value::of(ty));
        }
    }

    fn dispose(&mut self, statement: Node<'a>, at: usize, value: &Value) {
        if statement.has("using") {
            let receiver = Value::new(self.unlifted(&value.ty), self.body.other(at));
            self.implicit_call(
                at,
                &receiver,
                if statement.has("await") { "DisposeAsync" } else { "Dispose" },
                Vec::new(),
            );
        }
    }

    fn local_function(&mut self, node: Node<'a>) {
        let at = node.field("name").map(Node::start);
        let known = self
            .locals
            .iter()
            .rev()
            .filter_map(|local| local.function.as_ref())
            .find(|it| Some(*it.member.at) == at);
        let Some((found, id)) = known.cloned().and_then(|found| found.id().map(|id: Id| (found, id))) else {
            return;
        };
        let (member, qname) = (found.member, self.qname_of(&found));
        let flags = member.flags.with(Flag::HasBody, true);
        let declared = Declared {
            kind: ItemKind::Fn,
            name: &member.name,
            at: *member.at,
            node,
            body: node.field("body").map(Node::range),
            flags,
        };
        self.in_item(id, qname, flags, |this| {
            let item = this.item(&declared);
            this.function(item, node, &found);
        });
    }

    fn repetition(&mut self, node: Node<'a>) {
        node.parts().filter(|part| part.role() == "initializer").for_each(|part| self.clause(part, node));
        self.body.branch();
        let outer = if node.is("for_statement") {
            self.body.enter(Construct::Loop)
        } else {
            self.body.enter_with(|it| it.inside_while())
        };
        node.parts().filter(|part| part.role() != "initializer").for_each(|part| self.clause(part, node));
        self.body.leave(outer);
    }

    fn for_each(&mut self, node: Node<'a>) {
        let source = self.optional(node.field("right"), &Ty::Unknown);
        let at = node.child("in").unwrap_or(node).start();
        let mut element = self.element_of(&source.ty);
        if !matches!(source.ty, Ty::Array(..)) {
            let (receiver, is_async) =
                (Value::new(source.ty.clone(), self.body.other(at)), node.has("await"));
            let enumerator = self.implicit_call(
                at,
                &receiver,
                if is_async { "GetAsyncEnumerator" } else { "GetEnumerator" },
                Vec::new(),
            );
            if let Some(enumerator) = enumerator.filter(|_| is_async || element == Ty::Unknown) {
                element = self.result_of(&enumerator.ty, "Current").unwrap_or_default();
            }
        }
        match node.field("left") {
            Some(name) if name.is("identifier") => {
                let ty = self.annotated(node.field("type")).unwrap_or(element);
                let variable = self.declare(name, Value::of(ty));
                self.body.destructure(&[variable], source.expr);
            }
            Some(names) => self.deconstruct(names, &Value::new(element, source.expr)),
            None => {}
        }
        self.body.branch();
        let outer = self.body.enter(Construct::Loop);
        node.field("body").into_iter().for_each(|body| self.statement(body));
        self.body.leave(outer);
    }

    /// The sections share their variables, but not those of their patterns.
    fn switch(&mut self, node: Node<'a>) {
        let (tested, count) = (self.optional(node.field("value"), &Ty::Unknown), self.locals.len());
        let is_statement = |part: &Node<'a>| part.is("block") || part.kind().ends_with("_statement");
        let mut labels = Vec::new();
        for section in node.field("body").into_iter().flat_map(Node::parts) {
            let before = self.locals.len();
            for part in section.parts().filter(|part| !is_statement(part)) {
                if part.is("when_clause") {
                    self.optional(part.parts().next(), &Ty::Unknown);
                } else {
                    self.body.branch();
                    self.pattern(part, &tested);
                }
            }
            labels.push(before..self.locals.len());
            if section.parts().any(|part| is_statement(&part)) {
                self.in_branch(|this| this.statements(section.parts().filter(is_statement)));
                labels.drain(..).rev().for_each(|declared| drop(self.locals.drain(declared)));
            }
        }
        self.locals.truncate(count);
    }

    fn attempt(&mut self, node: Node<'a>) {
        let outcome = |clause: Node<'a>| match clause.field("body").map(|body| body.parts().last()) {
            Some(Some(last)) if last.is("throw_statement") => Outcome::Propagated,
            Some(Some(_)) => Outcome::Handled,
            _ => Outcome::Discarded,
        };
        let outer = self.body.enter_try(node.all("catch_clause").map(outcome).min());
        node.field("body").into_iter().for_each(|body| self.statement(body));
        self.body.leave(outer);
        for clause in node.all("catch_clause") {
            self.body.branch();
            self.scoped(|this| {
                for caught in clause.all("catch_declaration") {
                    let ty = this.written_type(caught.field("type"), "annotation");
                    caught
                        .field("name")
                        .into_iter()
                        .for_each(|name| _ = this.declare(name, Value::of(ty.clone())));
                }
                clause
                    .all("catch_filter_clause")
                    .for_each(|filter| _ = this.optional(filter.parts().next(), &Ty::Unknown));
                clause.field("body").into_iter().for_each(|body| this.in_branch(|this| this.statement(body)));
            });
        }
        node.all("finally_clause").flat_map(Node::parts).for_each(|block| self.statement(block));
    }
}
