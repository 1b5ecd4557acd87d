//! The standard library and the packages outside: their names, and what is known of their types.

use std::rc::Rc;

use smol_str::{SmolStr, format_smolstr};

use super::{Args, Cause, Checker, Found, Hit, Target, Ty, Type, Via};
use crate::program::{At, Module};
use crate::standard::{self, BUILTINS};
use crate::summary::{DeclId, ExprId};

/// The methods of Django's query sets that give one row.
#[rustfmt::skip]
const ONE_ROW: &[&str] = &[
    "get", "first", "last", "create", "earliest", "latest", "aget", "afirst", "alast", "acreate",
];
/// Those that give another query set.
#[rustfmt::skip]
const MORE_ROWS: &[&str] = &[
    "all", "filter", "exclude", "order_by", "reverse", "distinct", "annotate", "alias", "select_related", "none",
    "prefetch_related", "select_for_update", "only", "defer", "using", "union", "iterator", "get_queryset", "extra",
];
const QUERY_SET: &str = "django.db.models.QuerySet";

/// Whether a name is spelt as a class's is.
pub(crate) fn is_class_name(name: &str) -> bool {
    let name = name.rsplit('.').next().unwrap_or_default().trim_start_matches('_');
    name.starts_with(char::is_uppercase) && (name.len() == 1 || name.contains(char::is_lowercase))
}

impl Checker<'_> {
    /// A declaration's qname: for a library's, its shortest public path.
    pub fn qname(&mut self, decl: At<DeclId>) -> SmolStr {
        let program = self.program;
        let row = &program[decl.file.at(program[decl].node.unwrap_or(decl.id))];
        let (module, path) =
            (program.name(decl.file), if row.key.is_empty() { &row.name } else { row.path() });
        let (first, rest) = path.split_at(standard::root(path).len());
        let shorter = match program.linked.stub(decl.file) {
            Some(stub) => stub.paths(first).next().map(SmolStr::new),
            None if program.is_library(decl.file) => self.shortest_path(decl, module, &first.into()),
            None => None,
        };
        shorter.map_or_else(|| format_smolstr!("{module}.{path}"), |start| format_smolstr!("{start}{rest}"))
    }

    /// The other paths of a library's declaration.
    pub fn other_paths(&mut self, decl: At<DeclId>) -> Vec<String> {
        let (program, qname) = (self.program, self.qname(decl));
        let path = program[decl.file.at(program[decl].node.unwrap_or(decl.id))].path();
        let (first, rest) = path.split_at(standard::root(path).len());
        let listed = program.linked.stub(decl.file).into_iter().flat_map(|stub| stub.paths(first));
        let own = (!path.is_empty()).then(|| format!("{}.{path}", program.name(decl.file)));
        let mut paths: Vec<String> = listed.map(|start| format!("{start}{rest}")).chain(own).collect();
        paths.retain(|path| *path != qname);
        paths.sort();
        paths.dedup();
        paths
    }

    /// The qnames of what a name or a member stands for outside the workspace, through aliases.
    pub fn outside_names(&mut self, expr: At<ExprId>) -> Vec<SmolStr> {
        let found = self.follow(expr);
        found.hits.iter().filter_map(|hit| self.outside_qname(hit)).collect()
    }

    /// Which of these qnames a name or a member stands for.
    pub fn outside_name<'n>(&mut self, expr: At<ExprId>, qnames: &[&'n str]) -> Option<&'n str> {
        let names = self.outside_names(expr);
        qnames.iter().copied().find(|qname| names.iter().any(|name| name == qname))
    }

    pub fn outside_qname(&mut self, hit: &Hit) -> Option<SmolStr> {
        match &hit.target {
            Target::Extern(path) => Some(path.clone()),
            Target::Decl(decl) if self.program.is_library(decl.file) => Some(self.qname(*decl)),
            _ => None,
        }
    }

    /// What a dotted path leads to in the standard library or an installed package.
    pub fn installed(&mut self, path: &str) -> Option<Found> {
        let (linked, mut names) = (self.program.linked, path.split('.'));
        let root = names.next()?;
        let module = linked.standard(root).or_else(|| linked.installed(root))?;
        names.try_fold(Found::of(Target::Module(Module::Library(module))), |found, name| {
            let (object, name) = (self.type_of_found(&found), name.into());
            let next = match object.parts() {
                [Ty::Module(module)] => self.exported(*module, &name)?,
                _ => self.member(&object, &name, false),
            };
            next.hits.iter().any(|hit| !matches!(hit.target, Target::Extern(_))).then_some(next)
        })
    }

    /// A class of the standard library.
    pub(super) fn standard_class(&mut self, module: &str, name: &str) -> Option<At<DeclId>> {
        let file = self.program.linked.standard(module)?;
        self.global(file, &name.into())?.decls().next()
    }

    pub(super) fn standard_instance(&mut self, module: &str, name: &str, args: impl Into<Args>) -> Type {
        self.standard_class(module, name).map_or(Ty::Unknown, |class| Ty::Instance(class, args.into())).into()
    }

    pub(super) fn built_in<const N: usize>(&mut self, name: &str, args: [Type; N]) -> Type {
        self.standard_instance(BUILTINS, name, args.map(|arg| arg.bounded()))
    }

    /// The module and the name of a declaration at the top of one of the standard library's stubs.
    pub(super) fn standard_name(&self, decl: At<DeclId>) -> Option<(&'static str, &'_ str)> {
        let (stub, row) = (self.program.linked.stub(decl.file)?, &self.program[decl]);
        (row.parent == DeclId::TOP_LEVEL).then_some((stub.name, row.name.as_str()))
    }

    /// A name in something of a package. If that is installed, its declaration is a hit too, and gives the type.
    pub(super) fn member_of_package(&mut self, object: &str, name: &SmolStr, is_sure: bool) -> Found {
        let path = format_smolstr!("{object}.{name}");
        let Some(mut installed) = self.installed(&path) else {
            let mut found = self.outside(path, is_class_name(name));
            if !is_sure {
                found.doubt(Cause::Member);
            }
            return found;
        };
        // A module or a class keeps its path as written, so that an install changes no name.
        let ty = self.type_of_found(&installed).map(|part| match part {
            Ty::Module(_) | Ty::Class(..) => Ty::Extern { path: path.clone(), is_sure: true }.into(),
            _ => part.clone().into(),
        });
        installed.hits.retain(|hit| matches!(hit.target, Target::Decl(_)));
        installed.hits.iter_mut().for_each(|hit| hit.ty = Some(Type::default()));
        let mut found = Found::typed(Target::Extern(path), ty);
        found.hits.extend(installed.hits);
        found
    }

    /// The installed classes that a path names.
    pub(super) fn installed_classes(&mut self, path: &str) -> Option<Type> {
        let found = self.installed(path)?;
        Some(self.type_of_found(&found)).filter(|ty| ty.parts().iter().any(Ty::is_class))
    }

    /// A member of an instance of a package's class. `None` if the class is installed, and lacks it.
    pub(super) fn member_of_made(&mut self, class: &str, name: &SmolStr, is_stored: bool) -> Option<Found> {
        let path = format_smolstr!("{class}.{name}");
        let Some(classes) = self.installed_classes(class) else { return Some(self.outside(path, false)) };
        let mut found = self.member(&classes.map(Ty::instance), name, is_stored);
        found.decls().next()?;
        // A method that gives its own object, as `__enter__` does, keeps the name that the class is written by.
        for via in found.hits.iter_mut().filter_map(|hit| hit.via.as_mut()) {
            *via = Rc::new(Via { receiver: Ty::Made(class.into()), owner: via.owner.clone() });
        }
        found.hits.insert(0, Hit { ty: Some(Type::default()), ..Self::hit(Target::Extern(path)) });
        Some(found)
    }

    /// What a call of something in a package gives, which is known only if it is a class.
    pub(super) fn made(path: &SmolStr) -> Type {
        // These stand in for some other object.
        let is_proxy =
            ["Proxy", "LazyObject", "Depends", "Field", "Mock"].iter().any(|it| path.ends_with(it));
        if is_class_name(path) && !is_proxy { Ty::Made(path.clone()) } else { Ty::Unknown }.into()
    }

    /// Whether a class derives from Django's `Model`.
    pub fn is_django_model(&mut self, class: At<DeclId>) -> bool {
        let is_model = |base: &SmolStr| {
            base.starts_with("django.") && (base.ends_with(".Model") || base.contains(".models.Abstract"))
        };
        self.outside_bases(class).iter().any(is_model)
    }

    pub(super) fn member_of_rows(&mut self, model: At<DeclId>, name: &SmolStr) -> Found {
        let mut found = Found::typed(
            Target::Extern(format_smolstr!("{QUERY_SET}.{name}")),
            Ty::Rows(model, Some(name.clone())),
        );
        // A model's own manager may add methods.
        if !ONE_ROW.contains(&name.as_str()) && !MORE_ROWS.contains(&name.as_str()) {
            found.doubt(Cause::Member);
        }
        found
    }

    pub(super) fn call_rows(model: At<DeclId>, method: &str) -> Type {
        let row = Type::from(Ty::Instance(model, Args::default()));
        match method {
            "get_or_create" | "update_or_create" => Ty::Tuple([row, Type::unknown()].into()).into(),
            _ if ONE_ROW.contains(&method) => row,
            _ if MORE_ROWS.contains(&method) => Ty::Rows(model, None).into(),
            _ => Type::unknown(),
        }
    }

    /// The shortest start of an installed module's name under which one of its names can be had.
    fn shortest_path(&mut self, decl: At<DeclId>, module: &str, name: &SmolStr) -> Option<SmolStr> {
        let own = self.global(decl.file, name)?;
        module.match_indices('.').map(|(at, _)| &module[..at]).find_map(|package| {
            let found = self.global(self.program.linked.installed(package)?, name)?;
            (found.hits.first() == own.hits.first()).then(|| format_smolstr!("{package}.{name}"))
        })
    }
}
