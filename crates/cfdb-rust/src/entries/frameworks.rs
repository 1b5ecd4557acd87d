//! Tells which framework a name belongs to: by the package that defines it, never by its spelling alone.

use serde::{Deserialize, Serialize};

use crate::model::{Def, DefId, DefKind, World};
use crate::resolve::Namespace;
use crate::syntax::Name;
use crate::syntax::attrs::Meta;
use crate::syntax::signature::Path;
use crate::types::Types;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Framework {
    Axum,
    Actix,
    Utoipa,
    Clap,
    Rmcp,
    TokioCron,
    Apalis,
    Clokwerk,
    Tungstenite,
    Rocket,
    Tonic,
    /// And the HTTP clients that are called like it.
    Reqwest,
}

impl Framework {
    /// Takes the name of a package, or of its library.
    pub fn named(package: &str) -> Option<Self> {
        Some(match &*package.replace('_', "-") {
            "axum" | "axum-extra" | "axum-macros" | "utoipa-axum" | "aide" => Self::Axum,
            "actix-web" | "actix-web-codegen" | "actix-ws" | "actix-web-actors" | "utoipa-actix-web" => {
                Self::Actix
            }
            "utoipa" | "utoipa-gen" => Self::Utoipa,
            "clap" | "clap-builder" | "clap-derive" | "structopt" | "structopt-derive" => Self::Clap,
            "rmcp" | "rmcp-macros" => Self::Rmcp,
            "tokio-cron-scheduler" | "job-scheduler" | "job-scheduler-ng" => Self::TokioCron,
            "apalis" | "apalis-core" | "apalis-cron" => Self::Apalis,
            "clokwerk" => Self::Clokwerk,
            "tungstenite" | "tokio-tungstenite" | "async-tungstenite" => Self::Tungstenite,
            "rocket" | "rocket-codegen" => Self::Rocket,
            "tonic" => Self::Tonic,
            "reqwest" | "reqwest-middleware" | "ureq" => Self::Reqwest,
            _ => return None,
        })
    }

    /// The framework whose library holds a definition.
    pub fn of(world: &World<'_>, def: DefId) -> Option<Self> {
        let is_library =
            world.info(def.unit).kind == crate::cargo::TargetKind::Lib && !world.def(def).cfg.is_test;
        Self::named(world.package_name(def.unit)).filter(|_| is_library)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Axum | Self::Utoipa => "axum",
            Self::Actix => "actix-web",
            Self::Clap => "clap",
            Self::Rmcp => "rmcp",
            Self::TokioCron => "tokio-cron-scheduler",
            Self::Apalis => "apalis",
            Self::Clokwerk => "clokwerk",
            Self::Tungstenite => "tungstenite",
            Self::Rocket => "rocket",
            Self::Tonic => "tonic",
            Self::Reqwest => "reqwest",
        }
    }

    /// Whether calls of it build entry points.
    pub fn has_builders(self) -> bool {
        !matches!(self, Self::Tonic | Self::Reqwest)
    }
}

/// Whether any package is a framework, or depends on one.
pub(crate) fn any_in(world: &World<'_>) -> bool {
    let mut needed = world
        .packages
        .iter()
        .flat_map(|package| package.dependencies.iter().map(|it| &it.package_name).chain([&package.name]));
    needed.any(|name| Framework::named(name).is_some())
}

/// The framework of the macro that an attribute or a derive names, and that macro's own name.
pub(super) fn of_macro(types: &mut Types<'_>, user: DefId, path: &Path) -> Option<(Framework, Name)> {
    let (world, module) = (types.world, types.world.module(user));
    let resolution = types.resolver.path(module, path, Namespace::Macro);
    match resolution.hits.first().filter(|_| resolution.consumed == path.segments.len()) {
        Some(def) => Some((Framework::of(world, def)?, world.def(def).name.clone())),
        None => {
            let names: Vec<&str> = path.segments.iter().map(|segment| &*segment.name).collect();
            let (framework, mut full) = by_import(world, module, &names)?;
            Some((framework, full.pop()?))
        }
    }
}

pub(super) fn of_attribute(types: &mut Types<'_>, user: DefId, meta: &Meta<'_>) -> Option<(Framework, Name)> {
    of_macro(types, user, &Path::simple(meta.tokens, 0..meta.path_len()))
}

/// Follows a path that does not resolve, as when a dependency is missing, through the import of its first segment.
pub(super) fn by_import(world: &World<'_>, module: DefId, path: &[&str]) -> Option<(Framework, Vec<Name>)> {
    let (first, rest) = path.split_first()?;
    let import = imported(world, module, first);
    let mut full: Vec<Name> = match import {
        Some(import) if import.kind == DefKind::Import => {
            import.signature.paths.first()?.segments.iter().map(|it| it.name.clone()).collect()
        }
        Some(_) => return None,
        None => vec![Name::new(first)],
    };
    full.extend(rest.iter().map(Name::new));
    Some((Framework::named(full.first().filter(|_| full.len() > 1)?)?, full))
}

/// What a module declares or imports under a name.
pub(super) fn imported<'w>(world: &'w World<'_>, module: DefId, name: &str) -> Option<&'w Def> {
    let first = world.def(module).scope.as_ref()?.names.get(name)?.first()?;
    Some(world.def(module.sibling(*first)))
}
