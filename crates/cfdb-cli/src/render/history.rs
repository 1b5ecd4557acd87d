//! The reply of `check --history`.

use cfdb::{HistoryReply, PastCommit, PastFinding, RuleHistory};

use super::{markdown, printable};
use crate::args::Format;
use crate::console::Console;

/// How many digits of a commit are shown.
const SHORT: usize = 10;

pub fn history(reply: &HistoryReply, console: &mut Console) {
    if console.format == Format::Json {
        return console.json(reply);
    }
    for (at, rule) in reply.rules.iter().enumerate() {
        console.print(if at > 0 { "\n" } else { "" });
        console.print(&if console.format == Format::Markdown { as_markdown(rule) } else { as_text(rule) });
    }
    console.warn(&reply.warnings);
}

fn as_text(rule: &RuleHistory) -> String {
    let mut lines = vec![format!("{:SHORT$}  {:10}  findings  change", "commit", "date")];
    for commit in &rule.commits {
        let [id, date, count, change, subject] = cells(commit);
        lines.push(format!("{id}  {date}  {count:>8}  {change:9} {subject}"));
        lines.extend(
            brought_by(rule, commit).map(|finding| format!("{:SHORT$}    + {}", "", described(finding))),
        );
    }
    lines.push(summary(rule));
    lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
}

fn as_markdown(rule: &RuleHistory) -> String {
    let rows = rule.commits.iter().map(|commit| {
        let brought = brought_by(rule, commit).map(described).collect::<Vec<_>>().join("; ");
        cells(commit).into_iter().chain([brought]).collect()
    });
    let table = markdown::table(&["Commit", "Date", "Findings", "Change", "Subject", "Brought"], rows);
    format!("## {}\n\n{table}\n{}\n", markdown::escape(&rule.id), markdown::escape(&summary(rule)))
}

fn cells(commit: &PastCommit) -> [String; 5] {
    let changes = [('+', commit.added), ('-', commit.removed)].into_iter().filter(|(_, count)| *count > 0);
    let change = changes.map(|(sign, count)| format!("{sign}{count}")).collect::<Vec<_>>().join(" ");
    let count = commit.findings.map_or("?".to_owned(), |count| count.to_string());
    let subject = if commit.note.is_empty() {
        commit.subject.clone()
    } else {
        format!("{} ({})", commit.subject, commit.note)
    };
    [short(&commit.commit), commit.date.clone(), count, change, subject]
}

fn brought_by<'a>(rule: &'a RuleHistory, commit: &'a PastCommit) -> impl Iterator<Item = &'a PastFinding> {
    rule.findings.iter().filter(|finding| finding.brought_by == commit.commit)
}

fn described(finding: &PastFinding) -> String {
    let place = finding.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
    let end = Some(short(&finding.removed_by)).filter(|it| !it.is_empty()).map(|it| format!(" (until {it})"));
    format!("{place}{}{}", finding.message, end.unwrap_or_default())
}

fn summary(rule: &RuleHistory) -> String {
    let commits = rule.commits.iter().filter(|commit| !commit.is_start);
    let (all, noisy) = (commits.clone().count(), commits.clone().filter(|commit| commit.added > 0).count());
    let (added, removed) = commits.fold((0, 0), |sum, commit| (sum.0 + commit.added, sum.1 + commit.removed));
    let listed = rule.findings.iter().filter(|finding| !finding.brought_by.is_empty()).count();
    let cut = if listed < added { format!(", {listed} shown") } else { String::new() };
    format!("{}: {noisy} of {all} commits brought findings; {added} came{cut} and {removed} went", rule.id)
}

fn short(commit: &str) -> String {
    commit.chars().take(SHORT).collect()
}
