//! Chooses the passes over a file.
//!
//! Each tree gets one. A name may mean something else where a declaration that it met is, or is not, compiled, and in
//! each other project that compiles the file. *Further* passes walk the members concerned again, and add what they bind.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfdb_core::schema::GapKind;
use cfdb_core::{Facts, Layer};
use cfdb_extract::Lines;
use cfdb_extract::body::Body;
use cfdb_extract::driver::FileId;
use cfdb_extract::writer::Writer;
use rustc_hash::FxHashSet;

use super::merge::Merged;
use super::{Binder, Host, Input, Output, Place, QUIET_STEPS, Unnamed, file};
use crate::frameworks::Tables;
use crate::outline::member;
use crate::project::{Reads, Workspace, folder_of, top_level_id};
use crate::syntax::{Condition, Fault, Guard, Node, Symbols};

const MAX_FURTHER_PASSES: usize = 64;

pub(super) struct Pass {
    tree: usize,
    pub symbols: Symbols,
    pub project: usize,
    /// The offsets of the members that it walks, if not all.
    members: Option<BTreeSet<usize>>,
    pub is_further: bool,
}

/// The conditional declarations that a pass has met.
#[derive(Default)]
pub(super) struct Wishes<'a> {
    /// The offsets of the member and of the name that are being bound.
    pub member: usize,
    pub at: usize,
    /// Every meeting, so that a cached look-up can repeat its own.
    pub log: Vec<&'a Guard>,
    found: Vec<Wish>,
    seen: FxHashSet<WishKey>,
}

/// In a member, code that stands under one condition has met a declaration under another.
struct Wish {
    member: usize,
    site: Guard,
    met: Arc<Condition>,
}

/// A wish with the addresses of its conditions.
type WishKey = (usize, Option<*const Condition>, *const Condition);

/// `finds_tables` fills [`Output::tables`].
pub(crate) fn bind(
    workspace: &Workspace<'_>,
    reads: &Reads,
    file: FileId,
    layers: &BTreeSet<Layer>,
    finds_tables: bool,
) -> (Facts, Output) {
    let file = &workspace.files[file.index()];
    let source = &file.source();
    let nodes = source.trees.iter().flat_map(|tree| tree.root().descendants());
    let functions = nodes.filter(|node| node.is("local_function_statement")).filter_map(member);
    let functions = &BTreeMap::from_iter(functions.map(|function| (*function.at, function)));
    let input = Input { workspace, reads, file, source, lines: &Lines::new(&source.text), functions };
    let further_layers =
        layers.iter().copied().filter(|it| matches!(it, Layer::Base | Layer::References)).collect();

    // The projects in one folder are taken for configurations of one.
    let folder = |project: usize| folder_of(&workspace.projects[project].path);
    let others = file.projects[1..].iter().filter(|&&other| folder(other) != folder(file.projects[0]));
    let mut passes = Vec::new();
    for &project in file.projects[..1].iter().chain(others) {
        passes.extend(source.trees.iter().enumerate().map(|(tree, parsed)| Pass {
            tree,
            symbols: parsed.symbols.clone(),
            project,
            members: None,
            is_further: project != file.projects[0],
        }));
    }
    let (limit, mut faults) = (passes.len() + MAX_FURTHER_PASSES, source.faults.clone());
    let mut state =
        (Output { tables: finds_tables.then(Tables::default), ..Output::default() }, Unnamed::default());
    let (mut merged, mut granted, mut done) = (Merged::default(), FxHashSet::default(), 0);
    while let Some(pass) = passes.get(done) {
        let (facts, wishes) =
            run(input, pass, if pass.is_further { &further_layers } else { layers }, &mut state);
        merged.add(facts);
        let (tree, project, symbols, pending) = (pass.tree, pass.project, pass.symbols.clone(), done + 1);
        for wish in wishes.into_iter().filter(|wish| granted.insert((tree, project, wish.key()))) {
            let other = if symbols.holds(&wish.met) { Condition::negated(&wish.met) } else { wish.met };
            let goal = Condition::within(&wish.site, other);
            let mut open = passes[pending..]
                .iter_mut()
                .filter(|it| (it.tree, it.project) == (tree, project) && it.members.is_some());
            let mut fresh = Symbols::default();
            if let Some(members) = open.find_map(|it| it.symbols.satisfy(&goal).then_some(&mut it.members)) {
                members.get_or_insert_default().insert(wish.member);
            } else if fresh.satisfy(&goal) {
                if passes.len() < limit {
                    passes.push(Pass {
                        tree,
                        symbols: fresh,
                        project,
                        members: Some([wish.member].into()),
                        is_further: true,
                    });
                } else if faults.len() == source.faults.len() {
                    let message = "the file's names have too many meanings in other configurations";
                    faults.push(Fault { span: 0..source.text.len(), message, kind: GapKind::Limit });
                }
            }
        }
        done += 1;
        if let Some(next) = passes.get_mut(done) {
            next.symbols.complete_from(&source.trees[next.tree].symbols);
        }
    }
    let (mut facts, (mut output, _)) = (merged.facts, state);
    file::add_comments(input, &mut facts);
    output.gaps = file::gaps(input, &faults);
    (facts, output)
}

fn run<'a>(
    input: Input<'a>,
    pass: &'a Pass,
    layers: &'a BTreeSet<Layer>,
    state: &mut (Output, Unnamed),
) -> (Facts, Vec<Wish>) {
    let (output, unnamed) = std::mem::take(state);
    let host = Host {
        id: top_level_id(&input.file.path),
        qname: file::top_level_qname(input.file).into(),
        is_exported: true,
    };
    let mut binder = Binder {
        input,
        pass,
        out: Writer::new(input.workspace.source_file(input.file)),
        body: Body::new(layers, host.id, &host.qname, input.file.is_test),
        output,
        unnamed,
        types: Default::default(),
        wishes: Wishes::default(),
        host,
        place: Place::at_top(&input.file.outline, Some(pass.project)),
        locals: Vec::new(),
        returns: Default::default(),
        tested: Default::default(),
        is_quiet: false,
        quiet_steps: QUIET_STEPS,
        depth: 0,
    };
    binder.file(input.source.trees[pass.tree].root());
    let Binder { body, mut out, output, unnamed, wishes, .. } = binder;
    body.write(&mut out, input.lines, &|span| input.source.render(span));
    *state = (output, unnamed);
    (out.finish(), wishes.found)
}

impl Wish {
    fn key(&self) -> WishKey {
        (self.member, self.site.as_ref().map(Arc::as_ptr), Arc::as_ptr(&self.met))
    }
}

impl<'a> Binder<'a> {
    /// Whether a declaration is compiled in this pass. If that depends on the configuration, another pass is wished for.
    pub(super) fn is_compiled(&mut self, guard: &'a Guard) -> bool {
        let Some(met) = guard else { return true };
        let site = self.input.source.guard_at(self.wishes.at).clone();
        let wish = Wish { member: self.wishes.member, site, met: Arc::clone(met) };
        self.wishes.log.push(guard);
        if self.wishes.seen.insert(wish.key()) {
            self.wishes.found.push(wish);
        }
        self.pass.symbols.holds(met)
    }

    /// Starts a member, unless the pass leaves it out.
    pub(super) fn starts_member(&mut self, node: Node<'_>) -> bool {
        (self.wishes.member, self.wishes.at, self.quiet_steps) = (node.start(), node.start(), QUIET_STEPS);
        self.pass.members.as_ref().is_none_or(|members| members.contains(&node.start()))
    }
}
