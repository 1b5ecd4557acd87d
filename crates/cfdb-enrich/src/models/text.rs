//! The texts that stand for an item before an embedding model.
//!
//! They are plain words, taken from the facts and not from the source. So they hold no keyword, comment or line
//! number, and read alike in every language. A word counts once, which keeps them short and the model quick.

use std::collections::BTreeSet;

use cfdb_core::schema::CallKind;
use cfdb_core::{EdgeLabel as E, Label as L, key};

use crate::graph::{At, Graph};
use crate::words::sorted;

const INTERFACE_WORDS: usize = 16;
const BODY_WORDS: usize = 32;
const DOC_WORDS: usize = 32;
/// Only the start of a long string is read.
const LITERAL_CHARACTERS: usize = 80;

/// Its name and its owner's, with its parameters or members and their types: `add of cart: item count int`.
pub(super) fn interface(graph: &Graph, item: At) -> String {
    let (node, parts) = (&graph[item], parts(graph, item));
    let mut head = words(graph.name(item));
    if let Some(owner) = graph.owner(item) {
        head.push("of".to_owned());
        head.extend(words(graph.name(owner)));
    }
    let names = parts.iter().map(|&part| graph.name(part));
    let types = parts.iter().map(|&part| graph[part].get(key::TYPE_NORMALIZED));
    let own_types = [node.get(key::RETURN_TYPE), node.get(key::TYPE_NORMALIZED)];
    sentence(head, names.chain(types).chain(own_types), INTERFACE_WORDS)
}

/// Its name, with what it declares, calls, reads and spells out.
pub(super) fn body(graph: &Graph, item: At) -> String {
    let calls = graph.out(item, E::INVOKES_AT).filter(|&site| graph.kind(site) != CallKind::Implicit);
    let literals = graph.out(item, E::HAS_LITERAL).filter(|&it| graph[it].label == L::LITERAL);
    let uses = (calls.map(|site| (site, key::CALLEE_NAME)))
        .chain(graph.out(item, E::REFERENCES_AT).map(|reference| (reference, key::NAME)))
        .chain(literals.map(|literal| (literal, key::TEXT)));
    let uses = sorted(
        uses.map(|(at, name)| (graph[at].get(key::LINE), graph[at].get(key::COL), graph[at].get(name))),
    );
    let uses = uses.into_iter().map(|(_, _, text)| &text[..text.floor_char_boundary(LITERAL_CHARACTERS)]);
    let names = parts(graph, item).into_iter().map(|part| graph.name(part));
    let locals = graph[item].get(key::LOCALS).iter().map(String::as_str);
    sentence(words(graph.name(item)), names.chain(locals).chain(uses), BODY_WORDS)
}

/// The start of its documentation's first paragraph; `""` without any.
pub(super) fn documentation(graph: &Graph, item: At) -> String {
    let lines = graph[item].get(key::DOC_TEXT).trim().lines().take_while(|line| !line.trim().is_empty());
    Vec::from_iter(lines.flat_map(str::split_whitespace).take(DOC_WORDS)).join(" ")
}

/// Its parameters or members, in their order.
fn parts(graph: &Graph, item: At) -> Vec<At> {
    let mut parts = Vec::from_iter(graph.params(item).chain(graph.members(item)));
    parts.sort_by_key(|&part| (graph[part].get(key::POSITION), graph.name(part)));
    parts
}

/// `head: …`, with the first words of `rest` that are new.
fn sentence<'a>(head: Vec<String>, rest: impl Iterator<Item = &'a str>, most: usize) -> String {
    let mut seen = BTreeSet::from_iter(head.iter().cloned());
    let rest = Vec::from_iter(rest.flat_map(words).filter(|word| seen.insert(word.clone())).take(most));
    if rest.is_empty() { head.join(" ") } else { format!("{}: {}", head.join(" "), rest.join(" ")) }
}

/// `parseHTTPHeader2` is `parse`, `http` and `header`. Single letters and digits say nothing.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_alphabetic()) {
        let letters = Vec::from_iter(run.chars());
        let is_lower = |at: usize| letters.get(at).is_some_and(|c| c.is_lowercase());
        let starts_word = |at: usize| {
            letters[at].is_uppercase() && (is_lower(at - 1) || is_lower(at + 1) && is_lower(at + 2))
        };
        let mut start = 0;
        for end in (1..=letters.len()).filter(|&at| at == letters.len() || starts_word(at)) {
            words.extend((end - start > 1).then(|| String::from_iter(&letters[start..end]).to_lowercase()));
            start = end;
        }
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_split_in_any_case_style() {
        for (name, expected) in [
            ("parseHTTPHeader2", "parse http header"),
            ("MAX_RETRY_COUNT", "max retry count"),
            ("Vec<&'a UserIDs>", "vec user ids"),
            ("maxGröße", "max größe"),
            ("_0", ""),
        ] {
            assert_eq!(super::words(name).join(" "), expected);
        }
    }
}
