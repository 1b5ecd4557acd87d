//! Gets a loaded graph for queries: a slice with only what they can match, or whole tables that stay for later ones.

use std::collections::BTreeMap;
use std::sync::{Arc, MutexGuard, PoisonError};

use camino::Utf8PathBuf;
use cfdb_core::shard::Shard;
use cfdb_core::store::{FactSource, Needs, StoreBackend};
use cfdb_core::{ErrorKind, Facts, Id, Layer, Result, schema};
use cfdb_store::{Store, Vetted};

use crate::db::{self, StoredLayer, build_id};
use crate::snapshot::{LoadedGraph, Snapshot};

/// How many graphs a process keeps open.
const OPEN: usize = 3;

/// Loading this many nodes takes about as long as a slice does.
const NODES_PER_SLICE: usize = 5000;

#[derive(Clone, Copy, PartialEq)]
enum Keep {
    InMemory,
    OnDisk,
}

impl Snapshot<'_> {
    /// A graph for one query. Whole tables are loaded if it is not anchored, or once this snapshot's
    /// slices have cost as much as they would.
    pub fn store(&self, query: &Vetted) -> Result<Store> {
        let needs = &query.needs;
        if let Some(store) = self.open_graph(&[query]) {
            return Ok(store);
        }
        let is_of_change = needs.layers().contains(&Layer::Change);
        if is_of_change
            || query.is_anchored() && self.count_slice() <= self.count_all(needs) / NODES_PER_SLICE
        {
            return self.sliced_store(&[query]);
        }
        // A process that has seen the source being edited would soon outdate a file too.
        let is_outdated = self.graphs().iter().any(|graph| graph.needs.covers(needs));
        let keep = if is_outdated || query.is_anchored() { Keep::InMemory } else { Keep::OnDisk };
        let graph = match self.update_graph(query)?.or_else(|| self.open_cached(needs)) {
            Some(graph) => graph,
            None => self.load(needs, keep)?,
        };
        let store = graph.store.clone();
        let mut open = self.graphs();
        open.retain(|older| self.is_current(older) || !graph.needs.covers(&older.needs));
        open.insert(0, graph);
        open.truncate(OPEN);
        Ok(store)
    }

    /// A graph for queries that are asked once.
    pub fn sliced_store(&self, queries: &[&Vetted]) -> Result<Store> {
        self.require(&needs_of(queries))?;
        self.context.progress("loading the graph");
        self.open_graph(queries).map_or_else(|| load_slice(queries, self), Ok)
    }

    fn open_graph(&self, queries: &[&Vetted]) -> Option<Store> {
        let mut open = self.graphs();
        let serves = |graph: &LoadedGraph| queries.iter().all(|query| graph.store.serves(query));
        let at = open.iter().position(|graph| serves(graph) && self.is_current(graph))?;
        open[..=at].rotate_right(1);
        Some(open[0].store.clone())
    }

    /// An open graph of an earlier snapshot, brought up to this one, if there is one that differs little.
    fn update_graph(&self, query: &Vetted) -> Result<Option<LoadedGraph>> {
        let fits = |graph: &mut LoadedGraph| {
            graph.needs.covers(&query.needs) && self.manifest.fingerprint(&graph.needs).is_some()
        };
        let open = self.graphs().extract_if(.., |graph| !query.shows_row_order() && fits(graph)).next();
        let Some(LoadedGraph { needs, layers, store, .. }) = open else { return Ok(None) };
        let Some((went, came)) = self.changes_since(&layers, &needs) else { return Ok(None) };
        self.context.progress("loading the graph");
        Ok(Some(self.graph(needs, store.update(&went, &came, self)?)))
    }

    /// The facts of the shards that only the earlier layers have, and of those that only this snapshot has.
    /// `None` if those are too many, or the earlier ones have been collected.
    fn changes_since(&self, earlier: &BTreeMap<Layer, StoredLayer>, needs: &Needs) -> Option<(Facts, Facts)> {
        let (mut went, mut came) = (Vec::new(), Vec::new());
        for layer in needs.layers().into_iter().filter(|layer| *layer != Layer::Project) {
            let (old, new) =
                (self.context.db.open_layer(earlier.get(&layer)?).ok()?, self.layer(layer).ok()?);
            went.extend(old.unshared(&new));
            came.extend(new.unshared(&old));
        }
        let counts = came.iter().flat_map(|shard| shard.node_counts());
        let changed: usize = counts.filter(|it| needs.nodes.contains_key(&it.0)).map(|it| it.1).sum();
        let unpack = |shards: Vec<Arc<Shard>>| {
            let mut facts = Facts::default();
            shards.iter().for_each(|shard| facts.append(shard.unpack()));
            facts
        };
        (changed <= NODES_PER_SLICE.max(self.count_all(needs) / 4)).then(|| (unpack(went), unpack(came)))
    }

    fn count_all(&self, needs: &Needs) -> usize {
        needs.nodes.keys().map(|label| self.count(*label)).sum()
    }

    fn graph(&self, needs: Needs, store: Store) -> LoadedGraph {
        let fingerprint = self.manifest.fingerprint(&needs).unwrap_or(Id::of(&[]));
        LoadedGraph { needs, fingerprint, layers: self.manifest.layers.clone(), store }
    }

    fn is_current(&self, graph: &LoadedGraph) -> bool {
        self.manifest.fingerprint(&graph.needs) == Some(graph.fingerprint)
    }

    /// Counts a slice of this snapshot, and says how many came before it.
    fn count_slice(&self) -> usize {
        let mut slices = self.context.slices.lock().unwrap_or_else(PoisonError::into_inner);
        let before = if slices.0 == self.manifest.digest { slices.1 } else { 0 };
        *slices = (self.manifest.digest.clone(), before + 1);
        before
    }

    fn graphs(&self) -> MutexGuard<'_, Vec<LoadedGraph>> {
        self.context.graphs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn load(&self, needs: &Needs, keep: Keep) -> Result<LoadedGraph> {
        self.context.progress("loading the graph");
        if let Some(lock) = (keep == Keep::OnDisk).then(|| self.context.db.lock().ok()).flatten() {
            if let Some(built_meanwhile) = self.open_cached(needs) {
                return Ok(built_meanwhile);
            }
            let needs = self.widened(needs);
            let facts = self.unordered_facts(&needs)?;
            let path = self.graph_path(&needs).unwrap_or_default();
            let described = db::write_sealed(&path.with_extension("json"), &needs, false);
            let built = described.and_then(|()| Store::build(&path, &[&facts], &needs));
            self.context.db.collect_caches(&lock);
            match built {
                // A full disk costs the cache, not the answer.
                Err(error) if error.kind == ErrorKind::Io => {}
                built => return Ok(self.graph(needs, built?)),
            }
        }
        Ok(self.graph(needs.clone(), Store::load(&[&self.unordered_facts(needs)?], needs)?))
    }

    /// The first graph of a snapshot holds only what its query reads. A second question suggests
    /// more to come, so that one also gets the earlier tables, and all their own attributes.
    fn widened(&self, needs: &Needs) -> Needs {
        let mut needs = needs.clone();
        if let Some((earlier, _)) = self.cached().next() {
            needs.extend(&earlier);
            for (label, names) in &mut needs.nodes {
                let own = schema::table()
                    .node(*label)
                    .into_iter()
                    .flat_map(|n| n.attributes.iter().filter(|a| a.layer == n.layer));
                names.extend(own.map(|attribute| attribute.name.to_owned()));
            }
        }
        needs
    }

    fn open_cached(&self, wanted: &Needs) -> Option<LoadedGraph> {
        self.cached().filter(|(needs, _)| needs.covers(wanted)).find_map(|(needs, path)| {
            let store = Store::open(&path)?;
            db::touch(&path.with_extension("json"));
            Some(self.graph(needs, store))
        })
    }

    /// The cached graphs whose facts are this snapshot's.
    fn cached(&self) -> impl Iterator<Item = (Needs, Utf8PathBuf)> {
        let files = db::newest_first(&self.context.db.cache("graphs"));
        files.into_iter().filter(|path| path.extension() == Some("json")).filter_map(|description| {
            let needs: Needs = db::read_sealed(&description)?;
            let path = self.graph_path(&needs).filter(|path| path.file_stem() == description.file_stem())?;
            Some((needs, path))
        })
    }

    fn graph_path(&self, needs: &Needs) -> Option<Utf8PathBuf> {
        let key = self.manifest.fingerprint(needs)?.child(&[build_id()]);
        Some(self.context.db.cache("graphs").join(format!("{key}.lbug")))
    }
}

/// Loads only what the queries can match.
pub(crate) fn load_slice(queries: &[&Vetted], source: &dyn FactSource) -> Result<Store> {
    Store::load(&[&cfdb_store::slice(queries, source)?], &needs_of(queries))
}

pub(crate) fn needs_of(queries: &[&Vetted]) -> Needs {
    let mut needs = Needs::default();
    queries.iter().for_each(|query| needs.extend(&query.needs));
    needs
}
