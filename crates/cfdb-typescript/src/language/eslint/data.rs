//! The plain data in ESLint's settings. The settings are parsed, and never run.

use serde_json::{Map, Value};

use crate::syntax::{Dialect, Node, Tree};

/// How deep values and the constants that they name are followed.
const MAX_DEPTH: usize = 24;
/// How many values are read in all, since constants may name each other many times over.
const MAX_VALUES: usize = 200_000;

/// The objects that hold rules or ignored files, in the order in which they apply. What is not plain data is null.
pub(super) fn blocks(text: &str, is_json: bool) -> Option<Vec<Value>> {
    let source = if is_json { format!("({text}\n)") } else { text.to_owned() };
    let tree = Tree::parse(&source, Dialect::TypeScript).filter(|tree| tree.errors.is_empty())?;
    let declarators = tree.named_nodes().filter(|node| node.is("variable_declarator"));
    let constants =
        declarators.filter_map(|it| Some((it.field("name")?.text(), it.field("value")?))).collect();
    let mut reader = Reader { constants, budget: MAX_VALUES };
    let mut blocks = Vec::new();
    for node in tree.named_nodes() {
        let has =
            |keys: &[&str]| node.children().any(|pair| key_of(pair).is_some_and(|it| keys.contains(&&*it)));
        if node.is("object") && has(&["rules", "ignores", "ignorePatterns"]) {
            blocks.push(reader.value(node, 0));
        } else if node.field("function").is_some_and(|callee| callee.text() == "globalIgnores") {
            let list = node.field("arguments").and_then(Node::first).map(|list| reader.value(list, 0));
            blocks.push(serde_json::json!({ "ignores": list }));
        }
    }
    Some(blocks)
}

struct Reader<'t> {
    constants: Vec<(&'t str, Node<'t>)>,
    budget: usize,
}

impl<'t> Reader<'t> {
    fn value(&mut self, node: Node<'t>, depth: usize) -> Value {
        self.budget = self.budget.saturating_sub(1);
        if depth > MAX_DEPTH || self.budget == 0 {
            return Value::Null;
        }
        let mut inner = |node: Option<Node<'t>>| node.map_or(Value::Null, |it| self.value(it, depth + 1));
        match node.kind() {
            "string" | "template_string" => node.string().into(),
            "number" | "true" | "false" => serde_json::from_str(node.text()).unwrap_or_default(),
            "parenthesized_expression" | "as_expression" | "satisfies_expression" | "spread_element" => {
                inner(node.first())
            }
            "identifier" | "shorthand_property_identifier" => {
                let mut named = self.constants.iter().filter(|(name, _)| *name == node.text());
                let only = named.next().filter(|_| named.next().is_none()).map(|it| it.1);
                only.map_or(Value::Null, |value| self.value(value, depth + 1))
            }
            "array" => {
                let elements = node.children().flat_map(|element| match inner(Some(element)) {
                    Value::Array(spread) if element.is("spread_element") => spread,
                    value => vec![value],
                });
                elements.collect()
            }
            "object" => {
                let mut fields = Map::new();
                for member in node.children() {
                    match (key_of(member), inner(member.field("value").or(Some(member)))) {
                        (Some(key), value) => _ = fields.insert(key, value),
                        (None, Value::Object(spread)) if member.is("spread_element") => fields.extend(spread),
                        (None, _) => {}
                    }
                }
                fields.into()
            }
            _ => Value::Null,
        }
    }
}

fn key_of(member: Node<'_>) -> Option<String> {
    let key = member.field("key").or(member.is("shorthand_property_identifier").then_some(member))?;
    key.string().or_else(|| (!key.is("computed_property_name")).then(|| key.text().to_owned()))
}
