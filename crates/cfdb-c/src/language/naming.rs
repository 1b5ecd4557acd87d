//! How qnames are spelt: as code qualifies a name, after the file's path if no other file can use it.

use cfdb_core::language::{Naming, Standard, is_plain_name, last_segment, qualifier};
use cfdb_core::schema::ItemKind;
use cfdb_core::{Node, key, suggest};

use super::C;
use crate::bind::outside::{LIBC, STD, UNDECLARED, canonical};
use crate::preprocess::is_keyword;
use crate::project::Dialect;
use crate::standard::{self, Kind};

impl Naming for C {
    fn refuses_name(&self, declared: &Node, name: &str) -> Option<&'static str> {
        let own = declared.get(key::NAME);
        if !is_plain_name(name) {
            Some("it is no identifier")
        } else if is_keyword(
            name,
            if declared.get(key::FILE).ends_with(".c") { Dialect::C } else { Dialect::Cpp },
        ) {
            Some("it is a keyword")
        } else if declared.get(key::IS_CONSTRUCTOR) || own.starts_with('~') {
            Some("a constructor or a destructor is renamed with its class")
        } else {
            (!is_plain_name(own)).then_some("the language gives it its name")
        }
    }

    /// Only the standard library of C++ is sure to keep to one namespace.
    fn root_of<'a>(&self, qname: &'a str) -> Option<&'a str> {
        qname.starts_with("std::").then_some("std")
    }

    fn package_of_import<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }

    fn root_of_package(&self, package: &str) -> String {
        match package {
            STD => "std",
            LIBC | UNDECLARED => "",
            other => other,
        }
        .to_owned()
    }

    fn prefixes(&self, root: &str) -> Vec<String> {
        vec![if root.is_empty() { String::new() } else { format!("{root}::") }]
    }

    fn standard_qnames(&self, root: &str) -> Option<Vec<String>> {
        let all = standard::all().filter(|entry| entry.qname.starts_with("std::"));
        (root == "std").then(|| all.map(|entry| entry.qname.to_owned()).collect())
    }

    fn is_standard(&self, qname: &str) -> bool {
        standard::get(qname).is_some()
    }

    fn standard(&self, qname: &str) -> Standard {
        if self.is_standard(qname) {
            return Standard::Defined;
        }
        // The first segment that is not known may be a slip for one with which the whole name is.
        let mut known =
            std::iter::successors(Some(qualifier(qname)), |it| (!it.is_empty()).then(|| qualifier(it)));
        let scope = known.find(|it| standard::get(it).is_some()).unwrap_or_default();
        let (name, rest) = qname[scope.len()..]
            .trim_start_matches(':')
            .split_once("::")
            .unwrap_or((last_segment(qname), ""));
        let whole = |start: &str| if rest.is_empty() { start.to_owned() } else { format!("{start}::{rest}") };
        let siblings = standard::all().filter(|entry| {
            qualifier(entry.qname) == scope
                && (rest.is_empty() || standard::get(&whole(entry.qname)).is_some())
        });
        let siblings = Vec::from_iter(siblings.map(|entry| entry.qname));
        let near = suggest::closest(name, siblings.iter().map(|it| last_segment(it)));
        match siblings.iter().find(|it| Some(last_segment(it)) == near) {
            Some(near) if is_plain_name(name) => Standard::Missing { nearest: Some(whole(near)) },
            _ => Standard::Silent,
        }
    }

    /// `std::strcpy` is `strcpy`, and a member goes by the class that declares it, as `std::basic_string::c_str` does.
    fn canonical(&self, qname: &str) -> Option<String> {
        let entry = standard::get(qname).or_else(|| standard::member(qualifier(qname), last_segment(qname)));
        entry.map(|entry| canonical(entry).qname).filter(|known| *known != qname).map(str::to_owned)
    }
}

/// Whether an outside name is that of a class's member; `None` if it may also be a namespace's.
pub(super) fn is_member(qname: &str) -> Option<bool> {
    match standard::get(qualifier(qname)) {
        _ if !qname.contains("::") => Some(false),
        Some(scope) => Some(scope.kind != Kind::Namespace),
        None => None,
    }
}

/// A file with one use of a function, a method, a type or a variable.
pub(super) fn example_of_use(qname: &str, kind: Option<ItemKind>) -> Option<(String, String)> {
    let (scope, entry) = (qualifier(qname), standard::get(qname));
    if !qname.split("::").all(is_plain_name) || entry.is_none() && qname.starts_with("std::") {
        return None;
    }
    let is_type = matches!(
        kind,
        Some(ItemKind::Struct | ItemKind::Class | ItemKind::Union | ItemKind::Enum | ItemKind::TypeAlias)
    );
    let line = match entry.map(|entry| entry.kind) {
        Some(Kind::Type | Kind::Alias) => format!("{qname} value;"),
        Some(Kind::Variable | Kind::Constant | Kind::Field) => format!("(void){qname};"),
        None if is_type => format!("{qname} value;"),
        None if matches!(kind, Some(ItemKind::Const | ItemKind::Static)) => format!("(void){qname};"),
        _ => format!("{qname}();"),
    };
    let file = if scope.is_empty() { "example.c" } else { "example.cpp" };
    Some((file.to_owned(), format!("void example(void) {{\n    {line} // cfdb:match\n}}\n")))
}
