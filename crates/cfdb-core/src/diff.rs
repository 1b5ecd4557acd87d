//! How two sets of facts differ.

use std::collections::BTreeSet;

use crate::{Edge, Node, PropValue, schema};

/// An attribute that has another value after than before.
#[derive(Debug, PartialEq)]
pub struct Difference<'a> {
    pub name: &'static str,
    pub before: &'a PropValue,
    pub after: &'a PropValue,
    pub is_positional: bool,
}

/// The attributes in which two versions of a node differ. One that only one of them has, as when
/// their schema versions differ, is no difference.
pub fn attributes<'a>(before: &'a Node, after: &'a Node) -> impl Iterator<Item = Difference<'a>> {
    after.props.iter().filter_map(|(name, new)| {
        let old = before.props.get(name).filter(|old| *old != new)?;
        let attribute = schema::table().node(after.label).and_then(|node| node.attribute(name));
        Some(Difference {
            name,
            before: old,
            after: new,
            is_positional: attribute.is_some_and(|a| a.is_positional),
        })
    })
}

/// The edges of `these` that `those` lacks, in their order.
pub fn missing_edges<'a>(these: &'a [Edge], those: &'a [Edge]) -> impl Iterator<Item = &'a Edge> {
    let those: BTreeSet<&Edge> = those.iter().collect();
    these.iter().filter(move |edge| !those.contains(edge))
}
