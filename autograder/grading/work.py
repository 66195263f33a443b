"""The part of a Result that needs no code to run: what the student wrote, and where."""

import re
from collections.abc import Sequence
from itertools import accumulate

from autograder.grading.identity import Likeness
from autograder.grading.result import AddedCell, Answer, Result
from coursekit.reading.answers import PART, find_answer, is_untouched
from coursekit.reading.cells import MasterCell
from coursekit.reading.matching import Matched, describe_layout, squeezed
from coursekit.reading.statements import parse

PROSE_IN_CODE = re.compile(r"""(?:#|"{3}|'{3}|print\(f?["'])\s*(\S+ +\S.*)""")
ANOTHER_QUESTION = re.compile(r"\b(?:q|question|answer) *\d|^\W*[2-9][.):]\s", re.I | re.M)


def describe_work(
    matched: Sequence[Matched], master: Sequence[MasterCell], alike: Likeness
) -> Result:
    answers, used = [], set[Matched]()
    repairs, attention = describe_layout(matched, master), []
    for position, cell in enumerate(master):
        if cell.role != "solution":
            continue
        text, sources = find_answer(position, matched, master)
        used.update(sources)
        untouched = text is not None and is_untouched(text, cell)
        answers.append(Answer(cell.grade_id, text, untouched, cell.points))
        if text is None and cell.points:
            attention.append(f"The answer to {cell.grade_id} was not found. Look for it by hand.")
        elif text and not untouched and text not in _texts_at(position, matched):
            repairs.append(f"Gathered the answer to {cell.grade_id} from more than its own cell.")

    added = [
        AddedCell("code" if each.cell.kind == "code" else "markdown", each.cell.text, each.after)
        for each in matched
        if each not in used and _is_own_work(each, master)
    ]
    blank = [answer.grade_id for answer in answers if answer.untouched and answer.max_points]
    found = [answer for answer in answers if answer.text is not None]
    if found and all(answer.untouched for answer in found) and not added:
        attention.append("Nothing differs from the released notebook. It may be the wrong copy.")
    elif blank and _may_be_elsewhere(matched, used, answers, master):
        attention.append(f"Left blank: {', '.join(blank)}. But its answer may be in another cell.")
    if alike.text < 0.5 and any(cell.role == "text" for cell in master):
        attention.append("Most of the released notebook is gone. Check that it is the right file.")
    return Result("graded", answers=answers, added=added, repairs=repairs, attention=attention)


def _may_be_elsewhere(
    matched: Sequence[Matched],
    used: set[Matched],
    answers: Sequence[Answer],
    master: Sequence[MasterCell],
) -> bool:
    """Whether there is stray prose, code beside a blank, or an answer that may be several."""
    given = "\n".join(cell.released for cell in master)
    blank = {answer.grade_id for answer in answers if answer.untouched and answer.max_points}
    beside = {at - up for at, cell in enumerate(master) if cell.grade_id in blank for up in (0, 1)}
    for each in (each for each in matched if each not in used and _is_own_work(each, master)):
        if each.cell.kind != "code" or parse(each.cell.text).error or each.after in beside:
            return True
        if any(comment not in given for comment in PROSE_IN_CODE.findall(each.cell.text)):
            return True
    asked = {c.grade_id: master[at - 1].released for at, c in enumerate(master) if c.is_written}
    written = [each for each in answers if each.grade_id in asked and not each.untouched]
    topics = {
        c.grade_id: _long_words(f"{asked[c.grade_id]} {c.source}") for c in master if c.is_written
    }
    unanswered = [topics[name] for name in blank & topics.keys()]
    return (len(written) == 1 and len(asked) > 2) or any(
        ANOTHER_QUESTION.search(text := each.text or "")
        or len(re.split(r"\n\s*\n", text.strip())) > max(1, len(PART.findall(asked[each.grade_id])))
        or any(_strays(text, topics[each.grade_id], other) for other in unanswered)
        for each in written
    )


def _strays(text: str, own: set[str], other: set[str]) -> bool:
    """Whether an answer starts or ends with more of another question's words than of its own."""
    sentences = map(_long_words, re.split(r"[.?!]\s|\n", text))
    leanings = [len(each & other) - len(each & own) for each in sentences]
    return max(*accumulate(leanings), *accumulate(reversed(leanings))) > 0


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{4,}", text.casefold()))


def _texts_at(position: int, matched: Sequence[Matched]) -> list[str]:
    return [each.cell.text for each in matched if each.position == position]


def _is_own_work(each: Matched, master: Sequence[MasterCell]) -> bool:
    released = "" if each.position is None else master[each.position].released
    return squeezed(each.cell.text) not in ("", squeezed(released))
