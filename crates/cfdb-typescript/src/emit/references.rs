//! Mentions of items, fields and variants other than calls.

use cfdb_core::{EdgeLabel as E, Id, Label as L, key};
use cfdb_extract::writer::Target;

use super::{Emitter, with_unbound};
use crate::check::{Entity, Found, Type, Unbound};
use crate::program::At;
use crate::summary::{
    CallKind, Decl, DeclId, DeclKind, Expr, ExprId, ExprKind, Import, ItemKind, Meaning, Role, Row, Slot,
    SpaceId, Tables, TypeRole,
};
use crate::syntax::Pos;

/// One reference, before its targets.
pub(super) struct Mention<'a> {
    pub kind: &'static str,
    pub context: &'static str,
    pub name: &'a str,
    pub pos: Pos,
    pub host: DeclId,
}

impl Emitter<'_> {
    /// Enters in the base layer each item of a package that a mention or an import names.
    pub(super) fn note_externs(&mut self) {
        for (id, expr) in Expr::all(self.summary) {
            if !matches!(expr.kind, ExprKind::Name { .. } | ExprKind::Member { .. } | ExprKind::Index { .. })
            {
                continue;
            }
            // An element has no name.
            if let ExprKind::Index { index, .. } = expr.kind
                && matches!(self.summary[index].kind, ExprKind::Literal { .. })
            {
                continue;
            }
            let (found, meaning) = (self.checker.find(self.at(id)), self.checker.meaning(self.at(id)));
            let kind = if meaning == Meaning::Type { ItemKind::Interface } else { ItemKind::Const };
            let paths = found.entities().filter_map(|entity| self.extern_of(entity));
            let paths: Vec<_> =
                paths.filter(|path| !(path.path.is_empty() && self.is_qualifier(id))).collect();
            if let Some((hash, note)) = self.checker.declaration(&found, meaning) {
                paths.iter().for_each(|path| self.output.outside.note_declared(path, hash, note));
            }
            let mut items = Vec::new();
            for item in paths.into_iter().flat_map(|path| self.note_use(path, kind)) {
                if !items.contains(&item) {
                    items.push(item);
                }
            }
            if !items.is_empty() {
                self.extern_mentions.insert(id, items);
            }
        }
        for (id, _) in Import::all(self.summary).filter(|(_, import)| import.takes_one_name()) {
            let found = self.checker.imported(self.at(id));
            if let Some(path) = found.entities().find_map(|entity| self.extern_of(entity)) {
                if let Some((hash, note)) = self.checker.declaration(&found, Meaning::Any) {
                    self.output.outside.note_declared(&path, hash, note);
                }
                self.extern_imports.insert(id, self.output.outside.note_extern(path, ItemKind::Const));
            }
        }
    }

    pub(super) fn references(&mut self) {
        for (id, expr) in Expr::all(self.summary) {
            match &expr.kind {
                ExprKind::Name { name, .. } | ExprKind::Member { name, .. } => self.mention(id, name),
                ExprKind::Module(import) if self.is_handed_on(id) => {
                    let module = self.checker.imported(self.at(*import));
                    self.use_all_exports(&module, expr.host);
                }
                ExprKind::Index { object, index } => self.tuple_element(id, *object, *index),
                ExprKind::Element { object, position: Some(position) } => {
                    self.tuple_variant(id, *object, &position.to_string(), "destructuring");
                }
                _ => {}
            }
        }
        for (id, decl) in Decl::all(self.summary) {
            if decl.owner.is_some_and(|owner| self.summary[owner].expr.is_some()) {
                self.key(id, decl);
            }
        }
    }

    /// Adds a reference to nodes of the workspace and to items of packages. It has neither if it is
    /// unbound, or if what it names has no node, as a member of an anonymous type has none.
    pub(super) fn reference(
        &mut self,
        mention: &Mention<'_>,
        decls: &[At<DeclId>],
        outside: &[Id],
        unbound: Option<&Unbound>,
    ) {
        let Mention { kind, context, name, pos, host } = *mention;
        let node = with_unbound(self.occurrence(L::REFERENCE, &[kind, name], pos, host), unbound);
        let node = node.and(key::KIND, kind).and(key::NAME, name).and(key::CONTEXT, context);
        let program = self.program;
        let own = decls.iter().map(|&decl| {
            let item = decl.file.at(program.summary(decl.file).item_around(decl.id));
            Target { id: program.decl_id(decl), item: program.decl_id(item) }
        });
        let targets: Vec<Target> = own.chain(outside.iter().map(|&id| Target { id, item: id })).collect();
        self.out.add_reference(self.id(host), node, &targets, !matches!(kind, "re_export" | "type_only"));
    }

    /// The nodes of the workspace that a mention names.
    pub(super) fn mentioned(&mut self, id: ExprId) -> Vec<At<DeclId>> {
        let (found, meaning) = (self.checker.find(self.at(id)), self.checker.meaning(self.at(id)));
        let entities = self.checker.with_meaning(&found, meaning);
        let nodes: Vec<_> = entities.iter().filter_map(|entity| self.node_of(entity)).collect();
        // A variable that only takes a name out of a module stands for that name.
        let taken = match entities[..] {
            [Entity::Decl(local)] if nodes.is_empty() && local.file == self.file => {
                self.checker.aliased(*local)
            }
            _ => None,
        };
        match taken.map(|taken| (taken, &self.summary[taken.id].kind)) {
            Some((taken, ExprKind::Member { object, .. }))
                if taken.id != id && self.is_namespace(*object) =>
            {
                let found = self.checker.find(taken);
                self.checker
                    .with_meaning(&found, meaning)
                    .into_iter()
                    .filter_map(|entity| self.node_of(entity))
                    .collect()
            }
            Some((taken, ExprKind::Module(_))) => {
                self.checker.find(taken).entities().filter_map(|entity| self.node_of(entity)).collect()
            }
            _ => nodes,
        }
    }

    fn mention(&mut self, id: ExprId, name: &str) {
        let (summary, expr) = (self.summary, &self.summary[id]);
        let context = match expr.kind {
            ExprKind::Member { is_pattern: true, .. } => "destructuring",
            ExprKind::Member { object, .. } if !self.is_namespace(object) => "property_access",
            // So that `window.location` can be told from a bare `location`.
            ExprKind::Member { object, .. }
                if matches!(summary.last_name(object), Some("window" | "globalThis" | "self"))
                    && self.checker.unbound(self.at(id)).is_none() =>
            {
                "property_access"
            }
            _ => "",
        };
        let (kind, context) = match summary.slot(id) {
            Slot::Callee(call) if summary.call(call).is_some_and(|call| call.kind == CallKind::Jsx) => {
                ("jsx", "")
            }
            Slot::Callee(_) => return self.called_field(id, name, context),
            _ if self.sites.get(&id).is_some_and(|site| site.is_own_function) => return,
            Slot::ClosingTag => ("jsx", "closing_tag"),
            Slot::Export => ("re_export", ""),
            Slot::Written => ("write", context),
            Slot::Base => ("read", "extends"),
            _ => self.type_role(id).map_or(("read", context), |role| ("type", type_context(role))),
        };
        let context = if self.is_in_closing_tag(id) { "closing_tag" } else { context };
        self.refer(id, &Mention { kind, context, name, pos: expr.pos, host: expr.host });
        if kind == "read" && self.is_handed_on(id) {
            let found = self.checker.find(self.at(id));
            self.use_all_exports(&found, expr.host);
        }
        let is_indexed = matches!(expr.slot, Slot::Object(_)) && !self.is_qualifier(id);
        if kind == "read" && (is_indexed || self.is_handed_on(id)) {
            self.use_all_methods(id);
        }
    }

    /// Adds the reference that a name or a member is, unless it is a local or only qualifies another.
    fn refer(&mut self, id: ExprId, mention: &Mention<'_>) {
        let summary = self.summary;
        let (decls, outside) =
            (self.mentioned(id), self.extern_mentions.get(&id).cloned().unwrap_or_default());
        let is_import = |&decl: &DeclId| matches!(summary[decl].kind, DeclKind::Import(_));
        let (is_nameless, is_data) = match &summary[id].kind {
            ExprKind::Name { symbol: Some(symbol), .. } => {
                (!summary[*symbol].decls.iter().any(is_import), false)
            }
            ExprKind::Member { name, object, is_pattern } => {
                (*is_pattern && name.starts_with('['), self.checker.find(self.at(*object)).is_data)
            }
            _ => (false, false),
        };
        let has_target = !decls.is_empty() || !outside.is_empty();
        if has_target || !(is_nameless || (self.is_qualifier(id) && self.is_namespace(id))) {
            let unbound = self.checker.unbound(self.at(id)).filter(|_| !is_data);
            self.reference(mention, &decls, &outside, unbound.as_ref());
        }
    }

    /// Calling a field reads it.
    fn called_field(&mut self, id: ExprId, name: &str, context: &'static str) {
        let (expr, mut decls) = (&self.summary[id], self.mentioned(id));
        decls.retain(|&decl| !self.program[decl].is_item());
        if !decls.is_empty() {
            let mention = Mention { kind: "read", context, name, pos: expr.pos, host: expr.host };
            self.reference(&mention, &decls, &[], None);
        }
    }

    /// Whether a dot and a name follow an expression.
    fn is_qualifier(&self, id: ExprId) -> bool {
        match self.summary[id].slot {
            Slot::Object(outer) => {
                matches!(self.summary[outer].kind, ExprKind::Member { .. })
            }
            slot => slot == Slot::Qualifier,
        }
    }

    /// Whether a value goes where the names that are taken from it cannot be seen.
    fn is_handed_on(&self, id: ExprId) -> bool {
        match self.summary.slot(id) {
            Slot::Inner(outer) => self.is_handed_on(outer),
            Slot::Init(decl) => self.summary[decl].owner.is_some(),
            slot => {
                matches!(slot, Slot::Argument(..) | Slot::Returned(..) | Slot::Assigned(_) | Slot::Spread(_))
            }
        }
    }

    /// A module that is handed on, as by `lazy(() => import("./page"))`, may have any export used.
    pub(super) fn use_all_exports(&mut self, found: &Found, host: DeclId) {
        for entity in found.entities() {
            let Entity::Module(file) = entity else { continue };
            for name in self.program.exported_names(*file).into_keys() {
                let found = self.checker.exported(file.at(SpaceId::MODULE), name);
                let values = self.checker.with_meaning(&found, Meaning::Value);
                let items: Vec<_> = values.into_iter().filter_map(|entity| self.node_of(entity)).collect();
                for item in items.into_iter().filter(|&item| self.program[item].is_item()) {
                    self.link(self.id(host), E::USES, self.program.decl_id(item));
                }
            }
        }
    }

    /// A key of an object literal writes the field that its place expects.
    fn key(&mut self, id: DeclId, decl: &Decl) {
        let fields: Vec<_> = self
            .checker
            .expected_member(self.at(id))
            .entities()
            .filter_map(|entity| self.node_of(entity))
            .collect();
        let is_declared = |field: &At<DeclId>| {
            self.program[*field].owner.is_some_and(|owner| self.program[field.file.at(owner)].expr.is_none())
        };
        let fields: Vec<_> = fields.into_iter().filter(is_declared).collect();
        let host = self.summary.item_around(decl.parent);
        if !fields.is_empty() {
            let mention = Mention { kind: "write", context: "key", name: &decl.name, pos: decl.pos, host };
            self.reference(&mention, &fields, &[], None);
        }
    }

    fn tuple_element(&mut self, id: ExprId, object: ExprId, index: ExprId) {
        if let Type::Text(key) = self.checker.type_of(self.at(index)) {
            self.tuple_variant(id, object, &key, "property_access");
            let expr = &self.summary[id];
            let kind = if expr.slot == Slot::Written { "write" } else { "read" };
            if key.parse::<u32>().is_err() || !self.mentioned(id).is_empty() {
                let context = "property_access";
                self.refer(id, &Mention { kind, context, name: &key, pos: expr.pos, host: expr.host });
            }
        } else {
            let found = self.checker.find(self.at(object));
            self.use_all_exports(&found, self.summary[id].host);
        }
    }

    /// Refers to the member of an `as const` tuple that an index picks.
    fn tuple_variant(&mut self, id: ExprId, tuple: ExprId, index: &str, context: &'static str) {
        let (program, expr) = (self.program, &self.summary[id]);
        let tuples = self.checker.follow(self.at(tuple)).0;
        let tuples = tuples
            .iter()
            .filter_map(|entity| self.node_of(entity))
            .filter(|&tuple| program[tuple].kind == DeclKind::Variable);
        let shapes = tuples.filter_map(|tuple| Some(tuple.file.at(program[tuple].shape?)));
        let members =
            shapes.flat_map(|shape| program[shape].members.iter().map(move |&member| shape.file.at(member)));
        let picked: Vec<_> = members
            .filter(|&member| {
                program[member].role == Role::Variant && index.parse() == Ok(program[member].position)
            })
            .collect();
        if !picked.is_empty() {
            let mention = Mention { kind: "read", context, name: index, pos: expr.pos, host: expr.host };
            self.reference(&mention, &picked, &[], None);
        }
    }

    /// The role of the type in which a name, or the path that it starts, stands.
    fn type_role(&self, id: ExprId) -> Option<TypeRole> {
        match self.summary[id].slot {
            Slot::Type(role) => Some(role),
            Slot::Qualifier => Some(TypeRole::Query),
            Slot::Object(outer) if self.summary.last_name(outer).is_some() => self.type_role(outer),
            _ => None,
        }
    }

    fn is_in_closing_tag(&self, id: ExprId) -> bool {
        match self.summary[id].slot {
            Slot::Object(outer) => self.is_in_closing_tag(outer),
            slot => slot == Slot::ClosingTag,
        }
    }

    /// Whether a path starts at an import, a global or a `require`, and not at a local value.
    pub(super) fn is_outside_path(&self, id: ExprId) -> bool {
        let summary = self.summary;
        let is_module = |expr: ExprId| matches!(summary[summary.uncast(expr)].kind, ExprKind::Module(_));
        match summary[summary.uncast(id)].kind {
            ExprKind::Member { object, .. } => self.is_outside_path(object),
            ExprKind::Name { symbol: Some(symbol), .. } => summary[symbol].decls.iter().any(|&decl| {
                matches!(summary[decl].kind, DeclKind::Import(_)) || summary[decl].init.is_some_and(is_module)
            }),
            ExprKind::Name { symbol: None, .. } | ExprKind::Module(_) => true,
            _ => false,
        }
    }
}

fn type_context(role: TypeRole) -> &'static str {
    match role {
        TypeRole::Annotation => "annotation",
        TypeRole::Return => "return_type",
        TypeRole::Generic => "generic",
        TypeRole::Satisfies => "satisfies",
        TypeRole::Cast => "cast",
        TypeRole::Extends => "extends",
        TypeRole::Implements => "implements",
        TypeRole::Alias => "alias",
        TypeRole::Intersection => "intersection",
        TypeRole::Query => "",
    }
}
