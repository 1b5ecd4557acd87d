//! Resolves a query's names, infers its labels and types, checks it against the schema table, and
//! gathers the facts that it needs.

mod arithmetic;
mod call;
mod compare;
mod expr;
mod functions;
mod labels;
mod param;
mod pattern;
mod projection;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::store::{Needs, Param, Params};
use cfdb_core::{Layer, suggest};

pub(super) use self::expr::is_partial;
pub use self::functions::functions;
pub(super) use self::functions::signature;
pub(super) use self::pattern::strict_operands;
use super::syntax::{Binding, Clause, Expr, Name, Query, VarId};
use super::types::Ty;
use super::{Filter, Problem, Symbol, regex};

#[derive(Default)]
pub(super) struct Bound {
    pub variables: Vec<Variable>,
    pub problems: Vec<Problem>,
    pub needs: Needs,
    pub symbols: Vec<Symbol>,
    pub filters: Vec<Filter>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Variable {
    /// Empty if it has none.
    pub name: String,
    /// As declared. Later patterns may narrow a node's labels in their scope.
    pub ty: Ty,
    pub is_used: bool,
    /// It is a list whose order no one has asked for, and the engine could not sort it.
    pub is_bag: bool,
    pub is_nullable: bool,
    is_callee: bool,
    /// It is a node that the engine lets a later pattern start from.
    is_matchable: bool,
    /// What it stands for, when that is a constant or a node's attribute.
    source: Option<Expr>,
    /// The constants that it runs through.
    members: Vec<Expr>,
}

pub(super) fn bind(query: &mut Query, params: &Params) -> Bound {
    // A parameter given as text takes its type from its uses, and the telling one may come last.
    let mut uses = BTreeMap::new();
    if params.values().any(|param| matches!(param, Param::Text(_))) {
        uses = Binder::run(&mut query.clone(), params, uses).parameter_uses;
    }
    let Binder { mut out, symbol_nodes, filter_nodes, .. } = Binder::run(query, params, uses);
    for (symbol, node) in out.symbols.iter_mut().zip(symbol_nodes) {
        symbol.is_callee = node.is_some_and(|node| out.variables[node].is_callee);
    }
    for (filter, node) in out.filters.iter_mut().zip(filter_nodes) {
        filter.is_callee = node.is_some_and(|node| out.variables[node].is_callee);
    }
    out
}

struct Binder<'a> {
    out: Bound,
    params: &'a Params,
    parameter_uses: BTreeMap<String, Ty>,
    scope: Scope,
    /// The layers in which a pattern without labels looks.
    visible: BTreeSet<Layer>,
    /// The node that each of `out.symbols` and of `out.filters` is about.
    symbol_nodes: Vec<Option<VarId>>,
    filter_nodes: Vec<Option<VarId>>,
    valid_regexes: regex::Valid,
    /// The rows come in an order that the query chose, so `collect` keeps it.
    has_row_order: bool,
}

/// Each name with its variable and that variable's type here, in the order of declaration.
type Scope = Vec<(String, VarId, Ty)>;

/// Where an expression stands.
#[derive(Debug, Clone, Copy, Default)]
struct Context {
    is_filter: bool,
    is_negated: bool,
    /// No row passes unless it is true.
    is_required: bool,
    may_aggregate: bool,
}

impl<'a> Binder<'a> {
    fn run(query: &mut Query, params: &'a Params, parameter_uses: BTreeMap<String, Ty>) -> Self {
        let mut binder = Self {
            out: Bound::default(),
            params,
            parameter_uses,
            scope: Scope::new(),
            visible: labels::visible_layers(&query.mentions),
            symbol_nodes: Vec::new(),
            filter_nodes: Vec::new(),
            valid_regexes: regex::Valid::new(),
            has_row_order: false,
        };
        for branch in &mut query.branches {
            binder.scope.clear();
            branch.iter_mut().for_each(|clause| binder.clause(clause));
        }
        binder.check_union(query);
        binder
    }

    fn clause(&mut self, clause: &mut Clause) {
        match clause {
            Clause::Match(inner) => {
                self.has_row_order = false;
                if inner.is_optional { self.optional_match(inner) } else { self.plain_match(inner) }
            }
            Clause::Unwind(list, binding) => {
                self.has_row_order = true;
                self.expect(list, &Ty::Unknown.list(), Context::default());
                self.check_new(&binding.name);
                let variable = Variable { is_matchable: true, ..self.member_of(list) };
                self.declare(binding, variable);
            }
            Clause::With(projection) => self.with(projection),
            Clause::Return(projection) => self.returning(projection),
        }
    }

    /// A variable that runs through a list.
    fn member_of(&self, list: &Expr) -> Variable {
        let is_nullable = list.args.iter().any(|member| self.may_be_null(member)) && !list.is_aggregate();
        Variable { ty: list.ty.element(), members: self.members(list), is_nullable, ..Variable::default() }
    }

    fn declare(&mut self, binding: &mut Binding, variable: Variable) {
        binding.id = self.out.variables.len();
        self.scope.push((binding.name.text.clone(), binding.id, variable.ty.clone()));
        let name = if binding.is_anonymous() { String::new() } else { binding.name.text.clone() };
        self.out.variables.push(Variable { name, ..variable });
    }

    fn find(&self, name: &str) -> Option<(VarId, Ty)> {
        self.scope.iter().rfind(|(known, ..)| known == name).map(|(_, id, ty)| (*id, ty.clone()))
    }

    /// The variables in scope that the query has named.
    fn named(&self) -> impl Iterator<Item = &(String, VarId, Ty)> {
        self.scope.iter().filter(|(_, id, _)| !self.out.variables[*id].name.is_empty())
    }

    fn check_new(&mut self, name: &Name) {
        if self.find(&name.text).is_some() {
            let message = format!("`{}` is already defined", name.text);
            self.report(
                Problem::fatal("duplicate_name", name.span.clone(), message).hint("choose another name"),
            );
        }
    }

    fn report(&mut self, problem: Problem) {
        self.out.problems.push(problem);
    }
}

/// "Did you mean", or else the choices.
fn choices<'a>(word: &str, intro: &str, all: impl IntoIterator<Item = &'a str>) -> String {
    let all: BTreeSet<&str> = all.into_iter().collect();
    match suggest::did_you_mean(word, all.iter().copied()) {
        hint if hint.is_empty() => format!("{intro} {}", Vec::from_iter(all).join(", ")),
        hint => hint,
    }
}
