//! Macro calls that stand where items do.

use std::ops::Range;
use std::sync::Arc;

use super::modules::Folders;
use super::{Collector, Context};
use crate::macros::{self, Failure};
use crate::model::{DefId, DefKind, Gap, Origin, Unit, files};
use crate::resolve::Resolver;
use crate::syntax::decl::{self, Decl};
use crate::syntax::{Place, Token, Tokens, cfg};

pub(super) struct Call {
    def: u32,
    tokens: Arc<[Token]>,
    input: Range<usize>,
    place: Place,
    at: Context,
}

impl Collector<'_> {
    /// Tries the deferred calls until no more of their macros can be found.
    pub(super) fn finish(mut self) -> Unit {
        loop {
            let mut has_progress = false;
            for call in std::mem::take(&mut self.deferred) {
                (self.macros, self.budget) = (self.unit.defs[call.def as usize].macros, macros::BUDGET);
                match self.try_call(&call) {
                    true => has_progress = true,
                    false => self.deferred.push(call),
                }
            }
            if !has_progress {
                break;
            }
        }
        for call in std::mem::take(&mut self.deferred) {
            self.give_up(&call, "unexpanded_macro", "its definition was not found");
        }
        self.unit.defs.shrink_to_fit();
        self.unit
    }

    pub(super) fn invocation(&mut self, tokens: &Arc<[Token]>, decl: &Decl, at: &Context) {
        let Some(open) = decl.extent.body else { return };
        if at.depth == 0 {
            self.budget = macros::BUDGET;
        }
        let def = self.add(tokens, decl, at);
        let at = Context { cfg: at.cfg.and(&decl.attrs.cfg), depth: at.depth + 1, ..at.clone() };
        let (input, place) = (open + 1..tokens.after(open) - 1, tokens[decl.extent.name].place);
        let call = Call { def, tokens: Arc::clone(tokens), input, place, at };
        if !self.try_call(&call) {
            self.deferred.push(call);
        }
    }

    /// False if its macro is not known yet.
    fn try_call(&mut self, call: &Call) -> bool {
        let def = &self.unit.defs[call.def as usize];
        let (signature, input) = (Arc::clone(def.signature.shared()), &call.tokens[call.input.clone()]);
        let (id, path) = (DefId { unit: self.id, index: call.def }, &signature.paths[0]);
        let mut resolver = Resolver::while_building(self.world, self.id, &self.unit);
        let found = resolver.macro_call(id.sibling(def.module), id, path, call.place).first().copied();
        let rules = found.map(|found| (found, Arc::clone(resolver.def(found).signature.shared())));
        let lookups = resolver.take().lookups;
        self.unit.lookups.extend(lookups);
        let is_own = found.is_some_and(|found| self.world.is_member(found));
        let home = found.map_or("", |found| &self.world.info(found.unit).name);
        let inner = |expansion| Context { expansion, written_in: None, ..call.at.clone() };

        if call.at.depth > macros::MAX_DEPTH || self.budget == 0 {
            self.runaway(call);
        } else if let Some(branches) =
            matches!(path.name(), "cfg_if" | "cfg_select").then(|| cfg::branches(input)).flatten()
        {
            for (cfg, code) in branches {
                let code = call.input.start + code.start..call.input.start + code.end;
                let decls = decl::items(&call.tokens, code, self.detail());
                if self.info.origin == Origin::Member || !cfg.is_test {
                    self.decls(
                        &call.tokens,
                        &decls,
                        &Context { cfg: self.both(&call.at.cfg, &cfg), ..call.at.clone() },
                    );
                }
            }
        } else if let Some(output) = macros::well_known(home, path.name(), input).filter(|_| !is_own) {
            let expansion = found.map_or(0, |found| self.world.stamp(found, call.place).expansion);
            let start = self.unit.defs.len();
            self.output(output, call, &inner(expansion));
            if macros::DIESEL_CRATES.contains(&home) {
                self.hide_impls(start);
            }
        } else if !is_own && path.name() == "include" {
            self.include(call);
        } else if !is_own && matches!(path.name(), "compile_error" | "global_asm") {
        } else if let Some((found, signature)) = rules {
            let stamp = self.world.stamp(found, call.place);
            match macros::expand(&signature.rules, input, &stamp, &mut self.budget) {
                Ok((output, rule)) => {
                    self.unit.used_rules.extend(is_own.then_some((found, rule)));
                    self.output(output, call, &inner(stamp.expansion));
                }
                Err(Failure::TooLarge) => self.runaway(call),
                Err(_) if signature.rules.is_empty() => {
                    self.give_up(call, "unexpanded_macro", "it is procedural")
                }
                Err(_) => self.give_up(call, "unexpanded_macro", "none of its rules fits"),
            }
        } else {
            return false;
        }
        true
    }

    fn output(&mut self, output: Vec<Token>, call: &Call, at: &Context) {
        let tokens: Arc<[Token]> = output.into();
        let decls = decl::items(&tokens, 0..tokens.len(), self.detail());
        match decls.errors.first().filter(|_| self.info.origin == Origin::Member) {
            Some(error) => self.give_up(
                call,
                "unexpanded_macro",
                &format!("its output does not parse ({})", error.message),
            ),
            None => self.decls(&tokens, &decls, at),
        }
    }

    /// The impls from the definition `start` on only serve inference, and are to be no items.
    fn hide_impls(&mut self, start: usize) {
        let defs = &mut self.unit.defs;
        for at in start..defs.len() {
            if defs[at].kind == DefKind::Impl || defs[defs[at].parent as usize].kind == DefKind::Impl {
                *defs[at].source = None;
            }
        }
    }

    fn include(&mut self, call: &Call) {
        let folder = self.info.package.map(|package| self.world.packages[package].folder());
        let Some(path) = files::included(&call.tokens[call.input.clone()], &call.at.file, folder) else {
            return self.give_up(call, "generated_file", "its file is made by the build");
        };
        match self.load(&path) {
            Ok(file) => self.file(
                &file,
                &file.text(),
                Context { folders: Folders::beside(&path), depth: 0, ..call.at.clone() },
            ),
            Err(cause) => {
                let message = format!("cannot include {}: {cause}", self.world.files.sources.relative(&path));
                self.gap(Gap::new("missing_file", message, call.place, false), &call.at);
            }
        }
    }

    /// Spends the budget, so that the calls around this one stop too.
    fn runaway(&mut self, call: &Call) {
        self.budget = 0;
        let is_known =
            self.unit.gaps.last().is_some_and(|gap| gap.kind == "limit" && gap.place.line == call.place.line);
        if !is_known {
            self.give_up(call, "limit", "it recurses too deeply or grows too large");
        }
    }

    fn give_up(&mut self, call: &Call, kind: &'static str, reason: &str) {
        let def = &mut self.unit.defs[call.def as usize];
        def.source.iter_mut().for_each(|source| source.is_opaque = true);
        let message = format!("`{}!` is not expanded: {reason}", def.name);
        let written = def.source.as_ref().map_or(&[][..], |it| &call.tokens[it.extent.name..it.extent.end]);
        let mut gap = Gap::new(kind, message, call.place, false).over(written);
        // The walk of the call adds the words that it makes no facts of.
        if kind != "limit" {
            gap.region.names.clear();
        }
        self.gap(gap, &call.at);
    }
}
