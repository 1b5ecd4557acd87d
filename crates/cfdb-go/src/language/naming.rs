//! How qnames are spelt: an import path, a dot, and a name or a type's member.

use std::collections::BTreeSet;

use cfdb_core::language::{Naming, Standard, is_plain_name};
use cfdb_core::schema::ItemKind;
use cfdb_core::{Node, key, suggest};

use super::Go;
use crate::project::likely_name;
use crate::standard::{self, BUILTIN, listing};
use crate::syntax::is_exported;

impl Naming for Go {
    fn refuses_name(&self, declared: &Node, name: &str) -> Option<&'static str> {
        if !is_plain_name(name) {
            return Some("it is no identifier");
        }
        (is_exported(name) != is_exported(declared.get(key::NAME)))
            .then_some("the case of its first letter decides who can use it")
    }

    fn root_of<'a>(&self, qname: &'a str) -> Option<&'a str> {
        let (path, _) = split(qname);
        let has_host =
            path.split_once('/').is_some_and(|(host, _)| host.contains('.') && !host.starts_with('.'));
        (!qname.contains(':') && (has_host || standard::has_package(path)))
            .then(|| path.trim_end_matches('/'))
    }

    fn package_of_import<'a>(&self, path: &'a str) -> Option<&'a str> {
        Some(path)
    }

    fn prefixes(&self, root: &str) -> Vec<String> {
        vec![format!("{root}."), format!("{root}/")]
    }

    fn standard_qnames(&self, root: &str) -> Option<Vec<String>> {
        listing::qnames(root).map(Vec::from_iter)
    }

    fn standard(&self, qname: &str) -> Standard {
        let (path, name) = split(qname);
        match listing::qnames(path) {
            // A bare word, such as `sort`, may be the last name of anything.
            Some(_) if name.is_empty() => {
                if path.contains('/') {
                    Standard::Defined
                } else {
                    Standard::Silent
                }
            }
            Some(all) if all.contains(qname) => Standard::Defined,
            // Another language may have a module of the same name, in which most names are in lower case.
            Some(all) if is_exported(name) || path.contains('/') || path == BUILTIN => {
                let names = all.iter().map(|known| &known[path.len() + 1..]);
                Standard::Missing {
                    nearest: suggest::closest(name, names).map(|near| format!("{path}.{near}")),
                }
            }
            _ => Standard::Silent,
        }
    }

    /// The members of an alias, such as `os.FileInfo.Name`, are those of the type that it stands for.
    fn canonical(&self, qname: &str) -> Option<String> {
        let (path, name) = split(qname);
        let (alias, member) = name.split_once('.')?;
        Some(format!("{}.{member}", listing::aliased(path, alias)?))
    }

    /// Go's own tools write `(*net/http.Client).Do` or `net/http.(*Client).Do`, and code writes `http.Get`.
    fn respelled(&self, path: &str, _: &BTreeSet<String>) -> Option<String> {
        if path.contains(").") && (path.starts_with('(') || path.contains(".(")) && !path.contains(':') {
            return Some(path.replace(['(', ')', '*'], ""));
        }
        let (name, rest) =
            path.split_once('.').filter(|(name, rest)| is_exported(rest) && !standard::has_package(name))?;
        let longer = standard::paths()
            .filter(|known| likely_name(known) == name)
            .map(|known| format!("{known}.{rest}"));
        longer.into_iter().find(|qname| self.is_standard(qname))
    }
}

/// The import path of a qname, and what follows it. A path may have dots too, as `gopkg.in/yaml.v3` has.
pub(super) fn split(qname: &str) -> (&str, &str) {
    let last = qname.rfind('/').map_or(0, |slash| slash + 1);
    let dots = || qname[last..].match_indices('.').map(|(at, _)| last + at);
    let is_in_path = |&dot: &usize| {
        let segment = qname[dot + 1..].split('.').next().unwrap_or_default();
        segment == "go" || segment.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let before_exported = dots().find(|&dot| is_exported(&qname[dot + 1..]));
    let first = dots().find(|dot| !is_in_path(dot));
    let is_standard = first.is_some_and(|dot| standard::has_package(&qname[..dot]));
    match if is_standard { first } else { before_exported.or(first) } {
        Some(dot) => (&qname[..dot], &qname[dot + 1..]),
        None => (qname, ""),
    }
}

/// A module with one use of a function, a method or a type.
pub(super) fn example_of_use(qname: &str, kind: Option<ItemKind>) -> Option<Vec<(String, String)>> {
    let (path, name) = split(qname);
    let is_standard = Go.is_standard(qname);
    if name.is_empty() || !is_standard && (Go.root_of(qname).is_none() || standard::has_package(path)) {
        return None;
    }
    let (import, package) = if path == BUILTIN {
        (String::new(), "")
    } else {
        (format!("import target \"{path}\"\n\n"), "target.")
    };
    let (params, line) = match (name.split_once('.'), kind) {
        (Some((ty, member)), _) => (format!("value {package}{ty}"), format!("value.{member}()")),
        (None, Some(ItemKind::Struct | ItemKind::Interface | ItemKind::TypeAlias)) => {
            (String::new(), format!("var _ {package}{name}"))
        }
        (None, Some(ItemKind::Const | ItemKind::Static)) => (String::new(), format!("_ = {package}{name}")),
        (None, _) => (String::new(), format!("{package}{name}()")),
    };
    let source =
        format!("package example\n\n{import}func Example({params}) {{\n\t{line} // cfdb:match\n}}\n");
    let required = if is_standard { String::new() } else { format!("\nrequire {path} v0.0.0\n") };
    Some(vec![
        ("example.go".to_owned(), source),
        ("go.mod".to_owned(), format!("module example\n{required}")),
    ])
}
