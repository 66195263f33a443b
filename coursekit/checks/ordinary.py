"""The kind of question that is an ordinary nbgrader test cell, such as `assert f(2) == 4`."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from coursekit.calling import Message
from coursekit.checks.question import Outcome, Question
from coursekit.reading.assemble import released
from coursekit.reading.cells import MasterCell
from coursekit.reading.program import Program
from coursekit.reading.rerun import Rerun, Stopped
from coursekit.reading.statements import Statement, parse

ODD_VALUE = "Its last value is negative or one of numpy's, and is taken for the points earned."


def statements_of(cell: MasterCell) -> tuple[Statement, ...]:
    """With the hidden ones, where they are known."""
    return parse(cell.source or cell.released).statements if cell.kind == "code" else ()


def uses(cell: MasterCell) -> set[str]:
    """The names that a cell reads before it binds them."""
    names, bound = set[str](), set[str]()
    for each in statements_of(cell):
        is_a_loop = each.text.startswith(("for ", "with "))
        names |= each.reads - bound - (each.binds if is_a_loop else set())
        bound |= each.binds
    return names


@dataclass(frozen=True)
class OrdinaryTest(Question):
    """It runs beside the student's code. The grader's subclass runs outside the sandbox."""

    master: Sequence[MasterCell]
    position: int
    value_counts: bool = field(default=True, kw_only=True)

    @property
    def cell(self) -> MasterCell:
        return self.master[self.position]

    def places(self, program: Program, position: int) -> list[int]:
        """The end counts too, unless the master itself goes on to give the names other values."""
        names = uses(self.cell)
        below = [cell for cell in self.master[position + 1 :] if cell.role in ("given", "solution")]
        reused = any(names & cell.asks for cell in below)
        reused |= any(names & each.changes for each in released(below, "given") if not each.imports)
        place, reached = program.stands[position], program.reach(names)
        changed = any(step.statement.changes & reached for step in program.steps[place:])
        return [place, program.end] if changed and not reused else [place]

    def judge(self, student: Rerun) -> Outcome:
        reply: Message = {}
        try:
            self.prepare(student)
            for statement in statements_of(self.cell):
                if "error" in (reply := self.run(student, statement)):
                    return self._failure(statement, reply)
        except Stopped as reason:
            return replace(Outcome.of(self.cell.grade_id, "stopped"), summary=f"It {reason}.")

        # As in nbgrader, a number as the cell's last value is the points earned.
        number = reply.get("number")
        if type(number) is not float or number >= self.cell.points or not self.value_counts:
            return Outcome.of(self.cell.grade_id)
        share = number / self.cell.points if number > 0 else 0.0
        outcome = Outcome.of(self.cell.grade_id, "" if share else "wrong", share)
        summary = "Partly right." if share else "The tests in this cell gave it no points."
        return replace(outcome, summary=summary, note="" if reply.get("is_plain") else ODD_VALUE)

    def prepare(self, student: Rerun) -> None:
        """Run those statements of earlier tests, and only those, that make what this one uses."""
        tests = [cell for cell in self.master[: self.position] if cell.role == "test"]
        earlier = [each for cell in tests if not cell.exercise for each in statements_of(cell)]
        names, needed = uses(self.cell), []
        for each in reversed(earlier):
            if (each.binds if "assert" in each.text else each.changes) & {"*", *names}:
                needed.append(each)
                names = (names - each.binds) | each.reads
        for each in reversed(needed):
            student.run_test(each, starts_cell=False, only_once=True)

    def run(self, student: Rerun, statement: Statement) -> Message:
        return student.run_test(statement, starts_cell=statement == statements_of(self.cell)[0])

    def _failure(self, statement: Statement, reply: Message) -> Outcome:
        name, kind = self.cell.grade_id, str(reply.get("built_in"))
        note = f"Line {statement.line} of {name}: {reply['error']}: {reply.get('message')}"
        failure = "not started" if kind == "NotImplementedError" else "wrong"
        outcome = replace(Outcome.of(name, failure), note=note[:500].rstrip(": "))
        if failure == "not started":
            return outcome
        if statement.key not in {each.key for each in released([self.cell], "test")}:
            return replace(outcome, summary="It fails a hidden test.")
        # The exception's own words could come from the student's code, which has seen hidden tests.
        detail = f"{statement.text}\n{kind if hasattr(builtins, kind) else ''}"
        return replace(outcome, summary="It fails a visible test.", detail=detail)
