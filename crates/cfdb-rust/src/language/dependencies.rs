//! The ordinary dependencies in a `Cargo.toml`.

use camino::Utf8Path;
use cfdb_core::Place;
use cfdb_core::language::{Dependency, ReadText};
use toml::de::DeTable;
use toml::{Table, Value};

use super::MANIFEST;

pub(super) fn declared(path: &str, read: ReadText<'_>) -> Option<Vec<Dependency>> {
    let text = read(path)?;
    let (manifest, spanned) = (text.parse::<Table>().ok()?, DeTable::parse(&text).ok()?.into_inner());
    let workspace = Utf8Path::new(path)
        .ancestors()
        .skip(1)
        .find_map(|folder| read(folder.join(MANIFEST).as_str())?.parse::<Table>().ok()?.remove("workspace"));
    let strings = |list: Option<&Value>| -> Vec<String> {
        list.and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .map(Into::into)
            .collect()
    };
    // What a feature names, and what the tools that look for unused dependencies are told to pass over.
    let features = manifest.get("features").and_then(Value::as_table).into_iter().flatten();
    let mut implied = Vec::from_iter(features.flat_map(|(_, list)| strings(Some(list))));
    implied.retain(|entry| entry.contains('/'));
    for metadata in
        [manifest.get("package"), workspace.as_ref()].into_iter().filter_map(|it| it?.get("metadata"))
    {
        let ignored = ["cargo-machete", "cargo-shear"].map(|tool| metadata.get(tool)?.get("ignored"));
        let of_udeps = metadata.get("cargo-udeps").and_then(|it| it.get("ignore")?.get("normal"));
        implied.extend(ignored.into_iter().chain([of_udeps]).flat_map(strings));
    }

    let targets = spanned.get("target").and_then(|it| it.get_ref().as_table()).into_iter().flatten();
    let sections = targets.filter_map(|(_, target)| target.get_ref().as_table()).chain([&spanned]);
    let entries =
        Vec::from_iter(sections.filter_map(|it| it.get("dependencies")?.get_ref().as_table()).flatten());
    // What `x_macros` or `x_derive` writes names `x`.
    let with_macros = entries.iter().filter_map(|(name, _)| name.get_ref().rsplit_once(['_', '-']));
    implied.extend(with_macros.filter(|it| matches!(it.1, "macros" | "derive")).map(|it| it.0.to_owned()));
    let mut found = Vec::<Dependency>::new();
    for (name, entry) in entries {
        let (place, name) = (Place::of_span(path, &text, name.span()), name.get_ref().to_string());
        let inherited =
            workspace.as_ref().and_then(|it| it.get("dependencies")?.get(&name)?.get("package")?.as_str());
        let renamed = entry.get_ref().get("package").and_then(|it| it.get_ref().as_str());
        let package = renamed.or(inherited).unwrap_or(&name).to_owned();
        let word = name.replace('-', "_");
        let is_named =
            |entry: &String| entry.split(['/', '?']).next().unwrap_or_default().replace('-', "_") == word;
        if found.iter().all(|known| known.name != name) {
            found.push(Dependency {
                // A `-sys` crate may be there only to be linked.
                is_implied: implied.iter().any(is_named) || package.ends_with("-sys"),
                spellings: vec![format!("{word}::"), format!("use {word}"), format!("crate {word}")],
                line: u32::try_from(place.line).ok()?,
                col: u32::try_from(place.col).ok()?,
                name,
                package,
            });
        }
    }
    Some(found)
}
