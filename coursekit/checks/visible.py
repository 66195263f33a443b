"""The file of visible cases that lies beside a notebook, ASSIGNMENT.checks.json.

It holds inputs, right answers, and the answers of known mistakes, but no answer's code.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import NumpyVersion

from coursekit.checks.cases import Cases
from coursekit.checks.mistakes import KnownMistake
from coursekit.checks.scored import ScoredModel
from coursekit.checks.suite import Link, Reply, Suite
from coursekit.plain import NotPlain, dumps, loads
from coursekit.reading.cells import MasterCell

FORMAT = 2
SUFFIX = ".checks.json"


class NoCases(Exception):
    """The visible cases cannot be had. The message tells the student what to do."""


@dataclass(frozen=True)
class Grader:
    """What the grading machine has."""

    python: tuple[int, int] = (sys.version_info.major, sys.version_info.minor)
    numpy: str = np.__version__
    cpu_seconds: float = 10
    memory_mb: float = 4096
    libraries: Sequence[str] = ("coursekit", "matplotlib", "numpy", "scipy", "torch")
    hidden: Sequence[str] = ()  # packages that it keeps from students' code
    files: Sequence[str] = ()  # those that were released beside the notebook


@dataclass(frozen=True)
class VisibleCases:
    assignment: str
    exercises: dict[str, Cases | ScoredModel]
    cells: Sequence[MasterCell] = ()  # as released; format 1 has none
    grader: Grader = Grader()
    folder: Path = field(default_factory=Path)  # where they were found

    def write(self, folder: Path) -> Path:
        exercises = {name: dict(vars(each)) for name, each in self.exercises.items()}
        for fields in (each for each in exercises.values() if "foundations" in each):
            fields["foundations"] = [used.suite.name for used in fields["foundations"]]
        data = vars(self) | {"exercises": exercises, "folder": None, "format": FORMAT}
        path = folder / f"{self.assignment}{SUFFIX}"
        path.write_text(dumps(data) + "\n", encoding="utf-8")
        return path


def find_cases(assignment: str | None = None, exercise: str | None = None) -> VisibleCases:
    """The cases of this assignment, or of the one that has this exercise."""
    # On Colab the bundle is not the current folder, but it is where coursekit came from.
    folders = [Path.cwd(), Path(__file__).parents[2]]
    files = [path for folder in folders for path in sorted(folder.glob(f"*{SUFFIX}"))]
    named = [path for path in files if assignment is None or path.name == f"{assignment}{SUFFIX}"]
    if files and not named:
        raise NoCases(
            f"There are no cases for an assignment called {assignment!r}. This folder has "
            f"{files[0].name}. To check one function, use `check`."
        )
    files = named
    if not files:
        raise NoCases(
            f"The file {assignment or '…'}{SUFFIX} is not in {Path.cwd()}. Keep the notebook in "
            "the folder that it came in. (A master notebook has none until it is released.)"
        )
    found = [read_cases(path) for path in files]
    for cases in found:
        if exercise is None or exercise in cases.exercises:
            return cases
    names = ", ".join(found[0].exercises)
    raise NoCases(
        f"No exercise is called {exercise!r}. This assignment has: {names}. Give one, in quotes."
    )


def read_cases(path: Path) -> VisibleCases:
    return replace(_parse(path.read_bytes(), path.name), folder=path.parent)


@lru_cache(maxsize=8)
def _parse(text: bytes, file_name: str) -> VisibleCases:
    try:
        data = loads(text)
        if data["format"] > FORMAT:
            raise NoCases(f"{file_name} needs a newer coursekit. Unzip the whole bundle again.")
        grader = Grader(**data.get("grader", {}))
        strict = NumpyVersion(np.__version__) < grader.numpy
        exercises: dict[str, Any] = {}
        for name, fields in data["exercises"].items():
            exercises[name] = _question(fields, exercises, strict)
        cells = [MasterCell(**cell) for cell in data.get("cells", ())]
        return VisibleCases(data["assignment"], exercises, cells, grader)
    except (NotPlain, LookupError, TypeError):
        raise NoCases(f"{file_name} is damaged. Take it from the bundle again.") from None


def _question(fields: Any, earlier: dict[str, Cases], strict: bool) -> Cases | ScoredModel:
    if terms := fields.pop("capstone", None):  # as format 1 held a scored model
        del fields["foundations"]
        fields |= terms | {"name": fields.pop("suite")["name"], "points": 100}
    fields["link"] = fields["link"] and Link(**fields["link"])
    fields["mistakes"] = [_mistake(**mistake) for mistake in fields["mistakes"]]
    if "ladder" in fields:
        return ScoredModel(**fields)
    suite = Suite.read(fields["suite"])
    foundations = [earlier[name] for name in fields["foundations"] if name in earlier]
    return Cases(**fields | {"suite": suite, "foundations": foundations, "strict": strict})


def _mistake(link: Any, replies: Any = (), outcomes: Any = (), **rest: Any) -> KnownMistake:
    recorded = [each and Reply(**each) for each in replies or outcomes]  # format 1's word for them
    return KnownMistake(link=link and Link(**link), replies=recorded, **rest)
