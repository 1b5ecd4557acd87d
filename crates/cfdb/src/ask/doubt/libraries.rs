//! The packages outside the workspace that a query's targets could be in, and what those are known to hold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use cfdb_core::language::Notation;
use cfdb_core::paths::Entry;
use cfdb_core::{Label, Node, Result, key};
use cfdb_store::outline::{Known, Outline, Pattern, Variable};
use rustc_hash::FxHashSet;

use super::World;
use super::knowledge::{admits, targets, unread_paths};
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, Language};

/// A query that could mean more libraries than this is not about any of them, so none is read for it.
const MOST_INDEXED: usize = 12;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Library {
    pub family: String,
    pub package: String,
    /// The first segment of its qnames.
    pub root: String,
    /// The workspace declares or imports it.
    pub is_present: bool,
}

/// What a library holds, by name.
pub(super) type Listing = BTreeMap<String, Vec<Entry>>;

/// The listings that have been read, by root.
#[derive(Default)]
pub(super) struct Listings(Mutex<BTreeMap<String, Option<Arc<Listing>>>>);

/// The words of a query that may be the roots of its targets, for use before any fact is known.
pub(crate) fn guess_roots(outline: &Outline) -> BTreeSet<String> {
    let mut roots = BTreeSet::new();
    for pattern in &outline.patterns {
        for variable in pattern.nodes.keys() {
            let tests = ["qname", "module_qpath"].into_iter().flat_map(|name| pattern.tests(*variable, name));
            let beginnings = tests.flat_map(|test| test.beginnings());
            roots.extend(beginnings.filter_map(|(text, _)| Some(text.split_once("::")?.0.to_owned())));
        }
        roots.extend(unread_paths(pattern).filter_map(|path| Some(path.split_once("::")?.0.to_owned())));
        for variable in targets(pattern) {
            roots.extend(pattern.tests(variable, "crate").iter().map(|test| test.value.replace('-', "_")));
        }
    }
    roots
}

/// Those of a snapshot's roots that a query singles out.
pub(crate) fn roots_to_index(outline: &Outline, snapshot: &Snapshot<'_>) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for pattern in &outline.patterns {
        for variable in targets(pattern) {
            let is_admitted = |root: &&String| {
                let packages = Vec::from_iter(BTreeSet::from([root.replace('_', "-"), (*root).clone()]));
                admits_under(pattern, variable, &format!("{root}::"), Known::OneOf(&packages))
            };
            let admitted: Vec<&String> = snapshot.manifest.roots.iter().filter(is_admitted).collect();
            if admitted.len() <= MOST_INDEXED && admitted.len() < snapshot.manifest.roots.len() {
                found.extend(admitted.into_iter().cloned());
            }
        }
    }
    found
}

impl Library {
    /// Every library of the workspace, and those that it lacks but the variable's conditions name.
    pub fn all(world: &World<'_>, pattern: &Pattern, variable: Variable) -> Vec<Self> {
        let mut all = Self::present(world);
        let families: BTreeSet<String> = all.iter().map(|library| library.family.clone()).collect();
        for family in families {
            let language = languages::named(&family);
            let qnames =
                ["qname", "paths", "module_qpath"].into_iter().flat_map(|it| pattern.tests(variable, it));
            let beginnings = qnames.flat_map(|test| test.beginnings());
            let roots = beginnings.filter_map(|(text, _)| language.root_of(&text).map(str::to_owned));
            let packages = pattern.tests(variable, "crate").into_iter().flat_map(|test| test.beginnings());
            for package in roots.chain(packages.map(|(text, _)| text)).filter(|name| !name.is_empty()) {
                let root = language.root_of_package(&package);
                let is_known = all.iter().any(|it| it.family == family && it.root == root);
                if !is_known && !is_own(world, &family, &package) {
                    // Nothing says which packages a language that cfdb does not read has.
                    let is_present = !language.spec().is_read() || is_at_hand(language, &root, &all);
                    all.push(Self { family: family.clone(), package, root, is_present });
                }
            }
        }
        all
    }

    fn present(world: &World<'_>) -> Vec<Self> {
        let mut all = BTreeSet::new();
        let mut add = |family: &str, package: &str, root: String| {
            all.insert(Self {
                family: family.to_owned(),
                package: package.to_owned(),
                root,
                is_present: true,
            });
        };
        let families =
            world.uses.iter().map(|it| &it.family).chain(world.regions.iter().map(|it| &it.family));
        let own = world.packages.crates.nodes.iter().map(|package| world.packages.family(package));
        for family in BTreeSet::from_iter(families.map(String::as_str).chain(own)) {
            let language = languages::named(family);
            let crates = world.packages.crates.nodes.iter();
            let outside = crates.filter(|it| it.get(key::IS_EXTERN) && world.packages.family(it) == family);
            let mut packages = BTreeSet::from_iter(outside.map(|it| it.get(key::NAME)));
            packages.insert(language.spec().prelude.unwrap_or_default());
            if language.spec().reads_dependencies {
                packages.extend(world.packages.traced());
                let mut roots: BTreeSet<&String> = world.snapshot.manifest.roots.iter().collect();
                roots.retain(|root| !packages.iter().any(|it| language.root_of_package(it) == **root));
                for root in roots.into_iter().filter(|root| !is_own(world, family, root)) {
                    let is_primitive = language.spec().primitives.contains(&root.as_str());
                    add(
                        family,
                        language.spec().prelude.filter(|_| is_primitive).unwrap_or(root),
                        root.clone(),
                    );
                }
            } else if language.spec().is_read() {
                packages.extend(world.imports.packages());
            }
            for package in packages.into_iter().filter(|package| !world.packages.is_own(family, package)) {
                add(family, package, language.root_of_package(package));
            }
        }
        all.into_iter().collect()
    }

    pub fn language(&self) -> &'static dyn Language {
        languages::named(&self.family)
    }

    /// The starts of its qnames with which an item could be the variable.
    pub fn admitted_prefixes(&self, pattern: &Pattern, variable: Variable) -> Vec<String> {
        let mut prefixes = self.language().prefixes(&self.root);
        let package = if self.package.is_empty() { Known::Nothing } else { Known::Text(&self.package) };
        prefixes.retain(|prefix| admits_under(pattern, variable, prefix, package));
        prefixes
    }

    /// `None` if its content is not known. `indexed` are the roots that were read for this query: the
    /// answer must not depend on which others happen to be at hand. With `qnames`, it may have only those and their types.
    pub fn listing(
        &self,
        world: &World<'_>,
        indexed: &BTreeSet<String>,
        qnames: Option<&BTreeSet<&str>>,
    ) -> Result<Option<Arc<Listing>>> {
        if self.language().spec().reads_dependencies && !indexed.contains(&self.root) {
            return Ok(None);
        }
        let key = format!("{} {} {qnames:?}", self.family, self.root);
        let mut listings = world.listings.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !listings.contains_key(&key) {
            let listing = self.entries(world.snapshot, qnames)?.map(|entries| {
                let mut listing = Listing::new();
                for (name, entry) in entries {
                    let same = listing.entry(name).or_default();
                    same.extend((!same.contains(&entry)).then_some(entry));
                }
                Arc::new(listing)
            });
            listings.insert(key.clone(), listing);
        }
        Ok(listings[&key].clone())
    }

    fn entries<'q>(
        &self,
        snapshot: &Snapshot<'_>,
        qnames: Option<&BTreeSet<&'q str>>,
    ) -> Result<Option<Vec<(String, Entry)>>> {
        if !self.language().spec().reads_dependencies {
            let entry = |qname: String| {
                (languages::last_segment(&qname).to_owned(), Entry { qname, ..Entry::default() })
            };
            return Ok(self
                .language()
                .standard_qnames(&self.root)
                .map(|all| all.into_iter().map(entry).collect()));
        }
        if qnames.is_some_and(BTreeSet::is_empty) {
            return Ok(snapshot.has_path_index(&self.root).then(Vec::new));
        }
        let with_types = |qnames: &BTreeSet<&'q str>| {
            qnames.iter().flat_map(|&it| [it, languages::qualifier(it)]).collect()
        };
        let wanted: Option<FxHashSet<&str>> = qnames.map(with_types);
        let is_wanted =
            |entry: &&Entry| wanted.as_ref().is_none_or(|wanted| wanted.contains(entry.qname.as_str()));
        Ok(snapshot.path_index(&self.root)?.map(|index| {
            let names = index.scopes.values().flat_map(|scope| &scope.names);
            names
                .flat_map(|(name, entries)| {
                    entries.iter().filter(is_wanted).map(|it| (name.clone(), it.clone()))
                })
                .collect()
        }))
    }
}

/// Whether a package that is imported by its path is a standard one, or lies inside a library of the workspace.
fn is_at_hand(language: &dyn Language, root: &str, libraries: &[Library]) -> bool {
    let holds_it = |it: &Library| {
        it.is_present && language.prefixes(&it.root).iter().any(|start| root.starts_with(start))
    };
    language.spec().notation == Notation::ImportPath
        && (language.standard_qnames(root).is_some() || libraries.iter().any(holds_it))
}

/// Whether a package or a root is the workspace's own, or is one of its folders.
fn is_own(world: &World<'_>, family: &str, name: &str) -> bool {
    let is_under = |module: &Node| {
        module.get(key::QNAME).strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    world.packages.is_own(family, name) || world.nodes(Label::MODULE).iter().any(is_under)
}

/// Whether an outside item whose qname starts so could be the variable.
fn admits_under(pattern: &Pattern, variable: Variable, prefix: &str, package: Known<'_>) -> bool {
    admits(pattern, variable, &|attribute| match attribute {
        "qname" => Known::Prefix(prefix),
        "module_qpath" => Known::Prefix(prefix.trim_end_matches([':', '.'])),
        "crate" => package,
        "is_extern" => Known::Flag(true),
        "is_test" => Known::Flag(false),
        "file" => Known::Text(""),
        _ => Known::Nothing,
    })
}
