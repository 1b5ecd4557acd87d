//! The programming languages whose files are counted, if no crate in the list reads them.

const EXTENSIONS: &[(&str, &[&str])] = &[
    ("clojure", &["clj", "cljs", "cljc"]),
    ("dart", &["dart"]),
    ("elixir", &["ex", "exs"]),
    ("erlang", &["erl", "hrl"]),
    ("haskell", &["hs"]),
    ("java", &["java"]),
    ("kotlin", &["kt", "kts"]),
    ("lua", &["lua"]),
    ("ocaml", &["ml", "mli"]),
    ("php", &["php"]),
    ("ruby", &["rb"]),
    ("scala", &["scala"]),
    ("swift", &["swift"]),
    ("zig", &["zig"]),
];

pub(crate) fn of_extension(extension: &str) -> Option<&'static str> {
    EXTENSIONS.iter().find(|(_, all)| all.contains(&extension)).map(|(language, _)| *language)
}

pub(super) fn family(language: &str) -> &str {
    if language == "c++" { "c" } else { language }
}
