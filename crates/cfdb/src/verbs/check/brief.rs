//! The form of `check` for a terminal: the first few findings of each rule, and a count of the rest.

use super::CheckReply;
use crate::report::text::count;
use crate::report::{Diagnostic, Severity};

/// How many findings of one rule are shown.
const FINDINGS: usize = 3;
/// How many other warnings of one rule are, and of the whole run.
const WARNINGS: usize = 1;
/// Once this many lines are taken, each further finding gets one.
const ROOM: usize = 16;
/// Where more rules than this have findings, each shows one fewer.
const MANY_RULES: usize = 6;

impl CheckReply {
    /// As [`CheckReply::render`], but short enough to read at a glance, however much was found.
    pub fn render_briefly(&self, is_coloured: bool) -> String {
        let whole = self.render(is_coloured);
        if whole.lines().count() <= 3 * ROOM && self.rules.iter().all(|rule| rule.findings.len() <= FINDINGS)
        {
            return whole;
        }
        let is_crowded = self.rules.iter().filter(|rule| !rule.findings.is_empty()).count() > MANY_RULES;
        let most = FINDINGS - usize::from(is_crowded);
        let mut rules = Vec::from_iter(&self.rules);
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.verdict));
        let (mut text, mut shown) = (String::new(), Vec::<&Diagnostic>::new());
        for rule in rules {
            let is_fault = |it: &&Diagnostic| it.severity == Severity::Error;
            let (faults, mut warnings): (Vec<_>, Vec<_>) = rule.diagnostics.iter().partition(is_fault);
            faults.iter().for_each(|fault| text += &(fault.render(is_coloured) + "\n\n"));
            for finding in rule.findings.iter().take(most) {
                let has_room = finding.severity == Severity::Error && text.lines().count() < ROOM;
                text += &if has_room {
                    finding.render(is_coloured) + "\n\n"
                } else {
                    one_line(finding, is_coloured)
                };
            }
            // With many rules, the summary's counts stand for these lines.
            if rule.findings.len() > most && !is_crowded {
                let more = count(rule.table.total - most, "more finding");
                text += &format!(
                    "  … and {more}; `cfdb check {} --limit {}` shows all\n",
                    rule.id, rule.table.total
                );
            }
            warnings.retain(|warning| !shown.contains(warning));
            warnings.truncate(if is_crowded && !rule.findings.is_empty() { 0 } else { WARNINGS });
            warnings.iter().for_each(|warning| text += &one_line(warning, is_coloured));
            shown.extend(warnings);
        }
        if is_crowded && self.rules.iter().any(|rule| rule.findings.len() > most) {
            text += "  … and more findings, counted below; `cfdb check RULE --limit N` shows a rule's\n";
        }
        self.diagnostics.iter().take(FINDINGS).for_each(|warning| text += &one_line(warning, is_coloured));
        let all = self.all_diagnostics().into_iter().filter(|it| it.fingerprint.is_empty());
        let all = all.filter(|it| it.severity == Severity::Warning).count();
        let hidden = all.saturating_sub(shown.len() + self.diagnostics.len().min(FINDINGS));
        if hidden > 0 {
            text +=
                &format!("  … and {}; `cfdb check --limit 50` shows them\n", count(hidden, "other warning"));
        }
        text.truncate(text.trim_end().len());
        text + "\n\n" + &self.summary().join("\n") + "\n"
    }
}

fn one_line(diagnostic: &Diagnostic, is_coloured: bool) -> String {
    let place = diagnostic.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
    let message = format!("{place}{}", diagnostic.message.lines().next().unwrap_or_default());
    Diagnostic::new(diagnostic.severity, &diagnostic.code, message).render(is_coloured).trim_end().to_owned()
        + "\n"
}
