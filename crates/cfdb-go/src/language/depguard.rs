//! depguard's lists of packages, in golangci-lint's settings or its own, and the comments that turn them off.

use std::collections::BTreeSet;

use cfdb_core::language::{Allowance, Ban, Banned, Bans, ReadText, literal_pattern};
use cfdb_extract::Lines;
use serde_json::Value;

use crate::project::{folder_of, joined};
use crate::syntax::Source;

/// An import path whose first segment has no dot, as the standard library's have not.
const STANDARD: &str = "[^./]+(/.*)?";

pub(super) fn bans(files: &[String], read: ReadText<'_>) -> Bans {
    let modules =
        files.iter().filter(|path| path.rsplit('/').next() == Some("go.mod")).map(|path| folder_of(path));
    let mut bans = Bans::default();
    for folder in BTreeSet::from_iter(modules.chain([""])) {
        for tool in [".golangci", ".depguard"] {
            let mut paths = ["yml", "yaml", "toml", "json"]
                .into_iter()
                .map(|format| joined(folder, &format!("{tool}.{format}")));
            let Some((text, source)) = paths.find_map(|path| Some((read(&path)?, path))) else { continue };
            let text = text.trim_start_matches('\u{feff}');
            let settings = match source.ends_with(".toml") {
                true => toml::from_str::<Value>(text).map_err(|error| error.message().to_owned()),
                false => serde_norway::from_str::<Value>(text).map_err(|error| error.to_string()),
            };
            match settings {
                Ok(settings) if tool == ".depguard" => add_lists(&mut bans, &source, &settings),
                Ok(settings) => add_golangci(&mut bans, &source, &settings),
                Err(cause) => bans.skipped.push(format!("{source} cannot be read: {cause}")),
            }
        }
    }
    bans
}

/// `//nolint` speaks for its line, or for what follows it: before `import (`, for all that is in the parentheses.
pub(super) fn allowances(text: &str) -> Vec<Allowance> {
    if !text.contains("nolint") {
        return Vec::new();
    }
    let (source, lines) = (Source::new(text), Lines::new(text));
    let allowances = source.comments.iter().filter_map(|comment| {
        let rest = text[comment.range()].trim_start_matches(['/', ' ']).strip_prefix("nolint")?;
        let names = rest.split("//").next().unwrap_or_default().trim();
        let names = if names.is_empty() { names } else { names.strip_prefix(':')? };
        let lints = names
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty() && *name != "all")
            .map(str::to_owned);
        let next = source.code_from(comment.end());
        let last = match &text[next..] {
            _ if source.follows_code(comment.start()) => comment.start(),
            code if code.starts_with("package") => text.len(),
            code if code.starts_with("import (") => next + code.find("\n)").unwrap_or(0),
            _ => next,
        };
        Some(Allowance { lints: lints.collect(), lines: lines.line(comment.start())..=lines.line(last) })
    });
    allowances.collect()
}

fn add_golangci(bans: &mut Bans, source: &str, settings: &Value) {
    let Some(depguard) = ["/linters/settings/depguard", "/linters-settings/depguard"]
        .iter()
        .find_map(|at| settings.pointer(at))
    else {
        return;
    };
    let linters = &settings["linters"];
    let has = |list: &str| strings(&linters[list]).contains(&"depguard");
    if has("disable") || !(has("enable") || linters["enable-all"] == true || linters["default"] == "all") {
        bans.skipped.push(format!("{source} has lists for depguard, but does not enable it"));
    } else if depguard["rules"].is_object() {
        add_lists(bans, source, &depguard["rules"]);
    } else {
        bans.skipped.push(format!("{source} has the settings of depguard 1, which are not read"));
    }
}

fn add_lists(bans: &mut Bans, source: &str, lists: &Value) {
    for (name, list) in lists.as_object().into_iter().flatten() {
        let allowed = strings(&list["allow"]);
        let denied: Vec<(&str, &Value)> = match &list["deny"] {
            Value::Object(reasons) => {
                reasons.iter().map(|(package, reason)| (package.as_str(), reason)).collect()
            }
            entries => entries
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|it| Some((it["pkg"].as_str()?, &it["desc"])))
                .collect(),
        };
        let mode =
            list["list-mode"].as_str().or(list["listMode"].as_str()).unwrap_or("original").to_lowercase();
        let (excluded, included): (Vec<&str>, Vec<&str>) =
            strings(&list["files"]).into_iter().partition(|glob| glob.starts_with('!'));
        let folder = folder_of(source);
        let files = if included.is_empty() { vec!["$all"] } else { included };
        let [files, except] =
            [files, excluded].map(|globs| any_of(globs.iter().map(|glob| file_pattern(folder, glob))));
        let id =
            format!("depguard-{}", name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        let mut add = |path: String, spared: String, reason: &str| {
            let target = match spared.is_empty() {
                true => Banned::Import { path, names: Vec::new() },
                false => Banned::SomeImports { path, except: spared, names: Vec::new(), allows_types: false },
            };
            let (id, source, reason, lints) =
                (id.clone(), source.to_owned(), reason.to_owned(), vec!["depguard".to_owned()]);
            bans.found.push(Ban {
                id,
                source,
                target,
                reason,
                is_warning: false,
                lints,
                files: files.clone(),
                except: except.clone(),
            });
        };
        for (package, reason) in &denied {
            // Outside the original mode, the longer of two entries that fit a path decides.
            let longer = allowed
                .iter()
                .filter(|it| mode != "original" && it.starts_with(package) && it.len() > package.len());
            add(
                package_pattern(package),
                any_of(longer.map(|it| package_pattern(it))),
                reason.as_str().unwrap_or_default(),
            );
        }
        if mode == "strict" || mode == "original" && !allowed.is_empty() {
            let listed = allowed.iter().copied().chain(denied.iter().map(|(package, _)| *package));
            add(
                ".*".to_owned(),
                any_of(listed.map(package_pattern)),
                &format!("the list `{name}` does not allow it"),
            );
        }
    }
}

/// An entry takes every path that starts with it, unless it ends in `$`.
fn package_pattern(entry: &str) -> String {
    match entry.strip_suffix('$') {
        _ if entry == "$gostd" => STANDARD.to_owned(),
        Some(exact) => literal_pattern(exact),
        None => format!("{}.*", literal_pattern(entry)),
    }
}

/// depguard matches a glob against a file's absolute path.
fn file_pattern(folder: &str, glob: &str) -> String {
    let glob = match glob.trim_start_matches('!') {
        "$all" => "**/*.go",
        "$test" => "**/*_test.go",
        glob => glob.trim_start_matches("${base-path}/").trim_start_matches("${config-path}/"),
    };
    let marks = [
        ("\\*\\*/", "(.*/)?"),
        ("\\*\\*", ".*"),
        ("\\*", "[^/]*"),
        ("\\?", "[^/]"),
        ("\\{", "("),
        (",", "|"),
        ("\\}", ")"),
    ];
    let pattern =
        marks.iter().fold(literal_pattern(glob), |pattern, (mark, regex)| pattern.replace(mark, regex));
    joined(&literal_pattern(folder), &pattern)
}

fn any_of(patterns: impl Iterator<Item = String>) -> String {
    Vec::from_iter(patterns).join("|")
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}
