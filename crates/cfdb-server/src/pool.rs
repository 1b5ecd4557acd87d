//! The worker processes, and the queue in front of them.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cfdb::{Error, ErrorKind, Inputs, Result};
use rustix::process::{Pid, Signal};
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::job::{Call, Done, Job, Order, Report};
use crate::worker::{OUT_OF_MEMORY, garbled};
use crate::{Config, TOKEN_VARIABLE, WORKER_COMMAND};

/// A worker reports a timeout by itself. One that is still silent this much later is killed.
const GRACE: Duration = Duration::from_secs(2);

/// For extracting and loading, which may download dependencies or, with `--hir`, build them.
const BUILD_TIME: Duration = Duration::from_secs(30 * 60);

/// The longest that a request waits for a worker.
const QUEUE_TIME: Duration = Duration::from_secs(60);

/// A query whose client has gone gets this long to end by itself, which keeps its worker warm.
const ABANDONED_TIME: Duration = Duration::from_millis(250);

pub(crate) struct Pool {
    config: Config,
    /// One permit for each request that is running or waiting.
    admitted: Arc<Semaphore>,
    /// One permit for each request that is running.
    running: Arc<Semaphore>,
    /// The last to have worked is the warmest, and is taken first.
    idle: Mutex<Vec<Worker>>,
    /// The number of the last request to arrive.
    newest: AtomicU64,
    closing: CancellationToken,
}

pub(crate) struct Answer {
    pub json: String,
    pub scanned: Vec<(String, Inputs)>,
    /// When a worker took the job.
    pub started: Instant,
}

struct Worker {
    child: Child,
    jobs: ChildStdin,
    reports: BufReader<ChildStdout>,
    /// It has confirmed the last job that was sent to it.
    has_received: bool,
}

impl Pool {
    /// Workers start when they are first needed.
    pub fn new(config: Config) -> Arc<Self> {
        let permits = |count: usize| Arc::new(Semaphore::new(count.min(Semaphore::MAX_PERMITS)));
        Arc::new(Self {
            admitted: permits(config.limits.workers.saturating_add(config.limits.queue)),
            running: permits(config.limits.workers),
            idle: Mutex::default(),
            newest: AtomicU64::new(0),
            closing: CancellationToken::new(),
            config,
        })
    }

    /// Dropping the future stops the job's query, but lets an extraction finish for the next request.
    pub async fn run(self: &Arc<Self>, job: Job) -> Result<Answer> {
        let number = self.newest.fetch_add(1, Ordering::SeqCst) + 1;
        let busy = |why: &str| Error::new(ErrorKind::Busy, why).with_hint("try again in a moment");
        let admitted =
            Arc::clone(&self.admitted).try_acquire_owned().map_err(|_| busy("the server's queue is full"))?;
        let running = tokio::select! {
            permit = timeout(QUEUE_TIME, Arc::clone(&self.running).acquire_owned()) => permit,
            () = self.closing.cancelled() => return Err(shutting_down()),
        };
        let running = running.map_err(|_| busy("no worker became free in time"))?;

        let (pool, abandoned) = (Arc::clone(self), CancellationToken::new());
        let _on_drop = abandoned.clone().drop_guard();
        let task = tokio::spawn(async move {
            let _permits = (admitted, running);
            pool.work(&job, number, &abandoned).await
        });
        task.await.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?
    }

    /// How many requests are running, and how many waiting.
    pub fn load(&self) -> (usize, usize) {
        let limits = &self.config.limits;
        let running = limits.workers.saturating_sub(self.running.available_permits());
        let admitted =
            limits.workers.saturating_add(limits.queue).saturating_sub(self.admitted.available_permits());
        (running, admitted.saturating_sub(running))
    }

    /// Fails the jobs in hand, and returns when every worker is gone.
    pub async fn close(&self) {
        self.closing.cancel();
        let _all = self.running.acquire_many(u32::try_from(self.config.limits.workers).unwrap_or(1)).await;
        let idle = std::mem::take(&mut *self.idle());
        for worker in idle {
            worker.stop().await;
        }
    }

    async fn work(&self, job: &Job, number: u64, abandoned: &CancellationToken) -> Result<Answer> {
        let started = Instant::now();
        loop {
            let waiting = self.idle().pop();
            let has_waited = waiting.is_some();
            let mut worker = match waiting {
                Some(worker) => worker,
                None => Worker::start(&self.config).await.map_err(|error| {
                    Error::new(ErrorKind::Internal, format!("cannot start a worker process: {error}"))
                })?,
            };
            let order = Order { job, number, newest: self.newest.load(Ordering::SeqCst) };
            let outcome = tokio::select! {
                outcome = worker.answer(&order, &self.config, abandoned) => outcome,
                () = self.closing.cancelled() => Err(shutting_down()),
            };
            let died_idle = has_waited && !worker.has_received;
            match &outcome {
                Ok((done, _)) if !done.is_spent => self.idle().push(worker),
                _ => worker.stop().await,
            }
            match outcome {
                // The job was not the cause and has not begun, so another worker takes it.
                Err(error) if died_idle && error.kind == ErrorKind::Internal => {}
                Err(error) | Ok((Done { error: Some(error), .. }, _)) => return Err(error),
                Ok((Done { scanned, .. }, json)) => return Ok(Answer { json, scanned, started }),
            }
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Worker {
    async fn start(config: &Config) -> io::Result<Self> {
        // After an upgrade the running program has no path, but Linux still has its file.
        let program = std::env::current_exe().ok().filter(|path| path.exists());
        let mut child = Command::new(program.unwrap_or_else(|| PathBuf::from("/proc/self/exe")))
            .arg(WORKER_COMMAND)
            .env_remove(TOKEN_VARIABLE)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (jobs, reports) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        tracing::debug!(pid = child.id(), "started a worker");
        let mut worker =
            Self { child, jobs, reports: BufReader::with_capacity(1 << 16, reports), has_received: false };
        worker.send(config).await?;
        Ok(worker)
    }

    /// After an error the worker is of no further use.
    async fn answer(
        &mut self,
        order: &Order<&Job>,
        config: &Config,
        abandoned: &CancellationToken,
    ) -> Result<(Done, String)> {
        let mut is_querying = matches!(order.job.call, Call::Query(_) | Call::Run(_));
        self.has_received = false;
        if self.send(order).await.is_err() {
            return Err(self.cause_of_death(config).await);
        }
        loop {
            let allowed = if is_querying { config.limits.time.saturating_add(GRACE) } else { BUILD_TIME };
            let line = tokio::select! {
                line = self.receive() => line,
                () = sleep(allowed) => {
                    let message = format!("the request ran out of time, and was stopped after {allowed:.0?}");
                    return Err(Error::new(ErrorKind::Limit, message).with_hint("simplify the query"));
                }
                () = async { abandoned.cancelled().await; sleep(ABANDONED_TIME).await }, if is_querying => {
                    return Err(Error::new(ErrorKind::Limit, "the client has gone"));
                }
            };
            let Some(line) = line else { return Err(self.cause_of_death(config).await) };
            match serde_json::from_str(&line).map_err(garbled)? {
                Report::Received => self.has_received = true,
                Report::Building => is_querying = false,
                Report::Querying => is_querying = true,
                Report::Done(done) if done.error.is_some() => return Ok((done, String::new())),
                Report::Done(done) => match self.receive().await {
                    Some(json) => return Ok((done, json)),
                    None => return Err(self.cause_of_death(config).await),
                },
            }
        }
    }

    async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.jobs.write_all((serde_json::to_string(message)? + "\n").as_bytes()).await
    }

    /// The next whole line; `None` if the worker died before it.
    async fn receive(&mut self) -> Option<String> {
        let mut line = String::new();
        self.reports.read_line(&mut line).await.ok()?;
        (line.pop() == Some('\n')).then_some(line)
    }

    async fn cause_of_death(&mut self, config: &Config) -> Error {
        self.kill();
        let status = self.child.wait().await;
        if status.as_ref().is_ok_and(|status| status.code() == Some(OUT_OF_MEMORY)) {
            let message =
                format!("the request ran out of memory: a worker may use {} MiB", config.limits.memory);
            return Error::new(ErrorKind::Limit, message).with_hint(
                "narrow the query's patterns with labels and filters, or start the server with a larger --memory",
            );
        }
        let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        tracing::error!(%status, "a worker died");
        Error::new(ErrorKind::Internal, format!("the worker that had this request died ({status})"))
            .with_hint("no other request is affected; if it happens again, reword the query")
    }

    /// Also ends whatever the worker has started. Until it is waited for, its id cannot be reused.
    fn kill(&self) {
        if let Some(group) = self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = rustix::process::kill_process_group(group, Signal::KILL);
        }
    }

    async fn stop(mut self) {
        self.kill();
        let _ = self.child.wait().await;
    }
}

fn shutting_down() -> Error {
    Error::new(ErrorKind::Busy, "the server is shutting down")
}
