//! Strings, numbers and the keys of object literals.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Label as L, Node, key};

use super::Emitter;
use super::arguments::argument_id;
use crate::summary::{CallKind, Decl, Expr, ExprId, ExprKind, Row, Slot, Tables};

impl Emitter<'_> {
    pub(super) fn literals(&mut self) {
        let mut quoted_keys = BTreeSet::new();
        for (at, expr) in Expr::all(self.summary) {
            let (Some((kind, text)), Some(id)) = (expr.literal(), self.program.literal_id(self.at(at)))
            else {
                continue;
            };
            let (context, tag) = self.context(at);
            quoted_keys.extend((context == "key").then_some(expr.pos));
            let node =
                self.placed(L::LITERAL, id, expr.pos, expr.host).and(key::KIND, kind).and(key::TEXT, text);
            self.attach(
                self.id(expr.host),
                E::HAS_LITERAL,
                node.and(key::CONTEXT, context).and(key::TAG, tag),
            );
        }
        for (_, decl) in Decl::all(self.summary) {
            let owner = decl.owner.map(|owner| &self.summary[owner]);
            let is_bare = !quoted_keys.contains(&decl.pos) && !decl.name.starts_with('[');
            if is_bare && owner.is_some_and(|owner| owner.expr.is_some() && !owner.is_jsx) {
                let host = self.summary.item_around(decl.parent);
                let node = self.occurrence(L::OBJECT_KEY, &[&decl.name], decl.pos, host);
                self.attach(self.id(host), E::HAS_LITERAL, node.and(key::TEXT, decl.name.as_str()));
            }
        }
        for (_, call, site) in self.calls() {
            for (position, argument) in call.args.iter().enumerate() {
                let value = self.constant(self.at(argument.expr));
                let values = match &self.program[value].kind {
                    ExprKind::Array(elements) => {
                        elements.iter().map(|&element| self.constant(value.file.at(element))).collect()
                    }
                    _ => vec![value],
                };
                for value in values {
                    let Some(literal) = self.program.literal_id(value) else { continue };
                    if value.file != self.file {
                        // A shard takes an end that it lacks for a node of the base, which would put the edge in another layer.
                        self.out.add(Node::patch(L::LITERAL, literal));
                    }
                    self.link(argument_id(site, position), E::REFERS_TO, literal);
                }
            }
        }
    }

    /// Where a literal stands, and the tag that it has.
    fn context(&self, at: ExprId) -> (&'static str, String) {
        let summary = self.summary;
        let context = match summary.slot(at) {
            Slot::Argument(call, position) => {
                let Some(call) = summary.call(call) else { return ("argument", String::new()) };
                let callee = summary.path(call.callee);
                if call.kind == CallKind::Tag {
                    return (if is_sql_tag(&callee) { "sql_tag" } else { "tagged" }, callee);
                }
                if position == 0 && is_mock(&callee) { "mock_path" } else { "argument" }
            }
            Slot::Init(decl) => match summary[decl].owner {
                Some(owner) if summary[owner].is_jsx => "jsx_prop",
                Some(_) => "value",
                None => "other",
            },
            Slot::Inner(outer) => match summary[outer].kind {
                ExprKind::Array(_) => "element",
                ExprKind::Either(_) => return self.context(outer),
                _ => "other",
            },
            Slot::Key => "key",
            Slot::Compared => "comparison",
            Slot::Type(_) => "type",
            _ => "other",
        };
        (context, String::new())
    }
}

fn is_sql_tag(tag: &str) -> bool {
    let tag = tag.to_ascii_lowercase();
    tag.split('.')
        .any(|name| name.ends_with("sql") || name.starts_with("$queryraw") || name.starts_with("$executeraw"))
}

/// Whether a function takes the path of a module that a test replaces.
fn is_mock(callee: &str) -> bool {
    let Some((runner, method)) = callee.split_once('.') else { return false };
    let method = method.to_ascii_lowercase();
    match runner {
        "vi" | "vitest" | "jest" => {
            (method.ends_with("mock") || method.ends_with("actual") || method.ends_with("mockmodule"))
                || method == "createmockfrommodule"
        }
        _ => callee.ends_with("mock.module"),
    }
}
