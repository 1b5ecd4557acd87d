//! Workflow commands, which GitHub and Gitea show beside the code.

use camino::Utf8Path;
use cfdb::{CheckReply, Diagnostic, Severity};

pub fn annotations(reply: &CheckReply, prefix: &Utf8Path) -> String {
    let annotation = |diagnostic: &Diagnostic| {
        let mut properties = Vec::new();
        if let Some(place) = &diagnostic.place {
            properties.push(format!("file={}", property(prefix.join(&place.file).as_str())));
            let numbers = [("line", place.line), ("col", place.col)];
            properties.extend(
                numbers
                    .iter()
                    .filter(|(_, number)| *number > 0)
                    .map(|(name, number)| format!("{name}={number}")),
            );
        }
        properties.push(format!("title={}", property(&diagnostic.code)));
        let level = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
        let help =
            if diagnostic.help.is_empty() { String::new() } else { format!("\nhelp: {}", diagnostic.help) };
        format!("::{level} {}::{}\n", properties.join(","), data(&format!("{}{help}", diagnostic.message)))
    };
    let summary = reply.summary().into_iter().map(|line| format!("cfdb: {}\n", data(&line)));
    reply.all_diagnostics().into_iter().map(annotation).chain(summary).collect()
}

/// No line break gets through, so source text cannot start a command; the older `##[` form is
/// obeyed anywhere in a line, and is broken up.
fn data(text: &str) -> String {
    super::printable(
        &text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", "## ["),
    )
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
