"""Which of the master's cells each of a student's cells is: by grade id, cell id, then text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from coursekit.reading.cells import DEMO, Cell, MasterCell
from coursekit.reading.statements import bound_names, defined_names

NEARLY_THE_SAME = 0.8


@dataclass(frozen=True)
class Matched:
    cell: Cell
    position: int | None  # among the master's cells; None for a cell that the student added
    after: int  # the position of the nearest recognised cell, this one or above; else -1
    by_text: bool = False


def match(cells: Sequence[Cell], master: Sequence[MasterCell]) -> list[Matched]:
    """Several cells may have one position: they are its copies, or its pieces."""
    by_grade_id = {cell.grade_id: at for at, cell in enumerate(master) if cell.grade_id}
    # Some tools number cells afresh from 0, so a small number says nothing of which cell it is.
    by_cell_id = {
        cell.cell_id: at
        for at, cell in enumerate(master)
        if not re.fullmatch(r"\d{0,4}", cell.cell_id)
    }
    known = [by_grade_id.get(cell.grade_id, by_cell_id.get(cell.cell_id)) for cell in cells]
    _disown_reused_answers(known, master)
    missing = {at: cell for at, cell in enumerate(master) if at not in known}

    positions = list(known)
    for recognise in (_by_same_text, _by_definitions, _by_similar_text):
        for index, cell in enumerate(cells):
            if missing and positions[index] is None and cell.text.strip():
                positions[index] = recognise(cell, missing)
                if recognise is not _by_definitions:  # an answer may be in several cells
                    missing.pop(positions[index], None)  # type: ignore[arg-type]
        missing = {at: cell for at, cell in missing.items() if at not in positions}
    _place_by_neighbours(cells, positions, master)

    matched, after = [], -1
    for cell, position, by_id in zip(cells, positions, known, strict=True):
        after = after if position is None else position
        matched.append(Matched(cell, position, after, by_text=position != by_id))
    return matched


def squeezed(text: str) -> str:
    return " ".join(text.split())


@lru_cache(maxsize=512)
def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.casefold()))


def similarity(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    shared = (words(other) & words(one)).total()
    return shared and 2 * shared / (words(one).total() + words(other).total())


def describe_layout(matched: Sequence[Matched], master: Sequence[MasterCell]) -> list[str]:
    """The ways in which the cells that matter are not as they were released."""
    repairs = []
    if by_text := sum(each.by_text for each in matched):
        repairs.append(f"Recognised {by_text} cells by their text or place: their ids were lost.")
    copies = Counter(each.position for each in matched)
    for at, cell in enumerate(master):
        if cell.role == "test" and not copies[at]:
            repairs.append(f"The test cell {cell.grade_id} is missing; the master's was used.")
        elif cell.role in ("solution", "test") and copies[at] > 1:
            repairs.append(f"The cell {cell.grade_id} was copied or split into {copies[at]}.")
    order = list(dict.fromkeys(each.position for each in matched if each.position is not None))
    if order != sorted(order):
        repairs.append("Cells were moved; they ran in the student's order.")
    return repairs


def _disown_reused_answers(known: list[int | None], master: Sequence[MasterCell]) -> None:
    """A copy of a written answer's cell, pasted under another question, answers that one."""
    written = {at for at, cell in enumerate(master) if cell.is_written}
    under: list[int | None] = []  # for each cell, the answer that the question above asks for
    asked = None
    for position in known:
        under.append(asked)
        if position is not None and position not in written:
            asked = position + 1 if position + 1 in written else None
    in_place = {at for at, asked in zip(known, under, strict=True) if at == asked} & written
    for index, (position, asked) in enumerate(zip(known, under, strict=True)):
        if position in in_place and asked not in (None, position):
            known[index] = None


def _by_same_text(cell: Cell, missing: dict[int, MasterCell]) -> int | None:
    text = squeezed(cell.text)
    same = [at for at, other in missing.items() if squeezed(other.released) == text]
    # Blank answers all look alike, so only their place tells which is which.
    is_blank_answer = any(missing[at].role == "solution" for at in same) and not defined_names(
        cell.text
    )
    return same[0] if same and not is_blank_answer else None


def _by_definitions(cell: Cell, missing: dict[int, MasterCell]) -> int | None:
    if cell.kind != "code" or DEMO.match(cell.text):  # only its place makes a demo an answer
        return None
    names = defined_names(cell.text)
    for at, other in missing.items():
        if other.is_coded and names.intersection(other.functions):
            return at
    return None


def _by_similar_text(cell: Cell, missing: dict[int, MasterCell]) -> int | None:
    choices = {
        at: other.released
        for at, other in missing.items()
        if other.role != "solution" and (other.kind == "code") == (cell.kind == "code")
    }
    best = max(choices, key=lambda at: similarity(cell.text, choices[at]), default=None)
    if best is not None and similarity(cell.text, choices[best]) >= NEARLY_THE_SAME:
        return best
    # A question with the answer typed under it, in the same cell.
    text = squeezed(cell.text)
    starts = (at for at, released in choices.items() if text.startswith(squeezed(released) or "\0"))
    return next(starts, None)


def _place_by_neighbours(
    cells: Sequence[Cell], positions: list[int | None], master: Sequence[MasterCell]
) -> None:
    """A lost answer is the unknown cell, of its kind, that follows the cell it used to follow."""
    for index in range(1, len(cells)):
        above = positions[index - 1]
        if positions[index] is not None or above is None or above + 1 in positions:
            continue
        if above + 1 < len(master) and (lost := master[above + 1]).role == "solution":
            if lost.is_written:
                fits = cells[index].kind != "code"
            else:
                untouched = squeezed(cells[index].text) == squeezed(lost.released)
                fits = untouched or bool(lost.asks & bound_names(cells[index].text))
            positions[index] = above + 1 if fits else None
