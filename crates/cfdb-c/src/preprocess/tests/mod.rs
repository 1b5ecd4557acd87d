mod branches;
mod limits;
mod macros;
mod tidying;

use super::{Expanded, Preprocessor};
use crate::project::tests::with_project;

/// Expands the first file of a fixture. One without `//-` is the file `a.c`.
fn expand(fixture: &str) -> Expanded {
    let fixture = if fixture.contains("//- ") { fixture } else { &format!("//- a.c\n{fixture}") };
    let path = fixture.split("//- ").nth(1).and_then(|file| file.lines().next()).unwrap();
    with_project(fixture, |project| Preprocessor::new(project).expand(project.find(path).unwrap()))
}

/// The tokens of each variant, with a space between them.
fn variants(fixture: &str) -> Vec<String> {
    let tokens =
        |it: &super::Variant| Vec::from_iter(it.tokens(0..it.text.len()).map(|token| token.1)).join(" ");
    expand(fixture).variants.iter().map(tokens).collect()
}

/// Compares without regard to spaces.
#[track_caller]
fn check(fixture: &str, expected: &[&str]) {
    let found = variants(fixture);
    let bare = |text: &str| text.replace([' ', '\n'], "");
    assert!(
        found.iter().map(|it| bare(it)).eq(expected.iter().map(|it| bare(it))),
        "{fixture}\ngave {found:#?}"
    );
}
