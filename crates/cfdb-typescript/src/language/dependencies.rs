//! The ordinary dependencies in a `package.json`.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::Place;
use cfdb_core::language::{Dependency, ReadText};
use serde_json::Value;

const LOCK_FILES: [&str; 3] = ["pnpm-lock.yaml", "package-lock.json", "yarn.lock"];
/// What compilers put imports of into their output.
const HELPERS: [&str; 5] = ["tslib", "@swc/helpers", "@babel/runtime", "core-js", "react"];

pub(super) fn declared(path: &str, read: ReadText<'_>) -> Option<Vec<Dependency>> {
    let text = read(path)?;
    let mut manifest = serde_json::from_str::<Value>(&text).ok()?;
    let Value::Object(names) = manifest.as_object_mut()?.remove("dependencies")? else { return None };
    let folders = Utf8Path::new(path).ancestors().skip(1);
    let lock =
        folders.flat_map(|folder| LOCK_FILES.map(|name| folder.join(name))).find_map(|it| read(it.as_str()));
    let (lock, rest) = (lock.unwrap_or_default(), manifest.to_string());
    let needed = needed_by_others(&lock);
    let start = text.find("\"dependencies\"").unwrap_or(0);
    let declared = names.into_iter().map(|(name, _)| {
        let at = text[start..].find(&format!("\"{name}\"")).map_or(start, |at| start + at + 1);
        let place = Place::of_span(path, &text, at..at);
        let mut words = rest.split(|c: char| c.is_whitespace() || "\"'\\=".contains(c));
        Dependency {
            is_implied: name.starts_with("@types/")
                || HELPERS.contains(&name.as_str())
                || needed.contains(name.as_str())
                || words.any(|word| Utf8Path::new(word).starts_with(&name)),
            spellings: ["'", "\"", "`", "~", "node_modules/"].map(|before| format!("{before}{name}")).into(),
            line: u32::try_from(place.line).unwrap_or(0),
            col: u32::try_from(place.col).unwrap_or(0),
            package: name.clone(),
            name,
        }
    });
    Some(declared.collect())
}

/// The packages that a lock file lists as another's peer or optional dependency, or as having a program. Each
/// of its formats has one key on a line, and indents what is under it.
fn needed_by_others(lock: &str) -> BTreeSet<&str> {
    let (mut needed, mut around) = (BTreeSet::new(), Vec::<(usize, &str)>::new());
    for line in lock.lines().filter(|line| !line.trim().is_empty()) {
        let (depth, entry) = (line.len() - line.trim_start().len(), line.trim());
        let key =
            entry.split_once(": ").map_or(entry, |it| it.0).trim_end_matches(':').trim_matches(['"', '\'']);
        around.truncate(around.partition_point(|&(outer, _)| outer < depth));
        match around.last() {
            Some((_, "peerDependencies" | "peerDependenciesMeta" | "optionalDependencies")) => {
                _ = needed.insert(key)
            }
            Some((_, package)) if matches!(key, "hasBin" | "bin") => {
                let name = package.rsplit("node_modules/").next().unwrap_or_default().trim_start_matches('/');
                let version = name.match_indices('@').map(|(at, _)| at).find(|&at| at > 0);
                needed.insert(&name[..version.unwrap_or(name.len())]);
            }
            _ => {}
        }
        around.push((depth, key));
    }
    needed
}

#[cfg(test)]
mod tests {
    #[test]
    fn peers_and_programs_are_read_from_any_lock_file() {
        let pnpm = "packages:\n\n  '@a/cli@1.0.0':\n    hasBin: true\n    peerDependencies:\n      '@b/c': ^1\n  d@2.0.0:\n    dependencies:\n      e: 1\n";
        assert_eq!(Vec::from_iter(super::needed_by_others(pnpm)), ["@a/cli", "@b/c"]);
        let npm = "{\n \"node_modules/f\": {\n  \"bin\": {\n   \"g\": \"g.js\"\n  },\n  \"peerDependencies\": {\n   \"h\": \"*\"\n  }\n }\n}";
        assert_eq!(Vec::from_iter(super::needed_by_others(npm)), ["f", "h"]);
    }
}
