//! What was not read: parts of files, whole files, the targets of imports, and links to folders.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, Sources, key};
use cfdb_extract::writer::{Position, SourceFile};
use serde::{Deserialize, Serialize};

use super::Emitter;
use super::identity::data_file_id;
use crate::check::Entity;
use crate::project::{Packages, Target, behind_links, is_component, is_test_path};
use crate::summary::{DeclId, Gap, Import, ImportKind, Row};
use crate::syntax::Dialect;

/// A gap in a file, which is kept beside the file's shards.
#[derive(Serialize, Deserialize)]
pub(super) struct FileGap {
    id: Id,
    gap: Gap,
    is_optional: bool,
    sought: String,
}

impl FileGap {
    pub fn add_to(self, facts: &mut Facts, file: &SourceFile, is_test: bool) {
        let Self { id, gap, is_optional, sought } = self;
        let node = file
            .node(L::GAP, id, Position { line: gap.pos.line, col: gap.pos.col, is_test })
            .and(key::KIND, gap.kind.as_str())
            .and(key::MESSAGE, gap.message)
            .and(key::IS_BLOCKING, gap.is_blocking)
            .and(key::NAMES, gap.names)
            .and(key::END_LINE, gap.end_line)
            .and(key::MODULE_QPATH, &file.path)
            .and(key::LANGUAGE, &file.language);
        facts.add(node.and(key::IS_OPTIONAL, is_optional).and(key::SOUGHT, sought));
        facts.link(id, E::IN_FILE, file.file_id);
    }
}

impl Emitter<'_> {
    pub(super) fn gaps(&mut self) {
        for mut gap in self.summary.gaps.clone() {
            self.add_imported_names(&mut gap.names);
            self.note_gap(gap, false, String::new());
        }
        let mut seen = BTreeSet::new();
        for (id, import) in Import::all(self.summary) {
            let (kind, cause) = match self.program.target(self.at(id)) {
                Target::Missing => ("missing_file", "names no file"),
                Target::Unbuilt if !crate::project::is_route_types(&import.specifier) => {
                    ("generated_file", "names a file that a build writes")
                }
                _ => continue,
            };
            if seen.insert(&import.specifier) {
                let message = format!("the import of `{}` {cause}", import.specifier);
                let gap =
                    Gap { pos: import.pos, end_line: import.pos.line, ..Gap::whole(kind, message, false) };
                let is_typescript = self.program[self.file].language() == "typescript";
                let is_optional =
                    import.kind == ImportKind::Dynamic || import.kind == ImportKind::Require && is_typescript;
                self.note_gap(gap, is_optional, relative_target(&self.path, &import.specifier));
            }
        }
    }

    fn note_gap(&mut self, gap: Gap, is_optional: bool, sought: String) {
        let id = self.out.next_id(self.id(DeclId::TOP_LEVEL), L::GAP, &[&gap.kind, &gap.message]);
        self.output.gaps.push(FileGap { id, gap, is_optional, sought });
    }

    /// For each import that sorted `names` spell, adds its name at its source and at its declaration.
    fn add_imported_names(&mut self, names: &mut Vec<String>) {
        let mut originals = Vec::new();
        for (id, import) in Import::all(self.summary).filter(|(_, import)| import.takes_one_name()) {
            let local = if import.alias.is_empty() { &import.name } else { &import.alias };
            if names.binary_search_by(|name| name.as_str().cmp(local)).is_ok() {
                originals.push(import.name.to_string());
                let found = self.checker.imported(self.at(id));
                originals.extend(found.entities().filter_map(|entity| match entity {
                    Entity::Decl(decl) => Some(self.program[*decl].name.to_string()),
                    _ => None,
                }));
            }
        }
        names.append(&mut originals);
        names.sort();
        names.dedup();
    }
}

/// The path that a relative specifier names from a file; empty for any other specifier.
fn relative_target(importer: &str, specifier: &str) -> String {
    if !specifier.starts_with('.') {
        return String::new();
    }
    Sources::new("/", Vec::new()).relative(format!("{importer}/../{specifier}"))
}

/// Adds a gap for each link to a folder that the walk did not follow. It blocks if the folder lies
/// outside the workspace, since the files of one inside are found where they are.
pub(super) fn add_folder_links(packages: &Packages, sources: &Sources, facts: &mut Facts) {
    let is_other_file =
        |path: &str| [".json", ".rs", ".toml", ".yaml"].iter().any(|ending| path.ends_with(ending));
    let is_link = |path: &&String| {
        Dialect::of(path).is_none()
            && !is_component(path)
            && !is_other_file(path)
            && sources.read(path).is_err()
    };
    for path in sources.found().iter().filter(is_link) {
        let node = Node::new(L::GAP, data_file_id(path).child(&["Gap"]))
            .at(path, 1, 1)
            .and(key::END_LINE, 1u32)
            .and(key::KIND, "skipped_file")
            .and(key::MESSAGE, "a link to a folder is not followed")
            .and(key::IS_BLOCKING, behind_links(sources, path).is_none() && !sources.list(path).is_empty())
            .and(key::LANGUAGE, "typescript")
            .and(key::IS_TEST, is_test_path(&format!("{path}/")))
            .and(key::CRATE, &packages.all[packages.of(path)].name);
        facts.add(node);
    }
}
