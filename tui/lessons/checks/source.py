"""Read the code to check: a Python file, or the part of a Jupyter notebook that the task's functions need."""

import ast
import re
import symtable
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from engine.errors import InputError
from tui.core.policy import Policy
from tui.core.text_files import is_notebook, read_code_cells, read_text

_MAGIC = re.compile(r"^([ \t]*)(?:[%!?].*|[\w., ]+= *[%!].*|[\w.]+\?\??)$", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    """Hold lines of Python code, and the location of each in the student's file, such as "cell 2, line 1"."""

    lines: Sequence[str]
    locations: Sequence[str]

    @property
    def text(self) -> str:
        """Return the code as one string."""
        return "\n".join(self.lines)


@dataclass(frozen=True)
class _Statement:
    """Hold a top-level statement of a notebook, or a whole cell that has a syntax error."""

    source: Source
    binds: set[str]
    uses: set[str]
    is_definition: bool


def read_source(name: str, functions: Collection[str], policy: Policy) -> Source:
    """Read the named script, or the statements of the named notebook that these functions depend on."""
    if not is_notebook(name):
        lines = read_text(name, policy).text.split("\n")
        return Source(lines, [f"line {number}" for number in range(1, len(lines) + 1)])
    cells = read_code_cells(name, policy)
    if not any(cell.strip() for cell in cells):
        raise InputError(f"{name} has no code. Save the notebook, and check it again.")
    statements = [each for number, cell in enumerate(cells, 1) for each in _statements(cell, number)]
    sources = [statement.source for statement in _needed(statements, set(functions))]
    return Source(
        [line for source in sources for line in source.lines],
        [location for source in sources for location in source.locations],
    )


def _needed(statements: Sequence[_Statement], functions: set[str]) -> list[_Statement]:
    """Return, in order, the statements that define the functions or any name that they depend on.

    A notebook's other statements load data, fit models and draw. They may be slow, or fail on this machine.
    """
    defined = functions & {name for each in statements if each.is_definition for name in each.binds}
    # A later `ridge = Ridge()` must not hide the student's `def ridge`.
    candidates = [each for each in statements if each.is_definition or not each.binds & defined]
    names = functions | {"*"}
    while True:
        needed = [each for each in candidates if each.binds & names]
        used = {name for each in needed for name in each.uses}
        if used <= names:
            return needed
        names |= used


def _statements(cell: str, number: int) -> Iterator[_Statement]:
    """Split the notebook cell with this number into statements, ignoring IPython's magic commands."""
    if _try_parse(cell) is None:
        cell = _MAGIC.sub(r"\1pass", cell)
    lines = cell.split("\n")
    locations = [f"cell {number}, line {line}" for line in range(1, len(lines) + 1)]
    tree = _try_parse(cell)
    if tree is None:  # if a needed function is here, running the cell reports its syntax error
        defined = set(re.findall(r"^\s*def +(\w+)", cell, re.MULTILINE))
        yield _Statement(Source(lines, locations), defined, set(), is_definition=True)
        return
    for node in tree.body:
        code = ast.unparse(node)
        scope = symtable.symtable(code, "cell", "exec")
        binds = {each.get_name() for each in scope.get_symbols() if each.is_assigned() or each.is_imported()}
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            binds.add("*")
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
        own = slice(first, node.end_lineno)
        # A statement on one line may share it with others, after a semicolon.
        source = Source(
            [code] if node.end_lineno == first + 1 and "\n" not in code else lines[own], locations[own]
        )
        yield _Statement(source, binds, set(_global_names(scope)), isinstance(node, ast.FunctionDef))


def _try_parse(code: str) -> ast.Module | None:
    """Return the code's syntax tree, or None if it is not valid Python."""
    try:
        symtable.symtable(code, "cell", "exec")  # finds some errors that the parser accepts
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _global_names(scope: symtable.SymbolTable) -> Iterator[str]:
    """Yield the global names that a scope, or any function inside it, reads."""
    yield from (each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced())
    for inner in scope.get_children():
        yield from _global_names(inner)
