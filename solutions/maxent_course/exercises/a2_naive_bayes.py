"""Assignment 2, second part: the weights that naive Bayes finds by counting."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.exercises import Case, exercise
from ref_impl import maxent
from ref_impl.arrays import Floats, Ints


@exercise(maxent.naive_bayes_weights, section="naive-bayes-weights", forbidden=["sklearn"])
def naive_bayes_weights(rng: Generator) -> Iterator[Case]:
    for size, words, labels, k in [(3, 2, 2, 1.0), (3, 3, 2, 0.5), (5, 3, 3, 2.0), (8, 5, 3, 0.1)]:
        counts = rng.integers(0, 4, (size, words)).astype(float)
        counts[0] = rng.permutation(words) + 2
        yield Case(counts, rng.permutation(np.arange(size) % labels), k)
    counts = counts.copy()
    counts[:, 1] = counts[2] = 0
    yield Case(counts, np.arange(size) % labels, 1.0, note="an unused word, and an empty document")
    yield Case(counts[:1, :1], np.zeros(1, int), 0.5, note="one document, word and label")
    yield Case(counts[:1, :3], np.zeros(1, int), 0.5, note="only one document")
    yield Case(counts[:2, :3], np.zeros(2, int), 0.5, note="only one label")
    yield Case(counts[:2, :1], np.array([1, 0]), 0.5, note="only one word")


@naive_bayes_weights.inputs
def any_counts(rng: Generator) -> Case:
    labels, words, more = rng.integers(1, 6, 3)
    targets = rng.permutation([*range(labels), *rng.integers(labels, size=more - 1)])
    counts = rng.integers(0, rng.integers(1, 9), (len(targets), words)).astype(float)
    return Case(counts, targets, rng.choice([0.01, 0.5, 1.0, 3.0]))


def by_label(counts: Floats, targets: Ints) -> Any:
    return np.array([counts[targets == y].sum(axis=0) for y in range(targets.max() + 1)]).T


def log_shares(counts: Any, axis: int = 0) -> Any:
    return np.log(counts / counts.sum(axis=axis, keepdims=True))


@naive_bayes_weights.route(
    c="the counts c(w, y)",
    smoothed="the smoothed counts c(w, y) + k",
    totals="the denominators c(y) + kV",
    likelihoods="the probabilities p(w | y)",
)
def by_counting(counts: Floats, targets: Ints, k: float) -> Any:
    c = by_label(counts, targets)
    smoothed = c + k
    totals = smoothed.sum(axis=0)
    likelihoods = smoothed / totals
    return log_shares(np.bincount(targets)), np.log(likelihoods)


@naive_bayes_weights.mistake("Presence in place of counts")
def presence(counts: Floats, targets: Ints, k: float) -> Any:
    """You count the documents that hold a word. c(w, y) counts every occurrence."""
    return log_shares(np.bincount(targets)), log_shares(by_label(np.sign(counts), targets) + k)


@naive_bayes_weights.mistake("The prior is a share of the words")
def by_words(counts: Floats, targets: Ints, k: float) -> Any:
    """Your weights are right. p(y) is the label's share of the documents, however long."""
    c = by_label(counts, targets)
    return log_shares(c.sum(axis=0)), log_shares(c + k)


@naive_bayes_weights.mistake("k is added to the denominator only once")
def k_once(counts: Floats, targets: Ints, k: float) -> Any:
    """You gave k to each of the V words, so a label's total has grown by more than k. As it
    is, its probabilities sum to more than 1."""
    c = by_label(counts, targets)
    return log_shares(np.bincount(targets)), np.log((c + k) / (c.sum(axis=0) + k))


@naive_bayes_weights.mistake("The denominator is that of add-one")
def plus_v(counts: Floats, targets: Ints, k: float) -> Any:
    """You add V to a label's total, which is right only when k is 1. Each of the V words was
    given k."""
    c = by_label(counts, targets)
    return log_shares(np.bincount(targets)), np.log((c + k) / (c.sum(axis=0) + len(c)))


@naive_bayes_weights.mistake("k is added to every document")
def each_document(counts: Floats, targets: Ints, k: float) -> Any:
    """A label with many documents then gains many times k. Add it once, to the label's totals."""
    return log_shares(np.bincount(targets)), log_shares(by_label(counts + k, targets))


@naive_bayes_weights.mistake("V counts only the words that occur")
def seen_words(counts: Floats, targets: Ints, k: float) -> Any:
    """A word that no document holds is given k too, so it counts towards V."""
    c = by_label(counts, targets)
    totals = c.sum(axis=0) + k * c.any(axis=1).sum()
    return log_shares(np.bincount(targets)), np.log((c + k) / totals)


@naive_bayes_weights.mistake("One total for all labels")
def one_total(counts: Floats, targets: Ints, k: float) -> Any:
    """You divide by the number of tokens in all the documents. c(y) counts only the label's."""
    c = by_label(counts, targets)
    return log_shares(np.bincount(targets)), np.log((c + k) / (c.sum() + k * len(c)))


@naive_bayes_weights.mistake("The prior is not logged")
def raw_prior(counts: Floats, targets: Ints, k: float) -> Any:
    """Your weights are right. A bias is added to them, so it must be a log too."""
    return np.bincount(targets) / len(targets), log_shares(by_label(counts, targets) + k)


@naive_bayes_weights.mistake("Normalised over labels, and not over words")
def over_labels(counts: Floats, targets: Ints, k: float) -> Any:
    """You have p(y | w). Naive Bayes needs p(w | y): each column should sum to 1."""
    return log_shares(np.bincount(targets)), log_shares(by_label(counts, targets) + k, axis=1)


@naive_bayes_weights.mistake("Divided by the number of documents")
def per_document(counts: Floats, targets: Ints, k: float) -> Any:
    """In p(w | y), c(y) is the number of word tokens in the label's documents. The number of
    documents belongs in the prior."""
    totals = np.bincount(targets) + k * counts.shape[1]
    return log_shares(np.bincount(targets)), np.log((by_label(counts, targets) + k) / totals)


@naive_bayes_weights.mistake("The prior is smoothed too")
def smoothed_prior(counts: Floats, targets: Ints, k: float) -> Any:
    """Your weights are right. For the biases, use each label's plain share of the documents."""
    return log_shares(np.bincount(targets) + k), log_shares(by_label(counts, targets) + k)


@naive_bayes_weights.mistake("Probabilities in place of their logs")
def not_logged(counts: Floats, targets: Ints, k: float) -> Any:
    """A score adds weights up, where naive Bayes multiplies probabilities. So the weights and
    the biases must be logs."""
    words = log_shares(by_label(counts, targets) + k)
    return np.exp(log_shares(np.bincount(targets))), np.exp(words)


@naive_bayes_weights.mistake("The weights are transposed")
def transposed(counts: Floats, targets: Ints, k: float) -> Any:
    """Your values are right, in shape (L, V). They need a row for each word, so that
    `counts @ weights` gives the scores."""
    return log_shares(np.bincount(targets)), log_shares(by_label(counts, targets) + k).T
