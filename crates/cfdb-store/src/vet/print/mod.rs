//! Writes a bound query out for the engine, with every label spelled out and every tie broken.

mod call;
mod carried;
mod expr;
mod lambda;
mod nest;
mod nulls;
mod operator;
mod pattern;
mod reach;
mod shape;
mod text;
mod typed;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::store::Needs;

use self::nest::Nest;
use self::nulls::Nulls;
use self::shape::Shape;
use super::Problem;
use super::bind::Variable;
use super::stages::{self, Stage};
use super::syntax::{Clause, Expr, Kind, Match, Projection, Query, VarId};
use super::types::Ty;
use crate::plan::{Branch, Order, Plan};

pub(super) fn plan(query: &Query, variables: &[Variable], needs: Needs, problems: &mut Vec<Problem>) -> Plan {
    let mut printer = Printer {
        variables,
        names: unique_names(variables),
        problems,
        plan: Plan { needs, is_distinct: query.is_distinct, ..Plan::default() },
        before: String::new(),
        last_matches: Shape::default(),
        scope: BTreeSet::new(),
        row_scope: BTreeSet::new(),
        enclosing: Vec::new(),
        ignores_repeats: false,
        is_repeatable: true,
        takes_no_parameter: false,
        is_in_case: false,
        nested_cases: 0,
        lambdas: Vec::new(),
        nest: Nest::default(),
        filters: Vec::new(),
        variable_nulls: vec![Nulls::default(); variables.len()],
        counted: BTreeSet::new(),
        carried: BTreeMap::new(),
        hoisted: Vec::new(),
        fresh_names: 0,
    };
    for clauses in &query.branches {
        printer.branch(clauses, query.branches.len() == 1);
    }
    // Planning a branch takes the engine longer than running it, even if a parameter turns it off.
    let is_turned_off = |stage: &Stage| stage.is_required && stage.is_impossible();
    printer.plan.branches.retain(|branch| !branch.stages.iter().any(is_turned_off));
    printer.plan.needs_whole_tables = stages::depends_on_plan(query, variables, &printer.plan.order);
    printer.plan
}

struct Printer<'a> {
    variables: &'a [Variable],
    names: Vec<String>,
    problems: &'a mut Vec<Problem>,
    plan: Plan,
    /// The clauses written so far in this branch.
    before: String,
    /// The `MATCH` clauses at its end, which the engine would plan together with another.
    last_matches: Shape,
    /// The variables that the engine knows at this point.
    scope: BTreeSet<VarId>,
    /// Those of them that come from `before`.
    row_scope: BTreeSet<VarId>,
    /// The `MATCH` being written, after those around it.
    enclosing: Vec<&'a Match>,
    /// It makes no difference how often the pattern being written matches the same nodes.
    ignores_repeats: bool,
    /// `before` gives the same rows under any plan.
    is_repeatable: bool,
    /// A condition on hops or a function over a list is being written, where the engine takes none.
    takes_no_parameter: bool,
    is_in_case: bool,
    /// How many `THEN`s lie around the expression being written.
    nested_cases: usize,
    /// For each function over a list that the engine will run for that expression, what may read the row.
    lambdas: Vec<Option<&'a Expr>>,
    nest: Nest<'a>,
    /// The `IN`s for which NULL is as good as false.
    filters: Vec<&'a Expr>,
    variable_nulls: Vec<Nulls>,
    /// The variables behind which the engine sees `count(*)`.
    counted: BTreeSet<VarId>,
    /// What stands for a variable in the patterns of the clause being written.
    carried: BTreeMap<VarId, String>,
    /// Subqueries that an earlier clause has worked out, each with what now stands for it.
    hoisted: Vec<(&'a Expr, String)>,
    fresh_names: usize,
}

impl<'a> Printer<'a> {
    fn branch(&mut self, clauses: &'a [Clause], is_alone: bool) {
        (self.before, self.scope, self.is_repeatable) = (String::new(), BTreeSet::new(), true);
        self.last_matches = Shape::default();
        // The rows are in the order of an earlier `WITH`.
        let mut is_sorted = false;
        for (at, clause) in clauses.iter().enumerate() {
            self.row_scope = self.scope.clone();
            self.carry_into_clause(clause);
            let text = match clause {
                Clause::Match(inner) => {
                    is_sorted = false;
                    self.ignores_repeats = ignores_repeats(&clauses[at..]);
                    self.match_clause(inner)
                }
                Clause::Unwind(list, binding) => {
                    self.variable_nulls[binding.id] = self.nulls(list).of_element();
                    let list = self.whole_as(list, &list.ty.element().list(), 0);
                    self.scope.insert(binding.id);
                    format!("UNWIND {list} AS {}", self.names[binding.id])
                }
                Clause::With(projection) => {
                    is_sorted = !projection.order.is_empty() || (is_sorted && keeps_order(projection));
                    self.with(projection)
                }
                Clause::Return(projection) => {
                    return self.returning(projection, is_sorted, is_alone, stages::stages(clauses));
                }
            };
            if !matches!(clause, Clause::Match(inner) if !inner.is_optional) {
                self.last_matches = Shape::after(&self.scope);
            }
            self.before += &text;
            self.before.push('\n');
        }
    }

    fn with(&mut self, projection: &'a Projection) -> String {
        let is_sorted = !projection.order.is_empty() || projection.is_paged();
        let mut text = self.items("WITH", projection);
        if is_sorted {
            text += &self.sorting(projection);
            // The engine wants one of the two here.
            if !projection.is_paged() {
                text += " SKIP 0";
            }
            // Before an aggregate with no key, it drops a sort that nothing stands behind.
            text += &format!("\nUNWIND [0] AS {}", self.fresh_name());
            self.is_repeatable &= projection.items.iter().all(|item| is_sortable(&item.expr.ty));
        }
        self.scope = projection.items.iter().map(|item| item.variable.id).collect();
        let Some(filter) = &projection.filter else { return text };
        self.before += &text;
        self.row_scope = self.scope.clone();
        let again = if self.carry(None, [filter]) || is_sorted { "\nWITH *" } else { "" };
        format!("{again} WHERE {}", self.condition(filter, 0))
    }

    fn returning(&mut self, projection: &'a Projection, is_sorted: bool, is_alone: bool, stages: Vec<Stage>) {
        let mut text = self.items("RETURN", projection);
        let column = |key: &Expr| {
            let columns = projection.columns.iter();
            columns.map(|(_, at)| projection.items[*at].variable.id).position(|id| key.var() == Some(id))
        };
        let keys: Option<Vec<_>> =
            projection.order.iter().map(|(key, down)| Some((column(key)?, *down))).collect();
        if keys.is_none() || projection.is_paged() {
            let keeps_earlier = projection.order.is_empty() && is_sorted && keeps_order(projection);
            text += &if keeps_earlier { self.paging(projection) } else { self.sorting(projection) };
        }
        let order = match keys {
            Some(keys) if !keys.is_empty() => Order::By(keys),
            Some(_) if !(is_alone && is_sorted && keeps_order(projection)) => Order::By(Vec::new()),
            _ => Order::Kept,
        };
        // The last `ORDER BY` of a `UNION` orders all of it.
        if order != Order::By(Vec::new()) || self.plan.order == Order::Kept {
            self.plan.order = order;
        }
        if self.plan.branches.is_empty() {
            self.plan.columns = projection.columns.iter().map(|(name, _)| name.clone()).collect();
        }
        let is_bag = |at: &usize| self.variables[projection.items[*at].variable.id].is_bag;
        self.plan.branches.push(Branch {
            text: std::mem::take(&mut self.before) + &text,
            picks: projection.columns.iter().map(|(_, at)| *at).collect(),
            bags: (0..projection.items.len()).filter(is_bag).collect(),
            stages,
        });
    }

    fn items(&mut self, word: &str, projection: &'a Projection) -> String {
        projection.items.iter().for_each(|item| self.hoist(&item.expr));
        let items = projection.items.iter().map(|item| match item.expr.var() {
            Some(id) => self.names[id].clone(),
            None => format!("{} AS {}", self.whole(&item.expr, 0), self.names[item.variable.id]),
        });
        let items = items.collect::<Vec<_>>().join(", ");
        for item in &projection.items {
            self.variable_nulls[item.variable.id] = self.nulls(&item.expr);
            if self.is_counted(&item.expr) {
                self.counted.insert(item.variable.id);
            }
        }
        if !keeps_order(projection) {
            self.carried.clear();
        }
        format!("{word} {}{items}", if projection.is_distinct { "DISTINCT " } else { "" })
    }

    /// Works out each subquery in a column beforehand. Otherwise the engine fails on it before a sort
    /// or an aggregate; it sees through a plain `WITH`, but not through `UNWIND`.
    fn hoist(&mut self, expr: &'a Expr) {
        if expr.subquery().is_none() {
            return expr.args.iter().for_each(|part| self.hoist(part));
        }
        let (text, first, name) = (self.expr(expr), self.fresh_name(), self.fresh_name());
        // If it uses a parameter, the engine takes the list to hold numbers.
        let (number, value) = match expr.ty {
            Ty::Bool => (format!("CASE WHEN {first} THEN 1 ELSE 0 END"), format!("({name} = 1)")),
            _ => (first.clone(), name.clone()),
        };
        self.before += &format!("WITH *, {text} AS {first} UNWIND [{number}] AS {name}\n");
        self.hoisted.push((expr, value));
    }

    fn fresh_name(&mut self) -> String {
        self.fresh_names += 1;
        format!("_n{}_", self.fresh_names)
    }

    /// The query's keys and then every column, so that no tie is left to the engine's plan.
    fn sorting(&mut self, projection: &'a Projection) -> String {
        let mut keys = Vec::new();
        for (key, is_descending) in &projection.order {
            self.check_sort_key(key);
            let text = sort_key(self.whole(key, u8::MAX), &key.ty);
            keys.push(if *is_descending { text + " DESC" } else { text });
        }
        // Sorting would list every path, where `LIMIT` alone stops after a few.
        if !keys.is_empty() || projection.items.iter().all(|item| is_sortable(&item.expr.ty)) {
            let is_key = |id| projection.order.iter().any(|(key, _)| key.var() == Some(id));
            let varying = projection.items.iter().filter(|item| item.expr.literal().is_none());
            let rest = varying.filter(|item| is_sortable(&item.expr.ty) && !is_key(item.variable.id));
            keys.extend(rest.map(|item| sort_key(self.names[item.variable.id].clone(), &item.expr.ty)));
        }
        let order = if keys.is_empty() { String::new() } else { format!(" ORDER BY {}", keys.join(", ")) };
        order + &self.paging(projection)
    }

    fn paging(&self, projection: &Projection) -> String {
        let counts = [("SKIP", &projection.skip), ("LIMIT", &projection.limit)];
        // The engine adds the two in 64 bits, and sets aside room for as many rows.
        let count = |count: &Option<Expr>| Some(count.as_ref()?.as_int()?.min(i32::MAX.into()));
        counts.into_iter().filter_map(|(word, n)| Some(format!(" {word} {}", count(n)?))).collect()
    }
}

fn sort_key(text: String, ty: &Ty) -> String {
    match ty {
        Ty::Node(_) => format!("{text}.id"),
        Ty::List(element) if matches!(**element, Ty::Node(_)) => format!("size({text})"),
        Ty::List(_) | Ty::Map(_) => format!("CAST({text} AS STRING)"),
        _ => text,
    }
}

fn is_sortable(ty: &Ty) -> bool {
    match ty {
        Ty::List(element) => element.is_scalar() || matches!(**element, Ty::Node(_)),
        Ty::Map(fields) => fields.iter().all(|(_, ty)| ty.is_scalar()),
        _ => ty.is_scalar() || matches!(ty, Ty::Node(_)),
    }
}

fn keeps_order(projection: &Projection) -> bool {
    !projection.is_distinct && !projection.is_aggregating()
}

/// Whether the next projection gives the same rows however often each of its input rows comes.
fn ignores_repeats(clauses: &[Clause]) -> bool {
    let next = clauses.iter().find_map(|clause| match clause {
        Clause::With(projection) | Clause::Return(projection) => Some(projection),
        _ => None,
    });
    let counts = |part: &Expr| {
        let is_distinct = matches!(part.kind, Kind::Call { is_distinct: true, .. });
        part.is_aggregate() && !is_distinct && !part.is_call("min") && !part.is_call("max")
    };
    next.is_some_and(|next| !keeps_order(next) && !next.items.iter().any(|item| item.expr.any(counts)))
}

/// The engine takes `a` and `A` for one variable, and reserves many words.
fn unique_names(variables: &[Variable]) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let name = |(id, variable): (usize, &Variable)| {
        let name = &variable.name;
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_plain && taken.insert(name.to_lowercase()) { format!("`{name}`") } else { format!("_v{id}") }
    };
    variables.iter().enumerate().map(name).collect()
}
