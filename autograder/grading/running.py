"""Runs a notebook's program in this process's sandbox, and puts the tests' questions to it."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from autograder.grading.tests import Tests
from autograder.questions.kinds import hidden_question
from autograder.questions.ordinary import Outside, OutsideTest
from autograder.questions.registry import find
from autograder.sandbox.connection import Connection, SandboxError
from autograder.sandbox.startup import interpreter_for
from coursekit.checks.ordinary import OrdinaryTest
from coursekit.checks.question import Outcome, Question, examine
from coursekit.reading.assemble import released
from coursekit.reading.program import Program
from coursekit.reading.rerun import Rerun

# A process has one sandbox, and tests borrow its working folder and its standard output.
_one_at_a_time = threading.Lock()


def run_tests(program: Program, tests: Tests, sandboxed: bool) -> tuple[dict[int, Outcome], Rerun]:
    """Each test's outcome by its position, and the student whose workers have now ended."""
    with closing(Outside(tests.cells, tests.files)) as outside:
        positions = [at for at, cell in enumerate(tests.cells) if cell.role == "test"]
        questions = {at: _question(at, tests, outside) for at in positions}
        timed = any(question.is_timed for question in questions.values())
        with running(program, tests, sandboxed, timed) as student:
            return examine(questions, tests.cells, student), student


def _question(position: int, tests: Tests, outside: Outside) -> Question:
    if name := tests.cells[position].exercise:
        return hidden_question(find(name, tests.own_exercises), tests.seed, tests.fitted_settings)
    assert tests.fitting
    value_counts = position not in tests.fitting.unscored
    if position in tests.fitting.inside:
        return OrdinaryTest(tests.cells, position, value_counts=value_counts)
    return OutsideTest(tests.cells, position, outside, value_counts=value_counts)


@contextmanager
def running(
    program: Program, tests: Tests, sandboxed: bool = True, timed: bool = False
) -> Iterator[Rerun]:
    """A student's program, in this process's sandbox."""
    files = {name: tests.files[name] for name in tests.students_files}
    setting = {"files": files, "protected": sorted(program.protected), "timed": timed}
    with _one_at_a_time:
        interpreter = interpreter_for(sandboxed, modules_to_preload(tests))
        connect = partial(Connection, interpreter, tests.limits.memory_mb, **setting)
        student, deaths = (
            Rerun(program, connect, tests.fitted_settings.cpu_seconds),
            interpreter.deaths,
        )
        try:
            yield student
        finally:
            student.forget()
        if sandboxed and interpreter.deaths > deaths:  # which is beyond a student's power
            raise SandboxError("The sandbox was killed, perhaps for want of memory. Grade again.")


def modules_to_preload(tests: Tests) -> tuple[str, ...]:
    """What every student's notebook imports. Only released text is read: this is no secret."""
    modules = [name for each in released(tests.cells, "given", "solution") for name in each.imports]
    exercises = (find(cell.exercise, tests.own_exercises) for cell in tests.cells if cell.exercise)
    if any(exercise.needs_torch for exercise in exercises):
        modules += ["torch", "torch._dynamo"]  # every optimiser imports that, slowly
    return tuple(dict.fromkeys(modules))
