//! Calls and exports, against the TypeScript checker.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::Value;

use super::graph::{Graph, Item, Place, Site, text};
use super::{Measure, Run};
use crate::node;
use crate::shell::output;

pub fn measure(run: &Run) -> Result<Vec<Measure>> {
    let ask = || output(node::command("checker.js")?.arg(run.workspace));
    let truth = run.cached("checker", &node::version(), ask)?;
    let truth = truth.lines().map(str::parse).collect::<Result<Vec<Value>, _>>()?;
    let graph = Graph::parse(&output(&mut run.product.command(&["dump"], run.workspace, run.state))?)?;
    let of_kind = |fact: &'static str| truth.iter().filter(move |row| row["fact"] == fact);

    let mut functions = Measure::new("recall of calls to non-local functions and classes", Some(98.0));
    let mut all = Measure::new("recall of all non-local calls", Some(80.0));
    let mut precision = Measure::new("precision", Some(99.0));
    let mut places = BTreeSet::new();
    for call in of_kind("call") {
        let place = Place::of(&call["file"], &call["line"], &call["col"]);
        let (kind, shown) = (text(&call["kind"]), format!("{place} {}", text(&call["text"])));
        let site = graph.sites_between(&place, &place).iter().find(|site| is_named_call(site));
        let callees: Vec<&Item> =
            site.iter().flat_map(|site| &site.callees).map(|&at| &graph.items[at]).collect();
        let right = callees.iter().filter(|callee| is_among(callee, &call["targets"])).count();
        let bound_to =
            site.map(|site| format!("{shown} -> {}", graph.callee_names(site))).unwrap_or_default();
        let miss = match site {
            _ if right > 0 => None,
            None => Some(("no site", &shown)),
            Some(_) if callees.is_empty() => Some(("unresolved", &shown)),
            Some(_) => Some(("bound to something else", &bound_to)),
        };
        let recalls =
            [(&mut functions, kind == "function"), (&mut all, kind == "function" || kind == "member")];
        for (recall, _) in recalls.into_iter().filter(|(_, counts)| *counts) {
            match miss {
                None => recall.hits += 1,
                Some((cause, what)) => recall.miss(format!("{kind}: {cause}"), what.clone()),
            }
        }
        // With its dependencies missing, the checker takes some receivers for `any`, and has no opinion.
        let own = callees.iter().filter(|callee| !callee.is_extern).count();
        if kind != "unknown" && (own > 0 || (kind == "function" || kind == "member") && !callees.is_empty()) {
            match (right, own) {
                (0, _) => precision.miss(format!("{kind}: wrong"), bound_to),
                _ if right < own => precision.miss(format!("{kind}: a callee too many"), bound_to),
                _ => precision.hits += 1,
            }
        }
        places.insert(place);
    }
    let is_invented = |site: &&Site| {
        is_named_call(site) && site.place.file.contains(".ts") && !places.contains(&site.place)
    };
    for site in graph.sites.iter().filter(is_invented) {
        precision.miss("no such call", format!("{} {}", site.place, site.name));
    }
    Ok(vec![functions, all, precision, exports(of_kind("export"), &graph)])
}

/// Each export must lead, by its qname or another of its paths, to an item at its declaration.
fn exports<'a>(truth: impl Iterator<Item = &'a Value>, graph: &Graph) -> Measure {
    let mut by_name = BTreeMap::<&str, Vec<&Item>>::new();
    for item in &graph.items {
        item.paths.iter().chain([&item.qname]).for_each(|name| by_name.entry(name).or_default().push(item));
    }
    let mut measure = Measure::new("exports", Some(100.0));
    for export in truth {
        let qname = text(&export["qname"]);
        match by_name.get(qname.as_str()) {
            Some(items) if items.iter().any(|item| is_among(item, &export["targets"])) => measure.hits += 1,
            Some(_) => measure.miss("elsewhere", qname),
            None => measure.miss("lost", qname),
        }
    }
    measure
}

fn is_named_call(site: &Site) -> bool {
    site.kind != "fn_ptr" && !site.name.is_empty() && site.name != "this"
}

fn is_among(item: &Item, places: &Value) -> bool {
    let mut places = places.as_array().into_iter().flatten();
    places.any(|place| place["file"] == item.place.file.as_str() && place["line"] == item.place.line)
}
