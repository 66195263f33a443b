"""Turns a helper function into source that runs where the autograder cannot be imported."""

import ast
import dis
import inspect
import textwrap
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from autograder.content import installed, secret_packages
from coursekit import probes


@cache
def portable(function: Callable[..., Any]) -> dict[str, str]:
    """The code of a probe, a measure or a maker, as `coursekit.calling.load_code` takes it."""
    if function.__module__.startswith("coursekit."):
        return probes.portable(function)
    return {"source": source_of(function), "name": function.__name__}


def source_of(function: Callable[..., Any], rename: str | None = None) -> str:
    """The function's source, after the imports, constants and helper functions that it uses.

    Decorators and annotations are dropped. With `rename`, so is its docstring.
    """
    parts: dict[str, str] = {}
    _gather(function, parts)
    return "\n\n".join([*parts.values(), _definition(function, rename)]) + "\n"


def _gather(function: Any, parts: dict[str, str]) -> None:
    if not isinstance(function, FunctionType) or function.__name__ == "<lambda>":
        raise ValueError(f"{function!r} must be a function made by `def`, to be sent to students.")
    if function.__closure__ or _is_model_answer(function):
        raise ValueError(f"{function.__name__} must be a top-level function, and no model answer.")
    defaults = ast.parse(_definition(function)).body[0].args  # type: ignore[attr-defined]
    in_defaults = [node.id for node in ast.walk(defaults) if isinstance(node, ast.Name)]
    for name in [*in_defaults, *_global_names(function.__code__)]:
        if name in parts or name == function.__name__ or name not in function.__globals__:
            continue
        value = function.__globals__[name]
        if isinstance(value, FunctionType) and _is_helper(value, function):
            parts[name] = ""  # Holds the place, in case two helpers call each other.
            _gather(value, parts)
            del parts[name]
            parts[name] = _definition(value, name if name != value.__name__ else None)
        else:
            parts[name] = _binding(name, value, function.__name__)


def _is_helper(value: FunctionType, user: FunctionType) -> bool:
    packages = tuple(f"{each.exercises}." for each in installed())
    return value.__module__ == user.__module__ or value.__module__.startswith(packages)


def _is_model_answer(function: FunctionType) -> bool:
    package = function.__module__.partition(".")[0]
    return any(package in each.model_answers for each in installed())


def _binding(name: str, value: Any, user: str) -> str:
    """A line that gives `name` this value: an import, or a constant."""
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    if home is None and _is_literal(value):
        return f"{name} = {value!r}"
    if home and home.partition(".")[0] not in secret_packages() and hasattr(value, "__name__"):
        if isinstance(value, ModuleType):
            return f"import {home} as {name}"
        return f"from {home} import {value.__name__} as {name}"
    raise ValueError(f"{user} is sent to students, so it cannot use {name}.")


def _is_literal(value: Any) -> bool:
    try:
        ast.literal_eval(repr(value))
    except (ValueError, SyntaxError):
        return False
    return True


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _definition(function: Any, rename: str | None = None) -> str:
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.decorator_list = []
    for node in ast.walk(definition):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    if rename:
        definition.name = rename
        if ast.get_docstring(definition):
            del definition.body[0]
    return ast.unparse(definition)
