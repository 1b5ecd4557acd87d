"""Prints where pyright finds the declaration of each callee in a project, in the rows that accuracy/oracle.rs reads.

Usage: python callees.py PROJECT LANGSERVER.js

A bare decorator counts as a call. A call of a variable, a parameter or an attribute has no row.
"""

import ast
import itertools
import json
import re
import subprocess
import sys
import tempfile
import tokenize
import venv
from pathlib import Path
from urllib.parse import unquote, urlparse

DECLARES = re.compile(r"\s*(async\s+def|def|class)\s+")


class Pyright:
    """The language server, with an environment in which nothing is installed."""

    def __init__(self, script, root, environment):
        venv.create(environment)
        analysis = {"autoSearchPaths": True, "typeCheckingMode": "off"}
        python = {"pythonPath": f"{environment}/bin/python", "analysis": analysis}
        self.settings = {"python": python, "python.analysis": analysis}
        self.ids = itertools.count(1)
        self.process = subprocess.Popen(["node", script, "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.request(
            "initialize",
            processId=None,
            rootUri=root.as_uri(),
            workspaceFolders=[{"uri": root.as_uri(), "name": root.name}],
            capabilities={"workspace": {"configuration": True, "workspaceFolders": True}},
        )
        self.notify("initialized")
        self.notify("workspace/didChangeConfiguration", settings={})

    def write(self, message):
        body = json.dumps(message | {"jsonrpc": "2.0"}).encode()
        self.process.stdin.write(f"Content-Length: {len(body)}\r\n\r\n".encode() + body)
        self.process.stdin.flush()

    def read(self):
        headers = dict(line.decode().split(": ") for line in iter(self.process.stdout.readline, b"\r\n"))
        return json.loads(self.process.stdout.read(int(headers["Content-Length"])))

    def notify(self, method, **params):
        self.write({"method": method, "params": params})

    def request(self, method, **params):
        self.write({"id": next(self.ids), "method": method, "params": params})
        while "method" in (message := self.read()):
            if message["method"] == "workspace/configuration":
                sections = [item.get("section") for item in message["params"]["items"]]
                self.write({"id": message["id"], "result": [self.settings.get(it, {}) for it in sections]})
            elif "id" in message:
                self.write({"id": message["id"], "result": None})
        return message["result"]

    def declarations(self, path, lines, node):
        """The file and the range of each declaration of the name that ends an expression."""
        row = node.end_lineno - 1
        start = lines[row].encode()[: node.end_col_offset].decode()
        position = {"line": row, "character": len(start.encode("utf-16-le")) // 2 - 1}
        found = self.request("textDocument/definition", textDocument={"uri": path.as_uri()}, position=position)
        return [(Path(unquote(urlparse(it["uri"]).path)), it["range"]) for it in found or []]


def callees(tree):
    for node in ast.walk(tree):
        written = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
        yield from (callee for callee in written if isinstance(callee, (ast.Name, ast.Attribute)))


def rows(pyright, root, sources, path):
    lines = sources[path]
    tree = ast.parse("\n".join(lines))
    imported = {(it.asname or it.name).partition(".")[0] for it in ast.walk(tree) if isinstance(it, ast.alias)}

    def is_module(node):
        first = node
        while isinstance(first, ast.Attribute):
            first = first.value
        if getattr(first, "id", None) not in imported:
            return False
        # A module's declaration is an empty range.
        return any(span["start"] == span["end"] for _, span in pyright.declarations(path, lines, node))

    for callee in callees(tree):
        is_name = isinstance(callee, ast.Name)
        site = (path.relative_to(root), callee.end_lineno, callee.id if is_name else callee.attr)
        found = pyright.declarations(path, lines, callee)
        inside = [(file, span["start"]) for file, span in found if file in sources]
        if found and not inside:
            yield *site, "extern", "", 0
        for file, start in inside:
            if DECLARES.fullmatch(sources[file][start["line"]][: start["character"]]):
                kind = "path" if is_name or is_module(callee.value) else "method"
                yield *site, kind, file.relative_to(root), start["line"] + 1


def main(root, script):
    sources = {}
    for path in sorted([*root.rglob("*.py"), *root.rglob("*.pyi")]):
        with tokenize.open(path) as file:
            sources[path] = file.read().split("\n")
    with tempfile.TemporaryDirectory() as environment:
        pyright = Pyright(script, root, environment)
        # Opening a file makes pyright forget the types that it has worked out.
        for path, lines in sources.items():
            document = {"uri": path.as_uri(), "languageId": "python", "version": 1, "text": "\n".join(lines)}
            pyright.notify("textDocument/didOpen", textDocument=document)
        found = {row for path in sources for row in rows(pyright, root, sources, path)}
        pyright.process.kill()
    for row in sorted(found):
        print(*row, sep="\t")


main(Path(sys.argv[1]).resolve(), sys.argv[2])
