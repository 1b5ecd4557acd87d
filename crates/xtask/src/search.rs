//! Measures `search`: with documentation hidden, how often a function's first sentence of it finds that function.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::bench::Server;
use crate::product::Product;
use crate::{corpus, shell, table};

/// The share of ripgrep's functions that must be in the top ten.
const TARGET: f64 = 69.0;
/// Likewise, with an embedding model.
const FUSED_TARGET: f64 = 75.0;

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
    /// Fuse with this embedding model. The helper is built, unless CFDB_EMBED names it.
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Measure this cfdb, instead of a release build of the checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    let product = Product::new(options.binary)?;
    let (mut rows, mut is_met) = (Vec::new(), true);
    let target = if options.model.is_some() { FUSED_TARGET } else { TARGET };
    for name in &options.corpora {
        let (mut workspace, state) = (corpus::find(name)?.ensure()?, tempfile::tempdir()?);
        let mut helper = None;
        if let Some(model) = &options.model {
            workspace = copy_with_model(&workspace, state.path(), model)?;
            helper =
                Some(shell::variable("CFDB_EMBED").map_or_else(|| shell::build("cfdb-embed", "embed"), Ok)?);
        }
        let command = |args: &[&str]| {
            let mut command = product.command(args, &workspace, state.path());
            command.envs(helper.iter().map(|helper| ("CFDB_EMBED", helper)));
            command
        };
        if helper.is_some() {
            time_embedding(command)?;
        }
        let server = Server::start(&mut command(&["serve", "--port", "0", "--timeout", "60"]))?;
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
        is_met &= name != "ripgrep" || share(10) >= target;
        rows.push([
            name.clone(),
            ranks.len().to_string(),
            format!("{:.1}%", share(1)),
            format!("{:.1}%", share(10)),
        ]);
    }
    table::print(["Corpus", "Functions", "First", "In the top ten"], &rows);
    ensure!(is_met, "under {target}% of ripgrep's functions are in the top ten");
    Ok(())
}

/// A copy of a corpus in `state`, with the model in its settings.
fn copy_with_model(corpus: &Path, state: &Path, model: &str) -> Result<PathBuf> {
    let copy = state.join("corpus");
    shell::run(Command::new("cp").arg("-R").arg(corpus.join(".")).arg(&copy))?;
    fs::create_dir_all(copy.join(".cfdb"))?;
    fs::write(copy.join(".cfdb/config.toml"), format!("[models]\nembeddings = {}\n", json!(model)))?;
    Ok(copy)
}

/// Runs the pass on facts that are extracted already, and prints how many items it embeds in a second.
fn time_embedding(command: impl Fn(&[&str]) -> Command) -> Result<()> {
    shell::output(&mut command(&[
        "query",
        "MATCH (i:Item)-[:HAS_LITERAL|REFERENCES_AT]->() RETURN max(i.token_count)",
    ]))?;
    let start = Instant::now();
    let count = "MATCH (i:Item) WHERE i.embedding <> '' RETURN count(*) AS items";
    let reply: Value = shell::output(&mut command(&["query", count, "--format", "json"]))?.parse()?;
    let (items, seconds) = (reply["rows"][0]["items"].as_f64().unwrap_or(0.0), start.elapsed().as_secs_f64());
    println!(
        "Embedded {items} items in {seconds:.1} s, with any download: {:.0} a second\n",
        items / seconds
    );
    Ok(())
}

fn first_sentence(doc: &str) -> String {
    let paragraph = doc.trim().split("\n\n").next().unwrap_or_default();
    let words = Vec::from_iter(paragraph.split_whitespace()).join(" ");
    words.split(". ").next().unwrap_or_default().to_owned()
}
