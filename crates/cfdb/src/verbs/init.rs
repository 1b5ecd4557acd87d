use std::fs::{self, File};
use std::io::Write;

use cfdb_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::Cfdb;
use crate::ask::rule::BUNDLED_RULES;
use crate::workspace::config;
use crate::workspace::tree::Tree;

const CONFIG: &str = r#"# Files that cfdb leaves out, as in .gitignore.
exclude = []

# Parameters for the rules in .cfdb/rules/. Each rule's header lists those that it takes.
# [params.no-wall-clock]
# crates = "(domain|ports)-.*"
"#;

/// Paths are relative to the workspace.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InitReply {
    pub created: Vec<String>,
    /// Those that were there already, and stay as they are.
    pub kept: Vec<String>,
}

impl Cfdb {
    /// Writes `.cfdb/config.toml`, and the ready rules with their examples. It overwrites nothing.
    pub fn init(&self) -> Result<InitReply> {
        let rules = BUNDLED_RULES.iter().map(|(name, text)| (format!(".cfdb/rules/{name}"), *text));
        let (mut reply, settings) = (InitReply::default(), self.languages_setting() + CONFIG);
        for (name, text) in std::iter::once((config::PATH.to_owned(), settings.as_str())).chain(rules) {
            let path = self.workspace().join(&name);
            // Examples belong to the rule that cfdb wrote, not to a user's of the same name.
            let is_kept_rule = |(id, _): (&str, &str)| reply.kept.contains(&format!("{id}.cypher"));
            if path.exists() {
                reply.kept.push(name);
            } else if !name.split_once(".examples/").is_some_and(is_kept_rule) {
                let folder = fs::create_dir_all(path.parent().unwrap_or(&path));
                let written = folder.and_then(|()| File::create_new(&path)?.write_all(text.as_bytes()));
                written.map_err(|error| Error::io("write", &path, error))?;
                reply.created.push(name);
            }
        }
        Ok(reply)
    }

    /// The lines that list the languages of the source; none if there is no source, or it cannot be read.
    fn languages_setting(&self) -> String {
        let tree = Tree::scan(self.workspace(), &self.context.db.folder);
        let found: Vec<&str> = tree.iter().flat_map(Tree::roots).map(|(it, _)| it.spec().family()).collect();
        if found.is_empty() {
            return String::new();
        }
        format!(
            "# The languages that cfdb reads. It only counts the files of others.\nlanguages = {found:?}\n\n"
        )
    }
}
