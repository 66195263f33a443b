"""Exercises: how one is declared, found and judged. docs/writing-exercises.md is the guide."""

import os
import sys
from typing import Any

from autograder.course import Course
from autograder.master import graded_name
from autograder.questions.declare import (
    Case,
    Exercise,
    Mistake,
    ScoredExercise,
    built,
    exercise,
    mistake_in,
)
from autograder.questions.kinds import hidden_question
from autograder.questions.portable import source_of
from autograder.questions.registry import find, own_sources
from autograder.questions.settings import Settings
from coursekit.calling import InProcess, Student
from coursekit.checks.compare import at_least, at_most, between
from coursekit.checks.question import Outcome

__all__ = [
    "Case",
    "Exercise",
    "InProcess",
    "Mistake",
    "Outcome",
    "ScoredExercise",
    "Settings",
    "Student",
    "at_least",
    "at_most",
    "between",
    "built",
    "exercise",
    "explain",
    "find",
    "grade",
    "graded_name",
    "judge",
    "mistake_in",
    "own_sources",
    "source_of",
]

DEFAULTS = Settings()


def judge(
    exercise: Exercise, student: Student, seed: int | None, settings: Settings = DEFAULTS
) -> Outcome:
    """The outcome on the cases for this seed, out of one point."""
    return hidden_question(exercise, seed, settings).judge(student)


def explain(exercise: Exercise, student: Any, settings: Settings = DEFAULTS) -> str:
    """Any slip that is found, and a visible case that fails. Empty if none does."""
    failed = Outcome.of(exercise.name, "wrong")
    return hidden_question(exercise, 0, settings).explain(student, failed).detail


def grade(name: str, points: float | None = None) -> float | None:
    """The hidden line of a test cell. It judges in the notebook's kernel, as stock nbgrader needs.

    It raises unless something was earned. With `points` it returns those earned, which nbgrader
    takes for partial credit. `autograder grade` reads the name and never runs this.
    """
    seed, settings, own = 0, DEFAULTS, {}
    if folder := os.environ.get("AUTOGRADER_COURSE"):
        course = Course.open(folder)
        seed, settings, own = course.seed, Settings.of(course), own_sources(course.exercises)
    outcome = judge(find(name, own), InProcess(sys._getframe(1).f_globals), seed, settings)
    if outcome.share == 0:
        raise AssertionError(f"{name}: {outcome.mistake or outcome.summary} {outcome.hint}")
    return None if points is None else round(points * outcome.share, 2)
