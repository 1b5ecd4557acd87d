//! The statements of a body.

use super::declarators::Declared;
use super::tags::is_tag;
use super::tree::Node;
use super::{Control, Decl, DeclKind, Expr, ExprKind, Lowering, Stmt, Type, Variable, reread};

impl Lowering<'_> {
    pub(super) fn block(&mut self, node: Option<Node<'_>>) -> Vec<Stmt> {
        let mut out = Vec::new();
        match node {
            Some(block) if block.kind() == "compound_statement" => return self.compound(block),
            Some(other) => self.statement(other, &mut out),
            None => {}
        }
        out
    }

    /// The types and enumerators of a block are listed as its function's, so it marks where each is in scope.
    fn compound(&mut self, block: Node<'_>) -> Vec<Stmt> {
        let (mut out, first) = (Vec::new(), self.block_names.len());
        let is_in_function =
            self.parent.is_some_and(|it| self.syntax.decls[it as usize].1.kind.signature().is_some());
        for statement in block.children() {
            let (start, earlier) = (out.len(), self.block_names.len());
            self.statement(statement, &mut out);
            for (name, has_block) in self.block_names[earlier..].iter_mut().filter(|_| is_in_function) {
                if !std::mem::replace(has_block, true) {
                    out.insert(start, Stmt::InScope(name.clone(), true));
                }
            }
        }
        let names = self.block_names[first..].iter().filter(|_| is_in_function);
        out.splice(0..0, names.map(|(name, _)| Stmt::InScope(name.clone(), false)));
        out
    }

    pub(super) fn statement(&mut self, node: Node<'_>, out: &mut Vec<Stmt>) {
        let at = self.span(node).start;
        match node.kind() {
            "compound_statement" => out.push(Stmt::Block(self.block(Some(node)))),
            "expression_statement" => {
                out.extend(node.children().map(|value| Stmt::Discard(self.expr(value))))
            }
            "declaration" => self.locals(node, node.field("value"), out),
            "if_statement" => self.control(Control::If, node, out),
            "switch_statement" => self.control(Control::Switch, node, out),
            "while_statement" | "do_statement" => self.control(Control::While, node, out),
            "for_statement" => self.control(
                if node.field("update").is_some() { Control::For } else { Control::While },
                node,
                out,
            ),
            "for_range_loop" => {
                let (mut head, mut variable) = (self.block(node.field("initializer")), Vec::new());
                self.locals(node, node.field("right"), &mut variable);
                head.extend(variable.pop().map(|variable| Stmt::Each(Box::new(variable))));
                out.push(Stmt::Control(Control::For, at, head, self.block(node.field("body"))));
            }
            "try_statement" => {
                out.push(Stmt::Control(Control::Try, at, Vec::new(), self.block(node.field("body"))));
                node.children()
                    .filter(|it| it.kind() == "catch_clause")
                    .for_each(|it| self.statement(it, out));
            }
            "catch_clause" => {
                let caught = self.signature(node, Type::None).params.into_iter().map(Stmt::Local).collect();
                out.push(Stmt::Control(Control::Catch, at, caught, self.block(node.field("body"))));
            }
            "case_statement" => {
                for part in node.children() {
                    if part.role() == "value" {
                        out.push(Stmt::Case(self.expr(part)))
                    } else {
                        self.statement(part, out)
                    }
                }
            }
            "return_statement" | "co_return_statement" | "co_yield_statement" => {
                out.extend(node.children().map(|value| Stmt::Return(at, self.expr(value))));
            }
            "throw_statement" => out.push(Stmt::Throw(at, node.first().map(|value| self.expr(value)))),
            "statement_identifier" => out.push(Stmt::Label(self.name(node))),
            "type_definition" => {
                let (base, _) = self.specifiers(node, self.spare_name(node));
                for part in node.children().filter(|part| part.role() == "declarator") {
                    let Declared { path, ty, .. } = self.declarator(Some(part), base.clone());
                    out.extend(path.map(|path| Stmt::Alias(path.last.name, ty)));
                }
            }
            "alias_declaration" => {
                let Some((name, ty)) = node.field("name").zip(node.field("type")) else { return };
                out.push(Stmt::Alias(self.name(name), self.descriptor(ty)));
            }
            "using_declaration" => {
                let Some(path) = node.first().map(|path| self.path(path)) else { return };
                out.push(if node.has("namespace") || node.has("enum") {
                    Stmt::UsingNamespace(path)
                } else {
                    Stmt::Using(path)
                });
            }
            "namespace_alias_definition" => {
                let Some((name, path)) = node.field("name").zip(node.children().last()) else { return };
                out.push(Stmt::NamespaceAlias(self.name(name), self.namespace_path(path)));
            }
            "template_instantiation" => {
                let (base, _) = self.specifiers(node, None);
                let Declared { path, ty, .. } = self.declarator(node.field("declarator"), base);
                out.push(Stmt::Block(path.map(Stmt::Using).into_iter().chain([Stmt::Mention(ty)]).collect()));
            }
            "attribute_declaration" => self.attributes(node),
            // `each(item, list) { … }`, the use of an unknown macro, reads as a function without a type.
            "function_definition"
                if !node
                    .field("declarator")
                    .is_some_and(|it| it.kind().starts_with("function") && node.field("type").is_some()) =>
            {
                let (base, _) = self.specifiers(node, None);
                let Declared { path, ty, .. } = self.declarator(node.field("declarator"), base);
                if let (Some(path), Type::Function(signature)) = (path, ty) {
                    out.extend(reread::call(&path, &signature, self.span(node)).map(Stmt::Discard));
                }
                out.push(Stmt::Block(self.block(node.field("body"))));
            }
            "function_definition"
            | "template_declaration"
            | "namespace_definition"
            | "linkage_specification" => self.member(node, Vec::new()),
            _ if is_tag(node) => self.lone_tag(node, Vec::new()),
            "type_descriptor" | "template_type" | "type_identifier" => {
                out.push(Stmt::Mention(self.specifier(node, None)))
            }
            "requires_expression" => {
                let params = self.signature(node, Type::None).params.into_iter().map(Stmt::Local);
                out.push(Stmt::Block(params.chain(self.block(node.field("requirements"))).collect()));
            }
            _ => match self.known_expr(node) {
                Some(kind) => out.push(Stmt::Test(Expr { kind, span: self.span(node) })),
                None => node.children().for_each(|part| self.statement(part, out)),
            },
        }
    }

    fn control(&mut self, control: Control, node: Node<'_>, out: &mut Vec<Stmt>) {
        let (mut head, mut arms) = (Vec::new(), Vec::new());
        for part in node.children() {
            match part.role() {
                "initializer" => self.statement(part, &mut head),
                "condition" if node.kind() != "do_statement" => self.statement(part, &mut head),
                "update" => arms.push(Stmt::Discard(self.expr(part))),
                _ => arms.push(Stmt::Block(self.block(Some(part)))),
            }
        }
        // `do { … } while (0)` only makes one statement of several.
        let is_once = node.kind() == "do_statement"
            && node
                .field("condition")
                .and_then(Node::first)
                .is_some_and(|it| matches!(self.text(it), "0" | "false"));
        if is_once {
            arms.pop();
        }
        out.push(if is_once {
            Stmt::Block(arms)
        } else {
            Stmt::Control(control, self.span(node).start, head, arms)
        });
    }

    /// `given` is the value of a variable that is declared in a condition, or the range of a loop.
    fn locals(&mut self, node: Node<'_>, given: Option<Node<'_>>, out: &mut Vec<Stmt>) {
        let (base, marks) = self.specifiers(node, self.spare_name(node));
        for part in node.children().filter(|part| part.role() == "declarator") {
            let Declared { path, mut ty, value, parts, is_pack } = self.declarator(Some(part), base.clone());
            let (span, mut value) = (self.span(part), value.or(given).map(|value| self.expr(value)));
            // In a block of C++, `Type name(a, b);` is far more often an object than a prototype.
            if let Type::Function(signature) = &ty
                && !self.is_c
                && !marks.is_extern
                && !signature.params.is_empty()
                && !matches!(&signature.returns, Type::Primitive(name) if name == "void")
                && let Some(arguments) = reread::arguments(signature)
            {
                value = Some(Expr { kind: ExprKind::Arguments(arguments), span });
                ty = signature.returns.clone();
            }
            let Some(path) = path else {
                out.push(Stmt::Unpack(
                    parts,
                    Variable { name: self.named("", part), ty, value, is_pack, span },
                ));
                continue;
            };
            if !marks.is_extern && !matches!(ty, Type::Function(_)) {
                out.push(Stmt::Local(Variable { name: path.last.name, ty, value, is_pack, span }));
                continue;
            }
            out.push(Stmt::Declared(path.name().clone(), ty.clone()));
            // A prototype in a block declares a name of the namespace around it.
            let mut around = std::iter::successors(self.parent, |&index| self.syntax.decls[index as usize].0);
            let namespace =
                around.find(|&index| matches!(self.syntax.decls[index as usize].1.kind, DeclKind::Namespace));
            let decl =
                Decl { path, kind: DeclKind::Enumerator, marks, is_definition: false, template: Vec::new() };
            self.inside(namespace, marks, |this| match ty {
                Type::Function(signature) => this.function(node, decl, *signature),
                ty => this.variable(node, decl, ty, None),
            });
        }
    }
}
