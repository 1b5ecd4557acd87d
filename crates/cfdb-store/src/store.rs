use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fmt, fs, thread};

use camino::Utf8Path;
use cfdb_core::store::{Needs, Rows, StoreBackend};
use cfdb_core::{Error, ErrorKind, Facts, Result};
use lbug::Database;
use tempfile::TempDir;

use crate::engine::{self, Place, Session};
use crate::reach::Edges;
use crate::{Level, Vetted, answer, cache, load};

/// The engine parses and plans by recursion.
const STACK_BYTES: usize = 64 << 20;

/// How long the engine gets to notice a timeout before its thread is left behind.
const GRACE: Duration = Duration::from_millis(500);

/// A loaded graph. It answers queries from any number of threads, and its clones share the graph.
///
/// A cache is one file, which may be deleted or replaced while stores have it open. A `build` that
/// is killed leaves a folder named `.tmp*` beside it.
#[derive(Clone)]
pub struct Store(Arc<Graph>);

struct Graph {
    database: Database,
    needs: Needs,
    edges: Edges,
}

impl Store {
    /// What is loaded. A query runs if this covers its needs.
    pub fn needs(&self) -> &Needs {
        &self.0.needs
    }

    /// Has the engine parse a process's first queries on another thread, while `work` gets their graph.
    /// Its parser is many times slower on a construct that the process has not yet met.
    pub fn rehearse<'a, T>(queries: impl IntoIterator<Item = &'a Vetted>, work: impl FnOnce() -> T) -> T {
        static IS_DONE: AtomicBool = AtomicBool::new(false);

        if IS_DONE.swap(true, Ordering::Relaxed) {
            return work();
        }
        let plans = queries.into_iter().flat_map(|query| &query.plan);
        let texts = plans.flat_map(|plan| &plan.branches).map(|branch| branch.text.as_str());
        // With no tables, these fail as soon as they are parsed.
        let texts: Vec<&str> = texts.filter(|text| text.starts_with("MATCH")).collect();
        let parse = || {
            let connection = engine::connect(engine::empty()?).ok()?;
            // From the end, since `work` may have begun to run them.
            texts.iter().rev().for_each(|text| drop(connection.prepare(text)));
            Some(())
        };
        thread::scope(|scope| {
            drop(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse));
            work()
        })
    }

    fn new(database: Database, needs: Needs) -> Self {
        Self(Arc::new(Graph { database, needs, edges: Edges::default() }))
    }
}

impl StoreBackend for Store {
    type Query = Vetted;

    fn load(parts: &[&Facts], needs: &Needs) -> Result<Self> {
        let scratch = scratch_in(&env::temp_dir())?;
        Ok(Self::new(load::load(Place::Memory, scratch.path(), parts, needs)?, needs.clone()))
    }

    fn build(path: &Utf8Path, parts: &[&Facts], needs: &Needs) -> Result<Self> {
        let failed = |cause| Error::io("write", path, cause);
        let path = std::path::absolute(path).map_err(failed)?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder).map_err(failed)?;
        let scratch = scratch_in(folder)?;
        let draft = scratch.path().join("graph");
        drop(load::load(Place::NewFile(&draft), scratch.path(), parts, needs)?);
        cache::seal(&draft, needs).map_err(failed)?;
        // Opened first: once it has its name, another process may replace or delete it.
        let size = fs::metadata(&draft).map_err(failed)?.len();
        let database = engine::open(Place::ReadOnlyFile(&draft), size)
            .map_err(|error| Error::io("open", path.display(), engine::message(&error)))?;
        fs::rename(&draft, &path).map_err(failed)?;
        Ok(Self::new(database, needs.clone()))
    }

    fn open(path: &Utf8Path) -> Option<Self> {
        let path = std::path::absolute(path).ok()?;
        let (needs, size) = cache::verify(&path)?;
        Some(Self::new(engine::open(Place::ReadOnlyFile(&path), size).ok()?, needs))
    }

    fn run(&self, query: &Vetted, timeout: Option<Duration>) -> Result<Rows> {
        if let Some(problem) = query.problems.iter().find(|problem| problem.level == Level::Fatal) {
            return Err(Error::new(ErrorKind::Query, &problem.message).with_hint(&problem.hint));
        }
        let Some(plan) = query.plan.clone() else {
            return Err(Error::new(ErrorKind::Query, "the query was refused"));
        };
        if !self.needs().covers(&plan.needs) {
            return Err(Error::new(ErrorKind::Internal, "the query needs facts that are not loaded"));
        }

        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let (graph, (sender, receiver)) = (Arc::clone(&self.0), mpsc::channel());
        let worker = thread::Builder::new()
            .name("cfdb-query".to_owned())
            .stack_size(STACK_BYTES)
            .spawn(move || {
                let session = Session::new(&graph.database, deadline);
                drop(sender.send(session.and_then(|session| answer::answer(&plan, &session, &graph.edges))));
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

fn scratch_in(folder: &Path) -> Result<TempDir> {
    TempDir::new_in(folder).map_err(|cause| Error::io("write in", folder.display(), cause))
}
