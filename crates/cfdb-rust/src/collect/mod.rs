//! Builds a unit: follows the module tree, and expands the macros that stand where items do.

mod derive;
mod invocations;
mod modules;
mod written;

use std::io;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use self::invocations::Call;
use self::modules::Folders;
pub(crate) use self::modules::prefetch;
use crate::cargo::TargetKind;
use crate::model::files::{ModuleFile, SourceFile, Text};
use crate::model::{
    Code, Def, DefId, DefKind, Gap, Header, LazySignature, Origin, Source, Unit, UnitId, UnitInfo,
    Visibility, World, std_index,
};
use crate::syntax::attrs::{self, Attrs};
use crate::syntax::cfg::Cfg;
use crate::syntax::decl::{self, Decl, Decls, Detail};
use crate::syntax::signature::Path;
use crate::syntax::split::Extent;
use crate::syntax::{Place, Token, Tokens};

const MAX_FILE_DEPTH: usize = 64;
/// Files that name each other twice over would otherwise make a tree of any size.
const MAX_FILES: usize = 50_000;

pub(crate) fn target(world: &World<'_>, info: &UnitInfo) -> Unit {
    let is_test = matches!(info.kind, TargetKind::Test | TargetKind::Bench);
    let cfg = if is_test { Cfg::test_only() } else { Cfg::default() };
    let mut collector = Collector::new(
        world,
        info.host,
        Def { cfg: cfg.clone(), ..Def::new(DefKind::Module, info.name.clone()) },
    );
    let at = Context { cfg, folders: Folders::beside(&info.root), ..Context::default() };
    match collector.load(&info.root) {
        Ok(file) => {
            collector.unit.defs[0].source =
                collector.source(&Arc::default(), &Extent::default(), None, &at).into();
            collector.module_file(&file, at);
        }
        Err(cause) => {
            let message = format!("cannot read {}: {cause}", world.files.sources.relative(&info.root));
            collector.gap(Gap::new("missing_file", message, Place::default(), false), &at);
        }
    }
    collector.finish()
}

/// Makes a unit of the items in a block, which stands in `scope` within the body of `owner`.
pub(crate) fn block(
    world: &World<'_>,
    scope: DefId,
    owner: DefId,
    tokens: &Arc<[Token]>,
    decls: &Decls,
) -> DefId {
    world.add_block(scope, owner, |id| block_unit(world, id, world.def(owner), tokens, decls))
}

fn block_unit(world: &World<'_>, id: UnitId, owner: &Def, tokens: &Arc<[Token]>, decls: &Decls) -> Unit {
    let root = Def { cfg: owner.cfg.clone(), ..Def::new(DefKind::Block, owner.name.clone()) };
    let mut collector = Collector::new(world, id, root);
    let file = world
        .files
        .sources
        .root()
        .join(&**world.files.path(tokens.first().map_or(0, |first| first.place.file)));
    let expansion = owner.source.as_ref().map_or(0, |source| source.expansion);
    let at = Context {
        cfg: owner.cfg.clone(),
        folders: Folders::beside(&file),
        file,
        expansion,
        ..Context::default()
    };
    collector.decls(tokens, decls, &at);
    collector.finish()
}

struct Collector<'w> {
    world: &'w World<'w>,
    id: UnitId,
    info: &'w UnitInfo,
    unit: Unit,
    /// The latest `macro_rules!` in textual scope.
    macros: u32,
    /// Macro calls whose macro has not been found yet.
    deferred: Vec<Call>,
    budget: usize,
    file_count: usize,
}

/// What surrounds a run of items.
#[derive(Clone, Default)]
struct Context {
    module: u32,
    /// The module, impl or trait that takes them.
    parent: u32,
    cfg: Cfg,
    folders: Folders,
    file: Utf8PathBuf,
    /// That file, if the items stand in its own text.
    written_in: Option<Arc<SourceFile>>,
    /// The files that lead here.
    above: Vec<String>,
    expansion: u32,
    depth: usize,
}

impl<'w> Collector<'w> {
    fn new(world: &'w World<'w>, id: UnitId, root: Def) -> Self {
        let unit = Unit { defs: vec![root], ..Unit::default() };
        Self {
            world,
            id,
            info: world.info(id),
            unit,
            macros: 0,
            deferred: Vec::new(),
            budget: 0,
            file_count: 0,
        }
    }

    fn load(&mut self, path: &Utf8Path) -> io::Result<Arc<SourceFile>> {
        let (files, is_local) =
            (&self.world.files, matches!(self.info.origin, Origin::Member | Origin::Local));
        self.unit.inputs.extend(is_local.then(|| files.sources.relative(path)));
        files.load(path, self.info)
    }

    /// Returns whether the file starts with `#![macro_use]`.
    fn module_file(&mut self, file: &Arc<SourceFile>, mut at: Context) -> bool {
        let (mut inner, text) = (Attrs::default(), file.text());
        let attributes = 0..attrs::inner_end(&text.tokens, 0);
        inner.read(&text.tokens, attributes.clone());
        at.cfg = self.both(&at.cfg, &inner.cfg);
        let module = &mut self.unit.defs[at.module as usize];
        module.cfg = at.cfg.clone();
        module.is_hidden |= inner.is_hidden;
        module.deprecation = module.deprecation.take().or(inner.deprecation.map(Into::into));
        if let Some(source) = &mut *module.source {
            source.file =
                Some(ModuleFile { number: file.number, attributes: text.tokens[attributes].into() });
        }
        self.file(file, &text, at);
        inner.is_macro_use
    }

    fn file(&mut self, file: &Arc<SourceFile>, text: &Text, mut at: Context) {
        let key = self.world.files.sources.relative(&file.path);
        self.file_count += 1;
        if at.above.contains(&key) || at.above.len() > MAX_FILE_DEPTH || self.file_count > MAX_FILES {
            let gap = Gap::new(
                "limit",
                format!("{key} includes itself as a module"),
                Place::start_of(file.number),
                false,
            );
            // The modules that it declares are unread too, unless they were reached before.
            return self.gap(if at.above.contains(&key) { gap.over(&text.tokens) } else { gap }, &at);
        }
        at.above.push(key);
        at.file.clone_from(&file.path);
        at.written_in = Some(Arc::clone(file));
        if self.info.origin == Origin::Member {
            self.unit.files.push(self.world.files.used(file, text, at.cfg.is_test));
        }
        if let Some((kind, fault)) = &text.fault {
            self.gap(Gap { kind, ..Gap::syntax(fault, false) }, &at);
        }
        self.decls(&text.tokens, text.decls(), &at);
    }

    fn decls(&mut self, tokens: &Arc<[Token]>, decls: &Decls, at: &Context) {
        for error in &decls.errors {
            self.gap(Gap::syntax(error, false), at);
        }
        self.list(tokens, &decls.decls, at);
    }

    fn list(&mut self, tokens: &Arc<[Token]>, decls: &[Decl], at: &Context) {
        // A macro may be imported below its call, and must not be mistaken for one of the prelude.
        let is_import =
            |decl: &&Decl| matches!(decl.kind, DefKind::Import | DefKind::Glob | DefKind::ExternCrate);
        let imports: Vec<u32> =
            decls.iter().filter(is_import).map(|decl| self.add(tokens, decl, at)).collect();
        let mut imports = imports.into_iter();
        for decl in decls {
            match decl.kind {
                _ if is_import(&decl) => {
                    let index = imports.next().unwrap_or_default();
                    self.unit.defs[index as usize].macros = self.macros;
                    self.unit.macro_crates.extend(decl.attrs.is_macro_use.then_some(index));
                }
                DefKind::Module => self.module(tokens, decl, at),
                DefKind::Invocation => self.invocation(tokens, decl, at),
                DefKind::ExternBlock => {
                    for meta in attrs::active(tokens, decl.extent.start..decl.extent.head) {
                        self.gap(Gap::attribute(&meta, false), at);
                    }
                    self.list(
                        tokens,
                        &decl.children,
                        &Context { cfg: at.cfg.and(&decl.attrs.cfg), ..at.clone() },
                    );
                }
                _ => self.item(tokens, decl, at),
            }
        }
    }

    fn item(&mut self, tokens: &Arc<[Token]>, decl: &Decl, at: &Context) {
        let index = self.add(tokens, decl, at);
        let cfg = self.unit.defs[index as usize].cfg.clone();
        if !decl.children.is_empty() {
            self.list(tokens, &decl.children, &Context { parent: index, cfg: cfg.clone(), ..at.clone() });
        }
        if decl.kind == DefKind::Const && decl.name == "_" {
            self.hoist(tokens, index, &decl.extent, &Context { cfg: cfg.clone(), ..at.clone() });
        }
        if let Some(name) = &decl.attrs.proc_macro {
            let name = if name.is_empty() { decl.name.clone() } else { name.into() };
            let def = Def {
                kind: DefKind::Macro,
                name,
                signature: LazySignature::default(),
                source: None.into(),
                ..self.unit.defs[index as usize].clone()
            };
            self.push(def);
        }
        for (condition, path) in decl.attrs.derives.iter().filter(|(_, path)| !path.is_empty()) {
            let extent = Extent {
                start: path.start,
                head: path.start,
                qualifiers: path.start,
                keyword: path.start,
                name: path.end - 1,
                body: None,
                end: path.end,
            };
            let (cfg, source) = (cfg.and(condition), self.source(tokens, &extent, None, at));
            let place = |def: Def, parent| Def {
                parent,
                module: at.module,
                cfg: cfg.clone(),
                source: source.clone().into(),
                ..def
            };
            let (path, of) = (Path::simple(tokens, path.clone()), &self.unit.defs[index as usize]);
            let subject = written::Subject { def: of, tokens, extent: &decl.extent };
            for (header, methods) in derive::items(&path, &subject, self.info) {
                let header = self.push(place(header, at.module));
                for method in methods.into_iter().filter(|_| source.is_some()) {
                    let source = source.clone().filter(|_| method.kind == DefKind::Fn);
                    self.push(Def { source: source.into(), ..place(method, header) });
                }
            }
        }
    }

    /// Macros wrap impls in `const _: () = { … }` to keep their helpers private. The impls hold everywhere.
    fn hoist(&mut self, tokens: &Arc<[Token]>, constant: u32, extent: &Extent, at: &Context) {
        let Some(open) = extent.body.filter(|&open| tokens.word(open) == "{") else { return };
        let decls = decl::items(tokens, open + 1..tokens.after(open) - 1, self.detail());
        // A call in parentheses is more likely an assertion than items.
        let is_braced = |decl: &Decl| decl.extent.body.is_some_and(|open| tokens.word(open) == "{");
        let gives_impl =
            |decl: &Decl| decl.kind == DefKind::Impl || (decl.kind == DefKind::Invocation && is_braced(decl));
        if decls.errors.is_empty() && decls.decls.iter().any(gives_impl) {
            self.unit.defs[constant as usize].source.iter_mut().for_each(|source| source.extent.body = None);
            let block = self.unit.defs.len() as u32;
            let scope = Def::new(DefKind::Block, "_".into());
            self.unit.defs.push(Def { parent: at.module, module: at.module, cfg: at.cfg.clone(), ..scope });
            self.list(tokens, &decls.decls, &Context { module: block, parent: block, ..at.clone() });
        }
    }

    fn module(&mut self, tokens: &Arc<[Token]>, decl: &Decl, at: &Context) {
        let (outer_macros, mut is_exporting) = (self.macros, decl.attrs.is_macro_use);
        let enter = |collector: &mut Self, cfg: &Cfg, folders| {
            let outer = Context { cfg: at.cfg.and(cfg), ..at.clone() };
            let module = collector.add(tokens, decl, &outer);
            Context {
                module,
                parent: module,
                cfg: collector.both(&outer.cfg, &decl.attrs.cfg),
                folders,
                ..outer
            }
        };
        // Another crate can use nothing of a procedural macro's crate but the macros at its root.
        let is_left_out = (self.info.is_proc_macro && self.info.origin != Origin::Member)
            || (self.info.origin == Origin::Std && std_index::LEFT_OUT.contains(&&*decl.name));
        // libc declares the same names for a hundred platforms, which would take seconds to read.
        let is_exotic = self.info.origin == Origin::Published
            && self.info.name == "libc"
            && at.cfg.and(&decl.attrs.cfg).is_exotic();
        let enabled = self.info.package.and_then(|at| self.world.packages[at].enabled_features.as_ref());
        let is_off =
            enabled.zip(decl.attrs.cfg.feature()).is_some_and(|(all, feature)| !all.contains(feature));
        if is_left_out || is_exotic || is_off {
            let inner = enter(self, &Cfg::default(), Folders::default());
            self.open(&inner);
        } else if decl.extent.body.is_some() {
            let inner = enter(self, &Cfg::default(), at.folders.inside(decl));
            self.list(tokens, &decl.children, &inner);
        } else {
            for candidate in at.folders.candidates(decl) {
                let mut loads = candidate.files.iter().map(|(path, folders)| (self.load(path), folders));
                let is_absent = |cause: &io::Error| cause.kind() == io::ErrorKind::NotFound;
                let found = loads.find(|(file, _)| !file.as_ref().is_err_and(is_absent));
                let is_fallback = !decl.attrs.paths.is_empty() && candidate.files.len() > 1;
                if found.is_none() && is_fallback {
                    continue;
                }
                let inner = enter(
                    self,
                    &candidate.cfg,
                    found.as_ref().map(|(_, folders)| (*folders).clone()).unwrap_or_default(),
                );
                let names: Vec<String> =
                    candidate.files.iter().map(|(path, _)| self.world.files.sources.relative(path)).collect();
                let (names, place) = (names.join(" or "), tokens[decl.extent.name].place);
                match found {
                    Some((Ok(file), _)) => {
                        is_exporting |= self.module_file(&file, Context { expansion: 0, ..inner })
                    }
                    Some((Err(cause), _)) => {
                        let message = format!("cannot read {names}: {cause}");
                        self.gap(Gap::new("unreadable_file", message, place, false), &inner)
                    }
                    None => {
                        let message = format!("module `{}` has no file {names}", decl.name);
                        self.gap(Gap::new("missing_file", message, place, false), &inner)
                    }
                }
            }
        }
        if !is_exporting {
            self.macros = outer_macros;
        }
    }

    fn gap(&mut self, gap: Gap, at: &Context) {
        self.open(at);
        let module = Some(DefId { unit: self.id, index: at.module });
        self.unit.gaps.push(Gap { is_test: at.cfg.is_test, module, ..gap });
    }

    fn open(&mut self, at: &Context) {
        self.unit.defs[at.module as usize].scope.iter_mut().for_each(|scope| scope.is_open = true);
    }

    fn add(&mut self, tokens: &Arc<[Token]>, decl: &Decl, at: &Context) -> u32 {
        let is_textual = decl.kind == DefKind::Macro && tokens.word(decl.extent.keyword) == "macro_rules";
        let cfg = self.both(&at.cfg, &decl.attrs.cfg);
        let def = Def {
            parent: if decl.attrs.is_macro_export { 0 } else { at.parent },
            module: at.module,
            visibility: self.visibility(tokens, decl, at),
            cfg: if tokens[decl.extent.name].place.is_test { cfg.and(&Cfg::test_only()) } else { cfg },
            is_hidden: decl.attrs.is_hidden,
            deprecation: decl.attrs.deprecation.as_deref().map(Into::into),
            signature: Arc::clone(&decl.signature).into(),
            macros: self.macros,
            source: self.source(tokens, &decl.extent, Some(decl.kind), at).into(),
            ..Def::new(decl.kind, decl.name.clone())
        };
        if !is_textual {
            return self.push(def);
        }
        self.macros = self.unit.defs.len() as u32;
        if decl.attrs.is_macro_export {
            self.push(Def { visibility: Visibility::Public, ..def });
        } else {
            self.unit.defs.push(Def { visibility: Visibility::Crate, ..def });
        }
        self.macros
    }

    /// Adds a definition, and enters it in its parent.
    fn push(&mut self, def: Def) -> u32 {
        let defs = &mut self.unit.defs;
        let (index, parent) = (defs.len() as u32, def.parent as usize);
        if def.kind != DefKind::Invocation && !matches!(defs[parent].kind, DefKind::Module | DefKind::Block) {
            defs[parent].children.push(index);
        }
        if let Some(mut scope) = defs[parent].scope.take() {
            let twins = match def.kind {
                DefKind::Impl | DefKind::Invocation => &mut Vec::new(),
                DefKind::Glob => &mut scope.globs,
                _ => scope.names.entry(def.name.clone()).or_default(),
            };
            let rank = |cfg: &Cfg| (cfg.is_unusual, cfg.is_test);
            twins.insert(
                twins.partition_point(|&twin| rank(&defs[twin as usize].cfg) <= rank(&def.cfg)),
                index,
            );
            defs[parent].scope = Some(scope);
        }
        defs.push(def);
        index
    }

    fn visibility(&self, tokens: &[Token], decl: &Decl, at: &Context) -> Visibility {
        let defs = &self.unit.defs;
        let parent = &defs[at.parent as usize];
        let is_inherited = matches!(parent.kind, DefKind::Trait | DefKind::Enum);
        let restriction = tokens[decl.extent.head..decl.extent.qualifiers].inside(1);
        match (decl.extent.qualifiers - decl.extent.head, restriction.word(0)) {
            _ if is_inherited => parent.visibility,
            _ if parent.kind == DefKind::Impl && !parent.signature.paths.is_empty() => Visibility::Public,
            (1, _) => Visibility::Public,
            _ if self.info.within.is_some() || defs[at.module as usize].kind == DefKind::Block => {
                Visibility::Crate
            }
            (0, _) | (_, "self") => Visibility::Within(at.module),
            (_, "super") => Visibility::Within(defs[at.module as usize].module),
            _ => Visibility::Crate,
        }
    }

    /// `kind` is none for what has no declaration of its own.
    fn source(
        &self,
        tokens: &Arc<[Token]>,
        extent: &Extent,
        kind: Option<DefKind>,
        at: &Context,
    ) -> Option<Box<Source>> {
        let source = || Source {
            code: at.written_in.clone().map_or_else(|| Code::Tokens(Arc::clone(tokens)), Code::File),
            place: tokens.get(extent.name).map(|name| name.place).unwrap_or_default(),
            header: kind.map(|kind| Header::read(tokens, kind, extent)).unwrap_or_default(),
            extent: extent.clone(),
            expansion: at.expansion,
            file: None,
            is_opaque: false,
        };
        (self.info.origin == Origin::Member).then(|| Box::new(source()))
    }

    fn both(&self, outer: &Cfg, own: &Cfg) -> Cfg {
        if self.info.origin == Origin::Member { outer.and(own) } else { outer.and(own).abridged() }
    }

    fn detail(&self) -> Detail {
        if self.info.origin == Origin::Member { Detail::Everything } else { Detail::Interface }
    }
}
