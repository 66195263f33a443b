"""A student's notebook as a list of statements, and the places in it where a test is tried."""

import builtins
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from coursekit.reading.statements import Statement


@dataclass(eq=False)
class Step:
    statement: Statement
    label: str  # such as "cell 7"
    cell: str  # the whole cell's text
    after: int  # the position of the master's cell that it is in, or follows
    number: int = 0  # of the student's cell; 0 for given code that was put back
    is_own: bool = True  # else it is a demo's or a test's, and runs only for what it supplies
    supplies: set[str] = field(default_factory=set)  # the only names that it may then bind


@dataclass
class Program:
    """A *place* is the number of steps that have run."""

    steps: list[Step] = field(default_factory=list)
    stands: dict[int, int] = field(default_factory=dict)  # each test's place, by its position
    protected: set[str] = field(default_factory=set)  # functions and modules, never to be data
    undoing: list[Step] = field(default_factory=list)  # they give back what scratch work took
    repairs: list[str] = field(default_factory=list)
    faults: list[tuple[int, str]] = field(default_factory=list)  # syntax errors, by position

    @property
    def end(self) -> int:
        return len(self.steps)

    @cached_property
    def makers(self) -> dict[str, list[int]]:
        """For each name, the steps that bind it or change it in place."""
        makers = defaultdict(list)
        for index, step in enumerate(self.steps):
            for name in step.statement.changes | step.supplies:
                makers[name].append(index)
        return makers

    def reach(self, names: Iterable[str]) -> set[str]:
        """These names, and all that their values are made from."""
        reached, waiting = set[str](), list(names)
        while waiting:
            if (name := waiting.pop()) not in reached:
                reached.add(name)
                waiting += [read for at in self.makers[name] for read in self._reads(at, name)]
        return reached

    def _reads(self, index: int, name: str) -> frozenset[str]:
        statement, first = self.steps[index].statement, self.steps[self.makers[name][0]].statement
        is_only_used = first.imports and name not in statement.binds  # as `plt` by `plt.show()`
        return frozenset() if is_only_used else statement.reads

    def complete(self, name: str, position: int) -> int:
        """The first place, from its test on, where all that an answer needs is finally defined."""
        needed = [
            index + 1
            for each in self.reach([name])
            for index in self.makers[each]
            if self.steps[index].statement.is_definition
            or (index == self.makers[each][0] and not hasattr(builtins, each))
            or (each == name and each not in self.steps[index].statement.reads)
        ]
        return max([self.stands[position], *needed])

    def is_disturbed(self, name: str, place: int) -> bool:
        """Whether anything below this place could change what an answer does."""
        statements = [step.statement for step in self.steps]
        seen = {each.key for each in statements[:place]}
        bound = {*vars(builtins)}.union(*(each.binds for each in statements[:place]))
        relied_on = (self.reach([name]) & bound) | {"*"}
        return any(
            not each.is_light
            or each.changes - each.binds
            or (each.binds & relied_on and not (each.imports and each.key in seen))
            for each in statements[place:]
        )
