//! Reads the files, and says of what sort each is.

use std::collections::BTreeSet;

use cfdb_core::{Id, Sources};
use cfdb_extract::driver::FileId;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use rayon::prelude::*;

use super::paths::{extension_of, folders_around, is_absolute, joined, name_of, stem_of};
use super::{Dialect, EXTENSIONS, Project, SourceFile};
use crate::preprocess::{Directives, IncludeNames};
use crate::standard;

const MAX_MEGABYTES: usize = 32;
const UNITS: [&str; 6] = ["c", "cc", "cpp", "cxx", "c++", "C"];

pub(super) fn read(sources: &Sources, paths: &[String]) -> Vec<SourceFile> {
    let own = BTreeSet::from_iter(paths.iter().filter(|path| language_of(path).is_some()));
    Vec::from_iter(own).par_iter().map(|path| SourceFile::read(sources, path)).collect()
}

/// Adds what is included and has an extension that does not tell its language, such as `.inc`, or none.
pub(super) fn add_included(sources: &Sources, include_folders: &[&str], files: &mut Vec<SourceFile>) {
    let (mut tried, mut next) = (BTreeSet::new(), 0);
    while next < files.len() {
        let names = IncludeNames::new(files.iter().map(|file| &file.directives).collect());
        let mut wanted = BTreeSet::new();
        for file in &files[next..] {
            let names = names.of(&file.directives, &file.path).into_iter().map(|it| it.name);
            for name in names.filter(|name| language_of(name).is_none() && !standard::is_header(name)) {
                let near = folders_around(&file.path)
                    .flat_map(|it| ["", "include", "src"].map(|sub| joined(it, sub)));
                let folders = near.chain(include_folders.iter().map(|&it| it.to_owned()));
                wanted.extend(folders.map(|folder| joined(&folder, &name)));
            }
        }
        next = files.len();
        let is_inside = |path: &String| !is_absolute(path) && !path.starts_with("..");
        for path in wanted.into_iter().filter(|path| is_inside(path) && tried.insert(path.clone())) {
            // A program may lie beside its source, under the name of a header without an extension.
            if sources.read(&path).is_ok_and(|bytes| !bytes.contains(&0) && !bytes.starts_with(b"#!")) {
                files.push(SourceFile::read(sources, &path));
            }
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
}

/// Settles what depends on the includes.
pub(super) fn classify(project: &mut Project<'_>) {
    for file in &mut project.files {
        file.is_test |=
            !file.is_header && file.includes.iter().any(|include| is_test_framework(&include.name));
    }
    list_includers(project);
    settle_dialects(project);
    for id in project.file_ids() {
        let compiled =
            project.hosts(id).into_iter().map(|host| project.file(host).flags).find(|&flags| flags > 0);
        if let Some(flags) = compiled.filter(|_| project.file(id).flags == 0) {
            project.files[id.index()].flags = flags;
        }
    }
}

/// Puts first the includer that a header is most likely written for.
fn list_includers(project: &mut Project<'_>) {
    let mut all = vec![Vec::new(); project.files.len()];
    for (id, file) in project.file_ids().zip(&project.files) {
        for include in file.includes.iter().filter(|include| !include.is_pasted) {
            include.file.iter().for_each(|included| all[included.index()].push((id, include.directive)));
        }
    }
    for (at, mut includers) in all.into_iter().enumerate() {
        let stem = stem_of(&project.files[at].path);
        includers.sort_by_cached_key(|(id, _)| {
            let includer = project.file(*id);
            (includer.is_test, stem_of(&includer.path) != stem, includer.is_header)
        });
        project.files[at].includers = includers;
    }
}

/// A header whose extension fits both is C if a file of C includes it, and C++ if it looks so or only C++ does.
fn settle_dialects(project: &mut Project<'_>) {
    let is_open = |file: &SourceFile| {
        file.is_header && !matches!(extension_of(&file.path), "hh" | "hpp" | "hxx" | "h++")
    };
    let is_cpp = |id: FileId| {
        let file = project.file(id);
        if is_open(file) { file.directives.looks_like_cpp } else { file.dialect == Dialect::Cpp }
    };
    let units_of_c = project.file_ids().filter(|&id| !project.file(id).is_header && !is_cpp(id));
    let of_c = project.reach(Vec::from_iter(units_of_c).into_iter(), is_cpp);
    let is_c_unit = |id: FileId| !project.file(id).is_header && !is_cpp(id);
    let of_cpp =
        project.reach(Vec::from_iter(project.file_ids().filter(|&id| is_cpp(id))).into_iter(), is_c_unit);
    if of_c.is_empty() && !of_cpp.is_empty() {
        project.files.iter_mut().for_each(|file| file.dialect = Dialect::Cpp);
    }
    of_cpp.iter().for_each(|id| project.files[id.index()].dialect = Dialect::Cpp);
    of_c.iter().for_each(|id| project.files[id.index()].dialect = Dialect::C);
}

impl SourceFile {
    fn read(sources: &Sources, path: &str) -> Self {
        let text = match sources.read(path) {
            Ok(bytes) if bytes.len() > MAX_MEGABYTES << 20 => {
                Err(format!("the file is over {MAX_MEGABYTES} MB"))
            }
            Ok(bytes) => Ok(decode(&bytes)),
            Err(error) => Err(format!("the file cannot be read: {error}")),
        };
        let (unreadable, text) = (text.as_ref().err().cloned(), text.unwrap_or_default());
        Self {
            path: path.to_owned(),
            dialect: if language_of(path) == Some("cpp") { Dialect::Cpp } else { Dialect::C },
            is_header: !UNITS.contains(&extension_of(path)),
            is_fragment: false,
            is_test: is_test_path(path),
            target: 0,
            includes: Vec::new(),
            includers: Vec::new(),
            hash: Id::of(&[&sources.hash(path)]),
            directives: Directives::of(&text),
            flags: 0,
            unreadable,
            text,
        }
    }
}

/// By its byte order mark; without one, UTF-8 if it is valid, and else Latin-1. Each line ends in `\n` afterwards.
pub(super) fn decode(bytes: &[u8]) -> String {
    let is_utf8 = Encoding::utf8_valid_up_to(bytes) == bytes.len();
    let (text, ..) = if is_utf8 { UTF_8 } else { WINDOWS_1252 }.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

fn language_of(path: &str) -> Option<&'static str> {
    EXTENSIONS.iter().find(|(extension, _)| *extension == extension_of(path)).map(|(_, language)| *language)
}

fn is_test_path(path: &str) -> bool {
    let is_test =
        |word: &str| ["test", "tests", "unittest", "unittests"].contains(&&*word.to_ascii_lowercase());
    let (stem, mut folders) = (stem_of(path), path.split('/').rev().skip(1));
    let words = || stem.split(['_', '-']);
    folders.any(|folder| is_test(folder) || folder == "testsuite")
        || words().next().is_some_and(is_test)
        || words().next_back().is_some_and(is_test)
        || stem.ends_with("Test")
        || stem.ends_with("Tests")
        || name_of(path).contains(".test.")
}

fn is_test_framework(include: &str) -> bool {
    ["gtest.h", "gmock.h", "catch.hpp", "catch_amalgamated.hpp", "cmocka.h"].contains(&name_of(include))
        || ["catch2/", "boost/test/", "criterion/", "CUnit/"].iter().any(|start| include.starts_with(start))
}
