//! Which facts an index gives. To read any other is to find nothing, which proves nothing.

use cfdb_core::store::Needs;
use cfdb_core::{EdgeLabel as E, Label as L, Layer, schema};

/// The passes that need no more than an index gives.
const PASSES: [Layer; 6] =
    [Layer::Contexts, Layer::Concepts, Layer::History, Layer::Docs, Layer::Modules, Layer::Project];

/// What every label below has, if the schema gives it that.
const COMMON: &str = "qname name kind file line col crate is_test is_extern language unbound sought expanded_from id label project";

const NODES: [(L, &str); 11] = [
    (L::CRATE, "version checksum"),
    (L::MODULE, "paths"),
    (L::FILE, "path loc checksum links_to resolver"),
    (L::ITEM, "module_qpath start_line end_line loc doc_text paths locals is_constructor implicit_use"),
    (L::FIELD, "doc_text"),
    (L::VARIANT, "doc_text"),
    (L::COMMENT, "text target_line"),
    (L::GAP, "message is_blocking names is_optional end_line module_qpath"),
    (L::CALL_SITE, "callee_name callee_path callee_resolved is_indirect resolver"),
    (L::REFERENCE, ""),
    (L::IMPORT, "alias"),
];

#[rustfmt::skip]
const EDGES: [E; 17] = [
    E::IN_CRATE, E::IN_MODULE, E::IN_FILE, E::HAS_FIELD, E::HAS_VARIANT, E::HAS_METHOD, E::HAS_COMMENT, E::IMPLEMENTS,
    E::SUPERTRAIT, E::DISPATCHES_TO, E::INVOKES_AT, E::CALLS, E::REFERENCES_AT, E::REFERS_TO, E::USES, E::HAS_IMPORT,
    E::IMPORTS,
];

/// The labels, attributes and edges that a query reads, and that no index gives.
pub fn lacking(needs: &Needs) -> Vec<String> {
    let (table, mut found) = (schema::table(), Vec::new());
    for (&label, attributes) in &needs.nodes {
        let Some(node) = table.node(label).filter(|node| !PASSES.contains(&node.layer)) else { continue };
        let Some((_, own)) = NODES.iter().find(|(given, _)| *given == label) else {
            found.push(label.to_string());
            continue;
        };
        let is_given = |name: &&String| {
            COMMON.split(' ').chain(own.split(' ')).any(|given| given == *name)
                // Which module lacks an imported name follows from the import's path.
                || label != L::IMPORT && node.attribute(name).is_none_or(|attribute| PASSES.contains(&attribute.layer))
        };
        found.extend(attributes.iter().filter(|name| !is_given(name)).map(|name| format!("{label}.{name}")));
    }
    for &(label, from, to) in &needs.edges {
        let is_of_pass = table.pair(label, from, to).is_some_and(|pair| PASSES.contains(&pair.layer));
        if !EDGES.contains(&label) && !is_of_pass && !found.contains(&label.to_string()) {
            found.push(label.to_string());
        }
    }
    found
}
