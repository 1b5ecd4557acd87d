//! The page's files, which `build.rs` embeds.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// The page runs only its own script, talks only to this server, and cannot turn text into markup.
/// Its one trusted type is the address of the worker that lays out drawings.
pub(super) const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types layout";

/// Each file's name and text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/page.rs"));

/// The licences of the libraries that the page holds.
pub const PAGE_LICENCES: &str = include_str!(concat!(env!("OUT_DIR"), "/libraries/licenses.txt"));

pub(super) fn has(path: &str) -> bool {
    FILES.iter().any(|(name, _)| path.strip_prefix('/') == Some(route(name)))
}

pub(super) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(name, text)| {
        let reply = async move || ([(header::CONTENT_TYPE, media_type(name))], text);
        router.route(&format!("/{}", route(name)), get(reply))
    })
}

fn route(name: &str) -> &str {
    if name == "index.html" { "" } else { name }
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    }
}
