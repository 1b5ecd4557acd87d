//! Applies seeded renames as patches, and requires the compiler to say what it said before.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::bench::Checkout;
use crate::product::Product;
use crate::{node, shell, table};

/// Members come first, so that no rename changes the qname of a later one.
const CANDIDATES: &str = "MATCH (d:Item|Field|Variant) \
    WHERE d.file <> '' AND NOT d.is_test AND d.name =~ '[A-Za-z_]\\\\w*' AND NOT coalesce(d.in_trait_impl, false) \
      AND NOT coalesce(d.kind, '') IN ['Impl', 'TopLevel', 'Test'] \
    RETURN DISTINCT d.qname AS qname, d.name AS name, coalesce(d.kind, label(d)) AS kind, d.file AS file \
    ORDER BY size(qname) DESC, qname, kind";

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_values = ["ripgrep", "rxjs"], value_parser = ["ripgrep", "rxjs"])]
    corpora: Vec<String>,
    /// How many renames to try in each. Every fifth asks for a name that its file has already.
    #[arg(long, value_name = "N", default_value_t = 20)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Compile after each rename, and not once after all, to find the one at fault.
    #[arg(long)]
    each: bool,
    /// Measure this cfdb, instead of a release build of the checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    let product = Product::new(options.binary.clone())?;
    for name in &options.corpora {
        rename_in(name, &product, &options)?;
    }
    Ok(())
}

fn rename_in(name: &str, product: &Product, options: &Options) -> Result<()> {
    let checkout = Checkout::of(name)?;
    checkout.commit()?;
    let cfdb = |args: &[&str]| product.command(args, &checkout.workspace, &checkout.state);
    let before = errors(name, &checkout.workspace)?;
    let require_same = |after_what: &str| {
        let after = errors(name, &checkout.workspace)?;
        let new = Vec::from_iter(after.iter().filter(|error| !before.contains(error)).map(String::as_str));
        ensure!(
            after == before,
            "the compiler's errors in {name} differ after {after_what}:\n{}",
            new.join("\n")
        );
        Ok(())
    };

    let reply: Value = serde_json::from_str(&shell::output(&mut cfdb(&["query", CANDIDATES]))?)?;
    let all = reply["rows"].as_array().context("the reply has no rows")?;
    let mut random = fastrand::Rng::with_seed(options.seed);
    let mut chosen = random.choose_multiple(0..all.len(), options.count);
    chosen.sort();
    let mut rows = Vec::new();
    for (turn, at) in chosen.into_iter().enumerate() {
        let [qname, old, kind] =
            ["qname", "name", "kind"].map(|column| all[at][column].as_str().unwrap_or_default());
        let is_neighbour =
            |it: &&Value| it["file"] == all[at]["file"] && it["kind"] == kind && it["name"] != old;
        let taken = random.choice(Vec::from_iter(all.iter().filter(is_neighbour))).filter(|_| turn % 5 == 4);
        let new = taken
            .and_then(|it| it["name"].as_str())
            .map_or_else(|| format!("{old}{}", 900 + turn), str::to_owned);
        let params = [format!("--param=symbol={qname}"), format!("--param=new_name={new}")];
        let done = cfdb(&["run", "rename-sites", "--format=patch", &params[0], &params[1]]).output()?;
        let said = String::from_utf8_lossy(&done.stderr);
        let outcome = match said
            .split_once("cannot be renamed to")
            .and_then(|(_, rest)| rest.split_once(": "))
        {
            Some((_, cause)) => format!("refused: {}", cause.lines().next().unwrap_or_default()),
            None if done.status.success() => {
                let patch = checkout.state.join("rename.diff");
                fs::write(&patch, &done.stdout)?;
                shell::run(Command::new("git").arg("apply").arg(&patch).current_dir(&checkout.workspace))?;
                let diff = String::from_utf8_lossy(&done.stdout);
                let lines =
                    diff.lines().filter(|line| line.starts_with('+') && !line.starts_with("+++")).count();
                format!(
                    "{lines} lines{}",
                    if said.contains("[doubtful]") { ", and doubtful places" } else { "" }
                )
            }
            None => bail!("renaming {qname} failed: {said}"),
        };
        if options.each && done.status.success() {
            require_same(&format!("renaming {qname} to {new}"))?;
        }
        rows.push([qname.to_owned(), kind.to_owned(), new, outcome]);
    }
    table::print(["Symbol", "Kind", "New name", "Outcome"], &rows);
    require_same("the renames")?;
    let refused = rows.iter().filter(|row| row[3].starts_with("refused")).count();
    println!(
        "\n{name}: {} applied and {refused} refused; the compiler says what it said before\n",
        rows.len() - refused
    );
    Ok(())
}

/// Each error as its file, line and code, which a rename leaves as they are.
fn errors(corpus: &str, workspace: &Path) -> Result<Vec<String>> {
    let mut compiler = if corpus == "rxjs" {
        let mut tsc = node::command("node_modules/typescript/bin/tsc")?;
        tsc.args(["--incremental", "false", "--pretty", "false"]);
        tsc
    } else {
        // The benchmarks need nightly.
        let mut check =
            shell::cargo(&["check", "--quiet", "--workspace", "--keep-going", "--message-format=short"]);
        check
            .args(["--lib", "--bins", "--tests", "--examples"])
            .env("CARGO_TARGET_DIR", shell::cache()?.join("renames/target"));
        check
    };
    let done = compiler.current_dir(workspace).output()?;
    let printed = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    let error = |line: &str| {
        let (place, message) = line.split_once(": error")?;
        Some(format!("{} {}", place.rsplit_once([':', ','])?.0, message.split(':').next()?))
    };
    let mut errors = Vec::from_iter(printed.lines().filter_map(error));
    ensure!(done.status.success() || !errors.is_empty(), "the compiler did not run on {corpus}:\n{printed}");
    errors.sort();
    Ok(errors)
}
