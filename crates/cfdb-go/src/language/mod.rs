//! Go, as the rest of cfdb knows it.

mod binding;
mod depguard;
mod impact;
mod naming;
mod packaging;
mod tables;

use cfdb_core::extract::Sharded;
use cfdb_core::language::{
    Allowance, Bans, Code, Database, Dependency, Job, Language, Notation, ReadText, Spec,
};
use cfdb_core::schema::{ExportScope, ItemKind};
use cfdb_core::{Node, Result, key};

use crate::standard::{BUILTIN, PRIMITIVES};

pub struct Go;

#[rustfmt::skip]
const SPEC: Spec = Spec {
    names: &["go"],
    titles: &["Go"],
    extensions: &[("go", "go")],
    manifests: &["go.mod", "go.work"],
    root_markers: &["go.mod", "go.work"],
    settings_endings: &["go.sum", "vendor/modules.txt"],
    dependency_paths: &["/pkg/mod/", "/go/src/runtime/", "/go/src/testing/", "/go/src/net/", "/go/src/reflect/"],
    unread_orms: &[
        "entgo.io/ent", "github.com/jinzhu/gorm", "github.com/uptrace/bun", "github.com/go-pg/pg/v10", "xorm.io/xorm",
        "github.com/Masterminds/squirrel", "github.com/doug-martin/goqu/v9", "gorm.io/gen",
    ],
    notation: Notation::ImportPath,
    prelude: Some(BUILTIN),
    primitives: PRIMITIVES.split_at(1).1,
    keywords: &[
        "_", "break", "case", "chan", "const", "continue", "default", "defer", "else", "fallthrough", "for", "func",
        "go", "goto", "if", "import", "interface", "map", "package", "range", "return", "select", "struct", "switch",
        "type", "var",
    ],
    resolvers: &["go"],
    needs_declared_dependencies: true,
    runners: impact::RUNNERS,
    ..Spec::UNKNOWN
};

impl Language for Go {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn extract(&self, job: &Job<'_>) -> Result<Sharded> {
        crate::extract_shards(job.request, job.store)
    }

    fn complete(&self, node: &mut Node) {
        cfdb_extract::complete(node, "go", "go", |item, kind| {
            item.put(key::ACCEPTS_METHOD_CALL, kind == Some(ItemKind::Method));
            item.put(key::EXPORT_SCOPE, ExportScope::Package);
            item.put(key::IS_TYPED, true);
        });
    }

    fn database(&self, code: &Code<'_>) -> Database {
        tables::of(code)
    }

    fn bans(&self, files: &[String], read: ReadText<'_>) -> Bans {
        depguard::bans(files, read)
    }

    fn allowances(&self, path: &str, source: &str) -> Vec<Allowance> {
        if SPEC.language_of(path).is_some() { depguard::allowances(source) } else { Vec::new() }
    }

    fn example_of_use(&self, qname: &str, kind: Option<ItemKind>) -> Vec<(String, String)> {
        naming::example_of_use(qname, kind).unwrap_or_default()
    }

    fn dependencies(&self, manifest: &str, read: ReadText<'_>) -> Vec<Dependency> {
        packaging::dependencies(&read(manifest).unwrap_or_default())
    }
}
