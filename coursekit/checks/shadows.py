"""Finds that an answer fails only because scratch work took over a name, as by `len = 3`."""

import builtins
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from coursekit.calling import InProcess, binding
from coursekit.checks.cases import Cases
from coursekit.checks.display import Panel
from coursekit.probes import names_reached
from coursekit.reading.assemble import imports_and_constants
from coursekit.reading.cells import MasterCell


def shadowed(
    question: Cases, master: Sequence[MasterCell], namespace: dict[str, Any]
) -> Panel | None:
    """What to tell the student, if the answer passes once such names mean what they did."""
    name = question.suite.name
    meant = _meanings(names_reached(namespace.get(name)), master)
    lost = {
        each: value
        for each, value in sorted(meant.items())
        if each in namespace and repr(namespace[each]) != repr(value)
    }
    alone = [{each: value} for each, value in lost.items()]
    for restored in [*alone, lost] if len(lost) > 1 else alone:
        with binding(namespace, restored):
            if not question.suite.failure(question.attempt(InProcess(namespace))):
                return _panel(name, list(restored))
    return None


def _meanings(names: set[str], master: Sequence[MasterCell]) -> dict[str, Any]:
    """Of Python's own names, and of the given cells' imports and constants."""
    given: dict[str, Any] = {}
    for each in imports_and_constants(master):
        if each.binds & names:
            with suppress(Exception):
                exec(each.text, given)
    return {name: value for name, value in (vars(builtins) | given).items() if name in names}


def _panel(answer: str, names: list[str]) -> Panel:
    listed = " and ".join(f"`{name}`" for name in names)
    advice = (
        f"It passes with {listed} as before. Look for a line such as `{names[0]} = ...`, a loop "
        "variable or an `import *`, and change it. Then restart Python and run all the cells."
    )
    return Panel("failed", f"{answer}: another line has replaced {listed}.", advice)
