//! The names that a framework imports for a file, and the twins that an imported file has on other platforms.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::answers::Lookup;
use super::{At, FileId, Linked, Program};
use crate::component::pascal_case;
use crate::project::{AutoImported, AutoImports, Target, platform_files, shared_stem};
use crate::summary::ImportId;

/// An export of a script or of a package.
#[derive(Clone)]
pub(crate) enum Provider {
    Script(FileId, SmolStr),
    Package(SmolStr, SmolStr),
}

/// The names of one [`AutoImports`].
pub(super) struct Provided {
    pub imports: AutoImports,
    /// By the name, and whether it is a tag.
    names: FxHashMap<(SmolStr, bool), Vec<Provider>>,
}

impl Linked<'_> {
    pub(super) fn provided(
        &self,
        AutoImported { imports, listed, scripts, components }: AutoImported,
    ) -> Provided {
        let mut names = FxHashMap::default();
        for (local, name, specifier, target) in listed {
            let provider = match target.script().and_then(|path| self.file_at(path)) {
                Some(file) => Provider::Script(file, name.into()),
                None if target == Target::Package => Provider::Package(specifier.into(), name.into()),
                None => continue,
            };
            names.entry((local.into(), false)).or_insert(vec![provider]);
        }
        for file in scripts.iter().filter_map(|path| self.file_at(path)) {
            for name in self.origins(&self.reach(file)).into_keys() {
                let local =
                    if name == "default" { default_name(&self[file].path).into() } else { name.clone() };
                names.entry((local, false)).or_insert_with(|| vec![Provider::Script(file, name.clone())]);
            }
        }
        names.extend(tags(components, |path| self.file_at(path)));
        Provided { imports, names }
    }

    /// What the project's own files provide under a name, in the folder with this number.
    pub(super) fn providers(&self, scope: usize, name: &SmolStr, is_tag: bool) -> &[Provider] {
        let names = self.auto_imports.get(scope).map(|provided| &provided.names);
        names.and_then(|names| names.get(&(name.clone(), is_tag))).map_or(&[], Vec::as_slice)
    }

    pub(super) fn twins(&self, stem: &str) -> Vec<FileId> {
        platform_files(stem).filter_map(|path| self.file_at(&path)).collect()
    }
}

impl<'a> Program<'a> {
    /// The auto-imports that hold in a file, and what the project's own files provide there under a name.
    pub fn auto_imported(
        &self,
        file: FileId,
        name: &str,
        is_tag: bool,
    ) -> Option<(&'a AutoImports, &'a [Provider])> {
        let linked = self.linked;
        let scopes = linked.auto_imports.iter().map(|provided| &provided.imports).enumerate();
        let (scope, imports) = scopes
            .filter(|(_, imports)| self.is_own(file) && imports.is_for(&self[file].path))
            .max_by_key(|(_, imports)| imports.folder.len())?;
        let name = SmolStr::from(name);
        let providers = linked.providers(scope, &name, is_tag);
        self.reads.look_up(Lookup::AutoImport { scope, name, is_tag });
        Some((imports, providers))
    }

    /// The other files that an import stands for on some platform.
    pub fn twins(&self, import: At<ImportId>) -> Vec<FileId> {
        let Some(&file) =
            self.target(import).script().filter(|_| self.linked.has_platforms && self.is_own(import.file))
        else {
            return Vec::new();
        };
        let Some(stem) = shared_stem(&self[file].path, &self[import].specifier) else { return Vec::new() };
        self.reads.look_up(Lookup::Twins(stem.to_owned()));
        let mut twins = self.linked.twins(stem);
        twins.retain(|&twin| twin != file && twin != import.file);
        twins
    }
}

/// Each component under its name, and under the one that loads it on demand.
fn tags(
    components: BTreeMap<String, Vec<String>>,
    file_at: impl Fn(&str) -> Option<FileId>,
) -> Vec<((SmolStr, bool), Vec<Provider>)> {
    let providers = |paths: &[String]| -> Vec<_> {
        paths.iter().filter_map(|path| Some(Provider::Script(file_at(path)?, "default".into()))).collect()
    };
    let named = |prefix: &str| -> Vec<_> {
        components
            .iter()
            .map(|(name, paths)| ((format!("{prefix}{name}").into(), true), providers(paths)))
            .collect()
    };
    [named("Lazy"), named("")].concat()
}

/// The name of a script's default export: `useCart` for `use-cart.ts` and for `useCart/index.ts`.
fn default_name(path: &str) -> String {
    let mut names = path.rsplit_once('.').map_or(path, |(stem, _)| stem).rsplit('/');
    let own = names.next().filter(|name| *name != "index").or_else(|| names.next()).unwrap_or_default();
    let (first, rest) = own.split_at(own.find(['-', '_', '.']).unwrap_or(own.len()));
    first.to_owned() + &pascal_case(rest)
}
