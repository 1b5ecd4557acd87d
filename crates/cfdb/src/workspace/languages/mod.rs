//! The list of languages. No other file of cfdb names one, which a rule in `.cfdb/rules/` keeps so.

mod unread;

use std::path::Path;

pub(crate) use cfdb_core::language::{Language, Target, Viewpoint, last_segment, qualifier};
use cfdb_core::language::{Languages, Spec};
use cfdb_core::{Node, key};

pub(crate) use self::unread::of_extension as unread_of_extension;

pub(crate) const ALL: Languages = Languages(&[
    &cfdb_rust::Rust,
    &cfdb_typescript::TypeScript,
    &cfdb_python::Python,
    &cfdb_go::Go,
    &cfdb_c::C,
    &cfdb_csharp::CSharp,
]);

/// The families that a settings file without `languages` stands for, so that an upgrade changes no gate.
pub(crate) const IMPLIED: [&str; 2] = ["rust", "typescript"];

pub(crate) fn all() -> impl Iterator<Item = &'static dyn Language> + Clone {
    ALL.iter()
}

pub(crate) fn specs() -> impl Iterator<Item = &'static Spec> + Clone {
    all().map(|language| language.spec())
}

/// By a value of `language`, or by a family's name.
pub(crate) fn named(name: &str) -> &'static dyn Language {
    ALL.named(name)
}

/// The name shared by languages whose code can use each other.
pub(crate) fn family(language: &str) -> &str {
    specs()
        .find(|spec| spec.names.contains(&language))
        .map_or_else(|| unread::family(language), |it| it.family())
}

/// An empty family is one that is not known.
pub(crate) fn could_be_kin(a: &str, b: &str) -> bool {
    a == b || a.is_empty() || b.is_empty()
}

/// The `language` of a source file, whether or not cfdb reads it.
pub(crate) fn of_file(path: &str) -> Option<&'static str> {
    let unread = || unread_of_extension(Path::new(path).extension()?.to_str()?);
    specs().find_map(|spec| spec.language_of(path)).or_else(unread)
}

pub(crate) fn family_of_file(path: &str) -> Option<&'static str> {
    ALL.of_file(path).map(|language| language.spec().family())
}

/// Whether a build or a package manager fills the folder.
pub(crate) fn is_output(folder: &Path) -> bool {
    let is_beside_manifest = |&(name, manifest): &(&str, Option<&str>)| {
        folder.ends_with(name)
            && manifest.zip(folder.parent()).is_some_and(|(it, parent)| has_file(parent, it))
    };
    specs().any(|spec| spec.is_output(folder) || spec.output_folders.iter().any(is_beside_manifest))
        || folder.join("CACHEDIR.TAG").exists()
}

/// Whether a file has a name that a `Spec` lists. One that starts with a dot is the ending of any name.
pub(crate) fn is_named(file: &Path, listed: &str) -> bool {
    match listed.strip_prefix('.') {
        Some(extension) => file.extension().is_some_and(|it| it == extension),
        None => file.file_name().is_some_and(|it| it == listed),
    }
}

/// Whether a folder holds a file whose name a `Spec` lists.
pub(crate) fn has_file(folder: &Path, listed: &str) -> bool {
    if listed.starts_with('.') && !listed.contains('/') {
        folder.read_dir().into_iter().flatten().flatten().any(|entry| is_named(&entry.path(), listed))
    } else {
        folder.join(listed).is_file()
    }
}

/// Sets the attributes of a node that follow from its others, which facts of schema 1.0 lack. For a language
/// that cfdb does not read, those that its extractor `has_given` stay. A patch has no file, and stays whole.
pub(crate) fn complete(node: &mut Node, has_given: impl Fn(&str) -> bool) {
    if node.props.get(key::FILE.name()).is_some() {
        let language = ALL.of_node(node);
        let given = (!language.spec().is_read()).then(|| node.props.only(has_given));
        language.complete(node);
        given
            .iter()
            .flat_map(|given| given.iter())
            .for_each(|(name, value)| node.props.insert(name, value.clone()));
    }
}
