//! Distributions, uv's workspaces, and virtual environments.

use std::path::Path;

use camino::Utf8Path;
use cfdb_core::language::Packaging;

use super::Python;
use crate::program::LANGUAGE;
use crate::project;

impl Packaging for Python {
    fn package_name(&self, manifest: &[u8]) -> Option<String> {
        project::pyproject_name(std::str::from_utf8(manifest).ok()?)
    }

    fn gathers_packages(&self, folder: &Utf8Path) -> bool {
        let text = std::fs::read_to_string(folder.join("pyproject.toml")).unwrap_or_default();
        let settings = text.trim_start_matches('\u{feff}').parse().map(toml::Value::Table);
        settings.is_ok_and(|settings| project::at(&settings, "tool.uv.workspace").is_some())
    }

    fn installed_at<'p>(
        &self,
        file: &'p Path,
        _: &dyn Fn(&Path) -> bool,
    ) -> Option<(&'p Path, &'static str)> {
        Some((file.ancestors().filter(|folder| folder.ends_with("site-packages")).last()?, LANGUAGE))
    }
}
