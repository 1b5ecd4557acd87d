//! Turns facts into the engine's tables. Only the tables and columns that are needed exist.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use cfdb_core::schema::{self, Attribute, Type};
use cfdb_core::store::Needs;
use cfdb_core::{EdgeLabel, Error, ErrorKind, Facts, Id, Label, Node, Result};
use lbug::Database;
use rustc_hash::FxHashMap;

use crate::columns;
use crate::engine::{self, Place, ROW};
use crate::parquet_file::{self, Column};
use crate::plan::Branch;

/// One statement of each form that [`load`] runs.
pub(crate) const SAMPLE_SCRIPT: &str = "CALL setting=false; \
    CREATE NODE TABLE `A`(_row INT64 PRIMARY KEY, id STRING, `b` STRING[]); COPY `A` FROM 'file'; \
    CREATE REL TABLE `B`(FROM `A` TO `A`); COPY `B` FROM 'file' (from='A', to='A')";

/// The tables that may hold rows.
#[derive(Default)]
pub(crate) struct Filled {
    labels: BTreeSet<Label>,
    pairs: BTreeSet<(EdgeLabel, Label, Label)>,
}

impl Filled {
    pub(crate) fn all(needs: &Needs) -> Self {
        Self { labels: needs.nodes.keys().copied().collect(), pairs: needs.edges.clone() }
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.labels.extend(other.labels);
        self.pairs.extend(other.pairs);
    }

    /// False if each row of the branch would need a node or an edge from an empty table.
    pub(crate) fn could_answer(&self, branch: &Branch) -> bool {
        branch.stages.iter().filter(|stage| stage.is_required).all(|stage| {
            stage.nodes.values().all(|labels| !labels.is_disjoint(&self.labels))
                && stage.steps.iter().all(|it| it.min_hops == Some(0) || !it.pairs.is_disjoint(&self.pairs))
        })
    }
}

/// Creates a database at `place`, by way of files in the folder `scratch`.
pub(crate) fn load(
    place: Place<'_>,
    scratch: &Path,
    parts: &[&Facts],
    needs: &Needs,
) -> Result<(Database, Filled)> {
    let (mut script, mut first) = (Script::new(scratch), 0);
    // The index takes longer to build and to open than all that it would ever save.
    script.statements.push("CALL enable_default_hash_index=false".to_owned());
    script.create_tables(needs);
    script.rows.reserve(parts.iter().map(|part| part.nodes.len()).sum());
    for (&label, names) in &needs.nodes {
        first = script.copy_nodes(label, names, parts, first)?;
    }
    script.copy_edges(parts, needs)?;
    if matches!(place, Place::NewFile(_)) {
        script.statements.push("CHECKPOINT".to_owned());
    }
    Ok((script.run_in_new(place)?, script.filled))
}

/// The statements that fill a database, and what they put in it.
pub(crate) struct Script<'a> {
    scratch: &'a Path,
    statements: Vec<String>,
    /// The size of the files that they read.
    bytes: u64,
    pub rows: RowsById,
    pub filled: Filled,
}

pub(crate) type RowsById = FxHashMap<Id, (Label, i64)>;

impl<'a> Script<'a> {
    pub(crate) fn new(scratch: &'a Path) -> Self {
        Self {
            scratch,
            statements: Vec::new(),
            bytes: 0,
            rows: RowsById::default(),
            filled: Filled::default(),
        }
    }

    pub(crate) fn run_in_new(&self, place: Place<'_>) -> Result<Database> {
        let database = engine::open(place, self.bytes).map_err(load_error)?;
        self.run(&database)?;
        Ok(database)
    }

    pub(crate) fn run(&self, database: &Database) -> Result<()> {
        let connection = engine::connect(database).map_err(load_error)?;
        self.statements.iter().try_for_each(|it| connection.query(it).map(drop).map_err(load_error))
    }

    pub(crate) fn create_tables(&mut self, needs: &Needs) {
        for (&label, names) in &needs.nodes {
            let columns: String =
                attributes(label, names).iter().map(|a| format!(", `{}` {}", a.name, ddl(a.ty))).collect();
            self.statements
                .push(format!("CREATE NODE TABLE `{label}`({ROW} INT64 PRIMARY KEY, id STRING{columns})"));
        }
        for pairs in Vec::from_iter(&needs.edges).chunk_by(|a, b| a.0 == b.0) {
            let ends = Vec::from_iter(pairs.iter().map(|(_, from, to)| format!("FROM `{from}` TO `{to}`")));
            self.statements.push(format!("CREATE REL TABLE `{}`({})", pairs[0].0, ends.join(", ")));
        }
    }

    /// Numbers the rows from `first`, and returns the next number. Nodes go in by id, so that a table is
    /// the same whatever else is loaded.
    pub(crate) fn copy_nodes(
        &mut self,
        label: Label,
        names: &BTreeSet<String>,
        parts: &[&Facts],
        first: i64,
    ) -> Result<i64> {
        let nodes = parts.iter().flat_map(|part| part.nodes_of(label));
        let mut nodes: Vec<(Id, &Node)> = nodes.map(|node| (node.id, node)).collect();
        nodes.sort_by_key(|&(id, _)| id);
        let by_id: Vec<_> = nodes.chunk_by(|a, b| a.0 == b.0).collect();
        if by_id.is_empty() {
            return Ok(first);
        }
        self.filled.labels.insert(label);
        let numbers: Vec<i64> = (first..).take(by_id.len()).collect();
        self.rows.extend(by_id.iter().zip(&numbers).map(|(same, &row)| (same[0].0, (label, row))));

        let ids: Vec<[u8; 32]> = by_id.iter().map(|same| same[0].0.hex()).collect();
        let ids = ids.iter().map(|hex| str::from_utf8(hex).unwrap_or_default()).collect();
        let mut columns = vec![Column::Int(numbers), Column::Str(ids)];
        let cells = by_id.iter().enumerate().flat_map(|(row, same)| same.iter().map(move |it| (row, it.1)));
        columns.extend(columns::of_nodes(&attributes(label, names), by_id.len(), cells));
        self.copy(label.as_str(), &columns, "")?;
        Ok(first + by_id.len() as i64)
    }

    /// Leaves out each edge with an end that has no row.
    pub(crate) fn copy_edges(&mut self, parts: &[&Facts], needs: &Needs) -> Result<()> {
        let mut tables = BTreeMap::<EdgeLabel, BTreeMap<(Label, Label), Vec<(i64, i64)>>>::new();
        for &(label, from, to) in &needs.edges {
            tables.entry(label).or_default().insert((from, to), Vec::new());
        }
        for edges in parts.iter().flat_map(|part| part.edges.chunk_by(|a, b| a.label == b.label)) {
            let Some(pairs) = tables.get_mut(&edges[0].label) else { continue };
            for edge in edges {
                if let (Some(&(from, src)), Some(&(to, dst))) =
                    (self.rows.get(&edge.src), self.rows.get(&edge.dst))
                    && let Some(pair) = pairs.get_mut(&(from, to))
                {
                    pair.push((src, dst));
                }
            }
        }
        for (label, pairs) in tables {
            for ((from, to), mut edges) in pairs.into_iter().filter(|(_, edges)| !edges.is_empty()) {
                self.filled.pairs.insert((label, from, to));
                edges.sort_unstable();
                edges.dedup();
                let (sources, targets) = edges.into_iter().unzip();
                let columns = [Column::Int(sources), Column::Int(targets)];
                self.copy(label.as_str(), &columns, &format!(" (from='{from}', to='{to}')"))?;
            }
        }
        Ok(())
    }

    fn copy(&mut self, table: &str, columns: &[Column<'_>], options: &str) -> Result<()> {
        let path = self.scratch.join(format!("{}.parquet", self.statements.len()));
        let written = parquet_file::write(&path, columns);
        self.bytes += written.map_err(|cause| Error::io("write", path.display(), cause))?;
        // The engine reads a path as a glob.
        let mut glob = path.to_string_lossy().into_owned();
        for special in ['[', '*', '?'].into_iter().filter(|_| cfg!(unix)) {
            glob = glob.replace(special, &format!("[{special}]"));
        }
        let file = engine::quote(&glob);
        self.statements.push(format!("COPY `{table}` FROM {file}{options}"));
        Ok(())
    }
}

fn attributes(label: Label, names: &BTreeSet<String>) -> Vec<&'static Attribute> {
    let declared = schema::table().node(label).into_iter().flat_map(|node| &node.attributes);
    declared.filter(|attribute| names.contains(attribute.name)).collect()
}

fn ddl(ty: Type) -> &'static str {
    match ty {
        Type::String => "STRING",
        Type::Int => "INT64",
        Type::Float => "DOUBLE",
        Type::Bool => "BOOLEAN",
        Type::StringList => "STRING[]",
    }
}

fn load_error(error: lbug::Error) -> Error {
    let text = engine::message(&error);
    let kind = match error.to_string() {
        all if all.contains("IO exception") => ErrorKind::Io,
        all if all.contains("Buffer manager") || all.contains("bad_alloc") => ErrorKind::Limit,
        _ => ErrorKind::Internal,
    };
    Error::new(kind, format!("cannot load the facts into the engine: {text}"))
}
