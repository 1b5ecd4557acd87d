//! pytest's fixtures, which a test asks for by the names of its parameters.

use smol_str::SmolStr;

use super::{Checker, Type};
use crate::program::{At, FileId};
use crate::project;
use crate::summary::{Arg, DeclId};

impl<'p> Checker<'p> {
    /// If a function is a fixture, the arguments of its decorator.
    pub fn fixture_arguments(&self, function: At<DeclId>) -> Option<&'p [Arg]> {
        let program = self.program;
        program[function.file.at(program[function].func()?)].decorators.iter().find_map(|decorator| {
            let call = program[function.file.at(decorator.value)].kind.call();
            let (callee, args) = call.unwrap_or((decorator.value, &[]));
            program[function.file.at(callee)]
                .kind
                .name()
                .filter(|name| name.ends_with("fixture"))
                .map(|_| args)
        })
    }

    /// The files whose fixtures and hooks a file's tests have, the nearest first: its own, each `conftest.py`
    /// above it, and the plugins that those name.
    pub fn fixture_files(&mut self, file: FileId) -> Vec<FileId> {
        let (program, mut files) = (self.program, vec![file]);
        let path = program.linked.own(file).map_or("", |own| &own.path);
        let conftests =
            project::folders_above(path).filter_map(|it| program.module_at(&project::join(it, "conftest")));
        files.extend(conftests.filter_map(|module| program.files(module).next()).filter(|&it| it != file));
        for conftest in files.clone() {
            let lists = self.global(conftest, &"pytest_plugins".into()).unwrap_or_default();
            for list in lists.decls().filter_map(|decl| Some(decl.file.at(program[decl].value()?))) {
                for name in self.texts(list) {
                    if let super::Source::Module(plugin) = self.source(conftest, 0, &name) {
                        files.extend(program.files(plugin).next().filter(|&it| !program.is_library(it)));
                    }
                }
            }
        }
        files
    }

    /// The fixtures of this name that a test or another fixture can have, the nearest first.
    pub fn fixtures(&mut self, user: At<DeclId>, name: &SmolStr) -> Vec<At<DeclId>> {
        let program = self.program;
        let mut candidates = Vec::new();
        if let Some(class) = self.class_around(user) {
            candidates
                .extend(self.member(&super::Ty::This { class, is_class: false }.into(), name, false).decls());
        }
        for file in self.fixture_files(user.file) {
            candidates.extend(self.global(file, name).unwrap_or_default().decls());
        }
        candidates
            .retain(|&it| it != user && !program.is_library(it.file) && self.fixture_arguments(it).is_some());
        candidates
    }

    pub(super) fn fixture_type(&mut self, param: At<DeclId>) -> Option<Type> {
        let program = self.program;
        let user = param.file.at(program[param].parent);
        let func = &program[param.file.at(program[user].func()?)];
        let asks = program[user].name.starts_with("test") || self.fixture_arguments(user).is_some();
        if !asks || !program.is_test(param.file) || !func.params.contains(&param.id) {
            return None;
        }
        // `parametrize` and `patch` pass arguments of their own.
        let name = &program[param].name;
        for decorator in &func.decorators {
            let Some((callee, [first, ..])) = program[param.file.at(decorator.value)].kind.call() else {
                continue;
            };
            let is_parametrize =
                program[param.file.at(callee)].kind.name().is_some_and(|it| it == "parametrize");
            let names = if is_parametrize { self.texts(param.file.at(first.value)) } else { Vec::new() };
            if names.iter().flat_map(|names| names.split(',')).any(|it| it.trim() == name) {
                return None;
            }
        }
        let fixture = *self.fixtures(user, name).first()?;
        let (result, func) = (self.result(fixture), &program[fixture.file.at(program[fixture].func()?)]);
        let value = match func.is_generator {
            true => self.element(&result, func.is_async),
            false if func.is_async => self.awaited(&result),
            false => result,
        };
        Some(value.with(&super::Solution { is_complete: true, ..super::Solution::default() }))
    }
}
