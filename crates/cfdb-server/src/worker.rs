//! The process that does the work: it reads jobs from standard input and answers them one at a time.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{process, thread};

use cfdb::{Cfdb, Error, ErrorKind, Param, Project, Result, suggest};
use serde::Serialize;

use crate::Config;
use crate::job::{
    Call, CatalogReply, Done, DropReply, FingerprintReply, Job, Order, ProjectsReply, Report, Subject,
};

/// The server starts its own program with this one argument, which must then call [`work`].
pub const WORKER_COMMAND: &str = "worker";

/// How a worker exits when it passes its memory limit.
pub(crate) const OUT_OF_MEMORY: i32 = 86;

const MIB: usize = 1 << 20;
const LARGEST_REPLY: usize = 64 * MIB;

/// How many projects a worker keeps loaded.
const WARM_PROJECTS: usize = 4;

static IS_BUSY: AtomicBool = AtomicBool::new(false);

/// Serves the process that started this one, until that closes the pipe or dies.
pub fn work() -> Result<()> {
    let (sender, lines) = mpsc::channel();
    // On a thread of its own, so that the server's end is noticed in the middle of a job too.
    thread::spawn(move || {
        io::stdin().lines().map_while(io::Result::ok).for_each(|line| drop(sender.send(line)));
        // The server makes each worker the leader of a group, which holds any cargo or git it runs.
        if rustix::process::getpgrp() == rustix::process::getpid() {
            let _ = rustix::process::kill_current_process_group(rustix::process::Signal::KILL);
        }
        process::exit(0);
    });
    let config: Config = serde_json::from_str(&lines.recv().unwrap_or_default()).map_err(garbled)?;
    let memory = config.limits.memory.saturating_mul(MIB);
    let guard = thread::spawn(move || guard_memory(memory));
    let mut worker = None;

    for line in lines {
        send(&Report::Received, None);
        IS_BUSY.store(true, Ordering::SeqCst);
        guard.thread().unpark();
        let mut done = Done::default();
        let order = serde_json::from_str(&line).map_err(garbled);
        let reply = order.and_then(|order| {
            // Opened here, so that settings that have broken since the server started are the job's error.
            let opened = worker.take().map_or_else(|| Worker::open(&config), Ok)?;
            worker.insert(opened).answer(order, &mut done)
        });
        done.error = reply.as_ref().err().cloned();
        done.is_spent |= done.error.as_ref().is_some_and(is_limit) || resident() > memory / 4 * 3;
        IS_BUSY.store(false, Ordering::SeqCst);
        send(&Report::Done(done), reply.ok());
    }
    Ok(())
}

struct Worker {
    config: Config,
    /// Only for reading the registry.
    home: Cfdb,
    registry: Vec<Project>,
    /// Most recently used last.
    warm: Vec<(Subject, Cfdb)>,
}

impl Worker {
    fn open(config: &Config) -> Result<Self> {
        Ok(Self {
            config: config.clone(),
            home: Cfdb::open(config.options())?,
            registry: Vec::new(),
            warm: Vec::new(),
        })
    }

    fn answer(&mut self, order: Order<Job>, done: &mut Done) -> Result<String> {
        let Job { subject, mut call, typed } = order.job;
        if let Some(ask) = call.ask_mut() {
            ask.params.extend(typed.args.into_iter().map(|(name, text)| (name, Param::Text(text))));
        }
        self.bring_forward(subject)?;
        let (_, cfdb) = &self.warm[self.warm.len() - 1];
        cfdb.take_turn(order.number, order.newest);
        let is_fingerprint = matches!(call, Call::Fingerprint);
        let reply = self.call(cfdb, call, done);
        let scanned = cfdb.take_scanned();
        // A fingerprint is no answer, so the next answer still lists the files that have changed.
        if !is_fingerprint {
            done.scanned = scanned;
        }
        reply
    }

    fn call(&self, cfdb: &Cfdb, call: Call, done: &mut Done) -> Result<String> {
        match call {
            Call::Query(request) => encode(&cfdb.query(&request)?),
            Call::Run(request) => encode(&cfdb.run(&request)?),
            Call::Check(request) => {
                let reply = cfdb.check(&request)?;
                done.is_spent = reply.rules.iter().flat_map(|rule| &rule.error).any(is_limit);
                encode(&reply)
            }
            Call::Extract(request) => encode(&cfdb.extract(&request)?),
            Call::Enrich(request) => encode(&cfdb.enrich(&request)?),
            Call::Scope(request) => encode(&cfdb.scope(&request)?),
            Call::Diff(request) => encode(&cfdb.diff(&request)?),
            Call::Source(request) => encode(&cfdb.source(&request)?),
            Call::Schema(request) => encode(&cfdb.schema(request.keyspace.as_deref())?),
            Call::Drop(request) => {
                cfdb.drop_keyspace(&request.keyspace)?;
                encode(&DropReply { dropped: request.keyspace })
            }
            Call::Dump(request, path) => {
                let failed = |error| Error::io("write", path.display(), error);
                let mut out = BufWriter::new(File::options().write(true).open(&path).map_err(failed)?);
                let warnings = cfdb.dump(request.keyspace.as_deref(), &mut out)?;
                out.flush().map_err(failed)?;
                encode(&warnings)
            }
            Call::Snapshots => encode(&cfdb.snapshots()?),
            Call::Catalog => encode(&CatalogReply { queries: cfdb.catalog()? }),
            Call::Fingerprint => encode(&FingerprintReply { fingerprint: cfdb.fingerprint()? }),
            Call::Projects => {
                encode(&ProjectsReply { default: self.home.project().name.clone(), projects: self.names() })
            }
        }
    }

    /// Makes the last of the warm sessions the one for this subject.
    fn bring_forward(&mut self, mut subject: Subject) -> Result<()> {
        let registry = self.home.registry()?;
        if registry != self.registry {
            *self = Self { registry, ..Self::open(&self.config)? };
        }
        if subject.hir == Some(true) && !self.config.hir {
            return Err(Error::new(
                ErrorKind::Forbidden,
                "this server runs no build scripts, which `hir` needs",
            )
            .with_hint("start it with --hir"));
        }
        if subject.project.is_some() && !subject.projects.is_empty() {
            return Err(Error::new(ErrorKind::Usage, "give `project` or `projects`, not both"));
        }
        subject.hir = subject.hir.or(Some(self.config.hir));
        if let Some(name) = subject.project.take_if(|name| !self.registry.iter().any(|p| p.name == *name))
            && name != self.home.project().name
        {
            let names = self.names();
            let near = suggest::did_you_mean(&name, names.iter().map(String::as_str));
            return Err(Error::new(ErrorKind::NotFound, format!("the server has no project `{name}`"))
                .with_hint(format!("{near} It has: {}", names.join(", ")).trim()));
        }
        let session = match self.warm.iter().position(|(known, _)| *known == subject) {
            Some(at) => self.warm.remove(at).1,
            None => self.session(&subject)?,
        };
        if self.warm.len() == WARM_PROJECTS {
            self.warm.remove(0);
        }
        self.warm.push((subject, session));
        Ok(())
    }

    fn session(&self, subject: &Subject) -> Result<Cfdb> {
        let mut options = self.config.options();
        if subject.project.is_some() || !subject.projects.is_empty() {
            (options.project, options.projects) = (subject.project.clone(), subject.projects.clone());
        }
        options.hir = subject.hir == Some(true);
        options.progress = Some(Arc::new(|step| {
            send(if step == cfdb::QUERY_STEP { &Report::Querying } else { &Report::Building }, None);
        }));
        Cfdb::open(options)
    }

    fn names(&self) -> Vec<String> {
        let own = self.home.project();
        let others = self.registry.iter().filter(|project| project.name != own.name);
        std::iter::once(own).chain(others).map(|project| project.name.clone()).collect()
    }
}

fn encode(reply: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(reply).map_err(garbled)?;
    if json.len() > LARGEST_REPLY {
        let message = format!("the reply is larger than {} MiB", LARGEST_REPLY / MIB);
        return Err(Error::new(ErrorKind::Limit, message).with_hint("ask for less, or use the command line"));
    }
    Ok(json)
}

fn send(report: &Report, reply: Option<String>) {
    let mut out = io::stdout().lock();
    // A failure means that the server has gone, which the thread that reads from it acts on.
    for line in serde_json::to_string(report).into_iter().chain(reply) {
        let _ = out.write_all((line + "\n").as_bytes());
    }
    let _ = out.flush();
}

/// The engine may go on with a query that has run out of time.
fn is_limit(error: &Error) -> bool {
    error.kind == ErrorKind::Limit
}

/// Limits resident memory. A limit on address space would not do: the engine reserves gigabytes
/// that it never touches.
fn guard_memory(limit: usize) {
    loop {
        while IS_BUSY.load(Ordering::SeqCst) {
            if resident() > limit {
                process::exit(OUT_OF_MEMORY);
            }
            thread::sleep(Duration::from_millis(10));
        }
        thread::park();
    }
}

fn resident() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

pub(crate) fn garbled(error: serde_json::Error) -> Error {
    Error::new(
        ErrorKind::Internal,
        format!("a message between the server and its worker is garbled: {error}"),
    )
}
