//! Runs the extractors on a tree and stores what they find.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::language::{HelperSettings, Job};
use cfdb_core::shard::{FileShards, ShardId};
use cfdb_core::{Error, ErrorKind, Facts, Label, Layer, Node, Result, key, schema};
use rayon::prelude::*;

use super::digest;
use super::exclude::exclude;
use super::path_indexes::StandardIndexes;
use crate::db::{FORMAT, Gap, Manifest, StoredLayer, WriteLock, merged};
use crate::snapshot::{Context, Wants};
use crate::workspace::folders::user_cache;
use crate::workspace::languages;
use crate::workspace::tree::Tree;

impl Context {
    /// Where the extractors keep their work on this project's files.
    pub(crate) fn extractors_cache(&self) -> camino::Utf8PathBuf {
        self.db.cache("extractors").join(&self.project.name)
    }
}

/// A manifest with the wanted layers and path indexes of a tree.
pub(crate) fn run(context: &Context, lock: &WriteLock, tree: &Tree, wants: &Wants) -> Result<Manifest> {
    run_with(context, lock, tree, wants, Extraction::default())
}

/// As [`run`], with facts that were `given` for some of the tree's files.
pub(super) fn run_with(
    context: &Context,
    lock: &WriteLock,
    tree: &Tree,
    wants: &Wants,
    given: Extraction,
) -> Result<Manifest> {
    let layers: BTreeSet<Layer> =
        wants.layers.iter().copied().filter(|layer| layer.is_extracted()).chain([Layer::Base]).collect();
    let (shared, own) = (user_cache("dependencies"), context.extractors_cache());
    let standard = StandardIndexes::read(&context.db, wants.roots.as_ref());
    let path_roots = standard.others(wants.roots.as_ref());
    let request = Request {
        sources: &tree.sources,
        layers: &layers,
        path_roots: Some(&path_roots),
        // A request names no URL, not even in a manifest that it patches.
        offline: context.options.offline || context.options.confined && tree.patched.is_some(),
        shared_cache: Some(&shared),
        workspace_cache: Some(&own),
        progress: &|step| context.progress(step),
    };
    let mut all = extract(context, tree, &request)?;
    all.append(Sharded { files: Vec::new(), rest: given });
    let Sharded { mut files, rest } = all;
    let Extraction { mut facts, mut paths, warnings, lacks_dependencies } = rest;

    context.progress("writing the snapshot");
    let lacks_source = tree.add_gaps(&mut facts)?;
    let is_outside = |path: &str| path.matches("../").count() > tree.depth && !tree.config.excludes(path);
    let leaves_repository = facts.nodes_of(Label::FILE).any(|file| is_outside(file.get(key::PATH)));
    add_checksums(&mut facts, tree, context.options.hir);
    files.push(context.db.shards.put(facts, &layers)?);
    let mut replaced: BTreeSet<ShardId> = files.iter().flat_map(FileShards::ids).collect();
    files.iter_mut().for_each(|file| *file = file.only(&layers));
    exclude(&mut files, &context.db.shards, &tree.config)?;
    files.iter().flat_map(FileShards::ids).for_each(|id| _ = replaced.remove(&id));
    let of_layer = |&layer: &Layer| {
        let shards = files.iter().filter_map(|file| file.0.get(&layer).copied()).collect();
        (layer, StoredLayer { shards, ..StoredLayer::default() })
    };
    let (manifest, indexes) = rayon::join(
        || describe(context, layers.iter().map(of_layer).collect()),
        || standard.store(lock, &mut paths, wants.roots.as_ref()),
    );
    let mut manifest = manifest?;
    manifest.replaced_shards = Vec::from_iter(replaced);
    manifest.hir = context.options.hir;
    manifest.lacks_dependencies = lacks_dependencies;
    manifest.is_partial = lacks_source || leaves_repository;
    manifest.lacks_files = tree.absent_files().next().is_some();
    manifest.warnings = [tree.warnings.clone(), warnings].concat();
    manifest.paths = indexes?;
    if wants.roots.is_none() {
        manifest.paths.extend(index_all_paths(context, lock, tree, &request)?);
    }
    manifest.inputs = tree.sources.inputs();
    manifest.roots = paths.roots;
    Ok(manifest)
}

/// A manifest for facts from outside. It has the extractors' layers, and whichever others the facts fill.
pub(crate) fn store(context: &Context, facts: Facts) -> Result<Manifest> {
    let mut layers = facts.into_layers().map_err(|fault| {
        Error::new(ErrorKind::Internal, format!("an extractor broke the schema: {fault}"))
    })?;
    Layer::EXTRACTED.into_iter().for_each(|layer| _ = layers.entry(layer).or_default());
    let packed =
        layers.into_par_iter().map(|(layer, facts)| Ok((layer, context.db.pack_layer(facts, true)?)));
    describe(context, packed.collect::<Result<_>>()?)
}

/// A manifest with these layers, and with what every reply needs to know of them.
fn describe(context: &Context, layers: BTreeMap<Layer, StoredLayer>) -> Result<Manifest> {
    let base = context.db.open_layer(layers.get(&Layer::Base).unwrap_or(&StoredLayer::default()))?;
    let gap = |node: &Node| Gap {
        kind: node.get(key::KIND).to_owned(),
        message: node.get(key::MESSAGE).to_owned(),
        place: crate::report::place(node),
        is_blocking: node.get(key::IS_BLOCKING),
    };
    let shown = [key::KIND, key::MESSAGE, key::FILE].map(|it| it.name());
    let shown = shown.into_iter().chain([key::LINE.name(), key::COL.name(), key::IS_BLOCKING.name()]);
    let mut nodes = Vec::new();
    base.unpack_into(&mut nodes, Label::GAP, None, Some(&shown.map(str::to_owned).collect()));
    let mut gaps: Vec<Gap> = merged(nodes).iter().map(gap).collect();
    gaps.sort_by(|a, b| (&a.place, &a.message, &a.kind).cmp(&(&b.place, &b.message, &b.kind)));
    Ok(Manifest {
        format: FORMAT,
        schema: schema::VERSION,
        cfdb: env!("CARGO_PKG_VERSION").to_owned(),
        digest: digest::of(&base),
        project: context.project.name.clone(),
        gaps,
        layers,
        ..Manifest::default()
    })
}

pub(crate) fn require_source(tree: Option<&Tree>) -> Result<()> {
    let is_empty = |tree: &&Tree| tree.roots().next().is_none() && tree.absent_files().next().is_none();
    let Some(tree) = tree.filter(is_empty) else {
        return Ok(());
    };
    let sought = tree.config.families(std::iter::empty()).into_iter().map(|family| {
        let spec = languages::named(family).spec();
        if spec.needs_declared_dependencies { spec.manifests } else { spec.titles }.join(" or ")
    });
    let message = format!("{} holds no {}", tree.sources.root(), sought.collect::<Vec<_>>().join(" and no "));
    Err(Error::new(ErrorKind::Workspace, message)
        .with_hint("run cfdb in a workspace, or pass --workspace DIR"))
}

/// Runs the extractor of each language that the tree has.
fn extract(context: &Context, tree: &Tree, request: &Request<'_>) -> Result<Sharded> {
    let (features, builds) = (tree.config.settings.hir.features(), user_cache("hir-builds"));
    let answers = context.db.cache("hir").join(&context.project.name);
    let helper = context.options.hir.then_some(HelperSettings {
        features: &features,
        answers: &answers,
        builds: &builds,
    });
    let mut all = Sharded::default();
    for (language, roots) in tree.roots() {
        let job = Job { request, store: &context.db.shards, roots: &roots, helper };
        all.append(language.extract(&job).map_err(|error| blame_absent(error, tree))?);
    }
    Ok(all)
}

/// Stores the path index of every root that the tree can name, and returns the object of each.
fn index_all_paths(
    context: &Context,
    lock: &WriteLock,
    tree: &Tree,
    request: &Request<'_>,
) -> Result<BTreeMap<String, String>> {
    let objects = Mutex::new(BTreeMap::new());
    let put = |root: &str, index| {
        let hash = context.db.put_path_index(lock, index, false)?;
        objects.lock().unwrap_or_else(PoisonError::into_inner).insert(root.to_owned(), hash);
        Ok(())
    };
    for (language, roots) in tree.roots() {
        language
            .index_paths(&Job { request, store: &context.db.shards, roots: &roots, helper: None }, &put)?;
    }
    Ok(objects.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// A build tool may read no workspace that lacks a member, and cannot know why one is missing.
fn blame_absent(error: Error, tree: &Tree) -> Error {
    match tree.absent_files().find(|path| error.kind == ErrorKind::Workspace && error.message.contains(path))
    {
        Some(path) => error.with_hint(format!(
            "git tracks {path}, but this clone lacks it; widen the sparse checkout, or leave out --offline"
        )),
        None => error,
    }
}

fn add_checksums(facts: &mut Facts, tree: &Tree, hir: bool) {
    let sources = &tree.sources;
    let checksum = |package: &Node| {
        // Every package depends on the lock files of the first language, so that stored checksums hold.
        let specs = languages::specs().take(1).chain([languages::ALL.of_node(package).spec()]);
        let locks = BTreeSet::from_iter(specs.flat_map(|spec| spec.lock_files))
            .into_iter()
            .map(|it| sources.hash(it));
        let parts: Vec<String> =
            [env!("CARGO_PKG_VERSION").to_owned(), hir.to_string()].into_iter().chain(locks).collect();
        let shared = tree.settings.child(&Vec::from_iter(parts.iter().map(String::as_str)));
        shared.child(&[&sources.hash(package.get(key::FILE))]).to_string()
    };
    for node in &mut facts.nodes {
        if node.label == Label::FILE {
            node.put(key::CHECKSUM, sources.hash(node.get(key::PATH)));
            let path = sources.root().join(node.get(key::PATH));
            if let Some(Ok(real)) = path.is_symlink().then(|| path.canonicalize_utf8()) {
                node.put(key::LINKS_TO, sources.relative(real));
            }
        } else if node.label == Label::CRATE && !node.get(key::IS_EXTERN) {
            node.put(key::CHECKSUM, checksum(node));
        }
    }
}
