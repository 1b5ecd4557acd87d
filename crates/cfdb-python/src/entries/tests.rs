//! The tests that pytest and unittest collect, and what each depends on without naming it.

use cfdb_core::EdgeLabel as E;
use smol_str::SmolStr;

use crate::check::Ty;
use crate::emit::Emitter;
use crate::program::At;
use crate::project;
use crate::summary::{DeclId, Decorator, ExprId, ExprKind, keyword, positional};

/// The functions of a module that a runner calls around its tests.
const AROUND: [&str; 8] = [
    "setup_module",
    "teardown_module",
    "setup_function",
    "teardown_function",
    "setUpModule",
    "tearDownModule",
    "load_tests",
    "setup",
];

/// Links tests to their fixtures, and gives the items that a runner can be told to run.
pub(crate) fn link_tests(emitter: &mut Emitter<'_>) -> Vec<DeclId> {
    let name = project::split(&emitter.own.path).1;
    let is_collected =
        emitter.matches(0, name).unwrap_or_else(|| name.starts_with("test_") || name.ends_with("_test.py"));
    if !(emitter.own.is_test || is_collected) || name.ends_with(".pyi") {
        return Vec::new();
    }
    let mut tests = Vec::new();
    for (id, decl) in emitter.summary.all_decls() {
        if decl.func().is_some() {
            emitter.link_fixtures(id);
        }
        // unittest also finds `tests.py`, and can be pointed at any other file.
        if emitter.is_test(id, is_collected) {
            tests.push(id);
        }
    }
    // A test that may not be defined cannot be asked for by its name.
    let summary = emitter.summary;
    let is_conditional = |test: &DeclId| {
        let mut around = std::iter::successors(Some(*test), |&it| {
            Some(summary[it].parent).filter(|&it| it != DeclId::TOP_LEVEL)
        });
        around.any(|it| summary.code.details(it).is_some_and(|details| details.is_conditional))
    };
    let (conditional, mut tests): (Vec<DeclId>, Vec<DeclId>) = tests.into_iter().partition(is_conditional);
    let mut unnamed: Vec<At<DeclId>> = conditional.into_iter().map(|test| emitter.at(test)).collect();
    unnamed.extend(if is_collected { emitter.imported_tests() } else { Vec::new() });
    tests.extend((!unnamed.is_empty()).then_some(DeclId::TOP_LEVEL));
    if !tests.is_empty() {
        unnamed.extend(emitter.surroundings());
    }
    emitter.link_all(DeclId::TOP_LEVEL, unnamed);
    tests
}

impl Emitter<'_> {
    /// Whether a declaration is a test, or a class that inherits some.
    fn is_test(&mut self, id: DeclId, is_collected: bool) -> bool {
        let (program, decl) = (self.program, &self.summary[id]);
        if decl.func().is_some() {
            let is_named =
                self.is_test_name(&decl.name) && self.checker.fixture_arguments(self.at(id)).is_none();
            return is_named
                && if decl.parent == DeclId::TOP_LEVEL {
                    is_collected
                } else {
                    self.is_test_class(decl.parent, is_collected)
                };
        } else if !self.is_test_class(id, is_collected) {
            return false;
        }
        let (bases, mut inherited) = (self.checker.bases(self.at(id)), Vec::new());
        for base in bases.order.iter().filter_map(Ty::declaration).filter(|it| !program.is_library(it.file)) {
            let members =
                program[base].class().into_iter().flat_map(|class| &program.members(base.file.at(class)).0);
            let decls =
                members.flat_map(|(_, symbol)| self.checker.class_decls(base.file.at(*symbol), false));
            let methods: Vec<At<DeclId>> = decls.filter(|&it| program[it].func().is_some()).collect();
            // The class runs its bases' set-up, and its own fixtures may replace theirs.
            let is_own = base == self.at(id);
            inherited
                .extend(methods.into_iter().filter(|&it| !is_own || !self.is_test_name(&program[it].name)));
        }
        let has_tests = inherited.iter().any(|&it| self.is_test_name(&program[it].name));
        let decorators = decl.class().map_or(&[][..], |class| &self.summary[class].decorators);
        inherited.extend(self.marked_fixtures(id, decorators));
        self.link_all(id, inherited);
        has_tests
    }

    fn is_test_class(&mut self, id: DeclId, is_collected: bool) -> bool {
        let (program, decl) = (self.program, &self.summary[id]);
        if decl.class().is_none()
            || (decl.parent != DeclId::TOP_LEVEL && !self.is_test_class(decl.parent, is_collected))
        {
            return false;
        }
        let instance = Ty::This { class: self.at(id), is_class: false }.into();
        let flag = self.checker.member(&instance, &"__test__".into(), false);
        let is_off = flag
            .decls()
            .take(1)
            .filter_map(|it| Some(it.file.at(program[it].value()?)))
            .any(|it| matches!(program[it].kind, ExprKind::Bool(false)));
        let has_constructor = self
            .checker
            .member(&instance, &"__init__".into(), false)
            .decls()
            .any(|it| !program.is_library(it.file));
        let is_named = self.matches(1, &decl.name).unwrap_or_else(|| decl.name.starts_with("Test"));
        let is_case = self.checker.outside_bases(self.at(id)).iter().any(|base| base.ends_with("TestCase"));
        !is_off && (is_case || (is_collected && is_named && !has_constructor))
    }

    fn is_test_name(&self, name: &str) -> bool {
        self.matches(2, name).unwrap_or_else(|| name.starts_with("test"))
    }

    /// Whether a name fits one of pytest's patterns for files, classes or functions, if any are set.
    fn matches(&self, which: usize, name: &str) -> Option<bool> {
        let mut set = self
            .program
            .linked
            .project
            .above(&self.own.path)
            .map(|(_, manifest)| &manifest.test_patterns[which]);
        let fits = |pattern: &String| match globset::Glob::new(project::split(pattern).1) {
            Ok(glob) if which == 0 || pattern.contains(['*', '?', '[']) => {
                glob.compile_matcher().is_match(name)
            }
            _ => name.starts_with(pattern),
        };
        set.find(|patterns| !patterns.is_empty()).map(|patterns| patterns.iter().any(fits))
    }

    fn link_fixtures(&mut self, function: DeclId) {
        let (summary, user) = (self.summary, self.at(function));
        let Some(func) = summary[function].func().map(|func| &summary[func]) else { return };
        if self.is_test_name(&summary[function].name) || self.checker.fixture_arguments(user).is_some() {
            let mut fixtures = self.marked_fixtures(function, &func.decorators);
            fixtures.extend(
                func.params
                    .iter()
                    .flat_map(|&param| self.checker.fixtures(user, &summary[param].name))
                    .collect::<Vec<_>>(),
            );
            self.link_all(function, fixtures);
        }
    }

    fn marked_fixtures(&mut self, user: DeclId, decorators: &[Decorator]) -> Vec<At<DeclId>> {
        decorators
            .iter()
            .flat_map(|decorator| self.named_fixtures(user, decorator.value, "usefixtures"))
            .collect()
    }

    /// The fixtures whose names are passed to a call of this name.
    fn named_fixtures(&mut self, user: DeclId, call: ExprId, name: &str) -> Vec<At<DeclId>> {
        let call = self.summary[call]
            .kind
            .call()
            .filter(|(callee, _)| self.summary[*callee].kind.name().is_some_and(|it| it == name));
        let names = call
            .into_iter()
            .flat_map(|(_, args)| positional(args))
            .map(|arg| self.checker.text(self.at(arg.value)));
        let names: Vec<SmolStr> = names.map(SmolStr::from).collect();
        names.iter().flat_map(|name| self.checker.fixtures(self.at(user), name)).collect()
    }

    /// What runs for any test of the file: each `conftest.py`, the hooks, and the fixtures that no parameter shows.
    fn surroundings(&mut self) -> Vec<At<DeclId>> {
        let (program, summary, mut found) = (self.program, self.summary, Vec::new());
        let calls = summary.exprs.iter().filter_map(|expr| expr.kind.call());
        let mut calls = calls
            .filter(|(callee, _)| summary[*callee].kind.name().is_some_and(|it| it == "getfixturevalue"));
        let takes_any = calls.next().is_some();
        for file in self.checker.fixture_files(self.file) {
            found.extend((file != self.file).then(|| file.at(DeclId::TOP_LEVEL)));
            for (name, _) in &program.globals(file).0 {
                let decls = self.checker.global(file, name).unwrap_or_default();
                found.extend(decls.decls().filter(|&decl| match self.checker.fixture_arguments(decl) {
                    Some(args) => {
                        takes_any || keyword(args, "autouse").is_some() || keyword(args, "name").is_some()
                    }
                    None => {
                        name.starts_with("pytest_") || AROUND.contains(&name.as_str()) || name == "pytestmark"
                    }
                }));
            }
        }
        let marks = self.checker.global(self.file, &"pytestmark".into()).unwrap_or_default();
        for mark in marks
            .decls()
            .filter(|it| it.file == self.file)
            .filter_map(|it| summary[it.id].value())
            .collect::<Vec<_>>()
        {
            let marks = self.checker.elements(self.at(mark)).into_iter().filter(|it| it.file == self.file);
            found.extend(
                marks
                    .collect::<Vec<_>>()
                    .into_iter()
                    .flat_map(|it| self.named_fixtures(DeclId::TOP_LEVEL, it.id, "usefixtures"))
                    .collect::<Vec<_>>(),
            );
        }
        found
    }

    /// The tests that the file takes from another, and that are collected again here.
    fn imported_tests(&mut self) -> Vec<At<DeclId>> {
        let (program, mut found) = (self.program, Vec::new());
        for (name, _) in self
            .summary
            .globals
            .0
            .iter()
            .filter(|(name, _)| name.starts_with("test") || name.starts_with("Test"))
        {
            let decls = self.checker.global(self.file, name).unwrap_or_default();
            for decl in decls.decls().filter(|it| it.file != self.file && program.is_test(it.file)) {
                let members = program[decl]
                    .class()
                    .into_iter()
                    .flat_map(|class| &program.members(decl.file.at(class)).0);
                found.extend(
                    members
                        .flat_map(|(_, symbol)| self.checker.class_decls(decl.file.at(*symbol), false))
                        .chain([decl]),
                );
            }
        }
        found
    }

    fn link_all(&mut self, user: DeclId, needed: Vec<At<DeclId>>) {
        let (program, edge) = (self.program, if user == DeclId::TOP_LEVEL { E::CALLS } else { E::USES });
        for item in
            needed.into_iter().filter(|&it| !program[it].is_field()).filter_map(|it| program.node_id(it))
        {
            self.out.link(self.id(user), edge, item);
        }
    }
}
