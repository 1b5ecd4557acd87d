//! The names of the standard libraries of C, POSIX and C++. `cargo xtask c-index` writes the index.
//!
//! A qname has no inline namespaces and no template arguments: `strcpy`, `std::chrono::system_clock::now`.

/// Sorted lines of a qname, a letter for its kind, and related qnames, with tabs between them. A header is `<name>`.
static INDEX: &str = include_str!("index.txt");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Namespace,
    Function,
    Method,
    Type,
    Alias,
    Variable,
    Field,
    Constant,
    Macro,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub qname: &'static str,
    pub kind: Kind,
    /// Qnames with spaces between them: an alias's target, a type's bases, or the class of a value or a result.
    pub related: &'static str,
}

pub fn get(qname: &str) -> Option<Entry> {
    entry(line_of(qname)?)
}

/// A member of a namespace or a type, also through aliases and bases.
pub fn member(owner: &str, name: &str) -> Option<Entry> {
    // The bound ends the search where a type seems to derive from itself, as a tuple does.
    const MAX_OWNERS: usize = 32;
    let mut owners = vec![owner];
    for at in 0..MAX_OWNERS {
        let owner = owners.get(at)?;
        if let Some(found) = get(&format!("{owner}::{name}")) {
            return Some(found);
        }
        let inherited = get(owner).filter(|it| matches!(it.kind, Kind::Alias | Kind::Type));
        owners.extend(inherited.into_iter().flat_map(|it| it.related.split_whitespace()));
    }
    None
}

pub fn all() -> impl Iterator<Item = Entry> {
    INDEX.lines().filter_map(entry)
}

pub fn is_header(name: &str) -> bool {
    line_of(&format!("<{name}>")).is_some()
}

fn entry(line: &'static str) -> Option<Entry> {
    let (qname, rest) = line.split_once('\t')?;
    let (letter, related) = rest.split_once('\t').unwrap_or((rest, ""));
    let kind = match letter {
        "n" => Kind::Namespace,
        "f" => Kind::Function,
        "m" => Kind::Method,
        "t" => Kind::Type,
        "a" => Kind::Alias,
        "v" => Kind::Variable,
        "d" => Kind::Field,
        "c" => Kind::Constant,
        "x" => Kind::Macro,
        _ => return None,
    };
    Some(Entry { qname, kind, related })
}

/// A binary search of the text itself, which costs nothing at start-up.
fn line_of(key: &str) -> Option<&'static str> {
    let mut lines = INDEX;
    while !lines.is_empty() {
        let start = lines[..lines.len() / 2].rfind('\n').map_or(0, |at| at + 1);
        let (line, after) = lines[start..].split_once('\n').unwrap_or((&lines[start..], ""));
        match line.split('\t').next()?.cmp(key) {
            std::cmp::Ordering::Equal => return Some(line.trim_end_matches('\r')),
            std::cmp::Ordering::Less => lines = after,
            std::cmp::Ordering::Greater => lines = &lines[..start],
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{Kind, all, get, is_header, member};

    #[test]
    fn every_entry_is_found_and_no_other() {
        assert!(all().count() > 10_000 && all().step_by(7).all(|entry| get(entry.qname) == Some(entry)));
        assert_eq!(["", "strcp", "std::chrono::", "zzz"].map(get), [None; 4]);
        assert!(is_header("sys/stat.h") && is_header("vector") && !is_header("windows.h"));
    }

    #[test]
    fn members_are_found_through_aliases_and_bases() {
        let qname = |owner, name| member(owner, name).map(|entry| entry.qname);
        assert_eq!(qname("std::chrono::system_clock", "now"), Some("std::chrono::system_clock::now"));
        assert_eq!(qname("std::string", "c_str"), Some("std::basic_string::c_str"));
        assert_eq!(qname("std::ofstream", "good"), Some("std::basic_ios::good"));
        assert_eq!(qname("std::tuple", "absent"), None);
        assert_eq!(
            get("std::strcpy").map(|entry| (entry.kind, entry.related)),
            Some((Kind::Alias, "strcpy"))
        );
    }
}
