//! Each name in a file, with what the index says of it.

use std::collections::BTreeMap;
use std::ops::Range;

use cfdb_core::language::{Language, Languages};
use cfdb_core::{Place, Result, Sources};
use cfdb_extract::Lines;

use crate::code::Code;
use crate::index::{self, Index};
use crate::lexer::is_word;
use crate::positions::Positions;
use crate::proto::{Document, role};
use crate::stale;
use crate::symbol::{Form, SymbolId, Symbols};

/// A file's text, and the occurrences in it.
pub(crate) struct Text<'i> {
    pub index: &'i Index,
    pub path: &'i str,
    pub language: &'i str,
    pub text: String,
    pub mentions: Vec<Mention>,
    /// It was saved after its index.
    pub is_newer: bool,
}

/// An occurrence, in bytes.
pub(crate) struct Mention {
    pub symbol: SymbolId,
    pub range: Range<usize>,
    pub enclosing: Option<Range<usize>>,
    roles: i32,
}

pub(crate) struct File<'t> {
    pub source: &'t Text<'t>,
    pub language: &'static dyn Language,
    pub code: Code<'t>,
    pub lines: Lines<'t>,
    /// Every word of its code, and whatever else the index has an occurrence at, in order.
    pub names: Vec<Name<'t>>,
    /// For each name that an import or an `as` gives, the one that it stands for.
    pub aliases: BTreeMap<&'t str, &'t str>,
    pub is_test: bool,
}

pub(crate) struct Name<'t> {
    pub offset: usize,
    /// Without quotes. It is empty for what the language does unasked, and for the file as a whole.
    pub text: &'t str,
    /// `None` inside a comment or a string.
    pub token: Option<usize>,
    pub mentions: Vec<&'t Mention>,
}

impl<'i> Text<'i> {
    /// By path. A file that several documents describe is one.
    pub fn read_all(indexes: &'i [Index], sources: &Sources, symbols: &mut Symbols<'i>) -> Result<Vec<Self>> {
        let mut all = BTreeMap::<&str, Self>::new();
        for index in indexes {
            for document in &index.documents {
                let mut text = Self::read(index, document, sources, symbols)?;
                let earlier = all.remove(text.path);
                text.mentions.extend(earlier.into_iter().flat_map(|earlier| earlier.mentions));
                text.mentions.sort_by_key(|it| (it.range.start, it.range.end, it.symbol, it.roles));
                text.mentions.dedup_by(|a, b| (&a.range, a.symbol, a.roles) == (&b.range, b.symbol, b.roles));
                all.insert(text.path, text);
            }
            index.external_symbols.iter().for_each(|information| symbols.describe(information, ""));
        }
        Ok(all.into_values().collect())
    }

    fn read(
        index: &'i Index,
        document: &'i Document,
        sources: &Sources,
        symbols: &mut Symbols<'i>,
    ) -> Result<Self> {
        let path = document.relative_path.as_str();
        let unreadable = |error| {
            stale::error(index, Place::new(path, 0, 0), &format!("the file cannot be read ({error})"))
        };
        let text = decode(&sources.read(path).map_err(unreadable)?);
        stale::compare_texts(index, document, &text)?;
        document.symbols.iter().for_each(|information| symbols.describe(information, path));

        let mut occurrences = Vec::new();
        for occurrence in &document.occurrences {
            let malformed = || index::damaged(&index.path, &format!("a range in {path} is malformed"));
            let span = occurrence.span().ok_or_else(malformed)?;
            occurrences
                .extend(symbols.intern(&occurrence.symbol, path).map(|symbol| (symbol, span, occurrence)));
        }
        let place_all = |positions: &Positions<'_>| {
            let placed = occurrences.iter().map(|&(symbol, span, occurrence)| {
                let range = stale::place(positions, &text, span).map_err(|cause| (span, cause))?;
                let enclosing = occurrence.enclosing_span().and_then(|span| positions.range(span));
                // scip-python marks only one definition of a name, and takes its overloads for uses.
                let before = text[..range.start].strip_suffix("def ").filter(|it| !it.ends_with(is_word));
                let is_definition = before.is_some() && symbols[symbol].form() == Form::Method;
                let roles = occurrence.symbol_roles | if is_definition { role::DEFINITION } else { 0 };
                Ok(Mention { symbol, range, enclosing, roles })
            });
            placed.collect::<Result<Vec<_>, _>>()
        };
        // The right way to count fits every occurrence, and finds the symbols' names at more of them than another does.
        let (mut best, mut fault) = (None::<(usize, Vec<Mention>)>, None);
        let tries = if text.is_ascii() && !text.contains('\r') { 1 } else { usize::MAX };
        for positions in Positions::candidates(&text, document.position_encoding).take(tries) {
            match place_all(&positions) {
                Ok(mentions) => {
                    let spelt = mentions
                        .iter()
                        .filter(|it| text[it.range.clone()] == *symbols[it.symbol].name())
                        .count();
                    best = best.filter(|(most, _)| *most >= spelt).or(Some((spelt, mentions)));
                }
                Err(misfit) => fault = fault.or(Some(misfit)),
            }
        }
        let Some((_, mentions)) = best else {
            let (span, cause) = fault.unwrap_or_default();
            let [line, col] =
                [span[0], span[1]].map(|count| usize::try_from(count).map_or(0, |count| count + 1));
            return Err(stale::error(index, Place::new(path, line, col), cause));
        };
        let is_newer = index::modified(&sources.root().join(path)) > index.written;
        Ok(Self { index, path, language: &document.language, text, mentions, is_newer })
    }
}

impl Mention {
    pub fn has(&self, role: i32) -> bool {
        self.roles & role != 0
    }

    /// What an import declares is not known by that.
    pub fn is_definition(&self) -> bool {
        self.has(role::DEFINITION) && !self.has(role::IMPORT)
    }
}

impl<'t> File<'t> {
    pub fn new(source: &'t Text<'t>, languages: Languages, symbols: &Symbols<'_>) -> Self {
        let language = languages.named(source.language);
        let code = Code::new(source.path, &source.text, source.language, language.spec());
        let tokens = &code.tokens.all;
        let whole = |at: usize| Name {
            offset: tokens[at].offset,
            text: tokens[at].text,
            token: Some(at),
            mentions: Vec::new(),
        };
        let words = (0..tokens.len()).filter(|&at| code.is_name(at));
        // By offset, and by whether it has text: a file's own symbol stands at its first word.
        let mut names = BTreeMap::from_iter(words.map(|at| ((tokens[at].offset, true), whole(at))));
        for mention in source.mentions.iter().filter(|it| &source.text[it.range.clone()] != " ") {
            let Range { start, end } = mention.range;
            // A range may take in more than the name, as in `now as time`, or leave out a sigil.
            let first = tokens.partition_point(|it| it.offset + it.text.len() <= start);
            let inside = first..tokens.partition_point(|it| it.offset < end).max(first);
            let mut words = inside.clone().filter(|&at| code.is_name(at) && start < end);
            let symbol = &symbols[mention.symbol];
            let named = words
                .clone()
                .find(|&at| tokens[at].name() == symbol.name() && symbol.form() != Form::Namespace);
            let renamed = words.clone().find(|&at| code.text(at + 1) == "as" && inside.contains(&(at + 1)));
            let name = named.or(renamed).or(words.next_back()).map(whole).unwrap_or_else(|| {
                let token = inside.clone().next().filter(|&at| tokens[at].offset == start && start < end);
                let text = source.text[start..end].trim_matches(['"', '\'', '`']);
                Name { offset: start, text, token, mentions: Vec::new() }
            });
            names.entry((name.offset, start < end)).or_insert(name).mentions.push(mention);
        }

        let is_marked = |it: &Mention| it.has(role::TEST);
        let is_test =
            is_test_path(source.path) || !source.mentions.is_empty() && source.mentions.iter().all(is_marked);
        let (aliases, names, lines) =
            (aliases(&code), names.into_values().collect(), Lines::new(&source.text));
        Self { source, language, code, lines, names, aliases, is_test }
    }

    pub fn name_at(&self, token: usize) -> Option<&Name<'t>> {
        let offset = self.code.tokens.all.get(token)?.offset;
        let after = self.names.partition_point(|name| name.offset <= offset);
        self.names[..after].last().filter(|name| name.token == Some(token))
    }
}

/// What imports call the names that they give. In `import a from "b"`, that is `default`.
fn aliases<'t>(code: &Code<'t>) -> BTreeMap<&'t str, &'t str> {
    let mut aliases = BTreeMap::new();
    for at in code.imports.iter().cloned().flatten().filter(|&at| code.is_name(at) && !code.is_qualifier(at))
    {
        let is_default = code.previous(at) == "import"
            && code
                .import_around(at)
                .is_some_and(|mut rest| rest.any(|later| later > at && code.text(later) == "from"));
        let original = match code.previous(at) {
            "as" | "=>" => code.tokens.before(at, 2),
            _ if is_default => "default",
            _ => code.text(at),
        };
        if original != code.text(at) || !aliases.contains_key(original) {
            aliases.insert(code.text(at), original);
        }
    }
    aliases
}

/// UTF-16 if it has that byte order mark, and else UTF-8. A wrong byte takes one column in any encoding.
pub(crate) fn decode(bytes: &[u8]) -> String {
    match encoding_rs::Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding != encoding_rs::UTF_8) {
        Some((encoding, _)) => encoding.decode_without_bom_handling(bytes).0.into_owned(),
        None => bytes
            .utf8_chunks()
            .flat_map(|it| [it.valid(), if it.invalid().is_empty() { "" } else { "?" }])
            .collect(),
    }
}

pub(crate) fn is_test_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    folders.split('/').any(|folder| matches!(folder, "test" | "tests" | "__tests__"))
        || ["_test", ".test", "_spec", ".spec"].iter().any(|ending| stem.ends_with(ending))
        || stem.starts_with("test_")
        || stem == "conftest"
}
