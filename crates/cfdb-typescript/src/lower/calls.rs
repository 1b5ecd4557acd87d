//! Calls, JSX elements, and the calls that declare tests.

use super::details::Parts;
use super::{Lowering, TEXT_LIMIT, is_function, peel};
use crate::summary::{
    Argument, Call, CallKind, DeclId, DeclKind, ExprId, ExprKind, Import, ImportKind, ItemKind, Role, Shape,
    Slot,
};
use crate::syntax::Node;

/// What a call means to a test runner.
enum Block {
    Suite(String),
    Test(String),
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, node: Node<'_>, callee: Node<'_>, slot: Slot) -> ExprId {
        let arguments = node.field("arguments");
        let first = arguments.and_then(Node::first);
        self.note_load(callee, arguments);
        let has_body = |decl: DeclId| self.out[decl].funcs.iter().any(|&func| self.out[func].has_body);
        let import_kind = match callee.text() {
            "import" => Some(ImportKind::Dynamic),
            "require" if !self.visible_value("require").is_some_and(has_body) => Some(ImportKind::Require),
            _ => None,
        };
        if let Some((kind, first)) = import_kind.zip(first) {
            if let Some(specifier) = peel(first).string() {
                self.cast_types(first);
                let others = arguments.into_iter().flat_map(Node::children).skip(1);
                others.for_each(|options| _ = self.expr(options, Slot::Consumed));
                self.type_args(node);
                return self.module_value(kind, &specifier, peel(first).pos(), slot);
            }
            let (specifier, pos) = (first.render(TEXT_LIMIT), first.pos());
            self.out.computed_imports.push(Import {
                kind,
                specifier,
                pos,
                is_used: true,
                ..Import::default()
            });
        }
        // These load modules under another name than `require`, which is not followed.
        let is_require = matches!(slot, Slot::Init(decl) if self.out[decl].name == "require");
        if callee.text().ends_with("getBuiltinModule")
            || callee.text().ends_with("createRequire") && !is_require
        {
            let (specifier, pos) = (callee.render(TEXT_LIMIT), node.pos());
            let import =
                Import { kind: ImportKind::Require, specifier, pos, is_used: true, ..Import::default() };
            self.out.computed_imports.push(import);
        }
        let block = first.and_then(|title| self.test_block(callee, title));
        self.compound(arguments.unwrap_or(node).pos(), slot, |this, id| {
            let (callee_end, callee) = (callee.end(), this.operand(callee, Slot::Callee(id)));
            let type_args = this.type_args(node);
            let (kind, args) = match arguments {
                Some(template) if template.is("template_string") => {
                    if type_args.is_empty() {
                        this.tag_types(callee_end..template.start());
                    }
                    (CallKind::Tag, vec![this.argument(template, id, 0)])
                }
                _ => {
                    let kind = if node.is("new_expression") { CallKind::New } else { CallKind::Call };
                    let nodes = (0..).zip(arguments.into_iter().flat_map(Node::children));
                    let args = nodes.map(|(position, argument)| match (&block, first) {
                        (Some(block), Some(title)) if position > 0 && holds_function(argument) => this
                            .in_test_block(block, node, title, argument, |this| {
                                this.argument(argument, id, position)
                            }),
                        _ => this.argument(argument, id, position),
                    });
                    (kind, args.collect())
                }
            };
            args.first().into_iter().for_each(|first| this.note_test(node, first.expr, id));
            ExprKind::Call(Box::new(Call { kind, callee, args, type_args, guard: this.cx.guard }))
        })
    }

    /// A component's element is a call with its attributes as one object.
    pub(super) fn jsx(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        self.has_jsx = true;
        let tag = node.field("open_tag").unwrap_or(node);
        let component = tag.field("name").filter(|name| is_component(*name));
        self.compound(node.pos(), slot, |this, id| {
            let callee = component.map(|name| this.expr(name, Slot::Callee(id)));
            let type_args = this.type_args(tag);
            let props_slot = if callee.is_some() { Slot::Argument(id, 0) } else { Slot::Inner(id) };
            let props = this.jsx_props(tag, props_slot);
            for child in
                node.children().filter(|child| child.field_name().is_empty() && child.first().is_some())
            {
                this.expr(child, Slot::Consumed);
            }
            let Some(callee) = callee else { return ExprKind::Markup };
            let closing = node.field("close_tag").and_then(|tag| tag.field("name"));
            closing.into_iter().for_each(|name| _ = this.expr(name, Slot::ClosingTag));
            let text = tag.render(TEXT_LIMIT);
            let args = vec![Argument { expr: props, pos: tag.pos(), text, is_spread: false }];
            ExprKind::Call(Box::new(Call {
                kind: CallKind::Jsx,
                callee,
                args,
                type_args,
                guard: this.cx.guard,
            }))
        })
    }

    fn jsx_props(&mut self, tag: Node<'_>, slot: Slot) -> ExprId {
        self.compound(tag.pos(), slot, |this, id| {
            let shape = this.out.add(Shape { expr: Some(id), is_jsx: true, ..Shape::default() });
            for attribute in tag.children().filter(|child| child.field_name() == "attribute") {
                let Some(first) = attribute.first() else { continue };
                if first.is("spread_element") {
                    this.spread(first, shape, id);
                } else if attribute.is("jsx_attribute") {
                    let decl = this.add_member(shape, first, DeclKind::Property, Role::None);
                    let value = attribute.children().nth(1);
                    this.out[decl].init = value.map(|value| this.expr(value, Slot::Init(decl)));
                }
            }
            ExprKind::Object(shape)
        })
    }

    fn argument(&mut self, node: Node<'_>, call: ExprId, position: u32) -> Argument {
        let spread = node.first().filter(|_| node.is("spread_element"));
        let expr = self.expr(spread.unwrap_or(node), Slot::Argument(call, position));
        Argument { expr, pos: node.pos(), text: node.render(TEXT_LIMIT), is_spread: spread.is_some() }
    }

    /// Recognises `describe`, `it` and `test`, with modifiers such as `.only` and `.each(…)`.
    fn test_block(&self, mut callee: Node<'_>, title: Node<'_>) -> Option<Block> {
        let mut names = Vec::new();
        while matches!(callee.kind(), "member_expression" | "call_expression") && names.len() < 4 {
            names.push(callee.field("property").map_or("", Node::text));
            callee = callee.first()?;
        }
        let is_in_source = callee.text() == "import.meta" && names.pop() == Some("vitest");
        let root = if callee.text() == "Deno" || is_in_source { names.pop()? } else { callee.text() };
        let is_suite = match root {
            "describe" | "suite" | "fdescribe" | "xdescribe" => true,
            "it" | "test" | "fit" | "xit" | "xtest" => names.contains(&"describe"),
            _ => return None,
        };
        let is_other = |name: &&str| {
            name.starts_with("before")
                || name.starts_with("after")
                || matches!(*name, "step" | "use" | "extend")
        };
        let is_runners = self.flavor.is_test
            || self.visible_value(root).is_none_or(|decl| match self.out[decl].kind {
                DeclKind::Import(import) => self.out[import].specifier.contains("test"),
                DeclKind::Variable => self.has_in_source_tests(),
                _ => false,
            });
        if !is_runners || names.iter().any(is_other) || is_function(title) {
            return None;
        }
        let title = title.string().unwrap_or_else(|| title.render(TEXT_LIMIT).trim_matches('`').to_owned());
        Some(if is_suite { Block::Suite(title) } else { Block::Test(title) })
    }

    fn in_test_block(
        &mut self,
        block: &Block,
        call: Node<'_>,
        title: Node<'_>,
        callback: Node<'_>,
        lower: impl FnOnce(&mut Self) -> Argument,
    ) -> Argument {
        let (Block::Suite(name) | Block::Test(name)) = block;
        self.suites.push(name.clone());
        let argument = if let Block::Test(_) = block {
            let name = self.suites.join(" > ");
            let decl = self.add_decl(&name, title.pos(), DeclKind::Unbound, Role::Item(ItemKind::Test));
            let argument = self.within(self.inside(decl), lower);
            if let ExprKind::Function(func) = self.out[argument.expr].kind {
                self.out[decl].funcs.push(func);
            }
            let body = callback.field("body").unwrap_or(callback);
            self.describe(decl, Parts { outer: call, node: call, name: Some(title), body: Some(body) });
            argument
        } else {
            lower(self)
        };
        self.suites.pop();
        argument
    }
}

/// Whether an argument is a function, or wraps one as in `waitForAsync(() => …)`.
fn holds_function(argument: Node<'_>) -> bool {
    let argument = peel(argument);
    is_function(argument)
        || argument.field("arguments").is_some_and(|inner| inner.children().any(is_function))
}

/// Whether a JSX tag names a value, and not an element of the host such as `div`.
fn is_component(name: Node<'_>) -> bool {
    match name.kind() {
        "identifier" => {
            !name.text().starts_with(|c: char| c.is_ascii_lowercase()) && !name.text().contains('-')
        }
        kind => kind != "jsx_namespace_name",
    }
}
