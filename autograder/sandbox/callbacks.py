"""Runs trusted code on a student's arguments, which may be chosen to make it hang or swell."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import psutil

from coursekit.calling import Message
from coursekit.guards import OutOfTime, cpu_limit
from coursekit.reading.kernel import described

EXTRA_BYTES = 1 << 30
_process = lru_cache(maxsize=1)(psutil.Process)  # making one takes longer than most calls


def answer_call(function: Callable[..., Any], args: Any, kwargs: Any, seconds: float) -> Message:
    """The answer to a worker's call of a function that it was lent."""
    try:
        with bounded(seconds):
            return {"value": function(*args, **kwargs)}
    except (Exception, OutOfTime) as error:
        return described(error)


@contextmanager
def bounded(seconds: float) -> Iterator[None]:
    """Raise OutOfTime or MemoryError in the block, if it takes too much of either."""
    with _memory_limit(), cpu_limit(max(seconds, 0.1)):
        yield


@contextmanager
def _memory_limit() -> Iterator[None]:
    if sys.platform != "linux":
        yield
        return
    import resource

    before, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    limit = _process(os.getpid()).memory_info().data + EXTRA_BYTES
    if before == resource.RLIM_INFINITY or limit < before:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, ceiling))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (before, ceiling))
