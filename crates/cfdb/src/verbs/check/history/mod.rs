//! `check --history`: what rules would have found at each commit of a range.

mod ledger;
mod trial;

use camino::Utf8PathBuf;
use cfdb_core::{Error, ErrorKind, Layer, Place, Result, Warning};
use cfdb_store::Store;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::trial::Trial;
use crate::Cfdb;
use crate::ask::question::{Ask, Question};
use crate::ask::rule;
use crate::snapshot::joined;
use crate::workspace::config::Config;
use crate::workspace::git;
use crate::workspace::revision::Revision;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HistoryRequest {
    /// `A..B`. Of a merge, only the first parent is followed.
    pub range: String,
    /// As for `check`. They are read from the working tree.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub rules: Vec<Utf8PathBuf>,
    #[serde(flatten)]
    pub ask: Ask,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HistoryReply {
    pub rules: Vec<RuleHistory>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleHistory {
    pub id: String,
    /// Oldest first.
    pub commits: Vec<PastCommit>,
    /// Every finding that any of the commits had, in the order in which they came.
    pub findings: Vec<PastFinding>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PastCommit {
    pub commit: String,
    pub date: String,
    pub subject: String,
    /// It is the commit before the range, which the first is compared with.
    pub is_start: bool,
    /// `None` if the rule could not run on it.
    pub findings: Option<usize>,
    pub added: usize,
    pub removed: usize,
    /// Why the rule could not run on it, or why it may have more findings.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PastFinding {
    pub message: String,
    /// Where it stood when it came.
    pub place: Option<Place>,
    /// Empty if it is older than the range.
    pub brought_by: String,
    /// Empty if the last commit has it.
    pub removed_by: String,
}

impl HistoryRequest {
    pub fn new(range: impl Into<String>) -> Self {
        Self { range: range.into(), ..Self::default() }
    }
}

impl Cfdb {
    /// Runs today's rules on each commit of a range. It fails for a rule that can run on none of them.
    pub fn history(&self, request: &HistoryRequest) -> Result<HistoryReply> {
        let (context, ask) = (&self.context, &request.ask);
        if !context.members.is_empty() {
            return Err(joined::refuse("--history"));
        }
        if ask.since.is_some() || ask.keyspace.is_some() {
            let message = "--history names its own commits, so it takes neither --since nor --keyspace";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        let config = Config::read(self.workspace())?;
        let files = rule::rule_files(context, &request.rules)?;
        let questions = files.into_iter().map(|file| Question::new(file.rule?, ask, &config));
        let questions: Vec<Question> = questions.collect::<Result<_>>()?;
        ask.refuse_unused(&questions)?;
        if let Some(question) = questions.iter().find(|question| question.layers().contains(&Layer::Change)) {
            let message = format!("`{}` asks what has changed, which --history cannot say", question.rule.id);
            return Err(Error::new(ErrorKind::Usage, message).with_hint("name the other rules"));
        }

        let (start, commits) = git::range(self.workspace(), &request.range)?;
        let first = Revision::find(self.workspace(), &commits[0].id, context.options.offline)?;
        let mut trial = Trial::new(context, &config, &questions, ask.timeout()?);
        Store::warm_up(questions.iter().map(|question| &question.vetted), || {
            let mut all =
                start.iter().map(|commit| (commit, true)).chain(commits.iter().map(|commit| (commit, false)));
            all.try_for_each(|(commit, is_start)| trial.add(first.at(&commit.id), commit, is_start))
        })?;
        let mut reply = trial.finish()?;
        for rule in &mut reply.rules {
            // Those that the range brought come first where not all are wanted.
            let older = rule.findings.iter().filter(|finding| finding.brought_by.is_empty()).count();
            let excess = rule.findings.len().saturating_sub(ask.limit.unwrap_or(usize::MAX));
            rule.findings.drain(..excess.min(older));
            rule.findings.truncate(ask.limit.unwrap_or(usize::MAX));
        }
        Ok(reply)
    }
}
