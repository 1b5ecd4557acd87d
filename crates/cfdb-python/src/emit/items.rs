//! A file's module, its items and their parts, and its comments and gaps.

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};
use rustc_hash::FxHashMap;

use super::{Emitter, param_id};
use crate::check::{Target, Ty};
use crate::program::{At, Module};
use crate::summary::{
    ClassForm, DeclId, DeclKind, Decorator, Details, ExprId, Flavor, Func, Home, ParamForm,
};

/// The packages whose decorators neither change how a function is called nor keep it.
const WRAPPERS: [&str; 9] = [
    "builtins",
    "functools",
    "contextlib",
    "typing",
    "typing_extensions",
    "abc",
    "dataclasses",
    "warnings",
    "enum",
];

impl<'p> Emitter<'p> {
    pub(super) fn structure(&mut self) {
        self.add_module();
        let mut positions = FxHashMap::<DeclId, u32>::default();
        for (id, decl) in self.summary.all_decls().filter(|(id, decl)| decl.node == Some(*id)) {
            if decl.is_field() {
                let position = positions.entry(decl.parent).or_default();
                self.field(id, *position);
                *position += 1;
            } else {
                self.item(id);
            }
        }
        self.comments();
        self.gaps();
    }

    pub(super) fn kind_of(&self, decl: At<DeclId>) -> ItemKind {
        let (program, row) = (self.program, &self.program[decl]);
        let annotation = row.annotation.and_then(|it| program[decl.file.at(it)].kind.name());
        match row.kind {
            DeclKind::TopLevel => ItemKind::TopLevel,
            DeclKind::Function(func) if program[decl.file.at(func)].is_method => ItemKind::Method,
            DeclKind::Function(_) => ItemKind::Fn,
            DeclKind::Class(_) => match self.checker.form(decl) {
                ClassForm::Enum => ItemKind::Enum,
                ClassForm::Protocol if !program.is_library(decl.file) => ItemKind::Interface,
                _ => ItemKind::Class,
            },
            DeclKind::TypeAlias(_) => ItemKind::TypeAlias,
            _ if annotation.is_some_and(|name| name == "TypeAlias") => ItemKind::TypeAlias,
            _ if !row.name.contains(char::is_lowercase) || annotation.is_some_and(|it| it == "Final") => {
                ItemKind::Const
            }
            _ => ItemKind::Static,
        }
    }

    fn add_module(&mut self) {
        let (program, doc) =
            (self.program, self.summary.code.details(DeclId::TOP_LEVEL).map_or("", |it| &it.doc));
        let name = self.module.rsplit('.').next().unwrap_or_default();
        let node = self
            .out
            .node(L::MODULE, self.own.id, self.position(0))
            .and(key::QNAME, self.module)
            .and(key::NAME, name);
        self.out.add_module(node.and(key::VISIBILITY, visibility(name)).and(key::DOC_TEXT, doc));
        // The nearest package around it that has an `__init__.py`.
        let packages = (1..).map_while(|levels| program.module_of(self.file, levels));
        let packages = packages.take_while(
            |it| matches!(it, Module::Own(own) if program.linked.modules[*own].is_named_package()),
        );
        let mut files = packages
            .filter_map(|package| program.files(package).next())
            .map(|it| &program.linked.files[it.index()]);
        if let Some(package) = files.find(|it| it.module != self.own.module && it.path.contains("__init__."))
        {
            self.out.link(self.own.id, E::IN_MODULE, package.id);
        }
    }

    fn item(&mut self, at: DeclId) {
        let (summary, none) = (self.summary, Details::default());
        let (decl, details, id) = (&summary[at], summary.code.details(at).unwrap_or(&none), self.id(at));
        let (kind, line) = (self.kind_of(self.at(at)), self.line(*decl.at));
        let (start_line, end_line) = match details.span.1.checked_sub(1) {
            _ if at == DeclId::TOP_LEVEL => (1, summary.code.lines.max(1)),
            Some(last) => (self.line(details.span.0), self.line(last).max(line)),
            None => (line, line),
        };
        let signature = self.spaced(details.signature);
        let body_hash =
            if at == DeclId::TOP_LEVEL { self.top_level_hash(details) } else { details.body_hash.clone() };
        let mut node = (self.out.node(L::ITEM, id, self.position(*decl.at)))
            .and(key::QNAME, self.qname(at))
            .and(key::NAME, decl.name.as_str())
            .and(key::KIND, kind)
            .and(key::MODULE_QPATH, self.module)
            .and(key::START_LINE, start_line)
            .and(key::BODY_LINE, details.body.map_or(0, |body| self.line(body)))
            .and(key::END_LINE, end_line)
            .and(key::LOC, end_line - line + 1)
            .and(key::VISIBILITY, if at == DeclId::TOP_LEVEL { "private" } else { visibility(&decl.name) })
            .and(key::IS_EXPORTED, self.is_exported(at))
            .and(key::SIGNATURE, signature.trim_end_matches([' ', '=', '(']))
            .and(key::SIGNATURE_HASH, &details.signature_hash)
            .and(key::BODY_HASH, body_hash)
            .and(key::MAX_ARGS, -1_i64)
            .and(key::DOC_TEXT, if at == DeclId::TOP_LEVEL { "" } else { &details.doc })
            .and(
                key::IS_DEPRECATED,
                self.is_deprecated(self.at(at)) || details.doc.starts_with(".. deprecated::"),
            );
        match decl.kind {
            DeclKind::Function(func) => self.function(at, &summary[func], &mut node),
            DeclKind::Class(class) => {
                self.class(at);
                self.attributes(at, &summary[class].decorators);
            }
            DeclKind::TypeAlias(value) => self.put_type(&mut node, value),
            DeclKind::Variable { value, .. } => {
                let written = if kind == ItemKind::TypeAlias { value } else { decl.annotation };
                written.into_iter().for_each(|written| self.put_type(&mut node, written));
                self.alias(at);
            }
            _ => {}
        }
        self.out.add_item(self.own.id, node);
    }

    fn function(&mut self, at: DeclId, func: &Func, node: &mut Node) {
        let (summary, id, mut counted) = (self.summary, self.id(at), Vec::new());
        for (position, &param) in func.params.iter().enumerate() {
            let DeclKind::Param { form, default, is_receiver } = summary[param].kind else { continue };
            counted.extend((!is_receiver).then_some((form, default)));
            if let Some(param_id) = param_id(self.program, self.at(param)) {
                let qname = format!("{}.{}", self.qname(at), summary[param].name);
                let part = self.part(L::PARAM, param_id, param, qname, position as u32);
                self.out.attach(id, E::HAS_PARAM, part.and(key::IS_RECEIVER, is_receiver));
            }
        }
        node.put(key::HAS_SELF, counted.len() < func.params.len());
        node.put(key::PARAM_COUNT, counted.len());
        node.put(key::IS_ASYNC, func.is_async);
        let is_named = |form: &ParamForm| matches!(form, ParamForm::Plain | ParamForm::KeywordOnly);
        // A decorator may supply arguments, or take more.
        let is_property = matches!(func.flavor, Flavor::Getter | Flavor::Setter);
        if !is_property && func.decorators.iter().all(|decorator| self.is_wrapper(decorator)) {
            node.put(
                key::MIN_ARGS,
                counted.iter().filter(|(form, default)| is_named(form) && default.is_none()).count(),
            );
            if counted.iter().all(|(form, _)| is_named(form)) {
                node.put(key::MAX_ARGS, counted.len());
            }
        }
        if let Some(returns) = func.returns {
            node.put(key::RETURN_TYPE, self.normalized(self.at(returns)));
            self.types_inside(self.at(returns)).into_iter().for_each(|ty| self.out.link(id, E::RETURNS, ty));
        }
        if func.is_method {
            self.out.link(self.id(summary[at].parent), E::HAS_METHOD, id);
            self.overrides(at);
        }
        self.attributes(at, &func.decorators);
    }

    fn field(&mut self, at: DeclId, position: u32) {
        let (decl, is_variant) = (&self.summary[at], self.checker.is_variant(self.at(at)));
        let (label, edge) = if is_variant { (L::VARIANT, E::HAS_VARIANT) } else { (L::FIELD, E::HAS_FIELD) };
        let mut node = self.part(label, self.id(at), at, self.qname(at), position);
        node.put(key::DOC_TEXT, self.summary.code.details(at).map_or("", |details| &details.doc));
        if !is_variant {
            node.put(key::VISIBILITY, visibility(&decl.name));
        }
        self.out.attach(self.id(decl.parent), edge, node);
    }

    /// A field, a variant or a parameter, with the edges to its types.
    fn part(&mut self, label: L, id: Id, at: DeclId, qname: String, position: u32) -> Node {
        let decl = &self.summary[at];
        let node = self.out.node(label, id, self.position(*decl.at)).and(key::QNAME, qname);
        let mut node = node.and(key::NAME, decl.name.as_str()).and(key::POSITION, position);
        // `self.a = a` has the type of the parameter.
        let source = decl
            .value()
            .filter(|_| decl.home() == Some(Home::Instance))
            .map(|it| self.checker.find(self.at(it)));
        let params = source
            .iter()
            .flat_map(|found| found.decls())
            .filter(|it| it.file == self.file)
            .map(|it| &self.summary[it.id]);
        let mut params = params.filter(|it| {
            matches!(it.kind, DeclKind::Param { form: ParamForm::Plain | ParamForm::KeywordOnly, .. })
        });
        if let Some(annotation) = decl.annotation.or_else(|| params.next()?.annotation) {
            node.put(key::TYPE_TEXT, self.spaced(self.summary.code.annotation(annotation)));
            self.put_type(&mut node, annotation);
        }
        node
    }

    fn put_type(&mut self, node: &mut Node, annotation: ExprId) {
        node.put(key::TYPE_NORMALIZED, self.normalized(self.at(annotation)));
        self.types_inside(self.at(annotation))
            .into_iter()
            .for_each(|ty| self.out.link(node.id, E::TYPE_OF, ty));
    }

    /// Joins a variable to the functions and classes that it is merely another name of.
    fn alias(&mut self, at: DeclId) {
        let Some(original) = self.checker.aliased(self.at(at)) else { return };
        for hit in &self.checker.find(original).hits {
            let is_item =
                matches!(hit.target, Target::Decl(it) if !self.program[it].is_field() && it != self.at(at));
            if let Some(named) = self.node_of(hit, false).filter(|_| is_item) {
                self.out.link(self.id(at), E::ALIAS_OF, named.id);
            }
        }
        let found = self.checker.follow(original);
        let originals = found.decls().filter(|&it| self.program[it].home().is_none());
        let paths = originals.filter_map(|it| Some((self.program.node_id(it)?, self.qname(at))));
        self.output.paths.extend(paths.collect::<Vec<_>>());
    }

    fn attributes(&mut self, item: DeclId, decorators: &[Decorator]) {
        for decorator in decorators {
            let name = self.summary.path(self.callee_of(decorator));
            let id = self.out.next_id(self.id(item), L::ATTRIBUTE, &[&name]);
            let node = self.out.node(L::ATTRIBUTE, id, self.position(decorator.span.0.0));
            let node = node.and(key::NAME, name).and(key::TEXT, self.spaced(*decorator.span));
            self.out.attach(self.id(item), E::HAS_ATTRIBUTE, node);
        }
        // What a decorator keeps, as a route's does, can run whenever the code around it has.
        let outer = self.summary[item].parent;
        let is_nested = self.summary[outer].func().is_some();
        if decorators.iter().any(|decorator| is_nested || self.keeps(decorator))
            && self.summary[outer].class().is_none()
        {
            self.out.link(self.id(outer), E::CALLS, self.id(item));
        }
    }

    pub fn callee_of(&self, decorator: &Decorator) -> ExprId {
        self.summary[decorator.value].kind.call().map_or(decorator.value, |(callee, _)| callee)
    }

    pub fn is_wrapper(&mut self, decorator: &Decorator) -> bool {
        let names = self.checker.outside_names(self.at(self.callee_of(decorator)));
        names.iter().any(|name| WRAPPERS.contains(&crate::standard::root(name)))
            && !self.dispatches(decorator)
    }

    /// Whether a decorator is the `register` of a function that dispatches on its argument.
    fn dispatches(&self, decorator: &Decorator) -> bool {
        self.summary[self.callee_of(decorator)].kind.name().is_some_and(|name| name == "register")
    }

    fn keeps(&mut self, decorator: &Decorator) -> bool {
        let (program, callee) = (self.program, self.at(self.callee_of(decorator)));
        let is_for_tests = self
            .checker
            .outside_names(callee)
            .iter()
            .any(|it| it.starts_with("pytest") || it.starts_with("unittest."));
        let only_wraps = |part: &Ty| match part {
            Ty::Function(it, _) if !program.is_library(it.file) => {
                program[*it].func().is_some_and(|func| !program[it.file.at(func)].stores)
            }
            _ => false,
        };
        let ty = self.checker.type_of(callee);
        !(is_for_tests || self.is_wrapper(decorator) || (ty.is_known() && ty.parts().iter().all(only_wraps)))
    }

    fn is_exported(&self, at: DeclId) -> bool {
        let decl = &self.summary[at];
        match decl.parent {
            _ if at == DeclId::TOP_LEVEL => false,
            DeclId::TOP_LEVEL => visibility(&decl.name) == "pub" || self.summary.offers(&decl.name),
            parent => {
                visibility(&decl.name) == "pub"
                    && self.summary[parent].class().is_some()
                    && self.is_exported(parent)
            }
        }
    }

    fn comments(&mut self) {
        let summary = self.summary;
        for comment in &summary.code.comments {
            let Some((kind, text)) = cfdb_core::comment::classify(&comment.text) else { continue };
            let line = self.line(comment.target);
            let holds = |(decl, details): &&(DeclId, Details)| {
                let lines = self.line(details.span.0)..=self.line(details.span.1.saturating_sub(1));
                *decl != DeclId::TOP_LEVEL && !summary[*decl].is_field() && lines.contains(&line)
            };
            self.host = summary.code.details.iter().rfind(holds).map_or(DeclId::TOP_LEVEL, |(decl, _)| *decl);
            let node =
                self.occurrence(L::COMMENT, &[text], comment.at).and(key::KIND, kind).and(key::TEXT, text);
            self.out.attach(self.id(self.host), E::HAS_COMMENT, node.and(key::TARGET_LINE, line));
        }
        self.host = DeclId::TOP_LEVEL;
    }

    /// A gap also spells what its words are other names of.
    fn gaps(&mut self) {
        for mut gap in self.summary.code.gaps.iter().cloned() {
            let mut originals = Vec::new();
            for name in gap.names.iter().filter(|name| self.summary.globals.get(name).is_some()) {
                let found = self.checker.global(self.file, &name.into()).unwrap_or_default();
                originals.extend(found.decls().map(|decl| self.program[decl].name.to_string()));
                let paths = found.hits.iter().filter_map(|hit| self.checker.outside_qname(hit));
                originals.extend(paths.flat_map(|path| cfdb_extract::names_in(&path)).collect::<Vec<_>>());
            }
            gap.names.append(&mut originals);
            gap.names.sort();
            gap.names.dedup();
            self.output.gaps.push(gap);
        }
    }
}

fn visibility(name: &str) -> &'static str {
    if name.starts_with('_') && !name.ends_with("__") { "private" } else { "pub" }
}
