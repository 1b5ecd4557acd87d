//! The rows of `affected-tests`, as test runners take them.

use cfdb_core::language::{Runner, SelectedTest, Spec};
use cfdb_core::{Error, ErrorKind, Result, Warning};

use crate::report::{Row, Table};
use crate::workspace::languages;

const COLUMNS: [&str; 6] = ["test", "file", "kind", "crate", "target", "selector"];

/// A program that runs the tests of one language.
#[derive(Clone, Copy)]
pub struct TestRunner {
    language: &'static Spec,
    runner: &'static Runner,
}

impl PartialEq for TestRunner {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl TestRunner {
    pub fn all() -> impl Iterator<Item = Self> {
        languages::specs()
            .flat_map(|language| language.runners.iter().map(move |runner| Self { language, runner }))
    }

    /// Its value of `--format`.
    pub fn name(self) -> &'static str {
        self.runner.name
    }

    /// What [`TestRunner::arguments`] gives, in a few words.
    pub fn help(self) -> &'static str {
        self.runner.help
    }

    /// The arguments that run the tests in the rows of `affected-tests`, and what they leave out.
    pub fn arguments(self, table: &Table) -> Result<(Vec<String>, Vec<Warning>)> {
        let refuse =
            |fault: String| Err(Error::new(ErrorKind::Usage, format!("--format {} {fault}", self.name())));
        if let Some(missing) = COLUMNS.iter().find(|name| !table.columns.iter().any(|column| column == *name))
        {
            return refuse(format!(
                "needs the columns of `affected-tests`, and this query has no `{missing}`"
            ));
        }
        if table.rows.len() < table.total {
            let (shown, total) = (table.rows.len(), table.total);
            return refuse(format!("would skip affected tests, as --limit leaves {shown} of {total}"));
        }
        let tests_in =
            |language| Vec::from_iter(table.rows.iter().map(selected).filter(|it| is_in(it, language)));
        let others = languages::specs().filter(|other| other.family() != self.language.family());
        let left_out = others.filter_map(|other| {
            let formats: Vec<&str> = other.runners.iter().map(|runner| runner.name).collect();
            let advice = format!("use --format {} for those", formats.join(" or "));
            Runner::leaves_out(
                &format!("{} tests", other.titles.join(" and ")),
                tests_in(other).len(),
                &advice,
            )
        });
        let (arguments, warning) = (self.runner.arguments)(&tests_in(self.language));
        Ok((arguments, left_out.chain(warning).collect()))
    }
}

fn selected(row: &Row) -> SelectedTest<'_> {
    let [qname, file, kind, package, target, selector] =
        COLUMNS.map(|column| row.get(column).and_then(|value| value.as_str()).unwrap_or_default());
    SelectedTest { qname, file, kind, package, target, selector }
}

/// Where its file's name does not tell, a test has a target if its language is read by its manifests.
fn is_in(test: &SelectedTest<'_>, language: &Spec) -> bool {
    match languages::family_of_file(test.file) {
        Some(family) => family == language.family(),
        None => test.target.is_empty() != language.needs_declared_dependencies,
    }
}
