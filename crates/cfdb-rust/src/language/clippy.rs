//! Clippy's lists of disallowed things, and the attributes that turn its lints off.

use camino::Utf8Path;
use cfdb_core::language::{Allowance, Ban, Banned, Bans, ReadText, literal_pattern};

use super::MANIFEST;
use crate::body::attributed_end;
use crate::syntax::{Token, Tokens, attrs, lexer, split};

/// Of two in one folder, clippy reads the first.
const SETTINGS: [&str; 2] = [".clippy.toml", "clippy.toml"];
/// The groups that the `disallowed_*` lints are in.
const GROUPS: [&str; 3] = ["clippy::style", "clippy::all", "warnings"];

pub(super) fn bans(files: &[String], read: ReadText<'_>) -> Bans {
    let manifests = files.iter().map(Utf8Path::new).filter(|path| path.file_name() == Some(MANIFEST));
    let folders = std::collections::BTreeSet::from_iter(manifests.flat_map(|path| path.ancestors().skip(1)));
    let settings_in = |folder: &Utf8Path| {
        SETTINGS.iter().map(|name| folder.join(name)).find_map(|path| Some((read(path.as_str())?, path)))
    };
    let all = Vec::from_iter(folders.into_iter().filter_map(|folder| Some((folder, settings_in(folder)?))));
    let below = |folder: &Utf8Path| format!("{}/.*", literal_pattern(folder.as_str()));

    let mut bans = Bans::default();
    for (folder, (text, source)) in &all {
        let table: toml::Table = match text.parse() {
            Ok(table) => table,
            Err(error) => {
                bans.skipped.push(format!("{source} is not valid TOML: {}", error.message().trim()));
                continue;
            }
        };
        // The nearest settings replace those above them.
        let nested = all.iter().map(|it| it.0).filter(|other| other != folder && other.starts_with(folder));
        let except = Vec::from_iter(nested.map(below)).join("|");
        for list in ["methods", "macros", "types"] {
            let banned = if list == "types" { Banned::Type } else { Banned::Call };
            let entries = table.get(&format!("disallowed-{list}")).and_then(toml::Value::as_array);
            for entry in entries.into_iter().flatten() {
                let field = |name: &str| entry.get(name).and_then(toml::Value::as_str);
                let Some(path) = entry.as_str().or(field("path")) else {
                    bans.skipped.push(format!("{source}: an entry of `disallowed-{list}` has no path"));
                    continue;
                };
                let replacement = field("replacement").map(|other| format!("use `{other}`"));
                let own = format!("clippy::disallowed_{list}");
                bans.found.push(Ban {
                    id: format!("clippy-disallowed-{list}"),
                    source: source.to_string(),
                    target: banned(path.to_owned()),
                    reason: field("reason").map(str::to_owned).or(replacement).unwrap_or_default(),
                    is_warning: false,
                    lints: std::iter::once(own).chain(GROUPS.map(str::to_owned)).collect(),
                    files: if folder.as_str().is_empty() { String::new() } else { below(folder) },
                    except: except.clone(),
                });
            }
        }
    }
    bans
}

pub(super) fn allowances(path: &str, source: &str) -> Vec<Allowance> {
    if Utf8Path::new(path).file_name() == Some(MANIFEST) {
        return Vec::from_iter(allowed_in_manifest(source));
    }
    if !source.contains("clippy") && !source.contains("warnings") {
        return Vec::new();
    }
    // The tokens of file 0 would have no places.
    let tokens = lexer::lex(source, 1, 2021).tokens;
    let last_line = |end: usize| tokens[end.clamp(1, tokens.len()) - 1].place.line;
    let mut found = Vec::new();
    for at in (0..tokens.len()).filter(|&at| tokens[at].is("#")) {
        let is_inner = tokens.word(at + 1) == "!";
        let open = at + 1 + usize::from(is_inner);
        let lints = if tokens.word(open) == "[" { allowed_by(tokens.inside(open)) } else { Vec::new() };
        if lints.is_empty() {
            continue;
        }
        let lines = if is_inner {
            let around = (0..at).rfind(|&open| tokens[open].is_open() && tokens.after(open) > at);
            around.map_or(1..=u32::MAX, |open| tokens[open].place.line..=last_line(tokens.after(open)))
        } else {
            let end = split::item(&tokens, at).map(|item| item.end);
            let end = end.unwrap_or_else(|| attributed_end(&tokens, attrs::outer_end(&tokens, at)));
            tokens[at].place.line..=last_line(end)
        };
        found.push(Allowance { lints, lines });
    }
    found
}

/// The lints in each `allow(…)` and `expect(…)` of an attribute, also under a `cfg_attr`.
fn allowed_by(attribute: &[Token]) -> Vec<String> {
    if !matches!(attribute.word(0), "allow" | "expect" | "cfg_attr") {
        return Vec::new();
    }
    let is_list =
        |&at: &usize| matches!(attribute.word(at), "allow" | "expect") && attribute.word(at + 1) == "(";
    let lists = (0..attribute.len()).filter(is_list).map(|at| attribute.inside(at + 1));
    let entries = lists.flat_map(|list| list.split(|token| token.is(",")));
    let lints = entries.filter(|entry| !entry.is_empty() && entry.word(1) != "=");
    lints.map(|entry| entry.iter().map(|token| token.text.as_str()).collect()).collect()
}

fn allowed_in_manifest(source: &str) -> Option<Allowance> {
    let manifest: toml::Table = source.parse().ok()?;
    let levels = manifest.get("lints")?.get("clippy")?.as_table()?.iter();
    let allowed = levels.filter(|(_, it)| it.get("level").unwrap_or(it).as_str() == Some("allow"));
    let lints = Vec::from_iter(allowed.map(|(name, _)| format!("clippy::{}", name.replace('-', "_"))));
    (!lints.is_empty()).then_some(Allowance { lints, lines: 1..=u32::MAX })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_covers_what_it_stands_on() {
        let source = "#[allow(clippy::all, reason = \"old\")]\nfn f<A, B>(\n) {\n}\nfn g() {\n    #[cfg_attr(unix, expect(clippy::x))]\n    let a = h(1,\n 2);\n    b();\n}\nmod m {\n #![allow(warnings)]\n}\n#[deny(clippy::y)]\nfn h() {}\n#![allow(clippy::z)]";
        let found =
            Vec::from_iter(allowances("a.rs", source).into_iter().map(|it| (it.lints.join(" "), it.lines)));
        let expected = [
            ("clippy::all", 1..=4),
            ("clippy::x", 6..=8),
            ("warnings", 11..=13),
            ("clippy::z", 1..=u32::MAX),
        ];
        assert_eq!(found, expected.map(|(lints, lines)| (lints.to_owned(), lines)));
    }

    #[test]
    fn the_nearest_settings_hold() {
        let read = |path: &str| match path {
            "clippy.toml" => Some("disallowed-types = ['a::B', { reason = 'none' }]".to_owned()),
            "c.d/.clippy.toml" => {
                Some("disallowed-macros = [{ path = 'std::dbg', replacement = 'log' }]".to_owned())
            }
            _ => None,
        };
        let Bans { found, skipped } = bans(&["Cargo.toml".to_owned(), "c.d/Cargo.toml".to_owned()], &read);
        let found = Vec::from_iter(found.iter().map(|it| [&*it.id, &it.reason, &it.files, &it.except]));
        assert_eq!(
            found,
            [
                ["clippy-disallowed-types", "", "", r"c\.d/.*"],
                ["clippy-disallowed-macros", "use `log`", r"c\.d/.*", ""]
            ]
        );
        assert_eq!(skipped, ["clippy.toml: an entry of `disallowed-types` has no path"]);
    }
}
