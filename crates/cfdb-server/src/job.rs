//! What passes between the server and a worker: one line of JSON for each message.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cfdb::{
    Ask, CheckRequest, DiffRequest, EnrichRequest, Error, ExtractRequest, Inputs, QueryRequest, RunRequest,
    ScopeRequest, SourceRequest,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub subject: Subject,
    pub call: Call,
    pub typed: Typed,
}

/// What a question may say beside the library's fields. JSON has no form for the library's own
/// `Param::Text`, so these join the question's parameters only in the worker.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Typed {
    /// Parameters as text, each read as the command line reads `--param NAME=TEXT`.
    pub args: BTreeMap<String, String>,
}

/// A job as a worker gets it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Order<J> {
    pub job: J,
    /// Requests are numbered as they arrive.
    pub number: u64,
    pub newest: u64,
}

/// What any request may say beside its own fields.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Subject {
    /// A project of `.cfdb/projects.toml`, instead of the one that the server was started for.
    pub project: Option<String>,
    /// Several of them, as one graph; `*` stands for all.
    pub projects: Vec<String>,
    /// Whether to add rust-analyzer's answers. Only a server started with `--hir` does, and then by default.
    pub hir: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Call {
    Query(QueryRequest),
    Run(RunRequest),
    Check(CheckRequest),
    Extract(ExtractRequest),
    Enrich(EnrichRequest),
    Scope(ScopeRequest),
    Diff(DiffRequest),
    Source(SourceRequest),
    Schema(KeyspaceRequest),
    Drop(DropRequest),
    /// The facts may be more than a reply should hold in memory, so they go through a file.
    Dump(KeyspaceRequest, PathBuf),
    Snapshots,
    Catalog,
    Projects,
    Fingerprint,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct KeyspaceRequest {
    /// A stored snapshot, instead of the working tree.
    pub keyspace: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DropRequest {
    pub keyspace: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct DropReply {
    pub dropped: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct CatalogReply {
    pub queries: Vec<cfdb::CatalogEntry>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct ProjectsReply {
    /// The project that a request is about if it names none.
    pub default: String,
    pub projects: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct FingerprintReply {
    /// Changes when the source, its commit, the settings or the rules do.
    pub fingerprint: String,
}

/// What a worker says about the job in hand.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Report {
    Received,
    /// It starts to extract or load facts, or to run rules, each of which has a timeout of its own.
    Building,
    Querying,
    /// Unless it holds an error, the next line is the reply.
    Done(Done),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Done {
    pub error: Option<Error>,
    /// Each project whose working tree was looked at, and the files found there.
    pub scanned: Vec<(String, Inputs)>,
    /// The worker should be replaced: a query may still be running in it, or it has grown large.
    pub is_spent: bool,
}

impl Call {
    pub fn ask_mut(&mut self) -> Option<&mut Ask> {
        match self {
            Self::Query(request) => Some(&mut request.ask),
            Self::Run(request) => Some(&mut request.ask),
            Self::Check(request) => Some(&mut request.ask),
            _ => None,
        }
    }
}

impl From<Call> for Job {
    fn from(call: Call) -> Self {
        Self { subject: Subject::default(), call, typed: Typed::default() }
    }
}
