//! The arguments of vitest, jest and Playwright, which select tests by their files.

use std::collections::BTreeSet;

use cfdb_core::Warning;
use cfdb_core::language::{Runner, SelectedTest};

pub(super) const ALL: &[Runner] = &[
    Runner { name: "vitest", help: "Arguments for `vitest run`", arguments: vitest },
    Runner { name: "jest", help: "Arguments for `jest`", arguments: jest },
    Runner { name: PLAYWRIGHT, help: "Arguments for `playwright test`", arguments: playwright },
];

pub(super) const PLAYWRIGHT: &str = "playwright";

/// No file has this name.
const NOTHING: &str = "cfdb-selected-no-test";

/// `npx` and `npm run` hand all arguments to a shell as one, and Linux takes none of 128 KiB or more.
const LONGEST_COMMAND: usize = 100_000;

/// It takes an argument for a part of a path.
fn vitest(tests: &[SelectedTest<'_>]) -> (Vec<String>, Option<Warning>) {
    let (files, warning) = outside_browsers(tests);
    let filters = match files.is_empty() {
        true => vec!["--passWithNoTests".to_owned(), NOTHING.to_owned()],
        false => fitted(files, as_path),
    };
    (filters, warning)
}

/// It takes an argument for a regex, unless it is told that all are whole paths.
fn jest(tests: &[SelectedTest<'_>]) -> (Vec<String>, Option<Warning>) {
    let (files, warning) = outside_browsers(tests);
    let paths: Vec<String> = files.iter().copied().map(as_path).collect();
    let arguments = if files.is_empty() {
        vec!["--passWithNoTests".to_owned(), NOTHING.to_owned()]
    } else if !fits(&paths) {
        fitted(files, as_regex)
    } else if files.iter().all(|file| file.chars().all(is_plain)) {
        paths
    } else {
        ["--runTestsByPath".to_owned()].into_iter().chain(paths).collect()
    };
    (arguments, warning)
}

/// It takes an argument for a regex. A file that imports its `test` in a way that cfdb does not follow
/// is listed too, since Playwright passes over those that are not its own.
fn playwright(tests: &[SelectedTest<'_>]) -> (Vec<String>, Option<Warning>) {
    let others = tests.iter().filter(|test| test.target != PLAYWRIGHT).count();
    let mut arguments = Vec::from_iter((others == tests.len()).then(|| "--pass-with-no-tests".to_owned()));
    arguments.extend(match tests.is_empty() {
        true => vec![NOTHING.to_owned()],
        false => fitted(tests.iter().map(|test| test.file).collect(), as_regex),
    });
    (
        arguments,
        Runner::leaves_out(
            "tests that are not Playwright's",
            others,
            "use --format vitest or jest for those",
        ),
    )
}

/// The files of the tests that are neither Playwright's nor Cypress's.
fn outside_browsers<'a>(tests: &[SelectedTest<'a>]) -> (BTreeSet<&'a str>, Option<Warning>) {
    let is_cypress = |file: &str| file.rsplit('.').nth(1) == Some("cy");
    let (left, taken): (Vec<&SelectedTest<'a>>, Vec<_>) =
        tests.iter().partition(|test| test.target == PLAYWRIGHT || is_cypress(test.file));
    let warning = match left.iter().all(|test| test.target == PLAYWRIGHT) {
        true => Runner::leaves_out("Playwright tests", left.len(), "use --format playwright for those"),
        false => Runner::leaves_out("browser tests", left.len(), "--format csv lists them"),
    };
    (taken.iter().map(|test| test.file).collect(), warning)
}

/// An argument for each file. If those are too many, folders stand for what is deepest in them, and
/// in the end no argument stands for all.
fn fitted(mut paths: BTreeSet<&str>, spell: fn(&str) -> String) -> Vec<String> {
    loop {
        let arguments: Vec<String> =
            paths.iter().filter(|path| !path.is_empty()).map(|path| spell(path)).collect();
        if paths.contains("") {
            return Vec::new();
        } else if fits(&arguments) {
            return arguments;
        }
        let depth = |path: &str| path.trim_end_matches('/').matches('/').count();
        let deepest = paths.iter().map(|path| depth(path)).max().unwrap_or_default();
        let folder_end = |path: &str| path.trim_end_matches('/').rfind('/').map_or(0, |at| at + 1);
        paths = paths
            .iter()
            .map(|&path| if depth(path) == deepest { &path[..folder_end(path)] } else { path })
            .collect();
    }
}

/// Each argument gets quotes and a space.
fn fits(arguments: &[String]) -> bool {
    arguments.iter().map(|argument| argument.len() + 3).sum::<usize>() <= LONGEST_COMMAND
}

fn as_path(path: &str) -> String {
    format!("{}{path}", if path.starts_with('-') { "./" } else { "" })
}

/// A dot stands for any character that a regex or a shell would not take as it is.
fn as_regex(path: &str) -> String {
    let dotted: String = path.chars().map(|c| if is_plain(c) { c } else { '.' }).collect();
    dotted.strip_prefix('-').map_or_else(|| dotted.clone(), |rest| format!(".{rest}"))
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '/' | '.' | '_' | '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected<'a>(file: &'a str, target: &'a str) -> SelectedTest<'a> {
        SelectedTest { qname: "", file, kind: "test", package: "", target, selector: "" }
    }

    #[test]
    fn a_selection_that_is_too_long_for_a_shell_names_folders() {
        let files: Vec<String> =
            (0..2500).map(|at| format!("packages/a/src/[id]/components/thing-{at}.test.ts")).collect();
        let mut tests: Vec<_> = files.iter().map(|file| selected(file, "")).collect();
        tests.push(selected("b/one.test.ts", ""));
        assert_eq!(vitest(&tests).0, ["b/one.test.ts", "packages/a/src/[id]/components/"]);
        assert_eq!(jest(&tests).0, ["b/one.test.ts", "packages/a/src/.id./components/"]);
        assert_eq!(jest(&tests[..1]).0, ["--runTestsByPath", files[0].as_str()]);
    }

    #[test]
    fn browser_tests_are_left_to_their_own_runner() {
        let tests = [selected("e2e/login.spec.ts", PLAYWRIGHT)];
        let (arguments, warning) = vitest(&tests);
        assert_eq!(arguments, ["--passWithNoTests", NOTHING]);
        assert!(warning.unwrap().message.contains("--format playwright"));
        assert_eq!(playwright(&tests), (vec!["e2e/login.spec.ts".to_owned()], None));
        assert_eq!(playwright(&[]).0, ["--pass-with-no-tests", NOTHING]);
        assert_eq!(jest(&[selected("a.cy.ts", ""), selected("a.test.ts", "")]).0, ["a.test.ts"]);
    }
}
