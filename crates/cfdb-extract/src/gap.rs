//! Code that was not understood, and the names in it.

use std::collections::BTreeSet;

use cfdb_core::schema::GapKind;
use cfdb_core::{EdgeLabel, Facts, Id, Label, key};
use serde::{Deserialize, Serialize};

use crate::writer::{Position, SourceFile};

/// A gap in a file, which is kept beside the file's shards.
#[derive(Serialize, Deserialize)]
pub struct FileGap {
    pub id: Id,
    /// One of [`GapKind`].
    pub kind: String,
    pub message: String,
    /// Its first line and column.
    pub place: (u32, u32),
    pub end_line: u32,
    pub names: Vec<String>,
}

impl FileGap {
    /// `module` is the qname of the module that it stands in.
    pub fn add_to(self, facts: &mut Facts, source: &SourceFile, is_test: bool, module: &str) {
        let Self { id, kind, message, place: (line, col), end_line, names } = self;
        let is_blocking = !names.is_empty() && kind != GapKind::SkippedFile.as_str()
            || kind == GapKind::UnreadableFile.as_str();
        let node = source
            .node(Label::GAP, id, Position { line, col, is_test })
            .and(key::IS_BLOCKING, is_blocking)
            .and(key::KIND, kind)
            .and(key::MESSAGE, message)
            .and(key::NAMES, names)
            .and(key::END_LINE, end_line)
            .and(key::MODULE_QPATH, module);
        facts.add(node.and(key::LANGUAGE, &source.language));
        facts.link(id, EdgeLabel::IN_FILE, source.file_id);
    }
}

/// The value of `Gap.names` for a text: its distinct words, sorted.
///
/// Keywords and the words of strings and comments count too, since text that could not be parsed
/// does not say which is which.
///
/// ```
/// assert_eq!(cfdb_extract::names_in("db.wipe($el, 12, db)"), ["$el", "db", "el", "wipe"]);
/// ```
pub fn names_in(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    // `$` is part of a name in JavaScript, and stands before one in a macro or a Svelte template.
    let words = words.flat_map(|word| std::iter::once(word).chain(word.split('$')));
    let names: BTreeSet<&str> = words.filter(|word| word.starts_with(|c: char| !c.is_numeric())).collect();
    names.into_iter().map(str::to_owned).collect()
}
