//! The bounds of Diesel that are not checked.

use super::{Bound, Types};
use crate::model::DefId;

/// These prove that a query is valid. Procedural macros write most of their impls, and no method is chosen by them.
#[rustfmt::skip]
const UNCHECKED: &[&str] = &[
    "AppearsInFromClause", "AppearsOnTable", "AsChangeset", "AsExpression", "CanInsertInSingleQuery", "CompatibleType",
    "ExecuteDsl", "FromSqlRow", "HasSqlType", "Insertable", "IntoConflictValueClause", "JoinTo", "MixedAggregates",
    "NonAggregate", "OnConflictTarget", "QueryFragment", "QueryId", "QueryMetadata", "Queryable", "SelectableExpression",
    "SingleValue", "SqlType", "TypedExpressionType", "UndecoratedInsertRecord", "ValidGrouping", "ValidSubselect",
];

impl<'w> Types<'w> {
    /// The name of a definition, if it is Diesel's or diesel-async's.
    pub fn diesel_name(&self, id: DefId) -> Option<&'w str> {
        let world = self.world;
        let is_diesel =
            matches!(&*world.info(id.unit).name, "diesel" | "diesel_async") && !world.is_member(id);
        is_diesel.then(|| world.def(id).name.as_str())
    }

    /// Whether a bound in the `where` clause of `owner` has to hold.
    pub(super) fn is_checked(&self, owner: DefId, bound: &Bound) -> bool {
        let of = if bound.value.is_some() { self.world.parent(bound.def) } else { bound.def };
        self.world.is_member(owner) || self.diesel_name(of).is_none_or(|name| !UNCHECKED.contains(&name))
    }
}
