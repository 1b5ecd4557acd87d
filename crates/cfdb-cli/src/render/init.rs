//! What `init` chose, and what else there is.

use std::collections::BTreeMap;

use cfdb::{InitReply, Severity};

use super::printable;
use crate::args::Format;
use crate::console::Console;

pub fn init(reply: &InitReply, console: &mut Console) {
    if console.format == Format::Json {
        return console.json(reply);
    }
    let is_shown = |path: &&String| !path.contains(".examples/");
    let width = reply.created.iter().filter(is_shown).map(|path| path.chars().count()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for path in reply.created.iter().filter(is_shown) {
        lines.push(match reply.rules.iter().find(|rule| path.ends_with(&format!("/{}.cypher", rule.id))) {
            Some(rule) if rule.severity == Severity::Warning => {
                format!("created {path:width$}  {}; a warning", rule.note)
            }
            Some(rule) => format!("created {path:width$}  {}", rule.note),
            None => format!("created {path}"),
        });
    }
    lines.extend(reply.kept.iter().filter(is_shown).map(|path| format!("kept {path}")));
    lines.extend(reply.notes.iter().map(|note| format!("note: {note}")));

    let mut others = BTreeMap::<&str, Vec<&str>>::new();
    reply.others.iter().for_each(|rule| others.entry(&rule.reason).or_default().push(&rule.id));
    if !others.is_empty() {
        lines.extend([String::new(), "Other ready rules, which `cfdb init RULE` adds:".to_owned()]);
        lines.extend(others.iter().map(|(reason, ids)| format!("  {reason}: {}", ids.join(", "))));
    }
    lines.extend([
        String::new(),
        "Run `cfdb check`. Each rule's header gives its severity and its parameters.".to_owned(),
    ]);
    lines.iter().for_each(|line| console.print(&(printable(line) + "\n")));
}
