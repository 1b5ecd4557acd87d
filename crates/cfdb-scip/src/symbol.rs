//! Symbols, such as ``scip-java maven shop 1.0 com/shop/Cart#add().``

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::proto::SymbolInformation;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SymbolId(pub usize);

#[derive(Default)]
pub(crate) struct Symbol<'i> {
    pub package: String,
    pub version: String,
    /// From the outermost. A local has none.
    pub parts: Vec<Part>,
    pub information: Option<&'i SymbolInformation>,
    /// What it implements, extends or overrides.
    pub implemented: Vec<SymbolId>,
}

pub(crate) struct Part {
    pub name: String,
    pub form: Form,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Namespace,
    Type,
    Term,
    Method,
    Macro,
    TypeParameter,
    /// A local, a parameter, or whatever else an indexer has no form for.
    Other,
}

/// The symbols of all indexes. One that differs from another only in its package's version is the same.
#[derive(Default)]
pub(crate) struct Symbols<'i> {
    pub all: Vec<Symbol<'i>>,
    /// By the text, and for a local by its file too.
    by_text: FxHashMap<(&'i str, &'i str), Option<SymbolId>>,
    by_package: FxHashMap<(String, &'i str), SymbolId>,
}

/// The names that indexers give to constructors.
const CONSTRUCTORS: [&str; 3] = ["<constructor>", "<init>", ".ctor"];

impl<'i> Symbols<'i> {
    /// `None` if it is empty or malformed, so that its occurrences count as left out.
    pub fn intern(&mut self, text: &'i str, file: &'i str) -> Option<SymbolId> {
        let is_local = text.starts_with("local ");
        let key = (text, if is_local { file } else { "" });
        if let Some(&known) = self.by_text.get(&key) {
            return known;
        }
        let next = SymbolId(self.all.len());
        let id = if is_local {
            self.all.push(Symbol::default());
            Some(next)
        } else {
            parse(text).map(|(symbol, path)| {
                *self.by_package.entry((symbol.package.clone(), path)).or_insert_with(|| {
                    self.all.push(symbol);
                    next
                })
            })
        };
        self.by_text.insert(key, id);
        id
    }

    pub fn describe(&mut self, information: &'i SymbolInformation, file: &'i str) {
        let Some(id) = self.intern(&information.symbol, file) else { return };
        let implemented = information.relationships.iter().filter(|it| it.is_implementation);
        let implemented = Vec::from_iter(implemented.filter_map(|it| self.intern(&it.symbol, file)));
        self.all[id.0].implemented.extend(implemented);
        self.all[id.0].information.get_or_insert(information);
    }
}

impl<'i> Index<SymbolId> for Symbols<'i> {
    type Output = Symbol<'i>;

    fn index(&self, id: SymbolId) -> &Symbol<'i> {
        &self.all[id.0]
    }
}

impl Symbol<'_> {
    pub fn form(&self) -> Form {
        match &self.parts[..] {
            // A variable of a function is a local, whatever its symbol is.
            [.., Part { form: Form::Method, .. }, Part { form: Form::Term, .. }] => Form::Other,
            [.., Part { form: Form::TypeParameter, .. }] | [] => Form::Other,
            [.., last] => last.form,
        }
    }

    /// Empty for a local.
    pub fn name(&self) -> &str {
        self.parts.last().map_or("", Part::plain_name)
    }

    pub fn is_constructor(&self) -> bool {
        self.parts.last().is_some_and(|part| CONSTRUCTORS.contains(&part.name.as_str()))
    }

    /// Whether it belongs to a type or a value, and not to a namespace or a function.
    pub fn is_member(&self) -> bool {
        let owner = self.parts.iter().rev().nth(1);
        owner.is_some_and(|owner| !matches!(owner.form, Form::Namespace | Form::Method))
    }

    pub fn kind(&self) -> i32 {
        self.information.map_or(0, |information| information.kind)
    }
}

impl Part {
    pub fn plain_name(&self) -> &str {
        match self.name.as_str() {
            name if CONSTRUCTORS.contains(&name) => "constructor",
            name => name.trim_start_matches("<get>").trim_start_matches("<set>"),
        }
    }
}

/// A global symbol, and its text after the version.
fn parse(text: &str) -> Option<(Symbol<'_>, &str)> {
    let (mut rest, mut fields) = (text, Vec::new());
    for _ in ["scheme", "manager", "package", "version"] {
        let field = until_single(&mut rest, ' ')?;
        fields.push(if field == "." { String::new() } else { field });
    }
    let (path, mut parts) = (rest, Vec::new());
    while !rest.is_empty() {
        parts.push(part(&mut rest)?);
    }
    // scip-python writes a module as its `__init__:`.
    parts.pop_if(|last| last.name == "__init__" && last.form == Form::Other);
    // It also writes some variables twice.
    parts.dedup_by(|a, b| a.name == b.name && a.form == Form::Term && b.form == Form::Term);
    let (version, package) = (fields.pop()?, fields.pop()?);
    (!parts.is_empty()).then(|| (Symbol { package, version, parts, ..Symbol::default() }, path))
}

fn part(rest: &mut &str) -> Option<Part> {
    for (open, close, form) in [('[', ']', Form::TypeParameter), ('(', ')', Form::Other)] {
        if let Some(inside) = rest.strip_prefix(open) {
            *rest = inside;
            let name = name(rest)?;
            *rest = rest.strip_prefix(close)?;
            return Some(Part { name, form });
        }
    }
    let name = name(rest)?;
    let (form, length) = match rest.chars().next()? {
        '/' => (Form::Namespace, 1),
        '#' => (Form::Type, 1),
        '.' => (Form::Term, 1),
        ':' => (Form::Other, 1),
        '!' => (Form::Macro, 1),
        '(' => (Form::Method, rest.find(").")? + 2),
        _ => return None,
    };
    *rest = &rest[length..];
    Some(Part { name, form })
}

fn name(rest: &mut &str) -> Option<String> {
    if let Some(inside) = rest.strip_prefix('`') {
        *rest = inside;
        return until_single(rest, '`');
    }
    let (name, after) = rest.split_at(rest.find(['/', '#', '.', ':', '!', '(', ')', '[', ']'])?);
    *rest = after;
    Some(name.to_owned())
}

/// Takes the text up to an ASCII `mark` that is not doubled. A doubled one stands for itself.
fn until_single(rest: &mut &str, mark: char) -> Option<String> {
    let mut text = String::new();
    loop {
        let (before, after) = rest.split_once(mark)?;
        text += before;
        *rest = after;
        let Some(after) = after.strip_prefix(mark) else { return Some(text) };
        text.push(mark);
        *rest = after;
    }
}
