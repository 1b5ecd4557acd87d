//! Limits far above real use. Past them the engine overflows its stack, or works for minutes at a
//! stage that no timeout covers.

use std::ops::Range;

use super::Problem;

pub(super) const BYTES: usize = 256 << 10;
pub(super) const NESTING: usize = 40;
/// Operators, calls, variables and attributes; literals do not count.
pub(super) const TERMS: usize = 4000;
pub(super) const CLAUSES: usize = 100;
pub(super) const PATTERN_NODES: usize = 200;
pub(super) const EDGES_IN_MATCH: usize = 16;
/// The engine reads the result of a `CASE` twice, and so one within it four times.
pub(super) const NESTED_CASES: usize = 14;
/// The engine tries a plan for each connected set of up to seven edges in a `MATCH`, in about 2 ms.
pub(super) const EDGE_SETS: usize = 2500;
/// The size of what `range`, `repeat`, `lpad` and `rpad` make.
pub(super) const GENERATED: i64 = 1_000_000;

pub(super) fn exceeded(span: Range<usize>, what: &str, limit: usize) -> Problem {
    Problem::fatal("too_large", span, format!("the query has more than {limit} {what}"))
        .hint("simplify it; one `IN` with a list replaces a chain of `OR`s")
}
