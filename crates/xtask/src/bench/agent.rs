//! Fixed questions of a coding agent, each asked once: whether the reply is right, and its bytes beside grep's and the reads'.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use cfdb_core::language::last_segment;
use serde_json::{Value, json};

use super::http::Server;
use super::{Bench, Checkout, Verdict};

const QUESTIONS: &str = include_str!("agent.toml");

const KINDS: [(&str, &str); 5] = [
    ("where", "where is it"),
    ("calls", "who calls it"),
    ("breaks", "what breaks"),
    ("helper", "is there a helper"),
    ("file", "what is in this file"),
];

const DEFINITIONS: &str = "MATCH (i:Item {name: $name, is_extern: false}) WHERE i.kind <> 'Impl' RETURN i.signature, i.file, i.line";

#[derive(Default, Clone, Copy)]
struct Tally {
    asked: usize,
    answered: usize,
    bytes: usize,
    bytes_without: usize,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let questions: Value = toml::from_str(QUESTIONS)?;
    let mut tallies = [Tally::default(); KINDS.len()];
    for corpus in ["ripgrep", "rxjs"] {
        let checkout = Checkout::of(corpus)?;
        let server = Server::start(&mut bench.cfdb(&["serve", "--port", "0"], &checkout))?;
        for ((kind, _), tally) in KINDS.into_iter().zip(&mut tallies) {
            for question in list(&questions[kind]).filter(|question| question["corpus"] == corpus) {
                let (verb, mut request) = request(kind, question);
                request["lean"] = true.into();
                let rows = serde_json::from_str::<Value>(&server.post(verb, &request)?)?["rows"].take();
                request["format"] = "compact".into();
                let (reply, without) =
                    (server.post(verb, &request)?, by_hand(kind, question, &checkout.workspace)?);
                let is_answered = is_right(kind, question, &rows);
                if !is_answered {
                    eprintln!("Not answered: {question}\n{reply}");
                }
                // A question that is not answered costs the call, and then all that it would have cost without.
                let bytes = reply.len() + if is_answered { 0 } else { without };
                *tally = tally.plus(Tally {
                    asked: 1,
                    answered: is_answered.into(),
                    bytes,
                    bytes_without: without,
                });
            }
        }
    }
    for ((_, name), tally) in KINDS.into_iter().zip(tallies) {
        let result = format!("{} of {}; {}", tally.answered, tally.asked, tally.share());
        bench.report_figure(
            &format!("agent: {name}"),
            Verdict { result, target: String::new(), is_met: true },
        );
    }
    let all = tallies.into_iter().fold(Tally::default(), Tally::plus);
    let (result, target) = (format!("{} of {}", all.answered, all.asked), "at least 27".to_owned());
    bench
        .report_figure("agent: answered by one call", Verdict { result, target, is_met: all.answered >= 27 });
    let (result, target) = (all.share(), "at most 50%".to_owned());
    bench.report_figure(
        "agent: bytes",
        Verdict { result, target, is_met: 2 * all.bytes <= all.bytes_without },
    );
    Ok(())
}

fn request(kind: &str, question: &Value) -> (&'static str, Value) {
    let (symbol, run) =
        (&question["symbol"], |name, params| ("run", json!({ "name": name, "params": params })));
    match kind {
        "where" => ("query", json!({ "cypher": DEFINITIONS, "params": { "name": question["name"] } })),
        "calls" => run("callers", json!({ "symbol": symbol, "include_tests": false })),
        "breaks" => run("blast-radius", json!({ "symbol": symbol, "depth": 2, "include_tests": false })),
        "helper" => run("search", json!({ "text": question["text"] })),
        _ => run("outline", json!({ "file": question["file"] })),
    }
}

fn is_right(kind: &str, question: &Value, rows: &Value) -> bool {
    let each = |cell: &dyn Fn(&Value) -> String| list(rows).map(cell).collect::<BTreeSet<String>>();
    let place = |row: &Value, prefix| {
        format!("{}:{}", text(&row[format!("{prefix}file")]), row[format!("{prefix}line")])
    };
    let answer =
        |field: &str| list(&question[field]).map(|it| text(it).to_owned()).collect::<BTreeSet<String>>();
    match kind {
        "where" => each(&|row| place(row, "i.")) == answer("answer"),
        "calls" => {
            each(&|row| format!("{} {}", last_segment(text(&row["caller"])), place(row, "")))
                == answer("answer")
        }
        "breaks" => {
            let named =
                each(&|row| last_segment(text(&row["item"]).trim_end_matches(".constructor")).to_owned());
            named.is_superset(&answer("direct")) && named.is_superset(&answer("further"))
        }
        "helper" => each(&|row| place(row, "")).contains(text(&question["answer"])),
        _ => list(&question["lines"]).all(|line| list(rows).any(|row| row["line"] == *line)),
    }
}

/// The bytes of the greps and the reads that answer a question, as `agent.toml` describes them.
fn by_hand(kind: &str, question: &Value, root: &Path) -> Result<usize> {
    let grep = |flags: &str, pattern: &str| -> Result<usize> {
        let mut grep = Command::new("grep");
        grep.args(["-rnE", flags, "--include=*.rs", "--include=*.ts", "-e", pattern]).current_dir(root);
        Ok(grep.output().context("cannot run grep")?.stdout.len())
    };
    let lines_at = |place: &str| -> Result<(Vec<String>, usize)> {
        let (file, line) = place.rsplit_once(':').context("an answer has no line")?;
        Ok((
            fs::read_to_string(root.join(file))?.lines().map(|it| format!("{it}\n")).collect(),
            line.parse()?,
        ))
    };
    let name = last_segment(text(&question["symbol"]));
    match kind {
        "where" => grep(
            "-w",
            &format!("(fn|struct|enum|trait|function|class|interface) {}", text(&question["name"])),
        ),
        "calls" => list(&question["answer"]).try_fold(grep("-w", name)?, |bytes, call| {
            let (caller, place) = text(call).split_once(' ').context("a call has no place")?;
            let (lines, line) = lines_at(place)?;
            let is_heading = |it: &String| {
                [format!(" {caller}("), format!(" {caller}<")].iter().any(|start| it.contains(start))
            };
            let first =
                lines[..line - 1].iter().rposition(is_heading).unwrap_or(0).max(line.saturating_sub(40));
            Ok(bytes + lines[first..line].concat().len())
        }),
        "breaks" => list(&question["direct"]).map(text).chain([name]).map(|name| grep("-w", name)).sum(),
        "helper" => {
            let (lines, line) = lines_at(text(&question["answer"]))?;
            let read: usize = lines.iter().skip(line.saturating_sub(5)).take(10).map(String::len).sum();
            Ok(grep("-i", text(&question["guess"]))? + read)
        }
        _ => Ok(fs::read(root.join(text(&question["file"])))?.len()),
    }
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self {
            asked: self.asked + other.asked,
            answered: self.answered + other.answered,
            bytes: self.bytes + other.bytes,
            bytes_without: self.bytes_without + other.bytes_without,
        }
    }

    fn share(self) -> String {
        let share = 100.0 * self.bytes as f64 / self.bytes_without as f64;
        format!("{} of {} bytes, {share:.0}%", self.bytes, self.bytes_without)
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
