//! How Rust, Cargo and their test runners carry a change to a test.

mod doc_tests;
mod gaps;
mod lock;
mod manifest;
mod programs;

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::language::{AttributeRole, Callees, Impact, Language, Launch, TestName};
use cfdb_core::schema::{CallKind, GapKind};
use cfdb_core::{Node, key};

use super::Rust;
use crate::syntax::lexer;

/// The starts of the names of files that say how everything below their folder is built or tested.
const SETTINGS: &[&str] = &["Cargo.toml", "Cargo.lock", "rust-toolchain", "config.toml", "nextest.toml"];

const INERT: &[&str] = &["allow", "warn", "deny", "forbid", "expect", "doc", "rustfmt::skip"];

impl Impact for Rust {
    fn runs_top_level(&self) -> bool {
        false
    }

    fn has_impl_blocks(&self) -> bool {
        true
    }

    fn attribute_role(&self, name: &str) -> Option<AttributeRole> {
        match name.rsplit("::").next()? {
            _ if INERT.contains(&name) => Some(AttributeRole::Inert),
            "test" => Some(AttributeRole::Test),
            "rstest" | "test_case" | "test_matrix" | "parameterized" | "apply" | "test_resources" => {
                Some(AttributeRole::Cases)
            }
            "proc_macro"
            | "proc_macro_attribute"
            | "proc_macro_derive"
            | "global_allocator"
            | "panic_handler"
            | "no_mangle"
            | "export_name"
            | "unsafe"
            | "ctor"
            | "dtor"
            | "distributed_slice" => Some(AttributeRole::Ambient),
            _ => None,
        }
    }

    fn callees(&self, site: &Node) -> Callees {
        match CallKind::of(site) {
            Some(CallKind::Method) => Callees::Methods,
            // Whoever made a closure or took a function's address already depends on it.
            Some(CallKind::Call) if site.get(key::IS_INDIRECT) => Callees::None,
            _ => Callees::Any,
        }
    }

    fn links_tests_statically(&self) -> bool {
        true
    }

    fn has_inline_tests(&self) -> bool {
        true
    }

    fn test_name<'a>(&self, qname: &'a str, target_kind: &str) -> Option<TestName<'a>> {
        let (root, inside) = qname.split_once("::").unwrap_or((qname, ""));
        let modules = inside.match_indices("::").map(|(at, _)| &inside[..at]);
        let selectors = [""].into_iter().chain(modules).chain([inside]).collect();
        Some(TestName { target: format!("{target_kind}:{root}"), selectors })
    }

    fn doc_test_code(&self, documentation: &str) -> String {
        doc_tests::code(documentation)
    }

    fn included_documentation<'a>(&self, source: &'a str) -> Option<&'a str> {
        source.split_once("doc = include_str!(\"")?.1.split('"').next()
    }

    fn program_of(&self, item: &Node) -> Option<String> {
        programs::started_at(item)
    }

    fn program_named_by(&self, literal: &str) -> Option<String> {
        programs::named_by(literal)
    }

    fn may_launch(&self, callee: &str) -> bool {
        programs::may_launch(callee)
    }

    fn launch<'a>(
        &self,
        site: &Node,
        callees: &[&Node],
        string_at: &dyn Fn(i64, i64) -> Option<&'a str>,
    ) -> Option<Launch> {
        programs::launch(site, callees, string_at)
    }

    fn settings_folder<'a>(&self, file: &'a Utf8Path) -> Option<&'a Utf8Path> {
        let (name, folder) = (file.file_name()?, file.parent()?);
        if matches!(name, "config.toml" | "nextest.toml") {
            return folder.parent().filter(|_| folder.ends_with(".cargo") || folder.ends_with(".config"));
        }
        SETTINGS.iter().any(|start| name.starts_with(start)).then_some(folder)
    }

    fn repinned(
        &self,
        file: &Utf8Path,
        before: &str,
        after: &str,
        packages: &[&str],
    ) -> Option<BTreeSet<String>> {
        match file.file_name()? {
            "Cargo.lock" => lock::repinned(before, after, packages),
            "Cargo.toml" => manifest::reconfigured(before, after),
            _ => None,
        }
    }

    /// A file that no target reaches is compiled into nothing. Quoted code is part of the function that quotes it.
    fn is_built(&self, gap: &Node) -> bool {
        !matches!(GapKind::of(gap), Some(GapKind::SkippedFile | GapKind::QuotedCode))
    }

    fn names_in_file(&self, source: &str) -> Option<BTreeSet<String>> {
        Some(gaps::names(&self.macro_tokens(source)?))
    }

    fn names_in_gaps(&self, source: &str, gaps: &[&Node]) -> Vec<Option<BTreeSet<String>>> {
        let tokens = self.macro_tokens(source).unwrap_or_default();
        gaps.iter().map(|gap| gaps::names_in_macro(&tokens, gap)).collect()
    }

    fn is_same_code(&self, before: &str, after: &str) -> bool {
        // What the lexer refuses leaves no token to compare.
        let texts = |source: &str| {
            let tokens = lexer::lex(source, 0, 2021).error.is_none().then(|| self.macro_tokens(source))??;
            Some(tokens.into_iter().map(|token| token.text).collect::<Vec<_>>())
        };
        before == after || texts(before).is_some_and(|before| texts(after) == Some(before))
    }
}
