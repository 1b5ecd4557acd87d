//! Follows names to their values, within a script and through imports.

use std::collections::BTreeMap;

use camino::Utf8Path;
use cfdb_core::Sources;
use cfdb_core::language::CodePlace;

use super::script::{Binding, CLASSES, Origin, Script};
use crate::syntax::Node;

/// How many names, or nested values, are followed in a row.
pub(super) const MAX_STEPS: usize = 12;
/// How many calls a chain may have.
const MAX_CHAIN: usize = 400;
/// How many parts of one object or list are looked at.
const MAX_PARTS: usize = 1000;

#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "await_expression",
    "type_annotation", "decorator",
];

pub(super) struct Scripts<'t> {
    all: &'t [Script<'t>],
    sources: &'t Sources,
    top_level: BTreeMap<&'t str, Vec<(&'t Script<'t>, Node<'t>)>>,
}

/// A node, and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Expr<'t> {
    scripts: &'t Scripts<'t>,
    pub script: &'t Script<'t>,
    pub node: Node<'t>,
}

/// What is known of the contents of an object or a list.
pub(super) struct Parts<T> {
    pub known: Vec<T>,
    /// There may be more.
    pub is_open: bool,
}

impl<'t> Scripts<'t> {
    pub fn new(all: &'t [Script<'t>], sources: &'t Sources) -> Self {
        let mut top_level = BTreeMap::<&str, Vec<_>>::new();
        for script in all {
            for (name, binding) in script.top_level() {
                if let Origin::Value(value) = binding.origin {
                    top_level.entry(name).or_default().push((script, value));
                }
            }
        }
        Self { all, sources, top_level }
    }

    /// The nodes that `list` gives of each script.
    pub fn each<I: IntoIterator<Item = Node<'t>>>(
        &'t self,
        list: impl Fn(&'t Script<'t>) -> I,
    ) -> impl Iterator<Item = Expr<'t>> {
        (self.all.iter()).flat_map(move |script| {
            list(script).into_iter().map(move |node| Expr { scripts: self, script, node })
        })
    }

    pub fn calls(&'t self) -> impl Iterator<Item = Expr<'t>> {
        self.each(|script| script.calls.iter().copied())
    }

    /// Each query as its first call, and all the calls that go on from that, also through locals and callbacks.
    pub fn queries(&'t self, is_start: impl Fn(Expr<'t>) -> bool) -> Vec<(Expr<'t>, Vec<Expr<'t>>)> {
        let mut queries = BTreeMap::new();
        for call in self.calls() {
            if let Some(start) = call.chain().find(|&it| is_start(it)) {
                queries.entry(start.key()).or_insert((start, Vec::new())).1.push(call);
            }
        }
        queries.into_values().collect()
    }
}

impl<'t> Expr<'t> {
    pub fn key(self) -> (&'t str, usize) {
        (self.script.path, self.node.index)
    }

    pub fn at(self, node: Node<'t>) -> Self {
        Self { node, ..self }
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.field(name).map(|node| self.at(node).bare())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().map(move |node| self.at(node))
    }

    /// That of a call's or a member's name.
    pub fn place(self) -> CodePlace {
        let callee = self.field("function").unwrap_or(self);
        let at = callee.field("property").unwrap_or(callee).node.pos();
        CodePlace { file: self.script.path.to_owned(), line: at.line, col: at.col }
    }

    /// The last name of a path, or of what a call calls. An import goes by its name at its source.
    pub fn name(self) -> &'t str {
        let named = ["function", "constructor", "name"].iter().find_map(|it| self.field(it)).unwrap_or(self);
        match (named.field("property"), named.binding().map(|it| &it.origin)) {
            (Some(property), _) => property.node.text(),
            (_, Some(Origin::Import(_, name))) if !matches!(*name, "*" | "default") => name,
            _ => named.node.text(),
        }
    }

    /// What a method is called on.
    pub fn receiver(self) -> Option<Self> {
        self.field("function")?.field("object")
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> {
        self.field("arguments").filter(|it| it.node.is("arguments")).into_iter().flat_map(Self::children)
    }

    pub fn argument(self, position: usize) -> Option<Self> {
        self.arguments().nth(position)
    }

    /// The call itself, and then each call whose result or callback it is made on.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        let before = |call: &Self| {
            let from = call.receiver().or(call.field("function"))?.value();
            match from.binding().map(|it| &it.origin) {
                Some(Origin::Parameter(call)) => call.map(|call| from.at(call)),
                _ => from.node.is("call_expression").then_some(from),
            }
        };
        std::iter::successors(Some(self), before).take(MAX_CHAIN)
    }

    /// What a name, a type's name or `this.name` is declared as.
    pub fn binding(self) -> Option<&'t Binding<'t>> {
        let find = |name: &str| self.script.binding(name, self.node.start());
        match self.node.kind() {
            "identifier" | "shorthand_property_identifier" => find(self.node.text()),
            "type_identifier" => find(&format!(":{}", self.node.text())).or_else(|| find(self.node.text())),
            "member_expression" if self.node.field("object")?.is("this") => {
                find(&format!(".{}", self.node.field("property")?.text()))
            }
            _ => None,
        }
    }

    /// The type that a name is declared with.
    pub fn declared_type(self) -> Option<Self> {
        self.at(self.binding()?.declaration).field("type")
    }

    /// What it stands for, as far as names can be followed.
    pub fn value(self) -> Self {
        self.follow(MAX_STEPS)
    }

    pub fn string(self) -> Option<String> {
        self.value().node.string()
    }

    /// The value of an object's key.
    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().known.into_iter().rfind(|(own, _)| own == key).map(|(_, value)| value)
    }

    /// The strings that it is or lists.
    pub fn strings(self) -> Parts<String> {
        let Parts { known, is_open } = self.alternatives();
        let strings = Vec::from_iter(known.iter().filter_map(|it| it.node.string()));
        // A callback or a subquery shows its own columns.
        let is_unknown = |it: &Self| {
            it.node.string().is_none()
                && !matches!(it.node.kind(), "arrow_function" | "call_expression" | "object")
        };
        Parts { known: strings, is_open: is_open || known.iter().any(is_unknown) }
    }

    /// The keys and values of an object, or of the objects in a list.
    pub fn entries(self) -> Parts<(String, Self)> {
        let Parts { known: mut pending, mut is_open } = self.alternatives();
        let mut known = Vec::new();
        for _ in 0..MAX_PARTS {
            let Some(object) = pending.pop() else { return Parts { known, is_open } };
            if !object.node.is("object") {
                is_open = true;
                continue;
            }
            for part in object.children() {
                let key = part.field("key").map(|key| key.node);
                match (part.node.kind(), key, part.field("value")) {
                    ("shorthand_property_identifier", ..) => known.push((part.node.text().to_owned(), part)),
                    ("pair", Some(key), Some(value)) if !key.is("computed_property_name") => {
                        known.push((key.string().unwrap_or_else(|| key.text().to_owned()), value));
                    }
                    ("spread_element", ..) => {
                        let spread = part.alternatives();
                        is_open |= spread.is_open;
                        pending.extend(spread.known);
                    }
                    _ => is_open = true,
                }
            }
        }
        Parts { known, is_open: true }
    }

    /// What an arrow function returns; else itself.
    pub fn returned(self) -> Self {
        let value = self.value();
        let Some(body) = value.field("body").filter(|_| value.node.is("arrow_function")) else { return self };
        let last = body.children().last().filter(|it| it.node.is("return_statement"));
        last.and_then(|it| it.children().next()).unwrap_or(body)
    }

    /// The values that it can be or hold, through lists, spreads, conditions and `map`.
    fn alternatives(self) -> Parts<Self> {
        let (mut known, mut is_open, mut pending) = (Vec::new(), false, vec![self]);
        for _ in 0..MAX_PARTS {
            let Some(next) = pending.pop() else { return Parts { known, is_open } };
            is_open |= next.script.is_changed(next.bare().node);
            let value = next.value();
            let fields = |names: &[&str]| Vec::from_iter(names.iter().filter_map(|name| value.field(name)));
            match (value.node.kind(), value.node.operator()) {
                ("array" | "spread_element", _) => pending.extend(value.children()),
                ("ternary_expression", _) => pending.extend(fields(&["consequence", "alternative"])),
                ("binary_expression", "&&") => pending.extend(fields(&["right"])),
                ("binary_expression", "||" | "??") => pending.extend(fields(&["left", "right"])),
                ("undefined" | "null", _) => {}
                ("call_expression", _) if value.name() == "map" => match value.argument(0) {
                    Some(callback) if callback.node.is("arrow_function") => pending.push(callback.returned()),
                    _ => is_open = true,
                },
                _ => known.push(value),
            }
        }
        Parts { known, is_open: true }
    }

    fn bare(self) -> Self {
        let inner = |node: &Node<'t>| node.first().filter(|_| WRAPPERS.contains(&node.kind()));
        self.at(std::iter::successors(Some(self.node), inner).last().unwrap_or(self.node))
    }

    fn follow(self, steps: usize) -> Self {
        let bare = self.bare();
        let Some(steps) = steps.checked_sub(1) else { return bare };
        let next = match bare.binding().map(|it| &it.origin) {
            Some(Origin::Value(value)) => Some(bare.at(*value)),
            Some(Origin::Import(specifier, name)) if bare.node.is("type_identifier") => {
                bare.imported(specifier, &format!(":{name}")).or_else(|| bare.imported(specifier, name))
            }
            Some(Origin::Import(specifier, name)) => bare.imported(specifier, name),
            None if bare.node.is("member_expression") => bare.member(steps / 2),
            _ => None,
        };
        next.map_or(bare, |next| next.follow(steps))
    }

    /// A member of a namespace, or of an object that has it as a plain key.
    fn member(self, steps: usize) -> Option<Self> {
        let (object, name) = (self.field("object")?.follow(steps), self.node.field("property")?.text());
        if let Some(Origin::Import(specifier, _)) = object.binding().map(|it| &it.origin) {
            return object.imported(specifier, name);
        }
        let mut parts = object.children().filter(|_| object.node.is("object"));
        let part = parts.find(|it| it.node.field("key").unwrap_or(it.node).text() == name)?;
        Some(part.field("value").unwrap_or(part))
    }

    /// Only scripts that have to do with an ORM are read, so a re-export cannot be followed. A model is then
    /// the one of its name that lies nearest.
    fn imported(self, specifier: &str, name: &str) -> Option<Self> {
        let stem = |path: &str| {
            let script = path.rsplit_once('.').filter(|(_, it)| it.len() <= 3 && it.contains('s'));
            script.map_or(path, |(stem, _)| stem).trim_end_matches("/index").to_owned()
        };
        let is_relative = specifier.starts_with('.');
        let target = stem(&match is_relative {
            true => self
                .scripts
                .sources
                .relative(Utf8Path::new(self.script.path).with_file_name("").join(specifier)),
            false => specifier.split_once('/').map_or(specifier, |(_, rest)| rest).to_owned(),
        });
        let near = if is_relative { target.as_str() } else { self.script.path };
        let rank = |&(script, node): &(&'t Script<'t>, Node<'t>)| {
            let own = stem(script.path);
            let is_named = if is_relative { own == target } else { Utf8Path::new(&own).ends_with(&target) };
            let is_model =
                node.is("call_expression") || CLASSES.contains(&node.kind()) || name.starts_with(':');
            let shared = own.split('/').zip(near.split('/')).take_while(|(a, b)| a == b).count();
            let is_candidate =
                script.path != self.script.path && (is_named || (is_model && name != "default"));
            is_candidate.then_some(((is_named, shared), Self { script, node, ..self }))
        };
        self.scripts
            .top_level
            .get(name)?
            .iter()
            .filter_map(rank)
            .max_by_key(|(rank, _)| *rank)
            .map(|(_, it)| it)
    }
}
