//! The builds that a file is part of. All are read at once; a name is never bound across two that exclude each other.

use crate::syntax::Source;

const UNIX: [&str; 12] = [
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "hurd",
    "illumos",
    "ios",
    "linux",
    "netbsd",
    "openbsd",
    "solaris",
];
const OTHER_SYSTEMS: [&str; 6] = ["js", "nacl", "plan9", "wasip1", "windows", "zos"];
#[rustfmt::skip]
const ARCHITECTURES: [&str; 24] = [
    "386", "amd64", "amd64p32", "arm", "armbe", "arm64", "arm64be", "loong64", "mips", "mipsle", "mips64", "mips64le",
    "mips64p32", "mips64p32le", "ppc", "ppc64", "ppc64le", "riscv", "riscv64", "s390", "s390x", "sparc", "sparc64", "wasm",
];
/// Each system whose builds also take the files of another.
const DERIVED: [(&str, &str); 3] = [("android", "linux"), ("ios", "darwin"), ("illumos", "solaris")];
/// Conditions with more words than this, or more tags of the project's own, are taken to fit any other.
const MAX_WORDS: usize = 400;
const MAX_TAGS: usize = 6;

/// The condition in a file's `//go:build` line, or else in its `// +build` lines.
pub(super) fn written(source: &Source<'_>) -> String {
    let comments = source.comments_in(0..source.code_from(0)).iter().map(|span| &source.text[span.range()]);
    if let Some(condition) = comments.clone().find_map(|comment| comment.strip_prefix("//go:build ")) {
        return condition.trim().to_owned();
    }
    let lines =
        comments.filter_map(|comment| comment.strip_prefix("//")?.trim_start().strip_prefix("+build "));
    all_of(lines.map(|line| Vec::from_iter(line.split_whitespace()).join(" || ").replace(',', " && ")))
}

/// The written condition together with that of the file's name, as in `poll_linux_arm64_test.go`.
pub(super) fn of_file(path: &str, written: &str) -> String {
    let stem = path.rsplit('/').next().unwrap_or(path).split('.').next().unwrap_or_default();
    let mut parts = Vec::from_iter(stem.trim_end_matches("_test").split('_').skip(1));
    let architecture = parts.pop_if(|part| ARCHITECTURES.contains(part));
    let system = parts.pop_if(|part| is_system(part));
    all_of([Some(written), system, architecture].into_iter().flatten().map(str::to_owned))
}

/// Whether a file is built only when it is named, as a generator is.
pub(crate) fn is_ignored(condition: &str) -> bool {
    condition.split(" && ").any(|part| part == "ignore")
}

/// Whether some build has the files of both conditions.
pub(crate) fn overlap(a: &str, b: &str) -> bool {
    if a.is_empty() || b.is_empty() || a == b {
        return true;
    }
    let spaced = ["(", ")", "!", "&&", "||"]
        .iter()
        .fold(format!("({a}) && ({b})"), |it, mark| it.replace(mark, &format!(" {mark} ")));
    let words = Vec::from_iter(spaced.split_whitespace());
    let mut tags =
        Vec::from_iter(words.iter().copied().filter(|word| word.starts_with(char::is_alphanumeric)));
    tags.sort();
    tags.dedup();
    let architectures =
        Vec::from_iter(tags.iter().copied().filter(|tag| ARCHITECTURES.contains(tag)).chain([""]));
    tags.retain(|tag| !is_system(tag) && *tag != "unix" && !architectures.contains(tag));
    if words.len() > MAX_WORDS || tags.len() > MAX_TAGS {
        return true;
    }
    let platforms = UNIX
        .iter()
        .chain(&OTHER_SYSTEMS)
        .flat_map(|system| architectures.iter().map(move |it| (*system, *it)));
    platforms.flat_map(|platform| (0..1 << tags.len()).map(move |set| (platform, set))).any(
        |((system, architecture), set)| {
            let holds = |tag: &str| match tags.iter().position(|own| *own == tag) {
                Some(place) => set >> place & 1 == 1,
                None if tag == "unix" => UNIX.contains(&system),
                None => tag == system || tag == architecture || DERIVED.contains(&(system, tag)),
            };
            evaluate(&mut words.iter().copied(), &holds)
        },
    )
}

/// Takes the words up to the `)` that ends them.
fn evaluate<'w>(words: &mut impl Iterator<Item = &'w str>, holds: &dyn Fn(&str) -> bool) -> bool {
    let (mut any, mut all, mut is_negated) = (false, true, false);
    while let Some(word) = words.next() {
        match word {
            ")" => break,
            "&&" => {}
            "||" => (any, all) = (any || all, true),
            "!" => is_negated = !is_negated,
            _ => {
                all &= std::mem::take(&mut is_negated)
                    != if word == "(" { evaluate(words, holds) } else { holds(word) }
            }
        }
    }
    any || all
}

fn is_system(tag: &str) -> bool {
    UNIX.contains(&tag) || OTHER_SYSTEMS.contains(&tag)
}

fn all_of(conditions: impl Iterator<Item = String>) -> String {
    let all = Vec::from_iter(conditions.filter(|condition| !condition.is_empty()));
    let enclosed =
        all.iter().map(|it| if all.len() > 1 && it.contains("||") { format!("({it})") } else { it.clone() });
    Vec::from_iter(enclosed).join(" && ")
}
