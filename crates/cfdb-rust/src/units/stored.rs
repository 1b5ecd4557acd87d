//! A unit that can change, in a form that holds on to nothing of one run.
//!
//! A file's tokens are not stored: the file is lexed again if they are needed. Those of macros' output are.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::outline;
use crate::model::files::ModuleFile;
use crate::model::{Code, DefId, DefKind, DefRef, Header, Source, Unit, UnitId, World};
use crate::syntax::signature::Signature;
use crate::syntax::split::Extent;
use crate::syntax::{Place, Token};

/// `U` is the unit, which is borrowed while it is written. In places, files and expansions are given
/// by their positions in the lists here.
#[derive(Serialize, Deserialize)]
pub(super) struct Stored<U, H> {
    unit: U,
    keys: Vec<u64>,
    digests: Vec<u64>,
    /// The places of the tokens in all macros' rules.
    rule_places: Vec<Place>,
    sources: Vec<Option<StoredSource<H>>>,
    runs: Vec<Vec<(Token, Place)>>,
    files: Vec<String>,
    /// The macro behind each expansion.
    expansions: Vec<Option<DefRef>>,
}

/// Runs of tokens are given by their positions in [`Stored::runs`].
#[derive(Serialize, Deserialize)]
pub(super) struct StoredSource<H> {
    /// None if it stands in the text of its file.
    run: Option<u32>,
    extent: Extent,
    place: Place,
    expansion: u32,
    /// A module's file, and the run of its inner attributes.
    file: Option<(u32, u32)>,
    is_opaque: bool,
    header: H,
}

/// Numbers values in the order in which they are first seen.
pub(crate) struct Numbering<T> {
    pub values: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

struct Writer {
    files: Numbering<u32>,
    expansions: Numbering<u32>,
    /// By address.
    run_numbers: FxHashMap<usize, u32>,
    runs: Vec<Vec<(Token, Place)>>,
}

impl<'u> Stored<&'u Unit, &'u Header> {
    pub fn new(world: &World<'_>, id: UnitId, unit: &'u Unit) -> Self {
        let (files, expansions, run_numbers, runs) = Default::default();
        let mut writer = Writer { files, expansions, run_numbers, runs };
        let (mut rule_places, mut sources) = (Vec::new(), Vec::new());
        for def in &unit.defs {
            rule_places.extend(def.signature.rules.iter().map(|token| writer.place(token.place)));
            sources.push(def.source.as_ref().map(|source| writer.source(source)));
        }
        let expanded = |&expansion: &u32| {
            world.expanded_macro(expansion).map(|def| outline::stable(world, id, unit, def))
        };
        Self {
            unit,
            keys: unit.keys.clone(),
            digests: unit.digests.clone(),
            rule_places,
            sources,
            runs: writer.runs,
            files: writer.files.values.iter().map(|&file| world.files.path(file).to_string()).collect(),
            expansions: writer.expansions.values.iter().map(expanded).collect(),
        }
    }
}

impl Stored<Unit, Header> {
    /// None if a file or a macro that it needs is gone.
    pub fn restore(self, world: &World<'_>, id: UnitId) -> Option<Unit> {
        let mut unit = Unit { keys: self.keys, digests: self.digests, ..self.unit };
        let files = Vec::from_iter(self.files.iter().map(|path| world.files.number(path)));
        let expansion = |expanded: Option<DefRef>| {
            let Some(def) = expanded else { return Some(0) };
            let own = || unit.find(def.key).map(|index| DefId { unit: id, index });
            Some(world.add_expansion(if def.unit == id { own() } else { world.find(def) }?))
        };
        let expansions: Vec<u32> = self.expansions.into_iter().map(expansion).collect::<Option<_>>()?;
        let place = |place: Place| Place {
            file: files[place.file as usize],
            expansion: expansions[place.expansion as usize],
            ..place
        };
        let run = |run: Vec<(Token, Place)>| {
            run.into_iter().map(|(it, at)| Token { place: place(at), ..it }).collect()
        };
        let runs: Vec<Arc<[Token]>> = self.runs.into_iter().map(run).collect();
        let mut opened = vec![None; files.len()];
        let mut rule_places = self.rule_places.into_iter();
        for (def, source) in unit.defs.iter_mut().zip(self.sources) {
            if def.kind == DefKind::Macro {
                let mut signature = Signature::clone(&def.signature);
                signature
                    .rules
                    .iter_mut()
                    .zip(&mut rule_places)
                    .for_each(|(token, at)| token.place = place(at));
                def.signature = Arc::new(signature).into();
            }
            let Some(source) = source else { continue };
            let code = match (source.run, &mut opened[source.place.file as usize]) {
                (Some(run), _) => Code::Tokens(Arc::clone(&runs[run as usize])),
                (None, Some(file)) => Code::File(Arc::clone(file)),
                (None, file) => {
                    let path = world.files.sources.root().join(&self.files[source.place.file as usize]);
                    Code::File(Arc::clone(file.insert(world.files.load(&path, world.info(id)).ok()?)))
                }
            };
            let file = source.file.map(|(file, run)| ModuleFile {
                number: files[file as usize],
                attributes: Arc::clone(&runs[run as usize]),
            });
            def.source = Some(Box::new(Source {
                code,
                extent: source.extent,
                place: place(source.place),
                expansion: expansions[source.expansion as usize],
                file,
                is_opaque: source.is_opaque,
                header: source.header,
            }));
        }
        Some(unit)
    }
}

impl Writer {
    fn source<'u>(&mut self, source: &'u Source) -> StoredSource<&'u Header> {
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
        let next = self.runs.len() as u32;
        let number = *self.run_numbers.entry(tokens.as_ptr().addr()).or_insert(next);
        if number == next {
            let run = tokens.iter().map(|token| (token.clone(), self.place(token.place))).collect();
            self.runs.push(run);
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
