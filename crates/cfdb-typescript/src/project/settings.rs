//! A tool's settings file, such as `vite.config.ts`, read as data. None of it is run: what only
//! running it would tell is unknown.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::syntax::{Dialect, Node, Tree};

/// Stands in a path for the folder of the settings file, as it does for jest.
pub(super) const HERE: &str = "<rootDir>";
/// How many expressions of one file are evaluated, and how deeply.
const MAX_STEPS: u32 = 20_000;
const MAX_DEPTH: usize = 64;
const MAX_TEXT_BYTES: usize = 4096;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Settings {
    pub exported: Value,
    /// The value of each `alias` in the file, wherever it stands.
    pub aliases: Vec<Value>,
    /// The value of each `moduleNameMapper`.
    pub mappers: Vec<Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Value {
    #[default]
    Unknown,
    False,
    Text(String),
    Regex(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

struct Evaluator<'t> {
    /// The first value or function that the file declares under each name.
    declared: BTreeMap<&'t str, Node<'t>>,
    arguments: Vec<(&'t str, Value)>,
    steps: u32,
    depth: usize,
}

impl Settings {
    pub fn read(path: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let text =
            if Dialect::of(path).is_some() { text.to_owned() } else { format!("export default {text}") };
        let Some(tree) = Tree::parse(&text, Dialect::TypeScript) else { return Self::default() };
        let (mut nodes, mut at) = (vec![tree.root()], 0);
        while let Some(&node) = nodes.get(at) {
            nodes.extend(node.children());
            at += 1;
        }
        let declared = nodes.iter().rev().filter_map(|&node| match node.kind() {
            "variable_declarator" => Some((node.field("name")?.text(), node.field("value")?)),
            "function_declaration" => Some((node.field("name")?.text(), node)),
            _ => None,
        });
        let mut evaluator =
            Evaluator { declared: declared.collect(), arguments: Vec::new(), steps: 0, depth: 0 };
        let mut settings = Self::default();
        for node in nodes {
            let (target, value) = match node.kind() {
                "pair" => (node.field("key"), node.field("value")),
                "shorthand_property_identifier" => (Some(node), Some(node)),
                "assignment_expression" => (node.field("left"), node.field("right")),
                "export_statement" if node.has("default") => (Some(node), node.children().last()),
                _ => continue,
            };
            let Some((target, value)) = target.zip(value) else { continue };
            match last_name(target).as_str() {
                _ if node.is("export_statement") || target.text() == "module.exports" => {
                    settings.exported = evaluator.value(value);
                }
                "alias" => settings.aliases.push(evaluator.value(value)),
                "moduleNameMapper" => settings.mappers.push(evaluator.value(value)),
                key if target.field("object").is_some_and(|object| last_name(object) == "alias") => {
                    settings.aliases.push(Value::Map(vec![(key.to_owned(), evaluator.value(value))]));
                }
                _ => {}
            }
        }
        settings
    }
}

impl Value {
    /// The value at a path of keys with dots between them.
    pub fn get(&self, path: &str) -> &Self {
        path.split('.').fold(self, |value, key| {
            value.entries().iter().rfind(|(name, _)| name == key).map_or(&Self::Unknown, |(_, value)| value)
        })
    }

    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// The elements of a list, or else the value itself.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            Self::Unknown => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Two values that may each apply, as one.
    fn merged(self, other: Self) -> Self {
        match (self, other) {
            (Self::Map(first), Self::Map(second)) => Self::Map([first, second].concat()),
            (Self::List(first), Self::List(second)) => Self::List([first, second].concat()),
            (Self::Unknown, value) | (value, _) => value,
        }
    }
}

impl<'t> Evaluator<'t> {
    fn value(&mut self, node: Node<'t>) -> Value {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
            return Value::Unknown;
        }
        self.depth += 1;
        let value =
            self.evaluate(node).filter(|value| value.text().is_none_or(|text| text.len() < MAX_TEXT_BYTES));
        self.depth -= 1;
        value.unwrap_or_default()
    }

    fn text(&mut self, node: Node<'t>) -> Option<String> {
        self.value(node).text().map(str::to_owned)
    }

    fn evaluate(&mut self, node: Node<'t>) -> Option<Value> {
        Some(match (node.kind(), node.text()) {
            (_, "__dirname" | "import.meta.dirname" | "process.cwd()") => Value::Text(HERE.to_owned()),
            (_, "__filename" | "import.meta.filename" | "import.meta.url") => {
                Value::Text(format!("{HERE}/settings"))
            }
            ("false", _) => Value::False,
            ("string", _) => Value::Text(node.string()?),
            ("regex", text) => Value::Regex(text.get(1..text.rfind('/')?)?.to_owned()),
            ("template_string", _) => Value::Text(self.template(node)?),
            ("identifier" | "shorthand_property_identifier", name) => {
                match self.arguments.iter().rfind(|(parameter, _)| *parameter == name) {
                    Some((_, value)) => value.clone(),
                    None => self.value(*self.declared.get(name)?),
                }
            }
            ("array", _) => self.list(node),
            ("object", _) => self.map(node),
            ("member_expression", _) => match (self.value(node.first()?), last_name(node).as_str()) {
                (url @ Value::Text(_), "pathname" | "href") => url,
                (object, key) => object.get(key).clone(),
            },
            ("binary_expression", _) if node.operator() == "+" => {
                Value::Text(self.text(node.first()?)? + &self.text(node.children().last()?)?)
            }
            ("binary_expression" | "ternary_expression", _) => {
                let arms = node.children().filter(|part| part.field_name() != "condition");
                arms.fold(Value::Unknown, |merged, arm| merged.merged(self.value(arm)))
            }
            ("call_expression" | "new_expression", _) => self.call(node)?,
            ("arrow_function" | "function_expression" | "function_declaration", _) => {
                self.result(node, Vec::new())?
            }
            (
                "parenthesized_expression"
                | "as_expression"
                | "satisfies_expression"
                | "non_null_expression"
                | "await_expression"
                | "spread_element"
                | "computed_property_name",
                _,
            ) => self.value(node.first()?),
            _ => return None,
        })
    }

    fn template(&mut self, node: Node<'t>) -> Option<String> {
        let (source, mut text, mut from) = (node.text(), String::new(), 1);
        for part in node.children().filter(|part| part.is("template_substitution")) {
            text += source.get(from..part.start() - node.start())?;
            text += &self.text(part.first()?)?;
            from = part.end() - node.start();
        }
        Some(text + source.get(from..source.len() - 1)?)
    }

    fn list(&mut self, node: Node<'t>) -> Value {
        let mut items = Vec::new();
        for element in node.children() {
            match self.value(element) {
                Value::List(spread) if element.is("spread_element") => items.extend(spread),
                item => items.push(item),
            }
        }
        Value::List(items)
    }

    fn map(&mut self, node: Node<'t>) -> Value {
        let mut entries = Vec::new();
        for member in node.children() {
            let value = self.value(member.field("value").unwrap_or(member));
            match member.field("key").unwrap_or(member) {
                _ if member.is("spread_element") => entries.extend_from_slice(value.entries()),
                key if key.is("computed_property_name") => {
                    entries.extend(self.text(key).map(|key| (key, value)))
                }
                key if !member.is("method_definition") => entries.push((last_name(key), value)),
                _ => {}
            }
        }
        Value::Map(entries)
    }

    /// A call of one of the file's own functions, of a function on paths, or of one such as `defineConfig`,
    /// which gives back the settings that it takes.
    fn call(&mut self, node: Node<'t>) -> Option<Value> {
        let callee = node.first()?;
        let arguments: Vec<Value> = self.list(node.field("arguments")?).items().to_vec();
        let own = self.declared.get(callee.text()).copied();
        if let Some(function) = own.filter(|own| own.field("body").is_some()) {
            return self.result(function, arguments);
        }
        let texts = arguments.iter().map(Value::text).collect::<Option<Vec<_>>>();
        Some(match (last_name(callee).as_str(), texts.as_deref()) {
            ("resolve" | "join", Some(parts)) => {
                let start = parts.iter().rposition(|part| part.starts_with(HERE)).unwrap_or(0);
                let path = parts[start..].join("/");
                Value::Text(if path.starts_with(HERE) { path } else { format!("{HERE}/{path}") })
            }
            ("URL", Some([path, base])) => Value::Text(format!("{base}/../{path}")),
            ("dirname", Some([path])) => Value::Text(format!("{path}/..")),
            ("fileURLToPath" | "normalize" | "normalizePath", Some([path])) => {
                Value::Text((*path).to_owned())
            }
            ("RegExp", Some([pattern, ..])) => Value::Regex((*pattern).to_owned()),
            _ => arguments
                .iter()
                .filter(|it| matches!(it, Value::Map(_)))
                .cloned()
                .fold(Value::Unknown, Value::merged),
        })
    }

    /// What a function returns at its end.
    fn result(&mut self, function: Node<'t>, arguments: Vec<Value>) -> Option<Value> {
        let mut body = function.field("body")?;
        if body.is("statement_block") {
            body = body.children().filter(|statement| statement.is("return_statement")).last()?.first()?;
        }
        let outer = self.arguments.len();
        let parameters = function.field("parameters").into_iter().flat_map(Node::children);
        for (at, parameter) in parameters.chain(function.field("parameter")).enumerate() {
            let pattern = parameter.field("pattern").unwrap_or(parameter);
            let rest = arguments.get(at..).unwrap_or_default();
            self.arguments.push(match pattern.first().filter(|_| pattern.is("rest_pattern")) {
                Some(name) => (name.text(), Value::List(rest.to_vec())),
                None => (pattern.text(), rest.first().cloned().unwrap_or_default()),
            });
        }
        let value = self.value(body);
        self.arguments.truncate(outer);
        Some(value)
    }
}

/// The name that a key gives, or the last one of `a.b` or `a["b"]`.
fn last_name(node: Node<'_>) -> String {
    let name = node.field("property").or_else(|| node.field("index")).unwrap_or(node);
    name.string().unwrap_or_else(|| name.text().to_owned())
}
