//! What `--since` adds to a query.

use super::Schema;
use crate::Layer::Change;
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: CHANGE = "Change", AFFECTED_TEST = "AffectedTest", AFFECTED_ENTRY = "AffectedEntry", DIFFERENCE = "Difference");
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
            "The kinds of fact on that chain: `core`, `load`, `sql`, `unresolved`, `binary`, `doc`, `manifest`, `build`, `file` and `gap`.",
        )
        .string(key::TARGET, "In Rust, the kind and the name of its Cargo target, as in `test:smoke`. `playwright` for a test that only that runner can run.")
        .string(
            key::SELECTOR,
            "In Rust, its path within the target, or that of the widest module whose tests are all affected; `''` for the whole target.",
        )
        .string(key::CRATE, "The package's name, as in its manifest.")
        .placed();
    s.declare(L::AFFECTED_ENTRY, Change, "An entry point, not a test, from which the change can be reached.")
        .string(key::NAME, "As for `EntryPoint`.")
        .string(key::KIND, "As for `EntryPoint`.")
        .list(key::PATH_STEPS, "One chain of dependence, from its handler to a changed item or file.")
        .list(key::SOURCES, "As for `AffectedTest`.")
        .string(key::CRATE, "The package's name, as in its manifest.")
        .placed();
    s.connect(
        E::AFFECTS,
        Change,
        change,
        &[L::AFFECTED_TEST, L::AFFECTED_ENTRY],
        "To each test and each other entry point that it can reach.",
    );

    s.declare(
        L::DIFFERENCE,
        Change,
        "Something outside tests that a reviewer would want to know has come, gone or changed. One that has gone has the place that it had.",
    )
    .one_of(
        key::KIND,
        &["public_item", "route", "entry_point", "package_dependency", "module_dependency", "table_access"],
        "What differs.",
    )
    .one_of(key::OPERATION, &["removed", "changed", "moved", "added", "edited"], "How it differs. Of an `edited` item, only the body does.")
    .string(key::NAME, "A qname, a route, or both ends of a dependency or an access.")
    .string(key::TEXT, "What it is, such as its signature or its columns; or what about it has changed.")
    .placed();
}
