//! What models make of the code. Each fact names its model.

use super::Schema;
use crate::Layer::{Embeddings, Labels};
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: SEMANTIC_PAIR = "SemanticPair", MODEL_LABEL = "ModelLabel");
labels!(E: HAS_SIDE, DESCRIBES);

pub(super) fn declare(s: &mut Schema) {
    s.extend(L::ITEM, Embeddings)
        .string(
            key::EMBEDDING,
            "The vector of the words in its code, as signed bytes in hexadecimal; `''` if it has none.",
        )
        .string(key::DOC_EMBEDDING, "Likewise for the start of its documentation.")
        .string(key::EMBEDDING_MODEL, "The model that made those.");
    s.declare(
        L::SEMANTIC_PAIR,
        Embeddings,
        "Two functions, or two types, whose words mean much the same to a model.",
    )
    .float(key::SCORE, "How alike they are, up to 1.")
    .flag(
        key::IS_LINKED,
        "One uses the other, or they are siblings by design, as methods of one type or trait are.",
    )
    .string(key::MODEL, "The model's name in the settings.");
    s.connect(E::HAS_SIDE, Embeddings, &[L::SEMANTIC_PAIR], &[L::ITEM], "To each of the two.");

    s.declare(
        L::MODEL_LABEL,
        Labels,
        "What a chat model says of some items. Its place is that of the concept, or of the last item.",
    )
    .one_of(
        key::KIND,
        &["concept", "cluster", "pair"],
        "It describes a `concept` or a `cluster` of possible copies, or judges one `pair` of those.",
    )
    .string(key::SUBJECT, "The concept's name, or the items' qnames.")
    .one_of(key::VERDICT, &["same_job", "different"], "What the model takes a pair to be.")
    .string(key::TEXT, "The description, or the reason for the verdict, on one line.")
    .string(key::MODEL, "The model's name in the settings.")
    .placed();
    s.connect(
        E::DESCRIBES,
        Labels,
        &[L::MODEL_LABEL],
        &[L::ITEM, L::CONCEPT],
        "To its concept, or to each of its items.",
    );
}
