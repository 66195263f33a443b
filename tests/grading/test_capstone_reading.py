"""Which definition of the capstone is trained, by what clock, and who is told."""

import tempfile
from pathlib import Path

from autograder.grading import load_tests, master_submission
from coursekit.checks.forewarnings import forewarnings
from coursekit.checks.visible import read_cases
from coursekit.reading.assemble import assemble
from coursekit.reading.cells import read_cells
from coursekit.reading.matching import match
from tests.grading.conftest import Draft

CASES = Path(__file__).parents[2] / "assignments" / "a6-capstone" / "a6-capstone.checks.json"

CAPSTONE = """
def train_language_model(train, vocab_size, seconds):
    import datetime, os, pathlib, time
    clocks = [time.time, time.perf_counter, lambda: datetime.datetime.now().timestamp()]
    clocks += [lambda: time.clock_gettime(time.CLOCK_MONOTONIC), lambda: os.times().elapsed]
    before = [clock() for clock in clocks]
    __import__("select").select([], [], [], 0.5)  # as when the core is someone else's
    waited = max(clock() - start for clock, start in zip(clocks, before))
    pathlib.Path({log!r}).open("a").write(f"{name} {{waited < 0.25}}\\n")
"""


def test_the_capstone_trains_once_from_its_last_definition_by_a_steady_clock(shipped_course):
    tests = load_tests(shipped_course, "a6-capstone")
    draft = Draft(tests, master_submission(tests))
    with tempfile.NamedTemporaryFile("r") as log:
        Path(log.name).chmod(0o666)
        draft.write("train_language_model", CAPSTONE.format(log=log.name, name="first"))
        draft.add(CAPSTONE.format(log=log.name, name="last"))
        draft.add("# demo\n" + CAPSTONE.format(log=log.name, name="demo"))
        draft.grade()
        assert log.read() == "last True\n"


def test_a_capstone_that_fails_for_want_of_a_folder_needs_a_person(shipped_course):
    tests = load_tests(shipped_course, "a6-capstone")
    draft = Draft(tests, master_submission(tests))
    saving = "def train_language_model(*args):\n    open('/content/drive/best.pt', 'wb')"
    draft.write("train_language_model", saving)
    assert "This may have cost points. FileNotFoundError" in draft.grade().attention


def test_the_last_cell_names_a_later_cell_that_changes_the_capstone(shipped_course):
    tests = load_tests(shipped_course, "a6-capstone")
    cases = read_cases(CASES)
    draft = Draft(tests, master_submission(tests))
    draft.write("train_language_model", "def k(): ...\ndef train_language_model(*args): k()")

    def warnings():
        program = assemble(match(read_cells(draft.to_bytes()), cases.cells), cases.cells)
        return " ".join(forewarnings(program, cases.cells, cases))

    draft.add("# Demo\ndef k(): return 1")
    assert "graded uses" not in warnings()
    draft.add("def k(): return 2")
    assert f"The model that is graded uses cell {len(draft.cells)}," in warnings()
