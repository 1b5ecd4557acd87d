//! Uses other than calls: references, imports and literals.

use super::Schema;
use crate::Layer::{Arguments, Literals, References};
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: REFERENCE = "Reference", IMPORT = "Import", LITERAL = "Literal",
    STAR_EXPORT = "StarExport", OBJECT_KEY = "ObjectKey");
labels!(E: REFERENCES_AT, REFERS_TO, USES, HAS_IMPORT, IMPORTS, IMPORTED_FROM, HAS_LITERAL);

const REFERENCE_CONTEXTS: &[&str] = &[
    "annotation",
    "return_type",
    "generic",
    "satisfies",
    "cast",
    "extends",
    "implements",
    "alias",
    "intersection",
    "property_access",
    "destructuring",
    "key",
    "closing_tag",
];

const LITERAL_CONTEXTS: &[&str] = &[
    "argument",
    "mock_path",
    "jsx_prop",
    "sql_tag",
    "tagged",
    "key",
    "value",
    "element",
    "comparison",
    "type",
    "other",
];

pub(super) fn declare(s: &mut Schema) {
    let item = &[L::ITEM];

    s.declare(
        L::REFERENCE,
        References,
        "One use of a type, constant, static, variant or field. Its place is the name.",
    )
    .one_of(key::KIND, &["type", "type_only", "read", "write", "jsx", "re_export"], "How it is used.")
    .string(key::NAME, "The name, as written.")
    .one_of(key::CONTEXT, REFERENCE_CONTEXTS, "In TypeScript, the syntax around it.")
    .string(key::EXPANDED_FROM, "The qname of the macro whose expansion holds it.")
    .maybe_unbound()
    .in_code();
    s.extend(L::ITEM, References)
        .list(key::LOCALS, "The names of the variables, generic parameters, lifetimes and labels that are declared in it, and the words that only a macro matches or quotes.");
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
        key::KIND,
        &["named", "glob", "default", "namespace", "side_effect", "dynamic", "require", "extern_crate"],
        "Its form.",
    )
    .string(key::PATH, "The whole path, or the module specifier, as written.")
    .string(key::NAME, "The name at its source.")
    .string(key::ALIAS, "The name that it is given, if another.")
    .flag(key::IS_REEXPORT, "It is passed on to others.")
    .flag(key::IS_USED, "Something names it.")
    .flag(key::IS_TYPE_ONLY, "It is written with TypeScript's `type`.")
    .flag(key::HAS_REFERENCE, "A `Reference` stands for it too.")
    .flag(key::EXPORTS_MODULE, "It passes on a whole module, whose names get no `StarExport`.")
    .int(key::DISTANCE, "In TypeScript, the re-exports that lie between it and the definition.")
    .maybe_unbound()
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

    s.connect(
        E::IMPORTED_FROM,
        References,
        &[L::IMPORT],
        &[L::MODULE],
        "From a TypeScript import to the workspace module that its specifier names.",
    );

    s.declare(L::STAR_EXPORT, References, "One name that an `export *` passes on. Its place is the star.")
        .string(key::NAME, "The exported name.")
        .string(key::PATH, "The module specifier, as written.")
        .int(key::DISTANCE, "As for `Import`.")
        .in_code();
    s.connect(E::REFERS_TO, References, &[L::STAR_EXPORT], item, "");

    s.declare(L::LITERAL, Literals, "One string or number in code, or in a JSON fixture.")
        .one_of(key::KIND, &["string", "template", "number"], "Its form.")
        .string(key::TEXT, "A string's value, without quotes or escapes; a number as written. A template's substitutions read `${}`.")
        .one_of(key::CONTEXT, LITERAL_CONTEXTS, "In TypeScript and JSON, where it stands; `value` is a property's.")
        .string(key::TAG, "A tagged template's tag, as written.")
        .in_code();
    s.declare(
        L::OBJECT_KEY,
        Literals,
        "A key of an object literal that has no quotes, and so is no `Literal`.",
    )
    .string(key::TEXT, "The key.")
    .in_code();
    s.connect(
        E::HAS_LITERAL,
        Literals,
        item,
        &[L::LITERAL, L::OBJECT_KEY],
        "From the nearest named item around a literal.",
    );
    s.connect(E::REFERS_TO, Literals, &[L::ARGUMENT], &[L::LITERAL], "");
}
