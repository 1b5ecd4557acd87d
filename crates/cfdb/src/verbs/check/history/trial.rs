//! Runs rules on one commit after another, redoing only what each commit makes necessary.

use std::collections::BTreeMap;
use std::time::Duration;

use cfdb_core::store::{Params, StoreBackend};
use cfdb_core::{Error, ErrorKind, Facts, Result, Warning};
use cfdb_store::{Store, Vetted};

use super::ledger::{Found, Ledger, first_line};
use super::{HistoryReply, PastCommit};
use crate::ask::graph::needs_of;
use crate::ask::question::Question;
use crate::report::text::count;
use crate::report::{Severity, Table};
use crate::snapshot::{Context, Snapshot};
use crate::verbs::check::findings::Shape;
use crate::verbs::check::since::moves;
use crate::verbs::check::suppress::Suppressions;
use crate::workspace::config::Config;
use crate::workspace::git::Commit;
use crate::workspace::revision::{MovingCopy, Revision};

pub(super) struct Trial<'a> {
    context: &'a Context,
    config: &'a Config,
    questions: &'a [Question],
    timeout: Option<Duration>,
    copy: MovingCopy,
    /// One for each question.
    ledgers: Vec<Ledger>,
    /// Of the last commit that could be read.
    previous: Option<Snapshot<'a>>,
    /// Whether that is the last commit of all.
    is_previous_last: bool,
    last_run: Option<Run>,
}

/// The engine's answers, with all that they depend on.
struct Run {
    slice: Facts,
    params: Vec<Option<Params>>,
    tables: Vec<Result<Table>>,
}

/// What one rule makes of one commit.
enum Outcome {
    Found(Vec<Found>),
    /// The commit has nothing of a name in the rule, and so no use of it.
    Absent(Error),
    Failed(Error),
}

impl<'a> Trial<'a> {
    pub fn new(
        context: &'a Context,
        config: &'a Config,
        questions: &'a [Question],
        timeout: Option<Duration>,
    ) -> Self {
        let ledgers = questions.iter().map(|_| Ledger::default()).collect();
        let (copy, previous, last_run) = Default::default();
        Self {
            context,
            config,
            questions,
            timeout,
            copy,
            ledgers,
            previous,
            is_previous_last: false,
            last_run,
        }
    }

    pub fn add(&mut self, revision: Revision, commit: &Commit, is_start: bool) -> Result<()> {
        let Commit { id, date, subject, .. } = commit;
        let entry = PastCommit {
            commit: id.clone(),
            date: date.clone(),
            subject: subject.clone(),
            is_start,
            ..PastCommit::default()
        };
        match self.try_commit(revision, &entry) {
            // An old commit may have a broken manifest or settings, or lack files in this clone.
            Err(fault) if !matches!(fault.kind, ErrorKind::Io | ErrorKind::Internal) => {
                self.ledgers.iter_mut().for_each(|ledger| ledger.skip(entry.clone(), fault.clone()));
                self.is_previous_last = false;
                Ok(())
            }
            outcome => outcome,
        }
    }

    pub fn finish(self) -> Result<HistoryReply> {
        let mut reply = HistoryReply::default();
        for (mut ledger, question) in self.ledgers.into_iter().zip(self.questions) {
            if let Some(fault) = ledger.fault.filter(|_| !ledger.has_run) {
                return Err(fault);
            }
            ledger.history.id.clone_from(&question.rule.id);
            let unread = ledger.history.commits.iter().filter(|commit| commit.findings.is_none()).count();
            if unread > 0 {
                let message = format!(
                    "`{}` could not run on {}; what those brought counts for the next that it ran on",
                    question.rule.id,
                    count(unread, "commit")
                );
                reply.warnings.push(Warning::new("commits_not_read", message));
            }
            reply.rules.push(ledger.history);
        }
        Ok(reply)
    }

    fn try_commit(&mut self, revision: Revision, entry: &PastCommit) -> Result<()> {
        let mut snapshot = Snapshot::of_commit(self.context, revision, &mut self.copy)?;
        // A pass may read more than the source, such as the log.
        let has_passes = self.questions.iter().flat_map(Question::layers).any(|layer| layer.pass().is_some());
        if !has_passes
            && self.is_previous_last
            && self.previous.as_ref().is_some_and(|it| snapshot.has_source_of(it))
        {
            self.ledgers.iter_mut().for_each(|ledger| ledger.repeat(entry.clone()));
            return Ok(());
        }
        let outcomes = match self.outcomes(&mut snapshot) {
            Err(damage) if damage.kind == ErrorKind::Snapshot => {
                self.context.db.forget_all();
                (snapshot.manifest, snapshot.is_healing) = (Default::default(), true);
                self.outcomes(&mut snapshot)?
            }
            outcomes => outcomes?,
        };

        let has_moves = |(ledger, outcome): (&Ledger, &Outcome)| matches!(outcome, Outcome::Found(found) if ledger.may_have_moved(found));
        let previous = self.previous.as_ref().filter(|_| self.ledgers.iter().zip(&outcomes).any(has_moves));
        let moved = previous.and_then(|previous| moves(previous, &snapshot).ok()).unwrap_or_default();
        let gap = snapshot.manifest.gaps.iter().find(|gap| gap.is_blocking);
        let note =
            gap.map(|gap| format!("there may be more: {}: {}", gap.place, gap.message)).unwrap_or_default();
        for (ledger, outcome) in self.ledgers.iter_mut().zip(outcomes) {
            match outcome {
                Outcome::Found(found) => {
                    ledger.has_run = true;
                    ledger.enter(PastCommit { note: note.clone(), ..entry.clone() }, found, &moved);
                }
                Outcome::Absent(fault) => {
                    ledger.enter(
                        PastCommit { note: first_line(&fault), ..entry.clone() },
                        Vec::new(),
                        &moved,
                    );
                    ledger.fault = Some(fault);
                }
                Outcome::Failed(fault) => ledger.skip(entry.clone(), fault),
            }
        }
        snapshot.leave_earlier_commits();
        (self.previous, self.is_previous_last) = (Some(snapshot), true);
        Ok(())
    }

    /// One for each question.
    fn outcomes(&mut self, snapshot: &mut Snapshot<'a>) -> Result<Vec<Outcome>> {
        snapshot.ensure_or_empty(&Question::wants(self.questions))?;
        let mut questions = Vec::new();
        for mut question in self.questions.iter().cloned() {
            questions.push(match question.resolve_names(snapshot) {
                Err(damage) if damage.kind == ErrorKind::Snapshot => return Err(damage),
                resolved => resolved.map(|()| question),
            });
        }
        let tables = self.answers(&questions, snapshot)?;
        let (mut suppressions, mut outcomes) = (Suppressions::read(snapshot)?, Vec::new());
        for (question, table) in questions.into_iter().zip(tables) {
            let (question, mut table) = match (question, table) {
                (Ok(question), Ok(table)) => (question, table),
                (Err(fault), _) if fault.kind == ErrorKind::NotFound => {
                    outcomes.push(Outcome::Absent(fault));
                    continue;
                }
                (Err(fault), _) | (_, Err(fault)) => {
                    outcomes.push(Outcome::Failed(fault));
                    continue;
                }
            };
            let shape = Shape::new(&question, &table)?;
            shape.drop_excluded(&mut table, self.config);
            suppressions.apply(&question.rule.id, &shape, &mut table);
            // Of several names in a rule, the others may have been there.
            outcomes.push(
                match question.problems.iter().find(|problem| problem.severity == Severity::Error) {
                    Some(mistake) if table.rows.is_empty() => {
                        let fault = Error::new(ErrorKind::Query, &mistake.message).with_hint(&mistake.help);
                        Outcome::Absent(mistake.place.iter().cloned().fold(fault, Error::at))
                    }
                    _ => Outcome::Found(found(&shape, &table, snapshot)),
                },
            );
        }
        Ok(outcomes)
    }

    /// Most commits touch nothing that a rule can match, and then the engine is not asked.
    fn answers(
        &mut self,
        questions: &[Result<Question>],
        snapshot: &Snapshot<'_>,
    ) -> Result<Vec<Result<Table>>> {
        let queries: Vec<&Vetted> = questions.iter().flatten().map(|question| &question.vetted).collect();
        let slice = cfdb_store::slice(&queries, snapshot)?;
        let params: Vec<_> = questions.iter().map(|it| Some(it.as_ref().ok()?.params.clone())).collect();
        if let Some(run) = self.last_run.as_ref().filter(|run| run.params == params && run.slice == slice) {
            return Ok(run.tables.clone());
        }
        let store = Store::load(&[&slice], &needs_of(&queries))?;
        let answer = |question: &Result<Question>| {
            question.as_ref().map_err(Clone::clone)?.answer(&store, self.timeout)
        };
        let tables: Vec<Result<Table>> = questions.iter().map(answer).collect();
        self.last_run = Some(Run { slice, params, tables: tables.clone() });
        Ok(tables)
    }
}

fn found(shape: &Shape<'_>, table: &Table, snapshot: &Snapshot<'_>) -> Vec<Found> {
    let mut sources = BTreeMap::<String, Vec<String>>::new();
    let rows = table.rows.iter().zip(shape.findings(table));
    let found = rows.map(|(row, finding)| {
        let line = finding.place.as_ref().and_then(|place| {
            let read =
                || snapshot.source(&place.file).unwrap_or_default().lines().map(str::to_owned).collect();
            let line =
                sources.entry(place.file.clone()).or_insert_with(read).get(place.line.checked_sub(1)?)?;
            Some(line.split_whitespace().collect())
        });
        Found {
            key: shape.key(row).into(),
            message: finding.message,
            place: finding.place,
            line: line.unwrap_or_default(),
        }
    });
    found.collect()
}
