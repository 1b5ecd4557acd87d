//! Chooses among the ready rules by trying them on the project.

use cfdb_core::{Error, ErrorKind, Result, suggest};

use super::{Draft, InitReply, OtherRule, RULES, WrittenRule};
use crate::ask::question::{Ask, Question};
use crate::ask::rule::{self, BUNDLED_RULES, Rule, RuleFile};
use crate::report::Severity;
use crate::report::text::count;
use crate::snapshot::Target;
use crate::workspace::config::Config;
use crate::workspace::languages::{self, Language};
use crate::{Cfdb, CheckRequest, QueryRequest, RuleReply, Verdict};

/// A rule with more findings than this starts as a warning.
const FEW: usize = 3;

pub(super) fn named(id: &str, used: &[&dyn Language]) -> Result<Draft> {
    let all = all();
    let rule = all.iter().find(|rule| rule.id == id).ok_or_else(|| {
        let ids = Vec::from_iter(all.iter().map(|rule| rule.id.as_str()));
        let hint = format!("{} They are: {}", suggest::did_you_mean(id, ids.iter().copied()), ids.join(", "));
        Error::new(ErrorKind::NotFound, format!("there is no ready rule `{id}`")).with_hint(hint.trim())
    })?;
    let setting = required(rule).map(|name| format!("set `{name}` under [params.{id}] in .cfdb/config.toml"));
    let is_in_use = used.iter().any(|language| is_for(rule, *language));
    let everything = Vec::from_iter(languages::all());
    Ok(draft(
        rule,
        if is_in_use { used } else { &everything },
        rule.severity,
        setting.unwrap_or(rule.summary()),
    ))
}

/// Those that fit the project. The rest go into the reply with the reason.
pub(super) fn choose(cfdb: &Cfdb, used: &[&dyn Language], reply: &mut InitReply) -> Vec<Draft> {
    let own = rule::rule_files(&cfdb.context, &[]).unwrap_or_default();
    let mut candidates = Vec::new();
    for rule in all() {
        if let Some(known) = own.iter().find(|it| it.id == rule.id) {
            reply.kept.extend(known.file.starts_with(RULES).then(|| known.file.clone()));
        } else if !used.iter().any(|language| is_for(&rule, *language)) {
            reply.leave_out(&rule, "for other languages");
        } else if required(&rule).is_some() {
            reply.leave_out(&rule, "needs settings");
        } else {
            candidates.push(rule);
        }
    }
    let tried = extract_for(cfdb, &candidates).and_then(|()| {
        for rule in candidates.extract_if(.., |rule| !fits(cfdb, rule)) {
            reply.leave_out(&rule, "nothing in scope");
        }
        try_all(cfdb, &candidates)
    });
    let tried = tried.unwrap_or_else(|error| {
        reply.notes.push(format!(
            "the rules could not be tried, so all for these languages are written: {}",
            error.message
        ));
        Vec::new()
    });
    let mut drafts = Vec::new();
    for rule in &candidates {
        match tried.iter().find(|it| it.id == rule.id) {
            None => drafts.push(draft(rule, used, rule.severity, rule.summary())),
            Some(RuleReply { error: Some(error), .. }) => {
                reply.leave_out(rule, "could not run");
                reply.notes.push(format!("`{}` could not run: {}", rule.id, error.message));
            }
            Some(tried) if tried.is_scope_empty => reply.leave_out(rule, "nothing in scope"),
            Some(tried) => {
                let is_noisy = tried.table.total > FEW || tried.verdict == Verdict::Unknown;
                let mut note = count(tried.table.total, "finding");
                if tried.doubts > 0 {
                    note += &format!(", {}", count(tried.doubts, "doubt"));
                }
                drafts.push(draft(
                    rule,
                    used,
                    if is_noisy { Severity::Warning } else { rule.severity },
                    note,
                ));
            }
        }
    }
    reply.others.sort_by(|a, b| a.id.cmp(&b.id));
    drafts
}

impl InitReply {
    fn leave_out(&mut self, rule: &Rule, reason: &str) {
        self.others.push(OtherRule { id: rule.id.clone(), reason: reason.to_owned() });
    }
}

pub(crate) fn all() -> Vec<Rule> {
    BUNDLED_RULES.iter().filter_map(|file| RuleFile::embedded(file)?.rule.ok()).collect()
}

/// Extracts once all that the rules read, so that no single question does so again.
fn extract_for(cfdb: &Cfdb, rules: &[Rule]) -> Result<()> {
    if rules.is_empty() {
        return Ok(());
    }
    let config = Config::read(cfdb.workspace())?;
    let questions =
        rules.iter().filter_map(|rule| Question::new(rule.clone(), &Ask::default(), &config).ok());
    let mut wants = Question::wants(&Vec::from_iter(questions));
    wants.take_passes();
    cfdb.context.with_snapshot(Target::WorkingTree, |snapshot| snapshot.ensure(&wants))
}

fn try_all(cfdb: &Cfdb, rules: &[Rule]) -> Result<Vec<RuleReply>> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let request =
        CheckRequest { rules: rules.iter().map(|it| it.id.as_str().into()).collect(), ..Default::default() };
    Ok(cfdb.check(&request)?.rules)
}

/// Whether the project has what the header's `fits` asks for.
fn fits(cfdb: &Cfdb, rule: &Rule) -> bool {
    rule.fits.as_ref().is_none_or(|clause| {
        let found = cfdb.query(&QueryRequest::new(format!("{clause} RETURN true AS fits LIMIT 1")));
        found.is_ok_and(|found| found.table.total > 0)
    })
}

/// The first parameter that has no default.
fn required(rule: &Rule) -> Option<&str> {
    rule.parameters.iter().find(|it| it.default.is_none()).map(|it| it.name.as_str())
}

fn examples(rule: &Rule) -> impl Iterator<Item = (&'static str, &'static str)> {
    let folder = format!("{}.examples/", rule.id);
    BUNDLED_RULES.iter().filter_map(move |(name, text)| Some((name.strip_prefix(&folder)?, *text)))
}

/// A rule is for the languages in which an example shows that it can match.
pub(crate) fn is_for(rule: &Rule, language: &dyn Language) -> bool {
    examples(rule).any(|(name, text)| belongs_to(name, language) && text.contains("cfdb:match"))
}

fn belongs_to(name: &str, language: &dyn Language) -> bool {
    let spec = language.spec();
    let is_manifest = spec.manifests.iter().any(|manifest| name.ends_with(manifest));
    let is_claimed =
        languages::specs().any(|other| other.manifests.iter().any(|manifest| name.ends_with(manifest)));
    spec.language_of(name).is_some()
        || is_manifest
        || !is_claimed && spec.settings_endings.iter().any(|ending| name.ends_with(ending))
}

/// The rule, with its examples in the languages that are used.
fn draft(rule: &Rule, used: &[&dyn Language], severity: Severity, note: String) -> Draft {
    let is_wanted = |name: &str| {
        name.starts_with(".cfdb/")
            || used.iter().any(|language| belongs_to(name, *language))
            || !languages::all().any(|language| belongs_to(name, language))
    };
    let examples = examples(rule).filter(|(name, _)| is_wanted(name));
    let mut text = rule.text.clone();
    if severity != rule.severity {
        text.insert_str(text.find("// message:").unwrap_or(0), "// severity: warning\n");
    }
    Draft {
        rule: WrittenRule { id: rule.id.clone(), severity, note },
        text,
        examples: examples.map(|(name, text)| (name.to_owned(), text.to_owned())).collect(),
    }
}
