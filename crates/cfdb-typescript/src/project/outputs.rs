//! Where builds write, and from what.

use std::collections::BTreeMap;

use cfdb_core::Sources;
use oxc_resolver::TsConfig;
use serde_json::Value;

use super::packages::join;
use super::view::View;

/// Each `outDir` and `declarationDir`, with the folders that may hold its source, the likeliest first.
pub(super) type OutDirs = BTreeMap<String, Vec<String>>;

pub(super) fn out_dirs<'c>(
    sources: &Sources,
    view: &View,
    configs: impl Iterator<Item = &'c TsConfig>,
) -> OutDirs {
    let mut out_dirs = OutDirs::new();
    for config in configs {
        let (options, project) = (&config.compiler_options, view.real(config.directory()));
        for out_dir in options.out_dir.iter().chain(&options.declaration_dir).map(|dir| view.real(dir)) {
            let files =
                std::iter::once(config.path()).chain(config.extended_paths().iter().map(AsRef::as_ref));
            let declared = files.filter_map(|file| root_dir(sources, &view.real(file), &project));
            let usual = ["src", "", "lib", "source"].map(|root| join(&project, root));
            // With no `rootDir`, the root is the folder that the included files share.
            let included = config.include.iter().flatten().map(|glob| {
                let glob = view.real(glob);
                glob.split("/*").next().unwrap_or_default().to_owned()
            });
            if out_dir != project {
                out_dirs.entry(out_dir).or_default().extend(declared.chain(usual).chain(included));
            }
        }
    }
    out_dirs
}

/// Whether a path's names mark it as something that a build or an install writes.
pub(super) fn is_output(path: &str) -> bool {
    const FOLDERS: &str = "dist build out target node_modules .astro .cache .contentlayer .docusaurus .next .nitro \
        .nuxt .output .prisma .react-router .svelte-kit .turbo .vercel .vinxi .wrangler .wxt .yarn";
    path.split('/').any(|name| {
        FOLDERS.split(' ').any(|folder| folder == name)
            || name.contains("generated")
            || name.split('.').any(|part| part == "gen")
    })
}

/// The `rootDir` that one tsconfig file sets, which the resolver does not keep.
fn root_dir(sources: &Sources, file: &str, project: &str) -> Option<String> {
    let mut text =
        String::from_utf8_lossy(&sources.read(file).ok()?).trim_start_matches('\u{feff}').to_owned();
    json_strip_comments::strip(&mut text).ok()?;
    let config: Value = serde_json::from_str(&text).ok()?;
    let written = config["compilerOptions"]["rootDir"].as_str()?;
    Some(sources.relative(match written.strip_prefix("${configDir}") {
        Some(inside) => join(project, inside.trim_start_matches('/')),
        None => format!("{file}/../{written}"),
    }))
}
