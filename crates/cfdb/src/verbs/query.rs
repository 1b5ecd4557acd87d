//! `query` and `run`.

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Layer, Result, Warning, suggest};
use cfdb_store::Store;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Cfdb;
use crate::ask::question::{Ask, Question};
use crate::ask::rule::{self, Parameter, Rule, RuleFile};
use crate::ask::{doubt, excerpts};
use crate::derive::change;
use crate::report::{Diagnostic, Table};
use crate::snapshot::{Snapshot, SnapshotInfo, Target};
use crate::workspace::config::Config;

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
        let entry = |file: RuleFile| {
            let rule = file.rule?;
            Ok(CatalogEntry {
                summary: rule.summary(),
                name: rule.id,
                doc: rule.doc,
                params: rule.parameters,
                cypher: rule.text,
            })
        };
        rule::catalog(&self.context)?.into_values().map(entry).collect()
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
            snapshot.ensure_for(&question)?;
            if let Some(mut then) = then.filter(|_| question.layers().contains(&Layer::Change)) {
                change::add(snapshot, &mut then, [&question.vetted.needs])?;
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
            let doubts = doubt::of_answer(&question, &table, snapshot, timeout)?;
            table.cap(ask.limit, question.vetted.is_ordered);
            if let Some(margin) = ask.source {
                warnings.extend(excerpts::attach(&mut table, snapshot, margin)?);
            }

            warnings.extend(question.problems.iter().map(Diagnostic::to_warning));
            warnings.extend(snapshot.warnings());
            warnings.extend(snapshot.layer_warnings(&question.layers()));
            warnings.extend(doubts);
            Ok(QueryReply { table, warnings, snapshot: snapshot.info() })
        };
        Store::warm_up([&question.vetted], || {
            self.context.with_snapshot(Target::of(ask.keyspace.as_deref()), answer)
        })
    }
}
