//! What a project has already said in the settings of its linters and in its manifests.

use std::ops::RangeInclusive;

/// Gives the text of a file by its path under the root.
pub type ReadText<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bans {
    pub found: Vec<Ban>,
    /// A sentence for each entry that is not plain data.
    pub skipped: Vec<String>,
}

/// One entry of a linter's list of forbidden things.
#[derive(Debug, Clone, PartialEq)]
pub struct Ban {
    /// The id of its rule. Bans that share one become one file.
    pub id: String,
    /// The path of the settings.
    pub source: String,
    pub target: Banned,
    pub reason: String,
    pub is_warning: bool,
    /// The names by which an [`Allowance`] turns it off.
    pub lints: Vec<String>,
    /// A regex for the paths of the files that it covers; `""` for all.
    pub files: String,
    /// A regex for those among them that it does not; `""` for none.
    pub except: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Banned {
    /// Any use of what has this qname or public path.
    Symbol(String),
    /// A call of it, or a use of it as a value.
    Call(String),
    /// A mention or an import of a type.
    Type(String),
    /// An import whose whole `path` matches a regex; only of these names, if there are any.
    Import { path: String, names: Vec<String> },
    /// As `Import`, but not one whose `path` matches `except`, nor one of types alone if it `allows_types`.
    SomeImports { path: String, except: String, names: Vec<String>, allows_types: bool },
    /// An import of a module whose qname matches a regex, or of a name from one, however the import is written.
    Module(String),
    /// A member of this name, whatever it is taken from.
    Member(String),
    /// A use of what has this qname by its bare name, and not as a member.
    Global(String),
    /// A call whose `callee_path` is this.
    Spelt(String),
}

/// A regex for exactly this text.
pub fn literal_pattern(text: &str) -> String {
    text.chars().flat_map(|c| "\\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Lines in which lints are turned off. In a manifest, it stands for all of that package.
#[derive(Debug, Clone, PartialEq)]
pub struct Allowance {
    /// With none, all of them.
    pub lints: Vec<String>,
    pub lines: RangeInclusive<u32>,
}

/// An ordinary dependency in a manifest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dependency {
    /// As the manifest has it.
    pub name: String,
    /// The name of its `Crate`.
    pub package: String,
    pub line: u32,
    pub col: u32,
    /// Texts of which a file that uses it holds one.
    pub spellings: Vec<String>,
    /// It may be needed though no file names it.
    pub is_implied: bool,
}
