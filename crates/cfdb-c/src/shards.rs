//! The facts of a whole workspace: each file's shards, and what only all of them together decide.

use std::collections::BTreeMap;

use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::language::Language;
use cfdb_core::shard::ShardStore;
use cfdb_core::{EdgeLabel as E, Facts, Label as L, Node, Result, Warning, key};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::{Driver, FileId};
use cfdb_extract::{Lines, map_largest_first};

use crate::bind::outside::{LIBC, Outside, STD, UNDECLARED, library_id};
use crate::bind::{self, crate_id, source_file};
use crate::link::Workspace;
use crate::project::{Dialect, Project, TargetKind};

pub(crate) fn of(
    workspace: &Workspace<'_>,
    request: &Request<'_>,
    cache: &Cache,
    store: &ShardStore,
) -> Result<Sharded> {
    let project = workspace.project;
    let driver = Driver::new(workspace, project.files.len(), cache, store, request.layers);
    let bind = |&file: &FileId| driver.bind(file, |reads, layers| bind::bind(workspace, reads, file, layers));
    let bound =
        map_largest_first(&Vec::from_iter(project.file_ids()), |&file| project.file(file).text.len(), bind);

    let (mut shards, mut rest, mut outside) = (Vec::new(), Facts::default(), Outside::default());
    let mut sizes = BTreeMap::<usize, (u32, Dialect)>::new();
    for (file, bound) in project.files.iter().zip(bound) {
        let ((own_shards, output), source, lines) =
            (bound?, source_file(project, file), Lines::new(&file.text).count());
        source.add_to(&mut rest, lines, file.is_test);
        output.gaps.into_iter().for_each(|gap| gap.add_to(&mut rest, &source, file.is_test, &source.path));
        outside.append(&output.outside);
        shards.push(own_shards);
        let size = sizes.entry(file.target).or_insert((0, file.dialect));
        *size = (size.0 + lines, size.1.max(file.dialect));
    }
    shards.push(driver.derive(("outside", &outside), || {
        let mut facts = Facts::default();
        outside.add_to(&mut facts);
        crate::C.completed(facts)
    })?);
    add_crates(project, &sizes, &mut rest);
    driver.finish();
    shards.retain(|shards| !shards.0.is_empty());
    let warnings = project
        .problems
        .iter()
        .map(|(path, message)| Warning::new("build_settings", format!("{path}: {message}")));
    Ok(Sharded {
        files: shards,
        rest: Extraction { facts: rest, warnings: warnings.collect(), ..Extraction::default() },
    })
}

/// `sizes` has the lines and the language of each target that holds a file.
fn add_crates(project: &Project<'_>, sizes: &BTreeMap<usize, (u32, Dialect)>, facts: &mut Facts) {
    for (&index, (lines, dialect)) in sizes {
        let target = &project.targets[index];
        let mut node = Node::new(L::CRATE, crate_id(&target.name))
            .and(key::NAME, target.name.as_str())
            .and(key::LOC, *lines);
        if let Some((path, line, col)) = &target.place {
            node = node.at(path.as_str(), *line, *col);
        }
        // Nothing says that a library has no other users than the workspace.
        let id = facts.add(
            node.and(key::IS_PUBLISHED, target.kind != TargetKind::Program)
                .and(key::LANGUAGE, dialect.name()),
        );
        for other in target.depends_on.iter().filter(|other| sizes.contains_key(other)) {
            facts.link(id, E::DEPENDS_ON, crate_id(&project.targets[*other].name));
        }
    }
    for (name, language) in [(LIBC, "c"), (STD, "cpp"), (UNDECLARED, "c")] {
        facts.add(
            Node::new(L::CRATE, library_id(name))
                .and(key::NAME, name)
                .and(key::IS_EXTERN, true)
                .and(key::LANGUAGE, language),
        );
    }
}
