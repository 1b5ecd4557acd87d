//! A workspace held in memory.

use std::collections::BTreeMap;

/// The text of each file by its path. A path that starts with `../` lies beside the workspace, as a
/// dependency may.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sample {
    pub files: BTreeMap<String, String>,
}

impl Sample {
    /// Reads one text in which each `//- path` line starts a file.
    pub fn parse(text: &str) -> Self {
        let files = text.split("//- ").skip(1).filter_map(|part| part.split_once('\n'));
        Self { files: files.map(|(path, text)| (path.trim().to_owned(), text.to_owned())).collect() }
    }

    /// The paths and texts of the files in the workspace itself.
    pub(super) fn inside(&self) -> impl Iterator<Item = (&str, &str)> {
        let files = self.files.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        files.filter(|(path, _)| !path.starts_with("../"))
    }
}
