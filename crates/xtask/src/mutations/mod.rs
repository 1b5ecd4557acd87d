//! Checks `affected-tests` against reality: mutates a project, runs its real suite, and requires each
//! test that fails to be in cfdb's selection.
//!
//! ripgrep's suite takes so long that its outcomes are kept. Any other language is an entry in the table of [`runner`].

mod candidates;
mod go;
mod python;
mod runner;
mod suite;
mod typescript;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::product::Product;
use crate::{corpus, shell, table};
use suite::{Suite, Tests};

#[derive(clap::Args)]
pub struct Options {
    /// The language of the project to mutate.
    #[arg(long, default_value = "rust")]
    language: String,
    /// How many mutations that compile to try.
    #[arg(long, default_value_t = 50)]
    count: usize,
    /// Which order the mutations are drawn in.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Use only the mutations whose outcome is kept from an earlier run.
    #[arg(long)]
    kept: bool,
    /// Measure this cfdb, instead of a release build of the checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    if options.language != "rust" {
        return runner::run(options);
    }
    let corpus = corpus::find("ripgrep")?.ensure()?;
    let folder = shell::cache()?.join("mutations");
    fs::create_dir_all(&folder)?;
    let (product, suite) = (Product::new(options.binary)?, Suite::new(&corpus, &folder));
    let all = suite.passing()?;

    let state = tempfile::tempdir()?;
    let workspace = state.path().join("ripgrep");
    copy(&corpus, &workspace)?;
    let identity = ["-c", "user.name=xtask", "-c", "user.email=xtask@example.invalid"];
    for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "unchanged"]] {
        shell::run(Command::new("git").args(identity).args(args).current_dir(&workspace))?;
    }

    let (mut rows, mut shares, mut misses) = (Vec::new(), Vec::new(), Vec::new());
    let (mut caught, mut failures) = (0, 0);
    for mutation in candidates::shuffled(&corpus, options.seed)? {
        if rows.len() == options.count {
            break;
        }
        let Some(failing) = suite.failing(&mutation, !options.kept)? else { continue };
        let failing: Tests = failing.intersection(&all).cloned().collect();
        let arguments = ["run", "affected-tests", "--since", "HEAD", "--format", "json"];
        let ask = || shell::output(&mut product.command(&arguments, &workspace, state.path()));
        let selected = selection(&mutation.while_applied(&workspace, ask)?)?;
        let dependents = dependents(&workspace, mutation.package())?;
        let by_crate =
            all.iter().filter(|test| test.split([':', ' ']).next().is_some_and(|p| dependents.contains(p)));
        let counts = [selected.intersection(&all).count(), by_crate.count()];

        let missed: Vec<_> =
            failing.difference(&selected).map(|test| format!("{}: {test}", mutation.describe())).collect();
        let [selected, by_crate, failed, lost] =
            [counts[0], counts[1], failing.len(), missed.len()].map(|n| n.to_string());
        rows.push([mutation.describe(), failed, lost, selected, by_crate]);
        shares.push(counts.map(|count| 100.0 * count as f64 / all.len() as f64));
        (caught, failures) = (caught + usize::from(!failing.is_empty()), failures + failing.len());
        misses.extend(missed);
    }
    ensure!(!rows.is_empty(), "no mutation was tried");

    table::print(["Mutation", "Failing", "Missed", "Selected", "By crate"], &rows);
    let [selected, by_crate] = [0, 1].map(|at| median(shares.iter().map(|share| share[at]).collect()));
    println!(
        "\n{} mutations, of which {caught} fail a test; {failures} failures, {} missed",
        rows.len(),
        misses.len()
    );
    println!("Median share of {} tests: {selected:.1}% selected, {by_crate:.1}% by crate", all.len());
    ensure!(misses.is_empty(), "failing tests are missing from the selection:\n{}", misses.join("\n"));
    Ok(())
}

/// The tests in a reply, as nextest names them.
fn selection(reply: &str) -> Result<Tests> {
    let reply: Value = serde_json::from_str(reply)?;
    let name = |row: &Value| {
        let (package, (_, path)) = (row["crate"].as_str()?, row["test"].as_str()?.split_once("::")?);
        let (_, target) = row["target"].as_str()?.split_once(':')?;
        Some(format!("{package}::{target} {path}"))
    };
    let rows = reply["rows"].as_array().context("the reply has no rows")?;
    Ok(rows.iter().filter(|row| row["kind"] == "test").filter_map(name).collect())
}

/// A package and those that are built or tested with it.
fn dependents(workspace: &Path, package: &str) -> Result<BTreeSet<String>> {
    let mut tree = shell::cargo(&["tree", "--quiet", "--workspace", "--prefix=none", "--invert", package]);
    let listed = shell::output(tree.current_dir(workspace))?;
    Ok(listed.lines().filter_map(|line| line.split(' ').next().map(str::to_owned)).collect())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// Replaces a folder with a copy of another.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    shell::run(Command::new("cp").arg("-R").arg(from).arg(to))
}
