//! The replies that are a few lines of text, or JSON.

use cfdb::{CatalogEntry, Change, ChangeKind, ExtractReply, SchemaReply, SnapshotsReply};
use serde_json::json;

use super::printable;
use super::rows::grid;
use crate::args::Format;
use crate::console::Console;

pub fn catalog(queries: &[CatalogEntry], console: &mut Console) {
    if console.format == Format::Json {
        let entry = |query: &CatalogEntry| json!({ "name": query.name, "summary": query.summary, "doc": query.doc, "params": query.params });
        return console.json(&json!({ "queries": queries.iter().map(entry).collect::<Vec<_>>() }));
    }
    for query in queries {
        console.print(&format!("{}\n    {}\n", query.name, query.summary));
        for param in &query.params {
            let value =
                param.default.as_ref().map_or_else(|| format!("<{}>", param.ty.name()), ToString::to_string);
            console.print(&format!(
                "{}\n",
                format!("    {:<34} {}", format!("--param {}={value}", param.name), param.doc).trim_end()
            ));
        }
    }
}

pub fn extract(reply: &ExtractReply, console: &mut Console) {
    if console.format == Format::Json {
        return console.json(reply);
    }
    console.warn(&reply.warnings);
    let (nodes, edges) = (reply.nodes.values().sum::<usize>(), reply.edges.values().sum::<usize>());
    console.print(&format!("Stored {nodes} nodes and {edges} edges as {}\n", reply.snapshot.keyspace));
}

pub fn snapshots(reply: &SnapshotsReply, console: &mut Console) {
    if console.format == Format::Json {
        return console.json(reply);
    }
    let rows = reply.snapshots.iter().map(|entry| {
        let rev: String = entry.snapshot.rev.chars().take(12).collect();
        let marks =
            [(entry.snapshot.dirty, "dirty"), (entry.hir, "hir"), (!entry.is_complete, "lacks dependencies")];
        let notes = marks
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, mark)| *mark)
            .chain(entry.passes.iter().map(String::as_str));
        let counts = [entry.nodes, entry.edges].map(|count| count.to_string());
        [[entry.snapshot.keyspace.clone(), rev], counts]
            .concat()
            .into_iter()
            .chain([notes.collect::<Vec<_>>().join(", ")])
            .collect()
    });
    if reply.snapshots.is_empty() {
        console.print("No keyspaces; `cfdb extract` stores one\n");
    } else {
        console.print(&grid(&["keyspace", "rev", "nodes", "edges", "notes"], rows));
    }
    console.warn(&reply.warnings);
}

pub fn dropped(keyspace: &str, console: &mut Console) {
    match console.format {
        Format::Json => console.json(&json!({ "dropped": keyspace })),
        _ => console.print(&format!("Dropped {keyspace}\n")),
    }
}

pub fn schema(reply: &SchemaReply, console: &mut Console) {
    match console.format {
        Format::Json => console.json(reply),
        _ => console.print(&reply.to_markdown()),
    }
}

/// One line of a diff.
pub fn change(change: &Change, format: Format) -> String {
    if format == Format::Jsonl {
        return serde_json::to_string(change).unwrap_or_default();
    }
    let sign = match change.change {
        ChangeKind::Added => '+',
        ChangeKind::Removed => '-',
        ChangeKind::Changed => '~',
        ChangeKind::Moved => '>',
    };
    let mut line = format!("{sign} {} {}", change.fact["label"].as_str().unwrap_or_default(), change.name);
    if let Some(props) = change.fact.get("props")
        && let Some(file) = props["file"].as_str().filter(|file| !file.is_empty())
    {
        line += &format!(" at {file}:{}", props["line"]);
    }
    if !change.changes.is_empty() {
        line += &format!(" ({})", change.changes.keys().map(String::as_str).collect::<Vec<_>>().join(", "));
    }
    printable(&line)
}

/// One manual page, with a section for each command.
pub fn manual(cfdb: clap::Command, console: &mut Console) -> std::io::Result<()> {
    let page = clap_mangen::Man::new(cfdb.clone());
    page.render_title(console)?;
    page.render_name_section(console)?;
    page.render_synopsis_section(console)?;
    page.render_description_section(console)?;
    console.print(".SH COMMANDS\n");
    for command in cfdb.get_subcommands().filter(|command| !command.is_hide_set()) {
        let mut sections = Vec::new();
        let page = clap_mangen::Man::new(
            command.clone().disable_help_flag(true).bin_name(format!("cfdb {}", command.get_name())),
        );
        page.render_synopsis_section(&mut sections)?;
        page.render_description_section(&mut sections)?;
        page.render_options_section(&mut sections)?;
        let sections = String::from_utf8_lossy(&sections);
        let body = sections.lines().map(|line| if line.starts_with(".SH") { ".PP" } else { line });
        console.print(&format!(".SS {}\n{}\n", command.get_name(), body.collect::<Vec<_>>().join("\n")));
    }
    page.render_options_section(console)?;
    page.render_extra_section(console)
}
