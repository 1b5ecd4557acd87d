//! C and C++, as the rest of cfdb knows them.

mod binding;
mod impact;
mod naming;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::extract::Sharded;
use cfdb_core::language::{Job, Language, Notation, Packaging, Spec};
use cfdb_core::schema::{ExportScope, ItemKind};
use cfdb_core::{Node, Result, key};

use crate::bind::RESOLVERS;
use crate::bind::ty::PRIMITIVES;
use crate::project::{EXTENSIONS, MANIFESTS};

pub struct C;

#[rustfmt::skip]
const SPEC: Spec = Spec {
    names: &["c", "cpp"],
    titles: &["C", "C++"],
    extensions: EXTENSIONS,
    manifests: MANIFESTS,
    root_markers: &[MANIFESTS[0]],
    settings_endings: &[".inc", ".def"],
    output_folders: &[("CMakeFiles", None), ("_deps", Some("CMakeCache.txt"))],
    dependency_paths: &["/usr/include/", "/usr/lib/gcc/", "/_deps/"],
    notation: Notation::Path,
    primitives: PRIMITIVES,
    thread_starters: &["std::thread", "std::jthread", "std::async", "pthread_create"],
    resolvers: RESOLVERS,
    has_paths: true,
    has_helper: true,
    runners: impact::RUNNERS,
    ..Spec::UNKNOWN
};

impl Language for C {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn extract(&self, job: &Job<'_>) -> Result<Sharded> {
        crate::extract(job.request, job.store, job.helper.is_some())
    }

    fn complete(&self, node: &mut Node) {
        let runner = node.get(key::RUNNER).to_owned();
        cfdb_extract::complete(node, "c", &runner, |item, kind| {
            item.put(key::ACCEPTS_METHOD_CALL, kind == Some(ItemKind::Method));
            item.put(key::EXPORT_SCOPE, ExportScope::Package);
            item.put(key::IS_TYPED, true);
            item.put(key::MAY_THROW, item.get(key::LANGUAGE) == "cpp");
        });
    }

    fn example_of_use(&self, qname: &str, kind: Option<ItemKind>) -> Vec<(String, String)> {
        Vec::from_iter(naming::example_of_use(qname, kind))
    }
}

impl Packaging for C {
    /// A folder that CMake enters from above belongs to the project around it.
    fn workspace_of(&self, package: &Utf8Path) -> Option<Utf8PathBuf> {
        let starts_project = |folder: &Utf8Path| {
            let script = std::fs::read(folder.join(MANIFESTS[0])).ok()?;
            let is_start = |line: &str| {
                line.trim_start()
                    .strip_prefix("project")
                    .is_some_and(|rest| rest.trim_start().starts_with('('))
            };
            Some(String::from_utf8_lossy(&script).to_lowercase().lines().any(is_start))
        };
        let mut above = package.ancestors().skip(1).filter(|_| starts_project(package) == Some(false));
        above.find(|folder| starts_project(folder) == Some(true)).map(Utf8Path::to_owned)
    }
}
