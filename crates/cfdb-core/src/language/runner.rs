//! The programs that run a language's tests.

use crate::Warning;

type Arguments = (Vec<String>, Option<Warning>);

/// A value of `--format` for the rows of `affected-tests`.
pub struct Runner {
    pub name: &'static str,
    /// What the format is, for `--help`.
    pub help: &'static str,
    /// The arguments that run these tests, and a warning for any that they leave out. Every runner runs
    /// all tests when it is given no filter, so there are arguments for no tests too.
    pub arguments: fn(&[SelectedTest<'_>]) -> Arguments,
}

/// The attributes of an `AffectedTest`.
#[derive(Clone, Copy)]
pub struct SelectedTest<'a> {
    pub qname: &'a str,
    pub file: &'a str,
    pub kind: &'a str,
    pub package: &'a str,
    pub target: &'a str,
    pub selector: &'a str,
}

impl Runner {
    /// Says that some affected tests are for another runner.
    pub fn leaves_out(what: &str, count: usize, advice: &str) -> Option<Warning> {
        let message = || format!("this leaves out affected {what} ({count}); {advice}");
        (count > 0).then(|| Warning::new("other_runner", message()))
    }
}
