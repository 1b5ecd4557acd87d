//! Binds the columns of a parsed statement to their tables.

use std::ops::ControlFlow;

use sqlparser::ast::{
    Assignment, AssignmentTarget, CopySource, Delete, Expr, FromTable, FunctionArg, FunctionArgExpr,
    FunctionArguments, Insert, JoinConstraint, JoinOperator, Merge, MergeAction, MergeUpdateKind, ObjectName,
    OnConflict, OnConflictAction, OnInsert, Query, Select, SelectItem, SelectItemQualifiedWildcardKind,
    SetExpr, Statement, TableFactor, TableObject, TableWithJoins, Update, UpdateTableFromKind, Visitor,
};

use super::text::HOLE;
use super::walk::{each_part, walk};
use super::{ANY, Access, Kind, Tables, definition};

/// Words that the parser takes for columns.
const NOT_COLUMNS: &[&str] = &["default", "current_user", "session_user", "current_schema"];

/// Functions that are usually given a whole row.
const ROW_FUNCTIONS: &[&str] = &["to_json", "to_jsonb", "row_to_json", "json_agg", "jsonb_agg", "hstore"];

pub(super) fn accesses(statement: &Statement, tables: &Tables) -> Vec<Access> {
    let mut binder =
        Binder { tables, scopes: Vec::new(), named: Vec::new(), found: definition::writes(statement) };
    walk(statement, &mut binder);
    // `SELECT count(*) FROM t` names no column, and depends on whatever changes the rows.
    for table in binder.named {
        if !binder.found.iter().any(|access| access.table == table && access.kind == Kind::Read) {
            binder.found.push(Access::new(Kind::Read, &table, "", "select"));
        }
    }
    binder.found
}

/// The last part of a dotted name.
pub(super) fn last(name: &ObjectName) -> String {
    let part = name.0.last().and_then(|part| part.as_ident());
    part.map(|ident| ident.value.to_lowercase()).unwrap_or_default()
}

struct Binder<'a> {
    tables: &'a Tables,
    /// Innermost last.
    scopes: Vec<Scope>,
    /// The tables in the `FROM` of a `SELECT`.
    named: Vec<String>,
    found: Vec<Access>,
}

#[derive(Default)]
struct Scope {
    operation: &'static str,
    sources: Vec<Source>,
    /// Tells which query it is the scope of.
    query: Option<*const Query>,
    /// The names that `WITH` defines, each with the query inside which it still means a table.
    common: Vec<(String, Option<*const Query>)>,
    /// The names that `AS` gives to computed columns.
    computed: Vec<String>,
    /// The names in its `WHERE`, which does not see those.
    filters: Vec<*const Expr>,
    /// The names after its `INTO`, and the rows that are given to a function. They are no columns.
    not_columns: Vec<*const Expr>,
}

/// Something in a `FROM`.
#[derive(Clone)]
struct Source {
    name: String,
    /// `None` for a subquery or a function, whose own reads are found where it is written.
    table: Option<String>,
}

impl Visitor for Binder<'_> {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        match statement {
            Statement::Insert(insert) => self.insert(insert),
            Statement::Update(update) => self.update(update),
            Statement::Delete(delete) => self.delete(delete),
            Statement::Merge(merge) => self.merge(merge),
            Statement::Truncate(truncate) => {
                self.open("truncate");
                truncate.table_names.iter().for_each(|table| self.add(Kind::Write, &last(&table.name), ANY));
            }
            Statement::Copy { source: CopySource::Table { table_name, columns }, to, .. } => {
                self.open("copy");
                let (kind, table) = (if *to { Kind::Read } else { Kind::Write }, last(table_name));
                if columns.is_empty() {
                    self.add(kind, &table, ANY);
                }
                columns.iter().for_each(|column| self.add(kind, &table, &column.value));
            }
            _ => self.open(""),
        }
        ControlFlow::Continue(())
    }

    fn post_visit_statement(&mut self, _: &Statement) -> ControlFlow<()> {
        self.close()
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.open("select");
        self.scope().query = Some(query);
        for common in query.with.iter().flat_map(|with| &with.cte_tables) {
            let is_recursive = query.with.as_ref().is_some_and(|with| with.recursive);
            let definition = (!is_recursive).then_some(&raw const *common.query);
            self.scope().common.push((common.alias.name.value.to_lowercase(), definition));
        }
        // `ORDER BY` belongs to the query, and sees what its `SELECT` sees.
        if let SetExpr::Select(select) = &*query.body {
            self.enter(select);
        }
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.close()
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        self.open("select");
        self.enter(select);
        let tables: Vec<String> = self.scope().sources.iter().filter_map(|s| s.table.clone()).collect();
        self.named.extend(tables);
        self.wildcards(&select.projection);
        if let Some(filter) = &select.selection {
            each_part(filter, |part| self.scope().filters.push(part));
        }
        for target in select.into.iter().flat_map(|into| &into.targets) {
            self.scope().not_columns.push(target);
            let name = match target {
                Expr::Identifier(name) => Some(name),
                Expr::CompoundIdentifier(parts) => parts.last(),
                _ => None,
            };
            if let Some(table) = name.filter(|name| !name.value.starts_with(['@', '$', ':'])) {
                self.add(Kind::Write, &table.value, ANY);
            }
        }
        ControlFlow::Continue(())
    }

    fn post_visit_select(&mut self, _: &Select) -> ControlFlow<()> {
        self.close()
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        let is_among = |places: &[*const Expr]| places.contains(&std::ptr::from_ref(expr));
        match expr {
            Expr::Identifier(_) if is_among(&self.scope().not_columns) => {}
            // A hole in an expression is a value; `wildcards` sees one in a column list.
            Expr::Identifier(ident) if !ident.value.contains(HOLE) => {
                let name = ident.value.to_lowercase();
                let is_computed = self.scope().computed.contains(&name);
                // SQLite lets a `WHERE` use a computed name, so a table that is known to lack it is not read.
                if !is_computed || (is_among(&self.scope().filters) && self.may_have(&name)) {
                    self.read(&name);
                }
            }
            Expr::MatchAgainst { columns, .. } => columns.iter().for_each(|column| self.read(&last(column))),
            Expr::Function(function) => {
                if let FunctionArguments::List(list) = &function.args {
                    self.whole_rows(&last(&function.name), &list.args);
                }
            }
            Expr::CompoundIdentifier(parts) => {
                if let [.., qualifier, column] = parts.as_slice()
                    && let Some(table) = self.table_of(&qualifier.value.to_lowercase())
                {
                    self.add(Kind::Read, &table, &column.value);
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

impl Binder<'_> {
    fn insert(&mut self, insert: &Insert) {
        self.open("insert");
        let TableObject::TableName(name) = &insert.table else { return };
        let table = last(name);
        let name = insert.table_alias.as_ref().map_or(table.clone(), |a| a.alias.value.to_lowercase());
        self.scope().sources.push(Source { name, table: Some(table.clone()) });
        if insert.assignments.is_empty() {
            self.write_listed(&table, &insert.columns);
        }
        self.assign(&table, &insert.assignments);
        match &insert.on {
            Some(OnInsert::DuplicateKeyUpdate(assignments)) => self.assign(&table, assignments),
            Some(OnInsert::OnConflict(OnConflict { action: OnConflictAction::DoUpdate(update), .. })) => {
                self.assign(&table, &update.assignments);
            }
            _ => {}
        }
        self.wildcards(insert.returning.as_deref().unwrap_or_default());
    }

    fn update(&mut self, update: &Update) {
        self.open("update");
        self.join(&update.table);
        if let Some(UpdateTableFromKind::BeforeSet(from) | UpdateTableFromKind::AfterSet(from)) = &update.from
        {
            from.iter().for_each(|tables| self.join(tables));
        }
        if let Some(table) = self.target() {
            self.assign(&table, &update.assignments);
        }
        self.wildcards(update.returning.as_deref().unwrap_or_default());
    }

    fn delete(&mut self, delete: &Delete) {
        self.open("delete");
        let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
        from.iter().chain(delete.using.iter().flatten()).for_each(|tables| self.join(tables));
        let mut targets: Vec<String> =
            delete.tables.iter().filter_map(|name| self.table_of(&last(name))).collect();
        if targets.is_empty() {
            targets.extend(self.target());
        }
        targets.iter().for_each(|table| self.add(Kind::Write, table, ANY));
        self.wildcards(delete.returning.as_deref().unwrap_or_default());
    }

    fn merge(&mut self, merge: &Merge) {
        self.open("merge");
        self.source(&merge.table);
        self.source(&merge.source);
        let Some(table) = self.target() else { return };
        for clause in &merge.clauses {
            match &clause.action {
                MergeAction::Insert(insert) => self.write_listed(&table, &insert.columns),
                MergeAction::Update(update) => match &update.kind {
                    MergeUpdateKind::Set(assignments) => self.assign(&table, assignments),
                    MergeUpdateKind::Wildcard => self.add(Kind::Write, &table, ANY),
                },
                MergeAction::Delete { .. } => self.add(Kind::Write, &table, ANY),
                MergeAction::DoNothing { .. } => {}
            }
        }
    }

    fn write_listed(&mut self, table: &str, columns: &[ObjectName]) {
        if columns.is_empty() {
            self.add(Kind::Write, table, ANY);
        }
        columns.iter().for_each(|column| self.add(Kind::Write, table, &last(column)));
    }

    fn assign(&mut self, table: &str, assignments: &[Assignment]) {
        for assignment in assignments {
            let columns = match &assignment.target {
                AssignmentTarget::ColumnName(column) => std::slice::from_ref(column),
                AssignmentTarget::Tuple(columns) => columns,
            };
            for column in columns {
                let qualifier = column.0.iter().rev().nth(1).and_then(|part| part.as_ident());
                let named = qualifier.and_then(|qualifier| self.table_of(&qualifier.value.to_lowercase()));
                self.add(Kind::Write, named.as_deref().unwrap_or(table), &last(column));
            }
        }
    }

    fn enter(&mut self, select: &Select) {
        select.from.iter().for_each(|tables| self.join(tables));
        for item in &select.projection {
            if let SelectItem::ExprWithAlias { expr, alias } = item {
                let name = alias.value.to_lowercase();
                let mut names_itself = false;
                each_part(expr, |part| {
                    names_itself |=
                        matches!(part, Expr::Identifier(i) if i.value.eq_ignore_ascii_case(&name));
                });
                if !names_itself {
                    self.scope().computed.push(name);
                }
            }
        }
    }

    fn join(&mut self, tables: &TableWithJoins) {
        self.source(&tables.relation);
        for join in &tables.joins {
            self.source(&join.relation);
            use JoinOperator::{FullOuter, Inner, Join, Left, LeftOuter, Right, RightOuter};
            let (Join(on) | Inner(on) | Left(on) | LeftOuter(on) | Right(on) | RightOuter(on)
            | FullOuter(on)) = &join.join_operator
            else {
                continue;
            };
            let columns = match on {
                JoinConstraint::Using(columns) => columns.iter().map(last).collect(),
                JoinConstraint::Natural => vec![ANY.to_owned()],
                _ => continue,
            };
            let sides = self.scope().sources.clone();
            for table in sides.iter().filter_map(|side| side.table.as_ref()) {
                columns.iter().for_each(|column| self.add_guess(Kind::Read, table, column, sides.len() > 2));
            }
        }
    }

    fn source(&mut self, factor: &TableFactor) {
        let (name, alias) = match factor {
            TableFactor::Table { name, alias, args: None, .. } => (Some(name), alias),
            TableFactor::NestedJoin { table_with_joins, .. } => return self.join(table_with_joins),
            TableFactor::Table { alias, .. }
            | TableFactor::Derived { alias, .. }
            | TableFactor::Function { alias, .. }
            | TableFactor::UNNEST { alias, .. } => (None, alias),
            _ => (None, &None),
        };
        let written = name.map(last);
        let is_common = |table: &String| self.is_common(table) && name.is_some_and(|name| name.0.len() == 1);
        let table = written.clone().filter(|table| !is_common(table));
        let name =
            alias.as_ref().map(|alias| alias.name.value.to_lowercase()).or(written).unwrap_or_default();
        self.scope().sources.push(Source { name, table });
    }

    fn is_common(&self, name: &String) -> bool {
        let is_inside = |query: &Option<_>| query.is_some() && self.scopes.iter().any(|s| s.query == *query);
        let mut defined = self.scopes.iter().flat_map(|scope| &scope.common);
        defined.any(|(common, definition)| common == name && !is_inside(definition))
    }

    fn wildcards(&mut self, items: &[SelectItem]) {
        for item in items {
            let all = self.scope().sources.iter().filter_map(|source| source.table.clone()).collect();
            let (tables, column): (Vec<String>, _) = match item {
                SelectItem::Wildcard(_) => (all, ANY),
                SelectItem::UnnamedExpr(Expr::Identifier(ident)) if ident.value.contains(HOLE) => (all, HOLE),
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
                    (Vec::from_iter(self.table_of(&last(name))), ANY)
                }
                _ => continue,
            };
            tables.iter().for_each(|table| self.add(Kind::Read, table, column));
        }
    }

    /// Reads the rows in `f(t.*)` and `to_json(t)`.
    fn whole_rows(&mut self, function: &str, arguments: &[FunctionArg]) {
        for argument in arguments {
            let (name, expr) = match argument {
                FunctionArg::Unnamed(FunctionArgExpr::QualifiedWildcard(name)) => (last(name), None),
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expr @ Expr::Identifier(name)))
                    if ROW_FUNCTIONS.contains(&function) || function == "count" =>
                {
                    (name.value.to_lowercase(), Some(std::ptr::from_ref(expr)))
                }
                _ => continue,
            };
            if let Some(table) = self.table_of(&name) {
                self.scope().not_columns.extend(expr);
                if function != "count" {
                    self.add(Kind::Read, &table, ANY);
                }
            }
        }
    }

    /// Whether one of the innermost tables may have a column.
    fn may_have(&self, column: &str) -> bool {
        let sources = self.scopes.last().into_iter().flat_map(|scope| &scope.sources);
        let mut tables = sources.filter_map(|source| source.table.as_ref());
        tables.any(|table| self.tables.get(table).is_none_or(|columns| columns.contains(column)))
    }

    /// A column without a qualifier belongs to the innermost source that can have it.
    fn read(&mut self, column: &str) {
        if NOT_COLUMNS.contains(&column) || column.starts_with(['@', '$', ':']) {
            return;
        }
        let is_row =
            |table: &String| self.tables.get(table).map_or(table != column, |it| !it.contains(column));
        if let Some(table) = self.table_of(column).filter(is_row) {
            return self.add(Kind::Read, &table, ANY);
        }
        let has = |source: &Source| {
            let columns = self.tables.get(source.table.as_ref()?).filter(|columns| !columns.is_empty())?;
            Some(columns.contains(column))
        };
        let scopes =
            || self.scopes.iter().rev().map(|scope| &scope.sources).filter(|sources| !sources.is_empty());
        let fitting = scopes().find_map(|sources| {
            let sure: Vec<Source> = sources.iter().filter(|s| has(s) == Some(true)).cloned().collect();
            let open: Vec<Source> = sources.iter().filter(|s| has(s).is_none()).cloned().collect();
            [sure, open].into_iter().find(|sources| !sources.is_empty())
        });
        // A migration may have added the column since the table's definition.
        let sources = fitting.or_else(|| scopes().next().cloned()).unwrap_or_default();
        for table in sources.iter().filter_map(|source| source.table.as_ref()) {
            self.add_guess(Kind::Read, table, column, sources.len() > 1);
        }
    }

    fn table_of(&self, qualifier: &str) -> Option<String> {
        let mut sources = self.scopes.iter().rev().flat_map(|scope| &scope.sources);
        sources.find(|source| source.name == qualifier)?.table.clone()
    }

    fn target(&mut self) -> Option<String> {
        self.scope().sources.first()?.table.clone()
    }

    fn add(&mut self, kind: Kind, table: &str, column: &str) {
        self.add_guess(kind, table, column, false);
    }

    fn add_guess(&mut self, kind: Kind, table: &str, column: &str, is_guess: bool) {
        let access = Access::new(kind, table, column, self.scope().operation).guessed(is_guess);
        self.found.push(access);
    }

    fn open(&mut self, operation: &'static str) {
        self.scopes.push(Scope { operation, ..Scope::default() });
    }

    fn close(&mut self) -> ControlFlow<()> {
        self.scopes.pop();
        ControlFlow::Continue(())
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the visit starts at a statement, which opens a scope")
    }
}
