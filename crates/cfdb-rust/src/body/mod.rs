//! Walks one item's signature and body, resolving names and inferring types in the same pass.
//!
//! Everything found is given by a position in [`Body::tokens`]: the item's own tokens, followed by
//! the output of each macro that was expanded. [`position`] leads there from any span in its trees.

mod attributes;
mod block;
mod call;
mod expr;
mod format;
mod implicit;
mod ledger;
mod macros;
pub(crate) mod operations;
mod operator;
mod path;
mod pattern;
mod scan;
mod signature;
pub(crate) mod tree;
mod unbound;

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(crate) use self::block::attributed_end;
pub(crate) use self::call::call_position;
use self::implicit::ImplicitCall;
use self::unbound::UnboundReference;
use crate::infer::Infer;
use crate::model::files::UsedFile;
use crate::model::{DefId, DefKind, Gap, UnitId, World};
use crate::resolve::Sought;
pub(crate) use crate::syntax::bridge::position;
use crate::syntax::signature::Lower;
use crate::syntax::{Name, Place, Region, Token, Tokens, attrs, bridge};
use crate::types::{Ty, Types};

/// Macros can stack trees on trees, so the walk has a limit of its own.
const MAX_DEPTH: usize = 2 * bridge::MAX_DEPTH;

#[derive(Default)]
pub(crate) struct Body {
    pub tokens: Vec<Token>,
    pub sites: Vec<Site>,
    pub implicit: Vec<ImplicitCall>,
    pub references: Vec<Reference>,
    pub unbound: Vec<UnboundReference>,
    /// Its variables, generic parameters, lifetimes and labels, and the words that mean something only to a macro.
    pub own_names: BTreeSet<Name>,
    pub literals: Vec<usize>,
    /// From each use of a local to the name that binds it.
    pub locals: FxHashMap<usize, usize>,
    pub gaps: Vec<Gap>,
    /// The blocks that have items, outermost first.
    pub blocks: Vec<UnitId>,
    /// The rules of workspace macros that were expanded.
    pub used_rules: Vec<(DefId, usize)>,
    /// The files that `include!` made part of it.
    pub included: Vec<UsedFile>,
    /// The files that were read for it, or looked for.
    pub inputs: Vec<String>,
    pub syntax: Syntax,
    /// Empty unless [`Types::notes_operations`] is set.
    pub operations: operations::Operations,
}

/// The trees that were walked.
#[derive(Default)]
pub(crate) struct Syntax {
    /// The pattern of each parameter; none for `self` or a parameter without a name.
    pub params: Vec<Option<syn::Pat>>,
    /// A function's block, or a constant's value.
    pub root: Option<Rc<syn::Expr>>,
    /// What was walked in place of a macro call, by the position of the macro's name.
    pub macros: FxHashMap<usize, MacroBody>,
}

pub(crate) struct MacroBody {
    pub statements: Rc<[syn::Stmt]>,
    /// They are its output. Otherwise they are its arguments, and the names that its format string captures.
    pub is_expansion: bool,
}

pub(crate) struct Site {
    /// The callee's name.
    pub at: usize,
    pub kind: &'static str,
    pub name: Name,
    pub path: String,
    /// One for each `cfg` alternative.
    pub callees: Vec<DefId>,
    /// Its callee is an outside trait's method, and its types rule out the workspace's impls.
    pub is_settled: bool,
    /// A path into the standard library that the index does not have.
    pub unindexed: Option<String>,
    pub is_indirect: bool,
    /// What a path that leads nowhere would stand for.
    pub sought: Option<Sought>,
    /// It calls a field of something whose type is not known.
    pub has_unknown_owner: bool,
    /// How many of its arguments are under a `cfg`.
    pub conditional_arguments: usize,
    /// Its arguments were not read as a list, or a macro may repeat them, so their number is not known.
    pub is_uncounted: bool,
    pub receiver: Ty,
    pub arguments: Vec<Argument>,
    /// The call whose result is the receiver.
    pub chained_on: Option<usize>,
    /// The arguments of the callee's trait, and the scope from which to look for its impl.
    dispatch: Option<(Vec<Ty>, DefId)>,
}

pub(crate) struct Argument {
    pub tokens: Range<usize>,
    pub kind: &'static str,
    /// The literal, or the last segment of the path, that it is.
    pub subject: Option<usize>,
}

pub(crate) struct Reference {
    pub at: usize,
    pub access: Access,
    /// One for each `cfg` alternative.
    pub targets: Vec<DefId>,
    /// It names the field at this position in the target.
    pub field: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Type,
    Read,
    Write,
}

/// Walks a workspace definition.
pub(crate) fn walk(types: &mut Types<'_>, id: DefId) -> Body {
    let mut walker = Walker::new(types, id);
    walker.signature();
    walker.value();
    walker.finish()
}

/// Searches the rules of a macro that nothing invokes, so that they cannot hide a call.
pub(crate) fn walk_unused_rules(types: &mut Types<'_>, id: DefId, is_used: impl Fn(usize) -> bool) -> Body {
    let mut walker = Walker::new(types, id);
    walker.is_sketch = true;
    walker.ledger.items.push(0..walker.body.tokens.len());
    let stamp = walker.world.stamp(id, Place::default());
    let sketches = crate::macros::sketches(&walker.world.def(id).signature.rules, &stamp);
    for (_, sketch) in sketches.into_iter().enumerate().filter(|(rule, _)| !is_used(*rule)) {
        let range = walker.append(sketch);
        walker.scan(range);
    }
    walker.finish()
}

struct Walker<'a, 'w> {
    world: &'w World<'w>,
    infer: Infer<'a, 'w>,
    body: Body,
    scope: Vec<Local>,
    /// What `return` returns from, innermost last.
    results: Vec<Ty>,
    breakables: Vec<block::Breakable>,
    depth: usize,
    macro_depth: usize,
    budget: usize,
    /// It is in tokens that only look like Rust.
    is_scanning: bool,
    /// It is in a macro's rule, with placeholders for the variables.
    is_sketch: bool,
    is_in_attribute: bool,
    pending: Vec<implicit::Pending>,
    ledger: ledger::Ledger,
}

struct Local {
    name: Name,
    /// A macro's own locals are not seen by the code that it is given, nor the other way round.
    expansion: u32,
    at: usize,
    ty: Ty,
}

impl<'a, 'w> Walker<'a, 'w> {
    fn new(types: &'a mut Types<'w>, id: DefId) -> Self {
        let world = types.world;
        let mut walker = Self {
            world,
            infer: Infer::new(types, id),
            body: Body::default(),
            scope: Vec::new(),
            results: Vec::new(),
            breakables: Vec::new(),
            depth: 0,
            macro_depth: 0,
            budget: 0,
            is_scanning: false,
            is_sketch: false,
            is_in_attribute: false,
            pending: Vec::new(),
            ledger: ledger::Ledger::default(),
        };
        let def = world.def(id);
        if let Some(source) = &*def.source {
            // The items of an impl or a trait are walked by themselves.
            let is_container = matches!(def.kind, DefKind::Impl | DefKind::Trait | DefKind::Module);
            let end = source.extent.body.filter(|_| is_container).unwrap_or(source.extent.end);
            walker.append(source.tokens()[source.extent.start..end].to_vec());
        }
        walker
    }

    /// Walks a function's block, or a constant's value.
    fn value(&mut self) {
        let id = self.infer.env.owner;
        let def = self.world.def(id);
        let Some((extent, start)) = def.source.as_ref().and_then(|it| Some((&it.extent, it.extent.body?)))
        else {
            return;
        };
        let range = start - extent.start..extent.end - extent.start;
        let range = match def.kind {
            DefKind::Fn => range,
            DefKind::Const | DefKind::Static => range.start..range.end - 1,
            _ => return,
        };
        let env = self.infer.env;
        let declared =
            def.signature.output.as_ref().map(|ty| self.infer.types.lower(env, ty)).unwrap_or_default();
        let identity = self.infer.types.identity(id);
        let result = self.infer.instantiate_input(&declared, &identity);
        self.results.push(result.clone());
        match bridge::parse::<syn::Expr>(&self.body.tokens, range.clone()) {
            Ok(root) => {
                let root = Rc::new(root);
                self.coerced(&root, &result);
                self.body.syntax.root = Some(root);
            }
            Err(error) => {
                self.body
                    .gaps
                    .push(Gap::syntax(&error, def.cfg.is_test).over(&self.body.tokens[range.clone()]));
                self.ledger.items.push(range.clone());
                if !error.is_limit {
                    self.scan(range);
                }
            }
        }
    }

    fn finish(mut self) -> Body {
        self.other_attributes();
        self.infer.solve();
        self.bind_implicit_calls();
        self.finish_operations();
        let mut sites = std::mem::take(&mut self.body.sites);
        for site in &mut sites {
            site.receiver = self.infer.deep(&site.receiver);
            if let (Some((args, module)), [callee]) = (site.dispatch.take(), &*site.callees) {
                self.infer.env.module = module;
                let callee = *callee;
                site.callees = self.implementations(callee, &args);
                site.is_settled =
                    site.kind != "fn_ptr" && site.callees == [callee] && self.infer.is_settled(callee, &args);
            }
        }
        self.body.sites = sites;
        self.account();
        self.body
    }

    /// The workspace's own implementations of a trait's item, where the impl is known; else the item itself.
    fn implementations(&mut self, item: DefId, args: &[Ty]) -> Vec<DefId> {
        let impls = self.infer.impls_for(self.world.parent(item), args);
        let name = &self.world.def(item).name;
        let own =
            impls.into_iter().filter(|&id| self.world.is_member(id)).flat_map(|id| self.world.children(id));
        let own: Vec<DefId> = own
            .filter(|(_, def)| def.name == *name && def.kind != DefKind::Alias)
            .map(|(id, _)| id)
            .collect();
        if own.is_empty() { vec![item] } else { own }
    }

    /// Adds tokens to the table, and marks the statements among them that only tests compile.
    fn append(&mut self, mut added: Vec<Token>) -> Range<usize> {
        for at in 0..added.len() {
            if added[at].is("#") && added.word(at + 2) == "cfg" && !added[at].place.is_test {
                let (mut read, start) = (attrs::Attrs::default(), attrs::outer_end(&added, at));
                read.read(&added, at..start);
                let end = if read.cfg.is_test { block::attributed_end(&added, start) } else { at };
                added[at..end].iter_mut().for_each(|token| token.place.is_test = true);
            }
        }
        let start = self.body.tokens.len();
        if start == 0 {
            self.body.tokens = added;
        } else {
            self.body.tokens.append(&mut added);
        }
        start..self.body.tokens.len()
    }

    fn lower(&self) -> Lower<'_> {
        Lower(&self.body.tokens)
    }

    fn place(&self, at: usize) -> Place {
        self.body.tokens.get(at).map(|token| token.place).unwrap_or_default()
    }

    fn name(&self, ident: &syn::Ident) -> (Name, usize) {
        let at = position(ident.span());
        (self.body.tokens.get(at).map(|token| token.text.clone()).unwrap_or_default(), at)
    }

    fn gap(&mut self, kind: &'static str, message: String, at: usize) {
        let place = self.place(at);
        let is_repeated =
            self.body.gaps.last().is_some_and(|last| last.kind == kind && last.place.line == place.line);
        if !self.is_sketch && !is_repeated {
            let is_test = self.world.def(self.infer.env.owner).cfg.is_test;
            let gap = Gap::new(kind, message, place, is_test);
            // What a limit cuts off can be anywhere in the item, or in the macros that it names.
            let own = self.world.def(self.infer.env.owner).source.as_ref().filter(|_| kind == "limit");
            let names = own.map(|source| Region::of_tokens(&source.own(), place).names).unwrap_or_default();
            let end_line = self.place(self.body.tokens.after(at + 2) - 1).line;
            let is_call = self.body.tokens.word(at + 1) == "!";
            let region = Region { line: 0, end_line: if is_call { end_line } else { 0 }, names };
            self.body.gaps.push(Gap { region, ..gap });
        }
    }

    /// Runs `work` one level down, unless that is too deep.
    fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            let name = self
                .world
                .def(self.infer.env.owner)
                .source
                .as_ref()
                .map_or(0, |it| it.extent.name - it.extent.start);
            self.gap(
                "limit",
                format!("with its macros expanded, this nests more than {MAX_DEPTH} levels deep"),
                name,
            );
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn bind(&mut self, at: usize, ty: Ty) {
        if let Some(token) = self.body.tokens.get(at) {
            self.ledger.bindings.push(at);
            self.scope.push(Local { name: token.text.clone(), expansion: token.place.expansion, at, ty });
        }
    }

    /// The type of the local that the name at `at` means, if it means one.
    fn local(&mut self, name: &str, at: usize) -> Option<Ty> {
        let expansion = self.place(at).expansion;
        let named = || self.scope.iter().rev().filter(|local| local.name == name);
        // A macro that is defined in this body sees the locals that were in scope there.
        let is_defined_here = || {
            self.world.expanded_macro(expansion).is_some_and(|def| self.world.info(def.unit).within.is_some())
        };
        let local = named()
            .find(|local| local.expansion == expansion)
            .or_else(|| named().find(|_| is_defined_here()))?;
        self.body.locals.insert(at, local.at);
        Some(local.ty.clone())
    }

    fn refer(&mut self, at: usize, access: Access, targets: Vec<DefId>, field: Option<usize>) {
        if at < self.body.tokens.len() && !targets.is_empty() {
            self.body.references.push(Reference { at, access, targets, field });
        }
    }
}

impl Site {
    fn new(at: usize, kind: &'static str, name: Name, path: String) -> Self {
        Self {
            at,
            kind,
            name,
            path,
            callees: Vec::new(),
            is_settled: false,
            unindexed: None,
            is_indirect: false,
            sought: None,
            has_unknown_owner: false,
            conditional_arguments: 0,
            is_uncounted: false,
            receiver: Ty::Unknown,
            arguments: Vec::new(),
            chained_on: None,
            dispatch: None,
        }
    }
}
