//! Values that are compared with attributes other than `qname`, and that select nothing.

use std::collections::BTreeSet;

use cfdb_core::{Label, Layer, Place, Result, key, schema, suggest};
use cfdb_store::{Filter, FilterOp, Vetted};

use super::{CANDIDATES, did_you_mean, slip};
use crate::ask::rule::Rule;
use crate::report::{Diagnostic, Severity};
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, last_segment};

const VISIBILITIES: [&str; 6] = ["pub", "pub(crate)", "pub(super)", "pub(self)", "protected", "private"];

/// Words that people write for a value, and the value. They also write a file's extension for its language.
const SYNONYMS: [(&str, &str); 2] = [("public", "pub"), ("export", "pub")];

pub(super) fn check(snapshot: &Snapshot<'_>, filter: &Filter) -> Result<Option<Diagnostic>> {
    match (filter.label, filter.attribute.as_str()) {
        (_, "language") => language(snapshot, filter),
        (_, "visibility") if !filter.value.starts_with("pub(in") => {
            vocabulary(snapshot, filter, Label::ITEM, &VISIBILITIES)
        }
        (_, "resolver") => {
            let resolvers = languages::specs().flat_map(|spec| spec.resolvers).copied();
            vocabulary(snapshot, filter, Label::CALL_SITE, &Vec::from_iter(resolvers))
        }
        (Some(label @ (Label::ITEM | Label::REFERENCE | Label::FIELD | Label::VARIANT)), "name")
        | (Some(label), "callee_name") => name(snapshot, filter, label),
        _ => selects_nothing(snapshot, filter),
    }
}

/// The languages that a query asks about, of which the workspace has files that cfdb does not read.
pub(crate) fn unread_languages(snapshot: &Snapshot<'_>, vetted: &Vetted) -> Vec<(String, usize)> {
    let asked = vetted.filters.iter().filter(|filter| filter.attribute == "language" && !filter.is_negated);
    let is_asked = |(name, _): &(String, usize)| asked.clone().any(|filter| filter.matches(name));
    snapshot.other_languages().into_iter().filter(is_asked).collect()
}

/// Says so if a query reads what stored facts are too old to have.
pub(super) fn newer_than_facts(snapshot: &Snapshot<'_>, rule: &Rule, vetted: &Vetted) -> Option<Diagnostic> {
    if snapshot.manifest.schema != (1, 0) {
        return None;
    }
    // A node that is returned whole needs every attribute, and shows those that it has.
    let is_read = |label: &Label, name: &str| {
        let read = vetted.needs.nodes.get(label).filter(|read| read.contains(name));
        let is_whole = |read: &&BTreeSet<String>| {
            let own = schema::table()
                .node(*label)
                .into_iter()
                .flat_map(|it| it.attributes.iter().filter(|a| a.layer == it.layer));
            own.into_iter().all(|attribute| read.contains(attribute.name))
        };
        read.is_some_and(|read| !is_whole(&read) || rule.text.contains(&format!(".{name}")))
    };
    let added =
        schema::ADDED_IN_1_1.iter().flat_map(|(label, names)| names.iter().map(move |name| (label, name)));
    let attribute =
        added.filter(|(label, name)| is_read(label, name)).map(|(label, name)| format!("`{label}.{name}`"));
    let is_implicit =
        |it: &&Filter| !it.is_negated && (it.attribute.as_str(), it.value.as_str()) == ("kind", "implicit");
    let of_routes = ["GUARDED_BY", "REQUESTS", ":Request", ".is_page"].into_iter();
    let of_routes =
        of_routes.filter(|name| vetted.needs.layers().contains(&Layer::Entries) && rule.text.contains(name));
    let lacking = attribute
        .chain(of_routes.map(|name| format!("`{}`", name.trim_start_matches([':', '.']))))
        .chain(vetted.filters.iter().filter(is_implicit).map(|_| "implicit calls".to_owned()))
        .next()?;
    let problem = Diagnostic::new(
        Severity::Error,
        "older_schema",
        format!("these facts are of schema 1.0, which lacks {lacking}"),
    );
    Some(problem.at(Place::new(&rule.file, 0, 0)).with_help("write the keyspace again with `cfdb extract`"))
}

fn language(snapshot: &Snapshot<'_>, filter: &Filter) -> Result<Option<Diagnostic>> {
    let mut present = BTreeSet::from_iter(snapshot.other_languages().into_keys());
    for label in [Label::FILE, Label::GAP, Label::CRATE, Label::ITEM] {
        present.extend(snapshot.nodes(label)?.nodes.iter().map(|node| node.get(key::LANGUAGE).to_owned()));
        if present.iter().any(|name| filter.matches(name)) {
            return Ok(None);
        }
    }
    let read = || languages::all().flat_map(|language| language.spec().names).copied();
    // A rule for several languages may name one that this workspace lacks.
    if read().any(|name| filter.matches(name)) {
        return Ok(None);
    }
    let nearest = meant(&filter.value, read().chain(present.iter().map(String::as_str)));
    Ok(Some(match nearest {
        Some(_) => did_you_mean(
            Severity::Error,
            "unknown_value",
            format!("`language` is never `{}`", filter.value),
            nearest,
        ),
        None => Diagnostic::new(
            Severity::Warning,
            "empty_filter",
            format!("`{}` matches no language here", filter.value),
        ),
    }))
}

/// For an attribute that cfdb's extractors give one of a few values, and that others are free in.
fn vocabulary(
    snapshot: &Snapshot<'_>,
    filter: &Filter,
    label: Label,
    own: &[&str],
) -> Result<Option<Diagnostic>> {
    if own.iter().chain(&[""]).any(|value| filter.matches(value)) {
        return Ok(None);
    }
    let nodes = snapshot.nodes(filter.label.unwrap_or(label))?;
    let mut values: BTreeSet<&str> = nodes.nodes.iter().map(|node| node.str(&filter.attribute)).collect();
    if values.iter().any(|value| filter.matches(value)) {
        return Ok(None);
    }
    values.extend(own);
    values.remove("");
    let help = match meant(&filter.value, values.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("it is one of {}", Vec::from_iter(values).join(", ")),
    };
    let severity = if filter.is_negated { Severity::Warning } else { Severity::Error };
    let message = format!("`{}` is never `{}`", filter.attribute, filter.value);
    Ok(Some(Diagnostic::new(severity, "unknown_value", message).with_help(help)))
}

fn meant<'a>(word: &str, values: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let synonym = SYNONYMS
        .iter()
        .chain(languages::specs().flat_map(|spec| spec.extensions))
        .find(|(synonym, _)| synonym.eq_ignore_ascii_case(word));
    synonym.map(|(_, value)| *value).or_else(|| suggest::closest(word, values))
}

/// A name is one segment. Any such name may be unused, unless it is a slip for one that is called.
fn name(snapshot: &Snapshot<'_>, filter: &Filter, label: Label) -> Result<Option<Diagnostic>> {
    let value = filter.value.as_str();
    let is_path = match filter.op {
        FilterOp::Equals => value.contains([':', '.', '!', '(']),
        _ => value.contains("::"),
    };
    let is_callee = filter.op == FilterOp::Equals && (filter.is_callee || filter.attribute == "callee_name");
    if filter.is_negated || !is_path && !is_callee {
        return Ok(None);
    }
    let nodes = snapshot.nodes(label)?;
    let names = || nodes.nodes.iter().map(|node| node.str(&filter.attribute));
    if names().any(|name| filter.matches(name)) {
        return Ok(None);
    }
    if !is_path {
        let message = format!("nothing here is named `{value}`");
        return Ok(slip::meant(value, names())
            .map(|near| did_you_mean(Severity::Warning, "unknown_symbol", message, Some(near))));
    }
    let name = last_segment(value.trim_end_matches(['!', '(', ')']));
    let help = format!("write `{name}`, or compare the whole path with a callee's `qname`");
    // The name of a test or of a quoted key may hold a dot.
    let severity = if value.contains("::") || is_callee { Severity::Error } else { Severity::Warning };
    let message = format!("`{}` is one segment of a path, so it is never `{value}`", filter.attribute);
    Ok(Some(Diagnostic::new(severity, "unknown_value", message).with_help(help)))
}

fn selects_nothing(snapshot: &Snapshot<'_>, filter: &Filter) -> Result<Option<Diagnostic>> {
    let (what, sources): (&str, &[(Label, &str)]) = match (filter.label, filter.attribute.as_str()) {
        (_, "crate") | (Some(Label::CRATE), "name") => {
            ("crate", &[(Label::CRATE, "name"), (Label::ITEM, "crate"), (Label::GAP, "crate")])
        }
        (_, "file") | (Some(Label::FILE), "path") => {
            ("file", &[(Label::FILE, "path"), (Label::CRATE, "file"), (Label::GAP, "file")])
        }
        (Some(Label::CONCEPT), "name") => ("concept", &[(Label::CONCEPT, "name")]),
        (_, "bounded_context") | (Some(Label::CONTEXT), "name") => ("context", &[(Label::CONTEXT, "name")]),
        (_, "module_qpath") => (
            "module",
            &[(Label::MODULE, "qname"), (Label::ITEM, "module_qpath"), (Label::GAP, "module_qpath")],
        ),
        _ => return Ok(None),
    };
    let mut values = BTreeSet::new();
    for (label, attribute) in sources {
        for node in &snapshot.nodes(*label)?.nodes {
            let value = node.str(attribute);
            if !values.contains(value) {
                if filter.matches(value) {
                    return Ok(None);
                }
                values.insert(value.to_owned());
            }
        }
    }
    let crates = snapshot.nodes(Label::CRATE)?;
    let own: Vec<&str> =
        crates.nodes.iter().filter(|c| !c.get(key::IS_EXTERN)).map(|c| c.get(key::NAME)).collect();
    let mut help = suggest::did_you_mean(&filter.value, values.iter().map(String::as_str));
    if help.is_empty() && what == "crate" {
        let more = if own.len() > CANDIDATES { ", …" } else { "" };
        help = format!("the workspace's crates are {}{more}", own[..own.len().min(CANDIDATES)].join(", "));
    }
    let problem =
        Diagnostic::new(Severity::Warning, "empty_filter", format!("`{}` matches no {what}", filter.value));
    Ok(Some(problem.with_help(help)))
}
