//! The declarations that must keep one name: a method and its implementations, and their like.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::ItemKind;
use cfdb_core::store::IdSet;
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, Result, key};

use crate::report::place;
use crate::snapshot::Snapshot;
use crate::workspace::languages::qualifier;

const DECLARATIONS: [L; 3] = [L::ITEM, L::FIELD, L::VARIANT];

/// Which types extend or implement which.
pub(crate) struct Hierarchy {
    parents: BTreeMap<Id, Vec<Id>>,
}

/// Those with the qname, and all that are tied to them. It is empty for a module.
pub(crate) fn of(snapshot: &Snapshot<'_>, qname: &str) -> Result<Vec<Node>> {
    let named = DECLARATIONS.iter().map(|&label| snapshot.named(label, qname));
    let named = named.collect::<Result<Vec<_>>>()?.concat();
    let Some(first) = named.first().filter(|first| !first.get(key::IS_CONSTRUCTOR)) else { return Ok(named) };
    let namesakes = declarations(snapshot, first.get(key::NAME))?;

    let mut groups = used_together(snapshot, &namesakes)?;
    let ids: IdSet = namesakes.iter().map(|it| it.id).collect();
    let dispatches = snapshot.layer(Layer::Base)?.edges(E::DISPATCHES_TO, Some(&ids), Some(&ids));
    groups.extend(dispatches.iter().map(|edge| vec![edge.src, edge.dst]));
    groups.extend(Hierarchy::read(snapshot)?.inherited_together(snapshot, &namesakes)?);
    let mut by_qname = BTreeMap::<&str, Vec<Id>>::new();
    namesakes.iter().for_each(|it| by_qname.entry(it.get(key::QNAME)).or_default().push(it.id));
    groups.extend(by_qname.into_values());

    let mut family = BTreeSet::from([first.id]);
    loop {
        let joined = groups.extract_if(.., |group| group.iter().any(|id| family.contains(id)));
        let joined: Vec<Id> = joined.flatten().collect();
        if joined.is_empty() {
            return Ok(namesakes.into_iter().filter(|it| family.contains(&it.id)).collect());
        }
        family.extend(joined);
    }
}

/// The items, fields and variants of one name.
pub(crate) fn declarations(snapshot: &Snapshot<'_>, name: &str) -> Result<Vec<Node>> {
    let named = DECLARATIONS.iter().map(|&label| snapshot.nodes_where(label, key::NAME, |it| it == name));
    let mut all = named.collect::<Result<Vec<_>>>()?.concat();
    all.retain(|it| !matches!(ItemKind::of(it), Some(ItemKind::Impl | ItemKind::Test | ItemKind::TopLevel)));
    Ok(all)
}

/// For each of the declarations that is a member, the types, traits and impls that it belongs to.
pub(crate) fn owners(snapshot: &Snapshot<'_>, members: &[Node]) -> Result<Vec<(Id, Id)>> {
    let (ids, base): (IdSet, _) = (members.iter().map(|it| it.id).collect(), snapshot.layer(Layer::Base)?);
    let edges = [E::HAS_METHOD, E::HAS_FIELD].map(|label| base.edges(label, None, Some(&ids))).concat();
    let mut pairs: Vec<(Id, Id)> = edges.iter().map(|edge| (edge.src, edge.dst)).collect();
    // No edge leads to an associated constant or type.
    let mut loose = BTreeMap::<&str, Vec<Id>>::new();
    let attached: BTreeSet<Id> = pairs.iter().map(|pair| pair.1).collect();
    for member in members.iter().filter(|it| it.label == L::ITEM && !attached.contains(&it.id)) {
        loose.entry(qualifier(member.get(key::QNAME))).or_default().push(member.id);
    }
    for owner in snapshot.nodes_where(L::ITEM, key::QNAME, |qname| loose.contains_key(qname))? {
        pairs.extend(loose[owner.get(key::QNAME)].iter().map(|&member| (owner.id, member)));
    }
    Ok(pairs)
}

impl Hierarchy {
    pub fn read(snapshot: &Snapshot<'_>) -> Result<Self> {
        let (mut parents, base) = (BTreeMap::<Id, Vec<Id>>::new(), snapshot.layer(Layer::Base)?);
        for edge in [E::IMPLEMENTS, E::SUPERTRAIT].map(|label| base.edges(label, None, None)).concat() {
            parents.entry(edge.src).or_default().push(edge.dst);
        }
        Ok(Self { parents })
    }

    /// A type and all that it extends or implements.
    pub fn lineage(&self, start: Id) -> BTreeSet<Id> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(next) = pending.pop() {
            if found.insert(next) {
                pending.extend(self.parents.get(&next).into_iter().flatten());
            }
        }
        found
    }

    pub fn has_heirs(&self, ty: Id) -> bool {
        self.parents.values().any(|parents| parents.contains(&ty))
    }

    /// For each type that has several of these members, as its own or by inheritance, those.
    pub fn inherited_together(&self, snapshot: &Snapshot<'_>, members: &[Node]) -> Result<Vec<Vec<Id>>> {
        let mut held = BTreeMap::<Id, Vec<Id>>::new();
        owners(snapshot, members)?
            .into_iter()
            .for_each(|(owner, it)| held.entry(owner).or_default().push(it));
        let of_type = |&ty: &Id| -> Vec<Id> {
            self.lineage(ty).iter().filter_map(|owner| held.get(owner)).flatten().copied().collect()
        };
        Ok(self.parents.keys().map(of_type).filter(|group| group.len() > 1).collect())
    }
}

/// The declarations that one word names together: on a union, under several `cfg`s, or as a key that is expected.
fn used_together(snapshot: &Snapshot<'_>, namesakes: &[Node]) -> Result<Vec<Vec<Id>>> {
    let ids: IdSet = namesakes.iter().map(|it| it.id).collect();
    // A constant that holds a function is called along with it, and has a name of its own.
    let called: IdSet =
        namesakes.iter().filter(|it| it.get(key::KIND) != ItemKind::Const).map(|it| it.id).collect();
    let references = snapshot.layer(Layer::References)?.edges(E::REFERS_TO, None, Some(&ids));
    let calls = snapshot.layer(Layer::Base)?.edges(E::CALLS, None, Some(&called));
    let mut targets = BTreeMap::<Id, Vec<Id>>::new();
    references.iter().chain(&calls).for_each(|edge| targets.entry(edge.src).or_default().push(edge.dst));

    let (uses, mut groups): (IdSet, _) = (targets.keys().copied().collect(), Vec::new());
    let shared: IdSet = targets.iter().filter(|(_, all)| all.len() > 1).map(|(id, _)| *id).collect();
    let sites = snapshot.nodes_among(L::CALL_SITE, &shared)?;
    groups.extend(
        sites.iter().filter(|site| site.get(key::KIND) != "implicit").map(|it| targets[&it.id].clone()),
    );
    let declared: BTreeMap<_, Id> = namesakes.iter().map(|it| (place(it), it.id)).collect();
    for reference in snapshot.nodes_among(L::REFERENCE, &uses)? {
        let key = declared.get(&place(&reference)).filter(|_| reference.get(key::CONTEXT) == "key");
        groups.push(targets[&reference.id].iter().chain(key).copied().collect());
    }
    groups.retain(|group| group.len() > 1);
    Ok(groups)
}
