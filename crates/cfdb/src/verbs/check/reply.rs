use std::collections::BTreeMap;

use cfdb_core::{Error, Place, Warning};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::coverage::{self, Coverage};
use crate::ask::question::Question;
use crate::ask::rule::RuleFile;
use crate::report::text::count;
use crate::report::{Diagnostic, Severity, Table};
use crate::snapshot::{Snapshot, SnapshotInfo};

/// A rule lists at most this many of its doubts, unless a limit is given.
const LISTED_DOUBTS: usize = 50;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckReply {
    pub rules: Vec<RuleReply>,
    /// What concerns no single rule, each on one line.
    pub warnings: Vec<Warning>,
    /// The same, with their places apart.
    pub diagnostics: Vec<Diagnostic>,
    /// By language, how much of the source the verdicts stand on.
    #[serde(default)]
    pub coverage: BTreeMap<String, Coverage>,
    pub snapshot: SnapshotInfo,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleReply {
    pub id: String,
    pub verdict: Verdict,
    pub severity: Severity,
    pub file: String,
    /// The first sentence of its header.
    pub summary: String,
    pub help: String,
    #[serde(flatten)]
    pub table: Table,
    /// One for each row.
    pub findings: Vec<Diagnostic>,
    /// Findings that a `cfdb:allow` comment took away.
    pub suppressed: usize,
    /// Findings that the revision of `--since` already had.
    pub existing: usize,
    /// The places where a finding could hide. `diagnostics` lists the first of them.
    #[serde(default)]
    pub doubts: usize,
    /// The workspace has no code of the kind that the rule covers, so a pass says nothing.
    #[serde(default)]
    pub is_scope_empty: bool,
    /// Everything but the findings, each on one line.
    pub warnings: Vec<Warning>,
    /// The same, with their places apart: what is wrong with the rule, and why it cannot tell.
    pub diagnostics: Vec<Diagnostic>,
    /// Why the verdict is `error`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

/// Ordered from best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No violation, or only those of a rule whose severity is `warning`.
    #[default]
    Pass,
    /// No violation found, but the facts are too incomplete to tell.
    Unknown,
    Fail,
    /// The rule could not run.
    Error,
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Fail => 1,
            Self::Error => 2,
            Self::Unknown => 3,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Unknown => "unknown",
            Self::Fail => "fail",
            Self::Error => "error",
        }
    }
}

impl CheckReply {
    pub(super) fn new(
        rules: Vec<RuleReply>,
        diagnostics: Vec<Diagnostic>,
        coverage: BTreeMap<String, Coverage>,
    ) -> Self {
        let warnings = diagnostics.iter().map(Diagnostic::to_warning).collect();
        Self { rules, warnings, diagnostics, coverage, snapshot: SnapshotInfo::default() }
    }

    pub fn exit_code(&self) -> u8 {
        self.rules.iter().map(|rule| rule.verdict).max().unwrap_or_default().exit_code()
    }

    /// Everything to show, once each: several rules may be in doubt for the same reason.
    pub fn all_diagnostics(&self) -> Vec<&Diagnostic> {
        let mut all = Vec::new();
        for rule in &self.rules {
            for diagnostic in &rule.diagnostics {
                if !all.contains(&diagnostic) {
                    all.push(diagnostic);
                }
            }
        }
        let is_shown = |general: &Diagnostic| {
            all.iter().any(|d| {
                d.place.as_ref().is_some_and(|place| {
                    d.code == "incomplete" && general.message.starts_with(&format!("{place}: "))
                })
            })
        };
        let general: Vec<&Diagnostic> =
            self.diagnostics.iter().filter(|general| !is_shown(general)).collect();
        self.rules.iter().flat_map(|rule| &rule.findings).chain(all).chain(general).collect()
    }

    /// One line for each rule that has something to report, then one for the coverage and one for all the rules.
    pub fn summary(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.rules.iter().filter_map(RuleReply::summary_line).collect();
        lines.push(coverage::line(&self.coverage));
        let tally = [
            (Verdict::Pass, "passed"),
            (Verdict::Fail, "failed"),
            (Verdict::Unknown, "cannot tell"),
            (Verdict::Error, "broken"),
        ];
        let tally = tally.iter().filter_map(|(verdict, word)| {
            let rules = self.rules.iter().filter(|rule| rule.verdict == *verdict);
            let empty = rules.clone().filter(|rule| rule.is_scope_empty && *verdict == Verdict::Pass).count();
            let note = if empty > 0 { format!(" ({empty} with an empty scope)") } else { String::new() };
            Some(rules.count()).filter(|number| *number > 0).map(|number| format!("{number} {word}{note}"))
        });
        lines.push(format!("{}: {}", count(self.rules.len(), "rule"), tally.collect::<Vec<_>>().join(", ")));
        lines
    }

    /// What `cfdb check` prints.
    pub fn render(&self, is_coloured: bool) -> String {
        let diagnostics =
            self.all_diagnostics().into_iter().map(|diagnostic| diagnostic.render(is_coloured) + "\n\n");
        diagnostics.chain(self.summary().into_iter().map(|line| line + "\n")).collect()
    }

    /// Gives each place its source line, where the file still is as the snapshot saw it.
    pub(super) fn quote(&mut self, snapshot: &Snapshot<'_>) {
        let of_rules =
            self.rules.iter_mut().flat_map(|rule| rule.findings.iter_mut().chain(&mut rule.diagnostics));
        let places = of_rules.chain(&mut self.diagnostics).filter_map(|diagnostic| diagnostic.place.as_mut());
        let mut by_file = BTreeMap::<String, Vec<&mut Place>>::new();
        for place in places.filter(|place| place.text.is_empty()) {
            by_file.entry(place.file.clone()).or_default().push(place);
        }
        by_file.into_par_iter().for_each(|(file, places)| {
            let source = snapshot.source(&file).unwrap_or_default();
            let lines: Vec<&str> = source.lines().collect();
            for place in places {
                if let Some(text) = place.line.checked_sub(1).and_then(|before| lines.get(before)) {
                    let mut quoted = Place::new("", 1, place.col);
                    quoted.quote(text);
                    (place.len, place.text) = (quoted.len, quoted.text);
                }
            }
        });
    }
}

impl RuleReply {
    pub(super) fn new(file: &RuleFile, question: Option<&Question>) -> Self {
        let mut reply = Self { id: file.id.clone(), file: file.file.clone(), ..Self::default() };
        if let Some(Question { rule, .. }) = question {
            (reply.severity, reply.summary, reply.help) = (rule.severity, rule.summary(), rule.help.clone());
        }
        reply
    }

    pub(super) fn note(&mut self, diagnostic: Diagnostic) {
        self.warnings.push(diagnostic.to_warning());
        self.diagnostics.push(diagnostic);
    }

    pub(super) fn doubt(&mut self, doubts: Vec<Diagnostic>, limit: Option<usize>) {
        self.doubts = doubts.len();
        if !doubts.is_empty() && self.severity == Severity::Error {
            self.verdict = self.verdict.max(Verdict::Unknown);
        }
        let listed = limit.unwrap_or(LISTED_DOUBTS).max(1);
        doubts.into_iter().take(listed).for_each(|doubt| self.note(doubt));
        if self.doubts > listed {
            let message =
                format!("`{}` has {} not listed", self.id, count(self.doubts - listed, "more doubt"));
            let help = format!("pass --limit {} to list them all", self.doubts);
            self.note(Diagnostic::new(Severity::Warning, "more_doubts", message).with_help(help));
        }
    }

    pub(super) fn break_with(&mut self, error: Error) {
        if !self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            self.note(Diagnostic { code: "broken_rule".to_owned(), ..Diagnostic::from(&error) });
        }
        self.verdict = Verdict::Error;
        self.error = Some(error);
    }

    fn summary_line(&self) -> Option<String> {
        let Table { total, rows, truncated, .. } = &self.table;
        let noun = if self.severity == Severity::Warning { "warning" } else { "violation" };
        let parts = [
            (self.verdict == Verdict::Error).then(|| "could not run".to_owned()),
            (self.verdict == Verdict::Unknown)
                .then(|| "no violation found, but the facts are too incomplete to tell".to_owned()),
            (*total > 0).then(|| count(*total, noun)),
            truncated.then(|| format!("{} shown", rows.len())),
            (self.doubts > 0).then(|| count(self.doubts, "doubt")),
            (self.suppressed > 0).then(|| format!("{} suppressed", self.suppressed)),
            (self.existing > 0).then(|| format!("{} not new", self.existing)),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| format!("{}: {}", self.id, parts.join(", ")))
    }
}
