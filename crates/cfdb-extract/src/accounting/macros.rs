//! The names in the rules and the input of Rust's macros, which belong to the items that the macros expand in.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};

use super::tokens::Tokens;
use super::{Kind, Word, rust};

#[derive(Default)]
pub(super) struct Macros<'f> {
    /// By a macro's name: the locals of the items that it makes, or that call it.
    locals: BTreeMap<&'f str, BTreeSet<&'f str>>,
    /// The places of the calls that were expanded into items.
    expanded: BTreeSet<(&'f str, i64, i64)>,
    /// By file: the lines of each function's body that has several. What a dependency's macro writes has one.
    bodies: BTreeMap<&'f str, Vec<RangeInclusive<i64>>>,
}

impl<'f> Macros<'f> {
    pub fn of(facts: &'f Facts) -> Self {
        let mut locals = BTreeMap::<Id, &[String]>::new();
        let mut makers = BTreeSet::<Id>::new();
        let mut macros = Self::default();
        for item in facts.nodes_of(L::ITEM) {
            locals.extend(Some((item.id, item.get(key::LOCALS))).filter(|(_, names)| !names.is_empty()));
            makers.extend(matches!(item.get(key::KIND), "TopLevel" | "Macro").then_some(item.id));
            if matches!(item.get(key::KIND), "Fn" | "Method")
                && (1..item.get(key::END_LINE)).contains(&item.get(key::BODY_LINE))
            {
                let lines = item.get(key::BODY_LINE)..=item.get(key::END_LINE);
                macros.bodies.entry(item.get(key::FILE)).or_default().push(lines);
            }
        }
        let calls = facts.nodes_of(L::CALL_SITE).filter(|site| site.get(key::KIND) == "macro");
        let calls: BTreeMap<Id, &Node> = calls.map(|site| (site.id, site)).collect();
        let made = facts
            .nodes_of(L::ITEM)
            .filter_map(|it| Some((it.id, it.get(key::EXPANDED_FROM).rsplit_once("::")?.1)));
        let mut users = Vec::from_iter(made);
        for edge in facts.edges_of(E::INVOKES_AT) {
            let Some(call) = calls.get(&edge.dst) else { continue };
            users.push((edge.src, call.get(key::CALLEE_NAME)));
            macros.expanded.extend(makers.contains(&edge.src).then(|| place(call)));
        }
        for (item, name) in users {
            let names = locals.get(&item).copied().unwrap_or_default();
            macros.locals.entry(name).or_default().extend(names.iter().map(String::as_str));
        }
        for gap in facts.nodes_of(L::GAP) {
            macros.expanded.remove(&place(gap));
        }
        macros
    }

    /// Whether a word is a local where its macro is expanded, or else syntax of a call that became items.
    pub fn account_for(&self, file: &str, word: &Word, tokens: &Tokens<'_>) -> bool {
        let token = &tokens.all[word.at];
        let is_in_body =
            || self.bodies.get(file).into_iter().flatten().any(|it| it.contains(&(token.line as i64)));
        rust::macros_around(tokens, word.at).map(|at| &tokens.all[at]).any(|name| {
            let is_local = self.locals.get(name.name()).is_some_and(|names| names.contains(token.name()));
            let is_expanded = self.expanded.contains(&(file, name.line as i64, name.col as i64));
            (is_local && word.may_be_local) || (is_expanded && word.kind != Kind::MethodCall && !is_in_body())
        })
    }
}

fn place(node: &Node) -> (&str, i64, i64) {
    (node.get(key::FILE), node.get(key::LINE), node.get(key::COL))
}
