//! Crates, modules, files, items and their parts.

use super::{ExportScope, GapKind, ImplicitUse, ItemKind, Schema};
use crate::Layer::Base;
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: CRATE = "Crate", MODULE = "Module", FILE = "File", ITEM = "Item", FIELD = "Field",
    VARIANT = "Variant", PARAM = "Param", ATTRIBUTE = "Attribute", COMMENT = "Comment", GAP = "Gap");
labels!(E: IN_CRATE, IN_MODULE, IN_FILE, DEPENDS_ON, DEV_DEPENDS_ON, BUILD_DEPENDS_ON, HAS_FIELD,
    HAS_VARIANT, HAS_PARAM, HAS_METHOD, HAS_ATTRIBUTE, HAS_COMMENT, IMPLEMENTS, IMPLEMENTS_FOR,
    SUPERTRAIT, TYPE_OF, RETURNS);

pub(super) fn declare(s: &mut Schema) {
    containers(s);
    items(s);
    notes(s);
    edges(s);
}

fn containers(s: &mut Schema) {
    s.declare(L::CRATE, Base, "A package, or in Go a module, in C a build target and in C# a project. Its place is its name in its manifest.")
        .string(key::NAME, "As in its manifest.")
        .string(key::VERSION, "As in its manifest. An npm dependency has one only if it is installed.")
        .flag(key::IS_EXTERN, "It is a dependency, not part of the workspace.")
        .flag(key::IS_PUBLISHED, "Its manifest allows publishing, so others may use its public items.")
        .flag(key::IS_VENDORED, "It holds the code of a Cargo dependency that lies in the workspace. Its users lead to an external package of the same name.")
        .list(key::ALL_DEPENDENCIES, "For a Cargo package of the workspace, the packages that its code can come by, directly or not.")
        .position(key::LOC, "Lines in its files.")
        .checksum("For a workspace package, a hash of its manifest, the lock file, the settings and cfdb's version.")
        .language()
        .placed();
    s.declare(
        L::MODULE,
        Base,
        "A module, a Rust target's root included. In Go it is a package, in C a file and in C# a namespace.",
    )
    .string(key::QNAME, "Its path from the target's name; in TypeScript, its file.")
    .string(key::NAME, "The last segment of `qname`.")
    .list(key::PATHS, "In TypeScript, the aliases by which it is imported, such as `@/lib/db`.")
    .string(key::VISIBILITY, "As for `Item`.")
    .string(key::CFG, "As for `Item`.")
    .string(key::DOC_TEXT, "Its documentation, without the comment marks.")
    .one_of(
        key::TARGET_KIND,
        &["lib", "bin", "test", "example", "bench", "build"],
        "The kind of Cargo target that it is part of.",
    )
    .language()
    .in_code();
    s.declare(L::FILE, Base, "A source file that was read.")
        .string(key::PATH, "Relative to the workspace, with `/`.")
        .string(key::CRATE, "The package's name, as in its manifest.")
        .flag(key::IS_TEST, "All of it is compiled or run only for tests.")
        .position(key::LOC, "Its lines.")
        .checksum("The blake3 hash of its bytes.")
        .string(key::LINKS_TO, "If it is a symbolic link, the path of the file that it leads to.")
        .string(key::RESOLVER, "`scip` if its facts come from a SCIP index, and so are fewer.")
        .language();
}

fn items(s: &mut Schema) {
    s.declare(L::ITEM, Base, "A definition. One from a dependency is present if it is used, and has no place.")
        .string(key::QNAME, "Its definition path; for a dependency's item, its shortest public path. Twins under different `cfg`s share one.")
        .string(key::NAME, "Its own name.")
        .one_of(key::KIND, ItemKind::NAMES, "What it is. Every function in an `impl` or a trait is a `Method`.")
        .string(key::MODULE_QPATH, "The qname of its module.")
        .position(key::START_LINE, "Its first line, with its documentation and attributes.")
        .position(key::BODY_LINE, "The line on which its body opens; 0 without one.")
        .position(key::END_LINE, "Its last line.")
        .position(key::LOC, "The lines from `line` to `end_line`.")
        .string(key::VISIBILITY, "`pub`, `pub(crate)`, `pub(super)`, `pub(in path)`, `protected` or `private`.")
        .flag(key::IS_EXPORTED, "Code outside its crate, or outside its TypeScript file, can name it.")
        .string(key::SIGNATURE, "Its declaration without the body, spaced in one standard way.")
        .string(key::SIGNATURE_HASH, "A hash of the tokens of its declaration, without its name. An item of an npm package has one only if its declaration was read.")
        .string(key::BODY_HASH, "A hash of the tokens of its body or value; `''` without one.")
        .string(key::RETURN_TYPE, "A function's return type, normalized like `Field.type_normalized`.")
        .string(key::TYPE_NORMALIZED, "The type of a constant or static, or what an alias stands for.")
        .flag(key::HAS_SELF, "It takes a receiver, so that method syntax can call it.")
        .int(key::PARAM_COUNT, "Its parameters, not counting the receiver.")
        .int(key::MIN_ARGS, "The fewest arguments that any of its overloads takes, not counting the receiver.")
        .int(key::MAX_ARGS, "The most; -1 for any number, or where its parameters do not decide.")
        .flag(key::ACCEPTS_METHOD_CALL, "`x.name()` may call it: it takes a receiver, or in its language any function can be a member of a value.")
        .flag(key::IS_CONSTRUCTOR, "It runs when its class is called or extended.")
        .flag(key::IN_TRAIT_IMPL, "It is an impl of a trait, or stands in one.")
        .one_of(key::IMPLICIT_USE, ImplicitUse::NAMES, "Who may use it with no site in the workspace: the language's `runtime`, code that knows only the `trait` that it implements, or code that is handed its `object`.")
        .one_of(key::EXPORT_SCOPE, ExportScope::NAMES, "What `is_exported` lets it out of.")
        .flag(key::IS_TYPED, "A compiler checks its types, and the arguments of its calls.")
        .flag(key::IS_STRUCTURAL, "Its language matches types by their members, so that code may read those without naming it.")
        .flag(key::MAY_THROW, "Its language has exceptions, so that any call in it may fail.")
        .flag(key::IS_ASYNC, "It is declared `async`.")
        .flag(key::IS_UNSAFE, "It is declared `unsafe`.")
        .string(key::DOC_TEXT, "Its documentation, without the comment marks.")
        .list(key::PATHS, "Its other spellings: its definition path, re-exports, and facade crates.")
        .string(key::CFG, "The condition under which it is compiled; `''` for always.")
        .string(key::EXPANDED_FROM, "The macro or derive that produced it.")
        .flag(key::IS_EXTERN, "It belongs to a dependency or the standard library.")
        .flag(key::IS_DEPRECATED, "It is marked as deprecated.")
        .string(key::DEPRECATION_SINCE, "The version that the mark names.")
        .language()
        .in_code();
    let parts = [
        (L::FIELD, "A field of a struct, union, variant, class or interface."),
        (L::VARIANT, "A member of an enum. Its type is that of its payload."),
        (L::PARAM, "A parameter of a function, `self` included."),
    ];
    for (label, doc) in parts {
        s.declare(label, Base, doc)
            .string(key::QNAME, "Its owner's qname and its name.")
            .string(key::NAME, "Its name; a tuple field's is its position.")
            .int(key::POSITION, "Its 0-based place among its siblings.")
            .string(key::TYPE_TEXT, "Its type as written.")
            .string(
                key::TYPE_NORMALIZED,
                "Its type with aliases expanded, paths and lifetimes dropped, and generics kept.",
            )
            .in_code();
    }
    s.extend(L::PARAM, Base).flag(key::IS_RECEIVER, "It is the value that a method is called on.").flag(
        key::MAY_BE_ABSENT,
        "A caller can pass no value: its type is an `Option`, or its language allows that anywhere.",
    );
    s.extend(L::FIELD, Base)
        .flag(key::IS_OPTIONAL, "It is declared with `?`, so that a value may lack it.")
        .string(key::VISIBILITY, "As for `Item`.")
        .string(key::DOC_TEXT, "Its documentation, without the comment marks.");
    s.extend(L::VARIANT, Base).string(key::DOC_TEXT, "Its documentation, without the comment marks.").flag(
        key::IS_EXTERN,
        "It belongs to a dependency's enum, is present because it is used, and has no place.",
    );
}

fn notes(s: &mut Schema) {
    s.declare(L::ATTRIBUTE, Base, "An attribute or decorator. Documentation is in `doc_text` instead.")
        .string(key::NAME, "Its path as written, such as `derive` or `tokio::main`.")
        .string(key::TEXT, "All of it, without `#[` and `]` or `@`, spaced in one standard way.")
        .in_code();
    s.declare(L::COMMENT, Base, "A comment that carries meaning.")
        .one_of(key::KIND, &["suppression", "todo", "marker"], "`cfdb:allow(…)`; `TODO`, `FIXME`, `HACK` or `XXX`; any other `cfdb:…`.")
        .string(key::TEXT, "Without the comment marks.")
        .position(key::TARGET_LINE, "The line that it speaks of: its own after code, else the next with code that is not an attribute.")
        .in_code();
    s.declare(L::GAP, Base, "Something that an extractor could not read or expand.")
        .one_of(key::KIND, GapKind::NAMES, "What went wrong.")
        .string(key::MESSAGE, "The cause, in words.")
        .flag(key::IS_BLOCKING, "Source or a dependency is broken or missing, which every reply warns of.")
        .list(key::NAMES, "The words in its code, sorted. A blocking gap without any may hold any name.")
        .string(key::SOUGHT, "For a relative import of a missing script, the path that it names.")
        .flag(key::IS_OPTIONAL, "That import is made on demand, by `import()` or by `require` in TypeScript.")
        .position(key::END_LINE, "Its last line.")
        .string(key::MODULE_QPATH, "The qname of the module that it stands in, if that is known.")
        .language()
        .in_code();
}

fn edges(s: &mut Schema) {
    let item = &[L::ITEM];
    s.connect(
        E::IN_CRATE,
        Base,
        &[L::ITEM, L::MODULE, L::FILE],
        &[L::CRATE],
        "To the package that holds it.",
    );
    s.connect(E::IN_MODULE, Base, &[L::ITEM, L::MODULE], &[L::MODULE], "To the nearest module around it.");
    s.connect(E::IN_FILE, Base, &[L::ITEM, L::MODULE, L::GAP], &[L::FILE], "To the file that holds it.");
    s.connect(
        E::DEPENDS_ON,
        Base,
        &[L::CRATE],
        &[L::CRATE],
        "From a workspace package to each ordinary dependency in its manifest.",
    );
    s.connect(E::DEV_DEPENDS_ON, Base, &[L::CRATE], &[L::CRATE], "Likewise for development dependencies.");
    s.connect(
        E::BUILD_DEPENDS_ON,
        Base,
        &[L::CRATE],
        &[L::CRATE],
        "Likewise for a build script's dependencies.",
    );
    s.connect(E::HAS_FIELD, Base, &[L::ITEM, L::VARIANT], &[L::FIELD], "To each field.");
    s.connect(E::HAS_VARIANT, Base, item, &[L::VARIANT], "From an enum to each member.");
    s.connect(E::HAS_PARAM, Base, item, &[L::PARAM], "From a function to each parameter.");
    s.connect(
        E::HAS_METHOD,
        Base,
        item,
        item,
        "From an impl, its type, a trait, a class or an interface to each method.",
    );
    s.connect(
        E::HAS_ATTRIBUTE,
        Base,
        &[L::ITEM, L::MODULE, L::FIELD, L::VARIANT, L::PARAM],
        &[L::ATTRIBUTE],
        "To each attribute or decorator on it.",
    );
    s.connect(
        E::HAS_COMMENT,
        Base,
        item,
        &[L::COMMENT],
        "From the innermost item that holds a comment's `target_line`.",
    );
    s.connect(
        E::IMPLEMENTS,
        Base,
        item,
        item,
        "From an impl, written or derived, to its trait; from a class to each interface that it implements.",
    );
    s.connect(E::IMPLEMENTS_FOR, Base, item, item, "From an impl to its type.");
    s.connect(
        E::SUPERTRAIT,
        Base,
        item,
        item,
        "From a trait, interface or class to each one that it extends.",
    );
    s.connect(E::TYPE_OF, Base, &[L::FIELD, L::VARIANT, L::PARAM, L::ITEM], item, "To every type named inside its type, through aliases, primitives included. The items are constants, statics and aliases.");
    s.connect(E::RETURNS, Base, item, item, "Likewise for a function's return type.");
}
