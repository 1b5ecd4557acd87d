//! How qnames are spelt, and which the standard library has.

use cfdb_core::language::{Naming, Standard, qualifier};
use cfdb_core::{Sources, suggest};
use cfdb_extract::cache::Cache;

use super::Python;
use crate::check::{Checker, Target, Ty};
use crate::program::{At, LANGUAGE, Linked, Module, Program, Reads};
use crate::standard::{self, STUBS};
use crate::summary::{DeclId, Home};

impl Naming for Python {
    fn root_of<'a>(&self, qname: &'a str) -> Option<&'a str> {
        Some(standard::root(qname)).filter(|root| !root.is_empty() && !qname.contains([':', '/']))
    }

    fn standard_qnames(&self, root: &str) -> Option<Vec<String>> {
        standard::find(root)?;
        let stubs = STUBS.iter().filter(|stub| standard::root(stub.name) == root);
        let mut qnames =
            with_standard(|checker| stubs.flat_map(|stub| qnames_in(checker, stub.name)).collect::<Vec<_>>());
        qnames.retain(|qname| standard::root(qname) == root);
        qnames.sort();
        qnames.dedup();
        Some(qnames)
    }

    /// A module alone is no item, and is left to the facts.
    fn standard(&self, qname: &str) -> Standard {
        if !is_in_library(qname) {
            return Standard::Silent;
        }
        with_standard(|checker| match checker.installed(qname) {
            Some(_) => Standard::Defined,
            None => Standard::Missing { nearest: nearest(checker, qname) },
        })
    }

    fn canonical(&self, qname: &str) -> Option<String> {
        is_in_library(qname).then_some(())?;
        let canonical = with_standard(|checker| {
            // A member of a module's object keeps its path, as `os.environ.get` does.
            let ends = qname.match_indices('.').map(|(at, _)| at).skip(1).chain([qname.len()]);
            let named = ends
                .filter_map(|end| Some((checker.installed(&qname[..end])?.decls().next()?, end)))
                .collect::<Vec<_>>();
            let object = named.iter().find(|(decl, _)| checker.program[*decl].home() == Some(Home::Module));
            let (decl, end) = object.or(named.last().filter(|(_, end)| *end == qname.len()))?;
            Some(format!("{}{}", checker.qname(*decl), &qname[*end..]))
        });
        canonical.filter(|canonical| canonical != qname)
    }
}

/// Whether a qname of the standard library is that of a class's member.
pub(super) fn is_in_class(qname: &str) -> bool {
    let scope = qualifier(qname);
    let is_class = |checker: &mut Checker<'_>| {
        checker
            .installed(scope)
            .is_some_and(|found| found.decls().any(|decl| checker.program[decl].class().is_some()))
    };
    standard::find(scope).is_none() && with_standard(is_class)
}

fn is_in_library(qname: &str) -> bool {
    qname.contains('.') && !qname.contains([':', '/', ' ']) && standard::has_root_of(qname)
}

/// Runs a checker that knows the standard library alone.
fn with_standard<T>(ask: impl FnOnce(&mut Checker<'_>) -> T) -> T {
    let (sources, cache) = (Sources::new("", Vec::new()), Cache::new(None, LANGUAGE, ""));
    let linked = Linked::new(&sources, &cache, Default::default(), Default::default());
    let reads = Reads::new(0);
    ask(&mut Checker::new(&Program::new(&linked, &reads, None)))
}

/// What a module offers, with the members of its classes.
fn qnames_in(checker: &mut Checker<'_>, module: &str) -> Vec<String> {
    let (program, mut decls) = (checker.program, Vec::<At<DeclId>>::new());
    let Some(file) = program.linked.standard(module) else { return Vec::new() };
    for name in names_in_module(checker, Module::Library(file)) {
        let found = checker.global(file, &name.into()).unwrap_or_default();
        for decl in found.decls() {
            let members =
                program[decl].class().into_iter().flat_map(|class| &program.members(decl.file.at(class)).0);
            decls.extend(
                members
                    .flat_map(|(_, symbol)| checker.class_decls(decl.file.at(*symbol), false))
                    .chain([decl]),
            );
        }
    }
    decls.into_iter().map(|decl| checker.qname(decl).into()).collect()
}

/// The public names that a module binds, and those of the modules from which it takes all.
fn names_in_module(checker: &Checker<'_>, module: Module) -> Vec<String> {
    let (program, mut modules, mut names) = (checker.program, vec![module], Vec::new());
    let mut done = 0;
    while let Some(file) = modules.get(done).and_then(|&module| program.files(module).next()) {
        names.extend(program.globals(file).0.iter().map(|(name, _)| name.to_string()));
        let stars =
            program.linked.summary(file).imports.iter().filter(|import| import.name.as_deref() == Some("*"));
        for import in stars {
            if let crate::check::Source::Module(source) = checker.source(file, import.level, &import.module) {
                modules.extend((!modules.contains(&source)).then_some(source));
            }
        }
        done += 1;
    }
    names.retain(|name| !name.starts_with('_') || name.starts_with("__") || name == "_exit");
    names
}

/// The path with its first unknown name replaced by the closest one that its scope has.
fn nearest(checker: &mut Checker<'_>, qname: &str) -> Option<String> {
    let program = checker.program;
    let (end, scope) =
        qname.rmatch_indices('.').find_map(|(end, _)| Some((end, checker.installed(&qname[..end])?)))?;
    let mut names = Vec::new();
    for hit in &scope.hits {
        match hit.target {
            Target::Module(module) => names.extend(names_in_module(checker, module)),
            Target::Decl(decl) => {
                let classes: Vec<_> =
                    checker.decl_type(decl).parts().iter().filter_map(Ty::declaration).collect();
                for base in classes
                    .into_iter()
                    .flat_map(|class| checker.bases(class).order.clone())
                    .filter_map(|it| it.declaration())
                {
                    let members = program[base]
                        .class()
                        .into_iter()
                        .flat_map(|class| &program.members(base.file.at(class)).0);
                    names.extend(members.map(|(name, _)| name.to_string()));
                }
            }
            _ => {}
        }
    }
    let (scope, written) = (&qname[..end], standard::root(&qname[end + 1..]));
    // `datetime.now` is written for `datetime.datetime.now` wherever the class is imported.
    let doubled = format!("{scope}.{qname}");
    if checker.installed(&doubled).is_some() {
        return Some(doubled);
    }
    let closest = suggest::closest(written, names.iter().map(String::as_str))?;
    Some(format!("{scope}.{closest}{}", &qname[end + 1 + written.len()..]))
}
