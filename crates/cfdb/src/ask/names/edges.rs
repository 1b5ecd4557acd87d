//! Names that are right, in a pattern that what they name can never match.

use std::collections::BTreeSet;

use cfdb_core::paths::Lookup;
use cfdb_core::schema::ItemKind;
use cfdb_core::store::FactSource;
use cfdb_core::{EdgeLabel, Label, Layer, Result, key};
use cfdb_store::outline::{Pattern, Step, Variable};
use cfdb_store::{Symbol, Vetted};

use super::known::Names;
use crate::report::{Diagnostic, Severity};
use crate::snapshot::Snapshot;
use crate::workspace::languages;

/// What a symbol names.
struct Named {
    label: Label,
    kind: String,
    language: String,
    is_extern: bool,
}

/// Says so if no place of a symbol in the query can match what it names.
pub(super) fn never_joined(
    snapshot: &Snapshot<'_>,
    vetted: &Vetted,
    symbol: &Symbol,
) -> Result<Option<Diagnostic>> {
    let Some(help) = obstacle(snapshot, vetted, &symbol.value)? else { return Ok(None) };
    // In a list of names, the others still do their work.
    let mut severity = Severity::Error;
    for (pattern, variable) in places(vetted, &symbol.value) {
        for other in pattern.tests(variable, "qname").into_iter().filter(|test| test.value != symbol.value) {
            if obstacle(snapshot, vetted, &other.value)?.is_none() {
                severity = Severity::Warning;
            }
        }
    }
    // A list for several languages may hold a name that is right in another, as C++'s `std::time` is.
    if severity == Severity::Warning && is_for_another_language(snapshot, &symbol.value)? {
        return Ok(None);
    }
    let message = format!("`{}` can never match here", symbol.value);
    Ok(Some(Diagnostic::new(severity, "never_matches", message).with_help(help)))
}

pub(super) fn ignores_implementations(
    snapshot: &Snapshot<'_>,
    vetted: &Vetted,
    symbol: &Symbol,
) -> Result<Option<Diagnostic>> {
    if !symbol.is_callee || vetted.needs.edges.iter().any(|edge| edge.0 == EdgeLabel::DISPATCHES_TO) {
        return Ok(None);
    }
    let qname = &symbol.value;
    let named = snapshot.ids_where(Label::ITEM, key::QNAME, &|other| other == qname)?;
    let dispatch = snapshot.layer(Layer::Base)?.edges(EdgeLabel::DISPATCHES_TO, Some(&named), None);
    let count = BTreeSet::from_iter(dispatch).len();
    let message = format!(
        "`{qname}` is a trait's or interface's method, and calls that bind to its {} do not match",
        crate::report::text::count(count, "implementation")
    );
    let help =
        format!("take them in with `-[:CALLS]->(:Item)<-[:DISPATCHES_TO*0..1]-(:Item {{qname: '{qname}'}})`");
    Ok((count > 0).then(|| Diagnostic::new(Severity::Warning, "trait_method", message).with_help(help)))
}

pub(super) fn is_operator(symbol: &Symbol) -> Option<Diagnostic> {
    let qname = &symbol.value;
    let is_operator =
        |it: &dyn languages::Language| it.is_operator(qname) && it.calls_without_site(qname).is_none();
    (symbol.is_callee && languages::all().any(is_operator)).then(|| {
        let message = format!("where the language calls `{qname}` by itself, there may be no site");
        Diagnostic::new(Severity::Warning, "no_call_site", message)
            .with_help("an operator has one on a known type that is not primitive; a conversion, formatting or a loop only for an impl in the workspace")
    })
}

/// Whether the standard of a language defines it, and what it names here is of another.
fn is_for_another_language(snapshot: &Snapshot<'_>, qname: &str) -> Result<bool> {
    let named = [in_facts(snapshot, qname)?, in_index(snapshot, qname)?].into_iter().flatten();
    let families = BTreeSet::from_iter(named.map(|it| languages::named(&it.language).spec().family()));
    Ok(languages::all().any(|it| !families.contains(it.spec().family()) && it.is_standard(qname)))
}

fn places<'a>(vetted: &'a Vetted, qname: &'a str) -> impl Iterator<Item = (&'a Pattern, Variable)> {
    let all =
        vetted.outline.patterns.iter().flat_map(|pattern| pattern.nodes.keys().map(move |&it| (pattern, it)));
    all.filter(move |(pattern, variable)| {
        pattern.tests(*variable, "qname").iter().any(|test| test.value == qname)
    })
}

/// Why nothing that has the qname can stand at any of its places.
fn obstacle(snapshot: &Snapshot<'_>, vetted: &Vetted, qname: &str) -> Result<Option<String>> {
    let mut named = in_facts(snapshot, qname)?;
    // An index is costly to read, and can only add what else has the name.
    if !named.is_empty() && common_obstacle(vetted, qname, &named).is_none() {
        return Ok(None);
    }
    named.extend(in_index(snapshot, qname)?);
    Ok(common_obstacle(vetted, qname, &named))
}

fn common_obstacle(vetted: &Vetted, qname: &str, named: &[Named]) -> Option<String> {
    let each = places(vetted, qname).flat_map(|(pattern, variable)| {
        named.iter().map(move |named| {
            if !pattern.nodes[&variable].contains(&named.label) {
                return Some(named.other_label(qname));
            }
            pattern.steps.iter().filter(|step| step.min_hops != Some(0) && !step.is_undirected).find_map(
                |step| {
                    let as_end = (step.to == variable).then(|| named.never_ends(step));
                    as_end
                        .flatten()
                        .or_else(|| named.never_starts(step, qname).filter(|_| step.from == variable))
                },
            )
        })
    });
    each.collect::<Option<Vec<String>>>()?.into_iter().next()
}

fn in_facts(snapshot: &Snapshot<'_>, qname: &str) -> Result<Vec<Named>> {
    let nodes = Names::with_qname(snapshot, qname)?;
    let nodes = nodes.iter().map(|node| Named {
        label: node.label,
        kind: node.get(key::KIND).to_owned(),
        language: node.get(key::LANGUAGE).to_owned(),
        is_extern: node.get(key::IS_EXTERN),
    });
    Ok(nodes.collect())
}

fn in_index(snapshot: &Snapshot<'_>, qname: &str) -> Result<Vec<Named>> {
    let mut named = Vec::new();
    let index = snapshot.path_index(super::root(qname))?;
    if let Some(Lookup::Found(entries)) = index.as_ref().map(|index| index.lookup(qname)) {
        let is_extern = snapshot.named(Label::MODULE, super::root(qname))?.is_empty();
        let family = super::indexed_languages().next().map_or("", |spec| spec.family());
        named.extend(entries.into_iter().map(|entry| {
            Named {
                label: [Label::MODULE, Label::VARIANT]
                    .into_iter()
                    .find(|it| it.as_str() == entry.kind)
                    .unwrap_or(Label::ITEM),
                kind: entry.kind.clone(),
                language: family.to_owned(),
                is_extern,
            }
        }));
    }
    Ok(named)
}

impl Named {
    fn other_label(&self, qname: &str) -> String {
        match self.label {
            Label::MODULE => format!("it is a module; for what is in it, write `module_qpath = '{qname}'`"),
            Label::ITEM => "it is an `Item`".to_owned(),
            label => format!("it is a `{label}`, whose uses are `(:Reference)-[:REFERS_TO]->(:{label})`"),
        }
    }

    fn never_ends(&self, step: &Step) -> Option<String> {
        let (language, kind) = (languages::named(&self.language), self.kind.as_str());
        // What an item is that is known only from its uses, another use may change.
        if self.label != Label::ITEM || self.is_extern && !language.spec().reads_dependencies {
            return None;
        }
        let known = ItemKind::parse(kind);
        let is_reference = |pair: &(EdgeLabel, Label, Label)| {
            pair.0 == EdgeLabel::USES || (pair.0, pair.1) == (EdgeLabel::REFERS_TO, Label::REFERENCE)
        };
        if step.pairs.iter().all(|pair| pair.0 == EdgeLabel::CALLS)
            && known.is_some_and(|it| !language.is_callable(it))
        {
            Some(format!(
                "it is of kind `{kind}`, which is never called; name its functions, or follow `USES` or `REFERS_TO`"
            ))
        } else if step.pairs.iter().all(is_reference) && known.is_some_and(|it| !language.is_referred_to(it))
        {
            Some("each use of a function is a call site, also as a value; follow `CALLS`".to_owned())
        } else {
            None
        }
    }

    fn never_starts(&self, step: &Step, qname: &str) -> Option<String> {
        let is_member = |label| [EdgeLabel::HAS_METHOD, EdgeLabel::HAS_FIELD].contains(&label);
        let separator = languages::named(&self.language).spec().notation.separator();
        let is_read = languages::named(&self.language).spec().is_read();
        (self.is_extern && is_read && step.pairs.iter().all(|pair| is_member(pair.0))).then(|| {
            format!("a dependency's type has no edges to its members; write `qname STARTS WITH '{qname}{separator}'`")
        })
    }
}
