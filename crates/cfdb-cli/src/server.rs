//! The flags of `serve` and `mcp`, and their logging.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use camino::Utf8PathBuf;
use cfdb::{Error, ErrorKind, Result};
use cfdb_server::{Config, Limits, Listen, TOKEN_VARIABLE};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::args::Shared;

#[derive(clap::Args)]
pub struct ServeArgs {
    /// The port; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 7717)]
    port: u16,
    /// The address; any but loopback needs a bearer token, from CFDB_TOKEN or --token-file
    #[arg(long, alias = "bind", value_name = "IP", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// Require the bearer token that this file holds
    #[arg(long, value_name = "FILE")]
    token_file: Option<Utf8PathBuf>,
    #[command(flatten)]
    warm: WarmArgs,
}

#[derive(clap::Args)]
#[command(
    after_help = "Here --timeout (default 10) and --limit (default 10000) are the most that a request gets."
)]
pub struct WarmArgs {
    /// How many requests run at once, each in a process of its own
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.workers)]
    workers: usize,
    /// How many more may wait; the rest are refused
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.queue)]
    queue: usize,
    /// Stop a request whose process takes more memory than this
    #[arg(long, value_name = "MIB", default_value_t = Limits::DEFAULT.memory)]
    memory: usize,
    /// Append each query and its outcome to this file, as JSONL
    #[arg(long, value_name = "FILE")]
    query_log: Option<Utf8PathBuf>,
}

pub fn serve(args: ServeArgs, shared: &Shared) -> Result<()> {
    let token = match &args.token_file {
        Some(path) => Some(std::fs::read_to_string(path).map_err(|error| Error::io("read", path, error))?),
        None => std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty()),
    };
    let token = token.map(|token| token.trim().to_owned());
    let listen = Listen { address: SocketAddr::new(args.host, args.port), token };
    start_logging(LevelFilter::INFO)?;
    cfdb_server::serve(config(args.warm, shared)?, listen, |address| {
        let _ = writeln!(io::stdout(), "cfdb is listening on http://{address}");
    })
}

pub fn mcp(args: WarmArgs, shared: &Shared) -> Result<()> {
    start_logging(LevelFilter::WARN)?;
    cfdb_server::mcp(config(args, shared)?)
}

fn config(WarmArgs { workers, queue, memory, query_log }: WarmArgs, shared: &Shared) -> Result<Config> {
    let mut ask = shared.ask()?;
    let (timeout, limit) = (ask.timeout.take(), ask.limit.take());
    if ask != cfdb::Ask::default() {
        return Err(Error::new(ErrorKind::Usage, "a server takes no keyspace, revision, parameter or set")
            .with_hint("each request gives its own"));
    }
    let time = timeout.map(Duration::try_from_secs_f64).transpose();
    let time = time.map_err(|error| Error::new(ErrorKind::Usage, format!("--timeout: {error}")))?;
    let (time, rows) = (time.unwrap_or(Limits::DEFAULT.time), limit.unwrap_or(Limits::DEFAULT.rows));
    let cfdb::Options { workspace, db, project, projects, hir, offline, .. } = shared.options();
    let limits = Limits { time, rows, memory, workers, queue };
    Ok(Config { workspace, db, project, projects, hir, offline, limits, query_log })
}

/// To standard error, as `RUST_LOG` says or else from this level up.
fn start_logging(level: LevelFilter) -> Result<()> {
    let filter = match std::env::var("RUST_LOG").ok().filter(|text| !text.is_empty()) {
        Some(text) => {
            text.parse().map_err(|error| Error::new(ErrorKind::Usage, format!("RUST_LOG: {error}")))?
        }
        None => Targets::new().with_default(level),
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(filter).init();
    Ok(())
}

fn address(text: &str) -> Result<IpAddr, std::net::AddrParseError> {
    if text == "localhost" { Ok(Ipv4Addr::LOCALHOST.into()) } else { text.parse() }
}
