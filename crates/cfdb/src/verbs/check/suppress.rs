//! `// cfdb:allow(rule-id) reason`, which takes away one finding.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Label, Place, Result, key, suggest};

use super::findings::Shape;
use super::{RuleReply, Verdict};
use crate::ask::doubt::Doubt;
use crate::report::{Diagnostic, Severity, Table};
use crate::snapshot::Snapshot;

const FORM: &str = "write `// cfdb:allow(rule-id) why this one is fine`";

pub(super) struct Suppressions(Vec<Suppression>);

/// One rule id in one comment.
struct Suppression {
    /// Empty if the comment names none.
    rule: String,
    has_reason: bool,
    place: Place,
    target_line: usize,
    is_used: bool,
}

impl Suppressions {
    pub fn read(snapshot: &Snapshot<'_>) -> Result<Self> {
        let mut all = Vec::new();
        let mut seen = BTreeSet::new();
        for comment in
            snapshot.nodes(Label::COMMENT)?.nodes.iter().filter(|c| c.get(key::KIND) == "suppression")
        {
            let place = crate::report::place(comment);
            // A file that two targets compile has its comments twice.
            if !seen.insert(place.clone()) {
                continue;
            }
            let text = comment.get(key::TEXT).trim_start_matches("cfdb:allow").trim_start();
            let (ids, reason) =
                text.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or_default();
            all.extend(ids.split(',').map(|id| Suppression {
                rule: id.trim().to_owned(),
                has_reason: reason.contains(char::is_alphanumeric),
                place: place.clone(),
                target_line: usize::try_from(comment.get(key::TARGET_LINE)).unwrap_or(0),
                is_used: false,
            }));
        }
        all.sort_by(|a, b| a.place.cmp(&b.place));
        Ok(Self(all))
    }

    /// Takes away the suppressed rows and counts them. Each comment takes the first finding on its
    /// line; rows at one and the same spot, as from a macro used twice, are one finding.
    pub fn apply(&mut self, rule: &str, shape: &Shape<'_>, table: &mut Table) -> usize {
        let mut rows = BTreeMap::<Place, Vec<usize>>::new();
        for (at, row) in table.rows.iter().enumerate() {
            shape.place(row).into_iter().for_each(|place| rows.entry(place).or_default().push(at));
        }
        let mut keep = vec![true; table.rows.len()];
        for suppression in self.0.iter_mut().filter(|s| s.rule == rule && s.has_reason) {
            let start = Place::new(&suppression.place.file, suppression.place.line, 0);
            let first = rows.range(start..).next().map(|(place, _)| place.clone());
            if let Some(first) = first.filter(|place| suppression.covers(place)) {
                suppression.is_used = true;
                rows.remove(&first).into_iter().flatten().for_each(|at| keep[at] = false);
            }
        }
        table.keep(&keep);
        keep.len() - table.rows.len()
    }

    /// Whether comments accept a doubt: one at its place or its gap, or one at each row that it could give.
    pub fn accept(&mut self, rule: &str, doubt: &Doubt) -> bool {
        let (mut is_accepted, mut rows) = (false, Vec::from_iter(&doubt.rows));
        for suppression in self.0.iter_mut().filter(|s| s.rule == rule && s.has_reason) {
            let is_at_gap = suppression.place.file == doubt.place.file
                && [suppression.place.line, suppression.target_line]
                    .iter()
                    .any(|it| doubt.gap_lines.contains(it));
            let is_here = is_at_gap || suppression.covers(&doubt.place);
            let is_at_row = rows.extract_if(.., |row| suppression.covers(row)).count() > 0;
            suppression.is_used |= is_here || is_at_row;
            is_accepted |= is_here || is_at_row && rows.is_empty();
        }
        is_accepted
    }

    pub fn problems(&self, rules: &[RuleReply], known: &[String]) -> Vec<Diagnostic> {
        let problem = |Suppression { rule, has_reason, place, is_used, .. }: &Suppression| {
            let (code, message, help) = if rule.is_empty() {
                ("malformed_suppression", "this suppression names no rule".to_owned(), FORM.to_owned())
            } else if !known.contains(rule) {
                let near = suggest::did_you_mean(rule, known.iter().map(String::as_str));
                ("unknown_suppression", format!("this suppression names an unknown rule, `{rule}`"), near)
            } else if !has_reason {
                (
                    "suppression_without_reason",
                    format!("this suppression of `{rule}` gives no reason, so it does not apply"),
                    FORM.to_owned(),
                )
            } else if !is_used && rules.iter().any(|ran| ran.id == *rule && ran.verdict != Verdict::Error) {
                let help = "delete it, or put it on the finding's line or just above".to_owned();
                (
                    "unused_suppression",
                    format!("this suppression is unused: `{rule}` finds nothing here"),
                    help,
                )
            } else {
                return None;
            };
            Some(Diagnostic::new(Severity::Warning, code, message).at(place.clone()).with_help(help))
        };
        self.0.iter().filter_map(problem).collect()
    }
}

impl Suppression {
    fn covers(&self, place: &Place) -> bool {
        self.place.file == place.file
            && (self.place.line..=self.target_line.max(self.place.line)).contains(&place.line)
    }
}
