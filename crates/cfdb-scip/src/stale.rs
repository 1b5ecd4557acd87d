//! Whether an index still matches its source.
//!
//! An index has no checksums, and seldom the text. But an edit moves what follows it, so that occurrences
//! no longer fall on names, or fall on the wrong ones.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cfdb_core::{Error, ErrorKind, Place, Result, Warning};

use crate::file::{File, Mention, Name};
use crate::index::Index;
use crate::lexer::is_word;
use crate::positions::Positions;
use crate::proto::{Document, role};
use crate::symbol::{Form, Symbol, SymbolId, Symbols};

const DECLARING_WORDS: [&str; 7] = ["class", "def", "fun", "func", "function", "interface", "trait"];

pub(crate) fn error(index: &Index, place: Place, cause: &str) -> Error {
    Error::new(ErrorKind::Config, format!("{} does not match the source: {cause}", index.path))
        .at(place)
        .with_hint("run its indexer again, or leave the file out with `exclude` in .cfdb/config.toml")
}

/// For a document that holds its text.
pub(crate) fn compare_texts(index: &Index, document: &Document, text: &str) -> Result<()> {
    let [then, now] =
        [&document.text, text].map(|text| Vec::from_iter(text.trim_start_matches('\u{feff}').lines()));
    if then.is_empty() || then == now {
        return Ok(());
    }
    let line = 1 + then.iter().zip(&now).take_while(|(then, now)| then == now).count();
    Err(error(index, Place::new(&document.relative_path, line, 0), "it has another text for this line"))
}

/// The bytes of an occurrence, or why it cannot be where the index says.
pub(crate) fn place(
    positions: &Positions<'_>,
    text: &str,
    span: [i32; 4],
) -> Result<Range<usize>, &'static str> {
    let range = positions.range(span).ok_or("it has a name here, beyond the end of the line or the file")?;
    let is_operator = |c: char| "+-*/%<>=!&|^?[]".contains(c);
    let splits_word = |at: usize| text[..at].ends_with(is_word) && text[at..].starts_with(is_word);
    match &text[range.clone()] {
        "" => Ok(range),
        // rust-analyzer takes the spaces around an operator for uses of its method.
        " " if text[..range.start].ends_with(is_operator) || text[range.end..].starts_with(is_operator) => {
            Ok(range)
        }
        written if written.trim().is_empty() => Err("it has a name here, where there is none"),
        _ if splits_word(range.start) || splits_word(range.end) => {
            Err("it has a name here that is only part of a word")
        }
        _ => Ok(range),
    }
}

/// Compares the names in the source with those of their symbols.
///
/// A definition under another name is an error. What is only unusual, and an indexer may have a reason for, is one
/// if the file was saved after the index. Otherwise such a use counts as unbound.
pub(crate) fn check(files: &[File<'_>], symbols: &Symbols<'_>) -> Result<Vec<Warning>> {
    let aliases = BTreeSet::from_iter(files.iter().flat_map(|file| file.aliases.keys().copied()));
    let mentions = files.iter().flat_map(|file| &file.source.mentions);
    let defined = BTreeSet::from_iter(mentions.filter(|it| it.is_definition()).map(|it| it.symbol));
    for file in files {
        let mut checker =
            Checker { file, symbols, aliases: &aliases, defined: &defined, locals: BTreeMap::new() };
        for name in &file.names {
            let oddity = file.source.is_newer.then(|| checker.oddity(name)).flatten();
            if let Some(cause) = renamed_definition(file, name, symbols).or(oddity) {
                let span = name.offset..name.offset + name.text.len();
                return Err(error(
                    file.source.index,
                    Place::of_span(file.source.path, &file.source.text, span),
                    &cause,
                ));
            }
        }
    }
    let mut newer = files.iter().map(|file| file.source).filter(|source| source.is_newer);
    Ok(Vec::from_iter(newer.next().map(|first| {
        let (path, index, more) = (first.path, &first.index.path, newer.count());
        let others = if more == 0 { String::new() } else { format!(", as were {more} more") };
        Warning::new(
            "older_index",
            format!("{path} was saved after {index}{others}; any name added since is unbound"),
        )
    })))
}

/// Whether code may write a symbol so without giving it another name.
pub(crate) fn spells(name: &Name<'_>, symbol: &Symbol<'_>) -> bool {
    let owner = symbol.parts.iter().rev().nth(1).filter(|_| symbol.is_constructor());
    let (written, own) = (name.text, owner.map_or(symbol.name(), |owner| &owner.name));
    // Accessors, as `size` for `getSize`, and sigils.
    let is_part = |part: &str, whole: &str| {
        part.len() < whole.len() && whole.to_lowercase().contains(&part.to_lowercase())
    };
    written == own
        || written == symbol.name()
        || is_part(written, own)
        || is_part(own, written)
        || !written.contains(is_word)
        || !own.chars().all(is_word)
}

fn renamed_definition(file: &File<'_>, name: &Name<'_>, symbols: &Symbols<'_>) -> Option<String> {
    let is_named = |it: &&&Mention| {
        let symbol = &symbols[it.symbol];
        it.is_definition() && !it.has(role::GENERATED) && is_item(symbol) && symbol.name() != "default"
    };
    let defined = &symbols[name.mentions.iter().find(is_named)?.symbol];
    // What a macro declares stands at the macro's name.
    let is_explained = name.mentions.iter().any(|it| spells(name, &symbols[it.symbol]))
        || name.token.is_some_and(|at| file.code.is_keyword(at));
    (!is_explained)
        .then(|| format!("it defines `{}` here, where the source has `{}`", defined.name(), name.text))
}

fn is_item(symbol: &Symbol<'_>) -> bool {
    matches!(symbol.form(), Form::Type | Form::Term | Form::Method | Form::Macro)
}

struct Checker<'a> {
    file: &'a File<'a>,
    symbols: &'a Symbols<'a>,
    /// The names that any file's imports give.
    aliases: &'a BTreeSet<&'a str>,
    defined: &'a BTreeSet<SymbolId>,
    /// The names of the file's locals so far.
    locals: BTreeMap<SymbolId, &'a str>,
}

impl<'a> Checker<'a> {
    fn oddity(&mut self, name: &Name<'a>) -> Option<String> {
        let (code, text) = (&self.file.code, &self.file.source.text);
        let Some(at) = name.token else {
            // The range of a file's own symbol ends where the file did.
            let whole = name
                .mentions
                .iter()
                .find(|it| it.is_definition() && it.range == (0..0))?
                .enclosing
                .as_ref()?;
            return (!text[whole.end..].trim().is_empty()).then(|| "the file has grown".to_owned());
        };
        let Some(first) = name.mentions.first() else {
            let is_declared = DECLARING_WORDS.contains(&code.previous(at))
                && code.tokens.all[at - 1].col == 1
                && !code.is_keyword(at);
            return is_declared.then(|| format!("it lacks the declaration of `{}`", name.text));
        };
        let symbol = &self.symbols[first.symbol];
        let expected = match symbol.name() {
            "" if first.is_definition() => return self.locals.insert(first.symbol, name.text).and(None),
            "" => self.locals.get(&first.symbol).copied().filter(|declared| *declared != name.text)?,
            _ if name.mentions.iter().any(|it| spells(name, &self.symbols[it.symbol])) => return None,
            own => Some(own).filter(|_| is_item(symbol) && self.defined.contains(&first.symbol))?,
        };
        let is_explained =
            code.is_keyword(at) || self.aliases.contains(name.text) || self.is_given(name.text);
        (!is_explained).then(|| format!("it has `{expected}` here, where the source has `{}`", name.text))
    }

    /// Whether the file gives the name a value anywhere, which an indexer may follow.
    fn is_given(&self, name: &str) -> bool {
        let code = &self.file.code;
        let is_target = |at: usize| {
            code.is_assigned(at) || code.previous(at) == ":" && matches!(code.text(at + 1), "," | "}")
        };
        (0..code.tokens.all.len()).any(|at| code.text(at) == name && is_target(at))
    }
}
