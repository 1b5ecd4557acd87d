//! Has a chat model describe each concept and each cluster of possible copies, and judge each pair of those.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, Result, key};

use super::{Prompt, Reply, STALE_LABELS};
use crate::classify::rows::{Items, Table};
use crate::graph::{At, Graph, Links};
use crate::{Ask, Output, Pass, Question, no_inputs};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Labels,
    reads: &[Layer::Concepts, Layer::Quality],
    numerous: &[],
    inputs: no_inputs,
    questions: |_| Ok(CANDIDATES.map(Question::Catalog).into()),
    derive: |_, _, _| Ok(super::without_model("chat")),
};

/// The catalog queries whose rows are the pairs to judge.
const CANDIDATES: [&str; 2] = ["hsb-similar", "hsb-semantic"];

/// How many items of a concept or a cluster the model is shown.
const SHOWN_ITEMS: usize = 4;
/// How many characters of code it is shown in one question, shared among the items.
const SHOWN_CHARACTERS: usize = 6000;

/// The text of a source file, if it is still as the facts have it.
pub type Source<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Answers a question, which is given with its number and that of all. The error is the cause in words.
pub type Chat<'a> = &'a mut dyn FnMut(&Prompt, usize, usize) -> Result<Reply, String>;

/// What one question is about.
struct Subject {
    kind: &'static str,
    concept: Option<At>,
    items: Vec<At>,
}

/// A question that gets no reply leaves the others as they are, and is counted in a warning.
pub fn derive(facts: &Facts, model: &str, ask: Ask, source: Source, chat: Chat) -> Result<Output> {
    let (graph, mut out) = (&Graph::new(facts), super::resting_on(model, "labels"));
    let subjects = subjects(graph, ask)?;
    let mut failures = Vec::new();
    for (done, subject) in subjects.iter().enumerate() {
        match subject.prompt(graph, source).and_then(|prompt| chat(&prompt, done, subjects.len())) {
            Ok(reply) => subject.write(graph, model, reply, &mut out.facts),
            Err(cause) => failures.push((subject, cause)),
        }
    }
    if let [(first, cause), ..] = &failures[..] {
        let (failed, all, kind, name) = (failures.len(), subjects.len(), first.kind, first.name(graph));
        let mut message = format!(
            "labels are missing or out of date for {failed} of {all} questions, such as the {kind} `{name}`: {cause}"
        );
        if let Some((_, last)) = failures.last().filter(|(_, last)| last != cause) {
            message += &format!("; and for the last: {last}");
        }
        out.warn(STALE_LABELS, message);
    }
    Ok(out)
}

fn subjects(graph: &Graph, ask: Ask) -> Result<Vec<Subject>> {
    let by_qname = |mut items: Vec<At>| {
        items.sort_by_key(|&item| (graph.qname(item), item));
        items
    };
    let (items, mut pairs) = (Items::new(graph), BTreeSet::new());
    for name in CANDIDATES {
        let rows = ask(&Question::Catalog(name), &Facts::default())?;
        let named =
            Table::new(name, &rows).select(["item", "similar_to"])?.map(|row| by_qname(items.named(row)));
        pairs.extend(named.filter(|pair| pair.len() == 2));
    }

    // A cluster is all the functions of one shape, or all that candidate pairs join.
    let mut by_shape = BTreeMap::<&str, Vec<At>>::new();
    for item in graph.own(L::ITEM).filter(|&item| graph.is_production(item)) {
        by_shape.entry(graph.node(item).get(key::DUP_CLUSTER_ID)).or_default().push(item);
    }
    by_shape.remove("");
    let links =
        Links::new(graph.len(), pairs.iter().flat_map(|it| [(it[0], it[1]), (it[1], it[0])]).collect());
    let joined = pairs.iter().map(|pair| links.reach([pair[0]]));
    let clusters: BTreeSet<Vec<At>> =
        by_shape.into_values().chain(joined).filter(|it| it.len() > 1).map(by_qname).collect();

    let concepts = graph.all(L::CONCEPT).map(|concept| {
        let mut items = by_qname(graph.sources(concept, E::LABELED_AS).collect());
        items.sort_by_key(|&item| graph.out(item, E::CANONICAL_FOR).all(|it| it != concept));
        Subject { kind: "concept", concept: Some(concept), items }
    });
    let of_kind = |kind| move |items| Subject { kind, concept: None, items };
    let copies = clusters.into_iter().map(of_kind("cluster")).chain(pairs.into_iter().map(of_kind("pair")));
    Ok(concepts.filter(|concept| !concept.items.is_empty()).chain(copies).collect())
}

impl Subject {
    fn name(&self, graph: &Graph) -> String {
        let qnames = || Vec::from_iter(self.items.iter().map(|&item| graph.qname(item))).join(", ");
        self.concept.map_or_else(qnames, |concept| graph.name(concept).to_owned())
    }

    fn prompt(&self, graph: &Graph, source: Source) -> Result<Prompt, String> {
        let mut material =
            self.concept.map_or_else(String::new, |it| format!("The concept: {}\n\n", graph.name(it)));
        let shown = &self.items[..self.items.len().min(SHOWN_ITEMS)];
        for &item in shown {
            let code = String::from_iter(
                code_of(&graph[item], source)?.chars().take(SHOWN_CHARACTERS / shown.len()),
            );
            material += &format!("{}:\n```\n{code}\n```\n\n", graph.qname(item));
        }
        Ok(Prompt { is_pair: self.kind == "pair", material })
    }

    fn write(&self, graph: &Graph, model: &str, reply: Reply, facts: &mut Facts) {
        let described = self.concept.as_ref().map_or(&self.items[..], std::slice::from_ref);
        let id = described
            .iter()
            .fold(Id::of(&["model label", self.kind]), |id, &it| id.child(&[&graph[it].id.to_string()]));
        let label = Node::new(L::MODEL_LABEL, id)
            .and(key::KIND, self.kind)
            .and(key::SUBJECT, self.name(graph))
            .and(key::VERDICT, reply.verdict)
            .and(key::TEXT, reply.text)
            .and(key::MODEL, model);
        facts.add(graph.placed(label, described[described.len() - 1]));
        described.iter().for_each(|&it| facts.link(id, E::DESCRIBES, graph[it].id));
    }
}

/// An item's lines, with its documentation. One of a dependency has only its signature.
fn code_of(item: &Node, source: Source) -> Result<String, String> {
    if item.get(key::IS_EXTERN) {
        return Ok(item.get(key::SIGNATURE).to_owned());
    }
    let file = item.get(key::FILE);
    let text = source(file).ok_or_else(|| format!("{file} no longer matches the snapshot"))?;
    let span = item.get(key::START_LINE)..=item.get(key::END_LINE).max(item.get(key::LINE));
    let lines =
        (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(number, _)| span.contains(number));
    Ok(Vec::from_iter(lines.map(|(_, line)| line)).join("\n"))
}
