//! Functions, classes and type aliases.

use ruff_python_ast as ast;
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::names::Bound;
use super::scopes::ScopeKind;
use super::{Lowerer, span, start};
use crate::summary::{
    Aside, Assign, Class, ClassForm, DeclId, DeclKind, Decorator, Details, ExprId, ExprKind, Flavor, Flow,
    Func, ParamForm, Span, Stmt,
};
use crate::text;

/// A parameter whose default and annotation are lowered, in the scope around its function.
pub(super) struct Param<'a> {
    name: &'a ast::Identifier,
    form: ParamForm,
    default: Option<ExprId>,
    annotation: Option<ExprId>,
}

/// The methods whose receiver is the class, with no decorator to say so.
const CLASS_METHODS: [&str; 3] = ["__new__", "__init_subclass__", "__class_getitem__"];

impl Lowerer<'_> {
    pub(super) fn function(&mut self, def: &ast::StmtFunctionDef) -> Stmt {
        let is_method = self.scope().kind == ScopeKind::Class;
        let mut func = Func { is_method, is_async: def.is_async, ..Func::default() };
        func.decorators = self.decorators(&def.decorator_list);
        if is_method && CLASS_METHODS.contains(&def.name.as_str()) {
            func.flavor = Flavor::ClassMethod;
        }
        func.decorators.clone().iter().for_each(|decorator| self.apply(decorator.value, &mut func));
        func.earlier = self.earlier_parts(&def.name, func.flavor == Flavor::Setter);
        let has_receiver = is_method && func.flavor != Flavor::Static;
        let func = self.out.add(func);
        let decl = self.prepare(&def.name, start(&def.name), DeclKind::Function(func), None);

        let mut statements = self.enter_type_params(def.type_params.as_deref(), decl).1;
        let params = self.params(Some(&def.parameters));
        self.out[func].returns = def.returns.as_ref().map(|returns| self.annotation(returns));
        let mut bound = self.bound_names(&def.body, false);
        bound.names.extend(Self::names_of(&params));
        self.enter(ScopeKind::Function(func), decl, bound);
        self.out[func].params = self.declare_params(&params, has_receiver);
        let (doc, body) = self.docstring(&def.body);
        // What an annotated function of a library does with its locals matters to nobody.
        if !self.options.is_library || self.out[func].returns.is_none() || is_method {
            statements.extend(self.block(body));
        }
        self.leave();
        self.leave();
        self.bind(decl);

        let last = def.returns.as_ref().map_or(def.parameters.end(), |returns| returns.end());
        self.describe(decl, (def.range(), &def.decorator_list, &def.name, last), (doc, body, &[]));
        Stmt::Item(decl, statements)
    }

    pub(super) fn class(&mut self, def: &ast::StmtClassDef) -> Stmt {
        let decorators = self.decorators(&def.decorator_list);
        let class = self.out.add(Class { decorators, ..Class::default() });
        let decl = self.prepare(&def.name, start(&def.name), DeclKind::Class(class), None);
        let (type_params, mut statements) = self.enter_type_params(def.type_params.as_deref(), decl);
        self.out[class].type_params = type_params;
        for base in def.bases() {
            let base = if base.is_subscript_expr() { self.annotation(base) } else { self.expr(base) };
            let generic =
                if let ExprKind::Subscript { object, .. } = self.out[base].kind { object } else { base };
            let name = self.out[generic].kind.name().map_or("", |name| name.as_str());
            if name == "Protocol"
                && matches!(
                    &*self.out.path(generic),
                    "Protocol" | "t.Protocol" | "typing.Protocol" | "typing_extensions.Protocol"
                )
            {
                self.out[class].form = ClassForm::Protocol;
            } else if name.ends_with("Enum")
                || ["Flag", "IntFlag", "TextChoices", "IntegerChoices"].contains(&name)
            {
                self.out[class].form = ClassForm::Enum;
            }
            self.out[class].bases.push(base);
        }
        for keyword in def.keywords() {
            let name = keyword.arg.as_ref().map_or("", |name| name.as_str()).into();
            let value = self.expr(&keyword.value);
            self.out[class].keywords.push((name, value));
        }
        let bound = self.bound_names(&def.body, false);
        self.enter(ScopeKind::Class, decl, bound);
        let (doc, body) = self.docstring(&def.body);
        statements.extend(self.block(body));
        let scope = self.leave();
        self.out[class].members = Aside(scope.names());
        if self.out[class]
            .bases
            .iter()
            .any(|&base| self.out[base].kind.name().is_some_and(|it| it == "NamedTuple"))
        {
            let inside = self.out.all_decls().skip(decl.0 as usize);
            let fields =
                inside.filter(|(_, it)| it.parent == decl && it.is_field() && it.annotation.is_some());
            self.out[class].fields = fields.map(|(field, _)| field).collect();
        }
        self.leave();
        self.bind(decl);

        let header =
            def.arguments.as_ref().map(|it| it.end()).or(def.type_params.as_ref().map(|it| it.end()));
        let last = header.unwrap_or(def.name.end());
        self.describe(decl, (def.range(), &def.decorator_list, &def.name, last), (doc, body, &scope.holes));
        Stmt::Item(decl, statements)
    }

    pub(super) fn type_alias(&mut self, alias: &ast::StmtTypeAlias, out: &mut Vec<Stmt>) {
        let item = self.scope().item;
        out.extend(self.enter_type_params(alias.type_params.as_deref(), item).1);
        let value = self.annotation(&alias.value);
        self.leave();
        let Some(name) = alias.name.as_name_expr() else { return };
        let decl = self.declare(&name.id, start(name), DeclKind::TypeAlias(value));
        let is_item = self.out[decl].node.is_some();
        if is_item && !self.options.is_library {
            let body_hash = self.fingerprint(alias.value.range(), &[]).hash();
            let details =
                Details { span: span(alias), signature: span(alias), body_hash, ..Details::default() };
            self.out.code.details.push((decl, details));
            self.scope().holes.push(alias.range());
        }
        out.extend((!is_item).then(|| Stmt::Local(name.id.as_str().into())));
        let (annotation, item) = (Some(value), is_item.then_some(decl));
        out.push(Stmt::Assign(Box::new(Assign {
            targets: Vec::new(),
            annotation,
            value: None,
            is_part: false,
            item,
        })));
    }

    pub(super) fn params<'a>(&mut self, params: Option<&'a ast::Parameters>) -> Vec<Param<'a>> {
        let Some(all) = params else { return Vec::new() };
        let named = |params: &'a [ast::ParameterWithDefault], form| {
            params.iter().map(move |param| (&param.parameter, param.default.as_deref(), form))
        };
        let params = (named(&all.posonlyargs, ParamForm::Plain).chain(named(&all.args, ParamForm::Plain)))
            .chain(all.vararg.as_deref().map(|param| (param, None, ParamForm::Rest)))
            .chain(named(&all.kwonlyargs, ParamForm::KeywordOnly))
            .chain(all.kwarg.as_deref().map(|param| (param, None, ParamForm::RestKeywords)));
        let lower = |(param, default, form): (&'a ast::Parameter, Option<&ast::Expr>, _)| {
            let annotation = param.annotation.as_ref().map(|annotation| self.annotation(annotation));
            let default = default.map(|written| {
                let default = self.expr(written);
                self.out.code.annotations.push((default, span(written)));
                default
            });
            Param { name: &param.name, form, default, annotation }
        };
        params.map(lower).collect()
    }

    pub(super) fn declare_params(&mut self, params: &[Param<'_>], has_receiver: bool) -> Vec<DeclId> {
        let declare = |(at, &Param { name, form, default, annotation }): (usize, &Param<'_>)| {
            let is_receiver = has_receiver && at == 0 && form == ParamForm::Plain;
            let decl =
                self.prepare(name, start(name), DeclKind::Param { form, default, is_receiver }, annotation);
            self.bind(decl);
            decl
        };
        params.iter().enumerate().map(declare).collect()
    }

    pub(super) fn names_of(params: &[Param<'_>]) -> impl Iterator<Item = (smol_str::SmolStr, bool)> {
        params.iter().map(|param| (param.name.as_str().into(), false))
    }

    /// The documentation that starts a body, and the rest of the body.
    pub(super) fn docstring<'a>(&mut self, body: &'a [ast::Stmt]) -> (String, &'a [ast::Stmt]) {
        let [ast::Stmt::Expr(first), rest @ ..] = body else { return (String::new(), body) };
        let Some(doc) = first.value.as_string_literal_expr() else { return (String::new(), body) };
        self.scope().holes.push(first.range());
        (if self.options.is_library { String::new() } else { text::dedented(doc.value.to_str()) }, rest)
    }

    fn decorators(&mut self, written: &[ast::Decorator]) -> Vec<Decorator> {
        self.scope().calls += written.len() as u32;
        let lower = |it: &ast::Decorator| Decorator {
            value: self.expr(&it.expression),
            span: Aside(span(&it.expression)),
        };
        written.iter().map(lower).collect()
    }

    /// Notes what a decorator makes of a function, by its last name.
    fn apply(&self, decorator: ExprId, func: &mut Func) {
        let callee = self.out[decorator].kind.call().map_or(decorator, |(callee, _)| callee);
        match self.out[callee].kind.name().map_or("", |name| name.as_str()) {
            "overload" => func.is_overload = true,
            "contextmanager" | "asynccontextmanager" => func.is_context_manager = true,
            _ if !func.is_method => {}
            "staticmethod" => func.flavor = Flavor::Static,
            "classmethod" if func.flavor == Flavor::Plain => func.flavor = Flavor::ClassMethod,
            "setter" | "deleter" => func.flavor = Flavor::Setter,
            name if name.ends_with("property") || matches!(name, "getter" | "reify" | "_magic_enum_attr") => {
                func.flavor = Flavor::Getter;
            }
            _ => {}
        }
    }

    /// The overloads that a function follows, or the other functions of a setter's property.
    fn earlier_parts(&mut self, name: &str, is_setter: bool) -> Vec<DeclId> {
        let flow = self.scope().slot(name).map(|slot| self.scope().state.get(slot));
        let Some(&Flow::Decl(last)) = flow.map(|flow| &self.out[flow]) else { return Vec::new() };
        match self.out[last].func().map(|func| &self.out[func]) {
            Some(func) if func.is_overload || is_setter => {
                func.earlier.iter().copied().chain([last]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Enters the scope of an item's type parameters, which is there even if it has none.
    fn enter_type_params(
        &mut self,
        params: Option<&ast::TypeParams>,
        item: DeclId,
    ) -> (Vec<DeclId>, Vec<Stmt>) {
        let params = params.map_or(&[][..], |params| &params.type_params);
        let names = params.iter().map(|param| (param.name().as_str().into(), false)).collect();
        self.enter(ScopeKind::TypeParams, item, Bound { names, ..Bound::default() });
        let (mut decls, mut statements) = (Vec::new(), Vec::new());
        for param in params {
            let bound =
                param.as_type_var().and_then(|it| it.bound.as_ref()).map(|bound| self.annotation(bound));
            let default = param.default().map(|default| self.annotation(default));
            decls.push(self.declare(param.name(), start(param.name()), DeclKind::TypeParam { bound }));
            statements.push(Stmt::Local(param.name().as_str().into()));
            statements.extend(bound.into_iter().chain(default).map(Stmt::Annotation));
        }
        (decls, statements)
    }

    /// Keeps an item's details. `last` is where the last part of its header ends.
    fn describe(
        &mut self,
        decl: DeclId,
        (whole, decorators, name, last): (TextRange, &[ast::Decorator], &ast::Identifier, TextSize),
        (doc, body, holes): (String, &[ast::Stmt], &[TextRange]),
    ) {
        self.scope().holes.push(whole);
        if self.options.is_library {
            return;
        }
        let keyword = self.keyword_after(decorators.last().map_or(whole.start(), Ranged::end));
        let colon = self.colon_after(last).clamp(name.end(), whole.end().max(name.end()));
        let mut signature = self.fingerprint(TextRange::new(name.end(), colon), &[]);
        let func = self.out[decl].func().map(|func| &self.out[func]);
        signature.boundary(u8::from(func.is_some_and(|func| func.is_async)));
        let first = body.first().map_or(whole.end(), Ranged::start).min(whole.end());
        let code = self.fingerprint(TextRange::new(first, whole.end()), holes);
        let is_empty = matches!(body, [] | [ast::Stmt::Expr(_)]) && code.token_count() <= 1;
        let details = Details {
            span: span(&whole),
            signature: Span(keyword.min(colon).to_u32(), colon.to_u32()),
            body: Some(colon.to_u32()),
            signature_hash: signature.hash(),
            body_hash: if is_empty && func.is_some() { String::new() } else { code.hash() },
            shape: func.filter(|_| !is_empty).map(|_| (code.shape_hash(), code.token_count())),
            doc,
            is_conditional: self.scope().branches > 0,
        };
        self.out.code.details.push((decl, details));
    }
}
