//! Names that no scope declares, and that a framework may provide: props, compiler macros, auto-imports
//! and registered components.

use super::Checker;
use super::names::{Entity, Found, Reached};
use super::ty::Type;
use crate::component::{Framework, pascal_case};
use crate::program::{At, FileId, Provider};
use crate::project::{VUE_INSTANCE, VUE_TAGS, compiler_module, is_inside, module_among};
use crate::standard::Extern;
use crate::summary::{ExprId, SpaceId, View};

/// The only globals that Vue's templates can see.
const TEMPLATE_GLOBALS: &str = "Array BigInt Boolean Date Error Infinity Intl JSON Map Math NaN Number Object RegExp \
    Set String Symbol console decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat \
    parseInt undefined";

impl Checker<'_> {
    /// What a name stands for that its file does not declare.
    pub(super) fn undeclared(&mut self, mention: At<ExprId>, name: &str) -> Found {
        let (program, file) = (self.program, mention.file);
        let (path, view) = (&program[file].path, program[mention].view);
        if program.is_installed(file) {
            let mut found = self.entries(&program.own_globals(file, name));
            let global = self.global(file, name);
            if found.hits.is_empty() || global.unbound().is_none() {
                found.add(global);
            }
            return found;
        }
        if let Some(module) = compiler_module(path, name) {
            return self.provided(file, module, name);
        }
        let found = match view {
            View::Tag if Framework::of(path) == Some(Framework::Vue) => Some(self.registered(file, name)),
            View::Template(props) => self.in_template(file, props, name),
            // React's types make it a global too.
            _ if name == "React" && self.declarations(file, "react").is_some() => {
                Some(self.package_export(file, &Extern::package("react"), "react", None))
            }
            _ => self.auto_imported(file, name, false),
        };
        found.unwrap_or_else(|| self.global(file, name))
    }

    /// What Nuxt imports under a name, or registers under a tag.
    pub(super) fn auto_imported(&mut self, file: FileId, name: &str, is_tag: bool) -> Option<Found> {
        let (imports, providers) = self.program.auto_imported(file, name, is_tag)?;
        let is_standard = || Extern::global("").member(name).is_some_and(|global| global.is_known());
        if !is_inside(&self.program[file].path, &imports.source) && is_standard() {
            return None;
        }
        let mut found = Found::default();
        for provider in providers {
            found.add(match provider {
                Provider::Script(script, export) => self.exported(script.at(SpaceId::MODULE), export),
                Provider::Package(module, export) => self.provided(file, module, export),
            });
        }
        if !providers.is_empty() {
            let is_renamed = found
                .entities()
                .any(|it| matches!(it, Entity::Decl(decl) if self.program[*decl].name != name));
            return Some(found.via(if is_renamed { Reached::Aliased } else { Reached::Direct }, 0));
        }
        let module = imports.module_of(name, is_tag).or_else(|| {
            let mut modules = imports.whole_modules().into_iter().filter(|_| !is_tag && !is_standard());
            modules.find(|module| {
                self.declarations(file, module)
                    .is_some_and(|space| self.program.export(space, name).is_some())
            })
        })?;
        Some(self.provided(file, module, name))
    }

    /// An export of a package that a framework brings, whether or not a manifest asks for it.
    fn provided(&mut self, file: FileId, module: &str, name: &str) -> Found {
        let mut found = self.package_export(file, &Extern::package(module), module, Some(name));
        // A compiler's own names are no exports.
        for (entity, _) in &mut found.hits {
            if let Entity::Extern(path) = entity {
                path.is_supposed = false;
            }
        }
        found
    }

    /// The type of a mention as its framework sees it.
    pub(super) fn viewed(&mut self, mention: At<ExprId>, ty: Type) -> Type {
        let program = self.program;
        let is_ref = |part: &Type| match part {
            Type::Instance(decl, _) => !program.is_own(decl.file) && program[*decl].name.ends_with("Ref"),
            _ => false,
        };
        let view = program[mention].view;
        let ty =
            if matches!(view, View::Template(_)) && self.reads_packages { self.apparent(&ty) } else { ty };
        match view {
            View::Template(_) if ty.parts().iter().any(is_ref) => {
                self.indexed(&ty, &Type::Text("value".into()))
            }
            View::Store => {
                let subscribe = self.indexed(&ty, &Type::Text("subscribe".into()));
                let subscriber = self.first_parameter(&subscribe);
                self.first_parameter(&subscriber)
            }
            _ => ty,
        }
    }

    pub(super) fn first_parameter(&mut self, function: &Type) -> Type {
        self.signatures(function, false)
            .first()
            .map(|signature| self.param_type(signature, 0))
            .unwrap_or_default()
    }

    /// The component behind a tag of Vue's that nothing imports. The application may register one under any name.
    fn registered(&mut self, file: FileId, tag: &str) -> Found {
        let name = pascal_case(tag);
        let found =
            self.auto_imported(file, &name, true).or_else(|| self.of_vue(file, "GlobalComponents", &name));
        found.unwrap_or_else(|| supposed_global(&name))
    }

    fn in_template(&mut self, file: FileId, props: Option<ExprId>, name: &str) -> Option<Found> {
        let props = props.map(|props| self.type_of(file.at(props))).unwrap_or_default();
        let prop = self.member(&props, name);
        if prop.entities().any(|entity| matches!(entity, Entity::Decl(_))) {
            return Some(prop);
        }
        let found = self
            .auto_imported(file, name, false)
            .or_else(|| self.of_vue(file, "ComponentCustomProperties", name));
        let is_visible = TEMPLATE_GLOBALS.split(' ').any(|global| global == name);
        found.or_else(|| (!is_visible).then(|| supposed_global(name)))
    }

    /// A member of one of the interfaces by which Vue types its templates.
    fn of_vue(&mut self, file: FileId, interface: &str, name: &str) -> Option<Found> {
        let added = self.augmentation(&Extern::new("vue", interface), &[], name);
        if !added.hits.is_empty() {
            return Some(added);
        }
        let module =
            module_among(if interface == "GlobalComponents" { VUE_TAGS } else { VUE_INSTANCE }, name)?;
        let bringers = [module, if module == "vue-i18n" { "@nuxtjs/i18n" } else { "nuxt" }];
        let is_there = module == "vue"
            || bringers.iter().any(|it| self.program.packages.declares(&self.program[file].path, it));
        is_there.then(|| self.provided(file, module, name))
    }
}

fn supposed_global(name: &str) -> Found {
    Found::of(Entity::Extern(Extern { is_supposed: true, ..Extern::global(name) }))
}
