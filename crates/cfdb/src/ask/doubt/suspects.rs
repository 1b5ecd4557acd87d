//! Joins each unbound use to the targets of a pattern that it could be of.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Edge, EdgeLabel as E, Id, Label, Node, key};
use cfdb_store::outline::Step;
use rustc_hash::FxHashMap;

use super::candidates::{Candidate, Candidates};
use super::unbound::Use;
use super::words::column_of;
use super::{Cause, TYPE_EDGES, World};
use crate::workspace::languages;

/// A use is joined to at most this many stand-ins of which only the name is known, and that are alike.
const MOST_ALIKE: usize = 2;

/// A use, and the edges that it would make as a use of the target.
pub(super) struct Suspect<'a> {
    pub source: &'a Node,
    pub owner: Option<&'a Node>,
    pub target: &'a Node,
    pub cause: Cause,
    /// The use under another label: a property that is read may be a function, and a call may build a struct.
    pub recast: Option<Node>,
    pub edges: Vec<Edge>,
}

pub(super) fn find<'a>(world: &'a World<'_>, step: &Step, candidates: &Candidates<'a>) -> Vec<Suspect<'a>> {
    let declarations = Declarations::new(world, step);
    let mut found = Vec::new();
    for used in &world.uses {
        let mut joined = BTreeMap::<Id, usize>::new();
        for candidate in candidates.of_use(used) {
            let likeness =
                candidate.stand_in.filter(|it| it.shape.get(key::KIND).is_empty()).map(|it| it.likeness);
            let is_enough = likeness.is_some_and(|it| joined.get(&it) == Some(&MOST_ALIKE));
            if is_enough || !candidates.is_within_reach(used, candidate) {
                continue;
            }
            let shape = candidate.stand_in.map_or(candidate.node, |it| &it.shape);
            let before = found.len();
            for &role in used.roles(&world.target(candidate.node), shape, &world.packages) {
                let is_taken = role == Label::CALL_SITE && used.node.label == Label::REFERENCE;
                if !is_taken || candidates.could_take(used, candidate.node) {
                    found.extend(suspect(used, role, candidate, step, &declarations));
                }
            }
            likeness
                .into_iter()
                .for_each(|it| *joined.entry(it).or_default() += usize::from(found.len() > before));
        }
    }
    found.extend(twins(world, step, candidates));
    found
}

fn suspect<'a>(
    used: &'a Use,
    role: Label,
    candidate: &Candidate<'a>,
    step: &Step,
    declarations: &Declarations<'_>,
) -> Option<Suspect<'a>> {
    let is_recast = role != used.node.label;
    let id = if is_recast { used.node.id.child(&[role.as_str()]) } else { used.node.id };
    let (holds, from_use, from_owner): (_, &[E], _) = match role {
        Label::CALL_SITE => (E::INVOKES_AT, &[E::CALLS], E::CALLS),
        Label::REFERENCE => (E::REFERENCES_AT, &[E::REFERS_TO], E::USES),
        _ => (E::HAS_IMPORT, &[E::REFERS_TO, E::IMPORTED_FROM], E::IMPORTS),
    };
    let mut starts: Vec<_> = from_use.iter().map(|label| (id, role, *label)).collect();
    starts.extend(used.owner.iter().map(|owner| (owner.id, owner.label, from_owner)));
    starts.extend(declarations.naming(used).into_iter().map(|(node, label)| (node.id, node.label, label)));
    let end = candidate.end;
    // What a part is used for shows only in the edges that sum uses up.
    let is_direct = |label| end.id == candidate.node.id || [E::USES, E::IMPORTED_FROM].contains(&label);
    starts.retain(|&(_, from, label)| step.pairs.contains(&(label, from, end.label)) && is_direct(label));
    let mut edges: Vec<Edge> =
        starts.iter().map(|&(src, _, label)| Edge { label, src, dst: end.id }).collect();
    if edges.is_empty() {
        return None;
    }
    edges.extend(used.owner.iter().filter(|_| is_recast).map(|it| Edge {
        label: holds,
        src: it.id,
        dst: id,
    }));
    Some(Suspect {
        source: &used.node,
        owner: used.owner.as_ref(),
        target: candidate.node,
        cause: Cause::of_unbound(&used.node),
        recast: is_recast.then(|| recast(used, Node::new(role, id))),
        edges,
    })
}

fn recast(used: &Use, mut node: Node) -> Node {
    for name in ["file", "line", "col", "crate", "is_test", "expanded_from", "project"] {
        if let Some(value) = used.node.props.get(name) {
            node.props.insert(name, value.clone());
        }
    }
    let name = used.written_name();
    if node.label == Label::CALL_SITE {
        node.and(key::KIND, "fn_ptr")
            .and(
                key::LANGUAGE,
                languages::specs()
                    .find_map(|it| it.language_of(used.node.get(key::FILE)))
                    .unwrap_or(&used.family),
            )
            .and(key::CALLEE_NAME, name)
            .and(key::CALLEE_PATH, name)
            .and(key::CALLEE_RESOLVED, true)
    } else {
        node.and(key::KIND, "read").and(key::NAME, name)
    }
}

/// The bound uses of outside items that may be the same thing as a candidate.
fn twins<'a>(world: &'a World<'_>, step: &Step, candidates: &Candidates<'a>) -> Vec<Suspect<'a>> {
    let is_unread = |item: &Node| {
        item.get(key::IS_EXTERN) && !languages::named(item.get(key::LANGUAGE)).spec().reads_dependencies
    };
    let mut used = BTreeMap::<&str, Vec<&Node>>::new();
    for item in world.nodes(Label::ITEM).iter().filter(|item| is_unread(item) && !candidates.has(item.id)) {
        used.entry(item.get(key::CRATE)).or_default().push(item);
    }
    let installed = world.packages.crates.nodes.iter().filter(|it| !it.get(key::VERSION).is_empty());
    let installed: BTreeSet<&str> = installed.map(|package| package.get(key::NAME)).collect();
    let mut declared = BTreeMap::<&str, Vec<&Node>>::new();
    for &item in used.values().flatten().filter(|item| !item.get(key::SIGNATURE_HASH).is_empty()) {
        member_path(item).into_iter().for_each(|path| declared.entry(path).or_default().push(item));
    }
    let mut twins = FxHashMap::default();
    for target in candidates.all().map(|candidate| candidate.node).filter(|node| is_unread(node)) {
        let language = languages::named(target.get(key::LANGUAGE));
        let others = used.get(target.get(key::CRATE)).into_iter().flatten();
        twins.extend(
            others.filter(|other| language.may_be_same(other, target)).map(|other| (other.id, target)),
        );
        // A value from one package may be of a class that another exports again. Its members go by the first.
        let path = member_path(target).filter(|_| installed.contains(target.get(key::CRATE)));
        let namesakes = path.and_then(|path| declared.get(path)).into_iter().flatten();
        let hash = target.get(key::SIGNATURE_HASH);
        let could_be_it = |other: &&&Node| {
            other.get(key::CRATE) != target.get(key::CRATE)
                && (hash.is_empty() || hash == other.get(key::SIGNATURE_HASH))
        };
        twins.extend(namesakes.filter(could_be_it).map(|other| (other.id, target)));
    }
    if twins.is_empty() {
        return Vec::new();
    }
    let starts = BTreeSet::from_iter(step.pairs.iter().map(|pair| pair.1));
    let sources: FxHashMap<_, _> =
        starts.into_iter().flat_map(|it| world.nodes(it)).map(|it| (it.id, it)).collect();
    let labels = BTreeSet::from_iter(step.pairs.iter().map(|pair| pair.0));
    let suspects = labels.into_iter().flat_map(|label| world.edges(label)).filter_map(|edge| {
        let (&target, &source) = (twins.get(&edge.dst)?, sources.get(&edge.src)?);
        let edges = vec![Edge { dst: target.id, ..*edge }];
        Some(Suspect { source, owner: None, target, cause: Cause::UnreadDeclaration, recast: None, edges })
    });
    suspects.collect()
}

/// For a member of something in a package, its qname without the package.
fn member_path(item: &Node) -> Option<&str> {
    item.get(key::QNAME).rsplit_once(':').map(|(_, path)| path).filter(|path| path.contains('.'))
}

/// By file, the nodes that have edges of their own to what they name: declarations with types, and arguments.
struct Declarations<'a>(BTreeMap<&'a str, Vec<(&'a Node, E)>>);

impl<'a> Declarations<'a> {
    fn new(world: &'a World<'_>, step: &Step) -> Self {
        let starts =
            step.pairs.iter().filter(|pair| TYPE_EDGES.contains(&pair.0) || pair.1 == Label::ARGUMENT);
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for (label, from) in BTreeSet::from_iter(starts.map(|pair| (pair.0, pair.1))) {
            world
                .nodes(from)
                .iter()
                .for_each(|node| by_file.entry(node.get(key::FILE)).or_default().push((node, label)));
        }
        Self(by_file)
    }

    /// Those that the use may be part of.
    fn naming(&self, used: &Use) -> Vec<(&'a Node, E)> {
        let is_type = matches!(used.node.get(key::KIND), "type" | "type_only");
        let is_naming = |&(node, label): &(&Node, E)| {
            let (text, is_around) = match node.label {
                Label::ARGUMENT => ("text", node.get(key::LINE) == used.node.get(key::LINE)),
                Label::ITEM => {
                    let is_owner = used.owner.as_ref().is_some_and(|owner| owner.id == node.id);
                    (if label == E::RETURNS { "return_type" } else { "signature" }, is_owner)
                }
                _ => ("type_text", is_type && node.get(key::LINE) <= used.node.get(key::LINE)),
            };
            is_around && column_of(used.written_name(), node.str(text)).is_some()
        };
        self.0.get(used.node.get(key::FILE)).into_iter().flatten().copied().filter(is_naming).collect()
    }
}
