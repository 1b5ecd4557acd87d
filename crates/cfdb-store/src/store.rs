use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{env, fmt, fs, thread};

use camino::Utf8Path;
use cfdb_core::store::{FactSource, Needs, Rows, StoreBackend};
use cfdb_core::{Error, ErrorKind, Facts, Result};
use lbug::Database;
use tempfile::TempDir;

use crate::engine::{self, Place, STACK_BYTES, Session};
use crate::load::Filled;
use crate::reach::Edges;
use crate::update::{self, Ledger};
use crate::{Level, Vetted, answer, cache, load, warm_up};

/// How long the engine gets to notice a timeout before its thread is left behind.
const GRACE: Duration = Duration::from_millis(500);

/// A loaded graph. It answers queries from any number of threads, and its clones share the graph.
///
/// A cache is one file, which may be deleted or replaced while stores have it open. A `build` that
/// is killed leaves a folder named `.tmp*` beside it.
#[derive(Clone)]
pub struct Store(Arc<Graph>);

struct Graph {
    /// A graph without nodes gets one only when a query could have rows even so.
    database: OnceLock<Result<Database>>,
    needs: Needs,
    filled: Filled,
    edges: Edges,
    /// Only a graph that [`Store::update`] made has one.
    ledger: Option<Ledger>,
}

impl Store {
    /// What is loaded.
    pub fn needs(&self) -> &Needs {
        &self.0.needs
    }

    /// Whether a query can run here. Its needs must be loaded, and a graph that [`Store::update`] made
    /// takes no query whose answer can depend on the order of the tables' rows.
    pub fn serves(&self, query: &Vetted) -> bool {
        self.needs().covers(&query.needs) && (self.0.ledger.is_none() || !query.shows_row_order())
    }

    /// The same tables, with the facts of `now`. Those differ from what is loaded at most in the nodes and
    /// edges that `went` or `came` holds, and an edge that both hold has stayed.
    ///
    /// The graph is changed in place, unless it is loaded afresh: the first time, while a clone or a query
    /// still reads it, and once about a quarter of it has changed.
    pub fn update(self, went: &dyn FactSource, came: &dyn FactSource, now: &dyn FactSource) -> Result<Self> {
        let (needs, scratch) = (self.needs().clone(), scratch_in(&env::temp_dir())?);
        if let Some(mut graph) = Arc::into_inner(self.0)
            && let (Some(ledger), Some(Ok(database))) = (&mut graph.ledger, graph.database.get())
            && let Some(delta) = ledger.delta([went, came], now, &needs)?
        {
            graph.filled.extend(ledger.apply(&delta, database, scratch.path(), &needs)?);
            return Ok(Self(Arc::new(Graph { edges: Edges::default(), ..graph })));
        }
        let (database, filled, ledger) = update::load(scratch.path(), now, &needs)?;
        Ok(Self(Arc::new(Graph { ledger: Some(ledger), ..Graph::new(Some(database), needs, filled) })))
    }

    /// Has the engine parse a process's first queries on another thread, while `work` gets their graph.
    /// Its parser is many times slower on a construct that the process has not yet met.
    pub fn warm_up<'a, T>(queries: impl IntoIterator<Item = &'a Vetted>, work: impl FnOnce() -> T) -> T {
        warm_up::warm_up(queries, work)
    }

    /// Another name for [`Store::warm_up`].
    #[doc(hidden)]
    pub fn rehearse<'a, T>(queries: impl IntoIterator<Item = &'a Vetted>, work: impl FnOnce() -> T) -> T {
        Self::warm_up(queries, work)
    }

    fn new(database: Option<Database>, needs: Needs, filled: Filled) -> Self {
        Self(Arc::new(Graph::new(database, needs, filled)))
    }
}

impl Graph {
    fn new(database: Option<Database>, needs: Needs, filled: Filled) -> Self {
        let database = database.map_or_else(OnceLock::new, |database| OnceLock::from(Ok(database)));
        Self { database, needs, filled, edges: Edges::default(), ledger: None }
    }

    fn database(&self) -> Result<&Database> {
        let load_empty = || Ok(load_in_memory(&[], &self.needs)?.0);
        self.database.get_or_init(load_empty).as_ref().map_err(Error::clone)
    }
}

impl StoreBackend for Store {
    type Query = Vetted;

    fn load(parts: &[&Facts], needs: &Needs) -> Result<Self> {
        if parts.iter().all(|part| part.nodes.is_empty()) {
            return Ok(Self::new(None, needs.clone(), Filled::default()));
        }
        let (database, filled) = load_in_memory(parts, needs)?;
        Ok(Self::new(Some(database), needs.clone(), filled))
    }

    fn build(path: &Utf8Path, parts: &[&Facts], needs: &Needs) -> Result<Self> {
        let failed = |cause| Error::io("write", path, cause);
        let path = std::path::absolute(path).map_err(failed)?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder).map_err(failed)?;
        let scratch = scratch_in(folder)?;
        let draft = scratch.path().join("graph");
        let (database, filled) = load::load(Place::NewFile(&draft), scratch.path(), parts, needs)?;
        drop(database);
        cache::seal(&draft, needs).map_err(failed)?;
        // Opened first: once it has its name, another process may replace or delete it.
        let size = fs::metadata(&draft).map_err(failed)?.len();
        let database = engine::open(Place::ReadOnlyFile(&draft), size)
            .map_err(|error| Error::io("open", path.display(), engine::message(&error)))?;
        fs::rename(&draft, &path).map_err(failed)?;
        Ok(Self::new(Some(database), needs.clone(), filled))
    }

    fn open(path: &Utf8Path) -> Option<Self> {
        let path = std::path::absolute(path).ok()?;
        let (needs, size) = cache::verify(&path)?;
        let filled = Filled::all(&needs);
        Some(Self::new(Some(engine::open(Place::ReadOnlyFile(&path), size).ok()?), needs, filled))
    }

    fn run(&self, query: &Vetted, timeout: Option<Duration>) -> Result<Rows> {
        if let Some(problem) = query.problems.iter().find(|problem| problem.level == Level::Fatal) {
            return Err(Error::new(ErrorKind::Query, &problem.message).with_hint(&problem.hint));
        }
        let Some(plan) = query.plan.clone() else {
            return Err(Error::new(ErrorKind::Query, "the query was refused"));
        };
        if !self.serves(query) {
            return Err(Error::new(ErrorKind::Internal, "the query needs facts that are not loaded"));
        }
        if !plan.branches.iter().any(|branch| self.0.filled.could_answer(branch)) {
            return Ok(Rows { columns: plan.columns.clone(), rows: Vec::new() });
        }

        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let (graph, (sender, receiver)) = (Arc::clone(&self.0), mpsc::channel());
        let worker = thread::Builder::new()
            .name("cfdb-query".to_owned())
            .stack_size(STACK_BYTES)
            .spawn(move || {
                let session = graph.database().and_then(|database| Session::new(database, deadline));
                drop(sender.send(
                    session.and_then(|session| answer::answer(&plan, &session, &graph.filled, &graph.edges)),
                ));
            })
            .map_err(|cause| Error::new(ErrorKind::Limit, format!("cannot start the query: {cause}")))?;
        // The engine's own timeout covers neither planning nor some functions.
        let answer = receiver.recv_timeout(timeout.map_or(Duration::MAX, |time| time.saturating_add(GRACE)));
        if matches!(answer, Err(RecvTimeoutError::Timeout)) {
            return Err(engine::out_of_time());
        }
        match (worker.join(), answer) {
            (Ok(()), Ok(answer)) => answer,
            _ => Err(Error::new(ErrorKind::Query, "the query gives a value that cfdb cannot show")
                .with_hint("convert it with `toString`")),
        }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("needs", self.needs()).finish_non_exhaustive()
    }
}

fn load_in_memory(parts: &[&Facts], needs: &Needs) -> Result<(Database, Filled)> {
    load::load(Place::Memory, scratch_in(&env::temp_dir())?.path(), parts, needs)
}

fn scratch_in(folder: &Path) -> Result<TempDir> {
    TempDir::new_in(folder).map_err(|cause| Error::io("write in", folder.display(), cause))
}
