//! Source files, each read and lexed once.

use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::Sources;
use rustc_hash::FxHashMap;

use super::{Origin, UnitInfo};
use crate::syntax::decl::{self, Decls, Detail};
use crate::syntax::lexer::{self, Comment, SyntaxError};
use crate::syntax::{Place, Region, Token, Tokens, attrs};

pub(crate) struct SourceFile {
    /// The number that places use; 0 outside the workspace.
    pub number: u32,
    pub path: Utf8PathBuf,
    /// None if there is a `fault`.
    pub tokens: Arc<[Token]>,
    /// Each with the line that it speaks of.
    pub comments: Vec<(Comment, u32)>,
    pub lines: u32,
    /// The kind of gap and its cause, if the file cannot be lexed.
    pub fault: Option<(&'static str, SyntaxError)>,
    detail: Detail,
    decls: Mutex<Option<Arc<Decls>>>,
}

type Loaded = Result<Arc<SourceFile>, Arc<io::Error>>;

/// Whoever asks for a file while another thread reads it waits for that.
type Pending = Arc<OnceLock<Loaded>>;

pub(crate) struct Files<'a> {
    pub sources: &'a Sources,
    /// By path, and whether it is read as edition 2015, which has fewer keywords.
    loaded: Mutex<FxHashMap<(String, bool), Pending>>,
    paths: boxcar::Vec<Arc<str>>,
}

impl<'a> Files<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, loaded: Mutex::default(), paths: boxcar::vec!["".into()] }
    }

    /// The path, as facts spell it, of the file with this number.
    pub fn path(&self, number: u32) -> &Arc<str> {
        &self.paths[number as usize]
    }

    pub fn load(&self, path: &Utf8Path, unit: &UnitInfo) -> Loaded {
        let read = |number, bytes: &[u8]| Arc::new(SourceFile::new(number, path, bytes, unit.edition));
        match unit.origin {
            Origin::Member => {
                let shown = self.sources.relative(path);
                let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
                let cell = Arc::clone(loaded.entry((shown.clone(), unit.edition < 2018)).or_default());
                drop(loaded);
                let load = || {
                    let bytes = self.sources.read(path)?;
                    Ok(read(self.paths.push(shown.into()) as u32, &bytes))
                };
                cell.get_or_init(load).clone()
            }
            Origin::Local => Ok(read(0, &self.sources.read(path)?)),
            _ => Ok(read(0, &std::fs::read(path)?)),
        }
    }
}

impl SourceFile {
    /// Its items. A file that `include!` makes an expression is never asked.
    pub fn decls(&self) -> Arc<Decls> {
        let read = || decl::items(&self.tokens, 0..self.tokens.len(), self.detail).into();
        Arc::clone(self.decls.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(read))
    }

    /// Frees what [`SourceFile::decls`] keeps for the other targets that have this file.
    pub fn forget_decls(&self) {
        *self.decls.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub fn start(&self) -> Place {
        Place { file: self.number, line: 1, col: 1, ..Place::default() }
    }

    fn new(number: u32, path: &Utf8Path, bytes: &[u8], edition: u16) -> Self {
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
            number,
            path: path.to_owned(),
            comments: lexed.comments.into_iter().map(with_target).collect(),
            tokens: if fault.is_some() { Arc::default() } else { lexed.tokens.into() },
            lines: count_lines(bytes) + u32::from(bytes.last().is_some_and(|&last| last != b'\n')),
            fault,
            detail: if number == 0 { Detail::Interface } else { Detail::Everything },
            decls: Mutex::default(),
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
