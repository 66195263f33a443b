"""Turns the search's small edits on a right answer, to find wrong answers that the cases pass."""

import ast
import linecache
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import ndiff
from functools import cached_property
from itertools import chain, count, islice
from typing import Any

import numpy as np

from autograder.master import Master
from autograder.questions.declare import Exercise, ScoredExercise
from autograder.questions.recording import VISIBLE, cases_of, suite_of, trial_of
from autograder.questions.registry import find_own
from autograder.wording import counted
from coursekit.calling import run_probe
from coursekit.checks.diagnosis.edits import Surroundings, edits_of
from coursekit.checks.diagnosis.replica import Replica, clock, undisturbed
from coursekit.checks.diagnosis.source import NoSource
from coursekit.checks.diagnosis.tryout import TimeIsUp, Tryout
from coursekit.checks.show import brief
from coursekit.checks.suite import Suite
from coursekit.reading.cells import MasterCell
from coursekit.reading.kernel import FUTURE, compile_statement
from coursekit.reading.statements import parse

INPUTS = 1000
SECONDS = 20  # for each exercise, at release
MAX_LISTED = 5
RAREST = 3  # The edits that cost more put in a term that nobody would write.


class CannotCopy(Exception):
    """The answer needs more than a replica allows, such as a file or a large array."""


@dataclass(frozen=True)
class Survivor:
    """An edited answer that passes some cases, though it is wrong on `arguments`."""

    edited: str
    passes: str
    arguments: str

    def __str__(self) -> str:
        return f"`{self.edited}` passes the {self.passes} cases, but is wrong on {self.arguments}"


class Audit:
    """Of one exercise, whose right answer is in `namespace`. `tried` counts the edits so far."""

    def __init__(
        self,
        exercise: Exercise,
        namespace: dict[str, Any],
        seeds: Sequence[int],
        inputs: int = INPUTS,
    ) -> None:
        self.exercise, self.inputs, self.tried = exercise, inputs, 0
        earlier = [name for name in exercise.foundations if name in namespace]
        self.replica = Replica(exercise.name, namespace, earlier, lent=earlier)
        self.suites = {"visible": suite_of(exercise, VISIBLE)}
        self.suites |= {f"hidden (seed {seed})": suite_of(exercise, seed) for seed in seeds}

    def survivors(self, every: int = 1, deadline: float = float("inf")) -> Iterator[Survivor]:
        """Raises TimeIsUp at the deadline. With `every`, only so many edits are tried."""
        with undisturbed():
            tryouts = {name: Tryout(self.replica, s, deadline) for name, s in self.suites.items()}
            visible = tryouts["visible"]
            if any(each.failed for each in tryouts.values()):
                raise CannotCopy(self.exercise.name)
            edits = edits_of(Surroundings(self.replica, visible.watch))
            seen = set[str]()
            for edit in [each for each in edits if each.cost <= RAREST][::every]:
                self.tried += 1
                tree = self.replica.edited(edit.changes)
                edited = visible.loaded(tree)
                passed = (name for name, each in tryouts.items() if self._passes(each, edited))
                if not (name := next(passed, None)) or (text := ast.unparse(tree)) in seen:
                    continue
                seen.add(text)
                if wrong := self._wrong_on(edited, visible):
                    yield Survivor(self._difference(tree), name, wrong)

    def _passes(self, tryout: Tryout, edited: dict[str, Any]) -> bool:
        """The last call is the grader's own, which also watches for what is forbidden."""
        first, *rest = tryout.passed
        if not tryout.suite.accepts(first, tryout.first_reply(edited, first)):
            return False
        request = tryout.suite.trials[first].request
        return tryout.passes(edited, rest) and run_probe(edited, request)["status"] == "ok"

    def _wrong_on(self, edited: dict[str, Any], tryout: Tryout) -> str:
        for at, trial in enumerate(self._wide.trials):
            reply = tryout.reply(edited, trial)
            if not self._wide.accepts(at, reply):
                return ", ".join(
                    map(brief, [*trial.request["args"], *trial.request["kwargs"].items()])
                )
        return ""

    @cached_property
    def _wide(self) -> Suite:
        """The exercise's own `inputs`, or else its cases under other seeds."""
        exercise, rng = self.exercise, np.random.default_rng(0)
        if draw := exercise.any_input:
            exercise = replace(exercise, cases=lambda rng: [draw(rng)])
        cases = chain.from_iterable(cases_of(exercise, rng) for _ in count())
        suite = self.suites["visible"]
        trials = [trial_of(exercise, suite, case) for case in islice(cases, self.inputs)]
        return replace(suite, trials=trials)

    def _difference(self, tree: ast.Module) -> str:
        before, after = (ast.unparse(each).splitlines() for each in (self.replica.tree, tree))
        changes = [line for line in ndiff(before, after) if line[0] in "+-"]
        added = [line[1:].strip() for line in changes if line[0] == "+"]
        text = "; ".join(added) or f"without {changes[0][1:].strip()}" if changes else ""
        return text.replace("_np.", "np.")


def weaknesses(master: Master, own: Mapping[str, str], seed: int) -> Iterator[str]:
    """What to tell an instructor of the cases of their own exercises in this master."""
    found = (find_own(cell.exercise, own) for cell in master.cells if cell.exercise)
    for exercise in (each for each in found if each and not isinstance(each, ScoredExercise)):
        survivors: list[Survivor] = []
        ending = ""
        try:
            audit = Audit(exercise, answers_of(master.cells), [seed])
            for survivor in audit.survivors(deadline=clock() + SECONDS):
                survivors.append(survivor)
        except TimeIsUp:
            ending = f"{exercise.name} is slow, so only {audit.tried} edits of it were tried."
        except (NoSource, CannotCopy):
            ending = f"The cases of {exercise.name} were not tried on edits of the master's answer."
        if survivors:
            yield (
                f"The cases of {exercise.name} accept {counted(len(survivors), 'wrong edit')} of "
                "the master's answer. Add cases that these fail:"
            )
            yield from (f"  {each}" for each in survivors[:MAX_LISTED])
        yield from filter(None, [ending])


def answers_of(cells: Sequence[MasterCell]) -> dict[str, Any]:
    """A master's functions, imports and constants. Nothing else of it is run."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for cell in (each for each in cells if each.role == "given" or each.is_coded):
        label = f"<master {hash(cell.source)}>"
        linecache.cache[label] = (len(cell.source), None, cell.source.splitlines(True), label)
        for statement in parse(cell.source).statements:
            with suppress(Exception):  # It needs what was not run, and so may the answer.
                if statement.is_light:
                    eval(
                        compile_statement(statement.text, label, statement.line, FUTURE), namespace
                    )
    return namespace
