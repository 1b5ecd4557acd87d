//! The renames that break code although every name would bind as before.

use std::collections::BTreeSet;

use cfdb_core::language::Standard;
use cfdb_core::schema::ImplicitUse;
use cfdb_core::store::IdSet;
use cfdb_core::{Error, Id, Label as L, Node, Result, Warning, key};

use super::names::{Fact, Names};
use super::{Rename, is_top_level};
use crate::ask::family::{self, Hierarchy};
use crate::report::place;
use crate::snapshot::Snapshot;
use crate::workspace::languages::qualifier;

/// Refuses a name that is not the workspace's to change, one that is no name, and one that is taken.
pub(super) fn by_declarations(
    rename: &Rename<'_>,
    snapshot: &Snapshot<'_>,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let (language, family) = (rename.language, &rename.family);
    let keywords = language.spec().keywords;
    let cause = |declared: &Node| {
        let qname = declared.get(key::QNAME);
        if declared.get(key::IS_EXTERN) {
            Some(format!("its name is that of `{qname}`, which is outside the workspace"))
        } else if declared.get(key::IS_CONSTRUCTOR)
            && !family.iter().any(|it| it.get(key::QNAME) == qname && !it.get(key::IS_CONSTRUCTOR))
            || declared.get(key::IMPLICIT_USE) == ImplicitUse::Runtime && !declared.get(key::IS_TEST)
        {
            Some(format!("the language finds `{qname}` by its name"))
        } else if language.refuses_name(declared, &rename.old).is_some()
            || keywords.contains(&rename.old.as_str())
                && is_top_level(declared)
                && declared.get(key::IS_STRUCTURAL)
        {
            Some("it has no name of its own".to_owned())
        } else {
            language.refuses_name(declared, rename.new).map(str::to_owned)
        }
    };
    let cause = match family.iter().find_map(cause) {
        Some(cause) => cause,
        None if family.iter().all(|it| it.get(key::IN_TRAIT_IMPL)) => {
            "a trait outside the workspace gives it its name".to_owned()
        }
        None if rename.new == rename.old => "that is its name".to_owned(),
        None if keywords.contains(&rename.new) => "that is a keyword".to_owned(),
        None => {
            let hierarchy = Hierarchy::read(snapshot)?;
            refuse_siblings(rename, snapshot, &hierarchy)?;
            return refuse_overrides(rename, snapshot, &hierarchy, warnings);
        }
    };
    Err(rename.refuse(&cause))
}

/// Refuses a name that a file which declares, imports or passes on the target has already.
pub(super) fn by_scopes(rename: &Rename<'_>, names: &Names) -> Result<()> {
    let local_name = |node: &'_ Node| match node.label {
        L::IMPORT if !node.get(key::ALIAS).is_empty() => node.get(key::ALIAS).to_owned(),
        L::IMPORT | L::STAR_EXPORT => node.get(key::NAME).to_owned(),
        L::ITEM if is_top_level(node) => node.get(key::NAME).to_owned(),
        _ => String::new(),
    };
    let is_own =
        |fact: &&Fact| local_name(&fact.node) == rename.old && fact.targets.iter().any(|it| rename.has(it));
    let files = names.placed.values().flatten().filter(is_own).map(|fact| fact.node.get(key::FILE));
    for file in BTreeSet::from_iter(files) {
        if let Some((_, taken)) = names.in_file(file).find(|(_, fact)| local_name(&fact.node) == rename.new) {
            return Err(collision(rename, &taken.node));
        }
    }
    Ok(())
}

/// A declaration beside it has the new name, or one in a type that it extends or that extends it.
fn refuse_siblings(rename: &Rename<'_>, snapshot: &Snapshot<'_>, hierarchy: &Hierarchy) -> Result<()> {
    let taken = family::declarations(snapshot, rename.new)?;
    let is_structural = rename.is_structural();
    let all = [&rename.family[..], &taken].concat();
    let mut groups = hierarchy.inherited_together(snapshot, &all)?;
    let owners = family::owners(snapshot, &all)?;
    let of_owner = |owner: &Node| Vec::from_iter(owners.iter().filter(|it| it.0 == owner.id).map(|it| it.1));
    groups.extend(rename.owners.iter().map(of_owner));
    for own in &rename.family {
        let is_beside = |other: &&Node| {
            let is_together = |group: &Vec<Id>| group.contains(&own.id) && group.contains(&other.id);
            (other.label == own.label || is_structural)
                && (qualifier(other.get(key::QNAME)) == qualifier(own.get(key::QNAME))
                    || groups.iter().any(is_together))
        };
        if let Some(other) = taken.iter().find(is_beside) {
            return Err(collision(rename, other));
        }
    }
    Ok(())
}

/// A member of a class may override one of an outside class, whose declaration is not read.
fn refuse_overrides(
    rename: &Rename<'_>,
    snapshot: &Snapshot<'_>,
    hierarchy: &Hierarchy,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    if rename.language.spec().reads_dependencies
        || rename.family.iter().all(|it| it.get(key::VISIBILITY) == "private")
    {
        return Ok(());
    }
    let ancestors: IdSet = rename.owners.iter().flat_map(|owner| hierarchy.lineage(owner.id)).collect();
    for outside in snapshot.nodes_among(L::ITEM, &ancestors)?.iter().filter(|it| it.get(key::IS_EXTERN)) {
        let qname = outside.get(key::QNAME);
        for name in [rename.old.as_str(), rename.new] {
            let member = format!("{qname}{}{name}", rename.language.spec().notation.separator());
            match rename.language.standard(&member) {
                Standard::Defined => {
                    return Err(rename.refuse(&format!("it would not override `{member}` as it does now")));
                }
                Standard::Silent if name == rename.old => {
                    let message = format!(
                        "its type extends `{qname}`, which cfdb does not read; see that it overrides nothing there"
                    );
                    warnings.push(Warning::new("outside_supertype", message));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn collision(rename: &Rename<'_>, taken: &Node) -> Error {
    let cause = match (taken.get(key::QNAME), place(taken)) {
        ("", place) => format!("it would collide with the name that is imported at {place}"),
        (qname, place) if place.file.is_empty() => format!("it would collide with `{qname}`"),
        (qname, place) => format!("it would collide with `{qname}`, at {place}"),
    };
    rename.refuse(&cause)
}
