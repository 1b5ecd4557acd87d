//! What an agent's host is told after an edit, and before a long file is read.

use std::collections::BTreeMap;

use cfdb_core::store::Param;
use cfdb_core::{ErrorKind, Id, Label, Layer, Result, Warning, key};
use serde::{Deserialize, Serialize};

use crate::ask::rule;
use crate::db::{self, build_id};
use crate::report::compact::{self, printable};
use crate::report::{Severity, text};
use crate::snapshot::{Target, Wants};
use crate::workspace::{git, languages};
use crate::{Cfdb, CheckReply, CheckRequest, ReplyFormat, RunRequest, Verdict};

/// Of each rule's findings, and of the files that usually change too.
const LISTED: usize = 10;

/// As in the query `co-changed`: the least share of a file's commits that changed the other too.
const MIN_CONFIDENCE: f64 = 0.5;

/// Both are text, and empty if there is nothing to say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EditReply {
    /// What would fail `check --since HEAD`, and whether the file still parses.
    pub problems: String,
    /// New findings that are only warnings, and the files that usually change too.
    pub advice: String,
}

/// A file that usually changes with another.
#[derive(Serialize, Deserialize)]
struct Partner {
    file: String,
    /// Its hash in the last commit.
    checksum: String,
    shared_commits: i64,
    /// Those of the other file.
    commits: i64,
}

impl Cfdb {
    /// `file` is the one that was edited, relative to the workspace; `""` if that is not known.
    pub fn after_edit(&self, file: &str) -> Result<EditReply> {
        let checked = match self.new_findings() {
            Ok(checked) => checked,
            // The edit may be what broke a manifest or a setting.
            Err(error) if matches!(error.kind, ErrorKind::Workspace | ErrorKind::Config) => {
                let is_to_blame =
                    !file.is_empty() && error.message.contains(file.rsplit('/').next().unwrap_or(file));
                let problems = printable(&error.message) + "\n";
                return if is_to_blame {
                    Ok(EditReply { problems, advice: String::new() })
                } else {
                    Err(error)
                };
            }
            Err(error) => return Err(error),
        };
        let mut reply = EditReply::default();
        for mut rule in checked.rules {
            // Only its findings are the edit's doing, unless it cannot tell or run.
            if matches!(rule.verdict, Verdict::Pass | Verdict::Fail) {
                rule.warnings.clear();
            }
            let part = if rule.severity == Severity::Error { &mut reply.problems } else { &mut reply.advice };
            *part += &rule.compact();
        }
        let is_own = |warning: &Warning| !file.is_empty() && warning.message.starts_with(&format!("{file}:"));
        reply.problems += &compact::warnings(&Vec::from_iter(checked.warnings.into_iter().filter(is_own)));

        let mut partners = self.partners(&checked.snapshot.rev).remove(file).unwrap_or_default();
        partners.retain(|it| {
            std::fs::read(self.workspace().join(&it.file))
                .is_ok_and(|now| blake3::hash(&now).to_string() == it.checksum)
        });
        if !partners.is_empty() {
            let named = partners
                .iter()
                .map(|it| format!("{} ({} of {} commits)", it.file, it.shared_commits, it.commits));
            let named = text::some_of(named, LISTED);
            reply.advice +=
                &(printable(&format!("{file} usually changes with these, which have not: {named}")) + "\n");
        }
        Ok(reply)
    }

    /// The outline of a source file with more lines than this, if it has one that can be trusted.
    pub fn outline_if_long(&self, file: &str, lines: usize) -> Result<Option<String>> {
        let read = languages::ALL.of_file(file).and_then(|_| std::fs::read(self.workspace().join(file)).ok());
        if read.is_none_or(|bytes| bytes.split_inclusive(|byte| *byte == b'\n').count() <= lines) {
            return Ok(None);
        }
        let mut request = RunRequest::new("outline");
        request.ask.params.insert("file".to_owned(), Param::Value(file.into()));
        request.ask.format = ReplyFormat::Compact;
        let reply = self.run(&request)?;
        let is_broken = reply.warnings.iter().any(|warning| warning.message.starts_with(&format!("{file}:")));
        Ok((!reply.table.rows.is_empty() && !is_broken).then(|| compact::rows(&reply.table)))
    }

    /// Without rules, the reply has only the workspace's warnings. Before the first commit, all is new.
    fn new_findings(&self) -> Result<CheckReply> {
        if rule::rule_files(&self.context, &[]).is_err_and(|error| error.kind == ErrorKind::Usage) {
            return self.context.with_snapshot(Target::WorkingTree, |snapshot| {
                snapshot.ensure(&Wants::layers([Layer::Base]))?;
                let (rules, diagnostics, coverage) = Default::default();
                Ok(CheckReply {
                    rules,
                    diagnostics,
                    coverage,
                    warnings: snapshot.warnings(),
                    snapshot: snapshot.info(),
                })
            });
        }
        let mut request = CheckRequest { is_after_edit: true, ..CheckRequest::default() };
        (request.ask.since, request.ask.limit, request.ask.lean) =
            (Some("HEAD".to_owned()), Some(LISTED), true);
        match self.check(&request) {
            Err(_) if git::resolve(self.workspace(), "HEAD").is_err() => {
                request.ask.since = None;
                self.check(&request)
            }
            reply => reply,
        }
    }

    /// By file. History ends at the last commit, so this is worked out once for each, and not after each edit.
    fn partners(&self, commit: &str) -> BTreeMap<String, Vec<Partner>> {
        let path = self.context.db.cache("partners.json");
        let key = Id::of(&[build_id(), commit, &self.context.project.name]).to_string();
        match db::read_sealed::<(String, _)>(&path) {
            Some((kept, partners)) if kept == key => partners,
            _ if commit.is_empty() => BTreeMap::new(),
            _ => {
                // Advice is not worth an error, and a db that cannot be written costs only the cache.
                let partners = self.read_partners(commit).unwrap_or_default();
                let _ = db::write_sealed(&path, &(key, &partners), false);
                partners
            }
        }
    }

    fn read_partners(&self, commit: &str) -> Result<BTreeMap<String, Vec<Partner>>> {
        self.context.with_snapshot(Target::Revision(commit), |snapshot| {
            snapshot.ensure(&Wants::layers([Layer::Base, Layer::History]))?;
            let (files, histories) =
                (snapshot.nodes(Label::FILE)?, snapshot.nodes_in(Layer::History, Label::FILE)?);
            let by_path: BTreeMap<&str, _> = files.nodes.iter().map(|it| (it.get(key::PATH), it)).collect();
            let commits: BTreeMap<Id, i64> =
                histories.nodes.iter().map(|it| (it.id, it.get(key::GIT_COMMIT_COUNT))).collect();
            let mut partners = BTreeMap::<String, Vec<Partner>>::new();
            for pair in &snapshot.nodes(Label::CO_CHANGE)?.nodes {
                let (a, b, shared_commits) =
                    (pair.get(key::FILE_A), pair.get(key::FILE_B), pair.get(key::COMMIT_COUNT));
                for (file, other) in [(a, b), (b, a)] {
                    let commits = by_path.get(file).and_then(|it| commits.get(&it.id)).copied().unwrap_or(0);
                    let checksum =
                        by_path.get(other).map(|it| it.get(key::CHECKSUM).to_owned()).unwrap_or_default();
                    if shared_commits as f64 >= MIN_CONFIDENCE * commits as f64 {
                        let partner = Partner { file: other.to_owned(), checksum, shared_commits, commits };
                        partners.entry(file.to_owned()).or_default().push(partner);
                    }
                }
            }
            for all in partners.values_mut() {
                all.sort_by(|a, b| (b.shared_commits, &a.file).cmp(&(a.shared_commits, &b.file)));
            }
            Ok(partners)
        })
    }
}
