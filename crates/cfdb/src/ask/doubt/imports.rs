//! What the imports of a file lead to, in a language whose manifests do not limit them.
//!
//! A compiler binds a member only to a declaration that some chain of imports leads to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use cfdb_core::{EdgeLabel, Label, Layer, Node, Result, key};

use super::packages::Packages;
use super::use_graph::UseGraph;
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, Language};

#[derive(Default)]
pub(super) struct Imports {
    /// By file, the files that import it.
    importers: BTreeMap<String, BTreeSet<String>>,
    /// By outside package, the files that import it.
    package_importers: BTreeMap<String, BTreeSet<String>>,
    /// The same by each module of one, as it is written.
    module_importers: BTreeMap<String, BTreeSet<String>>,
    /// It is read when first needed, and is `None` if it cannot be.
    graph: OnceLock<Option<UseGraph>>,
    /// The outside packages that are exported again, or are loaded as a value.
    passed_on: BTreeSet<String>,
    /// The files with an import of a package that is chosen as they run.
    computed: BTreeSet<String>,
    /// The packages that are imported, but that no manifest declares.
    supposed: BTreeSet<String>,
    /// The outside modules that are used as values, by their dotted paths.
    handed_on: BTreeSet<String>,
    /// Each pair of workspace packages of which the first imports the second, directly or not.
    between_packages: BTreeSet<(String, String)>,
}

impl Imports {
    pub fn read(snapshot: &Snapshot<'_>, packages: &Packages) -> Result<Self> {
        let (imports, modules) = (snapshot.nodes(Label::IMPORT)?, snapshot.nodes(Label::MODULE)?);
        let modules = modules.by_id();
        let edges = snapshot.edges(Layer::References, EdgeLabel::IMPORTED_FROM)?;
        let sources: BTreeMap<_, _> = edges.edges.iter().map(|edge| (edge.src, edge.dst)).collect();
        let mut all = Self::default();
        for import in &imports.nodes {
            let (language, file) =
                (languages::named(packages.family(import)), import.get(key::FILE).to_owned());
            if language.spec().needs_declared_dependencies {
                continue;
            }
            let specifier = import.get(key::PATH);
            if let Some(module) = sources.get(&import.id).and_then(|id| modules.get(id)) {
                all.importers.entry(module.get(key::FILE).to_owned()).or_default().insert(file);
                all.between_packages
                    .insert((import.get(key::CRATE).to_owned(), module.get(key::CRATE).to_owned()));
            } else if super::unbound::is_computed(import) {
                // One that starts as a relative path leads to no package.
                let is_relative = specifier.trim_start_matches(['`', '"', '\'']).starts_with('.');
                all.computed.extend((!is_relative).then_some(file));
            } else if let Some(package) = language.package_of_import(specifier) {
                let is_named = import.get(key::KIND) == "named";
                let path = || {
                    if is_named {
                        format!("{specifier}.{}", import.get(key::NAME))
                    } else {
                        package.to_owned()
                    }
                };
                all.handed_on.extend(import.get(key::EXPORTS_MODULE).then(path));
                all.supposed.extend((!import.get(key::UNBOUND).is_empty()).then(|| package.to_owned()));
                let is_passed_on =
                    import.get(key::IS_REEXPORT) || matches!(import.get(key::KIND), "dynamic" | "require");
                all.passed_on.extend(is_passed_on.then(|| package.to_owned()));
                all.module_importers.entry(specifier.to_owned()).or_default().insert(file.clone());
                all.package_importers.entry(package.to_owned()).or_default().insert(file);
            }
        }
        all.close_between_packages();
        Ok(all)
    }

    pub fn packages(&self) -> impl Iterator<Item = &str> {
        self.package_importers.keys().map(String::as_str)
    }

    pub fn is_computed_in(&self, file: &str) -> bool {
        self.computed.contains(file)
    }

    /// Whether a module that holds an outside item is used as a value.
    pub fn hands_on(&self, qname: &str) -> bool {
        qname.match_indices('.').any(|(end, _)| self.handed_on.contains(&qname[..end]))
    }

    pub fn passes_on(&self, package: &str) -> bool {
        self.passed_on.contains(package)
    }

    pub fn has(&self, importer: &str, file: &str) -> bool {
        self.importers.get(file).is_some_and(|importers| importers.contains(importer))
    }

    /// Whether an unbound use takes a member out of a value, not a name out of a module that was not found.
    pub fn is_of_value(&self, used: &Node, language: &dyn Language) -> bool {
        let sought = used.get(key::SOUGHT);
        let is_nested = sought.rsplit(':').next().is_some_and(|path| path.contains('.'));
        let is_in_real_package =
            || language.root_of(sought).is_some_and(|package| !self.supposed.contains(package));
        used.get(key::UNBOUND) == "member"
            || used.get(key::UNBOUND) == "supposed" && is_nested && is_in_real_package()
    }

    pub fn leads_between(&self, from: &str, to: &str) -> bool {
        self.between_packages.contains(&(from.to_owned(), to.to_owned()))
    }

    /// Whether the imports of a file lead to another, to an outside package or to a module of one.
    /// Facts that cannot be read rule nothing out.
    pub fn reaches(&self, file: &str, source: &str, snapshot: &Snapshot<'_>) -> bool {
        // Reading runs on the thread pool, whose other jobs may come here too, so nothing waits for it.
        if self.graph.get().is_none() {
            let _ = self.graph.set(self.read_graph(snapshot).ok());
        }
        let Some(Some(graph)) = self.graph.get() else { return true };
        graph.leads(file, source, || {
            let modules = self.module_importers.iter().filter(|(module, _)| {
                module
                    .strip_prefix(source)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
            });
            modules.map(|(_, files)| files).chain(self.package_importers.get(source)).flatten().collect()
        })
    }

    /// A file may use an item without an import, as it does a global or an auto-import.
    fn read_graph(&self, snapshot: &Snapshot<'_>) -> Result<UseGraph> {
        let (table, mut graph) = (snapshot.nodes(Label::ITEM)?, UseGraph::default());
        let (items, mut pairs) = (table.by_id(), BTreeSet::new());
        for (layer, label) in [(Layer::Base, EdgeLabel::CALLS), (Layer::References, EdgeLabel::USES)] {
            for edge in &snapshot.edges(layer, label)?.edges {
                let (Some(user), Some(used)) = (items.get(&edge.src), items.get(&edge.dst)) else { continue };
                let sources = match used.get(key::IS_EXTERN) {
                    true => [used.get(key::CRATE), used.get(key::MODULE_QPATH)],
                    false => [used.get(key::FILE); 2],
                };
                pairs.extend(sources.map(|source| (user.get(key::FILE), source)));
            }
        }
        for (source, files) in &self.importers {
            pairs.extend(files.iter().map(|file| (file.as_str(), source.as_str())));
        }
        pairs.into_iter().for_each(|(file, source)| graph.link(file, source));
        self.package_importers.values().flatten().for_each(|file| _ = graph.add(file));
        Ok(graph)
    }

    fn close_between_packages(&mut self) {
        let mut direct = BTreeMap::<String, Vec<String>>::new();
        self.between_packages.iter().for_each(|(a, b)| direct.entry(a.clone()).or_default().push(b.clone()));
        for (from, first) in &direct {
            let mut pending: Vec<&String> = first.iter().collect();
            while let Some(next) = pending.pop() {
                let further = direct.get(next).into_iter().flatten();
                pending
                    .extend(further.filter(|to| self.between_packages.insert((from.clone(), (*to).clone()))));
            }
        }
    }
}
