//! Plants a banned call in one file after another, and requires that `cfdb check` never passes.

mod c;
mod calls;
mod copy;
mod csharp;
mod go;
mod places;
mod python;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cfdb_extract::accounting::Syntax;
use fastrand::Rng;
use serde_json::Value;

use self::calls::Ban;
use super::sources;
use crate::product::Product;
use crate::table;

#[derive(clap::Args)]
pub struct Options {
    /// The workspace, which is copied and left unchanged.
    dir: PathBuf,
    /// Check this cfdb, instead of a release build of the checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// How many files of each language to plant a call in.
    #[arg(long, value_name = "N", default_value_t = 50)]
    count: usize,
    /// Picks the files, the places and the spellings.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

/// A path and its text.
type Source = (String, String);

/// Each family of languages, with the bans to try on its files and the way to plant a statement in one.
const LANGUAGES: &[(&str, Bans, Plant)] = &[
    ("rust", |_| calls::rust(), places::plant),
    ("typescript", calls::scripts, places::plant),
    ("c", c::bans, c::plant),
    ("python", python::bans, python::plant),
    ("go", go::bans, go::plant),
    ("csharp", csharp::bans, csharp::plant),
];

type Bans = fn(&[Source]) -> Vec<Ban>;
/// Takes a file's path and text, and a statement. Gives the new text, and the statement's line.
type Plant = fn(&str, &str, &str, &mut Rng) -> (String, usize);

/// The copy of a workspace, and the cfdb that checks it.
struct Trial<'a> {
    product: &'a Product,
    root: &'a Path,
    state: &'a Path,
}

#[derive(Debug, PartialEq)]
enum Outcome {
    Found,
    CannotTell,
    Missed,
}

pub fn run(options: Options) -> Result<()> {
    let (product, scratch) = (Product::new(options.binary)?, tempfile::tempdir()?);
    let (root, state) = (&scratch.path().join("workspace"), scratch.path());
    copy::commit_copy(&options.dir, root)?;
    let trial = Trial { product: &product, root, state };
    let all = sources::read(root)?;

    let (mut rows, mut faults) = (Vec::new(), 0);
    for &(language, bans, plant) in LANGUAGES {
        let is_in_it = |(path, _): &&Source| Syntax::of(path).is_some_and(|it| it.family() == language);
        let files = &Vec::from_iter(all.iter().filter(is_in_it).cloned());
        let mut random = Rng::with_seed(options.seed);
        let chosen = choose(root, files, options.count, &mut random);
        if chosen.is_empty() {
            continue;
        }
        let (ban, reply) = trial.unused(bans(files))?;
        if reply["verdict"] != "pass" {
            faults += 1;
            println!("{language}: the ban on what is not used does not pass: {}", describe(&reply));
        }
        let mut outcomes = Vec::new();
        for (path, text) in chosen {
            outcomes.push(trial.plant(plant, &ban, path, text, &mut random)?);
        }
        let count = |wanted| outcomes.iter().filter(|outcome| **outcome == wanted).count();
        faults += count(Outcome::Missed);
        rows.push([
            language.to_owned(),
            ban.qnames.join(", "),
            reply["verdict"].as_str().unwrap_or_default().to_owned(),
            outcomes.len().to_string(),
            count(Outcome::Found).to_string(),
            count(Outcome::CannotTell).to_string(),
            count(Outcome::Missed).to_string(),
        ]);
    }
    ensure!(!rows.is_empty(), "no call was planted in {}", options.dir.display());
    table::print(["Language", "Ban", "Unplanted", "Planted", "Found", "Cannot tell", "Missed"], &rows);
    ensure!(faults == 0, "{faults} of the checks gave the wrong verdict");
    Ok(())
}

impl Trial<'_> {
    /// The first ban that finds nothing, with its reply.
    fn unused(&self, bans: Vec<Ban>) -> Result<(Ban, Value)> {
        for ban in bans {
            let reply = self.check(&ban)?;
            if reply["verdict"] != "fail" {
                return Ok((ban, reply));
            }
        }
        bail!("the workspace uses everything that could be planted")
    }

    /// Checks the workspace with a call in one file, and takes the call out again.
    fn plant(&self, plant: Plant, ban: &Ban, path: &str, text: &str, random: &mut Rng) -> Result<Outcome> {
        let call = ban.spelling(text, random);
        let (planted, line) = plant(path, text, call, random);
        let file = self.root.join(path);
        fs::write(&file, planted)?;
        let reply = self.check(ban)?;
        fs::write(&file, text)?;
        let outcome = outcome(&reply, path);
        match outcome {
            Outcome::Found => {}
            Outcome::CannotTell => println!("cannot tell  {path}:{line}  {call}"),
            Outcome::Missed => println!("MISSED       {path}:{line}  {call}\n    {}", describe(&reply)),
        }
        Ok(outcome)
    }

    /// What `cfdb check` says of a ban.
    fn check(&self, ban: &Ban) -> Result<Value> {
        let rule = self.state.join("needle.cypher");
        fs::write(&rule, ban.rule())?;
        let args = ["check", &rule.to_string_lossy(), "--format", "json"];
        let output =
            self.product.command(&args, self.root, self.state).output().context("cannot start cfdb")?;
        let mut reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let printed = [output.stdout, output.stderr].concat();
        let reply = reply.pointer_mut("/rules/0").map(Value::take);
        reply.with_context(|| format!("cfdb check failed: {}", String::from_utf8_lossy(&printed)))
    }
}

/// Picks files at random: half from all, and half from each sort in turn, so that rare sorts are tried.
fn choose<'a>(root: &Path, files: &'a [Source], count: usize, random: &mut Rng) -> Vec<&'a Source> {
    let can_hold_call = |(path, text): &&Source| {
        let (file, is_declaration) =
            (root.join(path), [".d.ts", ".d.mts", ".d.cts", ".pyi"].iter().any(|e| path.ends_with(e)));
        // A write through a link could reach the original. Text that is not UTF-8 could not be put back.
        !is_declaration
            && Syntax::of(path).is_some_and(|it| it.is_built(path))
            && !file.is_symlink()
            && fs::read(file).is_ok_and(|bytes| bytes == text.as_bytes())
    };
    let mut shuffled: Vec<&Source> = files.iter().filter(can_hold_call).collect();
    random.shuffle(&mut shuffled);
    let mut seen = BTreeMap::new();
    let mut by_turn = shuffled.clone();
    by_turn.sort_by_cached_key(|(path, _)| {
        let top = path.split_once('/').map(|(top, _)| top);
        let sort = (top, path.rsplit('.').next(), path.contains("/."), path.contains("test"));
        *seen.entry(sort).and_modify(|turn| *turn += 1).or_insert(0)
    });
    by_turn.truncate(count.div_ceil(2));
    shuffled.retain(|file| !by_turn.contains(file));
    by_turn.into_iter().chain(shuffled).take(count).collect()
}

/// A finding or a doubt counts only if it is in the file.
fn outcome(reply: &Value, path: &str) -> Outcome {
    let is_at_file =
        |key: &str| reply[key].as_array().into_iter().flatten().any(|it| it["place"]["file"] == path);
    match reply["verdict"].as_str() {
        Some("fail") if is_at_file("findings") => Outcome::Found,
        Some("unknown") if is_at_file("diagnostics") => Outcome::CannotTell,
        _ => Outcome::Missed,
    }
}

fn describe(reply: &Value) -> String {
    let warnings = reply["warnings"].as_array().into_iter().flatten().filter_map(|it| it["message"].as_str());
    reply["verdict"].as_str().into_iter().chain(warnings.take(5)).collect::<Vec<_>>().join("\n    ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Outcome, outcome};

    #[test]
    fn only_a_finding_or_a_doubt_in_the_file_is_no_miss() {
        for (verdict, key, file, expected) in [
            ("fail", "findings", "a.ts", Outcome::Found),
            ("fail", "findings", "b.ts", Outcome::Missed),
            ("unknown", "diagnostics", "a.ts", Outcome::CannotTell),
            ("unknown", "diagnostics", "b.ts", Outcome::Missed),
            ("pass", "diagnostics", "a.ts", Outcome::Missed),
            ("error", "diagnostics", "a.ts", Outcome::Missed),
        ] {
            let reply = json!({ "verdict": verdict, key: [{ "place": { "file": file } }] });
            assert_eq!(outcome(&reply, "a.ts"), expected);
        }
    }
}
