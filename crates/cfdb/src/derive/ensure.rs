//! Brings a snapshot's layers up to date: first the extractors', then those of the passes.

use cfdb_core::{Error, ErrorKind, Label, Layer, Result};

use super::passes::{self, PassPlan};
use crate::ask::question::Question;
use crate::snapshot::{Origin, Snapshot, Wants, joined};

impl Snapshot<'_> {
    /// Builds whatever is wanted and missing. A keyspace is never changed by being asked.
    pub fn ensure(&mut self, wants: &Wants) -> Result<()> {
        if let Origin::Projects(members) = &mut self.origin {
            ensure_each(members, wants)?;
            self.manifest = joined::join(self.context, members, self.is_healing)?;
            return Ok(());
        }
        let mut wants = wants.clone();
        wants.layers.retain(|layer| layer.is_stored());
        if let Origin::Keyspace(name) = &self.origin {
            for &layer in wants.layers.iter().filter(|layer| layer.rests_on_model()) {
                self.manifest.layers.entry(layer).or_insert_with(|| super::models::absent(name, layer));
            }
            return match wants.layers.iter().find(|layer| !self.manifest.layers.contains_key(layer)) {
                Some(missing) => Err(passes::not_run(name, *missing)),
                None => Ok(()),
            };
        }
        let asked_passes = wants.take_passes();
        self.ensure_extracted(&wants)?;
        if wants.layers.contains(&Layer::Entries) {
            super::entry_points::ensure(self)?;
        }
        if !asked_passes.is_empty() {
            PassPlan::new(self, asked_passes)?.run(self)?;
        }
        Ok(())
    }

    /// As [`Snapshot::ensure`], for the older side of a comparison. A revision from before the
    /// workspace began has no facts.
    pub fn ensure_or_empty(&mut self, wants: &Wants) -> Result<()> {
        self.ensure(wants).or_else(|error| if self.stand_empty(wants)? { Ok(()) } else { Err(error) })
    }

    /// As [`Snapshot::ensure`], for a question, which [`crate::Options::falls_back`] lets do with less.
    pub fn ensure_or_recent(&mut self, wants: &Wants) -> Result<()> {
        match self.ensure(wants) {
            Err(error)
                if error.kind == ErrorKind::Workspace
                    && self.context.options.falls_back
                    && self.patch().is_none() =>
            {
                let mut extracted = wants.clone();
                extracted.take_passes();
                self.manifest = self.nearest(&extracted, &error).ok_or(error)?;
                // A path index that was not built then cannot be now.
                self.ensure(&Wants::layers(wants.layers.iter().copied()))
            }
            outcome => outcome,
        }
    }

    /// Builds what a question reads, and what its doubts are found with.
    pub fn ensure_for(&mut self, question: &Question) -> Result<()> {
        let wants = Question::wants_in([question].into_iter(), self);
        // A symbol that the facts hold needs no path index.
        if let Some(symbols) = question.only_given_symbols() {
            self.ensure_or_recent(&Wants::layers(wants.layers.iter().copied()))?;
            let found =
                symbols.iter().map(|qname| self.named(Label::ITEM, qname)).collect::<Result<Vec<_>>>()?;
            if found.iter().all(|items| !items.is_empty()) {
                return Ok(());
            }
        }
        self.ensure_or_recent(&wants)?;
        // Only facts say which dependencies a pattern singles out.
        let more = Question::wants_in([question].into_iter(), self);
        if more.roots == wants.roots { Ok(()) } else { self.ensure_or_recent(&more) }
    }
}

impl Wants {
    /// Removes the passes, and asks instead for the extractor layers that they read.
    pub fn take_passes(&mut self) -> Vec<Layer> {
        let taken: Vec<Layer> = self.layers.iter().copied().filter(|layer| layer.pass().is_some()).collect();
        self.layers.extend(taken.iter().flat_map(|pass| passes::reads(*pass)).chain([Layer::Base]));
        self.layers.retain(|layer| layer.is_extracted());
        taken
    }
}

fn ensure_each(members: &mut [Snapshot<'_>], wants: &Wants) -> Result<()> {
    if wants.layers.contains(&Layer::Change) {
        return Err(joined::refuse("a query about (:Change)"));
    }
    for member in members {
        let name = &member.context.project.name;
        member.ensure(wants).map_err(|error| Error {
            message: format!("in the project `{name}`: {}", error.message),
            place: None,
            ..error
        })?;
    }
    Ok(())
}
