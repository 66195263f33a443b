"""One student's paper, from the notebook that they handed in."""

import ast
import inspect
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np
from pydantic import ValidationError

from autograder.grading import Tests
from autograder.grading.running import running
from autograder.questions.registry import find
from autograder.quiz.own_code import tracer
from autograder.quiz.own_code.questions import Asked, Trace, leaves, questions, written
from coursekit.calling import Student, is_built
from coursekit.plain import to_plain
from coursekit.reading.assemble import assemble
from coursekit.reading.cells import read_cells
from coursekit.reading.matching import match

QUESTIONS, QUESTIONS_ON_EACH, MOST_FUNCTIONS = 6, 2, 4  # about ten minutes' work
INPUTS_TRIED = 3
MOST_IN_AN_INPUT = 26  # numbers and words
LONGEST_INPUT = 260  # characters
CPU_SECONDS = 1
TRACER = {"source": inspect.getsource(tracer), "name": "trace"}

Arguments = tuple[list[Any], dict[str, Any]]


@dataclass(frozen=True)
class Call:
    """Some of the student's code, one call of it, and the questions about that call."""

    given: list[str]
    lines: list[str]
    call: str
    questions: list[Asked]


def calls_in(notebook: bytes, tests: Tests, seed: str, sandboxed: bool) -> list[Call]:
    """Empty if none of the student's functions is written, small and steady enough to ask about."""
    rng = Random(repr((tests.seed, seed)))
    matched = match(read_cells(notebook, tests.limits.notebook_mb), tests.cells)
    inputs, calls = list(_inputs(tests, rng).items()), []
    rng.shuffle(inputs)
    with running(assemble(matched, tests.cells), tests, sandboxed) as student:
        for name, candidates in inputs:
            found = (_call(student, name, arguments, rng) for arguments in candidates)
            calls += [call] if (call := next(filter(None, found), None)) else []
            if QUESTIONS_ON_EACH * sum(map(_is_full, calls)) >= QUESTIONS:
                break
    return calls


def paper_of(calls: list[Call]) -> list[Call]:
    """A few of the calls, with questions of as many kinds as can be had."""
    asked_so_far, paper = Counter[str](), []
    for call in sorted(calls, key=_is_full, reverse=True)[:MOST_FUNCTIONS]:
        rarest = sorted(call.questions, key=lambda asked: asked_so_far[asked.kind])
        kept = sorted(rarest[:QUESTIONS_ON_EACH], key=lambda asked: asked.line)
        asked_so_far.update(asked.kind for asked in kept)
        paper.append(replace(call, questions=kept))
        if asked_so_far.total() >= QUESTIONS:
            break
    return paper


def _is_full(call: Call) -> bool:
    return len(call.questions) >= QUESTIONS_ON_EACH


def _call(student: Student, name: str, arguments: Arguments, rng: Random) -> Call | None:
    args, kwargs = arguments
    request = {"name": name, "args": args, "kwargs": kwargs, "probe": TRACER}
    try:
        trace = Trace.model_validate(student.probe(request, {}, CPU_SECONDS).get("value"))
    except ValidationError:  # it is not written, or raised, or is unfit for a paper
        return None
    if max(map(len, ["", *trace.given, *trace.lines])) > LONGEST_INPUT:
        return None
    found = questions(trace, [*args, *kwargs.values()], rng)
    return Call(trace.given, trace.lines, _as_typed(name, arguments), found) if found else None


def _as_typed(name: str, arguments: Arguments) -> str:
    args, kwargs = arguments
    named = [("", value) for value in args] + [(f"{key}=", value) for key, value in kwargs.items()]
    typed = (key + written(value, "np.array({})", decimals=12) for key, value in named)
    return f"{name}({', '.join(typed)})"


def _inputs(tests: Tests, rng: Random) -> dict[str, list[Arguments]]:
    """For each function, a few inputs that can be followed by hand, but are not trivial."""
    found: dict[str, list[Arguments]] = {}
    for name, arguments in _every_input(tests, rng):
        values = [*arguments[0], *arguments[1].values()]
        size = len(list(leaves(values)))
        if (
            size <= MOST_IN_AN_INPUT
            and not any(is_built(value) or not list(leaves(value)) for value in values)
            and all(isinstance(leaf, int | float | str) for leaf in leaves(values))
            and len(_as_typed(name, arguments)) <= LONGEST_INPUT
        ):
            found.setdefault(name, []).append(arguments)
    # An exercise's first cases are its ordinary ones, and the later ones its traps.
    first = {name: each[:INPUTS_TRIED] for name, each in found.items()}
    return {name: rng.sample(each, len(each)) for name, each in first.items()}


def _every_input(tests: Tests, rng: Random) -> Iterator[tuple[str, Arguments]]:
    """An exercise's cases, drawn afresh, and the literal calls in ordinary visible tests."""
    asked_for = {name for cell in tests.cells for name in cell.functions}
    for cell in (cell for cell in tests.cells if cell.role == "test"):
        if cell.exercise:
            exercise = find(cell.exercise, tests.own_exercises)
            if not exercise.probe and not exercise.needs_torch:
                for case in exercise.cases(np.random.default_rng(rng.getrandbits(128))):
                    yield exercise.name, _short(to_plain((list(case.args), case.kwargs)))
            continue
        with suppress(SyntaxError):
            for node in ast.walk(ast.parse(cell.released)):
                if isinstance(node, ast.Call) and ast.unparse(node.func) in asked_for:
                    with suppress(ValueError):
                        named = {str(k.arg): ast.literal_eval(k.value) for k in node.keywords}
                        yield ast.unparse(node.func), ([*map(ast.literal_eval, node.args)], named)


def _short(value: Any) -> Any:
    """With its numbers rounded, so that the call that is printed is the very one that is run."""
    if isinstance(value, dict):
        return {key: _short(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_short, value))
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return value.astype(float).round(2)
    return round(value, 2) if isinstance(value, float) else value
