//! All that cfdb knows of a language. Each language's crate implements [`Language`] once.
//!
//! Each default is the cautious answer, and holds for a language that cfdb has never heard of.
//! This module is internal to cfdb's own crates.

mod binding;
mod database;
mod impact;
mod list;
mod naming;
mod packaging;
mod policy;
mod renaming;
mod runner;
mod spec;

use std::panic::RefUnwindSafe;

use camino::Utf8Path;

pub use self::binding::{Binding, Target, Viewpoint};
pub use self::database::{Code, CodePlace, Database, SourceText, Statement, TableAccess};
pub use self::impact::{AttributeRole, Callees, Impact, Launch, TestName};
pub use self::list::{Languages, Unknown};
pub use self::naming::{Naming, Notation, Standard, last_segment, qualifier};
pub use self::packaging::{Packaging, Scaffold};
pub use self::policy::{Allowance, Ban, Banned, Bans, Dependency, ReadText, literal_pattern};
pub use self::renaming::{NameSite, Rewrite, is_plain_name};
pub use self::runner::{Runner, SelectedTest};
pub use self::spec::Spec;
use crate::extract::{Request, Sharded};
use crate::paths::CratePaths;
use crate::schema::ItemKind;
use crate::shard::ShardStore;
use crate::{Facts, Node, Result, Sources};

pub trait Language: Naming + Binding + Packaging + Impact + Sync + RefUnwindSafe {
    fn spec(&self) -> &'static Spec;

    fn extract(&self, job: &Job<'_>) -> Result<Sharded>;

    /// Gives `put` the path index of every root that the workspace can name, each as soon as it is made,
    /// since together they may not fit in memory.
    fn index_paths(&self, _job: &Job<'_>, _put: PutPaths<'_>) -> Result<()> {
        Ok(())
    }

    /// The folders that the extractor reads, relative to the root. With none, it is not run.
    fn roots(&self, sources: &Sources) -> Vec<String> {
        let has_source = sources.found().iter().any(|path| self.spec().language_of(path).is_some());
        Vec::from_iter(has_source.then(String::new))
    }

    /// Sets the attributes that follow from a node's others by the rules of the language, such as
    /// `Item.implicit_use`. Facts that were stored without them get them in the same way.
    fn complete(&self, node: &mut Node);

    /// The last step for all facts that leave the extractor.
    fn completed(&self, mut facts: Facts) -> Facts {
        facts.nodes.iter_mut().for_each(|node| self.complete(node));
        facts
    }

    /// The tables that its ORMs declare, and the accesses that they make. SQL in a `Literal` is found without this.
    fn database(&self, _code: &Code<'_>) -> Database {
        Database::default()
    }

    /// The tokens of a file without its comments, if it has macros.
    fn macro_tokens(&self, _source: &str) -> Option<Vec<Token>> {
        None
    }

    /// The bans in the settings of its linters. `files` are the workspace's.
    fn bans(&self, _files: &[String], _read: ReadText<'_>) -> Bans {
        Bans::default()
    }

    /// Where a source file or a manifest turns lints off.
    fn allowances(&self, _path: &str, _source: &str) -> Vec<Allowance> {
        Vec::new()
    }

    /// The files of a rule's examples, by name, that use a qname on a line marked `cfdb:match`.
    /// None if the qname is not of this language.
    fn example_of_use(&self, _qname: &str, _kind: Option<ItemKind>) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The ordinary dependencies that the manifest at a path declares.
    fn dependencies(&self, _manifest: &str, _read: ReadText<'_>) -> Vec<Dependency> {
        Vec::new()
    }
}

/// Takes a root and its path index.
pub type PutPaths<'a> = &'a (dyn Fn(&str, CratePaths) -> Result<()> + Sync);

/// One run of an extractor.
pub struct Job<'a> {
    pub request: &'a Request<'a>,
    pub store: &'a ShardStore,
    /// What [`Language::roots`] gave.
    pub roots: &'a [String],
    /// Given with `--hir`.
    pub helper: Option<HelperSettings<'a>>,
}

/// For a program that adds a compiler's answers to the extractor's, and may build the workspace.
#[derive(Clone, Copy)]
pub struct HelperSettings<'a> {
    /// The features to build with, separated by commas; `""` leaves the choice to the helper.
    pub features: &'a str,
    /// Where its answers about this project are kept.
    pub answers: &'a Utf8Path,
    /// Where it may build, for any workspace.
    pub builds: &'a Utf8Path,
}

/// A name, a literal or one character of punctuation.
#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub text: String,
    pub is_name: bool,
    pub line: u32,
    pub col: u32,
}
