//! The facts of a whole workspace: each file's shards, and what only all of them together decide.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::language::{Language, last_segment};
use cfdb_core::schema::GapKind;
use cfdb_core::shard::ShardStore;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, Result, key};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::{Driver, FileId};
use cfdb_extract::map_largest_first;

use crate::bind::outside::{Outside, crate_id};
use crate::frameworks::Routing;
use crate::project::{Workspace, folder_of, module_qname};
use crate::syntax::decode;
use crate::{CSharp, LANGUAGE, bind};

pub(crate) fn of(
    workspace: &Workspace<'_>,
    request: &Request<'_>,
    cache: &Cache,
    store: &ShardStore,
) -> Result<Sharded> {
    let driver = Driver::new(workspace, workspace.files.len(), cache, store, request.layers);
    let bind = |&file: &FileId| {
        driver.bind(file, |reads, layers| {
            let (facts, output) = bind::bind(workspace, reads, file, layers, false);
            (CSharp.completed(facts), output)
        })
    };
    let bound = map_largest_first(
        &Vec::from_iter(workspace.file_ids()),
        |file| workspace.files[file.index()].bytes.len(),
        bind,
    );

    let (mut shards, mut rest, mut outside, mut routing) =
        (Vec::new(), Facts::default(), Outside::default(), Vec::new());
    for (file, bound) in workspace.files.iter().zip(bound) {
        let ((own_shards, output), source) = (bound?, workspace.source_file(file));
        source.add_to(&mut rest, file.outline.lines, file.is_test);
        output
            .gaps
            .into_iter()
            .for_each(|gap| gap.add_to(&mut rest, &source, file.is_test, file.outline.main_namespace()));
        shards.push(own_shards);
        outside.append(output.outside);
        routing.extend((!output.routing.is_empty()).then_some((source, file.is_test, output.routing)));
    }
    shards.push(driver.derive(("outside", &outside), || {
        let mut facts = Facts::default();
        outside.add_to(&mut facts);
        CSharp.completed(facts)
    })?);
    shards.push(store.put(modules(workspace), request.layers)?);
    if request.wants(Layer::Entries) {
        shards.push(store.put(CSharp.completed(Routing::entry_points(&routing)), request.layers)?);
    }
    add_projects(workspace, outside.roots, &mut rest);
    add_unread(workspace, &mut rest);
    driver.finish();
    shards.retain(|shards| !shards.0.is_empty());
    Ok(Sharded { files: shards, rest: Extraction { facts: rest, ..Extraction::default() } })
}

/// A `Module` for each namespace of each project. It stands at its first declaration.
fn modules(workspace: &Workspace<'_>) -> Facts {
    let (mut facts, mut seen) = (Facts::default(), BTreeSet::new());
    for file in &workspace.files {
        let (outline, source, project) =
            (&file.outline, workspace.source_file(file), &workspace.projects[file.projects[0]]);
        for (number, scope) in outline.scopes.iter().enumerate() {
            let is_global_one =
                number == 0 && (outline.types.is_empty() || outline.types.iter().any(|decl| decl.scope == 0));
            let Some((_, line, col)) = scope.place.or(is_global_one.then_some((0, 1, 1))) else { continue };
            let (id, qname) =
                (workspace.module_id(file.projects[0], &scope.namespace), module_qname(&scope.namespace));
            facts.link(id, E::IN_FILE, source.file_id);
            if seen.insert(id) {
                let node = Node::new(L::MODULE, id)
                    .at(&source.path, line, col)
                    .and(key::QNAME, qname)
                    .and(key::NAME, last_segment(qname))
                    .and(key::CRATE, &source.crate_name)
                    .and(key::IS_TEST, project.is_test)
                    .and(key::VISIBILITY, "pub")
                    .and(key::TARGET_KIND, if project.is_program { "bin" } else { "lib" });
                facts.add(node.and(key::LANGUAGE, LANGUAGE));
                facts.link(id, E::IN_CRATE, source.crate_id);
            }
        }
    }
    facts
}

/// A `Crate` for each project, for each package that those reference, and for each of `libraries`.
fn add_projects(workspace: &Workspace<'_>, mut libraries: BTreeSet<String>, facts: &mut Facts) {
    let mut lines = BTreeMap::<Id, u32>::new();
    for file in &workspace.files {
        *lines.entry(workspace.projects[file.projects[0]].crate_id()).or_default() += file.outline.lines;
    }
    for project in workspace.projects.iter().filter(|project| !project.is_shadow) {
        let (id, name_of) = (project.crate_id(), |&other: &usize| workspace.projects[other].name.clone());
        let others = BTreeSet::from_iter(
            project.owners.iter().chain(&project.visible).map(name_of).filter(|it| *it != project.name),
        );
        let node = Node::new(L::CRATE, id)
            .and(key::NAME, &project.name)
            .and(key::VERSION, &*project.version)
            .and(key::LOC, lines.get(&id).copied().unwrap_or(0))
            .and(key::IS_PUBLISHED, project.is_published)
            .and(key::ALL_DEPENDENCIES, Vec::from_iter(others))
            .and(key::LANGUAGE, LANGUAGE);
        facts.add(if project.path.is_empty() { node } else { node.at(&project.path, 1, 1) });
        let own = project
            .references
            .iter()
            .filter(|_| !project.path.is_empty())
            .map(|&other| workspace.projects[other].crate_id());
        let edge = if project.is_test { E::DEV_DEPENDS_ON } else { E::DEPENDS_ON };
        own.for_each(|other| facts.link(id, E::DEPENDS_ON, other));
        project.packages.iter().for_each(|package| facts.link(id, edge, crate_id(package)));
        libraries.extend(project.packages.iter().cloned());
    }
    for name in libraries {
        facts.add(
            Node::new(L::CRATE, crate_id(&name))
                .and(key::NAME, name)
                .and(key::IS_EXTERN, true)
                .and(key::LANGUAGE, LANGUAGE),
        );
    }
    for (path, cause) in &workspace.faults {
        let node =
            Node::new(L::GAP, Id::of(&[LANGUAGE, "Gap", path])).at(path, 1, 1).and(key::END_LINE, 1u32);
        let node = node
            .and(key::KIND, GapKind::UnreadableFile)
            .and(key::MESSAGE, format!("the project's file is not XML: {cause}"));
        facts.add(node.and(key::IS_BLOCKING, true).and(key::LANGUAGE, LANGUAGE));
    }
}

/// A gap with the words of each Razor file and each script.
fn add_unread(workspace: &Workspace<'_>, facts: &mut Facts) {
    let is_unread = |path: &&String| CSharp.spec().language_of(path).is_some() && !path.ends_with(".cs");
    for path in workspace.sources.found().iter().filter(is_unread) {
        let text = decode(&workspace.sources.read(path).unwrap_or_default());
        let around = workspace
            .projects
            .iter()
            .filter(|it| camino::Utf8Path::new(path).starts_with(folder_of(&it.path)));
        let project = around.max_by_key(|it| (folder_of(&it.path).len(), std::cmp::Reverse(it.path.len())));
        let node = Node::new(L::GAP, Id::of(&[LANGUAGE, "Gap", path]))
            .at(path, 1, 1)
            .and(key::END_LINE, text.lines().count().max(1))
            .and(key::KIND, GapKind::SkippedFile)
            .and(key::MESSAGE, "of Razor files and scripts, cfdb knows only the words")
            .and(key::NAMES, cfdb_extract::names_in(&text))
            .and(key::CRATE, project.map_or("", |it| &it.name))
            .and(key::IS_TEST, project.is_some_and(|it| it.is_test));
        facts.add(node.and(key::LANGUAGE, LANGUAGE));
    }
}
