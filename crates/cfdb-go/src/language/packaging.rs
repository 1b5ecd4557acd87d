//! Modules, and the `go.work` that gathers them.

use camino::Utf8Path;
use cfdb_core::language::{Dependency, Packaging};

use super::Go;
use crate::project::modules::{directives, is_within, module_line};

impl Packaging for Go {
    fn package_name(&self, manifest: &[u8]) -> Option<String> {
        module_line(&directives(&String::from_utf8_lossy(manifest))).map(|line| line.words[0].to_owned())
    }

    fn gathers_packages(&self, folder: &Utf8Path) -> bool {
        folder.join("go.work").is_file()
    }
}

/// The direct requirements in the text of a `go.mod`.
pub(super) fn dependencies(manifest: &str) -> Vec<Dependency> {
    let all = directives(manifest);
    let direct = all.iter().filter(|line| line.keyword == "require" && !line.is_indirect).map(|line| {
        let path = line.words[0];
        Dependency {
            name: path.to_owned(),
            package: path.to_owned(),
            line: line.line,
            col: line.col,
            spellings: vec![format!("\"{path}\""), format!("\"{path}/")],
            is_implied: all.iter().any(|tool| tool.keyword == "tool" && is_within(tool.words[0], path)),
        }
    });
    direct.collect()
}
