//! Remix, and React Router as a framework.

use cfdb_extract::routes::url;

use super::files::Export::{Hook, Loader, Page, Route};
use super::files::{Export, FileFramework, Files, HOOKS};

/// The functions with which `app/routes.ts` lists route modules.
pub(crate) struct RouteList {
    pub package: &'static str,
    /// Each function's name, with the places of its path, its file and its children among its arguments.
    pub functions: &'static [(&'static str, [Option<usize>; 3])],
}

pub(crate) const ROUTE_LIST: RouteList = RouteList {
    package: "@react-router/dev/routes",
    functions: &[
        ("route", [Some(0), Some(1), Some(2)]),
        ("index", [None, Some(0), None]),
        ("layout", [None, Some(0), Some(1)]),
        ("prefix", [Some(0), None, Some(1)]),
    ],
};

const ROUTE_MODULE: &[(&[&str], Export)] = &[
    (&["default"], Page),
    (&["loader"], Loader),
    (&["action"], Route("POST")),
    (
        &[
            "clientLoader",
            "clientAction",
            "middleware",
            "clientMiddleware",
            "ErrorBoundary",
            "HydrateFallback",
            "headers",
            "handle",
            "links",
            "meta",
            "shouldRevalidate",
        ],
        Hook,
    ),
];

pub(super) const REMIX: FileFramework = FileFramework {
    name: "react-router",
    packages: &["@remix-run/dev", "@remix-run/react", "@remix-run/node", "@react-router/dev"],
    roots: &["app"],
    url: flat_url,
    files: &[
        Files { names: &["root", "routes", "entry.client", "entry.server"], ..HOOKS },
        // Any other module may be one that `routes.ts` lists.
        Files { exports: ROUTE_MODULE, ..HOOKS },
    ],
};

pub(super) const AUTO_ROUTES: FileFramework =
    FileFramework { packages: &["react-router-auto-routes"], url: folder_url, ..REMIX };

pub(super) const FLAT_ROUTES: FileFramework =
    FileFramework { packages: &["remix-flat-routes"], url: marked_folder_url, ..REMIX };

/// The names of the module that answers for its folder.
const OWN_MODULES: [&str; 4] = ["index", "route", "layout", "page"];

fn flat_url(segments: &[&str]) -> Option<String> {
    let (["routes", name] | ["routes", name, "route" | "index"]) = segments else { return None };
    dotted_url(name)
}

/// Each folder is a part of the path. What starts with `+` only lies beside the routes.
fn folder_url(segments: &[&str]) -> Option<String> {
    let ["routes", names @ ..] = segments else { return None };
    if names.iter().any(|name| name.starts_with('+') || name.starts_with("__")) {
        return None;
    }
    let path = names.join(".");
    dotted_url(if path == "index" { "" } else { path.strip_suffix(".index").unwrap_or(&path) })
}

/// A folder that ends in `+` holds routes. Any other is one route, and its other files only lie beside that.
fn marked_folder_url(segments: &[&str]) -> Option<String> {
    let ["routes", folders @ .., file] = segments else { return None };
    let is_own = OWN_MODULES.contains(&file.trim_start_matches('_'));
    if file.starts_with("__") || !is_own && folders.last().is_some_and(|folder| !folder.ends_with('+')) {
        return None;
    }
    let names = folders.iter().map(|folder| folder.trim_end_matches('+')).chain((!is_own).then_some(*file));
    dotted_url(&Vec::from_iter(names).join("."))
}

/// The path of a module whose name has a dot for each slash.
fn dotted_url(name: &str) -> Option<String> {
    if [".server", ".client"].iter().any(|ending| name.ends_with(ending)) {
        return None;
    }
    let mut is_escaped = false;
    let parts = name.split(|c| {
        is_escaped = c == '[' || (is_escaped && c != ']');
        c == '.' && !is_escaped
    });
    let parts = parts.filter(|part| !part.starts_with('_')).map(|part| {
        let part = part.trim_end_matches('_');
        let optional = part.strip_prefix('(').and_then(|part| part.strip_suffix(')'));
        let text = match optional.unwrap_or(part).strip_prefix('$') {
            Some("") => "*".to_owned(),
            Some(param) => format!(":{param}"),
            None => optional.unwrap_or(part).to_owned(),
        };
        text.replace(['[', ']'], "") + if optional.is_some() { "?" } else { "" }
    });
    Some(url(Vec::from_iter(parts).iter().map(String::as_str)))
}
