//! Why a rule without rows may still not be a pass.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use cfdb_core::paths::{Entry, Lookup};
use cfdb_core::store::StoreBackend;
use cfdb_core::{EdgeLabel, Id, Label, Layer, Node, Place, Result, Warning};
use cfdb_store::Store;
use serde_json::Value;

use crate::question::Question;
use crate::snapshot::Snapshot;
use crate::{Diagnostic, Severity, Table, joined, names};

/// The warnings of a pass that found little or none of its input, each with the remedy.
const MISSING_INPUTS: [(&str, &str); 3] = [
    ("no_repository", "run it in a git checkout"),
    ("shallow_repository", "run `git fetch --unshallow`"),
    ("no_coverage", "write the lcov file first"),
];

/// An unresolved call that could be a call of something that a rule names.
struct Suspect {
    site: Id,
    place: Place,
    callee: Node,
}

/// The blocking gaps, a pass's missing input, and the unresolved calls that would be findings if they called
/// what they seem to. `answer` is what the rule returned, and `then` the revision whose doubts are not news.
pub(super) fn find(
    question: &Question,
    answer: &Table,
    now: &Snapshot<'_>,
    then: Option<&Snapshot<'_>>,
    timeout: Option<Duration>,
) -> Result<Vec<Diagnostic>> {
    let gaps = now.manifest.gaps.iter().filter(|gap| gap.is_blocking).map(|gap| {
        let help = "mend that, or accept it with `exclude` in .cfdb/config.toml, a `cfdb:allow` comment there, or --allow-incomplete";
        let message = format!("cannot tell what is here: {}", gap.message);
        Diagnostic::new(Severity::Warning, "incomplete", message).at(gap.place.clone()).with_help(help)
    });
    let mut doubts: Vec<Diagnostic> = gaps.collect();
    let id = &question.rule.id;
    for warning in now.layer_warnings(&question.layers()) {
        doubts.extend(MISSING_INPUTS.iter().filter(|(code, _)| *code == warning.code).map(|(_, remedy)| {
            let message = format!("`{id}` cannot tell, since facts that it reads are missing");
            Diagnostic::new(Severity::Warning, "incomplete", message)
                .with_help(format!("{remedy}, or accept that with --allow-incomplete"))
        }));
    }

    let mut suspects = suspects(question, now)?;
    if let Some(then) = then.filter(|_| !suspects.is_empty()) {
        let old: BTreeSet<Id> = then
            .nodes(Label::CALL_SITE)?
            .nodes
            .iter()
            .filter(|site| !site.flag("callee_resolved"))
            .map(|site| site.id)
            .collect();
        suspects.retain(|suspect| !old.contains(&suspect.site));
    }
    if !suspects.is_empty() {
        suspects = those_that_matter(suspects, question, answer, now, timeout)?;
    }
    doubts.extend(suspects.into_iter().map(|Suspect { place, callee, .. }| {
        let message = format!("`{id}` cannot tell whether this unresolved call is `{}`", callee.str("qname"));
        let help = format!("give the receiver a declared type or run with --hir; or accept it with `// cfdb:allow({id}) reason` or --allow-incomplete");
        Diagnostic::new(Severity::Warning, "unresolved_call", message).at(place).with_help(help)
    }));
    doubts.dedup();
    Ok(doubts)
}

/// Every place that [`find`] could name.
pub(super) fn places(question: &Question, now: &Snapshot<'_>) -> Result<Vec<Place>> {
    let gaps = now.manifest.gaps.iter().filter(|gap| gap.is_blocking).map(|gap| gap.place.clone());
    Ok(gaps.chain(suspects(question, now)?.into_iter().map(|suspect| suspect.place)).collect())
}

/// For a query that is no rule: says if its answer may lack calls that could not be bound.
pub(crate) fn unresolved_warning(question: &Question, now: &Snapshot<'_>) -> Result<Option<Warning>> {
    if !question.vetted.symbols.iter().any(|symbol| symbol.is_callee) {
        return Ok(None);
    }
    let suspects = suspects(question, now)?;
    let places: BTreeSet<&Place> = suspects.iter().map(|suspect| &suspect.place).collect();
    Ok(suspects.first().map(|first| {
        let shown: Vec<String> = places.iter().take(5).map(ToString::to_string).collect();
        let more = if places.len() > shown.len() { ", …" } else { "" };
        let (calls, qname) = (crate::text::count(places.len(), "unresolved call"), first.callee.str("qname"));
        Warning::new("unresolved_call", format!("{calls} could be `{qname}` too: {}{more}", shown.join(", ")))
    }))
}

fn suspects(question: &Question, now: &Snapshot<'_>) -> Result<Vec<Suspect>> {
    let vetted = &question.vetted;
    if !vetted.needs.edges.iter().any(|edge| edge.0 == EdgeLabel::CALLS) {
        return Ok(Vec::new());
    }
    let items = || now.nodes(Label::ITEM);
    let mut callees = Vec::new();
    for symbol in vetted.symbols.iter().filter(|symbol| !symbol.is_negated) {
        let before = callees.len();
        callees.extend(now.nodes_with(Label::ITEM, "qname", &symbol.value, |_| true)?);
        if symbol.via_paths {
            let is_alias = |item: &&Node| {
                item.list("paths").contains(&symbol.value) && item.str("qname") != symbol.value
            };
            callees.extend(items()?.nodes.iter().filter(is_alias).cloned());
        }
        if callees.len() == before {
            callees.extend(unused_callees(&symbol.value, now)?);
        }
    }
    for filter in vetted
        .filters
        .iter()
        .filter(|f| f.is_callee && !f.is_negated && ["qname", "name"].contains(&f.attribute.as_str()))
    {
        callees.extend(
            items()?.nodes.iter().filter(|item| filter.matches(item.str(&filter.attribute))).cloned(),
        );
    }
    let mut by_name = BTreeMap::<&str, Vec<&Node>>::new();
    callees.iter().for_each(|callee| by_name.entry(callee.str("name")).or_default().push(callee));

    let mut found = Vec::new();
    for (name, callees) in by_name {
        let is_open = |site: &Node| !site.flag("callee_resolved") && !site.flag("is_indirect");
        for site in &now.nodes_with(Label::CALL_SITE, "callee_name", name, is_open)? {
            for callee in callees.iter().filter(|callee| could_call(site, callee)) {
                found.push(Suspect { site: site.id, place: joined::place(site), callee: (*callee).clone() });
            }
        }
    }
    found.sort_by(|a, b| a.place.cmp(&b.place));
    Ok(found)
}

/// Stand-ins for a dependency's item that no bound call uses. A crate that is not there has none.
fn unused_callees(qname: &str, now: &Snapshot<'_>) -> Result<Vec<Node>> {
    let root = names::root(qname);
    let stand_in = |entry: &Entry| {
        Node::new(Label::ITEM, Id::of(&["supposed", &entry.qname, &entry.kind]))
            .with("qname", &entry.qname)
            .with("name", names::last(qname))
            .with("crate", root)
            .with("kind", &entry.kind)
            .with("language", "rust")
            .with("is_extern", true)
            .with("has_self", entry.has_self)
            .with("param_count", entry.param_count)
    };
    let index = now.path_index(root)?;
    Ok(match index.as_ref().map(|index| index.lookup(qname)) {
        Some(Lookup::Found(entries)) => entries
            .into_iter()
            .filter(|entry| ["Fn", "Method", "Macro"].contains(&entry.kind.as_str()))
            .map(stand_in)
            .collect(),
        // Nothing is known of it but its name, so it has no `kind`, and any call of that name could be it.
        Some(Lookup::Unknown) => vec![stand_in(&Entry { qname: qname.to_owned(), ..Entry::default() })],
        _ => Vec::new(),
    })
}

/// Whether an item can be called the way that a site is written.
fn could_call(site: &Node, callee: &Node) -> bool {
    let (kind, is_rust) = (callee.str("kind"), callee.str("language") == "rust");
    if is_rust == crate::tree::is_script(site.str("file")) {
        return false;
    }
    let takes = |count: i64| site.int("arg_count") == count;
    match (site.str("kind"), kind) {
        (_, "") => true,
        (written, _) if (written == "macro") != (kind == "Macro") => false,
        ("macro", _) => true,
        // TypeScript calls with any number of arguments, and reaches a function through a dot too.
        (_, "Fn" | "Method" | "Class" | "Const") if !is_rust => true,
        ("method", "Method") => callee.flag("has_self") && takes(callee.int("param_count")),
        ("call", "Fn" | "Method") => takes(callee.int("param_count") + i64::from(callee.flag("has_self"))),
        ("fn_ptr" | "serde_default", "Fn" | "Method") => true,
        _ => false,
    }
}

/// Runs the rule on a graph in which every suspect is bound, so that a call outside the rule's
/// scope, in another crate or in a test, raises no doubt.
fn those_that_matter(
    mut suspects: Vec<Suspect>,
    question: &Question,
    answer: &Table,
    now: &Snapshot<'_>,
    timeout: Option<Duration>,
) -> Result<Vec<Suspect>> {
    let needs = &question.vetted.needs;
    let sites: BTreeSet<Id> = suspects.iter().map(|suspect| suspect.site).collect();
    let invocations = now.edges(Layer::Base, EdgeLabel::INVOKES_AT)?;
    let owners: BTreeMap<Id, Id> = invocations
        .edges
        .iter()
        .filter(|edge| sites.contains(&edge.dst))
        .map(|edge| (edge.dst, edge.src))
        .collect();
    let mut supposed = now.facts(needs)?;
    for Suspect { site, callee, .. } in &suspects {
        supposed.add(callee.clone());
        supposed.add(Node::patch(Label::CALL_SITE, *site).with("callee_resolved", true));
        [Some(site), owners.get(site)]
            .into_iter()
            .flatten()
            .for_each(|from| supposed.link(*from, EdgeLabel::CALLS, callee.id));
    }
    supposed.canonicalize();
    let mut table = question.answer(&Store::load(&[&supposed], needs)?, timeout)?;

    let mut known = BTreeMap::<String, usize>::new();
    answer.rows.iter().for_each(|row| *known.entry(Value::from(row.clone()).to_string()).or_default() += 1);
    table.rows.retain(|row| {
        known
            .get_mut(&Value::from(row.clone()).to_string())
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_none()
    });
    if table.rows.is_empty() {
        return Ok(Vec::new());
    }
    joined::qualify(&mut table, now, needs)?;
    // A row shows its suspect by the site's place, or by the place or qname of the item around it.
    let columns = table.place_columns();
    let lines: BTreeSet<(String, usize)> = table
        .rows
        .iter()
        .filter_map(|row| Table::place(columns.as_ref(), row))
        .map(|place| (place.file, place.line))
        .collect();
    let texts: BTreeSet<&str> =
        table.rows.iter().flat_map(|row| row.values().filter_map(Value::as_str)).collect();
    let items = now.nodes(Label::ITEM)?;
    let items = items.by_id();
    let at_site = |suspect: &Suspect| lines.contains(&(suspect.place.file.clone(), suspect.place.line));
    let at_owner = |suspect: &Suspect| {
        owners.get(&suspect.site).and_then(|owner| items.get(owner)).is_some_and(|owner| {
            let Place { file, line, .. } = joined::place(owner);
            texts.contains(owner.str("qname")) || lines.contains(&(file, line))
        })
    };
    if let Some(shows) = [&at_site as &dyn Fn(&Suspect) -> bool, &at_owner]
        .into_iter()
        .find(|shows| suspects.iter().any(shows))
    {
        suspects.retain(shows);
    }
    Ok(suspects)
}
