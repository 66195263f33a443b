"""The last cell's follow-through, for an earlier function that passed and was then replaced.

The grader lends a right version of it. Here that is the student's own, as it was where it passed.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from types import FunctionType
from typing import Any

from coursekit.calling import Message, Request, StandIns
from coursekit.checks.cases import Cases
from coursekit.checks.question import Outcome, Question
from coursekit.probes import portable
from coursekit.reading.rerun import Rerun

_kept: dict[str, Callable[..., Any]] = {}  # in the worker


def follow_through(
    questions: Mapping[int, Question], outcomes: Mapping[int, Outcome], student: Rerun
) -> dict[int, Outcome]:
    """Go down the notebook once more, if an exercise waits for one that has passed."""
    best = dict(outcomes)
    passed = {each.name for each in best.values() if each.state == "passed"}
    if not any(each.waits_for in passed for each in best.values()):
        return best
    cases = {at: each for at, each in questions.items() if isinstance(each, Cases)}
    for undone in (False, True) if student.program.undoing else (False,):
        for at, outcome in _with_loans(cases, student, undone):
            before = outcomes[at]
            says_more = before.waits_for and best[at].state != "passed"
            if outcome.state == "passed" or (says_more and outcome.failure != "missing"):
                best[at] = replace(outcome.worth(before.max_points), grade_id=before.grade_id)
    return best


def _with_loans(
    cases: Mapping[int, Cases], student: Rerun, undone: bool
) -> Iterator[tuple[int, Outcome]]:
    turns = [(place, at) for at in cases for place in cases[at].places(student.program, at)]
    kept = set[str]()
    try:
        for place, at in sorted(turns):
            question, name = cases[at], cases[at].suite.name
            if name in kept:
                continue
            student.go_to(place, undone)
            lender = _Lender(student, kept & {used.suite.name for used in question.foundations})
            outcome = question.judge(lender)
            if outcome.state == "passed":
                lender.probe({"name": name, "args": [name], "probe": portable(keep)}, {}, 10)
                kept.add(name)
            yield at, outcome
    finally:
        student.forget()


@dataclass(frozen=True)
class _Lender:
    student: Rerun
    names: set[str]

    def probe(self, request: Request, stand_ins: StandIns, cpu_seconds: float) -> Message:
        lent = {name: partial(_call_kept, name) for name in self.names}
        return self.student.probe(request, lent | dict(stand_ins), cpu_seconds)


def keep(answer: Callable[..., Any], name: str) -> None:
    """A probe: put the answer aside, with the notebook's helpers and constants as they are now."""
    notebook = vars(sys.modules["__main__"])
    frozen = dict(notebook)
    for key, value in notebook.items():
        if isinstance(value, FunctionType) and value.__globals__ is notebook:
            copy = FunctionType(value.__code__, frozen, key, value.__defaults__, value.__closure__)
            copy.__kwdefaults__, frozen[key] = value.__kwdefaults__, copy
    _kept[name] = frozen[name]


def _call_kept(name: str, /, *args: Any, **kwargs: Any) -> Any:
    return _kept[name](*args, **kwargs)
