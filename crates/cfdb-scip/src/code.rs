//! What the tokens around a name say of it, in any language.

use std::ops::Range;

use cfdb_core::language::{Notation, Spec};
use cfdb_core::schema::CallKind;
use cfdb_extract::accounting::{Syntax, TokenKind, Tokens};

use crate::lexer::Dialect;

/// Words that no language lets a program call.
const RESERVED: &str = "if else elif elsif unless for foreach while until do switch case catch rescue finally try \
    return yield throw new this self super sizeof typeof and or not in is as";
/// Words that are keywords in many languages, and may name a function in others.
const COMMON: &str = "abstract any async await begin bool boolean break byte char class const constructor continue \
    crate declare def default double end enum export extends extern false final float fn from fun func function \
    implements import infer init instanceof int interface internal keyof let long module namespace never nil null \
    number object of operator override package private protected public readonly sealed short signed static string \
    struct then throws trait true type typedef undefined unknown unsigned use using val var virtual void when with \
    cls Self";
const MEMBER_MARKS: [&str; 4] = [".", "?.", "->", "::"];
const FUNCTION_WORDS: [&str; 6] = ["def", "fn", "fun", "func", "function", "lambda"];
/// What may begin a line of a declaration that is indented no more than its first.
const CONTINUATIONS: [&str; 10] = ["{", ":", "=", "=>", "->", "|", ".", "where", "rescue", "ensure"];

pub(crate) struct Code<'t> {
    pub tokens: Tokens<'t>,
    pub dialect: Dialect,
    spec: &'static Spec,
    /// The statements that import or re-export, as ranges of tokens, in order.
    pub imports: Vec<Range<usize>>,
    /// For each token, the first one on its line.
    line_starts: Vec<usize>,
}

impl<'t> Code<'t> {
    pub fn new(path: &str, text: &'t str, language: &str, spec: &'static Spec) -> Self {
        let dialect = Dialect::of(language);
        let tokens =
            Syntax::of(path).map_or_else(|| dialect.tokens(text), |it| it.tokens_of_file(path, text));
        let mut line_starts = Vec::<usize>::new();
        for (at, token) in tokens.all.iter().enumerate() {
            // What follows a string of several lines begins none.
            let continues = |&first: &usize| {
                let before = &tokens.all[at - 1];
                tokens.all[first].line == token.line
                    || !text[before.offset + before.text.len()..token.offset].contains('\n')
            };
            line_starts.push(line_starts.last().copied().filter(continues).unwrap_or(at));
        }
        let mut code = Self { tokens, dialect, spec, imports: Vec::new(), line_starts };
        let mut at = 0;
        while at < code.tokens.all.len() {
            let import = code.import_at(at);
            at = import.as_ref().map_or(at + 1, |import| import.end);
            code.imports.extend(import);
        }
        code
    }

    pub fn text(&self, at: usize) -> &'t str {
        self.tokens.text(at)
    }

    pub fn previous(&self, at: usize) -> &'t str {
        self.tokens.before(at, 1)
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.tokens.is(at, TokenKind::Word) || self.tokens.is(at, TokenKind::Tag)
    }

    pub fn is_keyword(&self, at: usize) -> bool {
        let word = self.text(at);
        let is_among = |list: &str| list.split(' ').any(|listed| listed == word);
        !self.is_member(at)
            && (self.spec.keywords.contains(&word)
                || is_among(RESERVED)
                || is_among(COMMON) && self.text(at + 1) != "(")
    }

    /// Whether it is taken from something, as in `a.b`, `a::b` or `a["b"]`.
    pub fn is_member(&self, at: usize) -> bool {
        let is_key = self.tokens.is(at, TokenKind::Literal) && self.previous(at) == "[";
        MEMBER_MARKS.contains(&self.previous(at)) || is_key
    }

    /// Whether something is taken from it.
    pub fn is_qualifier(&self, at: usize) -> bool {
        MEMBER_MARKS.contains(&self.text(at + 1)) && self.is_name(at + 2)
    }

    /// The first name of the chain `a.b.c` that ends here.
    pub fn path_start(&self, at: usize) -> usize {
        const LONGEST: usize = 12;
        let before = |&at: &usize| at.checked_sub(2).filter(|&it| self.is_member(at) && self.is_name(it));
        std::iter::successors(Some(at), before).take(LONGEST).last().unwrap_or(at)
    }

    pub fn path(&self, at: usize) -> String {
        (self.path_start(at)..=at).map(|at| self.text(at)).collect()
    }

    /// How the name is called, if it is.
    pub fn call(&self, at: usize) -> Option<CallKind> {
        let before = self.previous(self.path_start(at));
        if self.is_qualifier(at) || self.is_key(at) {
            return None;
        } else if self.tokens.is(at, TokenKind::Tag) {
            return (before == "<").then_some(CallKind::Jsx);
        } else if before == "new" {
            return Some(CallKind::New);
        }
        let mut next = at + 1;
        next += usize::from(self.tokens.is(at, TokenKind::Literal) && self.text(next) == "]");
        next += usize::from(matches!(self.text(next), "?." | "!" | "::"));
        next = self.tokens.after_generics(next);
        let has_arguments = self.line_starts.get(next).is_some_and(|&first| first != next)
            && (self.text(next) == "(" || self.text(next).starts_with('`') && !self.is_keyword(at));
        (has_arguments || before == "@").then(|| self.plain_call(at))
    }

    /// Whether it is called with type arguments in square brackets, if it is a function or a type.
    pub fn has_arguments_after_index(&self, at: usize) -> bool {
        let close = self.tokens.partner(at + 1).filter(|_| self.text(at + 1) == "[");
        close.is_some_and(|close| self.text(close + 1) == "(")
    }

    /// Whether it is the `a` of an object `{ a: 1 }` or `{ a() {} }` in a script, and not of a pattern.
    pub fn is_key(&self, at: usize) -> bool {
        if self.spec.notation != Notation::Specifier
            || self.bracket(at) != "{"
            || !matches!(self.previous(at), "{" | "," | "async")
        {
            return false;
        }
        let after = |open: Option<usize>| {
            let close = open.and_then(|open| self.tokens.partner(open));
            close.map_or(["", ""], |close| [self.text(close + 1), self.text(close + 2)])
        };
        let is_pattern =
            matches!(after(self.tokens.all[at].parent), ["=" | ":" | "of", _] | [")", "=>" | "{"]);
        match self.text(at + 1) {
            ":" => !is_pattern,
            next => next == "(" && after(Some(at + 1))[0] == "{",
        }
    }

    pub fn plain_call(&self, at: usize) -> CallKind {
        if self.is_member(at) && self.previous(at) != "::" { CallKind::Method } else { CallKind::Call }
    }

    pub fn is_assigned(&self, at: usize) -> bool {
        self.text(at + 1) == "="
    }

    /// Whether it is the `a` of `f(a = 1)`.
    pub fn is_argument_name(&self, at: usize) -> bool {
        self.is_assigned(at) && matches!(self.previous(at), "(" | ",") && self.bracket(at) == "("
    }

    /// Whether it is the `a` of `{ a, b }`, which takes a member out of a value if it declares a variable.
    pub fn is_shorthand(&self, at: usize) -> bool {
        self.bracket(at) == "{"
            && matches!(self.previous(at), "{" | ",")
            && matches!(self.text(at + 1), "," | "}" | "=")
    }

    /// Whether the name that is declared here is a function's, or is given one as its value.
    pub fn declares_function(&self, at: usize) -> bool {
        let after_parameters = |open: usize| {
            let close = self.tokens.partner(open).filter(|_| self.text(open) == "(");
            close.map_or("", |close| self.text(close + 1))
        };
        let value = at + 2 + usize::from(self.text(at + 2) == "async");
        let is_key = self.text(at + 1) == ":" && self.bracket(at) == "{";
        let is_given_one = (self.is_assigned(at) && self.bracket(at) != "(" || is_key)
            && (FUNCTION_WORDS.contains(&self.text(value))
                || self.text(value + 1) == "=>"
                || matches!(after_parameters(self.tokens.after_generics(value)), "=>" | ":"));
        let is_introduced = FUNCTION_WORDS[..5].contains(&self.previous(at));
        is_introduced
            || is_given_one
            || matches!(after_parameters(self.tokens.after_generics(at + 1)), "{" | ":")
    }

    /// The tokens of the declaration whose name is here, by brackets and indentation.
    pub fn declaration(&self, at: usize) -> Range<usize> {
        const LONGEST_HEAD: usize = 64;
        let is_before = |&it: &usize| {
            matches!(self.text(it), ";" | "{" | "}" | ",") || self.tokens.all[at].parent == Some(it)
        };
        let first = self.line_starts[at].max(at.saturating_sub(LONGEST_HEAD));
        (first..at).rev().find(is_before).map_or(first, |before| before + 1)..self.statement_end(at, true)
    }

    /// The import statement that holds a token.
    pub fn import_around(&self, at: usize) -> Option<Range<usize>> {
        self.imports
            .get(self.imports.partition_point(|it| it.end <= at))
            .filter(|it| it.contains(&at))
            .cloned()
    }

    /// The bytes of some tokens, of which there is at least one.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let last = &self.tokens.all[tokens.end - 1];
        self.tokens.all[tokens.start].offset..last.offset + last.text.len()
    }

    fn bracket(&self, at: usize) -> &'t str {
        self.tokens.all.get(at).and_then(|token| token.parent).map_or("", |open| self.text(open))
    }

    /// The index after the last token of what begins here. With `ends_with_block`, a block in its first line ends it.
    fn statement_end(&self, start: usize, ends_with_block: bool) -> usize {
        let all = &self.tokens.all;
        let indentation = all[self.line_starts[start]].col;
        let (mut at, mut is_first_line) = (start + 1, true);
        while let Some(token) = all.get(at).filter(|token| token.parent == all[start].parent) {
            if self.line_starts[at] == at {
                if token.col <= indentation && !CONTINUATIONS.contains(&token.text) {
                    return at + usize::from(token.text == "end" && token.col == indentation);
                }
                is_first_line = false;
            }
            at = token.partner.filter(|&close| close > at).unwrap_or(at) + 1;
            let ends_block =
                ends_with_block && token.text == "{" && (self.is_name(at) || self.text(at) == ",");
            if is_first_line && (token.text == ";" || ends_block) {
                break;
            }
        }
        at
    }

    fn import_at(&self, at: usize) -> Option<Range<usize>> {
        let (word, next) = (self.text(at), self.text(at + 1));
        let is_first = self.line_starts[at] == at || matches!(self.previous(at), ";" | "pub");
        if !is_first || !matches!(word, "import" | "from" | "export" | "use" | "using") {
            return None;
        }
        let statement = at..self.statement_end(at, false);
        let has = |text: &str| statement.clone().any(|at| self.text(at) == text);
        let is_import = match word {
            "import" => !matches!(next, "(" | "." | ":" | "=" | ","),
            "from" => (self.is_name(at + 1) || next.starts_with('.')) && has("import"),
            "export" => matches!(next, "{" | "*") || next == "type" && matches!(self.text(at + 2), "{" | "*"),
            _ => self.is_name(at + 1) && self.text(statement.end - 1) == ";" && !has("(") && !has("="),
        };
        is_import.then_some(statement)
    }
}
