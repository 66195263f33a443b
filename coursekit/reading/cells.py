"""The master's cells, and a student's cells read from whatever their editor saved."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

MAX_CELLS = 2_000
MAX_CODE_LINES = 10_000
MAX_CODE_CHARACTERS = 500_000
DEMO = re.compile(r"\s*((%%|# ?@).*\n\s*){0,3}#+[ \t]*(@title +)?demo\b", re.IGNORECASE)

# given: code that students run but need not change. task: marked by a person, with no answer cell.
Role = Literal["text", "given", "demo", "solution", "test", "task"]


@dataclass(frozen=True)
class MasterCell:
    role: Role
    kind: str  # "code", "markdown" or "raw"
    source: str  # with its solution and hidden tests; empty in a bundle
    released: str  # as students got it
    cell_id: str = ""
    grade_id: str = ""
    points: float = 0.0
    exercise: str = ""  # the one that a test cell grades, unless it is an ordinary test
    functions: Sequence[str] = ()  # those that an answer must define, classes too
    variables: Sequence[str] = ()  # the other names that it must give a value

    @property
    def asks(self) -> set[str]:
        return {*self.functions, *self.variables}

    @property
    def is_written(self) -> bool:
        return self.role == "solution" and self.kind != "code"

    @property
    def is_coded(self) -> bool:
        return self.role == "solution" and self.kind == "code"

    @property
    def nbgrader_metadata(self) -> dict[str, Any]:
        is_graded = self.role == "test" or (self.role == "solution" and self.points > 0)
        return {
            "grade": is_graded,
            "grade_id": self.grade_id,
            "locked": self.role != "solution",
            "schema_version": 3,
            "solution": self.role == "solution",
            "task": self.role == "task",
        } | ({"points": self.points} if is_graded or self.role == "task" else {})


@dataclass(frozen=True)
class Cell:
    number: int  # from 1, as a person would count down the notebook
    kind: str
    text: str
    cell_id: str = ""
    grade_id: str = ""


class UnreadableError(ValueError):
    """The file is no notebook. The message says what it seems to be."""


class TooLargeError(ValueError):
    """The notebook is past a stated limit."""


def master_cell(entry: dict[str, Any], released: str | None = None) -> MasterCell:
    """A notebook's cell, as its nbgrader metadata describes it."""
    cell, marks = _cell(0, entry), entry["metadata"].get("nbgrader", {})
    role: Role = "demo" if "demo" in entry["metadata"].get("tags", ()) else "given"
    if marks.get("solution") or marks.get("task"):
        role = "solution" if marks.get("solution") else "task"
    elif cell.kind != "code" or marks.get("grade"):
        role = "test" if cell.kind == "code" else "text"
    points = float(marks.get("points") or 0) if marks.get("grade") or marks.get("task") else 0.0
    released = cell.text if released is None else released
    return MasterCell(
        role, entry["cell_type"], cell.text, released, cell.cell_id, cell.grade_id, points
    )


def read_cells(notebook: bytes, max_mb: float = math.inf) -> list[Cell]:
    """Only the cells' text and ids are read, so no fault in outputs or metadata can matter."""
    if len(notebook) > max_mb * 2**20:
        raise TooLargeError(
            f"The notebook is {len(notebook) / 2**20:.1f} MB, and the limit is {max_mb:g} MB. "
            "Clear its outputs, or raise notebook_mb in autograder.toml."
        )
    entries = _cell_entries(_parse(notebook))
    if len(entries) > MAX_CELLS:
        raise TooLargeError(f"The notebook has {len(entries)} cells; the limit is {MAX_CELLS}.")
    cells = [_cell(number, entry) for number, entry in enumerate(entries, 1)]
    code = "\n".join(cell.text for cell in cells if cell.kind == "code")
    if len(code) > MAX_CODE_CHARACTERS or code.count("\n") >= MAX_CODE_LINES:
        raise TooLargeError(
            f"The notebook's code is over the limit of {MAX_CODE_LINES:,} lines "
            f"or {MAX_CODE_CHARACTERS:,} characters."
        )
    return cells


def _parse(notebook: bytes) -> object:
    if not notebook.strip():
        raise UnreadableError("The file is empty.")
    for start, kind in ((b"%PDF", "a PDF"), (b"PK", "a zip archive"), (b"<", "a web page")):
        if notebook.lstrip().startswith(start):
            raise UnreadableError(f"The file is {kind}, not a notebook.")
    try:
        text = notebook.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UnreadableError("The file is not UTF-8 text, as a notebook must be.") from None
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        if not text.lstrip().startswith("{"):
            reason = "The file is plain text or a script, not a notebook."
        elif "\n<<<<<<< " in text:
            reason = "The notebook holds an unresolved merge conflict."
        else:
            reason = "The notebook is cut short or damaged, perhaps by an upload that stopped."
        raise UnreadableError(reason) from None


def _cell_entries(notebook: object) -> list[Any]:
    match notebook:
        case {"cells": list(entries)} | {"worksheets": [{"cells": list(entries)}, *_]}:
            return entries
    raise UnreadableError("The file is JSON, but it has no cells, so it is not a notebook.")


def _cell(number: int, entry: object) -> Cell:
    source = _field(entry, "source") or _field(entry, "input")  # format 3 called it input
    lines = source if isinstance(source, list) else [source]
    text = "".join(map(_string, lines)).replace("\r\n", "\n").replace("\r", "\n")
    return Cell(
        number,
        kind="code" if _field(entry, "cell_type") in ("code", None) else "markdown",
        text=text.replace("\0", "").encode(errors="replace").decode(),
        cell_id=_string(_field(entry, "id") or _field(entry, "metadata", "id")),
        grade_id=_string(_field(entry, "metadata", "nbgrader", "grade_id")),
    )


def _field(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _string(value: object) -> str:
    return value if isinstance(value, str) else ""
