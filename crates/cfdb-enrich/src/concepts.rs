//! Labels items with the concepts that project files and comments declare.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::ItemKind;
use cfdb_core::store::Rows;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, Place, Result, key, suggest};
use regex::Regex;
use serde_json::Value;
use toml::Spanned;

use crate::config::{self, Declared, TomlFile};
use crate::graph::{At, Graph, Links};
use crate::words::distinct;
use crate::{Ask, Output, Pass, Project, Question};

pub(crate) const PASS: Pass =
    Pass { layer: Layer::Concepts, reads: &[], numerous: &[], inputs, questions, derive };

struct Concept {
    node: Node,
    items: BTreeSet<At>,
    canonical: BTreeSet<At>,
    synonyms: BTreeSet<String>,
}

#[derive(Default)]
struct Concepts(BTreeMap<String, Concept>);

fn inputs(project: &Project) -> Result<Vec<String>> {
    Ok(config::concept_files(project)?.into_iter().map(TomlFile::into_input).collect())
}

fn questions(project: &Project) -> Result<Vec<Question>> {
    let files = config::concept_files(project)?;
    let declared = config::concepts(&files)?;
    Ok(declared
        .iter()
        .filter_map(|concept| Some(question(concept.file, concept.table.cypher.as_ref()?)))
        .collect())
}

fn derive(graph: &Graph, project: &Project, ask: Ask) -> Result<Output> {
    let mut out = Output::default();
    let mut concepts = Concepts::default();
    let files = config::concept_files(project)?;
    let declared = config::concepts(&files)?;
    for Declared { file, table } in &declared {
        let concept = concepts.declare(table.name.get_ref(), "config", file.place(&table.name));
        for pattern in &table.items {
            concept.select(matching(graph, file, pattern)?, &file.place(pattern), &mut out);
        }
        for path in &table.canonical {
            concept.canonical.extend(named(graph, file, path)?);
        }
    }
    concepts.read_markers(graph, &mut out);
    for Declared { file, table } in &declared {
        for synonym in table.synonyms.iter().filter(|synonym| synonym.get_ref() != table.name.get_ref()) {
            concepts.declare(synonym.get_ref(), "synonym", file.place(synonym));
            if let Some(concept) = concepts.0.get_mut(table.name.get_ref()) {
                concept.synonyms.insert(synonym.get_ref().clone());
            }
        }
    }
    // Queries come last and in order, so that each may build on the labels before it.
    for Declared { file, table } in &declared {
        let Some(query) = &table.cypher else { continue };
        let rows = ask(&question(file, query), &concepts.facts(graph))?;
        if let Some(concept) = concepts.0.get_mut(table.name.get_ref()) {
            concept.select(queried(graph, file, query, &rows)?, &file.place(query), &mut out);
        }
    }
    if concepts.0.is_empty() {
        let message = "no concept is declared; add a [[concept]] table to a file in .cfdb/concepts/, \
                       or `cfdb:canonical(Name)` to a doc comment";
        out.warn("no_concepts", message);
    }
    out.facts = concepts.facts(graph);
    Ok(out)
}

impl Concepts {
    /// The concept of this name; its first declaration gives it its place.
    fn declare(&mut self, name: &str, by: &str, place: Place) -> &mut Concept {
        self.0.entry(name.to_owned()).or_insert_with(|| Concept {
            node: Node::new(L::CONCEPT, concept_id(name))
                .and(key::NAME, name)
                .and(key::ASSIGNED_BY, by)
                .and(key::FILE, place.file)
                .and(key::LINE, place.line)
                .and(key::COL, place.col),
            items: BTreeSet::new(),
            canonical: BTreeSet::new(),
            synonyms: BTreeSet::new(),
        })
    }

    /// Reads `cfdb:canonical(Name)` and `cfdb:concept(Name)` where they start a line of a comment.
    fn read_markers(&mut self, graph: &Graph, out: &mut Output) {
        let mut items: Vec<At> = graph.own(L::ITEM).collect();
        items.sort_by_key(|&at| (graph[at].get(key::FILE), graph[at].get(key::LINE)));
        for item in items {
            let comments = graph.out(item, E::HAS_COMMENT).map(|comment| graph[comment].get(key::TEXT));
            for line in graph[item].get(key::DOC_TEXT).lines().chain(comments) {
                let Some((is_canonical, names)) = marker(line) else { continue };
                if names.is_empty() {
                    let place = graph.location(item);
                    out.warn("bad_marker", format!("{place}: `{}` names no concept", line.trim()));
                }
                for name in names {
                    let position = |name| usize::try_from(graph[item].int(name)).unwrap_or_default();
                    let place = Place::new(graph[item].get(key::FILE), position("line"), position("col"));
                    let concept = self.declare(name, "marker", place);
                    if is_canonical { &mut concept.canonical } else { &mut concept.items }.insert(item);
                }
            }
        }
    }

    fn facts(&self, graph: &Graph) -> Facts {
        let mut facts = Facts::default();
        let names: Vec<String> = self.0.keys().cloned().collect();
        let equivalences = self.0.values().enumerate().flat_map(|(at, concept)| {
            let others = concept.synonyms.iter().filter_map(|name| names.binary_search(name).ok());
            others.flat_map(move |other| [(at, other), (other, at)])
        });
        let equivalences = Links::new(names.len(), equivalences.collect());
        for (at, concept) in self.0.values().enumerate() {
            let equivalent = distinct(equivalences.reach([at]).into_iter().map(|other| names[other].clone()));
            let id = facts.add(concept.node.clone().and(key::NAMES, equivalent));
            for synonym in &concept.synonyms {
                facts.link(id, E::EQUIVALENT_TO, concept_id(synonym));
            }
            let methods =
                concept.canonical.iter().flat_map(|&item| graph.out(item, E::HAS_METHOD).chain([item]));
            let within = methods.flat_map(|method| graph.out(method, E::DISPATCHES_TO).chain([method]));
            let is_nested = |&item: &At| {
                let mut rests = concept
                    .canonical
                    .iter()
                    .filter_map(|&outer| graph.qname(item).strip_prefix(graph.qname(outer)));
                rests.any(|rest| rest.starts_with("::") || rest.starts_with('.'))
            };
            let within = within.chain(graph.own(L::ITEM).filter(is_nested));
            let edges = [
                (E::WITHIN_CANONICAL, within.collect()),
                (E::LABELED_AS, &concept.items | &concept.canonical),
                (E::CANONICAL_FOR, concept.canonical.clone()),
            ];
            for (label, items) in edges {
                for item in items {
                    facts.link(graph[item].id, label, id);
                }
            }
        }
        facts
    }
}

impl Concept {
    fn select(&mut self, items: Vec<At>, selector: &Place, out: &mut Output) {
        if items.is_empty() {
            let name = self.node.get(key::NAME);
            out.warn("empty_concept", format!("{selector}: this selects no item for concept `{name}`"));
        }
        self.items.extend(items);
    }
}

fn question(file: &TomlFile, query: &Spanned<String>) -> Question {
    Question::Cypher(query.get_ref().clone(), file.place(query))
}

fn concept_id(name: &str) -> Id {
    Id::of(&["concept", name])
}

/// Whether a line marks a canonical rather than a mere member, and of which concepts.
fn marker(line: &str) -> Option<(bool, Vec<&str>)> {
    let rest = line.trim_start_matches([' ', '\t', '*', '`']).strip_prefix("cfdb:")?;
    let (word, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    let is_canonical = word == "canonical";
    if !is_canonical && word != "concept" {
        return None;
    }
    let list = match rest.trim_start().strip_prefix('(') {
        Some(inside) => inside.split(')').next(),
        None => rest.trim_start_matches([':', '=']).split_whitespace().next(),
    };
    let names = list.unwrap_or_default().split(',').map(|name| name.trim_matches([' ', '"', '`', '.']));
    Some((is_canonical, names.filter(|name| !name.is_empty()).collect()))
}

/// An item's qname and other paths, and `m::Type::name` for `m::<Type as Trait>::name`.
fn spellings<'a>(graph: &Graph<'a>, item: At) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
    let owner = graph[item].get(key::IN_TRAIT_IMPL).then(|| graph.owner(item)).flatten();
    let plain = owner.map(|owner| format!("{}::{}", graph.qname(owner), graph.name(item)).into());
    graph.node(item).get(key::PATHS).iter().map(Cow::from).chain([graph.qname(item).into()]).chain(plain)
}

/// The items with a path that the whole pattern matches.
fn matching(graph: &Graph, file: &TomlFile, pattern: &Spanned<String>) -> Result<Vec<At>> {
    // Compiling it bare first refuses `a)(b`, which the group around it would balance.
    let regex = Regex::new(pattern.get_ref()).and_then(|_| Regex::new(&format!("^(?:{pattern})$")));
    let regex = regex.map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        file.error(pattern, format!("invalid regex `{pattern}`: {cause}"))
    })?;
    let items = graph.all(L::ITEM).filter(|&item| graph.kind(item) != ItemKind::Impl);
    Ok(items.filter(|&item| spellings(graph, item).any(|path| regex.is_match(&path))).collect())
}

/// The items with exactly this path.
fn named(graph: &Graph, file: &TomlFile, path: &Spanned<String>) -> Result<Vec<At>> {
    let wanted = path.get_ref();
    let items = graph.all(L::ITEM).filter(|&item| spellings(graph, item).any(|path| path == *wanted));
    let items: Vec<At> = items.collect();
    if items.is_empty() {
        let name = wanted.rsplit([':', '.']).next().unwrap_or_default();
        let namesakes = graph.own(L::ITEM).filter(|&item| graph.name(item) == name);
        let nearest = suggest::closest(wanted, graph.all(L::ITEM).map(|item| graph.qname(item)))
            .or_else(|| namesakes.map(|item| graph.qname(item)).min());
        let hint = nearest.map(|nearest| format!("did you mean `{nearest}`?")).unwrap_or_default();
        return Err(file.error(path, format!("the canonical `{path}` does not exist")).with_hint(hint));
    }
    Ok(items)
}

/// The items in a query's first column, given as nodes, ids or qnames.
fn queried(graph: &Graph, file: &TomlFile, query: &Spanned<String>, rows: &Rows) -> Result<Vec<At>> {
    let mut by_qname = BTreeMap::<&str, Vec<At>>::new();
    for item in graph.all(L::ITEM) {
        by_qname.entry(graph.qname(item)).or_default().push(item);
    }
    let mut items = Vec::new();
    for value in rows.rows.iter().filter_map(|row| row.first()).filter(|value| !value.is_null()) {
        let text = value.get("id").unwrap_or(value).as_str().unwrap_or_default();
        let by_id = graph.place(Id::parse(text)).filter(|&at| graph[at].label == L::ITEM);
        match (by_id, by_qname.get(text)) {
            (Some(item), _) => items.push(item),
            (None, Some(twins)) => items.extend(twins),
            (None, None) => {
                let shown =
                    if let Value::Object(_) = value { "another node".to_owned() } else { value.to_string() };
                let message = format!("the query's first column must be an item or its qname, not {shown}");
                return Err(file.error(query, message));
            }
        }
    }
    Ok(items)
}
