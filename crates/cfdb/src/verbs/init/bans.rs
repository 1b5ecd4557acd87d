//! Rules that ban things: those that the project's linters list, and one symbol by name.

use std::collections::BTreeMap;

use cfdb_core::language::{Ban, Banned};
use cfdb_core::paths::Lookup;
use cfdb_core::schema::ItemKind;
use cfdb_core::{Error, ErrorKind, Label, Result};

use super::{Draft, WrittenRule, ban_rule};
use crate::ask::names;
use crate::ask::question::{Ask, Question};
use crate::ask::rule::Rule;
use crate::report::text::{self, count};
use crate::report::{Diagnostic, Severity};
use crate::snapshot::{Snapshot, Target, Wants};
use crate::workspace::config::Config;
use crate::workspace::languages::{self, Language};
use crate::workspace::tree::Tree;
use crate::{Cfdb, TestRequest, Verdict};

/// How the id of a rule from `--ban` starts.
pub(super) const PREFIX: &str = "ban-";

/// One rule for each list of each linter. What cannot be taken over is said in `notes`.
pub(super) fn of_linters(
    cfdb: &Cfdb,
    tree: &Tree,
    used: &[&dyn Language],
    notes: &mut Vec<String>,
) -> Vec<Draft> {
    let read = |path: &str| text::read(&cfdb.workspace().join(path)).ok();
    let mut lists = BTreeMap::<String, BTreeMap<bool, Vec<Ban>>>::new();
    for bans in used.iter().map(|language| language.bans(tree.sources.found(), &read)) {
        notes.extend(bans.skipped);
        for mut ban in bans.found {
            match settle(cfdb, &mut ban) {
                Ok(()) => {
                    lists.entry(ban.id.clone()).or_default().entry(ban.is_warning).or_default().push(ban)
                }
                Err(error) => notes.push(format!(
                    "{}: a ban is left out: {}",
                    ban.source,
                    Diagnostic::from(&error).message
                )),
            }
        }
    }
    let mut drafts = Vec::new();
    for (id, by_level) in &lists {
        for (&is_warning, bans) in by_level {
            let id = if is_warning && by_level.len() > 1 { format!("{id}-warnings") } else { id.clone() };
            let sources = std::collections::BTreeSet::from_iter(bans.iter().map(|ban| ban.source.clone()));
            let sources = text::some_of(sources, 3);
            let severity = if is_warning { Severity::Warning } else { Severity::Error };
            drafts.push(Draft {
                rule: WrittenRule {
                    id,
                    severity,
                    note: format!("{} from {sources}", count(bans.len(), "ban")),
                },
                text: ban_rule::text(
                    &format!("The code keeps the bans in {sources}."),
                    bans,
                    &of_traits(cfdb, bans),
                ),
                examples: bans.iter().find_map(|ban| examples(cfdb, ban)).unwrap_or_default(),
            });
        }
    }
    drafts
}

pub(super) fn of_symbol(cfdb: &Cfdb, symbol: &str) -> Result<Draft> {
    let mut ban = Ban {
        id: String::new(),
        source: String::new(),
        target: Banned::Symbol(symbol.trim().to_owned()),
        reason: String::new(),
        is_warning: false,
        lints: Vec::new(),
        files: String::new(),
        except: String::new(),
    };
    if symbol.trim().is_empty() {
        return Err(Error::new(ErrorKind::Usage, "--ban needs the name of a symbol"));
    }
    settle(cfdb, &mut ban)?;
    let qname = qname(&mut ban.target).cloned().unwrap_or_default();
    let words = qname.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let id = format!("{PREFIX}{}", Vec::from_iter(words).join("-").to_lowercase());
    let bans = std::slice::from_ref(&ban);
    Ok(Draft {
        rule: WrittenRule { id, severity: Severity::Error, note: format!("bans `{qname}`") },
        examples: examples(cfdb, &ban).unwrap_or_default(),
        text: ban_rule::text(&format!("Nothing uses `{qname}`."), bans, &of_traits(cfdb, bans)),
    })
}

/// Says so unless a rule's example shows that it fires.
pub(super) fn unproved(cfdb: &Cfdb, id: &str) -> Option<String> {
    let tested = cfdb.test(&TestRequest { rules: vec![id.into()], ..TestRequest::default() });
    let is_proved = tested.is_ok_and(|reply| reply.rules.iter().all(|rule| rule.verdict == Verdict::Pass));
    (!is_proved).then(|| format!("no example shows yet that `{id}` fires; see `cfdb test {id}`"))
}

/// Gives a ban the qname that the facts use, and the form that can match what that names.
fn settle(cfdb: &Cfdb, ban: &mut Ban) -> Result<()> {
    cfdb.context
        .with_snapshot(Target::WorkingTree, |snapshot| {
            let mut settled = ban.clone();
            if let Some(symbol) = qname(&mut settled.target) {
                let roots = names::roots(symbol)
                    .into_iter()
                    .chain(languages::specs().filter_map(|it| it.prelude.map(Into::into)));
                snapshot.ensure(&Wants { roots: Some(roots.collect()), ..Wants::layers([]) })?;
                let known = snapshot.manifest.roots.iter().cloned().collect();
                let respelled = languages::all().find_map(|language| language.respelled(symbol, &known));
                let written = respelled.unwrap_or(symbol.clone());
                *symbol = match names::resolve(snapshot, &written) {
                    // A path into a package that is not used yet is checked below.
                    Err(error) if error.kind == ErrorKind::NotFound && written.contains([':', '.']) => {
                        written
                    }
                    resolved => resolved?,
                };
            }
            if let Banned::Symbol(qname) = &settled.target {
                let can_be = |kind, language: &dyn Language| {
                    (language.is_callable(kind), language.is_referred_to(kind))
                };
                match describe(snapshot, qname)?.map(|(kind, language)| can_be(kind, language)) {
                    Some((true, false)) => settled.target = Banned::Call(qname.clone()),
                    Some((false, true)) => settled.target = Banned::Type(qname.clone()),
                    _ => {}
                }
            }
            let rule = Rule::parse("ban", "ban", &ban_rule::text("", std::slice::from_ref(&settled), &[]))?;
            let mut question = Question::new(rule, &Ask::default(), &Config::read(cfdb.workspace())?)?;
            snapshot.ensure(&Wants { layers: Default::default(), ..Question::wants([&question]) })?;
            question.resolve_names(snapshot)?;
            match question.problems.into_iter().find(|problem| problem.severity == Severity::Error) {
                Some(problem) => {
                    Err(Error::new(ErrorKind::NotFound, problem.message).with_hint(problem.help))
                }
                None => Ok(settled),
            }
        })
        .map(|settled| *ban = settled)
}

/// The kind and the language of the item that has a qname, where its declaration was read.
fn describe(snapshot: &Snapshot<'_>, qname: &str) -> Result<Option<(ItemKind, &'static dyn Language)>> {
    // A constructor may share its type's qname.
    let named = snapshot.named(Label::ITEM, qname)?;
    if let Some(item) = named.iter().min_by_key(|item| item.get(cfdb_core::key::IS_CONSTRUCTOR)) {
        let language = languages::ALL.of_node(item);
        let is_read = !item.get(cfdb_core::key::IS_EXTERN) || language.spec().reads_dependencies;
        return Ok(ItemKind::of(item).filter(|_| is_read).map(|kind| (kind, language)));
    }
    let indexed: Vec<&'static dyn Language> =
        languages::all().filter(|it| it.spec().reads_dependencies).collect();
    for language in indexed {
        let index = language.root_of(qname).map(|root| snapshot.path_index(root)).transpose()?.flatten();
        if let Some(Lookup::Found(entries)) = index.as_ref().map(|index| index.lookup(qname)) {
            return Ok(entries.iter().find_map(|entry| Some((ItemKind::parse(&entry.kind)?, language))));
        }
    }
    Ok(None)
}

/// The banned calls that are of a trait's or an interface's method.
fn of_traits(cfdb: &Cfdb, bans: &[Ban]) -> Vec<String> {
    let calls =
        bans.iter().filter_map(|ban| if let Banned::Call(qname) = &ban.target { Some(qname) } else { None });
    let is_of_trait = |qname: &&String| {
        let owner = look_up(cfdb, languages::qualifier(qname)).ok().flatten();
        matches!(owner, Some((ItemKind::Trait | ItemKind::Interface, _)))
    };
    calls.filter(is_of_trait).cloned().collect()
}

/// As [`describe`], in the working tree.
fn look_up(cfdb: &Cfdb, qname: &str) -> Result<Option<(ItemKind, &'static dyn Language)>> {
    cfdb.context.with_snapshot(Target::WorkingTree, |snapshot| {
        let roots = Some(names::roots(qname).into_iter().collect());
        snapshot.ensure(&Wants { roots, ..Wants::layers([]) })?;
        describe(snapshot, qname)
    })
}

/// An example of a ban that holds for all files.
fn examples(cfdb: &Cfdb, ban: &Ban) -> Option<Vec<(String, String)>> {
    let qname = qname(&mut ban.target.clone()).filter(|_| ban.files.is_empty())?.clone();
    let described = look_up(cfdb, &qname).ok()?;
    let kind = described.map(|it| it.0).or(matches!(ban.target, Banned::Type(_)).then_some(ItemKind::Struct));
    // Several languages spell paths alike, and a standard that defines the name tells which is meant.
    let definers = languages::all().filter(|it| it.is_standard(&qname));
    let languages = described.map(|it| it.1).into_iter().chain(definers).chain(languages::all());
    languages.map(|language| language.example_of_use(&qname, kind)).find(|files| !files.is_empty())
}

fn qname(target: &mut Banned) -> Option<&mut String> {
    match target {
        Banned::Symbol(qname) | Banned::Call(qname) | Banned::Type(qname) | Banned::Global(qname) => {
            Some(qname)
        }
        _ => None,
    }
}
