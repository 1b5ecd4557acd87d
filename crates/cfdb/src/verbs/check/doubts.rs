//! Why a rule without rows may still not be a pass, in words.

use std::collections::BTreeSet;
use std::time::Duration;

use cfdb_core::{Place, Result};
use cfdb_enrich::models::{NO_MODEL, NOT_ENRICHED, STALE_LABELS};
use rayon::prelude::*;

use crate::ask::doubt::{self, Case, Cause, Doubt, World};
use crate::ask::names;
use crate::ask::question::Question;
use crate::ask::rule::ParamType;
use crate::report::{Diagnostic, Severity, Table, text};
use crate::snapshot::{STALE, Snapshot};
use crate::workspace::languages;

/// The warnings of a pass that found little or none of its input, each with the remedy.
const MISSING_INPUTS: [(&str, &str); 6] = [
    ("no_repository", "run it in a git checkout"),
    ("shallow_repository", "run `git fetch --unshallow`"),
    ("no_coverage", "write the lcov file first"),
    (NO_MODEL, "name the model under [models] in .cfdb/config.toml"),
    (NOT_ENRICHED, "run that pass on the keyspace"),
    (STALE_LABELS, "run `cfdb enrich labels`"),
];

/// What the worst case says of one rule.
#[derive(Default)]
pub(super) struct Outlook {
    /// In the order of their places, one for each.
    pub doubts: Vec<Doubt>,
    /// Those that the revision of `--since` had too.
    pub old: Vec<Doubt>,
    pub is_scope_empty: bool,
}

/// For each rule, with its rows on the facts.
pub(super) fn of_rules(
    rules: &[(&Question, &Table)],
    snapshot: &Snapshot<'_>,
    timeout: Option<Duration>,
) -> Result<Vec<Outlook>> {
    let layers: BTreeSet<_> = rules.iter().flat_map(|(question, _)| question.layers_in(snapshot)).collect();
    let queries: Vec<_> = rules.iter().map(|(question, _)| &question.vetted).collect();
    let world = World::read(snapshot, &queries, &layers)?;
    let cases = rules.par_iter().with_max_len(1).map(|&(question, answer)| {
        let suspicion = doubt::search(&world, &question.vetted, &question.roots(snapshot))?;
        Ok(Case { question, answer, suspicion })
    });
    let cases: Vec<Case<'_>> = cases.collect::<Result<_>>()?;
    let outlook = |(mut doubts, case): (Vec<Doubt>, &Case<'_>)| {
        doubts.sort_by(|a, b| {
            (&a.place, a.target.is_empty(), &a.target).cmp(&(&b.place, b.target.is_empty(), &b.target))
        });
        doubts.dedup_by(|a, b| (&a.place, a.key) == (&b.place, b.key));
        let is_scope_empty =
            case.answer.rows.is_empty() && doubt::has_empty_scope(&case.question.vetted.outline, &world);
        Outlook { doubts, old: Vec::new(), is_scope_empty }
    };
    Ok(doubt::confirm(&cases, snapshot, timeout)?.into_iter().zip(&cases).map(outlook).collect())
}

pub(super) fn describe(doubt: &Doubt, id: &str) -> Diagnostic {
    let Doubt { target, place, .. } = doubt;
    let accept = format!("accept it with `// cfdb:allow({id}) reason` or --allow-incomplete");
    let use_of = if target.is_empty() { String::new() } else { format!(", which could use `{target}`") };
    let has_helper = languages::ALL.of_file(&place.file).is_some_and(|it| it.spec().has_helper);
    let accept = match target.ends_with(":*") {
        true => format!("ban the package's imports instead, by the `path` of an `Import`; or {accept}"),
        false => accept,
    };
    let (code, message, help) = match &doubt.cause {
        Cause::UnboundCall => {
            let help = format!(
                "give the receiver a declared type{}; or {accept}",
                if has_helper { " or run with --hir" } else { "" }
            );
            (
                "unresolved_call",
                format!("`{id}` cannot tell whether this unresolved call is `{target}`"),
                help,
            )
        }
        Cause::UnboundName => {
            let help = format!("declare the type that it is taken from, or mend its import; or {accept}");
            (
                "unresolved_name",
                format!("`{id}` cannot tell whether this unresolved name is `{target}`"),
                help,
            )
        }
        Cause::UnknownReceiver => {
            let help = format!("give the receiver a declared type; or {accept}");
            ("unresolved_call", format!("`{id}` cannot tell the type of this call's receiver"), help)
        }
        Cause::UnreadDeclaration => {
            let message = format!(
                "`{id}` cannot tell whether this matches as `{target}`, since its package is not read"
            );
            (
                "unread_declaration",
                message,
                format!("leave such items out with `NOT ….is_extern`; or {accept}"),
            )
        }
        Cause::Unread(cause) => {
            let help = "mend that, or accept it with `exclude` in .cfdb/config.toml, a `cfdb:allow` comment there, or --allow-incomplete";
            ("incomplete", format!("cannot tell what is here{use_of}: {cause}"), help.to_owned())
        }
        Cause::Generated(cause) => {
            let help = if has_helper { "run with --hir to check it" } else { "" };
            ("generated_code", format!("generated code is not checked: {cause}"), help.to_owned())
        }
    };
    Diagnostic::new(Severity::Warning, code, message).at(place.clone()).with_help(help)
}

/// The doubts that no place in the source is the cause of.
pub(super) fn general(question: &Question, now: &Snapshot<'_>) -> Vec<Diagnostic> {
    let id = &question.rule.id;
    let doubt = |code, message: String, remedy: &str| {
        Diagnostic::new(Severity::Warning, code, message)
            .with_help(format!("{remedy}, or accept that with --allow-incomplete"))
    };
    let stale = now.manifest.gaps.iter().filter(|gap| gap.kind == STALE);
    let stale = stale.map(|gap| {
        doubt("incomplete", format!("cannot tell what is here: {}", gap.message), "mend that")
            .at(gap.place.clone())
    });
    let mut doubts: Vec<Diagnostic> = stale.collect();
    for warning in now.layer_warnings(&question.layers()) {
        let missing = MISSING_INPUTS.iter().filter(|(code, _)| *code == warning.code);
        let message = format!("`{id}` cannot tell, since facts that it reads are missing");
        doubts.extend(missing.map(|(_, remedy)| doubt("incomplete", message.clone(), remedy)));
    }
    if question.value_of(ParamType::Phrase).is_some() {
        let message = format!("`{id}` cannot tell, since a rule's phrase is not given to a model");
        doubts.push(doubt("incomplete", message, "ask it with `cfdb run`"));
    }
    for (language, files) in names::unread_languages(now, &question.vetted) {
        let message = format!(
            "`{id}` cannot tell, since cfdb does not read the {}",
            text::count(files, &format!("{language} file"))
        );
        let remedy = if languages::named(&language).spec().is_read() {
            "add it to `languages` in .cfdb/config.toml"
        } else {
            "store its facts with `cfdb extract --scip` or `--facts`"
        };
        doubts.push(doubt("unread_language", message, remedy));
    }
    let lacking = doubt::lacking_in_index(&question.vetted, now).unwrap_or_else(|error| Some(error.message));
    doubts.extend(lacking.map(|cause| {
        doubt(
            "not_in_index",
            format!("`{id}` cannot tell, since {cause}"),
            "keep the rule to other languages or crates",
        )
    }));
    for symbol in question.vetted.symbols.iter().filter(|symbol| symbol.is_callee && !symbol.is_negated) {
        let place: Place = question.rule.place(symbol.span.clone());
        doubts.extend(
            languages::all().filter_map(|language| language.calls_without_site(&symbol.value)).map(|cause| {
                let message = format!("`{id}` cannot see every call of `{}`: {cause}", symbol.value);
                doubt("no_call_site", message, "ban the uses of its type instead").at(place.clone())
            }),
        );
    }
    doubts
}
