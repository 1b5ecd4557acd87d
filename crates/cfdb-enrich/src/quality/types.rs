//! Compares types by their members, their neighbours and what they convert to.

use std::collections::BTreeMap;

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::{Candidates, Similarity};
use crate::graph::{At, Graph};
use crate::words::{distinct, overlap, snake_case, sorted};

struct Profile<'a> {
    item: At,
    is_enum: bool,
    names: Vec<String>,
    types: Vec<&'a str>,
    methods: Vec<&'a str>,
    users: Vec<At>,
    conversions: Vec<At>,
    /// The types that its members and its methods' signatures name.
    mentions: Vec<At>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Feature<'a> {
    Names(&'a [String]),
    Types(&'a [&'a str]),
    Name(&'a str),
    Conversion(At),
}

pub(super) fn compare(graph: &Graph, types: impl Iterator<Item = At>) -> Vec<(At, At, Similarity)> {
    let mut conversions = conversions(graph);
    let profiles = types.map(|item| Profile::new(graph, item, conversions.remove(&item).unwrap_or_default()));
    let profiles: Vec<Profile> = profiles.filter(|profile| profile.types.len() >= 2).collect();
    let mut candidates = Candidates::new();
    for (at, profile) in profiles.iter().enumerate() {
        let names = profile.names.iter().map(|name| Feature::Name(name));
        let targets = profile.conversions.iter().map(|&target| Feature::Conversion(target));
        let exact = [Feature::Names(&profile.names), Feature::Types(&profile.types)];
        candidates.add(at, exact, names.chain(targets));
    }
    let pairs = candidates.pairs().into_iter().map(|(a, b)| (&profiles[a], &profiles[b]));
    pairs.filter(|(a, b)| a.is_enum == b.is_enum).map(|(a, b)| (a.item, b.item, similarity(a, b))).collect()
}

/// For each workspace type, those that a function of one argument turns it into or makes it from.
fn conversions(graph: &Graph) -> BTreeMap<At, Vec<At>> {
    let is_own_type = |&ty: &At| graph.is_data_type(ty) && !graph[ty].get(key::IS_EXTERN);
    let mut found = BTreeMap::<At, Vec<At>>::new();
    for function in graph.own(L::ITEM).filter(|&item| graph.is_function(item)) {
        let name = snake_case(graph.name(function));
        let converts = name.split('_').any(|word| matches!(word, "from" | "into" | "to" | "as" | "convert"));
        let has_self = graph[function].get(key::HAS_SELF);
        if !converts || graph[function].get(key::PARAM_COUNT) + i64::from(has_self) != 1 {
            continue;
        }
        let receiver = graph.owner(function).filter(|_| has_self);
        let inputs = graph.params(function).flat_map(|param| graph.out(param, E::TYPE_OF)).chain(receiver);
        for from in inputs.filter(is_own_type) {
            let outputs = graph.out(function, E::RETURNS).filter(is_own_type);
            for to in outputs.filter(|&to| to != from && !graph.name(to).ends_with("Error")) {
                found.entry(from).or_default().push(to);
                found.entry(to).or_default().push(from);
            }
        }
    }
    found
}

impl<'a> Profile<'a> {
    fn new(graph: &Graph<'a>, item: At, conversions: Vec<At>) -> Self {
        let names = graph.members(item).map(|member| snake_case(graph.name(member)));
        let methods = || graph.out(item, E::HAS_METHOD);
        let inherent = methods().filter(|&method| graph.implemented_traits(method).next().is_none());
        let parts = graph.members(item).chain(methods().flat_map(|method| graph.params(method)));
        let returned = methods().flat_map(|method| graph.out(method, E::RETURNS));
        let named = parts.flat_map(|part| graph.out(part, E::TYPE_OF)).chain(graph.out(item, E::SUPERTRAIT));
        let is_user = |&user: &At| graph.kind(user) != ItemKind::Impl && graph.owner(user) != Some(item);
        Self {
            item,
            is_enum: graph.kind(item) == ItemKind::Enum,
            names: distinct(names.filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()))),
            types: sorted(graph.members(item).map(|member| graph.node(member).get(key::TYPE_NORMALIZED))),
            methods: distinct(inherent.map(|method| graph.name(method)).filter(|&name| name != "new")),
            users: graph.sources(item, E::USES).filter(is_user).collect(),
            conversions: distinct(conversions),
            mentions: distinct(named.chain(returned)),
        }
    }
}

fn similarity(a: &Profile, b: &Profile) -> Similarity {
    let fields = overlap(&a.names, &b.names);
    let signature = overlap(&a.types, &b.types);
    let neighbours = overlap(&a.methods, &b.methods).max(overlap(&a.users, &b.users) / 2.0);
    let conversions = overlap(&a.conversions, &b.conversions);

    // Two members, or members all of one type, often match by chance, and need another signal.
    let size = a.types.len().min(b.types.len());
    let by_name = (0.7 * fields + 0.3 * signature) * if size >= 3 { 1.0 } else { 0.6 };
    let by_type = match distinct(&a.types).len() {
        _ if a.types != b.types => 0.0,
        4.. => 0.75,
        3 => 0.7,
        2 if size >= 3 => 0.55,
        _ => 0.4,
    };
    let structure = by_name.max(by_type);
    let doubt = (1.0 - structure) * (1.0 - 0.5 * conversions) * (1.0 - 0.4 * neighbours);
    let score = if structure >= 0.4 { 1.0 - doubt } else { structure };

    let names = |x: &Profile, y: &Profile| x.mentions.contains(&y.item) || x.conversions.contains(&y.item);
    let is_linked = names(a, b) || names(b, a);
    Similarity { score, fields, signature, neighbours, conversions, is_linked, same_shape: false }
}
