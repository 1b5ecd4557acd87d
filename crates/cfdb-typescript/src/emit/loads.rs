//! What loads modules by a glob or by a computed path uses the top level and the exports of each that fits.

use cfdb_core::{EdgeLabel as E, Label as L, Sources, key};
use globset::GlobBuilder;

use super::Emitter;
use super::identity::module_id;
use crate::check::{Entity, Found};
use crate::program::FileId;
use crate::summary::{DeclId, Load};

/// A path to TypeScript may have the extension of what is built from it.
const BUILT_ENDINGS: [&str; 5] = ["", ".js", ".jsx", ".mjs", ".cjs"];

impl Emitter<'_> {
    pub(super) fn loads(&mut self) {
        for load in &self.summary.loads {
            for file in self.loaded_files(load) {
                let top_level = self.program.decl_id(file.at(DeclId::TOP_LEVEL));
                self.link(self.id(load.host), E::USES, top_level);
                self.use_all_exports(&Found::of(Entity::Module(file)), load.host);
                if load.is_glob {
                    self.glob_import(load, file);
                }
            }
        }
    }

    /// A bundler writes one import for each file that a glob matches.
    fn glob_import(&mut self, load: &Load, file: FileId) {
        let (program, module) = (self.program, self.module);
        let path = program[file].path.as_str();
        let node = self
            .occurrence(L::IMPORT, &["glob", path], load.pos, DeclId::TOP_LEVEL)
            .and(key::KIND, "dynamic")
            .and(key::PATH, load.patterns.join(", "))
            .and(key::IS_USED, true);
        let import = self.attach(module, E::HAS_IMPORT, node);
        for (from, edge) in [(import, E::IMPORTED_FROM), (import, E::REFERS_TO), (module, E::IMPORTS)] {
            self.link(from, edge, module_id(path));
        }
    }

    fn loaded_files(&self, load: &Load) -> Vec<FileId> {
        let (refused, wanted): (Vec<_>, Vec<_>) = load.patterns.iter().partition(|it| it.starts_with('!'));
        // A group in parentheses matches more here than it should, so it must take nothing away.
        let refused = refused.into_iter().filter(|it| !it.contains('('));
        let refused: Vec<FileId> = refused.flat_map(|it| self.matching(&it[1..], true)).collect();
        let mut files: Vec<FileId> =
            wanted.into_iter().flat_map(|it| self.matching(it, load.is_glob)).collect();
        files.sort();
        files.dedup();
        let takes_tests = load.is_glob || self.program[self.file].is_test;
        files.retain(|&file| {
            let found = &self.program[file];
            let is_code = !found.path.ends_with(".d.ts") && (takes_tests || !found.is_test);
            is_code && file != self.file && !refused.contains(&file)
        });
        files
    }

    fn matching(&self, pattern: &str, is_glob: bool) -> Vec<FileId> {
        let Some((folder, rest)) = self.anchored(pattern, is_glob) else { return Vec::new() };
        let glob = GlobBuilder::new(&if is_glob { without_groups(&rest) } else { escaped(&rest) })
            .literal_separator(is_glob)
            .build();
        let Ok(matcher) = glob.map(|glob| glob.compile_matcher()) else { return Vec::new() };
        let mut files = self.program.files_below(&folder);
        files.retain(|&file| {
            let path = &self.program[file].path[folder.len()..];
            let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
            let spellings = BUILT_ENDINGS.iter().map(|ending| format!("{stem}{ending}"));
            let mut spellings = spellings.chain(stem.strip_suffix("/index").map(str::to_owned));
            matcher.is_match(path) || !is_glob && spellings.any(|spelling| matcher.is_match(spelling))
        });
        files
    }

    /// The folder below which a pattern matches, and the pattern from there. An alias may stand for
    /// any folder of the package, and nothing is known of a path that starts otherwise.
    fn anchored(&self, pattern: &str, is_glob: bool) -> Option<(String, String)> {
        let package = &self.program.packages.all[self.program[self.file].package].folder;
        let (first, after) = pattern.split_once('/')?;
        let (start, rest) = match first {
            "." | ".." => (format!("{}/..", self.path), pattern.to_owned()),
            "" if is_glob => (package.clone(), after.to_owned()),
            "**" if is_glob => (package.clone(), pattern.to_owned()),
            _ if is_glob || first == "@" || first.starts_with(['~', '$', '#']) => {
                let is_telling = is_glob || !after.starts_with('*');
                is_telling.then(|| (package.clone(), format!("**/{after}")))?
            }
            _ => return None,
        };
        let plain = rest.find(if is_glob { &['*', '?', '[', '{', '('][..] } else { &['*'][..] });
        let (folders, rest) =
            rest.split_at(rest[..plain.unwrap_or(rest.len())].rfind('/').map_or(0, |at| at + 1));
        let folder = Sources::new("/", Vec::new()).relative(format!("{start}/{folders}"));
        Some((if folder.is_empty() { folder } else { folder + "/" }, rest.to_owned()))
    }
}

/// A glob with `*` in the place of each group such as `+(a|b)`. A folder named `(admin)` stays.
fn without_groups(glob: &str) -> String {
    let (mut plain, mut rest) = (String::new(), glob);
    while let Some((before, (group, after))) =
        rest.split_once('(').and_then(|(a, b)| Some((a, b.split_once(')')?)))
    {
        let stem = before.trim_end_matches(['+', '@', '!', '?', '*']);
        match stem.len() < before.len() || group.contains('|') {
            true => plain.extend([stem, "*"]),
            false => plain.extend([before, "(", group, ")"]),
        }
        rest = after;
    }
    plain + rest
}

/// A glob in which only `*` is special.
fn escaped(path: &str) -> String {
    let (any_folder, path) = path.strip_prefix("**/").map_or(("", path), |path| ("**/", path));
    let parts: Vec<String> = path.split('*').map(globset::escape).collect();
    let mut glob = parts.join("*");
    while glob.contains("**") {
        glob = glob.replace("**", "*");
    }
    format!("{any_folder}{glob}")
}
