"""Assignment 3, second part: checking a gradient against finite differences."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.exercises import Case, built, exercise
from maxent_course.exercises.a1_scoring import any_numbers, quarters
from maxent_course.exercises.a2_ascent import DIFFERENTIATORS, cubic
from maxent_course.exercises.shared_differences import Value, differences, slopes_of
from ref_impl import maxent
from ref_impl.arrays import Floats


@exercise(maxent.gradient_error, section="finite-differences", forbidden=DIFFERENTIATORS)
def gradient_error(rng: Generator) -> Iterator[Case]:
    for size, epsilon in [(2, 2.0), (2, 0.5), (4, 0.1)]:
        a, claimed, theta = quarters(rng, 3, size) / 2
        yield Case(built(cubic, a), claimed, theta, epsilon)
    yield Case(built(cubic, np.array([2.0])), claimed[:1], np.array([-1.25]), 0.5)
    right = 3 * (a @ theta) ** 2 * a + 2 * theta
    yield Case(built(cubic, a), right, theta, note="a true claim")
    yield Case(built(cubic, a), right * [1, 1, 1, -1], theta, note="a claim with one false slope")
    yield Case(built(cubic, a), np.zeros(4), theta, note="a claim of 0")
    yield Case(built(cubic, np.zeros(2)), np.zeros(2), np.zeros(2), 0.5, note="two gradients of 0")
    yield Case(built(cubic, np.zeros(2)), claimed[:2] / 64, np.zeros(2), note="a level function")


@gradient_error.inputs
def any_claim(rng: Generator) -> Case:
    a, claimed, theta = any_numbers(rng, 3, rng.integers(1, 6)) * rng.choice([0, 0.1, 1, 1], (3, 1))
    return Case(built(cubic, a), claimed, theta, rng.choice([1e-3, 0.1, 1.0, 3.0]))


def relative(claimed: Floats, numerical: Floats) -> Any:
    size = np.linalg.norm(claimed) + np.linalg.norm(numerical)
    return np.linalg.norm(claimed - numerical) / size if size else 0.0


@gradient_error.route(
    numerical="the numerical gradient",
    gap="the length of the difference",
    size="the sum of the two lengths",
)
def by_comparing(function: Value, claimed: Floats, theta: Floats, epsilon: float = 1e-5) -> Any:
    numerical = slopes_of(function, theta, epsilon)
    gap = np.linalg.norm(claimed - numerical)
    size = np.linalg.norm(claimed) + np.linalg.norm(numerical)
    return relative(claimed, numerical)


@gradient_error.mistake("A vector's length is taken for its number of entries")
def entries(function: Value, claimed: Floats, theta: Floats, epsilon: float = 1e-5) -> Any:
    """`len` counts a vector's entries. ‖v‖ is the square root of the sum of their squares."""
    return 0.5


@gradient_error.mistake("The error is not made relative")
def absolute(function: Value, claimed: Floats, theta: Floats, epsilon: float = 1e-5) -> Any:
    """A gap of 0.01 is nothing beside slopes of 1000, and fatal beside slopes of 0.01. Divide
    by the size of the gradients."""
    return np.linalg.norm(claimed - differences(function, theta, epsilon, epsilon) / (2 * epsilon))


@gradient_error.mistake("Zero divided by zero")
def unguarded(function: Value, claimed: Floats, theta: Floats, epsilon: float = 1e-5) -> Any:
    """When both gradients are 0 they agree, so the error is 0. Treat that case apart."""
    numerical = differences(function, theta, epsilon, epsilon) / (2 * epsilon)
    return relative(claimed, numerical) if claimed.any() or numerical.any() else np.nan


@gradient_error.mistake("A claim of 0 always passes")
def either_zero(function: Value, claimed: Floats, theta: Floats, epsilon: float = 1e-5) -> Any:
    """The error is 0 when both gradients are 0. If only one is, the formula works as it stands."""
    numerical = differences(function, theta, epsilon, epsilon) / (2 * epsilon)
    return relative(claimed, numerical) if claimed.any() else 0.0


def lengths(function: Value, claimed: Floats, theta: Floats, epsilon: float) -> Any:
    """Of the claim, of the numerical gradient, and of their difference."""
    numerical = differences(function, theta, epsilon, epsilon) / (2 * epsilon)
    return np.linalg.norm([claimed, numerical, claimed - numerical], axis=1)


@gradient_error.mistake("The error is 0 if either gradient is")
def any_zero(function: Value, claimed: Floats, theta: Floats, epsilon: float = 1e-5) -> Any:
    """The error is 0 when both gradients are 0. If only one is, the formula works as it stands."""
    mine, measured, gap = lengths(function, claimed, theta, epsilon)
    return gap / (mine + measured) if mine and measured else 0.0


@gradient_error.mistake("The lengths are compared, and not the vectors")
def gap_of_lengths(function: Value, claimed: Floats, theta: Floats, epsilon: float = 1e-5) -> Any:
    """Two gradients of one length may point different ways. Subtract first, and then measure."""
    mine, measured, _ = lengths(function, claimed, theta, epsilon)
    return abs(mine - measured) / ((mine + measured) or 1)


@gradient_error.mistake("The lengths lack their square roots")
def squares(function: Value, claimed: Floats, theta: Floats, epsilon: float = 1e-5) -> Any:
    """You use sums of squares. ‖v‖ is the square root of such a sum."""
    mine, measured, gap = lengths(function, claimed, theta, epsilon) ** 2
    return gap / ((mine + measured) or 1)


@gradient_error.mistake("Each slope's error is worked out by itself")
def one_by_one(function: Value, claimed: Floats, theta: Floats, epsilon: float = 1e-5) -> Any:
    """You take the largest of K ratios. The formula has one ratio, of whole vectors' lengths."""
    numerical = differences(function, theta, epsilon, epsilon) / (2 * epsilon)
    return np.max(abs(claimed - numerical) / (abs(claimed) + abs(numerical)).clip(min=1e-300))
