//! One small renderer for each reply and format. Text from source stays text in all of them.

mod debt;
mod github;
mod graph;
mod history;
mod init;
mod junit;
mod markdown;
mod reference;
mod reports;
mod review;
mod rows;

mod sarif;

use std::collections::BTreeMap;

use camino::Utf8Path;
use cfdb::{CheckReply, Diagnostic, Severity};

pub use self::debt::{enrich, scope};
pub use self::history::history;
pub use self::init::init;
pub use self::reference::reference;
pub use self::reports::{catalog, change, dropped, extract, manual, schema, snapshots};
pub use self::rows::rows;
pub use self::sarif::failure as sarif_failure;
use crate::args::Format;
use crate::console::Console;

pub fn check(reply: &CheckReply, workspace: &Utf8Path, console: &mut Console) {
    // Code hosts place a finding by its path in the repository.
    let top = workspace.ancestors().find(|folder| folder.join(".git").exists());
    let prefix = top.and_then(|top| workspace.strip_prefix(top).ok()).unwrap_or(Utf8Path::new(""));
    match console.format {
        Format::Json => console.json(reply),
        Format::Compact => console.print(&reply.compact()),
        Format::Sarif => console.json(&sarif::log(reply, prefix)),
        Format::Github => console.print(&github::annotations(reply, prefix)),
        Format::Junit => console.print(&junit::suites(reply)),
        Format::Markdown => console.print(&markdown::check(reply)),
        _ if console.is_brief => console.print(&reply.render_briefly(console.is_coloured())),
        _ => console.print(&reply.render(console.is_coloured())),
    }
}

/// The places of some diagnostics, in the order in which they get room where not all fit: errors before
/// warnings, and of each rule or other kind in turn.
fn weightiest_first(diagnostics: &[&Diagnostic]) -> Vec<usize> {
    let mut counts = BTreeMap::<&str, usize>::new();
    let mut ranked = Vec::new();
    for (at, diagnostic) in diagnostics.iter().enumerate() {
        let turn = *counts.entry(&diagnostic.code).and_modify(|count| *count += 1).or_default();
        ranked.push((turn > 0, diagnostic.severity != Severity::Error, turn, at));
    }
    ranked.sort();
    ranked.into_iter().map(|(.., at)| at).collect()
}

/// Shows control characters as escapes, so that source text cannot steer a terminal or break a line.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}
