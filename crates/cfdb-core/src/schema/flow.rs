//! Where values go inside a function.
//!
//! ```text
//! (Param)-[:FLOWS_TO]->(Binding)-[:FLOWS_TO]->(Flow)-[:FLOWS_TO]->(Binding | Field)
//!                                             (Flow)-[:PASSED_TO]->(Param)
//!                       (Field)-[:PASSED_TO]->(Binding)
//! ```
//!
//! `FLOWS_TO*` stays in one function, and `FLOWS_TO|PASSED_TO*` crosses calls and fields. The order
//! of statements is ignored, and a closure's bindings belong to its host.
//!
//! For each mention of a binding's value, walk outward through whatever carries the value on:
//! parentheses, borrows, dereferences, casts, `await`, `?`, `!`, a field or an index of it, a block's
//! tail, the branches of `if`, `match`, `?:` and `??`, tuple, array and object literals, `Some`, `Ok`,
//! `Box::new`, and the receiver of `clone`, `to_owned`, `to_string`, `into`, `as_ref`, `as_str`,
//! `as_deref`, `copied`, `cloned`, `unwrap`, `expect` and `unwrap_or…`. An arithmetic operator carries
//! it too. Where the walk stops is a `Flow` if it is one of the hop kinds. `let _ = x` and a bare `x;`
//! give nothing. Any other place sets `is_consumed`, as does any mention that cannot be understood.

use super::Schema;
use crate::Layer::Flow;
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: BINDING = "Binding", FLOW = "Flow", FALLBACK = "Fallback");
labels!(E: HAS_BINDING, FLOWS_TO, PASSED_TO, AT_CALL, HAS_FALLBACK);

pub(super) fn declare(s: &mut Schema) {
    let (item, binding, flow) = (&[L::ITEM], &[L::BINDING], &[L::FLOW]);

    s.declare(L::BINDING, Flow, "A named value in one function. Its place is its name where it is declared; for a field, its first read.")
        .string(key::NAME, "Its name.")
        .one_of(key::KIND, &["param", "local", "field"], "A name bound by a parameter, `self` included; any other variable; or a workspace `Field` that the function reads, by access or by pattern, once per field. A mention `x.f` counts for both `x` and `f`. A field of a value of unknown type has a binding too, once per name, with no `PASSED_TO`.")
        .string(key::ENCLOSING, "The qname of the item that holds it.")
        .flag(key::IS_CONSUMED, "It is used in some way that is no `Flow`: tested, compared, matched against, called, used as an index, formatted, or named in a macro that is not expanded.")
        .in_code();
    s.connect(E::HAS_BINDING, Flow, item, binding, "From the nearest named item around a binding.");

    s.declare(L::FLOW, Flow, "One hop of one binding's value. Its place is the name that receives it, else the callee's name, else the mention.")
        .one_of(
            key::KIND,
            &["assignment", "destructure", "argument", "return", "spread", "mutation", "apiCall", "write"],
            "Into a variable or a field, a struct literal's included; into a name in a pattern, `for` included, one hop per name; into a call, as an argument or its receiver; out of the function; into a literal by `...x` or `..x`. The last three are calls that end a trace: one that changes a collection (`push`, `insert`, `set`), a network or database client's, and one that writes to a file, stream or queue.",
        )
        .one_of(key::CONFIDENCE, &["exact", "wildcard", "indirect"], "`wildcard` through a spread; `indirect` through a computed key or into an unresolved call.")
        .string(key::TARGET, "The receiving variable's or field's name, or the callee as written; `''` for a return.")
        .int(key::POSITION, "For a call, the argument's 0-based place, or -1 for the receiver.")
        .string(key::ENCLOSING, "The qname of the item that holds it.")
        .in_code();
    s.connect(E::FLOWS_TO, Flow, binding, flow, "Within one function: from a parameter to each name that it binds, from a call to each variable that takes its result, from a binding to each of its hops, and from a hop to the variable or workspace field that receives it.");
    s.connect(E::FLOWS_TO, Flow, flow, &[L::BINDING, L::FIELD], "");
    s.connect(E::FLOWS_TO, Flow, &[L::PARAM, L::CALL_SITE], binding, "");
    s.connect(E::PASSED_TO, Flow, flow, &[L::PARAM], "Between functions: from an `argument` hop to the parameter of each workspace callee, and from a field to the binding of each function that reads it.");
    s.connect(E::PASSED_TO, Flow, &[L::FIELD], binding, "");
    s.connect(E::AT_CALL, Flow, flow, &[L::CALL_SITE], "From a hop into a call to its site.");

    s.extend(L::CALL_SITE, Flow).one_of(
        key::RESULT,
        &["propagated", "unwrapped", "handled", "discarded", "used"],
        "What becomes of its result or failure, seen through `await`, `map`, `map_err`, `and_then`, `context`, `then` and one local variable. `propagated`: `?`, returned, or matched by a failure branch that only returns the error or rethrows. `unwrapped`: `unwrap`, `expect`, `!`, or a failure branch that only panics. `handled`: any other `match`, `if let` or `let … else` on it, `unwrap_or…`, `or…`, `map_or…`, `ok`, `is_ok`, `is_err`, `.catch`, or inside a `try` with a `catch`. `discarded`: a statement, or `let _`. `used`: anything else.",
    );

    s.declare(L::FALLBACK, Flow, "A default for a named value. Its place is the default's expression.")
        .one_of(key::KIND, &["missing", "initial"], "`missing`: `unwrap_or`, `unwrap_or_else`, `unwrap_or_default`, `map_or`, `??`, `||` before a literal, or a default in a parameter or pattern. `initial`: a field of a struct or object literal in a function with no parameters, such as `default`.")
        .string(key::KEY, "The value's name. Walking back along the method chain, the first found of: a call's only argument, if a string literal (`get(\"port\")`, but not `expect`'s); a field's name; a variable's name. Without one there is no node.")
        .string(key::TEXT, "The default's source, or its closure's body, spaced in one standard way and cut at 200 characters; `default` for `unwrap_or_default`.")
        .flag(key::IS_CONSTANT, "It names no variable or parameter.")
        .in_code();
    s.connect(E::HAS_FALLBACK, Flow, item, &[L::FALLBACK], "From the nearest named item around a default.");
    s.connect(E::REFERS_TO, Flow, &[L::FALLBACK], &[L::FIELD], "");
}
