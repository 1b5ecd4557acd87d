//! The arguments of cargo-nextest and of `cargo test`.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::Warning;
use cfdb_core::language::{Runner, SelectedTest};

pub(super) const ALL: &[Runner] = &[
    Runner { name: "nextest", help: "A filter for `cargo nextest run -E`", arguments: nextest },
    Runner {
        name: "cargo-test",
        help: "Arguments for `cargo test`",
        arguments: |tests| (cargo_test(tests), None),
    },
];

/// Linux takes no argument of 128 KiB or more.
const LONGEST_FILTER: usize = 100_000;

const LATEST_EDITION: u16 = 2024;

fn nextest(tests: &[SelectedTest<'_>]) -> (Vec<String>, Option<Warning>) {
    let (docs, compiled): (Vec<_>, Vec<_>) = tests.iter().copied().partition(is_doc_test);
    let advice = format!(
        "run `cargo test --doc {}`, or with `--workspace` for the features that other members turn on",
        packages(&docs).join(" ")
    );
    (vec![filter_expression(&compiled)], Runner::leaves_out("doc tests", docs.len(), &advice))
}

fn filter_expression(tests: &[SelectedTest<'_>]) -> String {
    let mut targets = BTreeMap::<(&str, &str), BTreeSet<&str>>::new();
    for test in tests {
        targets.entry((test.package, test.target)).or_default().insert(test.selector);
    }
    let filter = |is_detailed: bool| {
        let terms = targets.iter().map(|((package, target), selectors)| {
            let mut term = format!("package(={package})");
            // A qname spells a target's hyphens as underscores.
            term += &match target.split_once(':').unwrap_or_default() {
                ("lib", _) => " & (kind(=lib) | kind(=proc-macro))".to_owned(),
                // nextest refuses the name of a binary that it does not build.
                (kind @ ("example" | "bench"), _) => format!(" & kind(={kind})"),
                (kind, name) => format!(" & kind(={kind}) & binary(/^{}$/)", name.replace('_', "[-_]")),
            };
            if is_detailed && !selectors.contains("") {
                let names: Vec<String> = selectors.iter().map(|name| pattern(name)).collect();
                term += &format!(" & test(/^({})(::|$)/)", names.join("|"));
            }
            format!("({term})")
        });
        terms.collect::<Vec<_>>().join(" | ")
    };
    match filter(true) {
        detailed if detailed.is_empty() => "none()".to_owned(),
        detailed if detailed.len() > LONGEST_FILTER => filter(false),
        detailed => detailed,
    }
}

/// A test's path as a regex. The runner shows a keyword with its `r#`, which a qname lacks.
fn pattern(path: &str) -> String {
    let segments = path
        .split("::")
        .map(|name| if is_keyword(name, LATEST_EDITION) { format!("(r#)?{name}") } else { name.to_owned() });
    segments.collect::<Vec<_>>().join("::")
}

fn cargo_test(tests: &[SelectedTest<'_>]) -> Vec<String> {
    if tests.is_empty() {
        return vec!["--no-run".to_owned()];
    }
    let kinds: BTreeSet<&str> = tests.iter().filter_map(|test| test.target.split(':').next()).collect();
    // With `--package`, cargo would build without the features that other members turn on.
    let (mut words, has_doc_tests) = (vec!["--workspace".to_owned()], tests.iter().any(is_doc_test));
    // Only cargo's default choice of targets has both doc tests and others.
    for kind in kinds.into_iter().filter(|_| !has_doc_tests) {
        words.push(if kind == "lib" {
            "--lib".to_owned()
        } else {
            format!("--{kind}{}s", if kind == "bench" { "e" } else { "" })
        });
    }
    words.push("--".to_owned());
    if tests.iter().all(|test| test.kind == "test") {
        words.push("--exact".to_owned());
    }
    let mut names = BTreeSet::new();
    for test in tests {
        let path = test.qname.split_once("::").map_or("", |(_, path)| path);
        match test.kind {
            // A doc test's name is its file, its item's path and its line. Included docs name their own file.
            "doc_test" if path.is_empty() => _ = names.insert("(line".to_owned()),
            "doc_test" => _ = names.insert(test.file.rsplit('/').next().unwrap_or_default().to_owned()),
            _ => names.extend([2015, 2018, LATEST_EDITION].map(|edition| spelled(path, edition))),
        }
    }
    if names.contains("") {
        words.pop();
    } else {
        words.extend(names);
    }
    words
}

fn packages(tests: &[SelectedTest<'_>]) -> Vec<String> {
    let names: BTreeSet<&str> = tests.iter().map(|test| test.package).collect();
    names.iter().map(|name| format!("--package={name}")).collect()
}

/// A test's path as the harness shows it in an edition.
fn spelled(path: &str, edition: u16) -> String {
    let raw = |name: &str| format!("{}{name}", if is_keyword(name, edition) { "r#" } else { "" });
    path.split("::").map(raw).collect::<Vec<_>>().join("::")
}

fn is_keyword(name: &str, edition: u16) -> bool {
    const KEYWORDS: &str = "abstract as become box break const continue do else enum extern false final fn for if \
        impl in let loop macro match mod move mut override priv pub ref return static struct trait true type typeof \
        unsafe unsized use virtual where while yield";
    match name {
        "async" | "await" | "dyn" | "try" => edition >= 2018,
        "gen" => edition >= 2024,
        _ => KEYWORDS.split_whitespace().any(|keyword| keyword == name),
    }
}

fn is_doc_test(test: &SelectedTest<'_>) -> bool {
    test.kind == "doc_test"
}
