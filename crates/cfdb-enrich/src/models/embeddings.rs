//! Gives items their vectors, and pairs those that seem to do one job.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Facts, Label as L, Layer, Node, Result, key};

use super::{Vector, neighbours, text};
use crate::graph::{At, Graph};
use crate::quality::{functions, written_items};
use crate::words::rounded;
use crate::{Output, Pass, no_inputs, no_questions};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Embeddings,
    reads: &[Layer::Metrics, Layer::References, Layer::Literals],
    numerous: &[L::PARAM, L::CALL_SITE, L::REFERENCE, L::LITERAL],
    inputs: no_inputs,
    questions: no_questions,
    derive: |_, _, _| Ok(super::without_model("embeddings")),
};

/// A smaller function or type says too little to be compared.
const MIN_TOKENS: i64 = 20;
const MIN_MEMBERS: usize = 3;

const MIN_SCORE: f32 = 0.2;

/// An item's nearest few may be its copies. The cosine of the next ones is what is usual around it.
const POSSIBLE_COPIES: usize = 3;
/// The cosine of unrelated code, for where there is too little to tell what is usual.
const UNRELATED: f32 = 0.15;

/// The smaller of a pair may be this share of the larger without counting against it.
const SIZE_RATIO: f32 = 0.6;
/// What is left of the score of functions that take different numbers of parameters.
const OTHER_ARITY: f32 = 0.7;

/// Gives one vector for each text.
pub type Embed<'a> = &'a dyn Fn(&[&str]) -> Result<Vec<Vec<i8>>>;

struct Embedded {
    item: At,
    code: Vector,
    doc: Option<Vector>,
}

pub fn derive(facts: &Facts, model: &str, embed: Embed) -> Result<Output> {
    let (graph, mut out) = (&Graph::new(facts), super::resting_on(model, "embeddings"));
    let compared =
        BTreeSet::from_iter(written_items(graph).into_iter().filter(|&item| size(graph, item) > 0));
    let embedded = embed_items(graph, &compared, embed)?;
    for Embedded { item, code, doc } in &embedded {
        let patch = graph.patch(*item).and(key::EMBEDDING_MODEL, model).and(key::EMBEDDING, code.to_hex());
        out.facts.add(patch.and(key::DOC_EMBEDDING, doc.as_ref().map(Vector::to_hex).unwrap_or_default()));
    }

    let compared = embedded.iter().filter(|it| compared.contains(&it.item));
    let (functions, types): (Vec<_>, Vec<_>) = compared.partition(|it| graph.is_function(it.item));
    for (a, b, score) in pairs(graph, &functions).into_iter().chain(pairs(graph, &types)) {
        let pair =
            Node::new(L::SEMANTIC_PAIR, graph[a].id.child(&["semantic pair", &graph[b].id.to_string()]))
                .and(key::SCORE, rounded(score.into()))
                .and(key::IS_LINKED, is_linked(graph, a, b))
                .and(key::MODEL, model);
        let id = out.facts.add(pair);
        out.facts.link(id, E::HAS_SIDE, graph[a].id);
        out.facts.link(id, E::HAS_SIDE, graph[b].id);
    }
    Ok(out)
}

/// What `search` can find outside tests. The body counts only of the items that are `compared`.
fn embed_items(graph: &Graph, compared: &BTreeSet<At>, embed: Embed) -> Result<Vec<Embedded>> {
    let is_wanted = |&item: &At| {
        let is_derived =
            graph[item].get(key::IN_TRAIT_IMPL) && !graph[item].get(key::EXPANDED_FROM).is_empty();
        let is_block = matches!(ItemKind::of(&graph[item]), Some(ItemKind::Impl | ItemKind::TopLevel));
        graph.is_production(item) && !is_derived && !is_block
    };
    let describe = |item: At| {
        let body = if compared.contains(&item) { text::body(graph, item) } else { String::new() };
        (item, [text::interface(graph, item), body, text::documentation(graph, item)])
    };
    let described = Vec::from_iter(graph.all(L::ITEM).filter(is_wanted).map(describe));
    let texts = described.iter().flat_map(|(_, texts)| texts).map(String::as_str);
    let texts = Vec::from_iter(texts.filter(|text| !text.is_empty()));
    let vectors = BTreeMap::from_iter(texts.iter().copied().zip(embed(&texts)?.into_iter().map(Vector::new)));

    let assemble = |(item, texts): &(At, [String; 3])| {
        let [interface, body, doc] = texts.each_ref().map(|text| vectors.get(text.as_str()));
        let code =
            interface.zip(body).map(|(a, b)| a.midway_to(b)).or_else(|| interface.or(body).cloned())?;
        Some(Embedded { item: *item, code, doc: doc.cloned() })
    };
    Ok(described.iter().filter_map(assemble).collect())
}

/// The items that are each among the other's nearest, with their score.
///
/// All the code on one subject is close, whatever it does. So the score is not the cosine, but how far that is on the
/// way from what is usual around the two to 1.
fn pairs(graph: &Graph, items: &[&Embedded]) -> Vec<(At, At, f32)> {
    let nearest = neighbours::nearest(&Vec::from_iter(items.iter().map(|it| &it.code)));
    let usual = |at: usize| {
        let others = nearest[at].iter().skip(POSSIBLE_COPIES);
        others.map(|near| near.cosine).sum::<f32>() / (neighbours::KEPT - POSSIBLE_COPIES) as f32
    };
    let mut pairs = Vec::new();
    for (at, a) in items.iter().enumerate() {
        for near in
            nearest[at].iter().filter(|it| it.at > at && nearest[it.at].iter().any(|back| back.at == at))
        {
            let b = items[near.at];
            let cosine = match a.doc.as_ref().zip(b.doc.as_ref()) {
                Some((a, b)) => (2.0 * near.cosine + a.cosine(b)) / 3.0,
                None => near.cosine,
            };
            let usual = f32::midpoint(usual(at), usual(near.at)).clamp(UNRELATED, 0.99);
            let score = (cosine - usual) / (1.0 - usual) * agreement(graph, a.item, b.item);
            // Twins under different `cfg`s are one definition.
            if score >= MIN_SCORE && graph.qname(a.item) != graph.qname(b.item) {
                pairs.push((a.item, b.item, score.min(1.0)));
            }
        }
    }
    pairs
}

/// Up to 1, by what words do not show: their sizes, their numbers of parameters, and whether both are enums.
fn agreement(graph: &Graph, a: At, b: At) -> f32 {
    if (graph.kind(a) == ItemKind::Enum) != (graph.kind(b) == ItemKind::Enum) {
        return 0.0;
    }
    let [size_a, size_b] = [a, b].map(|item| size(graph, item) as f32);
    let arity =
        if graph[a].get(key::PARAM_COUNT) == graph[b].get(key::PARAM_COUNT) { 1.0 } else { OTHER_ARITY };
    arity * (size_a.min(size_b) / size_a.max(size_b) / SIZE_RATIO).min(1.0)
}

/// A function's tokens or a type's members; 0 for an item that is not compared.
fn size(graph: &Graph, item: At) -> usize {
    match (graph[item].get(key::TOKEN_COUNT), graph.members(item).count()) {
        (tokens @ MIN_TOKENS.., _) if graph.is_function(item) => tokens as usize,
        (_, members @ MIN_MEMBERS..) if graph.is_data_type(item) => members,
        _ => 0,
    }
}

fn is_linked(graph: &Graph, a: At, b: At) -> bool {
    let names = |from: At, to: At| {
        let types = graph.members(from).flat_map(|member| graph.out(member, E::TYPE_OF));
        types.chain(graph.out(from, E::SUPERTRAIT)).chain(graph.out(from, E::USES)).any(|named| named == to)
    };
    functions::is_linked(graph, a, b) || names(a, b) || names(b, a)
}
