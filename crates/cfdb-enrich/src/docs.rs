//! Links items and concepts to the design documents that name them.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Error, ErrorKind, Id, Label as L, Layer, Node, Result, key};
use globset::{GlobBuilder, GlobSetBuilder};

use crate::graph::{At, Graph};
use crate::words::{distinct, identifiers, snake_case};
use crate::{Ask, Output, Pass, Project, no_questions};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Docs,
    reads: &[Layer::Concepts],
    numerous: &[],
    inputs,
    questions: no_questions,
    derive,
};

const USUAL_GLOBS: [&str; 3] =
    ["**/{doc,docs,rfc,rfcs,adr,adrs,design}/**/*.md", "**/{rfc,adr}[-_0-9]*.md", ".concept-graph/**/*.md"];

/// A bare name that fits more definitions than this says nothing about any of them.
const MAX_NAMESAKES: usize = 4;

fn inputs(project: &Project) -> Result<Vec<String>> {
    let files = documents(project)?.into_iter().flat_map(|path| [project.sources.hash(&path), path]);
    Ok(files.chain(globs(project).into_iter().map(String::from)).collect())
}

fn derive(graph: &Graph, project: &Project, _: Ask) -> Result<Output> {
    let mut out = Output::default();
    let mut by_name = BTreeMap::<&str, Vec<At>>::new();
    for item in graph.all(L::ITEM).filter(|&item| graph.is_production(item)) {
        if !matches!(graph.kind(item), "Impl" | "TopLevel") {
            by_name.entry(graph.name(item)).or_default().push(item);
        }
    }
    let paths = documents(project)?;
    if paths.is_empty() {
        let globs = globs(project).join(", ");
        out.warn(
            "no_docs",
            format!("no document matches {globs}; set `docs` under [enrich] in .cfdb/config.toml"),
        );
    }
    for path in paths {
        let bytes = match project.sources.read(&path) {
            Ok(bytes) => bytes,
            Err(error) => {
                out.warn("unreadable_doc", format!("cannot read {path}: {error}"));
                continue;
            }
        };
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}');
        let node = Node::new(L::RFC_DOC, Id::of(&["document", &path])).and(key::PATH, &path);
        let id = out.facts.add(node.and(key::TITLE, title(&path, text)));
        let items = mentions(text).into_iter().flat_map(|mention| mention.items(graph, &by_name));
        let concepts = graph.all(L::CONCEPT).filter(|&concept| has_phrase(text, graph.name(concept)));
        for at in distinct(items.chain(concepts)) {
            out.facts.link(graph[at].id, E::REFERENCED_BY, id);
        }
    }
    Ok(out)
}

fn globs<'a>(project: &Project<'a>) -> Vec<&'a str> {
    project
        .settings
        .docs
        .as_ref()
        .map_or(USUAL_GLOBS.into(), |globs| globs.iter().map(String::as_str).collect())
}

/// The sorted paths of the documents that git does not ignore.
fn documents(project: &Project) -> Result<Vec<String>> {
    let refuse = |error| Error::new(ErrorKind::Config, format!(".cfdb/config.toml: `docs`: {error}"));
    let mut set = GlobSetBuilder::new();
    for glob in globs(project) {
        set.add(
            GlobBuilder::new(glob).case_insensitive(true).literal_separator(true).build().map_err(refuse)?,
        );
    }
    let set = set.build().map_err(refuse)?;
    Ok(project.files(|path| set.is_match(path)))
}

fn title<'a>(path: &'a str, text: &'a str) -> &'a str {
    let prose = text.split("```").step_by(2).flat_map(str::lines);
    let mut headings = prose.filter(|line| line.starts_with('#')).map(|line| line.trim_matches('#').trim());
    headings.find(|title| !title.is_empty()).or(Utf8Path::new(path).file_stem()).unwrap_or(path)
}

fn has_phrase(text: &str, phrase: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(phrase)
        .any(|(at, _)| !text[..at].ends_with(is_word) && !text[at + phrase.len()..].starts_with(is_word))
}

/// A name or a path in a document.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Mention<'a> {
    segments: Vec<&'a str>,
    /// It stands between backticks.
    is_code: bool,
}

fn mentions(text: &str) -> BTreeSet<Mention<'_>> {
    let blocks = text.split("```").enumerate();
    let spans = blocks.flat_map(|(block, text)| {
        let spans = text.lines().flat_map(|line| line.split('`').enumerate());
        spans.map(move |(span, text)| (block % 2 == 1 || span % 2 == 1, text))
    });
    let paths = spans.flat_map(|(is_code, text)| {
        let paths = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':' | '.'));
        paths.map(move |path| Mention { segments: identifiers(path).collect(), is_code })
    });
    // `Ledger::append` names the type as well as the method.
    let prefixes = paths.flat_map(|Mention { segments, is_code }| {
        (1..=segments.len().min(16))
            .map(move |length| Mention { segments: segments[..length].to_vec(), is_code })
    });
    prefixes.collect()
}

impl Mention<'_> {
    fn items(&self, graph: &Graph, by_name: &BTreeMap<&str, Vec<At>>) -> Vec<At> {
        let Some((&name, qualifiers)) = self.segments.split_last() else { return Vec::new() };
        let namesakes = by_name.get(name).into_iter().flatten().copied();
        if !qualifiers.is_empty() {
            let fits = |path: &str| {
                let mut segments = identifiers(path);
                qualifiers
                    .iter()
                    .all(|&wanted| wanted == "crate" || segments.any(|segment| segment == wanted))
            };
            let has_path =
                |&item: &At| fits(graph.qname(item)) || graph[item].get(key::PATHS).iter().any(|p| fits(p));
            return namesakes.filter(has_path).collect();
        }
        // In prose, a single word such as "Order" or "parse" is just English.
        let is_compound = snake_case(name).contains('_');
        let is_meant = |&item: &At| is_compound || (self.is_code && graph.kind(item) != ItemKind::Method);
        let items: Vec<At> = namesakes.filter(is_meant).collect();
        if distinct(items.iter().map(|&item| graph.qname(item))).len() > MAX_NAMESAKES {
            Vec::new()
        } else {
            items
        }
    }
}
