//! Where `export *` leads, going by outlines alone.
//!
//! No table holds all the names of each module: in a chain of stars, their number is quadratic.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_extract::driver::FileId;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Linked;
use crate::project::Target;
use crate::summary::ImportId;

/// A module and those whose names it passes on.
pub(super) struct Reach {
    /// Breadth first, so that a nearer name hides a farther one.
    modules: Vec<Origin>,
    places: FxHashMap<FileId, usize>,
    /// The packages whose names it passes on.
    pub packages: BTreeSet<SmolStr>,
    /// Whether any of the modules exports a name that a star would pass on.
    pub has_names: bool,
}

/// The module that declares a name which another exports.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub file: FileId,
    /// How many `export *` lie on the way, and the first of them.
    pub stars: u32,
    pub through: Option<ImportId>,
}

impl Linked<'_> {
    pub(super) fn reach(&self, start: FileId) -> Reach {
        let modules = vec![Origin { file: start, stars: 0, through: None }];
        let places = FxHashMap::from_iter([(start, 0)]);
        let mut reach = Reach { modules, places, packages: BTreeSet::new(), has_names: false };
        let mut next = 0;
        while let Some(&Origin { file, stars, through }) = reach.modules.get(next) {
            next += 1;
            let outline = self[file].outline();
            reach.has_names |= outline.exports.iter().any(|name| name != "default");
            for &star in &outline.stars {
                match *self[file].target(star) {
                    Target::Script(file) if !reach.places.contains_key(&file) => {
                        reach.places.insert(file, reach.modules.len());
                        reach.modules.push(Origin {
                            file,
                            stars: stars + 1,
                            through: through.or(Some(star)),
                        });
                    }
                    Target::Package => reach.packages.extend([outline.imports[star.0 as usize].0.clone()]),
                    _ => {}
                }
            }
        }
        reach
    }

    pub(super) fn origin(&self, reach: &Reach, name: &str) -> Option<Origin> {
        let own = &self[reach.modules[0].file].outline().exports;
        if own.binary_search_by(|own| own.as_str().cmp(name)).is_ok() {
            return Some(reach.modules[0]);
        }
        let exporters = self.exporters.get(name).filter(|_| name != "default")?;
        exporters.iter().filter_map(|file| reach.places.get(file)).min().map(|&place| reach.modules[place])
    }

    /// Every name that a module exports.
    pub(super) fn origins(&self, reach: &Reach) -> BTreeMap<&SmolStr, Origin> {
        let mut origins = BTreeMap::new();
        for &origin in &reach.modules {
            let names = self[origin.file].outline().exports.iter();
            for name in names.filter(|name| origin.stars == 0 || *name != "default") {
                origins.entry(name).or_insert(origin);
            }
        }
        origins
    }
}
