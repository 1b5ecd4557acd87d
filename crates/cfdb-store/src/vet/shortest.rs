//! Which columns show one shortest path among the many that there may be.

use std::collections::BTreeSet;

use super::syntax::{Clause, Expr, Kind, Query};

/// The names of the columns that are worked out from a named shortest path. The query is not bound yet.
pub(super) fn columns(query: &Query) -> BTreeSet<String> {
    let mut columns = BTreeSet::new();
    for branch in &query.branches {
        let mut names = BTreeSet::<&str>::new();
        let reads = |names: &BTreeSet<&str>, expr: &Expr| {
            expr.any(|part| matches!(&part.kind, Kind::Name(name) if names.contains(name.as_str())))
        };
        for clause in branch {
            match clause {
                Clause::Match(inner) => {
                    let is_shortest = |mode: &str| mode.ends_with("SHORTEST");
                    let paths = inner.paths.iter();
                    let paths = paths
                        .filter(|it| it.edges.iter().flat_map(|it| &it.hops).any(|it| is_shortest(it.mode)));
                    names.extend(paths.flat_map(|path| &path.variable).map(|it| it.name.text.as_str()));
                }
                Clause::Unwind(..) => {}
                Clause::With(projection) | Clause::Return(projection) => {
                    let derived = projection.items.iter().filter(|item| reads(&names, &item.expr));
                    let derived = Vec::from_iter(derived.map(|item| item.variable.name.text.as_str()));
                    names.retain(|_| projection.has_star);
                    names.extend(derived);
                }
            }
        }
        columns.extend(names.into_iter().map(str::to_owned));
    }
    columns
}
