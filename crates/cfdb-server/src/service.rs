//! What HTTP and MCP share: the limits, the list of refreshed files, the query log, and shutting down.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use cfdb::{Cfdb, Error, ErrorKind, Inputs, QueryRequest, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::Instant;

use crate::Config;
use crate::job::{Call, Job};
use crate::pool::Pool;

/// Loads the call graph, which most first questions are about.
const WARM_UP: &str = "MATCH (:Item)-[:INVOKES_AT]->(:CallSite)-[:CALLS]->(i:Item) RETURN count(i)";

pub(crate) struct Service {
    pub config: Config,
    pub pool: Arc<Pool>,
    /// For each project, the files behind the newest answer, and when work on that began.
    trees: Mutex<BTreeMap<String, (Instant, Inputs)>>,
    log: Option<File>,
}

pub(crate) struct Reply {
    /// The library's reply.
    pub json: String,
    pub meta: Meta,
}

/// What a server adds to the library's reply. Only this differs between two answers from one snapshot.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Meta {
    /// The files added, changed or removed since the last answer for this working tree. In an answer
    /// about several projects, each starts with its project's name.
    pub refreshed: Vec<String>,
    /// The time spent waiting for a worker.
    pub queued_ms: f64,
    /// The time from the request's arrival to its reply.
    pub elapsed_ms: f64,
}

impl Service {
    /// Runs a front end until it returns, then ends the workers.
    pub fn host(config: Config, front_end: impl AsyncFnOnce(Arc<Self>) -> Result<()>) -> Result<()> {
        if config.limits.workers == 0 || config.limits.memory == 0 || config.limits.time.is_zero() {
            return Err(Error::new(
                ErrorKind::Usage,
                "--workers, --memory and --timeout must be more than 0",
            ));
        }
        // A wrong workspace or project fails the start, not each request.
        Cfdb::open(config.options())?;
        let log = config.query_log.as_ref().map(|path| {
            File::options()
                .create(true)
                .append(true)
                .open(path)
                .map_err(|error| Error::io("open", path, error))
        });
        let service =
            Self { log: log.transpose()?, pool: Pool::new(config.clone()), trees: Mutex::default(), config };
        let service = Arc::new(service);

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::io("start", "the server", error))?;
        let outcome = runtime.block_on(async {
            let outcome = front_end(Arc::clone(&service)).await;
            service.pool.close().await;
            outcome
        });
        // A read from standard input cannot be cancelled, and must not be waited for.
        runtime.shutdown_background();
        outcome
    }

    /// Starts to read the workspace, so that the first request need not.
    pub fn warm_up(self: &Arc<Self>) {
        let service = Arc::clone(self);
        tokio::spawn(async move {
            match service.answer_unlogged(Call::Query(QueryRequest::new(WARM_UP)).into()).await {
                Ok(reply) => tracing::info!(ms = reply.meta.elapsed_ms, "read the workspace"),
                Err(error) if error.kind == ErrorKind::Busy => {}
                Err(error) => tracing::warn!(%error, "cannot read the workspace"),
            }
        });
    }

    pub async fn answer(&self, job: Job) -> Result<Reply> {
        let is_logged = self.log.is_some() && matches!(job.call, Call::Query(_) | Call::Run(_));
        let logged = is_logged.then(|| job.clone());
        let reply = self.answer_unlogged(job).await;
        if let Some((job, mut log)) = logged.zip(self.log.as_ref())
            && let Err(error) = log.write_all(format!("{}\n", log_entry(&job, &reply)).as_bytes())
        {
            tracing::warn!(%error, "cannot write the query log");
        }
        reply
    }

    pub async fn answer_unlogged(&self, mut job: Job) -> Result<Reply> {
        let (arrived, limits) = (Instant::now(), &self.config.limits);
        if let Some(ask) = job.call.ask_mut() {
            let seconds = limits.time.as_secs_f64();
            ask.timeout = Some(ask.timeout.map_or(seconds, |asked| asked.min(seconds)));
            ask.limit = Some(ask.limit.map_or(limits.rows, |asked| asked.min(limits.rows)));
        }
        let answer = self.pool.run(job).await?;
        let is_joined = answer.scanned.len() > 1;
        let refreshed = answer.scanned.into_iter().flat_map(|(project, files)| {
            let prefix = if is_joined { format!("{project}/") } else { String::new() };
            self.refresh(project, answer.started, files)
                .into_iter()
                .map(move |file| format!("{prefix}{file}"))
        });
        let meta = Meta {
            refreshed: refreshed.collect(),
            queued_ms: milliseconds(answer.started - arrived),
            elapsed_ms: milliseconds(arrived.elapsed()),
        };
        Ok(Reply { json: answer.json, meta })
    }

    /// Kept here and not in the workers, so that an edit is listed once whichever of them answers.
    fn refresh(&self, project: String, started: Instant, files: Inputs) -> Vec<String> {
        let mut trees = self.trees.lock().unwrap_or_else(PoisonError::into_inner);
        let changed = match trees.get(&project) {
            // A later request has overtaken this one, and has listed the changes.
            Some((newest, _)) if *newest > started => return Vec::new(),
            Some((_, before)) => before
                .keys()
                .chain(files.keys())
                .filter(|file| before.get(*file) != files.get(*file))
                .cloned()
                .collect(),
            None => BTreeSet::new(),
        };
        trees.insert(project, (started, files));
        changed.into_iter().collect()
    }
}

impl Reply {
    /// The reply's object with `meta` as its last field. The rest may be large, and is not parsed again.
    pub fn with_meta(mut self) -> String {
        self.json.pop();
        self.json + ",\"meta\":" + &json!(self.meta).to_string() + "}\n"
    }
}

/// Listens from now on for the signals that ask a process to end.
pub(crate) fn stop_signal() -> Result<impl Future<Output = ()>> {
    let listen = |kind| signal(kind).map_err(|error| Error::io("listen for", "signals", error));
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e4).round() / 10.0
}

fn log_entry(job: &Job, reply: &Result<Reply>) -> Value {
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut entry = json!({ "time": time, "project": job.subject.project });
    match &job.call {
        Call::Query(request) => {
            (entry["cypher"], entry["params"]) = (json!(request.cypher), json!(request.ask.params))
        }
        Call::Run(request) => {
            (entry["name"], entry["params"]) = (json!(request.name), json!(request.ask.params))
        }
        _ => {}
    }
    if !job.typed.args.is_empty() {
        entry["args"] = json!(job.typed.args);
    }
    match reply {
        Ok(reply) => {
            let answer: Value = serde_json::from_str(&reply.json).unwrap_or_default();
            entry["total"] = answer["total"].clone();
            entry["warnings"] = answer["warnings"].clone();
            entry["ms"] = reply.meta.elapsed_ms.into();
        }
        Err(error) => entry["error"] = json!(error),
    }
    entry
}
