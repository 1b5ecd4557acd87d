//! Judges a pattern's conditions on one of its nodes, of which not all may be known.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel, Node, PropValue, key};
use cfdb_store::FilterOp;
use cfdb_store::outline::{Condition, Known, Outline, Pattern, Variable};

use super::World;

/// The attributes by which a rule says which code it covers.
const SCOPE: [&str; 5] = ["crate", "file", "module_qpath", "language", "bounded_context"];

/// Whether each part of a query is limited to code that the workspace does not have.
pub(crate) fn has_empty_scope(outline: &Outline, world: &World<'_>) -> bool {
    let is_empty = |pattern: &Pattern, variable: Variable| {
        let labels = &pattern.nodes[&variable];
        let is_target = pattern.steps.iter().any(|step| step.to == variable && super::follows_uses(step));
        let is_in_scope = |node: &Node| {
            let is_container = [cfdb_core::Label::CRATE, cfdb_core::Label::FILE].contains(&node.label);
            let is_scope =
                |name: &str| SCOPE.contains(&name) || is_container && ["name", "path"].contains(&name);
            admits(pattern, variable, &|name| {
                if is_scope(name) { world.knows(node, name) } else { Known::Nothing }
            })
        };
        // A file without a call is in the scope of a rule about calls all the same.
        let holders = [cfdb_core::Label::ITEM, cfdb_core::Label::MODULE];
        let holders = holders.into_iter().filter(|_| labels.iter().any(|it| super::region::is_in_code(*it)));
        let mut tables = labels.iter().copied().chain(holders);
        let has_own_in_scope =
            |label| world.any_node(label, |node| !node.get(key::IS_EXTERN) && is_in_scope(node));
        let is_dependency =
            pattern.steps.iter().any(|step| step.to == variable && step.has(EdgeLabel::DEPENDS_ON));
        let could_be_unread = || {
            world.regions.iter().any(|region| {
                labels.iter().filter(|label| region.could_hold(**label)).any(|&label| {
                    let know = |name: &str| {
                        if SCOPE.contains(&name) { region.knows(label, name) } else { Known::Nothing }
                    };
                    admits(pattern, variable, &know)
                })
            })
        };
        !is_target && !is_dependency && !tables.any(has_own_in_scope) && !could_be_unread()
    };
    let mut required = outline.patterns.iter().filter(|pattern| !pattern.is_optional).peekable();
    required.peek().is_some() && required.all(|pattern| pattern.nodes.keys().any(|&it| is_empty(pattern, it)))
}

/// The only qnames that a variable can have, if the conditions list them.
pub(super) fn listed_qnames(pattern: &Pattern, variable: Variable) -> Option<BTreeSet<&str>> {
    fn of(condition: &Condition, variable: Variable) -> Option<Vec<&str>> {
        match condition {
            Condition::All(parts) => parts.iter().find_map(|part| of(part, variable)),
            Condition::Any(parts) => {
                Some(parts.iter().map(|part| of(part, variable)).collect::<Option<Vec<_>>>()?.concat())
            }
            Condition::Text(subject, attribute, test) => {
                let is_listed = *subject == variable && attribute == "qname" && test.op == FilterOp::Equals;
                is_listed.then(|| vec![test.value.as_str()])
            }
            _ => None,
        }
    }
    pattern.conditions.iter().find_map(|condition| of(condition, variable)).map(BTreeSet::from_iter)
}

/// The strings that may be qnames, in conditions that the outline has only in part.
pub(super) fn unread_paths(pattern: &Pattern) -> impl Iterator<Item = &String> {
    let is_path = |text: &&String| text.contains([':', '.']) && text.ends_with(char::is_alphanumeric);
    pattern.unread_strings.iter().filter(is_path)
}

pub(super) fn of_node<'a>(node: &'a Node, attribute: &str) -> Known<'a> {
    match node.props.get(attribute) {
        Some(PropValue::Str(text)) => Known::Text(text),
        Some(PropValue::Bool(flag)) => Known::Flag(*flag),
        Some(PropValue::List(list)) => Known::List(list),
        _ if attribute == "label" => Known::Text(node.label.as_str()),
        _ => Known::Nothing,
    }
}

/// Whether a node of which this is known could be the variable, whatever the other nodes are.
pub(super) fn admits<'a>(pattern: &Pattern, variable: Variable, know: &dyn Fn(&str) -> Known<'a>) -> bool {
    pattern.admits(&|other, attribute| {
        own_attribute(pattern, variable, other, attribute).map_or(Known::Nothing, know)
    })
}

/// How a node fares in each test. Two that fare alike are the same to the outline.
pub(super) fn truths(pattern: &Pattern, variable: Variable, node: &Node) -> Vec<Option<bool>> {
    pattern.truths(&|other, attribute| {
        own_attribute(pattern, variable, other, attribute).map_or(Known::Nothing, |name| of_node(node, name))
    })
}

/// The attribute of `variable` that an attribute of `other` is: of itself, or of the package that it is in.
fn own_attribute<'a>(
    pattern: &Pattern,
    variable: Variable,
    other: Variable,
    attribute: &'a str,
) -> Option<&'a str> {
    let is_its_package = || {
        let mut steps = pattern.steps.iter().filter(|step| step.from == variable && step.to == other);
        steps.any(|step| {
            step.min_hops.is_none() && step.pairs.iter().all(|pair| pair.0 == EdgeLabel::IN_CRATE)
        })
    };
    match attribute {
        _ if other == variable => Some(attribute),
        "name" if is_its_package() => Some("crate"),
        "is_extern" if is_its_package() => Some(attribute),
        _ => None,
    }
}

pub(super) fn admits_node(pattern: &Pattern, variable: Variable, node: &Node) -> bool {
    admits(pattern, variable, &|attribute| of_node(node, attribute))
}

/// The variables that stand for something used: the ends of use edges, and those that a path of no edges joins to one.
pub(super) fn targets(pattern: &Pattern) -> Vec<Variable> {
    let uses = pattern.steps.iter().filter(|step| super::follows_uses(step));
    let ends = uses.flat_map(|step| [Some(step.to), step.is_undirected.then_some(step.from)]);
    let mut found: Vec<Variable> = ends.flatten().collect();
    for step in pattern.steps.iter().filter(|step| step.min_hops == Some(0)) {
        if found.contains(&step.from) || found.contains(&step.to) {
            found.extend([step.from, step.to]);
        }
    }
    found.sort();
    found.dedup();
    found
}
