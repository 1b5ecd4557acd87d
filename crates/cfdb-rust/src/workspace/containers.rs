//! Crates, files and comments.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Node, key};
use cfdb_extract::Ordinals;

use super::gaps::{self, gap_node};
use crate::cargo::{Package, Role};
use crate::emit::{Span, crate_id, file_id};
use crate::jobs::Done;
use crate::model::files::UsedFile;
use crate::model::{UnitId, World};
use crate::names::Names;

/// A file, however many targets are made of it.
struct Used<'a> {
    file: &'a UsedFile,
    unit: UnitId,
    is_test: bool,
}

/// The members' crates, files and gaps; and the comments.
pub(super) fn facts(names: &Names<'_>, done: &[(UnitId, Done)]) -> (Facts, Facts) {
    let world = names.world;
    let in_bodies = done.iter().flat_map(|(unit, done)| done.findings.files.iter().map(|file| (*unit, file)));
    let modules = world
        .members()
        .flat_map(|unit| names.units.outline(world, unit).files.iter().map(move |file| (unit, file)));
    let mut included = Vec::from_iter(in_bodies.chain(modules));
    // A file that several packages share belongs to the one whose folder is nearest above it.
    included.sort_by_cached_key(|(unit, file)| {
        let package = world.info(*unit).package.map(|at| &world.packages[at]);
        let path = world.files.sources.root().join(&file.path);
        let depth = package
            .filter(|package| path.starts_with(package.folder()))
            .map(|package| package.folder().as_str().len());
        (Reverse(depth), world.package_name(*unit))
    });
    let mut files = BTreeMap::<&str, Used<'_>>::new();
    for (unit, file) in included {
        files.entry(&file.path).or_insert(Used { file, unit, is_test: true }).is_test &= file.is_test;
    }

    let mut spans = BTreeMap::<&str, Vec<&Span>>::new();
    for span in done.iter().flat_map(|(_, done)| &done.findings.spans) {
        spans.entry(&span.file).or_default().push(span);
    }
    let (mut facts, mut comments, mut lines) =
        (Facts::default(), Facts::default(), vec![0; world.packages.len()]);
    for (path, used) in &files {
        let package = world.info(used.unit).package;
        package.into_iter().for_each(|at| lines[at] += used.file.lines);
        let node = Node::new(Label::FILE, file_id(path))
            .and(key::PATH, *path)
            .and(key::CRATE, names.package(used.unit));
        let id = facts.add(
            node.and(key::IS_TEST, used.is_test).and(key::LOC, used.file.lines).and(key::LANGUAGE, "rust"),
        );
        facts.link(id, E::IN_CRATE, crate_id(world, package));
        add_comments(&mut comments, names, used, spans.get(*path).map_or(&[], Vec::as_slice));
    }
    gaps::add(&mut facts, names, done, |path| files.contains_key(path));
    for (at, package) in world.packages.iter().enumerate().filter(|(_, package)| package.is_member) {
        add_package(&mut facts, world, at, package, lines[at]);
    }
    (facts, comments)
}

fn add_comments(facts: &mut Facts, names: &Names<'_>, used: &Used<'_>, spans: &[&Span]) {
    let mut ordinals = Ordinals::default();
    for comment in &used.file.comments {
        let around = spans.iter().filter(|span| (span.first..=span.last).contains(&comment.target_line));
        let item =
            around.min_by_key(|span| (span.is_generated, span.last - span.first, span.is_test, span.id));
        let owner = item.map_or_else(|| file_id(&used.file.path), |item| item.id);
        let node = Node::new(Label::COMMENT, ordinals.next(owner, &["comment", &comment.text]))
            .at(&used.file.path, comment.line, comment.col)
            .and(key::CRATE, names.package(used.unit))
            .and(key::IS_TEST, used.is_test || item.is_some_and(|item| item.is_test));
        let id = facts.add(
            node.and(key::KIND, &comment.kind)
                .and(key::TEXT, &comment.text)
                .and(key::TARGET_LINE, comment.target_line),
        );
        item.into_iter().for_each(|item| facts.link(item.id, E::HAS_COMMENT, id));
    }
}

fn add_package(facts: &mut Facts, world: &World<'_>, at: usize, package: &Package, lines: u32) {
    let sources = world.files.sources;
    let (path, bytes) =
        (sources.relative(&package.manifest), sources.read(&package.manifest).unwrap_or_default());
    let (text, id) = (String::from_utf8_lossy(&bytes), crate_id(world, Some(at)));
    let manifest = Manifest::new(&text);
    let (line, col) = manifest.name();
    let node = Node::new(Label::CRATE, id)
        .at(&path, line, col)
        .and(key::NAME, &package.name)
        .and(key::VERSION, &package.version)
        .and(key::IS_VENDORED, package.is_vendored)
        .and(key::ALL_DEPENDENCIES, all_dependencies(world.packages, package));
    facts.add(
        node.and(key::IS_PUBLISHED, package.is_published).and(key::LOC, lines).and(key::LANGUAGE, "rust"),
    );

    let mut ordinals = Ordinals::default();
    for dependency in &package.dependencies {
        let (label, table) = match dependency.role {
            Role::Normal => (E::DEPENDS_ON, "dependencies"),
            Role::Dev => (E::DEV_DEPENDS_ON, "dev-dependencies"),
            Role::Build => (E::BUILD_DEPENDS_ON, "build-dependencies"),
        };
        let target =
            dependency.package.as_ref().map(|&other| crate_id(world, Some(other))).unwrap_or_else(|cause| {
                let name = &dependency.package_name;
                let (line, col) = manifest.dependency(table, dependency.manifest_key());
                let message = format!("the dependency `{name}` is unavailable: {cause}");
                let gap = gap_node(
                    ordinals.next(id, &["gap", name]),
                    "missing_dependency",
                    &message,
                    &package.name,
                );
                facts.add(
                    gap.at(&path, line, col)
                        .and(key::END_LINE, line)
                        .and(key::IS_TEST, dependency.role == Role::Dev),
                );
                // The manifest still says that it is depended on.
                let node = Node::new(Label::CRATE, Id::of(&["rust", "crate", name, "unavailable"]))
                    .and(key::NAME, name);
                facts.add(node.and(key::IS_EXTERN, true).and(key::LANGUAGE, "rust"))
            });
        facts.link(id, label, target);
    }
}

/// The names of a package's own dependencies, and of the ordinary ones of those, and so on.
fn all_dependencies(packages: &[Package], package: &Package) -> Vec<String> {
    let mut pending: Vec<usize> =
        package.dependencies.iter().filter_map(|it| it.package.clone().ok()).collect();
    let mut seen = std::collections::BTreeSet::new();
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            let ordinary = packages[next].dependencies.iter().filter(|it| it.role == Role::Normal);
            pending.extend(ordinary.filter_map(|it| it.package.as_ref().ok()));
        }
    }
    Vec::from_iter(std::collections::BTreeSet::from_iter(
        seen.into_iter().map(|at| packages[at].name.clone()),
    ))
}

/// Finds the line and column of things in a manifest; 1 and 1 for what is not there.
struct Manifest<'a> {
    text: &'a str,
    root: toml::de::DeTable<'a>,
}

impl<'a> Manifest<'a> {
    fn new(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        Self { text, root: toml::de::DeTable::parse(text).map(toml::Spanned::into_inner).unwrap_or_default() }
    }

    fn name(&self) -> (u32, u32) {
        self.place(
            self.root
                .get("package")
                .and_then(|package| package.get_ref().get("name"))
                .map(|name| name.span().start + 1),
        )
    }

    fn dependency(&self, table: &str, key: &str) -> (u32, u32) {
        let platforms = self.root.get("target").and_then(|target| target.get_ref().as_table());
        let platforms = platforms
            .into_iter()
            .flat_map(|all| all.values())
            .filter_map(|platform| platform.get_ref().as_table());
        let mut lists = std::iter::once(&self.root)
            .chain(platforms)
            .filter_map(|section| section.get(table)?.get_ref().as_table());
        self.place(lists.find_map(|list| Some(list.get_key_value(key)?.0.span().start)))
    }

    fn place(&self, offset: Option<usize>) -> (u32, u32) {
        let before = offset.and_then(|offset| self.text.get(..offset)).unwrap_or_default();
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() as u32 + 1, last_line.chars().count() as u32 + 1)
    }
}
