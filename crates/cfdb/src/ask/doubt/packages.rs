//! Which language each fact is in, and which packages code can use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfdb_core::{EdgeLabel, Facts, Id, Label, Layer, Node, Result, key};

use crate::snapshot::Snapshot;
use crate::workspace::languages;

pub(super) struct Packages {
    pub crates: Arc<Facts>,
    families_of_files: BTreeMap<String, String>,
    blank_files: BTreeSet<String>,
    /// The files whose facts come from an index, although their language has an extractor. What that language
    /// rules out, it rules out by facts that these lack, so they count as being in an unknown one.
    indexed_files: BTreeSet<String>,
    families_of_packages: BTreeMap<String, String>,
    /// By family and name, the packages that each one of the workspace depends on, directly or not.
    dependencies: BTreeMap<(String, String), BTreeSet<String>>,
    /// The outside packages whose every dependent is known.
    traced: BTreeSet<String>,
}

impl Packages {
    pub fn read(snapshot: &Snapshot<'_>) -> Result<Self> {
        let crates = snapshot.nodes(Label::CRATE)?;
        let family = |node: &Node| languages::family(node.get(key::LANGUAGE)).to_owned();
        let files = snapshot.nodes(Label::FILE)?;
        let by_id = crates.by_id();
        let mut direct = BTreeMap::<Id, Vec<(Id, bool)>>::new();
        for label in [EdgeLabel::DEPENDS_ON, EdgeLabel::DEV_DEPENDS_ON, EdgeLabel::BUILD_DEPENDS_ON] {
            for edge in &snapshot.edges(Layer::Base, label)?.edges {
                direct.entry(edge.src).or_default().push((edge.dst, label == EdgeLabel::DEPENDS_ON));
            }
        }
        let mut dependencies = BTreeMap::<_, BTreeSet<String>>::new();
        for package in crates.nodes.iter().filter(|package| !package.get(key::IS_EXTERN)) {
            let (mut seen, mut pending) = (BTreeSet::from([package.id]), vec![package.id]);
            while let Some(next) = pending.pop() {
                // What a dependency needs only for its own tests or build is not passed on.
                let edges = direct.get(&next).into_iter().flatten();
                let edges = edges.filter(|(_, is_ordinary)| *is_ordinary || next == package.id);
                pending.extend(edges.map(|(id, _)| *id).filter(|id| seen.insert(*id)));
            }
            let names = seen.iter().filter_map(|id| by_id.get(id)).map(|it| it.get(key::NAME).to_owned());
            let names = names.chain(package.get(key::ALL_DEPENDENCIES).iter().cloned());
            dependencies
                .entry((family(package), package.get(key::NAME).to_owned()))
                .or_default()
                .extend(names);
        }
        let is_whole = snapshot.manifest.gaps.iter().all(|gap| gap.kind != "missing_dependency");
        let traced = crates.nodes.iter().filter(|_| is_whole).flat_map(|it| it.get(key::ALL_DEPENDENCIES));
        Ok(Self {
            families_of_files: files
                .nodes
                .iter()
                .map(|file| (file.get(key::PATH).to_owned(), family(file)))
                .collect(),
            families_of_packages: crates
                .nodes
                .iter()
                .map(|it| (it.get(key::NAME).to_owned(), family(it)))
                .collect(),
            blank_files: files
                .nodes
                .iter()
                .filter(|it| it.get(key::LOC) == 0)
                .map(|it| it.get(key::PATH).to_owned())
                .collect(),
            indexed_files: files
                .nodes
                .iter()
                .filter(|it| super::indexed::is_indexed(it) && languages::ALL.of_node(it).spec().is_read())
                .map(|it| it.get(key::PATH).to_owned())
                .collect(),
            dependencies,
            traced: traced.cloned().collect(),
            crates,
        })
    }

    /// Empty if it is not known.
    pub fn family<'a>(&'a self, node: &'a Node) -> &'a str {
        if !self.indexed_files.is_empty() && self.indexed_files.contains(node.get(key::FILE)) {
            return "";
        }
        let own = Some(languages::family(node.get(key::LANGUAGE)));
        let of_file = || self.families_of_files.get(node.get(key::FILE)).map(String::as_str);
        let known = |family: &&str| !family.is_empty();
        (own.filter(known))
            .or_else(|| of_file().filter(known))
            .or_else(|| languages::family_of_file(node.get(key::FILE)))
            .or_else(|| self.families_of_packages.get(node.get(key::CRATE)).map(String::as_str))
            .unwrap_or_default()
    }

    /// A file of which only the words are known may be a node, but has no lines.
    pub fn is_read(&self, file: &str) -> bool {
        self.families_of_files.contains_key(file) && !self.blank_files.contains(file)
    }

    pub fn is_own(&self, family: &str, package: &str) -> bool {
        self.dependencies.contains_key(&(family.to_owned(), package.to_owned()))
    }

    pub fn is_dependency(&self, family: &str, package: &str) -> bool {
        let is_named = |dependencies: &BTreeSet<String>| dependencies.contains(package);
        languages::named(family).spec().reads_dependencies
            && !self.is_own(family, package)
            && self.dependencies.values().any(is_named)
    }

    /// Whether the manifests lead from one package to another, or do not say.
    pub fn may_depend(&self, family: &str, from: &str, on: &str) -> bool {
        from == on
            || self.dependencies.get(&(family.to_owned(), from.to_owned())).is_none_or(|dependencies| {
                dependencies.contains(on) || !(self.traced.contains(on) || self.is_own(family, on))
            })
    }

    /// The outside packages that the workspace depends on, directly or not.
    pub fn traced(&self) -> impl Iterator<Item = &str> {
        self.traced.iter().map(String::as_str)
    }
}
