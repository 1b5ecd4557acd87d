//! How a change reaches the tests of GoogleTest, Catch2 and doctest.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::language::{Callees, Impact, Launch, Runner, SelectedTest, TestName};
use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{Node, Warning, key};

use super::C;
use crate::bind::{FOREIGN, test_of};

pub(super) const RUNNERS: &[Runner] = &[
    Runner {
        name: "gtest",
        help: "An argument for a program of GoogleTest",
        arguments: |tests| {
            let (names, warning) = names_for("gtest", tests);
            (
                vec![format!(
                    "--gtest_filter={}",
                    if names.is_empty() { "-*".to_owned() } else { names.join(":") }
                )],
                warning,
            )
        },
    },
    Runner {
        name: "catch2",
        help: "Arguments for a program of Catch2",
        arguments: |tests| {
            let (names, warning) = names_for("catch2", tests);
            let escaped = names.iter().map(|name| escape(name, "\\,[]\"~"));
            let filter = if names.is_empty() { "~*".to_owned() } else { Vec::from_iter(escaped).join(",") };
            (vec!["--allow-running-no-tests".to_owned(), filter], warning)
        },
    },
    Runner {
        name: "doctest",
        help: "An argument for a program of doctest",
        arguments: |tests| {
            let (names, warning) = names_for("catch2", tests);
            // doctest indents the name of a scenario, and `?` stands for any character.
            let patterns = names.iter().map(|name| {
                name.replace("Scenario: ", "*Scenario: ").replace([' ', ',', '\\', '"', '\''], "?")
            });
            let filter = if names.is_empty() {
                "--test-case-exclude=*".to_owned()
            } else {
                format!("--test-case={}", Vec::from_iter(patterns).join(","))
            };
            (vec![filter], warning)
        },
    },
];

impl Impact for C {
    fn is_called_by_runtime(&self, method: &Node) -> bool {
        !method.get(key::IMPLICIT_USE).is_empty() && method.get(key::KIND) != ItemKind::Test
    }

    fn callees(&self, site: &Node) -> Callees {
        match site.get(key::UNBOUND) {
            "" => Callees::None,
            "supposed" if site.get(key::KIND) == CallKind::Method => Callees::None,
            _ if site.get(key::SOUGHT).starts_with(FOREIGN) => Callees::None,
            _ => Callees::Any,
        }
    }

    fn test_name<'a>(&self, qname: &'a str, _: &str) -> Option<TestName<'a>> {
        test_of(qname).map(|(runner, name)| TestName { target: runner.to_owned(), selectors: vec![name] })
    }

    fn may_launch(&self, callee: &str) -> bool {
        matches!(
            callee,
            "system"
                | "popen"
                | "posix_spawn"
                | "posix_spawnp"
                | "execl"
                | "execlp"
                | "execv"
                | "execve"
                | "execvp"
        )
    }

    /// A test that starts a program may start any of the workspace's.
    fn launch<'a>(
        &self,
        site: &Node,
        callees: &[&Node],
        _: &dyn Fn(i64, i64) -> Option<&'a str>,
    ) -> Option<Launch> {
        let is_standard = callees
            .iter()
            .any(|callee| callee.get(key::IS_EXTERN) && self.may_launch(callee.get(key::QNAME)));
        (site.get(key::IS_TEST) && is_standard).then_some(Launch::Any)
    }

    fn program_of(&self, item: &Node) -> Option<String> {
        (item.get(key::QNAME) == "main" && !item.get(key::IS_TEST)).then(|| item.get(key::CRATE).to_owned())
    }

    fn settings_folder<'a>(&self, file: &'a Utf8Path) -> Option<&'a Utf8Path> {
        file.parent()
            .filter(|_| file.file_name().is_some_and(|name| crate::project::MANIFESTS.contains(&name)))
    }
}

/// The names of the tests that a runner runs, or `*` if a gap may hide one, and a warning of any others.
fn names_for<'t>(runner: &str, tests: &[SelectedTest<'t>]) -> (Vec<&'t str>, Option<Warning>) {
    let (own, others): (Vec<&SelectedTest<'_>>, Vec<_>) =
        tests.iter().partition(|test| test.target == runner || test.kind == "unread");
    let names =
        BTreeSet::from_iter(own.iter().map(|test| if test.kind == "unread" { "*" } else { test.selector }));
    let names = if names.contains("*") { vec!["*"] } else { Vec::from_iter(names) };
    (
        names,
        Runner::leaves_out(
            "tests of other frameworks, or with a `main` of their own",
            others.len(),
            "see the rows without --format",
        ),
    )
}

fn escape(name: &str, special: &str) -> String {
    name.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
