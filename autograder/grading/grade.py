"""The one function from a submission and the tests to a Result."""

import builtins
import re
import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from autograder.grading.fitting import fitted
from autograder.grading.identity import likeness
from autograder.grading.result import Result
from autograder.grading.running import run_tests
from autograder.grading.tests import Tests, installed_version
from autograder.grading.work import describe_work
from autograder.sandbox.connection import SandboxError
from coursekit.checks.question import Outcome
from coursekit.reading.assemble import assemble
from coursekit.reading.cells import TooLargeError, UnreadableError, read_cells
from coursekit.reading.matching import match

MAX_FAULTS_LISTED = 20
# Errors in code that may well have run for the student, on another machine.
NOT_HERE = re.compile(
    r".*(ModuleNotFoundError(?!: No module named 'google)|was left out|CUDA|NVIDIA"
    r"|No such file or directory|Permission denied|Read-only file|directory \S+ does not exist).*"
)
NOT_YET = re.compile(
    r".*(SyntaxError: f-string|ImportError: cannot import|AttributeError: module '\S+' has no"
    r"|can be converted to Python scalars).*"
)
# Only a notebook that was written on a newer Python makes these worth a look.
IF_NEWER = re.compile(r".*(SyntaxError|AttributeError|keyword argument).*")
ERRORS = [name for name in vars(builtins) if name.endswith("Error")]
WRITTEN_ON = re.compile(rb'"language_info":.{0,400}?"version": *"3\.(\d+)|"colab": *\{', re.DOTALL)


def grade_notebook(notebook: bytes, tests: Tests, sandboxed: bool = True) -> Result:
    """Grade one notebook. Nothing that a student does raises; a sandbox that fails does."""
    if tests.version != installed_version():
        raise SandboxError(
            f"A worker has maxent-course {installed_version()}, not {tests.version}."
        )
    try:
        matched = match(read_cells(notebook, tests.limits.notebook_mb), tests.cells)
    except UnreadableError as error:
        return Result("unreadable", str(error))
    except TooLargeError as error:
        return Result("too_large", str(error))
    alike = likeness(matched, tests.cells)
    if not alike.is_this_assignment:
        reason = f"The notebook has neither the text nor the functions of {tests.assignment}."
        return Result("other_assignment", reason)

    program = assemble(matched, tests.cells)
    by_position, student = run_tests(program, fitted(tests, sandboxed), sandboxed)
    outcomes = list(by_position.values())

    work, faults = describe_work(matched, tests.cells, alike), [t for _, t in student.faults()]
    repairs = [*work.repairs, *program.repairs]
    repairs += [f"Went on past a fault. {text}" for text in faults[:MAX_FAULTS_LISTED]]
    repairs += [
        f"Put back {name}, which a later line overwrote." for name in sorted(student.restored)
    ]
    attention = [*work.attention, *_perhaps_our_doing(notebook, outcomes, faults)]
    return replace(work, outcomes=outcomes, repairs=repairs, attention=attention)


def resemblance(notebook: bytes, tests: Tests) -> float:
    """From 0, for what could not be graded, to 1, for this assignment with every answer tried."""
    try:
        cells = read_cells(notebook, tests.limits.notebook_mb)
    except (UnreadableError, TooLargeError):
        return 0.0
    return likeness(match(cells, tests.cells), tests.cells).score


def _perhaps_our_doing(
    notebook: bytes, outcomes: list[Outcome], faults: list[str]
) -> Iterator[str]:
    """What a person should know of points that this machine may have cost."""
    failed = [outcome for outcome in outcomes if outcome.state == "failed"]
    if not failed:
        return
    details = [outcome.detail.replace("  error    ", "") for outcome in failed]
    shown, notes = "\n".join([*faults, *details]), "\n".join(outcome.note for outcome in failed)

    def cause(pattern: re.Pattern[str]) -> str:
        if found := pattern.search(shown):
            return found[0]
        # A note may quote a hidden test, and students see these words: name only the exception.
        found = pattern.search(notes)
        return next((n for n in ERRORS if n in found[0]), "An exception") if found else ""

    if found := cause(NOT_HERE):
        yield f"This may have cost points. {found}"
    written_on = WRITTEN_ON.search(notebook)
    is_newer = written_on and int(written_on[1] or 99) > sys.version_info.minor
    if found := cause(NOT_YET) or (cause(IF_NEWER) if is_newer else ""):
        yield (
            f"This fails on Python {sys.version.split()[0]} and numpy {np.__version__}, and may "
            f"not on the student's. If theirs is newer, regrade under a newer Python. {found}"
        )
