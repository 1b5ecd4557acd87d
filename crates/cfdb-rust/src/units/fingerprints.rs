//! Keys that outlast edits, and digests of what other files can see of each definition.

use rustc_hash::FxHashMap;

use crate::model::lookups::{Question, digest};
use crate::model::{Def, DefKind, Unit, Visibility, World};

/// Fills in [`Unit::keys`] and [`Unit::digests`].
pub(super) fn complete(world: &World<'_>, unit: &mut Unit) {
    let (mut keys, mut digests) = (Vec::<u64>::new(), Vec::<u64>::new());
    let (mut ordinals, mut bytes) = (FxHashMap::<u64, u32>::default(), Vec::new());
    let mut serialized = |write: &dyn Fn(&mut Vec<u8>) -> postcard::Result<&mut Vec<u8>>| {
        bytes.clear();
        write(&mut bytes).map_or(0, digest)
    };
    for def in &unit.defs {
        let signature = &def.signature;
        // These are told apart by what they are written with, as they have no name or may share it.
        let label = match def.kind {
            DefKind::Impl | DefKind::Import | DefKind::Glob => {
                serialized(&|out| postcard::to_io(&(&signature.paths, &signature.output), out))
            }
            _ => 0,
        };
        let around = [def.parent, def.module].map(|index| keys.get(index as usize));
        let first = digest((around, def.kind as u8, &def.name, label));
        let ordinal = ordinals.entry(first).or_default();
        *ordinal += 1;
        keys.push(if keys.is_empty() { 0 } else { digest((first, *ordinal)) });
    }
    let chains = macro_chains(unit, &keys);
    for (def, key) in unit.defs.iter().zip(&keys) {
        let source = def.source.as_ref().map(|source| {
            let place = source.place;
            (&source.header, source.is_opaque, place.is_foreign, place.expansion == 0)
        });
        let content = (&def.cfg, def.is_hidden, &def.deprecation, &*def.signature, &def.derive, source);
        let visibility = match def.visibility {
            Visibility::Within(module) => Ok(keys[module as usize]),
            other => Err(other == Visibility::Public),
        };
        let around = [def.parent, def.module].map(|index| digests.get(index as usize));
        let content = serialized(&|out| postcard::to_io(&content, out));
        let context = (around, chains[def.macros as usize]);
        digests.push(digest((key, content, visibility, context, rule_places(world, def))));
    }
    (unit.keys, unit.digests) = (keys, digests);
}

/// The digest of a definition together with those of its items or variants.
pub(crate) fn with_children(unit: &Unit, digests: &[u64], index: u32) -> u64 {
    let children = unit.defs[index as usize].children.iter();
    children.fold(digests[index as usize], |all, &child| digest((all, digests[child as usize])))
}

/// The parts of the answers to all questions about scopes and macros, given a digest for each definition.
pub(crate) fn scopes(unit: &Unit, digests: &[u64]) -> Vec<(u32, u64)> {
    let (mut parts, mut skeleton) = (Vec::new(), Vec::new());
    let mut add = |question: Question<'_>, part| parts.push((question.key(), part));
    for (at, def) in unit.defs.iter().enumerate() {
        match def.kind {
            DefKind::Macro => add(Question::Macro(&def.name), digests[at]),
            DefKind::Struct | DefKind::Union | DefKind::Alias => skeleton.push(unit.keys[at]),
            DefKind::Fn | DefKind::Const | DefKind::Static | DefKind::Impl | DefKind::Invocation => {}
            _ => skeleton.push(digests[at]),
        }
        let (Some(scope), key) = (&def.scope, unit.keys[at]) else { continue };
        skeleton.push(scope.is_open.into());
        scope.is_open.then(|| add(Question::Globs(key), 1));
        scope.globs.iter().for_each(|&glob| add(Question::Globs(key), digests[glob as usize]));
        for &index in scope.names.values().flatten() {
            let (bound, part) = (&unit.defs[index as usize], with_children(unit, digests, index));
            add(Question::Name(key, &bound.name), part);
            add(Question::Anywhere(&bound.name), digests[index as usize]);
            matches!(bound.kind, DefKind::Trait | DefKind::Import).then(|| add(Question::Traits(key), part));
            (bound.visibility == Visibility::Public).then(|| add(Question::Public(key), part));
        }
    }
    unit.macro_crates.iter().for_each(|&index| add(Question::MacroCrates, digests[index as usize]));
    add(Question::Skeleton, digest(skeleton));
    parts
}

/// For each `macro_rules!`, a digest of which macros are in textual scope after it.
fn macro_chains(unit: &Unit, keys: &[u64]) -> Vec<u64> {
    let mut chains = vec![0; keys.len()];
    for (at, def) in unit.defs.iter().enumerate().filter(|(_, def)| def.kind == DefKind::Macro) {
        chains[at] = digest((keys[at], chains[def.macros as usize]));
    }
    chains
}

/// What a macro puts out stands where its rules do, so their places show in the facts of its users.
fn rule_places(world: &World<'_>, def: &Def) -> u64 {
    let place = |token: &crate::syntax::Token| {
        let place = token.place;
        (&**world.files.path(place.file), place.line, place.col, place.is_foreign)
    };
    let rules = &def.signature.rules;
    if rules.is_empty() { 0 } else { digest(Vec::from_iter(rules.iter().map(place))) }
}
