//! Uses other than calls: references, imports and literals.

use super::Schema;
use crate::Layer::{Arguments, Literals, References};
use crate::{EdgeLabel as E, Label as L};

labels!(L: REFERENCE = "Reference", IMPORT = "Import", LITERAL = "Literal");
labels!(E: REFERENCES_AT, REFERS_TO, USES, HAS_IMPORT, IMPORTS, HAS_LITERAL);

pub(super) fn declare(s: &mut Schema) {
    let item = &[L::ITEM];

    s.declare(
        L::REFERENCE,
        References,
        "One use of a type, constant, static, variant or field. Its place is the name.",
    )
    .one_of("kind", &["type", "type_only", "read", "write", "jsx", "re_export"], "How it is used.")
    .string("name", "The name, as written.")
    .string("expanded_from", "The qname of the macro whose expansion holds it.")
    .in_code();
    s.connect(
        E::REFERENCES_AT,
        References,
        item,
        &[L::REFERENCE],
        "From the nearest named item around a reference.",
    );
    s.connect(
        E::REFERS_TO,
        References,
        &[L::REFERENCE],
        &[L::ITEM, L::FIELD, L::VARIANT],
        "To what it names.",
    );
    s.connect(E::REFERS_TO, Arguments, &[L::ARGUMENT], &[L::ITEM, L::VARIANT], "");
    s.connect(
        E::USES,
        References,
        item,
        item,
        "To each item that it refers to, or whose field or variant it refers to; once per pair.",
    );

    s.declare(
        L::IMPORT,
        References,
        "One imported or re-exported name. Its place is the name at its source.",
    )
    .one_of(
        "kind",
        &["named", "glob", "default", "namespace", "side_effect", "dynamic", "require", "extern_crate"],
        "Its form.",
    )
    .string("path", "The whole path, or the module specifier, as written.")
    .string("name", "The name at its source.")
    .string("alias", "The name that it is given, if another.")
    .flag("is_reexport", "It is passed on to others.")
    .flag("is_used", "Something names it.")
    .in_code();
    s.connect(E::HAS_IMPORT, References, &[L::MODULE], &[L::IMPORT], "To each import written in it.");
    s.connect(E::REFERS_TO, References, &[L::IMPORT], &[L::ITEM, L::MODULE, L::VARIANT], "");
    s.connect(
        E::IMPORTS,
        References,
        &[L::MODULE],
        &[L::ITEM, L::MODULE],
        "To what its imports name; once per pair.",
    );

    s.declare(L::LITERAL, Literals, "One string or number in code.")
        .one_of("kind", &["string", "template", "number"], "Its form.")
        .string("text", "A string's value, without quotes or escapes; a number as written.")
        .in_code();
    s.connect(E::HAS_LITERAL, Literals, item, &[L::LITERAL], "From the nearest named item around a literal.");
    s.connect(E::REFERS_TO, Literals, &[L::ARGUMENT], &[L::LITERAL], "");
}
