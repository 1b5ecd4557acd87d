//! Each command: builds its request, calls the library, and renders the reply.

use std::io::{Read, Write};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb::{
    Ask, Cfdb, CheckRequest, DiffRequest, EnrichRequest, Error, ErrorKind, ExtractRequest, Param, QueryReply,
    QueryRequest, Result, RunRequest, ScopeRequest, TestRequest,
};
use clap::CommandFactory;

use crate::args::{Args, Command, Format};
use crate::console::Console;
use crate::{hook, render, server};

/// Returns the exit code.
pub fn run(Args { command, shared }: Args, console: &mut Console) -> Result<u8> {
    if !command.formats().contains(&console.format) {
        let formats: Vec<String> = command.formats().iter().map(|format| format.name()).collect();
        let error =
            Error::new(ErrorKind::Usage, format!("this command has no format `{}`", console.format.name()));
        return Err(error.with_hint(format!("it has {}", formats.join(", "))));
    }
    if shared.source.is_some() && !command.formats().contains(&Format::Csv) {
        return Err(Error::new(ErrorKind::Usage, "--source is for the rows of `query` and `run`"));
    }
    if (shared.patch.is_some() || shared.offset.is_some()) && !command.formats().contains(&Format::Compact) {
        return Err(Error::new(ErrorKind::Usage, "--patch and --offset are for `check`, `query` and `run`"));
    }
    if let Command::Hook { outline } = command {
        return Ok(hook::run(shared.options(), outline, console));
    }
    let (mut options, ask) = (shared.options(), shared.ask()?);
    options.progress = console.progress();
    if shared.hir {
        let _ = writeln!(
            std::io::stderr(),
            "note: for Rust, --hir runs the workspace's build scripts and proc macros"
        );
    }
    // Never dropped: the process ends next, which frees a loaded graph faster.
    let cfdb = &*Box::leak(Box::new(Cfdb::open(options)?));
    let keyspace = shared.keyspace.as_deref();

    match command {
        Command::Check { rules, history: Some(range), .. } => {
            let mut request = cfdb::HistoryRequest::new(range);
            (request.rules, request.ask) = (rules, ask);
            render::history(&cfdb.history(&request)?, console);
        }
        Command::Check { rules, allow_incomplete, .. } => {
            return check(cfdb, rules, allow_incomplete, ask, console);
        }
        Command::ListViolations { rule } => return check(cfdb, vec![rule], false, ask, console),
        Command::Test { rules, allow_untested } => return test(cfdb, rules, allow_untested, ask, console),
        Command::Query { file: Some(file), .. } => render::rows(&cfdb.run_file(&file, &ask)?, console)?,
        Command::Query { cypher, .. } => {
            render::rows(&query(cfdb, cypher.unwrap_or_default(), ask)?, console)?
        }
        Command::Run { name: Some(name) } => render::rows(&run_named(cfdb, &name, ask)?, console)?,
        Command::Run { name: None } => render::catalog(&cfdb.catalog()?, console),
        Command::ListCallers { qname } => alias(cfdb, "callers", ("symbol", qname), ask, console)?,
        Command::FindCanonical { concept } => {
            alias(cfdb, "find-canonical", ("concept", concept), ask, console)?
        }
        Command::ListBypasses { concept } => {
            alias(cfdb, "list-bypasses", ("concept", concept), ask, console)?
        }
        Command::Init { agent: true, .. } => hook::report_settings(&cfdb.init_agent()?, console),
        Command::Init { rules, ban, .. } => {
            let mut request = cfdb::InitRequest::default();
            (request.rules, request.bans) = (rules, ban);
            render::init(&cfdb.init_with(&request)?, console);
        }
        Command::Extract { rev, facts, scip, scip_only } => {
            let mut request = ExtractRequest::default();
            (request.keyspace, request.rev, request.facts) = (ask.keyspace, rev, facts);
            (request.scip, request.scip_only) = (scip, scip_only);
            render::extract(&cfdb.extract(&request)?, console);
        }
        Command::Diff { a, b, kinds, moves } => {
            let mut request = DiffRequest::new(a, b);
            (request.kinds, request.moves) = (kinds, moves);
            diff(cfdb, &request, console)?;
        }
        Command::Enrich { passes } => {
            let mut request = EnrichRequest::default();
            (request.passes, request.keyspace) = (passes, ask.keyspace);
            render::enrich(&cfdb.enrich(&request)?, console);
        }
        Command::Scope { context } => {
            let mut request = ScopeRequest::new(context);
            request.keyspace = ask.keyspace;
            render::scope(&cfdb.scope(&request)?, console);
        }
        Command::Snapshots => render::snapshots(&cfdb.snapshots()?, console),
        Command::Drop { name } => {
            let name = name.as_deref().or(keyspace).ok_or_else(|| {
                Error::new(ErrorKind::Usage, "name the keyspace to drop")
                    .with_hint("`cfdb snapshots` lists them")
            })?;
            cfdb.drop_keyspace(name)?;
            render::dropped(name, console);
        }
        Command::Dump { out } => dump(cfdb, keyspace, out.as_deref(), console)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "cfdb", &mut script);
            console.print(&String::from_utf8_lossy(&script));
        }
        Command::Man => render::manual(Args::command(), console)
            .map_err(|error| Error::io("write", "the manual", error))?,
        Command::Reference { topic } => console.print(&render::reference(cfdb, topic)?),
        Command::Serve(args) => server::serve(args, &shared)?,
        Command::Mcp(args) => server::mcp(args, &shared)?,
        Command::Hook { .. } => {}
        Command::Schema => render::schema(&cfdb.schema(keyspace)?, console),
    }
    Ok(0)
}

fn check(
    cfdb: &Cfdb,
    rules: Vec<Utf8PathBuf>,
    allow_incomplete: bool,
    ask: Ask,
    console: &mut Console,
) -> Result<u8> {
    let mut request = CheckRequest::default();
    (request.rules, request.allow_incomplete, request.ask) = (rules, allow_incomplete, ask);
    let reply = cfdb.check(&request)?;
    console.is_brief &= request.ask.limit.is_none();
    render::check(&reply, cfdb.workspace(), console);
    Ok(reply.exit_code())
}

fn test(
    cfdb: &Cfdb,
    rules: Vec<Utf8PathBuf>,
    allow_untested: bool,
    ask: Ask,
    console: &mut Console,
) -> Result<u8> {
    let mut request = TestRequest::default();
    (request.rules, request.allow_untested, request.ask) = (rules, allow_untested, ask);
    let reply = cfdb.test(&request)?;
    match console.format {
        Format::Json => console.json(&reply),
        _ => console.print(&reply.render(console.is_coloured())),
    }
    Ok(reply.exit_code())
}

fn query(cfdb: &Cfdb, mut cypher: String, ask: Ask) -> Result<QueryReply> {
    if cypher == "-" {
        cypher = std::io::read_to_string(std::io::stdin())
            .map_err(|error| Error::io("read", "standard input", error))?;
    }
    let mut request = QueryRequest::new(cypher);
    request.ask = ask;
    cfdb.query(&request)
}

/// A log that is given as `-` is read from standard input.
fn read_log(cfdb: &Cfdb, name: &str, ask: &mut Ask) -> Result<()> {
    let dash = Param::Text("-".to_owned());
    if !ask.params.values().any(|value| *value == dash) {
        return Ok(());
    }
    let declared =
        cfdb.catalog()?.into_iter().filter(|query| query.name == name).flat_map(|query| query.params);
    for log in declared.filter(|param| param.ty == cfdb::ParamType::Log) {
        if let Some(value) = ask.params.get_mut(&log.name).filter(|value| **value == dash) {
            let mut bytes = Vec::new();
            std::io::stdin()
                .read_to_end(&mut bytes)
                .map_err(|error| Error::io("read", "standard input", error))?;
            *value = Param::Text(String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    Ok(())
}

fn run_named(cfdb: &Cfdb, name: &str, mut ask: Ask) -> Result<QueryReply> {
    read_log(cfdb, name, &mut ask)?;
    if name.contains(['/', '.']) {
        return cfdb.run_file(Utf8Path::new(name), &ask);
    }
    let mut request = RunRequest::new(name);
    request.ask = ask;
    cfdb.run(&request)
}

fn alias(
    cfdb: &Cfdb,
    name: &str,
    (param, value): (&str, String),
    mut ask: Ask,
    console: &mut Console,
) -> Result<()> {
    ask.params.insert(param.to_owned(), Param::Text(value));
    render::rows(&run_named(cfdb, name, ask)?, console)?;
    Ok(())
}

fn dump(cfdb: &Cfdb, keyspace: Option<&str>, out: Option<&Utf8Path>, console: &mut Console) -> Result<()> {
    let warnings = match (console.format, out) {
        (Format::Parquet, Some(folder)) => cfdb.dump_parquet(keyspace, folder)?,
        (Format::Jsonl, None) => {
            cfdb.dump(keyspace, &mut std::io::BufWriter::with_capacity(1 << 16, &mut *console))?
        }
        _ => return Err(Error::new(ErrorKind::Usage, "`--format parquet` and `--out DIR` go together")),
    };
    console.warn(&warnings);
    Ok(())
}

fn diff(cfdb: &Cfdb, request: &DiffRequest, console: &mut Console) -> Result<()> {
    if console.format == Format::Json {
        console.json(&cfdb.diff(request)?);
        return Ok(());
    }
    let summary = cfdb.diff_each(request, &mut |change| {
        let line = render::change(&change, console.format);
        writeln!(console, "{line}").map_err(|error| Error::io("write", "to standard output", error))
    })?;
    console.warn(&summary.warnings);
    Ok(())
}
