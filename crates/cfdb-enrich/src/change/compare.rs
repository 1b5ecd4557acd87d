//! Which items and files differ between two versions. Only the facts around what may differ are read.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::{AttributeRole, Languages};
use cfdb_core::schema::ItemKind;
use cfdb_core::store::{FactSource, IdSet};
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, Result, diff, key};

use super::index::Index;
use super::{UNREAD, Version, code, compared, doc_tests};
use crate::graph::{At, Graph};
use crate::slice::{Nodes, Slice, all_names, names};

/// They can change while the item's own tokens stay the same, and nothing runs differently.
const INCIDENTAL: &[&str] = &["doc_text", "is_exported", "signature"];

/// The edges that are part of what their start means.
const COMPARED_EDGES: &[E] =
    &[E::CALLS, E::USES, E::HAS_ATTRIBUTE, E::HAS_FIELD, E::HAS_VARIANT, E::REFERS_TO];

/// What is read of an item that is not itself compared.
const NEIGHBOUR: &[&str] = names![KIND, IMPLICIT_USE, IN_TRAIT_IMPL, IS_EXTERN, LANGUAGE];

/// Ids of the newer version's nodes.
#[derive(Default)]
pub(super) struct Comparison {
    /// The items that are new or changed, or whose names now mean something else.
    pub touched: BTreeSet<Id>,
    /// The files that are new or have other bytes.
    pub edited: BTreeSet<Id>,
    /// The modules that have other attributes.
    pub reattributed: BTreeSet<Id>,
    /// The items and modules that are new, or whose documentation has other examples.
    pub redocumented: BTreeSet<Id>,
}

impl Comparison {
    pub fn new(now: &Version, then: &Version, languages: Languages) -> Result<Self> {
        let mut comparison = Self { edited: edited_files(now.source, then.source)?, ..Self::default() };
        let candidates = candidates(now, then)?;
        let new = surroundings(now.source, &candidates, languages)?;
        let old = surroundings(then.source, &candidates, languages)?;
        let (new, old) = (Graph::new(&new), Graph::new(&old));
        let (new, old) = (Index::new(&new, languages), Index::new(&old, languages));

        let own = |index: &Index| -> Vec<At> {
            let all = index.graph.own(L::ITEM).chain(index.graph.own(L::MODULE));
            all.filter(|&at| candidates.contains(&index.graph[at].id)).collect()
        };
        own(&new).into_iter().for_each(|at| comparison.add(&new, at, &old));

        let removed = own(&old).into_iter().map(|at| &old.graph[at]);
        let removed = removed.filter(|node| node.label == L::ITEM && new.graph.place(node.id).is_none());
        let users = former_users(then.source, &Nodes::of(L::ITEM, removed))?;
        comparison
            .touched
            .extend(Slice::new(now.source).nodes(L::ITEM, Some(&users), &[])?.iter().map(|it| it.id));

        let (after, before) = (run_for_effect(now.differing), run_for_effect(then.differing));
        let importers: BTreeSet<&str> = after.symmetric_difference(&before).map(|&(file, _)| file).collect();
        let top_levels = importers.into_iter().filter_map(|file| new.top_level(file));
        comparison.touched.extend(top_levels.map(|top_level| new.graph[top_level].id));
        Ok(comparison)
    }

    fn add(&mut self, new: &Index, at: At, old: &Index) {
        let node = &new.graph[at];
        let before = old.graph.place(node.id);
        if before.is_none_or(|before| doc_tests::code(old, before) != doc_tests::code(new, at)) {
            self.redocumented.insert(node.id);
        }
        let has_other_attributes = |before: At| attributes(old, before) != attributes(new, at);
        let is_changed = |before: At| {
            differences(&old.graph[before], node).any(|name| !INCIDENTAL.contains(&name))
                || has_other_attributes(before)
                || bindings(old, before) != bindings(new, at)
        };
        if node.label == L::MODULE {
            self.reattributed.extend(before.is_some_and(has_other_attributes).then_some(node.id));
        } else if before.is_none_or(is_changed) {
            self.touched.insert(node.id);
        }
    }
}

fn edited_files(new: &dyn FactSource, old: &dyn FactSource) -> Result<BTreeSet<Id>> {
    let checksums = |source| -> Result<BTreeSet<(Id, String)>> {
        let mut slice = Slice::new(source);
        let files = slice.nodes(L::FILE, None, names![CHECKSUM])?;
        Ok(files.iter().map(|file| (file.id, file.get(key::CHECKSUM).to_owned())).collect())
    };
    Ok(checksums(new)?.difference(&checksums(old)?).map(|&(file, _)| file).collect())
}

/// Every item and module that could differ, among other ids.
fn candidates(now: &Version, then: &Version) -> Result<IdSet> {
    let mut ids = IdSet::default();
    for (these, those) in [(now.differing, then.differing), (then.differing, now.differing)] {
        let mut others = BTreeMap::<Id, Vec<&Node>>::new();
        those.nodes.iter().for_each(|node| others.entry(node.id).or_default().push(node));
        let is_same = |node: &Node, other: &Node| {
            node.props.iter().count() == other.props.iter().count()
                && differences(other, node).next().is_none()
        };
        let is_shared =
            |node: &Node| others.get(&node.id).is_some_and(|all| all.iter().all(|it| is_same(node, it)));
        ids.extend(these.nodes.iter().filter(|node| !is_shared(node)).map(|node| node.id));
        let edges = diff::missing_edges(&these.edges, &those.edges);
        ids.extend(edges.filter(|edge| COMPARED_EDGES.contains(&edge.label)).map(|edge| edge.src));
    }

    // An import is part of its file's top level, and an attribute or a member is part of its owner.
    let imports = [now, then].into_iter().flat_map(|version| version.differing.nodes_of(L::IMPORT));
    let files: BTreeSet<&str> =
        imports.filter(|it| ids.contains(&it.id)).map(|it| it.get(key::FILE)).collect();
    if !files.is_empty() {
        let in_files = now.source.ids_where(L::ITEM, key::FILE, &|file| files.contains(file))?;
        let mut slice = Slice::new(now.source);
        let items = slice.nodes(L::ITEM, Some(&in_files), names![KIND])?;
        ids.extend(items.iter().filter(|item| item.get(key::KIND) == ItemKind::TopLevel).map(|item| item.id));
    }
    let holders =
        [L::FIELD, L::VARIANT, L::ITEM, L::MODULE].map(|label| (E::HAS_ATTRIBUTE, label, L::ATTRIBUTE));
    for pair in
        holders.into_iter().chain([(E::HAS_FIELD, L::ITEM, L::FIELD), (E::HAS_VARIANT, L::ITEM, L::VARIANT)])
    {
        let owners: Vec<Id> =
            Slice::new(now.source).edges(pair, None, Some(&ids))?.iter().map(|it| it.src).collect();
        ids.extend(owners);
    }
    Ok(ids)
}

/// The candidates, with all that they are compared by.
fn surroundings(source: &dyn FactSource, candidates: &IdSet, languages: Languages) -> Result<Facts> {
    let (mut slice, needs) = (Slice::new(source), compared());
    let modules = slice.add(L::MODULE, Some(candidates), &all_names(&needs, L::MODULE))?;
    let items = slice.nodes(L::ITEM, Some(candidates), &all_names(&needs, L::ITEM))?;
    let top_levels = Nodes::of(L::ITEM, items.iter().filter(|item| super::index::is_script(languages, item)));
    let items = Nodes::of(L::ITEM, items);

    let fields = slice.follow(&items, E::HAS_FIELD, L::FIELD, names![DOC_TEXT])?;
    let variants = slice.follow(&items, E::HAS_VARIANT, L::VARIANT, names![DOC_TEXT])?;
    for holders in [&modules, &items, &fields, &variants] {
        slice.follow(holders, E::HAS_ATTRIBUTE, L::ATTRIBUTE, names![NAME, TEXT])?;
    }
    slice.follow(&items, E::CALLS, L::ITEM, NEIGHBOUR)?;
    slice.follow(&items, E::USES, L::ITEM, NEIGHBOUR)?;
    let used = slice.follow(&top_levels, E::USES, L::ITEM, &[])?;
    slice.follow_back(&used, E::REFERS_TO, L::IMPORT, names![FILE, IS_REEXPORT])?;
    Ok(slice.finish())
}

/// The items that used the removed ones, and the types that have lost an impl that they used without naming it.
fn former_users(source: &dyn FactSource, removed: &Nodes) -> Result<IdSet> {
    const USING: [E; 3] = [E::CALLS, E::USES, E::DISPATCHES_TO];
    let mut slice = Slice::new(source);
    slice.add(L::ITEM, Some(&removed.ids), NEIGHBOUR)?;
    for edge in USING {
        slice.follow_back(removed, edge, L::ITEM, NEIGHBOUR)?;
    }
    let blocks = slice.follow_back(removed, E::HAS_METHOD, L::ITEM, NEIGHBOUR)?.and(removed.ids.clone());
    for edge in [E::IMPLEMENTS, E::IMPLEMENTS_FOR, E::USES, E::HAS_METHOD] {
        slice.follow(&blocks, edge, L::ITEM, NEIGHBOUR)?;
    }

    let facts = slice.finish();
    let graph = Graph::new(&facts);
    let among = |nodes: &Nodes| -> Vec<At> {
        graph.all(L::ITEM).filter(|&at| nodes.ids.contains(&graph[at].id)).collect()
    };
    let users =
        among(removed).into_iter().flat_map(|item| USING.map(|edge| graph.sources(item, edge))).flatten();
    let implicit = among(&blocks).into_iter().filter(|&block| code::is_implicit(&graph, block));
    let users = users.chain(implicit.flat_map(|block| code::holders(&graph, block)));
    // A struct that has lost a method of its own, which outside code may have called.
    let is_own_hook =
        |&it: &At| !graph[it].get(key::IMPLICIT_USE).is_empty() && !graph[it].get(key::IN_TRAIT_IMPL);
    let owners =
        among(removed).into_iter().filter(is_own_hook).flat_map(|it| graph.sources(it, E::HAS_METHOD));
    let users = users.chain(owners.filter(|&owner| graph.kind(owner) == ItemKind::Struct));
    Ok(users.map(|user| &graph[user]).filter(|user| !user.get(key::IS_EXTERN)).map(|user| user.id).collect())
}

/// The names of the attributes that differ, other than by where the node stands.
fn differences<'a>(before: &'a Node, after: &'a Node) -> impl Iterator<Item = &'static str> {
    let all = diff::attributes(before, after);
    all.filter(|it| !it.is_positional && !UNREAD.contains(&it.name)).map(|it| it.name)
}

/// The attributes that take effect on something, and on its fields and variants.
fn attributes<'a>(index: &Index<'a>, at: At) -> BTreeSet<(Id, &'a str)> {
    let graph = index.graph;
    let holders = graph.members(at).chain([at]);
    let all = holders.flat_map(|holder| graph.out(holder, E::HAS_ATTRIBUTE).map(move |one| (holder, one)));
    let active = all
        .filter(|&(_, one)| index.language(at).attribute_role(graph.name(one)) != Some(AttributeRole::Inert));
    active.map(|(holder, one)| (graph[holder].id, graph.node(one).get(key::TEXT))).collect()
}

/// What an item's names mean. Another import, or a new item that shadows, changes that from outside.
fn bindings(index: &Index, item: At) -> Vec<Id> {
    let graph = index.graph;
    let is_passed_on = |used: At| {
        let mut imports = graph.sources(used, E::REFERS_TO).map(|import| &graph[import]);
        imports.any(|import| import.get(key::IS_REEXPORT) && import.get(key::FILE) == index.file(item))
    };
    // A file's top level also uses what it re-exports or imports as a type, and runs none of that.
    let is_value = |used: At| {
        matches!(ItemKind::of(&graph[used]), Some(ItemKind::Const | ItemKind::Static | ItemKind::Enum))
            && !is_passed_on(used)
    };
    let uses = graph.out(item, E::USES).filter(|&used| !index.is_script(item) || is_value(used));
    graph.out(item, E::CALLS).chain(uses).map(|target| graph[target].id).collect()
}

/// Each import that is made only so that a file runs, as its own file and its path.
fn run_for_effect(facts: &Facts) -> BTreeSet<(&str, &str)> {
    let imports = facts.nodes_of(L::IMPORT).filter(|import| import.get(key::KIND) == "side_effect");
    imports.map(|import| (import.get(key::FILE), import.get(key::PATH))).collect()
}
