//! Reads a snapshot's facts, and the source that they came from.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::paths::CratePaths;
use cfdb_core::store::Needs;
use cfdb_core::{EdgeLabel, Error, ErrorKind, Facts, Id, Label, Layer, Node, Result, Sources, key};
use rayon::prelude::*;

use super::{Origin, Snapshot};
use crate::db::Manifest;

impl Snapshot<'_> {
    /// The facts that `needs` names, with only the attributes that it names.
    pub fn facts(&self, needs: &Needs) -> Result<Facts> {
        let tables = self.tables(needs)?;
        let mut facts = Facts::default();
        let mut labels = BTreeSet::new();
        let mut has_patches = false;
        for table in tables {
            facts.edges.extend(&table.edges);
            let Some((label, names)) =
                table.nodes.first().and_then(|node| needs.nodes.get_key_value(&node.label))
            else {
                continue;
            };
            has_patches |= !labels.insert(label);
            let project = |node: &Node| Node {
                id: node.id,
                label: node.label,
                props: node.props.only(|name| names.contains(name)),
            };
            facts.nodes.par_extend(table.nodes.par_iter().map(project));
        }
        if has_patches {
            facts.merge_patches();
        }
        self.add_project(&mut facts, needs)?;
        Ok(facts)
    }

    /// Facts that hold those of [`Snapshot::facts`], and more, mostly without a copy.
    pub fn parts(&self, needs: &Needs) -> Result<Vec<Arc<Facts>>> {
        if self.lacks_project(needs) { Ok(vec![Arc::new(self.facts(needs)?)]) } else { self.tables(needs) }
    }

    /// Every fact of these layers, in canonical order.
    pub fn whole(&self, layers: &BTreeSet<Layer>) -> Result<Facts> {
        let stored = self.manifest.layers.iter().filter(|(layer, _)| layers.contains(layer));
        let hashes: Vec<&str> = stored.flat_map(|(_, stored)| stored.objects()).collect();
        let tables: Vec<Arc<Facts>> =
            hashes.par_iter().map(|hash| self.context.db.table(hash)).collect::<Result<_>>()?;
        self.context.db.forget_all_but(&Manifest::default());
        let mut facts = Facts::default();
        tables.into_iter().for_each(|table| facts.append(Arc::unwrap_or_clone(table)));
        facts.canonicalize();
        Ok(facts)
    }

    /// The nodes of one label, with the attributes of its own layer and without a copy.
    pub fn nodes(&self, label: Label) -> Result<Arc<Facts>> {
        let layer = cfdb_core::schema::table().node(label).map_or(Layer::Base, |node| node.layer);
        let object = self.manifest.layers.get(&layer).and_then(|stored| stored.nodes.get(&label));
        object.map_or_else(|| Ok(Arc::default()), |object| self.context.db.table(&object.hash))
    }

    /// Those of [`Snapshot::nodes`] whose string attribute has this value, and that fit.
    pub fn nodes_with(
        &self,
        label: Label,
        attribute: &'static str,
        value: &str,
        fits: impl Fn(&Node) -> bool,
    ) -> Result<Vec<Node>> {
        let object = self.manifest.layers.get(&Layer::Base).and_then(|base| base.nodes.get(&label));
        object.map_or_else(
            || Ok(Vec::new()),
            |object| self.context.db.select(&object.hash, attribute, value, fits),
        )
    }

    /// The call sites, references or imports whose target is not certain.
    pub fn unbound_uses(&self, label: Label) -> Result<Arc<Facts>> {
        let layer = cfdb_core::schema::table().node(label).map_or(Layer::Base, |node| node.layer);
        let object = self.manifest.layers.get(&layer).and_then(|stored| stored.nodes.get(&label));
        let is_unbound = |node: &Node| {
            !node.get(key::UNBOUND).is_empty()
                || label == Label::CALL_SITE && !node.get(key::CALLEE_RESOLVED) && !node.get(key::IS_INDIRECT)
        };
        let may_be_unbound = |line: &str| {
            line.contains("\"callee_resolved\":false")
                || line.split_once("\"unbound\":\"").is_some_and(|it| !it.1.starts_with('"'))
        };
        object.map_or_else(
            || Ok(Arc::default()),
            |it| self.context.db.subset(&it.hash, "unbound", may_be_unbound, is_unbound),
        )
    }

    /// One layer's edges of one label, without a copy.
    pub fn edges(&self, layer: Layer, label: EdgeLabel) -> Result<Arc<Facts>> {
        let object = self.manifest.layers.get(&layer).and_then(|stored| stored.edges.get(&label));
        object.map_or_else(|| Ok(Arc::default()), |object| self.context.db.table(&object.hash))
    }

    pub fn path_index(&self, root: &str) -> Result<Option<CratePaths>> {
        let Some(hash) = self.manifest.paths.get(root).filter(|hash| !hash.is_empty()) else {
            return Ok(None);
        };
        Ok(serde_json::from_str(&self.context.db.get(hash)?).ok())
    }

    /// The text of a file that went into the snapshot, if it can still be had as it was then.
    pub fn source(&self, file: &str) -> Option<String> {
        if let Origin::Projects(members) = &self.origin {
            let (project, file) = file.split_once('/')?;
            return members.iter().find(|member| member.context.project.name == project)?.source(file);
        }
        self.context.admit_path(file.into()).ok()?;
        let hash = self.manifest.inputs.get(file)?;
        let bytes = match &self.origin {
            Origin::Revision(revision, None) => return revision.read(file),
            Origin::WorkingTree(scan) => scan.tree.sources.read(file),
            Origin::Revision(_, Some((_, tree))) => tree.sources.read(file),
            Origin::Keyspace(_) | Origin::Projects(_) => {
                Sources::new(self.context.workspace(), Vec::new()).read(file)
            }
        };
        let bytes = bytes.ok().filter(|bytes| blake3::hash(bytes).to_hex().as_str() == hash)?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// A joined graph stores each node's project, and a single project's graph does not.
    fn lacks_project(&self, needs: &Needs) -> bool {
        !self.manifest.project.is_empty() && needs.layers().contains(&Layer::Project)
    }

    fn add_project(&self, facts: &mut Facts, needs: &Needs) -> Result<()> {
        if !self.lacks_project(needs) {
            return Ok(());
        }
        let tables = [self.nodes(Label::ITEM)?, self.nodes(Label::CRATE)?];
        let externs = tables.iter().flat_map(|table| &table.nodes).filter(|node| node.get(key::IS_EXTERN));
        let externs: BTreeSet<Id> = externs.map(|node| node.id).collect();
        let name = cfdb_core::PropValue::from(&self.manifest.project);
        facts
            .nodes
            .iter_mut()
            .filter(|node| !externs.contains(&node.id))
            .for_each(|node| node.put(key::PROJECT, name.clone()));
        Ok(())
    }

    /// Frees the facts of earlier snapshots, which a long-lived process would otherwise pile up.
    pub(super) fn release_earlier(&self) {
        self.context.db.move_on_to(&self.manifest);
        if let Origin::Projects(members) = &self.origin {
            members.iter().for_each(Self::release_earlier);
        }
    }

    /// The stored tables that hold what `needs` names.
    pub fn tables(&self, needs: &Needs) -> Result<Vec<Arc<Facts>>> {
        if self.manifest.fingerprint(needs).is_none() {
            return Err(Error::new(ErrorKind::Snapshot, "the source changed while it was being read"));
        }
        self.manifest.objects_for(needs).par_iter().map(|hash| self.context.db.table(hash)).collect()
    }
}
