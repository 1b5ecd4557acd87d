use std::io::IsTerminal;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb::TestRunner;
use cfdb::{Ask, Error, ErrorKind, Options, Param, ReplyFormat, Result};
use clap::builder::PossibleValue;
use clap::{Parser, Subcommand, ValueEnum};

use crate::server::{ServeArgs, WarmArgs};

const EXIT_CODES: &str = "\
Exit codes:
  0  done, or no violation
  1  violations (check, test)
  2  could not run
  3  no violation found, but the facts are too incomplete to tell (check, test)";

/// Ask questions about source code in Cypher, and gate it with rules.
///
/// Without --keyspace, every command answers for the working tree as it is now.
#[derive(Parser)]
#[command(name = "cfdb", version, after_help = EXIT_CODES)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten, next_help_heading = "Shared options")]
    pub shared: Shared,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run rules; any row is a violation
    Check {
        /// Files, folders or rule ids [default: .cfdb/rules and .cfdb/predicates]
        rules: Vec<Utf8PathBuf>,
        /// Let a rule without rows pass even where the facts are incomplete
        #[arg(long)]
        allow_incomplete: bool,
        /// Run the rules on each commit of a range instead, and say which commit brought each finding
        #[arg(long, value_name = "A..B")]
        history: Option<String>,
    },
    /// Run Cypher
    Query {
        /// The query; `-` reads it from standard input
        #[arg(required_unless_present = "file")]
        cypher: Option<String>,
        /// Read the query from a file
        #[arg(long, conflicts_with = "cypher")]
        file: Option<Utf8PathBuf>,
    },
    /// Run a catalog query; with no name, list them with their parameters
    Run {
        /// A name from the catalog, or a .cypher file
        name: Option<String>,
    },
    /// Run rules against their marked examples
    Test {
        /// Files or folders [default: .cfdb/rules and .cfdb/predicates]
        rules: Vec<Utf8PathBuf>,
        /// Let a rule that has no examples pass, with a warning
        #[arg(long)]
        allow_untested: bool,
    },
    /// Write .cfdb/ with settings, the ready rules that fit, and the bans of your linters
    Init {
        /// Add these ready rules instead of choosing
        rules: Vec<String>,
        /// Write a rule that bans this symbol, with an example
        #[arg(long, value_name = "SYMBOL")]
        ban: Vec<String>,
        /// Instead, add cfdb's MCP server and hook to the project's settings for Claude Code
        #[arg(long, conflicts_with_all = ["rules", "ban"])]
        agent: bool,
    },
    /// Store a snapshot under a keyspace
    Extract {
        /// Read this revision, or URL@SHA, instead of the working tree
        #[arg(long, value_name = "REV|URL@SHA")]
        rev: Option<String>,
        /// Store the facts in this JSONL file, instead of reading source; may be repeated
        #[arg(long, value_name = "FILE")]
        facts: Vec<Utf8PathBuf>,
        /// Take the facts of its languages from this SCIP index and the source; may be repeated
        #[arg(long, value_name = "FILE")]
        scip: Vec<Utf8PathBuf>,
        /// With --scip, read no other language
        #[arg(long)]
        scip_only: bool,
    },
    /// Add the facts of passes to a keyspace; a query on the working tree runs them by itself
    Enrich {
        /// Such as concepts, reachability or history; docs/passes.md lists them [default: all that need no model]
        passes: Vec<String>,
    },
    /// Show the debt inventory of one bounded context
    Scope {
        /// Its name: a crate's without the layer prefix, or one declared in .cfdb/concepts
        context: String,
    },
    /// Show the facts added, removed and changed between two keyspaces or revisions
    Diff {
        /// A keyspace or a revision
        a: String,
        /// Another, or `worktree`
        #[arg(default_value = cfdb::WORKING_TREE)]
        b: String,
        /// Only these labels, edges, item kinds or kinds of change
        #[arg(long, value_delimiter = ',', num_args = 1..)]
        kinds: Vec<String>,
        /// Also show what has only moved
        #[arg(long)]
        moves: bool,
    },
    /// List the stored keyspaces
    Snapshots,
    /// Delete a keyspace
    Drop {
        /// The keyspace, if not given with --keyspace
        name: Option<String>,
    },
    /// Print the facts as canonical JSONL, or write them as Parquet
    Dump {
        /// The folder for `--format parquet`
        #[arg(long, value_name = "DIR")]
        out: Option<Utf8PathBuf>,
    },
    /// Describe the labels, edges and attributes
    Schema,
    /// Serve HTTP and a web page from a warm process
    Serve(ServeArgs),
    /// Serve MCP on standard input and output
    Mcp(WarmArgs),
    /// Answer an event of an agent's host, given on standard input: report what an edit broke
    Hook {
        /// Before a whole file with more lines than this is read, give its outline instead
        #[arg(long, value_name = "LINES", num_args = 0..=1, default_missing_value = "250")]
        outline: Option<usize>,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Print the generated part of a page in docs/, or the licences of the web page's libraries
    #[command(hide = true)]
    Reference { topic: Topic },
    /// Same as `run callers --param symbol=QNAME`
    ListCallers {
        #[arg(long)]
        qname: String,
    },
    /// Same as `run find-canonical --param concept=CONCEPT`
    FindCanonical {
        #[arg(long)]
        concept: String,
    },
    /// Same as `run list-bypasses --param concept=CONCEPT`
    ListBypasses {
        #[arg(long)]
        concept: String,
    },
    /// Same as `check RULE`
    ListViolations {
        #[arg(long)]
        rule: Utf8PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Topic {
    Catalog,
    ReadyRules,
    Languages,
    PageLicences,
}

#[derive(clap::Args)]
pub struct Shared {
    /// The workspace [default: found upward from here]
    #[arg(long, global = true, value_name = "DIR")]
    pub workspace: Option<Utf8PathBuf>,
    /// Where snapshots and caches are kept [default: .cfdb/db in the workspace]
    #[arg(long, global = true, value_name = "DIR")]
    pub db: Option<Utf8PathBuf>,
    /// A stored snapshot, instead of the working tree
    #[arg(long, global = true, value_name = "NAME")]
    pub keyspace: Option<String>,
    /// A project of .cfdb/projects.toml, instead of this workspace; several make one graph
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    pub project: Vec<String>,
    /// All the projects of .cfdb/projects.toml, as one graph
    #[arg(long, global = true, conflicts_with = "project")]
    pub all_projects: bool,
    /// How to print the reply [default: text on a terminal and for check and test, else json]
    #[arg(long, global = true)]
    pub format: Option<Format>,
    /// Bind a parameter; may be repeated
    #[arg(long, global = true, value_name = "NAME=VALUE")]
    pub param: Vec<String>,
    /// Bind the lists in a TOML or JSON file as parameters
    #[arg(long, global = true, value_name = "FILE")]
    pub sets: Option<Utf8PathBuf>,
    /// Compare with a revision: check reports only new findings, and a query can match (:Change)
    #[arg(long, global = true, value_name = "REV")]
    pub since: Option<String>,
    /// Add rust-analyzer's answers; this runs the workspace's build scripts and proc macros
    #[arg(long, global = true)]
    pub hir: bool,
    /// Download nothing
    #[arg(long, global = true)]
    pub offline: bool,
    /// Show at most this many rows; it never changes a verdict
    #[arg(long, global = true, value_name = "N")]
    pub limit: Option<usize>,
    /// Skip this many rows, to page through them with --limit
    #[arg(long, global = true, value_name = "N")]
    pub offset: Option<usize>,
    /// For check, query and run, answer as if this unified diff were applied; `-` is standard input
    #[arg(long, global = true, value_name = "FILE")]
    pub patch: Option<Utf8PathBuf>,
    /// Stop a query after this many seconds
    #[arg(long, global = true, value_name = "S")]
    pub timeout: Option<f64>,
    /// For query and run, attach each row's source: an item's whole span, or N lines around a site
    #[arg(long, global = true, value_name = "N", num_args = 0..=1, default_missing_value = "2")]
    pub source: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
    Jsonl,
    Csv,
    Markdown,
    Sarif,
    Github,
    Junit,
    Parquet,
    Dot,
    Mermaid,
    Compact,
    Patch,
    Runner(TestRunner),
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        use Format::*;
        static ALL: LazyLock<Vec<Format>> = LazyLock::new(|| {
            let own = [
                Text, Json, Jsonl, Csv, Markdown, Sarif, Github, Junit, Parquet, Dot, Mermaid, Compact, Patch,
            ];
            own.into_iter().chain(TestRunner::all().map(Runner)).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let value = PossibleValue::new;
        Some(match self {
            Self::Text => value("text").help("Diagnostics, or a table").aliases(["table", "human"]),
            Self::Json => value("json"),
            Self::Jsonl => value("jsonl").help("One row on each line"),
            Self::Csv => value("csv"),
            Self::Markdown => value("markdown"),
            Self::Sarif => value("sarif").help("SARIF 2.1.0, for check"),
            Self::Github => value("github").help("GitHub workflow annotations, for check"),
            Self::Junit => value("junit").help("JUnit XML, for check"),
            Self::Parquet => value("parquet").help("One table for each label, for dump"),
            Self::Dot => value("dot").help("Graphviz, for rows that hold nodes, edges or paths"),
            Self::Mermaid => value("mermaid").help("A Mermaid flowchart, for the same"),
            Self::Compact => value("compact").help("Few bytes, grouped by file, for an agent"),
            Self::Patch => value("patch").help("A diff for `git apply`, for rows that describe edits"),
            Self::Runner(runner) => {
                value(runner.name()).help(format!("{}, for affected-tests", runner.help()))
            }
        })
    }
}

impl Args {
    pub fn format(&self) -> Format {
        self.shared.format.unwrap_or(match self.command {
            Command::Check { .. }
            | Command::Test { .. }
            | Command::ListViolations { .. }
            | Command::Init { .. } => Format::Text,
            Command::Serve(_) | Command::Mcp(_) | Command::Hook { .. } => Format::Text,
            Command::Dump { out: None } => Format::Jsonl,
            Command::Dump { .. } => Format::Parquet,
            _ if std::io::stdout().is_terminal() => Format::Text,
            _ => Format::Json,
        })
    }
}

impl Command {
    /// The formats that the command can print.
    pub fn formats(&self) -> &'static [Format] {
        use Format::*;
        match self {
            Self::Check { history: Some(_), .. } => &[Text, Json, Markdown],
            Self::Check { .. } | Self::ListViolations { .. } => {
                &[Text, Json, Sarif, Github, Junit, Markdown, Compact]
            }
            Self::Query { .. }
            | Self::Run { name: Some(_) }
            | Self::ListCallers { .. }
            | Self::FindCanonical { .. }
            | Self::ListBypasses { .. } => {
                static OF_ROWS: LazyLock<Vec<Format>> = LazyLock::new(|| {
                    let own = [Text, Json, Jsonl, Csv, Markdown, Dot, Mermaid, Compact, Patch];
                    own.into_iter().chain(TestRunner::all().map(Runner)).collect()
                });
                &OF_ROWS
            }
            Self::Diff { .. } => &[Text, Json, Jsonl],
            Self::Dump { .. } => &[Jsonl, Parquet],
            Self::Serve(_) | Self::Mcp(_) | Self::Hook { .. } => &[Text],
            Self::Schema => &[Text, Json, Markdown],
            _ => &[Text, Json],
        }
    }
}

impl Format {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

impl Shared {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.workspace.clone_from(&self.workspace);
        options.db.clone_from(&self.db);
        match self.project.as_slice() {
            _ if self.all_projects => options.projects = vec!["*".to_owned()],
            [one] => options.project = Some(one.clone()),
            several => options.projects = several.to_vec(),
        }
        (options.hir, options.offline) = (self.hir, self.offline);
        options
    }

    pub fn ask(&self) -> Result<Ask> {
        let mut ask = Ask::default();
        for param in &self.param {
            let (name, value) =
                param.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or_else(|| {
                    Error::new(ErrorKind::Usage, format!("`--param {param}` is not of the form NAME=VALUE"))
                })?;
            let name = name.trim().trim_start_matches('$');
            if ask.params.insert(name.to_owned(), Param::Text(value.to_owned())).is_some() {
                return Err(Error::new(ErrorKind::Usage, format!("the parameter `{name}` is given twice"))
                    .with_hint("write a list as a,b,c"));
            }
        }
        ask.sets = self.sets.as_deref().map(cfdb::read_sets).transpose()?.unwrap_or_default();
        ask.keyspace.clone_from(&self.keyspace);
        ask.since.clone_from(&self.since);
        (ask.limit, ask.timeout, ask.source) = (self.limit, self.timeout, self.source);
        (ask.offset, ask.patch) = (self.offset, self.patch.as_deref().map(read_patch).transpose()?);
        ask.format = match self.format {
            Some(Format::Compact) => ReplyFormat::Compact,
            Some(Format::Patch) => ReplyFormat::Patch,
            _ => ReplyFormat::Json,
        };
        Ok(ask)
    }
}

fn read_patch(path: &Utf8Path) -> Result<String> {
    let text =
        if path == "-" { std::io::read_to_string(std::io::stdin()) } else { std::fs::read_to_string(path) };
    text.map_err(|error| Error::io("read the patch", path, error))
}
