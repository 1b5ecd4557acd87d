//! What differs between two snapshots, and which tests that can reach.
//!
//! This is no pass, as it has two snapshots for its input and is never stored.

mod binaries;
mod files;
mod gaps;
mod lock;
mod needs;
mod selection;
mod suite;
mod touched;
mod web;

use cfdb_core::store::Needs;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, key};

use crate::graph::Graph;
use web::{Source, Web};

/// Attributes that are costly to copy and say nothing here.
const UNREAD: &[&str] = &["paths", "receiver_type", "resolver", "reached", "type_text", "module_qpath"];

/// One of the two snapshots.
pub struct Side<'a> {
    pub facts: &'a Facts,
    /// The text that a file had, if it can be had.
    pub read: &'a dyn Fn(&str) -> Option<String>,
}

/// The facts that [`derive`] reads from the older side, and from the newer if it selects no tests.
pub fn compared() -> Needs {
    let labels = [L::ITEM, L::MODULE, L::FILE, L::ATTRIBUTE, L::FIELD, L::VARIANT, L::GAP, L::IMPORT];
    narrowed(&[Layer::Base, Layer::References], |label| labels.contains(&label))
}

/// The facts that [`derive`] reads from the newer side to select tests.
pub fn followed(has_scripts: bool) -> Needs {
    let layers = [Layer::Base, Layer::References, Layer::Literals, Layer::Entries, Layer::Sql];
    let unread = [L::COMMENT, L::ARGUMENT, L::OBJECT_KEY, L::STAR_EXPORT];
    narrowed(&layers, |label| !unread.contains(&label) && (has_scripts || label != L::REFERENCE))
}

/// The change layer. Tests are selected only if `files` is given: the paths of the files that
/// differ, whatever their kind.
pub fn derive(now: &Side, then: &Side, since: &str, files: Option<&[String]>) -> Facts {
    let (new, old) = (Graph::new(now.facts), Graph::new(then.facts));
    let touched = touched::items(&new, &old);
    let edited = touched::files(&new, &old);

    let mut facts = Facts::default();
    let change = facts.add(Node::new(L::CHANGE, Id::of(&["change"])).and(key::SINCE, since));
    touched.iter().for_each(|&item| facts.link(change, E::TOUCHES, new[item].id));
    edited.iter().for_each(|&file| facts.link(change, E::EDITS, new[file].id));
    let Some(files) = files else { return facts };

    let mut web = Web::new(&new);
    touched.iter().for_each(|&item| web.start(item, Source::Core));
    let tests = suite::find(&mut web, &old, now);
    needs::add(&mut web, &tests);
    binaries::add(&mut web);
    files::add(&mut web, &old, files, now, then);
    gaps::add(&mut web, &old, &touched, now, then);
    for test in selection::affected(&web, &tests) {
        let test = facts.add(test);
        facts.link(change, E::AFFECTS, test);
    }
    facts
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
