"""Runs the master, to learn where each test can be judged and how long a right answer may take.

No submission has any say in either.
"""

import math
import re
from dataclasses import replace

from autograder.course import SETTINGS_FILE, CourseError
from autograder.grading.running import run_tests
from autograder.grading.tests import Fitting, Tests, master_submission, notebook_of
from autograder.questions.ordinary import is_ordinary
from autograder.questions.registry import find
from coursekit.checks.ordinary import ODD_VALUE, statements_of, uses
from coursekit.checks.question import Outcome
from coursekit.reading.assemble import assemble
from coursekit.reading.cells import read_cells
from coursekit.reading.matching import match
from coursekit.reading.program import Program

MASTERS_SECONDS = 300  # for each of its statements and calls
HEADROOM = 4  # a limit is at least this many times what the master took
# From outside, these would look at a copy or a proxy, and could pass whatever the answer.
LOOKS_WITHIN = re.compile(
    r"(?<![\w.])(dir|vars|globals|locals|id)\(|\b(inspect\.|patch[(.]|sys\.modules)"
    r"|hasattr\(.*['\"]__|^[^#'\"]* is not (?!None|True|False)",
    re.MULTILINE,
)

_Try = tuple[Fitting, dict[int, Outcome]]
_fittings: dict[tuple[str, bool], Fitting | None] = {}


def check_master(tests: Tests, sandboxed: bool = True) -> Tests:
    """The tests to grade with. Raises CourseError unless the master gets full marks."""
    tests, outcomes = _fit(tests, sandboxed)
    reasons = [
        f"{outcome.name} gets {outcome.points:g} of {outcome.max_points:g} "
        f"({' '.join((outcome.note or outcome.mistake or outcome.summary).split())[:300]})"
        for outcome in outcomes.values()
        if outcome.points < outcome.max_points
    ]
    if reasons:
        problem = f"The master of {tests.notebook} does not get full marks"
        raise CourseError(f"{problem}: {'; '.join(reasons)}")
    return _allowed(tests)


def fitted(tests: Tests, sandboxed: bool) -> Tests:
    """For a caller who did not check the master. Only ordinary tests need it to be run."""
    if tests.fitting or not any(map(is_ordinary, tests.cells)):
        return tests
    if (key := (tests.digest, sandboxed)) not in _fittings:
        _fittings[key] = _fit(tests, sandboxed)[0].fitting
    return _allowed(replace(tests, fitting=_fittings[key]))


def inside_tests(tests: Tests) -> list[str]:
    return [
        tests.cells[at].grade_id for at in sorted(tests.fitting.inside if tests.fitting else ())
    ]


def _allowed(tests: Tests) -> Tests:
    if (names := inside_tests(tests)) and not (tests.allows_inside or tests.adopted):
        raise CourseError(
            f"These tests of {tests.notebook} can only run beside the student's code, which could "
            f"forge their result: {', '.join(names)}. Test plain values in their place, or put "
            f"`allow_inside_tests = true` at the top of {SETTINGS_FILE}."
        )
    return tests


def _fit(tests: Tests, sandboxed: bool) -> tuple[Tests, dict[int, Outcome]]:
    cells = tests.cells
    program = _program(master_submission(tests), tests)
    ordinary = [at for at, cell in enumerate(cells) if is_ordinary(cell)]

    def attempt(inside: set[int], unscored: frozenset[int] = frozenset()) -> _Try:
        generous = max(MASTERS_SECONDS, tests.limits.cpu_seconds)
        fitting = Fitting(generous, _with_dependants(inside, tests), unscored)
        outcomes, student = run_tests(program, replace(tests, fitting=fitting), sandboxed)
        return replace(fitting, cpu_seconds=_limit(student.longest, tests)), outcomes

    def failing(tried: _Try) -> set[int]:
        return {at for at in ordinary if tried[1][at].state != "passed"}

    code = {at: "\n".join(each.text for each in statements_of(cells[at])) for at in ordinary}
    best = attempt({at for at in ordinary if LOOKS_WITHIN.search(code[at])})
    # Next those that failed go inside, and last all above them too, whose effects they may need.
    for widen in (failing, lambda tried: {at for at in ordinary if at <= max(failing(tried))}):
        if failing(best) and not (more := widen(best)) <= best[0].inside:
            again = attempt({*best[0].inside, *more})
            best = again if len(failing(again)) < len(failing(best)) else best
    if vacuous := _passed_only_from_outside(tests, best[0], sandboxed):
        again = attempt({*best[0].inside, *vacuous})
        best = again if failing(again) <= failing(best) else best
    odd = frozenset(at for at in ordinary if best[1][at].note == ODD_VALUE)
    if odd and tests.adopted:  # nbgrader takes no such value for points, so nobody meant it as one
        best = attempt(set(best[0].inside), odd)
    return replace(tests, fitting=best[0]), best[1]


def _passed_only_from_outside(tests: Tests, fitting: Fitting, sandboxed: bool) -> set[int]:
    """Tests that the blank notebook passes on the master's imports, or on a proxy's behaviour."""
    outside = {at for at, cell in enumerate(tests.cells) if is_ordinary(cell)} - fitting.inside
    blank = _program(notebook_of(tests, [cell.released for cell in tests.cells]), tests)

    def passed(inside: set[int]) -> set[int]:
        moved = replace(tests, fitting=replace(fitting, inside=fitting.inside | inside))
        outcomes, _ = run_tests(blank, moved, sandboxed)
        return {at for at, outcome in outcomes.items() if outcome.points}

    suspects = outside and outside & passed(set())
    return suspects and suspects - passed(suspects)


def _program(notebook: bytes, tests: Tests) -> Program:
    return assemble(match(read_cells(notebook), tests.cells), tests.cells)


def _with_dependants(inside: set[int], tests: Tests) -> frozenset[int]:
    """A test that uses what another made inside is no safer than that one."""
    made, found = set[str](), set(inside)
    for at, cell in enumerate(tests.cells):
        if is_ordinary(cell):
            found |= {at} if uses(cell) & made else set()
            own = {name for each in statements_of(cell) if not each.imports for name in each.binds}
            made = made | own if at in found else made - own
    return frozenset(found)


def _limit(longest: dict[str, float], tests: Tests) -> float:
    """An exercise with a limit or a budget of its own counts only if it comes near to that."""
    exercises = [find(cell.exercise, tests.own_exercises) for cell in tests.cells if cell.exercise]
    own = {"": 0.0} | {each.name: each.cpu_seconds for each in exercises}
    needed = [HEADROOM * longest.get(name, 0) for name in own]
    over = (seconds for seconds, limit in zip(needed, own.values(), strict=True) if seconds > limit)
    most = max(over, default=0)
    return tests.limits.cpu_seconds if most <= tests.limits.cpu_seconds else math.ceil(most)
