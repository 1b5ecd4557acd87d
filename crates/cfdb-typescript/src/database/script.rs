//! The names, calls and types of one script, as far as ORMs need them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::syntax::{Node, Tree};

const FUNCTIONS: &[&str] = &[
    "arrow_function",
    "function_expression",
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
];
pub(super) const CLASSES: &[&str] = &["class_declaration", "abstract_class_declaration", "class"];

pub(super) struct Script<'t> {
    pub path: &'t str,
    /// In the order of their starts, outer ones first.
    pub calls: Vec<Node<'t>>,
    pub members: Vec<Node<'t>>,
    pub generic_types: Vec<Node<'t>>,
    /// Each class, and the node that may have more of its decorators.
    pub classes: Vec<(Node<'t>, Node<'t>)>,
    /// The calls whose results are dropped, by index.
    pub discarded: BTreeSet<usize>,
    /// A class's fields go by `.name`, and interfaces and aliases by `:name`.
    bindings: BTreeMap<String, Vec<Binding<'t>>>,
    /// Where each name, or something in it, is assigned to.
    changes: BTreeMap<&'t str, Vec<usize>>,
}

#[derive(Clone)]
pub(super) struct Binding<'t> {
    scope: Range<usize>,
    pub is_top: bool,
    /// It may have the fields `type` and `decorator`.
    pub declaration: Node<'t>,
    pub origin: Origin<'t>,
}

#[derive(Clone)]
pub(super) enum Origin<'t> {
    Value(Node<'t>),
    /// A specifier, and a name there or `*`.
    Import(String, &'t str),
    /// A parameter, with the call that its function is an argument of.
    Parameter(Option<Node<'t>>),
    Unknown,
}

#[derive(Clone)]
struct Around<'t> {
    parent: Node<'t>,
    scope: Range<usize>,
    is_top: bool,
    class: Range<usize>,
    call: Option<Node<'t>>,
}

impl<'t> Script<'t> {
    pub fn new(path: &'t str, tree: &'t Tree<'t>) -> Self {
        let (calls, members, generic_types, classes, discarded, bindings, changes) = Default::default();
        let mut script = Self { path, calls, members, generic_types, classes, discarded, bindings, changes };
        let top = Around { parent: tree.root(), scope: 0..usize::MAX, is_top: true, class: 0..0, call: None };
        let mut pending = vec![(tree.root(), top)];
        while let Some((node, around)) = pending.pop() {
            let inner = script.visit(node, around);
            let children = Vec::from_iter(node.children());
            pending.extend(children.into_iter().rev().map(|child| (child, inner.clone())));
        }
        script
    }

    /// What a name means at an offset.
    pub fn binding(&self, name: &str, at: usize) -> Option<&Binding<'t>> {
        self.bindings.get(name)?.iter().filter(|it| it.scope.contains(&at)).max_by_key(|it| it.scope.start)
    }

    pub fn top_level(&self) -> impl Iterator<Item = (&str, &Binding<'t>)> {
        let all = self.bindings.iter().flat_map(|(name, all)| all.iter().map(|it| (name.as_str(), it)));
        all.filter(|(_, binding)| binding.is_top)
    }

    /// Whether what a name holds may differ from its first value.
    pub fn is_changed(&self, name: Node<'t>) -> bool {
        let changes = self.changes.get(name.text()).into_iter().flatten();
        self.binding(name.text(), name.start())
            .is_some_and(|it| changes.into_iter().any(|at| it.scope.contains(at)))
    }

    /// Returns what is around the node's children.
    fn visit(&mut self, node: Node<'t>, around: Around<'t>) -> Around<'t> {
        let (span, kind) = (node.start()..node.end(), node.kind());
        let mut inner = Around { parent: node, ..around.clone() };
        let name = node.field("name");
        let value = node.field("value").map_or(Origin::Unknown, Origin::Value);
        match kind {
            "call_expression" => {
                self.calls.push(node);
                inner.call = Some(node);
                let callee = node.field("function");
                let method = callee.and_then(|it| it.field("property")).map(Node::text);
                callee
                    .filter(|_| matches!(method, Some("push" | "unshift")))
                    .into_iter()
                    .for_each(|it| self.change(it));
            }
            "member_expression" if !around.parent.is("type_query") => self.members.push(node),
            "generic_type" => self.generic_types.push(node),
            "expression_statement" => {
                let call =
                    node.first().and_then(|it| if it.is("await_expression") { it.first() } else { Some(it) });
                self.discarded.extend(call.map(|call| call.index));
            }
            "assignment_expression" | "augmented_assignment_expression" => {
                node.field("left").into_iter().for_each(|it| self.change(it));
            }
            "import_statement" => self.import(node, &around),
            "export_statement" if node.has("default") => {
                let exported = node.field("declaration").or(node.field("value"));
                exported.into_iter().for_each(|it| self.bind("default", node, Origin::Value(it), &around));
            }
            "variable_declarator" => {
                name.into_iter().for_each(|it| self.pattern(it, node, value.clone(), &around))
            }
            "interface_declaration" | "type_alias_declaration" => {
                self.bind(&format!(":{}", name.map_or("", Node::text)), node, Origin::Value(node), &around);
            }
            "public_field_definition" => self.field(name, node, value, &around),
            "required_parameter" | "optional_parameter" => {
                let pattern = node.field("pattern");
                pattern
                    .into_iter()
                    .for_each(|it| self.pattern(it, node, Origin::Parameter(around.call), &around));
                if node.child("accessibility_modifier").is_some() || node.has("readonly") {
                    self.field(pattern, node, Origin::Unknown, &around);
                }
            }
            "statement_block" | "for_statement" | "for_in_statement" => {
                (inner.scope, inner.is_top) = (span, false);
                node.field("left").into_iter().for_each(|it| self.pattern(it, node, Origin::Unknown, &inner));
            }
            _ if CLASSES.contains(&kind) => {
                self.classes.push((node, around.parent));
                name.into_iter().for_each(|it| self.bind(it.text(), node, Origin::Value(node), &around));
                (inner.class, inner.is_top) = (span, false);
            }
            _ if FUNCTIONS.contains(&kind) => {
                (inner.scope, inner.is_top) = (span, false);
                inner.call = around.call.filter(|_| around.parent.is("arguments"));
                let only = node.field("parameter");
                only.into_iter()
                    .for_each(|it| self.bind(it.text(), it, Origin::Parameter(inner.call), &inner));
            }
            _ => {}
        }
        inner
    }

    fn import(&mut self, statement: Node<'t>, around: &Around<'t>) {
        let Some(specifier) = statement.field("source").and_then(Node::string) else { return };
        for part in statement.child("import_clause").into_iter().flat_map(Node::children) {
            let names: Vec<(Node<'t>, &str)> = match part.kind() {
                "identifier" => vec![(part, "default")],
                "namespace_import" => Vec::from_iter(part.first().map(|local| (local, "*"))),
                _ => (part.children())
                    .filter_map(|it| {
                        Some((it.field("alias").or(it.field("name"))?, it.field("name")?.text()))
                    })
                    .collect(),
            };
            for (local, name) in names {
                self.bind(local.text(), statement, Origin::Import(specifier.clone(), name), around);
            }
        }
    }

    /// A name that is taken out of a parameter still belongs to that parameter's call.
    fn pattern(&mut self, pattern: Node<'t>, declaration: Node<'t>, origin: Origin<'t>, around: &Around<'t>) {
        if pattern.is("identifier") {
            return self.bind(pattern.text(), declaration, origin, around);
        }
        let origin = if matches!(origin, Origin::Parameter(_)) { origin } else { Origin::Unknown };
        let mut pending = vec![pattern];
        while let Some(part) = pending.pop() {
            match part.kind() {
                "identifier" | "shorthand_property_identifier_pattern" => {
                    self.bind(part.text(), part, origin.clone(), around);
                }
                _ => pending.extend(part.children().filter(|it| !matches!(it.field_name(), "right" | "key"))),
            }
        }
    }

    fn field(
        &mut self,
        name: Option<Node<'t>>,
        declaration: Node<'t>,
        origin: Origin<'t>,
        around: &Around<'t>,
    ) {
        let class = Around { scope: around.class.clone(), is_top: false, ..around.clone() };
        self.bind(&format!(".{}", name.map_or("", Node::text)), declaration, origin, &class);
    }

    fn bind(&mut self, name: &str, declaration: Node<'t>, origin: Origin<'t>, around: &Around<'t>) {
        let binding = Binding { scope: around.scope.clone(), is_top: around.is_top, declaration, origin };
        self.bindings.entry(name.to_owned()).or_default().push(binding);
    }

    fn change(&mut self, place: Node<'t>) {
        let name = std::iter::successors(Some(place), |it| it.field("object")).last().unwrap_or(place);
        self.changes.entry(name.text()).or_default().push(name.start());
    }
}
