//! An example for a rule that bans one symbol.

use cfdb_core::schema::ItemKind;

use super::SPEC;

pub(super) fn of_use(qname: &str, kind: Option<ItemKind>) -> Option<Vec<(String, String)>> {
    let (specifier, path) = qname.rsplit_once(':').filter(|_| !qname.contains("::"))?;
    let names = Vec::from_iter(path.split('.'));
    let is_name = |it: &&str| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
    let is_inside = specifier.split('/').all(|part| !matches!(part, "" | "." | ".."));
    if !names.iter().all(is_name) || !is_inside {
        return None;
    }
    let (first, members) = (names[0], &path[names[0].len()..]);
    let is_type = matches!(kind, Some(ItemKind::Interface | ItemKind::TypeAlias));
    let mut files = Vec::new();
    let (import, local) = if SPEC.prelude == Some(specifier) {
        (String::new(), first)
    } else if SPEC.language_of(specifier).is_some() && kind.is_some() {
        let (last, outer) = names.split_last()?;
        let inner = if is_type {
            format!("export type {last} = string;")
        } else {
            format!("export function {last}() {{}}")
        };
        let wrap = |inner: String, name: &&str| format!("export namespace {name} {{ {inner} }}");
        let declaration = if first == "default" {
            "export default function () {}".to_owned()
        } else {
            outer.iter().rev().fold(inner, wrap)
        };
        files.push((specifier.to_owned(), declaration + "\n"));
        (format!("import {{ {first} as banned }} from {:?};\n\n", format!("./{specifier}")), "banned")
    } else {
        (format!("import {{ {first} as banned }} from {specifier:?};\n\n"), "banned")
    };
    let (banned, namesake) = if is_type {
        (
            format!("export let held: {local}{members};"),
            format!("export function namesake<{local}>(held: {local}) {{}}"),
        )
    } else {
        (
            format!("{local}{members}();"),
            format!("export const namesake = ({local}: () => void) => {local}();"),
        )
    };
    files.push((
        "example.ts".to_owned(),
        format!("{import}{banned} // cfdb:match\n\n{namesake} // cfdb:no-match\n"),
    ));
    Some(files)
}
