"""The kind of question that calls a function on cases, and compares what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from coursekit.calling import StandIns, Student
from coursekit.checks.diagnosis.finding import Finding
from coursekit.checks.explain import MAX_LINES, failing_case, obstacle, paragraph
from coursekit.checks.mistakes import Evidence, KnownMistake
from coursekit.checks.question import Outcome, Question
from coursekit.checks.suite import FINAL, Link, Reply, Suite, read_reply
from coursekit.plain import to_plain
from coursekit.probes import names_reached, portable
from coursekit.reading.program import Program
from coursekit.reading.rerun import Rerun

LOCATABLE = ("wrong", "changed", "error", "stopped")


@dataclass(frozen=True)
class Cases(Question):
    """The visible cases, as a bundle holds them. The grader's subclass has the hidden ones."""

    suite: Suite
    link: Link | None
    cpu_seconds: float
    mistakes: Sequence[KnownMistake] = ()
    foundations: Sequence["Cases"] = ()  # the earlier exercises that an answer may call
    strict: bool = False  # the grader has a newer numpy, in which what is deprecated may be gone

    def places(self, program: Program, position: int) -> list[int]:
        name = self.suite.name
        earlier = sorted({program.stands[position], program.complete(name, position)})
        return [program.end, *(place for place in earlier if program.is_disturbed(name, place))]

    def needs_undoing(self, program: Program) -> bool:
        given_back = {name for step in program.undoing for name in step.supplies}
        return bool(given_back and given_back & program.reach([self.suite.name]))

    def attempt(self, student: Student, stand_ins: StandIns | None = None) -> list[Reply]:
        strictly = {"strict": True} if self.strict else {}
        if isinstance(student, Rerun):
            requests = [trial.request | strictly for trial in self.suite.trials]
            replies = student.probe_each(requests, stand_ins or {}, self.cpu_seconds)
            return self.suite.attempt(lambda _: next(replies))
        return self.suite.attempt(
            lambda request: student.probe(request | strictly, stand_ins or {}, self.cpu_seconds)
        )

    def known_mistakes(self) -> Sequence[KnownMistake]:
        return self.mistakes

    def outcome(self, replies: Sequence[Reply]) -> Outcome:
        """What these replies earn, and why, in words that quote nothing from them."""
        outcome = Outcome.of(self.suite.name, self.suite.failure(replies))
        if not outcome.failure:
            return outcome
        may_be_known = outcome.failure not in FINAL
        mistake = Evidence(self.suite, replies).recognise(
            self.known_mistakes() if may_be_known else ()
        )
        return outcome.pointing(self.link, mistake)

    def check(self, student: Student) -> Outcome:
        """`judge`, which also takes the time to look for a slip that is on no list."""
        return self._judged(student, locating=True)

    def judge(self, student: Student) -> Outcome:
        return self._judged(student, locating=False)

    def _judged(self, student: Student, locating: bool) -> Outcome:
        name, replies = self.suite.name, self.attempt(student)
        outcome, last = self.outcome(replies), replies[-1]
        if not outcome.failure:
            return replace(outcome, summary=f"all {len(replies)} cases pass.")
        if last.status == "missing":
            summary = "replaced" if last.message else "not defined"
            return replace(_waiting(name, summary, obstacle(name, last)), failure="missing")
        if last.status == "not started" and last.message.split(".")[0] == name:
            return _waiting(name, "not started", obstacle(name, last))
        if waiting := self._broken_foundation(student):
            return waiting
        if last.status in ("not started", "forbidden"):
            hint = obstacle(name, last, self.suite.forbidden)
            return replace(outcome, state="failed", summary="not accepted.", hint=hint)

        outcome = self.diagnosed(outcome, replies, student if locating else None)
        failed = len(Evidence(self.suite, replies).failed)
        count = f"{failed} of {len(self.suite.trials)} cases fail{'s' * (failed == 1)}"
        slip = outcome.slip[:1].lower() + outcome.slip[1:]
        if last.status == "stopped":
            return replace(outcome, summary=f"it does not finish. {outcome.slip}".strip(". ") + ".")
        return replace(outcome, summary=f"{outcome.mistake or slip or count}.")

    def diagnosed(
        self,
        outcome: Outcome,
        replies: Sequence[Reply],
        student: Student | None,
        stand_ins: StandIns | None = None,
    ) -> Outcome:
        """With a case that fails, and before it, given a student to question, any slip found."""
        name, evidence, finding = self.suite.name, Evidence(self.suite, replies), Finding()
        if student and not outcome.mistake and outcome.failure in LOCATABLE:
            failed = None if outcome.failure == "stopped" else evidence.failed
            finding = self._finding(student, stand_ins or {}, failed)
        slip = finding.headline(name)
        lead = finding.explanation(paragraph)
        above = [paragraph(f"✗ {name}: {outcome.mistake or slip}."), paragraph(outcome.hint), lead]
        room = MAX_LINES - sum(len(text.splitlines()) for text in above) - 3  # a link and gaps
        case = failing_case(evidence, self.known_mistakes(), outcome.mistake, room)
        lines = tuple(number for _, number, _ in [*finding.lines, *finding.others])
        detail = "\n\n".join(filter(None, [lead, case]))
        return replace(outcome, slip=slip, slip_lines=lines, detail=detail)

    def _finding(self, student: Student, stand_ins: StandIns, failed: list[int] | None) -> Finding:
        from coursekit.checks.diagnosis.locate import (  # A check that passes needs none.
            SECONDS,
            locate,
        )

        others = [used.suite.name for used in self.foundations]
        arguments = [to_plain(self.suite), others, list(stand_ins), failed]
        request = {"name": self.suite.name, "args": arguments, "probe": portable(locate)}
        reply = read_reply(student.probe(request, stand_ins, 2 * SECONDS))
        return Finding.read(reply.value, list(self.suite.trials[0].steps))

    def _broken_foundation(self, student: Student) -> Outcome | None:
        """Points to the earliest exercise that this one's code reaches, and that fails."""
        name = self.suite.name
        request = {"name": name, "args": [], "probe": portable(names_reached)}
        reached = read_reply(student.probe(request, {}, self.cpu_seconds)).value or ()
        for used in (each for each in self.foundations if each.suite.name in reached):
            earlier, replies = used.suite.name, used.attempt(student)
            if replies[-1].status == "missing":
                advice = f"`{name}` calls it. {obstacle(earlier, replies[-1])}"
                summary = f"run the cell of {earlier} first"
                return replace(_waiting(name, summary, advice), waits_for=earlier)
            if used.suite.failure(replies):
                advice = (
                    f"It relies on `{earlier}`, which does not pass yet, so this check cannot tell "
                    f"you more. At grading, `{name}` is also tried with a right `{earlier}` in its "
                    "place."
                )
                return replace(_waiting(name, f"fix {earlier} first", advice), waits_for=earlier)
        return None


def _waiting(name: str, summary: str, advice: str = "") -> Outcome:
    return replace(Outcome.of(name, "not started"), summary=f"{summary}.", hint=advice)
