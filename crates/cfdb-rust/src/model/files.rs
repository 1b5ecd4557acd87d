//! Source files. Tokens take ten times the room of their text, so a file stays lexed only while it is in use.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::Sources;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Origin, UnitInfo};
use crate::syntax::decl::{self, Decls, Detail};
use crate::syntax::lexer::{self, Comment, SyntaxError};
use crate::syntax::{Place, Region, Token, Tokens, attrs};

pub(crate) struct SourceFile {
    /// The number that places use; 0 outside the workspace.
    pub number: u32,
    pub path: Utf8PathBuf,
    bytes: Arc<[u8]>,
    edition: u16,
    text: Mutex<Weak<Text>>,
}

/// A file that has been lexed.
pub(crate) struct Text {
    /// None if there is a `fault`.
    pub tokens: Arc<[Token]>,
    /// Each with the line that it speaks of.
    pub comments: Vec<(Comment, u32)>,
    lines: u32,
    /// The kind of gap and its cause, if the file cannot be lexed.
    pub fault: Option<(&'static str, SyntaxError)>,
    detail: Detail,
    decls: OnceLock<Decls>,
}

/// The file that holds an out-of-line module's items.
#[derive(Debug, Clone)]
pub(crate) struct ModuleFile {
    pub number: u32,
    /// The inner attributes that it starts with.
    pub attributes: Arc<[Token]>,
}

/// A file that a member is made of.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct UsedFile {
    pub path: String,
    /// Only tests compile it.
    pub is_test: bool,
    pub lines: u32,
    pub comments: Vec<PlacedComment>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PlacedComment {
    pub kind: String,
    pub text: String,
    pub line: u32,
    pub col: u32,
    /// The line that it speaks of.
    pub target_line: u32,
}

pub(crate) struct Files<'a> {
    pub sources: &'a Sources,
    /// By number, and whether it is read as edition 2015, which has fewer keywords.
    loaded: Mutex<FxHashMap<(u32, bool), Arc<SourceFile>>>,
    numbers: Mutex<FxHashMap<Arc<str>, u32>>,
    paths: boxcar::Vec<Arc<str>>,
}

impl<'a> Files<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let numbers = Mutex::new(FxHashMap::from_iter([("".into(), 0)]));
        Self { sources, loaded: Mutex::default(), numbers, paths: boxcar::vec!["".into()] }
    }

    /// The path, as facts spell it, of the file with this number.
    pub fn path(&self, number: u32) -> &Arc<str> {
        &self.paths[number as usize]
    }

    /// The number that this run gives to a path, as facts spell it.
    pub fn number(&self, path: &str) -> u32 {
        *lock(&self.numbers)
            .entry(path.into())
            .or_insert_with_key(|path| self.paths.push(Arc::clone(path)) as u32)
    }

    pub fn load(&self, path: &Utf8Path, unit: &UnitInfo) -> io::Result<Arc<SourceFile>> {
        let bytes = match unit.origin {
            Origin::Member | Origin::Local => self.sources.read(path)?,
            _ => std::fs::read(path)?.into(),
        };
        let (edition, text) = (unit.edition, Mutex::default());
        let file = |number| Arc::new(SourceFile { number, path: path.to_owned(), bytes, edition, text });
        if unit.origin != Origin::Member {
            return Ok(file(0));
        }
        let number = self.number(&self.sources.relative(path));
        Ok(Arc::clone(lock(&self.loaded).entry((number, edition < 2018)).or_insert_with(|| file(number))))
    }

    pub fn used(&self, file: &SourceFile, text: &Text, is_test: bool) -> UsedFile {
        let place = |(comment, target_line): &(Comment, u32)| PlacedComment {
            kind: comment.kind.to_owned(),
            text: comment.text.clone(),
            line: comment.place.line,
            col: comment.place.col,
            target_line: *target_line,
        };
        let (path, comments) =
            (self.path(file.number).to_string(), text.comments.iter().map(place).collect());
        UsedFile { path, is_test, lines: text.lines, comments }
    }
}

impl SourceFile {
    /// Whoever asks while another thread lexes the file waits for that.
    pub fn text(&self) -> Arc<Text> {
        let mut known = lock(&self.text);
        let text =
            known.upgrade().unwrap_or_else(|| Arc::new(Text::new(self.number, &self.bytes, self.edition)));
        *known = Arc::downgrade(&text);
        text
    }
}

impl Text {
    /// Its items. A file that `include!` makes an expression is never asked.
    pub fn decls(&self) -> &Decls {
        self.decls.get_or_init(|| decl::items(&self.tokens, 0..self.tokens.len(), self.detail))
    }

    fn new(number: u32, bytes: &[u8], edition: u16) -> Self {
        let count_lines = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count() as u32;
        let checked = std::str::from_utf8(bytes);
        let text = checked.map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        let lexed = if number == 0 {
            lexer::lex_interface(&text, edition)
        } else {
            lexer::lex(&text, number, edition)
        };
        let encoding = checked.err().map(|error| {
            let place = Place {
                file: number,
                line: 1 + count_lines(&bytes[..error.valid_up_to()]),
                col: 1,
                ..Place::default()
            };
            ("unreadable_file", SyntaxError::new(place, "the file is not valid UTF-8"))
        });
        let fault = encoding.or(lexed.error.map(|error| ("parse_error", error)));
        let fault =
            fault.map(|(kind, error)| (kind, SyntaxError { region: Region::of_file(bytes), ..error }));
        let with_target = |comment: Comment| {
            let line = target_line(&comment, &lexed.tokens);
            (comment, line)
        };
        Self {
            comments: lexed.comments.into_iter().map(with_target).collect(),
            tokens: if fault.is_some() { Arc::default() } else { lexed.tokens.into() },
            lines: count_lines(bytes) + u32::from(bytes.last().is_some_and(|&last| last != b'\n')),
            fault,
            detail: if number == 0 { Detail::Interface } else { Detail::Everything },
            decls: OnceLock::new(),
        }
    }
}

impl std::fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

/// The file that an `include!` with this input names, unless only a build can tell.
pub(crate) fn included(input: &[Token], from: &Utf8Path, package: Option<&Utf8Path>) -> Option<Utf8PathBuf> {
    let mut path = String::new();
    for (at, token) in input.iter().enumerate() {
        match token.string() {
            Some(name) if at > 2 && input.word(at - 3) == "env" => {
                path.push_str(package.filter(|_| name == "CARGO_MANIFEST_DIR")?.as_str());
            }
            Some(text) => path.push_str(&text),
            None if token.is_ident() && !matches!(token.word(), "concat" | "env" | "std" | "core") => {
                return None;
            }
            None => {}
        }
    }
    Some(from.parent()?.join(path))
}

fn target_line(comment: &Comment, tokens: &[Token]) -> u32 {
    let next = attrs::outer_end(tokens, attrs::inner_end(tokens, comment.next));
    let code = tokens.get(next).filter(|_| !comment.follows_code);
    code.map_or(comment.place.line, |token| token.place.line)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
