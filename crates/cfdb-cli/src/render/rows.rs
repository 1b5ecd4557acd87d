//! The replies of `query` and `run`.

use cfdb::{QueryReply, Result, Row, Table, Warning};
use comfy_table::{ContentArrangement, presets};
use serde_json::Value;

use super::graph::Graph;
use super::{markdown, printable};
use crate::args::Format;
use crate::console::Console;

pub fn rows(reply: &QueryReply, console: &mut Console) -> Result<()> {
    let table = &reply.table;
    match console.format {
        Format::Json => {
            console.json(reply);
            return Ok(());
        }
        Format::Compact | Format::Text if console.format == Format::Compact || reply.has_budget => {
            console.print(&reply.compact());
            return Ok(());
        }
        Format::Patch => {
            console.print(reply.patch.as_deref().unwrap_or_default());
            console.warn(&reply.warnings);
            return Ok(());
        }
        Format::Runner(runner) => {
            let (arguments, left_out) = runner.arguments(table)?;
            console.print(&(arguments.join("\n") + "\n"));
            console.warn(&left_out);
        }
        Format::Dot => console.print(&Graph::of(table)?.dot()),
        Format::Mermaid => console.print(&Graph::of(table)?.mermaid()),
        Format::Jsonl => table.rows.iter().for_each(|row| console.json(row)),
        Format::Csv => console.print(&csv(table)),
        Format::Markdown => {
            let plain = || markdown::table(&table.columns, table.rows.iter().map(cells));
            console.print(&super::review::comment(reply).unwrap_or_else(plain));
        }
        _ => {
            if !table.rows.is_empty() {
                console.print(&grid(&table.columns, table.rows.iter().map(cells)));
            }
            console.print(&format!("{} row{}\n", table.total, if table.total == 1 { "" } else { "s" }));
        }
    }
    if table.truncated && !reply.has_budget {
        console.warn(&[Warning::new(
            "truncated",
            format!("--limit shows {} of {} rows", table.rows.len(), table.total),
        )]);
    }
    console.warn(&reply.warnings);
    Ok(())
}

pub(super) fn grid(columns: &[impl ToString], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::UTF8_FULL_CONDENSED).set_content_arrangement(ContentArrangement::Dynamic);
    grid.set_header(columns.iter().map(|column| printable(&column.to_string())));
    for row in rows {
        grid.add_row(row.iter().map(|cell| cell.lines().map(printable).collect::<Vec<_>>().join("\n")));
    }
    format!("{grid}\n")
}

fn cells(row: &Row) -> Vec<String> {
    row.values().map(Table::text).collect()
}

fn csv(table: &Table) -> String {
    // A spreadsheet takes text that starts like this for a formula, unless an apostrophe leads.
    let inert = |text: &str| {
        let is_formula =
            text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
        format!("{}{text}", if is_formula { "'" } else { "" })
    };
    let cell = |value: &Value| match value {
        Value::String(text) => inert(text),
        Value::Null => String::new(),
        other => other.to_string(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory does not fail.
    let _ = writer.write_record(table.columns.iter().map(|column| inert(column)));
    for row in &table.rows {
        let _ = writer.write_record(row.values().map(cell));
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
