//! `cfdb check` with a ban on one qname: cold, and after an edit.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use super::{Bench, Checkout, Sample};

pub struct Ban {
    pub checkout: Checkout,
    rule: PathBuf,
}

impl Ban {
    pub fn new(corpus: &str, qname: &str) -> Result<Self> {
        let checkout = Checkout::of(corpus)?;
        checkout.commit()?;
        let rule = checkout.workspace.with_file_name("ban.cypher");
        let pattern = format!("(site:CallSite)-[:CALLS]->(:Item {{qname: '{qname}'}})");
        fs::write(
            &rule,
            format!("MATCH {pattern} RETURN site.file AS file, site.line AS line, site.col AS col\n"),
        )?;
        Ok(Self { checkout, rule })
    }

    pub fn cold(&self, bench: &Bench) -> Result<Sample> {
        bench.time(|| self.checkout.make_cold().map(|()| self.command(bench)))
    }

    /// Before each run, `added` is put once more after the first `anchor` in a file.
    pub fn after_edit(&self, bench: &Bench, file: &str, anchor: &str, added: &str) -> Result<Sample> {
        Sample::of(&mut self.command(bench))?;
        let path = self.checkout.workspace.join(file);
        let mut text = fs::read_to_string(&path)?;
        ensure!(text.contains(anchor), "{file} has no `{}`", anchor.trim());
        bench.time(|| {
            text = text.replacen(anchor, &[anchor, added].concat(), 1);
            fs::write(&path, &text)?;
            Ok(self.command(bench))
        })
    }

    fn command(&self, bench: &Bench) -> Command {
        bench.cfdb(&["check", &self.rule.to_string_lossy()], &self.checkout)
    }
}

/// A linter that exits with 1 when it has findings, made to count that as a success.
pub fn lenient(program: impl Into<PathBuf>, args: &[&str], checkout: &Checkout) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#""$0" "$@"; test $? -le 1"#]).arg(program.into()).args(args);
    command.current_dir(&checkout.workspace);
    command
}
