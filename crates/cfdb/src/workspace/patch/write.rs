//! Writes a diff as git does.

use camino::Utf8Path;
use similar::TextDiff;

use crate::workspace::git;

/// Its paths start at the top of the repository, so that `git apply` takes it in any folder around the file.
pub(crate) fn diff_of_file(root: &Utf8Path, file: &str, old: &str, new: &str) -> String {
    let prefix = git::top(root).and_then(|top| root.strip_prefix(top).ok()).unwrap_or(Utf8Path::new(""));
    let mut parts = Vec::from_iter(prefix.iter());
    for part in file.split('/') {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    let [a, b] = ["a", "b"].map(|side| quoted(format!("{side}/{}", parts.join("/"))));
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
    let mut unified = diff.unified_diff();
    format!("diff --git {a} {b}\n{}", unified.header(&a, &b))
}

fn quoted(path: String) -> String {
    if !path.contains(|c: char| c.is_ascii_control() || matches!(c, '"' | '\\' | ' ')) {
        return path;
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", path.chars().map(escape).collect::<String>())
}
