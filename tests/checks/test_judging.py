import re
from pathlib import Path

import numpy as np
import pytest

from autograder.exercises import (
    Case,
    Exercise,
    InProcess,
    at_least,
    built,
    explain,
    find,
    judge,
    source_of,
)
from book import sections
from coursekit.calling import run_probe
from ref_impl import maxent

ROOT = Path(__file__).parents[2]
SCALE = 2


def student(source):
    namespace = {"np": np}
    exec(source, namespace)
    return InProcess(namespace)


def test_the_sections_have_the_books_numbers():
    assert sections.TABLE.read_text("utf-8") == sections.table(), "run `python -m book.sections`"


def test_the_guides_examples_work():
    guide = (ROOT / "docs" / "writing-exercises.md").read_text("utf-8")
    own = dict(re.findall(r"```python\n# COURSE/exercises/(\S+)\n(.*?)```", guide, flags=re.S))
    entropy = "def entropy(p):\n    return -sum(x * np.log(x) for x in p if x)"
    assert judge(find("entropy", own), student(entropy), 1).share == 1
    in_bits = student(entropy.replace("log", "log2"))
    assert judge(find("entropy", own), in_bits, 1).mistake == "Bits in place of nats"

    mean = student("def score(t, v):\n    return np.mean([t[j] * v[j] for j in v] or 0)")
    assert judge(find("score", own), mean, 1).mistake == "A mean in place of a sum"
    assert judge(find("score"), mean, 1).mistake == ""


def test_an_unknown_or_broken_exercise_gets_one_line():
    with pytest.raises(ValueError, match="No exercise is called 'nothing_such'"):
        find("nothing_such")
    with pytest.raises(ValueError, match=r"exercises/mine\.py does not run: NameError"):
        find("score", {"mine.py": "oops"})


def test_follow_through_lends_earlier_functions_but_never_the_exercises_own():
    calls_ngrams = "def phrases(t, n):\n    return sum((ngrams(t, i + 1) for i in range(n)), [])"
    alone = student(calls_ngrams)
    assert judge(find("phrases"), alone, 1).follow_through
    assert "ngrams" not in alone.namespace
    calls_itself = student("def phrases(t, n):\n    return phrases(t, n)")
    assert judge(find("phrases"), calls_itself, 1).failure == "error"


def test_follow_through_keeps_a_right_function_whose_list_the_answer_counts_on():
    lists = student(
        "def label_scores(theta, index, tokens, labels, order=1):\n"
        "    fired = [binary_features(tokens, y, order) for y in labels]\n"
        "    return [score(theta, feature_vector(each, index)) for each in fired]\n"
        "def predict(theta, index, tokens, labels, order=1):\n"
        "    scores = label_scores(theta, index, tokens, labels, order)\n"
        "    return labels[scores.index(max(scores))]"
    )
    outcome = judge(find("predict"), lists, 1)
    assert outcome.share == 1
    assert outcome.follow_through


def test_a_outcome_quotes_nothing_from_the_hidden_cases():
    telltale = student("def ngrams(tokens, n):\n    print(tokens)\n    raise KeyError(tokens)")
    assert len({judge(find("ngrams"), telltale, seed) for seed in range(3)}) == 1
    assert "KeyError" in explain(find("ngrams"), telltale)


@pytest.mark.parametrize(
    "reply",
    [
        None,
        {"status": "passed"},
        {"status": "ok"},
        {"status": np.zeros(2), "message": ""},
        {"status": "error", "message": 3},
        {"status": "not started", "message": ""},
        {"status": "ok", "value": {"$between": 3}, "changed": []},
        {"status": "ok", "value": {"$between": ("a", "b")}, "changed": [[]]},
        {"status": "ok", "value": {"$between": ("a", "b")}, "changed": [99]},
        {"status": "ok", "value": [np.zeros((2, 2)), {1: {2}}], "changed": [], "printed": 1},
        {"status": "ok", "value": np.zeros((1, 0)), "changed": []},
    ],
)
def test_no_reply_however_odd_earns_points_or_stops_the_judge(reply):
    class Odd:
        def probe(self, *_):
            return reply

    for name in ("ngrams", "build_index", "score", "log_softmax", "predict"):
        assert judge(find(name), Odd(), 1).share == 0
        assert explain(find(name), Odd())


def scaled(x):
    return SCALE * np.asarray(x)


def line(slope):
    """A straight line through the origin."""
    return lambda x: slope * scaled(x)


def closeness(answer, truth):
    return {"closeness": -abs(answer - truth)}


def test_a_callable_a_measure_and_a_threshold_together():
    def cases(rng):
        slope = rng.uniform(1, 2)
        yield Case(built(line, slope), truth=2 * slope, expect={"closeness": at_least(-0.01)})

    exercise = Exercise("slope", cases, lambda f: f(1), "slopes", measure=closeness)
    assert judge(exercise, student("def slope(f):\n    return f(3) - f(2)"), 1).share == 1
    wrong = student("def slope(f):\n    return 0")
    assert judge(exercise, wrong, 1).share == 0
    assert "f = A straight line through the origin." in explain(exercise, wrong)
    assert "form that the docstring" in explain(exercise, student("slope = lambda f: 'steep'"))


def leaky(scores):
    return maxent.softmax(scores)


@pytest.mark.parametrize("function", [leaky, maxent.softmax])
def test_the_reference_cannot_be_sent_to_students(function):
    with pytest.raises(ValueError, match=function.__name__):
        source_of(function)


def test_gradients_are_recorded_though_scratch_work_turned_them_off():
    import torch

    with torch.no_grad():
        reply = run_probe({"f": lambda: torch.is_grad_enabled()}, {"name": "f", "args": []})
    assert reply["value"] is True
