//! Calls, their arguments, and the ways into a program.

use super::{CallKind, Schema};
use crate::Layer::{Arguments, Base, Entries, Requests};
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: CALL_SITE = "CallSite", ARGUMENT = "Argument", ENTRY_POINT = "EntryPoint");
labels!(E: INVOKES_AT, CALLS, ALIAS_OF, DISPATCHES_TO, RECEIVES_ARG, CHAINED_ON, EXPOSES, REGISTERS_PARAM);
labels!(L: REQUEST = "Request");
labels!(E: GUARDED_BY, REQUESTS);

pub(super) fn declare(s: &mut Schema) {
    let (item, site) = (&[L::ITEM], &[L::CALL_SITE]);

    s.declare(
        L::CALL_SITE,
        Base,
        "One call, or one mention of a function as a value. Its place is the callee's name.",
    )
    .one_of(
        key::KIND,
        CallKind::NAMES,
        "How it is written. An `implicit` call is one that the language makes, as for an operator or `?`.",
    )
    .string(key::CALLEE_NAME, "The callee's last segment, as written.")
    .string(key::CALLEE_PATH, "The callee's whole path, as written.")
    .flag(key::CALLEE_RESOLVED, "It is bound, and so has a `CALLS` edge.")
    .flag(key::IS_INDIRECT, "It calls a closure or another value that a local, a parameter or a field holds.")
    .one_of(
        key::REACHED,
        &["direct", "aliased", "re_export", "destructured", "indirect"],
        "In TypeScript, how the name leads to the callee.",
    )
    .string(key::RECEIVER_TYPE, "For a method call, the receiver's normalized type, where known.")
    .int(key::ARG_COUNT, "Its arguments, not counting the receiver of a method call.")
    .flag(key::COUNTS_RECEIVER, "If the callee takes a receiver, that is the first argument, as in `Vec::len(&list)`.")
    .flag(key::HAS_SPREAD,
        "`arg_count` may not be how many are passed: an argument is spread, the language passes them as to a bare decorator, or in Rust one is under a `cfg`.",
    )
    .string(key::RESOLVER, "Who bound it: `syn`, `hir`, `scip`, `tree-sitter` or `go`; `''` if nobody did.")
    .string(key::EXPANDED_FROM, "The qname of the macro whose expansion holds it.")
    .maybe_unbound()
    .language()
    .in_code();
    s.connect(E::INVOKES_AT, Base, item, site, "From the nearest named item around a call site.");
    s.connect(
        E::CALLS,
        Base,
        &[L::ITEM, L::CALL_SITE],
        item,
        "To the callee: from a site once per `cfg` alternative, union member or constant alias on the way, and from its item once per pair.",
    );
    s.connect(E::ALIAS_OF, Base, item, item, "From a TypeScript constant to the item that it merely names.");
    s.connect(
        E::DISPATCHES_TO,
        Base,
        item,
        item,
        "From a trait's or interface's method to each implementation in the workspace.",
    );

    s.declare(L::ARGUMENT, Arguments, "One argument of a call.")
        .int(key::POSITION, "Its 0-based place, not counting the receiver of a method call.")
        .one_of(
            key::KIND,
            &["literal", "path", "local", "field", "call", "closure", "object", "array", "spread", "other"],
            "The form of its expression, seen through borrows and parentheses.",
        )
        .string(key::TEXT, "Its source, spaced in one standard way and cut at 200 characters.")
        .list(key::KEYS, "In TypeScript, the keys of the object, or of the objects in the array, through constants and spreads.")
        .flag(key::HAS_UNKNOWN_KEYS, "In TypeScript, it may be an object with keys that `keys` lacks.")
        .in_code();
    s.connect(E::RECEIVES_ARG, Arguments, site, &[L::ARGUMENT], "To each argument.");
    s.connect(
        E::CHAINED_ON,
        Arguments,
        site,
        site,
        "From a method call to the call whose result is its receiver.",
    );

    s.declare(L::ENTRY_POINT, Entries, "A way into the program from outside.")
        .string(key::NAME, "The command, tool, job or test; for a route, its method and full path.")
        .one_of(
            key::KIND,
            &["main", "cli_command", "http_route", "mcp_tool", "cron_job", "websocket", "test", "job", "rpc", "hook"],
            "What starts it. A `job` works off a queue or an event, and a `hook` is anything else that a framework loads by name or calls.",
        )
        .string(
            key::FRAMEWORK,
            "The library that it is declared with, such as `axum`; `''` for `main` and tests.",
        )
        .string(key::RUNNER, "For a test, the tool that its runners are built on, such as `cargo` or `node`.")
        .string(key::SCHEDULE, "A job's cron expression, or its interval as written.")
        .flag(key::IS_PAGE, "It is a route that renders a page.")
        .in_code();
    s.connect(E::EXPOSES, Entries, &[L::ENTRY_POINT], item, "To its handler.");
    s.connect(
        E::REGISTERS_PARAM,
        Entries,
        &[L::ENTRY_POINT],
        &[L::PARAM, L::FIELD],
        "To each input that it accepts.",
    );
    s.connect(
        E::GUARDED_BY,
        Entries,
        &[L::ENTRY_POINT],
        item,
        "To each middleware, layer, guard or extractor that runs before its handler.",
    );

    s.declare(L::REQUEST, Entries, "A call of a known HTTP client. Its place is that of its `CallSite`.")
        .string(key::METHOD, "In upper case; `''` if it is unknown.")
        .string(key::URL, "As far as it is known. Here and in `method`, an unknown part reads `${}`, and a parameter of the function around it `${name}`.")
        .in_code();
    s.extend(L::CALL_SITE, Requests).string(
        key::REQUEST,
        "The method and URL of the HTTP request that it sends, itself or through a thin wrapper.",
    );
    s.connect(
        E::REQUESTS,
        Requests,
        site,
        &[L::ENTRY_POINT],
        "From an HTTP request to the routes, in any language, that its method and path match best.",
    );
}
