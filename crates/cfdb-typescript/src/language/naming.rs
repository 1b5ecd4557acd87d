//! How the qnames of scripts, packages and globals are spelt.

use std::collections::BTreeSet;

use cfdb_core::language::{NameSite, Naming, Rewrite, Standard};
use cfdb_core::{Node, Sources};

use super::{SPEC, TypeScript, renaming};
use crate::{StandardName, canonical_qname, standard_name, standard_qnames};

impl Naming for TypeScript {
    fn root_of<'a>(&self, qname: &'a str) -> Option<&'a str> {
        let (specifier, rest) = qname.split_once(':').unwrap_or((qname, ""));
        let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        let package = slash.map_or(specifier, |(at, _)| &specifier[..at]);
        // A package's name may end so, as `chart.js` does.
        let is_own_file = SPEC.language_of(specifier).is_some() && !specifier.ends_with(".js");
        (!rest.starts_with(':') && !is_own_file && !package.starts_with('.')).then_some(package)
    }

    fn package_of_import<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.root_of(path.trim_start_matches("node:"))
    }

    fn prefixes(&self, root: &str) -> Vec<String> {
        vec![format!("{root}:"), format!("{root}/")]
    }

    fn standard_qnames(&self, root: &str) -> Option<Vec<String>> {
        Some(standard_qnames(root)).filter(|qnames| !qnames.is_empty())
    }

    fn standard(&self, qname: &str) -> Standard {
        match standard_name(qname) {
            StandardName::Known => Standard::Defined,
            StandardName::Missing { nearest } => Standard::Missing { nearest },
            StandardName::Unknown => Standard::Silent,
        }
    }

    fn canonical(&self, qname: &str) -> Option<String> {
        Some(canonical_qname(qname)).filter(|canonical| canonical != qname)
    }

    fn modules_of_alias(&self, sources: &Sources, specifier: &str) -> BTreeSet<String> {
        crate::project::scripts_of_alias(sources, specifier).unwrap_or_default()
    }

    fn refuses_name(&self, declared: &Node, name: &str) -> Option<&'static str> {
        renaming::refuses_name(declared, name)
    }

    fn rewrite(&self, site: &NameSite<'_>, new_name: &str) -> Rewrite {
        renaming::rewrite(site, new_name)
    }

    fn split_module<'a>(&self, start: &'a str) -> Option<(&'a str, &'a str)> {
        let (module, rest) = start.split_once(':').filter(|(_, rest)| !rest.starts_with(':'))?;
        rest.split_once(':').filter(|_| module == "node").or(Some((module, rest)))
    }
}
