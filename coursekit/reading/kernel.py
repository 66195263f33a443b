"""A student's namespace, in which their statements run much as they would in Jupyter.

It lives in a process of its own. Each public method is an order that a `Rerun` can give.
"""

import __future__

import ast
import builtins
import linecache
import os
import sys
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from pathlib import Path
from time import monotonic
from types import ModuleType
from typing import Any, Self

from coursekit.calling import InProcess, Message, Request, StandIns
from coursekit.guards import OutOfTime, cpu_limit
from coursekit.reading.steady import fix_seeds, steady_clocks

FUTURE = __future__.annotations.compiler_flag
MAX_MESSAGE_CHARACTERS = 300
A_MOMENT = 0.05  # seconds
BACKEND = "module://coursekit.reading.figures"
TEST = "<test>"


class Kernel:
    namespace: dict[str, Any]

    def begin(
        self,
        folder: str,
        files: dict[str, bytes],
        hidden: list[str],
        protected: list[str],
        timed: bool,
    ) -> Message:
        for name in hidden:  # so that marks are the same where no sandbox hides these packages
            sys.modules[name] = None  # type: ignore[assignment]
        os.chdir(folder)
        sys.path.insert(0, folder)
        write_files(folder, files)
        module = ModuleType("__main__")  # pickle and dataclasses look a class's module up
        self._worker_main, sys.modules["__main__"] = sys.modules["__main__"], module
        self.namespace = vars(module)
        vars(builtins).update(display=Inert(), get_ipython=Inert())
        self._protected = {name: getattr(builtins, name, None) for name in protected}
        self._mended: dict[str, Any] = {}
        self._flags = 0
        warnings.simplefilter("ignore")
        fix_seeds()
        if timed:
            steady_clocks()
        return {}

    def run(
        self, label: str, cell: str | None, text: str, line: int, seconds: float, only: list[str]
    ) -> Message:
        """Run one statement, which starts at `line`.

        A cell's text comes with its first, so that a traceback can quote it.
        If `only` has names, all others keep the values that they had.
        """
        if label != TEST:  # the student's own lines see what they themselves left
            self.namespace.update(self._mended)
            self._mended = {}
        if cell is not None:
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")  # as at the end of any cell
            linecache.cache[label] = (len(cell), None, cell.splitlines(keepends=True), label)
        namespace, before = self.namespace, dict(self.namespace) if only else {}
        try:
            with cpu_limit(seconds):
                code = compile_statement(text, label, line, self._flags)
                self._flags |= code.co_flags & FUTURE
                return last_value(eval(code, namespace))
        except BaseException as error:
            frames = traceback.walk_tb(error.__traceback__)
            lines = (at for frame, at in frames if frame.f_code.co_filename == label)
            return failure(error) | {"line": next(lines, line)}
        finally:
            if only:
                supplied = {name: namespace[name] for name in only if name in namespace}
                namespace.clear()
                namespace.update(before | supplied)
            for name in self._protected:
                if _is_code(value := namespace.get(name)):
                    self._protected[name] = value

    def mend(self) -> Message:
        """Undo slips such as `score = score(theta, f)`, `sum = 0` and `np = 3`, and name them."""
        lost = {
            name: value
            for name, value in self._protected.items()
            if value is not None
            and not _is_code(self.namespace.get(name, getattr(builtins, name, None)))
        }
        self._mended |= {name: self.namespace[name] for name in lost if name in self.namespace}
        self.namespace.update(lost)
        return {"names": sorted(lost)}

    def probe(self, requests: list[Request], stand_ins: StandIns, seconds: float) -> Message:
        """Answer the first request, and go on to the next as long as they take next to no time."""
        replies, deadline = [], monotonic() + A_MOMENT
        for request in requests:
            fix_seeds()
            replies.append(InProcess(self.namespace).probe(request, stand_ins, seconds))
            if replies[-1]["status"] not in ("ok", "error") or monotonic() > deadline:
                break
        return {"replies": replies}


def write_files(folder: str | Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


def compile_statement(text: str, label: str, line: int = 1, flags: int = 0) -> Any:
    """Code for `eval`, which gives the value of an expression that Jupyter would show."""
    tree: Any = ast.parse("\n" * (line - 1) + text, label)
    is_shown = len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr)
    if is_shown and not text.partition("#")[0].rstrip().endswith(";"):
        return compile(ast.Expression(tree.body[0].value), label, "eval", flags, optimize=0)
    return compile(tree, label, "exec", flags, optimize=0)  # `python -O` would drop the asserts


def last_value(value: object) -> Message:
    """The number that a cell would show, if any, and whether nbgrader would take it for points."""
    with suppress(OverflowError):
        if isinstance(value, Real) and not isinstance(value, bool):
            is_plain = type(value).__module__ == "builtins" and float(value) >= 0
            return {"number": float(value), "is_plain": is_plain}
    return {"number": None}


def failure(error: BaseException) -> Message:
    if isinstance(error, OutOfTime | MemoryError):
        return {"stopped": "memory" if isinstance(error, MemoryError) else "time"}
    return described(error)


def described(error: BaseException) -> Message:
    """With its nearest built-in class, which is one that any other process knows."""
    built_in = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    message = str(error)[:MAX_MESSAGE_CHARACTERS]
    return {"error": type(error).__name__, "built_in": built_in.__name__, "message": message}


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


class Inert:
    """Stands for what only a live Jupyter has: `display`, magics and shell lines."""

    def __call__(self, *args: object, **kwargs: object) -> Self:
        return self

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self
