//! A running server, and the simplest clients for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Run, Workspace};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// Killed when dropped.
pub struct Process {
    pub child: Child,
    out: BufReader<ChildStdout>,
}

pub struct Server {
    pub process: Process,
    pub address: String,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

pub struct Mcp(pub Process);

impl Process {
    fn start(command: &mut Command) -> Self {
        let command = command.env("RUST_LOG", "error").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { out: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn workers(&self) -> Vec<String> {
        let found = Run::of(Command::new("pgrep").args(["-P", &self.child.id().to_string()]));
        found.stdout.lines().map(str::to_owned).collect()
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert!(self.out.read_line(&mut line).unwrap() > 0, "the server has ended");
        line
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Server {
    /// Returns once it has read the workspace.
    pub fn start(workspace: &Workspace, flags: &[&str]) -> Self {
        let mut process = Process::start(workspace.command(&["serve", "--port", "0"]).args(flags));
        let address = process.line().split_once("http://").unwrap().1.trim().to_owned();
        let server = Self { process, address };
        wait_until("it is idle", || server.load() == (0, 0));
        server
    }

    pub fn post(&self, verb: &str, request: Value) -> Response {
        self.send(&format!("POST /v1/{verb}"), &[], &request.to_string())
    }

    pub fn get(&self, path: &str) -> Response {
        self.send(&format!("GET {path}"), &[], "")
    }

    #[track_caller]
    pub fn query(&self, cypher: &str) -> Value {
        self.post("query", json!({ "cypher": cypher })).is(200)
    }

    /// How many requests run, and how many wait.
    pub fn load(&self) -> (u64, u64) {
        let health: Value = serde_json::from_str(&self.get("/v1/health").body).unwrap();
        (health["running"].as_u64().unwrap_or(0), health["queued"].as_u64().unwrap_or(0))
    }

    pub fn send(&self, line: &str, headers: &[&str], body: &str) -> Response {
        Response::read(self.open(line, headers, body))
    }

    /// Sends a request without waiting for its reply. HTTP/1.0 spares that any chunks.
    pub fn open(&self, line: &str, headers: &[&str], body: &str) -> TcpStream {
        let mut head = format!("{line} HTTP/1.0\r\nContent-Length: {}\r\n", body.len());
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            head += &format!("Host: {}\r\n", self.address);
        }
        head.extend(headers.iter().flat_map(|header| [header, "\r\n"]));
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(format!("{head}\r\n{body}").as_bytes()).unwrap();
        stream
    }
}

impl Response {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        // A server that refuses a request before reading all of it resets the connection afterwards.
        let outcome = stream.read_to_string(&mut text);
        let (head, body) = text.split_once("\r\n\r\n").unwrap_or_else(|| panic!("{outcome:?}: {text}"));
        Self { status: head[9..12].parse().unwrap(), head: head.to_lowercase(), body: body.to_owned() }
    }

    /// The body, which must come with this status.
    #[track_caller]
    pub fn is(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, status: u16, kind: &str, words: &str) {
        let error = &self.is(status)["error"];
        assert_eq!(error["kind"], kind, "{error}");
        let text = format!("{} {}", error["message"].as_str().unwrap(), error["hint"].as_str().unwrap());
        assert!(text.contains(words), "no {words:?} in {error}");
    }
}

impl Mcp {
    pub fn start(workspace: &Workspace, flags: &[&str]) -> Self {
        let mut mcp = Self(Process::start(workspace.command(&["mcp"]).args(flags)));
        let client = json!({ "name": "test", "version": "0" });
        mcp.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        mcp.write(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        mcp
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.write(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        serde_json::from_str(&self.0.line()).unwrap()
    }

    /// The reply to a line that need not be JSON.
    pub fn send_line(&mut self, line: &str) -> Value {
        writeln!(self.0.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        serde_json::from_str(&self.0.line()).unwrap()
    }

    /// A tool's text, or its error's.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = &self.request("tools/call", json!({ "name": tool, "arguments": arguments }))["result"];
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    #[track_caller]
    pub fn json(&mut self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.call(tool, arguments).unwrap()).unwrap()
    }

    fn write(&mut self, message: Value) {
        writeln!(self.0.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
}

pub fn signal(name: &str, pid: &str) {
    Run::of(Command::new("kill").args([&format!("-{name}"), pid])).exits(0);
}

/// A process that has ended may not have been reaped yet.
pub fn is_running(pid: &str) -> bool {
    let state = Run::of(Command::new("ps").args(["-o", "stat=", "-p", pid])).stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
