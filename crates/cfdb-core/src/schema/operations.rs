//! What a body does besides calling, and the constructs that stand around each call.

use super::{OperationKind, Schema};
use crate::Layer::{Control, Operations};
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: OPERATION = "Operation");
labels!(E: PERFORMS, CALLS_INLINE);

/// A value of `within`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Construct {
    Closure,
    Async,
    Loop,
    Unsafe,
    Const,
    Try,
    Branch,
}

impl Construct {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Closure => "closure",
            Self::Async => "async",
            Self::Loop => "loop",
            Self::Unsafe => "unsafe",
            Self::Const => "const",
            Self::Try => "try",
            Self::Branch => "branch",
        }
    }
}

pub(super) fn declare(s: &mut Schema) {
    let (item, operation) = (&[L::ITEM], &[L::OPERATION]);

    s.extend(L::CALL_SITE, Operations)
        .list(key::WITHIN, "The constructs around it inside its item, innermost first: `closure`, `async`, `loop`, `unsafe`, `const`, `try` and `branch`. An async closure is `async` and then `closure`.")
        .flag(key::IN_ASYNC, "The nearest function, closure or async block around it is async.")
        .flag(key::PER_ELEMENT, "A loop around it is a `for`: not a `while`, an endless one, or one that is seen to take batches.")
        .string(key::PASSED_TO, "The qname of what the nearest closure around it is an argument of. A function that is passed as a value counts as a closure.")
        .list(key::HANDED_TO, "The same for each closure around it, innermost first: the bare name of an unbound callee, and `''` for a closure that is no argument.");

    s.declare(L::OPERATION, Operations, "One use of an operator or a keyword, or one type that is written in code and is that of no `Item`, `Param` or `Field`. Its place is the operator, or the type.")
        .one_of(key::KIND, OperationKind::NAMES, "What it is. An `annotation` is the type of a local or of a closure's parameter, or in TypeScript any other, such as a type argument.")
        .string(key::OPERATOR, "As written, such as `+=`, `as` or `await`; `[]` for an index.")
        .list(key::OPERAND_TYPES, "The normalized type of each operand; `''` where it is unknown.")
        .string(key::TYPE_TEXT, "In TypeScript, the type as it is written.")
        .string(key::TYPE_NORMALIZED, "That of its result, or the type that is written.")
        .list(key::WITHIN, "As for `CallSite`.")
        .in_code();
    s.connect(E::PERFORMS, Operations, item, operation, "From the nearest named item around an operation.");
    s.connect(E::TYPE_OF, Operations, operation, item, "");

    s.extend(L::CALL_SITE, Control).flag(key::IS_DEFERRED, "It does not run where it stands: between it and the nearest async code, a closure is handed to another thread, also through a function of the workspace, or is no argument at all.");
    s.connect(E::CALLS_INLINE, Control, item, item, "To each function of the workspace that runs to its end during a call of this one: it is not async, and is called outside async blocks at a site that is not deferred.");
}
