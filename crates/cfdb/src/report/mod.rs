//! The forms in which answers and faults are shown. This folder knows no other.

pub(crate) mod compact;
mod diagnostic;
mod table;
pub(crate) mod text;

use cfdb_core::{Label, Node, Place, key};

pub use self::diagnostic::{Diagnostic, PathStep, Severity};
pub(crate) use self::table::PlaceColumns;
pub use self::table::{Row, Table};

/// A node's place. In a joined graph the project's name leads the file, which may exist in several.
pub(crate) fn place(node: &Node) -> Place {
    let number = |name| usize::try_from(node.int(name)).unwrap_or(0);
    let file = node.str(if node.label == Label::FILE { "path" } else { "file" });
    let file = if node.get(key::PROJECT).is_empty() {
        file.to_owned()
    } else {
        format!("{}/{file}", node.get(key::PROJECT))
    };
    Place::new(file, number("line"), number("col"))
}
