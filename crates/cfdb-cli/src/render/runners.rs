//! The rows of `affected-tests`, as test runners take them.
//!
//! Every runner runs all tests when it is given no filter, so no selection is printed as nothing.

use std::collections::{BTreeMap, BTreeSet};

use cfdb::{Error, ErrorKind, Result, Row, Table, Warning};

use crate::args::Format;

const COLUMNS: [&str; 6] = ["test", "file", "kind", "crate", "target", "selector"];

/// No file has this name.
const NOTHING: &str = "cfdb-selected-no-test";

/// Linux takes no argument of 128 KiB or more.
const LONGEST_FILTER: usize = 100_000;

/// The runner's arguments, and what they leave out.
pub fn arguments(table: &Table, format: Format) -> Result<(String, Vec<Warning>)> {
    let refuse =
        |fault: String| Err(Error::new(ErrorKind::Usage, format!("--format {} {fault}", format.name())));
    if let Some(missing) = COLUMNS.iter().find(|name| !table.columns.iter().any(|column| column == *name)) {
        return refuse(format!("needs the columns of `affected-tests`, and this query has no `{missing}`"));
    }
    if table.truncated {
        return refuse(format!(
            "would skip affected tests, as --limit leaves {} of {}",
            table.rows.len(),
            table.total
        ));
    }
    let (rust, scripts): (Vec<&Row>, Vec<&Row>) =
        table.rows.iter().partition(|row| !cell(row, "target").is_empty());
    let (docs, compiled): (Vec<&Row>, Vec<&Row>) =
        rust.iter().partition(|row| cell(row, "kind") == "doc_test");
    let mut warnings = Vec::new();
    let mut leaves = |rows: &[&Row], what: &str, advice: &str| {
        if !rows.is_empty() {
            let message = format!("this leaves out affected {what} ({}); {advice}", rows.len());
            warnings.push(Warning::new("other_runner", message));
        }
    };
    let words = if matches!(format, Format::Nextest | Format::CargoTest) {
        leaves(&scripts, "TypeScript and JavaScript tests", "use --format vitest or jest for those");
        if format == Format::Nextest {
            leaves(&docs, "doc tests", &format!("run `cargo test --doc {}`", packages(&docs).join(" ")));
            vec![nextest(&compiled)]
        } else {
            cargo_test(&rust, !docs.is_empty())
        }
    } else {
        leaves(&rust, "Rust tests", "use --format nextest or cargo-test for those");
        files(&scripts, format)
    };
    Ok((words.join("\n") + "\n", warnings))
}

fn nextest(rows: &[&Row]) -> String {
    let mut targets = BTreeMap::<(&str, &str), BTreeSet<&str>>::new();
    for row in rows {
        targets.entry((cell(row, "crate"), cell(row, "target"))).or_default().insert(cell(row, "selector"));
    }
    let filter = |is_detailed: bool| {
        let terms = targets.iter().map(|((package, target), selectors)| {
            let mut term = format!("package(={package})");
            // A qname spells a target's hyphens as underscores.
            term += &match target.split_once(':').unwrap_or_default() {
                ("lib", _) => " & (kind(=lib) | kind(=proc-macro))".to_owned(),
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
    let segments =
        path.split("::").map(|name| if is_keyword(name) { format!("(r#)?{name}") } else { name.to_owned() });
    segments.collect::<Vec<_>>().join("::")
}

fn cargo_test(rows: &[&Row], has_doc_tests: bool) -> Vec<String> {
    if rows.is_empty() {
        return vec!["--no-run".to_owned()];
    }
    let kinds: BTreeSet<&str> = rows.iter().filter_map(|row| cell(row, "target").split(':').next()).collect();
    let mut words = packages(rows);
    // Only cargo's default choice of targets has both doc tests and others.
    for kind in kinds.into_iter().filter(|_| !has_doc_tests) {
        words.push(if kind == "lib" {
            "--lib".to_owned()
        } else {
            format!("--{kind}{}s", if kind == "bench" { "e" } else { "" })
        });
    }
    words.push("--".to_owned());
    if rows.iter().all(|row| cell(row, "kind") == "test") {
        words.push("--exact".to_owned());
    }
    let mut names = BTreeSet::new();
    for row in rows {
        let path = cell(row, "test").split_once("::").map_or("", |(_, path)| path);
        let raw =
            path.split("::").map(|name| if is_keyword(name) { format!("r#{name}") } else { name.to_owned() });
        names.insert(match cell(row, "kind") {
            // A doc test's name is its file, its item's path and its line. Included docs name their own file.
            "doc_test" if path.is_empty() => "(line".to_owned(),
            "doc_test" => cell(row, "file").rsplit('/').next().unwrap_or_default().to_owned(),
            _ => raw.collect::<Vec<_>>().join("::"),
        });
    }
    if names.contains("") {
        words.pop();
    } else {
        words.extend(names);
    }
    words
}

fn files(rows: &[&Row], format: Format) -> Vec<String> {
    let files: BTreeSet<&str> = rows.iter().map(|row| cell(row, "file")).collect();
    if files.is_empty() {
        return vec!["--passWithNoTests".to_owned(), NOTHING.to_owned()];
    }
    // jest takes an argument for a regex unless told otherwise.
    let is_plain =
        |file: &&str| file.chars().all(|c| c.is_alphanumeric() || matches!(c, '/' | '.' | '_' | '-'));
    let flag = (format == Format::Jest && !files.iter().all(is_plain)).then(|| "--runTestsByPath".to_owned());
    let files =
        files.iter().map(|file| if file.starts_with('-') { format!("./{file}") } else { (*file).to_owned() });
    flag.into_iter().chain(files).collect()
}

fn packages(rows: &[&Row]) -> Vec<String> {
    let names: BTreeSet<&str> = rows.iter().map(|row| cell(row, "crate")).collect();
    names.iter().map(|name| format!("--package={name}")).collect()
}

fn is_keyword(name: &str) -> bool {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false \
        final fn for if impl in let loop macro match mod move mut override priv pub ref return static struct \
        trait true try type typeof unsafe unsized use virtual where while yield";
    KEYWORDS.split_whitespace().any(|keyword| keyword == name)
}

fn cell<'a>(row: &'a Row, column: &str) -> &'a str {
    row.get(column).and_then(|value| value.as_str()).unwrap_or_default()
}
