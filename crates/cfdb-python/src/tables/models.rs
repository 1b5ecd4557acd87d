//! Which classes and variables stand for tables, and which of their attributes for columns.

use std::rc::Rc;

use super::{Finder, django, sqlalchemy};
use crate::check::{Ty, Type};
use crate::program::At;
use crate::summary::{Arg, DeclId, ExprId, ExprKind, Home, keyword, positional};

/// How many variables and calls are followed from a row to the query that gave it.
const MAX_STEPS: usize = 24;

pub(super) struct Model {
    pub via: &'static str,
    /// Empty if it is not known.
    pub table: String,
    /// Each attribute with its column.
    pub columns: Vec<(String, String)>,
    /// Each of Django's relations with the model that it leads to.
    pub relations: Vec<(String, At<DeclId>)>,
}

impl Model {
    pub fn new(via: &'static str, table: String) -> Self {
        Self { via, table, columns: Vec::new(), relations: Vec::new() }
    }

    /// By its attribute's name, or its own.
    pub fn column(&self, name: &str) -> Option<&str> {
        let columns = || self.columns.iter();
        columns()
            .find(|it| it.0 == name)
            .or_else(|| columns().find(|it| it.1 == name))
            .map(|it| it.1.as_str())
    }
}

impl<'p> Finder<'p> {
    pub(super) fn model(&mut self, decl: At<DeclId>) -> Option<Rc<Model>> {
        if !self.models.contains_key(&decl) {
            let model = match self.program[decl].class() {
                _ if self.program.is_library(decl.file) => None,
                Some(_) if self.checker.is_django_model(decl) => self.django_model(decl),
                Some(_) => self.mapped_class(decl),
                None => self.core_table(decl),
            };
            self.models.insert(decl, model.map(Rc::new));
        }
        self.models[&decl].clone()
    }

    /// The model that an expression is.
    pub(super) fn model_named(&mut self, expr: At<ExprId>) -> Option<Rc<Model>> {
        self.program[expr].kind.name()?;
        let (found, ty) = (self.checker.follow(expr), self.checker.type_of(expr));
        let classes = ty.parts().iter().filter(|part| part.is_class()).filter_map(Ty::declaration);
        classes.chain(found.decls()).find_map(|decl| self.model(decl))
    }

    /// The model of which a value is a row: by its type, or else by the query that it comes from.
    pub(super) fn model_of_row(&mut self, value: At<ExprId>) -> Option<Rc<Model>> {
        let ty = self.checker.type_of(value);
        match self.model_of_type(&ty) {
            None if !ty.is_known() => self.model_in_chain(value),
            model => model,
        }
    }

    pub(super) fn model_of_type(&mut self, ty: &Type) -> Option<Rc<Model>> {
        ty.parts()
            .iter()
            .filter(|part| !part.is_class())
            .filter_map(Ty::declaration)
            .find_map(|class| self.model(class))
    }

    /// The model that a chain of calls starts from, or that is the first argument of one of them.
    pub(super) fn model_in_chain(&mut self, start: At<ExprId>) -> Option<Rc<Model>> {
        let (program, mut pending) = (self.program, vec![start]);
        for _ in 0..MAX_STEPS {
            let expr = pending.pop()?;
            if let Some(model) = self.model_named(expr) {
                return Some(model);
            }
            let at = |id| expr.file.at(id);
            match &program[expr].kind {
                ExprKind::Call { callee, args } => {
                    pending.extend(positional(args).take(1).map(|arg| at(arg.value)));
                    pending.extend(program[at(*callee)].kind.object().map(at));
                }
                ExprKind::Attribute { object, name, .. } if name == "query" => pending.push(at(*object)),
                ExprKind::Await(inner) | ExprKind::Taken(_, inner) => pending.push(at(*inner)),
                ExprKind::Name { .. } => {
                    let found = self.checker.find(expr);
                    pending
                        .extend(found.decls().filter_map(|decl| Some(decl.file.at(program[decl].value()?))));
                }
                _ => {}
            }
        }
        None
    }

    /// The variables of a class and its bases in the workspace, each with the last name and the arguments of
    /// the call that it is given.
    pub(super) fn attributes(&mut self, class: At<DeclId>) -> Vec<(At<DeclId>, &'p str, &'p [Arg])> {
        let (program, bases, mut all) = (self.program, self.checker.bases(class), Vec::new());
        for base in
            bases.order.iter().rev().filter_map(Ty::declaration).filter(|it| !program.is_library(it.file))
        {
            let members =
                program[base].class().into_iter().flat_map(|class| &program.members(base.file.at(class)).0);
            let decls =
                members.flat_map(|(_, symbol)| self.checker.class_decls(base.file.at(*symbol), false));
            for decl in decls.filter(|&decl| program[decl].home() == Some(Home::Class)) {
                let call = program[decl].value().and_then(|value| program[decl.file.at(value)].kind.call());
                let maker = call.and_then(|(callee, _)| program[decl.file.at(callee)].kind.name());
                all.retain(|(known, ..): &(At<DeclId>, _, _)| program[*known].name != program[decl].name);
                all.push((
                    decl,
                    maker.map_or("", |name| name.as_str()),
                    call.map_or(&[][..], |(_, args)| args),
                ));
            }
        }
        all
    }

    /// The value of one of a class's variables.
    pub(super) fn setting(&mut self, class: At<DeclId>, name: &str) -> Option<At<ExprId>> {
        let found = self.checker.member(&Ty::This { class, is_class: true }.into(), &name.into(), false);
        let decl = found.decls().next()?;
        Some(decl.file.at(self.program[decl].value()?))
    }

    pub(super) fn known_text(&mut self, expr: At<ExprId>) -> Option<String> {
        Some(self.checker.text(expr)).filter(|text| !text.contains("${"))
    }

    fn mapped_class(&mut self, class: At<DeclId>) -> Option<Model> {
        let (program, attributes) = (self.program, self.attributes(class));
        let row = &program[class.file.at(program[class].class()?)];
        let is_sqlmodel = row.keywords.iter().any(|(name, it)| {
            name == "table" && matches!(program[class.file.at(*it)].kind, ExprKind::Bool(true))
        });
        let has_columns = attributes.iter().any(|(_, maker, _)| sqlalchemy::COLUMNS.contains(maker));
        let is_flask = row
            .bases
            .iter()
            .any(|&base| program[class.file.at(base)].kind.name().is_some_and(|name| name == "Model"));
        let table = match self.setting(class, "__tablename__") {
            Some(name) => self.known_text(name).unwrap_or_default(),
            None if is_sqlmodel => program[class].name.to_lowercase().to_string(),
            None if is_flask && has_columns && self.setting(class, "__abstract__").is_none() => {
                snake_case(&program[class].name)
            }
            None => return None,
        };
        let mut model = Model::new(sqlalchemy::VIA, table);
        for (decl, maker, args) in attributes {
            let row = &program[decl];
            let is_typed = row.annotation.is_some()
                && !row.name.starts_with('_')
                && !maker.to_lowercase().starts_with("relationship");
            if is_typed || sqlalchemy::COLUMNS.contains(&maker) {
                let written = keyword(args, "name")
                    .or(positional(args).next().map(|arg| arg.value))
                    .filter(|_| maker != "Field");
                let written =
                    written.filter(|&it| matches!(program[decl.file.at(it)].kind, ExprKind::String(_)));
                let column = written.and_then(|it| self.known_text(decl.file.at(it)));
                model.columns.push((row.name.to_string(), column.unwrap_or_else(|| row.name.to_string())));
            }
        }
        Some(model)
    }

    /// `users = Table("users", metadata, Column("id", …))`.
    fn core_table(&mut self, variable: At<DeclId>) -> Option<Model> {
        let (program, at) = (self.program, |id| variable.file.at(id));
        let (callee, args) = program[at(program[variable].value()?)].kind.call()?;
        program[at(callee)].kind.name().filter(|name| *name == "Table")?;
        let columns: Vec<_> = args.iter().filter_map(|arg| program[at(arg.value)].kind.call()).collect();
        let columns = columns
            .into_iter()
            .filter(|(callee, _)| program[at(*callee)].kind.name().is_some_and(|name| name == "Column"));
        let names: Vec<String> =
            columns.filter_map(|(_, args)| self.known_text(at(args.first()?.value))).collect();
        self.checker
            .outside_names(at(callee))
            .iter()
            .find(|qname| qname.contains("sqlalchemy") || qname.starts_with("sqlmodel."))?;
        let model = Model::new(sqlalchemy::VIA, self.known_text(at(args.first()?.value))?);
        Some(Model { columns: names.into_iter().map(|name| (name.clone(), name)).collect(), ..model })
    }

    fn django_model(&mut self, class: At<DeclId>) -> Option<Model> {
        let program = self.program;
        let own_meta = program.member(class.file.at(program[class].class()?), "Meta");
        let meta = own_meta.and_then(|symbol| self.checker.class_decls(symbol, false).pop());
        let mut option = |name| self.setting(meta?, name);
        let [is_abstract, is_proxy] = ["abstract", "proxy"]
            .map(|name| option(name).is_some_and(|it| matches!(program[it].kind, ExprKind::Bool(true))));
        let (table, label) = (option("db_table"), option("app_label"));
        if is_abstract {
            return None;
        }
        // An application is named after the package that holds its `models`.
        let modules: Vec<&str> = program.name(class.file).split('.').collect();
        let package =
            modules.iter().rposition(|name| *name == "models").unwrap_or(modules.len() - 1).checked_sub(1);
        let label = label
            .and_then(|it| self.known_text(it))
            .or(package.map(|at| modules[at].to_owned()))
            .unwrap_or_default();
        let table = match table {
            Some(table) => self.known_text(table).unwrap_or_default(),
            None if is_proxy => {
                self.models.insert(class, None);
                let bases = self.checker.bases(class);
                bases
                    .order
                    .iter()
                    .skip(1)
                    .filter_map(Ty::declaration)
                    .find_map(|base| self.model(base))?
                    .table
                    .clone()
            }
            None => format!("{label}_{}", program[class].name.to_lowercase()),
        };
        let (mut model, mut key) = (Model::new(django::VIA, table), None);
        for (decl, maker, args) in self.attributes(class) {
            let (name, is_relation) =
                (program[decl].name.to_string(), matches!(maker, "ForeignKey" | "OneToOneField"));
            if is_relation || maker == "ManyToManyField" {
                let related =
                    args.first().map(|arg| self.checker.follow(decl.file.at(arg.value))).unwrap_or_default();
                model.relations.extend(related.decls().next().map(|related| (name.clone(), related)));
            }
            if is_relation || (maker.ends_with("Field") && maker != "ManyToManyField") {
                let written = keyword(args, "db_column").and_then(|it| self.known_text(decl.file.at(it)));
                let column =
                    written.unwrap_or_else(|| if is_relation { format!("{name}_id") } else { name.clone() });
                key = key.or(keyword(args, "primary_key").map(|_| column.clone()));
                model.columns.push((name, column));
            }
        }
        model.columns.push(("pk".to_owned(), key.unwrap_or_else(|| "id".to_owned())));
        Some(model)
    }
}

/// As Flask-SQLAlchemy names a table after its class.
fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let starts_word = |at: usize| {
        at > 0
            && chars[at].is_uppercase()
            && (!chars[at - 1].is_uppercase() || chars.get(at + 1).is_some_and(|next| next.is_lowercase()))
    };
    (0..chars.len())
        .flat_map(|at| starts_word(at).then_some('_').into_iter().chain(chars[at].to_lowercase()))
        .collect()
}
