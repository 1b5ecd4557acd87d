//! The entry points that `[[entry_point]]` declares in the settings.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::ItemKind;
use cfdb_core::store::{Needs, Rows};
use cfdb_core::{
    EdgeLabel as E, Error, ErrorKind, Facts, Id, Label as L, Layer, Node, Place, Result, key, schema, suggest,
};
use serde::Deserialize;
use serde_json::Value;

use crate::Output;
use crate::graph::{At, Graph, Links};

/// One `[[entry_point]]` table of `.cfdb/config.toml`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Declaration {
    /// Selects what has an attribute or a decorator: by its name as written, or by its qname.
    pub attribute: Option<String>,
    /// Selects what implements or extends this trait, interface or class.
    #[serde(rename = "trait")]
    pub of_trait: Option<String>,
    /// Selects the items in the first column. A column `name` names their entry points.
    pub cypher: Option<String>,
    /// Which methods of a selected type are handlers; all if empty.
    pub methods: Vec<String>,
    /// `job` if not given.
    pub kind: Option<String>,
    pub framework: String,
}

impl Declaration {
    /// Says what is wrong with the table itself.
    pub fn check(&self) -> Result<(), String> {
        let selectors = [&self.attribute, &self.of_trait, &self.cypher];
        if selectors.iter().filter(|it| it.as_ref().is_some_and(|text| !text.trim().is_empty())).count() != 1
            || selectors.iter().filter(|it| it.is_some()).count() != 1
        {
            return Err(
                "an [[entry_point]] needs exactly one of `attribute`, `trait` and `cypher`".to_owned()
            );
        }
        match self.kind() {
            "" | "test" => Err(format!("an [[entry_point]] cannot be of the kind `{}`", self.kind())),
            kind => schema::table().check(L::ENTRY_POINT, key::KIND.name(), &kind.into()),
        }
    }

    fn kind(&self) -> &str {
        self.kind.as_deref().unwrap_or("job")
    }
}

/// The facts that [`derive`] must be given.
pub fn needs() -> Needs {
    let mut needs = Needs::of_layers(&[Layer::Base].into());
    let is_read = |label: &L| [L::ITEM, L::ATTRIBUTE, L::PARAM, L::CALL_SITE].contains(label);
    needs.nodes.retain(|label, _| is_read(label));
    needs.edges.retain(|(_, from, to)| is_read(from) && is_read(to));
    needs
}

/// Each declaration comes with its place, and with the rows of its `cypher`.
pub fn derive(facts: &Facts, declared: &[(&Declaration, Place, Option<Rows>)]) -> Result<Output> {
    let (graph, mut out) = (Graph::new(facts), Output::default());
    let mut seen = BTreeSet::new();
    for (declaration, place, rows) in declared {
        let refuse = |message: String| Error::new(ErrorKind::Config, message).at(place.clone());
        let selected = match (&declaration.attribute, &declaration.of_trait, rows) {
            (Some(name), ..) => with_attribute(&graph, name),
            (_, Some(qname), _) => implementing(&graph, qname),
            (.., rows) => rows.as_ref().map_or(Ok(Vec::new()), |rows| queried(&graph, rows)),
        };
        let mut is_used = false;
        for (item, name) in
            selected.map_err(refuse)?.into_iter().filter(|&(item, _)| !graph[item].get(key::IS_EXTERN))
        {
            let handlers = handlers(&graph, item, &declaration.methods);
            let name = name.unwrap_or_else(|| title(&graph, item));
            let id = graph[item].id.child(&["declared entry", declaration.kind(), &name]);
            is_used |= !handlers.is_empty();
            if handlers.is_empty() || !seen.insert(id) {
                continue;
            }
            let node = Node::new(L::ENTRY_POINT, id)
                .and(key::KIND, declaration.kind())
                .and(key::NAME, name)
                .and(key::FRAMEWORK, &declaration.framework)
                .and(key::CRATE, graph[item].get(key::CRATE))
                .and(key::IS_TEST, graph[item].get(key::IS_TEST));
            out.facts.add(graph.placed(node, item));
            handlers.into_iter().for_each(|handler| out.facts.link(id, E::EXPOSES, graph[handler].id));
        }
        if !is_used {
            out.warn("unused_entry_point", format!("{place}: this [[entry_point]] selects no handler"));
        }
    }
    Ok(out)
}

/// Items, each with the name of its entry point if that is given; or what is wrong with the selector.
type Selected = Result<Vec<(At, Option<String>)>, String>;

fn with_attribute(graph: &Graph, name: &str) -> Selected {
    let attributes = Vec::from_iter(graph.pairs(E::HAS_ATTRIBUTE));
    let is_named = |&(item, attribute): &(At, At)| {
        let sites = graph.out(item, E::INVOKES_AT);
        let mut callees = sites
            .filter(|&site| graph[site].get(key::LINE) == graph[attribute].get(key::LINE))
            .filter(|&site| graph[site].get(key::CALLEE_PATH) == graph.name(attribute))
            .flat_map(|site| graph.out(site, E::CALLS));
        ends_with(graph.name(attribute), name) || callees.any(|callee| is_called(graph, callee, name))
    };
    let items = Vec::from_iter(attributes.iter().copied().filter(is_named).map(|(item, _)| (item, None)));
    unless_misspelt(items, name, attributes.iter().map(|&(_, attribute)| graph.name(attribute)))
}

/// Impl blocks and classes, also those that come by the trait through another class or interface.
fn implementing(graph: &Graph, qname: &str) -> Selected {
    let links = Vec::from_iter(graph.pairs(E::IMPLEMENTS).chain(graph.pairs(E::SUPERTRAIT)));
    let traits = BTreeSet::from_iter(links.iter().map(|&(_, of)| of));
    let named = Vec::from_iter(traits.iter().copied().filter(|&of| is_called(graph, of, qname)));
    let qnames = BTreeSet::from_iter(named.iter().map(|&of| graph.qname(of)));
    if qnames.len() > 1 {
        return Err(format!("`{qname}` may be any of {}", Vec::from_iter(qnames).join(", ")));
    }
    // An impl of a subtrait does not hold the methods of the trait.
    let inherits = links.into_iter().filter(|&(inner, _)| graph.kind(inner) != ItemKind::Trait);
    let below =
        Links::new(graph.len(), inherits.map(|(inner, of)| (of, inner)).collect()).reach(named.clone());
    let is_concrete = |at: &At| !named.contains(at) && graph.kind(*at) != ItemKind::Interface;
    let items = Vec::from_iter(below.into_iter().filter(is_concrete).map(|item| (item, None)));
    unless_misspelt(items, qname, traits.iter().flat_map(|&of| [graph.qname(of), graph.name(of)]))
}

fn queried(graph: &Graph, rows: &Rows) -> Selected {
    let mut by_qname = BTreeMap::<&str, Vec<At>>::new();
    graph.all(L::ITEM).for_each(|item| by_qname.entry(graph.qname(item)).or_default().push(item));
    let names = rows.columns.iter().position(|column| column == "name");
    let mut selected = Vec::new();
    for row in rows.rows.iter().filter(|row| row.first().is_some_and(|value| !value.is_null())) {
        let text = row[0].get("id").unwrap_or(&row[0]).as_str().unwrap_or_default();
        let by_id = graph.place(Id::parse(text)).filter(|&at| graph[at].label == L::ITEM);
        let items = by_id.map(|item| vec![item]).or_else(|| by_qname.get(text).cloned());
        let name = names.and_then(|at| row.get(at)).and_then(Value::as_str).map(str::to_owned);
        let items = items.ok_or("the query's first column must be an item or its qname")?;
        selected.extend(items.into_iter().map(|item| (item, name.clone())));
    }
    Ok(selected)
}

fn unless_misspelt<'a>(
    items: Vec<(At, Option<String>)>,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Selected {
    match items.is_empty().then(|| suggest::closest(name, known)).flatten().filter(|near| *near != name) {
        Some(near) => {
            Err(format!("nothing is marked with `{name}` or implements it; did you mean `{near}`?"))
        }
        None => Ok(items),
    }
}

/// A function itself, and of anything else the methods.
fn handlers(graph: &Graph, item: At, names: &[String]) -> Vec<At> {
    let is_handler = |&method: &At| match names {
        [] => !graph[method].get(key::IS_CONSTRUCTOR),
        names => names.iter().any(|name| name == graph.name(method)),
    };
    let is_handler = |method: &At| is_handler(method) && !graph[*method].get(key::BODY_HASH).is_empty();
    match ItemKind::of(&graph[item]) {
        Some(ItemKind::Fn | ItemKind::Method | ItemKind::TopLevel) => vec![item],
        Some(ItemKind::Const | ItemKind::Static) if names.is_empty() => {
            graph.out(item, E::HAS_METHOD).chain([item]).collect()
        }
        Some(_) => graph.out(item, E::HAS_METHOD).filter(is_handler).collect(),
        None => Vec::new(),
    }
}

/// An item's name; for an impl, that of its type.
fn title(graph: &Graph, item: At) -> String {
    graph.name(graph.out(item, E::IMPLEMENTS_FOR).next().unwrap_or(item)).to_owned()
}

fn is_called(graph: &Graph, item: At, name: &str) -> bool {
    ends_with(graph.qname(item), name) || graph[item].get(key::PATHS).iter().any(|path| path == name)
}

/// Whether a path is `name`, or ends in it after a separator.
fn ends_with(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with([':', '.', '/']))
}
