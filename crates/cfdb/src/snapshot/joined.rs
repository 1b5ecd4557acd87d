//! Several projects as one graph.
//!
//! Each project is extracted and enriched by itself. Joining then gives each of its own nodes an id
//! and a `project` of its own, and replaces an external item by its definition where another of the
//! projects has that, so that a call from one repository into another is an ordinary edge.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Error, ErrorKind, Facts, Id, Label, Layer, Node, Place, Result, Warning, key};
use serde_json::Value;

use crate::db::{self, Gap, Manifest, StoredLayer, build_id};
use crate::report::Table;
use crate::snapshot::{Context, Snapshot};
use crate::workspace::languages;

/// The manifest of the layers that all the members have.
pub(crate) fn join(context: &Context, members: &[Snapshot<'_>], is_healing: bool) -> Result<Manifest> {
    let mut key = Id::of(&[build_id()]);
    let is_shared = |layer: &&Layer| members.iter().all(|member| member.manifest.layers.contains_key(layer));
    let layers: BTreeSet<Layer> =
        members.iter().flat_map(|member| member.manifest.layers.keys()).filter(is_shared).copied().collect();
    for Snapshot { context, manifest, .. } in members {
        let stored: Vec<_> = layers
            .iter()
            .map(|layer| manifest.layers.get(layer).map(|it| (it.content(), &it.warnings)))
            .collect();
        key = key.child(&[&context.project.name, &format!("{stored:?}")]);
    }

    let mut manifest = describe(members);
    let path = context.db.folder.join("trees/joined projects").join(format!("{key}.json"));
    if let Some(stored) = db::read_sealed::<Manifest>(&path).filter(|_| !is_healing) {
        db::touch(&path);
        manifest.layers = stored.layers;
        return Ok(manifest);
    }
    context.progress("joining the projects");
    let ids = Ids::new(members)?;
    let joined: Vec<(Layer, Facts)> =
        layers.into_iter().map(|layer| Ok((layer, ids.join(members, layer)?))).collect::<Result<_>>()?;
    let lock = context.db.lock()?;
    for (layer, facts) in joined {
        let warnings =
            members.iter().flat_map(|member| from(member, &member.layer_warnings(&[layer].into()))).collect();
        manifest.layers.insert(layer, StoredLayer { warnings, ..context.db.pack_layer(facts, true)? });
    }
    db::write_sealed(&path, &manifest, false)?;
    context.db.collect_if_due(&lock, &path.with_file_name(""));
    Ok(manifest)
}

pub(crate) fn refuse(what: &str) -> Error {
    Error::new(ErrorKind::Usage, format!("{what} works on one project at a time"))
        .with_hint("pass a single --project")
}

/// Gives each row's file the name of its project, as [`crate::report::place`] does: the one in a `project` column,
/// or else the only one that has something at that place.
pub(crate) fn qualify(
    table: &mut Table,
    snapshot: &Snapshot<'_>,
    needs: &cfdb_core::store::Needs,
) -> Result<()> {
    let Some(columns) =
        table.place_columns().filter(|_| !snapshot.context.members.is_empty() && !table.rows.is_empty())
    else {
        return Ok(());
    };
    let mut needs = needs.clone();
    needs.edges.clear();
    needs.nodes.values_mut().for_each(|names| {
        *names = ["project", "file", "path", "line", "col", "qname"].map(str::to_owned).into()
    });
    let facts = snapshot.facts(&needs)?;
    let mut owners = BTreeMap::<(&str, i64), Vec<&Node>>::new();
    for node in &facts.nodes {
        let file = node.str(if node.label == Label::FILE { "path" } else { "file" });
        [node.get(key::LINE), 0]
            .into_iter()
            .for_each(|line| owners.entry((file, line)).or_default().push(node));
    }
    let named: BTreeSet<(&str, &str)> =
        facts.nodes.iter().map(|node| (node.get(key::QNAME), node.get(key::PROJECT))).collect();
    for row in &mut table.rows {
        let Some(place) = Table::place(Some(&columns), row) else { continue };
        let [line, col] = [place.line, place.col].map(|number| i64::try_from(number).unwrap_or(0));
        let mut near = owners.get(&(place.file.as_str(), line)).cloned().unwrap_or_default();
        // Several projects may have something on that line; then the rest of the row must decide.
        let texts: Vec<&str> =
            row.values().filter_map(Value::as_str).filter(|text| !text.is_empty()).collect();
        let is_named = |node: &Node| {
            texts.iter().any(|text| {
                node.get(key::PROJECT) == *text || named.contains(&(*text, node.get(key::PROJECT)))
            })
        };
        for fits in [&(|node: &Node| node.get(key::COL) == col) as &dyn Fn(&Node) -> bool, &is_named] {
            if near.iter().any(|node| fits(node)) {
                near.retain(|node| fits(node));
            }
        }
        let projects: BTreeSet<&str> = near.iter().map(|node| node.get(key::PROJECT)).collect();
        if let (1, Some(project)) = (projects.len(), projects.first()) {
            let file = format!("{project}/{}", place.file);
            row.insert(columns.file().to_owned(), file.into());
        }
    }
    Ok(())
}

/// All of the manifest but its layers.
fn describe(members: &[Snapshot<'_>]) -> Manifest {
    let mut all = Manifest { format: db::FORMAT, ..Manifest::default() };
    let mut digest = blake3::Hasher::new();
    for member in members {
        let (name, manifest) = (&member.context.project.name, &member.manifest);
        digest.update(format!("{name} {}\n", manifest.digest).as_bytes());
        all.dirty |= manifest.dirty;
        all.warnings.extend(from(member, &manifest.warnings));
        let moved = |gap: &Gap| Gap {
            place: Place { file: format!("{name}/{}", gap.place.file), ..gap.place.clone() },
            ..gap.clone()
        };
        all.gaps.extend(manifest.gaps.iter().map(moved));
        all.roots.extend(manifest.roots.iter().cloned());
        all.paths.extend(
            manifest
                .paths
                .iter()
                .filter(|(_, hash)| !hash.is_empty())
                .map(|(root, hash)| (root.clone(), hash.clone())),
        );
    }
    all.digest = digest.finalize().to_string();
    all
}

fn from(member: &Snapshot<'_>, warnings: &[Warning]) -> Vec<Warning> {
    warnings
        .iter()
        .map(|w| {
            Warning::new(&w.code, format!("in the project `{}`: {}", member.context.project.name, w.message))
        })
        .collect()
}

/// For each member, what its external nodes stand for: their definitions, or else themselves, shared
/// by all the projects that use them.
struct Ids(Vec<BTreeMap<Id, Vec<Id>>>);

impl Ids {
    fn new(members: &[Snapshot<'_>]) -> Result<Self> {
        let read = |member: &Snapshot<'_>| Ok([member.nodes(Label::CRATE)?, member.nodes(Label::ITEM)?]);
        let tables: Vec<_> = members.iter().map(read).collect::<Result<_>>()?;
        let nodes = |at: usize| tables[at].iter().flat_map(|table| &table.nodes);
        fn keys(node: &Node) -> impl Iterator<Item = (&str, &str, &str)> {
            let package = node.str(if node.label == Label::CRATE { "name" } else { "crate" });
            let paths =
                std::iter::once(node.get(key::QNAME)).chain(node.get(key::PATHS).iter().map(String::as_str));
            // Where dependencies are not read, an import does not say what kind of thing it names.
            let is_read = languages::ALL.of_node(node).spec().reads_dependencies;
            paths.map(move |path| (package, path, if is_read { node.get(key::KIND) } else { "" }))
        }

        let mut defined = BTreeMap::<_, Vec<(usize, Id)>>::new();
        for (at, member) in members.iter().enumerate() {
            for node in nodes(at).filter(|node| !node.get(key::IS_EXTERN)) {
                keys(node).for_each(|key| defined.entry(key).or_default().push((at, own(member, node.id))));
            }
        }
        let externs = |at: usize| {
            let stand_for = |node: &Node| {
                let found = keys(node)
                    .filter_map(|key| defined.get(&key))
                    .flatten()
                    .filter(|(owner, _)| *owner != at);
                let found: BTreeSet<Id> = found.map(|(_, id)| *id).collect();
                (node.id, if found.is_empty() { vec![node.id] } else { found.into_iter().collect() })
            };
            nodes(at).filter(|node| node.get(key::IS_EXTERN)).map(stand_for).collect()
        };
        Ok(Self((0..members.len()).map(externs).collect()))
    }

    fn join(&self, members: &[Snapshot<'_>], layer: Layer) -> Result<Facts> {
        let mut all = Facts::default();
        for (member, externs) in members.iter().zip(&self.0) {
            let facts = member.whole(&[layer].into())?;
            let project = cfdb_core::PropValue::from(&member.context.project.name);
            for mut node in facts.nodes {
                match externs.get(&node.id) {
                    Some(ids) if ids[0] != node.id => continue,
                    Some(_) => {}
                    None => {
                        node.id = own(member, node.id);
                        node.put(key::PROJECT, project.clone());
                    }
                }
                all.add(node);
            }
            let ends = |id: Id| externs.get(&id).cloned().unwrap_or_else(|| vec![own(member, id)]);
            for edge in facts.edges {
                for src in ends(edge.src) {
                    ends(edge.dst).into_iter().for_each(|dst| all.link(src, edge.label, dst));
                }
            }
        }
        all.canonicalize();
        Ok(all)
    }
}

fn own(member: &Snapshot<'_>, id: Id) -> Id {
    id.child(&["project", &member.context.project.name])
}
