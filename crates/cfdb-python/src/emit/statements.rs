//! The walk over a file's statements.

use cfdb_core::Layer;
use cfdb_core::schema::{Construct, OperationKind};
use cfdb_extract::body::{self, Around, Outcome};
use cfdb_extract::nesting::{Nesting, Operation};

use super::mentions::Slot;
use super::{Emitter, param_id};
use crate::summary::{Assign, Block, DeclId, DeclKind, ExprId, ExprKind, Home, Stmt};

impl Emitter<'_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Test(value) => _ = self.expr(*value, Slot::Plain),
            Stmt::Class(class) => _ = self.expr(*class, Slot::Type("")),
            Stmt::Bind(target) => _ = self.expr(*target, Slot::Written),
            Stmt::Discard(value) => {
                let value = self.expr(*value, Slot::Plain);
                self.body.discard(value);
            }
            Stmt::Annotation(annotation) => self.written_type(OperationKind::Annotation, *annotation),
            Stmt::Assign(assign) => self.assignment(assign),
            Stmt::Mention { name, is_export } => self.name_only(*name, *is_export),
            Stmt::Local(name) => self.body.local_name(name),
            Stmt::Return(at, value) => {
                let value = self.expr(*value, Slot::Passed);
                self.body.returned(*at as usize, value);
            }
            Stmt::Raise(at, parts) => {
                parts.iter().for_each(|&part| _ = self.expr(part, Slot::Raised));
                self.operation(OperationKind::Throw, "raise", *at, &parts[..parts.len().min(1)], None);
            }
            Stmt::Item(decl, body) => self.definition(*decl, body),
            Stmt::Block(block, body) => {
                let outer = match block {
                    Block::For => self.body.enter(Construct::Loop),
                    Block::While => self.body.enter_with(Nesting::inside_while),
                    Block::Branch => self.body.enter(Construct::Branch),
                    Block::Try(raises) => self
                        .body
                        .enter_try(raises.map(|it| if it { Outcome::Propagated } else { Outcome::Handled })),
                };
                self.statements(body);
                self.body.leave(outer);
            }
            Stmt::Fork => self.body.branch(),
        }
    }

    fn definition(&mut self, decl: DeclId, body: &[Stmt]) {
        let (summary, was_import_time) = (self.summary, self.is_import_time);
        let func = summary[decl].func().map(|func| &summary[func]);
        let outer = self.enter(decl, func.is_some_and(|func| func.is_async));
        // A function's header runs where it is defined.
        let inner = self.body.enter_with(|_| Nesting::of_item(false));
        if let Some(func) = func {
            func.decorators.iter().for_each(|decorator| self.decorator(decorator.value));
            self.params(&func.params);
            func.returns.into_iter().for_each(|returns| _ = self.expr(returns, Slot::Type("return_type")));
            self.is_import_time = false;
        }
        if let Some(class) = summary[decl].class().map(|class| &summary[class]) {
            class.decorators.iter().for_each(|decorator| self.decorator(decorator.value));
            class.bases.iter().for_each(|&base| _ = self.expr(base, Slot::Type("extends")));
            class.keywords.iter().for_each(|(_, value)| _ = self.expr(*value, Slot::Passed));
        }
        self.body.leave(inner);
        if let Some((hash, tokens)) = summary.code.details(decl).and_then(|details| details.shape.clone()) {
            self.body.measured(hash, tokens);
        }
        self.statements(body);
        self.is_import_time = was_import_time;
        self.leave(outer);
    }

    pub(super) fn params(&mut self, params: &[DeclId]) {
        for &param in params {
            let decl = &self.summary[param];
            decl.annotation
                .into_iter()
                .for_each(|annotation| _ = self.expr(annotation, Slot::Type("annotation")));
            if let DeclKind::Param { default: Some(default), .. } = decl.kind {
                let (value, span) = (self.expr(default, Slot::Passed), self.summary.code.annotation(default));
                if !matches!(self.summary[default].kind, ExprKind::None | ExprKind::Unknown) {
                    self.body.default_for(&decl.name, &[], value, span.range(), false);
                }
            }
            let node =
                self.body.keeps_expressions().then(|| param_id(self.program, self.at(param))).flatten();
            let variable = self.body.declare_param(&decl.name, *decl.at as usize, node);
            self.variables.extend(decl.symbol.map(|symbol| (symbol, variable)));
        }
    }

    fn assignment(&mut self, assign: &Assign) {
        let summary = self.summary;
        let outer = assign.item.map(|item| self.enter(item, false));
        let home = |target: &ExprId| match summary[*target].kind {
            ExprKind::Target(decl) => summary[decl].home(),
            _ => None,
        };
        match assign.annotation {
            Some(annotation) if assign.targets.iter().any(|it| home(it) == Some(Home::Local)) => {
                self.written_type(OperationKind::Annotation, annotation);
            }
            Some(annotation) => {
                _ = self.expr(
                    annotation,
                    Slot::Type(if assign.targets.is_empty() { "alias" } else { "annotation" }),
                )
            }
            None => {}
        }
        // The calls of another name are bound to the function itself, so that to give it one is no site.
        let is_alias = !assign.is_part
            && assign.targets.iter().all(|it| matches!(home(it), Some(Home::Local | Home::Module)));
        let is_whole = |value: ExprId| {
            assign.targets.iter().all(|&it| matches!(summary[it].kind, ExprKind::Target(decl) if summary[decl].value() == Some(value)))
        };
        let value = assign.value.map(|value| {
            match is_alias && is_whole(value) && summary[value].kind.name().is_some() {
                true => self.expr(value, Slot::Aliased),
                false => self.expr(value, Slot::Passed),
            }
        });
        for &target in &assign.targets {
            let (mut parts, is_whole) =
                (Vec::new(), !matches!(summary[target].kind, ExprKind::Collection(..)));
            self.targets(target, &mut parts);
            match (value, &parts[..]) {
                (Some(value), [only]) if is_whole && !assign.is_part => self.body.assign(*only, value),
                (Some(value), _) => self.body.destructure(&parts, value),
                (None, _) => {}
            }
        }
        outer.into_iter().for_each(|outer| self.leave(outer));
    }

    fn targets(&mut self, target: ExprId, parts: &mut Vec<body::ExprId>) {
        match &self.summary[target].kind {
            ExprKind::Collection(_, inner) => inner.iter().for_each(|&part| self.targets(part, parts)),
            _ => parts.push(self.expr(target, Slot::Written)),
        }
    }

    /// A cast, or a type that is written on a local.
    pub(super) fn written_type(&mut self, kind: OperationKind, annotation: ExprId) {
        if kind == OperationKind::Annotation {
            self.expr(annotation, Slot::Type("annotation"));
        }
        // The items must be in the base layer, whichever others are asked for.
        let types = self.types_inside(self.at(annotation));
        if self.body.wants(Layer::Operations) {
            let at = Some(self.summary.code.annotation(annotation).0)
                .filter(|&at| at > 0)
                .unwrap_or(*self.summary[annotation].at);
            let operator = if kind == OperationKind::Cast { "cast" } else { "" };
            let result_type = self.normalized(self.at(annotation));
            self.body
                .operation(at as usize, Operation { operator, result_type, types, ..Operation::new(kind) });
        }
    }

    fn enter(&mut self, item: DeclId, is_async: bool) -> (DeclId, Around) {
        let around = self.body.enter_item(self.id(item), &self.qname(item), self.own.is_test, is_async);
        (std::mem::replace(&mut self.host, item), around)
    }

    fn leave(&mut self, (host, around): (DeclId, Around)) {
        self.host = host;
        self.body.leave(around);
    }
}
