//! What one file says about entry points, in a form that holds on to nothing of one run.

use serde::{Deserialize, Serialize};

use super::arms::Key;
use super::plan::Term;
use super::{Found, Spot};
use crate::model::{DefId, DefRef, World};
use crate::units::Numbering;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Stored {
    /// A [`Found`], whose definitions and files are given by their positions in the lists below. Most runs
    /// have no use for it.
    #[serde(with = "serde_bytes")]
    found: Vec<u8>,
    defs: Vec<DefRef>,
    files: Vec<String>,
    /// The definitions whose findings lead to items in their bodies. Only a walk makes those.
    unstored: Vec<DefRef>,
}

#[derive(Default)]
pub(crate) struct Writer {
    found: Found,
    unstored: Vec<DefRef>,
}

/// Visits each definition and each file number.
struct Visitor<'a> {
    def: &'a mut dyn FnMut(&mut DefId),
    file: &'a mut dyn FnMut(&mut u32),
}

impl Writer {
    /// Takes what was found in the definition `id`.
    pub fn add(&mut self, world: &World<'_>, id: DefId, mut found: Found) {
        let mut has_block = false;
        let def = &mut |def: &mut DefId| has_block |= world.info(def.unit).within.is_some();
        Visitor { def, file: &mut |_| {} }.found(&mut found);
        if has_block { self.unstored.extend(world.stable(id)) } else { self.found.append(found) }
    }

    pub fn finish(mut self, world: &World<'_>) -> Stored {
        let (mut defs, mut files) = (Numbering::default(), Numbering::default());
        let def = &mut |def: &mut DefId| def.index = defs.number(*def);
        Visitor { def, file: &mut |file| *file = files.number(*file) }.found(&mut self.found);
        Stored {
            found: postcard::to_stdvec(&self.found).unwrap_or_default(),
            defs: defs.values.into_iter().filter_map(|def| world.stable(def)).collect(),
            files: files.values.into_iter().map(|file| world.files.path(file).to_string()).collect(),
            unstored: self.unstored,
        }
    }
}

impl Stored {
    /// For a job whose look-ups still hold. Also gives the definitions that have to be walked again.
    pub fn restore(&self, world: &World<'_>) -> (Found, Vec<DefId>) {
        let find = |def: &DefRef| world.find(*def).unwrap_or(DefId::root(def.unit));
        let defs = Vec::from_iter(self.defs.iter().map(find));
        let files = Vec::from_iter(self.files.iter().map(|path| world.files.number(path)));
        let mut found: Found = postcard::from_bytes(&self.found).unwrap_or_default();
        let def = &mut |def: &mut DefId| *def = defs[def.index as usize];
        Visitor { def, file: &mut |file| *file = files[*file as usize] }.found(&mut found);
        (found, self.unstored.iter().map(find).collect())
    }
}

impl Visitor<'_> {
    fn found(&mut self, found: &mut Found) {
        let Found { tools, plans, arms, parsers, parsed_in } = found;
        for tool in tools {
            self.spot(&mut tool.spot);
            self.defs(&mut tool.handlers);
            self.defs(&mut tool.takers);
        }
        for plan in plans {
            self.spot(&mut plan.spot);
            self.term(&mut plan.body);
            self.defs(&mut plan.uses);
            self.defs(&mut plan.guards);
        }
        for arm in arms {
            if let Key::Variant(variant) = &mut arm.key {
                (self.def)(variant);
            }
            self.spot(&mut arm.spot);
            self.defs(&mut arm.calls);
        }
        self.defs(parsers);
        for (parser, spot) in parsed_in {
            (self.def)(parser);
            self.spot(spot);
        }
    }

    fn term(&mut self, term: &mut Term) {
        match term {
            Term::Unknown | Term::Text(_) | Term::Local(_) => {}
            Term::Joined(parts) => parts.iter_mut().for_each(|(part, _)| self.term(part)),
            Term::Function(defs) => self.defs(defs),
            Term::Constant(def) => (self.def)(def),
            Term::List(elements) => elements.iter_mut().for_each(|(_, element)| self.term(element)),
            Term::Field(inner, _) | Term::Bind(_, inner) | Term::Return(inner) => self.term(inner),
            Term::Closure(closure) => {
                self.spot(&mut closure.spot);
                self.term(&mut closure.body);
                self.defs(&mut closure.calls);
            }
            Term::Call(call) => {
                self.spot(&mut call.spot);
                self.term(&mut call.callee);
                self.terms(&mut call.arguments);
                self.defs(&mut call.guards);
            }
            Term::Steps(steps) => self.terms(steps),
            Term::Either(spot, branches, _) => {
                self.spot(spot);
                self.terms(branches);
            }
            Term::Each(_, parts) => self.terms(&mut **parts),
        }
    }

    fn terms(&mut self, terms: &mut [Term]) {
        terms.iter_mut().for_each(|term| self.term(term));
    }

    /// The number of an expansion stays: it only tells apart the places within one definition.
    fn spot(&mut self, spot: &mut Spot) {
        (self.def)(&mut spot.def);
        (self.file)(&mut spot.place.file);
    }

    fn defs(&mut self, defs: &mut [DefId]) {
        defs.iter_mut().for_each(&mut self.def);
    }
}
