//! Where a token comes from, however many macros it has passed through.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ra_ap_hir::{HirFileId, InFile, MacroCallId};
use ra_ap_ide_db::base_db::SourceDatabase;
use ra_ap_ide_db::{FileId, RootDatabase, line_index};
use ra_ap_project_model::CargoWorkspace;
use ra_ap_syntax::SyntaxToken;
use ra_ap_vfs::Vfs;

use crate::Options;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: Arc<str>,
    pub line: u32,
    pub col: u32,
}

pub enum Origin {
    /// It stands in the workspace's source, perhaps in the body of the macro called here.
    Written(Place, Option<MacroCallId>),
    /// A proc macro or a build script made it.
    Generated,
    /// It stands in the body of a dependency's `macro_rules!`.
    Dependency,
}

pub struct Files {
    root: PathBuf,
    build_dir: PathBuf,
    /// The members' files by their relative paths; `None` for a build script's output.
    known: BTreeMap<FileId, Option<Arc<str>>>,
}

impl Files {
    pub fn new(options: &Options, vfs: &Vfs, cargo: &CargoWorkspace) -> Self {
        let packages = cargo.packages().map(|package| &cargo[package]);
        let is_member: BTreeMap<&Path, bool> =
            packages.map(|package| (package.manifest.parent().as_ref(), package.is_member)).collect();
        let mut known = BTreeMap::new();
        for (file, path) in vfs.iter().filter_map(|(file, path)| Some((file, path.as_path()?))) {
            let path: &Path = path.as_ref();
            if path.starts_with(&options.build_dir) {
                known.insert(file, None);
            } else {
                let in_member = path.ancestors().find_map(|folder| is_member.get(folder).copied());
                if in_member.unwrap_or_else(|| path.starts_with(&options.root)) {
                    known.insert(file, Some(relative(&options.root, path).into()));
                }
            }
        }
        Self { root: options.root.clone(), build_dir: options.build_dir.clone(), known }
    }

    pub fn origin(&self, db: &RootDatabase, file: HirFileId, token: &SyntaxToken) -> Origin {
        let Some((range, context)) = InFile::new(file, token.text_range()).original_node_file_range_opt(db)
        else {
            return Origin::Generated;
        };
        let real = range.file_id.file_id(db);
        let path = match self.known.get(&real) {
            Some(Some(path)) => path,
            Some(None) => return Origin::Generated,
            None => return Origin::Dependency,
        };
        let text = db.file_text(real).text(db);
        let (start, end) = (usize::from(range.range.start()), usize::from(range.range.end()));
        // A proc macro may give its own tokens the span of any that it was handed.
        if text.get(start..end) != Some(token.text()) {
            return Origin::Generated;
        }
        let position = line_index(db, real).line_col(range.range.start());
        let before = text[start - position.col as usize..start].trim_start_matches('\u{feff}');
        let place =
            Place { file: Arc::clone(path), line: position.line + 1, col: before.chars().count() as u32 + 1 };
        Origin::Written(place, context.outer_expn(db).map(Into::into))
    }

    /// The relative path of a member's file.
    pub fn path(&self, file: FileId) -> Option<&Arc<str>> {
        self.known.get(&file)?.as_ref()
    }

    /// A path relative to the root, unless it is outside or is something that cargo built.
    pub fn below_root(&self, path: &Path) -> Option<String> {
        (path.starts_with(&self.root) && !path.starts_with(&self.build_dir))
            .then(|| relative(&self.root, path))
    }

    /// Generated code may spell out where this machine keeps things.
    pub fn without_folders(&self, text: &str) -> String {
        let build_dir = self.build_dir.to_string_lossy();
        let mut pieces = text.split(&*build_dir);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            // The folders between hold a hash of the toolchain.
            text += "$OUT_DIR";
            text += piece.split_once("/out").map_or(piece, |(_, rest)| rest);
        }
        text.replace(&format!("{}/", self.root.display()), "").replace(&*self.root.to_string_lossy(), ".")
    }
}

fn relative(root: &Path, path: &Path) -> String {
    let shared = root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let ups = root.components().skip(shared).map(|_| "..".into());
    let rest = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    ups.chain(rest).collect::<Vec<_>>().join("/")
}
