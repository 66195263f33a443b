"""Puts an attempt at an exercise into words."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from coursekit.calling import BUILT, is_built, load_code
from coursekit.checks.mistakes import Evidence, KnownMistake
from coursekit.checks.show import WIDTH, Verbatim, brief, one_line, packed, run_on, show
from coursekit.checks.suite import FINAL, Reply, Suite, Trial

MARGIN = 11
MAX_LINES = 20  # of all that a check shows
BY_HAND = 32  # A case with more numbers and words than this is shown only if all are larger.
STUB = "`raise NotImplementedError()`"
LOOK_FOR_A_LOOP = "Look there for a loop that never ends, or that does far more than it needs."


def paragraph(text: str) -> str:
    return textwrap.fill(text, WIDTH + MARGIN, break_long_words=False, break_on_hyphens=False)


def obstacle(name: str, reply: Reply, forbidden: Any = None) -> str:
    """Why there is no answer at all to judge."""
    if reply.status == "forbidden" and isinstance(forbidden, dict) and forbidden.get(reply.message):
        return str(forbidden[reply.message])
    if reply.status == "missing" and reply.message:
        return (
            f"`{name}` is no longer your function, but a value of type {reply.message}. A line "
            f"such as `{name} = {name}(...)` replaced it. Give that variable another name, and "
            "run your function's cell again."
        )
    if reply.where:
        return f"Your code {reply.message}, at {reply.where}. {LOOK_FOR_A_LOOP}"
    return {
        "missing": f"There is no function `{name}` yet. Run the cell that defines it.",
        "not started": f"`{reply.message}` stops at {STUB}. Your code must replace that line.",
        "forbidden": f"Your code calls {reply.message}, which would do the exercise for you.",
        "stopped": f"Your code {reply.message}.",
    }.get(reply.status, reply.message)


def failing_case(
    evidence: Evidence, mistakes: Sequence[KnownMistake], named: str = "", room: int = MAX_LINES
) -> str:
    """An input on which the code fails, what came back and what was expected, in `room` lines."""
    suite, replies = evidence.suite, evidence.replies
    if not evidence.failed:
        return ""
    if replies[-1].status in FINAL and replies[-1].status != "stopped":
        return paragraph(obstacle(suite.name, replies[-1], suite.forbidden))
    at = _most_telling(evidence, [each for each in mistakes if each.title != named])
    trial, reply = suite.trials[at], replies[at]
    fault = suite.fault(at, reply) if reply.status == "ok" else obstacle(suite.name, reply)
    ending = paragraph(fault or "").splitlines()[:3] if reply.status != "error" else []

    for compact in (False, True):
        rows = [(label, text.splitlines()) for label, text in _rows(suite, trial, reply, compact)]
        if 1 + sum(len(lines) for _, lines in rows) + len(ending) <= room:
            break
    while 1 + sum(len(lines) for _, lines in rows) + len(ending) > room:
        longest = max((lines for _, lines in rows), key=len)
        if len(longest) == 1:
            break
        longest[-2:] = [f"{longest[-2].removesuffix(' …')} …"]
    table = [f"  {label:<9}" + f"\n{' ' * MARGIN}".join(lines) for label, lines in rows]
    return "\n".join(["A case that fails:", *table, *ending])


def _most_telling(evidence: Evidence, others: Sequence[KnownMistake]) -> int:
    """Of the small cases that fail, the one in which fewest other mistakes give this answer."""
    sizes = {at: evidence.suite.trials[at].size for at in evidence.failed}
    small = [at for at in sizes if sizes[at] <= max(BY_HAND, min(sizes.values()))]
    rivals = [each for each in others if each.looks_like is None]

    def demerits(at: int) -> tuple[int, bool, int]:
        is_special = bool(evidence.suite.trials[at].note)
        return sum(evidence.alike(each, at) for each in rivals), is_special, sizes[at]

    return min(small, key=demerits)


def _rows(suite: Suite, trial: Trial, reply: Reply, compact: bool) -> Iterator[tuple[str, str]]:
    lay_out = packed if compact else show
    inputs = list(_inputs(suite, trial))
    if compact:
        given = run_on([f"{name}{one_line(value)}" for name, value in inputs])
    else:
        given = "\n".join(_labelled(name, value) for name, value in inputs)
    yield "input", f"(chosen for: {trial.note})\n" * bool(trial.note) + (given or "none")

    got, expected, place = reply.measured, trial.expected, ""
    part = suite.comparer.wrong_part(got, expected) if compact and reply.status == "ok" else None
    if part is not None and isinstance(expected, tuple | dict):  # The rest would only crowd it.
        got, expected, place = got[part], expected[part], f"[{brief(part)}] is "
    is_measured = (
        reply.status == "ok" and suite.measure and show(reply.value) != show(reply.measured)
    )
    if reply.status == "misshapen" or is_measured:
        yield "returned", lay_out(reply.value)
    if reply.status == "ok":
        yield "measured" if is_measured else "returned", place + lay_out(got)
    if reply.status == "error":
        yield "error", "\n".join(map(_clipped, reply.message.splitlines())) or "?"
    if not suite.measure or reply.status == "ok":
        yield "expected", place + lay_out(expected)
    if reply.printed.strip():
        yield "printed", "\n".join(map(_clipped, reply.printed.strip().splitlines()[:8]))


def _clipped(line: str) -> str:
    return line if len(line) <= 2 * WIDTH else f"{line[: 2 * WIDTH]} …"


def _labelled(start: str, value: Any) -> str:
    return start + show(value, WIDTH - len(start)).replace("\n", "\n" + " " * len(start))


def _inputs(suite: Suite, trial: Trial) -> Iterator[tuple[str, Any]]:
    """For a built argument: the maker's docstring, which says what it makes, and its arguments."""
    for place, value in [*enumerate(trial.request["args"]), *trial.request["kwargs"].items()]:
        start = f"{suite.parameter(place)} = "
        if not is_built(value):
            yield start, value
            continue
        maker = load_code(value[BUILT])
        yield start, Verbatim((maker.__doc__ or maker.__name__).splitlines()[0])
        for name, argument in zip(maker.__code__.co_varnames, value["args"], strict=False):
            yield f"  {name} = ", argument
