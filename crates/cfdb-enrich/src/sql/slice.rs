//! Reads only the facts that could hold an access, since the pass runs after every edit to select tests.

use std::collections::BTreeMap;

use cfdb_core::store::{FactSource, IdSet, Needs};
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Result, key};

use super::{annotations, files, text};
use crate::slice::{Nodes, Slice, all_names, names};

pub(crate) fn read(source: &dyn FactSource, needs: &Needs) -> Result<Facts> {
    let mut slice = Slice::new(source);
    let crates = slice.add(L::CRATE, None, &all_names(needs, L::CRATE))?;
    slice.connect(&crates, E::DEPENDS_ON, &crates)?;
    slice.add(L::FILE, None, &all_names(needs, L::FILE))?;
    let items =
        slice.add(L::ITEM, None, names![KIND, IS_EXTERN, FILE, LINE, COL, END_LINE, CRATE, IS_TEST])?;

    let leads_to_sql = |text: &str| text::opens_like_sql(text) || files::is_sql_path(text);
    let strings = source.ids_where(L::LITERAL, key::TEXT, &leads_to_sql)?;
    let strings = slice.add(L::LITERAL, Some(&strings), &all_names(needs, L::LITERAL))?;
    slice.connect(&items, E::HAS_LITERAL, &strings)?;

    let is_tagged = |text: &str| !annotations::in_attribute(text).is_empty();
    let attributes = source.ids_where(L::ATTRIBUTE, key::TEXT, &is_tagged)?;
    let attributes = slice.add(L::ATTRIBUTE, Some(&attributes), &all_names(needs, L::ATTRIBUTE))?;
    slice.connect(&items, E::HAS_ATTRIBUTE, &attributes)?;
    let is_tagged = |text: &str| !annotations::in_documentation(text).is_empty();
    slice.add(L::ITEM, Some(&source.ids_where(L::ITEM, key::DOC_TEXT, &is_tagged)?), names![DOC_TEXT])?;

    let chains = chained_calls(source, &mut slice)?;
    let calls = slice.add(L::CALL_SITE, Some(&chains), &all_names(needs, L::CALL_SITE))?;
    slice.connect(&items, E::INVOKES_AT, &calls)?;
    let arguments = slice.follow(&calls, E::RECEIVES_ARG, L::ARGUMENT, &all_names(needs, L::ARGUMENT))?;
    slice.follow(&arguments, E::REFERS_TO, L::LITERAL, &all_names(needs, L::LITERAL))?;
    Ok(slice.finish())
}

/// The calls of methods that may start a Supabase query, with their receivers and all that is chained on them.
fn chained_calls(source: &dyn FactSource, slice: &mut Slice) -> Result<IdSet> {
    let named = source.ids_where(L::CALL_SITE, key::CALLEE_NAME, &|name| matches!(name, "from" | "rpc"))?;
    let named = slice.nodes(L::CALL_SITE, Some(&named), names![KIND])?;
    let mut pending: Vec<Id> =
        named.iter().filter(|it| it.get(key::KIND) == "method").map(|it| it.id).collect();
    if pending.is_empty() {
        return Ok(IdSet::default());
    }
    let starts = Nodes::new(L::CALL_SITE, pending.iter().copied());
    let receivers = slice.follow(&starts, E::CHAINED_ON, L::CALL_SITE, &[])?;
    let mut next = BTreeMap::<Id, Vec<Id>>::new();
    for edge in slice.edges((E::CHAINED_ON, L::CALL_SITE, L::CALL_SITE), None, None)? {
        next.entry(edge.dst).or_default().push(edge.src);
    }
    let mut calls = IdSet::default();
    while let Some(call) = pending.pop() {
        calls.insert(call);
        pending.extend(next.remove(&call).into_iter().flatten());
    }
    Ok(receivers.and(calls).ids)
}
