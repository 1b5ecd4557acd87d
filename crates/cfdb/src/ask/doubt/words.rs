//! Words in a line of code that is not parsed.

use cfdb_core::language::{Language, Notation, last_segment};

/// The 1-based column at which a line spells a name as a whole word.
pub(super) fn column_of(name: &str, line: &str) -> Option<usize> {
    Some(line[..offset_of(name, line)?].chars().count() + 1)
}

/// The other name that a line may give to a name: `name as alias`, `name: alias`, `alias = … name`, or
/// `import alias … name`.
pub(super) fn alias_in<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let (before, after) = line.split_at(offset_of(name, line)?);
    let after = after[name.len()..].trim_start();
    let first_word =
        |text: &'a str| text.trim_start().split(|c| !is_in_word(c)).next().filter(|it| !it.is_empty());
    let renamed = after.strip_prefix("as ").or_else(|| after.strip_prefix(": ")).and_then(first_word);
    let imported = || before.split_once("import ").and_then(|(_, clause)| first_word(clause));
    let is_called = after.starts_with('(');
    let assigned = || before.split_once(" = ").filter(|_| !is_called)?.0.rsplit(|c| !is_in_word(c)).next();
    renamed.or_else(imported).or_else(assigned).filter(|alias| !alias.is_empty())
}

/// The word by which a path or a specifier names a module.
pub(super) fn module_name(path: &str) -> &str {
    let segments = path.rsplit(['/', ':']).map(|segment| segment.split('.').next().unwrap_or_default());
    segments.into_iter().find(|name| !name.is_empty() && *name != "index").unwrap_or_default()
}

/// The word by which code names a module, which for a dotted path is its last.
pub(super) fn module_word<'a>(language: &dyn Language, path: &'a str) -> &'a str {
    let spec = language.spec();
    if spec.is_read() && spec.notation == Notation::Dotted { last_segment(path) } else { module_name(path) }
}

fn offset_of(name: &str, line: &str) -> Option<usize> {
    let is_whole =
        |&at: &usize| !line[..at].ends_with(is_in_word) && !line[at + name.len()..].starts_with(is_in_word);
    line.match_indices(name).map(|(at, _)| at).find(is_whole).filter(|_| !name.is_empty())
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
