//! Which modules use which, the cycles among them, and the imports of names that are gone.

mod cycles;
mod missing;

use std::collections::BTreeMap;

use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{EdgeLabel as E, Label as L, Layer, Node, Result, key};

use crate::graph::{At, Graph};
use crate::{Ask, Output, Pass, Project, no_inputs, no_questions};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Modules,
    reads: &[Layer::References],
    numerous: &[L::CALL_SITE, L::REFERENCE, L::IMPORT],
    inputs: no_inputs,
    questions: no_questions,
    derive,
};

/// `ModuleUse.kind`, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Direct,
    Lazy,
    Type,
    Indirect,
}

/// One import, call or reference. The least stands for its pair of modules.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use<'a> {
    is_test: bool,
    kind: Kind,
    place: (&'a str, i64, i64),
    at: At,
}

fn derive(graph: &Graph, project: &Project, _: Ask) -> Result<Output> {
    let uses = first_uses(graph, project);
    let holds = |outer, inner| ancestors(graph, inner).any(|it| it == outer);
    let binding = uses.iter().filter(|&(&(from, to), used)| {
        !used.is_test && used.kind == Kind::Direct && !holds(from, to) && !holds(to, from)
    });
    let mut on_cycles = BTreeMap::new();
    for cycle in cycles::find(graph, binding.map(|(pair, _)| *pair)) {
        let members = Vec::from_iter(cycle.members.iter().map(|&module| graph.qname(module).to_owned()));
        let next = cycle.way.iter().cycle().skip(1);
        let steps = cycle.way.iter().copied().zip(next.copied());
        on_cycles.extend(steps.zip(1_usize..).map(|(pair, position)| (pair, (position, members.clone()))));
    }

    let mut out = Output::default();
    for (pair @ (from, to), used) in uses {
        let (from, to, source) = (graph[from].id, graph[to].id, &graph[used.at]);
        let (position, members) = on_cycles.remove(&pair).unwrap_or_default();
        let name = if source.label == L::CALL_SITE { key::CALLEE_NAME } else { key::NAME };
        let node = Node::new(L::MODULE_USE, from.child(&[L::MODULE_USE.as_str(), &to.to_string()]))
            .and(key::KIND, ["direct", "lazy", "type", "indirect"][used.kind as usize])
            .and(key::NAME, source.get(name))
            .and(key::CYCLE, members)
            .and(key::POSITION, position)
            .and(key::CRATE, source.get(key::CRATE))
            .and(key::IS_TEST, used.is_test);
        let id = out.facts.add(graph.placed(node, used.at));
        out.facts.link(from, E::USES_MODULE, to);
        out.facts.link(from, E::USES_AT, id);
        out.facts.link(id, E::OF_MODULE, to);
    }
    for (import, module) in missing::imports(graph) {
        out.facts.add(graph.patch(import).and(key::MISSING_FROM, graph.qname(module)));
    }
    Ok(out)
}

/// By the module that uses and the one that is used.
fn first_uses<'a>(graph: &Graph<'a>, project: &Project) -> BTreeMap<(At, At), Use<'a>> {
    let mut first = BTreeMap::<(At, At), Use<'a>>::new();
    let mut note = |from: At, target: At, at: At, kind: Kind| {
        let Some(to) = module_of(graph, target).filter(|&to| to != from) else { return };
        let node = graph.node(at);
        let place = (node.get(key::FILE), node.get(key::LINE), node.get(key::COL));
        let used = Use { is_test: node.get(key::IS_TEST), kind, place, at };
        first.entry((from, to)).and_modify(|known| *known = used.min(*known)).or_insert(used);
    };
    for module in graph.own(L::MODULE) {
        let has_paths = project.languages().of_node(&graph[module]).spec().has_paths;
        for import in graph.out(module, E::HAS_IMPORT) {
            let kind = import_kind(graph, import, has_paths);
            let names_module = graph.out(import, E::IMPORTED_FROM).next().is_some();
            graph.out(import, E::IMPORTED_FROM).for_each(|target| note(module, target, import, kind));
            let kind = if names_module { Kind::Indirect } else { kind };
            graph.out(import, E::REFERS_TO).for_each(|target| note(module, target, import, kind));
        }
        let items = graph.sources(module, E::IN_MODULE);
        for at in items.flat_map(|it| graph.out(it, E::INVOKES_AT).chain(graph.out(it, E::REFERENCES_AT))) {
            let is_written = graph[at].get(key::EXPANDED_FROM).is_empty()
                && !matches!(CallKind::of(&graph[at]), Some(CallKind::Method | CallKind::Implicit));
            for target in graph.out(at, E::CALLS).chain(graph.out(at, E::REFERS_TO)) {
                // A member is reached through its type, which has a reference of its own if it is named.
                let is_member = graph[target].label != L::ITEM || graph.kind(target) == ItemKind::Method;
                let is_path = has_paths && is_written && !is_member;
                note(module, target, at, if is_path { Kind::Direct } else { Kind::Indirect });
            }
        }
    }
    first
}

fn import_kind(graph: &Graph, import: At, has_paths: bool) -> Kind {
    let is_erased = |target: At| {
        let is_type = matches!(ItemKind::of(&graph[target]), Some(ItemKind::Interface | ItemKind::TypeAlias));
        is_type && graph[target].get(key::IS_TYPED) && !has_paths
    };
    let mut targets = graph.out(import, E::REFERS_TO).peekable();
    if graph[import].get(key::IS_TYPE_ONLY) || targets.peek().is_some() && targets.all(is_erased) {
        Kind::Type
    } else if graph.kind(import) == "dynamic" {
        Kind::Lazy
    } else {
        Kind::Direct
    }
}

/// The workspace module that a node is, or that declares it.
fn module_of(graph: &Graph, at: At) -> Option<At> {
    match graph[at].label {
        _ if graph[at].get(key::IS_EXTERN) => None,
        L::MODULE => Some(at),
        L::ITEM => graph.out(at, E::IN_MODULE).next(),
        _ => {
            module_of(graph, graph.sources(at, E::HAS_FIELD).chain(graph.sources(at, E::HAS_VARIANT)).next()?)
        }
    }
}

/// The modules around one, innermost first.
fn ancestors(graph: &Graph, module: At) -> impl Iterator<Item = At> {
    let outer = |&inner: &At| graph.out(inner, E::IN_MODULE).next();
    // Facts from outside may hold a loop.
    std::iter::successors(outer(&module), outer).take(graph.len())
}
