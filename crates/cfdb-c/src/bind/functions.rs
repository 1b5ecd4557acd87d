//! Functions, methods and constructors.

use cfdb_core::schema::{ImplicitUse, ItemKind};
use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};

use super::deduction;
use super::definitions::are_same;
use super::names::{Hit, Want};
use super::overloads::least_arguments;
use super::ty::Ty;
use super::{Binder, Host, Mode};
use crate::link::Symbol;
use crate::syntax::{Code, DeclKind, Expr, Path, Signature, Span, text};

impl Binder<'_> {
    pub(super) fn function(&mut self, symbol: Symbol, is_item: bool) {
        let (id, mut types) = (self.host.id, None);
        for (kind, code) in self.variants(symbol) {
            let Some(signature) = kind.signature() else { continue };
            // What the function declares sees the aliases of its last variant.
            self.cx.locals.retain(|local| !matches!(local.kind, super::LocalKind::Variable(..)));
            let walked = self.function_code(symbol, signature, code, is_item.then_some(id));
            types.get_or_insert(walked);
        }
        let Some(((returns, params), signature)) =
            types.zip(self.workspace.decl(symbol).kind.signature()).filter(|_| is_item)
        else {
            return;
        };
        let (class, declared) =
            (self.class_at(&self.workspace.placed(symbol).scope), self.declaration_of(symbol));
        let (decl, in_class) = (self.workspace.decl(symbol), self.workspace.decl(declared));
        let is_constructor = matches!(decl.kind, DeclKind::Constructor(_));
        let kind = if self.test_qname(symbol).is_some() {
            ItemKind::Test
        } else if class.is_some() {
            ItemKind::Method
        } else {
            ItemKind::Fn
        };
        let least =
            least_arguments(in_class.kind.signature().unwrap_or(signature)).min(least_arguments(signature));
        let mut node = self
            .item(symbol, kind)
            .and(
                key::RETURN_TYPE,
                if returns == Ty::Primitive("void") { String::new() } else { returns.text(self.workspace) },
            )
            .and(key::PARAM_COUNT, params.len())
            .and(key::MIN_ARGS, least)
            // In C, `f()` says nothing of the parameters.
            .and(
                key::MAX_ARGS,
                if signature.is_variadic || self.cx.is_c && !decl.is_definition && params.is_empty() {
                    -1
                } else {
                    params.len() as i64
                },
            )
            .and(key::HAS_SELF, kind == ItemKind::Method && !in_class.marks.is_static && !is_constructor)
            .and(key::IS_CONSTRUCTOR, is_constructor);
        if let Some(class) = class {
            let owner = self.id(class);
            self.out.link(owner, E::HAS_METHOD, id);
            self.link_overridden(class, declared, &mut node);
        }
        self.link_types(id, E::RETURNS, &returns);
        self.add_entry(symbol, class, &mut node);
        self.add_item(node);
        for (position, ((param, ty), (name, node))) in
            signature.params.iter().zip(&params).zip(param_ids(id, signature)).enumerate()
        {
            let end = param.value.as_ref().map_or(param.span.end, |value| value.span.start);
            let tokens = self.unit.placed_tokens(Span { end, ..param.span }).filter(|(_, text, at)| {
                *text != "=" && (at.0 != param.name.at.0 || param.name.text.is_empty())
            });
            let written = text::spaced(tokens.map(|(_, text, _)| text));
            let node =
                self.part_node(L::PARAM, node, (&name, self.offset(param.name.at)), position, &written, ty);
            let may_be_absent = param.value.is_some()
                || matches!(ty.bare(), Ty::Pointer(_))
                || matches!(ty.bare(), Ty::Outside(it) if it.pointee().is_some());
            self.out.attach(id, E::HAS_PARAM, node.and(key::MAY_BE_ABSENT, may_be_absent));
        }
    }

    /// Walks one variant of a function, and gives the types that it returns and takes.
    fn function_code(
        &mut self,
        symbol: Symbol,
        signature: &Signature,
        code: &Code,
        item: Option<Id>,
    ) -> (Ty, Vec<Ty>) {
        self.cx.this = self.object_of(symbol);
        let own = self
            .workspace
            .decl(symbol)
            .kind
            .signature()
            .zip(item)
            .map(|(first, item)| param_ids(item, first))
            .unwrap_or_default();
        let params = Vec::from_iter(signature.params.iter().map(|param| {
            if code.body.is_some() {
                return self
                    .param(param, own.iter().find(|(name, _)| *name == param.name.text).map(|(_, id)| *id));
            }
            let ty = self.ty(&param.ty, "annotation");
            param.value.iter().for_each(|value| _ = self.initialize(&ty, None, value));
            self.name_param(&param.name, &ty);
            ty
        }));
        signature.conditions.iter().for_each(|condition| _ = self.expr(condition));
        self.cx.returns = self.ty(&signature.returns, "return_type");
        code.initializers.iter().for_each(|(member, value)| self.initialize_member(member, value));
        self.statements(&code.statements);
        let returned = self.cx.returned.take().filter(|_| signature.returns.is_deduced());
        (
            returned
                .map_or_else(|| self.cx.returns.clone(), |ty| deduction::deduced(&signature.returns, &ty)),
            params,
        )
    }

    /// One `member(value)` of a constructor, which may also name a base or the class itself.
    fn initialize_member(&mut self, path: &Path, value: &Expr) {
        let params = std::mem::take(&mut self.cx.locals);
        let (meaning, args) = self.path(path, Want::Any);
        let is_base = self.is_type(&meaning) || meaning.outside.is_some();
        let (ty, target) = if is_base {
            self.reference(path.name(), &meaning, "type", "");
            (self.type_of_meaning(&meaning, args), None)
        } else {
            let target = self.mention(path, &meaning, args, None, "write");
            (meaning.hits.first().map(|hit| self.declared_type(hit)).unwrap_or_default(), Some(target.expr))
        };
        self.cx.locals = params;
        let value = self.initialize(&ty, Some(path.name()), value);
        target.into_iter().for_each(|target| self.body.assign(target, value.expr));
    }

    /// Walks the file's own templates again with the types that it gives them.
    pub(super) fn refine(&mut self) {
        let mut next = 0;
        while let Some(hit) = self.instances.get(next).cloned() {
            let (inner, host) =
                (self.context_of(&hit, Mode::Refine), Host { id: self.id(hit.symbol), qname: "".into() });
            let outer = (std::mem::replace(&mut self.cx, inner), std::mem::replace(&mut self.host, host));
            for (kind, code) in self.variants(hit.symbol) {
                let Some(signature) = kind.signature() else { continue };
                self.unwritten(Mode::Refine, |this| {
                    this.scoped(|this| this.function_code(hit.symbol, signature, code, None))
                });
            }
            (self.cx, self.host) = outer;
            next += 1;
        }
    }

    /// The declaration inside the class of a member that is defined outside it, or a function's prototype; or else itself.
    pub(super) fn declaration_of(&mut self, symbol: Symbol) -> Symbol {
        let (workspace, mut seen) = (self.workspace, self.seen(self.workspace.key_of(symbol)));
        seen.retain(|&it| {
            it != symbol && !workspace.decl(it).is_definition && !workspace.decl(it).marks.is_friend
        });
        let same = seen.iter().copied().find(|&it| are_same(workspace, it, symbol));
        let needs_one = workspace.decl(symbol).path.is_qualified();
        same.or_else(|| seen.into_iter().find(|&it| needs_one && self.definitions(it).contains(&symbol)))
            .unwrap_or(symbol)
    }

    /// Whether other code can come by its declaration.
    pub(super) fn is_in_header(&mut self, symbol: Symbol) -> bool {
        let workspace = self.workspace;
        let is_its = |&it: &Symbol| {
            workspace.project.file(it.file).is_header && (it == symbol || are_same(workspace, it, symbol))
        };
        let declared = self.declaration_of(symbol);
        workspace.project.file(declared.file).is_header
            || self.listed(workspace.key_of(symbol)).iter().any(is_its)
    }

    /// Links a method to the virtual ones that it overrides, and says whether the language or outside code may call it unseen.
    fn link_overridden(&mut self, class: Symbol, declared: Symbol, node: &mut Node) {
        let (workspace, decl) = (self.workspace, self.workspace.decl(declared));
        let (Some(signature), name) = (decl.kind.signature(), &decl.name().text) else { return };
        let (own, is_destructor) = (self.own_instance(class), name.starts_with('~'));
        let own_type = self.declared_type(&Hit { symbol: declared, env: own.env.clone() });
        let (mut overridden, mut is_virtual, mut has_outside_base) = (Vec::new(), false, false);
        for (base, _) in self
            .ancestors(&own)
            .into_iter()
            .filter(|_| !decl.marks.is_static && matches!(decl.kind, DeclKind::Function(..)))
        {
            let Ty::Class(base) = base else {
                has_outside_base = true;
                continue;
            };
            let theirs = if is_destructor {
                format!("~{}", workspace.decl(base.symbol).name().text)
            } else {
                name.to_string()
            };
            for symbol in self.declared_in(base.symbol, &theirs) {
                let other = workspace.decl(symbol);
                let Some(other_signature) = other.kind.signature().filter(|it| {
                    it.params.len() == signature.params.len() && it.is_const == signature.is_const
                }) else {
                    continue;
                };
                let is_alike = match (&own_type, self.declared_type(&Hit { symbol, env: base.env.clone() })) {
                    (Ty::Function(own), Ty::Function(theirs)) => own
                        .1
                        .iter()
                        .zip(&theirs.1)
                        .all(|(a, b)| deduction::unify(a.bare(), b.bare(), &mut []) != deduction::Fit::No),
                    _ => true,
                };
                is_virtual |= is_alike && (other.marks.is_virtual || other_signature.overrides);
                overridden.extend(is_alike.then_some(symbol));
            }
        }
        for symbol in overridden.iter().filter(|_| is_virtual) {
            for &definition in self.definitions(*symbol).iter() {
                let theirs = self.id(definition);
                self.out.link(theirs, E::DISPATCHES_TO, node.id);
            }
        }
        let is_special = matches!(decl.kind, DeclKind::Constructor(_)) && least_arguments(signature) <= 1;
        if is_destructor
            || is_special
            || name.starts_with("operator")
            || matches!(name.as_str(), "begin" | "end" | "swap" | "lock" | "unlock")
        {
            node.put(key::IMPLICIT_USE, ImplicitUse::Runtime);
        } else if has_outside_base && !is_virtual
            || name.starts_with("SetUpTest")
            || name.starts_with("TearDownTest")
        {
            // A method overrides one of a base that cannot be read without saying so.
            node.put(key::IMPLICIT_USE, ImplicitUse::Object);
        }
    }
}

/// The name and the id of each parameter. One without a name is named by its position.
pub(super) fn param_ids(item: Id, signature: &Signature) -> Vec<(String, Id)> {
    let mut all = Vec::<(String, Id)>::new();
    for param in &signature.params {
        let name =
            if param.name.text.is_empty() { all.len().to_string() } else { param.name.text.to_string() };
        let twins = all.iter().filter(|(earlier, _)| *earlier == name).count();
        let id = item.child(&["Param", &name, &twins.to_string()]);
        all.push((name, id));
    }
    all
}
