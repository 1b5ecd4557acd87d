//! A workspace in a temporary folder, and the binary's answers about it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Bans `chrono::Utc::now` outside tests, in `domain-*` crates.
pub const CLOCK_RULE: &str = "\
// No wall clock.
// message: {caller} reads the clock
// help: pass a Clock in
// param crates = 'domain-.*'
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(:Item {qname: 'chrono::Utc::now'})
WHERE caller.crate =~ $crates AND NOT site.is_test
RETURN caller.qname AS caller, site.file AS file, site.line AS line, site.col AS col
";

/// One package, `domain-shop`, with a small `chrono` outside its workspace.
const SHOP: &str = r#"
//- Cargo.toml
[workspace]
exclude = ["chrono"]
[package]
name = "domain-shop"
version = "0.1.0"
edition = "2021"
[dependencies]
chrono = { path = "chrono" }
//- Cargo.lock
version = 4

[[package]]
name = "chrono"
version = "0.4.0"

[[package]]
name = "domain-shop"
version = "0.1.0"
dependencies = [
 "chrono",
]
//- chrono/Cargo.toml
[package]
name = "chrono"
version = "0.4.0"
edition = "2021"
//- chrono/src/lib.rs
pub mod offset {
    pub struct Utc;
    impl Utc {
        pub fn now() -> Utc { Utc }
        pub fn stamp(&self, unit: u8) -> i64 { unit.into() }
    }
}
pub mod prelude { pub use crate::offset::Utc; }
pub use offset::Utc;
"#;

pub struct Workspace {
    pub root: PathBuf,
    /// Holds the workspace, and the cache that would be the user's.
    scratch: TempDir,
}

#[derive(Debug)]
pub struct Run {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The checkout of cfdb itself.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

impl Workspace {
    /// Each `//- path` line in `files` starts a file.
    pub fn new(files: &str) -> Self {
        Self::named("ws", files)
    }

    pub fn named(folder: &str, files: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join(folder);
        fs::create_dir_all(&root).unwrap();
        let workspace = Self { root, scratch };
        workspace.add(files);
        workspace
    }

    /// The `domain-shop` package with this `src/lib.rs`, gated by [`CLOCK_RULE`] as `clock`.
    pub fn shop(source: &str) -> Self {
        Self::shop_in("ws", source)
    }

    pub fn shop_in(folder: &str, source: &str) -> Self {
        let workspace = Self::named(folder, SHOP);
        workspace.write("src/lib.rs", source);
        workspace.write(".cfdb/rules/clock.cypher", CLOCK_RULE);
        workspace
    }

    /// A copy of a folder of the repository.
    pub fn copy_of(folder: &str) -> Self {
        let workspace = Self::new("");
        let source = repository().join(folder);
        for file in files_below(&source) {
            let name = file.strip_prefix(&source).unwrap().to_str().unwrap();
            if !name.starts_with("target/") && !name.starts_with(".cfdb/db/") {
                workspace.write(name, fs::read(&file).unwrap());
            }
        }
        workspace
    }

    pub fn add(&self, files: &str) {
        for file in files.split("//- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap();
            self.write(name.trim(), text);
        }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    /// Any program, started in the workspace with the environment of a test.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("CFDB_CACHE_DIR", self.scratch.path().join("cache"));
        command
            .env("NO_COLOR", "1")
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("CFDB", env!("CARGO_BIN_EXE_cfdb"));
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_cfdb"));
        command.args(args);
        command
    }

    pub fn cfdb(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Runs a shell script, in which `$CFDB` is the binary.
    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.program("bash").args(["-c", script]))
    }

    /// The rows of a query that must succeed.
    #[track_caller]
    pub fn rows(&self, cypher: &str) -> Value {
        self.cfdb(&["query", cypher]).exits(0).json()["rows"].clone()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let identity = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "init.defaultBranch=main",
        ];
        Run::of(self.program("git").args(identity).args(args)).exits(0).stdout.trim().to_owned()
    }

    /// Commits everything, in a new repository if need be, and returns the commit.
    #[track_caller]
    pub fn commit(&self) -> String {
        self.git(&["init", "-q"]);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "change"]);
        self.git(&["rev-parse", "HEAD"])
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked at"), "{stderr}");
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}

/// One key of each object in an array.
#[track_caller]
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if path.is_dir() { files.extend(files_below(&path)) } else { files.push(path) }
    }
    files.sort();
    files
}

/// A rule that finds the calls from `a`, at `s`, to `b` for which a condition holds.
pub fn calls_where(condition: &str) -> String {
    format!(
        "MATCH (a:Item)-[:INVOKES_AT]->(s:CallSite)-[:CALLS]->(b:Item) WHERE {condition} \
         RETURN a.qname AS caller, s.file AS file, s.line AS line, s.col AS col"
    )
}

/// Runs the rules side by side and then asserts each one's outcome: its verdict, followed by each distinct
/// `code` of its diagnostics, with `@file:line` for those that stand in source. A bare condition stands for
/// [`calls_where`].
///
/// The bans among them then run again without the others, as their doubts are then sought in fewer facts.
#[track_caller]
pub fn expect_outcomes(workspace: &Workspace, flags: &[&str], cases: &[(&str, &str)]) {
    expect_outcomes_together(workspace, flags, cases);
    let is_ban = |rule: &str| ["b.qname = '", "b.qname IN "].iter().any(|start| rule.starts_with(start));
    let bans =
        Vec::from_iter(cases.iter().copied().filter(|(rule, _)| is_ban(rule) && !rule.contains(" OR ")));
    if (1..cases.len()).contains(&bans.len()) {
        expect_outcomes_together(workspace, flags, &bans);
    }
}

#[track_caller]
fn expect_outcomes_together(workspace: &Workspace, flags: &[&str], cases: &[(&str, &str)]) {
    let folder = workspace.root.join(".cfdb/rules");
    let _ = fs::remove_dir_all(&folder);
    for (at, (rule, _)) in cases.iter().enumerate() {
        let rule = if rule.contains("RETURN") { (*rule).to_owned() } else { calls_where(rule) };
        workspace.write(&format!(".cfdb/rules/r{at:02}.cypher"), rule);
    }
    let reply = workspace.cfdb(&[&["check", "--format", "json"], flags].concat()).json();
    let mut wrong = Vec::new();
    for (at, (rule, expected)) in cases.iter().enumerate() {
        let found = &reply["rules"][at];
        let mut words = vec![found["verdict"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned()];
        for diagnostic in found["diagnostics"].as_array().unwrap() {
            let (code, place) = (diagnostic["code"].as_str().unwrap(), &diagnostic["place"]);
            words.push(match place["file"].as_str().filter(|file| !file.ends_with(".cypher")) {
                Some(file) => format!("{code}@{file}:{}", place["line"]),
                None => code.to_owned(),
            });
        }
        words.dedup();
        if words.join(" ") != *expected {
            wrong.push(format!(
                "{rule}\n  expected {expected}\n  found    {}\n  {}",
                words.join(" "),
                found["warnings"]
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// A folder with these packages in its `node_modules`.
pub fn npm_packages(packages: &[&str]) -> PathBuf {
    installed(&packages.join("+"), |folder| {
        let options = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"];
        Run::of(Command::new("npm").args(options).arg(folder).args(packages)).exits(0);
    })
}

/// A folder in the user's cache, which `install` fills once.
pub fn installed(name: &str, install: impl FnOnce(&Path)) -> PathBuf {
    let home = || std::env::home_dir().unwrap().join(".cache");
    let cache =
        std::env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map_or_else(home, PathBuf::from);
    let folder = cache.join("cfdb-dev/clients").join(name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    fs::create_dir_all(&folder).unwrap();
    let lock = fs::File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join("installed").exists() {
        install(&folder);
        fs::write(folder.join("installed"), "").unwrap();
    }
    folder
}
