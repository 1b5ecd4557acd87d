//! Which file a `mod` declaration stands for.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::model::files::Text;
use crate::model::{DefKind, Origin, UnitInfo, World};
use crate::syntax::cfg::Cfg;
use crate::syntax::decl::Decl;

/// Where the modules declared at some point are looked for.
#[derive(Debug, Clone, Default)]
pub(super) struct Folders {
    /// For `mod name;`.
    children: Utf8PathBuf,
    /// For `#[path]`.
    paths: Utf8PathBuf,
}

/// One `cfg` alternative of a module's file.
pub(super) struct Candidate {
    pub cfg: Cfg,
    /// In the order in which to try them, each with where its own modules would be.
    pub files: Vec<(Utf8PathBuf, Folders)>,
}

impl Folders {
    /// For a root, a `mod.rs`, or a file named by `#[path]` or `include!`.
    pub fn beside(file: &Utf8Path) -> Self {
        let folder = file.parent().unwrap_or(file).to_owned();
        Self { children: folder.clone(), paths: folder }
    }

    pub fn inside(&self, module: &Decl) -> Self {
        let named = module.attrs.paths.first().map(|(_, path)| self.paths.join(path));
        let folder = named.unwrap_or_else(|| self.children.join(&*module.name));
        Self { children: folder.clone(), paths: folder }
    }

    pub fn candidates(&self, module: &Decl) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut otherwise = Cfg::default();
        for (cfg, path) in &module.attrs.paths {
            let file = self.paths.join(path);
            candidates.push(Candidate { cfg: cfg.clone(), files: vec![(file.clone(), Self::beside(&file))] });
            if cfg.is_always() {
                return candidates;
            }
            otherwise = otherwise.and(&cfg.negated());
        }
        let folder = self.children.join(&*module.name);
        let (flat, nested) = (self.children.join(format!("{}.rs", module.name)), folder.join("mod.rs"));
        let beside_nested = Self::beside(&nested);
        let files =
            vec![(flat, Self { children: folder, paths: self.children.clone() }), (nested, beside_nested)];
        candidates.push(Candidate { cfg: otherwise, files });
        candidates
    }
}

/// Lexes and parses a member's files side by side. Collecting it finds them ready while the result is held.
pub(crate) fn prefetch(world: &World<'_>, info: &UnitInfo) -> boxcar::Vec<Arc<Text>> {
    let (texts, files) = (boxcar::Vec::new(), vec![(info.root.clone(), Folders::beside(&info.root))]);
    if info.origin == Origin::Member {
        rayon::scope(|scope| prefetch_file(world, info, files, 0, &texts, scope));
    }
    texts
}

fn prefetch_file<'s>(
    world: &'s World<'_>,
    info: &'s UnitInfo,
    files: Vec<(Utf8PathBuf, Folders)>,
    depth: usize,
    texts: &'s boxcar::Vec<Arc<Text>>,
    scope: &rayon::Scope<'s>,
) {
    scope.spawn(move |scope| {
        let found = files
            .into_iter()
            .find_map(|(path, folders)| Some((world.files.load(&path, info).ok()?, folders)));
        // Files that name each other are left to the unit's own check for cycles.
        let Some((file, folders)) = found.filter(|_| depth < 8) else { return };
        let decls = texts[texts.push(file.text())].decls();
        let mut pending = vec![(&decls.decls, folders)];
        while let Some((decls, folders)) = pending.pop() {
            let modules = decls.iter().filter(|decl| decl.kind == DefKind::Module);
            for module in modules.filter(|module| depth == 0 || module.attrs.paths.is_empty()) {
                if module.extent.body.is_some() {
                    pending.push((&module.children, folders.inside(module)));
                    continue;
                }
                for candidate in folders.candidates(module) {
                    prefetch_file(world, info, candidate.files, depth + 1, texts, scope);
                }
            }
        }
    });
}
