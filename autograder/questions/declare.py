"""The words in which an exercise and its known mistakes are declared."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from autograder import content
from autograder.questions.portable import portable
from autograder.questions.routes import Route
from coursekit.calling import BUILT
from coursekit.checks.capstone import Ladder, Passage
from coursekit.checks.suite import Link

Function = Callable[..., Any]
Draw = Callable[[np.random.Generator], "Case"]
Answer = TypeVar("Answer", bound=Function)


def link(label: str, book_url: str) -> Link | None:
    """Where a hint points, if anywhere."""
    if not label:
        return None
    number, title, address = content.section(label)
    return Link(number, book_url and f"{book_url.rstrip('/')}/{address}", title)


class Case:
    """The arguments of one call.

    `note` tells the student what is special about it. `expect` replaces the reference's answer,
    for instance with a threshold. `truth` is passed to the exercise's measure, and never to the
    student's code.
    """

    def __init__(
        self, *args: Any, note: str = "", expect: Any = None, truth: Any = None, **kwargs: Any
    ) -> None:
        self.args, self.kwargs = args, kwargs
        self.note, self.expect, self.truth = note, expect, truth


def built(maker: Function, *args: Any) -> dict[str, Any]:
    """An argument that is not plain data: `maker(*args)`, called afresh on the student's side.

    A failed check shows the first line of the maker's docstring, and these arguments.
    """
    return {BUILT: portable(maker), "args": list(args)}


@dataclass(frozen=True, eq=False)
class Mistake:
    """A wrong answer that students really give, and what to tell them."""

    title: str
    hint: str
    section: str
    function: Function
    looks_like: Any = None
    shared: bool = False

    @classmethod
    def of(cls, function: Function, title: str, section: str, **more: Any) -> "Mistake":
        hint = " ".join((inspect.getdoc(function) or "").split())
        if not hint:
            raise ValueError(f"The mistake {title!r} needs a docstring: it is the hint.")
        link(section, "")
        return cls(title, hint, section, function, **more)


_mistakes_in: dict[Function, list[Mistake]] = {}


def mistake_in(part: Function, title: str, section: str = "") -> Callable[[Answer], Answer]:
    """Decorate a wrong version of `part`. Every exercise whose route calls `part` gets it."""

    def add(function: Answer) -> Answer:
        _mistakes_in.setdefault(part, []).append(Mistake.of(function, title, section, shared=True))
        return function

    return add


@dataclass(eq=False)
class Exercise:
    """A function for the student to write. docs/exercise-reference.md explains each field."""

    name: str
    cases: Callable[[np.random.Generator], Iterable[Case]]
    reference: Function
    section: str = ""
    uses: Sequence["Exercise"] = ()
    forbidden: Sequence[str] | Mapping[str, str] = ()
    rtol: float = 1e-4
    atol: float = 1e-5
    any_order: bool = False
    may_change_arguments: bool = False
    probe: Function | None = None
    measure: Function | None = None
    cpu_seconds: float = 0
    needs_torch: bool = False
    mistakes: list[Mistake] = field(default_factory=list)
    way: Route | None = None
    any_input: Draw | None = None

    def __post_init__(self) -> None:
        link(self.section, "")  # An unknown section fails now, and not in front of a student.

    def mistake(
        self, title: str, section: str | None = None, looks_like: Any = None
    ) -> Callable[[Answer], Answer]:
        """Decorate a wrong answer, whose docstring is the hint."""

        def add(function: Answer) -> Answer:
            where = section or self.section
            self.mistakes.append(Mistake.of(function, title, where, looks_like=looks_like))
            return function

        return add

    def route(self, **steps: str) -> Callable[[Answer], Answer]:
        """Decorate a right answer. `steps` puts some of its variables into words, in order."""

        def add(function: Answer) -> Answer:
            self.way = Route(function, steps)
            return function

        return add

    def inputs(self, draw: Draw) -> Draw:
        """Decorate a function that draws one case from all that the exercise allows."""
        self.any_input = draw
        return draw

    def shared_mistakes(self) -> list[Mistake]:
        """The route, with each mistake in each of its parts. Some may do no harm here."""
        way = self.way
        return [
            replace(
                each,
                function=way.swapping(part, each.function),
                section=each.section or self.section,
            )
            for part in (way.parts() if way else ())
            for each in _mistakes_in.get(part, ())
            if way
        ]

    @property
    def foundations(self) -> dict[str, "Exercise"]:
        """Every exercise that this one builds on, directly or not, the most basic first."""
        found: dict[str, Exercise] = {}
        for used in self.uses:
            found |= used.foundations | {used.name: used}
        found.pop(self.name, None)
        return found


@dataclass(eq=False, kw_only=True)
class ScoredExercise(Exercise):
    """A function that trains a language model, which is scored by its perplexity.

    Each of its mistakes `looks_like` a symptom that coursekit.checks.capstone can see.
    """

    cpu_seconds: float = math.inf  # its budget is the course's setting
    held_out: Callable[[], Sequence[Sequence[str]]]  # tokenised sentences that students lack
    ladder: Callable[[Sequence[Passage]], Ladder]  # the thresholds on these passages


def exercise(
    reference: Function, section: str = "", **options: Any
) -> Callable[[Callable[[np.random.Generator], Iterable[Case]]], Exercise]:
    """Decorate a generator of cases, which has the name of the student's function."""
    return lambda cases: Exercise(cases.__name__, cases, reference, section, **options)
