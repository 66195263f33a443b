"""A graded question, and how a notebook is held to its questions.

The last cell and the grader both come through `examine`. Only their cases and workers differ.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self

from coursekit.checks.mistakes import KnownMistake
from coursekit.checks.suite import Link
from coursekit.reading.assemble import released
from coursekit.reading.cells import MasterCell
from coursekit.reading.program import Program
from coursekit.reading.rerun import Rerun

# Fixed words for each kind of failure: whatever a student's code says could quote a hidden case.
SUMMARIES = {
    "": "Right.",
    "wrong": "It gives a wrong answer.",
    "changed": "It gives the right answer, but changes an argument in place.",
    "no distribution": "Its model returns something that is not a distribution over the words.",
    "error": "It raises an exception.",
    "missing": "It is not defined: its cell is missing, or does not run.",
    "not started": "Not started.",
    "forbidden": "It calls a library function that the exercise rules out.",
    "stopped": "It ran out of time or memory, or crashed.",
}

State = Literal["passed", "partial", "failed", "not_started"]
Try = tuple[int, bool]  # a place, and whether scratch work is undone there


@dataclass(frozen=True)
class Outcome:
    """What came of one question. All but `note` may be shown to the student."""

    grade_id: str
    name: str  # the exercise's name, or the grade id of an ordinary test cell
    max_points: float
    points: float = 0.0
    state: State = "failed"
    summary: str = ""  # one sentence that holds nothing of a hidden case
    detail: str = ""  # values, prints and tracebacks, from visible cases only
    mistake: str = ""  # the known mistake's name, its hint, and its section's address and name
    hint: str = ""
    link: str = ""
    section: str = ""
    slip: str = ""  # where no mistake is known: which lines to look at. `detail` quotes them
    slip_lines: tuple[int, ...] = ()  # as the student's cell numbers them
    failure: str = ""  # a key of SUMMARIES
    behaviour: str = ""  # the same for two wrong answers that return the same in every case
    follow_through: bool = False  # right, once given right versions of the functions it uses
    waits_for: str = ""  # an earlier function that it calls, and that fails the student's check
    perplexity: float | None = None  # a scored model's
    note: str = ""  # for the instructor alone: it may quote a hidden test

    @classmethod
    def of(cls, name: str, failure: str = "", share: float | None = None) -> Self:
        """Out of one point, of which `share` is earned: by default all, or none after a failure."""
        share = float(not failure) if share is None else share
        state: State = "passed" if share == 1 else "partial" if share else "failed"
        state = "not_started" if failure == "not started" else state
        return cls("", name, 1.0, share, state, SUMMARIES[failure], failure=failure)

    @property
    def share(self) -> float:
        return self.points / self.max_points if self.max_points else float(self.state == "passed")

    def worth(self, points: float) -> Self:
        earned = points if self.share == 1 else round(points * self.share, 2)
        return replace(self, max_points=points, points=earned)

    def pointing(self, link: Link | None, mistake: KnownMistake | None = None) -> Self:
        """With the mistake's name and section, or else the exercise's section."""
        link = mistake.link if mistake else link
        outcome = replace(self, link=link.url, section=str(link)) if link else self
        return replace(outcome, mistake=mistake.title, hint=mistake.hint) if mistake else outcome


class Question:
    """One test cell. Its three kinds are cases, a scored model and an ordinary test."""

    is_timed = False  # the answer has a budget of time to use

    def places(self, program: Program, position: int) -> list[int]:
        """Where in the notebook it is tried, in turn, until it passes."""
        raise NotImplementedError

    def needs_undoing(self, program: Program) -> bool:
        """Whether to try them again with the names back that scratch work took over."""
        return False

    def judge(self, student: Rerun) -> Outcome:
        raise NotImplementedError

    def explain(self, student: Rerun, outcome: Outcome) -> Outcome:
        """Add to a failure what can be learnt from a worker that has seen no hidden case."""
        return outcome


def examine(
    questions: Mapping[int, Question], master: Sequence[MasterCell], student: Rerun
) -> dict[int, Outcome]:
    """Each question's best outcome over its places. Both are by position in the master."""
    program = student.program
    untried = {at: _tries(question, program, at) for at, question in questions.items()}
    best: dict[int, tuple[Outcome, Try]] = {}
    try:
        while turns := sorted((tries.pop(0), at) for at, tries in untried.items() if tries):
            if any(place != (program.end, False) for place, _ in turns):
                student.forget()  # it may have noted what an earlier function's stand-in returned
            for place, at in turns:
                student.go_to(*place)
                outcome = questions[at].judge(student)
                if at not in best or _merit(outcome) > _merit(best[at][0]):
                    best[at] = outcome, place
                if outcome.state == "passed":
                    untried[at] = []

        failed = sorted(
            (place, at)
            for at, (each, place) in best.items()
            if each.state == "failed" or each.failure == "missing"
        )
        faults = student.faults(in_full=bool(failed))
        student.forget()
        above = {at: previous for previous, at in pairwise([-1, *questions])}
        for place, at in failed:
            student.go_to(*place)
            outcome = questions[at].explain(student, best[at][0])
            nearby = [text for after, text in faults if above[at] < after < at][:3]
            if nearby and outcome.state == "not_started":
                outcome = replace(outcome, state="failed", summary="a cell does not run.", hint="")
            best[at] = replace(outcome, detail="\n".join([*nearby, outcome.detail]).strip()), place
    finally:
        student.forget()
    outcomes = {at: _unless_begun(best[at][0], program, master) for at in best}
    return {
        at: replace(outcomes[at].worth(master[at].points), grade_id=master[at].grade_id)
        for at in questions
    }


def _tries(question: Question, program: Program, position: int) -> list[Try]:
    ways = (False, True) if question.needs_undoing(program) else (False,)
    return [(place, undone) for undone in ways for place in question.places(program, position)]


def _unless_begun(outcome: Outcome, program: Program, master: Sequence[MasterCell]) -> Outcome:
    """Work that only kept the stub's last line is not to be called "not started"."""
    if outcome.failure != "not started" or outcome.state == "failed" or outcome.waits_for:
        return outcome
    stubs = {each.key for each in released(master, "solution")}
    made = (program.steps[at].statement for at in program.makers[outcome.name])
    if any(each.is_definition and each.key not in stubs for each in made):
        return replace(outcome, state="failed", summary="It still raises NotImplementedError.")
    return outcome


def _merit(outcome: Outcome) -> tuple[float, bool]:
    return outcome.share, bool(outcome.mistake)
