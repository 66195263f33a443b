"""An ordinary test cell, run outside the sandbox with the master's own imports and given code.

The names that the solution cells define, and any that are unknown, are fetched from the worker.
"""

import builtins
import io
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.sandbox.callbacks import bounded
from autograder.sandbox.remote import Border
from coursekit.calling import Message
from coursekit.checks.ordinary import OrdinaryTest, statements_of
from coursekit.checks.question import Outcome
from coursekit.guards import OutOfTime
from coursekit.reading.cells import MasterCell
from coursekit.reading.kernel import Inert, compile_statement, described, last_value, write_files
from coursekit.reading.rerun import Rerun, Stopped
from coursekit.reading.statements import Statement
from coursekit.reading.steady import fix_seeds

TEST_TIME = 6  # a test's own code may take this many times the student's allowance


def is_ordinary(cell: MasterCell) -> bool:
    return cell.role == "test" and not cell.exercise


def names_tested(master: Sequence[MasterCell]) -> set[str]:
    """The names that ordinary tests use, directly or through the given cells."""
    tests = [each for cell in filter(is_ordinary, master) for each in statements_of(cell)]
    names = {name for each in tests for name in each.reads}
    given = [statements_of(cell) for cell in master if cell.role == "given"]
    for _ in given:  # each round reaches one cell further, at least
        for statements in given:
            if any(each.changes & names for each in statements):
                names.update(*(each.reads for each in statements))
    return names


class Outside(dict[str, Any]):
    """The namespace that one notebook's tests share. It goes down the master, as a kernel would."""

    border: Border

    def __init__(self, master: Sequence[MasterCell], files: Mapping[str, bytes]) -> None:
        super().__init__(__name__="__main__", get_ipython=Inert(), display=Inert())
        self.master, self._files, self._reached = master, files, 0
        answers = [each for cell in master if cell.is_coded for each in statements_of(cell)]
        self._theirs = {name for each in answers if not each.imports for name in each.changes}
        self._tested = names_tested(master)

    @cached_property
    def folder(self) -> tempfile.TemporaryDirectory[str]:
        """With all the files beside the master."""
        folder = tempfile.TemporaryDirectory(prefix="autograder-")
        write_files(folder.name, self._files)
        return folder

    def close(self) -> None:
        if "folder" in vars(self):
            self.folder.cleanup()
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name) and name not in self._theirs:
            raise KeyError(name)  # so Python goes on to its own built-ins
        return self.border.apply("fetch", name)

    def __setitem__(self, name: str, value: Any) -> None:
        if name in self._theirs:  # a test may swap a function, to see that it is used
            self.border.apply("store", name, value)
        else:
            super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if name in self._theirs:
            self.border.apply("forget", name)
        else:
            super().__delitem__(name)

    def go_down_to(self, position: int, student: Rerun) -> None:
        """Do the trusted part of the cells above."""
        for cell in self.master[self._reached : position]:
            statements = () if cell.exercise else statements_of(cell)
            is_needed = cell.role == "given" and any(s.changes & self._tested for s in statements)
            for each in (each for each in statements if not each.changes & self._theirs):
                if is_needed or (each.imports and each.binds & {"*", *self._tested}):
                    self.connect(student)
                    with suppress(Exception, SystemExit, OutOfTime):
                        self.run(each, student)
        self._reached = max(self._reached, position)

    def connect(self, student: Rerun) -> None:
        """To a live worker, with a fresh allowance of time."""
        worker = student.worker()
        if not hasattr(self, "border") or self.border.connection is not worker:
            self.border = Border(worker, student.seconds, shows_printing=True)
        self.border.allow(student.seconds)

    def run(self, statement: Statement, student: Rerun) -> object:
        started = time.process_time()
        with bounded(TEST_TIME * student.seconds):
            value = eval(compile_statement(statement.text, "<test>"), self)
        student.took((time.process_time() - started) / TEST_TIME)
        return value


@dataclass(frozen=True)
class OutsideTest(OrdinaryTest):
    outside: Outside

    def judge(self, student: Rerun) -> Outcome:
        with _working_in(self.outside.folder.name), _quiet(), student.timing():
            return super().judge(student)

    def prepare(self, student: Rerun) -> None:
        self.outside.go_down_to(self.position, student)
        self.outside.connect(student)

    def run(self, student: Rerun, statement: Statement) -> Message:
        try:
            reply = last_value(self.outside.run(statement, student))
        except KeyboardInterrupt:
            raise
        except OutOfTime:
            raise Stopped("ran out of time") from None
        except BaseException as error:  # pytest's failures are not Exceptions
            reply = described(error)
        if self.outside.border.stopped:
            raise Stopped(self.outside.border.stopped)
        return reply


@contextmanager
def _quiet() -> Iterator[None]:
    """Nothing that a test prints or warns of bears on its verdict."""
    sink = io.StringIO()
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings(action="ignore"):
        os.environ.setdefault("MPLBACKEND", "agg")  # or a plot would wait for a person
        fix_seeds()
        yield


@contextmanager
def _working_in(folder: str) -> Iterator[None]:
    known = set(sys.modules)
    sys.path.insert(0, folder)
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(folder)
        for name in sys.modules.keys() - known:  # another master may have a module of that name
            if str(getattr(sys.modules[name], "__dict__", {}).get("__file__")).startswith(folder):
                del sys.modules[name]
