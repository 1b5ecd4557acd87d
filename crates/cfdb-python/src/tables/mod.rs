//! The tables that the models of SQLAlchemy, SQLModel and Django declare, and the code that reads and writes them.

mod django;
mod models;
mod sqlalchemy;

use std::rc::Rc;

use cfdb_core::language::{Code, CodePlace, Database, TableAccess};
use cfdb_extract::cache::Cache;
use cfdb_extract::{Lines, map_largest_first};
use rustc_hash::FxHashMap;

use self::models::Model;
use crate::check::Checker;
use crate::program::{At, FileId, LANGUAGE, Linked, Program, Reads};
use crate::project::{self, Project};
use crate::summary::{DeclId, ExprId, ExprKind, Summary};
use crate::{MAX_THREADS, STACK_BYTES, text};

/// A workspace that spells none of these has no model.
const SIGNS: [&str; 3] = ["sqlalchemy", "sqlmodel", "django.db"];

struct Finder<'p> {
    program: &'p Program<'p>,
    checker: Checker<'p>,
    file: FileId,
    summary: &'p Summary,
    lines: Lines<'p>,
    models: FxHashMap<At<DeclId>, Option<Rc<Model>>>,
    found: Database,
}

pub(crate) fn read(code: &Code<'_>) -> Database {
    if !code.files.iter().any(|file| SIGNS.iter().any(|sign| file.text.contains(sign))) {
        return Database::default();
    }
    let read = || {
        let sources = project::with_manifests(code.sources, code.files.iter().map(|file| file.path));
        let (cache, project) = (
            Cache::new(code.sources.cache(), LANGUAGE, env!("CFDB_STAMP")),
            Project::read(&sources, &mut Vec::new()).ok()?,
        );
        // A package's classes have the same names whether or not it is installed.
        let linked = Linked::new(&sources, &cache, project, Default::default());
        let files: Vec<FileId> = code.files.iter().filter_map(|file| linked.file_at(file.path)).collect();
        Some(map_largest_first(
            &files,
            |file| linked.files[file.index()].summarised.outline.size,
            |&file| in_file(&linked, file),
        ))
    };
    let mut all = Database::default();
    for mut own in
        cfdb_extract::on_large_stacks(MAX_THREADS, STACK_BYTES, read).ok().flatten().into_iter().flatten()
    {
        all.tables.append(&mut own.tables);
        all.accesses.append(&mut own.accesses);
    }
    all
}

fn in_file(linked: &Linked<'_>, file: FileId) -> Database {
    let (reads, bytes) = (
        Reads::new(linked.files.len()),
        linked.sources.read(&linked.files[file.index()].path).unwrap_or_default(),
    );
    let (program, text, summary) =
        (&Program::new(linked, &reads, Some(file)), text::decode(&bytes).0, linked.summary(file));
    let (models, found) = Default::default();
    let mut finder = Finder {
        program,
        checker: Checker::new(program),
        file,
        summary,
        lines: Lines::new(&text),
        models,
        found,
    };
    for (id, _) in summary.all_decls().filter(|(id, decl)| decl.node == Some(*id)) {
        let model = finder.model(file.at(id));
        finder.found.tables.extend(
            model.map(|it| (it.table.clone(), it.columns.iter().map(|column| column.1.clone()).collect())),
        );
    }
    for (id, expr) in summary.all_exprs() {
        match &expr.kind {
            ExprKind::Attribute { object, name, is_stored, .. } => {
                finder.column(id, *object, name, *is_stored)
            }
            ExprKind::Call { callee, args } => {
                finder.django_call(*callee, args);
                finder.sqlalchemy_call(id, *callee, args);
            }
            _ => {}
        }
    }
    finder.found.accesses.sort();
    finder.found.accesses.dedup();
    finder.found
}

impl Finder<'_> {
    /// `Model.name` in a query reads that column, and `row.name = …` writes it.
    fn column(&mut self, id: ExprId, mut object: ExprId, name: &str, is_stored: bool) {
        if let ExprKind::Attribute { object: table, name, .. } = &self.summary[object].kind
            && matches!(name.as_str(), "c" | "columns")
        {
            object = *table;
        }
        let model = if is_stored {
            self.model_of_row(self.file.at(object))
        } else {
            self.model_named(self.file.at(object))
        };
        let Some(model) = model.filter(|model| is_stored || model.via != django::VIA) else { return };
        match model.column(name) {
            Some(column) => {
                self.access(id, &model, if is_stored { "assign" } else { "column" }, is_stored, column)
            }
            None if name == "query" => self.access(id, &model, name, false, "*"),
            None => {}
        }
    }

    fn access(&mut self, at: ExprId, model: &Model, operation: &str, is_write: bool, column: &str) {
        let ((line, col), file) =
            (self.lines.place(*self.summary[at].at as usize), &self.program.linked.files[self.file.index()]);
        self.found.accesses.push(TableAccess {
            place: CodePlace { file: file.path.clone(), line, col },
            via: model.via,
            operation: operation.to_owned(),
            is_write,
            table: model.table.clone(),
            column: column.to_owned(),
            is_guess: model.table.is_empty(),
        });
    }
}
