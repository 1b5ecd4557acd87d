//! Reads `compile_commands.json`, which may have been written on another machine.

use std::collections::BTreeMap;

use cfdb_core::Sources;
use cfdb_extract::driver::FileId;
use serde::Deserialize;

use super::files::decode;
use super::paths::{folder_of, is_absolute, joined, name_of, within};
use super::{Dialect, Project, SourceFile};
use crate::preprocess::Directives;

pub(super) const FILE: &str = "compile_commands.json";
/// Where builds write one. Git usually ignores these, so that they are not among the workspace's files.
const USUAL_FOLDERS: [&str; 6] = ["", "build", "builddir", "out", "cmake-build-debug", "cmake-build-release"];

/// What a command says of how to read a file.
pub struct Flags {
    /// The include folders, in order: relative if they are in the workspace, and else as the command has them.
    pub folders: Vec<String>,
    /// `-D` and `-U`, as directives.
    pub macros: Directives,
    /// The files that `-include` puts before the first line.
    pub forced: Vec<FileId>,
    /// `-D`, `-U` and `-std=`, as a compiler takes them.
    pub arguments: Vec<String>,
}

#[derive(Default)]
pub(super) struct Commands {
    /// By path. Of several commands for a file, the first counts.
    by_file: BTreeMap<String, (Options, String)>,
    problems: Vec<(String, String)>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Options {
    folders: Vec<String>,
    forced: Vec<String>,
    arguments: Vec<String>,
    dialect: Option<Dialect>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: String,
    file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
    #[serde(default)]
    output: String,
}

impl Commands {
    pub fn read(sources: &Sources, paths: &[String], files: &[SourceFile]) -> Self {
        let mut lists = Vec::from_iter(USUAL_FOLDERS.map(|folder| joined(folder, FILE)));
        let others =
            Vec::from_iter(paths.iter().filter(|it| name_of(it) == FILE && !lists.contains(it)).cloned());
        lists.extend(others);
        let mut commands = Self::default();
        for (path, bytes) in lists.iter().filter_map(|path| Some((path, sources.read(path).ok()?))) {
            match serde_json::from_str::<Vec<Entry>>(&decode(&bytes)) {
                Ok(entries) => commands.add(folder_of(path), entries, files),
                Err(error) => {
                    let message =
                        format!("this is no list of compile commands, so include paths are guessed: {error}");
                    commands.problems.push((path.clone(), message));
                }
            }
        }
        commands
    }

    /// The include folders in the workspace.
    pub fn folders(&self) -> Vec<&str> {
        let all = self.by_file.values().flat_map(|(options, _)| &options.folders).map(String::as_str);
        Vec::from_iter(std::collections::BTreeSet::from_iter(all.filter(|folder| !is_absolute(folder))))
    }

    /// Gives each file its flags, and returns the paths of their object files.
    pub fn apply(self, project: &mut Project<'_>) -> Vec<(FileId, String)> {
        let (mut numbers, mut outputs) = (BTreeMap::new(), Vec::new());
        project.flags = vec![Options::default().flags(project)];
        for (path, (options, output)) in self.by_file {
            let Some(id) = project.find(&path) else { continue };
            let dialect = options.dialect;
            let number = *numbers.entry(options).or_insert_with_key(|options| {
                project.flags.push(options.flags(project));
                project.flags.len() - 1
            });
            let file = &mut project.files[id.index()];
            (file.flags, file.dialect) = (number, dialect.unwrap_or(file.dialect));
            outputs.push((id, output));
        }
        project.problems = self.problems;
        outputs
    }

    fn add(&mut self, folder: &str, mut entries: Vec<Entry>, files: &[SourceFile]) {
        for entry in &mut entries {
            entry.directory = joined(folder, &entry.directory.replace('\\', "/"));
            entry.file = joined(&entry.directory, &entry.file.replace('\\', "/"));
        }
        let (root, here) = root_of(&entries, files);
        let local = |path: String| match within(&path, &root).filter(|_| is_absolute(&path)) {
            Some(rest) => joined(&here, rest.trim_start_matches('/')),
            None => path,
        };
        for entry in entries {
            let words = entry.words();
            let options =
                Options::parse(&words, |path| local(joined(&entry.directory, &path.replace('\\', "/"))));
            let output = words.iter().skip_while(|word| *word != "-o").nth(1).unwrap_or(&entry.output);
            self.by_file.entry(local(entry.file.clone())).or_insert((options, output.replace('\\', "/")));
        }
    }
}

/// The folder of the build's machine, and the folder of the workspace that is the same, by most of the files.
fn root_of(entries: &[Entry], files: &[SourceFile]) -> (String, String) {
    let mut by_name = BTreeMap::<&str, Vec<&str>>::new();
    files.iter().for_each(|file| by_name.entry(name_of(&file.path)).or_default().push(&file.path));
    let mut votes = BTreeMap::<(&str, &str), usize>::new();
    for entry in entries.iter().filter(|entry| is_absolute(&entry.file)) {
        for &path in by_name.get(name_of(&entry.file)).into_iter().flatten() {
            let (mut there, mut here) = (entry.file.as_str(), path);
            while !here.is_empty() && name_of(there) == name_of(here) {
                (there, here) = (folder_of(there), folder_of(here));
            }
            *votes.entry((there, here)).or_default() += 1;
        }
    }
    let best = votes
        .into_iter()
        .max_by_key(|&((there, here), votes)| (votes, here.is_empty(), std::cmp::Reverse(there.len())));
    best.map_or_else(
        || ("\0".to_owned(), String::new()),
        |((there, here), _)| (there.to_owned(), here.to_owned()),
    )
}

impl Entry {
    fn words(&self) -> Vec<String> {
        let command = self.command.as_deref().unwrap_or_default();
        let is_of_windows = is_absolute(&self.directory) && !self.directory.starts_with('/');
        // There a backslash escapes only a quote.
        let command =
            if is_of_windows { &command.replace('\\', "/").replace("/\"", "\\\"") } else { command };
        self.arguments.clone().or_else(|| shlex::split(command)).unwrap_or_default()
    }
}

impl Options {
    fn parse(words: &[String], local: impl Fn(&str) -> String) -> Self {
        const WITH_VALUE: [&str; 9] =
            ["-isystem", "-iquote", "-idirafter", "-include", "-FI", "-I", "-D", "-U", "-x"];
        let program =
            words.first().map_or(String::new(), |it| name_of(&it.replace('\\', "/")).to_lowercase());
        let is_microsoft = ["cl", "clang-cl"].contains(&program.trim_end_matches(".exe"));
        let mut options = Self { dialect: program.contains("++").then_some(Dialect::Cpp), ..Self::default() };
        let mut words = words.iter().skip(1);
        while let Some(word) = words.next() {
            let word = word
                .strip_prefix('/')
                .filter(|_| is_microsoft)
                .map_or(word.clone(), |rest| format!("-{rest}"));
            if word.starts_with("-std=") {
                options.arguments.push(word);
            } else if let Some((flag, value)) =
                WITH_VALUE.iter().find_map(|it| Some((*it, word.strip_prefix(it)?)))
            {
                let value = if value.is_empty() { words.next().map_or("", String::as_str) } else { value };
                match flag {
                    "-D" | "-U" => options.arguments.push(format!("{flag}{value}")),
                    "-x" if value.starts_with("c++") => options.dialect = Some(Dialect::Cpp),
                    "-x" => options.dialect = (value == "c").then_some(Dialect::C),
                    "-include" | "-FI" => options.forced.extend([local(value), value.to_owned()]),
                    _ => options.folders.push(local(value)),
                }
            }
        }
        options
    }

    fn flags(&self, project: &Project<'_>) -> Flags {
        let directive = |argument: &String| match argument.replace('\n', " ").split_at_checked(2)? {
            ("-D", definition) => {
                let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
                Some(format!("#define {name} {value}\n\n"))
            }
            ("-U", name) => Some(format!("#undef {name}\n\n")),
            _ => None,
        };
        let folders = || [""].into_iter().chain(self.folders.iter().map(String::as_str));
        let forced =
            self.forced.iter().filter_map(|path| folders().find_map(|it| project.find(&joined(it, path))));
        let mut forced = Vec::from_iter(forced);
        forced.dedup();
        Flags {
            folders: self.folders.clone(),
            macros: Directives::of(&String::from_iter(self.arguments.iter().filter_map(directive))),
            forced,
            arguments: self.arguments.clone(),
        }
    }
}
