"""A written answer is found wherever near its question it was typed, or a person is told."""

import pytest

from autograder.grading import master_submission
from tests.grading.conftest import Draft

NAME = "how-many-features"
ANSWER = "There are V times L of them."


def question(draft):
    return draft.cells[draft.index(NAME) - 1]


def in_a_new_cell_below(draft):
    draft.add(ANSWER, after=NAME, kind="markdown")


def in_a_new_cell_above(draft):
    draft.add(ANSWER, after=question(draft)["id"], kind="markdown")


def in_a_code_cell(draft):
    draft.add(f"# {ANSWER}", after=NAME)


def in_a_copy(draft):
    draft.duplicate(NAME, ANSWER)


def in_place_of_the_cell(draft):
    in_a_new_cell_below(draft)
    draft.delete(NAME)


def under_the_question(draft):
    question(draft)["source"] += f"\n\n{ANSWER}"


def merged_with_the_question(draft):
    under_the_question(draft)
    draft.delete(NAME)


def in_its_cell_turned_into_code(draft):
    draft.by_id[NAME] |= {"cell_type": "code", "source": ANSWER}


@pytest.mark.parametrize("lost", [(), ("metadata", "id")], ids=["ids kept", "ids lost"])
@pytest.mark.parametrize(
    "write",
    [
        in_a_new_cell_below,
        in_a_new_cell_above,
        in_a_code_cell,
        in_a_copy,
        in_place_of_the_cell,
        under_the_question,
        merged_with_the_question,
        in_its_cell_turned_into_code,
    ],
)
def test_it_is_found(blank, write, lost):
    write(blank)
    blank.drop(*lost)
    answer = blank.grade().answers[-1]
    assert (answer.text.removeprefix("# "), answer.untouched) == (ANSWER, False)


def test_both_halves_of_a_split_answer_are_kept(draft):
    draft.duplicate(NAME, "And few of them fire.")
    assert draft.grade().answers[-1].text == f"{ANSWER}\n\nAnd few of them fire."


@pytest.mark.parametrize("lost", [(), ("metadata", "id")])
def test_a_blank_answer_is_known_to_be_blank(blank, lost):
    blank.drop(*lost)
    assert all(answer.untouched for answer in blank.grade().answers)


def test_a_deleted_answer_needs_a_person(draft):
    draft.delete(NAME)
    result = draft.grade()
    assert result.answers[-1].text is None
    assert result.attention == [f"The answer to {NAME} was not found. Look for it by hand."]


def test_a_blank_answer_with_prose_far_away_needs_a_person(blank):
    blank.add(ANSWER, after="given-1", kind="markdown")
    result = blank.grade()
    assert [cell.text for cell in result.added] == [ANSWER]
    assert NAME in result.attention[0]


@pytest.mark.parametrize(
    ("text", "is_blank"),
    [
        ("TODO", True),
        ("**My answer:**", True),
        ("<!-- YOUR ANSWER HERE -->", True),
        ("(a) YOUR ANSWER HERE\n\n(b) YOUR ANSWER HERE", True),
        ("{question}\n\nYOUR ANSWER HERE", True),
        ("{question}\n\nV L", False),
        ("(b)", False),
        ("(b) YOUR ANSWER HERE", False),
        ("Answer: b", False),
        ("(a) 0\n\n(b) YOUR ANSWER HERE", False),
    ],
)
def test_an_answer_has_words_of_the_students_own(blank, text, is_blank):
    blank.write(NAME, text.replace("{question}", question(blank)["source"]))
    assert blank.grade().answers[-1].untouched == is_blank


@pytest.mark.parametrize("code", ["V = 50\nprint(V * 3)", "# Demo\nprint('It is VL.')", "50 * 3"])
def test_code_beside_a_blank_is_no_answer_but_a_person_looks(blank, code):
    blank.add(code, after=NAME)
    result = blank.grade()
    assert result.answers[-1].untouched
    assert NAME in result.attention[0]


def test_a_half_that_was_printed_is_kept(draft):
    draft.add("print('And few fire.')", after=NAME)
    assert draft.grade().answers[-1].text == f"{ANSWER}\n\nprint('And few fire.')"


def test_a_copy_under_another_question_answers_that_one(a1):
    draft, other = Draft(a1, master_submission(a1)), "label-free-feature"
    draft.write(NAME, ANSWER)
    draft.write(other, "YOUR ANSWER HERE")
    draft.duplicate(NAME, "It cancels.")
    copy = draft.cells.pop(draft.index(NAME) + 1)
    draft.cells.insert(draft.index(other) + 1, copy)
    texts = {each.grade_id: each.text for each in draft.grade().answers}
    assert (texts[NAME], texts[other]) == (ANSWER, "It cancels.")
