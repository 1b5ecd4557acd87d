//! A running `cfdb serve`, and what its requests cost.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Sample;

const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Server {
    child: Child,
    address: String,
}

impl Server {
    pub fn start(command: &mut Command) -> Result<Self> {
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
    pub fn callers(&self, symbol: &str) -> Result<Value> {
        let reply = self.post("run", &json!({ "name": "callers", "params": { "symbol": symbol } }))?;
        Ok(serde_json::from_str::<Value>(&reply)?["rows"].take())
    }

    /// The body of a reply that is no error.
    pub fn post(&self, verb: &str, request: &Value) -> Result<String> {
        let body = request.to_string();
        let head =
            format!("POST /v1/{verb} HTTP/1.0\r\nHost: {}\r\nContent-Length: {}", self.address, body.len());
        let (mut stream, mut response) = (TcpStream::connect(&self.address)?, String::new());
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
        stream.read_to_string(&mut response)?;
        let reply = response.strip_prefix("HTTP/1.0 200").and_then(|rest| rest.split_once("\r\n\r\n"));
        let (_, reply) = reply.with_context(|| format!("the server answered {response}"))?;
        Ok(reply.to_owned())
    }

    /// The times that `requests` returns, with their median and the server's mean CPU time for one.
    pub fn measure(&self, requests: impl FnOnce() -> Result<Vec<f64>>) -> Result<(Sample, Vec<f64>)> {
        let cpu = |usage: &[Sample]| usage.iter().map(|process| process.cpu).sum::<f64>();
        let (before, times, after) = (self.usage()?, requests()?, self.usage()?);
        let megabytes = after.iter().map(|process| process.megabytes).fold(0.0, f64::max);
        let cpu = (cpu(&after) - cpu(&before)) / times.len() as f64;
        Ok((Sample { wall: percentile(&times, 50), cpu, megabytes }, times))
    }

    /// The CPU time so far and the resident memory now, of the server and of each worker, as Linux tells them.
    pub fn usage(&self) -> Result<Vec<Sample>> {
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

pub fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

pub fn percentile(figures: &[f64], percent: usize) -> f64 {
    let mut figures = figures.to_vec();
    figures.sort_by(f64::total_cmp);
    figures[(figures.len() * percent / 100).min(figures.len() - 1)]
}
