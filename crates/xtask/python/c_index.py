"""Prints the names that the installed C, POSIX and C++ headers declare, as the index that `cfdb-c` embeds.

A line has a qname, a letter for its kind, and the qnames that are related to it, with tabs between them. A header
is `<name>`. Names that are reserved to the implementation are left out, and a class has the members of such bases.
"""

import sys
from collections.abc import Iterator

from clang import cindex
from clang.cindex import AccessSpecifier, Cursor, CursorKind, TranslationUnit, Type, TypeKind

C_HEADERS = """
    aio alloca arpa/inet assert byteswap complex cpio ctype dirent dlfcn endian err errno execinfo fcntl fenv float
    fmtmsg fnmatch ftw getopt glob grp iconv ifaddrs inttypes iso646 langinfo libgen limits locale malloc math memory
    monetary mqueue net/if netdb netinet/in netinet/tcp nl_types poll pthread pwd regex sched search semaphore setjmp
    signal spawn stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string strings sys/epoll
    sys/eventfd sys/file sys/inotify sys/ioctl sys/ipc sys/mman sys/msg sys/param sys/random sys/resource sys/select
    sys/sem sys/sendfile sys/shm sys/socket sys/stat sys/statvfs sys/time sys/times sys/types sys/uio sys/un
    sys/utsname sys/wait syslog tar termios threads time uchar ulimit unistd utime utmpx wchar wctype wordexp
""".split()
CPP_HEADERS = """
    algorithm any array atomic barrier bit bitset cassert cctype cerrno cfenv cfloat charconv chrono cinttypes climits
    clocale cmath codecvt compare complex concepts condition_variable coroutine csetjmp csignal cstdarg cstddef cstdint
    cstdio cstdlib cstring ctime cuchar cwchar cwctype deque exception execution expected filesystem format forward_list
    fstream functional future initializer_list iomanip ios iosfwd iostream istream iterator latch limits list locale map
    memory memory_resource mutex new numbers numeric optional ostream print queue random ranges ratio regex
    scoped_allocator semaphore set shared_mutex source_location span spanstream sstream stack stdexcept stop_token
    streambuf string string_view syncstream system_error thread tuple type_traits typeindex typeinfo unordered_map
    unordered_set utility valarray variant vector version
""".split()
# These would turn the names of functions, or words of C++, into macros.
UNREAD = ["tgmath.h", "iso646.h"]

CLASSES = (
    CursorKind.CLASS_DECL,
    CursorKind.STRUCT_DECL,
    CursorKind.UNION_DECL,
    CursorKind.CLASS_TEMPLATE,
    CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
)
FUNCTIONS = (CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE, CursorKind.CXX_METHOD)
ALIASES = (CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL)
VALUES = {
    CursorKind.VAR_DECL: "v",
    CursorKind.FIELD_DECL: "d",
    CursorKind.ENUM_CONSTANT_DECL: "c",
    CursorKind.CONCEPT_DECL: "t",
    CursorKind.TYPE_ALIAS_TEMPLATE_DECL: "a",
}
# Of two meanings of one name, such as the function `stat` and the struct, the earlier letter wins.
PRECEDENCE = "fmntvdcax"

index: dict[str, tuple[str, set[str]]] = {}


def is_public(name: str) -> bool:
    return name.isidentifier() and (not name.startswith("_") or name in ("_Exit", "_exit"))


def is_transparent(scope: Cursor) -> bool:
    """Whether the names in a scope are written without it."""
    is_inline = scope.kind == CursorKind.NAMESPACE and cindex.conf.lib.clang_Cursor_isInlineNamespace(scope)
    return bool(is_inline) or scope.kind in (CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL)


def qname(cursor: Cursor | None) -> str:
    """Empty if any part of it is reserved."""
    parts = []
    while cursor and cursor.kind != CursorKind.TRANSLATION_UNIT:
        if not is_transparent(cursor):
            parts.append(cursor.spelling)
        cursor = cursor.semantic_parent
    return "::".join(reversed(parts)) if all(map(is_public, parts)) else ""


def class_of(written: Type) -> Cursor | None:
    """The class that a type is, or refers to."""
    found = written.get_canonical()
    if found.kind in (TypeKind.LVALUEREFERENCE, TypeKind.RVALUEREFERENCE):
        found = found.get_pointee()
    declaration = found.get_declaration()
    return declaration if declaration.kind in CLASSES else None


def add(name: str, kind: str, related: str = "") -> None:
    known, others = index.setdefault(name, (kind, set()))
    if PRECEDENCE.index(kind) < PRECEDENCE.index(known):
        known, others = index[name] = (kind, set())
    if kind == known and related != name:
        others.add(related)


def bases(cursor: Cursor) -> Iterator[Cursor]:
    for base in cursor.get_children():
        if base.kind == CursorKind.CXX_BASE_SPECIFIER and base.access_specifier == AccessSpecifier.PUBLIC:
            named = [it.referenced for it in base.get_children() if it.kind == CursorKind.TEMPLATE_REF]
            found = class_of(base.type) or next((it for it in named if it.kind in CLASSES), None)
            if found:
                template = cindex.conf.lib.clang_getSpecializedCursorTemplate(found) or found
                yield template.get_definition() or template


def add_class(name: str, cursor: Cursor, depth: int = 0) -> None:
    add(name, "t")
    add_members(f"{name}::", cursor)
    for base in bases(cursor):
        if qname(base):
            add(name, "t", qname(base))
        elif depth < 4:
            add_class(name, base, depth + 1)


def add_members(prefix: str, scope: Cursor) -> None:
    for cursor in scope.get_children():
        kind, name = cursor.kind, prefix + cursor.spelling
        # libclang has no kind of its own for a variable template.
        if kind == CursorKind.UNEXPOSED_DECL and is_public(cursor.spelling):
            add(name, "v")
        elif is_transparent(cursor) or (kind == CursorKind.ENUM_DECL and not cursor.is_scoped_enum()):
            add_members(prefix, cursor)
        # A member that is defined outside its class has been seen inside it.
        is_outside = cursor.semantic_parent and cursor.semantic_parent.kind in CLASSES and scope.kind not in CLASSES
        if is_transparent(cursor) or not is_public(cursor.spelling):
            continue
        if cursor.access_specifier == AccessSpecifier.PRIVATE:
            continue
        if is_outside:
            if kind in CLASSES and qname(cursor):
                add_class(qname(cursor), cursor)
        elif kind == CursorKind.NAMESPACE:
            add(name, "n")
            add_members(f"{name}::", cursor)
        elif kind in CLASSES or kind == CursorKind.ENUM_DECL:
            add_class(name, cursor)
        elif kind in FUNCTIONS:
            add(name, "m" if scope.kind in CLASSES else "f", qname(class_of(cursor.result_type)))
        elif kind in ALIASES:
            add(name, "a", qname(class_of(cursor.underlying_typedef_type)))
        elif kind == CursorKind.USING_DECLARATION and scope.kind in CLASSES:
            add(name, "m")
        elif kind == CursorKind.USING_DECLARATION:
            add(name, "a", cursor.spelling if cursor.spelling in index else "")
        elif kind == CursorKind.NAMESPACE_ALIAS:
            add(name, "a", qname(list(cursor.get_children())[-1].referenced))
        elif kind == CursorKind.MACRO_DEFINITION and cursor.location.file:
            add(name, "x")
        elif kind in VALUES:
            add(name, VALUES[kind], qname(class_of(cursor.type)))


def read(file: str, headers: list[str], arguments: list[str], options: int) -> None:
    text = "".join(f"#if __has_include(<{it}>)\n#include <{it}>\n#endif\n" for it in headers if it not in UNREAD)
    options |= TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    unit = cindex.Index.create().parse(file, arguments, [(file, text)], options)
    if errors := [it for it in unit.diagnostics if it.severity >= it.Error]:
        sys.exit(str(errors[0]))
    add_members("", unit.cursor)


def main() -> None:
    cindex.conf.lib.clang_Cursor_isInlineNamespace.argtypes = [Cursor]
    c_headers = [f"{it}.h" for it in C_HEADERS]
    read("all.c", c_headers, ["-std=c17", "-D_GNU_SOURCE"], TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
    # Later standards withdrew these two, which old code still calls.
    add("gets", "f")
    add("std::gets", "a", "gets")
    for standard in ("c++14", "c++23"):
        is_new = standard == "c++23"
        read("all.cpp", [it for it in CPP_HEADERS if is_new or it != "coroutine"], [f"-std={standard}"], 0)
    lines = [f"<{it}>\th\t" for it in {*c_headers, *CPP_HEADERS, *UNREAD}]
    for name, (kind, related) in index.items():
        # The overloads of a function must agree on what they return.
        is_agreed = kind not in "fm" or len(related) == 1
        lines.append(f"{name}\t{kind}\t{' '.join(sorted(related - {''})) if is_agreed else ''}")
    print(*sorted(lines), sep="\n")


main()
