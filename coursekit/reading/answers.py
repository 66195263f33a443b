"""Finds the text that a student gave for each solution cell, wherever near it they typed."""

import re
from collections.abc import Sequence

from coursekit.reading.cells import DEMO, MasterCell
from coursekit.reading.matching import Matched, squeezed
from coursekit.reading.statements import defined_names, parse

PART = re.compile(r"\([a-h]\)")
# Once bare. The last is what Colab puts in a new text cell.
NO_ANSWER = re.compile(r"todo|tbd|(my|your)?answer(here)?|double-click\(orenter\)toedit")


def find_answer(
    position: int, matched: Sequence[Matched], master: Sequence[MasterCell]
) -> tuple[str | None, list[Matched]]:
    """The answer's text, or None if there is no trace of it, and the cells that it came from."""
    cell = master[position]
    found = [each for each in matched if each.position == position]
    if cell.is_coded:
        elsewhere = [
            each
            for each in matched
            if each.cell.kind == "code"
            and defined_names(each.cell.text).intersection(cell.functions)
        ]
        found = sorted({*found, *elsewhere}, key=lambda each: each.cell.number)
        return _joined([each.cell.text for each in found], cell), found

    question = position - 1 if position and master[position - 1].role == "text" else position
    nearby = [
        each for each in matched if each.position is None and question <= each.after <= position
    ]
    found += [each for each in nearby if _is_prose(each)]
    found.sort(key=lambda each: each.cell.number)
    # Text typed into the question's own cell, or an answer merged with the cell above or below.
    texts = [*_added_to(position - 1, matched, master), *(each.cell.text for each in found)]
    around = [c.released.strip() for c in master[question : position + 2] if c.role == "text"]
    texts = ["" if _only_repeats(text, around, cell) else text for text in texts]
    if is_untouched(_joined(texts, cell) or "", cell):
        texts += _added_to(position + 1, matched, master)
    return _joined(texts, cell), found


def is_untouched(text: str, cell: MasterCell) -> bool:
    """Letter case, emphasis, a label or a note to oneself makes no answer of the placeholder."""
    if not cell.is_written:
        return squeezed(text) in ("", squeezed(cell.released))
    rest, placeholder = _bare(text), _bare(cell.released)
    # With one placeholder or none, "(b)" may be the option chosen, and not a part's label.
    label = f"({PART.pattern})?" if rest.count(placeholder) > 1 else ""
    rest = re.sub(label + re.escape(placeholder), "", rest) if placeholder else rest
    return not NO_ANSWER.sub("", rest)


def _bare(text: str) -> str:
    return re.sub(r"<!--|-->|[\s#*_.:!…]", "", text).casefold()


def _only_repeats(text: str, around: list[str], cell: MasterCell) -> bool:
    """Whether a blank answer has had the question pasted in, or the next cell merged with it."""
    return any(each in text and is_untouched(text.replace(each, ""), cell) for each in around)


def _joined(texts: list[str], cell: MasterCell) -> str | None:
    written = [text for text in dict.fromkeys(texts) if not is_untouched(text, cell)]
    return "\n\n".join(written or texts[:1]) if texts else None


def _is_prose(each: Matched) -> bool:
    """Text, or code that is only comments and strings, printed or not."""
    if each.cell.kind != "code":
        return True
    statements = parse(each.cell.text).statements
    return not DEMO.match(each.cell.text) and all(
        not s.binds and s.reads <= {"print"} and re.search("['\"]", s.text) for s in statements
    )


def _added_to(position: int, matched: Sequence[Matched], master: Sequence[MasterCell]) -> list[str]:
    """The lines in a student's copy of a text cell that were not released in it."""
    if not 0 <= position < len(master) or master[position].role != "text":
        return []
    released = squeezed(master[position].released)
    lines = [
        line
        for each in matched
        if each.position == position
        for line in each.cell.text.split("\n")
        if squeezed(line) not in released
    ]
    return ["\n".join(lines)] if lines else []
