//! Checks that facts account for every source file, and for every name in code.
//!
//! The tokenizers here share nothing with the extractors' parsers, so that a construct which an
//! extractor overlooks is not overlooked twice.

mod c;
mod component;
mod csharp;
mod go;
mod ledger;
mod macros;
mod python;
mod rust;
mod script;
mod script_lexer;
mod tokens;

use cfdb_core::{Facts, Place};

use self::ledger::Ledger;
use self::macros::Macros;
pub use self::tokens::{Span, Token, TokenKind, Tokens};

/// A file or a name of which the facts say nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leftover {
    pub kind: Kind,
    /// The name; `""` for a file.
    pub name: String,
    pub place: Place,
}

/// How a leftover is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A whole file that is no `File`, and that no `Gap` covers.
    File,
    /// `f(…)`, `a::f(…)` or `<F />`.
    Call,
    /// `a.f(…)`.
    MethodCall,
    /// `m!(…)`.
    Macro,
    /// `a.b`, or a destructured key.
    Member,
    /// A segment of `a::b`.
    Path,
    /// A word inside `#[…]`.
    Attribute,
    /// The name after `fn`, `function`, `class` and the like.
    Declaration,
    /// Any other name.
    Name,
}

/// The kinds of file that must be accounted for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Rust,
    Script {
        has_jsx: bool,
    },
    /// Markup with scripts inside it, such as a `.vue` file.
    Component,
    Python,
    Go,
    /// C and C++.
    C,
    CSharp,
}

/// What `facts` leave unaccounted for in `files`, which are paths with their text.
///
/// The facts need their base, references and literals layers. Leave out the files that the settings
/// exclude. A name is accounted for if it is a keyword or a plain key, stands where a fact of that
/// name stands, qualifies a path that ends at a fact, is a parameter or one of the `locals` of an
/// item around it, or lies in a gap that names it.
pub fn leftovers<'a>(facts: &Facts, files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Leftover> {
    let (ledger, macros) = (Ledger::of(facts), Macros::of(facts));
    let mut found = Vec::new();
    for (path, text) in files {
        let Some(syntax) = Syntax::of(path).filter(|syntax| syntax.is_built(path)) else { continue };
        let Some(page) = ledger.page(path) else {
            if !ledger.has_gap_above(path) {
                found.push(Leftover { kind: Kind::File, name: String::new(), place: Place::new(path, 0, 0) });
            }
            continue;
        };
        let tokens = syntax.tokens_of_file(path, text);
        let words = match syntax {
            Syntax::Rust => rust::words(&tokens),
            Syntax::Script { .. } | Syntax::Component => script::words(&tokens),
            Syntax::Python => python::words(&tokens),
            Syntax::Go => go::words(&tokens),
            Syntax::C => c::words(&tokens),
            Syntax::CSharp => csharp::words(&tokens),
        };
        let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
        let is_in_macro = |word: &Word| syntax == Syntax::Rust && macros.account_for(path, word, &tokens);
        for word in words.iter().filter(|word| !page.accounts_for(word, &tokens) && !is_in_macro(word)) {
            let token = &tokens.all[word.at];
            let line = lines.get(token.line - 1).copied().unwrap_or_default();
            let place = Place {
                len: token.text.chars().count(),
                text: line[..line.floor_char_boundary(LONGEST_QUOTE)].to_owned(),
                ..Place::new(path, token.line, token.col)
            };
            found.push(Leftover { kind: word.kind, name: token.name().to_owned(), place });
        }
    }
    found
}

impl Syntax {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "rs" => Some(Self::Rust),
            "ts" | "mts" | "cts" => Some(Self::Script { has_jsx: false }),
            "tsx" | "js" | "jsx" | "mjs" | "cjs" => Some(Self::Script { has_jsx: true }),
            "vue" | "svelte" | "astro" | "mdx" => Some(Self::Component),
            "py" | "pyi" => Some(Self::Python),
            "go" => Some(Self::Go),
            "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" | "inl" | "ipp" | "tpp" => Some(Self::C),
            "cs" => Some(Self::CSharp),
            _ => None,
        }
    }

    /// Whether the language's own tools take a file at this path for source.
    pub fn is_built(self, path: &str) -> bool {
        self != Self::Go || !go::is_passed_over(path)
    }

    /// The name of its languages in `languages`, in the settings.
    pub fn family(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Script { .. } | Self::Component => "typescript",
            Self::Python => "python",
            Self::Go => "go",
            Self::C => "c",
            Self::CSharp => "csharp",
        }
    }

    /// As [`Self::tokens`], but of the markup in a Vue, Svelte or Astro file only the code and the components count.
    pub fn tokens_of_file<'s>(self, path: &str, text: &'s str) -> Tokens<'s> {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        component::spans(path, text, start)
            .map_or_else(|| self.tokens(text), |spans| Tokens::new(text, start, spans))
    }

    /// The tokens of a text, without its comments. A component's markup is read as if it were code.
    pub fn tokens(self, text: &str) -> Tokens<'_> {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let spans = match self {
            Self::Rust => rust::spans(text, start),
            Self::Script { has_jsx } => script_lexer::spans(text, start, has_jsx),
            Self::Component => script_lexer::spans(text, start, false),
            Self::Python => python::spans(text, start),
            Self::Go => go::spans(text, start),
            Self::C => c::spans(text, start),
            Self::CSharp => csharp::spans(text, start),
        };
        Tokens::new(text, start, spans)
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Call => "call",
            Self::MethodCall => "method call",
            Self::Macro => "macro",
            Self::Member => "member",
            Self::Path => "path",
            Self::Attribute => "attribute",
            Self::Declaration => "declaration",
            Self::Name => "plain name",
        }
    }
}

/// The bytes of its line that a leftover keeps, as minified code has many on one long line.
const LONGEST_QUOTE: usize = 300;

/// A name that the facts must account for: one that is no keyword and no plain key.
struct Word {
    /// The index of its token.
    at: usize,
    kind: Kind,
    /// It may be a local: nothing qualifies it, and it is no member.
    may_be_local: bool,
    /// The later tokens of its path, at any of which a fact speaks for it.
    tail: Vec<usize>,
    /// The earlier token at which a fact may spell it: an attribute's start, or the import that it renames.
    head: Option<usize>,
}
