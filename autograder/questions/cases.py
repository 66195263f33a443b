"""An exercise's hidden cases, judged so that one mistake costs points once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from autograder.questions.declare import Exercise, link
from autograder.questions.recording import VISIBLE, mistakes_of, suite_of
from autograder.questions.settings import Settings
from coursekit.calling import Student, plainly
from coursekit.checks.cases import LOCATABLE, Cases
from coursekit.checks.mistakes import KnownMistake
from coursekit.checks.question import Outcome
from coursekit.checks.suite import Reply

DIAGNOSIS = ("mistake", "hint", "link", "section", "slip", "slip_lines", "detail")


@dataclass(frozen=True, kw_only=True)
class HiddenCases(Cases):
    exercise: Exercise
    seed: int | None
    settings: Settings

    @classmethod
    def of(cls, exercise: Exercise, seed: int | None, settings: Settings) -> Self:
        seconds = max(settings.cpu_seconds, exercise.cpu_seconds)
        suite, section = suite_of(exercise, seed), link(exercise.section, settings.book_url)
        return cls(suite, section, seconds, exercise=exercise, seed=seed, settings=settings)

    def known_mistakes(self) -> Sequence[KnownMistake]:
        return mistakes_of(self.exercise, self.seed, self.settings.book_url)  # only when needed

    def judge(self, student: Student) -> Outcome:
        replies, followed = self.best_attempt(student)
        outcome = self.outcome(replies)
        if outcome.failure in ("wrong", "changed", "error"):
            return replace(outcome, behaviour=_behaviour(replies))
        if followed and not outcome.failure:
            summary = "Right, once the earlier functions that it calls are."
            return replace(outcome, summary=summary, follow_through=True)
        return outcome

    def explain(self, student: Student, outcome: Outcome) -> Outcome:
        """What the student's own check says, once any earlier function that fails is lent."""
        if outcome.failure not in (*LOCATABLE, "forbidden"):
            return outcome
        visible, used = visible_cases(self.exercise, self.settings), self.exercise.foundations
        lent: dict[str, Any] = {}
        if outcome.failure == "stopped":  # Only a replica is run, which cannot keep us waiting.
            seen = visible.diagnosed(outcome, [], student)
            return replace(seen, summary=f"{outcome.summary} {seen.slip}.".removesuffix(" ."))
        seen = visible.outcome(replies := visible.attempt(student))
        if used and not (seen.mistake and seen.mistake == outcome.mistake):
            # A known mistake shows with all of them lent, which saves finding out which fail.
            lacking = [n for n in used if outcome.mistake or self._fails(used[n], student)]
            if lent := {name: plainly(used[name].reference) for name in lacking}:
                seen = visible.outcome(replies := visible.attempt(student, lent))
        if not seen.failure:
            return outcome
        seen = visible.diagnosed(seen, replies, student, lent)
        outcome = replace(outcome, **{field: getattr(seen, field) for field in DIAGNOSIS})
        return replace(outcome, summary=f"{seen.slip}.") if seen.slip else outcome

    def best_attempt(self, student: Student) -> tuple[list[Reply], bool]:
        """The replies that count, and whether the reference's earlier functions stood in."""
        replies, used = self.attempt(student), self.exercise.foundations
        if not used or not self.suite.failure(replies):
            return replies, False
        replies = self.attempt(student, {name: plainly(used[name].reference) for name in used})
        if len(used) > 1 and all(reply.status == "error" for reply in replies):
            # The answer may count on a list from an earlier function of the student's that is
            # right, where the reference gives an array. So lend only what the student lacks.
            lacking = [name for name in used if self._fails(used[name], student)]
            if 0 < len(lacking) < len(used):
                again = self.attempt(student, {n: plainly(used[n].reference) for n in lacking})
                replies = replies if self.suite.failure(again) else again
        return replies, True

    def _fails(self, exercise: Exercise, student: Student) -> bool:
        visible = self.of(exercise, VISIBLE, self.settings)
        return bool(visible.suite.failure(visible.best_attempt(student)[0]))


@lru_cache(maxsize=256)
def visible_cases(exercise: Exercise, settings: Settings) -> Cases:
    full = HiddenCases.of(exercise, VISIBLE, settings)
    used = [HiddenCases.of(each, VISIBLE, settings) for each in exercise.foundations.values()]
    return Cases(full.suite, full.link, full.cpu_seconds, full.known_mistakes(), used)


def _behaviour(replies: Sequence[Reply]) -> str:
    """Empty for code that never answers, since unrelated slips raise the same exception."""
    if all(reply.status != "ok" for reply in replies):
        return ""
    seen = [(reply.status, _canonical(reply.measured), list(reply.changed)) for reply in replies]
    return hashlib.sha256(repr(seen).encode()).hexdigest()[:16]


def _canonical(value: Any) -> Any:
    """The same for a list as for an array, and for numbers that differ only by rounding."""
    if isinstance(value, np.ndarray):
        return _canonical(value.tolist())
    if isinstance(value, dict | set):
        return sorted(
            repr(_canonical(x)) for x in (value.items() if type(value) is dict else value)
        )
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    is_number = isinstance(value, int | float) and abs(value) < 1e300
    return f"{round(value, 8) + 0.0:.6g}" if is_number else repr(value)
