//! A file's module, its items and their parts, and its comments and gaps.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};

use super::Emitter;
use super::identity::{main_func, param_id};
use crate::check::Entity;
use crate::program::{At, PRELUDE};
use crate::project::is_component;
use crate::summary::{
    Annotation, Decl, DeclId, DeclKind, Details, ExprId, ExprKind, ItemKind, Meaning, Role, Row, Tables, Ty,
};
use crate::syntax::Pos;

impl<'p> Emitter<'p> {
    pub(super) fn structure(&mut self) {
        self.add_module();
        let mut params = Vec::new();
        for (id, decl) in Decl::all(self.summary) {
            match decl.role {
                Role::Item(kind) => params.extend(self.item(id, kind)),
                Role::Field | Role::Variant => self.field(id),
                Role::None => {}
            }
            if decl.owner.is_some() {
                self.dispatch(id);
            }
        }
        params.sort();
        self.attributes(&params);
        self.comments();
        self.gaps();
    }

    pub(super) fn metrics(&mut self) {
        for (id, decl) in Decl::all(self.summary) {
            let (Role::Item(kind), Some(details)) = (decl.role, &decl.details) else { continue };
            if kind.is_function() && details.body_hash.is_some() {
                let node = Node::patch(L::ITEM, self.id(id))
                    .and(key::CYCLOMATIC, 1 + details.branches)
                    .and(key::UNWRAP_COUNT, details.assertions)
                    .and(key::SHAPE_HASH, hex(details.shape_hash))
                    .and(key::TOKEN_COUNT, details.token_count);
                self.out.add(node);
            }
        }
    }

    fn add_module(&mut self) {
        let node = self
            .placed(L::MODULE, self.module, Pos { line: 1, col: 1 }, DeclId::TOP_LEVEL)
            .and(key::QNAME, &self.path)
            .and(key::NAME, self.path.rsplit('/').next().unwrap_or_default())
            .and(key::VISIBILITY, "pub")
            .and(key::DOC_TEXT, &self.summary.doc);
        self.out.add_module(node);
    }

    /// Adds an item, and gives the ids of its parameters.
    fn item(&mut self, at: DeclId, kind: ItemKind) -> Vec<(DeclId, Id)> {
        let (summary, none) = (self.summary, Details::default());
        let decl = &summary[at];
        let details = decl.details.as_deref().unwrap_or(&none);
        let func = main_func(self.program, self.at(at)).map(|func| &summary[func]);
        let (id, qname) = (self.id(at), self.qname(at));
        let deprecation = details.doc.split_once("@deprecated").map(|(_, note)| note);
        let (min_args, max_args) = self.arity(decl);
        let end_line = details.end_line.max(decl.pos.line);
        let mut node = self
            .placed(L::ITEM, id, decl.pos, at)
            .and(key::QNAME, &qname)
            .and(key::NAME, decl.name.as_str())
            .and(key::KIND, kind.name())
            .and(key::MODULE_QPATH, &self.path)
            .and(key::START_LINE, details.start_line.clamp(1, decl.pos.line))
            .and(key::BODY_LINE, details.body_line)
            .and(key::END_LINE, end_line)
            .and(key::LOC, end_line - decl.pos.line + 1)
            .and(key::VISIBILITY, visibility(decl))
            .and(key::IS_EXPORTED, self.is_exported(at))
            .and(key::SIGNATURE, details.signature.as_str())
            .and(key::SIGNATURE_HASH, hex(details.signature_hash))
            .and(key::BODY_HASH, details.body_hash.map(hex).unwrap_or_default())
            .and(key::HAS_SELF, kind == ItemKind::Method && !decl.is_static)
            .and(key::PARAM_COUNT, func.map_or(0, |func| func.params.len()))
            .and(key::MIN_ARGS, min_args)
            .and(key::MAX_ARGS, max_args)
            .and(key::IS_ASYNC, func.is_some_and(|func| func.is_async))
            .and(key::DOC_TEXT, &details.doc)
            .and(key::IS_DEPRECATED, deprecation.is_some())
            .and(key::DEPRECATION_SINCE, deprecation.and_then(version_in).unwrap_or_default());
        if let Some(returns) = func.and_then(|func| func.returns.as_ref()) {
            node.put(key::RETURN_TYPE, self.normalized(returns));
            self.link_types(id, E::RETURNS, returns);
        }
        if let Some(annotation) = decl.annotation.as_ref().filter(|_| kind != ItemKind::Method) {
            node.put(key::TYPE_NORMALIZED, self.normalized(annotation));
            self.link_types(id, E::TYPE_OF, annotation);
        }
        self.out.add_item(self.module, node);
        self.relations(at, id, kind);

        // Of parameters that sloppy code gives one name, the last counts.
        let (mut params, mut nodes) = (Vec::new(), BTreeMap::new());
        for &param in func.into_iter().flat_map(|func| &func.params) {
            let node = self.part(L::PARAM, param_id(self.program, self.at(at), param), param, at, &qname);
            params.push((param, node.id));
            nodes.insert(node.id, node);
        }
        nodes.into_values().for_each(|node| _ = self.attach(id, E::HAS_PARAM, node));
        params
    }

    /// An item's edges to what holds it, what it extends, and what it merely names.
    fn relations(&mut self, at: DeclId, id: Id, kind: ItemKind) {
        let (summary, decl) = (self.summary, &self.summary[at]);
        let outer = summary.item_around(decl.parent);
        if decl.is_inline || (kind == ItemKind::Method && decl.name == "constructor") {
            self.link(self.id(outer), E::CALLS, id);
        }
        if kind == ItemKind::Method && !decl.is_inline && outer != DeclId::TOP_LEVEL {
            self.link(self.id(outer), E::HAS_METHOD, id);
        }
        if let Some(shape) = decl.shape.map(|shape| &summary[shape]) {
            let name = |&ty| if let Ty::Named { name, .. } = summary[ty] { Some(name) } else { None };
            let supers = shape.extends.iter().filter_map(name).chain(shape.base.as_ref().map(|base| base.0));
            let supers = supers.map(|name| (E::SUPERTRAIT, name));
            for (label, name) in
                supers.chain(shape.implements.iter().filter_map(name).map(|name| (E::IMPLEMENTS, name)))
            {
                let kind = if label == E::SUPERTRAIT { kind } else { ItemKind::Interface };
                self.items_named(self.at(name), kind).into_iter().for_each(|base| self.link(id, label, base));
            }
        }
        if let Some(name) = self.checker.aliased(self.at(at)) {
            let entities = self.checker.follow(name).0;
            let named = entities
                .iter()
                .filter_map(|entity| self.node_of(entity))
                .find(|&named| self.program[named].is_item());
            named.into_iter().for_each(|named| self.link(id, E::ALIAS_OF, self.program.decl_id(named)));
        }
    }

    fn field(&mut self, at: DeclId) {
        let decl = &self.summary[at];
        let is_field = decl.role == Role::Field;
        let (label, edge) = if is_field { (L::FIELD, E::HAS_FIELD) } else { (L::VARIANT, E::HAS_VARIANT) };
        let owner_qname = self.qname(decl.parent);
        let mut node = self.part(label, self.id(at), at, at, &owner_qname);
        node.put(key::DOC_TEXT, decl.details.as_ref().map_or("", |details| &details.doc));
        if is_field {
            node.put(key::VISIBILITY, visibility(decl));
            node.put(key::IS_OPTIONAL, decl.details.as_ref().is_some_and(|details| details.is_optional));
        }
        self.attach(self.id(self.summary.item_around(at)), edge, node);
    }

    /// A field, a variant or a parameter, with the edges to its types.
    fn part(&mut self, label: L, id: Id, at: DeclId, host: DeclId, owner_qname: &str) -> Node {
        let decl = &self.summary[at];
        let node = self
            .placed(label, id, decl.pos, host)
            .and(key::QNAME, format!("{owner_qname}.{}", decl.name))
            .and(key::NAME, decl.name.as_str())
            .and(key::POSITION, decl.position);
        let Some(annotation) = &decl.annotation else { return node };
        self.link_types(id, E::TYPE_OF, annotation);
        node.and(key::TYPE_TEXT, annotation.text.as_str())
            .and(key::TYPE_NORMALIZED, self.normalized(annotation))
    }

    fn link_types(&mut self, id: Id, label: E, annotation: &Annotation) {
        self.types_inside(annotation).into_iter().for_each(|ty| self.link(id, label, ty));
    }

    /// Links each method that a member overrides or implements to what the member holds.
    fn dispatch(&mut self, at: DeclId) {
        let (program, decl) = (self.program, &self.summary[at]);
        let Some(owner) = decl.owner.map(|owner| &self.summary[owner]) else { return };
        let is_in_object = owner.expr.is_some();
        let is_in_type = self.summary[decl.parent].shape == decl.owner;
        let implementation = match self.checker.aliased(self.at(at)) {
            _ if owner.is_jsx || decl.name == "constructor" || !(is_in_object || is_in_type) => None,
            _ if decl.is_item() => Some(self.at(at)),
            Some(name) if is_in_object || decl.role == Role::Field => {
                let entities = self.checker.follow(name).0;
                let mut nodes = entities.iter().filter_map(|entity| self.node_of(entity));
                nodes.find(|&decl| matches!(program[decl].role, Role::Item(kind) if kind.is_function()))
            }
            _ => None,
        };
        let Some(implementation) = implementation else { return };
        let methods: Vec<At<DeclId>> = if is_in_object {
            self.checker
                .expected_member(self.at(at))
                .entities()
                .filter_map(|entity| self.node_of(entity))
                .collect()
        } else {
            self.checker.overridden(self.at(decl.parent), &decl.name, decl.is_static)
        };
        for method in methods.into_iter().filter(|method| method.file != PRELUDE && *method != implementation)
        {
            let id = match program[method].role {
                Role::Item(_) => self.program.decl_id(method),
                Role::Field => self.called_member(method),
                _ => continue,
            };
            self.link(id, E::DISPATCHES_TO, self.program.decl_id(implementation));
        }
    }

    /// The items that a name stands for. One of a package is taken to be of this kind.
    pub(super) fn items_named(&mut self, name: At<ExprId>, kind: ItemKind) -> Vec<Id> {
        let (found, meaning) = (self.checker.find(name), self.checker.meaning(name));
        let entities: Vec<Entity> = match meaning {
            Meaning::Value => self.checker.follow(name).0,
            _ => self.checker.with_meaning(&found, meaning).into_iter().cloned().collect(),
        };
        let id = |entity: &Entity| match self.node_of(entity) {
            Some(decl) => {
                Some(self.program.decl_id(decl.file.at(self.program.summary(decl.file).item_around(decl.id))))
            }
            None => self.extern_of(entity).map(|path| self.output.outside.note_extern(path, kind)),
        };
        entities.iter().filter_map(id).collect()
    }

    /// The fewest and the most arguments that a call may pass.
    pub(super) fn arity(&self, decl: &Decl) -> (i64, i64) {
        let summary = self.summary;
        let is_plain = decl.annotation.is_none()
            && decl.kind != DeclKind::Accessor
            && decl.init.is_none_or(|init| matches!(summary[init].kind, ExprKind::Function(_)))
            && !decl.is_reassigned;
        if !is_plain || self.program[self.file].language() == "javascript" || is_component(&self.path) {
            return (0, -1);
        }
        // A class's type parameter may turn out to be `void`, which may be left out.
        let is_required = |&param: &DeclId| {
            let may_be_void = summary[param].annotation.as_ref().is_none_or(|ty| {
                let mut outer = summary[decl.parent].type_params.iter().map(|&param| &summary[param].name);
                ty.text.split(" | ").any(|part| part == "void") || outer.any(|name| *name == ty.text)
            });
            !may_be_void
                && matches!(summary[param].kind, DeclKind::Param { is_rest: false, is_optional: false, .. })
        };
        let funcs = decl.funcs.iter().map(|&func| &summary[func]);
        let arities = funcs.filter(|func| decl.funcs.len() == 1 || !func.has_body).map(|func| {
            let has_rest = func
                .params
                .iter()
                .any(|&param| matches!(summary[param].kind, DeclKind::Param { is_rest: true, .. }));
            let min = func.params.iter().rposition(is_required).map_or(0, |last| last as i64 + 1);
            (min, if has_rest { -1 } else { func.params.len() as i64 })
        });
        arities
            .reduce(|a, b| (a.0.min(b.0), if a.1.min(b.1) < 0 { -1 } else { a.1.max(b.1) }))
            .unwrap_or((0, -1))
    }

    fn is_exported(&self, at: DeclId) -> bool {
        let decl = &self.summary[at];
        let is_open =
            decl.is_exported || (decl.owner.is_some() && !decl.is_inline && visibility(decl) != "private");
        match decl.parent {
            DeclId::TOP_LEVEL => decl.is_exported,
            parent => is_open && self.is_exported(parent),
        }
    }

    fn attributes(&mut self, params: &[(DeclId, Id)]) {
        for decorator in &self.summary.decorators {
            let target = match params.binary_search_by_key(&decorator.target, |param| param.0) {
                Ok(at) => params[at].1,
                Err(_) if self.summary[decorator.target].role == Role::None => continue,
                Err(_) => self.id(decorator.target),
            };
            let id = self.out.next_id(target, L::ATTRIBUTE, &[&decorator.name]);
            let node = self.placed(L::ATTRIBUTE, id, decorator.pos, decorator.target);
            let node = node.and(key::NAME, decorator.name.as_str()).and(key::TEXT, decorator.text.as_str());
            self.attach(target, E::HAS_ATTRIBUTE, node);
        }
    }

    fn comments(&mut self) {
        for comment in &self.summary.comments {
            let Some((kind, text)) = cfdb_core::comment::classify(&comment.text) else { continue };
            let holds = |decl: &Decl| {
                let span = decl.details.as_ref().map(|details| details.start_line..=details.end_line);
                decl.is_item() && span.is_some_and(|span| span.contains(&comment.target_line))
            };
            // Of items that start on the line, the comment speaks of the outermost.
            let around = Decl::all(self.summary).skip(1).filter(|(_, decl)| holds(decl));
            let innermost = around.min_by_key(|(_, decl)| std::cmp::Reverse(decl.pos.line));
            let host = innermost.map_or(DeclId::TOP_LEVEL, |(id, _)| id);
            let node = self.occurrence(L::COMMENT, &[text], comment.pos, host);
            let node =
                node.and(key::KIND, kind).and(key::TEXT, text).and(key::TARGET_LINE, comment.target_line);
            self.attach(self.id(host), E::HAS_COMMENT, node);
        }
    }
}

fn visibility(decl: &Decl) -> &str {
    match decl.details.as_ref().map(|details| details.access.as_str()) {
        Some(access) if !access.is_empty() => access,
        _ if decl.is_exported || decl.owner.is_some() => "pub",
        _ => "private",
    }
}

/// The version in `@deprecated since 1.2`.
pub(super) fn version_in(note: &str) -> Option<&str> {
    let mut words =
        note.lines().next()?.split_whitespace().skip_while(|word| !word.eq_ignore_ascii_case("since"));
    let version =
        words.find(|word| word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()))?;
    Some(version.trim_start_matches('v').trim_end_matches(|c: char| !c.is_alphanumeric()))
}

fn hex(hash: u128) -> String {
    format!("{hash:032x}")
}
