"""An exercise's cases with their right answers, and how an attempt at them is judged.

Visible checks and hidden grading both come through here. Only their cases differ.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from coursekit.calling import BUILT, Message, Request, load_code
from coursekit.checks.compare import MEASUREMENT, Comparer

# After one of these, more cases would show nothing new, and might take long.
FINAL = ("missing", "not started", "forbidden", "stopped")


@dataclass(frozen=True)
class Trial:
    """One case, ready to send. `truth` goes to the measure, never to the student's code.

    `steps` has the values of some quantities on the way to the answer, in order, by name.
    """

    request: Request
    expected: Any
    note: str = ""
    truth: Any = None
    steps: Mapping[str, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """How many numbers and words a reader has to take in."""
        return _count([self.request["args"], self.request["kwargs"]])


def _count(value: Any) -> int:
    if isinstance(value, dict):
        return _count(value["args"] if BUILT in value else list(value.items()))
    if isinstance(value, list | tuple | set):
        return sum(map(_count, value))
    return int(getattr(value, "size", 1))


@dataclass(frozen=True)
class Reply:
    """What came of one trial. `value` is what came back, and `measured` what is compared."""

    status: str
    message: str = ""
    value: Any = None
    measured: Any = None
    changed: Sequence[int | str] = ()
    printed: str = ""
    where: str = ""  # the line that was running when it was stopped


@dataclass(frozen=True)
class Link:
    """A section of the book. It has no address unless the instructor gave the book one."""

    number: str
    url: str
    title: str = ""

    def __str__(self) -> str:
        return f"Section {self.number}" + f", {self.title}" * bool(self.title)


@dataclass(frozen=True)
class Suite:
    name: str
    parameters: Sequence[str]
    trials: Sequence[Trial]
    comparer: Comparer = field(default_factory=Comparer)
    measure: dict[str, str] | None = None
    may_change_arguments: bool = False

    @classmethod
    def read(cls, fields: Mapping[str, Any]) -> Self:
        """From the plain data that a suite becomes."""
        trials = [Trial(**trial) for trial in fields["trials"]]
        return cls(**{**fields, "trials": trials, "comparer": Comparer(**fields["comparer"])})

    @property
    def forbidden(self) -> Any:
        return self.trials[0].request.get("forbidden")

    def attempt(self, ask: Callable[[Request], Message]) -> list[Reply]:
        """The reply of each trial in turn, until it is plain that there is no use going on."""
        replies = []
        for trial in self.trials:
            replies.append(self.measured(ask(trial.request), trial))
            if replies[-1].status in FINAL:
                break
        return replies

    def measured(self, message: Any, trial: Trial) -> Reply:
        reply = read_reply(message)
        if reply.status != "ok":
            return reply
        measured = reply.value
        if self.measure and measured is not None:
            truth = [] if trial.truth is None else [trial.truth]
            try:
                measured = load_code(self.measure)(reply.value, *truth)
            except Exception:  # The measure was written for answers of the right form.
                fault = "Your answer does not have the form that the docstring describes."
                return Reply("misshapen", fault, reply.value, printed=reply.printed)
        changed = () if self.may_change_arguments else reply.changed
        return Reply("ok", "", reply.value, measured, changed, reply.printed)

    def accepts(self, at: int, reply: Reply) -> bool:
        """Whether this is a right reply to the trial in this position."""
        is_sound = reply.status == "ok" and not reply.changed
        return is_sound and self.comparer.agrees(reply.measured, self.trials[at].expected)

    def fault(self, at: int, reply: Reply) -> str | None:
        """What is wrong with the reply, in words."""
        if reply.status != "ok":
            return reply.message or reply.status
        is_indirect = self.measure or self.trials[at].request.get("probe")
        subject = MEASUREMENT if is_indirect else "your answer"
        if difference := self.comparer.difference(
            reply.measured, self.trials[at].expected, subject
        ):
            return difference
        if reply.changed:
            name = self.parameter(reply.changed[0])
            return f"The result is right, but your code changed the caller's `{name}` in place."
        return None

    def failure(self, replies: Sequence[Reply]) -> str:
        """The kind of failure, as a key of SUMMARIES. Empty if every trial passed."""
        if replies[-1].status in FINAL:
            return replies[-1].status
        for at, reply in enumerate(replies):
            if reply.status == "error":
                return "error"
            if not self.accepts(at, replace(reply, changed=()) if reply.changed else reply):
                return "wrong"
            if reply.changed:
                return "changed"
        return ""

    def parameter(self, place: int | str) -> str:
        """The name of the argument in this place."""
        if isinstance(place, int) and 0 <= place < len(self.parameters):
            return self.parameters[place]
        return str(place)


def read_reply(message: Any) -> Reply:
    """The reply in a message, which a student's code may have tampered with."""
    if isinstance(message, dict) and isinstance(message.get("status"), str):
        printed, where = (str(message.get(key, "")) for key in ("printed", "where"))
        match message:
            case {"status": "ok", "value": value, "changed": list(changed)}:
                if all(isinstance(place, int | str) for place in changed):
                    return Reply("ok", "", value, value, changed, printed)
            case {"status": status, "message": str(text)} if status in (*FINAL, "error"):
                return Reply(status, text, printed=printed, where=where)
    return Reply("stopped", "sent a reply that cannot be read")
