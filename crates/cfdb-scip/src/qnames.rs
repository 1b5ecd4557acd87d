//! What a symbol is called, as near as may be to what the language's own extractor calls it.

use cfdb_core::language::{Language, Notation};

use crate::symbol::{Form, Symbol};

/// The qname of the module that is or holds a symbol. `file` defines it; without one it is a dependency's.
pub(crate) fn module(language: &dyn Language, symbol: &Symbol<'_>, file: Option<&str>) -> String {
    let spec = language.spec();
    let namespaces = symbol.parts.iter().take_while(|part| part.form == Form::Namespace);
    let names = namespaces.map(|part| part.name.as_str());
    match spec.notation {
        Notation::Specifier => file.unwrap_or(symbol.package.trim_start_matches("@types/")).to_owned(),
        Notation::ImportPath => join("/", names),
        Notation::Path if spec.needs_declared_dependencies => {
            let root = language.root_of_package(&symbol.package);
            join(
                "::",
                [root.as_str()].into_iter().chain(names.filter(|name| !spec.relative_roots.contains(name))),
            )
        }
        notation => join(notation.separator(), names),
    }
}

pub(crate) fn of(language: &dyn Language, symbol: &Symbol<'_>, file: Option<&str>) -> String {
    let (spec, parts) = (language.spec(), &symbol.parts);
    let module = module(language, symbol, file);
    let outer = parts.iter().take_while(|part| part.form == Form::Namespace).count();
    let start = match spec.notation {
        // The namespaces lead to the file, and go on inside it.
        Notation::Specifier => {
            let is_module = |name: &str| spec.language_of(name).is_some() || name.starts_with(['"', '\'']);
            parts[..outer].iter().rposition(|part| is_module(&part.name)).map_or(outer, |last| last + 1)
        }
        _ => outer,
    };
    let mut names = Vec::new();
    for (at, part) in parts.iter().enumerate().skip(start) {
        match part.form {
            // rust-analyzer writes `impl#[Type][Trait]method().`
            Form::TypeParameter if names.last() == Some(&"impl") => {
                names.pop();
                names.push(
                    part.name
                        .split('<')
                        .next()
                        .and_then(|it| it.rsplit([' ', '&']).next())
                        .unwrap_or_default(),
                );
            }
            Form::TypeParameter | Form::Other if at + 1 < parts.len() => {}
            _ => names.push(part.plain_name()),
        }
    }
    in_module(language, &module, &join(spec.notation.separator(), names))
}

pub(crate) fn in_module(language: &dyn Language, module: &str, path: &str) -> String {
    let notation = language.spec().notation;
    join(if notation == Notation::Specifier { ":" } else { notation.separator() }, [module, path])
}

/// A qname without its last name.
pub(crate) fn owner<'q>(language: &dyn Language, qname: &'q str) -> &'q str {
    qname.rsplit_once(language.spec().notation.separator()).map_or("", |(owner, _)| owner)
}

fn join<'n>(separator: &str, names: impl IntoIterator<Item = &'n str>) -> String {
    Vec::from_iter(names.into_iter().filter(|name| !name.is_empty())).join(separator)
}
