//! The stubs of the standard library, which are embedded as one text and summarised one at a time.
//!
//! `cargo xtask python-index` writes that text, and its script describes the format.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use crate::lower::{self, Options};
use crate::summary::Summary;

pub(crate) const BUILTINS: &str = "builtins";

/// Sorted by name.
pub(crate) static STUBS: LazyLock<Vec<Stub>> = LazyLock::new(|| {
    let modules = include_str!("index.txt").split("\n#: ").skip(1);
    let stub = |module: &'static str| {
        let (header, text) = module.split_once('\n').unwrap_or((module, ""));
        let (name, is_package) =
            header.trim().split_once(' ').map_or((header.trim(), false), |it| (it.0, true));
        Stub { name, is_package, text, summary: OnceLock::new(), paths: OnceLock::new() }
    };
    modules.map(stub).collect()
});

pub(crate) struct Stub {
    pub name: &'static str,
    pub is_package: bool,
    text: &'static str,
    summary: OnceLock<Arc<Summary>>,
    paths: OnceLock<BTreeMap<&'static str, &'static str>>,
}

/// The index of a module among the [`STUBS`].
pub(crate) fn find(module: &str) -> Option<usize> {
    STUBS.binary_search_by(|stub| stub.name.cmp(module)).ok()
}

/// The first segment of a qname.
pub(crate) fn root(qname: &str) -> &str {
    qname.split('.').next().unwrap_or_default()
}

pub(crate) fn has_root_of(qname: &str) -> bool {
    find(root(qname)).is_some()
}

impl Stub {
    pub fn summary(&self) -> &Arc<Summary> {
        let options = Options { is_stub: true, is_library: true };
        self.summary.get_or_init(|| Arc::new(lower::summarize(Ok(self.text.as_bytes()), options)))
    }

    /// The public paths of a name that it declares, the best first. There are none if it has only the obvious one.
    pub fn paths(&self, name: &str) -> impl Iterator<Item = &'static str> + use<> {
        let read = || self.text.lines().map_while(|line| line.strip_prefix("#= ")?.split_once(' ')).collect();
        self.paths.get_or_init(read).get(name).copied().into_iter().flat_map(|paths| paths.split(' '))
    }
}

#[cfg(test)]
mod tests {
    use super::STUBS;

    #[test]
    fn the_stubs_are_sorted_and_parse() {
        assert!(STUBS.len() > 700 && STUBS.is_sorted_by_key(|stub| stub.name));
        for stub in STUBS.iter() {
            let faults: Vec<&String> = stub.summary().code.gaps.iter().map(|gap| &gap.message).collect();
            assert!(faults.is_empty(), "{}: {faults:?}", stub.name);
        }
    }
}
