//! The packages and workspaces of npm, pnpm and Yarn.

use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::language::Packaging;
use serde_json::Value;

use super::TypeScript;

impl Packaging for TypeScript {
    fn package_name(&self, manifest: &[u8]) -> Option<String> {
        Some(serde_json::from_slice::<Value>(manifest).ok()?.get("name")?.as_str()?.to_owned())
    }

    fn gathers_packages(&self, folder: &Utf8Path) -> bool {
        let text = std::fs::read_to_string(folder.join("package.json")).unwrap_or_default();
        let manifest: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        manifest.get("workspaces").is_some() || folder.join("pnpm-workspace.yaml").is_file()
    }

    fn vendor_folders(&self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        super::installed::module_folders(folder)
    }

    /// A folder named `node_modules` that holds no package is the author's, as in a test's fixture.
    fn installed_at<'p>(
        &self,
        file: &'p Path,
        is_package: &dyn Fn(&Path) -> bool,
    ) -> Option<(&'p Path, &'static str)> {
        let is_store = |folder: &&Path| {
            let in_package = || file.ancestors().take_while(|it| it != folder).any(is_package);
            folder.ends_with(".yarn")
                || folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".pnp."))
                || (folder.ends_with("node_modules") && in_package())
        };
        Some((file.ancestors().filter(is_store).last()?, "javascript"))
    }
}
