"""The last cell and the grader read a notebook alike, and no scratch work costs a right answer."""

import random
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.grading import grade_notebook, master_submission
from autograder.questions.recording import VISIBLE
from coursekit.checks import ready_to_hand_in
from coursekit.checks.hand_in import rehearse
from coursekit.checks.visible import read_cases
from coursekit.plain import dumps, loads
from coursekit.reading.assemble import assemble
from coursekit.reading.cells import read_cells
from coursekit.reading.matching import match
from tests.grading.conftest import Draft

CASES = Path(__file__).parents[2] / "assignments" / "a1-features" / "a1-features.checks.json"
WRITTEN = ["how-many-features", "label-free-feature", "scaling-the-weights"]
NAIVE = "def log_softmax(scores):\n    return np.log(np.exp(scores) / np.exp(scores).sum())"
NGRAMS = "def ngrams(tokens, n):\n    {}\n    return [{}]"
RUNS = "' '.join(tokens[i : i + n]) for i in range(len(tokens) - n + 1)"


def finished(a1):
    draft = Draft(a1, master_submission(a1))
    for name in WRITTEN:
        draft.write(name, "It follows from the formula.")
    return draft


@pytest.fixture
def work(a1):
    return finished(a1)


@pytest.fixture
def last_cell(tmp_path, monkeypatch, capsys):
    shutil.copy(CASES, tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(draft):
        Path("renamed.ipynb").write_bytes(draft.to_bytes())
        ready_to_hand_in("a1-features")
        return " ".join(capsys.readouterr().out.split())

    return run


SCRATCH = [
    f"# Demo\n{NAIVE}",
    "#demo: scipy's\nfrom scipy.special import log_softmax",
    "## DEMO\nBIAS = 0.5",
    "# Demo\nfrom numpy import *\nngrams = sum = None",
    "np = 3",
    "np.seterr(all='raise')",
    "np.exp?",
    "print(reports)",
    "score = score(np.ones(2), {0: 1.0})",
    "max = min = 0",
    "name = input()",
    "import os\nos._exit(0)",
    "def broken(:",
    "%matplotlib inline\n!ls",
    "np.random.seed = 42",
    "import random\nrandom.seed = 0",
    "#@title A trial\n# Demo\nBIAS = 0.5",
]
TAKING_A_NAME = ["BIAS = 0.5", "from numpy import *", "len = lambda x: 0", "import math as np"]
SCRATCH += TAKING_A_NAME
# These would spoil the answers below them for good, so they come last.
LAST_ONLY = ["np.exp = np.log", NAIVE, "del np, phrases"]


@pytest.mark.parametrize(
    "text", SCRATCH[:8] + TAKING_A_NAME + LAST_ONLY, ids=lambda text: text[:22]
)
def test_a_last_scratch_cell_costs_nothing(work, text):
    work.add(text)
    result = work.grade()
    assert (result.points, result.attention) == (85, [])


@pytest.mark.parametrize("text", TAKING_A_NAME)
def test_a_name_taken_above_every_answer_costs_nothing(work, text):
    work.add(text, after="given-1")
    work.write("score", "def score(theta, f):\n    return sum(theta[j] * f[j] for j in f)")
    result = work.grade()
    assert result.points == 85
    assert any(repair.startswith("Put back") for repair in result.repairs)


def test_a_students_own_function_is_never_swapped_for_a_given_one(own_assignment):
    draft = own_assignment(
        ("given", "from math import prod, sqrt"),
        ("solution", "def prod(xs):\n    ### BEGIN SOLUTION\n    pass\n    ### END SOLUTION"),
        ("test", "assert prod([]) is None"),
    )
    draft.write("solution-2", "prod = lambda xs: 0\ndef sqrt(x): return x\nmax = 3")
    program = assemble(match(read_cells(draft.to_bytes()), draft.tests.cells), draft.tests.cells)
    assert [step.supplies for step in program.undoing] == [{"max"}]


def test_work_that_kept_the_stubs_raise_is_told_so(work, last_cell):
    work.write("ngrams", NGRAMS.format("raise NotImplementedError()", RUNS))
    work.write("predict", work.released("predict"))
    said = {each.name: each.summary for each in work.grade().outcomes if not each.points}
    assert said == {"ngrams": "It still raises NotImplementedError.", "predict": "Not started."}
    shown = last_cell(work)
    assert "`ngrams` stops at `raise NotImplementedError()`. Your code must replace" in shown
    assert "○ predict: not started." in shown


def test_the_last_cell_is_ready_in_spite_of_them_all(work, last_cell):
    assert "No saved notebook" in last_cell(Draft(work.tests, b'{"cells": []}'))
    for text in SCRATCH + LAST_ONLY:
        work.add(text)
    shown = last_cell(work)
    assert shown.startswith("✓ Ready to hand in: renamed.ipynb, saved")
    assert "Changes made since it was saved were not checked." in shown


def test_only_the_whole_word_makes_a_demo(work):
    work.write("ngrams", NGRAMS.format("pass", ""))
    work.add("# Demo\n" + NGRAMS.format("pass", RUNS))
    assert work.failed() == ["ngrams"]
    work.add("# Democracy\n" + NGRAMS.format("pass", RUNS))
    assert work.failed() == []


def test_a_demo_supplies_what_is_missing_and_nothing_more(work):
    work.add("# Demo\nSPACE, BIAS = ' ', 0.5", after="given-1")
    work.add("# Demo\nSPACE = '_'", after="demo-1")
    work.write("ngrams", NGRAMS.format("pass", RUNS.replace("' '", "SPACE")))
    work.add("# Demo\n" + work.text("phrases"))
    work.write("phrases", work.released("phrases"))
    assert work.failed() == []


@pytest.mark.parametrize(
    "answer",
    [
        NGRAMS.format("pass", RUNS.replace("' '", "s")).replace("n):", "n, s=s):"),
        NGRAMS.format("tokens = [s for s in tokens]", RUNS.replace("' '", "s")),
    ],
)
def test_a_demo_supplies_a_name_that_is_also_an_inner_variable(draft, answer):
    draft.add("# Demo\ns = ' '", after="given-1")
    draft.write("ngrams", answer)
    assert draft.failed() == []


def test_a_demo_does_not_run_for_the_sake_of_an_inner_function(draft):
    draft.write("ngrams", NGRAMS.format(f"def runs(): return [{RUNS}]", "*runs()"))
    draft.add("# Demo\nruns = ngrams(['a'], 1)")
    program = assemble(match(read_cells(draft.to_bytes()), draft.tests.cells), draft.tests.cells)
    assert all(step.is_own for step in program.steps)


def test_a_copied_demo_without_its_heading_is_the_students_own(draft):
    draft.duplicate("demo-1", NGRAMS.format("pass", RUNS))
    draft.cells.append(draft.cells.pop(draft.index("demo-1") + 1))
    draft.write("ngrams", NGRAMS.format("n += 1", RUNS))
    assert draft.failed() == []


def test_a_line_of_an_answer_runs_though_a_demo_has_it_too(own_assignment):
    draft = own_assignment(
        ("solution", "def f():\n    ### BEGIN SOLUTION\n    return 2\n    ### END SOLUTION"),
        ("test", "two = 1 + 1\nassert f() == 2"),
    )
    draft.write("solution-1", "two = 'scratch'\ntwo = 1 + 1\ndef f(): return two")
    assert draft.failed() == []


def test_the_last_cell_lends_each_function_as_it_was_where_it_passed(work, last_cell):
    helped = "def helper(tokens, n):\n    return [{}]\n" + NGRAMS.format(
        "pass", "*helper(tokens, n)"
    )
    work.write("ngrams", helped.format(RUNS))
    work.add("def helper(scores):\n    return scores", after="test-ngrams")
    work.add(NAIVE, after="test-log_softmax")
    assert work.failed() == []
    assert last_cell(work).startswith("✓ Ready to hand in")

    work.write("phrases", "def phrases(tokens, order):\n    return ngrams(tokens, order)")
    assert work.failed() == ["phrases"]
    assert "✓ ngrams: all 9 cases pass. ✗ phrases: " in last_cell(work)


def test_the_last_cell_shows_why_an_answer_is_not_defined(work, last_cell):
    work.write("ngrams", "def ngrams(tokens, n)\n    return []")
    assert "✗ ngrams: a cell does not run. Cell 8, line 1: SyntaxError" in last_cell(work)


def test_a_file_elsewhere_on_the_students_machine(work, last_cell):
    Path("space.txt").write_text(" ")
    space = f"open({Path('space.txt').resolve().as_posix()!r}).read()"
    work.write("ngrams", NGRAMS.format("'/content/drive/a.txt'", RUNS.replace("' '", space)))
    assert "use `/content/drive/a.txt`, but the grader has only" in last_cell(work)
    Path("space.txt").unlink()
    assert "No such file or directory" in work.grade().attention[0]


def test_a_timed_assignment_inside_an_answer(work):
    work.write("ngrams", NGRAMS.format(f"runs = %time list({RUNS})", "*runs"))
    assert work.failed() == []


def test_only_the_notebook_is_handed_in(work, last_cell):
    Path("helpers.py").write_text(NGRAMS.format("pass", RUNS))
    work.write("ngrams", "import helpers\n" + NGRAMS.format("pass", "*helpers.ngrams(tokens, n)"))
    shown = last_cell(work)
    assert shown.startswith("✗ Not finished")
    assert "your own `helpers`, but only the notebook is handed in" in shown


def test_a_library_that_the_grader_may_lack(work, last_cell):
    work.write("ngrams", NGRAMS.format("import pygments", RUNS))
    assert "Your answers import `pygments`, which the grader may not have" in last_cell(work)
    work.write("ngrams", NGRAMS.format("import exotic", RUNS))
    (flag,) = work.grade().attention
    assert "No module named 'exotic'" in flag


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_last_cell_has_the_graders_memory_and_no_gpu(work, last_cell):
    cases = loads(CASES.read_bytes())
    cases["grader"]["memory_mb"] = 100
    Path(CASES.name).write_text(dumps(cases))
    work.write("ngrams", NGRAMS.format("assert os.environ['CUDA_VISIBLE_DEVICES'] == '-1'", RUNS))
    work.add("import os, time", after="given-1")
    work.write("score", "def score(*_):\n    table = np.ones(30_000_000)\n    time.sleep(5)")
    shown = last_cell(work)
    assert "✓ ngrams" in shown
    assert "Your code needs more memory than the grader allows" in shown


def test_a_newer_python(work, last_cell):
    cases = loads(CASES.read_bytes())
    cases["grader"]["python"] = (3, 10)
    Path(CASES.name).write_text(dumps(cases))
    assert "The grader has Python 3.10, which is older than yours" in last_cell(work)

    work.write("ngrams", NGRAMS.format("import math; math.from_the_future", RUNS))
    assert "regrade under a newer Python" in work.grade().attention[0]
    work.write("ngrams", NGRAMS.format("new syntax", RUNS))
    assert work.grade().attention == []
    work.notebook["metadata"]["language_info"] = {"version": "3.99.0"}
    assert "regrade under a newer Python" in work.grade().attention[0]


def test_written_answers_are_read_alike(work, last_cell):
    work.write(WRITTEN[0], "YOUR ANSWER HERE")
    work.add("There are V times L.", after=WRITTEN[0], kind="markdown")
    work.write(WRITTEN[1], "*Your answer here.*")
    work.by_id[WRITTEN[2]] |= {"cell_type": "code", "source": ""}
    shown = last_cell(work)
    assert [f"Question {n} (5 points) has no answer" in shown for n in "123"] == [False, True, True]
    assert [each.untouched for each in work.grade().answers if each.max_points] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("answers", "comment", "looks"),
    [
        (["One. Two. Three.", "", ""], "", True),
        (["One.", "Two.\n\nThree.", ""], "", True),
        (["One.", "Two. Q3: three.", ""], "", True),
        (["One.", "It cancels. Scaling keeps the order, so the accuracy is flat.", ""], "", True),
        (["One.", "The curve falls from confident errors\nIt cancels for bomb.", ""], "", True),
        (["One.", "The bomb feature cancels, so no probability changes.", ""], "", False),
        (["One.", "Two.", ""], "\n# The accuracy is flat since the order stays.", True),
        (["(a) One.\n\n(b) One more.", "Two.", ""], "", False),
        (["", "", ""], "", False),
    ],
)
def test_a_blank_answer_that_may_be_elsewhere_needs_a_person(work, answers, comment, looks):
    for name, text in zip(WRITTEN, answers, strict=True):
        work.write(name, text or "YOUR ANSWER HERE")
    work.write("demo-5", work.text("demo-5") + comment)
    assert bool(work.grade().attention) == looks


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_stopping_the_last_cell_names_the_students_line(work, tmp_path):
    started = tmp_path / "started"
    loop = f"open({str(started)!r}, 'w').close()\n    while True: n += 1"
    work.write("ngrams", NGRAMS.format(loop, RUNS))
    shutil.copy(CASES, tmp_path)
    (tmp_path / "saved.ipynb").write_bytes(work.to_bytes())
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from coursekit.checks import *; ready_to_hand_in('a1-features')"
    )
    command = [sys.executable, "-X", "utf8", "-c", code]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, encoding="utf-8") as cell:
        while not started.exists() and cell.poll() is None:
            time.sleep(0.05)
        time.sleep(2)
        cell.send_signal(signal.SIGINT)
        shown = " ".join(cell.communicate()[0].split())
    assert "Your code was at line 3 of ngrams: `while True: n += 1`" in shown


def merge_down(draft, name):
    below = draft.cells[draft.index(name) + 1]
    below["source"] = f"{draft.delete(name)['source']}\n{below['source']}"


HABITS = [
    lambda draft, name: draft.duplicate(name),
    lambda draft, name: draft.add(draft.released(name)),
    lambda draft, name: draft.cells.append(draft.delete(name)),
    lambda draft, name: draft.cells.insert(0, draft.delete(name)),
    lambda draft, name: draft.delete(f"test-{name}"),
    lambda draft, name: draft.write(name, f"# Demo\n{draft.text(name)}"),
    lambda draft, name: draft.write(name, f"%%time\n{draft.text(name)}\nprint(undefined)"),
    lambda draft, name: draft.by_id[name].update(cell_type="markdown"),
    merge_down,
]
WRONG = {
    "ngrams": NGRAMS.format("n += 1", RUNS),
    "score": "def score(theta, vector):\n    return theta[99]",
    "log_softmax": NAIVE,
    "predict": "def predict(*args):\n    raise NotImplementedError()",
}


@pytest.mark.parametrize("seed", [*range(16), 21, 140, 200, 335, 1210])  # then some rare mixes
def test_the_last_cell_and_the_grader_agree_whatever_the_habits(a1, seed):
    rng, draft, cases = random.Random(seed), finished(a1), read_cases(CASES)
    wrong = rng.sample(sorted(WRONG), rng.choice([0, 0, 1, 2]))
    for name in wrong:
        draft.write(name, WRONG[name])
    for text in rng.sample(SCRATCH, 4):
        draft.add(text, after=f"test-{rng.choice(list(cases.exercises))}")
    for name in (changed := rng.sample(list(cases.exercises), 3)):
        rng.choice(HABITS)(draft, name)
    if "log_softmax" not in {*wrong, *changed}:
        draft.add(NAIVE, after="test-log_softmax")
    draft.add(rng.choice([text for text in LAST_ONLY if text != NAIVE]))
    if rng.random() < 0.3:
        draft.delete("given-1")
    draft.drop(*rng.choice([(), ("id",), ("metadata",), ("id", "metadata")]))

    notebook = draft.to_bytes()
    graded = grade_notebook(notebook, replace(a1, seed=VISIBLE), sandboxed=False).outcomes
    assert {each.name for each in graded if each.state != "passed"} == set(wrong)
    program = assemble(match(read_cells(notebook), cases.cells), cases.cells)
    for local, official in zip(rehearse(program, cases.cells, cases), graded, strict=True):
        if local.waits_for in wrong:  # only the grader has a right function to lend
            assert official.follow_through or official.name in wrong
        else:
            assert (local.points, local.mistake) == (official.points, official.mistake)
