//! The replies of `enrich` and `scope`.

use cfdb::{EnrichReply, ScopeReply, Table};

use super::printable;
use super::rows::grid;
use crate::args::Format;
use crate::console::Console;

pub fn enrich(reply: &EnrichReply, console: &mut Console) {
    if console.format == Format::Json {
        return console.json(reply);
    }
    let rows = reply
        .passes
        .iter()
        .map(|pass| vec![pass.name.clone(), pass.nodes.to_string(), pass.edges.to_string()]);
    console.print(&grid(&["pass", "nodes", "edges"], rows));
    console.warn(&reply.warnings);
}

pub fn scope(reply: &ScopeReply, console: &mut Console) {
    if console.format == Format::Json {
        return console.json(reply);
    }
    let crates: Vec<String> =
        reply.loc_per_crate.iter().map(|(name, loc)| format!("{name} ({loc} lines)")).collect();
    let dead =
        reply.reachability_map.values().filter(|reach| !reach.reachable_from_entry && !reach.maybe_live);
    console.print(&format!(
        "{}\n{} of its {} items are unreachable\n",
        printable(&format!("Context {}: {}", reply.context, crates.join(", "))),
        dead.count(),
        reply.reachability_map.len()
    ));

    let thresholds = reply.thresholds.iter().map(|threshold| {
        let mark = if reply.thresholds_crossed.contains(&threshold.name) { "crossed" } else { "" };
        vec![threshold.name.clone(), threshold.value.to_string(), mark.to_owned()]
    });
    console.print(&grid(&["threshold", "value", ""], thresholds));

    if reply.findings_by_class.values().all(Vec::is_empty) {
        console.print("No findings\n");
    } else {
        let columns = ["class", "confidence", "subject", "canonical_side"];
        let findings = reply.findings_by_class.values().flatten().map(|finding| {
            let cell = |name: &str| finding.get(name).map(Table::text).unwrap_or_default();
            columns.map(cell).into_iter().chain([format!("{}:{}", cell("file"), cell("line"))]).collect()
        });
        console.print(&grid(&[&columns[..], &["place"]].concat(), findings));
    }
    console.warn(&reply.warnings);
}
