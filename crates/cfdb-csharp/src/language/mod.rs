//! C#, as the rest of cfdb knows it.

mod bans;
mod binding;
mod impact;
mod naming;

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::extract::Sharded;
use cfdb_core::language::{
    Allowance, Bans, Code, Database, Job, Language, Notation, Packaging, ReadText, Spec,
};
use cfdb_core::schema::{ExportScope, ItemKind};
use cfdb_core::{Node, Result, key};
use cfdb_extract::cache::Cache;
use rayon::prelude::*;

use crate::frameworks::Tables;
use crate::project::{Reads, Workspace};
use crate::{LANGUAGE, MAX_THREADS, STACK_BYTES, bind};

pub struct CSharp;

#[rustfmt::skip]
const SPEC: Spec = Spec {
    names: &[LANGUAGE],
    titles: &["C#"],
    extensions: &[("cs", LANGUAGE), ("razor", LANGUAGE), ("cshtml", LANGUAGE), ("csx", LANGUAGE)],
    manifests: &[".csproj"],
    root_markers: &[".sln", ".slnx", ".csproj"],
    settings_endings: &[".props", ".targets", ".projitems"],
    output_folders: &[("bin", Some(".csproj")), ("obj", Some(".csproj"))],
    tool_folders: &[".vs"],
    coverage_files: &["coverage.info"],
    unread_orms: &["EntityFramework", "NHibernate", "linq2db", "Marten", "ServiceStack.OrmLite"],
    notation: Notation::Dotted,
    prelude: Some("System"),
    common_packages: &["System", "Microsoft", "Newtonsoft"],
    keywords: &[
        "abstract", "as", "base", "bool", "break", "byte", "case", "catch", "char", "checked", "class", "const", "continue",
        "decimal", "default", "delegate", "do", "double", "else", "enum", "event", "explicit", "extern", "false", "finally",
        "fixed", "float", "for", "foreach", "goto", "if", "implicit", "in", "int", "interface", "internal", "is", "lock",
        "long", "namespace", "new", "null", "object", "operator", "out", "override", "params", "private", "protected",
        "public", "readonly", "ref", "return", "sbyte", "sealed", "short", "sizeof", "stackalloc", "static", "string",
        "struct", "switch", "this", "throw", "true", "try", "typeof", "uint", "ulong", "unchecked", "unsafe", "ushort",
        "using", "virtual", "void", "volatile", "while",
    ],
    resolvers: &[LANGUAGE],
    thread_starters: &[
        "System.Threading.Tasks.Task.Run", "System.Threading.Tasks.TaskFactory.StartNew", "System.Threading.Thread",
        "System.Threading.Timer",
    ],
    has_paths: true,
    needs_declared_dependencies: true,
    runners: impact::RUNNERS,
    ..Spec::UNKNOWN
};

impl Language for CSharp {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn extract(&self, job: &Job<'_>) -> Result<Sharded> {
        crate::extract_shards(job.request, job.store)
    }

    fn complete(&self, node: &mut Node) {
        cfdb_extract::complete(node, LANGUAGE, "dotnet", |item, _| {
            item.put(key::ACCEPTS_METHOD_CALL, item.get(key::HAS_SELF));
            item.put(key::EXPORT_SCOPE, ExportScope::Package);
            item.put(key::IS_TYPED, true);
            item.put(key::MAY_THROW, true);
        });
    }

    /// That takes types, so the files are bound again.
    fn database(&self, code: &Code<'_>) -> Database {
        if !code.files.iter().any(|file| file.text.contains("DbSet") || file.text.contains("DbContext")) {
            return Database::default();
        }
        let folders = BTreeSet::from_iter(
            code.files.iter().flat_map(|file| Utf8Path::new(file.path).ancestors().skip(1)),
        );
        let beside = folders
            .into_iter()
            .flat_map(|folder| code.sources.list(folder).into_iter().map(move |name| folder.join(name)));
        let projects =
            beside.filter(|path| path.extension() == Some("csproj")).map(|path| code.sources.relative(path));
        let paths = Vec::from_iter(BTreeSet::from_iter(
            code.files.iter().map(|file| file.path.to_owned()).chain(projects),
        ));
        let found = cfdb_extract::on_large_stacks(MAX_THREADS, STACK_BYTES, || {
            let workspace = Workspace::read(code.sources, &paths, &Cache::new(None, "", ""));
            let tables_in =
                |file| bind::bind(&workspace, &Reads::new(0), file, &BTreeSet::new(), true).1.tables;
            Vec::from_iter(workspace.file_ids()).into_par_iter().filter_map(tables_in).collect()
        });
        Tables::database(found.unwrap_or_default())
    }

    fn bans(&self, files: &[String], read: ReadText<'_>) -> Bans {
        bans::read(files, read)
    }

    fn allowances(&self, path: &str, source: &str) -> Vec<Allowance> {
        if SPEC.language_of(path).is_some() { bans::allowances(source) } else { Vec::new() }
    }

    fn example_of_use(&self, qname: &str, kind: Option<ItemKind>) -> Vec<(String, String)> {
        Vec::from_iter(naming::example_of_use(qname, kind).map(|source| ("Example.cs".to_owned(), source)))
    }
}

impl Packaging for CSharp {
    fn gathers_packages(&self, folder: &Utf8Path) -> bool {
        folder
            .read_dir_utf8()
            .into_iter()
            .flatten()
            .flatten()
            .any(|it| matches!(it.path().extension(), Some("sln" | "slnx")))
    }
}
