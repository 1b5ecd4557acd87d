//! Runs one job.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::shard::ShardStore;
use cfdb_core::{Facts, Label, Layer, Node, Result, Warning, key};
use rayon::prelude::*;

use super::{Done, Findings, Job, rules};
use crate::emit::{self, Emitter, Output, Owner, Walked};
use crate::model::files::Text;
use crate::model::lookups::{Dependencies, Question};
use crate::model::{Code, DefId, UnitId};
use crate::names::Names;
use crate::{entries, flow};

/// After this many definitions, a thread frees what it remembers of the workspace when it turns to another unit.
const REMEMBERED_DEFINITIONS: usize = 2000;

/// One thread's state, which lasts from job to job.
pub(super) struct Walk<'a> {
    emitter: Emitter<'a>,
    uses_frameworks: bool,
    /// The unit of the last job.
    unit: Option<UnitId>,
    /// How many definitions have been walked since it last freed what it remembers.
    walked: usize,
}

/// The entry points that are put together from several bodies.
pub(crate) fn entry_points(names: &Names<'_>, done: &[(UnitId, Done)]) -> (Facts, Vec<Warning>) {
    if !entries::uses_frameworks(names.world) {
        return Default::default();
    }
    let new_walk = || {
        let mut walk = Walk::new(names);
        walk.emitter.layers = [Layer::Entries].into();
        walk
    };
    let restore = |walk: &mut Walk<'_>, (_, done): &(UnitId, Done)| {
        let (mut found, unstored) = done.findings.entries.restore(names.world);
        let _text = unstored.first().and_then(|&first| walk.text(&[first]));
        unstored.into_iter().for_each(|id| found.append(walk.definition(id)));
        walk.emitter.out = Output::default();
        walk.emitter.types.resolver.take();
        found
    };
    let mut all = entries::Found::default();
    done.par_iter().map_init(new_walk, restore).collect::<Vec<_>>().into_iter().for_each(|it| all.append(it));
    let mut emitter = new_walk().emitter;
    let warnings = entries::emit(&mut emitter, all);
    (emitter.out.facts, warnings)
}

impl<'a> Walk<'a> {
    pub fn new(names: &'a Names<'a>) -> Self {
        Self {
            emitter: Emitter::new(names),
            uses_frameworks: entries::uses_frameworks(names.world),
            unit: None,
            walked: 0,
        }
    }

    /// `defs` are those whose names stand in the job's file.
    pub(super) fn run(
        &mut self,
        job: &Job,
        defs: &[DefId],
        layers: &BTreeSet<Layer>,
        store: &ShardStore,
    ) -> Result<Done> {
        let (world, names) = (self.emitter.world, self.emitter.names);
        if self.unit.replace(job.unit) != Some(job.unit) && self.walked > REMEMBERED_DEFINITIONS {
            self.emitter.types.forget_what_can_change();
            self.walked = 0;
        }
        self.walked += defs.len();
        self.emitter.layers.clone_from(layers);
        self.emitter.types.notes_operations = layers.contains(&Layer::Operations);
        self.emitter.types.resolver.note(job.unit, Question::File(&job.path));
        let text = self.text(defs);
        let mut entries = entries::Writer::default();
        match &job.rules {
            Some(macros) => macros.iter().for_each(|it| self.rules(it)),
            None => defs.iter().for_each(|&id| entries.add(world, id, self.definition(id))),
        }
        let mut traced = self.emitter.types.resolver.take();
        self.finish_blocks(&traced.used_imports);
        if job.path.is_empty() && layers.contains(&Layer::Entries) {
            entries::emit_main(&mut self.emitter, job.unit);
        }
        let later = self.emitter.types.resolver.take();
        traced.lookups.extend(later.lookups);
        traced.used_imports.extend(later.used_imports.into_iter().filter(|_| !job.path.is_empty()));

        let mut out = std::mem::take(&mut self.emitter.out);
        if let Some(text) = text {
            let lines = BTreeSet::from_iter(text.comments.iter().map(|(_, line)| *line));
            out.spans.retain(|span| {
                *span.file != job.path || lines.range(span.first..=span.last).next().is_some()
            });
        }
        emit::complete(&mut out.facts);
        let stable = |id| world.stable(id);
        let exported = distinct(out.exported);
        let used_rules = distinct(out.used_rules).into_iter();
        Ok(Done {
            text: job.text,
            layers: layers.clone(),
            inputs: out
                .inputs
                .into_iter()
                .map(|path| (path.clone(), world.files.sources.hash(path)))
                .collect(),
            dependencies: Dependencies::new(traced.lookups, |unit| names.fingerprints(unit)),
            exported: (exported.clone(), names.exported_digest(&exported)),
            shards: store.put(out.facts, layers)?,
            findings: Findings {
                externs: distinct(out.externs),
                settled: distinct(out.settled),
                unindexed: out.unindexed,
                imports: out.imports.into_iter().filter_map(|(id, node)| Some((stable(id)?, node))).collect(),
                used_imports: traced.used_imports.into_iter().filter_map(stable).collect(),
                macros: out.macros.into_iter().filter_map(stable).collect(),
                used_rules: used_rules.filter_map(|(id, rule)| Some((stable(id)?, rule))).collect(),
                gaps: distinct(out.gaps),
                files: out.files,
                spans: out.spans,
                entries: entries.finish(world),
            },
        })
    }

    /// The text of the file that these definitions are written in. It stays lexed while this is held.
    fn text(&self, defs: &[DefId]) -> Option<Arc<Text>> {
        defs.iter().find_map(|&id| match &self.emitter.world.def(id).source.as_ref()?.code {
            Code::File(file) => Some(file.text()),
            Code::Tokens(_) => None,
        })
    }

    fn definition(&mut self, id: DefId) -> entries::Found {
        let (mut found, uses_frameworks) = (entries::Found::default(), self.uses_frameworks);
        self.emitter.definition(id, None, &mut |emitter, walked, owner| {
            if emitter.wants(Layer::Entries) {
                entries::emit_test(emitter, walked, owner.id);
                uses_frameworks.then(|| entries::collect(emitter, walked, owner.id, &mut found));
            }
            emit_flow(emitter, walked, owner);
        });
        found
    }

    fn rules(&mut self, searched: &rules::Macro) {
        let world = self.emitter.world;
        let calls = Vec::from_iter(searched.calls.iter().filter_map(|(call, _)| world.find(*call)));
        for &call in &calls {
            self.emitter.types.resolver.note(call.unit, Question::File(world.file_of(world.def(call))));
        }
        if let Some(id) = world.find(searched.def) {
            self.emitter.unused_rules(id, |rule| searched.used_rules.contains(&rule), &calls, &mut emit_flow);
        }
    }

    /// Only the body that it stands in can use an import or a macro in a block, so those need not wait.
    fn finish_blocks(&mut self, used_imports: &[DefId]) {
        let (world, out) = (self.emitter.world, &mut self.emitter.out);
        let is_in_block = |id: DefId| world.info(id.unit).within.is_some();
        for (id, import) in out.imports.iter().filter(|(id, _)| is_in_block(*id)) {
            if used_imports.binary_search(id).is_err() {
                out.facts.add(Node::patch(Label::IMPORT, *import).and(key::IS_USED, false));
            }
        }
        let used = distinct(std::mem::take(&mut out.used_rules));
        for id in Vec::from_iter(out.macros.iter().copied().filter(|&id| is_in_block(id))) {
            self.emitter.unused_rules(
                id,
                |rule| used.binary_search(&(id, rule)).is_ok(),
                &[],
                &mut emit_flow,
            );
        }
        self.emitter.out.used_rules = used;
    }
}

fn emit_flow(emitter: &mut Emitter<'_>, walked: &Walked<'_>, owner: &mut Owner) {
    if emitter.wants(Layer::Flow) {
        flow::emit(emitter, walked, owner);
    }
}

fn distinct<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort();
    values.dedup();
    values.shrink_to_fit();
    values
}
