//! TypeScript and JavaScript, as the rest of cfdb knows them.

mod attributes;
mod binding;
mod dependencies;
mod eslint;
mod example;
mod impact;
mod installed;
mod naming;
mod packaging;
mod renaming;
mod runners;

use cfdb_core::extract::Sharded;
use cfdb_core::language::{
    Allowance, Bans, Code, Database, Dependency, Job, Language, Notation, ReadText, Spec,
};
use cfdb_core::schema::ItemKind;
use cfdb_core::{Node, Result};

pub struct TypeScript;

#[rustfmt::skip]
const SPEC: Spec = Spec {
    names: &["typescript", "javascript", "vue", "svelte", "astro", "mdx", "json"],
    titles: &["TypeScript", "JavaScript"],
    extensions: &[
        ("ts", "typescript"), ("tsx", "typescript"), ("mts", "typescript"), ("cts", "typescript"),
        ("js", "javascript"), ("jsx", "javascript"), ("mjs", "javascript"), ("cjs", "javascript"),
        ("vue", "typescript"), ("svelte", "typescript"), ("astro", "typescript"), ("mdx", "typescript"),
    ],
    data_extensions: &["json"],
    manifests: &["package.json", "pnpm-workspace.yaml"],
    root_markers: &["package.json", "tsconfig.json"],
    settings_endings: &[".json", ".jsonc", ".yaml", ".yml"],
    output_folders: &[("node_modules", None)],
    tool_folders: &[
        ".angular", ".astro", ".bun", ".deno", ".docusaurus", ".expo", ".netlify", ".next", ".nitro", ".npm",
        ".nuxt", ".nvm", ".nx", ".output", ".parcel-cache", ".pnpm-store", ".react-router", ".serverless",
        ".svelte-kit", ".turbo", ".vercel", ".vite", ".vscode-test", ".wrangler", ".yarn",
    ],
    tool_files: &[".pnp."],
    dependency_paths: &["node_modules/"],
    notes_links: true,
    schema_extensions: &["prisma"],
    unread_orms: &[
        "@mikro-orm/core", "@sequelize/core", "@adonisjs/lucid", "bookshelf", "knex", "mongoose", "objection", "sequelize",
        "waterline", "zapatos",
    ],
    notation: Notation::Specifier,
    prelude: Some("globalThis"),
    common_packages: &["child_process"],
    primitives: &[
        "any", "bigint", "boolean", "never", "null", "number", "object", "string", "symbol", "undefined",
        "unknown", "void",
    ],
    keywords: renaming::KEYWORDS,
    resolvers: &["tree-sitter"],
    runners: runners::ALL,
    ..Spec::UNKNOWN
};

impl Language for TypeScript {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn extract(&self, job: &Job<'_>) -> Result<Sharded> {
        crate::extract_shards(job.request, job.store)
    }

    fn bans(&self, files: &[String], read: ReadText<'_>) -> Bans {
        eslint::bans(files, read)
    }

    fn allowances(&self, _: &str, source: &str) -> Vec<Allowance> {
        eslint::allowances(source)
    }

    fn example_of_use(&self, qname: &str, kind: Option<ItemKind>) -> Vec<(String, String)> {
        example::of_use(qname, kind).unwrap_or_default()
    }

    fn dependencies(&self, manifest: &str, read: ReadText<'_>) -> Vec<Dependency> {
        dependencies::declared(manifest, read).unwrap_or_default()
    }

    fn complete(&self, node: &mut Node) {
        attributes::complete(node);
    }

    fn database(&self, code: &Code<'_>) -> Database {
        crate::database::read(code)
    }
}
