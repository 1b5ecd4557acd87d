//! The facts that spell the old or the new name, by place.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::store::IdSet;
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, Place, Result, key};

use super::Rename;
use crate::report::place;
use crate::snapshot::Snapshot;

pub(super) struct Names {
    pub placed: BTreeMap<Place, Vec<Fact>>,
    /// The gaps whose code spells the old name.
    pub gaps: Vec<Node>,
    /// The places that name a type whose member is renamed.
    pub owner_mentions: BTreeSet<Place>,
}

pub(super) struct Fact {
    pub node: Node,
    /// What a use is bound to. A declaration is its own target.
    pub targets: Vec<Node>,
}

impl Names {
    pub fn read(snapshot: &Snapshot<'_>, rename: &Rename<'_>) -> Result<Self> {
        let is_spelt = |name: &str| name == rename.old || name == rename.new && !name.is_empty();
        let mut uses = snapshot.nodes_where(L::CALL_SITE, key::CALLEE_NAME, is_spelt)?;
        uses.retain(|site| site.get(key::KIND) != "implicit");
        for (label, key) in
            [(L::REFERENCE, key::NAME), (L::STAR_EXPORT, key::NAME), (L::OBJECT_KEY, key::TEXT)]
        {
            uses.extend(snapshot.nodes_where(label, key, is_spelt)?);
        }
        let imports = snapshot.nodes(L::IMPORT)?;
        let is_of_interest = |import: &&Node| {
            let segments = import.get(key::PATH).split([':', '.']);
            segments.chain([import.get(key::NAME), import.get(key::ALIAS)]).any(is_spelt)
        };
        uses.extend(imports.nodes.iter().filter(is_of_interest).cloned());

        let ids: IdSet = uses.iter().map(|it| it.id).collect();
        let (base, references) = (snapshot.layer(Layer::Base)?, snapshot.layer(Layer::References)?);
        let edges =
            [base.edges(E::CALLS, Some(&ids), None), references.edges(E::REFERS_TO, Some(&ids), None)]
                .concat();
        let (ends, mut targets): (IdSet, _) =
            (edges.iter().map(|it| it.dst).collect(), BTreeMap::<Id, Node>::new());
        let mut facts = Vec::new();
        for label in [L::ITEM, L::FIELD, L::VARIANT, L::MODULE, L::PARAM] {
            targets.extend(snapshot.nodes_among(label, &ends)?.into_iter().map(|it| (it.id, it)));
            let declared = snapshot.nodes_where(label, key::NAME, is_spelt)?;
            facts.extend(declared.into_iter().map(|node| Fact { targets: vec![node.clone()], node }));
        }
        let mut bound = BTreeMap::<Id, BTreeSet<Id>>::new();
        edges.iter().for_each(|edge| _ = bound.entry(edge.src).or_default().insert(edge.dst));
        facts.extend(uses.into_iter().map(|node| {
            let own = bound.get(&node.id).into_iter().flatten().filter_map(|id| targets.get(id).cloned());
            Fact { targets: own.collect(), node }
        }));
        let mut placed = BTreeMap::<Place, Vec<Fact>>::new();
        facts.into_iter().for_each(|fact| placed.entry(place(&fact.node)).or_default().push(fact));

        let owners: IdSet = rename.owners.iter().map(|it| it.id).collect();
        let mentions: IdSet =
            references.edges(E::REFERS_TO, None, Some(&owners)).iter().map(|it| it.src).collect();
        let owner_mentions = snapshot.nodes_among(L::REFERENCE, &mentions)?.iter().map(place).collect();
        let gaps = snapshot.nodes(L::GAP)?;
        let gaps =
            gaps.nodes.iter().filter(|gap| gap.get(key::NAMES).contains(&rename.old)).cloned().collect();
        Ok(Self { placed, gaps, owner_mentions })
    }

    pub fn at(&self, place: &Place) -> &[Fact] {
        self.placed.get(place).map_or(&[], Vec::as_slice)
    }

    pub fn in_file<'a>(&'a self, file: &'a str) -> impl Iterator<Item = (&'a Place, &'a Fact)> {
        let own =
            self.placed.range(Place::new(file, 0, 0)..).take_while(move |(place, _)| place.file == file);
        own.flat_map(|(place, facts)| facts.iter().map(move |fact| (place, fact)))
    }
}

impl Fact {
    pub fn is_use(&self) -> bool {
        matches!(self.node.label, L::CALL_SITE | L::REFERENCE | L::IMPORT)
    }
}
