//! The facts of a whole workspace: each file's shards, and what only all of them together decide.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::language::Language;
use cfdb_core::schema::GapKind;
use cfdb_core::shard::ShardStore;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, Result, key};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::{Driver, FileId};
use cfdb_extract::map_largest_first;

use crate::Go;
use crate::bind::method_sets::MethodSets;
use crate::bind::outside::{Outside, crate_id};
use crate::bind::{self, source_file};
use crate::frameworks::Routing;
use crate::project::{FileRef, Location, Workspace, constraints, is_passed_over, joined, modules};
use crate::standard::BUILTIN;

pub(crate) fn of(
    workspace: &Workspace<'_>,
    request: &Request<'_>,
    cache: &Cache,
    store: &ShardStore,
) -> Result<Sharded> {
    let driver = Driver::new(workspace, workspace.files.len(), cache, store, request.layers);
    let outside = Mutex::new(Outside::default());
    let bind = |&file: &FileId| -> Result<_> {
        let (shards, mut output) =
            driver.bind(file, |reads, layers| bind::bind(workspace, reads, file, layers, false))?;
        outside.lock().unwrap_or_else(PoisonError::into_inner).append(&std::mem::take(&mut output.outside));
        Ok((shards, output))
    };
    let bound = map_largest_first(
        &Vec::from_iter(workspace.file_ids()),
        |file| workspace.files[file.index()].bytes.len(),
        bind,
    );
    let outside = outside.into_inner().unwrap_or_else(PoisonError::into_inner);

    let (mut shards, mut rest) = (Vec::new(), Facts::default());
    let (mut method_sets, mut routing) = (MethodSets::default(), Vec::new());
    for (file, bound) in workspace.files.iter().zip(bound) {
        let ((own_shards, output), source) = (bound?, source_file(workspace, file));
        source.add_to(&mut rest, file.outline.lines, file.is_test);
        output
            .gaps
            .into_iter()
            .for_each(|gap| gap.add_to(&mut rest, &source, file.is_test, &file.package.path));
        shards.push(own_shards);
        method_sets.append(output.method_sets);
        routing.extend((!output.routing.is_empty()).then_some((source, file.is_test, output.routing)));
    }
    let mut libraries =
        BTreeSet::from_iter(outside.modules().chain(method_sets.modules()).map(ToString::to_string));
    libraries.insert(BUILTIN.to_owned());
    shards.push(driver.derive(("outside", &outside, &method_sets), || {
        let (mut facts, mut all) = (Facts::default(), Outside::default());
        all.append(&outside);
        method_sets.link(&mut facts, &mut all);
        all.add_to(&mut facts);
        Go.completed(facts)
    })?);
    shards.push(store.put(packages(workspace), request.layers)?);
    if request.wants(Layer::Entries) {
        shards.push(store.put(Go.completed(Routing::entry_points(&routing)), request.layers)?);
    }
    add_modules(workspace, libraries, &mut rest);
    add_skipped(workspace, &mut rest);
    driver.finish();
    shards.retain(|shards| !shards.0.is_empty());
    Ok(Sharded { files: shards, rest: Extraction { facts: rest, ..Extraction::default() } })
}

/// A `Module` for each package. It stands at the package clause that has its documentation, or else at the first.
fn packages(workspace: &Workspace<'_>) -> Facts {
    let (mut facts, mut by_id) = (Facts::default(), BTreeMap::<Id, Vec<&FileRef>>::new());
    workspace.files.iter().for_each(|file| by_id.entry(file.package.id()).or_default().push(file));
    for (id, files) in by_id {
        let rank = |file: &&&FileRef| {
            (file.is_test, constraints::is_ignored(&file.condition), file.outline.doc.is_empty())
        };
        let Some(first) = files.iter().min_by_key(rank) else { continue };
        let (package, source, (line, col)) =
            (&first.package, source_file(workspace, first), first.outline.package_place);
        let kind = if first.is_test {
            "test"
        } else if package.name == "main" {
            "bin"
        } else {
            "lib"
        };
        let node = Node::new(L::MODULE, id)
            .at(&source.path, line, col)
            .and(key::QNAME, package.path.as_str())
            .and(key::NAME, package.name.as_str())
            .and(key::CRATE, &source.crate_name)
            .and(key::IS_TEST, first.is_test)
            .and(key::VISIBILITY, if package.is_internal() { "pub(crate)" } else { "pub" })
            .and(key::TARGET_KIND, kind)
            .and(key::DOC_TEXT, &first.outline.doc);
        facts.add(node.and(key::LANGUAGE, "go"));
        facts.link(id, E::IN_CRATE, source.crate_id);
        files.iter().for_each(|file| facts.link(id, E::IN_FILE, source_file(workspace, file).file_id));
    }
    facts
}

/// A `Crate` for each module that holds code, for each that those require, and for each of `libraries`.
fn add_modules(workspace: &Workspace<'_>, mut libraries: BTreeSet<String>, facts: &mut Facts) {
    // By module: its lines, and what it imports, each with whether only tests do.
    let mut used = BTreeMap::<usize, (u32, BTreeMap<(Option<usize>, &str), bool>)>::new();
    for (id, file) in workspace.file_ids().zip(&workspace.files) {
        let (lines, imported) = used.entry(file.package.module).or_default();
        *lines += file.outline.lines;
        for import in workspace.own_imports(id) {
            let own =
                if let Location::Workspace(key) = &import.location { workspace.package(key) } else { None };
            *imported.entry((own.map(|package| package.module), &import.module)).or_insert(true) &=
                file.is_test;
            libraries.extend((import.location == Location::Standard).then(|| import.module.to_string()));
        }
    }
    for (&at, (lines, imported)) in &used {
        let module = &workspace.modules[at];
        let is_published = module.path.split('/').next().is_some_and(|host| host.contains('.'));
        let node =
            Node::new(L::CRATE, module.id()).and(key::NAME, module.name().as_str()).and(key::LOC, *lines);
        let (node, manifest) = (
            node.and(key::IS_PUBLISHED, is_published).and(key::LANGUAGE, "go"),
            joined(&module.folder, "go.mod"),
        );
        let place =
            modules::module_line(&modules::directives(&modules::text_of(workspace.sources, &manifest)))
                .map(|it| (it.line, it.col));
        let id = facts.add(if let Some((line, col)) = place { node.at(manifest, line, col) } else { node });
        let edge = |is_for_tests: bool| if is_for_tests { E::DEV_DEPENDS_ON } else { E::DEPENDS_ON };
        // A `go.work` lets a module import another that it does not require.
        for (other, &is_for_tests) in
            imported.iter().filter_map(|((other, _), it)| Some((other.filter(|&other| other != at)?, it)))
        {
            facts.link(id, edge(is_for_tests), workspace.modules[other].id());
        }
        for required in &module.requirements {
            let is_it = |other: &modules::Module| match &required.source {
                modules::Origin::Local(folder) => *folder == other.folder,
                _ => other.path == required.path,
            };
            let own = used.keys().copied().find(|&other| is_it(&workspace.modules[other]));
            libraries.extend(own.is_none().then(|| required.path.to_string()));
            if !required.is_indirect && own != Some(at) {
                let target =
                    own.map_or_else(|| crate_id(&required.path), |other| workspace.modules[other].id());
                facts.link(
                    id,
                    edge(
                        imported.get(&(own, own.map_or(&required.path, |it| &workspace.modules[it].path)))
                            == Some(&true),
                    ),
                    target,
                );
            }
        }
    }
    for name in libraries {
        facts.add(
            Node::new(L::CRATE, crate_id(&name))
                .and(key::NAME, name)
                .and(key::IS_EXTERN, true)
                .and(key::LANGUAGE, "go"),
        );
    }
}

/// A gap that raises no doubt for each file, or each outermost folder, that is no part of any build.
fn add_skipped(workspace: &Workspace<'_>, facts: &mut Facts) {
    let vendors = Vec::from_iter(workspace.modules.iter().filter_map(|module| module.vendor.as_ref()));
    let authors = workspace
        .skipped
        .iter()
        .filter(|path| !vendors.iter().any(|vendor| modules::is_within(path, vendor)));
    let outermost = authors.map(|path| {
        let mut starts = path.match_indices('/').map(|(at, _)| &path[..at]);
        starts.find(|start| is_passed_over(start)).unwrap_or(path)
    });
    for path in BTreeSet::from_iter(outermost) {
        let node =
            Node::new(L::GAP, Id::of(&["go", "skipped", path])).at(path, 1, 1).and(key::END_LINE, 1u32);
        let node = node
            .and(key::KIND, GapKind::SkippedFile)
            .and(key::MESSAGE, "`go build ./...` passes over it, and so does cfdb");
        facts.add(node.and(key::LANGUAGE, "go"));
    }
}
