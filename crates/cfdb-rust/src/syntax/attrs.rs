//! Attributes, read from tokens.

use std::ops::Range;

use super::cfg::Cfg;
use super::{Kind, Token, Tokens, split};

/// The language's own attributes, in which there is no code.
const INERT: &str = "allow automatically_derived cfg cold collapse_debuginfo crate_name crate_type debugger_visualizer \
    deny deprecated doc expect export_name feature forbid ignore inline instruction_set link link_name link_ordinal \
    link_section macro_export macro_use must_use no_builtins no_implicit_prelude no_link no_main no_mangle no_std \
    non_exhaustive panic_handler path proc_macro proc_macro_attribute proc_macro_derive recursion_limit repr \
    should_panic target_feature track_caller type_length_limit unsafe used warn windows_subsystem";
const TOOLS: [&str; 5] = ["clippy", "diagnostic", "miri", "rust_analyzer", "rustfmt"];

/// One attribute, or one of those that a `cfg_attr` lists.
pub(crate) struct Meta<'a> {
    /// From its path on, without `#[` and `]`.
    pub tokens: &'a [Token],
    /// The position of `tokens` among those that were searched.
    pub at: usize,
    /// The predicate of the `cfg_attr` around it.
    pub condition: Option<&'a [Token]>,
}

/// What an item's attributes mean for the module tree and for names.
#[derive(Debug, Clone, Default)]
pub(crate) struct Attrs {
    pub cfg: Cfg,
    /// Each `path`, with its condition.
    pub paths: Vec<(Cfg, String)>,
    /// The position of each derive's path, with its condition.
    pub derives: Vec<(Cfg, Range<usize>)>,
    /// It is `doc(hidden)`, or unstable in std.
    pub is_hidden: bool,
    /// The version that the mark names, which may be empty.
    pub deprecation: Option<String>,
    pub is_macro_use: bool,
    pub is_macro_export: bool,
    pub is_no_std: bool,
    /// The name of the procedural macro that this function defines; empty for the function's own.
    pub proc_macro: Option<String>,
}

impl Attrs {
    pub fn read(&mut self, tokens: &[Token], range: Range<usize>) {
        for meta in flattened(tokens, range) {
            let condition = || meta.condition.map(Cfg::parse).unwrap_or_default();
            let is_certain = meta.condition.is_none();
            match meta.name() {
                "cfg" if is_certain => self.cfg = self.cfg.and(&Cfg::parse(meta.arguments())),
                "test" | "bench" | "rstest" | "test_case" | "wasm_bindgen_test" | "quickcheck"
                    if is_certain =>
                {
                    self.cfg = self.cfg.and(&Cfg::test_only());
                }
                "path" => self.paths.extend(meta.value().map(|path| (condition(), path))),
                "derive" | "derive_const" => {
                    let paths = split::commas(tokens, meta.arguments_range());
                    self.derives.extend(paths.into_iter().map(|path| (condition(), path)));
                }
                "doc" => {
                    self.is_hidden |= is_certain && meta.arguments().iter().any(|token| token.is("hidden"))
                }
                "unstable" => self.is_hidden = true,
                "deprecated" => self.deprecation = Some(meta.argument("since").unwrap_or_default()),
                "macro_use" => self.is_macro_use = true,
                "macro_export" => self.is_macro_export = true,
                "no_std" => self.is_no_std = true,
                "proc_macro" | "proc_macro_attribute" => self.proc_macro = Some(String::new()),
                "proc_macro_derive" => self.proc_macro = Some(meta.arguments().word(0).to_owned()),
                _ => {}
            }
        }
    }
}

impl<'a> Meta<'a> {
    /// The last segment of its path.
    pub fn name(&self) -> &'a str {
        self.path_len().checked_sub(1).map_or("", |last| self.tokens.word(last))
    }

    /// It speaks to the compiler or to a tool, and is no macro.
    pub fn is_inert(&self) -> bool {
        match self.path_len() {
            1 => self.name() == "doc" || INERT.split(' ').any(|name| name == self.name()),
            _ => TOOLS.contains(&self.tokens.word(0)),
        }
    }

    pub fn path_len(&self) -> usize {
        self.tokens.iter().take_while(|token| token.is_ident() || token.is(":")).count()
    }

    pub fn arguments(&self) -> &'a [Token] {
        self.tokens.inside(self.path_len())
    }

    pub fn arguments_range(&self) -> Range<usize> {
        let start = self.at + self.path_len() + 1;
        start..start + self.arguments().len()
    }

    /// The string in `name = "…"`.
    pub fn value(&self) -> Option<String> {
        let value = self
            .tokens
            .get(self.path_len() + 1..)?
            .iter()
            .find(|token| !token.text.is_empty() || token.kind == Kind::Doc)?;
        if value.kind == Kind::Doc { Some(value.text.to_string()) } else { value.string() }
    }

    /// The string in `name(key = "…")`.
    pub fn argument(&self, key: &str) -> Option<String> {
        let arguments = self.arguments();
        arguments.get(arguments.trees(0).find(|&at| arguments.word(at) == key)? + 2)?.string()
    }
}

/// The attributes that stand one after another in `range`, outer or inner, as written.
pub(crate) fn written(tokens: &[Token], range: Range<usize>) -> impl Iterator<Item = Meta<'_>> {
    let brackets = tokens[..range.end].trees(range.start).filter(|&at| tokens.word(at) == "[");
    brackets.map(|at| Meta { tokens: tokens.inside(at), at: at + 1, condition: None })
}

/// Like [`written`], but with each `cfg_attr` replaced by the attributes that it lists.
pub(crate) fn flattened(tokens: &[Token], range: Range<usize>) -> Vec<Meta<'_>> {
    let mut pending: Vec<Meta<'_>> = written(tokens, range).collect();
    pending.reverse();
    let mut found = Vec::new();
    while let Some(meta) = pending.pop() {
        if meta.name() != "cfg_attr" {
            found.push(meta);
        } else if let [condition, listed @ ..] = &*split::commas(tokens, meta.arguments_range()) {
            let condition = Some(&tokens[condition.clone()]);
            pending.extend(listed.iter().rev().map(|r| Meta {
                tokens: &tokens[r.clone()],
                at: r.start,
                condition,
            }));
        }
    }
    found
}

/// The attributes in `range` that the workspace wrote and that may be macros.
pub(crate) fn active(tokens: &[Token], range: Range<usize>) -> impl Iterator<Item = Meta<'_>> {
    let is_own =
        |meta: &Meta<'_>| meta.tokens.first().is_some_and(|it| it.place.file != 0 && !it.place.is_foreign);
    flattened(tokens, range).into_iter().filter(move |meta| is_own(meta) && !meta.is_inert())
}

/// The documentation among the attributes in these ranges.
pub(crate) fn doc_text<'a>(ranges: impl IntoIterator<Item = (&'a [Token], Range<usize>)>) -> String {
    let metas = ranges.into_iter().flat_map(|(tokens, range)| written(tokens, range));
    let parts: Vec<String> =
        metas.filter(|meta| meta.name() == "doc").filter_map(|meta| meta.value()).collect();
    parts.join("\n").trim().to_owned()
}

/// Whether a `cfg` is among the outer attributes that start at `at`.
pub(crate) fn is_conditional(tokens: &[Token], at: usize) -> bool {
    tokens.word(at) == "#"
        && flattened(tokens, at..outer_end(tokens, at)).iter().any(|meta| meta.name() == "cfg")
}

/// The position after the outer attributes that start at `at`.
pub(crate) fn outer_end(tokens: &[Token], mut at: usize) -> usize {
    while tokens.word(at) == "#" && tokens.word(at + 1) == "[" {
        at = tokens.after(at + 1);
    }
    at
}

/// The position after the inner attributes that start at `at`.
pub(crate) fn inner_end(tokens: &[Token], mut at: usize) -> usize {
    while tokens.word(at) == "#" && tokens.word(at + 1) == "!" && tokens.word(at + 2) == "[" {
        at = tokens.after(at + 2);
    }
    at
}

/// The position after the `#[doc = …]` whose `#` is at `at`, if that is what it starts.
pub(crate) fn doc_end(tokens: &[Token], at: usize) -> Option<usize> {
    let open = at + 1 + usize::from(tokens.word(at + 1) == "!");
    (tokens.word(open) == "[" && tokens.word(open + 1) == "doc" && tokens.word(open + 2) == "=")
        .then(|| tokens.after(open))
}
