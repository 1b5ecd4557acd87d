"""Prints what libclang binds in a corpus, as the table that `accuracy/oracle.rs` describes.

    c_callees.py ROOT COMMANDS

COMMANDS is a `compile_commands.json`. A row is a call of a function or a method by its name, or such a name used as a
value. Operators, constructors and destructors have no name at the call, and are left out. A name in a macro's argument
stands where it is written, and one from a macro's body where the macro is used. An error in any file stops the run.
"""

import ctypes
import functools
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from clang import cindex
from clang.cindex import Cursor, CursorKind, SourceLocation, SourceRange, TranslationUnit

Place = tuple[str, int]
Span = tuple[str, int, int]

FUNCTIONS = (CursorKind.FUNCTION_DECL, CursorKind.CXX_METHOD, CursorKind.FUNCTION_TEMPLATE)
USES = (CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR)
SCOPES = (CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC)
EXTENSIONS = (".c", ".cc", ".cpp", ".h")
BUILT_IN = ("__builtin_", "__sync_", "__atomic_")
ROOT = Path(sys.argv[1]).resolve()


class Ranges(ctypes.Structure):
    _fields_ = (("count", ctypes.c_uint), ("ranges", ctypes.POINTER(SourceRange)))


LIBRARY = cindex.conf.lib
LIBRARY.clang_getFileLocation.argtypes = [SourceLocation] + [ctypes.c_void_p] * 4
LIBRARY.clang_getAllSkippedRanges.argtypes = [TranslationUnit]
LIBRARY.clang_getAllSkippedRanges.restype = ctypes.POINTER(Ranges)


@functools.cache
def relative(name: str) -> str:
    """Empty for a file outside the corpus."""
    path = (ROOT / name).resolve()
    return str(path.relative_to(ROOT)) if path.is_relative_to(ROOT) else ""


def place(location: SourceLocation) -> Place:
    file, line = cindex.c_object_p(), ctypes.c_uint()
    LIBRARY.clang_getFileLocation(location, ctypes.byref(file), ctypes.byref(line), None, None)
    return (relative(cindex.File(file).name) if file else ""), line.value


def declarations(scope: Cursor) -> Iterator[Cursor]:
    """The corpus's declarations that no function or class holds."""
    for child in scope.get_children():
        if child.kind.is_declaration() and place(child.location)[0]:
            yield from declarations(child) if child.kind in SCOPES else [child]


def definition(function: Cursor) -> Place | None:
    """Where this unit defines a function, or else the template that it is made from."""
    if body := function.get_definition():
        return place(body.location)
    template = LIBRARY.clang_getSpecializedCursorTemplate(function)
    return definition(template) if template else None


class Table:
    def __init__(self) -> None:
        self.definitions: dict[str, set[Place]] = {}
        # The place, the name, the kind, the callee's USR, its definition in that unit, and its declaration.
        self.uses: set[tuple[Place, str, str, str, Place | None, Place]] = set()
        self.built: dict[str, set[int]] = {}
        self.skipped: set[Span] = set()
        self.walked: set[tuple[Place, str]] = set()

    def add_unit(self, unit: TranslationUnit) -> None:
        if errors := [it for it in unit.diagnostics if it.severity >= it.Error]:
            sys.exit(str(errors[0]))
        skipped = LIBRARY.clang_getAllSkippedRanges(unit).contents
        for span in skipped.ranges[: skipped.count]:
            self.skipped.add((*place(span.start), place(span.end)[1]))
        for top in declarations(unit.cursor):
            key = (place(top.location), top.get_usr())
            if key not in self.walked:
                self.walked.add(key)
                for cursor in top.walk_preorder():
                    self.add_cursor(cursor)

    def add_cursor(self, cursor: Cursor) -> None:
        if cursor.kind in FUNCTIONS:
            file, line = place(cursor.location)
            self.built.setdefault(file, set()).add(line)
            if cursor.is_definition():
                self.definitions.setdefault(cursor.get_usr(), set()).add((file, line))
        elif cursor.kind in USES and (callee := cursor.referenced) and callee.kind in FUNCTIONS:
            if callee.spelling.isidentifier():
                kind = "method" if cursor.kind == CursorKind.MEMBER_REF_EXPR else "path"
                # A function of the compiler's own counts as declared where it is first used.
                declared = ("", 0) if callee.spelling.startswith(BUILT_IN) else place(callee.location)
                callee_facts = (callee.get_usr(), definition(callee), declared)
                self.uses.add((place(cursor.location), callee.spelling, kind, *callee_facts))

    def rows(self) -> Iterator[tuple[str, int, str, str, str, int]]:
        for at, name, kind, usr, defined, declared in self.uses:
            for target in [defined] if defined else self.definitions.get(usr, [declared]):
                if at[0]:
                    yield (*at, name, kind, *target) if target[0] else (*at, name, "extern", "", 0)
        for path in ROOT.rglob("*"):
            if path.suffix in EXTENSIONS and relative(str(path)) not in self.built:
                yield (relative(str(path)), 0, "", "unbuilt", "", 0)
        for file, first, last in self.skipped:
            if file in self.built and not any(first <= line <= last for line in self.built[file]):
                yield (file, first, "", "unbuilt", "", last)


def main() -> None:
    table = Table()
    for command in json.loads(Path(sys.argv[2]).read_text()):
        arguments = [f"-working-directory={command['directory']}", *command["arguments"][1:]]
        options = TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        table.add_unit(cindex.Index.create().parse(None, arguments, options=options))
    for row in sorted(set(table.rows())):
        print(*row, sep="\t")


main()
