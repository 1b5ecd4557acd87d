//! Compares what names are bound to before a rename and after it.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Label as L, Node, Place, Result, key};

use super::Rename;
use super::names::Names;
use crate::report::place;
use crate::snapshot::Snapshot;

/// For each line, how many of its words are bound to each target. A rename moves no line.
type Bindings = BTreeMap<(Place, Target), usize>;

/// A declaration, told by what a rename leaves as it is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Renamed,
    Other(Place, String),
}

pub(super) fn same_bindings(
    rename: &Rename<'_>,
    before: (&Snapshot<'_>, &Names),
    after: &Snapshot<'_>,
) -> Result<()> {
    let refuse = |cause: String| Err(rename.refuse(&cause));
    let errors = |snapshot: &Snapshot<'_>| -> BTreeSet<Place> {
        let blocking = snapshot.manifest.gaps.iter().filter(|gap| gap.is_blocking);
        blocking.map(|gap| line_of(&gap.place)).collect()
    };
    if let Some(place) = errors(after).difference(&errors(before.0)).next() {
        return refuse(format!("the code at {place} could no longer be read"));
    }

    let (old, new) =
        (bindings(rename, before.1, &rename.old), bindings(rename, &Names::read(after, rename)?, rename.new));
    let count = |side: &Bindings, key: &(Place, Target)| side.get(key).copied().unwrap_or(0);
    for key @ (place, target) in
        old.keys().filter(|key| key.1 != Target::Renamed).chain(old.keys()).chain(new.keys())
    {
        let cause = match (target, count(&new, key).cmp(&count(&old, key))) {
            (_, std::cmp::Ordering::Equal) => continue,
            (Target::Renamed, std::cmp::Ordering::Less) => {
                "its use would be captured by another name, or bound to nothing,"
            }
            (Target::Renamed, _) => "it would capture a name that stands for something else",
            (Target::Other(..), std::cmp::Ordering::Less) => "it would capture a use of another declaration",
            (Target::Other(..), _) => "its use would be captured by another declaration",
        };
        return refuse(format!("{cause} at {place}"));
    }

    let (old, new) = (unbound(before.0)?, unbound(after)?);
    match new.iter().find(|(place, uses)| old.get(*place).is_none_or(|before| before < *uses)) {
        Some((place, _)) => refuse(format!("a name at {place} would no longer be bound")),
        None => Ok(()),
    }
}

/// `name` is what the renamed declarations are called on this side.
fn bindings(rename: &Rename<'_>, names: &Names, name: &str) -> Bindings {
    let renamed: BTreeSet<Place> = rename.family.iter().map(|it| line_of(&place(it))).collect();
    let target = |node: &Node| {
        let (line, own) = (line_of(&place(node)), node.get(key::NAME));
        let is_renamed =
            if name == rename.old { rename.has(node) } else { own == name && renamed.contains(&line) };
        match () {
            () if is_renamed => Target::Renamed,
            () if line.file.is_empty() => Target::Other(line, node.get(key::QNAME).to_owned()),
            // A constructor and a destructor may be named after their class.
            () if own.strip_prefix('~').or(node.get(key::IS_CONSTRUCTOR).then_some(own)) == Some(name) => {
                Target::Other(line, String::new())
            }
            () => Target::Other(line, own.to_owned()),
        }
    };
    let mut bindings = Bindings::new();
    for (place, facts) in &names.placed {
        let targets = facts.iter().filter(|fact| fact.is_use()).flat_map(|fact| &fact.targets);
        for target in BTreeSet::from_iter(targets.map(target)) {
            *bindings.entry((line_of(place), target)).or_default() += 1;
        }
    }
    bindings
}

/// How many uses in each line are not bound.
fn unbound(snapshot: &Snapshot<'_>) -> Result<BTreeMap<Place, usize>> {
    let mut lines = BTreeMap::new();
    for label in [L::CALL_SITE, L::REFERENCE, L::IMPORT] {
        snapshot
            .unbound_uses(label)?
            .nodes
            .iter()
            .for_each(|it| *lines.entry(line_of(&place(it))).or_default() += 1);
    }
    Ok(lines)
}

fn line_of(place: &Place) -> Place {
    Place::new(&place.file, place.line, 0)
}
