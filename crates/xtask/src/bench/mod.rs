//! Times cfdb on the corpora, side by side with what people run today.
//!
//! To add a job, write a module with a `run` function and list it in [`JOBS`].

mod agent;
mod ban;
mod c;
mod catalog;
mod check;
mod csharp;
mod edits;
mod footprint;
mod generated;
mod go;
mod hir;
mod history;
mod http;
mod passes;
mod probe;
mod python;
mod sample;
mod scale;
mod server;
mod typescript;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub use self::http::Server;
pub use self::sample::Sample;
use crate::product::Product;
use crate::{corpus, shell, table};

const JOBS: &[(&str, Job)] = &[
    ("check", check::run),
    ("edits", edits::run),
    ("history", history::run),
    ("footprint", footprint::run),
    ("scale", scale::run),
    ("hir", hir::run),
    ("catalog", catalog::run),
    ("passes", passes::run),
    ("server", server::run),
    ("agent", agent::run),
    ("typescript", typescript::run),
    ("c", c::run),
    ("python", python::run),
    ("go", go::run),
    ("csharp", csharp::run),
];

type Job = fn(&mut Bench) -> Result<()>;

#[derive(clap::Args)]
pub struct Options {
    /// The jobs; all of them by default.
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(JOBS.iter().map(|job| job.0)))]
    jobs: Vec<String>,
    /// Time this cfdb, instead of a release build of the checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// How many runs each median is of.
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
}

pub struct Bench {
    pub product: Product,
    pub runs: usize,
    rows: Vec<[String; 6]>,
    missed: usize,
}

/// What a sample is held to.
pub struct Verdict {
    /// The figure that the target is about, such as `12.3 times faster`.
    pub result: String,
    pub target: String,
    pub is_met: bool,
}

pub fn run(options: Options) -> Result<()> {
    let product = Product::new(options.binary)?;
    let mut bench = Bench { product, runs: options.runs.into(), rows: Vec::new(), missed: 0 };
    let mut failures = Vec::new();
    for (name, job) in JOBS {
        if options.jobs.is_empty() || options.jobs.iter().any(|wanted| wanted == name) {
            eprintln!("Timing {name}");
            failures.extend(job(&mut bench).err().map(|error| format!("the job `{name}` failed: {error:#}")));
        }
    }
    let cores = std::thread::available_parallelism()?;
    println!(
        "Medians of up to {} runs on {cores} cores. Memory is the peak of the largest process.\n",
        bench.runs
    );
    table::print(["Job", "Wall", "CPU", "Memory", "Result", "Target"], &bench.rows);
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    ensure!(bench.missed == 0, "{} of the targets are missed", bench.missed);
    Ok(())
}

impl Bench {
    /// The median of running what `prepare` returns. Preparing is not timed.
    pub fn time(&self, prepare: impl FnMut() -> Result<Command>) -> Result<Sample> {
        Sample::median(self.runs, prepare)
    }

    /// Like [`Self::time`], for what takes many seconds and so varies little.
    pub fn time_slow(&self, prepare: impl FnMut() -> Result<Command>) -> Result<Sample> {
        Sample::median(self.runs.min(3), prepare)
    }

    pub fn report(&mut self, job: &str, sample: Sample, verdict: Option<Verdict>) {
        let memory = format!("{:.0} MB", sample.megabytes);
        self.add_row(job, [duration(sample.wall), duration(sample.cpu), memory], verdict);
    }

    /// A figure that is not the cost of a run.
    pub fn report_figure(&mut self, job: &str, verdict: Verdict) {
        self.add_row(job, Default::default(), Some(verdict));
    }

    fn add_row(&mut self, job: &str, [wall, cpu, memory]: [String; 3], verdict: Option<Verdict>) {
        let (result, target) = verdict.map_or_else(Default::default, |verdict| {
            self.missed += usize::from(!verdict.is_met);
            (verdict.result, format!("{}{}", verdict.target, if verdict.is_met { "" } else { " MISSED" }))
        });
        self.rows.push([job.to_owned(), wall, cpu, memory, result, target]);
    }

    /// `cfdb check` with one bundled rule, which has findings in every corpus.
    pub fn ban(&self, checkout: &Checkout) -> Command {
        let mut command = self.cfdb(&["check"], checkout);
        command.arg(shell::root().join("rules/no-unwrap.cypher"));
        command
    }

    /// `cfdb check` with the first release's ready rules, widened to every crate.
    pub fn check(&self, checkout: &Checkout) -> Command {
        let mut command = self.cfdb(&["check", "--param", "crates=.*"], checkout);
        let ids = "arity-mismatch crate-layering no-bare-http-client no-f64 no-unwrap no-wall-clock secret-credentials";
        command.args(ids.split(' ').map(|id| shell::root().join(format!("rules/{id}.cypher"))));
        command
    }

    pub fn cfdb(&self, args: &[&str], checkout: &Checkout) -> Command {
        self.product.command(args, &checkout.workspace, &checkout.state)
    }
}

impl Verdict {
    /// `sample` must be at least `factor` times as fast as `other`.
    pub fn faster(sample: Sample, other: Sample, factor: f64) -> Option<Self> {
        let found = other.wall / sample.wall;
        let (result, target) = (format!("{found:.1} times as fast"), format!("{factor} times"));
        Some(Self { result, target, is_met: found >= factor })
    }

    /// `sample` may take at most `factor` times as long as `other`.
    pub fn slower(sample: Sample, other: Sample, factor: f64) -> Option<Self> {
        let found = sample.wall / other.wall;
        let result = format!("{found:.1} times {}", duration(other.wall));
        Some(Self { result, target: format!("at most {factor} times"), is_met: found <= factor })
    }

    pub fn smaller(megabytes: f64, limit: f64) -> Self {
        Self {
            result: format!("{megabytes:.0} MB"),
            target: format!("under {limit} MB"),
            is_met: megabytes < limit,
        }
    }

    pub fn within(sample: Sample, seconds: f64) -> Option<Self> {
        let target = format!("under {}", duration(seconds));
        Some(Self { result: String::new(), target, is_met: sample.wall < seconds })
    }

    /// Also holds the sample to a peak of memory.
    pub fn and_memory(verdict: Option<Self>, sample: Sample, megabytes: f64) -> Option<Self> {
        verdict.map(|Self { result, target, is_met }| Self {
            result,
            target: format!("{target}, under {megabytes} MB"),
            is_met: is_met && sample.megabytes < megabytes,
        })
    }
}

/// A corpus that a job may edit, and a folder for cfdb's db and shared cache.
pub struct Checkout {
    pub workspace: PathBuf,
    pub state: PathBuf,
    scratch: TempDir,
}

impl Checkout {
    pub fn of(name: &str) -> Result<Self> {
        let checkout = Self::empty(name)?;
        shell::run(Command::new("cp").arg("-R").arg(corpus::find(name)?.ensure()?).arg(&checkout.workspace))?;
        Ok(checkout)
    }

    /// Its workspace does not exist yet.
    pub fn empty(name: &str) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        Ok(Self { workspace: scratch.path().join(name), state: scratch.path().join("state"), scratch })
    }

    /// Makes the workspace a git repository with one commit.
    pub fn commit(&self) -> Result<()> {
        for args in [&["init", "--quiet"][..], &["add", "."], &["commit", "--quiet", "--message=Corpus"]] {
            let mut git = Command::new("git");
            for setting in ["user.name=cfdb", "user.email=cfdb@example.invalid", "commit.gpgsign=false"] {
                git.args(["-c", setting]);
            }
            shell::run(git.args(args).current_dir(&self.workspace))?;
        }
        Ok(())
    }

    pub fn clippy(&self) -> Command {
        let mut command = shell::cargo(&["clippy", "--workspace", "--locked", "--", "--cap-lints=warn"]);
        command.current_dir(&self.workspace);
        command.env("CARGO_TARGET_DIR", self.builds()).env("CARGO_BUILD_BUILD_DIR", self.builds());
        command
    }

    /// Where clippy writes.
    pub fn builds(&self) -> PathBuf {
        self.scratch.path().join("builds")
    }

    /// Empties the db and the shared cache.
    pub fn make_cold(&self) -> Result<()> {
        remove(&self.state)
    }
}

fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        std::fs::remove_dir_all(folder).with_context(|| format!("cannot delete {}", folder.display()))?;
    }
    Ok(())
}

fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1000.0) } else { format!("{seconds:.2} s") }
}
