//! Whether a qname in a query names something: proved, disproved, or neither.

use cfdb_core::paths::{CratePaths, Lookup};
use cfdb_core::schema::ItemKind;
use cfdb_core::{Label, Node, Result, key, suggest};
use cfdb_store::Symbol;

use super::known::{Names, ends_with, spellings};
use super::{did_you_mean, outside, root, slip};
use crate::report::{Diagnostic, Severity};
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, last_segment, qualifier};

pub(super) const UNVERIFIED: &str = "unverified_symbol";

pub(super) enum Status {
    Exists,
    /// It is another path or spelling of this qname.
    Respelled(String),
    /// It names nothing in `scope`, which is given in words.
    Missing {
        scope: String,
        nearest: Option<String>,
    },
    /// Nothing uses it, and its scope may hold names that cannot be seen.
    Unverified,
    /// It is in a package that the workspace does not have, so that rules can be shared. Its root may be
    /// a slip for that of this qname.
    Foreign(Option<String>),
}

pub(super) fn check(snapshot: &Snapshot<'_>, symbol: &Symbol) -> Result<Option<Diagnostic>> {
    let value = symbol.value.as_str();
    let is_parameter = symbol.label.is_none_or(|label| label == Label::PARAM)
        && !snapshot.named(Label::PARAM, value)?.is_empty();
    if is_parameter || !Names::with_qname(snapshot, value)?.is_empty() {
        return Ok(None);
    }
    let names = Names::read(snapshot)?;
    if symbol.via_paths && names.all().any(|node| node.get(key::PATHS).iter().any(|it| it == value)) {
        return Ok(None);
    }
    Ok(match status(snapshot, &names, value)? {
        // Something that nothing uses has its other paths all the same.
        Status::Respelled(qname)
            if symbol.via_paths && tidied(value) == value && names.qnames().all(|it| it != qname) =>
        {
            None
        }
        status => status.diagnostic(value),
    })
}

impl Status {
    pub fn diagnostic(self, value: &str) -> Option<Diagnostic> {
        Some(match self {
            Self::Exists | Self::Foreign(None) => return None,
            Self::Respelled(qname) => {
                let message = format!("`{value}` is not the qname of what it names, so it matches nothing");
                Diagnostic::new(Severity::Error, "other_spelling", message)
                    .with_help(format!("write `{qname}`"))
            }
            Self::Missing { scope, nearest } => did_you_mean(
                Severity::Error,
                "unknown_symbol",
                format!("`{value}` names nothing in {scope}"),
                nearest.as_deref(),
            ),
            Self::Unverified => {
                let message = format!("nothing here uses `{value}`, and cfdb cannot see whether it exists");
                Diagnostic::new(Severity::Warning, UNVERIFIED, message).with_help(
                    "check its spelling; an example for `cfdb test` proves that the rule can match",
                )
            }
            Self::Foreign(Some(near)) => {
                let message = format!(
                    "this workspace uses no package `{}`",
                    value.split(':').next().unwrap_or_default()
                );
                did_you_mean(Severity::Warning, "unknown_crate", message, Some(&near))
            }
        })
    }
}

pub(super) fn status(snapshot: &Snapshot<'_>, names: &Names, value: &str) -> Result<Status> {
    if names.qnames().any(|qname| qname == value) || is_primitive(value) {
        return Ok(Status::Exists);
    }
    // A spelling that is not among a node's paths ends as its qname does.
    let name = last_segment(value);
    let could_be_it = |node: &&Node| {
        node.get(key::QNAME).ends_with(name) || node.get(key::PATHS).iter().any(|path| path == value)
    };
    if let Some(node) = names.all().filter(could_be_it).find(|node| spellings(node).any(|path| path == value))
    {
        return Ok(Status::Respelled(node.get(key::QNAME).to_owned()));
    }
    if let Some(plain) = plainer(snapshot, value) {
        return Ok(match status(snapshot, names, &plain)? {
            Status::Exists | Status::Unverified | Status::Foreign(_) => Status::Respelled(plain),
            wrong => wrong,
        });
    }
    let index = snapshot.path_index(root(value))?;
    let looked_up = index.as_ref().map_or(Lookup::Unknown, |index| index.lookup(value));
    if let Lookup::Found(entries) = &looked_up {
        let other = entries.first().filter(|_| entries.iter().all(|entry| entry.qname != value));
        return Ok(other.map_or(Status::Exists, |entry| Status::Respelled(entry.qname.clone())));
    }
    if let Some(status) = super::scoped::status(snapshot, names, value)? {
        return Ok(status);
    }
    if let Some(status) = in_workspace(snapshot, names, value)? {
        return Ok(status);
    }
    if let Some(status) = super::import_paths::status(snapshot, names, value)? {
        return Ok(status);
    }
    let scope = format!("`{}`", root(value));
    match looked_up {
        Lookup::Missing { nearest } => Ok(Status::Missing { scope, nearest }),
        _ if value.contains("::") && snapshot.manifest.roots.contains(root(value)) => {
            let nearest =
                index.and_then(|index| slip_in_index(&index, value)).or_else(|| slip_in_facts(names, value));
            Ok(if nearest.is_some() { Status::Missing { scope, nearest } } else { Status::Unverified })
        }
        _ => outside::status(snapshot, names, value),
    }
}

pub(super) fn is_primitive(value: &str) -> bool {
    languages::specs().any(|spec| spec.primitives.contains(&value))
}

/// A name without what people write around it in code.
pub(super) fn tidied(value: &str) -> &str {
    let name = value.trim().trim_start_matches("#[").trim_start_matches("new ").trim_start_matches("::");
    let name = name.split_once('(').filter(|_| name.ends_with(')')).map_or(name, |(name, _)| name);
    let name = if value.starts_with("#[") { name.trim_end_matches(']') } else { name };
    name.trim_end_matches('!')
}

/// The qname of something used, which differs from this by a slip in its last segment.
pub(super) fn slip_in_facts(names: &Names, value: &str) -> Option<String> {
    let (start, name) = value.split_at(value.len() - last_segment(value).len());
    let siblings = names.qnames().filter_map(|qname| qname.strip_prefix(start));
    slip::meant(name, siblings).map(|near| format!("{start}{near}"))
}

/// A spelling that no qname has, as it would be without the decoration.
fn plainer(snapshot: &Snapshot<'_>, value: &str) -> Option<String> {
    if tidied(value) != value && !value.contains(" > ") {
        return Some(tidied(value).to_owned());
    }
    // `time.Now` is another language's own name, and no slip for a path in the crate `time`.
    let is_standard = || languages::all().any(|it| it.is_standard(value));
    languages::all()
        .find_map(|language| language.respelled(value, &snapshot.manifest.roots))
        .filter(|_| !is_standard())
}

/// For a qname under one of the workspace's own modules.
fn in_workspace(snapshot: &Snapshot<'_>, names: &Names, value: &str) -> Result<Option<Status>> {
    let file =
        value.split_once(':').map(|(file, _)| file).filter(|file| languages::family_of_file(file).is_some());
    let (home, gaps) = (file.unwrap_or(root(value)), snapshot.nodes(Label::GAP)?);
    let module = names.modules.nodes.iter().find(|module| module.get(key::QNAME) == home);
    let is_in_scope = |gap: &&Node| match (file, module) {
        (None, Some(module)) => gap.get(key::CRATE) == module.get(key::CRATE),
        _ => gap.get(key::FILE) == home,
    };
    let gaps: Vec<&Node> = gaps.nodes.iter().filter(is_in_scope).collect();
    if module.is_none() && gaps.is_empty() {
        return Ok(None);
    }
    let nearest = nearest(names, value);
    let may_hide_it = |gap: &&Node| {
        let is_spelt = gap.get(key::NAMES).iter().any(|name| name == last_segment(value));
        let is_around = value.starts_with(gap.get(key::MODULE_QPATH));
        match gap.get(key::KIND) {
            "unexpanded_macro" => {
                is_around && (is_spelt || nearest.is_none()) && stands_among_items(names, gap)
            }
            "generated_file" => is_around && nearest.is_none(),
            _ if gap.get(key::NAMES).is_empty() => {
                gap.get(key::IS_BLOCKING) && slip_in_facts(names, value).is_none()
            }
            _ => is_spelt || value == home || value.ends_with(":default"),
        }
    };
    Ok(Some(if gaps.iter().any(may_hide_it) {
        Status::Unverified
    } else {
        Status::Missing { scope: format!("`{home}`"), nearest }
    }))
}

/// Whether a macro's gap stands where the macro may declare items, not in a body or an attribute.
fn stands_among_items(names: &Names, gap: &Node) -> bool {
    let mut calls = names
        .items
        .nodes
        .iter()
        .filter(|it| it.get(key::KIND) == ItemKind::TopLevel && it.get(key::FILE) == gap.get(key::FILE));
    calls.any(|call| (call.get(key::START_LINE)..=call.get(key::END_LINE)).contains(&gap.get(key::LINE)))
}

/// The qname in the facts that a wrong one most likely stands for.
pub(super) fn nearest(names: &Names, value: &str) -> Option<String> {
    let ending = names.qnames().find(|qname| ends_with(qname, value));
    let same_name =
        || names.qnames().find(|it| root(it) == root(value) && last_segment(it) == last_segment(value));
    ending.or_else(|| suggest::closest(value, names.qnames())).or_else(same_name).map(str::to_owned)
}

/// The path with its first unknown segment replaced by the name that that is a slip for.
fn slip_in_index(index: &CratePaths, value: &str) -> Option<String> {
    let mut known = qualifier(value);
    let scopes = loop {
        match index.lookup(known) {
            Lookup::Found(entries) => break entries.into_iter().map(|entry| entry.qname.as_str()).collect(),
            _ if known.contains("::") => known = qualifier(known),
            _ => break vec![known],
        }
    };
    let rest = value[known.len()..].trim_start_matches(':');
    let name = root(rest);
    let visible =
        scopes.into_iter().filter_map(|scope| index.scopes.get(scope)).flat_map(|scope| scope.names.keys());
    slip::meant(name, visible.map(String::as_str))
        .map(|near| format!("{known}::{near}{}", &rest[name.len()..]))
}
