//! `check`: any row of a rule is a violation, and no row is a pass only if the facts bear that out.

mod brief;
mod compact;
mod coverage;
mod doubts;
mod findings;
mod history;
mod reply;
mod since;
mod suppress;
mod unset;

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use cfdb_core::{Error, ErrorKind, Id, Layer, Place, Result, suggest};
use cfdb_store::{Store, Vetted};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::coverage::Coverage;
use self::doubts::Outlook;
pub use self::history::{HistoryReply, HistoryRequest, PastCommit, PastFinding, RuleHistory};
pub use self::reply::{CheckReply, RuleReply, Verdict};
use self::suppress::Suppressions;
use crate::Cfdb;
use crate::ask::doubt::{Cause, World};
use crate::ask::question::{Ask, Question};
use crate::ask::rule::{self, RuleFile};
use crate::db::{self, build_id};
use crate::derive::change;
use crate::report::{Diagnostic, Severity, Table};
use crate::snapshot::{Context, Snapshot, joined};
use crate::workspace::Options;
use crate::workspace::config::Config;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckRequest {
    /// Files, folders or rule ids; by default `.cfdb/rules/` and `.cfdb/predicates/`.
    #[schemars(with = "Vec<String>")]
    pub rules: Vec<Utf8PathBuf>,
    /// Let a rule without rows pass even where the facts are incomplete.
    pub allow_incomplete: bool,
    #[serde(flatten)]
    pub ask: Ask,
    /// Only what is new will be read, and only once: the coverage is not counted, and no verdict is kept.
    #[serde(skip)]
    pub(crate) is_after_edit: bool,
}

/// Runs the rules of the workspace around the current folder, as a test.
///
/// # Panics
/// Unless they all pass, with the diagnostics that `cfdb check` prints.
#[track_caller]
pub fn assert_rules() {
    match Cfdb::open(Options::default()).and_then(|cfdb| cfdb.check(&CheckRequest::default())) {
        Ok(reply) => assert!(reply.exit_code() == 0, "\n{}", reply.render(false)),
        Err(error) => panic!("\n{}", Diagnostic::from(&error).render(false)),
    }
}

impl Cfdb {
    /// Runs rules. A broken rule gets the verdict `error`, and the others still run.
    pub fn check(&self, request: &CheckRequest) -> Result<CheckReply> {
        let mut files = rule::rule_files(&self.context, &request.rules)?;
        let config = Config::read(self.workspace())?;
        let left_out = unset::leave_out(&mut files, request, &config);
        if request.ask.format == crate::ReplyFormat::Patch {
            return Err(Error::new(
                ErrorKind::Usage,
                "the format `patch` is for the rows of `query` and `run`",
            ));
        }
        let (keyspace, patch) = (request.ask.keyspace.as_deref(), request.ask.patch.as_deref());
        let mut reply = self.context.with_subject(keyspace, patch, |snapshot| {
            let check = Check::new(request, &files, &config)?;
            // Otherwise there may be stored verdicts, which need no engine.
            if !snapshot.is_unextracted() {
                return check.run(snapshot);
            }
            let queries: Vec<Vetted> = check.questions.iter().flatten().map(|it| it.vetted.clone()).collect();
            Store::warm_up(&queries, || check.run(snapshot))
        })?;
        reply.warnings.extend(left_out.iter().map(Diagnostic::to_warning));
        reply.diagnostics.extend(left_out);
        Ok(reply)
    }
}

struct Check<'a> {
    request: &'a CheckRequest,
    files: &'a [RuleFile],
    config: &'a Config,
    /// One for each file.
    questions: Vec<Result<Question>>,
}

impl<'a> Check<'a> {
    fn new(request: &'a CheckRequest, files: &'a [RuleFile], config: &'a Config) -> Result<Self> {
        let prepare = |file: &RuleFile| {
            let question = Question::new(file.rule.clone()?, &request.ask, config)?;
            question.require_since(&request.ask).map(|()| question)
        };
        let questions: Vec<Result<Question>> = files.iter().map(prepare).collect();
        request.ask.timeout()?;
        // A broken rule may be the one that takes the parameter.
        if questions.iter().all(Result::is_ok) {
            request.ask.refuse_unused(questions.iter().flatten())?;
        }
        Ok(Self { request, files, config, questions })
    }

    fn run(mut self, now: &mut Snapshot<'_>) -> Result<CheckReply> {
        let mut then = self.request.ask.since.as_deref().map(|since| now.open_since(since)).transpose()?;
        self.prepare(now, then.as_mut())?;

        let known = self.known_ids(now.context);
        let cached = self
            .cache_key(now, then.as_ref(), &known)
            .filter(|_| !self.request.is_after_edit)
            .map(|key| now.context.db.cache("verdicts").join(format!("{key}.json")));
        let mut reply = match cached.as_deref().and_then(db::read_sealed::<CheckReply>) {
            Some(reply) => reply,
            None => {
                let reply = self.judge(now, then.as_ref(), &known)?;
                // A failure to run, such as a timeout, says nothing of the next attempt.
                if let Some(path) =
                    cached.filter(|_| reply.rules.iter().all(|rule| rule.verdict != Verdict::Error))
                    && let Ok(lock) = now.context.db.lock()
                    && db::write_sealed(&path, &reply, false).is_ok()
                {
                    now.context.db.collect_caches(&lock);
                }
                reply
            }
        };
        reply.snapshot = now.info();
        reply.quote(now);
        Ok(reply)
    }

    /// Builds the layers, all at once. A pass that cannot run breaks only the rules that need it.
    fn prepare(&mut self, now: &mut Snapshot<'_>, then: Option<&mut Snapshot<'_>>) -> Result<()> {
        let mut wants = Question::wants_in(self.questions.iter().flatten(), now);
        let passes = wants.take_passes();
        now.ensure_or_recent(&wants)?;
        // Only facts say which dependencies a pattern singles out.
        let roots = Question::wants_in(self.questions.iter().flatten(), now).roots;
        if roots != wants.roots {
            now.ensure_or_recent(&crate::snapshot::Wants { roots, ..wants })?;
        }
        for pass in passes {
            if let Err(error) = now.ensure(&crate::snapshot::Wants::layers([pass])) {
                if error.kind == ErrorKind::Snapshot {
                    return Err(error);
                }
                let needs_it = |question: &&mut Result<Question>| {
                    question.as_ref().is_ok_and(|q| q.layers().contains(&pass))
                };
                self.questions
                    .iter_mut()
                    .filter(needs_it)
                    .for_each(|question| *question = Err(error.clone()));
            }
        }
        if let Some(then) = then {
            let wants = Question::wants_in(self.questions.iter().flatten(), now);
            then.ensure_or_empty(&wants)?;
            if wants.layers.contains(&Layer::Change) {
                change::add(
                    now,
                    then,
                    self.questions.iter().flatten().map(|question| &question.vetted.needs),
                    None,
                )?;
            }
        }
        Ok(())
    }

    fn judge(
        &mut self,
        now: &Snapshot<'_>,
        then: Option<&Snapshot<'_>>,
        known: &[String],
    ) -> Result<CheckReply> {
        self.questions.par_iter_mut().with_max_len(1).try_for_each(|slot| {
            match slot.as_mut().map(|question| question.resolve_names(now)) {
                Ok(Err(error)) if error.kind == ErrorKind::Snapshot => return Err(error),
                Ok(Err(error)) => *slot = Err(error),
                _ => {}
            }
            Ok(())
        })?;
        let queries: Vec<&Vetted> =
            self.questions.iter().flatten().map(|question| &question.vetted).collect();
        // The engine loads on one thread, which leaves room for this.
        let mut coverage = Ok(BTreeMap::new());
        let store = rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                World::preload(now, &queries);
                if !self.request.is_after_edit {
                    coverage = coverage::of(now);
                }
            });
            Store::warm_up(queries.iter().copied(), || now.sliced_store(&queries))
        });
        let (store, coverage) = (store?, coverage?);
        now.context.progress("running the rules");
        let mut suppressions = Suppressions::read(now)?;
        let mut baseline = then.map(|then| since::Baseline::new(then, now, &queries)).transpose()?;
        let mut rules = Vec::new();
        let answers: Vec<Result<Table>> = (self.questions.par_iter().with_max_len(1))
            .map(|question| self.answer(question.as_ref().map_err(Clone::clone)?, &store))
            .collect();
        let outlooks = self.outlooks(&answers, now, baseline.as_mut())?;
        for (((file, question), answer), outlook) in
            self.files.iter().zip(&self.questions).zip(answers).zip(outlooks)
        {
            let mut rule = RuleReply::new(file, question.as_ref().ok());
            let judged = question.as_ref().map_err(Clone::clone).and_then(|question| {
                self.judge_rule(question, now, answer, &mut suppressions, baseline.as_mut(), &mut rule)?;
                self.weigh_doubts(question, now, outlook, &mut suppressions, &mut rule);
                Ok(())
            });
            match judged {
                Err(error) if error.kind == ErrorKind::Snapshot => return Err(error),
                Err(error) => rule.break_with(error),
                Ok(()) => {}
            }
            rules.push(rule);
        }
        let general = if self.request.ask.is_lean() {
            crate::ask::lean::warnings_of_check(now, then)
        } else {
            now.warnings()
        };
        let mut diagnostics: Vec<Diagnostic> = general.iter().map(Diagnostic::from).collect();
        diagnostics.extend(
            then.iter().flat_map(|then| then.baseline_warning()).map(|warning| Diagnostic::from(&warning)),
        );
        diagnostics.extend(suppressions.problems(&rules, known));
        diagnostics.extend(self.unused_settings(now.context, known));
        diagnostics.extend(self.weak_facts(now, &coverage));
        Ok(CheckReply::new(rules, diagnostics, coverage))
    }

    /// For each rule, what the worst case says, with the doubts that the baseline had too set apart.
    fn outlooks(
        &self,
        answers: &[Result<Table>],
        now: &Snapshot<'_>,
        baseline: Option<&mut since::Baseline<'_, '_>>,
    ) -> Result<Vec<Outlook>> {
        let timeout = self.request.ask.timeout()?;
        let ran = self
            .questions
            .iter()
            .zip(answers)
            .map(|(question, answer)| question.as_ref().ok().zip(answer.as_ref().ok()));
        let ran: Vec<Option<(&Question, &Table)>> = ran.collect();
        let mut found = doubts::of_rules(&Vec::from_iter(ran.iter().flatten().copied()), now, timeout)?;
        if let Some(baseline) = baseline {
            let doubting = ran.iter().flatten().map(|(question, _)| *question).zip(&mut found);
            baseline
                .set_old_doubts_apart(doubting.filter(|(_, it)| !it.doubts.is_empty()).collect(), timeout)?;
        }
        let mut found = found.into_iter();
        Ok(ran.iter().map(|ran| ran.and_then(|_| found.next()).unwrap_or_default()).collect())
    }

    fn weigh_doubts(
        &self,
        question: &Question,
        now: &Snapshot<'_>,
        outlook: Outlook,
        suppressions: &mut Suppressions,
        reply: &mut RuleReply,
    ) {
        let (id, Outlook { mut doubts, old, is_scope_empty }) = (&question.rule.id, outlook);
        reply.is_scope_empty = is_scope_empty;
        old.iter().for_each(|doubt| _ = suppressions.accept(id, doubt));
        doubts.retain(|doubt| !suppressions.accept(id, doubt));
        if self.request.allow_incomplete {
            return;
        }
        let is_excluded = |place: &Place| self.config.excludes(&place.file);
        doubts
            .retain(|it| !is_excluded(&it.place) && (it.rows.is_empty() || !it.rows.iter().all(is_excluded)));
        doubts.dedup_by(|a, b| a.place == b.place);
        let (generated, authored): (Vec<_>, Vec<_>) =
            doubts.iter().partition(|it| matches!(it.cause, Cause::Generated(_)));
        let placed = authored.into_iter().map(|doubt| doubts::describe(doubt, id));
        reply.doubt(
            doubts::general(question, now).into_iter().chain(placed).collect(),
            self.request.ask.limit,
        );
        if let [first, others @ ..] = &generated[..] {
            let mut warning = doubts::describe(first, id);
            if !others.is_empty() {
                warning.message +=
                    &format!(" (and at {})", crate::report::text::count(others.len(), "more place"));
            }
            reply.note(warning);
        }
    }

    /// What makes every pass of this run mean less than it seems to.
    fn weak_facts(&self, now: &Snapshot<'_>, coverage: &BTreeMap<String, Coverage>) -> Vec<Diagnostic> {
        let warning = |code, message: &str, help: &str| {
            Diagnostic::new(Severity::Warning, code, message).with_help(help)
        };
        let mut warnings = Vec::new();
        if coverage.values().all(|language| language.files_read == 0) {
            let help = if self.config.settings.exclude.is_empty() {
                ""
            } else {
                "see whether `exclude` in .cfdb/config.toml takes in too much"
            };
            warnings.push(warning(
                "nothing_read",
                "no source file was read, so no rule had any code to check",
                help,
            ));
        }
        if now.manifest.schema == (1, 0) {
            let message = "these facts are of schema 1.0, which does not record every unbound name, so a pass proves less";
            warnings.push(warning("older_schema", message, "write the keyspace again with `cfdb extract`"));
        }
        warnings
    }

    /// A rule with a mistake is not run.
    fn answer(&self, question: &Question, store: &Store) -> Result<Table> {
        if let Some(mistake) = question.problems.iter().find(|problem| problem.severity == Severity::Error) {
            let error = Error::new(ErrorKind::Query, &mistake.message).with_hint(&mistake.help);
            return Err(mistake.place.iter().cloned().fold(error, Error::at));
        }
        question.answer(store, self.request.ask.timeout()?)
    }

    fn judge_rule(
        &self,
        question: &Question,
        now: &Snapshot<'_>,
        answer: Result<Table>,
        suppressions: &mut Suppressions,
        baseline: Option<&mut since::Baseline<'_, '_>>,
        reply: &mut RuleReply,
    ) -> Result<()> {
        let (rule, ask) = (&question.rule, &self.request.ask);
        question.problems.iter().for_each(|problem| reply.note(problem.clone()));
        now.layer_warnings(&question.layers()).iter().for_each(|warning| reply.note(warning.into()));

        let answer = answer?;
        let shape = findings::Shape::new(question, &answer)?;
        let mut table = answer;
        joined::qualify(&mut table, now, &question.vetted.needs)?;
        shape.drop_excluded(&mut table, self.config);
        reply.suppressed = suppressions.apply(&rule.id, &shape, &mut table);
        let mut findings = shape.findings(&table);
        if let Some(baseline) = baseline.filter(|_| !table.rows.is_empty()) {
            let is_new = baseline.new_rows(question, &shape, &table, ask.timeout()?)?;
            table.keep(&is_new);
            findings = findings
                .into_iter()
                .zip(&is_new)
                .filter(|(_, is_new)| **is_new)
                .map(|(finding, _)| finding)
                .collect();
            reply.existing = is_new.len() - findings.len();
        }

        if !table.rows.is_empty() && rule.severity == Severity::Error {
            reply.verdict = Verdict::Fail;
        }
        let kept = table.cap(
            ask.offset,
            ask.limit,
            question.vetted.is_ordered && !(ask.is_lean() && table.is_by_file()),
        );
        reply.findings =
            findings.into_iter().zip(kept).filter(|(_, kept)| *kept).map(|(finding, _)| finding).collect();
        reply.table = table;
        Ok(())
    }

    /// The rule ids that a suppression or a setting may name, whether or not they run now.
    fn known_ids(&self, context: &Context) -> Vec<String> {
        let others = rule::rule_files(context, &[]).unwrap_or_default();
        self.files.iter().chain(&others).map(|file| file.id.clone()).collect()
    }

    /// Parameters in the settings that no rule takes. Only a run of all the rules can tell.
    fn unused_settings(&self, context: &Context, known: &[String]) -> Vec<Diagnostic> {
        if !self.request.rules.is_empty() || self.questions.iter().any(Result::is_err) {
            return Vec::new();
        }
        let queries = rule::catalog(context).unwrap_or_default();
        let ids: Vec<&str> = known.iter().chain(queries.keys()).map(String::as_str).collect();
        let declared = queries
            .values()
            .flat_map(|query| &query.rule)
            .flat_map(|rule| &rule.parameters)
            .map(|p| p.name.as_str());
        let names: Vec<&str> =
            self.questions.iter().flatten().flat_map(Question::takes).chain(declared).collect();
        let unused = self.config.settings.params.iter().filter_map(|(key, value)| {
            let name = key.get_ref().as_str();
            let (valid, fault) = if value.is_object() {
                (&ids, "no rule has the id")
            } else {
                (&names, "no rule takes a parameter")
            };
            let problem = Diagnostic::new(Severity::Warning, "unused_setting", format!("{fault} `{name}`"));
            (!valid.contains(&name)).then(|| {
                problem
                    .at(self.config.place(key))
                    .with_help(suggest::did_you_mean(name, valid.iter().copied()))
            })
        });
        unused.collect()
    }

    /// Names all that the verdicts depend on; `None` if they must be worked out afresh.
    fn cache_key(&self, now: &Snapshot<'_>, then: Option<&Snapshot<'_>>, known: &[String]) -> Option<Id> {
        let mut key = Id::of(&[build_id(), &self.config.text, &format!("{:?} {known:?}", self.request)]);
        for question in &self.questions {
            let question = question.as_ref().ok()?;
            key = key.child(&[&question.rule.file, &question.rule.text]);
        }
        let wants = Question::wants_in(self.questions.iter().flatten(), now);
        key = key.child(&[&format!("{:?}", now.other_languages())]);
        for snapshot in std::iter::once(now).chain(then) {
            let manifest = &snapshot.manifest;
            let layers: Vec<_> = wants
                .layers
                .iter()
                .map(|layer| manifest.layers.get(layer).map(|it| (it.content(), &it.warnings)))
                .collect();
            let paths: Vec<_> = wants.roots.iter().flatten().map(|root| manifest.paths.get(root)).collect();
            key = key.child(&[
                &manifest.digest,
                &manifest.project,
                &format!("{layers:?} {paths:?} {:?}", manifest.warnings),
            ]);
        }
        Some(key)
    }
}
