//! Frameworks and tools that load files by their paths, and exports by their names.

use cfdb_extract::routes::url;

use self::Export::{Actions, Guard, Handler, Hook, Methods, Page, Route};
use super::{ALL, METHODS, remix};

pub(crate) struct FileFramework {
    pub name: &'static str,
    /// A package uses it if it depends on one of these; with none, any package does.
    pub packages: &'static [&'static str],
    /// Where in a project the folders of `files` may be.
    pub roots: &'static [&'static str],
    /// The first row that fits a file counts.
    pub files: &'static [Files],
    /// The path that it serves a file at, from [`Place::segments`]; `None` if that is no route.
    pub url: fn(&[&str]) -> Option<String>,
}

pub(crate) struct Files {
    /// A folder, with all below it; `""` for the root's own files. After `**/` it may be anywhere.
    pub folder: &'static str,
    /// Names without their extension, of which `*` may be the start or the end. With none, any file
    /// fits, and its name is part of its route.
    pub names: &'static [&'static str],
    /// `*` stands for all the exports that no other row names.
    pub exports: &'static [(&'static [&'static str], Export)],
    /// What goes before the path of each route.
    pub prefix: &'static str,
    /// The layout is so distinctive that it counts in any package.
    pub is_distinctive: bool,
}

/// What a framework does with an export.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Export {
    Hook,
    Page,
    Route(&'static str),
    /// A route for the method that it is named after.
    Methods,
    /// A route for the method that its file's name ends in, or else for all.
    Handler,
    /// Answers `GET`, for a page if the file has one.
    Loader,
    /// An object whose members each answer a `POST`.
    Actions,
    /// Runs before each route that the file's `config.matcher` lets through.
    Guard,
}

/// Where a file stands for a framework.
pub(crate) struct Place<'a> {
    pub files: &'static Files,
    /// The folder of its project within its package, with a final `/` unless it is empty.
    pub project: &'a str,
    /// The parts of its path that spell its route.
    pub segments: Vec<&'a str>,
}

impl FileFramework {
    /// `stem` is a file's path in its package, without its extension.
    pub fn place<'a>(&self, stem: &'a str, is_used: bool) -> Option<Place<'a>> {
        // A repository with one manifest for several projects keeps them in such folders.
        let nested = ["apps/", "layers/"].into_iter().find_map(|parent| {
            Some(parent.len() + stem.strip_prefix(parent)?.find('/')? + 1).filter(|_| is_used)
        });
        let (project, inside) = stem.split_at(nested.unwrap_or(0));
        self.files.iter().filter(|files| is_used || files.is_distinctive).find_map(|files| {
            let mut below = self.roots.iter().filter_map(|root| under(under(inside, root)?, files.folder));
            let segments = below.find_map(|rest| files.segments(rest))?;
            Some(Place { files, project, segments })
        })
    }
}

impl Files {
    fn segments<'a>(&self, path: &'a str) -> Option<Vec<&'a str>> {
        let mut segments: Vec<&str> = path.split('/').collect();
        if self.names.is_empty() {
            return Some(segments);
        }
        let own = segments.pop()?;
        let fits = |name: &&str| match name.split_once('*') {
            Some((start, end)) => own.starts_with(start) && own.ends_with(end),
            None => own == *name,
        };
        (self.names.iter().any(fits) && (!self.folder.is_empty() || segments.is_empty())).then_some(segments)
    }
}

const ANYWHERE: &str = "**";
const DEFAULT: &[&str] = &["default"];
const EVERY: &[&str] = &["*"];
pub(super) const HOOKS: Files =
    Files { folder: "", names: &[], exports: &[(EVERY, Hook)], prefix: "", is_distinctive: false };
const DEFAULT_HOOK: Files = Files { exports: &[(DEFAULT, Hook)], ..HOOKS };

pub(crate) const FILE_FRAMEWORKS: &[FileFramework] =
    &[NEXT, NUXT, SVELTEKIT, ASTRO, remix::AUTO_ROUTES, remix::FLAT_ROUTES, remix::REMIX, TOOLS];

/// The tools whose settings name scripts only in order to load them: as entries, aliases or plugins.
pub(crate) const BUNDLERS: &[&str] =
    &["astro", "next", "nuxt", "rollup", "rspack", "svelte", "tsdown", "tsup", "vite", "webpack"];

const NEXT_SETTINGS: &[&str] = &[
    "metadata",
    "generateMetadata",
    "viewport",
    "generateViewport",
    "generateStaticParams",
    "dynamic",
    "dynamicParams",
    "revalidate",
    "fetchCache",
    "runtime",
    "preferredRegion",
    "maxDuration",
    "experimental_ppr",
    "config",
    "getStaticProps",
    "getStaticPaths",
    "reportWebVitals",
];

const NEXT: FileFramework = FileFramework {
    name: "next",
    packages: &["next"],
    roots: &["", "src"],
    url: plain_url,
    files: &[
        Files {
            folder: "app",
            names: &["route"],
            exports: &[(&METHODS, Methods), (NEXT_SETTINGS, Hook)],
            is_distinctive: true,
            ..HOOKS
        },
        Files {
            folder: "app",
            names: &["page", "layout"],
            exports: &[(DEFAULT, Page), (NEXT_SETTINGS, Hook)],
            ..HOOKS
        },
        Files {
            folder: "app",
            names: &[
                "loading",
                "error",
                "global-error",
                "not-found",
                "global-not-found",
                "template",
                "default",
                "forbidden",
                "unauthorized",
            ],
            exports: &[(DEFAULT, Hook), (NEXT_SETTINGS, Hook)],
            ..HOOKS
        },
        Files {
            folder: "app",
            names: &[
                "sitemap",
                "robots",
                "manifest",
                "icon",
                "apple-icon",
                "opengraph-image",
                "twitter-image",
            ],
            ..HOOKS
        },
        Files {
            folder: "pages/api",
            exports: &[(DEFAULT, Route(ALL)), (NEXT_SETTINGS, Hook)],
            prefix: "api",
            is_distinctive: true,
            ..HOOKS
        },
        Files { folder: "pages", names: &["_app", "_document", "_error"], ..HOOKS },
        Files {
            folder: "pages",
            exports: &[(&["default", "getServerSideProps"], Page), (NEXT_SETTINGS, Hook)],
            ..HOOKS
        },
        Files {
            names: &["middleware", "proxy"],
            exports: &[(&["middleware", "proxy", "default"], Guard), (NEXT_SETTINGS, Hook)],
            ..HOOKS
        },
        Files { names: &["instrumentation", "instrumentation-client", "mdx-components"], ..HOOKS },
        // next-intl's place for its settings.
        Files { folder: "i18n", names: &["request"], ..DEFAULT_HOOK },
    ],
};

const NUXT: FileFramework = FileFramework {
    name: "nuxt",
    packages: &["nuxt", "nitropack", "nitro"],
    roots: &["", "app", "src"],
    url: plain_url,
    files: &[
        Files { folder: "server/api", exports: &[(DEFAULT, Handler)], prefix: "api", ..HOOKS },
        Files { folder: "server/routes", exports: &[(DEFAULT, Handler)], ..HOOKS },
        Files { folder: "server/middleware", exports: &[(DEFAULT, Guard)], ..HOOKS },
        Files { folder: "server/plugins", ..DEFAULT_HOOK },
        Files { folder: "server/tasks", ..DEFAULT_HOOK },
        Files { folder: "pages", exports: &[(DEFAULT, Page)], ..HOOKS },
        Files { folder: "layouts", ..DEFAULT_HOOK },
        // Markdown and `resolveComponent` use these by name.
        Files { folder: "components/content", ..DEFAULT_HOOK },
        Files { folder: "components/global", ..DEFAULT_HOOK },
        Files { folder: "components", names: &["*.global"], ..DEFAULT_HOOK },
        Files { folder: "middleware", ..DEFAULT_HOOK },
        Files { folder: "plugins", ..DEFAULT_HOOK },
        Files { folder: "modules", ..DEFAULT_HOOK },
        Files { names: &["app", "error", "app.config", "router.options"], ..DEFAULT_HOOK },
    ],
};

const SVELTEKIT: FileFramework = FileFramework {
    name: "sveltekit",
    packages: &["@sveltejs/kit"],
    roots: &["src"],
    url: plain_url,
    files: &[
        Files {
            folder: "routes",
            names: &["+server"],
            exports: &[(&METHODS, Methods), (&["fallback"], Route(ALL)), (EVERY, Hook)],
            ..HOOKS
        },
        Files {
            folder: "routes",
            names: &["+page.server"],
            exports: &[(&["load"], Page), (&["actions"], Actions), (EVERY, Hook)],
            ..HOOKS
        },
        Files {
            folder: "routes",
            names: &["+page", "+page@*"],
            exports: &[(DEFAULT, Page), (EVERY, Hook)],
            ..HOOKS
        },
        Files { folder: "routes", names: &["+layout*", "+error"], ..HOOKS },
        Files { folder: "params", exports: &[(&["match"], Hook)], ..HOOKS },
        Files { names: &["hooks.server"], exports: &[(&["handle"], Guard), (EVERY, Hook)], ..HOOKS },
        Files { names: &["hooks", "hooks.client"], ..HOOKS },
    ],
};

const ASTRO: FileFramework = FileFramework {
    name: "astro",
    packages: &["astro"],
    roots: &["src"],
    url: |segments| plain_url(segments).filter(|_| !segments.iter().any(|it| it.starts_with('_'))),
    files: &[
        Files {
            folder: "pages",
            exports: &[
                (&METHODS, Methods),
                (DEFAULT, Page),
                (&["getStaticPaths", "prerender", "partial"], Hook),
            ],
            ..HOOKS
        },
        Files { names: &["middleware"], exports: &[(&["onRequest"], Guard)], ..HOOKS },
        Files { folder: "middleware", names: &["index"], exports: &[(&["onRequest"], Guard)], ..HOOKS },
        Files { folder: "actions", names: &["index"], exports: &[(&["server"], Hook)], ..HOOKS },
        Files { names: &["content.config"], ..HOOKS },
        Files { folder: "content", names: &["config"], ..HOOKS },
    ],
};

/// Bundlers, linters, test runners, Storybook, and whatever runs a database's migrations.
const TOOLS: FileFramework = FileFramework {
    name: "",
    packages: &[],
    roots: &[""],
    url: |_| None,
    files: &[
        Files { names: &["*.config", ".*rc"], ..HOOKS },
        Files { folder: ".storybook", ..HOOKS },
        Files { folder: ANYWHERE, names: &["*.stories", "*.story"], ..HOOKS },
        Files { folder: "**/migrations", exports: &[(&["up", "down", "config"], Hook)], ..HOOKS },
        Files { folder: "**/seeds", exports: &[(&["seed"], Hook)], ..HOOKS },
    ],
};

/// What follows a folder in a path.
fn under<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match folder.strip_prefix("**/") {
        _ if folder.is_empty() || folder == ANYWHERE => Some(path),
        Some(name) => under(path, name).or_else(|| Some(path.split_once(&format!("/{name}/"))?.1)),
        None => path.strip_prefix(folder)?.strip_prefix('/'),
    }
}

/// Each segment is one of the path, except for groups, slots and a final `index`.
fn plain_url(segments: &[&str]) -> Option<String> {
    let segments = segments.strip_suffix(&["index"]).unwrap_or(segments);
    let is_slot = |segment: &str| segment.starts_with('@') && !segment.contains('[');
    Some(url(segments.iter().copied().filter(|segment| !segment.starts_with('(') && !is_slot(segment))))
}
