//! Measures `search`: with documentation hidden, how often a function's first sentence of it finds that function.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::bench::Server;
use crate::product::Product;
use crate::{corpus, table};

/// The share of ripgrep's functions that must be in the top ten.
const TARGET: f64 = 69.0;

const DOCUMENTED: &str = "MATCH (i:Item {is_extern: false, is_test: false}) \
    WHERE i.kind IN ['Fn', 'Method'] AND trim(i.doc_text) <> '' \
    RETURN i.doc_text AS doc, i.file AS file, i.line AS line ORDER BY file, line";

#[derive(clap::Args)]
pub struct Options {
    /// The corpora.
    #[arg(default_values = ["ripgrep", "rxjs"])]
    corpora: Vec<String>,
    /// Ask for every Nth function only.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    every: u16,
    /// Measure this cfdb, instead of a release build of the checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    let product = Product::new(options.binary)?;
    let (mut rows, mut is_met) = (Vec::new(), true);
    for name in &options.corpora {
        let (workspace, state) = (corpus::find(name)?.ensure()?, tempfile::tempdir()?);
        let server = Server::start(&mut product.command(
            &["serve", "--port", "0", "--timeout", "60"],
            &workspace,
            state.path(),
        ))?;
        let ask = |verb, request| -> Result<Vec<Value>> {
            Ok(serde_json::from_value(
                serde_json::from_str::<Value>(&server.post(verb, &request)?)?["rows"].take(),
            )?)
        };
        let mut ranks = Vec::new();
        for function in ask("query", json!({ "cypher": DOCUMENTED }))?.iter().step_by(options.every.into()) {
            let text = first_sentence(function["doc"].as_str().unwrap_or_default());
            let found =
                ask("run", json!({ "name": "search", "params": { "text": text, "use_docs": false } }))?;
            ranks.push(
                found
                    .iter()
                    .position(|row| row["file"] == function["file"] && row["line"] == function["line"]),
            );
        }
        ensure!(!ranks.is_empty(), "{name} has no documented function");
        let share = |top| {
            100.0 * ranks.iter().flatten().filter(|rank| **rank < top).count() as f64 / ranks.len() as f64
        };
        is_met &= name != "ripgrep" || share(10) >= TARGET;
        rows.push([
            name.clone(),
            ranks.len().to_string(),
            format!("{:.1}%", share(1)),
            format!("{:.1}%", share(10)),
        ]);
    }
    table::print(["Corpus", "Functions", "First", "In the top ten"], &rows);
    ensure!(is_met, "under {TARGET}% of ripgrep's functions are in the top ten");
    Ok(())
}

fn first_sentence(doc: &str) -> String {
    let paragraph = doc.trim().split("\n\n").next().unwrap_or_default();
    let words = Vec::from_iter(paragraph.split_whitespace()).join(" ");
    words.split(". ").next().unwrap_or_default().to_owned()
}
