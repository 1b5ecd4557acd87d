//! Where a compiler matches types by their members, a rename also breaks what merely has the same shape.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::ItemKind;
use cfdb_core::store::IdSet;
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, Result, key};

use super::Rename;
use super::spans::Span;
use crate::ask::family::{self, Hierarchy};
use crate::report::place;
use crate::snapshot::Snapshot;

/// The members of a type, inherited ones included.
pub(super) struct Shape {
    ty: Node,
    all: BTreeSet<String>,
    required: BTreeSet<String>,
    /// Some type says that it implements or extends this one.
    has_heirs: bool,
}

/// The shapes of the types whose member is renamed. There are none where names decide, or nothing checks types.
pub(super) fn of_owners(rename: &Rename<'_>, snapshot: &Snapshot<'_>) -> Result<Vec<Shape>> {
    let is_checked = |owner: &&Node| owner.get(key::IS_STRUCTURAL) && owner.get(key::IS_TYPED);
    read(snapshot, rename.owners.iter().filter(is_checked).cloned().collect())
}

/// Refuses the rename if another type surely stands in for an owner, or the reverse, and gives the members that might.
pub(super) fn lookalikes(rename: &Rename<'_>, own: &[Shape], snapshot: &Snapshot<'_>) -> Result<Vec<Span>> {
    if own.is_empty() {
        return Ok(Vec::new());
    }
    let mut others = family::declarations(snapshot, &rename.old)?;
    others.retain(|it| !rename.has(it) && !it.get(key::IS_EXTERN));
    let pairs = family::owners(snapshot, &others)?;
    let mut spans = Vec::new();
    for shape in read(snapshot, snapshot.nodes_among(L::ITEM, &pairs.iter().map(|pair| pair.0).collect())?)? {
        let both_ways = own.iter().flat_map(|own| [(own, &shape), (&shape, own)]);
        let expected =
            both_ways.filter(|(wanted, given)| wanted.admits(&given.all)).map(|(wanted, _)| wanted);
        let Some(wanted) = expected.max_by_key(|wanted| wanted.is_telling(&rename.old)) else { continue };
        let Some(member) = others.iter().find(|it| pairs.contains(&(shape.ty.id, it.id))) else { continue };
        if wanted.is_telling(&rename.old) {
            let (qname, place) = (member.get(key::QNAME), place(member));
            let cause = format!(
                "`{qname}`, at {place}, would keep its name, and the two types match by their members"
            );
            return Err(rename
                .refuse(&cause)
                .with_hint("declare that the one implements the other, and both are renamed"));
        }
        let (text, kind, replacement) = (rename.old.clone(), "lookalike".to_owned(), rename.new.to_owned());
        spans.push(Span { place: place(member), text, kind, is_doubtful: true, replacement });
    }
    Ok(spans)
}

/// The member of an object that has no declared type is also named by whatever the object is handed to.
pub(super) fn refuse_loose_member(
    rename: &Rename<'_>,
    spans: &[Span],
    snapshot: &Snapshot<'_>,
) -> Result<()> {
    let is_type = |it: &Node| matches!(ItemKind::of(it), Some(ItemKind::Interface | ItemKind::TypeAlias));
    let is_declared = |it: &Node| {
        !matches!(
            ItemKind::of(it),
            Some(ItemKind::Const | ItemKind::Static | ItemKind::Fn | ItemKind::Method | ItemKind::TopLevel)
        )
    };
    let is_member = |it: &Node| it.label == L::FIELD || it.get(key::KIND) == ItemKind::Method;
    if !rename.is_structural()
        || !rename.family.iter().any(is_member)
        || rename.owners.iter().any(is_declared)
    {
        return Ok(());
    }
    let owners = family::owners(snapshot, &family::declarations(snapshot, &rename.old)?)?;
    let owners = snapshot.nodes_among(L::ITEM, &owners.iter().map(|pair| pair.0).collect())?;
    let expecting = owners.iter().filter(|it| is_type(it) && !it.get(key::IS_EXTERN)).map(place);
    let anonymous = spans.iter().filter(|span| span.kind == "lookalike").map(|span| span.place.clone());
    let cause = match expecting.chain(anonymous).next() {
        Some(place) => format!("its object has no declared type, and the type at {place} may expect it"),
        None if spans.iter().filter(|span| !span.is_doubtful).count() <= rename.family.len() => {
            "nothing here names it, so whatever its object is handed to finds it by its name".to_owned()
        }
        None => return Ok(()),
    };
    Err(rename.refuse(&cause))
}

impl Shape {
    /// Whether an object with these keys is too much like it to be so by chance.
    pub fn is_met_by(&self, keys: &BTreeSet<String>, member: &str) -> bool {
        self.admits(keys) && self.required.len() > 1 && self.required.contains(member)
    }

    /// Only a type that is nothing but a shape is expected of others.
    fn admits(&self, members: &BTreeSet<String>) -> bool {
        matches!(ItemKind::of(&self.ty), Some(ItemKind::Interface | ItemKind::TypeAlias))
            && !self.required.is_empty()
            && self.required.is_subset(members)
    }

    /// One member in common may be chance, unless its shape is the only way to be of the type.
    fn is_telling(&self, member: &str) -> bool {
        let is_contract =
            !self.has_heirs && self.ty.get(key::KIND) == ItemKind::Interface && self.all.len() > 1;
        self.required.contains(member) && (self.required.len() > 1 || is_contract)
    }
}

fn read(snapshot: &Snapshot<'_>, types: Vec<Node>) -> Result<Vec<Shape>> {
    if types.is_empty() {
        return Ok(Vec::new());
    }
    let (hierarchy, base) = (Hierarchy::read(snapshot)?, snapshot.layer(Layer::Base)?);
    let holders: IdSet = types.iter().flat_map(|ty| hierarchy.lineage(ty.id)).collect();
    let edges = [E::HAS_FIELD, E::HAS_METHOD].map(|label| base.edges(label, Some(&holders), None)).concat();
    let ids: IdSet = edges.iter().map(|edge| edge.dst).collect();
    let members = [snapshot.nodes_among(L::FIELD, &ids)?, snapshot.nodes_among(L::ITEM, &ids)?].concat();
    let members: BTreeMap<Id, &Node> = members.iter().map(|it| (it.id, it)).collect();
    let shape = |ty: Node| {
        let lineage = hierarchy.lineage(ty.id);
        let own = edges
            .iter()
            .filter(|edge| lineage.contains(&edge.src))
            .filter_map(|edge| members.get(&edge.dst).copied());
        let name = |member: &Node| member.get(key::NAME).to_owned();
        let is_optional = |it: &&Node| {
            it.get(key::IS_OPTIONAL) || it.get(key::SIGNATURE).contains(&format!("{}?", name(it)))
        };
        let (all, optional): (BTreeSet<_>, BTreeSet<_>) =
            (own.clone().map(name).collect(), own.filter(is_optional).map(name).collect());
        Shape { has_heirs: hierarchy.has_heirs(ty.id), required: &all - &optional, all, ty }
    };
    Ok(types.into_iter().map(shape).collect())
}
