//! Runs the extractors on a tree and stores what they find.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::extract::{Extraction, Request};
use cfdb_core::{Error, ErrorKind, Facts, Id, Label, Layer, Node, Result, key, schema};
use rayon::prelude::*;

use crate::db::{FORMAT, Gap, Manifest, WriteLock};
use crate::snapshot::{Context, Wants};
use crate::workspace::folders::user_cache;
use crate::workspace::tree::Tree;

/// A manifest with the wanted layers and path indexes of a tree.
pub(crate) fn run(context: &Context, lock: &WriteLock, tree: &Tree, wants: &Wants) -> Result<Manifest> {
    let layers: BTreeSet<Layer> =
        wants.layers.iter().copied().filter(|layer| layer.is_extracted()).chain([Layer::Base]).collect();
    let (shared, own) =
        (user_cache("dependencies"), context.db.cache("extractors").join(&context.project.name));
    let request = Request {
        sources: &tree.sources,
        layers: &layers,
        path_roots: wants.roots.as_ref(),
        offline: context.options.offline,
        shared_cache: Some(&shared),
        workspace_cache: Some(&own),
        progress: &|step| context.progress(step),
    };
    let Extraction { mut facts, paths, warnings, lacks_dependencies } = extract(context, tree, &request)?;

    context.progress("writing the snapshot");
    let lacks_source = tree.add_gaps(&mut facts)?;
    exclude(&mut facts, tree);
    let leaves_repository =
        facts.nodes_of(Label::FILE).any(|file| file.get(key::PATH).matches("../").count() > tree.depth);
    add_checksums(&mut facts, tree, context.options.hir);
    let mut manifest = store(context, lock, facts, Some(&layers))?;
    manifest.hir = context.options.hir;
    manifest.lacks_dependencies = lacks_dependencies;
    manifest.is_partial = lacks_source || leaves_repository;
    manifest.lacks_files = tree.absent_files().next().is_some();
    manifest.warnings = [tree.warnings.clone(), warnings].concat();
    manifest.inputs = tree.sources.inputs();
    for root in
        paths.roots.iter().filter(|root| wants.roots.as_ref().is_none_or(|wanted| wanted.contains(*root)))
    {
        let put = |index| context.db.put(lock, |out| Ok(serde_json::to_writer(out, index)?));
        manifest.paths.insert(root.clone(), paths.crates.get(root).map(put).transpose()?.unwrap_or_default());
    }
    manifest.roots = paths.roots;
    Ok(manifest)
}

/// A manifest for facts. It has each of `layers`, even if empty; by default the extractors' layers,
/// and whichever others the facts fill.
pub(crate) fn store(
    context: &Context,
    lock: &WriteLock,
    facts: Facts,
    layers: Option<&BTreeSet<Layer>>,
) -> Result<Manifest> {
    let gap = |node: &Node| Gap {
        kind: node.get(key::KIND).to_owned(),
        message: node.get(key::MESSAGE).to_owned(),
        place: crate::report::place(node),
        is_blocking: node.get(key::IS_BLOCKING),
    };
    let mut gaps: Vec<Gap> = facts.nodes_of(Label::GAP).map(gap).collect();
    gaps.sort_by(|a, b| (&a.place, &a.message).cmp(&(&b.place, &b.message)));

    let mut split = facts.into_layers().map_err(|fault| {
        Error::new(ErrorKind::Internal, format!("an extractor broke the schema: {fault}"))
    })?;
    let layers = layers.cloned().unwrap_or_else(|| split.keys().copied().chain(Layer::EXTRACTED).collect());
    let split: Vec<(Layer, Facts)> =
        layers.iter().map(|layer| (*layer, split.remove(layer).unwrap_or_default())).collect();
    let put = |(layer, mut facts): (Layer, Facts)| {
        facts.canonicalize();
        Ok((layer, context.db.put_layer(lock, facts)?))
    };
    let layers: BTreeMap<_, _> = split.into_par_iter().map(put).collect::<Result<_>>()?;
    // The base layer holds a checksum of every input, so its hash names them all, whichever other
    // layers have been built.
    let digest = layers
        .get(&Layer::Base)
        .map(|base| blake3::hash(base.objects().collect::<String>().as_bytes()).to_string());
    Ok(Manifest {
        format: FORMAT,
        schema: schema::VERSION,
        cfdb: env!("CARGO_PKG_VERSION").to_owned(),
        digest: digest.unwrap_or_default(),
        project: context.project.name.clone(),
        gaps,
        layers,
        ..Manifest::default()
    })
}

pub(crate) fn require_source(tree: Option<&Tree>) -> Result<()> {
    let is_empty = |tree: &&Tree| {
        tree.cargo_roots().is_empty() && !tree.has_scripts() && tree.absent_files().next().is_none()
    };
    let Some(tree) = tree.filter(is_empty) else {
        return Ok(());
    };
    let message = format!("{} holds no Cargo.toml and no TypeScript or JavaScript", tree.sources.root());
    Err(Error::new(ErrorKind::Workspace, message)
        .with_hint("run cfdb in a workspace, or pass --workspace DIR"))
}

fn extract(context: &Context, tree: &Tree, request: &Request<'_>) -> Result<Extraction> {
    let cargo_roots = tree.cargo_roots();
    let mut all = Extraction::default();
    if !cargo_roots.is_empty() {
        all.append(cfdb_rust::extract_at(request, &cargo_roots).map_err(|error| blame_absent(error, tree))?);
        if context.options.hir {
            crate::snapshot::hir::add(context, tree, &cargo_roots, &mut all)?;
        }
    }
    if tree.has_scripts() {
        all.append(cfdb_typescript::extract(request)?);
    }
    Ok(all)
}

/// Cargo reads no workspace that lacks a member, and cannot know why one is missing.
fn blame_absent(error: Error, tree: &Tree) -> Error {
    match tree.absent_files().find(|path| error.kind == ErrorKind::Workspace && error.message.contains(path))
    {
        Some(path) => error.with_hint(format!(
            "git tracks {path}, but this clone lacks it; widen the sparse checkout, or leave out --offline"
        )),
        None => error,
    }
}

/// Drops what lies in excluded files. An extractor still reads those to bind names, and an item
/// there that other code uses stays, as a bare target.
fn exclude(facts: &mut Facts, tree: &Tree) {
    if tree.config.settings.exclude.is_empty() {
        return;
    }
    let mut verdicts = BTreeMap::new();
    let mut excluded = BTreeMap::<Id, Label>::new();
    for node in facts.nodes.iter().filter(|node| node.label != Label::CRATE) {
        let file = node.str(if node.label == Label::FILE { "path" } else { "file" });
        if *verdicts.entry(file).or_insert_with(|| tree.config.excludes(file)) {
            excluded.insert(node.id, node.label);
        }
    }
    facts.edges.retain(|edge| !excluded.contains_key(&edge.src));
    for edge in &facts.edges {
        if matches!(
            excluded.get(&edge.dst),
            Some(&(Label::ITEM | Label::MODULE | Label::FIELD | Label::VARIANT))
        ) {
            excluded.remove(&edge.dst);
        }
    }
    facts.edges.retain(|edge| !excluded.contains_key(&edge.dst));
    facts.nodes.retain(|node| !excluded.contains_key(&node.id));
}

fn add_checksums(facts: &mut Facts, tree: &Tree, hir: bool) {
    let sources = &tree.sources;
    let shared =
        tree.settings.child(&[env!("CARGO_PKG_VERSION"), &hir.to_string(), &sources.hash("Cargo.lock")]);
    for node in &mut facts.nodes {
        if node.label == Label::FILE {
            node.put(key::CHECKSUM, sources.hash(node.get(key::PATH)));
        } else if node.label == Label::CRATE && !node.get(key::IS_EXTERN) {
            node.put(key::CHECKSUM, shared.child(&[&sources.hash(node.get(key::FILE))]).to_string());
        }
    }
}
