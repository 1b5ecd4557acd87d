//! `query` and `run`.

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Layer, Result, Warning, suggest};
use cfdb_store::Store;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{edits, rename};
use crate::Cfdb;
use crate::ask::question::{Ask, Question, ReplyFormat};
use crate::ask::rule::{self, ParamType, Parameter, Rule, RuleFile};
use crate::ask::{doubt, excerpts, lean};
use crate::derive::{change, models, nearest};
use crate::report::{Diagnostic, Table, compact};
use crate::snapshot::{Snapshot, SnapshotInfo};
use crate::workspace::config::Config;

/// The bytes that a server may add to a reply.
const SERVERS_SHARE: usize = 300;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct QueryRequest {
    pub cypher: String,
    #[serde(flatten)]
    pub ask: Ask,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RunRequest {
    /// The name of a catalog query.
    pub name: String,
    #[serde(flatten)]
    pub ask: Ask,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct QueryReply {
    #[serde(flatten)]
    pub table: Table,
    pub warnings: Vec<Warning>,
    pub snapshot: SnapshotInfo,
    /// With the format `patch`, the diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
    /// The query limits the bytes of its reply, which a grid would pad.
    #[serde(skip)]
    #[doc(hidden)]
    pub has_budget: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CatalogEntry {
    pub name: String,
    pub summary: String,
    pub doc: String,
    pub params: Vec<Parameter>,
    pub cypher: String,
}

impl CatalogEntry {
    pub(super) fn of(rule: Rule) -> Self {
        Self {
            summary: rule.summary(),
            name: rule.id,
            doc: rule.doc,
            params: rule.parameters,
            cypher: rule.text,
        }
    }
}

impl QueryReply {
    /// The rows and the warnings as text, grouped by file.
    pub fn compact(&self) -> String {
        compact::rows(&self.table) + &compact::warnings(&self.warnings)
    }

    /// Leaves out rows from the end, and repeated kinds of warning, until the JSON takes at most this many bytes.
    fn fit(&mut self, bytes: usize) {
        fn size(value: &impl Serialize) -> usize {
            serde_json::to_string(value).map_or(0, |json| json.len())
        }
        self.has_budget = true;
        let mut codes = std::collections::BTreeSet::new();
        self.warnings.retain(|warning| codes.insert(warning.code.clone()));
        let mut taken = size(self) + SERVERS_SHARE;
        while taken > bytes && self.table.rows.len() > 1 {
            taken -= self.table.rows.pop().map_or(0, |row| size(&row) + 1);
            self.table.truncated = true;
        }
    }
}

impl QueryRequest {
    pub fn new(cypher: impl Into<String>) -> Self {
        Self { cypher: cypher.into(), ask: Ask::default() }
    }
}

impl RunRequest {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ask: Ask::default() }
    }
}

impl Cfdb {
    /// Runs Cypher. A header's `param` lines count here too, if the text has a valid header.
    pub fn query(&self, request: &QueryRequest) -> Result<QueryReply> {
        let rule =
            Rule::parse("query", "query", &request.cypher).unwrap_or_else(|_| Rule::bare(&request.cypher));
        self.answer(&rule, &request.ask, false)
    }

    /// Runs a query of the catalog.
    pub fn run(&self, request: &RunRequest) -> Result<QueryReply> {
        let name = request.name.as_str();
        let Some(query) = rule::catalog_query(&self.context, name)? else {
            let near = suggest::did_you_mean(name, rule::catalog(&self.context)?.keys().map(String::as_str));
            return Err(Error::new(ErrorKind::NotFound, format!("the catalog has no query `{name}`"))
                .with_hint(format!("{near} `cfdb run` lists them").trim()));
        };
        self.answer(&query.rule?, &request.ask, true)
    }

    /// Runs a `.cypher` file.
    pub fn run_file(&self, path: &Utf8Path, ask: &Ask) -> Result<QueryReply> {
        self.answer(&RuleFile::read(&self.context, path).rule?, ask, true)
    }

    /// The queries that [`Cfdb::run`] knows: the embedded ones, and those in `.cfdb/queries/`.
    pub fn catalog(&self) -> Result<Vec<CatalogEntry>> {
        rule::catalog(&self.context)?.into_values().map(|file| file.rule.map(CatalogEntry::of)).collect()
    }

    /// `has_defaults` says that a mistyped parameter could leave a default in force, and is an error.
    pub(crate) fn answer(&self, rule: &Rule, ask: &Ask, has_defaults: bool) -> Result<QueryReply> {
        let (config, timeout) = (Config::read(self.workspace())?, ask.timeout()?);
        let mut warnings = Vec::new();
        let question = Question::new(rule.clone(), ask, &config)?;
        question.require_since(ask)?;
        match ask.refuse_unused([&question]) {
            Err(error) if has_defaults && !rule.parameters.is_empty() => return Err(error),
            Err(error) => warnings.push(
                Diagnostic { code: "unused_parameter".to_owned(), ..Diagnostic::from(&error) }.to_warning(),
            ),
            Ok(()) => {}
        }
        let answer = |snapshot: &mut Snapshot<'_>| {
            let (mut question, mut warnings) = (question.clone(), warnings.clone());
            let then = ask.since.as_deref().map(|since| snapshot.open_since(since)).transpose()?;
            let listing =
                then.as_ref().and_then(|it| change::start_listing(snapshot, it, &question.vetted.needs));
            snapshot.ensure_for(&question)?;
            models::require_facts(&snapshot.layer_warnings(&question.layers()))?;
            warnings.extend(nearest::bind(snapshot, &mut question, &config)?);
            if let Some(mut then) = then.filter(|_| question.layers().contains(&Layer::Change)) {
                change::add(snapshot, &mut then, [&question.vetted.needs], listing)?;
                warnings.extend(then.baseline_warning());
            } else if ask.since.is_some() {
                warnings.push(Warning::new(
                    "unused_since",
                    "--since changes nothing here, as the query does not match (:Change)",
                ));
            }
            question.resolve_names(snapshot)?;
            let store = snapshot.store(&question.vetted)?;
            self.context.progress(crate::workspace::QUERY_STEP);
            let mut table = question.answer(&store, timeout)?;
            let mut doubts = doubt::of_answer(&question, &table, snapshot, timeout)?;
            warnings.extend(rename::complete(&question, &mut table, snapshot)?);
            let mut patch = None;
            if ask.format == ReplyFormat::Patch {
                patch = Some(edits::patch(&table, snapshot, &mut warnings)?);
                // Its doubtful rows have these places already.
                doubts.retain(|doubt| {
                    !doubt.code.starts_with("unresolved_") || question.value_of(ParamType::NewName).is_none()
                });
            } else if ask.format == ReplyFormat::Compact && !question.vetted.is_ordered {
                table.sort_by_place();
            }
            table.cap(
                ask.offset,
                ask.limit,
                question.vetted.is_ordered && !(ask.is_lean() && table.is_by_file()),
            );
            if let Some(margin) = ask.source {
                warnings.extend(excerpts::attach(&mut table, snapshot, margin)?);
            }

            warnings.extend(question.problems.iter().map(Diagnostic::to_warning));
            warnings.extend(if ask.is_lean() {
                lean::warnings(snapshot, &question, &table)
            } else {
                snapshot.warnings()
            });
            warnings.extend(snapshot.layer_warnings(&question.layers()));
            warnings.extend(doubts);
            let lacking = doubt::lacking_in_index(&question.vetted, snapshot)?;
            warnings.extend(lacking.map(|cause| Warning::new("not_in_index", cause)));
            let mut reply =
                QueryReply { table, warnings, snapshot: snapshot.info(), patch, has_budget: false };
            if let Some(bytes) = question.value_of(ParamType::Bytes).and_then(serde_json::Value::as_u64) {
                reply.fit(usize::try_from(bytes).unwrap_or(usize::MAX));
            }
            Ok(reply)
        };
        Store::warm_up([&question.vetted], || {
            self.context.with_subject(ask.keyspace.as_deref(), ask.patch.as_deref(), answer)
        })
    }
}
