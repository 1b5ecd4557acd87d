//! Which of the workspace's warnings bear on one question.

use std::collections::BTreeSet;

use cfdb_core::store::Param;
use cfdb_core::{Label, Warning};
use serde_json::Value;

use super::question::Question;
use crate::db::Gap;
use crate::report::{Table, text};
use crate::snapshot::{STALE, Snapshot};

/// Further gaps are counted, not listed.
const LISTED_GAPS: usize = 3;

/// As [`Snapshot::warnings`], without the gaps that cannot change this answer.
///
/// A question about the direct uses of a symbol gets a doubt for each gap that spells its name, and so needs no more.
pub(crate) fn warnings(snapshot: &Snapshot<'_>, question: &Question, answer: &Table) -> Vec<Warning> {
    let text_of = |name: &str| match question.params.get(name) {
        Some(Param::Value(Value::String(text))) if question.vetted.parameters.contains(name) => text.as_str(),
        _ => "",
    };
    let (file, path) = (text_of("file"), text_of("path"));
    let steps = || question.vetted.outline.patterns.iter().flat_map(|pattern| &pattern.steps);
    let is_direct =
        question.vetted.symbols.iter().any(|symbol| !symbol.is_negated && !symbol.value.is_empty())
            && steps().all(|step| step.min_hops.is_none());
    let reads_code = question.vetted.needs.nodes.keys().any(|label| *label != Label::CRATE);
    let columns = answer.place_columns();
    let shown: BTreeSet<String> =
        answer.rows.iter().filter_map(|row| Some(Table::place(columns.as_ref(), row)?.file)).collect();
    let bears = |gap: &&Gap| {
        let at = &gap.place.file;
        let is_in_scope = if file.is_empty() { at.starts_with(path) } else { at == file };
        gap.kind == STALE
            || shown.contains(at)
            || snapshot.patch().is_some_and(|patch| patch.files.contains_key(at))
            || reads_code && !is_direct && is_in_scope
    };
    of_gaps(snapshot, snapshot.manifest.gaps.iter().filter(|gap| gap.is_blocking).filter(bears))
}

/// For rules, whose doubts name each gap that could hold a finding: the gaps that are new since the baseline.
pub(crate) fn warnings_of_check(now: &Snapshot<'_>, then: Option<&Snapshot<'_>>) -> Vec<Warning> {
    let old = then.iter().flat_map(|then| &then.manifest.gaps);
    let old: BTreeSet<_> = old.map(|gap| (&gap.place.file, &gap.message)).collect();
    let is_new = |gap: &&Gap| gap.is_blocking && !old.contains(&(&gap.place.file, &gap.message));
    of_gaps(now, now.manifest.gaps.iter().filter(is_new))
}

fn of_gaps<'a>(snapshot: &Snapshot<'_>, gaps: impl Iterator<Item = &'a Gap>) -> Vec<Warning> {
    let mut gaps = Vec::from_iter(gaps);
    gaps.sort_by_key(|gap| !snapshot.patch().is_some_and(|patch| patch.files.contains_key(&gap.place.file)));
    let more = gaps.len().checked_sub(LISTED_GAPS).filter(|more| *more > 0).map(|more| {
        Warning::new(
            "gaps",
            format!("{} not listed here; the query `files` shows all", text::count(more, "more gap")),
        )
    });
    let listed = gaps.into_iter().take(LISTED_GAPS).map(Gap::warning);
    snapshot.manifest.warnings.iter().cloned().chain(listed).chain(more).collect()
}
