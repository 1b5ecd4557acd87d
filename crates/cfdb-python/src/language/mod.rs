//! Python, as the rest of cfdb knows it.

mod bans;
mod binding;
mod impact;
mod naming;
mod packaging;

use cfdb_core::extract::Sharded;
use cfdb_core::language::{Allowance, Bans, Code, Database, Job, Language, Notation, ReadText, Spec};
use cfdb_core::schema::{ExportScope, ImplicitUse, ItemKind};
use cfdb_core::{Label, Node, Result, key};

use crate::emit::{CONSTRUCTORS, RESOLVER};
use crate::program::LANGUAGE;
use crate::standard::BUILTINS;

pub struct Python;

#[rustfmt::skip]
const SPEC: Spec = Spec {
    names: &[LANGUAGE],
    titles: &["Python"],
    extensions: &[("py", LANGUAGE), ("pyi", LANGUAGE), ("pyw", LANGUAGE)],
    manifests: &["pyproject.toml", "setup.cfg", "requirements.txt", "Pipfile"],
    root_markers: &["pyproject.toml", "setup.py", "setup.cfg", "manage.py"],
    settings_endings: &[
        "requirements.txt", "requirements.in", "base.txt", "common.txt", "prod.txt", "production.txt", "dev.txt",
        "local.txt", "test.txt", "pytest.ini", "tox.ini",
    ],
    output_folders: &[
        ("__pycache__", None), ("site-packages", None), ("bin", Some("pyvenv.cfg")), ("Scripts", Some("pyvenv.cfg")),
        ("build/lib", Some("../pyproject.toml")), ("build/lib", Some("../setup.py")),
    ],
    tool_folders: &[".eggs", ".hypothesis", ".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache"],
    dependency_paths: &["site-packages/", "dist-packages/", "/lib/python3"],
    coverage_files: &["coverage.lcov"],
    unread_orms: &["peewee", "piccolo", "pony", "tortoise", "tortoise_orm"],
    notation: Notation::Dotted,
    prelude: Some(BUILTINS),
    common_packages: &[
        "asyncio", "datetime", "django", "httpx", "logging", "os", "pathlib", "requests", "socket", "sqlalchemy", "sqlmodel",
        "subprocess", "time", "typing", "urllib",
    ],
    keywords: &[
        "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif",
        "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal", "not", "or",
        "pass", "raise", "return", "try", "while", "with", "yield",
    ],
    resolvers: &[RESOLVER],
    thread_starters: &[
        "asyncio.to_thread", "asyncio.AbstractEventLoop.run_in_executor", "threading.Thread", "threading.Timer",
        "concurrent.futures.Executor.", "anyio.to_thread.", "starlette.concurrency.", "fastapi.concurrency.",
        "asgiref.sync.sync_to_async",
    ],
    runners: impact::RUNNERS,
    ..Spec::UNKNOWN
};

impl Language for Python {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn extract(&self, job: &Job<'_>) -> Result<Sharded> {
        crate::extract_shards(job.request, job.store)
    }

    fn complete(&self, node: &mut Node) {
        cfdb_extract::complete(node, LANGUAGE, "pytest", complete_item);
        if node.label == Label::PARAM && !node.get(key::QNAME).is_empty() {
            // Another extractor's facts may not say which parameter is the receiver.
            let is_self = node.get(key::NAME) == "self" && node.get(key::POSITION) == 0;
            node.put(key::IS_RECEIVER, node.get(key::IS_RECEIVER) || is_self);
            node.put(key::MAY_BE_ABSENT, true);
        }
    }

    fn database(&self, code: &Code<'_>) -> Database {
        crate::tables::read(code)
    }

    fn bans(&self, files: &[String], read: ReadText<'_>) -> Bans {
        bans::read(files, read)
    }

    fn allowances(&self, path: &str, source: &str) -> Vec<Allowance> {
        if crate::project::is_source(path) { bans::allowances(source) } else { Vec::new() }
    }

    fn example_of_use(&self, qname: &str, kind: Option<ItemKind>) -> Vec<(String, String)> {
        bans::example(qname, kind)
    }
}

fn complete_item(item: &mut Node, kind: Option<ItemKind>) {
    let name = item.get(key::NAME);
    let is_constructor = kind == Some(ItemKind::Method) && CONSTRUCTORS.contains(&name);
    match kind {
        // A constructor runs only if its class is called.
        Some(ItemKind::Method) if is_constructor || !is_special(name) => {
            item.put(key::IMPLICIT_USE, ImplicitUse::Object)
        }
        _ if is_special(name) => item.put(key::IMPLICIT_USE, ImplicitUse::Runtime),
        _ => {}
    }
    item.put(key::IS_CONSTRUCTOR, is_constructor);
    item.put(key::ACCEPTS_METHOD_CALL, true);
    item.put(key::EXPORT_SCOPE, ExportScope::Package);
    item.put(key::IS_STRUCTURAL, true);
    item.put(key::MAY_THROW, true);
}

/// Whether a name is one that the language itself looks for, such as `__eq__`.
fn is_special(name: &str) -> bool {
    name.len() > 4 && name.starts_with("__") && name.ends_with("__")
}
