//! Facts as Parquet tables, for other engines.

use std::fs;

use camino::Utf8Path;
use cfdb_core::store::Needs;
use cfdb_core::{Error, Facts, Id, Result, schema};

use crate::columns;
use crate::parquet_file::{self, Column};

/// Writes `folder/LABEL/project=PROJECT/part-0.parquet` for each label and edge in `needs`, also
/// those without rows, and returns how many. Other projects' partitions stay as they are.
pub fn export_parquet(facts: &Facts, needs: &Needs, folder: &Utf8Path, project: &str) -> Result<usize> {
    let mut tables = 0;
    let mut write = |label: &str, names: &[&str], columns: &[Column<'_>]| {
        let partition = folder.join(label).join(format!("project={project}"));
        fs::create_dir_all(&partition).map_err(|cause| Error::io("create", &partition, cause))?;
        // Readers of a partition skip names that start with a dot.
        let (draft, path) = (partition.join(".draft"), partition.join("part-0.parquet"));
        parquet_file::write_named(draft.as_std_path(), names, columns)
            .map_err(|cause| Error::io("write", &path, cause))?;
        tables += 1;
        fs::rename(&draft, &path).map_err(|cause| Error::io("write", &path, cause))
    };
    let hex = |ids: &mut dyn Iterator<Item = Id>| ids.map(|id| id.to_string()).collect::<Vec<_>>();
    fn strings(texts: &[String]) -> Column<'_> {
        Column::Str(texts.iter().map(String::as_str).collect())
    }

    for kind in &schema::table().nodes {
        let Some(wanted) = needs.nodes.get(&kind.label) else { continue };
        let nodes: Vec<_> = facts.nodes_of(kind.label).collect();
        let attributes: Vec<_> =
            kind.attributes.iter().filter(|attribute| wanted.contains(attribute.name)).collect();
        let ids = hex(&mut nodes.iter().map(|node| node.id));
        let names: Vec<&str> =
            std::iter::once("id").chain(attributes.iter().map(|attribute| attribute.name)).collect();
        let columns: Vec<_> = std::iter::once(strings(&ids))
            .chain(columns::of_nodes(&attributes, nodes.len(), nodes.into_iter().enumerate()))
            .collect();
        write(kind.label.as_str(), &names, &columns)?;
    }
    for kind in
        schema::table().edges.iter().filter(|kind| needs.edges.iter().any(|edge| edge.0 == kind.label))
    {
        let sources = hex(&mut facts.edges_of(kind.label).map(|edge| edge.src));
        let targets = hex(&mut facts.edges_of(kind.label).map(|edge| edge.dst));
        write(kind.label.as_str(), &["src", "dst"], &[strings(&sources), strings(&targets)])?;
    }
    Ok(tables)
}
