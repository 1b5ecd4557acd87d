//! The lists of BannedApiAnalyzers, and the pragmas that turn it off.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use cfdb_core::Sources;
use cfdb_core::language::{Allowance, Ban, Banned, Bans, ReadText, last_segment, literal_pattern};

use super::naming::members;
use crate::outline::qname_of_key;
use crate::project::folder_of;

const LINT: &str = "RS0030";

/// A list beside a project holds for that folder, and any other for all.
pub(super) fn read(files: &[String], read: ReadText<'_>) -> Bans {
    let mut bans = Bans::default();
    for path in &lists(files, read) {
        let folder = folder_of(path);
        let is_a_project_s = !folder.is_empty()
            && files.iter().any(|file| file.ends_with(".csproj") && folder_of(file) == folder);
        let covered = if is_a_project_s { format!("{}/.*", literal_pattern(folder)) } else { String::new() };
        for line in read(path).unwrap_or_default().trim_start_matches('\u{feff}').lines() {
            let (symbol, reason) = line.split_once(';').unwrap_or((line, ""));
            let symbol = symbol.split("//").next().unwrap_or_default().trim();
            match target(symbol) {
                _ if symbol.is_empty() => {}
                Ok(target) => bans.found.push(Ban {
                    id: "banned-symbols".to_owned(),
                    source: path.clone(),
                    target,
                    reason: reason.trim().to_owned(),
                    is_warning: false,
                    lints: vec![LINT.to_owned()],
                    files: covered.clone(),
                    except: String::new(),
                }),
                Err(cause) => bans.skipped.push(format!("{path}: `{symbol}` {cause}")),
            }
        }
    }
    // The overloads of a method are one ban.
    let mut seen = Vec::new();
    bans.found.retain(|ban| {
        let key = (ban.target.clone(), ban.files.clone());
        !seen.contains(&key) && {
            seen.push(key);
            true
        }
    });
    bans
}

/// Each stretch from `#pragma warning disable` to its `restore`.
pub(super) fn allowances(source: &str) -> Vec<Allowance> {
    let (mut all, mut start) = (Vec::new(), None);
    let mut close = |start: Option<u32>, end| {
        all.extend(start.map(|start| Allowance { lints: vec![LINT.to_owned()], lines: start..=end }))
    };
    for (number, line) in (1..).zip(source.lines()) {
        let Some(directive) = line.trim_start().strip_prefix('#') else { continue };
        let words = directive
            .split("//")
            .next()
            .unwrap_or_default()
            .split([' ', '\t', ','])
            .filter(|word| !word.is_empty());
        match &Vec::from_iter(words)[..] {
            ["pragma", "warning", _, lints @ ..] if !lints.is_empty() && !lints.contains(&LINT) => {}
            ["pragma", "warning", "disable", ..] => start = start.or(Some(number)),
            ["pragma", "warning", "restore", ..] => close(start.take(), number),
            _ => {}
        }
    }
    close(start, source.lines().count() as u32);
    all
}

/// Where a list may be: in each folder above a project, and wherever the MSBuild files there say.
fn lists(files: &[String], read: ReadText<'_>) -> BTreeSet<String> {
    let projects =
        Vec::from_iter(files.iter().filter(|file| file.ends_with(".csproj")).map(Utf8PathBuf::from));
    let folders =
        BTreeSet::from_iter(projects.iter().flat_map(|it| it.ancestors().skip(1)).chain(["".into()]));
    let mut paths = Vec::from_iter(folders.iter().map(|folder| folder.join("BannedSymbols.txt")));
    for file in folders.iter().map(|folder| folder.join("Directory.Build.props")).chain(projects.clone()) {
        let text = read(file.as_str()).unwrap_or_default().replace("$(MSBuildThisFileDirectory)", "./");
        let named =
            text.split('"').filter(|value| value.contains("BannedSymbols.") && value.ends_with(".txt"));
        paths.extend(named.map(|value| file.with_file_name(value.replace('\\', "/"))));
    }
    let root = Sources::new("/", Vec::new());
    paths.into_iter().map(|path| root.relative(path)).collect()
}

/// Reads a documentation id, such as `M:System.IO.File.Delete(System.String)`.
fn target(symbol: &str) -> Result<Banned, &'static str> {
    let (kind, path) = symbol.split_once(':').ok_or("is no documentation id")?;
    let qname = qname_of_key(path.split(['(', '~']).next().unwrap_or_default());
    match kind {
        "N" => Ok(Banned::Import { path: format!("{}([.].*)?", literal_pattern(&qname)), names: Vec::new() }),
        "T" | "P" | "F" | "E" => Ok(Banned::Symbol(qname)),
        "M" if last_segment(&qname) == "#ctor" => {
            Ok(Banned::Call(qname.trim_end_matches(".#ctor").to_owned()))
        }
        "M" if members(&qname).len() > 1 => {
            Err("names one of several overloads, which share a qname; `cfdb init --ban` bans them all")
        }
        "M" => Ok(Banned::Call(qname)),
        _ => Err("is no documentation id"),
    }
}
