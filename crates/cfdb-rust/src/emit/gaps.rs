//! The code that was not understood, and the files that no target reaches.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use camino::Utf8Path;
use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};
use serde::{Deserialize, Serialize};

use super::containers::file_id;
use super::{Emitter, Ordinals};
use crate::model::{DefId, DefKind, Gap, World};
use crate::syntax::{Region, Token, attrs};

const TEST_FOLDERS: [&str; 6] = ["tests", "test", "benches", "fixtures", "testdata", "test_data"];

/// A gap that holds on to nothing of this run, so that it can be stored. Of those at one place, the least wins.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct PlacedGap {
    path: String,
    line: u32,
    col: u32,
    kind: String,
    is_remainder: bool,
    is_test: bool,
    message: String,
    package: String,
    module: String,
    end_line: u32,
    names: BTreeSet<String>,
}

impl PlacedGap {
    pub fn is_blocking(&self) -> bool {
        is_blocking(&self.kind)
    }
}

impl Emitter<'_> {
    /// Notes a gap in the code of `module`, unless it knows its own.
    pub(super) fn note_gap(&mut self, module: DefId, gap: Gap) {
        let (world, unit) = (self.world, module.unit);
        let module = self.types.resolver.named_module(gap.module.unwrap_or(module));
        let manifest =
            || world.info(unit).package.map(|at| world.files.sources.relative(&world.packages[at].manifest));
        let (path, line, col) = match gap.place.file {
            0 => (manifest().unwrap_or_default(), 1, 1),
            file => (world.files.path(file).to_string(), gap.place.line, gap.place.col),
        };
        let starts_above = (1..line).contains(&gap.region.line);
        let message =
            if starts_above { format!("{} (at {path}:{line}:{col})", gap.message) } else { gap.message };
        let placed = PlacedGap {
            path,
            line: if starts_above { gap.region.line } else { line },
            col: if starts_above { 1 } else { col },
            kind: gap.kind.to_owned(),
            is_remainder: gap.is_remainder,
            is_test: gap.is_test || gap.place.is_test,
            message,
            package: world.package_name(unit).to_owned(),
            module: self.qname(module).to_string(),
            end_line: line.max(gap.region.end_line),
            names: gap.region.names.into_iter().collect(),
        };
        self.out.gaps.push(placed);
    }

    /// For the attributes of a module or an import.
    pub(super) fn note_unread_attributes(&mut self, id: DefId, tokens: &[Token], range: Range<usize>) {
        for meta in attrs::active(tokens, range) {
            self.note_gap(self.world.module(id), Gap::attribute(&meta, self.world.def(id).cfg.is_test));
        }
    }

    /// `is_read` tells the files that some target is made of.
    pub(super) fn gaps(&mut self, is_read: impl Fn(&str) -> bool) {
        let mut gaps = std::mem::take(&mut self.out.gaps);
        let unreached =
            self.world.files.sources.found().iter().filter(|it| it.ends_with(".rs") && !is_read(it));
        gaps.extend(unreached.filter_map(|path| unreached_file(self.world, path)));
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
        let (meanings, mut ordinals) = (Meanings::of(self.world), Ordinals::default());
        for mut gap in gaps {
            meanings.add_to(&mut gap.names, gap.kind != "unexpanded_macro");
            let id = ordinals.next(file_id(&gap.path), &["gap", &gap.kind]);
            let node = gap_node(id, &gap.kind, &gap.message, &gap.package).at(&gap.path, gap.line, gap.col);
            let node = node.and(key::END_LINE, gap.end_line).and(key::NAMES, Vec::from_iter(gap.names));
            self.out.facts.add(node.and(key::IS_TEST, gap.is_test).and(key::MODULE_QPATH, gap.module));
            if is_read(&gap.path) {
                self.out.facts.link(id, E::IN_FILE, file_id(&gap.path));
            }
        }
    }
}

pub(super) fn gap_node(id: Id, kind: &str, message: &str, package: &str) -> Node {
    let node = Node::new(Label::GAP, id).and(key::KIND, kind).and(key::MESSAGE, message);
    node.and(key::IS_BLOCKING, is_blocking(kind)).and(key::CRATE, package).and(key::LANGUAGE, "rust")
}

/// Nothing is broken where a macro is not expanded, a build writes code, or no target has a file.
fn is_blocking(kind: &str) -> bool {
    !matches!(kind, "unexpanded_macro" | "generated_file" | "skipped_file")
}

/// None for a file of a vendored dependency.
fn unreached_file(world: &World<'_>, path: &str) -> Option<PlacedGap> {
    let (sources, file) = (world.files.sources, Utf8Path::new(path));
    let has_manifest = |folder: &&Utf8Path| {
        sources.found().binary_search(&sources.relative(folder.join("Cargo.toml"))).is_ok()
    };
    let manifest =
        file.ancestors().skip(1).find(has_manifest).map(|it| sources.root().join(it).join("Cargo.toml"));
    let package = world.packages.iter().find(|package| Some(&package.manifest) == manifest.as_ref());
    if package.is_some_and(|package| !package.is_local) {
        return None;
    }
    let region = Region::of_file(&sources.read(path).unwrap_or_default());
    let message = match package {
        Some(package) if package.is_member => "no target of its package reaches this file",
        Some(_) => "only the declarations of a path dependency are read",
        None => "this file is in no member of the workspace",
    };
    let named_in_manifest = || {
        let manifest: toml::Table = toml::from_slice(&sources.read(manifest.as_ref()?).ok()?).ok()?;
        Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
    };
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
    originals: BTreeMap<&'a str, BTreeSet<&'a str>>,
    /// From the name of a macro to the words of its rules.
    rules: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Meanings<'a> {
    fn of(world: &'a World<'_>) -> Self {
        let mut meanings = Self::default();
        for (_, def) in world.members().flat_map(|unit| world.defs(unit)) {
            match (def.kind, def.signature.paths.first()) {
                (DefKind::Import | DefKind::ExternCrate, Some(path))
                    if def.name != path.name() && def.name != "_" =>
                {
                    meanings.originals.entry(&def.name).or_default().insert(path.name());
                }
                (DefKind::Macro, _) => {
                    let words =
                        def.signature.rules.iter().filter(|token| token.is_ident() && !token.is("crate"));
                    meanings.rules.entry(&def.name).or_default().extend(words.map(|token| &*token.text));
                }
                _ => {}
            }
        }
        meanings
    }

    /// Where macro calls were not even looked for, `with_rules` adds what they could put there.
    fn add_to(&self, names: &mut BTreeSet<String>, with_rules: bool) {
        let meant = |name: &str| {
            self.originals.get(name).into_iter().chain(self.rules.get(name).filter(|_| with_rules)).flatten()
        };
        let mut pending: Vec<&&str> = names.iter().flat_map(|name| meant(name)).collect();
        while let Some(&name) = pending.pop() {
            if names.insert(name.to_owned()) {
                pending.extend(meant(name));
            }
        }
    }
}
