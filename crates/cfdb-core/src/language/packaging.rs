//! How a language lays out packages and workspaces.

use std::collections::BTreeMap;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};

pub trait Packaging {
    /// The name in a package's manifest.
    fn package_name(&self, _manifest: &[u8]) -> Option<String> {
        None
    }

    /// The workspace without which the package in a folder cannot be read, which may be that folder itself.
    fn workspace_of(&self, _package: &Utf8Path) -> Option<Utf8PathBuf> {
        None
    }

    /// Whether a folder gathers the packages below it, each of which can also be read alone.
    fn gathers_packages(&self, _folder: &Utf8Path) -> bool {
        false
    }

    /// The folders from which the settings in `folder` take dependencies, relative to it.
    fn vendor_folders(&self, _folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        Vec::new()
    }

    /// If a package manager has put a file there: the path that it filled, and the `language` of its content.
    /// `is_package` says whether a folder holds a manifest.
    fn installed_at<'p>(
        &self,
        _file: &'p Path,
        _is_package: &dyn Fn(&Path) -> bool,
    ) -> Option<(&'p Path, &'static str)> {
        None
    }

    /// What a copy of a rule's examples needs to be a workspace, unless they can be read where they are.
    /// `files` holds each one's text by its path.
    fn scaffold(&self, _files: &BTreeMap<String, String>) -> Option<Scaffold> {
        None
    }
}

/// The files that are added to a rule's examples.
#[derive(Default)]
pub struct Scaffold {
    /// Each one's text by its path.
    pub files: BTreeMap<String, String>,
    /// For one that starts with the lines of an example file, the path of that.
    pub origins: BTreeMap<String, String>,
}
