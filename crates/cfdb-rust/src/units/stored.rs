//! A unit that can change, in a form that holds on to nothing of one run.
//!
//! A file's tokens are not stored: the file is lexed again if they are needed. Those of macros' output are.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::outline;
use crate::model::packed_sources::{LazySource, PackedSources, Records, StoredSource};
use crate::model::{Code, DefKind, DefRef, Header, Source, Unit, UnitId, World};
use crate::syntax::signature::Signature;
use crate::syntax::{Place, Token};

/// `U` is the unit, which is borrowed while it is written. In places, files and expansions are given
/// by their positions in the lists here.
#[derive(Serialize, Deserialize)]
pub(super) struct Stored<U> {
    unit: U,
    keys: Vec<u64>,
    digests: Vec<u64>,
    /// The places of the tokens in all macros' rules.
    rule_places: Vec<Place>,
    /// As in [`PackedSources`].
    sources: Records,
    runs: Records,
    /// Each with whether a definition stands in its text.
    files: Vec<(String, bool)>,
    /// The macro behind each expansion.
    expansions: Vec<Option<DefRef>>,
}

/// Numbers values in the order in which they are first seen.
pub(crate) struct Numbering<T> {
    pub values: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

#[derive(Default)]
struct Writer {
    files: Numbering<u32>,
    /// The files in whose text a definition stands.
    written_in: FxHashSet<u32>,
    expansions: Numbering<u32>,
    /// By address.
    run_numbers: FxHashMap<usize, u32>,
    runs: Records,
}

impl<'u> Stored<&'u Unit> {
    pub fn new(world: &World<'_>, id: UnitId, unit: &'u Unit) -> Self {
        let mut writer = Writer::default();
        let (mut rule_places, mut sources) = (Vec::new(), Records::default());
        for def in &unit.defs {
            rule_places.extend(def.signature.rules.iter().map(|token| writer.place(token.place)));
            sources.push(&def.source.as_ref().map(|source| writer.source(source)));
        }
        let expanded = |&expansion: &u32| {
            world.expanded_macro(expansion).map(|def| outline::stable(world, id, unit, def))
        };
        let file = |file: &u32| (world.files.path(*file).to_string(), writer.written_in.contains(file));
        Self {
            unit,
            keys: unit.keys.clone(),
            digests: unit.digests.clone(),
            rule_places,
            sources,
            files: writer.files.values.iter().map(file).collect(),
            expansions: writer.expansions.values.iter().map(expanded).collect(),
            runs: writer.runs,
        }
    }
}

impl Stored<Unit> {
    /// None if a file that it needs is gone.
    pub fn restore(self, world: &World<'_>, id: UnitId) -> Option<Unit> {
        let mut unit = Unit { keys: self.keys, digests: self.digests, ..self.unit };
        let file = |(path, is_written_in): &(String, bool)| {
            let open = || world.files.load(&world.files.sources.root().join(path), world.info(id));
            Some((world.files.number(path), is_written_in.then(open).transpose().ok()?))
        };
        let expansion = |expanded: Option<DefRef>| expanded.map_or(0, |def| world.add_stored_expansion(def));
        let sources = Arc::new(PackedSources {
            sources: self.sources,
            unpacked_runs: vec![OnceLock::new(); self.runs.count()],
            runs: self.runs,
            files: self.files.iter().map(file).collect::<Option<_>>()?,
            expansions: self.expansions.into_iter().map(expansion).collect(),
        });
        let mut rule_places = self.rule_places.into_iter();
        for (def, index) in unit.defs.iter_mut().zip(0..) {
            if def.kind == DefKind::Macro {
                let mut signature = Signature::clone(&def.signature);
                let rules = signature.rules.iter_mut().zip(&mut rule_places);
                rules.for_each(|(token, place)| token.place = sources.place(place));
                def.signature = Arc::new(signature).into();
            }
            def.source = LazySource::packed(&sources, index);
        }
        Some(unit)
    }
}

impl Writer {
    fn source<'u>(&mut self, source: &'u Source) -> StoredSource<&'u Header> {
        self.written_in.extend(matches!(source.code, Code::File(_)).then_some(source.place.file));
        StoredSource {
            run: if let Code::Tokens(tokens) = &source.code { Some(self.run(tokens)) } else { None },
            extent: source.extent.clone(),
            place: self.place(source.place),
            expansion: self.expansions.number(source.expansion),
            file: source.file.as_ref().map(|it| (self.files.number(it.number), self.run(&it.attributes))),
            is_opaque: source.is_opaque,
            header: &source.header,
        }
    }

    fn run(&mut self, tokens: &Arc<[Token]>) -> u32 {
        let next = self.runs.count() as u32;
        let number = *self.run_numbers.entry(tokens.as_ptr().addr()).or_insert(next);
        if number == next {
            let run = Vec::from_iter(tokens.iter().map(|token| (token, self.place(token.place))));
            self.runs.push(&run);
        }
        number
    }

    fn place(&mut self, place: Place) -> Place {
        Place {
            file: self.files.number(place.file),
            expansion: self.expansions.number(place.expansion),
            ..place
        }
    }
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    pub fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}
