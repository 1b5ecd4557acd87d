//! What `--since` adds to a query.

use super::Schema;
use crate::Layer::Change;
use crate::{EdgeLabel as E, Label as L};

labels!(L: CHANGE = "Change");
labels!(E: TOUCHES);

pub(super) fn declare(s: &mut Schema) {
    s.declare(L::CHANGE, Change, "The one node that stands for everything changed since a revision.")
        .string("since", "The commit that is compared with.");
    s.connect(
        E::TOUCHES,
        Change,
        &[L::CHANGE],
        &[L::ITEM],
        "To each item added or changed, and to the former users of each removed one.",
    );
}
