//! Statements and variable declarations.

use super::details::Parts;
use super::patterns::Binder;
use super::{Context, Lowering, is_function, peel};
use crate::summary::{DeclId, DeclKind, ExprKind, Guard, ItemKind, Role, Slot, SpaceKind, TypeRole};
use crate::syntax::Node;

/// How a declaration is exported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exported {
    No,
    ByName,
    AsDefault,
}

impl Lowering<'_> {
    pub(super) fn statements(&mut self, node: Node<'_>) {
        let known = self.assumed.len();
        node.children().for_each(|statement| self.statement(statement));
        self.assumed.truncate(known);
    }

    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "import_statement" => self.import_statement(node),
            "export_statement" => self.export_statement(node),
            "expression_statement" => match node.first() {
                Some(inner) if inner.is("internal_module") => self.declaration(inner, node, Exported::No),
                Some(inner) if !self.module_assignment(inner, node) => _ = self.expr(inner, Slot::Discarded),
                _ => {}
            },
            "statement_block" | "switch_body" => {
                let block = self.block();
                self.within(block, |this| this.statements(node));
            }
            "return_statement" => {
                if let Some(value) = node.first() {
                    self.result(value, node);
                }
            }
            "for_statement" => {
                self.count_branch();
                let block = self.block();
                self.within(block, |this| this.statements(node));
            }
            "for_in_statement" => {
                self.count_branch();
                let block = self.block();
                self.within(block, |this| this.for_in(node));
            }
            "if_statement" => self.if_statement(node),
            "while_statement" | "do_statement" => {
                self.count_branch();
                self.statements(node);
            }
            "switch_case" => {
                self.count_branch();
                for child in node.children() {
                    if child.field_name() == "value" {
                        self.expr(child, Slot::Compared);
                    } else {
                        self.statement(child);
                    }
                }
            }
            "labeled_statement" if is_global_block(node) => {
                node.field("body").into_iter().for_each(|body| self.ambient_space(SpaceKind::Global, body));
            }
            "try_statement" => self.try_statement(node),
            "catch_clause" => {
                self.count_branch();
                let block = self.block();
                self.within(block, |this| this.catch_clause(node));
            }
            "else_clause" | "finally_clause" | "switch_statement" | "switch_default"
            | "labeled_statement" | "throw_statement" | "with_statement" | "ERROR" => self.statements(node),
            "empty_statement" | "break_statement" | "continue_statement" | "debugger_statement" => {}
            "statement_identifier" => self.out.labels.push((self.cx.host, node.text().into())),
            "hash_bang_line" => self.out.has_shebang = true,
            _ => self.declaration(node, node, Exported::No),
        }
    }

    /// Lowers a declaration, or else an expression.
    pub(super) fn declaration(&mut self, node: Node<'_>, outer: Node<'_>, exported: Exported) {
        let is_implied = exported == Exported::No && self.cx.exports_all && self.is_top_level();
        let exported = if is_implied { Exported::ByName } else { exported };
        let parts = Parts::of(node, outer);
        let decl = match node.kind() {
            "lexical_declaration" | "variable_declaration" => return self.variables(node, outer, exported),
            "ambient_declaration" => return self.ambient_declaration(node, outer, exported),
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                Some(self.function_declaration(parts))
            }
            "class_declaration" | "abstract_class_declaration" => {
                let decl = self.named_item(parts, DeclKind::Class, ItemKind::Class);
                self.class(decl, parts);
                Some(decl)
            }
            "interface_declaration" => Some(self.interface(parts)),
            "type_alias_declaration" => Some(self.type_alias(parts)),
            "enum_declaration" => Some(self.enumeration(parts)),
            "internal_module" | "module" => self.namespace(parts),
            "import_alias" => self.import_alias(node),
            _ => {
                self.expr(node, Slot::Consumed);
                None
            }
        };
        if let Some(decl) = decl {
            self.export(decl, exported);
        }
    }

    /// Lowers what a function gives back, by `return` or as an arrow's body.
    pub(super) fn result(&mut self, value: Node<'_>, place: Node<'_>) {
        let func = self.cx.func;
        let expr = self.expr(value, func.map_or(Slot::Consumed, |func| Slot::Returned(func, place.pos())));
        func.into_iter().for_each(|func| self.out[func].results.push(expr));
    }

    fn variables(&mut self, node: Node<'_>, outer: Node<'_>, exported: Exported) {
        let is_var = node.is("variable_declaration");
        let scope = if is_var { self.scopes.of_vars(self.cx.scope) } else { self.cx.scope };
        let item_kind = if node.has("const") { ItemKind::Const } else { ItemKind::Static };
        for (at, declarator) in node.children().enumerate() {
            let Some(name) = declarator.field("name") else {
                self.statement(declarator);
                continue;
            };
            let value = declarator.field("value");
            let is_import = exported == Exported::No && value.is_some_and(is_module_value);
            let role = if self.is_top_level() && !is_import { Role::Item(item_kind) } else { Role::None };
            let outer = if at == 0 { outer } else { declarator };
            let parts = Parts { outer, node: declarator, name: Some(name), body: value };
            if name.is("identifier") {
                let decl = self.add_decl(name.text(), name.pos(), DeclKind::Variable, role);
                let is_redeclared = is_var && !self.declared_here(name.text()).is_empty();
                self.out[decl].is_reassigned = is_redeclared;
                self.bind(scope, decl);
                self.initialize(decl, parts);
                self.export(decl, exported);
                continue;
            }
            let binder = Binder { scope, role };
            let annotation = declarator.field("type").map(|ty| self.annotation(ty, TypeRole::Annotation).ty);
            let decls = self.destructure(name, binder, |this, slot| {
                let Some(value) = value else { return this.add_expr(ExprKind::Other, name.pos(), slot) };
                if annotation.is_none() {
                    return this.expr(value, slot);
                }
                this.compound(value.pos(), slot, |this, id| ExprKind::Cast {
                    inner: this.expr(value, Slot::Inner(id)),
                    ty: annotation,
                    is_check: false,
                })
            });
            for decl in decls.into_iter().filter(|_| role != Role::None) {
                self.describe(decl, Parts { outer: declarator, ..parts });
                self.is_owned[declarator.index] = false;
                self.export(decl, exported);
            }
        }
    }

    /// Gives a variable or a property its type and value. One that holds a function or a class
    /// becomes that item.
    pub(super) fn initialize(&mut self, decl: DeclId, mut parts: Parts<'_>) {
        let value = parts.body;
        let held = value.map(peel_frozen);
        let is_member = self.out[decl].owner.is_some();
        if let Some(class) = held.filter(|held| held.is("class") && !is_member) {
            self.out[decl].kind = DeclKind::Class;
            self.out[decl].role = Role::Item(ItemKind::Class);
            self.class_expression(class, decl);
            self.within(self.inside(decl), |this| {
                parts
                    .node
                    .field("type")
                    .into_iter()
                    .for_each(|ty| _ = this.annotation(ty, TypeRole::Annotation));
                value.into_iter().for_each(|value| this.cast_types(value));
            });
            return self.describe(decl, Parts { body: class.field("body"), ..parts });
        }
        if let Some(function) = held.filter(|held| is_function(*held)) {
            self.out[decl].role = Role::Item(if is_member { ItemKind::Method } else { ItemKind::Fn });
            parts.body = function.field("body");
        }
        let names_members = self.out[decl].role != Role::None || held.is_some_and(|held| held.is("object"));
        let cx = if names_members { self.inside(decl) } else { self.cx };
        self.within(cx, |this| {
            if let Some(ty) = parts.node.field("type") {
                this.out[decl].annotation = Some(this.annotation(ty, TypeRole::Annotation));
            }
            if let Some((value, held)) = value.zip(held) {
                this.holder = Some((held.index, decl));
                this.out[decl].init = Some(this.expr(value, Slot::Init(decl)));
            }
        });
        if self.out[decl].role != Role::None {
            self.describe(decl, parts);
        }
    }

    fn if_statement(&mut self, node: Node<'_>) {
        self.count_branch();
        let (Some(condition), Some(then)) = (node.field("condition"), node.field("consequence")) else {
            return self.statements(node);
        };
        self.expr(condition, Slot::Consumed);
        self.assuming(condition, |this| this.statement(then));
        node.field("alternative").into_iter().for_each(|otherwise| self.statement(otherwise));
        let last = if then.is("statement_block") { then.children().last() } else { Some(then) };
        let exits = ["return_statement", "throw_statement", "continue_statement", "break_statement"];
        if last.is_some_and(|last| exits.contains(&last.kind())) {
            self.assume(condition, false);
        }
    }

    fn for_in(&mut self, node: Node<'_>) {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return self.statements(node);
        };
        if ["const", "let", "var"].into_iter().any(|keyword| node.has(keyword)) {
            let scope = if node.has("var") { self.scopes.of_vars(self.cx.scope) } else { self.cx.scope };
            // What is iterated over cannot see the loop's variable.
            let outer = Context { scope: self.scopes.outside(self.cx.scope), ..self.cx };
            self.destructure(left, Binder { scope, role: Role::None }, |this, slot| {
                this.compound(right.pos(), slot, |this, id| {
                    let object = this.within(outer, |this| this.expr(right, Slot::Inner(id)));
                    if node.has("of") {
                        ExprKind::Element { object, position: None }
                    } else {
                        ExprKind::Other
                    }
                })
            });
        } else {
            self.target(left);
            self.expr(right, Slot::Consumed);
        }
        node.field("body").into_iter().for_each(|body| self.statement(body));
    }

    fn try_statement(&mut self, node: Node<'_>) {
        let only_throws = |handler: Node<'_>| {
            let first = handler.field("body").and_then(Node::first);
            first.is_some_and(|first| first.is("throw_statement"))
        };
        let guard = match node.field("handler") {
            Some(handler) if !only_throws(handler) => Guard::Handles,
            Some(_) if self.cx.guard == Guard::None => Guard::Rethrows,
            _ => self.cx.guard,
        };
        for child in node.children() {
            let guard = if child.field_name() == "body" { guard } else { self.cx.guard };
            self.within(Context { guard, ..self.cx }, |this| this.statement(child));
        }
    }

    fn catch_clause(&mut self, node: Node<'_>) {
        if let Some(parameter) = node.field("parameter") {
            let binder = Binder { scope: self.cx.scope, role: Role::None };
            self.destructure(parameter, binder, |this, slot| {
                this.add_expr(ExprKind::Other, parameter.pos(), slot)
            });
        }
        node.field("body").into_iter().for_each(|body| self.statement(body));
    }
}

/// A value without casts or `Object.freeze(…)` around it.
pub(super) fn peel_frozen(node: Node<'_>) -> Node<'_> {
    let node = peel(node);
    let is_frozen = node.field("function").is_some_and(|callee| callee.text() == "Object.freeze");
    node.field("arguments").filter(|_| is_frozen).and_then(Node::first).map_or(node, peel)
}

/// Whether a labelled block is the `global { … }` that the repair has made into one.
fn is_global_block(node: Node<'_>) -> bool {
    node.text().strip_prefix("global").is_some_and(|rest| rest.trim_start().starts_with('{'))
}

/// Whether a value is `require(…)`, `await import(…)` or a member of one, which only imports.
fn is_module_value(node: Node<'_>) -> bool {
    let node = peel(node);
    match node.kind() {
        "await_expression" | "member_expression" => node.first().is_some_and(is_module_value),
        "call_expression" => node.first().is_some_and(|callee| matches!(callee.text(), "require" | "import")),
        _ => false,
    }
}
