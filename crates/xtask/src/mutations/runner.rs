//! The proof for a runner that takes `affected-tests` as arguments: each test that fails in a run of the
//! whole suite must also be in a run with those arguments.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cfdb_extract::accounting::Syntax;

use super::{Options, copy, go, median, python, typescript};
use crate::accuracy::sources;
use crate::product::Product;
use crate::{corpus, shell, table};

const PROJECTS: &[(&str, Project)] =
    &[("typescript", typescript::PROJECT), ("python", python::PROJECT), ("go", go::PROJECT)];

pub struct Project {
    pub corpus: &'static str,
    /// The value of `--format`.
    pub format: &'static str,
    /// Whether a file holds code to mutate.
    pub is_library: fn(&str) -> bool,
    /// Tokens, each with what it is replaced by.
    pub swaps: &'static [(&'static str, &'static str)],
    /// Runs the tests in a folder with the arguments that cfdb prints, or all of them with none. Gives
    /// `None` if the code does not compile, or the run does not end.
    pub run: fn(&Path, &str) -> Result<Option<Outcome>>,
}

#[derive(Default)]
pub struct Outcome {
    pub ran: BTreeSet<String>,
    pub failed: BTreeSet<String>,
}

pub fn run(options: Options) -> Result<()> {
    let project = PROJECTS.iter().find(|(language, _)| *language == options.language);
    let (_, project) = project.with_context(|| format!("no project is in `{}`", options.language))?;
    let (product, state) = (Product::new(options.binary)?, tempfile::tempdir()?);
    let workspace = &state.path().join(project.corpus);
    copy(&corpus::find(project.corpus)?.ensure()?, workspace)?;
    let identity = ["-c", "user.name=xtask", "-c", "user.email=xtask@example.invalid"];
    for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "unchanged"]] {
        shell::run(Command::new("git").args(identity).args(args).current_dir(workspace))?;
    }
    let unchanged = (project.run)(workspace, "")?.context("the unchanged project cannot be tested")?;

    let (files, mut mutations) = (sources::read(workspace)?, Vec::new());
    for (path, text) in files.iter().filter(|(path, _)| (project.is_library)(path)) {
        for token in Syntax::of(path).into_iter().flat_map(|syntax| syntax.tokens(text).all) {
            let swaps = project.swaps.iter().filter(|(from, _)| *from == token.text);
            mutations.extend(swaps.map(|swap| (path, text, token.offset, token.line, swap)));
        }
    }
    fastrand::Rng::with_seed(options.seed).shuffle(&mut mutations);

    let (mut rows, mut shares, mut misses) = (Vec::new(), Vec::new(), Vec::new());
    for (path, text, offset, line, (from, to)) in mutations {
        if rows.len() == options.count {
            break;
        }
        fs::write(workspace.join(path), [&text[..offset], to, &text[offset + from.len()..]].concat())?;
        let question = ["run", "affected-tests", "--since", "HEAD", "--format", project.format];
        let arguments = shell::output(&mut product.command(&question, workspace, state.path()))?;
        let (all, selected) = ((project.run)(workspace, "")?, (project.run)(workspace, arguments.trim())?);
        let selected = selected.unwrap_or_default().ran;
        let mut failing = all.map(|all| &all.failed - &unchanged.failed);
        // A test that races a timer may fail on a busy machine, so one that was not selected must fail twice.
        if let Some(failing) = failing.as_mut().filter(|failing| !failing.is_subset(&selected))
            && let Some(again) = (project.run)(workspace, "")?
        {
            failing.retain(|test| selected.contains(test) || again.failed.contains(test));
        }
        fs::write(workspace.join(path), text)?;
        let Some(failing) = failing else { continue };
        let (mutation, missed) = (format!("{path}:{line} `{from}` to `{to}`"), &failing - &selected);
        misses.extend(missed.iter().map(|test| format!("{mutation}: {test}")));
        shares.push(100.0 * selected.len() as f64 / unchanged.ran.len() as f64);
        rows.push([
            mutation,
            failing.len().to_string(),
            missed.len().to_string(),
            selected.len().to_string(),
        ]);
    }
    ensure!(!rows.is_empty(), "no mutation was tried");
    table::print(["Mutation", "Failing", "Missed", "Selected"], &rows);
    println!("\nMedian share of {} tests: {:.1}% selected", unchanged.ran.len(), median(shares));
    ensure!(misses.is_empty(), "failing tests are missing from the selection:\n{}", misses.join("\n"));
    Ok(())
}
