//! The facts of a name's use: a reference, a call site, or an edge to a type.

use cfdb_core::schema::{CallKind, OperationKind};
use cfdb_core::{Id, Label as L, Layer, Node, key};
use cfdb_extract::body::LiteralKind;
use cfdb_extract::nesting::Operation;
use cfdb_extract::writer::Target;

use super::outside::{Extern, ExternKind, primitive_id};
use super::ty::{Origin, Signature, Ty};
use super::{Binder, Kind, Meaning, Usage, Value};
use crate::project::Symbol;
use crate::syntax::{DeclKind, Expr, ExprKind, Name};

/// The bytes of source that are rendered for a fact's text, of which the kit keeps 200 characters.
pub(super) const TEXT_LIMIT: usize = 800;
/// How many links of a chain a callee's path shows.
const MAX_LINKS: usize = 8;

/// A name or a selector, resolved but not yet written.
pub(super) struct Use<'e> {
    pub expr: &'e Expr,
    pub name: &'e Name,
    pub meaning: Meaning,
    /// The value or the type that it is a member of.
    pub object: Option<Value>,
}

impl Binder<'_> {
    /// `None` for any other expression, of which nothing has then been walked.
    pub(super) fn resolve<'e>(&mut self, expr: &'e Expr) -> Option<Use<'e>> {
        let (object, name) = match &expr.kind {
            ExprKind::Name(name) => {
                return Some(Use { expr, name, meaning: self.meaning_of(&name.text), object: None });
            }
            ExprKind::Selector(object, name) => (object, name),
            _ => return None,
        };
        if let ExprKind::Name(package) = &object.kind {
            if let Some(import) = self.import_named(&package.text) {
                return Some(Use { expr, name, meaning: self.in_import(&import, &name.text), object: None });
            }
            // It may be an import that does not parse, or whose name its path does not show.
            if self.local(&package.text).is_none() && self.meaning_of(&package.text).kind == Kind::Unbound {
                self.expr(object, Usage::Operand);
                return Some(Use {
                    expr,
                    name,
                    meaning: Meaning::unbound("name", String::new()),
                    object: None,
                });
            }
        }
        let is_pointer = matches!(object.bare().kind, ExprKind::Unary("*", _));
        let object = self.expr(object, if is_pointer { Usage::Type("") } else { Usage::Operand });
        let mut meaning = self.member(&object.ty, &name.text);
        if let (true, Ty::Func(method)) = (object.is_type, &meaning.ty) {
            let params = std::iter::once(&object.ty).chain(&method.params).cloned().collect();
            let (results, is_variadic) = (method.results.clone(), method.is_variadic);
            meaning.ty = Ty::Func(Signature { type_params: Vec::new(), params, results, is_variadic }.into());
        }
        Some(Use { expr, name, meaning, object: Some(object) })
    }

    /// Writes a use that is no call.
    pub(super) fn mention(&mut self, used: &Use<'_>, usage: Usage) -> Value {
        let Use { name, meaning, object, .. } = used;
        let context = if let Usage::Type(context) = usage { Some(context) } else { None };
        let as_type = |this: &mut Self, ty| Value { is_type: true, ..this.plain(name.at, ty) };
        match meaning.kind {
            Kind::Local(place) => {
                let local = &self.cx.locals[place];
                let expr = match local.variable {
                    Some(variable) => self.body.variable(name.at, variable),
                    None => self.body.other(name.at),
                };
                Value { expr, ..local.value.clone() }
            }
            Kind::Keyword => Value::new(meaning.ty.clone(), self.body.keyword(name.at)),
            Kind::Primitive => as_type(self, meaning.ty.clone()),
            Kind::Type => {
                self.reference(name, meaning, "type", context.unwrap_or_default());
                self.note_outside_interface(&meaning.ty);
                as_type(self, meaning.ty.clone())
            }
            Kind::Absent | Kind::Unbound if context.is_some() && object.is_none() => {
                self.reference(name, meaning, "type", context.unwrap_or_default());
                let ty = meaning.outside.first().map(|Extern { package, module, name, .. }| {
                    Ty::named(Origin::Absent {
                        package: package.clone(),
                        module: module.clone(),
                        name: name.clone(),
                    })
                });
                as_type(self, ty.unwrap_or_default())
            }
            Kind::Function | Kind::Method => {
                let callees = self.function_value(used);
                let receiver = object.as_ref().filter(|object| !object.is_type);
                let expr = match receiver {
                    Some(receiver) => self.body.computed(name.at, &[receiver.expr]),
                    None => self.body.path(name.at, &name.text, &callees, None),
                };
                Value { known: self.known_function(&callees), ..Value::new(meaning.ty.clone(), expr) }
            }
            _ => self.variable_use(used, usage),
        }
    }

    /// A field, a package's variable or constant, or something unknown.
    fn variable_use(&mut self, used: &Use<'_>, usage: Usage) -> Value {
        let Use { name, meaning, object, .. } = used;
        let kind = if usage == Usage::Written { "write" } else { "read" };
        let ids = self.reference(name, meaning, kind, if object.is_some() { "property_access" } else { "" });
        // An absent package's name may be a function's. By custom, that of an error value is not.
        let may_be_function =
            meaning.kind == Kind::Absent && object.is_none() && !name.text.starts_with("Err");
        if may_be_function && usage == Usage::Value {
            self.function_value(used);
        }
        let expr = match object {
            Some(object) => {
                let fields = &ids[..meaning.targets.len().min(ids.len())];
                self.body.member(
                    name.at,
                    object.expr,
                    &name.text,
                    (meaning.kind != Kind::Unbound).then_some(fields),
                )
            }
            None => {
                let literal =
                    meaning.symbols.first().filter(|_| self.body.keeps_expressions()).and_then(literal_id);
                self.body.path(name.at, &name.text, &ids, literal)
            }
        };
        let text = meaning.symbols.first().and_then(|symbol| self.declared(symbol).text.clone());
        let origin = meaning.targets.first().map(|target| target.id);
        let known = if object.is_none() { self.known_function(&ids) } else { None };
        Value { text, origin, known, ..Value::new(meaning.ty.clone(), expr) }
    }

    fn function_value(&mut self, used: &Use<'_>) -> Vec<Id> {
        if self.cx.is_quiet {
            return Vec::new();
        }
        let kind = if used.meaning.kind == Kind::Absent { ExternKind::Unknown } else { ExternKind::Fn };
        let callees = self.ids_of(&used.meaning, kind);
        let site = self.site(CallKind::FnPtr, used.expr, Some(used.name), &used.meaning, &callees);
        let site = self.out.add_site(self.host.id, site, &callees);
        self.body.site(site);
        callees
    }

    /// A `CallSite` that is not added yet.
    pub(super) fn site(
        &mut self,
        kind: CallKind,
        callee: &Expr,
        name: Option<&Name>,
        meaning: &Meaning,
        callees: &[Id],
    ) -> Node {
        let mut path = String::new();
        write_path(callee, &mut path, MAX_LINKS);
        let node = self
            .occurrence(
                L::CALL_SITE,
                &[kind.as_str(), &path],
                name.map_or(callee.span.start(), |name| name.at),
            )
            .and(key::KIND, kind)
            .and(key::CALLEE_NAME, name.map_or("", |name| &name.text))
            .and(key::CALLEE_PATH, path)
            .and(key::RESOLVER, if callees.is_empty() { "" } else { "go" });
        with_unbound(node, meaning)
    }

    /// Gives the ids of what it refers to, those of the workspace first.
    pub(super) fn reference(&mut self, name: &Name, meaning: &Meaning, kind: &str, context: &str) -> Vec<Id> {
        if self.cx.is_quiet {
            return Vec::new();
        }
        let ids = self.ids_of(meaning, if kind == "type" { ExternKind::Struct } else { ExternKind::Static });
        if self.body.wants(Layer::References) {
            let outside = ids[meaning.targets.len()..].iter().map(|&id| Target { id, item: id });
            let targets = Vec::from_iter(meaning.targets.iter().copied().chain(outside));
            let node = self.occurrence(L::REFERENCE, &[kind, &name.text], name.at);
            let node =
                node.and(key::KIND, kind).and(key::NAME, name.text.as_str()).and(key::CONTEXT, context);
            self.out.add_reference(self.host.id, with_unbound(node, meaning), &targets, true);
        }
        ids
    }

    /// The nodes that a name stands for. Those from outside are entered in the base layer.
    pub(super) fn ids_of(&mut self, meaning: &Meaning, kind: ExternKind) -> Vec<Id> {
        let outside = meaning.outside.iter().map(|item| self.output.outside.note(item, kind));
        meaning.targets.iter().map(|target| target.id).chain(outside).collect()
    }

    /// The items that a type names. With `enters` those from outside are entered, and without it only those that were count.
    pub(super) fn items_in(&mut self, ty: &Ty, enters: bool) -> Vec<Id> {
        let (outside, mut ids) = (&mut self.output.outside, Vec::new());
        ty.holds(|part| {
            match part {
                Ty::Basic(name) if *name != "nil" => ids.push(primitive_id(name)),
                Ty::Named(named) => match (&named.origin, Extern::of_type(named)) {
                    (_, Some(item)) if enters => ids.push(outside.note(&item, item.kind)),
                    (_, Some(item)) => ids.extend(Some(item.id()).filter(|&id| outside.has(id))),
                    (Origin::Declared(symbol), None) => ids.push(symbol.id()),
                    _ => {}
                },
                _ => {}
            }
            false
        });
        ids
    }

    /// For a cast or an annotation, only the result's types are linked.
    pub(super) fn operation(
        &mut self,
        at: usize,
        kind: OperationKind,
        operator: &'static str,
        operands: &[&Ty],
        result: &Ty,
    ) {
        if !self.body.wants(Layer::Operations) {
            return;
        }
        let text = |ty: &Ty| Some(ty.text(false)).filter(|text| text != "_").unwrap_or_default();
        let linked = operands.iter().copied().filter(|_| kind != OperationKind::Cast).chain([result]);
        let types = linked.flat_map(|ty| self.items_in(ty, false)).collect();
        let operand_types = operands.iter().map(|ty| text(ty)).collect();
        self.body.operation(
            at,
            Operation { operator, operand_types, result_type: text(result), types, ..Operation::new(kind) },
        );
    }
}

fn with_unbound(node: Node, meaning: &Meaning) -> Node {
    match &meaning.unbound {
        Some((cause, sought)) => node.and(key::UNBOUND, *cause).and(key::SOUGHT, sought),
        None => node,
    }
}

/// The `Literal` that a constant of the workspace is declared as.
fn literal_id(symbol: &Symbol) -> Option<Id> {
    let DeclKind::Value(decl) = &symbol.decl().kind else { return None };
    let is_plain = symbol.is_own()
        && decl.iota.is_some()
        && !decl.is_repeated
        && decl.spec.values.len() == decl.spec.names;
    match &decl.spec.values.get(decl.position).filter(|_| is_plain)?.bare().kind {
        ExprKind::String(text) => Some(LiteralKind::String.id_in(symbol.id(), text)),
        ExprKind::Number(text) => Some(LiteralKind::Number.id_in(symbol.id(), text)),
        _ => None,
    }
}

/// The names of a callee, without the arguments on the way.
pub(super) fn write_path(expr: &Expr, path: &mut String, links: usize) {
    let (inner, end): (&Expr, [&str; 2]) = match &expr.bare().kind {
        ExprKind::Name(name) => return path.push_str(&name.text),
        ExprKind::Closure(..) => return path.push_str("func"),
        ExprKind::Selector(object, name) => (object, [".", &name.text]),
        ExprKind::Call { callee, .. } => (callee, ["()", ""]),
        ExprKind::Index(object, _) => (object, ["[]", ""]),
        ExprKind::Unary(_, inner) | ExprKind::Assert(inner, _) | ExprKind::Composite(Some(inner), _) => {
            (inner, ["", ""])
        }
        _ => return,
    };
    if links > 0 {
        write_path(inner, path, links - 1);
    }
    path.extend(end);
}
