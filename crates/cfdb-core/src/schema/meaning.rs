//! What people say about the code: its contexts, its concepts and its design documents.

use super::Schema;
use crate::Layer::{Concepts, Contexts, Docs};
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: CONTEXT = "Context", CONCEPT = "Concept", RFC_DOC = "RfcDoc");
labels!(E: BELONGS_TO, LABELED_AS, CANONICAL_FOR, WITHIN_CANONICAL, EQUIVALENT_TO, REFERENCED_BY);

pub(super) fn declare(s: &mut Schema) {
    let (item, concept) = (&[L::ITEM], &[L::CONCEPT]);

    s.declare(L::CONTEXT, Contexts, "A bounded context: a group of workspace crates that share one model.")
        .string(key::NAME, "As declared, else a crate's name without its layer prefix.")
        .flag(key::IS_DECLARED, "A `[[context]]` table names it.")
        .string(key::CANONICAL_CRATE, "The crate that owns its model.")
        .string(key::OWNING_RFC, "The document that owns it, by part of its path or title.");
    s.connect(E::BELONGS_TO, Contexts, &[L::CRATE, L::ITEM], &[L::CONTEXT], "To its one context.");
    s.extend(L::CRATE, Contexts)
        .string(key::BOUNDED_CONTEXT, "The name of its context.")
        .flag(key::PUBLISHED_LANGUAGE, "Other contexts are meant to use its types.")
        .string(key::LANGUAGE_NAME, "The name of the language that it publishes.")
        .string(key::OWNING_CONTEXT, "The context that owns that language.")
        .list(key::CONSUMERS, "The contexts that may use that language; `*` is all.");
    s.extend(L::ITEM, Contexts).string(key::BOUNDED_CONTEXT, "The name of its crate's context.").list(
        key::LINEAGE,
        "Its own qname, then those of the type or trait and the modules around it, innermost first.",
    );

    s.declare(
        L::CONCEPT,
        Concepts,
        "A name for items that do one job. Its place is where it is first declared.",
    )
    .string(key::NAME, "As declared.")
    .one_of(
        key::ASSIGNED_BY,
        &["config", "marker", "synonym"],
        "What declares it: a `[[concept]]` table, a comment, or another concept's `synonyms`.",
    )
    .list(key::NAMES, "Its name and those of all equivalent concepts.")
    .placed();
    s.connect(E::LABELED_AS, Concepts, item, concept, "To each concept that selects it.");
    s.connect(
        E::CANONICAL_FOR,
        Concepts,
        item,
        concept,
        "From the implementation that all callers should use.",
    );
    s.connect(
        E::WITHIN_CANONICAL,
        Concepts,
        item,
        concept,
        "From a canonical item, its methods, and the implementations that they dispatch to.",
    );
    s.connect(E::EQUIVALENT_TO, Concepts, concept, concept, "To each of its synonyms.");

    s.declare(L::RFC_DOC, Docs, "A design document.")
        .string(key::PATH, "Relative to the workspace.")
        .string(key::TITLE, "Its first heading, else its file's stem.");
    s.connect(
        E::REFERENCED_BY,
        Docs,
        &[L::ITEM, L::CONCEPT],
        &[L::RFC_DOC],
        "To each document that names it.",
    );
}
