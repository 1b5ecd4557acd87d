"""Prints the stubs of Python's standard library as one text, cut down to what cfdb binds names with.

Usage: python standard_index.py TYPESHED/stdlib

Each module starts with `#: name`. A line `#= name path…` lists the public paths of something that the module
declares, the shortest first, unless its only path is the obvious one. Where versions or platforms differ, the
newest Python on Linux wins, and the names that only the others have are added.
"""

import ast
import collections.abc
import re
import sys
import types
from pathlib import Path

SYSTEM = types.SimpleNamespace(version_info=(3, 14, 0), platform="linux", maxsize=2**63 - 1)
# People know these modules by another name.
HIDDEN = {"posixpath", "ntpath", "genericpath", "posix", "nt", "typing_extensions"}
# typeshed declares these in `typing`, and Python in `collections.abc`.
ABSTRACT = set(collections.abc.__all__)
NOISE = {"final", "abstractmethod", "type_check_only", "disjoint_base", "runtime_checkable", "override"}


def bound(statement):
    """The names that a statement binds."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [statement.name]
        case ast.Import() | ast.ImportFrom():
            return [alias.asname or alias.name.partition(".")[0] for alias in statement.names]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return []


def flatten(body):
    """Each statement of a body without its `if`s, and whether it is for this system."""
    for statement in body:
        if not isinstance(statement, ast.If):
            yield statement, True
            continue
        holds = eval(ast.unparse(statement.test), {"sys": SYSTEM})
        for branch, is_taken in (statement.body, holds), (statement.orelse, not holds):
            yield from ((inner, is_taken and is_ours) for inner, is_ours in flatten(branch))


def merged(body):
    statements = list(flatten(body))
    ours = {name for statement, is_ours in statements if is_ours for name in bound(statement)}
    kept = []
    for statement, is_ours in statements:
        if not is_ours and isinstance(statement, (ast.Import, ast.ImportFrom)):
            statement.names = [alias for alias in statement.names if (alias.asname or alias.name) not in ours]
            kept += [statement] if statement.names else []
        elif is_ours or ours.isdisjoint(bound(statement)):
            kept.append(statement)
    return kept


def last_name(node):
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "id", None) or getattr(node, "attr", "")


def mentions_variable(annotation):
    """typeshed's type variables are `AnyStr`, and private names with a `T`, such as `_KT` and `_T_co`."""
    names = (node.id for node in ast.walk(annotation) if isinstance(node, ast.Name))
    return any(re.fullmatch(r"AnyStr\w*|AnyOrLiteralStr|\w*T\d*(_co|_contra)?|_[A-Z]\d?(_co)?", it) for it in names)


def trim(body):
    """Drops what does not decide the name or the result of a call."""
    body = [statement for statement in merged(body) if bound(statement) != ["__slots__"]]
    for statement in body:
        if hasattr(statement, "decorator_list"):
            kept = [it for it in statement.decorator_list if last_name(it) not in NOISE]
            statement.decorator_list = [ast.Name("deprecated") if last_name(it) == "deprecated" else it for it in kept]
        if isinstance(statement, ast.ClassDef):
            statement.body = trim(statement.body) or [ast.Expr(ast.Constant(...))]
        elif isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
            is_overload = any(last_name(it) == "overload" for it in statement.decorator_list)
            params = statement.args
            for param in ast.walk(params):
                if isinstance(param, ast.arg) and param.annotation:
                    is_named = param not in params.kwonlyargs
                    if not mentions_variable(param.annotation) and not (is_overload and (is_named or is_short(param))):
                        param.annotation = None
            params.defaults = [ast.Constant(0) for _ in params.defaults]
            params.kw_defaults = [it and ast.Constant(0) for it in params.kw_defaults]
        elif isinstance(statement, ast.AnnAssign) and last_name(statement.annotation) not in ("TypeAlias", "Final"):
            statement.value = None
    return body


def is_short(param):
    return re.fullmatch(r"None|str|Literal\[\w+\]", ast.unparse(param.annotation))


class Library:
    def __init__(self, folder):
        self.bodies, self.packages = {}, set()
        for path in sorted(folder.rglob("*.pyi")):
            parts = path.relative_to(folder).with_suffix("").parts
            module = ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
            self.packages |= {module} if parts[-1] == "__init__" else set()
            self.bodies[module] = trim(ast.parse(path.read_text()).body)
        self.known, self.visited = {}, set()

    def source(self, module, statement):
        parts = module.split(".") + (["__init__"] if module in self.packages else [])
        start = parts[: -statement.level] if statement.level else []
        return ".".join(start + ([statement.module] if statement.module else []))

    def listed(self, module):
        """The names in `__all__`, or `None`."""
        names = None
        for statement in self.bodies.get(module, []):
            target = getattr(statement, "target", None) or next(iter(getattr(statement, "targets", [])), None)
            if getattr(target, "id", "") == "__all__" and statement.value:
                strings = (it.value for it in ast.walk(statement.value) if isinstance(it, ast.Constant))
                names = (names or set()) | set(strings)
            elif isinstance(statement, ast.ImportFrom) and "__all__" in bound(statement):
                names = self.listed(self.source(module, statement))
        return names

    def names(self, module):
        """For each name of a module: the module and the name that declare it, and whether it is passed on."""
        names = self.known.setdefault(module, {})
        if module in self.visited:
            return names
        self.visited.add(module)
        body, listed = self.bodies.get(module, []), self.listed(module) or set()
        imports = [statement for statement in body if isinstance(statement, ast.ImportFrom)]
        own = [it for it in body if not isinstance(it, (ast.Import, ast.ImportFrom))]
        names.update({name: ((module, name), True) for statement in own for name in bound(statement)})
        for statement in imports:
            source = self.source(module, statement)
            for alias in statement.names:
                if alias.name == "*":
                    offered = self.listed(source)
                    for name, (origin, is_public) in list(self.names(source).items()):
                        if name in offered if offered else is_public and not name.startswith("_"):
                            names.setdefault(name, (origin, True))
                elif (found := self.names(source).get(alias.name)) is not None:
                    name = alias.asname or alias.name
                    names.setdefault(name, (found[0], alias.asname == alias.name or name in listed))
        return names

    def paths(self):
        # Modules import each other, so that one round does not find everything.
        for _ in range(3):
            self.visited.clear()
            for module in self.bodies:
                self.names(module)
        paths = collections.defaultdict(list)
        for module in self.bodies:
            for name, (origin, is_public) in self.names(module).items():
                if is_public and not name.startswith("__"):
                    paths[origin].append(f"{module}.{name}")
        return paths


def rank(path, module, name):
    segments = path.split(".")
    is_private = any(segment.startswith("_") for segment in segments)
    is_at_home = segments[0] == module.partition(".")[0].lstrip("_") or path == f"os.path.{name}"
    is_alias = segments[0] == "typing" and module == "typing" and name in ABSTRACT
    return is_private, segments[0] in HIDDEN, is_alias, not is_at_home, segments[-1] != name, len(segments), len(path), path


def text(body):
    code = ast.unparse(ast.Module(body, []))
    code = re.sub(r":\n\s+\.\.\.$", ":...", code, flags=re.M).replace(", ", ",").replace(": ", ":")
    code = code.replace(" -> ", "->").replace(" | ", "|").replace("    ", "\t")
    return "\n".join(line for line in code.splitlines() if line)


def main(folder):
    library = Library(folder)
    paths = library.paths()
    print("# Made by `cargo xtask python-index` from typeshed, which is under the Apache License 2.0, in parts the MIT License.")
    for module, body in sorted(library.bodies.items()):
        print(f"#: {module}" + " package" * (module in library.packages))
        for name in sorted({name for statement in body for name in bound(statement)}):
            own = sorted(paths.get((module, name), []), key=lambda path: rank(path, module, name))
            if own and own != [f"{module}.{name}"]:
                print("#=", name, *own)
        if body:
            print(text(body))


main(Path(sys.argv[1]))
