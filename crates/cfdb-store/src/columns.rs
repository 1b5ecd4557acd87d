//! Turns nodes into columns.

use cfdb_core::schema::{Attribute, Type};
use cfdb_core::{Node, PropValue};

use crate::parquet_file::Column;

/// One column for each attribute, of `height` rows. Of several nodes in a row, the last that has an
/// attribute gives it, and where none has, the cell is empty.
///
/// It visits each node once, since most of the time goes to fetching its attributes from memory.
pub(crate) fn of_nodes<'a>(
    attributes: &[&Attribute],
    height: usize,
    nodes: impl Iterator<Item = (usize, &'a Node)>,
) -> Vec<Column<'a>> {
    let empty = |attribute: &&Attribute| match attribute.ty {
        Type::String => Column::Str(vec![""; height]),
        Type::Int => Column::Int(vec![0; height]),
        Type::Float => Column::Float(vec![0.0; height]),
        Type::Bool => Column::Bool(vec![false; height]),
        Type::StringList => Column::List(vec![&[]; height]),
    };
    let mut columns: Vec<Column<'a>> = attributes.iter().map(empty).collect();
    // The names that the previous node had, which the next mostly shares, each with its column.
    let mut known: Vec<(&str, Option<usize>)> = Vec::new();
    for (row, node) in nodes {
        for (at, (name, value)) in node.props.iter().enumerate() {
            if known.get(at).is_none_or(|(known, _)| !std::ptr::eq(*known, name) && *known != name) {
                known.truncate(at);
                known.push((name, attributes.iter().position(|attribute| attribute.name == name)));
            }
            match (known[at].1.map(|column| &mut columns[column]), value) {
                (Some(Column::Str(cells)), PropValue::Str(text)) => cells[row] = text,
                (Some(Column::Int(cells)), PropValue::Int(number)) => cells[row] = *number,
                (Some(Column::Float(cells)), PropValue::Float(number)) => cells[row] = *number,
                (Some(Column::Bool(cells)), PropValue::Bool(flag)) => cells[row] = *flag,
                (Some(Column::List(cells)), PropValue::List(list)) => cells[row] = list,
                _ => {}
            }
        }
    }
    columns
}
