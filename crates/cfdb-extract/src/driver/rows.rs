//! The tables of a summary, and the ids of their rows.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// A row of one of the tables of the summary `S`. [`tables!`](crate::tables) implements it.
pub trait Row<S>: Sized + 'static {
    type Id;

    fn add_to(self, summary: &mut S) -> Self::Id;

    fn all(summary: &S) -> impl Iterator<Item = (Self::Id, &Self)>;
}

/// A part of a row that other files do not depend on by reading the row, such as its place.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Aside<T>(pub T);

/// Makes tables of a summary's vectors.
///
/// Each gets an id type, which indexes the summary and hashes as a [`RowId`](super::RowId). The summary gets
/// `add` and `hash_row`, and `AnyId::of` tells which table a `RowId` is in.
///
/// ```
/// use cfdb_extract::driver::Row;
///
/// #[derive(Default)]
/// struct Summary {
///     names: Vec<String>,
/// }
///
/// cfdb_extract::tables! {
///     Summary:
///     0: NameId => names: String,
/// }
///
/// let mut summary = Summary::default();
/// let id = summary.add("main".to_owned());
/// assert_eq!(summary[id], "main");
/// assert_eq!(String::all(&summary).count(), 1);
/// ```
#[macro_export]
macro_rules! tables {
    ($summary:ident: $($number:literal: $id:ident => $table:ident: $row:ty,)*) => {
        /// The id of a row of any table.
        #[derive(Clone, Copy)]
        #[allow(dead_code)]
        pub(crate) enum AnyId {
            $($id($id),)*
            None,
        }

        #[allow(dead_code)]
        impl AnyId {
            pub fn of(row: $crate::driver::RowId) -> Self {
                match row.table {
                    $($number => Self::$id($id(row.index)),)*
                    _ => Self::None,
                }
            }
        }

        #[allow(dead_code)]
        impl $summary {
            pub fn add<R: $crate::driver::Row<Self>>(&mut self, row: R) -> R::Id {
                row.add_to(self)
            }

            pub fn hash_row(&self, row: $crate::driver::RowId, state: &mut impl ::std::hash::Hasher) {
                match row.table {
                    $($number => ::std::hash::Hash::hash(&self.$table.get(row.index as usize), state),)*
                    _ => {}
                }
            }
        }

        $(
            #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
            #[derive(::serde::Serialize, ::serde::Deserialize)]
            pub(crate) struct $id(pub u32);

            impl $id {
                pub const fn row(self) -> $crate::driver::RowId {
                    $crate::driver::RowId { table: $number, index: self.0 }
                }
            }

            impl From<$id> for $crate::driver::RowId {
                fn from(id: $id) -> Self {
                    id.row()
                }
            }

            impl ::std::hash::Hash for $id {
                fn hash<H: ::std::hash::Hasher>(&self, state: &mut H) {
                    ::std::hash::Hash::hash(&self.row(), state);
                }
            }

            impl ::std::ops::Index<$id> for $summary {
                type Output = $row;

                fn index(&self, id: $id) -> &$row {
                    &self.$table[id.0 as usize]
                }
            }

            impl ::std::ops::IndexMut<$id> for $summary {
                fn index_mut(&mut self, id: $id) -> &mut $row {
                    &mut self.$table[id.0 as usize]
                }
            }

            impl $crate::driver::Row<$summary> for $row {
                type Id = $id;

                fn add_to(self, summary: &mut $summary) -> $id {
                    summary.$table.push(self);
                    $id(summary.$table.len() as u32 - 1)
                }

                fn all(summary: &$summary) -> impl Iterator<Item = ($id, &Self)> {
                    (0..).map($id).zip(&summary.$table)
                }
            }
        )*
    };
}

impl<T> Hash for Aside<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<T> Deref for Aside<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
