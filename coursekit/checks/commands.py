"""`check` and `check_all`, which try a student's functions on the visible cases."""

import os
import re
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from coursekit.calling import InProcess, running_line
from coursekit.checks.cases import Cases
from coursekit.checks.display import Panel, summary
from coursekit.checks.explain import LOOK_FOR_A_LOOP
from coursekit.checks.question import Outcome
from coursekit.checks.shadows import shadowed
from coursekit.checks.visible import NoCases, VisibleCases, find_cases
from coursekit.reading.statements import bound_names

Namespace = dict[str, Any]


class Interrupted(KeyboardInterrupt):
    """The student stopped code that ran in another process. The message is its line."""


def check(name: str) -> None:
    """Try your function `name` on the visible cases, and say what is wrong with it, if anything."""
    namespace, name = sys._getframe(1).f_globals, str(getattr(name, "__name__", name))[:40]
    present(lambda: panel_on(name, find_cases(exercise=name), namespace), namespace)


def check_all(assignment: str | None = None) -> None:
    """Run every check of the assignment, and show one line for each."""
    namespace = sys._getframe(1).f_globals

    def panel() -> Panel:
        cases = find_cases(assignment)
        return summary(
            [panel_on(name, cases, namespace, in_full=False) for name in cases.exercises]
        )

    present(panel, namespace)


def present(make_panel: Callable[[], Panel], namespace: Namespace) -> None:
    """Show the panel, unless the notebook is being graded."""
    if os.environ.get("AUTOGRADER_GRADING") or os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return
    try:
        make_panel().show()
    except NoCases as problem:
        Panel("waiting", "Nothing was checked.", str(problem)).show()
    except KeyboardInterrupt as stop:
        frames = traceback.walk_tb(stop.__traceback__)
        line = str(stop) if isinstance(stop, Interrupted) else running_line(frames, namespace)
        advice = f"Your code was at {line}. {LOOK_FOR_A_LOOP}" if line else "Run the cell again."
        Panel("waiting", "You stopped the check.", advice).show()


def panel_on(name: str, cases: VisibleCases, namespace: Namespace, in_full: bool = True) -> Panel:
    question = cases.exercises[name]
    judge = question.check if in_full and isinstance(question, Cases) else question.judge
    outcome = judge(InProcess(namespace))
    may_be_right = outcome.state != "passed" and outcome.failure != "stopped"
    if (
        may_be_right
        and isinstance(question, Cases)
        and (found := shadowed(question, cases.cells, namespace))
    ):
        return found
    undefined = re.search(r"NameError: name '(\w+)' is not defined", outcome.detail)
    for cell in cases.cells if undefined else ():
        if undefined and cell.role == "given" and undefined[1] in bound_names(cell.released):
            advice = (
                f"`{undefined[1]}` comes from the cell that starts "
                f"`{cell.released.splitlines()[0]}`, which has not run since Python last started. "
                "Run all the cells above this one."
            )
            return Panel("waiting", f"{name}: run the cells above first.", advice)
    return panel_of(outcome, cases)


def panel_of(outcome: Outcome, cases: VisibleCases) -> Panel:
    if "DeprecationWarning: " in outcome.detail:
        hint = (
            f"Your libraries still allow this, but newer ones may not, and the grader has numpy "
            f"{cases.grader.numpy}. Write it as the warning says. For an array with one element, "
            "`.item()` gives the number."
        )
        outcome = replace(
            outcome, summary="it relies on something that is being removed.", hint=hint
        )
    return Panel.of(outcome)
