//! The statements that make or change a table.

use sqlparser::ast::{AlterTableOperation as Change, Ident, ObjectType, RenameTableNameKind, Statement};

use super::statement::last;
use super::text::HOLE;
use super::{ANY, Access, Kind, Tables};

/// Adds the names that a statement gives. Earlier names stay known, since old code may still use them.
pub(super) fn define(statement: &Statement, tables: &mut Tables) {
    let mut add = |table: String, columns: Vec<&Ident>| {
        if !table.contains(HOLE) {
            let columns = columns.iter().map(|column| column.value.to_lowercase());
            tables.entry(table).or_default().extend(columns.filter(|column| !column.contains(HOLE)));
        }
    };
    match statement {
        Statement::CreateTable(it) => {
            add(last(&it.name), it.columns.iter().map(|column| &column.name).collect())
        }
        Statement::CreateView(it) => {
            add(last(&it.name), it.columns.iter().map(|column| &column.name).collect())
        }
        Statement::AlterTable(table) => {
            for change in &table.operations {
                if let Change::AddColumn { .. } | Change::RenameColumn { .. } | Change::ChangeColumn { .. } =
                    change
                {
                    add(last(&table.name), changed_columns(change));
                }
            }
            for change in &table.operations {
                if let Change::RenameTable {
                    table_name: RenameTableNameKind::As(name) | RenameTableNameKind::To(name),
                } = change
                {
                    let columns = tables.get(&last(&table.name)).cloned().unwrap_or_default();
                    tables.entry(last(name)).or_default().extend(columns);
                }
            }
        }
        _ => {}
    }
}

/// What a statement writes by filling, changing or dropping a table.
pub(super) fn writes(statement: &Statement) -> Vec<Access> {
    let write = |table, column: &str, operation| Access::new(Kind::Write, &last(table), column, operation);
    match statement {
        Statement::CreateTable(table) if table.query.is_some() => vec![write(&table.name, ANY, "create")],
        Statement::AlterTable(table) => {
            let columns = table.operations.iter().flat_map(changed_columns);
            columns.map(|column| write(&table.name, &column.value, "alter")).collect()
        }
        Statement::Drop { object_type: ObjectType::Table, names, .. } => {
            names.iter().map(|name| write(name, ANY, "drop")).collect()
        }
        _ => Vec::new(),
    }
}

fn changed_columns(change: &Change) -> Vec<&Ident> {
    match change {
        Change::AddColumn { column_def, .. } => vec![&column_def.name],
        Change::DropColumn { column_names, .. } => column_names.iter().collect(),
        Change::RenameColumn { old_column_name: old, new_column_name: new }
        | Change::ChangeColumn { old_name: old, new_name: new, .. } => vec![old, new],
        Change::ModifyColumn { col_name: name, .. } | Change::AlterColumn { column_name: name, .. } => {
            vec![name]
        }
        _ => Vec::new(),
    }
}
