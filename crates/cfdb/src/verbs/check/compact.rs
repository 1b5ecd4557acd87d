//! The reply of `check` for a reader whose context is dear.

use super::{CheckReply, RuleReply, Verdict};
use crate::report::compact::{self, printable};
use crate::report::text::count;
use crate::report::{Diagnostic, Severity};

impl CheckReply {
    /// The findings of each rule by file, and then how many rules passed.
    pub fn compact(&self) -> String {
        let rules: String = self.rules.iter().map(RuleReply::compact).collect();
        format!("{rules}{}{}\n", compact::warnings(&self.warnings), self.summary().pop().unwrap_or_default())
    }
}

impl RuleReply {
    /// Empty if it has nothing to say.
    pub(crate) fn compact(&self) -> String {
        let noun = if self.severity == Severity::Warning { "warning" } else { "violation" };
        let state = match self.verdict {
            Verdict::Error => "could not run".to_owned(),
            Verdict::Unknown => format!("cannot tell, for {}", count(self.doubts, "doubt")),
            _ if self.table.total > 0 => compact::extent(&self.table, noun),
            _ if self.warnings.is_empty() => return String::new(),
            _ => "passed".to_owned(),
        };
        let help = if self.findings.is_empty() || self.help.is_empty() {
            String::new()
        } else {
            format!("; {}", self.help)
        };
        let mut text = printable(&format!("{}: {state}{help}", self.id)) + "\n";

        let file_of =
            |finding: &Diagnostic| finding.place.as_ref().map(|it| it.file.clone()).unwrap_or_default();
        let mut findings = Vec::from_iter(&self.findings);
        findings.sort_by(|a, b| a.place.cmp(&b.place));
        for group in findings.chunk_by(|a, b| file_of(a) == file_of(b)) {
            let file = printable(&file_of(group[0]));
            if group.len() > 1 && !file.is_empty() {
                text += &format!("{file}\n");
            }
            for finding in group {
                let line = finding.place.as_ref().map(|it| it.line).filter(|line| *line > 0);
                let line = line.map(|line| line.to_string()).unwrap_or_default();
                let place = if group.len() > 1 { line } else { format!("{file}:{line}") };
                // A qname need not repeat the file that it stands under.
                let message = printable(&finding.message);
                let message = message.strip_prefix(&format!("{file}:")).unwrap_or(&message);
                text += format!("{} {message}", place.trim_end_matches(':')).trim();
                text.push('\n');
            }
        }
        text + &compact::warnings(&self.warnings)
    }
}
