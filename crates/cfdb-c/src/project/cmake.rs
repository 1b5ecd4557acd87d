//! The targets that CMake files declare, as far as that can be told without running them.
//!
//! Every branch of an `if` counts. Functions and loops are not followed, so what they add is not known.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use cfdb_core::Sources;
use cfdb_extract::Lines;
use globset::GlobBuilder;
use regex::{Captures, Regex};

use super::files::decode;
use super::paths::{folder_of, folders_around, joined, name_of};
use super::{SourceFile, TargetKind};

pub(super) const FILE: &str = "CMakeLists.txt";
/// A variable with a longer value is dropped, so that one which doubles itself stays small.
const MAX_VALUE_BYTES: usize = 1 << 20;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r##"#\[=*\[(?s:.*?)\]=*\]|#.*|\[=*\[(?s:.*?)\]=*\]|"(?s:[^"\\]|\\.)*"|[()]|[^ \t\n()#"]+"##;
    Regex::new(pattern).expect("the pattern is valid")
});
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([^${}]*)\}").expect("the pattern is valid"));

#[derive(Default)]
pub(super) struct Build {
    pub targets: Vec<Declared>,
    /// The name of the outermost project.
    pub project: Option<String>,
    folders: Vec<String>,
    aliases: BTreeMap<String, String>,
}

pub(super) struct Declared {
    pub name: String,
    pub kind: TargetKind,
    pub place: (String, u32, u32),
    pub files: Vec<String>,
    pub folders: Vec<String>,
    pub links: Vec<String>,
}

type Variables = BTreeMap<String, String>;

/// One `CMakeLists.txt` that is being read. In the values of variables, the workspace's root is `/`.
struct Reader<'r> {
    path: &'r str,
    files: &'r [SourceFile],
    variables: Variables,
    build: &'r mut Build,
}

pub(super) fn read(sources: &Sources, paths: &[String], files: &[SourceFile]) -> Build {
    let mut lists = Vec::from_iter(paths.iter().filter(|path| name_of(path) == FILE));
    lists.sort_by_key(|path| folder_of(path));
    let (mut build, mut scopes) = (Build::default(), BTreeMap::<&str, Variables>::new());
    for path in lists {
        let here = joined("/", folder_of(path));
        let mut variables = folders_around(path).find_map(|it| scopes.get(it)).cloned().unwrap_or_default();
        variables.entry("CMAKE_SOURCE_DIR".into()).or_insert(here.clone());
        variables.extend(
            ["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"].map(|it| (it.into(), here.clone())),
        );
        let mut reader = Reader { path, files, variables, build: &mut build };
        reader.read(&decode(&sources.read(path).unwrap_or_default()));
        scopes.insert(folder_of(path), reader.variables);
    }
    for link in build.targets.iter_mut().flat_map(|target| &mut target.links) {
        build.aliases.get(link).into_iter().for_each(|name| link.clone_from(name));
    }
    build
}

impl Build {
    pub fn include_folders(&self) -> impl Iterator<Item = &String> {
        self.targets.iter().flat_map(|target| &target.folders).chain(&self.folders)
    }
}

impl Reader<'_> {
    fn read(&mut self, text: &str) {
        let (lines, mut tokens) =
            (Lines::new(text), TOKEN.find_iter(text).filter(|it| !it.as_str().starts_with('#')));
        let mut skipped = 0;
        while let Some(command) = tokens.next() {
            let mut depth = 0;
            let inside = tokens.by_ref().take_while(|it| {
                depth += i32::from(it.as_str() == "(") - i32::from(it.as_str() == ")");
                depth > 0
            });
            let written = Vec::from_iter(inside.skip(1));
            match &*command.as_str().to_ascii_lowercase() {
                "function" | "macro" | "foreach" => skipped += 1,
                "endfunction" | "endmacro" | "endforeach" => skipped -= 1,
                name if skipped <= 0 && !written.is_empty() => {
                    let values = Vec::from_iter(written.iter().map(|it| self.value(it.as_str())));
                    let words = values.iter().flat_map(|it| it.split(';')).filter(|it| !it.is_empty());
                    self.carry_out(name, &Vec::from_iter(words), lines.place(written[0].start()));
                }
                _ => {}
            }
        }
    }

    /// A variable that is not known becomes `?`, so that no path is made of the rest.
    fn value(&self, written: &str) -> String {
        let mut text = written.trim_matches('"').to_owned();
        // One variable may stand in the name of another.
        for _ in 0..2 {
            let mut room = MAX_VALUE_BYTES;
            let value = |found: &Captures<'_>| {
                let value =
                    self.variables.get(&found[1]).filter(|value| value.len() < room).map_or("?", |it| it);
                room = room.saturating_sub(value.len());
                value
            };
            text = VARIABLE.replace_all(&text, value).into_owned();
        }
        text.strip_prefix("$<BUILD_INTERFACE:")
            .and_then(|it| it.strip_suffix('>'))
            .unwrap_or(&text)
            .to_owned()
    }

    fn local(&self, word: &str) -> String {
        joined(folder_of(self.path), word).trim_start_matches('/').to_owned()
    }

    fn carry_out(&mut self, command: &str, words: &[&str], (line, col): (u32, u32)) {
        let Some((&first, rest)) = words.split_first() else { return };
        let paths = Vec::from_iter(rest.iter().map(|word| self.local(word)));
        let target = self.build.targets.iter().position(|target| target.name == first);
        match (command, first, rest) {
            ("project", ..) => {
                let here = joined("/", folder_of(self.path));
                self.variables.insert("PROJECT_NAME".into(), first.to_owned());
                self.variables
                    .extend(["PROJECT", first].map(|it| (format!("{it}_SOURCE_DIR"), here.clone())));
                self.build.project.get_or_insert(first.to_owned());
            }
            ("set", ..) => {
                let values =
                    rest.split(|word| matches!(*word, "CACHE" | "PARENT_SCOPE")).next().unwrap_or_default();
                self.variables.insert(first.to_owned(), values.join(";"));
            }
            ("list", "APPEND" | "PREPEND", [name, values @ ..]) => self.append(name, &values.join(";")),
            ("file", "GLOB" | "GLOB_RECURSE", [name, patterns @ ..]) => {
                let found = self.glob(patterns, first == "GLOB_RECURSE");
                self.variables.insert((*name).to_owned(), found);
            }
            ("aux_source_directory", _, [name]) => {
                self.append(name, &self.glob(&[&format!("{first}/*.c*")], false))
            }
            ("include_directories", ..) => {
                let first = self.local(first);
                self.build.folders.extend(paths.into_iter().chain([first]));
            }
            ("add_library" | "add_executable", _, ["ALIAS", name]) => {
                self.build.aliases.insert(first.to_owned(), (*name).to_owned());
            }
            ("add_library" | "add_executable", ..) if target.is_none() && !first.contains('?') => {
                let kind = if command == "add_library" { TargetKind::Library } else { TargetKind::Program };
                let (name, place) = (first.to_owned(), (self.path.to_owned(), line, col));
                self.build.targets.push(Declared {
                    name,
                    kind,
                    place,
                    files: paths,
                    folders: Vec::new(),
                    links: Vec::new(),
                });
            }
            _ if let Some(target) = target.map(|at| &mut self.build.targets[at]) => match command {
                "add_library" | "add_executable" | "target_sources" => target.files.extend(paths),
                "target_include_directories" => target.folders.extend(paths),
                "target_link_libraries" => target.links.extend(rest.iter().map(|&word| word.to_owned())),
                _ => {}
            },
            _ => {}
        }
    }

    fn append(&mut self, name: &str, values: &str) {
        self.variables.entry(name.to_owned()).or_default().extend([";", values]);
    }

    fn glob(&self, patterns: &[&str], is_recursive: bool) -> String {
        let globs = patterns.iter().filter_map(|pattern| {
            let pattern = self.local(pattern);
            let deep = joined(folder_of(&pattern), &format!("**/{}", name_of(&pattern)));
            GlobBuilder::new(if is_recursive { &deep } else { &pattern }).literal_separator(true).build().ok()
        });
        let globs = Vec::from_iter(globs.map(|glob| glob.compile_matcher()));
        let found = self.files.iter().filter(|file| globs.iter().any(|glob| glob.is_match(&file.path)));
        found.map(|file| format!("/{};", file.path)).collect()
    }
}
