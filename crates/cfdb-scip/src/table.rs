//! What each symbol is, and where it is defined.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cfdb_core::schema::ItemKind;
use cfdb_core::{Id, Label};
use cfdb_extract::Ordinals;

use crate::code::Code;
use crate::file::{File, Mention, Name};
use crate::proto::kind;
use crate::symbol::{Form, Symbol, SymbolId, Symbols};
use crate::{RESOLVER, qnames};

pub(crate) struct Table<'a> {
    pub symbols: &'a Symbols<'a>,
    /// By file, and then by place.
    pub definitions: Vec<Definition<'a>>,
    by_symbol: BTreeMap<SymbolId, Vec<usize>>,
    /// The types, by their qnames.
    types: BTreeMap<String, usize>,
    called: BTreeSet<SymbolId>,
    /// For each file, the bytes of each item in it. One that holds another is before it.
    pub extents: Vec<Vec<(Range<usize>, usize)>>,
}

/// An item, a field or a variant. A symbol has one for each file that defines it.
pub(crate) struct Definition<'a> {
    pub symbol: SymbolId,
    pub file: usize,
    pub id: Id,
    pub sort: Sort,
    pub qname: String,
    pub name: &'a str,
    /// The byte at which its name is.
    pub offset: usize,
    pub extent: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    Item(ItemKind),
    Field,
    Variant,
}

impl<'a> Table<'a> {
    pub fn new(files: &'a [File<'a>], symbols: &'a Symbols<'a>) -> Self {
        let mut called = BTreeSet::new();
        for file in files {
            let calls =
                file.names.iter().filter(|name| name.token.is_some_and(|at| file.code.call(at).is_some()));
            called.extend(
                calls.flat_map(|name| &name.mentions).filter(|it| !it.is_definition()).map(|it| it.symbol),
            );
        }
        let (definitions, by_symbol, types, extents) = Default::default();
        let mut table = Self { symbols, definitions, by_symbol, types, called, extents };
        files.iter().enumerate().for_each(|(number, file)| table.add_file(number, file));
        table
    }

    /// The definitions that a use in a file may mean: the file's own, if it has one.
    pub fn of(&self, symbol: SymbolId, file: usize) -> impl Iterator<Item = &Definition<'a>> {
        let all = self.by_symbol.get(&symbol).into_iter().flatten().map(|&at| &self.definitions[at]);
        let has_own = all.clone().any(|it| it.file == file);
        all.filter(move |it| !has_own || it.file == file)
    }

    /// The type that has a member.
    pub fn owner(&self, member: &Definition<'_>, files: &[File<'_>]) -> Option<&Definition<'a>> {
        let at = self.types.get(qnames::owner(files[member.file].language, &member.qname))?;
        Some(&self.definitions[*at])
    }

    /// The kind of a symbol that no file defines, as far as its form and its uses tell.
    pub fn outside_kind(&self, id: SymbolId) -> ItemKind {
        let symbol = &self.symbols[id];
        match symbol.form() {
            Form::Type => type_kind(symbol, ""),
            Form::Macro => ItemKind::Macro,
            Form::Term if !self.called.contains(&id) => ItemKind::Const,
            _ => function_kind(symbol.is_member()),
        }
    }

    fn add_file(&mut self, number: usize, file: &'a File<'a>) {
        let (mut extents, mut around) = (Vec::new(), Vec::<(Range<usize>, usize)>::new());
        let (mut ordinals, file_id) = (Ordinals::default(), Id::of(&[RESOLVER, file.source.path]));
        for name in &file.names {
            for mention in name.mentions.iter().filter(|it| it.is_definition()) {
                around.retain(|(extent, _)| name.offset < extent.end);
                let outer = around.last().map(|&(_, at)| &self.definitions[at]);
                let Some(sort) = self.sort(file, name, mention, outer) else { continue };
                let extent = extent(&file.code, name, mention, sort, self.symbols[mention.symbol].form());
                let known = self.by_symbol.get(&mention.symbol).and_then(|all| all.last());
                let at = match known.copied().filter(|&at| self.definitions[at].file == number) {
                    // Of overloads, the one with a body is the longest. A variable stays where it is first set.
                    Some(at) if sort.is_function() && extent.len() > self.definitions[at].extent.len() => {
                        (self.definitions[at].offset, self.definitions[at].extent) =
                            (name.offset, extent.clone());
                        at
                    }
                    Some(at) => at,
                    None => {
                        let (own_name, qname) = self.names(file, name, mention.symbol, outer);
                        let id = ordinals.next(file_id, &[&qname]);
                        let (symbol, offset, extent) = (mention.symbol, name.offset, extent.clone());
                        self.push(Definition {
                            symbol,
                            file: number,
                            id,
                            sort,
                            qname,
                            name: own_name,
                            offset,
                            extent,
                        })
                    }
                };
                if matches!(self.definitions[at].sort, Sort::Item(_)) {
                    around.push((extent.clone(), at));
                    extents.push((extent, at));
                }
            }
        }
        extents.sort_by_key(|(extent, _)| (extent.start, Reverse(extent.end)));
        self.extents.push(extents);
    }

    fn push(&mut self, definition: Definition<'a>) -> usize {
        let at = self.definitions.len();
        self.by_symbol.entry(definition.symbol).or_default().push(at);
        if definition.sort.is_type() {
            self.types.entry(definition.qname.clone()).or_insert(at);
        }
        self.definitions.push(definition);
        at
    }

    /// Its name and its qname. A local has those from where it stands.
    fn names(
        &self,
        file: &File<'_>,
        name: &Name<'a>,
        id: SymbolId,
        outer: Option<&Definition<'_>>,
    ) -> (&'a str, String) {
        let (symbols, language) = (self.symbols, file.language);
        let qname = match (symbols[id].form(), outer) {
            (Form::Other, Some(outer)) => {
                [&outer.qname, language.spec().notation.separator(), name.text].concat()
            }
            (Form::Other, None) => qnames::in_module(language, &module_of(file, symbols), name.text),
            _ => return (symbols[id].name(), qnames::of(language, &symbols[id], Some(file.source.path))),
        };
        (name.text, qname)
    }

    /// `None` for a namespace, and for a local that is neither a function nor a type.
    fn sort(
        &self,
        file: &File<'_>,
        name: &Name<'_>,
        mention: &Mention,
        outer: Option<&Definition<'_>>,
    ) -> Option<Sort> {
        let symbol = &self.symbols[mention.symbol];
        let previous = name.token.map_or("", |at| file.code.previous(at));
        let is_function = matches!(symbol.kind(), kind::FUNCTION | kind::METHOD)
            || name.token.is_some_and(|at| file.code.declares_function(at));
        let is_in_enum =
            outer.is_some_and(|outer| outer.sort == Sort::Item(ItemKind::Enum)) && symbol.kind() == 0;
        Some(Sort::Item(match symbol.form() {
            Form::Namespace => return None,
            Form::Term | Form::Type if symbol.kind() == kind::ENUM_MEMBER => return Some(Sort::Variant),
            Form::Type => type_kind(symbol, previous),
            Form::Macro => ItemKind::Macro,
            Form::Method => function_kind(symbol.is_member()),
            Form::Term if is_in_enum => return Some(Sort::Variant),
            Form::Term if is_function => function_kind(symbol.is_member()),
            // Only an item can be a callee.
            Form::Term if symbol.is_member() && self.called.contains(&mention.symbol) => ItemKind::Method,
            Form::Term if symbol.is_member() => return Some(Sort::Field),
            Form::Term if symbol.kind() == kind::CONSTANT || matches!(previous, "const" | "val") => {
                ItemKind::Const
            }
            Form::Term => ItemKind::Static,
            _ if previous == "class" || symbol.kind() == kind::CLASS => ItemKind::Class,
            _ if is_function => {
                function_kind(matches!(previous, "{" | ",") || outer.is_some_and(|it| it.sort.is_type()))
            }
            _ => return None,
        }))
    }
}

impl Sort {
    pub fn label(self) -> Label {
        match self {
            Self::Item(_) => Label::ITEM,
            Self::Field => Label::FIELD,
            Self::Variant => Label::VARIANT,
        }
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Item(ItemKind::Fn | ItemKind::Method | ItemKind::Macro))
    }

    pub fn is_type(self) -> bool {
        !self.is_function()
            && !matches!(self, Self::Field | Self::Variant | Self::Item(ItemKind::Const | ItemKind::Static))
    }
}

/// The symbol that says which module and package a file is in: its first that is no local.
pub(crate) fn first_symbol<'s>(file: &File<'_>, symbols: &'s Symbols<'s>) -> Option<&'s Symbol<'s>> {
    let defined = file.source.mentions.iter().filter(|it| it.is_definition());
    defined.map(|it| &symbols[it.symbol]).find(|symbol| !symbol.parts.is_empty())
}

/// The qname of a file's module. Without a namespace, that is its path.
pub(crate) fn module_of(file: &File<'_>, symbols: &Symbols<'_>) -> String {
    let path = file.source.path;
    let named = first_symbol(file, symbols).map(|symbol| qnames::module(file.language, symbol, Some(path)));
    named.filter(|qname| !qname.is_empty()).unwrap_or_else(|| path.to_owned())
}

fn function_kind(is_member: bool) -> ItemKind {
    if is_member { ItemKind::Method } else { ItemKind::Fn }
}

/// By the kind that the index gives, or else by the word before the name.
fn type_kind(symbol: &Symbol<'_>, previous: &str) -> ItemKind {
    match (symbol.kind(), previous) {
        (kind::ENUM, _) | (0, "enum") => ItemKind::Enum,
        (kind::INTERFACE | kind::PROTOCOL, _) | (0, "interface" | "protocol") => ItemKind::Interface,
        (kind::STRUCT, _) | (0, "struct") => ItemKind::Struct,
        (kind::TRAIT | kind::TYPE_CLASS, _) | (0, "trait") => ItemKind::Trait,
        (kind::TYPE_ALIAS, _) | (0, "type" | "typealias") => ItemKind::TypeAlias,
        (kind::UNION, _) | (0, "union") => ItemKind::Union,
        _ => ItemKind::Class,
    }
}

/// The bytes of a definition: its enclosing range, or without one, what brackets and indentation say.
fn extent(code: &Code<'_>, name: &Name<'_>, mention: &Mention, sort: Sort, form: Form) -> Range<usize> {
    let own = mention.range.clone();
    let given = mention.enclosing.as_ref().filter(|it| it.end > own.end);
    let has_body = |&at: &usize| match form {
        Form::Term if code.declares_function(at) => true,
        // A field that is only called holds no code, and nor does the variable of a loop or of a `with`.
        Form::Term => {
            !sort.is_function() && matches!(code.text(at + 1), "=" | ":") && code.previous(at) != "as"
        }
        _ => true,
    };
    match (given, name.token.filter(has_body)) {
        (Some(given), _) => given.start.min(own.start)..given.end,
        (None, Some(at)) => code.bytes(code.declaration(at)),
        (None, None) => own,
    }
}
