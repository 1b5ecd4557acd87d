//! Ids for things that are alike.

use cfdb_core::Id;
use rustc_hash::FxHashMap;

/// Numbers the things that are alike within one owner, so that ids do not depend on positions.
///
/// ```
/// let (mut ordinals, owner) = (cfdb_extract::Ordinals::default(), cfdb_core::Id::of(&["main"]));
/// assert_eq!(ordinals.next(owner, &["call", "now"]), owner.child(&["call", "now"]));
/// assert_ne!(ordinals.next(owner, &["call", "now"]), owner.child(&["call", "now"]));
/// ```
#[derive(Default)]
pub struct Ordinals(FxHashMap<Id, u32>);

impl Ordinals {
    /// The id of the next thing in `owner` that these parts describe.
    pub fn next(&mut self, owner: Id, parts: &[&str]) -> Id {
        let first = owner.child(parts);
        let count = self.0.entry(first).or_default();
        *count += 1;
        if *count == 1 { first } else { first.child(&[&count.to_string()]) }
    }
}
