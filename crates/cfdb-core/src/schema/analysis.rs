//! What passes work out from the graph itself.

use super::Schema;
use crate::Layer::{Classify, Coverage, Effects, Quality, Reachability};
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: SIMILARITY = "Similarity", RESOLUTION = "Resolution", FINDING = "Finding");
labels!(E: ACCEPTS, ENDS_AT, CALLS_UNGUARDED, RESOLVES_AT, REACHES, DELEGATES_TO, INVOLVES);

pub(super) fn declare(s: &mut Schema) {
    reachability(s);
    quality(s);
    effects(s);
    findings(s);
}

fn reachability(s: &mut Schema) {
    s.extend(L::ITEM, Reachability)
        .flag(key::REACHABLE_FROM_ENTRY, "Calls and dispatch lead to it from an entry point that is not a test; a type or constant is reached when something reached uses it.")
        .int(key::REACHABLE_ENTRY_COUNT, "How many such entry points reach it.")
        .flag(key::REACHABLE_FROM_TEST, "A test reaches it.")
        .flag(key::MAYBE_LIVE, "It may run in a way that the graph does not show, so it must not be called dead.")
        .one_of(
            key::MAYBE_LIVE_REASON,
            &["public_api", "implicit_call", "attribute", "unresolved_call", "used_by_maybe_live"],
            "Why: a published library exports it; the language or a dependency calls it; an attribute hands it to a macro or the linker; an unresolved call has its name; or one of those reaches it.",
        );
}

fn quality(s: &mut Schema) {
    s.extend(L::ITEM, Quality).string(
        key::DUP_CLUSTER_ID,
        "Shared by functions whose bodies differ only in names and literals; `''` for a unique or tiny one.",
    );
    s.extend(L::ITEM, Coverage).float(
        key::TEST_COVERAGE,
        "The share of its measured lines that ran, from 0 to 1; -1 where none was measured.",
    );
    s.declare(
        L::SIMILARITY,
        Quality,
        "Two types, or two functions, that look like copies. Each signal runs from 0 to 1.",
    )
    .float(key::SCORE, "All signals together; pairs under 0.5 are left out.")
    .float(key::FIELDS, "The overlap of the names of their fields, variants or parameters.")
    .float(key::SIGNATURE_OVERLAP, "The overlap of the types of those, and of what functions return.")
    .float(key::NEIGHBOURS, "The overlap of what functions use, or of types' method names and users.")
    .float(key::CONVERSIONS, "The overlap of the workspace types that types convert to and from.")
    .flag(key::SAME_SHAPE, "They are functions with one `dup_cluster_id`.")
    .flag(
        key::IS_LINKED,
        "One names the other, or they are siblings by design: methods of one type or of one trait.",
    );
    s.connect(E::PAIRS, Quality, &[L::SIMILARITY], &[L::ITEM], "");
}

fn effects(s: &mut Schema) {
    let (item, entry, inputs) = (&[L::ITEM], &[L::ENTRY_POINT], &[L::PARAM, L::FIELD]);
    for label in [L::PARAM, L::FIELD] {
        s.extend(label, Effects).flag(key::HAS_EFFECT, "Its value is tested, returned or handed to code outside the workspace, here or wherever it flows.");
    }
    s.connect(E::ACCEPTS, Effects, entry, inputs, "From an entry point that is not a test to each registered input, and to the fields of those that are workspace structs.");
    s.connect(E::ENDS_AT, Effects, inputs, inputs, "From an accepted input with no effect to the farthest place that its value gets to, which may be itself.");
    s.connect(
        E::CALLS_UNGUARDED,
        Effects,
        &[L::ITEM, L::ENTRY_POINT],
        item,
        "To each callee whose failure it does not handle, at one call at least; from an entry point that is not a test, to its handler.",
    );

    s.declare(L::RESOLUTION, Effects, "One place that decides what an input means. Only inputs with several such places have them.")
        .one_of(key::KIND, &["conversion", "lookup", "store", "default"], "A function that turns the raw input into a workspace type; a read by a string key; a write by one; or a constant default.")
        .string(key::KEY, "The input's name in snake case; for a field that is not an input, `Type.field`.")
        .string(key::TARGET, "The type that its function returns, without `Option` and `Result`.")
        .string(key::VALUE, "The default, with a named constant replaced by its literal; `''` without one.")
        .string(key::NEAR_KEY, "For a store that nothing reads, a like key that is read and never stored.")
        .placed();
    let resolution = &[L::RESOLUTION];
    s.connect(E::RESOLVES_AT, Effects, item, resolution, "From the function that holds it.");
    s.connect(
        E::REACHES,
        Effects,
        entry,
        resolution,
        "From each entry point, not a test, on whose paths it lies.",
    );
    s.connect(
        E::DELEGATES_TO,
        Effects,
        resolution,
        resolution,
        "To a conversion of the same input that its function reaches by calls.",
    );
}

fn findings(s: &mut Schema) {
    s.declare(L::FINDING, Classify, "One split brain or bypass, with its likely cause. Its place is the side to change.")
        .one_of(key::PATTERN, &["A", "B", "C"], "Horizontal split brain, vertical split brain, or canonical bypass.")
        .one_of(
            key::KIND,
            &["same_name", "similar", "fork", "drop", "divergent_default", "BYPASS_REACHABLE", "BYPASS_DEAD", "CANONICAL_UNREACHABLE"],
            "What the pattern's query saw.",
        )
        .string(key::SUBJECT, "The shared name, the input or the concept.")
        .one_of(
            key::CLASS,
            &["duplicated_feature", "context_homonym", "unfinished_refactor", "random_scattering", "canonical_bypass", "unwired"],
            "Its likely cause.",
        )
        .float(key::CONFIDENCE_SCORE, "How strongly the evidence points to the class, from 0 to 1. It ranks findings, and is not a probability.")
        .string(key::CANONICAL_SIDE, "The qname of the side to keep.")
        .list(key::OTHER_SIDES, "The qnames of the others.")
        .list(key::EVIDENCE, "The signals behind the class, in words.")
        .int(key::AGE_DELTA_DAYS, "The days between the sides' last commits; -1 if unknown.")
        .list(key::RFC_REFERENCES, "The documents that name a side.")
        .list(key::BOUNDED_CONTEXTS, "The contexts of its sides.")
        .flag(key::IS_CROSS_CONTEXT, "There are several.")
        .placed();
    s.connect(E::INVOLVES, Classify, &[L::FINDING], &[L::ITEM], "To each side.");
}
