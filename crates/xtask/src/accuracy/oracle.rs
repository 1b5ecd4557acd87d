//! Calls, against a table of where a compiler finds each callee.
//!
//! A row has these cells, with tabs between them: the file and the line of the callee's name; that name; `path`,
//! `method`, or `extern` for a callee outside the corpus; and the file and the line of the declaration's name.
//! A call may have several rows, any of which is right. A row of the kind `unbuilt` names a file that the compiler's
//! build lacks, so that a callee there cannot be judged; if its two lines are not 0, the build lacks only those between.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use anyhow::{Result, bail};

use super::doubts::Doubts;
use super::graph::{Graph, Place, Site};
use super::{Measure, Run};
use crate::shell::output;

/// The least acceptable percentages, for calls into the corpus's own code.
pub struct Targets {
    /// The recall of calls of a name, or of a module's member.
    pub paths: f64,
    pub all: f64,
    pub precision: f64,
}

/// What the table says of the calls of one name on one line.
#[derive(Default)]
struct Call<'t> {
    is_path: bool,
    declarations: BTreeSet<(&'t str, u64)>,
}

pub fn compare(run: &Run, table: &str, targets: &Targets) -> Result<Vec<Measure>> {
    let mut graph = Graph::parse(&output(&mut run.product.command(&["dump"], run.workspace, run.state))?)?;
    graph.sites.retain(|site| site.kind != "fn_ptr");
    let [paths, all, precision, _] = tally(&graph, &Doubts::default(), table, targets)?;
    Ok(vec![paths, all, precision])
}

/// For a table that also has the functions that are used as values. What is missed must be known to be missed.
///
/// `flags` are for `cfdb dump`.
pub fn compare_uses(
    run: &Run,
    table: &str,
    flags: &[&str],
    all: f64,
    precision: f64,
) -> Result<Vec<Measure>> {
    let dump = output(run.product.command(&["dump"], run.workspace, run.state).args(flags))?;
    let targets = Targets { paths: all, all, precision };
    let [_, measures @ ..] = tally(&Graph::parse(&dump)?, &Doubts::parse(&dump)?, table, &targets)?;
    let named =
        |measure: Measure| Measure { name: [&[&*measure.name][..], flags].concat().join(", "), ..measure };
    Ok(measures.map(named).into())
}

fn tally(graph: &Graph, doubts: &Doubts, table: &str, targets: &Targets) -> Result<[Measure; 4]> {
    let mut sites = BTreeMap::<_, Vec<&Site>>::new();
    for site in &graph.sites {
        sites.entry((site.place.file.as_str(), site.place.line, site.name.as_str())).or_default().push(site);
    }
    let mut paths = Measure::new("recall of name and module calls", Some(targets.paths));
    let mut all = Measure::new("recall of all calls", Some(targets.all));
    let mut precision = Measure::new("precision", Some(targets.precision));
    let mut known = Measure::new("calls that are right, unbound or in a gap", Some(100.0));
    let unbuilt = unbuilt(table)?;
    let is_unbuilt = |place: &Place| {
        unbuilt
            .get(place.file.as_str())
            .is_some_and(|all| all.iter().any(|lines| lines.contains(&place.line)))
    };
    for (key, call) in calls(table)? {
        let sites = sites.get(&key).map_or(&[][..], Vec::as_slice);
        let callees = sites.iter().flat_map(|site| &site.callees).map(|&at| &graph.items[at]);
        let callees = callees.filter(|it| !is_unbuilt(&it.place));
        let own: BTreeSet<(&str, u64)> =
            callees.filter(|it| !it.is_extern).map(|it| (it.place.file.as_str(), it.place.line)).collect();
        let bound_to = Vec::from_iter(sites.iter().map(|site| graph.callee_names(site))).join(", ");
        let shown = format!("{}:{} {} -> {bound_to}", key.0, key.1, key.2);
        let is_right = !own.is_disjoint(&call.declarations);

        let recalls = [Some(&mut all), call.is_path.then_some(&mut paths)].into_iter().flatten();
        for recall in recalls.filter(|_| !call.declarations.is_empty()) {
            match sites {
                _ if is_right => recall.hits += 1,
                [] => recall.miss("no site", shown.clone()),
                _ if sites.iter().all(|it| it.callees.is_empty()) => recall.miss("unresolved", shown.clone()),
                _ => recall.miss("bound to something else", shown.clone()),
            }
        }
        match is_right || doubts.cover(key.0, key.1, key.2) {
            _ if call.declarations.is_empty() => {}
            true => known.hits += 1,
            false => known.miss("missed without a doubt", shown.clone()),
        }
        match is_right {
            _ if own.is_empty() => {}
            false => precision.miss("wrong", shown),
            true if own.is_subset(&call.declarations) => precision.hits += 1,
            true => precision.miss("a callee too many", shown),
        }
    }
    Ok([paths, all, precision, known])
}

/// The lines that the compiler's build lacks, by file.
fn unbuilt(table: &str) -> Result<BTreeMap<&str, Vec<RangeInclusive<u64>>>> {
    let mut unbuilt = BTreeMap::<_, Vec<_>>::new();
    for row in table.lines() {
        if let [file, first, _, "unbuilt", _, last] = row.split('\t').collect::<Vec<_>>()[..] {
            let last = if last == "0" { u64::MAX } else { last.parse()? };
            unbuilt.entry(file).or_default().push(first.parse()?..=last);
        }
    }
    Ok(unbuilt)
}

/// By file, line and name.
fn calls(table: &str) -> Result<BTreeMap<(&str, u64, &str), Call<'_>>> {
    let mut calls = BTreeMap::<_, Call<'_>>::new();
    for row in table.lines() {
        let [file, line, name, kind, to_file, to_line] = row.split('\t').collect::<Vec<_>>()[..] else {
            bail!("not a row of six cells: {row}");
        };
        let call = calls.entry((file, line.parse()?, name)).or_default();
        call.is_path |= kind == "path";
        if !matches!(kind, "extern" | "unbuilt") {
            call.declarations.insert((to_file, to_line.parse()?));
        }
    }
    Ok(calls)
}
