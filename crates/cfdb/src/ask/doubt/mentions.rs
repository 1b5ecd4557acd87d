//! The doubts about an answer that is no verdict, as warnings with places.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use cfdb_core::paths::{Entry, Lookup};
use cfdb_core::{Label, Layer, Node, Place, Result, Warning, key};

use super::packages::Packages;
use super::region::Region;
use super::unbound::{Use, names_of};
use super::{Case, Cause, Doubt, World, confirm, is_use, search, stand_ins};
use crate::ask::question::Question;
use crate::report::{Table, text};
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, Target};

/// A warning names at most this many places, and this many targets.
const SHOWN_PLACES: usize = 10;
const SHOWN_TARGETS: usize = 3;

/// What could be missing from an answer, or wrongly in it.
///
/// A question about named symbols, or one that lists what nothing uses, is held against the unknowns that spell
/// those names, which is quick. Any other that has no rows is tried on the worst case, as a rule is.
pub(crate) fn of_answer(
    question: &Question,
    answer: &Table,
    snapshot: &Snapshot<'_>,
    timeout: Option<Duration>,
) -> Result<Vec<Warning>> {
    let (vetted, layers) = (&question.vetted, question.layers_in(snapshot));
    let named = vetted.symbols.iter().filter(|symbol| !symbol.is_negated).map(|symbol| symbol.value.as_str());
    let mut qnames: BTreeSet<&str> = named.collect();
    if qnames.is_empty() && answer.rows.is_empty() && !layers.contains(&Layer::Change) {
        let world = World::read(snapshot, &[vetted], &layers)?;
        let case = Case { question, answer, suspicion: search(&world, vetted, &question.roots(snapshot))? };
        return Ok(summarize(&confirm(&[case], snapshot, timeout)?.concat()));
    }
    let lists_unused =
        vetted.outline.tested_edges.iter().any(|it| is_use(*it)) || layers.contains(&Layer::Reachability);
    if !lists_unused && !vetted.needs.edges.iter().any(|edge| is_use(edge.0)) {
        return Ok(Vec::new());
    }
    let mut warnings = Vec::new();
    let mut subjects = Vec::new();
    for qname in &qnames {
        subjects.extend(named_by(qname, snapshot)?);
        let causes = languages::all().filter_map(|language| language.calls_without_site(qname));
        warnings.extend(causes.map(|cause| {
            Warning::new("no_call_site", format!("not every call of `{qname}` has a site: {cause}"))
        }));
    }
    if qnames.is_empty() && lists_unused {
        qnames.extend(answer.rows.iter().filter_map(|row| row.values().find_map(|value| value.as_str())));
        let items = snapshot.nodes(Label::ITEM)?;
        subjects.extend(items.nodes.iter().filter(|item| qnames.contains(item.get(key::QNAME))).cloned());
    }
    if !subjects.is_empty() {
        warnings.extend(summarize(&spelling(&subjects, snapshot, layers.contains(&Layer::References))?));
    }
    Ok(warnings)
}

/// One warning for each kind of doubt.
fn summarize(doubts: &[Doubt]) -> Vec<Warning> {
    let mut groups = BTreeMap::<_, (BTreeSet<&Place>, BTreeSet<&str>)>::new();
    for doubt in doubts {
        let (code, noun) = match doubt.cause {
            Cause::UnboundCall | Cause::UnknownReceiver => ("unresolved_call", "unresolved call"),
            Cause::UnboundName => ("unresolved_name", "unresolved name"),
            Cause::UnreadDeclaration => ("unread_declaration", "use"),
            Cause::Unread(_) => ("unread_code", "unread place"),
            Cause::Generated(_) => ("generated_code", "generated file"),
        };
        let (places, targets) = groups.entry((code, noun)).or_default();
        places.insert(&doubt.place);
        targets.extend((!doubt.target.is_empty()).then_some(doubt.target.as_str()));
    }
    let warnings = groups.into_iter().map(|((code, noun), (places, targets))| {
        let quoted = text::some_of(targets.iter().map(|target| format!("`{target}`")), SHOWN_TARGETS);
        let claim = match code {
            _ if targets.is_empty() => "could give rows".to_owned(),
            "unread_code" | "generated_code" => format!("could use {quoted}"),
            _ => format!("could be {quoted} too"),
        };
        let shown = text::some_of(places.iter().map(ToString::to_string), SHOWN_PLACES);
        Warning::new(code, format!("{} {claim}: {shown}", text::count(places.len(), noun)))
    });
    warnings.collect()
}

/// The nodes with a qname, or else stand-ins for what a dependency has under it.
fn named_by(qname: &str, snapshot: &Snapshot<'_>) -> Result<Vec<Node>> {
    for label in [Label::ITEM, Label::FIELD, Label::VARIANT, Label::MODULE] {
        let nodes = snapshot.named(label, qname)?;
        if !nodes.is_empty() {
            return Ok(nodes);
        }
    }
    let spelt =
        languages::all().find_map(|it| Some((it, it.root_of(qname).filter(|_| qname.contains(':'))?)));
    let (family, root) = spelt.map_or(("", ""), |(language, root)| (language.spec().family(), root));
    let index = snapshot.path_index(root)?;
    let entries = match index.as_ref().map_or(Lookup::Unknown, |index| index.lookup(qname)) {
        Lookup::Found(entries) => entries.into_iter().cloned().collect(),
        Lookup::Missing { .. } => Vec::new(),
        Lookup::Unknown => vec![Entry { qname: qname.to_owned(), ..Entry::default() }],
    };
    Ok(entries.iter().map(|entry| stand_ins::outside(family, "", entry)).collect())
}

/// The unbound uses and the gaps that could use one of the subjects.
fn spelling(subjects: &[Node], snapshot: &Snapshot<'_>, has_references: bool) -> Result<Vec<Doubt>> {
    let packages = Packages::read(snapshot)?;
    let mut by_name = BTreeMap::<&str, Vec<Target<'_>>>::new();
    let mut defaults = Vec::new();
    for node in subjects {
        let target = Target {
            node,
            may_escape: languages::qualifier(node.get(key::QNAME)) != node.get(key::MODULE_QPATH),
        };
        defaults.extend(names_of(node).contains(&"default").then_some(target));
        let names = names_of(node).into_iter().filter(|name| *name != "default");
        names.for_each(|name| by_name.entry(name).or_default().push(target));
    }
    let labels: &[Label] = if has_references {
        &[Label::CALL_SITE, Label::REFERENCE, Label::IMPORT]
    } else {
        &[Label::CALL_SITE]
    };
    let mut doubts = Vec::new();
    for used in Use::read(snapshot, &packages, labels, Some(&|name| by_name.contains_key(name)))? {
        let targets = by_name[used.name()].iter().filter(|it| !used.roles(it, it.node, &packages).is_empty());
        doubts.extend(
            targets
                .map(|it| Doubt::about(&used.node, Cause::of_unbound(&used.node), it.node.get(key::QNAME))),
        );
    }
    for region in Region::read(snapshot, &packages, has_references)? {
        let spelt = by_name.iter().filter(|(name, _)| region.spells(name));
        let spelt = spelt.flat_map(|(name, targets)| targets.iter().map(move |target| (*name, target)));
        let defaults = defaults
            .iter()
            .flat_map(|it| region.default_imports(it.node).into_iter().map(move |name| (name, it)));
        let spelt = spelt.chain(defaults).filter(|(_, target)| region.could_reach(target, &packages));
        let names: Vec<(&str, &str)> =
            spelt.map(|(name, target)| (name, target.node.get(key::QNAME))).collect();
        if !names.is_empty() {
            doubts.extend(region.doubts(&names, snapshot));
        }
    }
    Ok(doubts)
}
