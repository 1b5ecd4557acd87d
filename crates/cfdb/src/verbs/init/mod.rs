//! `init`: settings, the ready rules that fit the project, and its linters' bans as rules.

mod ban_rule;
mod bans;
pub(super) mod ready;

use std::fs::{self, File};
use std::io::Write;

use cfdb_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::Cfdb;
use crate::report::Severity;
use crate::workspace::config;
use crate::workspace::languages::Language;
use crate::workspace::tree::Tree;

const RULES: &str = ".cfdb/rules";
const CONFIG: &str = r#"# Files that cfdb leaves out, as in .gitignore.
exclude = []

# Parameters for the rules in .cfdb/rules/. Each rule's header lists those that it takes.
# [params.no-wall-clock]
# crates = "(domain|ports)-.*"
"#;

/// With neither rules nor bans, `init` chooses by looking at the project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct InitRequest {
    /// The ids of ready rules to add.
    pub rules: Vec<String>,
    /// Symbols, each of which gets a rule that bans it.
    pub bans: Vec<String>,
}

/// Paths are relative to the workspace.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct InitReply {
    pub created: Vec<String>,
    /// Those that were there already, and stay as they are.
    pub kept: Vec<String>,
    /// The rules among the files that were created.
    pub rules: Vec<WrittenRule>,
    /// The ready rules that were not chosen.
    pub others: Vec<OtherRule>,
    /// What could not be done, each in a sentence.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WrittenRule {
    pub id: String,
    pub severity: Severity,
    /// What it finds today, or where it comes from.
    pub note: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OtherRule {
    pub id: String,
    pub reason: String,
}

/// A rule that is yet to be written.
struct Draft {
    rule: WrittenRule,
    text: String,
    /// Each file's text by its path in the folder of examples.
    examples: Vec<(String, String)>,
}

impl Cfdb {
    /// Writes `.cfdb/config.toml`, and the rules that fit the project. It overwrites nothing.
    pub fn init(&self) -> Result<InitReply> {
        self.init_with(&InitRequest::default())
    }

    /// As [`Cfdb::init`], or with the rules that the request names.
    pub fn init_with(&self, request: &InitRequest) -> Result<InitReply> {
        let tree = Tree::scan(self.workspace(), &self.context.db.folder).ok();
        let used: Vec<&dyn Language> = tree.iter().flat_map(Tree::roots).map(|(it, _)| it).collect();
        let mut reply = InitReply::default();
        // What is asked for by name is checked before anything is written.
        let mut drafts =
            request.rules.iter().map(|id| ready::named(id, &used)).collect::<Result<Vec<_>>>()?;
        drafts.extend(
            request.bans.iter().map(|symbol| bans::of_symbol(self, symbol)).collect::<Result<Vec<_>>>()?,
        );
        self.create(config::PATH.to_owned(), &(languages_setting(&used) + CONFIG), &mut reply)?;
        if drafts.is_empty() {
            drafts.extend(ready::choose(self, &used, &mut reply));
            drafts.extend(tree.iter().flat_map(|tree| bans::of_linters(self, tree, &used, &mut reply.notes)));
        }
        for Draft { rule, text, examples } in drafts {
            // Examples belong to the rule that cfdb wrote, not to a user's of the same name.
            if self.create(format!("{RULES}/{}.cypher", rule.id), &text, &mut reply)? {
                for (name, text) in examples {
                    self.create(format!("{RULES}/{}.examples/{name}", rule.id), &text, &mut reply)?;
                }
                reply.notes.extend(
                    (rule.id.starts_with(bans::PREFIX)).then(|| bans::unproved(self, &rule.id)).flatten(),
                );
                reply.rules.push(rule);
            }
        }
        Ok(reply)
    }

    /// Writes a file unless it is there, and says whether it did.
    fn create(&self, name: String, text: &str, reply: &mut InitReply) -> Result<bool> {
        let path = self.workspace().join(&name);
        if path.exists() {
            reply.kept.push(name);
            return Ok(false);
        }
        let folder = fs::create_dir_all(path.parent().unwrap_or(&path));
        let written = folder.and_then(|()| File::create_new(&path)?.write_all(text.as_bytes()));
        written.map_err(|error| Error::io("write", &path, error))?;
        reply.created.push(name);
        Ok(true)
    }
}

/// The lines that list the languages of the source; none if there is no source, or it cannot be read.
fn languages_setting(used: &[&dyn Language]) -> String {
    let found = Vec::from_iter(used.iter().map(|language| language.spec().family()));
    if found.is_empty() {
        return String::new();
    }
    format!("# The languages that cfdb reads. It only counts the files of others.\nlanguages = {found:?}\n\n")
}
