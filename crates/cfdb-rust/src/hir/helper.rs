//! Finds the `cfdb-hir` program, runs it, and reads what it prints.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Facts, Result, Warning, jsonl};
use serde::Deserialize;

const NAME: &str = "cfdb-hir";
const INSTALL: &str =
    "run `cargo xtask install --hir` in cfdb's source, or set CFDB_HIR to the helper's path";

/// How much of a crashed helper's last words to show.
const LAST_LINES: usize = 8;

pub(super) struct Helper {
    path: PathBuf,
}

pub(super) struct Run<'a> {
    pub root: &'a Utf8Path,
    /// The Cargo workspace, relative to the root.
    pub folder: &'a str,
    pub build_dir: &'a Utf8Path,
    pub features: &'a str,
    pub offline: bool,
}

#[derive(Deserialize)]
pub(super) struct Answer {
    #[serde(skip)]
    pub facts: Facts,
    #[serde(rename = "facts")]
    count: usize,
    /// What the build scripts read, sorted.
    pub inputs: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// A line of the helper's standard error.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Notice {
    Progress(String),
    Error(Error),
}

impl Helper {
    /// The one that `CFDB_HIR` names, else the one beside this program, else the first on PATH.
    pub fn find() -> Result<Self> {
        let missing = |message: String| Error::new(ErrorKind::Tool, message).with_hint(INSTALL);
        let path = cfdb_extract::tools::helper(NAME, "CFDB_HIR").map_err(missing)?;
        let message = || format!("--hir needs the `{NAME}` helper, which is neither beside cfdb nor on PATH");
        path.map(|path| Self { path }).ok_or_else(|| missing(message()))
    }

    /// Changes when the helper or the workspace's toolchain does.
    pub fn identity(&self, root: &Utf8Path) -> String {
        let file = self.path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
        let rustc = Command::new("rustc").arg("-vV").current_dir(root).output();
        format!(
            "{file:?} {}",
            String::from_utf8_lossy(&rustc.map(|output| output.stdout).unwrap_or_default())
        )
    }

    pub fn run(&self, run: &Run<'_>, progress: &dyn Fn(&str)) -> Result<String> {
        self.check_version()?;
        let mut command = Command::new(&self.path);
        command.arg("--root").arg(run.root).arg("--workspace").arg(run.root.join(run.folder));
        command.arg("--build-dir").arg(run.build_dir).args(run.offline.then_some("--offline"));
        if !run.features.is_empty() {
            command.args(["--features", run.features]);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| self.cannot_start(&error))?;

        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let (mut text, mut said, mut refusal) = (String::new(), Vec::new(), None);
        std::thread::scope(|scope| {
            // What cannot be read leaves the text without its last line, which `Answer::parse` notices.
            scope.spawn(|| stdout.map(|mut stdout| stdout.read_to_string(&mut text)));
            for line in
                stderr.into_iter().flat_map(|pipe| BufReader::new(pipe).split(b'\n').map_while(|l| l.ok()))
            {
                match serde_json::from_slice(&line) {
                    Ok(Notice::Progress(step)) => progress(&step),
                    Ok(Notice::Error(error)) => refusal = Some(error),
                    Err(_) => said.push(String::from_utf8_lossy(&line).into_owned()),
                }
            }
        });
        let status = child.wait().map_err(|error| self.failed(&error.to_string()))?;
        if let Some(error) = refusal {
            return Err(error);
        }
        if !status.success() {
            let from = said.iter().position(|line| line.contains("panicked"));
            let from = from.unwrap_or(said.len().saturating_sub(LAST_LINES));
            let words: String =
                said[from..].iter().take(LAST_LINES).map(|line| format!("\n  {line}")).collect();
            return Err(self.failed(&format!("{status}{words}")));
        }
        Ok(text)
    }

    pub fn failed(&self, cause: &str) -> Error {
        Error::new(ErrorKind::Tool, format!("the helper {} failed: {cause}", self.path.display()))
            .with_hint("leave out --hir, or reinstall the helper with `cargo xtask install --hir`; if it was killed, give it more memory")
    }

    fn check_version(&self) -> Result<()> {
        let output = Command::new(&self.path).arg("--version").stdin(Stdio::null()).output();
        let output = output.map_err(|error| self.cannot_start(&error))?;
        let found = String::from_utf8_lossy(&output.stdout);
        let wanted = format!("{NAME} {}", env!("CARGO_PKG_VERSION"));
        if !output.status.success() {
            let words = String::from_utf8_lossy(&output.stderr);
            return Err(self.failed(format!("{}\n  {words}", output.status).trim_end()));
        }
        if found.trim() != wanted {
            let found = found.lines().next().unwrap_or_default();
            let message =
                format!("the helper {} says that it is `{found}`, not `{wanted}`", self.path.display());
            return Err(Error::new(ErrorKind::Tool, message).with_hint(INSTALL));
        }
        Ok(())
    }

    fn cannot_start(&self, error: &std::io::Error) -> Error {
        Error::new(ErrorKind::Tool, format!("cannot start the helper {}: {error}", self.path.display()))
            .with_hint(INSTALL)
    }
}

impl Answer {
    /// Reads facts, and then the line that ends them.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (facts, end) = text.trim_end().rsplit_once('\n').unwrap_or(("", text));
        let mut answer: Self = serde_json::from_str(end).map_err(|_| "its output is cut short")?;
        answer.facts =
            jsonl::read(facts).map_err(|(line, cause)| format!("line {line} of its output: {cause}"))?;
        if answer.count != answer.facts.nodes.len() + answer.facts.edges.len() {
            return Err("its output lacks some lines".to_owned());
        }
        Ok(answer)
    }
}
