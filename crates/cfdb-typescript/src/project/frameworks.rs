//! The aliases that a framework defines in a tsconfig which it generates, and which a fresh clone lacks.

use cfdb_core::Sources;

use super::packages::{folders_above, join};
use super::view::View;

/// The path for which SvelteKit's or Nuxt's default aliases make a specifier stand, unless the
/// framework's settings may change them.
pub(super) fn default_alias(
    sources: &Sources,
    view: &View,
    importer: &str,
    specifier: &str,
) -> Option<String> {
    let (alias, rest) = specifier.split_once('/').unwrap_or((specifier, ""));
    let (settings, setting) = match alias {
        "$lib" => ("svelte.config", "files:"),
        "~" | "@" => ("nuxt.config", "srcDir:"),
        "~~" | "@@" | "#shared" => ("nuxt.config", "rootDir:"),
        _ => return None,
    };
    let mut files = folders_above(importer).flat_map(|folder| {
        ["ts", "js", "mjs"].map(|ending| (folder, join(folder, &format!("{settings}.{ending}"))))
    });
    let (project, file) = files.find(|(_, file)| view.has_file(file))?;
    let folder = match alias {
        "$lib" => "src/lib",
        "#shared" => "shared",
        "~" | "@" if is_nuxt_source(view, &join(project, "app")) => "app",
        _ => "",
    };
    let text = String::from_utf8_lossy(&sources.read(file).ok()?).into_owned();
    let is_default = !text.lines().any(|line| line.contains(setting) && !line.trim_start().starts_with("//"));
    is_default.then(|| join(&join(project, folder), rest))
}

/// Whether a specifier names one of SvelteKit's own modules.
pub(super) fn is_framework_module(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("$app" | "$env" | "$service-worker"))
}

/// Nuxt 3 keeps a few settings in `app`; Nuxt 4 keeps the application there.
fn is_nuxt_source(view: &View, folder: &str) -> bool {
    view.has_file(&join(folder, "app.vue"))
        || ["pages", "components", "composables", "layouts"]
            .iter()
            .any(|name| view.has_folder(&join(folder, name)))
}
