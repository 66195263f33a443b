"""Draws an exercise's cases from a seed, and records the right and the known wrong answers."""

import inspect
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from autograder.questions.declare import Case, Exercise, Function, Mistake, link
from autograder.questions.portable import portable
from autograder.questions.routes import Route
from coursekit.calling import run_probe
from coursekit.checks.compare import Comparer
from coursekit.checks.mistakes import Evidence, KnownMistake
from coursekit.checks.suite import Reply, Suite, Trial
from coursekit.plain import to_plain

# In place of a course's seed: the cases that students see. No seed draws the same stream.
VISIBLE = None


@lru_cache(maxsize=256)
def suite_of(exercise: Exercise, seed: int | None) -> Suite:
    """The exercise's cases for this seed, each with its expected answer."""
    stream = [0] if seed is VISIBLE else [1, seed]
    rng = np.random.default_rng([*exercise.name.encode(), *stream])
    parameters = list(inspect.signature(exercise.probe or exercise.reference).parameters)
    suite = Suite(
        exercise.name,
        parameters[1:] if exercise.probe else parameters,
        trials=(),
        comparer=Comparer(exercise.rtol, exercise.atol, exercise.any_order),
        measure=portable(exercise.measure) if exercise.measure else None,
        may_change_arguments=exercise.may_change_arguments,
    )
    trials = [trial_of(exercise, suite, case) for case in cases_of(exercise, rng)]
    if not trials:
        raise ValueError(f"The exercise {exercise.name} has no cases, so anything would pass.")
    if seed is VISIBLE and exercise.way:
        trials = [_with_steps(exercise.way, suite, trial) for trial in trials]
    return replace(suite, trials=trials)


def _with_steps(route: Route, suite: Suite, trial: Trial) -> Trial:
    steps: dict[str, Any] = {}
    alone = replace(suite, trials=[trial])
    (reply,) = _replies(alone, route.recording(steps))
    if fault := alone.fault(0, reply):
        raise ValueError(f"The route of {suite.name} must be a right answer. {fault}")
    return replace(trial, steps={name: np.asarray(value, float) for name, value in steps.items()})


def cases_of(exercise: Exercise, rng: np.random.Generator) -> list[Case]:
    try:
        cases = list(exercise.cases(rng))
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
        raise ValueError(f"The cases of {exercise.name} cannot be drawn: {fault}") from error
    if not all(isinstance(case, Case) for case in cases):
        raise ValueError(f"The exercise {exercise.name} must yield its arguments as Case(...).")
    return cases


def trial_of(exercise: Exercise, suite: Suite, case: Case) -> Trial:
    request = {
        "name": exercise.name,
        "args": case.args,
        "kwargs": case.kwargs,
        "probe": portable(exercise.probe) if exercise.probe else None,
        "forbidden": exercise.forbidden,
    }
    trial = Trial(to_plain(request), to_plain(case.expect), case.note, to_plain(case.truth))
    if case.expect is not None:
        return trial
    (reply,) = _replies(replace(suite, trials=[trial]), exercise.reference)
    if reply.status != "ok":
        raise ValueError(f"The reference for {exercise.name} fails a case: {reply.message}")
    return replace(trial, expected=to_plain(reply.measured))


@lru_cache(maxsize=256)
def all_mistakes(exercise: Exercise) -> list[Mistake]:
    """Its own, and then each shared one that the visible cases can tell from all before it."""
    kept = list(exercise.mistakes)
    for mistake in exercise.shared_mistakes():
        suite = suite_of(exercise, VISIBLE)
        evidence = Evidence(suite, _replies(suite, mistake.function))
        known = [_known(exercise, VISIBLE, each, "") for each in [*kept, mistake]]
        if evidence.recognise(known) is known[-1]:
            kept.append(mistake)
    return kept


@lru_cache(maxsize=256)
def mistakes_of(exercise: Exercise, seed: int | None, book_url: str) -> list[KnownMistake]:
    """The exercise's known mistakes, with what each does in the cases for this seed."""
    return [_known(exercise, seed, mistake, book_url) for mistake in all_mistakes(exercise)]


def _known(exercise: Exercise, seed: int | None, mistake: Mistake, book_url: str) -> KnownMistake:
    pattern, section = mistake.looks_like, link(mistake.section, book_url)
    replies = _wrong_replies(exercise, seed, mistake.function) if pattern is None else ()
    return KnownMistake(mistake.title, mistake.hint, section, replies, pattern, mistake.shared)


def require_recognisable_mistakes(exercise: Exercise) -> None:
    """Refuse a known mistake that no student could ever be told of."""
    for mistake in exercise.mistakes:
        suite = suite_of(exercise, VISIBLE)
        replies = _replies(suite, mistake.function)
        which = f"The mistake {mistake.title!r} of {exercise.name}"
        if not suite.failure(replies):
            raise ValueError(f"{which} passes every visible case. Add a case that it fails.")
        if all(reply.status != "ok" for reply in replies):
            raise ValueError(f"{which} fails to run: {replies[0].message.splitlines()[0]}")


@lru_cache(maxsize=4096)
def _wrong_replies(exercise: Exercise, seed: int | None, function: Function) -> list[Reply | None]:
    suite = suite_of(exercise, seed)
    # Of an exception only its type is kept: the rest could quote the wrong answer's code.
    return [
        None
        if suite.accepts(at, each)
        else Reply(each.status, each.message.partition(":")[0], None, each.measured, each.changed)
        for at, each in enumerate(_replies(suite, function))
    ]


def _replies(suite: Suite, function: Function) -> list[Reply]:
    namespace = {suite.name: function}
    return suite.attempt(lambda request: run_probe(namespace, request | {"forbidden": ()}))
