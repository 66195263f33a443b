"""A student's program in a worker, which is started again whenever their code brings it down."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Protocol

from coursekit.calling import Message, Request, StandIns, stopped
from coursekit.reading.program import Program, Step
from coursekit.reading.statements import Statement

# Once a notebook's own statements have taken this many times the limit on one, or have stopped
# this many workers, only its definitions and imports still run.
ALL_CELLS = 6
MAX_RESTARTS = 10


class Stopped(Exception):
    """The worker is gone. The message completes the sentence "It ..."."""


class Worker(Protocol):
    """A process whose Kernel has begun: in the sandbox, or on the student's own machine."""

    alive: bool

    @property
    def seconds(self) -> float:
        """The time that the student's code has used."""

    def ask(self, order: str, arguments: Message, seconds: float) -> Message:
        """The Kernel's reply, as plain data that nobody trusts. Raises Stopped."""

    def close(self) -> None: ...


def within_limits(worker: Worker, reply: Message) -> Message:
    """End a worker that says it has hit a limit."""
    if "stopped" in reply:
        worker.close()
        raise Stopped(f"ran out of {'memory' if str(reply['stopped']) == 'memory' else 'time'}")
    return reply


@dataclass
class _Life:
    """What has happened in one worker."""

    worker: Worker
    undone: bool
    place: int = 0
    seconds: float = 0.0
    shown: set[str] = field(default_factory=set)  # the cells whose text it has
    too_early: list[Step] = field(default_factory=list)
    tested: set[str] = field(default_factory=set)  # the keys of the tests' statements that ran
    has_seen_tests: bool = False  # so that whatever it says could quote a hidden one


class Rerun:
    def __init__(self, program: Program, new_worker: Callable[[], Worker], seconds: float) -> None:
        self.program, self.seconds = program, seconds
        self._new_worker = new_worker
        self._place, self._undone = program.end, False
        self._life: _Life | None = None
        self._left_out: set[Step] = set()
        self._wasted: list[float] = []  # the seconds of each worker that a statement stopped
        self._faults: dict[Step, str] = {}
        self._unexplained: set[Step] = set()
        self.restored: set[str] = set()
        self.longest: dict[str, float] = {}  # seconds: of a probe by its name, and of all else

    def forget(self) -> None:
        """End the worker. The next question gets a new one, which knows nothing of the last."""
        if self._life:
            self._life.worker.close()

    def go_to(self, place: int, undone: bool = False) -> None:
        """If `undone`, the names that scratch work took over are given back there."""
        self._place, self._undone = place, undone
        if self._life and (self._life.place > place or self._life.undone != undone):
            self.forget()

    def faults(self, in_full: bool = False) -> list[tuple[int, str]]:
        """The statements that raised or were left out, by their position in the master.

        One that raised after a test had run has no message, unless the cells run again.
        """
        if in_full and self._unexplained:
            self.forget()
            self.go_to(self.program.end)
            self._caught_up()
        found = [*self.program.faults, *((step.after, text) for step, text in self._faults.items())]
        return sorted(found, key=lambda fault: fault[0])

    def worker(self) -> Worker:
        """A live worker for a test to question, in which the cells above this place have run."""
        life = self._caught_up()
        life.has_seen_tests = True
        return life.worker

    @contextmanager
    def timing(self, name: str = "") -> Iterator[Worker]:
        worker = self.worker()
        before = worker.seconds
        yield worker
        self.took(worker.seconds - before, name)

    def took(self, seconds: float, name: str = "") -> None:
        self.longest[name] = max(self.longest.get(name, 0), seconds)

    def probe(self, request: Request, stand_ins: StandIns, cpu_seconds: float) -> Message:
        return next(self.probe_each([request], stand_ins, cpu_seconds))

    def probe_each(
        self, requests: list[Request], stand_ins: StandIns, cpu_seconds: float
    ) -> Iterator[Message]:
        """The replies in turn. Quick ones come several to a message, which saves much time."""
        while requests:
            question = {"requests": requests, "stand_ins": stand_ins, "seconds": cpu_seconds}
            try:
                with self.timing(requests[0]["name"]) as worker:
                    replies = worker.ask("probe", question, cpu_seconds).get("replies")
            except Stopped as reason:
                replies = [stopped(str(reason))]
            replies = replies if type(replies) is list and replies else [{}]
            for reply in replies[: len(requests)]:
                reply = reply if type(reply) is dict else {}
                said = str(reply.get("status")), str(reply.get("message"))
                if said[0] == "stopped" or "MemoryError" in said[1]:
                    self.forget()  # what it left behind could starve the next exercise
                yield reply
            requests = requests[len(replies) :]

    def run_test(self, statement: Statement, starts_cell: bool, only_once: bool = False) -> Message:
        """Run one of a test's statements beside the student's code. Raises Stopped."""
        tested = self._caught_up().tested
        if only_once and statement.key in tested:
            return {}
        tested.add(statement.key)
        order = self._order(statement, "test", "" if starts_cell else None, [])
        with self.timing() as worker:
            return within_limits(worker, worker.ask("run", order, self.seconds))

    def _caught_up(self) -> _Life:
        while not (self._life and self._life.worker.alive and self._life.place == self._place):
            with suppress(Stopped):
                if not self._life or not self._life.worker.alive:
                    self._life = _Life(self._new_worker(), self._undone)
                self._advance(self._life)
        return self._life

    def _advance(self, life: _Life) -> None:
        """Run the cells. A statement that stops the worker is left out of the next attempt."""
        undoing = self.program.undoing if life.undone else []
        self.restored.update(*(step.supplies for step in undoing))
        ahead = self.program.steps[life.place : self._place] + undoing
        steps = [step for step in ahead if step not in self._left_out]
        for step in steps:
            spent, restarts = sum(self._wasted) + life.seconds, len(self._wasted)
            overdrawn = spent > ALL_CELLS * self.seconds or restarts >= MAX_RESTARTS
            if overdrawn and (not step.statement.is_light or restarts >= 2 * MAX_RESTARTS):
                self._leave_out(step, "was left out: the cells above had used up their time")
            elif (error := self._run(life, step)) in ("", "NameError"):
                binds = step.statement.binds
                life.too_early = [s for s in life.too_early if not s.statement.binds & binds]
                life.too_early += [step] if error and binds else []

        # Code that was moved above what it needs gets its turn now, unless it was superseded.
        for _ in range(MAX_RESTARTS):
            waiting = [step for step in life.too_early if self._run(life, step) == "NameError"]
            if len(waiting) == len(life.too_early):
                break
            life.too_early = waiting
        if steps:
            reply = self._ask(life, steps[-1], "mend", {})
            names = reply["names"] if type(reply.get("names")) is list else []
            self.restored |= self.program.protected.intersection(map(str, names))
        life.place = self._place

    def _run(self, life: _Life, step: Step) -> str:
        """The name of the exception that the statement raised, if any."""
        cell = None if step.label in life.shown else step.cell
        life.shown.add(step.label)
        only = [] if step.is_own else sorted(step.supplies)
        reply = self._ask(life, step, "run", self._order(step.statement, step.label, cell, only))
        kind, message, line = (str(reply.get(key))[:300] for key in ("error", "message", "line"))
        if "error" not in reply or kind == "NotImplementedError":  # that is only a stub
            self._faults.pop(step, None)
        elif not life.has_seen_tests:
            fault = f"{step.label.capitalize()}, line {line}: {kind}: {message}"
            self._faults[step] = fault.rstrip(": ")
            self._unexplained.discard(step)
        elif step not in self._faults:
            known = kind if hasattr(builtins, kind) else "an exception"
            self._faults[step] = f"{step.label.capitalize()}, line {step.statement.line}: {known}"
            self._unexplained.add(step)
        return kind if "error" in reply else ""

    def _order(self, each: Statement, label: str, cell: str | None, only: list[str]) -> Message:
        order = {"label": f"<{label}>", "cell": cell, "only": only, "seconds": self.seconds}
        return order | {"text": each.text, "line": each.line}

    def _ask(self, life: _Life, step: Step, order: str, arguments: Message) -> Message:
        """Ask, and blame `step` if the worker stops."""
        before = life.worker.seconds
        try:
            return within_limits(life.worker, life.worker.ask(order, arguments, self.seconds))
        except Stopped as reason:
            self._wasted.append(life.worker.seconds - before)
            self._leave_out(step, f"{reason}, and was left out")
            raise
        finally:
            life.seconds += life.worker.seconds - before
            self.took(max(life.worker.seconds - before, life.seconds / ALL_CELLS))

    def _leave_out(self, step: Step, why: str) -> None:
        self._left_out.add(step)
        self._faults[step] = f"{step.label.capitalize()}, line {step.statement.line}, {why}"
