//! What the selection of affected tests needs to know of a language, its build tool and its test runners.
//!
//! Each default is the answer that selects more tests.

use std::collections::BTreeSet;

use camino::Utf8Path;

use crate::Node;

pub trait Impact {
    /// A `TopLevel` item holds its file's statements, which run when the file is imported. If not, it is a macro call.
    fn runs_top_level(&self) -> bool {
        true
    }

    /// The files of a folder are one package, whose top levels all run before any of its code or its tests.
    fn builds_folder_as_one(&self) -> bool {
        false
    }

    /// A module runs after the packages around it, and before its own tests.
    fn runs_outer_packages(&self) -> bool {
        false
    }

    /// A member that is only read may run, as a property does, and is known by its name alone.
    fn runs_what_it_reads(&self) -> bool {
        false
    }

    /// Methods belong to `Impl` items, and not to the class or the value that they are written in.
    fn has_impl_blocks(&self) -> bool {
        false
    }

    /// Whether the runtime may call a class's method where no call is written.
    fn is_called_by_runtime(&self, _method: &Node) -> bool {
        true
    }

    fn attribute_role(&self, _name: &str) -> Option<AttributeRole> {
        None
    }

    /// Which items of its name an unresolved call could be of.
    fn callees(&self, _site: &Node) -> Callees {
        Callees::Any
    }

    /// A test's binary holds only its own package and that package's dependencies.
    fn links_tests_statically(&self) -> bool {
        false
    }

    /// A test runs only the files that its imports, and the paths that its code spells, lead to.
    fn runs_only_what_it_loads(&self) -> bool {
        false
    }

    /// Whether an import whose path is computed may be of any file, for all that its text shows.
    fn may_load_any(&self, _import: &Node) -> bool {
        true
    }

    /// The runner that alone can run the tests which are declared with a name from this package.
    fn runner_of_package(&self, _specifier: &str) -> Option<&'static str> {
        None
    }

    /// Tests may stand in any source file.
    fn has_inline_tests(&self) -> bool {
        false
    }

    /// Whether a runner takes a file for one of tests by its path.
    fn is_test_file(&self, _path: &str) -> bool {
        false
    }

    /// Whether a runner swaps this source file in for another, so that nothing imports it.
    fn is_mock(&self, _path: &Utf8Path) -> bool {
        false
    }

    /// How a runner is told of the test with this qname; `None` if by its file alone.
    fn test_name<'a>(&self, _qname: &'a str, _target_kind: &str) -> Option<TestName<'a>> {
        None
    }

    /// The code in documentation that is run as a test.
    fn doc_test_code(&self, _documentation: &str) -> String {
        String::new()
    }

    /// The file that a root module with this source takes its documentation from, relative to its own folder.
    fn included_documentation<'a>(&self, _source: &'a str) -> Option<&'a str> {
        None
    }

    /// The name of the target that starts at this item, if it is a `main` function.
    fn program_of(&self, _item: &Node) -> Option<String> {
        None
    }

    /// The program of the workspace that a string stands for.
    fn program_named_by(&self, _literal: &str) -> Option<String> {
        None
    }

    /// Whether [`Impact::launch`] should see the calls that have this name, path or callee.
    fn may_launch(&self, _callee: &str) -> bool {
        false
    }

    /// The program that a call starts. `string_at` gives the string literal at a line and column of its file.
    fn launch<'a>(
        &self,
        _site: &Node,
        _callees: &[&Node],
        _string_at: &dyn Fn(i64, i64) -> Option<&'a str>,
    ) -> Option<Launch> {
        None
    }

    /// If a file says how this language's packages are built or tested, the folder below which it does.
    fn settings_folder<'a>(&self, _file: &'a Utf8Path) -> Option<&'a Utf8Path> {
        None
    }

    /// If two texts of a manifest or a lock file can be compared, the packages for which they say something else that
    /// matters to a test. The name of a dependency stands for the packages that have it.
    fn repinned(
        &self,
        _file: &Utf8Path,
        _before: &str,
        _after: &str,
        _packages: &[&str],
    ) -> Option<BTreeSet<String>> {
        None
    }

    /// The ends of the paths of the files that a runner with these settings runs before or after the tests.
    fn setup_files<'a>(&self, _settings: &'a str) -> Vec<&'a str> {
        Vec::new()
    }

    /// Whether the code that a gap stands for is built into anything.
    fn is_built(&self, _gap: &Node) -> bool {
        true
    }

    /// The names in a file's code; `None` if any word of it may be one.
    fn names_in_file(&self, _source: &str) -> Option<BTreeSet<String>> {
        None
    }

    /// For each gap of one file, the names in the part that it stands for; `None` if that is all of the file.
    fn names_in_gaps(&self, _source: &str, gaps: &[&Node]) -> Vec<Option<BTreeSet<String>>> {
        vec![None; gaps.len()]
    }

    /// Whether two texts of a source file differ only in comments and spacing.
    fn is_same_code(&self, before: &str, after: &str) -> bool {
        before == after
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AttributeRole {
    /// It speaks only to the linter or the reader.
    Inert,
    /// By it, an item takes effect without being named.
    Ambient,
    /// It makes a function a test.
    Test,
    /// It makes a module of tests from one function.
    Cases,
}

/// Which items of its name an unresolved call depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Callees {
    /// Other facts already show the dependence.
    None,
    /// Those that take a receiver.
    Methods,
    Any,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestName<'a> {
    pub target: String,
    /// What selects the test within its target, from the widest selection to the test alone.
    pub selectors: Vec<&'a str>,
}

/// The program that a call starts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Launch {
    /// The one of this name, which need not be the workspace's.
    Named(String),
    /// One whose name is computed.
    Computed,
    /// One that may start any other, such as a shell.
    Any,
    /// A script, which may be any file of the package that nothing imports.
    Script,
}
