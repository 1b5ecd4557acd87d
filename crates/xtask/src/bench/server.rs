//! `serve` on ripgrep: a warm query, the first one after an edit, and many clients while files change.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use super::{Bench, Checkout, Sample, Verdict, duration};

const EDITED_FILE: &str = "grep-cli/src/human.rs";
/// Has callers in several crates, and none in the edited file.
const SYMBOL: &str = "grep_matcher::Match::new";

const WARM_QUERIES: usize = 500;
const EDITS: usize = 9;
const CLIENTS: usize = 16;
const LOAD_TIME: Duration = Duration::from_secs(60);
const EDIT_EVERY: Duration = Duration::from_secs(1);
/// The peak of memory in the load's last third may be this many times that in its second.
const FLAT: f64 = 1.1;

pub fn run(bench: &mut Bench) -> Result<()> {
    let checkout = Checkout::of("ripgrep")?;
    let probe = Probe::new(checkout.workspace.join(EDITED_FILE))?;
    probe.edit(Edit::Body)?;
    let server = Server::start(&mut bench.cfdb(&["serve", "--port", "0"], &checkout))?;
    let expected =
        bench.cfdb(&["run", "callers", "--param", &format!("symbol={SYMBOL}")], &checkout).output()?;
    let expected = serde_json::from_slice::<Value>(&expected.stdout)?["rows"].take();
    ensure!(expected.as_array().is_some_and(|rows| !rows.is_empty()), "{SYMBOL} has no callers");
    let ask = || {
        ensure!(server.callers(SYMBOL)? == expected, "the server and the command line disagree");
        Ok(())
    };
    ask()?;

    let (warm, times) = server.measure(|| (0..WARM_QUERIES).map(|_| timed(ask)).collect())?;
    let warm = Sample { wall: percentile(&times, 95), ..warm };
    let result = format!("median {}", duration(percentile(&times, 50)));
    bench.report(
        "ripgrep: `serve`, warm `callers`, p95",
        warm,
        Verdict::within(warm, 0.020).map(|v| Verdict { result, ..v }),
    );

    for (kind, what) in [(Edit::Body, "a body"), (Edit::Declaration, "a declaration")] {
        let edit_and_ask = || probe.edit(kind).and_then(|()| probe.ask(&server));
        let (fresh, times) = server.measure(|| (0..EDITS).map(|_| timed(edit_and_ask)).collect())?;
        let result = format!("slowest {}", duration(percentile(&times, 100)));
        let verdict = Verdict::within(fresh, 0.5).map(|verdict| Verdict { result, ..verdict });
        bench.report(&format!("ripgrep: `serve`, from editing {what} to a fresh answer"), fresh, verdict);
    }

    let mut memory = Vec::new();
    let (load, times) = server.measure(|| {
        let end = Instant::now() + LOAD_TIME;
        let (server, probe) = (&server, &probe);
        let client = move || -> Result<Vec<f64>> {
            let mut times = Vec::new();
            while Instant::now() < end {
                times.extend([timed(ask)?, timed(|| probe.ask(server))?]);
            }
            Ok(times)
        };
        thread::scope(|scope| {
            let clients = [(); CLIENTS].map(|()| scope.spawn(client));
            while Instant::now() < end {
                probe.edit(Edit::Body)?;
                thread::sleep(EDIT_EVERY);
                memory.push(server.usage()?.iter().map(|process| process.megabytes).sum::<f64>());
            }
            let times = clients.map(|client| client.join().map_err(|_| anyhow!("a client panicked"))?);
            Ok(times.into_iter().collect::<Result<Vec<_>>>()?.concat())
        })
    })?;
    let third = memory.len() / 3;
    let [middle, last] = [&memory[third..2 * third], &memory[2 * third..]].map(|part| percentile(part, 100));
    let verdict = Verdict {
        result: format!(
            "{} answers, all right; all processes {middle:.0} MB, then {last:.0} MB",
            times.len()
        ),
        target: "no error, flat memory".to_owned(),
        is_met: last <= middle * FLAT,
    };
    bench.report(
        &format!("ripgrep: `serve`, {CLIENTS} clients and an edit each second"),
        load,
        Some(verdict),
    );
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Body,
    /// Also renames the caller, so that any file's names may bind differently.
    Declaration,
}

/// A function at the end of a file. Each edit puts one more statement before its only call.
struct Probe {
    path: PathBuf,
    original: String,
    begun: AtomicUsize,
    saved: AtomicUsize,
}

impl Probe {
    fn new(path: PathBuf) -> Result<Self> {
        Ok(Self { original: fs::read_to_string(&path)?, path, begun: 0.into(), saved: 0.into() })
    }

    fn edit(&self, kind: Edit) -> Result<()> {
        let (edit, draft) = (self.begun.fetch_add(1, SeqCst) + 1, self.path.with_extension("draft"));
        let (name, statements) = (if kind == Edit::Body { 0 } else { edit }, "drop(0);\n".repeat(edit));
        fs::write(
            &draft,
            format!("{}fn probed() {{}} fn caller_{name}() {{ {statements}probed() }}\n", self.original),
        )?;
        fs::rename(draft, &self.path)?;
        self.saved.store(edit, SeqCst);
        Ok(())
    }

    /// The answer must be that of a version that the file had while the request was under way.
    fn ask(&self, server: &Server) -> Result<()> {
        let oldest = self.saved.load(SeqCst);
        let rows = server.callers("grep_cli::human::probed")?;
        let mut versions = oldest..=self.begun.load(SeqCst);
        let first_line = self.original.matches('\n').count() + 1;
        let is_right = versions.any(|edit| rows[0]["line"] == first_line + edit);
        ensure!(is_right && rows[1].is_null(), "after edit {oldest}, the answer is {rows}");
        Ok(())
    }
}

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(command: &mut Command) -> Result<Self> {
        let child = command.env("RUST_LOG", "warn").stdout(Stdio::piped()).spawn()?;
        let (mut server, mut line) = (Self { child, address: String::new() }, String::new());
        BufReader::new(server.child.stdout.take().context("no pipe")?).read_line(&mut line)?;
        line.split_once("http://")
            .context("the server did not start")?
            .1
            .trim()
            .clone_into(&mut server.address);
        Ok(server)
    }

    /// The rows, through a new connection.
    fn callers(&self, symbol: &str) -> Result<Value> {
        let body = json!({ "name": "callers", "params": { "symbol": symbol } }).to_string();
        let head =
            format!("POST /v1/run HTTP/1.0\r\nHost: {}\r\nContent-Length: {}", self.address, body.len());
        let (mut stream, mut response) = (TcpStream::connect(&self.address)?, String::new());
        stream.set_read_timeout(Some(LOAD_TIME))?;
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
        stream.read_to_string(&mut response)?;
        let reply = response.strip_prefix("HTTP/1.0 200").and_then(|rest| rest.split_once("\r\n\r\n"));
        let (_, reply) = reply.with_context(|| format!("the server answered {response}"))?;
        Ok(serde_json::from_str::<Value>(reply)?["rows"].take())
    }

    /// The times that `requests` returns, with their median and the server's mean CPU time for one.
    fn measure(&self, requests: impl FnOnce() -> Result<Vec<f64>>) -> Result<(Sample, Vec<f64>)> {
        let cpu = |usage: &[Sample]| usage.iter().map(|process| process.cpu).sum::<f64>();
        let (before, times, after) = (self.usage()?, requests()?, self.usage()?);
        let megabytes = after.iter().map(|process| process.megabytes).fold(0.0, f64::max);
        let cpu = (cpu(&after) - cpu(&before)) / times.len() as f64;
        Ok((Sample { wall: percentile(&times, 50), cpu, megabytes }, times))
    }

    /// The CPU time so far and the resident memory now, of the server and of each worker, as Linux tells them.
    fn usage(&self) -> Result<Vec<Sample>> {
        let mut usage = Vec::new();
        for process in fs::read_dir("/proc")?.flatten() {
            let read = |name| fs::read_to_string(process.path().join(name)).unwrap_or_default();
            let (stat, id) = (read("stat"), self.child.id().to_string());
            let fields: Vec<&str> = stat.rsplit(") ").next().unwrap_or_default().split(' ').collect();
            if process.file_name() == *id || fields.get(1) == Some(&&*id) {
                let ticks: f64 = fields.iter().skip(11).take(4).flat_map(|field| field.parse::<f64>()).sum();
                let status = read("status");
                let resident = status.split("VmRSS:").nth(1).and_then(|rest| rest.split_whitespace().next());
                let megabytes = resident.map_or(Ok(0.0), str::parse::<f64>)? * 1024.0 / 1e6;
                usage.push(Sample { wall: 0.0, cpu: ticks / 100.0, megabytes });
            }
        }
        Ok(usage)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

fn percentile(figures: &[f64], percent: usize) -> f64 {
    let mut figures = figures.to_vec();
    figures.sort_by(f64::total_cmp);
    figures[(figures.len() * percent / 100).min(figures.len() - 1)]
}
