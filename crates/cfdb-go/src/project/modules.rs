//! `go.mod` and `go.work`, and where the source of each required module lies.

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Id, Sources};
use smol_str::SmolStr;

use super::{folder_of, joined};

/// What the `go` command calls the module of files that have none.
const NO_MODULE: &str = "command-line-arguments";

#[derive(Default, Hash)]
pub(crate) struct Module {
    /// Empty if there is no `go.mod`. Import paths are then the paths of folders.
    pub path: SmolStr,
    pub folder: String,
    pub requirements: Vec<Requirement>,
    /// The `vendor` folder that its builds use.
    pub vendor: Option<String>,
}

#[derive(Hash)]
pub(crate) struct Requirement {
    pub path: SmolStr,
    pub is_indirect: bool,
    pub source: Origin,
}

#[derive(Hash)]
pub(crate) enum Origin {
    /// A folder that `replace` names, relative to the workspace.
    Local(String),
    /// A folder of the module cache, which never changes.
    Cached(Utf8PathBuf),
    Absent,
}

/// One line of a `go.mod` or a `go.work`, with the keyword of its block.
pub(crate) struct Directive<'t> {
    pub keyword: &'t str,
    pub words: Vec<&'t str>,
    pub is_indirect: bool,
    pub line: u32,
    /// Of its first word.
    pub col: u32,
}

impl Module {
    pub fn read(sources: &Sources, folder: &str) -> Self {
        let text = text_of(sources, &joined(folder, "go.mod"));
        let own = directives(&text);
        let (work_folder, work_text) = work_file(sources, folder).unwrap_or_default();
        let work = directives(&work_text);
        let requirements = own.iter().filter(|it| it.keyword == "require").filter_map(|line| {
            let [path, version] = line.words[..] else { return None };
            let replaced = replacement(&work, path, version).map(|new| (new, work_folder.as_str()));
            let source = match replaced.or_else(|| Some((replacement(&own, path, version)?, folder))) {
                Some(([local], from)) => Origin::Local(sources.relative(Utf8Path::new(from).join(local))),
                Some(([path, version], _)) => cached(sources, path, version),
                _ => cached(sources, path, version),
            };
            Some(Requirement { path: path.into(), is_indirect: line.is_indirect, source })
        });
        let vendor = joined(if work.is_empty() { folder } else { &work_folder }, "vendor");
        Self {
            path: module_line(&own).map(|line| line.words[0]).unwrap_or_default().into(),
            folder: folder.to_owned(),
            requirements: requirements.collect(),
            vendor: sources.read(joined(&vendor, "modules.txt")).is_ok().then_some(vendor),
        }
    }

    /// The name of its `Crate`.
    pub fn name(&self) -> SmolStr {
        if self.path.is_empty() { NO_MODULE.into() } else { self.path.clone() }
    }

    pub fn id(&self) -> Id {
        Id::of(&["go", "Crate", &self.path, &self.folder])
    }

    /// The import path of a folder in it.
    pub fn import_path(&self, folder: &str) -> String {
        match self.path.as_str() {
            "" => folder.to_owned(),
            // The standard library's own module adds nothing to the paths in it.
            path => joined(
                if path == "std" { "" } else { path },
                folder[self.folder.len()..].trim_start_matches('/'),
            ),
        }
    }

    /// The requirement that provides a package.
    pub fn provider(&self, package: &str) -> Option<&Requirement> {
        self.requirements.iter().filter(|it| is_within(package, &it.path)).max_by_key(|it| it.path.len())
    }
}

pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn text_of(sources: &Sources, path: &str) -> String {
    String::from_utf8_lossy(&sources.read(path).unwrap_or_default()).into_owned()
}

pub(crate) fn directives(text: &str) -> Vec<Directive<'_>> {
    let (mut all, mut block) = (Vec::new(), None);
    for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let (code, comment) = text.split_once("//").unwrap_or((text, ""));
        let mut words = code.split([' ', '\t', '(', ')']).filter(|word| !word.is_empty());
        let keyword = block.or_else(|| words.next());
        block = keyword.filter(|_| (block.is_some() || code.contains('(')) && !code.contains(')'));
        let words = Vec::from_iter(words.map(|word| word.trim_matches(['"', '`'])));
        if let (Some(keyword), Some(first)) = (keyword, words.first()) {
            let col = 1 + code[..code.rfind(first).unwrap_or(0)].chars().count() as u32;
            all.push(Directive {
                keyword,
                words,
                is_indirect: comment.trim_start().starts_with("indirect"),
                line,
                col,
            });
        }
    }
    all
}

pub(crate) fn module_line<'d>(directives: &'d [Directive<'d>]) -> Option<&'d Directive<'d>> {
    directives.iter().find(|line| line.keyword == "module")
}

/// The folder and the text of the nearest `go.work` in the workspace, if that uses the module.
fn work_file(sources: &Sources, module: &str) -> Option<(String, String)> {
    let mut folders =
        std::iter::successors(Some(module), |folder| (!folder.is_empty()).then(|| folder_of(folder)));
    let folder = folders.find(|folder| sources.read(joined(folder, "go.work")).is_ok())?;
    let text = text_of(sources, &joined(folder, "go.work"));
    let is_it = |line: &Directive<'_>| {
        line.keyword == "use" && sources.relative(Utf8Path::new(folder).join(line.words[0])) == module
    };
    directives(&text).iter().any(is_it).then(|| (folder.to_owned(), text))
}

/// The words after the `=>` that replaces a module. A line for its version wins over one for all.
fn replacement<'d>(
    directives: &'d [Directive<'d>],
    path: &'d str,
    version: &'d str,
) -> Option<&'d [&'d str]> {
    let lines = || directives.iter().filter(|line| line.keyword == "replace").map(|line| &line.words[..]);
    (lines().find_map(|words| words.strip_prefix(&[path, version, "=>"])))
        .or_else(|| lines().find_map(|words| words.strip_prefix(&[path, "=>"])))
}

fn cached(sources: &Sources, path: &str, version: &str) -> Origin {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let first_of_gopath = || std::env::split_paths(&variable("GOPATH")?).next();
    let default =
        || Some(first_of_gopath().or_else(|| Some(std::env::home_dir()?.join("go")))?.join("pkg/mod"));
    let cache = variable("GOMODCACHE").map(Utf8PathBuf::from).or_else(|| default()?.try_into().ok());
    let name = format!("{path}@{version}");
    let Some(cache) = cache.filter(|cache| cache.is_absolute() && is_plain_path(&name)) else {
        return Origin::Absent;
    };
    let escaped = name
        .chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('!').into_iter().chain([c.to_ascii_lowercase()]));
    let folder = cache.join(String::from_iter(escaped));
    // The listing of a missing folder is recorded, so that a later download makes the facts stale.
    if folder.is_dir() || !sources.list(&folder).is_empty() { Origin::Cached(folder) } else { Origin::Absent }
}

/// Whether a path stays below the folder that it is joined to.
pub(super) fn is_plain_path(path: &str) -> bool {
    !path.contains(['\\', ':']) && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}
