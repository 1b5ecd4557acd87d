//! Gets a loaded graph for a query: one in memory, one cached on disk, or a new one.

use std::sync::{Arc, PoisonError};

use camino::Utf8PathBuf;
use cfdb_core::store::{Needs, StoreBackend};
use cfdb_core::{ErrorKind, Facts, Id, Layer, Result, schema};
use cfdb_store::Store;

use crate::db::{self, build_id};
use crate::snapshot::{LoadedGraph, Snapshot};

/// How many graphs a process keeps open.
const OPEN: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    /// For a graph that is asked once, which loads faster without a file.
    InMemory,
    OnDisk,
}

impl Snapshot<'_> {
    pub fn store(&self, needs: &Needs, keep: Keep) -> Result<Arc<Store>> {
        let graphs = || self.context.graphs.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current =
            |graph: &LoadedGraph| self.manifest.fingerprint(&graph.needs) == Some(graph.fingerprint);
        let (open, is_outdated) = {
            let mut open = graphs();
            let found = open.iter().position(|graph| graph.needs.covers(needs) && is_current(graph));
            (found.map(|at| open.remove(at)), open.iter().any(|graph| graph.needs.covers(needs)))
        };
        // This process sees the source being edited, so a file would soon be outdated too.
        let keep = if is_outdated { Keep::InMemory } else { keep };
        let graph = match open.or_else(|| self.open_cached(needs)) {
            Some(graph) => graph,
            None => self.load(needs, keep)?,
        };
        let store = Arc::clone(&graph.store);
        let mut open = graphs();
        open.retain(is_current);
        open.insert(0, graph);
        open.truncate(OPEN);
        Ok(store)
    }

    fn load(&self, needs: &Needs, keep: Keep) -> Result<LoadedGraph> {
        self.context.progress("loading the graph");
        let graph = |needs: Needs, store| LoadedGraph {
            fingerprint: self.manifest.fingerprint(&needs).unwrap_or(Id::of(&[])),
            needs,
            store: Arc::new(store),
        };
        let is_kept = keep == Keep::OnDisk && !needs.layers().contains(&Layer::Change);
        if let Some(lock) = is_kept.then(|| self.context.db.lock().ok()).flatten() {
            if let Some(built_meanwhile) = self.open_cached(needs) {
                return Ok(built_meanwhile);
            }
            let needs = self.widened(needs);
            let parts = self.parts(&needs)?;
            let path = self.graph_path(&needs).unwrap_or_default();
            let described = db::write_sealed(&path.with_extension("json"), &needs, false);
            let built = described.and_then(|()| Store::build(&path, &borrowed(&parts), &needs));
            self.context.db.collect_caches(&lock);
            match built {
                // A full disk costs the cache, not the answer.
                Err(error) if error.kind == ErrorKind::Io => {}
                built => return Ok(graph(needs, built?)),
            }
        }
        Ok(graph(needs.clone(), Store::load(&borrowed(&self.parts(needs)?), needs)?))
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
            let store = Arc::new(Store::open(&path)?);
            db::touch(&path.with_extension("json"));
            Some(LoadedGraph { fingerprint: self.manifest.fingerprint(&needs)?, needs, store })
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

fn borrowed(parts: &[Arc<Facts>]) -> Vec<&Facts> {
    parts.iter().map(Arc::as_ref).collect()
}
