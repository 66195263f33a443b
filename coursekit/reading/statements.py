"""A cell's text as Python statements, so that one bad line costs no more than itself."""

import ast
import hashlib
import re
import symtable
import textwrap
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
# Magics that run ordinary code in the notebook's namespace. All others do nothing when graded.
WRAPPING_MAGIC = re.compile(
    r"^(?:%%(?:time|capture|prun)\b.*|([ \t]*(?:[^#\n=]+=[ \t]*)?)%time[ \t]+)", re.MULTILINE
)
# Magics that later cells rely on, as plain Python.
TRANSLATED = {
    r"^%pylab\b.*": "from matplotlib.pylab import *; import matplotlib, numpy",
    r"^%run +(?:-i +)?([\w./-]+?)(?:\.py)? *$": r"exec(open('\1.py').read())",
}
WRITEFILE = re.compile(r"\s*%%(?:write)?file +(-a +)?([\w-][\w.-]*) *\n(.*)", re.DOTALL)
NEW_BLOCK = re.compile(r"(?:async|def|class|import|from)\s|@")


@dataclass(frozen=True)
class Statement:
    text: str
    line: int
    key: str  # the same for two statements that differ only in layout and comments
    binds: frozenset[str]  # global names that it gives a value
    changes: frozenset[str]  # those, and names whose value it may change in place
    reads: frozenset[str]
    calls: frozenset[str]
    imports: tuple[str, ...]  # modules
    libraries: frozenset[str]  # the packages of those, and of any imported further in
    is_definition: bool  # def or class
    is_class: bool
    is_light: bool  # quick whatever it holds: a definition, an import, or `NAME = constant`


@dataclass(frozen=True)
class Parsed:
    statements: tuple[Statement, ...]
    error: str = ""  # the first syntax error. The statements are those that it did not spoil
    had_magics: bool = False


@lru_cache(maxsize=4096)  # most cells are the same throughout a class
def parse(text: str) -> Parsed:
    try:
        return Parsed(_statements(text))
    except SyntaxError:
        python = _without_magics(text)
    had_magics = "get_ipython()" in python or bool(WRAPPING_MAGIC.search(text))
    try:
        return Parsed(_statements(python), had_magics=had_magics)
    except SyntaxError as error:
        message = f"line {error.lineno or 1}: {type(error).__name__}: {error.msg}"
    sound: list[Statement] = []
    for line, block in _blocks(python):
        try:
            sound += _statements(block, line)
        except SyntaxError:
            continue
    return Parsed(tuple(sound), message, had_magics)


def bound_names(text: str) -> set[str]:
    return {name for statement in parse(text).statements for name in statement.binds}


def defined_names(text: str) -> set[str]:
    """The functions and classes that the text defines."""
    return {name for each in parse(text).statements if each.is_definition for name in each.binds}


def _without_magics(text: str) -> str:
    """Plain Python, line for line, in which each magic and shell line calls `get_ipython()`."""
    from IPython.core.inputtransformer2 import TransformerManager

    if file := WRITEFILE.fullmatch(text):
        return f"print({file[3]!r}, file=open({file[2]!r}, {'a' if file[1] else 'w'!r}, 1))"
    for magic, python in TRANSLATED.items():
        text = re.sub(magic, python, text, flags=re.MULTILINE)
    text = WRAPPING_MAGIC.sub(lambda match: match[1] or "", text)
    blank_lines = re.match(r"(?:[ \t]*\n)*", text)[0].count("\n")  # type: ignore[index]
    try:
        return "\n" * blank_lines + str(TransformerManager().transform_cell(text))
    except (SyntaxError, RuntimeError, ValueError):
        return textwrap.dedent(text)


def _blocks(text: str) -> list[tuple[int, str]]:
    """The text cut before and after each top-level definition, with each piece's first line."""
    lines = text.split("\n")
    starts, previous = [0], ""
    for index, line in enumerate(lines):
        if not re.match(r"[\w@]", line):
            continue
        if (NEW_BLOCK.match(line) or NEW_BLOCK.match(previous)) and not previous.startswith("@"):
            starts.append(index)
        previous = line
    ends = [*starts[1:], len(lines)]
    return [
        (start + 1, "\n".join(lines[start:end])) for start, end in zip(starts, ends, strict=True)
    ]


def _statements(text: str, first_line: int = 1) -> tuple[Statement, ...]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of "\d" and the like
            lines = text.split("\n")
            return tuple(
                _statement(nodes, "\n".join(lines[start - 1 : end]), first_line + start - 1)
                for start, end, nodes in _by_lines(ast.parse(text).body)
            )
    except (RecursionError, MemoryError, ValueError):
        raise SyntaxError("the code is nested too deeply") from None


def _by_lines(body: list[ast.stmt]) -> list[tuple[int, int, list[ast.stmt]]]:
    """First line, last line and nodes of each statement. Those that share a line go together."""
    groups: list[tuple[int, int, list[ast.stmt]]] = []
    for node in body:
        start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        nodes: list[ast.stmt] = []
        if groups and groups[-1][1] >= start:
            start, _, nodes = groups.pop()
        nodes.append(node)
        groups.append((start, node.end_lineno or node.lineno, nodes))
    return groups


def _statement(nodes: list[ast.stmt], text: str, line: int) -> Statement:
    parts = [part for node in nodes for part in ast.walk(node)]
    names = [part for part in parts if isinstance(part, ast.Name)]
    reads = {name.id for name in names if not isinstance(name.ctx, ast.Store)}
    called = [part.func for part in parts if isinstance(part, ast.Call)]
    binds = {name for node in nodes for name in _binds(node)}
    changes = set(binds)
    is_definition = isinstance(nodes[0], DEFINITIONS)
    if is_definition:  # its own variables are not the notebook's
        with suppress(SyntaxError):  # which is reported when the definition runs
            reads = _globals_read(symtable.symtable(text, "<cell>", "exec"))
    else:
        changes |= {name for part in parts if (name := _changed_in_place(part))}
        reads |= binds if isinstance(nodes[0], ast.AugAssign) else set()
    is_light = is_definition or all(
        isinstance(node, IMPORTS) or (isinstance(node, ast.Assign | ast.AnnAssign) and not called)
        for node in nodes
    )
    return Statement(
        text,
        line,
        key=hashlib.sha256("\n".join(map(ast.dump, nodes)).encode()).hexdigest(),
        binds=frozenset(binds),
        changes=frozenset(changes),
        reads=frozenset(reads),
        calls=frozenset(part.id for part in called if isinstance(part, ast.Name)),
        imports=tuple(module for node in nodes for module in _imported(node)),
        libraries=frozenset(name.partition(".")[0] for part in parts for name in _imported(part)),
        is_definition=is_definition,
        is_class=isinstance(nodes[0], ast.ClassDef),
        is_light=is_light,
    )


def _globals_read(scope: symtable.SymbolTable) -> set[str]:
    names = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return names.union(*map(_globals_read, scope.get_children()))


def _binds(node: ast.AST) -> set[str]:
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, IMPORTS):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    if isinstance(node, ast.comprehension | ast.Lambda):
        return set()
    return {name for child in ast.iter_child_nodes(node) for name in _binds(child)}


def _changed_in_place(node: ast.AST) -> str | None:
    match node:
        case ast.Subscript(whole, ctx=ast.Store()) | ast.Attribute(whole, ctx=ast.Store()):
            while isinstance(whole, ast.Subscript | ast.Attribute):
                whole = whole.value
            return whole.id if isinstance(whole, ast.Name) else None
        case ast.Expr(ast.Call(ast.Attribute(value=ast.Name(name)))):
            return name
    return None


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module:  # each name may itself be a module
        return [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return []
