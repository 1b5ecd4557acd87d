//! The one table of verbs. It drives the routes, the reading of requests and the OpenAPI document.

use std::sync::LazyLock;

use cfdb::{
    CheckReply, DiffReply, EnrichReply, Error, ErrorKind, ExtractReply, QueryReply, Result, SchemaReply,
    ScopeReply, SnapshotsReply, SourceReply, suggest,
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::job::{Call, CatalogReply, DropReply, FingerprintReply, Job, ProjectsReply, Subject, Typed};

pub(crate) type Fields = Map<String, Value>;

pub(crate) struct Verb {
    pub name: &'static str,
    pub summary: &'static str,
    /// It only reads and takes only strings, so that `GET` can ask for it too.
    pub is_lookup: bool,
    /// It takes parameters, and so the fields of [`Typed`].
    is_question: bool,
    pub reply: fn(&mut SchemaGenerator) -> Schema,
    request: fn(&mut SchemaGenerator) -> Schema,
    read: Box<dyn Fn(Fields) -> Result<Call> + Send + Sync>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

pub(crate) static VERBS: LazyLock<Vec<Verb>> = LazyLock::new(|| {
    vec![
        Verb::new::<_, QueryReply>("query", "Run Cypher", Call::Query).question(),
        Verb::new::<_, QueryReply>("run", "Run a query of the catalog", Call::Run).question(),
        Verb::new::<_, CheckReply>("check", "Run rules; a violation is a verdict, not an error", Call::Check)
            .question(),
        Verb::new::<_, ExtractReply>("extract", "Store a snapshot under a keyspace", Call::Extract),
        Verb::new::<_, EnrichReply>("enrich", "Add the facts of passes to a keyspace", Call::Enrich),
        Verb::new::<_, ScopeReply>("scope", "List the debt of one bounded context", Call::Scope).lookup(),
        Verb::new::<_, DiffReply>("diff", "Compare two keyspaces or revisions", Call::Diff),
        Verb::new::<_, DropReply>("drop", "Delete a keyspace", Call::Drop),
        Verb::new::<_, SnapshotsReply>("snapshots", "List the keyspaces", |Nothing {}| Call::Snapshots)
            .lookup(),
        Verb::new::<_, String>(DUMP, "Stream the facts as canonical JSONL", |request| {
            Call::Dump(request, Default::default())
        })
        .lookup(),
        Verb::new::<_, SchemaReply>("schema", "Describe the labels, edges and attributes", Call::Schema)
            .lookup(),
        Verb::new::<_, CatalogReply>("catalog", "List the queries that `run` knows", |Nothing {}| {
            Call::Catalog
        })
        .lookup(),
        Verb::new::<_, SourceReply>("source", "Read a file that the facts describe", Call::Source).lookup(),
        Verb::new::<_, ProjectsReply>("projects", "List the projects", |Nothing {}| Call::Projects).lookup(),
        Verb::new::<_, FingerprintReply>(FINGERPRINT, "Tell whether anything has changed", |Nothing {}| {
            Call::Fingerprint
        })
        .lookup(),
    ]
});

/// The one verb whose reply is not a JSON object.
pub(crate) const DUMP: &str = "dump";

/// The verb that an open page keeps asking.
pub(crate) const FINGERPRINT: &str = "fingerprint";

impl Verb {
    pub fn named(name: &str) -> Result<&'static Self> {
        VERBS.iter().find(|verb| verb.name == name).ok_or_else(|| {
            let near = suggest::did_you_mean(name, VERBS.iter().map(|verb| verb.name));
            Error::new(ErrorKind::NotFound, format!("there is no verb `{name}`")).with_hint(near)
        })
    }

    pub fn job(&self, mut fields: Fields) -> Result<Job> {
        let shared =
            ["project", "projects", "hir"].into_iter().filter_map(|name| fields.remove_entry(name)).collect();
        let typed = self.is_question.then(|| fields.remove_entry("args")).flatten().into_iter().collect();
        let job = read(shared)
            .and_then(|subject| Ok(Job { subject, typed: read(typed)?, call: (self.read)(fields)? }));
        job.map_err(|error| {
            let schema = self.request_schema(&mut SchemaGenerator::default());
            let names = schema["properties"].as_object().into_iter().flat_map(Map::keys);
            let names: Vec<&str> = names.map(String::as_str).collect();
            error.with_hint(format!("`{}` takes {}", self.name, names.join(", ")))
        })
    }

    /// The library's request, with the fields of a [`Subject`], and of [`Typed`], among its own.
    pub fn request_schema(&self, generator: &mut SchemaGenerator) -> Value {
        let mut schema = (self.request)(generator).to_value();
        let typed = self.is_question.then(|| Typed::json_schema(generator));
        for shared in typed.into_iter().chain([Subject::json_schema(generator)]).map(Schema::to_value) {
            for (name, field) in shared["properties"].as_object().into_iter().flatten() {
                schema["properties"][name] = field.clone();
            }
        }
        schema
    }

    fn new<Request, Reply>(name: &'static str, summary: &'static str, call: fn(Request) -> Call) -> Self
    where
        Request: DeserializeOwned + JsonSchema + 'static,
        Reply: JsonSchema,
    {
        Self {
            name,
            summary,
            is_lookup: false,
            is_question: false,
            request: Request::json_schema,
            reply: SchemaGenerator::subschema_for::<Reply>,
            read: Box::new(move |fields| read(fields).map(call)),
        }
    }

    fn question(self) -> Self {
        Self { is_question: true, ..self }
    }

    fn lookup(self) -> Self {
        Self { is_lookup: true, ..self }
    }
}

/// Deserialises, naming the field at fault. serde does not know it inside a flattened struct, but it
/// is the one without which that fault goes away.
fn read<T: DeserializeOwned>(fields: Fields) -> Result<T> {
    T::deserialize(&fields).map_err(|fault| {
        let fault = fault.to_string();
        let without = |name: &String| {
            let mut rest = fields.clone();
            rest.remove(name);
            T::deserialize(&rest).err().map(|fault| fault.to_string()).unwrap_or_default()
        };
        let is_missing = |fault: &str| fault.starts_with("missing field");
        let is_named = is_missing(&fault) || fault.starts_with("unknown field");
        // No request has more fields than this, so the search is cheap even for a huge one.
        let trials = fields.keys().take(16).filter(|_| !is_named).map(|name| (name, without(name)));
        // A required field's absence hides any other fault, so that one is the last suspect.
        let suspect = trials.filter(|(_, left)| *left != fault).min_by_key(|(_, left)| is_missing(left));
        let fault = fault.split(", expected one of").next().unwrap_or_default();
        Error::new(
            ErrorKind::Usage,
            suspect.map_or(fault.to_owned(), |(name, _)| format!("`{name}`: {fault}")),
        )
    })
}
