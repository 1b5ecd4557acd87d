//! Prefixes, suffixes and regexes on `qname` that select nothing.

use std::collections::BTreeSet;

use cfdb_core::{Label, Result};
use cfdb_store::outline::TextTest;
use cfdb_store::{Filter, FilterOp};

use super::known::Names;
use super::lookup::{Status, UNVERIFIED, status};
use super::{did_you_mean, root, slip};
use crate::report::{Diagnostic, Severity};
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, last_segment, qualifier};

/// A regex with more alternatives than this has classes or repeats, not a list of names.
const MOST_ALTERNATIVES: usize = 24;

pub(super) fn check(snapshot: &Snapshot<'_>, filter: &Filter) -> Result<Option<Diagnostic>> {
    if filter.is_negated || filter.label == Some(Label::PARAM) {
        return Ok(None);
    }
    let (names, test) =
        (Names::read(snapshot)?, TextTest::new(filter.op, &filter.value, filter.span.clone()));
    let beginnings = test.beginnings();
    let matches = |qname: &str| test.passes(qname) != Some(false);
    // A standard that gives no list of its names can still be asked about one.
    let is_standard = |(text, is_whole): &(String, bool)| {
        let Some(path) = text.strip_suffix('.').or(is_whole.then_some(text.as_str())) else { return false };
        let mut unlisted = languages::all()
            .filter(|it| it.spec().notation == cfdb_core::language::Notation::Dotted && it.spec().has_paths);
        unlisted.any(|it| it.is_standard(path))
    };
    let is_selecting = names.qnames().any(matches)
        || beginnings.iter().any(is_standard)
        || outside_qnames(snapshot, &beginnings)?.iter().any(|it| matches(it));
    if is_selecting && (beginnings.len() == 1 || beginnings.len() > MOST_ALTERNATIVES) {
        return Ok(None);
    }

    let mut is_foreign = true;
    for (text, is_whole) in beginnings.iter().take(MOST_ALTERNATIVES) {
        let path = if *is_whole { text } else { qualifier(text) };
        if path.is_empty() || !is_whole && names.qnames().any(|qname| qname.starts_with(text)) {
            is_foreign = false;
            continue;
        }
        // A root alone is looked up by way of a name under it.
        let is_root = !path.contains(':') && text.contains(':');
        let found = status(
            snapshot,
            &names,
            &if is_root {
                format!("{}_", &text[..text.len() - last_segment(text).len()])
            } else {
                path.to_owned()
            },
        )?;
        is_foreign &= matches!(found, Status::Foreign(None));
        let meant = match found {
            Status::Respelled(qname) if !is_root && qname.replace(':', "") != path.replace(':', "") => {
                Some(qname)
            }
            Status::Missing { nearest, .. } if !is_root => nearest.filter(|near| is_slip_in_path(path, near)),
            Status::Foreign(near) => near.map(|near| near.trim_end_matches('_').to_owned()),
            _ => None,
        };
        if let Some(meant) = meant {
            // The other alternatives still do their work.
            let severity = if is_selecting || is_root { Severity::Warning } else { Severity::Error };
            return Ok(Some(did_you_mean(
                severity,
                "unknown_symbol",
                format!("no qname has the path `{path}`"),
                Some(&meant),
            )));
        }
    }
    if is_selecting || is_foreign {
        return Ok(None);
    }
    let message = format!("`{}` matches no qname that cfdb can see", filter.value);
    let is_glob = [":*", "/*"].iter().any(|glob| filter.value.contains(glob))
        || filter.op != FilterOp::Regex && filter.value.ends_with('*');
    Ok(Some(if is_glob {
        Diagnostic::new(Severity::Error, "unknown_symbol", message)
            .with_help("for all that is under a path, write `STARTS WITH` and no `*`")
    } else {
        Diagnostic::new(Severity::Warning, UNVERIFIED, message).with_help("check its spelling")
    }))
}

/// What the dependencies and standards that the beginnings lead into hold, used or not.
fn outside_qnames(snapshot: &Snapshot<'_>, beginnings: &[(String, bool)]) -> Result<Vec<String>> {
    let mut qnames = Vec::new();
    let paths = || beginnings.iter().map(|(text, _)| text.as_str());
    for root in BTreeSet::from_iter(paths().filter(|path| path.contains("::")).map(root)) {
        let index = snapshot.path_index(root)?;
        let scopes = index.iter().flat_map(|index| index.scopes.values());
        qnames
            .extend(scopes.flat_map(|scope| scope.names.values()).flatten().map(|entry| entry.qname.clone()));
    }
    for language in super::dotted::meant(snapshot)? {
        let roots = BTreeSet::from_iter(paths().filter_map(|path| language.root_of(path)));
        qnames.extend(roots.into_iter().filter_map(|root| language.standard_qnames(root)).flatten());
    }
    Ok(qnames)
}

fn is_slip_in_path(written: &str, meant: &str) -> bool {
    let mut differing =
        written.split([':', '.', '/']).zip(meant.split([':', '.', '/'])).filter(|(a, b)| a != b);
    differing
        .next()
        .is_some_and(|(a, b)| slip::meant(a, [b]).is_some() || a.len() == 2 && a.chars().rev().eq(b.chars()))
}
