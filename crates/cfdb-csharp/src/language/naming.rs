//! How qnames are spelt, and which the library has.

use cfdb_core::language::{Naming, Standard, is_plain_name, last_segment, qualifier};
use cfdb_core::schema::ItemKind;
use cfdb_core::suggest;

use super::CSharp;
use crate::bind::outside::root;
use crate::library::{Entry, LIBRARY};
use crate::outline::{Flag, INDEXER, KEYWORDS, Member, MemberKind, TypeDecl, TypeName, qname_of_key};

impl Naming for CSharp {
    fn root_of<'a>(&self, qname: &'a str) -> Option<&'a str> {
        Some(root(qname)).filter(|root| is_plain_name(root) && !qname.contains([':', '/']))
    }

    fn root_of_package(&self, package: &str) -> String {
        root(package).to_owned()
    }

    /// Packages add to the library's namespaces, but not to its types.
    fn standard(&self, qname: &str) -> Standard {
        if !is_in_library(qname) {
            return Standard::Silent;
        }
        let (scope, name) = (qualifier(qname), last_segment(qname));
        if LIBRARY.has_namespace(qname) || types(qname).next().is_some() || !members(qname).is_empty() {
            return Standard::Defined;
        }
        let owners = Vec::from_iter(types(scope));
        if owners.iter().any(|owner| owner.flags.has(Flag::Open)) {
            return Standard::Silent;
        }
        let siblings =
            owners.iter().flat_map(|owner| owner.members.iter()).map(|member| member.name.as_str());
        let similar = || suggest::closest(name, siblings).map(|near| format!("{scope}.{near}"));
        match owners.first() {
            Some(owner) => Standard::Missing { nearest: inherited(owner, name).or_else(similar) },
            None => misspelt_type(qname)
                .map_or(Standard::Silent, |near| Standard::Missing { nearest: Some(near) }),
        }
    }

    /// Code writes `DateTime.Now` and `string.Format`, and documentation ``M:System.Func`1.#ctor``.
    fn respelled(&self, path: &str, _: &std::collections::BTreeSet<String>) -> Option<String> {
        let plain = path.trim_start_matches("global::").trim_end_matches(".#ctor").trim_end_matches("..ctor");
        let plain = qname_of_key(&String::from_iter(plain.split(['<', '>']).step_by(2)));
        let keyword = KEYWORDS.iter().find(|(keyword, _)| {
            *keyword == root(&plain) && last_segment(&plain).starts_with(char::is_uppercase)
        });
        let plain = keyword.map_or(plain.clone(), |(keyword, key)| plain.replacen(keyword, key, 1));
        if !plain.starts_with(char::is_uppercase) || !plain.contains('.') || plain.contains([':', '/']) {
            return None;
        }
        let longer =
            LIBRARY.named(root(&plain)).map(|entry| format!("{}.{plain}", qname_of_key(entry.container)));
        let readings = longer.chain([plain.clone()]).filter(|qname| self.is_standard(qname));
        readings.min_by_key(String::len).filter(|qname| qname != path)
    }
}

/// The library's types that have a qname, which differ in the number of their type parameters.
pub(super) fn types(qname: &str) -> impl Iterator<Item = &'static TypeDecl> {
    let named = is_in_library(qname).then(|| LIBRARY.named(last_segment(qname))).into_iter().flatten();
    named.filter(move |entry| qname_of_key(entry.container) == qualifier(qname)).map(Entry::decl)
}

/// The overloads that have a qname.
pub(super) fn members(qname: &str) -> Vec<&'static Member> {
    let name = last_segment(qname);
    let names = || [name].into_iter().chain((name == "Item").then_some(INDEXER));
    types(qualifier(qname))
        .flat_map(|owner| names().flat_map(|name| owner.members_named(Some(name))))
        .collect()
}

/// A file with one use of something that the library has, or of a static method or a type of a package.
pub(super) fn example_of_use(qname: &str, kind: Option<ItemKind>) -> Option<String> {
    let (scope, name, overloads) = (qualifier(qname), last_segment(qname), members(qname));
    let generic = |qname: &str| match types(qname).map(|decl| decl.type_params.len()).min() {
        Some(count @ 1..) => format!("{qname}<{}>", vec!["object"; count].join(", ")),
        _ => qname.to_owned(),
    };
    let is_type = types(qname).next().is_some()
        || matches!(kind, Some(ItemKind::Class | ItemKind::Struct | ItemKind::Interface | ItemKind::Enum));
    let line = match overloads.first() {
        _ if !qname.split('.').all(|it| is_plain_name(it) && it.starts_with(char::is_uppercase))
            || scope.is_empty() =>
        {
            return None;
        }
        _ if is_type => format!("_ = typeof({});", generic(qname)),
        Some(member) => {
            let holder = if member.flags.has(Flag::Static) {
                generic(scope)
            } else {
                format!("default({})", generic(scope))
            };
            let args = vec!["default"; member.params.len()].join(", ");
            if member.kind == MemberKind::Method {
                format!("{holder}.{name}({args});")
            } else {
                format!("_ = {holder}.{name};")
            }
        }
        None => format!("{qname}();"),
    };
    let namespace = if is_type { scope } else { qualifier(scope) };
    let using = if namespace.is_empty() { String::new() } else { format!("using {namespace};\n\n") };
    Some(format!(
        "{using}class Example\n{{\n    void Use()\n    {{\n        {line} // cfdb:match\n    }}\n}}\n"
    ))
}

/// This spares other languages' names the cost of unpacking the index.
fn is_in_library(qname: &str) -> bool {
    matches!(root(qname), "System" | "Microsoft")
}

/// The qname of a member that a type has from a base class or an interface.
fn inherited(owner: &TypeDecl, name: &str) -> Option<String> {
    owner.bases.iter().find_map(|base| {
        let TypeName::Library(number, _) = base else { return None };
        let base = LIBRARY.entries.get(*number)?.decl();
        if base.members_named(Some(name)).is_empty() {
            inherited(base, name)
        } else {
            Some(format!("{}.{name}", base.qname()))
        }
    })
}

/// The qname with a slip in its type's name mended, if the library has that.
fn misspelt_type(qname: &str) -> Option<String> {
    let namespace =
        std::iter::successors(Some(qualifier(qname)), |it| (!it.is_empty()).then(|| qualifier(it)))
            .find(|it| LIBRARY.has_namespace(it))?;
    let rest = qname.get(namespace.len() + 1..)?;
    let names = LIBRARY.entries.iter().filter(|entry| entry.container == namespace).map(|entry| entry.name);
    let near =
        suggest::closest(root(rest), names).filter(|near| near.len().abs_diff(root(rest).len()) <= 1)?;
    Some(format!("{namespace}.{near}{}", &rest[root(rest).len()..]))
        .filter(|near| near != qname && (types(near).next().is_some() || !members(near).is_empty()))
}
