//! How Rust's qnames are spelt.

use std::collections::BTreeSet;

use cfdb_core::language::{NameSite, Naming, Rewrite};

use super::{Rust, renaming};

impl Naming for Rust {
    fn root_of<'a>(&self, qname: &'a str) -> Option<&'a str> {
        qname.split_once("::").map(|(root, _)| root)
    }

    fn root_of_package(&self, package: &str) -> String {
        package.replace('-', "_")
    }

    fn prefixes(&self, root: &str) -> Vec<String> {
        vec![format!("{root}::")]
    }

    /// Facts name `core` and `alloc` as `std`, and a package by its library.
    fn respelled(&self, path: &str, roots: &BTreeSet<String>) -> Option<String> {
        let Some((root, rest)) = path.split_once("::") else {
            let is_dotted = !path.contains([':', '/']) && roots.contains(path.split_once('.')?.0);
            return is_dotted.then(|| path.replace('.', "::"));
        };
        let meant = self.root_of_package(if matches!(root, "core" | "alloc") { "std" } else { root });
        (meant != root && roots.contains(&meant)).then(|| format!("{meant}::{rest}"))
    }

    fn rewrite(&self, site: &NameSite<'_>, new_name: &str) -> Rewrite {
        renaming::rewrite(site, new_name)
    }

    /// `m::Type::name` for `m::<Type as Trait>::name`.
    fn short_name(&self, qname: &str) -> Option<String> {
        let (module, rest) = qname.split_once('<')?;
        let (ty, name) = (rest.split_once(" as ")?.0.split('<').next()?, rest.rsplit_once(">::")?.1);
        Some(format!("{module}{ty}::{name}"))
    }
}
