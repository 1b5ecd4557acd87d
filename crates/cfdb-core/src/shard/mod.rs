//! One source file's facts in one layer, packed in columns so that they can be searched without being unpacked.
//!
//! Shards are a cache: their layout may change with any build. This module is internal to cfdb's own crates.

mod pack;
mod read;
mod sieve;
mod store;

use serde::{Deserialize, Serialize};

pub use self::read::{Row, Unpacker};
pub use self::sieve::{Sieve, edge_sum};
pub use self::store::{FileShards, ShardId, ShardStore};
use crate::props::Slots;
use crate::schema::Type;
use crate::{EdgeLabel, Label};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shard {
    /// Each distinct string once, end to end. The first is empty.
    text: String,
    /// Where each string starts in `text`, and where the last ends.
    starts: Column,
    /// The length of each list, followed by the numbers of its strings. The first is empty.
    lists: Column,
    /// 16 bytes for each: those of its nodes, table by table, and then the other ends of its edges.
    #[serde(with = "serde_bytes")]
    ids: Vec<u8>,
    /// The bytes of all the columns.
    #[serde(with = "serde_bytes")]
    cells: Vec<u8>,
    nodes: Vec<NodeTable>,
    edges: Vec<EdgeTable>,
}

/// The nodes of one label that have the same attributes.
#[derive(Debug, Serialize, Deserialize)]
struct NodeTable {
    label: Label,
    /// The number of the first one's id.
    first: usize,
    len: usize,
    slots: Slots,
    /// One for each slot. A cell holds a number, a flag, a float's bits, or the place of a string or a list.
    columns: Vec<(Cell, Column)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Cell {
    Text,
    Int,
    Float,
    Flag,
    List,
}

/// The ends are numbers of ids.
#[derive(Debug, Serialize, Deserialize)]
struct EdgeTable {
    label: EdgeLabel,
    len: usize,
    sources: Column,
    targets: Column,
}

/// Numbers, each stored as its distance from the least in `width` bytes. Equal ones take no room.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Column {
    least: i64,
    width: u8,
    start: usize,
}

impl Cell {
    fn value_type(self) -> Type {
        match self {
            Self::Text => Type::String,
            Self::Int => Type::Int,
            Self::Float => Type::Float,
            Self::Flag => Type::Bool,
            Self::List => Type::StringList,
        }
    }
}
