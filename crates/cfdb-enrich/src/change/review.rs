//! What a reviewer wants to know of a change: the public items, entry points, dependencies and table
//! accesses that have come, gone or changed.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::ItemKind;
use cfdb_core::store::{FactSource, Needs};
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, Result, key};

use crate::graph::{At, Graph};
use crate::slice::{Nodes, Slice, names};

#[rustfmt::skip]
const ITEM: &[&str] = names![
    QNAME, NAME, KIND, SIGNATURE, SIGNATURE_HASH, BODY_HASH, IS_EXPORTED, IS_DEPRECATED, IN_TRAIT_IMPL, EXPANDED_FROM,
    IS_EXTERN, IS_TEST, FILE, LINE, COL
];
const BODY: &str = "body";

/// Each kind of difference, with how its things are listed.
const KINDS: [(&str, Lister); 6] = [
    ("public_item", public_items),
    ("route", |graph| entry_points(graph, true)),
    ("entry_point", |graph| entry_points(graph, false)),
    ("package_dependency", package_dependencies),
    ("module_dependency", module_dependencies),
    ("table_access", table_accesses),
];

type Lister = fn(&Graph) -> Things;

/// By name.
type Things = BTreeMap<String, Thing>;

/// One thing in one version.
#[derive(Default)]
struct Thing {
    /// The node that places it.
    at: At,
    /// The aspect that says what it is.
    main: &'static str,
    aspects: BTreeMap<&'static str, BTreeSet<String>>,
    /// The name of the thing that it is a member of, and that stands for it when both come or go.
    owner: String,
    /// What stays the same when it moves; empty if it cannot.
    content: String,
}

/// The facts that are read from both sides.
pub fn reviewed() -> Needs {
    Needs::of_layers(&[Layer::Base, Layer::Entries, Layer::Sql, Layer::Modules].into())
}

/// A `Difference` for each thing that is not the same in both versions.
pub fn differences(now: &dyn FactSource, then: &dyn FactSource) -> Result<Vec<Node>> {
    let (new, old) = (read(now)?, read(then)?);
    let (new, old) = (Graph::new(&new), Graph::new(&old));
    let mut nodes = Vec::new();
    for (kind, list) in KINDS {
        for (operation, name, text, at) in compare(&list(&new), &list(&old)) {
            let node = Node::new(L::DIFFERENCE, Id::of(&["difference", kind, operation, name]))
                .and(key::KIND, kind)
                .and(key::OPERATION, operation)
                .and(key::NAME, name)
                .and(key::TEXT, text);
            nodes.push(if operation == "removed" { &old } else { &new }.placed(node, at));
        }
    }
    Ok(nodes)
}

/// Each difference as its operation, name, text and place.
fn compare<'a>(new: &'a Things, old: &'a Things) -> Vec<(&'static str, &'a String, String, At)> {
    fn only<'a>(these: &'a Things, those: &Things) -> Vec<(&'a String, &'a Thing)> {
        let is_alone = |name: &String| these.contains_key(name) && !those.contains_key(name);
        these.iter().filter(|(name, thing)| is_alone(name) && !is_alone(&thing.owner)).collect()
    }
    let mut rows = Vec::new();
    let mut gone = BTreeMap::<&str, Vec<(&String, &Thing)>>::new();
    only(old, new).into_iter().for_each(|it| gone.entry(&it.1.content).or_default().push(it));
    for (name, thing) in only(new, old) {
        let twin =
            gone.get_mut(thing.content.as_str()).filter(|_| !thing.content.is_empty()).and_then(Vec::pop);
        rows.push(match twin {
            Some((was, _)) => ("moved", name, format!("from {was}"), thing.at),
            None => ("added", name, thing.text(), thing.at),
        });
    }
    rows.extend(gone.into_values().flatten().map(|(name, thing)| ("removed", name, thing.text(), thing.at)));
    for (name, thing) in new {
        let Some(was) = old.get(name).filter(|was| was.aspects != thing.aspects) else { continue };
        rows.push(match thing.changes_since(was) {
            changes if changes.is_empty() => ("edited", name, String::new(), thing.at),
            changes => ("changed", name, changes.join("; "), thing.at),
        });
    }
    rows
}

impl Thing {
    fn text(&self) -> String {
        joined(self.aspects.get(self.main).into_iter().flatten())
    }

    /// In words, each aspect but the body that differs.
    fn changes_since(&self, was: &Self) -> Vec<String> {
        let none = BTreeSet::new();
        let names: BTreeSet<&str> = self.aspects.keys().chain(was.aspects.keys()).copied().collect();
        let change = |name: &str| {
            let [after, before] = [self, was].map(|it| it.aspects.get(name).unwrap_or(&none));
            match (joined(before.difference(after)), joined(after.difference(before))) {
                (gone, come) if gone.is_empty() && come.is_empty() => None,
                (gone, come) if gone.is_empty() => Some(format!("{name}: added {come}")),
                (gone, come) if come.is_empty() => Some(format!("{name}: removed {gone}")),
                (gone, come) => Some(format!("{name}: {gone} → {come}")),
            }
        };
        names.into_iter().filter(|&name| name != BODY).filter_map(change).collect()
    }

    fn note(&mut self, aspect: &'static str, value: impl Into<String>) {
        let value = value.into();
        if !value.is_empty() {
            self.aspects.entry(aspect).or_default().insert(value);
        }
    }
}

fn joined<'a>(values: impl Iterator<Item = &'a String>) -> String {
    values.map(String::as_str).collect::<Vec<_>>().join(", ")
}

/// The thing of this name, placed at the first in its file of the nodes that it stands for.
fn enter<'t>(
    things: &'t mut Things,
    graph: &Graph,
    name: String,
    at: At,
    main: &'static str,
) -> &'t mut Thing {
    let thing = things.entry(name).or_insert_with(|| Thing { at, main, ..Thing::default() });
    let place = |at: At| (graph.node(at).get(key::FILE), graph[at].get(key::LINE));
    thing.at = std::cmp::min_by_key(thing.at, at, |&at| place(at));
    thing
}

fn public_items(graph: &Graph) -> Things {
    let mut things = Things::new();
    let is_listed = |&item: &At| {
        let (node, kind) = (&graph[item], graph.kind(item));
        // A trait says what its impls hold, and a derive is listed with its type.
        let is_implied = node.get(key::IN_TRAIT_IMPL) != (kind == ItemKind::Impl)
            || kind == ItemKind::Impl && !node.get(key::EXPANDED_FROM).is_empty();
        node.get(key::IS_EXPORTED) && graph.is_production(item) && !is_implied && kind != ItemKind::TopLevel
    };
    for item in graph.all(L::ITEM).filter(is_listed) {
        let node = &graph[item];
        let thing = enter(&mut things, graph, graph.qname(item).to_owned(), item, "signature");
        thing.note("signature", node.get(key::SIGNATURE));
        thing.note("marks", if node.get(key::IS_DEPRECATED) { "deprecated" } else { "" });
        let is_visible =
            |&member: &At| graph[member].label == L::VARIANT || graph[member].get(key::VISIBILITY) == "pub";
        for member in graph.members(item).filter(is_visible) {
            let text = format!("{}: {}", graph.name(member), graph[member].get(key::TYPE_TEXT));
            thing.note("members", text.trim_end_matches([':', ' ']));
        }
        // The body of a type is its members, which have their own rows.
        if graph.is_function(item)
            || matches!(ItemKind::of(node), Some(ItemKind::Const | ItemKind::Static | ItemKind::Macro))
        {
            thing.note(BODY, node.get(key::BODY_HASH));
        }
        for block in
            graph.sources(item, E::IMPLEMENTS_FOR).filter(|&it| !graph[it].get(key::EXPANDED_FROM).is_empty())
        {
            graph.out(block, E::IMPLEMENTS).for_each(|derived| thing.note("derives", graph.name(derived)));
        }
        let owner = graph.owner(item).or_else(|| graph.out(item, E::IMPLEMENTS_FOR).next());
        thing.owner = owner.map(|owner| graph.qname(owner).to_owned()).unwrap_or_default();
        thing.content =
            [key::NAME, key::KIND, key::SIGNATURE_HASH, key::BODY_HASH].map(|it| node.get(it)).join(" ");
    }
    things
}

fn entry_points(graph: &Graph, are_routes: bool) -> Things {
    let mut things = Things::new();
    for entry in
        graph.entries().filter(|&it| matches!(graph.kind(it), "http_route" | "websocket") == are_routes)
    {
        let (name, package) = (graph.name(entry), graph[entry].get(key::CRATE));
        let name =
            if are_routes { name.to_owned() } else { format!("{} {name} of {package}", graph.kind(entry)) };
        let thing = enter(&mut things, graph, name, entry, "handler");
        for (aspect, edge) in [("handler", E::EXPOSES), ("guards", E::GUARDED_BY)] {
            graph.out(entry, edge).for_each(|item| thing.note(aspect, graph.qname(item)));
        }
        thing.note("schedule", graph[entry].get(key::SCHEDULE));
    }
    things
}

fn package_dependencies(graph: &Graph) -> Things {
    let mut things = Things::new();
    for (edge, role) in
        [(E::DEPENDS_ON, ""), (E::BUILD_DEPENDS_ON, " (build)"), (E::DEV_DEPENDS_ON, " (dev)")]
    {
        for (user, needed) in graph.pairs(edge).filter(|&(user, _)| !graph[user].get(key::IS_EXTERN)) {
            let name = format!("{} → {}{role}", graph.name(user), graph.name(needed));
            let thing = enter(&mut things, graph, name, user, "version");
            // A release gives every member a new version.
            if graph[needed].get(key::IS_EXTERN) {
                thing.note("version", graph[needed].get(key::VERSION));
            }
        }
    }
    things
}

fn module_dependencies(graph: &Graph) -> Things {
    let mut things = Things::new();
    for (user, used) in graph.pairs(E::USES_AT).filter(|&(_, used)| !graph[used].get(key::IS_TEST)) {
        for needed in graph.out(used, E::OF_MODULE).filter(|_| graph.kind(used) != "indirect") {
            enter(&mut things, graph, format!("{} → {}", graph.qname(user), graph.qname(needed)), used, "");
        }
    }
    things
}

fn table_accesses(graph: &Graph) -> Things {
    let mut things = Things::new();
    for (item, access) in graph.pairs(E::ACCESSES_AT).filter(|&(_, access)| !graph[access].get(key::IS_TEST))
    {
        let table = Some(graph[access].get(key::DB_TABLE)).filter(|table| !table.is_empty());
        let name =
            format!("{} {}s {}", graph.qname(item), graph.kind(access), table.unwrap_or("an unknown table"));
        enter(&mut things, graph, name, access, "columns").note("columns", graph[access].get(key::DB_COLUMN));
    }
    things
}

fn read(source: &dyn FactSource) -> Result<Facts> {
    let mut slice = Slice::new(source);
    let items = slice.nodes(L::ITEM, None, ITEM)?;
    let exported = Nodes::of(L::ITEM, items.iter().filter(|item| item.get(key::IS_EXPORTED)));
    let items = Nodes::of(L::ITEM, items);
    for (edge, label) in [(E::HAS_FIELD, L::FIELD), (E::HAS_VARIANT, L::VARIANT)] {
        let attributes: &[&str] =
            if label == L::FIELD { names![NAME, TYPE_TEXT, VISIBILITY] } else { names![NAME, TYPE_TEXT] };
        slice.follow(&exported, edge, label, attributes)?;
    }
    let packages = slice.add(L::CRATE, None, names![NAME, VERSION, IS_EXTERN, FILE, LINE, COL])?;
    let entries =
        slice.add(L::ENTRY_POINT, None, names![NAME, KIND, SCHEDULE, CRATE, IS_TEST, FILE, LINE, COL])?;
    let accesses =
        slice.add(L::DB_ACCESS, None, names![KIND, DB_TABLE, DB_COLUMN, IS_TEST, FILE, LINE, COL])?;
    let modules = slice.add(L::MODULE, None, names![QNAME])?;
    let uses = slice.add(L::MODULE_USE, None, names![KIND, IS_TEST, FILE, LINE, COL])?;
    for (from, edge, to) in [
        (&items, E::HAS_METHOD, &exported),
        (&items, E::IMPLEMENTS, &items),
        (&items, E::IMPLEMENTS_FOR, &exported),
        (&packages, E::DEPENDS_ON, &packages),
        (&packages, E::DEV_DEPENDS_ON, &packages),
        (&packages, E::BUILD_DEPENDS_ON, &packages),
        (&entries, E::EXPOSES, &items),
        (&entries, E::GUARDED_BY, &items),
        (&items, E::ACCESSES_AT, &accesses),
        (&modules, E::USES_AT, &uses),
        (&uses, E::OF_MODULE, &modules),
    ] {
        slice.connect(from, edge, to)?;
    }
    Ok(slice.finish())
}
