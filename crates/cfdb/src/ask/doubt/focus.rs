//! The few items and unbound uses that can matter to bans, which list their targets by qname.
//!
//! Unpacking all the others would cost more than the rest of a `check` after an edit. The doubts are the same
//! either way.

use std::collections::BTreeSet;

use cfdb_core::schema::ItemKind;
use cfdb_core::shard::Row;
use cfdb_core::store::{FactSource, IdSet};
use cfdb_core::{EdgeLabel as E, Facts, Label, Layer, Result, key};
use cfdb_store::Vetted;
use cfdb_store::outline::{Pattern, Step};
use rustc_hash::{FxHashMap, FxHashSet};

use super::knowledge::listed_qnames;
use super::region::Region;
use super::unbound::{Use, names_of};
use crate::snapshot::{Origin, Snapshot};
use crate::workspace::languages::{self, last_segment, qualifier};

/// For each kind of use: the edge to it from the item around it, the edge to its target, and their layer.
const USES: [(E, Label, E, Layer); 2] = [
    (E::INVOKES_AT, Label::CALL_SITE, E::CALLS, Layer::Base),
    (E::REFERENCES_AT, Label::REFERENCE, E::REFERS_TO, Layer::References),
];

pub(super) struct Focus {
    /// The names by which a use could ask for a target.
    names: FxHashSet<String>,
    /// The items that the queries spell, their types, and the outside items that may be the same as one.
    pub targets: IdSet,
    /// The nodes with an edge that uses a target, or that gives one another name.
    pub users: IdSet,
}

/// Facts from elsewhere may be in a language of which too little is known.
pub(super) fn is_possible(snapshot: &Snapshot<'_>, queries: &[&Vetted]) -> bool {
    let has_only_bans = |query: &&Vetted| {
        !query.outline.patterns.is_empty()
            && query.outline.patterns.iter().all(is_ban)
            && !super::reach::is_asked_for(query)
    };
    matches!(snapshot.origin, Origin::WorkingTree(_) | Origin::Revision(..))
        && queries.iter().all(has_only_bans)
}

/// Whether a pattern has nothing but listed items, uses of them, and the items around those uses.
fn is_ban(pattern: &Pattern) -> bool {
    let has_only = |step: &Step, pair| {
        step.min_hops.is_none() && !step.is_undirected && step.pairs == BTreeSet::from([pair])
    };
    let leads_to_target = |step: &Step| {
        USES.iter().any(|&(_, label, edge, _)| has_only(step, (edge, label, Label::ITEM)))
            && listed_qnames(pattern, step.to).is_some()
    };
    let leads_to_use = |step: &Step| {
        USES.iter().any(|&(edge, label, ..)| has_only(step, (edge, Label::ITEM, label)))
            && pattern.steps.iter().any(|next| next.from == step.to && leads_to_target(next))
    };
    let is_tied = |&variable: &usize| {
        pattern.steps.iter().any(|step| step.from == variable || step.to == variable)
            && pattern.tests(variable, key::RECEIVER_TYPE.name()).is_empty()
    };
    pattern.steps.iter().all(|step| leads_to_target(step) || leads_to_use(step))
        && pattern.nodes.keys().all(is_tied)
}

impl Focus {
    /// None unless all the queries are bans.
    pub fn of(snapshot: &Snapshot<'_>, queries: &[&Vetted]) -> Result<Option<Self>> {
        if !is_possible(snapshot, queries) {
            return Ok(None);
        }
        let mut paths = BTreeSet::<&str>::new();
        for pattern in queries.iter().flat_map(|query| &query.outline.patterns) {
            let tests =
                pattern.nodes.keys().flat_map(|&it| ["qname", "paths"].map(|name| pattern.tests(it, name)));
            paths.extend(tests.flatten().map(|test| test.value.as_str()));
            paths.extend(pattern.unread_strings.iter().map(String::as_str));
        }
        let qnames: FxHashSet<&str> = paths.iter().flat_map(|&path| [path, qualifier(path)]).collect();
        let spelt = snapshot.nodes_where(Label::ITEM, key::QNAME, |qname| qnames.contains(qname))?;
        let listed = spelt.iter().filter(|item| paths.contains(item.get(key::QNAME)));
        let names = listed.flat_map(names_of).chain(paths.iter().map(|path| last_segment(path)));
        let names: FxHashSet<String> = names.map(str::to_owned).collect();

        let base = snapshot.layer(Layer::Base)?;
        let may_have_twin = |item: Row<'_>| {
            let language = languages::named(item.text(key::LANGUAGE).unwrap_or_default());
            // Twins end in one name, unless one is a default export, which goes by its module's.
            let name = last_segment(item.text(key::QNAME).unwrap_or_default());
            let is_namesake = names.contains(name) || name == "default" || names.contains("default");
            (is_namesake && !language.spec().reads_dependencies).then(|| item.id())
        };
        let mut targets =
            IdSet::from_iter(base.select_flagged(Label::ITEM, key::IS_EXTERN, true, may_have_twin));
        targets.extend(spelt.iter().map(|item| item.id));
        let mut users = IdSet::default();
        for (layer, edge) in USES
            .map(|it| (it.3, it.2))
            .into_iter()
            .chain([E::TYPE_OF, E::ALIAS_OF].map(|it| (Layer::Base, it)))
        {
            users.extend(snapshot.layer(layer)?.edges(edge, None, Some(&targets)).iter().map(|it| it.src));
        }
        Ok(Some(Self { names, targets, users }))
    }

    /// Whether a use that seeks this name could be of a target. A name that ends in `*` is computed.
    pub fn could_mean(&self, name: &str) -> bool {
        self.names.contains(name) || name.ends_with('*')
    }

    /// The targets, the type aliases, and each item that is or holds a user, an unbound use or a gap.
    pub fn items(&self, snapshot: &Snapshot<'_>, uses: &[Use], regions: &[Region]) -> Result<Facts> {
        let mut ids = &self.targets | &self.users;
        ids.extend(uses.iter().flat_map(|used| &used.owner).map(|owner| owner.id));
        ids.extend(snapshot.ids_where(Label::ITEM, key::KIND, &|kind| kind == ItemKind::TypeAlias)?);
        for (holds, .., layer) in USES {
            ids.extend(snapshot.layer(layer)?.edges(holds, None, Some(&self.users)).iter().map(|it| it.src));
        }
        let mut gaps = FxHashMap::<&str, Vec<(i64, i64)>>::default();
        regions.iter().for_each(|it| gaps.entry(it.node.get(key::FILE)).or_default().push(it.lines()));
        let touches_gap = |item: Row<'_>| {
            let [line, start, end] =
                [key::LINE, key::START_LINE, key::END_LINE].map(|it| item.int(it).unwrap_or(0));
            let touches = |&(first, last): &(i64, i64)| {
                (first..=last).contains(&line) || (start..=end).contains(&first)
            };
            gaps.get(item.text(key::FILE).unwrap_or_default())?.iter().any(touches).then(|| item.id())
        };
        let base = snapshot.layer(Layer::Base)?;
        ids.extend(base.select(Label::ITEM, key::FILE, |file| gaps.contains_key(file), touches_gap));
        Ok(Facts { nodes: snapshot.nodes_among(Label::ITEM, &ids)?, edges: Vec::new() })
    }
}
