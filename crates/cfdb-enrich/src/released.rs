//! What passes take the source to be in when the caller names no language, as one written for the first release.

use cfdb_core::extract::Sharded;
use cfdb_core::language::{Binding, Impact, Job, Language, Languages, Naming, Packaging, Spec, Token};
use cfdb_core::{Node, Result};

pub(crate) const LANGUAGES: Languages = Languages(&[&FirstRelease]);

struct FirstRelease;

impl Naming for FirstRelease {}

impl Binding for FirstRelease {}

impl Packaging for FirstRelease {}

impl Impact for FirstRelease {}

impl Language for FirstRelease {
    fn spec(&self) -> &'static Spec {
        &Spec {
            names: &["rust"],
            output_folders: &[("target", None), ("node_modules", None)],
            dependency_paths: &["/.cargo/", "/rustc/", "/.rustup/", "node_modules/"],
            coverage_files: &["target/lcov.info"],
            ..Spec::UNKNOWN
        }
    }

    fn extract(&self, _: &Job<'_>) -> Result<Sharded> {
        Ok(Sharded::default())
    }

    fn complete(&self, _: &mut Node) {}

    #[allow(deprecated)]
    fn macro_tokens(&self, source: &str) -> Option<Vec<Token>> {
        let words = cfdb_core::words::of_rust(source).into_iter();
        let tokens = words.map(|it| Token {
            text: it.text.to_owned(),
            is_name: it.is_name(),
            line: it.line,
            col: it.col,
        });
        Some(tokens.collect())
    }
}
