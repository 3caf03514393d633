"""Following a Python file's imports, without running it."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path


def module_files(name: str, roots: Sequence[Path]) -> list[Path]:
    """The files that importing `name` runs, from the first of `roots` that has any: its packages, then it."""
    parts = name.split(".")
    for root in roots:
        steps = (root.joinpath(*parts[: count + 1]) for count in range(len(parts)))
        candidates = (file for step in steps for file in (step / "__init__.py", Path(f"{step}.py")))
        if found := [file for file in candidates if file.is_file()]:
            return found
    return []


def follow_imports(
    files: Iterable[Path], roots: Sequence[Path], only: str | None = None
) -> tuple[list[Path], list[str]]:
    """`files` with all that they import from below `roots`, and the names of the other packages imported.

    With `only`, no package but that one is followed.
    """
    found: set[Path] = set()
    others: set[str] = set()
    waiting = list(files)
    while waiting:
        if (file := waiting.pop()) in found:
            continue
        found.add(file)
        for level, name in _imports(file.read_bytes()):
            package = name.partition(".")[0]
            if level:
                waiting += module_files(name, file.absolute().parents[level - 1 : level])
            elif only in (None, package) and (imported := module_files(name, roots)):
                waiting += imported
            else:
                others.add(package)
    return sorted(found), sorted(others)


@cache
def _imports(source: bytes) -> list[tuple[int, str]]:
    """How many dots lead each import, and its name. `from a import b` gives a.b, which may be a module."""
    try:
        statements = list(_statements(ast.parse(source)))
    except (SyntaxError, ValueError):
        return []  # running it will say so
    found = []
    for node in statements:
        if isinstance(node, ast.Import):
            found += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = f"{node.module}." if node.module else ""
            found += [(node.level, start + alias.name) for alias in node.names]
    return found


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield child
            yield from _statements(child)
