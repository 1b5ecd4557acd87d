//! What `--since` adds to a query.

use super::Schema;
use crate::Layer::Change;
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: CHANGE = "Change", AFFECTED_TEST = "AffectedTest");
labels!(E: TOUCHES, EDITS, AFFECTS);

pub(super) fn declare(s: &mut Schema) {
    let change = &[L::CHANGE];
    s.declare(L::CHANGE, Change, "The one node that stands for everything changed since a revision.")
        .string(key::SINCE, "The commit that is compared with.");
    s.connect(
        E::TOUCHES,
        Change,
        change,
        &[L::ITEM],
        "To each item that was added or changed, or whose names now mean something else, as they do for the former users of a removed one.",
    );
    s.connect(E::EDITS, Change, change, &[L::FILE], "To each source file that is new or has other bytes.");

    s.declare(L::AFFECTED_TEST, Change, "A test whose outcome the change may alter.")
        .string(key::QNAME, "The test's, or that of what holds it.")
        .one_of(
            key::KIND,
            &["test", "cases", "doc_test", "unread"],
            "`cases` is a function that an attribute makes into several tests. `unread` stands for the tests that a gap or a custom harness may hide in a module.",
        )
        .list(key::PATH_STEPS, "One chain of dependence, from the test to a changed item or file.")
        .list(
            key::SOURCES,
            "The kinds of fact on that chain: `core`, `sql`, `unresolved`, `binary`, `doc`, `manifest`, `build`, `file` and `gap`.",
        )
        .string(key::TARGET, "In Rust, the kind and the name of its Cargo target, as in `test:smoke`.")
        .string(
            key::SELECTOR,
            "In Rust, its path within the target, or that of the widest module whose tests are all affected; `''` for the whole target.",
        )
        .string(key::CRATE, "The package's name, as in its manifest.")
        .placed();
    s.connect(E::AFFECTS, Change, change, &[L::AFFECTED_TEST], "To each test that it can reach.");
}
