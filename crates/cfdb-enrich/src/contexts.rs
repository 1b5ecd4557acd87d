//! Groups crates into bounded contexts.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, Result, key, suggest};
use toml::Spanned;

use crate::config::{self, Declared, TomlFile};
use crate::graph::{At, Graph};
use crate::{Ask, Output, Pass, Project, no_questions};

pub(crate) const PASS: Pass =
    Pass { layer: Layer::Contexts, reads: &[], numerous: &[], inputs, questions: no_questions, derive };

fn inputs(project: &Project) -> Result<Vec<String>> {
    let files = config::concept_files(project)?.into_iter();
    let files = files.chain(config::published_file(project.sources)?).map(TomlFile::into_input);
    Ok(files.chain(project.settings.context_prefixes.iter().cloned()).collect())
}

fn derive(graph: &Graph, project: &Project, _: Ask) -> Result<Output> {
    let mut out = Output::default();
    let files = config::concept_files(project)?;
    let declared = config::contexts(&files)?;
    let context_of = assign(graph, &declared, &project.settings.context_prefixes)?;

    let blank = |name: &str| Node::new(L::CONTEXT, context_id(name)).and(key::NAME, name);
    let mut contexts: BTreeMap<&str, Node> = context_of.values().map(|&name| (name, blank(name))).collect();
    for Declared { table, .. } in &declared {
        let name = table.name.get_ref();
        let canonical = table.canonical_crate.as_ref().map_or("", |name| name.get_ref());
        let node = blank(name).and(key::IS_DECLARED, true).and(key::CANONICAL_CRATE, canonical);
        contexts.insert(name, node.and(key::OWNING_RFC, &table.owning_rfc));
    }
    out.facts.nodes.extend(contexts.into_values());

    for at in graph.own(L::CRATE).chain(graph.own(L::ITEM)) {
        let is_item = graph[at].label == L::ITEM;
        let mut patch = graph.patch(at);
        if let Some(&context) = context_of.get(graph[at].str(if is_item { "crate" } else { "name" })) {
            patch.put(key::BOUNDED_CONTEXT, context);
            out.facts.link(patch.id, E::BELONGS_TO, context_id(context));
        }
        if is_item {
            patch.put(key::LINEAGE, lineage(graph, at));
        }
        out.facts.add(patch);
    }
    publish(graph, project, &mut out)?;
    out.facts.merge_patches();
    Ok(out)
}

fn context_id(name: &str) -> Id {
    Id::of(&["context", name])
}

/// The context of each workspace crate, by name.
fn assign<'a>(
    graph: &Graph<'a>,
    declared: &'a [Declared<config::Context>],
    prefixes: &[String],
) -> Result<BTreeMap<&'a str, &'a str>> {
    let names = graph.own(L::CRATE).map(|at| graph.name(at));
    let mut context_of: BTreeMap<&str, &str> = names.map(|name| (name, by_prefix(name, prefixes))).collect();
    let mut claimed = BTreeMap::new();
    for Declared { file, table } in declared {
        let context = table.name.get_ref().as_str();
        for name in &table.crates {
            let Some(assigned) = context_of.get_mut(name.get_ref().as_str()) else {
                return Err(unknown_crate(file, name, context_of.into_keys()));
            };
            *assigned = context;
            if let Some(other) = claimed.insert(name.get_ref(), context).filter(|&other| other != context) {
                return Err(file.error(name, format!("crate `{name}` is already in context `{other}`")));
            }
        }
    }
    for Declared { file, table } in declared {
        let Some(name) = &table.canonical_crate else { continue };
        match context_of.get(name.get_ref().as_str()) {
            None => return Err(unknown_crate(file, name, context_of.into_keys())),
            Some(context) if context != table.name.get_ref() => {
                let message =
                    format!("canonical crate `{name}` is in context `{context}`, not `{}`", table.name);
                return Err(file.error(name, message).with_hint("add it to `crates`"));
            }
            Some(_) => {}
        }
    }
    Ok(context_of)
}

/// A crate's name without its npm scope and its layer prefixes, in which `_` may stand for `-`.
fn by_prefix<'a>(name: &'a str, prefixes: &[String]) -> &'a str {
    let mut rest = name.rsplit('/').next().unwrap_or(name);
    let spellings: Vec<String> = prefixes.iter().flat_map(|p| [p.clone(), p.replace('-', "_")]).collect();
    while let Some(shorter) = spellings
        .iter()
        .filter_map(|prefix| rest.strip_prefix(prefix.as_str()))
        .find(|shorter| !shorter.is_empty() && shorter.len() < rest.len())
    {
        rest = shorter;
    }
    rest
}

fn lineage(graph: &Graph, item: At) -> Vec<String> {
    let owner = graph.owner(item).or_else(|| graph.out(item, E::IMPLEMENTS_FOR).next());
    let owner = owner.filter(|&owner| graph[owner].get(key::CRATE) == graph[item].get(key::CRATE));
    let mut chain: Vec<At> = [item].into_iter().chain(owner).collect();
    let mut inner = item;
    while let Some(module) = graph.out(inner, E::IN_MODULE).find(|module| !chain.contains(module)) {
        chain.push(module);
        inner = module;
    }
    chain.into_iter().map(|at| graph.qname(at).to_owned()).collect()
}

fn publish(graph: &Graph, project: &Project, out: &mut Output) -> Result<()> {
    let file = config::published_file(project.sources)?;
    for Declared { file, table } in config::published(file.as_slice())? {
        let mut crates = graph.all(L::CRATE).filter(|&at| graph.name(at) == table.name.get_ref()).peekable();
        if crates.peek().is_none() {
            return Err(unknown_crate(file, &table.name, graph.all(L::CRATE).map(|at| graph.name(at))));
        }
        out.facts.nodes.extend(crates.map(|at| {
            graph
                .patch(at)
                .and(key::PUBLISHED_LANGUAGE, true)
                .and(key::LANGUAGE_NAME, &table.language)
                .and(key::OWNING_CONTEXT, &table.owning_context)
                .and(key::CONSUMERS, table.consumers.clone())
        }));
    }
    Ok(())
}

fn unknown_crate<'a>(
    file: &TomlFile,
    name: &Spanned<String>,
    known: impl Iterator<Item = &'a str>,
) -> cfdb_core::Error {
    file.error(name, format!("the workspace has no crate `{name}`"))
        .with_hint(suggest::did_you_mean(name.get_ref(), known))
}
