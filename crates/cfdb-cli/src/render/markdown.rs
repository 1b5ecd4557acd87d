use cfdb::{CheckReply, Diagnostic};

use super::printable;

/// GitHub takes a step's summary of 1 MiB.
const LONGEST_PAGE: usize = 1_000_000;

/// For a pull request comment or a job summary.
pub fn check(reply: &CheckReply) -> String {
    let verdicts = reply
        .rules
        .iter()
        .map(|rule| vec![rule.id.clone(), rule.verdict.name().to_owned(), rule.table.total.to_string()]);
    let mut page = format!("## cfdb check\n\n{}", table(&["Rule", "Verdict", "Findings"], verdicts));
    let row = |diagnostic: &Diagnostic| {
        let place = diagnostic.place.as_ref().map(ToString::to_string).unwrap_or_default();
        vec![diagnostic.code.clone(), place, diagnostic.message.clone(), diagnostic.help.clone()]
    };
    let summary: String = reply.summary().iter().map(|line| format!("- {}\n", escape(line))).collect();
    let diagnostics = reply.all_diagnostics();
    let lines: Vec<String> = diagnostics.iter().map(|diagnostic| table_row(&row(diagnostic))).collect();
    let mut room = LONGEST_PAGE.saturating_sub(page.len() + summary.len());
    let mut shown = super::weightiest_first(&diagnostics);
    shown.retain(|&at| room.checked_sub(lines[at].len()).map(|left| room = left).is_some());
    shown.sort();
    if !shown.is_empty() {
        page += &format!("\n{}", table_head(&["Kind", "Place", "Message", "Help"]));
        page.extend(shown.iter().map(|&at| lines[at].as_str()));
    }
    if shown.len() < lines.len() {
        page += &format!(
            "\n{} of {} rows are left out, so that this fits a job's summary.\n",
            lines.len() - shown.len(),
            lines.len()
        );
    }
    page + "\n" + &summary
}

pub fn table(columns: &[impl ToString], rows: impl Iterator<Item = Vec<String>>) -> String {
    table_head(columns) + &rows.map(|cells| table_row(&cells)).collect::<String>()
}

pub(super) fn table_head(columns: &[impl ToString]) -> String {
    let titles: Vec<String> = columns.iter().map(ToString::to_string).collect();
    format!("{}|{}\n", table_row(&titles), "---|".repeat(columns.len()))
}

pub(super) fn table_row(cells: &[String]) -> String {
    format!("| {} |\n", cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "))
}

pub(super) fn escape(text: &str) -> String {
    let chars: Vec<char> = printable(text).chars().collect();
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let is_in_word = || {
            at > 0
                && chars[at - 1].is_alphanumeric()
                && chars.get(at + 1).is_some_and(|next| next.is_alphanumeric())
        };
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            // A code host would mention whoever is named after it, escaped or not.
            '@' => escaped += "@&#8203;",
            '_' if is_in_word() => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '(' | ')' | '|' | '~' | '!' | '#' | '$' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}
