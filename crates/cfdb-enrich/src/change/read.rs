//! Reads the facts from which tests are selected.
//!
//! Call sites, references, literals and parameters are most of a snapshot. The edges between items
//! say nearly all that they do, so only the few that say more are unpacked.

use std::collections::BTreeSet;

use cfdb_core::language::Languages;
use cfdb_core::store::FactSource;
use cfdb_core::{EdgeLabel as E, Facts, Label as L, Result, key};

use super::loads::names_script;
use crate::slice::{Nodes, Slice, names};

const CRATE: &[&str] = names![NAME, FILE, IS_EXTERN, IS_VENDORED, LANGUAGE];
const FILE: &[&str] = names![PATH, CRATE, IS_TEST, CHECKSUM, LANGUAGE];
const MODULE: &[&str] = names![QNAME, NAME, DOC_TEXT, TARGET_KIND, LANGUAGE, FILE, LINE, COL, CRATE, IS_TEST];
const GAP: &[&str] = names![KIND, IS_BLOCKING, NAMES, LANGUAGE, FILE, LINE, COL, CRATE, IS_TEST];
#[rustfmt::skip]
const ITEM: &[&str] = names![
    QNAME, NAME, KIND, SIGNATURE, DOC_TEXT, HAS_SELF, IN_TRAIT_IMPL, EXPANDED_FROM, IS_EXTERN, LANGUAGE, FILE, START_LINE, LINE,
    END_LINE, COL, CRATE, IS_TEST, IMPLICIT_USE
];
const CALL_SITE: &[&str] =
    names![KIND, CALLEE_NAME, CALLEE_PATH, CALLEE_RESOLVED, UNBOUND, SOUGHT, IS_INDIRECT, LINE, COL, IS_TEST];
const LITERAL: &[&str] = names![TEXT, CONTEXT, LINE, COL];
const IMPORT: &[&str] = names![KIND, NAME, IS_TYPE_ONLY, IS_TEST];

/// Of the newer version, all that shows a dependence.
pub(super) fn newer(source: &dyn FactSource, languages: Languages) -> Result<Facts> {
    let mut slice = Slice::new(source);
    let items = slice.nodes(L::ITEM, None, ITEM)?;
    let may_launch = |callee: &str| languages.iter().any(|it| it.may_launch(callee));
    let launchers = Nodes::of(L::ITEM, items.iter().filter(|item| may_launch(item.get(key::QNAME))));
    let own = Nodes::of(L::ITEM, items.iter().filter(|item| !item.get(key::IS_EXTERN)));
    let items = Nodes::of(L::ITEM, items);

    let modules = containers(&mut slice, &own)?;
    declarations(&mut slice, &own, &items)?;
    imports(&mut slice, source, &modules, languages)?;

    let entries = slice.add(L::ENTRY_POINT, None, names![KIND, NAME, FILE, LINE, COL, CRATE, IS_TEST])?;
    slice.connect(&entries, E::EXPOSES, &own)?;
    let accesses = slice.add(L::DB_ACCESS, None, names![KIND, DB_TABLE, DB_COLUMN, OPERATION])?;
    slice.connect(&own, E::ACCESSES_AT, &accesses)?;

    let mut open = source.ids_flagged(L::CALL_SITE, key::CALLEE_RESOLVED, false)?;
    open.extend(source.ids_where(L::CALL_SITE, key::UNBOUND, &|why| !why.is_empty())?);
    let open = slice.add(L::CALL_SITE, Some(&open), CALL_SITE)?;
    slice.connect(&own, E::INVOKES_AT, &open)?;

    if !source
        .ids_where(L::CRATE, key::LANGUAGE, &|name| languages.named(name).runs_what_it_reads())?
        .is_empty()
    {
        let reads = source.ids_where(L::REFERENCE, key::UNBOUND, &|why| !why.is_empty())?;
        let reads = slice.add(L::REFERENCE, Some(&reads), names![KIND, NAME, UNBOUND, SOUGHT])?;
        slice.connect(&own, E::REFERENCES_AT, &reads)?;
    }

    let launches = slice.follow_back(&launchers, E::CALLS, L::CALL_SITE, &[])?;
    let launches = launches.and(source.ids_where(L::CALL_SITE, key::CALLEE_NAME, &may_launch)?);
    let launches = launches.and(source.ids_where(L::CALL_SITE, key::CALLEE_PATH, &may_launch)?);
    slice.add(L::CALL_SITE, Some(&launches.ids), CALL_SITE)?;
    slice.connect(&launches, E::CALLS, &items)?;
    let callers = slice.follow_back(&launches, E::INVOKES_AT, L::ITEM, &[])?;
    slice.follow(&callers, E::HAS_LITERAL, L::LITERAL, LITERAL)?;

    let names_program = |text: &str| {
        languages.iter().any(|it| it.program_named_by(text).is_some()) || names_script(languages, text)
    };
    let programs = source.ids_where(L::LITERAL, key::TEXT, &names_program)?;
    let programs = slice.add(L::LITERAL, Some(&programs), LITERAL)?;
    slice.connect(&own, E::HAS_LITERAL, &programs)?;
    Ok(slice.finish())
}

/// Of the older version, the files, the gaps, and the items of the files that have no gap in `newer`.
pub(super) fn older(source: &dyn FactSource, newer: &Facts) -> Result<Facts> {
    let mut slice = Slice::new(source);
    slice.add(L::FILE, None, FILE)?;
    let gaps = slice.nodes(L::GAP, None, GAP)?;
    let mut mended: BTreeSet<String> = gaps.iter().map(|gap| gap.get(key::FILE).to_owned()).collect();
    for gap in newer.nodes_of(L::GAP) {
        mended.remove(gap.get(key::FILE));
    }
    if !mended.is_empty() {
        let items = source.ids_where(L::ITEM, key::FILE, &|file| mended.contains(file))?;
        slice.add(L::ITEM, Some(&items), ITEM)?;
    }
    Ok(slice.finish())
}

/// Adds the packages, modules, files and gaps, and returns the modules.
fn containers(slice: &mut Slice, own: &Nodes) -> Result<Nodes> {
    let packages = slice.add(L::CRATE, None, CRATE)?;
    let modules = slice.add(L::MODULE, None, MODULE)?;
    let files = slice.add(L::FILE, None, FILE)?;
    let gaps = slice.add(L::GAP, None, GAP)?;
    for edge in [E::DEPENDS_ON, E::DEV_DEPENDS_ON, E::BUILD_DEPENDS_ON] {
        slice.connect(&packages, edge, &packages)?;
    }
    for (from, edge, to) in [
        (own, E::IN_CRATE, &packages),
        (&modules, E::IN_CRATE, &packages),
        (&files, E::IN_CRATE, &packages),
        (own, E::IN_MODULE, &modules),
        (&modules, E::IN_MODULE, &modules),
        (&modules, E::IN_FILE, &files),
        (&gaps, E::IN_FILE, &files),
    ] {
        slice.connect(from, edge, to)?;
    }
    Ok(modules)
}

/// Adds what items say of each other.
fn declarations(slice: &mut Slice, own: &Nodes, items: &Nodes) -> Result<()> {
    for edge in [E::CALLS, E::DISPATCHES_TO, E::USES, E::RETURNS, E::TYPE_OF, E::ALIAS_OF, E::IMPLEMENTS_FOR]
    {
        slice.connect(own, edge, own)?;
    }
    for edge in [E::IMPLEMENTS, E::SUPERTRAIT, E::HAS_METHOD] {
        slice.connect(items, edge, items)?;
    }
    slice.follow(own, E::HAS_ATTRIBUTE, L::ATTRIBUTE, names![NAME])?;

    let fields = slice.add(L::FIELD, None, names![DOC_TEXT])?;
    let variants = slice.add(L::VARIANT, None, names![DOC_TEXT])?;
    let params = slice.follow_back(own, E::TYPE_OF, L::PARAM, &[])?;
    for (from, edge, to) in [
        (own, E::HAS_FIELD, &fields),
        (own, E::HAS_VARIANT, &variants),
        (own, E::HAS_PARAM, &params),
        (&variants, E::HAS_FIELD, &fields),
        (&fields, E::TYPE_OF, own),
        (&variants, E::TYPE_OF, own),
    ] {
        slice.connect(from, edge, to)?;
    }
    Ok(())
}

/// Adds the imports of the workspace's modules, those whose path is computed, and those from test runners.
fn imports(slice: &mut Slice, source: &dyn FactSource, modules: &Nodes, languages: Languages) -> Result<()> {
    let is_of_runner = |path: &str| languages.iter().any(|it| it.runner_of_package(path).is_some());
    let mut telling = source.ids_where(L::IMPORT, key::SOUGHT, &|sought| sought == "*")?;
    telling.extend(source.ids_where(L::IMPORT, key::PATH, &is_of_runner)?);
    slice.add(L::IMPORT, Some(&telling), &[IMPORT, names![PATH, SOUGHT, FILE, LINE]].concat())?;
    let imports = slice.follow_back(modules, E::IMPORTED_FROM, L::IMPORT, IMPORT)?;
    slice.connect(modules, E::HAS_IMPORT, &imports.and(telling))
}
