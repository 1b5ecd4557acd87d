//! What a run needs of a unit, if it walks none of its files and no name leads into it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use cfdb_core::Inputs;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::fingerprints;
use crate::model::files::UsedFile;
use crate::model::lookups::{Dependencies, Fingerprints, Question, digest};
use crate::model::{Code, DefId, DefKind, DefRef, Origin, PlacedGap, Source, Unit, UnitId, World};
use crate::syntax::{Name, Token};

#[derive(Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The digest of the package graph.
    pub(super) graph: u64,
    /// The files that were read for it, or looked for.
    pub(super) inputs: Inputs,
    /// What the search for its macros looked up in other units.
    pub(super) dependencies: Dependencies,
    /// Covers all its definitions and their order, but no body.
    pub whole: u64,
    /// The answers that need no name to be resolved.
    pub declared: Fingerprints,
    /// For each file in which its definitions stand, a digest of their tokens and places; `""` for no file.
    pub texts: BTreeMap<String, u64>,
    pub files: Vec<UsedFile>,
    pub gaps: Vec<PlacedGap>,
    /// The rules of workspace macros that were expanded in an item's place.
    pub used_rules: Vec<(DefRef, usize)>,
    pub nested_calls: Vec<NestedCall>,
    /// The alias of each import that has one, with the name that it imports.
    pub aliases: BTreeSet<(Name, Name)>,
    /// For the name of each macro, the words of its rules.
    pub macro_words: BTreeMap<Name, BTreeSet<Name>>,
}

/// A macro call in an item's place that a rule of a workspace macro has put there.
#[derive(Serialize, Deserialize)]
pub(crate) struct NestedCall {
    pub holder: DefRef,
    pub call: DefRef,
    pub path: String,
    pub line: u32,
    pub col: u32,
    pub is_test: bool,
}

impl Outline {
    pub(super) fn new(world: &World<'_>, id: UnitId, unit: &Unit, dependencies: Dependencies) -> Self {
        let stable = |def| stable(world, id, unit, def);
        let open =
            Vec::from_iter(unit.defs.iter().map(|def| def.scope.as_ref().is_some_and(|it| it.is_open)));
        let paths = Vec::from_iter(unit.defs.iter().map(|def| world.file_of(def)));
        let whole = digest((&unit.digests, open, paths, &unit.macro_crates));
        let is_member = world.info(id).origin == Origin::Member;
        let sources = world.files.sources;
        let mut outline = Self {
            graph: world.graph,
            inputs: unit.inputs.iter().map(|path| (path.clone(), sources.hash(path))).collect(),
            dependencies,
            whole,
            declared: Fingerprints::new(match is_member {
                true => fingerprints::scopes(unit, &unit.digests),
                false => vec![(Question::Whole.key(), whole)],
            }),
            texts: BTreeMap::new(),
            files: unit.files.clone(),
            gaps: Vec::new(),
            used_rules: Vec::new(),
            nested_calls: Vec::new(),
            aliases: BTreeSet::new(),
            macro_words: BTreeMap::new(),
        };
        if !is_member {
            return outline;
        }
        outline.texts = texts(world, unit, &stable);
        for gap in &unit.gaps {
            let module = module_path(unit, gap.module.map_or(0, |module| module.index));
            outline.gaps.push(PlacedGap::new(world, id, module, gap.clone()));
        }
        let used = BTreeSet::from_iter(unit.used_rules.iter().copied());
        outline.used_rules = used.into_iter().map(|(def, rule)| (stable(def), rule)).collect();
        for (def, index) in unit.defs.iter().zip(0..) {
            match (def.kind, def.signature.paths.first(), &*def.source) {
                (DefKind::Import | DefKind::ExternCrate, Some(path), _)
                    if def.name != path.name() && def.name != "_" =>
                {
                    outline.aliases.insert((def.name.clone(), path.name().into()));
                }
                (DefKind::Macro, ..) => {
                    let words = def.signature.rules.iter().filter(|it| it.is_ident() && !it.is("crate"));
                    let known = outline.macro_words.entry(def.name.clone()).or_default();
                    known.extend(words.map(|word| word.text.clone()));
                }
                (DefKind::Invocation, _, Some(source)) if !source.is_opaque && !source.place.is_foreign => {
                    let holder = world.expanded_macro(source.place.expansion);
                    outline.nested_calls.extend(holder.map(|holder| NestedCall {
                        holder: stable(holder),
                        call: stable(DefId { unit: id, index }),
                        path: world.file_of(def).to_owned(),
                        line: source.place.line,
                        col: source.place.col,
                        is_test: def.cfg.is_test,
                    }));
                }
                _ => {}
            }
        }
        outline
    }

    /// Names the definitions that it outlines.
    pub(super) fn stamp(&self) -> u64 {
        digest((self.graph, &self.inputs, &self.dependencies))
    }
}

/// As [`World::stable`], for a unit that the world cannot hand out yet.
pub(super) fn stable(world: &World<'_>, id: UnitId, unit: &Unit, def: DefId) -> DefRef {
    let own = || DefRef { unit: id, key: unit.keys[def.index as usize] };
    if def.unit == id { own() } else { world.stable(def).unwrap_or(DefRef { unit: def.unit, key: 0 }) }
}

/// The qname of the nearest module that is not a block.
fn module_path(unit: &Unit, index: u32) -> String {
    let def = &unit.defs[index as usize];
    match (index, def.kind) {
        (0, _) => def.name.to_string(),
        (_, DefKind::Block) => module_path(unit, def.module),
        _ => format!("{}::{}", module_path(unit, def.parent), def.name),
    }
}

fn texts(world: &World<'_>, unit: &Unit, stable: &dyn Fn(DefId) -> DefRef) -> BTreeMap<String, u64> {
    let mut by_file = BTreeMap::<&str, Vec<Option<&Source>>>::new();
    unit.defs
        .iter()
        .for_each(|def| by_file.entry(world.file_of(def)).or_default().push(def.source.as_deref()));
    let text = |(path, sources): (&str, Vec<Option<&Source>>)| {
        let mut text = Text { world, stable, hasher: DefaultHasher::new(), expansions: FxHashMap::default() };
        if sources.iter().flatten().any(|source| matches!(source.code, Code::File(_))) {
            world.files.sources.hash(path).hash(&mut text.hasher);
        }
        sources.iter().flatten().for_each(|source| text.source(source));
        (path.to_owned(), text.hasher.finish())
    };
    by_file.into_iter().map(text).collect()
}

/// Hashes tokens, but not the numbers that only this run gives to files and expansions.
struct Text<'a> {
    world: &'a World<'a>,
    stable: &'a dyn Fn(DefId) -> DefRef,
    hasher: DefaultHasher,
    /// In the order in which they were met.
    expansions: FxHashMap<u32, usize>,
}

impl Text<'_> {
    fn source(&mut self, source: &Source) {
        self.expansion(source.expansion);
        match &source.code {
            Code::File(_) => (source.extent.start, source.extent.body).hash(&mut self.hasher),
            Code::Tokens(tokens) => self.tokens(&tokens[source.extent.start..source.extent.end]),
        }
        if let Some(file) = &source.file {
            self.world.files.path(file.number).hash(&mut self.hasher);
            self.tokens(&file.attributes);
        }
    }

    fn tokens(&mut self, tokens: &[Token]) {
        let mut origin = None;
        for Token { text, kind, place } in tokens {
            if origin.replace((place.file, place.expansion)) != Some((place.file, place.expansion)) {
                self.world.files.path(place.file).hash(&mut self.hasher);
                self.expansion(place.expansion);
            }
            let numbers = [place.line, place.col, place.copy, place.is_foreign.into(), place.is_test.into()];
            (text, kind, numbers).hash(&mut self.hasher);
        }
    }

    fn expansion(&mut self, expansion: u32) {
        let next = self.expansions.len();
        let number = *self.expansions.entry(expansion).or_insert(next);
        let expanded = self.world.expanded_macro(expansion).filter(|_| number == next).map(self.stable);
        (number, expanded).hash(&mut self.hasher);
    }
}
