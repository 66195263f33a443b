"""How the capstone is scored. The local check and the grader differ only in their text.

The model is asked for one distribution at a time, and is shown a word only after it has
predicted it. The perplexity is worked out on the asking side.
"""

import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coursekit.calling import Student
from coursekit.checks.compare import as_numbers
from coursekit.checks.show import kind_of
from coursekit.checks.suite import Reply, read_reply
from coursekit.corpora import state_of_the_union
from coursekit.guards import OutOfTime
from coursekit.probes import Unfit, portable
from coursekit.splits import TextSplit

MODEL = "_capstone_model"
PASSAGES, PASSAGE_TOKENS = 4, 750
PREDICTING_SECONDS = 30  # for all the predictions together
GRACE_SECONDS = 5  # for training, on top of a tenth of its budget
WARM_UP_SECONDS = 20
MARGIN = 1.02  # A student's own version of a model should reach that model's rung.
SUM_TOLERANCE = 1e-3
FLOOR = 1e-12  # A probability of 0 counts as this, so that one underflow is not fatal.

Ids = NDArray[np.int64]
Passage = list[Ids]  # sentences that follow one another
Ladder = Sequence[tuple[str, float, float]]  # (model, its perplexity, share of the points)


@cache
def corpus() -> TextSplit:
    return state_of_the_union()


def draw_passages(sentences: Sequence[Ids], rng: np.random.Generator) -> list[Passage]:
    """Passages that do not overlap, one from each part of the text."""
    tokens = sum(map(len, sentences))
    parts = min(PASSAGES, max(1, tokens // PASSAGE_TOKENS), len(sentences))
    passages = []
    for part in np.array_split(np.arange(len(sentences)), parts):
        remaining = np.cumsum([len(sentences[i]) for i in part[::-1]])
        start = rng.integers(max(1, int(np.sum(remaining >= PASSAGE_TOKENS))))
        passage, room = [], PASSAGE_TOKENS
        for i in part[start:]:
            if room > 0:
                passage.append(sentences[i][:room])
                room -= len(sentences[i])
        passages.append(passage)
    return passages


def validation_passages() -> list[Passage]:
    """The text of the student's local check."""
    return draw_passages(corpus().valid, np.random.default_rng(0))


def score_model(
    name: str, student: Student, passages: Sequence[Passage], seconds: float, slowness: float
) -> tuple[Reply, str]:
    """Have the student's code train for `seconds` × `slowness`, then predict the passages.

    Returns a reply, whose value is the perplexity and whose message may quote the text, and any
    symptom of a known mistake.
    """

    def ask(seconds: float, **request: Any) -> Reply:
        return read_reply(student.probe(request, {}, seconds))

    training, predicting = seconds * slowness, PREDICTING_SECONDS * slowness
    ask(WARM_UP_SECONDS * slowness, name=name, args=[], probe=portable(warm_up))
    allowed = (1.1 * seconds + GRACE_SECONDS) * slowness
    reply = ask(allowed, name=name, args=[training, predicting], probe=portable(train), keep=MODEL)
    if reply.status != "ok":
        return reply, "slow training" * (reply.message == "ran out of time")

    # The model's own clock could be tampered with, so there is a far looser one on this side.
    deadline = time.monotonic() + 20 * predicting
    probabilities = []
    for words in (np.concatenate(passage) for passage in passages):
        for position, word in enumerate(words):
            reply = ask(predicting, name=MODEL, args=[words[:position]])
            after = f"After a history of {position} words"
            if reply.message == "ran out of time" or time.monotonic() > deadline:
                return Reply("stopped", "ran out of time"), "slow prediction"
            if reply.status != "ok":
                status = "error" if reply.status == "missing" else reply.status
                return Reply(status, f"{after}:\n{reply.message}"), ""
            if flaw := _flaw(reply.value):
                return Reply("no distribution", f"{after}, {flaw[1]}"), flaw[0]
            distribution = np.asarray(reply.value, dtype=float)
            probabilities.append(distribution[word] / distribution.sum())

    zeros = probabilities.count(0)
    perplexity = float(np.exp(-np.log(np.maximum(probabilities, FLOOR)).mean()))
    message = f"{zeros} of the {len(probabilities):,} words got probability 0." * (zeros > 0)
    return Reply("ok", message, perplexity), "zeros" * (zeros > 0)


def _flaw(value: Any) -> tuple[str, str] | None:
    """The symptom and the description of what stops `value` from being a distribution."""
    p, size = as_numbers(value), len(corpus().vocabulary)
    if p is None or p.shape != (size,):
        symptom = "one too many" * (p is not None and p.shape == (size + 1,))
        return symptom, f"the model returned {kind_of(value)}, not an array of shape ({size},)."
    with np.errstate(all="ignore"):
        if p.max() <= 0 and abs(np.exp(p).sum() - 1) <= SUM_TOLERANCE:
            return "logs", "the model returned numbers whose exps sum to 1."
        if not np.isfinite(p).all() or p.min() < 0:
            return "", "the model returned a probability that is negative, nan or inf."
        if abs(p.sum() - 1) > SUM_TOLERANCE:
            return "sum", f"the model's probabilities sum to {p.sum():.5g}."
    return None


def share_of_points(perplexity: float, ladder: Ladder) -> float:
    """Each rung's share at its perplexity, and between rungs a straight line in the log."""
    _, perplexities, shares = zip(*ladder, strict=True)
    return float(np.interp(-np.log(perplexity), -np.log(perplexities), shares))


def warm_up(_: Any) -> None:
    """A probe that pays, outside the budget, what a student's notebook will have paid already."""
    corpus()
    if torch := sys.modules.get("torch"):  # Its first optimiser takes seconds to import.
        torch.optim.SGD([torch.zeros(1)]).step()


def train(train_model: Any, seconds: float, predicting: float) -> Callable[[Ids], Any]:
    """A probe: the student's trained model, which keeps count of the time that it uses."""
    sentences = [sentence.copy() for sentence in corpus().train]
    next_distribution = train_model(sentences, len(corpus().vocabulary), seconds)
    if not callable(next_distribution):
        kind = kind_of(next_distribution)
        raise Unfit(f"It returned {kind}. It must return a function of the history.")

    def timed(history: Ids) -> Any:
        nonlocal predicting
        started = time.process_time()
        distribution = next_distribution(history)
        predicting -= time.process_time() - started
        if predicting < 0:
            raise OutOfTime
        return distribution

    return timed


def pace() -> float:
    """The CPU seconds that this machine takes over a fixed mix of Python and matrix work."""
    matrix = np.ones((256, 256), np.float32)
    times = []
    for _ in range(3):
        started = time.process_time()
        counts: dict[tuple[int, int], int] = {}
        for i in range(150_000):
            counts[i % 97, i % 89] = counts.get((i % 97, i % 89), 0) + 1
        for _ in range(100):
            np.tanh(matrix @ matrix)
        times.append(time.process_time() - started)
    return min(times)
