//! Comments that carry meaning, and the files that no index has.

use cfdb_core::schema::GapKind;
use cfdb_core::{EdgeLabel as E, Id, Label, Node, comment, key};

use super::Emitter;
use crate::file::{self, File};
use crate::{RESOLVER, Workspace};

impl Emitter<'_, '_> {
    /// A comment is whatever lies between two tokens.
    pub(super) fn comments(&mut self) {
        let (file, table) = (self.file, self.program.table);
        let (text, tokens) = (&file.source.text, &file.code.tokens.all);
        for at in 0..=tokens.len() {
            let start =
                at.checked_sub(1).map_or(0, |before| tokens[before].offset + tokens[before].text.len());
            let mut offset = start;
            for line in text[start..tokens.get(at).map_or(text.len(), |it| it.offset)].split_inclusive('\n') {
                let written = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
                if let Some((kind, said)) = comment::classify(written.trim_start_matches(['#', '-', ';'])) {
                    let position = self.position(offset + line.len() - written.len());
                    let target = tokens.get(if offset == start && at > 0 { at - 1 } else { at });
                    let holds_target = |(extent, _): &&(std::ops::Range<usize>, usize)| {
                        target.is_some_and(|token| extent.contains(&token.offset))
                    };
                    let holder = table.extents[self.number].iter().rfind(holds_target);
                    let holder = holder.map_or(self.top_level, |(_, at)| table.definitions[*at].id);
                    let target_line = target.map_or(0, |it| it.line as u32).max(position.line);
                    let id = self.out.next_id(holder, Label::COMMENT, &[said]);
                    let node =
                        self.out.node(Label::COMMENT, id, position).and(key::KIND, kind).and(key::TEXT, said);
                    self.out.attach(holder, E::HAS_COMMENT, node.and(key::TARGET_LINE, target_line));
                }
                offset += line.len();
            }
        }
    }

    pub(super) fn is_in_comment(&self, offset: usize) -> bool {
        let tokens = &self.file.code.tokens.all;
        let last = tokens[..tokens.partition_point(|token| token.offset <= offset)].last();
        last.is_none_or(|token| token.offset + token.text.len() <= offset)
    }
}

/// A gap for each file that an indexer passed over, or that was added since. `indexed` is sorted by path.
pub(super) fn unindexed_files(indexed: &[File<'_>], workspace: &Workspace<'_>) -> Vec<Node> {
    let is_indexed = |path: &str| indexed.binary_search_by(|file| file.source.path.cmp(path)).is_ok();
    let gap = |(path, language): &(String, &str)| {
        let node = Node::new(Label::GAP, Id::of(&[RESOLVER, "gap", path])).at(path, 1, 1);
        let node = node.and(key::KIND, GapKind::SkippedFile).and(key::MESSAGE, "no SCIP index has this file");
        let node = node.and(key::LANGUAGE, *language).and(key::IS_TEST, file::is_test_path(path));
        match workspace.sources.read(path).map(|bytes| file::decode(&bytes)) {
            Ok(text) => node
                .and(key::NAMES, cfdb_extract::names_in(&text))
                .and(key::END_LINE, text.lines().count().max(1)),
            Err(_) => node.and(key::IS_BLOCKING, true).and(key::END_LINE, 1u32),
        }
    };
    workspace.files.iter().filter(|(path, _)| !is_indexed(path)).map(gap).collect()
}
