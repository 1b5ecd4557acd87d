//! Rust, as the rest of cfdb knows it.

mod binding;
mod clippy;
mod dependencies;
mod diesel;
mod example;
mod impact;
mod naming;
mod packaging;
mod renaming;
mod runners;

use camino::Utf8Path;
use cfdb_core::extract::{Extraction, Sharded};
use cfdb_core::language::{
    Allowance, Bans, Code, Database, Dependency, Job, Language, Notation, ReadText, Spec, Token,
};
use cfdb_core::schema::ItemKind;

use cfdb_core::{Node, Result, Sources};

use crate::emit;
use crate::syntax::{Kind, lexer};

pub struct Rust;

const MANIFEST: &str = "Cargo.toml";

const SPEC: Spec = Spec {
    names: &["rust"],
    titles: &["Rust"],
    extensions: &[("rs", "rust")],
    manifests: &[MANIFEST],
    root_markers: &[MANIFEST],
    lock_files: &["Cargo.lock"],
    settings_endings: &[".toml", ".lock", ".in", ".cargo/config"],
    output_folders: &[("target", Some(MANIFEST))],
    tool_folders: &[".cargo", ".rustup"],
    dependency_paths: &["/.cargo/", "/cargo/registry/", "/cargo/git/", "/rustc/", "/.rustup/"],
    coverage_files: &["target/lcov.info"],
    unread_orms: &["sea-orm", "sea-query", "rbatis", "ormlite", "welds", "toasty", "prisma-client-rust"],
    notation: Notation::Path,
    prelude: Some("std"),
    // Their methods are the standard library's, though their qnames start with the type.
    primitives: &[
        "array", "bool", "char", "f32", "f64", "i128", "i16", "i32", "i64", "i8", "isize", "never",
        "pointer", "slice", "str", "tuple", "u128", "u16", "u32", "u64", "u8", "usize",
    ],
    keywords: renaming::KEYWORDS,
    relative_roots: &["crate", "self", "super"],
    module_keyword: Some("mod"),
    resolvers: &["syn", "hir"],
    thread_starters: &[
        "std::thread::spawn",
        "std::thread::Builder::spawn",
        "std::thread::Scope::spawn",
        "tokio::task::spawn_blocking",
        "tokio::task::block_in_place",
        "tokio::task::JoinSet::spawn_blocking",
        "tokio::runtime::Handle::spawn_blocking",
        "tokio::runtime::Runtime::spawn_blocking",
        "async_std::task::spawn_blocking",
        "actix_web::web::block",
        "blocking::unblock",
        "deadpool_sync::SyncWrapper::interact",
        "rayon_core::spawn",
        "rayon_core::ThreadPool::spawn",
    ],
    has_paths: true,
    reads_dependencies: true,
    needs_declared_dependencies: true,
    has_function_members: false,
    has_helper: true,
    runners: runners::ALL,
    ..Spec::UNKNOWN
};

impl Language for Rust {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn extract(&self, job: &Job<'_>) -> Result<Sharded> {
        let sharded = crate::extract_shards_at(job.request, job.roots, job.store)?;
        let Some(settings) = job.helper else { return Ok(sharded) };
        // The helper's answers are matched against all the facts at once.
        let Sharded { files, rest } = sharded;
        let mut all = Extraction::default();
        for file in &files {
            all.facts.append(job.store.unpack(file)?);
        }
        all.append(rest);
        all.facts.merge_patches();
        crate::hir::add(job, settings, &mut all)?;
        emit::complete(&mut all.facts);
        Ok(Sharded { files: Vec::new(), rest: all })
    }

    fn index_paths(&self, job: &Job<'_>, put: cfdb_core::language::PutPaths<'_>) -> Result<()> {
        crate::index_paths(job.request, job.roots, put)
    }

    /// The folders of the outermost manifests.
    fn roots(&self, sources: &Sources) -> Vec<String> {
        if sources.read(MANIFEST).is_ok() || sources.root().join(MANIFEST).exists() {
            return vec![String::new()];
        }
        let folders = sources.found().iter().filter_map(|path| path.strip_suffix("/Cargo.toml"));
        let folders: Vec<&Utf8Path> = folders.map(Utf8Path::new).collect();
        let is_outermost =
            |folder: &&&Utf8Path| !folder.ancestors().skip(1).any(|above| folders.contains(&above));
        folders.iter().filter(is_outermost).map(ToString::to_string).collect()
    }

    fn bans(&self, files: &[String], read: ReadText<'_>) -> Bans {
        clippy::bans(files, read)
    }

    fn allowances(&self, path: &str, source: &str) -> Vec<Allowance> {
        clippy::allowances(path, source)
    }

    fn example_of_use(&self, qname: &str, kind: Option<ItemKind>) -> Vec<(String, String)> {
        example::of_use(qname, kind).unwrap_or_default()
    }

    fn dependencies(&self, manifest: &str, read: ReadText<'_>) -> Vec<Dependency> {
        dependencies::declared(manifest, read).unwrap_or_default()
    }

    fn complete(&self, node: &mut Node) {
        emit::complete_node(node);
    }

    fn database(&self, code: &Code<'_>) -> Database {
        diesel::database(code)
    }

    fn macro_tokens(&self, source: &str) -> Option<Vec<Token>> {
        let mut kept = Vec::<Token>::new();
        // The tokens of file 0 would have no places.
        let mut tokens = lexer::lex(source, 1, 2021).tokens.into_iter();
        while let Some(token) = tokens.next() {
            if token.kind == Kind::Doc {
                // The lexer has made an attribute of the comment.
                kept.truncate(kept.iter().rposition(|token| token.text == "#").unwrap_or(kept.len()));
                tokens.next();
            } else {
                let (line, col) = (token.place.line, token.place.col);
                kept.push(Token { text: token.text.to_string(), is_name: token.is_ident(), line, col });
            }
        }
        Some(kept)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macro_tokens_have_places_and_no_comments() {
        let tokens = Rust.macro_tokens("//! a\ntable! { /* b */\n    /// c\n    r#type -> \"é\" }").unwrap();
        let texts: Vec<&str> = tokens.iter().map(|token| token.text.as_str()).collect();
        assert_eq!(texts, ["table", "!", "{", "type", "-", ">", "\"é\"", "}"]);
        assert_eq!(
            (tokens[3].is_name, tokens[6].is_name, tokens[7].line, tokens[7].col),
            (true, false, 4, 19)
        );
    }
}
