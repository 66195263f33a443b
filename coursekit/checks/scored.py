"""The kind of question that has a language model trained, and scores it against a ladder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from coursekit.calling import Student
from coursekit.checks import capstone
from coursekit.checks.capstone import Ladder, Passage
from coursekit.checks.explain import obstacle, paragraph
from coursekit.checks.mistakes import KnownMistake
from coursekit.checks.question import Outcome, Question
from coursekit.checks.suite import Link, Reply
from coursekit.reading.program import Program


@dataclass(frozen=True)
class ScoredModel(Question):
    """On validation text, as a bundle holds it. The grader's subclass has the held-out text."""

    name: str
    link: Link | None
    cpu_seconds: float
    mistakes: Sequence[KnownMistake]
    passages: Sequence[Passage]
    ladder: Ladder
    pace: float = 0.0  # the grading machine's
    points: float = 0.0

    is_timed = True

    def places(self, program: Program, position: int) -> list[int]:
        return [program.complete(self.name, position)]  # training takes too long to repeat

    def score(self, student: Student, slowness: float = 1.0) -> tuple[Outcome, Reply]:
        """An outcome that quotes nothing of the text, and the reply that it comes from."""
        terms = self.passages, self.cpu_seconds, slowness
        reply, symptom = capstone.score_model(self.name, student, *terms)
        if reply.status == "ok":
            share = round(capstone.share_of_points(reply.value, self.ladder), 3)
            outcome = Outcome.of(self.name, "" if share else "wrong", share)
        else:
            outcome = Outcome.of(self.name, reply.status)
        mistake = next((each for each in self.mistakes if each.looks_like == symptom), None)
        return replace(outcome, perplexity=reply.value).pointing(self.link, mistake), reply

    def judge(self, student: Student) -> Outcome:
        """Train within the budget, as it translates to this machine."""
        slowness = capstone.pace() / self.pace
        outcome, reply = self.score(student, slowness)
        seconds = self.cpu_seconds, capstone.PREDICTING_SECONDS
        budget = (
            f"The grader allows {seconds[0]:g} CPU seconds to train and {seconds[1]} to predict.\n"
            f"On this machine that is about {seconds[0] * slowness:.0f} and "
            f"{seconds[1] * slowness:.0f}."
        )
        if reply.status in ("missing", "not started"):
            outcome = replace(Outcome.of(self.name, "not started"), summary="not started.")
            hint = obstacle(self.name, reply)
            return replace(outcome, failure=reply.status, hint=hint, detail=budget)
        outcome = replace(outcome, hint=outcome.mistake and f"{outcome.mistake}. {outcome.hint}")
        if reply.status != "ok":
            detail = f"{obstacle(self.name, reply)}\n\n{budget}"
            return replace(outcome, summary="no score.", detail=detail)

        summary = (
            f"perplexity {reply.value:.1f} on validation text, worth about "
            f"{outcome.share * self.points:.0f} of its {self.points:g} points."
        )
        parts = [reply.message, self._table(reply.value, outcome.share), budget]
        return replace(outcome, summary=summary, detail="\n\n".join(filter(None, parts)))

    def _table(self, perplexity: float, share: float) -> str:
        rungs = sorted([*self.ladder, ("YOUR MODEL", perplexity, share)], key=lambda rung: -rung[1])
        rows = [f"{p:10.1f}  {s:5.0%}  {s * self.points:6.1f}  {model}" for model, p, s in rungs]
        margin = (
            "A rung's figure is what you must reach. It is its model's own perplexity with the "
            f"{capstone.MARGIN - 1:.0%} margin already added."
        )
        return "\n".join(["perplexity  share  points", *rows, paragraph(margin)])
