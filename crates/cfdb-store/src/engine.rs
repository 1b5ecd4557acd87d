//! Starts the engine with sane limits, and turns its failures into cfdb's errors.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;
use std::{fs, thread};

use cfdb_core::{Error, ErrorKind, Result};
use lbug::{Connection, Database, QueryResult, SystemConfig, Value};

/// The engine drops, without a word, any path longer than its setting.
pub(crate) const MAX_HOPS: u32 = 1000;

/// Each node table's primary key: a number that is unique in its store and never shown.
pub(crate) const ROW: &str = "_row";

/// How a query fails when a regex that it computes is invalid, and when it would build a huge value.
pub(crate) const BAD_REGEX: &str = "a regex is invalid, or lacks the group that is asked for";
pub(crate) const TOO_LARGE: &str = "a range or a string would be too long";

/// How it fails where the engine would go on with a wrong value.
pub(crate) const OVERFLOW: &str = "a sum or a product is too large for a whole number";
pub(crate) const NULL_VALUE: &str = "a value given to `map` is NULL";
pub(crate) const EMPTY_SEPARATOR: &str = "a regex that splits a string must not match the empty string";

/// The engine parses and plans by recursion.
pub(crate) const STACK_BYTES: usize = 64 << 20;

const MIB: u64 = 1 << 20;

pub(crate) enum Place<'a> {
    Memory,
    NewFile(&'a Path),
    ReadOnlyFile(&'a Path),
}

/// A connection for one query, and the time by which that must end.
pub(crate) struct Session<'a> {
    connection: Connection<'a>,
    deadline: Option<Instant>,
}

/// Opens a database that holds about `bytes` of data. The engine reserves address space for both
/// of its limits at once, and its defaults of terabytes fail under `ulimit -v`. Each
/// database takes a share of what is left, so that there is room for the next.
pub(crate) fn open(place: Place<'_>, bytes: u64) -> Result<Database, lbug::Error> {
    let pool = (8 * bytes).max(2048 * MIB).min(free_address_space() / 6);
    let threads = thread::available_parallelism().map_or(1, NonZeroUsize::get).min(8);
    let config = SystemConfig::default()
        .buffer_pool_size(pool)
        .max_db_size((4 * bytes).max(128 * MIB).next_power_of_two())
        .max_num_threads(threads as u64)
        .auto_checkpoint(false);
    match place {
        Place::Memory => Database::in_memory(config),
        Place::NewFile(path) => Database::new(path, config),
        Place::ReadOnlyFile(path) => Database::new(path, config.read_only(true)),
    }
}

/// A database with no tables, for questions about the engine itself.
pub(crate) fn empty() -> Option<&'static Database> {
    static EMPTY: LazyLock<Option<Database>> = LazyLock::new(|| {
        let config = SystemConfig::default().buffer_pool_size(64 * MIB).max_db_size(8 * MIB);
        Database::in_memory(config.max_num_threads(1)).ok()
    });
    EMPTY.as_ref()
}

/// A connection that works on one thread, since only then is the order of rows stable.
pub(crate) fn connect(database: &Database) -> Result<Connection<'_>, lbug::Error> {
    let mut connection = Connection::new(database)?;
    connection.set_max_num_threads_for_exec(1);
    Ok(connection)
}

impl<'a> Session<'a> {
    pub(crate) fn new(database: &'a Database, deadline: Option<Instant>) -> Result<Self> {
        Ok(Self { connection: connect(database).map_err(query_error)?, deadline })
    }

    pub(crate) fn query(&self, text: &str, values: Vec<(&str, Value)>) -> Result<QueryResult<'a>> {
        if text.contains('*') {
            let setting = format!("CALL var_length_extend_max_depth={MAX_HOPS}");
            self.connection.query(&setting).map_err(query_error)?;
        }
        let mut statement = self.connection.prepare(text).map_err(query_error)?;
        self.check_time()?;
        if let Some(deadline) = self.deadline {
            let left = deadline.saturating_duration_since(Instant::now()).as_millis();
            self.connection.set_query_timeout(u64::try_from(left).unwrap_or(u64::MAX).clamp(1, 1 << 40));
        }
        self.connection.execute(&mut statement, values).map_err(query_error)
    }

    pub(crate) fn check_time(&self) -> Result<()> {
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(out_of_time()),
            _ => Ok(()),
        }
    }
}

pub(crate) fn out_of_time() -> Error {
    Error::new(ErrorKind::Limit, "the query ran out of time")
        .with_hint("narrow its patterns with labels and filters, or raise the timeout")
}

pub(crate) fn out_of_memory() -> Error {
    Error::new(ErrorKind::Limit, "the query ran out of memory")
        .with_hint("narrow its patterns with labels and filters, or return fewer rows")
}

/// The engine's own words, without the wrappers that it and its bindings add.
pub(crate) fn message(error: &lbug::Error) -> String {
    let text = match error {
        lbug::Error::FailedQuery(text) | lbug::Error::FailedPreparedStatement(text) => text.clone(),
        other => other.to_string(),
    };
    let text = text.split_once(" exception: ").map_or(text.as_str(), |(_, rest)| rest);
    text.trim().to_owned()
}

/// A string literal as the engine reads it.
pub(crate) fn quote(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '\'' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

fn query_error(error: lbug::Error) -> Error {
    let text = message(&error);
    if text.starts_with("Interrupted") {
        return out_of_time();
    }
    if text.contains("buffer pool is full") || text.contains("bad_alloc") {
        return out_of_memory();
    }
    if text == TOO_LARGE {
        return Error::new(ErrorKind::Limit, text);
    }
    if text == EMPTY_SEPARATOR {
        return Error::new(ErrorKind::Query, text)
            .with_hint("write `+` for `*`; `split(text, '')` gives each character");
    }
    if text == NULL_VALUE {
        return Error::new(ErrorKind::Query, text).with_hint("give it a default with `coalesce`");
    }
    if text == OVERFLOW {
        return Error::new(ErrorKind::Query, text).with_hint("convert the numbers with `toFloat`");
    }
    if text.contains("Regex match group index") {
        return Error::new(ErrorKind::Query, BAD_REGEX).with_hint("regexes follow RE2");
    }
    // A wrong call is followed by every signature of the function.
    let text =
        text.split("\nExpected:").flat_map(|text| text.split(" Supported inputs")).next().unwrap_or_default();
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace('`', "");
    Error::new(ErrorKind::Query, format!("the engine cannot run the query: {text}"))
        .with_hint("`cfdb schema` gives each attribute's type, and docs/cypher.md describes the dialect")
}

/// What the process has left of its limit on virtual memory, where the system tells it.
fn free_address_space() -> u64 {
    let number = |file: &str, name: &str| -> Option<u64> {
        let text = fs::read_to_string(file).ok()?;
        text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
    };
    let Some(limit) = number("/proc/self/limits", "Max address space") else { return u64::MAX };
    // The engine takes a size of 0 to mean most of the machine's memory.
    limit.saturating_sub(number("/proc/self/status", "VmSize:").unwrap_or(0) * 1024).max(MIB)
}
