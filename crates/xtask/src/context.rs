//! Measures the queries that serve an edit: `outline`, `rename-sites` and the rule `arity-mismatch`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::product::Product;
use crate::{corpus, mutations, shell, table};

#[derive(clap::Args)]
pub struct Options {
    /// The corpora; all of them by default.
    corpora: Vec<String>,
    /// The symbols of ripgrep to rename.
    #[arg(long, value_name = "SYMBOL", default_values = RENAMED)]
    rename: Vec<String>,
    /// Measure this cfdb, instead of a release build of the checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

/// A trait's method, a struct, an inherent method, a variant and a re-exported function.
const RENAMED: [&str; 5] = [
    "grep_searcher::Sink::matched",
    "grep_matcher::LineTerminator",
    "globset::GlobSetBuilder::add",
    "ignore::Match::Whitelist",
    "grep_cli::unescape",
];

const LONG_FILE: u64 = 250;

/// cfdb on one workspace.
struct Asker<'a> {
    product: &'a Product,
    workspace: &'a Path,
    state: &'a Path,
}

pub fn run(options: Options) -> Result<()> {
    let product = Product::new(options.binary)?;
    let named = options.corpora.iter().map(|name| corpus::find(name)).collect::<Result<Vec<_>>>()?;
    let corpora = if named.is_empty() { corpus::ALL.iter().collect() } else { named };
    let (mut rows, mut alarms) = (Vec::new(), Vec::new());
    for corpus in &corpora {
        let state = tempfile::tempdir()?;
        let asker = Asker { product: &product, workspace: &corpus.ensure()?, state: state.path() };
        let rule = shell::root().join("rules/arity-mismatch.cypher");
        let found = asker.rows(&["run", &rule.to_string_lossy()])?;
        let [files, text, json, under] = outlines(&asker)?;
        rows.push([corpus.name.to_owned(), files, text, json, under, found.len().to_string()]);
        alarms.extend(found.iter().map(Value::to_string));
    }
    table::print(
        ["Corpus", "Long files", "Saved, CSV", "Saved, JSON", "Files under 75%, CSV", "Arity alarms"],
        &rows,
    );
    ensure!(alarms.is_empty(), "arity-mismatch flags code that compiles:\n{}", alarms.join("\n"));
    if corpora.iter().any(|corpus| corpus.name == "ripgrep") {
        rename(&product, &options.rename)?;
    }
    Ok(())
}

/// How many files are long, what share of their bytes each format saves, and how many save too little.
fn outlines(asker: &Asker) -> Result<[String; 4]> {
    let query =
        format!("MATCH (f:File) WHERE f.loc > {LONG_FILE} AND f.language <> 'json' RETURN f.path AS file");
    let mut sizes = Vec::new();
    for row in asker.rows(&["query", &query])? {
        let file = row["file"].as_str().context("a file has no path")?;
        let size =
            |format| -> Result<f64> {
                Ok(asker
                    .print(&["run", "outline", "--param", &format!("file={file}"), "--format", format])?
                    .len() as f64)
            };
        sizes.push([fs::metadata(asker.workspace.join(file))?.len() as f64, size("csv")?, size("json")?]);
    }
    let total = |at: usize| sizes.iter().map(|size| size[at]).sum::<f64>();
    let saved = |at| format!("{:.1}%", 100.0 * (1.0 - total(at) / total(0)));
    let under = sizes.iter().filter(|size| size[1] > size[0] / 4.0).count();
    Ok([sizes.len().to_string(), saved(1), saved(2), under.to_string()])
}

/// Edits the spans that are not doubtful, and compiles every target but the benchmarks, which need nightly.
fn rename(product: &Product, symbols: &[String]) -> Result<()> {
    let (state, folder) = (tempfile::tempdir()?, shell::cache()?.join("renames"));
    let workspace = folder.join("ripgrep");
    fs::create_dir_all(&folder)?;
    mutations::copy(&corpus::find("ripgrep")?.ensure()?, &workspace)?;
    let asker = Asker { product, workspace: &workspace, state: state.path() };
    let mut rows = Vec::new();
    for symbol in symbols {
        let sites = asker.rows(&["run", "rename-sites", "--param", &format!("symbol={symbol}")])?;
        let sure: Vec<&Value> = sites.iter().filter(|site| site["is_doubtful"] == false).collect();
        // From the end, so that an edit moves no span that is still to come.
        for site in sure.iter().rev() {
            append_to_name(&workspace, site).with_context(|| format!("cannot apply {site}"))?;
        }
        rows.push([symbol.clone(), sure.len().to_string(), (sites.len() - sure.len()).to_string()]);
    }
    println!();
    table::print(["Renamed", "Spans edited", "Doubtful, left"], &rows);
    let mut check = shell::cargo(&["check", "--quiet", "--workspace", "--message-format=short"]);
    check.args(["--lib", "--bins", "--tests", "--examples"]);
    shell::run(check.current_dir(&workspace).env("CARGO_TARGET_DIR", folder.join("target")))?;
    println!("\nripgrep compiles after the renames");
    Ok(())
}

fn append_to_name(workspace: &Path, site: &Value) -> Result<()> {
    let index = |key: &str| usize::try_from(site[key].as_u64()?.checked_sub(1)?).ok();
    let (Some(line), Some(start), Some(end)) = (index("line"), index("col"), index("end_col")) else {
        anyhow::bail!("it has no span");
    };
    let path = workspace.join(site["file"].as_str().unwrap_or_default());
    let mut lines: Vec<Vec<char>> =
        fs::read_to_string(&path)?.split_inclusive('\n').map(|l| l.chars().collect()).collect();
    let found: Option<String> = lines.get(line).and_then(|line| line.get(start..end)).map(String::from_iter);
    ensure!(found.as_deref() == site["text"].as_str(), "the source has {found:?} there");
    lines[line].insert(end, '9');
    Ok(fs::write(path, lines.iter().flatten().collect::<String>())?)
}

impl Asker<'_> {
    fn print(&self, args: &[&str]) -> Result<String> {
        let output = self.product.command(args, self.workspace, self.state).stdin(Stdio::null()).output()?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        ensure!(
            output.status.success(),
            "cfdb {}: {printed}{}",
            args.join(" "),
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(printed)
    }

    fn rows(&self, args: &[&str]) -> Result<Vec<Value>> {
        let reply: Value = serde_json::from_str(&self.print(args)?)?;
        reply["rows"].as_array().cloned().context("the reply has no rows")
    }
}
