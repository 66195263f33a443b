"""What a student reads, from the first assignment's released cases."""

import json
import linecache
import lzma
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from coursekit.checks.display import Panel
from coursekit.plain import dumps, loads

RELEASED = Path(__file__).parents[2] / "assignments" / "a1-features"
CASES = "a1-features.checks.json"
NGRAMS = """
def ngrams(tokens, n):
    return [" ".join(tokens[i : i + n]) for i in range(len(tokens) - n + 1)]
"""
PHRASES = """
def phrases(tokens, order):
    return [p for n in range(order) for p in ngrams(tokens, n + 1)]
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a cell in the student's folder, and returns what it shows, on one line."""
    shutil.copy(RELEASED / CASES, tmp_path)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec("import numpy as np\nfrom coursekit.checks import *", namespace)

    def run(cell):
        linecache.cache["<cell>"] = (len(cell), None, cell.splitlines(keepends=True), "<cell>")
        exec(compile(cell, "<cell>", "exec"), namespace)
        return " ".join(capsys.readouterr().out.split())

    return run


def log_softmax(*lines):
    return "def log_softmax(s):\n    " + "\n    ".join(lines) + "\ncheck('log_softmax')"


def test_a_right_answer_passes_and_its_prints_stay_quiet(run):
    noisy = NGRAMS.replace("    return", "    print('debug')\n    return")
    assert run(noisy + "check('ngrams')") == "✓ ngrams: all 9 cases pass."


def test_a_known_mistake_gets_its_name_a_link_and_a_small_case(run):
    shown = run(log_softmax("return s - np.log(np.sum(np.exp(s), axis=-1, keepdims=True))"))
    assert shown.startswith("✗ log_softmax: No shift before exp.")
    assert (
        "Section 3.4, Computing it without overflow: http://localhost:8000/chapters/03-probabilities.html#log-sum-exp"
        in shown
    )
    assert "(chosen for: scores near 1000)" in shown
    assert re.search(r"returned array\(\[-?inf, ", shown)


def test_one_of_two_mistakes_is_still_named(run):
    shown = run(log_softmax("return s - np.log(np.exp(s).sum(axis=0))"))
    assert "Normalised over the wrong axis" in shown


def test_an_unknown_mistake_is_described_and_not_named(run):
    shown = run(log_softmax("return 3 * (s - np.logaddexp.reduce(s, axis=-1, keepdims=True))"))
    assert shown.startswith("✗ log_softmax: look at line 2.")
    assert "Your answer is 3 times the expected one." in shown


def test_an_exception_shows_the_students_line_and_prints(run):
    shown = run(log_softmax("print('got here')", "return s.reshape(7, 7)"))
    assert "line 3 raises an exception" in shown
    assert "ValueError: cannot reshape" in shown
    assert "in log_softmax: return s.reshape(7, 7)" in shown
    assert "printed got here" in shown


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("raise NotImplementedError()", "○ log_softmax: not started."),
        ("pass", "Is a `return` missing?"),
        ("raise SystemExit", "SystemExit"),
        ("return object()", "an object of type object"),
        ("return log_softmax(s)", "RecursionError"),
        ("from scipy.special import log_softmax as f; return f(s, -1)", "calls scipy.log_softmax"),
    ],
)
def test_a_check_never_raises(run, body, words):
    assert words in run(log_softmax(body))


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_an_endless_loop_is_stopped_at_the_graders_limit(run, monkeypatch, platform):
    monkeypatch.setattr(
        "coursekit.guards.sys", SimpleNamespace(**vars(sys) | {"platform": platform})
    )
    cases = loads(Path(CASES).read_text())
    cases["exercises"]["log_softmax"]["cpu_seconds"] = 0.1
    Path(CASES).write_text(dumps(cases))
    shown = run(log_softmax("while True:", "    try: s + 1", "    except Exception: pass"))
    assert "it does not finish" in shown
    assert re.search(r"at line [23] of log_softmax: `.*`\. Look there for a loop", shown)


def test_stopping_a_check_names_the_students_line(run):
    shown = run(log_softmax("s = s + 1", "raise KeyboardInterrupt"))
    assert "Your code was at line 3 of log_softmax: `raise KeyboardInterrupt`. Look" in shown


def test_after_a_restart_each_message_names_the_cell_to_run(run):
    assert "run the cell of ngrams first" in run(PHRASES + "check('phrases')")
    shown = run("def binary_features(*_):\n    return BIAS\ncheck('binary_features')")
    assert "`BIAS` comes from the cell that starts `from collections.abc" in shown
    shown = run(NGRAMS + "ngrams = ngrams(['a'], 1)\ncheck('ngrams')")
    assert "no longer your function, but a value of type list" in shown


def test_what_an_older_numpy_only_warns_of_fails_the_check(run):
    warns = "import warnings; warnings.warn('Conversion of an array', DeprecationWarning)"
    answer = log_softmax(warns, "return s - np.logaddexp.reduce(s, axis=-1, keepdims=True)")
    cases = loads(Path(CASES).read_text())
    for graders, words in [("1.0.0", "cases pass"), ("99.0.0", "is being removed")]:
        cases["grader"]["numpy"] = graders
        Path(CASES).write_text(dumps(cases))
        assert words in run(answer)


def test_cases_of_format_1_still_check_and_rehearse(run):
    for packed in Path(__file__).with_name("fixtures").glob("*.checks.json.xz"):
        Path(packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
    assert "No shift before exp" in run(
        log_softmax("return s - np.log(np.exp(s).sum(-1)[..., None])")
    )
    assert "to train and 30 to predict" in run("check('train_language_model')")
    notebook = json.loads((RELEASED / "a1-features.ipynb").read_text("utf-8"))
    next(cell for cell in notebook["cells"] if cell["id"] == "ngrams")["source"] = NGRAMS
    Path("saved.ipynb").write_text(json.dumps(notebook))
    shown = run("ready_to_hand_in('a1-features')")
    assert "✓ ngrams: all 8 cases pass. ○ phrases: not started." in shown
    assert shown.count("has no answer yet") == 3


def test_the_blame_goes_to_the_earlier_function_only_if_it_is_called(run):
    assert "fix ngrams first" in run(NGRAMS.replace(" + 1", "") + PHRASES + "check('phrases')")
    alone = "def phrases(tokens, order):\n    return tokens\ncheck('phrases')"
    assert "cases fail" in run(alone)


def test_the_summary_has_a_line_for_each_exercise(run):
    shown = run(NGRAMS + PHRASES + "check_all()")
    assert shown.startswith("○ 2 of 10 checks pass. ✓ ngrams")
    assert shown.count("not defined") == 8


@pytest.mark.parametrize("name", ["AUTOGRADER_GRADING", "NBGRADER_EXECUTION"])
def test_nothing_happens_during_grading(run, monkeypatch, name):
    monkeypatch.setenv(name, "autograde")
    assert run("check('ngrams'); check_all(); ready_to_hand_in('a1-features')") == ""


def test_trouble_with_the_cases_says_what_to_do(run):
    assert "This assignment has: ngrams, phrases" in run("check('ngram')")
    Path(CASES).write_text(dumps(loads(Path(CASES).read_text()) | {"format": 99}))
    assert "needs a newer coursekit" in run("check('ngrams')")
    Path(CASES).write_text("{")
    assert "is damaged" in run("check('ngrams')")
    Path(CASES).unlink()
    assert "Keep the notebook in the folder" in run("check('ngrams')")


def test_a_students_text_stays_text_in_the_panel():
    page = Panel("failed", "<i>", "`<u>`", "<script>", "<i>", '"><b>').html()
    assert not any(tag in page for tag in ("<i>", "<u>", "<b>", "<script>"))


def test_an_argument_may_be_changed_only_if_it_is_put_back(run):
    right = "return s - np.logaddexp.reduce(s, axis=-1, keepdims=True)"
    assert "all 14 cases pass" in run(log_softmax("s += 0.1", "s -= 0.1", right))
    assert "changed the caller's `scores` in place" in run(log_softmax("s += 0.1", right))
    emptied = NGRAMS.replace("return", "found =") + "    tokens.clear()\n    return found\n"
    assert "changed the caller's `tokens` in place" in run(emptied + "check('ngrams')")


SCORE = "def score(theta, vector):\n    return sum(theta[j] * f for j, f in vector.items())\n"
SHIFTED = log_softmax(
    "s = s - s.max(-1)[..., None]", "return s - np.log(np.exp(s).sum(-1))[..., None]"
)


@pytest.mark.parametrize(
    ("cell", "exercise", "name"),
    [
        (f"{NGRAMS}len = 3\ncheck('ngrams')", "ngrams", "len"),
        (f"{NGRAMS}{PHRASES}len = 3\ncheck('phrases')", "phrases", "len"),
        (f"{SCORE}from numpy import *\ncheck('score')", "score", "sum"),
        (f"np = 3\nmax = 0\n{SHIFTED}", "log_softmax", "np"),
    ],
)
def test_a_name_that_scratch_work_took_over_is_the_cause(run, cell, exercise, name):
    assert run(cell).startswith(f"✗ {exercise}: another line has replaced `{name}`.")


def test_such_a_name_is_not_blamed_for_a_wrong_answer(run):
    assert "replaced" not in run("max = 0\n" + log_softmax("return s - s.max()"))


def test_a_decorated_answer_is_not_blamed_for_an_earlier_one(run):
    wrapped = "import functools\nphrases = functools.wraps(phrases)(lambda *a, f=phrases: f(*a))\n"
    shown = run(NGRAMS.replace("- n + 1", "- n") + PHRASES + wrapped + "check('phrases')")
    assert shown.startswith("○ phrases: fix ngrams first.")


def test_a_call_or_a_function_where_a_name_belongs(run):
    assert "Give one, in quotes." in run(NGRAMS + "check(ngrams(['a'], 1))")
    assert "To check one function, use `check`." in run("check_all('ngrams')")
