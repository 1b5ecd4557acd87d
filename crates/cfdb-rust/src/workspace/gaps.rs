//! The code that was not understood, and the files that no target reaches.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::language::Packaging;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Node, key};
use cfdb_extract::Ordinals;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Rust;
use crate::cache;
use crate::emit::file_id;
use crate::jobs::Done;
use crate::model::lookups::digest;
use crate::model::{PlacedGap, UnitId, World};
use crate::names::Names;
use crate::syntax::{Name, Region};
use crate::units::Outline;

const TEST_FOLDERS: [&str; 6] = ["tests", "test", "benches", "fixtures", "testdata", "test_data"];

/// `is_read` tells the files that some target is made of.
pub(super) fn add(
    facts: &mut Facts,
    names: &Names<'_>,
    done: &[(UnitId, Done)],
    is_read: impl Fn(&str) -> bool,
) {
    let world = names.world;
    let outlines = Vec::from_iter(world.members().map(|unit| names.units.outline(world, unit)));
    let in_bodies = done.iter().flat_map(|(_, done)| &done.findings.gaps);
    let mut gaps =
        Vec::from_iter(in_bodies.chain(outlines.iter().flat_map(|outline| &outline.gaps)).cloned());
    let unreached = world.files.sources.found().iter().filter(|it| it.ends_with(".rs") && !is_read(it));
    gaps.extend(unreached_files(names, &Vec::from_iter(unreached)));
    gaps.sort();
    gaps.dedup_by(|later, first| {
        let is_same = (&later.path, later.line, later.col, &later.kind)
            == (&first.path, first.line, first.col, &first.kind);
        if is_same {
            first.names.append(&mut later.names);
            first.end_line = first.end_line.max(later.end_line);
            first.is_test &= later.is_test;
        }
        is_same
    });
    let (meanings, mut ordinals) = (Meanings::of(&outlines), Ordinals::default());
    for mut gap in gaps {
        meanings.add_to(&mut gap.names, gap.kind != "unexpanded_macro");
        let id = ordinals.next(file_id(&gap.path), &["gap", &gap.kind]);
        let node = gap_node(id, &gap.kind, &gap.message, &gap.package).at(&gap.path, gap.line, gap.col);
        let node = node.and(key::END_LINE, gap.end_line).and(key::NAMES, Vec::from_iter(gap.names));
        facts.add(node.and(key::IS_TEST, gap.is_test).and(key::MODULE_QPATH, gap.module));
        if is_read(&gap.path) {
            facts.link(id, E::IN_FILE, file_id(&gap.path));
        }
    }
}

pub(super) fn gap_node(id: Id, kind: &str, message: &str, package: &str) -> Node {
    let node = Node::new(Label::GAP, id).and(key::KIND, kind).and(key::MESSAGE, message);
    node.and(key::IS_BLOCKING, is_blocking(kind)).and(key::CRATE, package).and(key::LANGUAGE, "rust")
}

/// Nothing is broken where a macro is not expanded, a build writes code, or no target has a file.
fn is_blocking(kind: &str) -> bool {
    !matches!(kind, "unexpanded_macro" | "generated_file" | "quoted_code" | "skipped_file")
}

/// They are read again only if one of them has changed, or a manifest.
fn unreached_files(names: &Names<'_>, paths: &[&String]) -> Vec<PlacedGap> {
    let (world, sources) = (names.world, names.world.files.sources);
    let manifests = sources.found().iter().filter(|path| path.ends_with("Cargo.toml"));
    let inputs = paths.iter().copied().chain(manifests).map(|path| (path, sources.hash(path)));
    let key = digest((world.graph, Vec::from_iter(inputs)));
    let holds = |(kept, _): &(u64, Vec<PlacedGap>)| *kept == key;
    let (version, kept) = cache::find(&names.units.own, &format!("{}.unreached", cache::WORKSPACE), holds);
    let read = || {
        let kept = (key, paths.par_iter().filter_map(|path| unreached_file(world, path)).collect());
        version.store(&kept);
        kept
    };
    kept.unwrap_or_else(read).1
}

/// None for a file that `cargo vendor` has copied.
fn unreached_file(world: &World<'_>, path: &str) -> Option<PlacedGap> {
    let (sources, file) = (world.files.sources, Utf8Path::new(path));
    let has_manifest = |folder: &&Utf8Path| {
        sources.found().binary_search(&sources.relative(folder.join("Cargo.toml"))).is_ok()
    };
    let manifest =
        file.ancestors().skip(1).find(has_manifest).map(|it| sources.root().join(it).join("Cargo.toml"));
    let package = world.packages.iter().filter(|package| Some(&package.manifest) == manifest.as_ref());
    let package = package.max_by_key(|package| package.is_member);
    if package.is_some_and(|package| !package.is_local) {
        return None;
    }
    let region = Region::of_file(&sources.read(path).unwrap_or_default());
    let message = match package {
        Some(package) if package.is_member => "no target of its package reaches this file",
        Some(_) => "only the declarations of a path dependency are read",
        None => "this file is in no member of the workspace",
    };
    let named_in_manifest = || Rust.package_name(&sources.read(manifest.as_ref()?).ok()?);
    Some(PlacedGap {
        path: path.to_owned(),
        line: 1,
        col: 1,
        kind: "skipped_file".to_owned(),
        is_remainder: false,
        is_test: file.iter().any(|folder| TEST_FOLDERS.contains(&folder)),
        message: message.to_owned(),
        package: package.map(|package| package.name.clone()).or_else(named_in_manifest).unwrap_or_default(),
        module: String::new(),
        end_line: region.end_line,
        names: region.names.into_iter().collect(),
    })
}

/// The names that the workspace lets stand for others.
#[derive(Default)]
struct Meanings<'a> {
    /// From the alias of an import to the name that it imports.
    originals: FxHashMap<&'a str, Vec<&'a Name>>,
    /// From the name of a macro to the words of its rules.
    rules: FxHashMap<&'a str, Vec<&'a Name>>,
}

impl<'a> Meanings<'a> {
    fn of(outlines: &[&'a Outline]) -> Self {
        let mut meanings = Self::default();
        for (alias, original) in outlines.iter().flat_map(|outline| &outline.aliases) {
            meanings.originals.entry(alias).or_default().push(original);
        }
        for (name, words) in outlines.iter().flat_map(|outline| &outline.macro_words) {
            meanings.rules.entry(name).or_default().extend(words);
        }
        meanings
    }

    /// Where macro calls were not even looked for, `with_rules` adds what they could put there.
    fn add_to(&self, names: &mut BTreeSet<String>, with_rules: bool) {
        let meant = |name: &str| {
            self.originals.get(name).into_iter().chain(self.rules.get(name).filter(|_| with_rules)).flatten()
        };
        let mut pending: Vec<&&Name> = names.iter().flat_map(|name| meant(name)).collect();
        while let Some(&name) = pending.pop() {
            if !names.contains(name.as_str()) {
                names.insert(name.to_string());
                pending.extend(meant(name));
            }
        }
    }
}
