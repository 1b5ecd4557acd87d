//! What a file is, by its name.

use std::path::Path;

const TYPESCRIPT: [&str; 4] = ["ts", "tsx", "mts", "cts"];
const JAVASCRIPT: [&str; 4] = ["js", "jsx", "mjs", "cjs"];
/// Files that hold scripts among other things.
const COMPONENTS: [&str; 4] = ["vue", "svelte", "astro", "mdx"];

/// The programming languages that cfdb does not read, with their extensions.
const OTHER_LANGUAGES: [(&str, &[&str]); 19] = [
    ("c", &["c", "h"]),
    ("clojure", &["clj", "cljs", "cljc"]),
    ("cpp", &["cc", "cpp", "cxx", "hh", "hpp", "hxx"]),
    ("csharp", &["cs"]),
    ("dart", &["dart"]),
    ("elixir", &["ex", "exs"]),
    ("erlang", &["erl", "hrl"]),
    ("go", &["go"]),
    ("haskell", &["hs"]),
    ("java", &["java"]),
    ("kotlin", &["kt", "kts"]),
    ("lua", &["lua"]),
    ("ocaml", &["ml", "mli"]),
    ("php", &["php"]),
    ("python", &["py", "pyi"]),
    ("ruby", &["rb"]),
    ("scala", &["scala"]),
    ("swift", &["swift"]),
    ("zig", &["zig"]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    /// Source in this language, as facts name it.
    Source(&'static str),
    Manifest(&'static str),
    Json,
    OtherLanguage(&'static str),
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        let is_named = |name: &str| path.file_name().is_some_and(|own| own == name);
        Some(match path.extension()?.to_str()? {
            "rs" => Self::Source("rust"),
            "toml" if is_named("Cargo.toml") => Self::Manifest("rust"),
            "yaml" if is_named("pnpm-workspace.yaml") => Self::Manifest("typescript"),
            "json" if is_named("package.json") => Self::Manifest("typescript"),
            "json" => Self::Json,
            ending if JAVASCRIPT.contains(&ending) => Self::Source("javascript"),
            ending if TYPESCRIPT.contains(&ending) || COMPONENTS.contains(&ending) => {
                Self::Source("typescript")
            }
            ending => Self::OtherLanguage(OTHER_LANGUAGES.iter().find(|(_, all)| all.contains(&ending))?.0),
        })
    }

    /// The language of a source file or a manifest.
    pub fn language(self) -> Option<&'static str> {
        match self {
            Self::Source(language) | Self::Manifest(language) => Some(language),
            Self::Json | Self::OtherLanguage(_) => None,
        }
    }
}

pub(crate) fn is_source(path: &Path) -> bool {
    matches!(FileKind::of(path), Some(FileKind::Source(_)))
}

/// Whether a file is the TypeScript extractor's to read.
pub(crate) fn is_script(path: &str) -> bool {
    matches!(FileKind::of(Path::new(path)), Some(FileKind::Source("typescript" | "javascript")))
}
