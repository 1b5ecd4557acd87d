//! Takes out of expanded code what a parser would trip over: attributes, and the macros of headers that are not here.
//!
//! Each rule applies only where the code could not be valid if the word were an ordinary name.

use super::decorations;
use super::lexer::TokenKind;
use super::novelty::opens_namespace;
use super::records::{Loss, Records, is_name};
use super::token::Token;
use super::words::{is_attribute, is_keyword};
use crate::project::Dialect;

/// How far a rule looks for the end of a bracket, or back for the start of a statement.
const HORIZON: usize = 400;

pub(super) struct Tidier<'a, 't> {
    /// The tokens from the current one on.
    pub rest: &'t [Token<'a>],
    pub out: Vec<Token<'a>>,
    pub dialect: Dialect,
    pub scope: Scope,
    outer: Vec<Scope>,
    records: &'t mut Records<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub holds: Holds,
    /// Where its current statement starts in the output.
    pub start: usize,
    pub has_equals: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Declarations,
    Statements,
    /// Arguments, parameters, enumerators or initializers.
    List,
}

pub(super) fn tidy<'a>(tokens: &[Token<'a>], dialect: Dialect, records: &mut Records<'a>) -> Vec<Token<'a>> {
    let (scope, out) = (Scope::new(Holds::Declarations, 0), Vec::with_capacity(tokens.len()));
    let mut tidier = Tidier { rest: tokens, out, dialect, scope, outer: Vec::new(), records };
    while let Some(&token) = tidier.rest.first() {
        if token.kind != TokenKind::Name || !tidier.rewrite(token) {
            tidier.copy(1);
        }
    }
    tidier.out
}

impl Scope {
    fn new(holds: Holds, start: usize) -> Self {
        Self { holds, start, has_equals: false }
    }
}

impl<'a> Tidier<'a, '_> {
    /// The text of the token so many places ahead; `""` if there is none.
    pub fn ahead(&self, by: usize) -> &'a str {
        self.rest.get(by).map_or("", |token| token.text)
    }

    /// The text of the token that was written so many places before.
    pub fn behind(&self, by: usize) -> &'a str {
        self.out.get(self.out.len().wrapping_sub(by)).map_or("", |token| token.text)
    }

    pub fn starts_statement(&self) -> bool {
        self.scope.holds != Holds::List && self.scope.start == self.out.len()
    }

    /// How many tokens the name so far ahead takes, with its arguments if it has any.
    pub fn use_length(&self, name: usize) -> usize {
        let mut depth = 0;
        let close = (1..HORIZON).find(|&at| {
            depth += i32::from(self.ahead(name + at) == "(") - i32::from(self.ahead(name + at) == ")");
            depth <= 0
        });
        close.filter(|_| self.ahead(name + 1) == "(").map_or(1, |close| close + 1)
    }

    /// Says whether a rule has dealt with the current name.
    fn rewrite(&mut self, name: Token<'a>) -> bool {
        match name.text {
            word if is_attribute(word) => self.drop_attribute(),
            // What a library's macros write so that an `else` after them cannot go astray.
            "switch"
                if self
                    .rest
                    .iter()
                    .map(|it| it.text)
                    .take(9)
                    .eq("switch ( 0 ) case 0 : default :".split(' ')) =>
            {
                self.skip(9)
            }
            "export" if self.dialect == Dialect::Cpp && self.ahead(1) == "{" => {
                self.out.push(name.made(TokenKind::Name, "extern"));
                self.replace(name.made(TokenKind::Text, "\"C++\""));
            }
            "__LINE__" | "__COUNTER__" => self.replace(name.made(TokenKind::Number, "0")),
            "__FILE__" | "__DATE__" | "__TIME__" => self.replace(name.made(TokenKind::Text, "\"\"")),
            _ if self.is_piece_of_string(name) => self.replace(name.made(TokenKind::Text, "\"\"")),
            _ if let Some(length) = decorations::length(self) => {
                self.records.lose(Loss::Arguments(name.offset), &self.rest[1..length]);
                self.skip(length);
            }
            _ => return self.mend_statement(name),
        }
        true
    }

    fn skip(&mut self, length: usize) {
        self.rest = &self.rest[length..];
    }

    fn replace(&mut self, token: Token<'a>) {
        self.out.push(Token { is_spaced: true, ..token });
        self.skip(1);
    }

    /// As `PRId64` is in `"%" PRId64`.
    fn is_piece_of_string(&self, name: Token<'a>) -> bool {
        let is_string = |it: &Token<'a>| it.kind == TokenKind::Text && it.text.ends_with('"');
        let follows =
            self.out.last().is_some_and(is_string) && !matches!(self.behind(2), "extern" | "operator");
        let is_suffix = !name.is_spaced && name.text.starts_with('_');
        (follows && !is_suffix && self.ahead(1) != "(" || self.rest.get(1).is_some_and(is_string))
            && (decorations::is_macro_like(name.text)
                || name.text.starts_with("PRI")
                || name.text.starts_with("SCN"))
            && !is_keyword(name.text, Dialect::Cpp)
    }

    /// The function of `cleanup(f)` stays in use, by a statement before the declaration.
    fn drop_attribute(&mut self) {
        let attribute = &self.rest[..self.use_length(0)];
        for (at, word) in attribute.iter().enumerate() {
            let Some(&target) = attribute.get(at + 2).filter(|_| word.text.trim_matches('_') == "cleanup")
            else {
                continue;
            };
            if self.scope.holds == Holds::Statements
                && is_name(&target)
                && self.out.len() - self.scope.start < HORIZON
            {
                let [open, close, end] = ["(", ")", ";"].map(|mark| target.made(TokenKind::Mark, mark));
                let start = self.scope.start;
                self.out
                    .splice(start..start, [open, target.made(TokenKind::Name, "void"), close, target, end]);
                self.scope.start += 5;
            } else {
                self.records.lose(Loss::Arguments(target.offset), &[target]);
            }
        }
        self.skip(attribute.len());
    }

    /// Makes a statement of an unknown macro that lacks its semicolon, or that has a block as a loop does.
    fn mend_statement(&mut self, name: Token<'a>) -> bool {
        let follows_head = self.behind(1) == "else";
        if self.scope.holds != Holds::Statements || !(self.starts_statement() || follows_head) {
            return false;
        }
        if is_keyword(name.text, self.dialect) {
            return false;
        }
        let length = self.use_length(0);
        let next = self.rest.get(length);
        let mark = |text| name.made(TokenKind::Mark, text);
        if length > 1 && self.ahead(length) == "{" {
            self.out.extend([name.made(TokenKind::Name, "while"), mark("(")]);
            self.copy(length);
            self.out.push(mark(")"));
        } else if decorations::is_macro_like(name.text) && next.is_some_and(|_| self.starts_another(length)) {
            self.copy(length);
            self.out.push(mark(";"));
            self.scope = Scope::new(Holds::Statements, self.out.len());
        } else {
            return false;
        }
        true
    }

    /// Whether the token so far ahead cannot go on with a statement that a type or a call has begun.
    fn starts_another(&self, at: usize) -> bool {
        let is_word = self.rest[at].kind == TokenKind::Name;
        // `LIST(int) all = …` declares a variable.
        let is_declared = matches!(self.ahead(at + 1), ";" | "=" | "," | "[") && is_name(&self.rest[at]);
        let is_last = self.ahead(at) == "}" && self.behind(1) == ";";
        is_last
            || matches!(
                self.ahead(at),
                "if" | "for" | "while" | "do" | "switch" | "return" | "break" | "case" | "goto"
            )
            || at > 1 && is_word && !is_declared && !matches!(self.ahead(at), "and" | "or" | "const")
    }

    fn copy(&mut self, length: usize) {
        let tokens = &self.rest[..length];
        self.skip(length);
        for &token in tokens {
            // Microsoft's compiler drops a comma that no variadic argument follows.
            if token.text == ")" && self.out.last().is_some_and(|last| last.text == "," && last.is_made) {
                self.out.pop();
                self.scope.start = self.scope.start.min(self.out.len());
            }
            if token.kind == TokenKind::Mark {
                self.follow_structure(token.text);
            }
            self.out.push(token);
        }
    }

    fn follow_structure(&mut self, mark: &str) {
        let after = self.out.len() + 1;
        match mark {
            "(" | "[" | "{" => {
                let inner = Scope::new(if mark == "{" { self.brace_holds() } else { Holds::List }, after);
                self.outer.push(std::mem::replace(&mut self.scope, inner));
            }
            ")" | "]" | "}" => {
                let inner = self.scope.holds;
                self.scope = self.outer.pop().unwrap_or(Scope::new(Holds::Declarations, after));
                let is_class = inner == Holds::Declarations && !self.is_in_namespace_head();
                if inner != Holds::List && !is_class && !self.scope.has_equals {
                    self.scope.start = after;
                }
            }
            ";" => self.scope = Scope::new(self.scope.holds, after),
            ":" if matches!(self.behind(1), "public" | "private" | "protected") => self.scope.start = after,
            "=" => self.scope.has_equals |= self.behind(1) != "operator",
            _ => {}
        }
    }

    /// Whether the current statement is a namespace or an `extern "C"` block.
    fn is_in_namespace_head(&self) -> bool {
        let statement = self.out.get(self.scope.start..).unwrap_or_default();
        statement
            .iter()
            .take(HORIZON)
            .position(|it| it.text == "{")
            .is_some_and(|at| opens_namespace(&statement[..at]))
    }

    fn brace_holds(&self) -> Holds {
        let start = self.scope.start.max(self.out.len().saturating_sub(HORIZON));
        let head = self.out.get(start..).unwrap_or_default();
        let has = |words: &[&str]| outside_brackets(head).any(|word| words.contains(&word));
        match self.behind(1) {
            "=" | "," | "return" => Holds::List,
            ")" | "mutable" | "noexcept" | "else" | "do" | "try" | ":" => Holds::Statements,
            // A lambda without parameters.
            "]" if matches!(self.behind(2), "[" | "&" | "=" | "this") => Holds::Statements,
            _ if self.scope.holds == Holds::List => Holds::List,
            _ if opens_namespace(head) => Holds::Declarations,
            _ if head.is_empty() || has(&["(", "operator"]) => Holds::Statements,
            _ if has(&["enum"]) => Holds::List,
            _ if has(&["class", "struct", "union"]) => Holds::Declarations,
            _ => Holds::List,
        }
    }
}

/// The words of a declaration's head, without template arguments and what round brackets hold. A `(` stays if it
/// could start a function's parameters.
fn outside_brackets<'a>(head: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    let (mut round, mut angle, mut last) = (0, 0, "");
    head.iter().map(|token| token.text).filter(move |&word| {
        let is_outside = round <= 0 && angle <= 0 && !(word == "(" && matches!(last, "alignas" | "decltype"));
        match word {
            "(" => round += 1,
            ")" => round -= 1,
            "<" if round == 0 => angle += 1,
            ">" | ">>" if round == 0 && angle > 0 => angle -= word.len() as i32,
            _ => {}
        }
        last = word;
        is_outside
    })
}
