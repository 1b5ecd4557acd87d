//! The page's files, embedded.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// The page runs only its own script, talks only to this server, and cannot turn text into markup.
pub(super) const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

macro_rules! asset {
    ($name:literal, $kind:literal) => {
        (concat!("/", $name), concat!($kind, "; charset=utf-8"), include_str!(concat!("../../page/", $name)))
    };
}

/// Each with its path and its media type.
const FILES: [(&str, &str, &str); 11] = [
    ("/", "text/html; charset=utf-8", include_str!("../../page/index.html")),
    asset!("style.css", "text/css"),
    asset!("icon.svg", "image/svg+xml"),
    asset!("api.js", "text/javascript"),
    asset!("app.js", "text/javascript"),
    asset!("dom.js", "text/javascript"),
    asset!("editor.js", "text/javascript"),
    asset!("graph.js", "text/javascript"),
    asset!("results.js", "text/javascript"),
    asset!("sidebar.js", "text/javascript"),
    asset!("source.js", "text/javascript"),
];

pub(super) fn has(path: &str) -> bool {
    FILES.iter().any(|file| file.0 == path)
}

pub(super) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], text)))
    })
}
