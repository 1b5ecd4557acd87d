//! Types as they are written.

use super::{Context, Lowering, TEXT_LIMIT};
use crate::summary::{
    Annotation, DeclId, DeclKind, ExprId, ExprKind, Meaning, Role, Shape, Slot, Ty, TyId, TypeRole,
};
use crate::syntax::Node;

impl Lowering<'_> {
    /// Lowers a type, or the `: T` that holds one.
    pub(super) fn annotation(&mut self, node: Node<'_>, role: TypeRole) -> Annotation {
        let node = if node.kind().ends_with("annotation") { node.first().unwrap_or(node) } else { node };
        let first = self.out.types.len() as u32;
        let ty = self.ty_as(node, role);
        let text = match &self.out[ty] {
            Ty::Shape { text, .. } | Ty::Like { text, .. } => text.clone(),
            _ if self.flavor.is_installed => Default::default(),
            _ => node.render(TEXT_LIMIT),
        };
        Annotation { ty, parts: first..self.out.types.len() as u32, text }
    }

    pub(super) fn ty_as(&mut self, node: Node<'_>, type_role: TypeRole) -> TyId {
        let first = self.out.types.len() as u32;
        let ty = self.within(Context { type_role, ..self.cx }, |this| this.ty(node));
        self.note_written(node, ty, first, type_role);
        ty
    }

    pub(super) fn type_args(&mut self, node: Node<'_>) -> Vec<TyId> {
        let args = node.field("type_arguments").into_iter().flat_map(Node::children);
        args.map(|arg| self.ty_as(arg, TypeRole::Generic)).collect()
    }

    /// Declares the type parameters of `node` in the current scope.
    pub(super) fn type_params(&mut self, node: Node<'_>) -> Vec<DeclId> {
        let mut params = Vec::new();
        for param in node.field("type_parameters").into_iter().flat_map(Node::children) {
            let Some(name) = param.field("name") else { continue };
            let constraint = param.field("constraint").and_then(Node::first);
            let constraint = constraint.map(|ty| self.annotation(ty, TypeRole::Generic));
            let default = param.field("value").map(|ty| self.ty_as(ty, TypeRole::Generic));
            let decl = self.type_param(name, default);
            self.out[decl].annotation = constraint;
            params.push(decl);
        }
        params
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> TyId {
        let slot = Slot::Type(self.cx.type_role);
        if self.flavor.is_installed
            && let Some(computed) = self.computed_type(node)
        {
            return self.out.add(computed);
        }
        let limit = self.text_limit();
        let text = || node.render(limit);
        let ty = match (node.kind(), node.first()) {
            ("predefined_type", _) => Ty::Primitive(text()),
            ("type_identifier", _) if matches!(node.text(), "bigint" | "undefined") => Ty::Primitive(text()),
            ("this_type" | "this", _) => Ty::This(self.cx.this),
            ("type_identifier" | "nested_type_identifier", _) => {
                Ty::Named { name: self.type_name(node, Meaning::Type, slot), args: Vec::new() }
            }
            ("generic_type", Some(name)) => {
                Ty::Named { name: self.type_name(name, Meaning::Type, slot), args: self.type_args(node) }
            }
            ("literal_type", Some(value)) if matches!(value.kind(), "null" | "undefined") => {
                Ty::Primitive(text())
            }
            ("literal_type", Some(value)) => Ty::Literal(self.literal(value, slot)),
            ("type_query", Some(value)) => Ty::Query(self.expr(value, Slot::Type(TypeRole::Query))),
            ("array_type", Some(element)) => Ty::Array(self.ty(element)),
            ("tuple_type", _) => {
                Ty::Tuple(node.children().map(|element| self.tuple_element(element)).collect())
            }
            ("union_type" | "intersection_type", _) => return self.combination(node),
            ("lookup_type", Some(object)) => {
                let index = node.children().last().unwrap_or(object);
                Ty::Indexed { object: self.ty(object), index: self.ty(index) }
            }
            ("function_type" | "constructor_type", _) => {
                let funcs = vec![self.func(node, None)];
                let (calls, constructs) =
                    if node.is("function_type") { (funcs, vec![]) } else { (vec![], funcs) };
                Ty::Shape {
                    shape: self.out.add(Shape { calls, constructs, ..Shape::default() }),
                    text: text(),
                }
            }
            ("object_type", _) => self.object_type(node),
            ("conditional_type", _) => {
                let block = self.block();
                let types =
                    self.within(block, |this| node.children().map(|part| this.ty(part)).collect::<Vec<_>>());
                Ty::Like { types: types.into_iter().skip(2).collect(), text: text() }
            }
            ("infer_type", Some(name)) => {
                let constraint = node.children().nth(1).map(|ty| self.annotation(ty, TypeRole::Generic));
                let decl = self.type_param(name, None);
                self.out[decl].annotation = constraint;
                Ty::Opaque(text())
            }
            ("type_predicate", _) => {
                let guarded = node.field("type").map(|ty| self.ty(ty));
                self.cx.func.into_iter().for_each(|func| self.out[func].guards = guarded);
                Ty::Primitive("boolean".into())
            }
            ("index_type_query" | "template_literal_type" | "asserts" | "ERROR", _) | (_, None) => {
                let inner =
                    node.children().filter(|part| part.first().is_some() || part.is("type_identifier"));
                inner.for_each(|part| _ = self.ty(part));
                Ty::Opaque(text())
            }
            // Parentheses, `readonly`, and the marks around an annotation or a default.
            (_, Some(inner)) => return self.ty(inner),
        };
        self.out.add(ty)
    }

    pub(super) fn type_param(&mut self, name: Node<'_>, default: Option<TyId>) -> DeclId {
        let decl = self.add_decl(name.text(), name.pos(), DeclKind::TypeParam { default }, Role::None);
        self.bind(self.cx.scope, decl);
        decl
    }

    /// The text of a package's type is never shown, but a word such as `null` must stay whole.
    fn text_limit(&self) -> usize {
        if self.flavor.is_installed { "undefined".len() } else { TEXT_LIMIT }
    }

    fn type_name(&mut self, node: Node<'_>, meaning: Meaning, slot: Slot) -> ExprId {
        let Some((qualifier, name)) = node.first().zip(node.children().nth(1)) else {
            return self.name(node, meaning, slot);
        };
        let object = self.type_name(qualifier, Meaning::Namespace, Slot::Qualifier);
        self.add_expr(
            ExprKind::Member { object, name: name.text().into(), is_pattern: false },
            name.pos(),
            slot,
        )
    }

    fn tuple_element(&mut self, node: Node<'_>) -> TyId {
        let ty = self.ty(node.field("type").unwrap_or(node));
        if !node.text().starts_with("...") {
            return ty;
        }
        let index = self.out.add(Ty::Primitive("number".into()));
        self.out.add(Ty::Indexed { object: ty, index })
    }

    /// A union or an intersection, flattened. The source tells which, as a repair may swap the marks.
    fn combination(&mut self, node: Node<'_>) -> TyId {
        let operator = node.operator();
        let is_extension = operator == "&" && self.cx.type_role == TypeRole::Alias;
        let role = if is_extension { TypeRole::Intersection } else { self.cx.type_role };
        let holder = self.take_holder(node);
        let (mut pending, mut types) = (vec![node], Vec::new());
        while let Some(part) = pending.pop() {
            if part.is(node.kind()) && part.operator() == operator {
                let at = pending.len();
                pending.extend(part.children());
                pending[at..].reverse();
            } else {
                self.holder = holder.map(|holder| (part.index, holder));
                types.push(self.ty_as(part, role));
            }
        }
        match types[..] {
            [only] => only,
            _ => self.out.add(if operator == "&" { Ty::Intersection(types) } else { Ty::Union(types) }),
        }
    }

    fn object_type(&mut self, node: Node<'_>) -> Ty {
        let is_named = self.take_holder(node).is_some();
        let (shape, text) = (self.out.add(Shape::default()), node.render(self.text_limit()));
        let mapping = node.first().and_then(|member| Some((member, member.child("mapped_type_clause")?)));
        let Some((member, clause)) = mapping else {
            self.type_members(node, shape, is_named);
            return Ty::Shape { shape, text };
        };
        let block = self.block();
        self.within(block, |this| {
            let keys = clause.field("type");
            let source = keys.filter(|keys| keys.is("index_type_query")).and_then(Node::first);
            let lowered = source.or(keys).map(|ty| this.ty(ty));
            clause.field("name").into_iter().for_each(|name| _ = this.type_param(name, None));
            clause.field("alias").into_iter().for_each(|alias| _ = this.ty(alias));
            this.out[shape].index = member.field("type").map(|ty| this.ty(ty));
            // `{ [K in keyof T]: … }` keeps the declarations of the members of `T`.
            match lowered.filter(|_| source.is_some()) {
                Some(source) => Ty::Like { types: vec![source], text },
                None => Ty::Shape { shape, text },
            }
        })
    }
}
