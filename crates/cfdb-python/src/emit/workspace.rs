//! The facts of a whole workspace: each file's shards, and what only all of them together decide.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::language::Language;
use cfdb_core::shard::ShardStore;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, Result, key};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::Driver;
use cfdb_extract::writer::{Position, SourceFile};
use cfdb_extract::{Ordinals, map_largest_first};

use super::outside::{Outside, package_id};
use super::{Output, emit};
use crate::Python;
use crate::entries::Routing;
use crate::program::{File, FileId, LANGUAGE, Linked, Program};
use crate::project::import_name;
use crate::summary::Gap;

pub(crate) fn shards(
    linked: &Linked<'_>,
    request: &Request<'_>,
    cache: &Cache,
    store: &ShardStore,
) -> Result<Sharded> {
    let driver = Driver::new(linked, linked.files.len(), cache, store, request.layers);
    let files: Vec<FileId> = (0..linked.files.len() as u32).map(FileId).collect();
    let bind = |&file: &FileId| {
        driver.bind(file, |reads, layers| emit(&Program::new(linked, reads, Some(file)), file, layers))
    };
    let bound = map_largest_first(&files, |file| linked.files[file.index()].summarised.outline.size, bind);

    let (mut shards, mut rest, mut routing) = (Vec::new(), Facts::default(), Routing::default());
    let (mut outside, mut paths, mut dispatches) =
        (Outside::default(), BTreeMap::<Id, BTreeSet<String>>::new(), BTreeSet::new());
    let (mut clients, mut url_patterns) = (Vec::new(), Vec::new());
    for (file, bound) in linked.files.iter().zip(bound) {
        let (own_shards, output): (_, Output) = bound?;
        let source = source_file(linked, file);
        source.add_to(&mut rest, file.summarised.outline.lines, file.is_test);
        add_gaps(&mut rest, output.gaps, linked, file, &source);
        shards.push(own_shards);
        outside.append(output.outside);
        output.paths.into_iter().for_each(|(item, path)| _ = paths.entry(item).or_default().insert(path));
        dispatches.extend(output.dispatches);
        clients.extend(output.client);
        url_patterns.extend(output.url_patterns);
        routing.append(output.routing);
    }
    shards.push(driver.derive(("outside", &outside), || Python.completed(outside.items()))?);
    shards.push(driver.derive(("across files", &paths, &dispatches), || {
        let patches = paths.iter().map(|(&item, paths)| {
            Node::patch(L::ITEM, item).and(key::PATHS, Vec::from_iter(paths.iter().cloned()))
        });
        let mut facts = Facts { nodes: patches.collect(), edges: Vec::new() };
        dispatches.iter().for_each(|&(method, overriding)| facts.link(method, E::DISPATCHES_TO, overriding));
        facts
    })?);
    if request.wants(Layer::References) {
        let mut facts = Facts::default();
        for &client in &clients {
            url_patterns.iter().for_each(|&patterns| facts.link(client, E::USES, patterns));
        }
        shards.push(store.put(facts, request.layers)?);
    }
    if request.wants(Layer::Entries) {
        shards.push(store.put(routing.entry_points(linked), request.layers)?);
    }
    add_packages(linked, &outside, &mut rest);
    driver.finish();
    shards.retain(|shards| !shards.0.is_empty());
    Ok(Sharded { files: shards, rest: Extraction { facts: rest, ..Extraction::default() } })
}

pub(crate) fn source_file(linked: &Linked<'_>, file: &File) -> SourceFile {
    let folder = linked.project.distribution_of(&file.path);
    SourceFile {
        path: file.path.as_str().into(),
        crate_name: linked.project.manifests[folder].name.as_str().into(),
        language: LANGUAGE.into(),
        file_id: Id::of(&[LANGUAGE, "File", &file.path]),
        crate_id: distribution_id(folder),
    }
}

fn distribution_id(folder: &str) -> Id {
    Id::of(&[LANGUAGE, "Crate", folder])
}

fn add_gaps(facts: &mut Facts, gaps: Vec<Gap>, linked: &Linked<'_>, file: &File, source: &SourceFile) {
    let mut ordinals = Ordinals::default();
    for gap in gaps {
        let id = ordinals.next(file.id, &["Gap", &gap.kind]);
        let node = (source.node(L::GAP, id, Position { line: gap.lines.0, col: 1, is_test: file.is_test }))
            .and(key::KIND, gap.kind.as_str())
            .and(key::MESSAGE, gap.message)
            .and(key::IS_BLOCKING, gap.is_blocking)
            .and(key::NAMES, gap.names)
            .and(key::END_LINE, gap.lines.1)
            .and(key::MODULE_QPATH, linked.modules[file.module].qname.as_str());
        facts.add(node.and(key::LANGUAGE, LANGUAGE));
        facts.link(id, E::IN_FILE, source.file_id);
    }
}

/// Adds the distributions that hold files, and the packages that are declared or used, by their import names.
fn add_packages(linked: &Linked<'_>, outside: &Outside, facts: &mut Facts) {
    let (project, mut sizes) = (&linked.project, BTreeMap::<&str, u32>::new());
    for file in &linked.files {
        *sizes.entry(project.distribution_of(&file.path)).or_default() += file.summarised.outline.lines;
    }
    let mut packages: BTreeSet<String> = outside.packages().map(str::to_owned).collect();
    for (&folder, &lines) in &sizes {
        let manifest = &project.manifests[folder];
        let mut node = Node::new(L::CRATE, distribution_id(folder))
            .and(key::NAME, &manifest.name)
            .and(key::VERSION, &manifest.version);
        if let Some((path, line, col)) = &manifest.place {
            node = node.at(path, *line, *col);
        }
        facts.add(
            node.and(key::IS_PUBLISHED, manifest.is_published)
                .and(key::LOC, lines)
                .and(key::LANGUAGE, LANGUAGE),
        );
    }
    let mut edges = BTreeSet::new();
    for (folder, manifest) in &project.manifests {
        // A list of requirements in a folder without a name is that of the distribution around it.
        let home = project.distribution_of(&crate::project::join(folder, "_"));
        for (name, &is_dev) in manifest.dependencies.iter().filter(|_| sizes.contains_key(home)) {
            let dependency = match sizes.keys().find(|&&other| project.manifests[other].is_named(name)) {
                Some(member) => distribution_id(member),
                None => {
                    packages.insert(import_name(name));
                    package_id(&import_name(name))
                }
            };
            edges.insert((
                distribution_id(home),
                if is_dev { E::DEV_DEPENDS_ON } else { E::DEPENDS_ON },
                dependency,
            ));
        }
    }
    edges
        .into_iter()
        .filter(|(from, _, to)| from != to)
        .for_each(|(from, label, to)| facts.link(from, label, to));
    for name in packages {
        facts.add(
            Node::new(L::CRATE, package_id(&name))
                .and(key::NAME, name)
                .and(key::IS_EXTERN, true)
                .and(key::LANGUAGE, LANGUAGE),
        );
    }
}
