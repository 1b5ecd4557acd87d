use cfdb::{CheckReply, Diagnostic};

use super::printable;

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
    let diagnostics = reply.all_diagnostics();
    if !diagnostics.is_empty() {
        page +=
            &format!("\n{}", table(&["Kind", "Place", "Message", "Help"], diagnostics.into_iter().map(row)));
    }
    page + "\n" + &reply.summary().iter().map(|line| format!("- {}\n", escape(line))).collect::<String>()
}

pub fn table(columns: &[impl ToString], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        format!("| {} |\n", cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "))
    };
    let head = line(columns.iter().map(ToString::to_string).collect());
    format!("{head}|{}\n{}", "---|".repeat(columns.len()), rows.map(line).collect::<String>())
}

fn escape(text: &str) -> String {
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
