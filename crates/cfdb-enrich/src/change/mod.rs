//! What differs between two snapshots, and which tests that can reach.
//!
//! This is no pass, as it has two snapshots for its input and is never stored.

mod binaries;
mod code;
mod compare;
mod dependencies;
mod doc_tests;
mod files;
mod folders;
mod gaps;
mod index;
mod loads;
mod members;
mod read;
#[cfg(feature = "rust-and-typescript")]
mod released;
mod review;
mod selection;
mod settings;
mod spelled;
mod suite;
mod tables;

use cfdb_core::language::Languages;
use cfdb_core::store::{FactSource, Needs};
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, Result, key};

use crate::graph::Graph;
use compare::Comparison;
use dependencies::{DependencyGraph, Source};
use index::Index;
#[cfg(feature = "rust-and-typescript")]
pub use released::{Side, derive};
#[doc(hidden)]
pub use review::{differences, reviewed};

/// Attributes that are costly to copy and say nothing here.
const UNREAD: &[&str] = &["paths", "receiver_type", "resolver", "reached", "type_text", "module_qpath"];

/// One of the two snapshots. It is internal to cfdb's own crates.
#[doc(hidden)]
pub struct Version<'a> {
    pub source: &'a dyn FactSource,
    /// Those of the [`compared`] facts that the other version may lack.
    pub differing: &'a Facts,
    /// The text that a file had, if it can be had.
    pub read: &'a dyn Fn(&str) -> Option<String>,
}

/// The facts that are read from the older side, and from the newer if no tests are selected.
pub fn compared() -> Needs {
    let labels = [L::ITEM, L::MODULE, L::FILE, L::ATTRIBUTE, L::FIELD, L::VARIANT, L::GAP, L::IMPORT];
    narrowed(&[Layer::Base, Layer::References], |label| labels.contains(&label))
}

/// The facts that are read from the newer side to select tests. References matter only if it `has_scripts`.
pub fn followed(has_scripts: bool) -> Needs {
    let layers = [Layer::Base, Layer::References, Layer::Literals, Layer::Entries, Layer::Sql];
    let unread = [L::COMMENT, L::ARGUMENT, L::OBJECT_KEY, L::STAR_EXPORT];
    narrowed(&layers, |label| !unread.contains(&label) && (has_scripts || label != L::REFERENCE))
}

/// The change layer. Tests are selected only if `files` is given: the paths of the files that
/// differ, whatever their kind. It is internal to cfdb's own crates.
#[doc(hidden)]
pub fn between(
    now: &Version,
    then: &Version,
    since: &str,
    files: Option<&[String]>,
    languages: Languages,
) -> Result<Facts> {
    let comparison = Comparison::new(now, then, languages)?;
    let mut facts = Facts::default();
    let change = facts.add(Node::new(L::CHANGE, Id::of(&["change"])).and(key::SINCE, since));
    comparison.touched.iter().for_each(|&item| facts.link(change, E::TOUCHES, item));
    comparison.edited.iter().for_each(|&file| facts.link(change, E::EDITS, file));
    if let Some(files) = files {
        for node in affected(now, then, &comparison, files, languages)? {
            let node = facts.add(node);
            facts.link(change, E::AFFECTS, node);
        }
    }
    Ok(facts)
}

/// The tests and the other entry points that the change reaches.
fn affected(
    now: &Version,
    then: &Version,
    comparison: &Comparison,
    files: &[String],
    languages: Languages,
) -> Result<Vec<Node>> {
    let new = read::newer(now.source, languages)?;
    let old = read::older(then.source, &new)?;
    let (new, old) = (Graph::new(&new), Graph::new(&old));
    let (index, old) = (Index::new(&new, languages), Index::new(&old, languages));
    let touched: Vec<_> = comparison.touched.iter().filter_map(|&item| new.place(item)).collect();
    let gaps = gaps::Gaps::new(&index, now);

    let mut dependencies = DependencyGraph::new(&index);
    touched.iter().for_each(|&item| dependencies.start(item, Source::Core));
    let mut tests = suite::find(&mut dependencies, &gaps);
    tests.extend(doc_tests::find(&mut dependencies, comparison, now));
    tests.retain(|test| !index.is_vendored(test.holder));
    code::add(&mut dependencies, &tests);
    tables::add(&mut dependencies, &tests);
    binaries::add(&mut dependencies);
    loads::add(&mut dependencies);
    members::add(&mut dependencies, &tests);
    files::add(&mut dependencies, &old, files, now, then);
    files::add_module_attributes(&mut dependencies, comparison);
    gaps.add(&mut dependencies, &old, &touched, then);
    Ok(selection::affected(&dependencies, &tests))
}

fn narrowed(layers: &[Layer], keep: impl Fn(L) -> bool) -> Needs {
    let mut needs = Needs::of_layers(&layers.iter().copied().collect());
    needs.nodes.retain(|&label, _| keep(label));
    needs.edges.retain(|&(_, from, to)| keep(from) && keep(to));
    for names in needs.nodes.values_mut() {
        names.retain(|name| !UNREAD.contains(&name.as_str()));
    }
    needs
}
