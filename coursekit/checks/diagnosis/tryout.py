"""Runs versions of a replica on the cases, within a budget of time."""

import ast
import traceback
from collections.abc import Iterable
from typing import Any

from coursekit.calling import plain_call
from coursekit.checks.diagnosis.leash import TooMuch
from coursekit.checks.diagnosis.replica import LABEL, Replica, clock
from coursekit.checks.diagnosis.watching import Watch
from coursekit.checks.suite import Reply, Suite, Trial

# The turns of its loops that an answer may take in one case, and an edit of it in the smallest.
TURNS = 10_000
FEW_TURNS = 400


class TimeIsUp(Exception):
    pass


class Tryout:
    """`replies` and `watch` are those of the answer as it stands. `failed` is smallest first."""

    def __init__(self, replica: Replica, suite: Suite, deadline: float = float("inf")) -> None:
        self.replica, self.suite, self.deadline = replica, suite, deadline
        self.watch, self.replies, self._turns = Watch(replica.tree), [], []
        namespace = self.loaded(self.watch.tree, **self.watch.names)
        for trial in suite.trials:
            self.watch.begin()
            self.replies.append(self.reply(namespace, trial))
            self._turns.append(TURNS - replica.leash.turns if replica.leash.turns >= 0 else 0)
        by_size = sorted(range(len(suite.trials)), key=lambda at: suite.trials[at].size)
        self.passed = [at for at in by_size if suite.accepts(at, self.replies[at])]
        self.failed = [at for at in by_size if at not in self.passed]

    @property
    def raised_at(self) -> tuple[str, int] | None:
        """The line of the answer that raises in the smallest case that fails, if one does."""
        name, _, line = self.replies[self.failed[0]].where.partition(" ")
        own = self.replica.own.get(name)
        return (name, int(line)) if own and int(line) >= own.tree.lineno else None

    def first_not_finite(self) -> ast.AST | None:
        """Where nan or inf is made, if that happens in just the cases that fail."""
        origins = [self.watch.origins[at] for at in self.failed]
        spared = all(self.watch.origins[at] is None for at in self.passed)
        return origins[0] if all(origins) and self.passed and spared else None

    def loaded(self, tree: ast.Module, **extra: Any) -> dict[str, Any]:
        """The globals of this version, which are empty if it cannot even be defined."""
        if clock() > self.deadline:
            raise TimeIsUp
        try:
            return self.replica.namespace(tree, **extra)
        except (Exception, TooMuch):
            return {}

    def reply(self, namespace: dict[str, Any], trial: Trial, turns: int = TURNS) -> Reply:
        if clock() > self.deadline:
            raise TimeIsUp
        self.replica.leash.turns = turns
        try:
            return self.suite.measured(plain_call(namespace, trial.request), trial)
        except (Exception, SystemExit) as error:
            frames = traceback.walk_tb(error.__traceback__)
            own = [(frame.f_code, at) for frame, at in frames if frame.f_code.co_filename == LABEL]
            where = f"{own[-1][0].co_qualname.partition('.')[0]} {own[-1][1]}" if own else ""
            return Reply("error", where=where)
        except TooMuch:
            return Reply("stopped")

    def first_reply(self, namespace: dict[str, Any], at: int) -> Reply:
        """Most edits get no further than this, and some of them never end."""
        return self.reply(namespace, self.suite.trials[at], FEW_TURNS + 4 * self._turns[at])

    def passes(self, namespace: dict[str, Any], positions: Iterable[int]) -> bool:
        trials = self.suite.trials
        return all(self.suite.accepts(at, self.reply(namespace, trials[at])) for at in positions)
