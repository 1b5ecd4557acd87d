//! What the facts say of each file, arranged for look-up by place.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};

use super::tokens::{Token, Tokens, bare};
use super::{Kind, Word};

/// The labels whose place is a name in code.
const NAMING: [L; 10] = [
    L::ITEM,
    L::MODULE,
    L::FIELD,
    L::VARIANT,
    L::PARAM,
    L::ATTRIBUTE,
    L::CALL_SITE,
    L::REFERENCE,
    L::IMPORT,
    L::OBJECT_KEY,
];

pub(super) struct Ledger<'f>(BTreeMap<&'f str, Page<'f>>);

/// The facts of one file.
#[derive(Default)]
pub(super) struct Page<'f> {
    is_read: bool,
    /// By line and column.
    placed: BTreeMap<(usize, usize), Vec<&'f Node>>,
    item_names: BTreeSet<&'f str>,
    /// By name: the lines of each item that has such a local or parameter.
    locals: BTreeMap<&'f str, Vec<RangeInclusive<usize>>>,
    gaps: Vec<&'f Node>,
}

impl<'f> Ledger<'f> {
    pub fn of(facts: &'f Facts) -> Self {
        let params: BTreeMap<Id, &str> = facts.nodes_of(L::PARAM).map(|p| (p.id, p.get(key::NAME))).collect();
        let mut locals = BTreeMap::<Id, Vec<&str>>::new();
        for edge in facts.edges_of(E::HAS_PARAM) {
            locals.entry(edge.src).or_default().extend(params.get(&edge.dst));
        }
        // An item's locals may come in a node of their own, as a patch from their layer.
        for item in facts.nodes_of(L::ITEM) {
            locals.entry(item.id).or_default().extend(item.get(key::LOCALS).iter().map(String::as_str));
        }
        let mut pages = BTreeMap::<&str, Page<'_>>::new();
        for node in &facts.nodes {
            let page =
                pages.entry(node.str(if node.label == L::FILE { "path" } else { "file" })).or_default();
            page.is_read |= node.label == L::FILE;
            if node.label == L::GAP {
                page.gaps.push(node);
            } else if NAMING.contains(&node.label) {
                page.placed.entry((number(node, "line"), number(node, "col"))).or_default().push(node);
            }
            if node.label == L::ITEM {
                page.item_names.insert(bare(node.get(key::NAME)));
                let lines = match node.get(key::KIND) {
                    "TopLevel" => 1..=usize::MAX,
                    _ => number(node, "start_line")..=number(node, "end_line"),
                };
                for name in locals.get(&node.id).into_iter().flatten() {
                    page.locals.entry(bare(name)).or_default().push(lines.clone());
                }
            }
        }
        Self(pages)
    }

    /// The facts of a file that was read, or that has a gap.
    pub fn page(&self, path: &str) -> Option<&Page<'f>> {
        self.0.get(path).filter(|page| page.is_read || !page.gaps.is_empty())
    }

    /// Whether a folder that holds the path is a gap, as an absent submodule is.
    pub fn has_gap_above(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').filter_map(|(at, _)| self.0.get(&path[..at]));
        folders.any(|folder| folder.gaps.iter().any(|gap| may_hold_anything(gap)))
    }
}

impl Page<'_> {
    pub fn accounts_for(&self, word: &Word, tokens: &Tokens<'_>) -> bool {
        let token = &tokens.all[word.at];
        let name = token.name();
        let facts_at = |at: usize| self.facts_at(&tokens.all[at]);
        let is_local = |lines: &Vec<RangeInclusive<usize>>| lines.iter().any(|l| l.contains(&token.line));
        facts_at(word.at).any(|fact| spells(fact, name))
            || (word.may_be_local && self.locals.get(name).is_some_and(is_local))
            // A member of an unknown value says nothing of the names before it.
            || word.tail.iter().flat_map(|&at| facts_at(at)).any(|fact| fact.get(key::UNBOUND) != "member")
            || word.head.into_iter().flat_map(facts_at).any(|fact| spells_later(fact, name))
            // Overloads and merged declarations are one item, which stands at one of them.
            || (word.kind == Kind::Declaration && self.item_names.contains(name))
            || self.gaps.iter().any(|gap| holds(gap, token))
            // Svelte's `$count` is a use of `count`.
            || name.strip_prefix('$').filter(|_| word.may_be_local).is_some_and(|store| {
                let mut facts = self.placed.get(&(token.line, token.col + 1)).into_iter().flatten();
                facts.any(|fact| spells(fact, store)) || self.locals.get(store).is_some_and(is_local)
            })
    }

    fn facts_at(&self, token: &Token<'_>) -> impl Iterator<Item = &Node> + use<'_> {
        self.placed.get(&(token.line, token.col)).into_iter().flatten().copied()
    }
}

fn spells(fact: &Node, name: &str) -> bool {
    let is_named = ["name", "callee_name", "alias", "text"].iter().any(|key| bare(fact.str(key)) == name);
    // What a derive writes stands at the derive's name.
    let is_derived = fact.label == L::ITEM && fact.get(key::EXPANDED_FROM).rsplit("::").next() == Some(name);
    is_named || is_derived
}

/// Whether a fact spells a name that follows its place.
fn spells_later(fact: &Node, name: &str) -> bool {
    (fact.label == L::IMPORT && bare(fact.get(key::ALIAS)) == name)
        || (fact.label == L::ATTRIBUTE
            && fact.get(key::NAME).split("::").any(|segment| bare(segment) == name))
        || (fact.get(key::NAME) == "cfg_attr"
            && crate::names_in(fact.get(key::TEXT)).iter().any(|word| word == name))
}

fn holds(gap: &Node, token: &Token<'_>) -> bool {
    let first = number(gap, "line");
    let is_named = || gap.get(key::NAMES).binary_search_by(|name| name.as_str().cmp(token.name())).is_ok();
    (first..=number(gap, "end_line").max(first)).contains(&token.line)
        && (is_named() || may_hold_anything(gap))
}

fn may_hold_anything(gap: &Node) -> bool {
    gap.get(key::IS_BLOCKING) && gap.get(key::NAMES).is_empty() && gap.get(key::KIND) != "missing_dependency"
}

fn number(node: &Node, key: &str) -> usize {
    usize::try_from(node.int(key)).unwrap_or(0)
}
