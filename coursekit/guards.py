"""Watches a student's code as it runs: for forbidden library calls, and for endless loops."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

LOOK_EVERY = 0.05  # seconds


class CallWatch:
    """Notes the first call of a forbidden function, under whatever name it was imported.

    "scipy.softmax" means any function called softmax anywhere in scipy, and "sklearn" means
    every function of that package.
    """

    def __init__(self, forbidden: Iterable[str]) -> None:
        self.forbidden = {(name.split(".")[0], name.split(".")[-1]): name for name in forbidden}
        self.caught = ""

    def __enter__(self) -> None:
        self.outer_profiler = sys.getprofile()
        if self.forbidden:
            sys.setprofile(self._notice)

    def __exit__(self, *_: object) -> None:
        if self.forbidden:
            sys.setprofile(self.outer_profiler)

    def excused(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """`function`, free to call what it likes: it is not the student's."""

        def call(*args: Any, **kwargs: Any) -> Any:
            profiler = sys.getprofile()
            sys.setprofile(None)
            try:
                return function(*args, **kwargs)
            finally:
                sys.setprofile(profiler)

        return call if self.forbidden else function

    def _notice(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            module, name = frame.f_globals.get("__name__"), frame.f_code.co_name
        elif event == "c_call":
            module = function.__module__ or type(function.__self__).__module__
            name = function.__name__
        else:
            return
        if not self.caught:
            package = str(module).partition(".")[0]
            whole_package = self.forbidden.get((package, package), "")
            self.caught = self.forbidden.get((package, name), whole_package)


class OutOfTime(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


@contextmanager
def cpu_limit(seconds: float | None) -> Iterator[None]:
    """Raise OutOfTime after this much CPU time. Several threads at once count as one."""
    if seconds is None or sys.platform == "emscripten":  # a page can only end its whole worker
        yield
        return
    cpu, wall = time.process_time() + seconds, time.monotonic() + seconds
    has_signals = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    watch = _by_signal if has_signals else _by_thread
    with watch(lambda: time.process_time() >= cpu and time.monotonic() >= wall):
        yield


@contextmanager
def _by_signal(is_late: Callable[[], bool]) -> Iterator[None]:
    def look(number: int, frame: FrameType | None) -> None:
        if is_late():
            raise OutOfTime
        if callable(outer_handler):  # A limit around this one goes on.
            outer_handler(number, frame)

    outer_handler = signal.signal(signal.SIGPROF, look)
    outer_timer = signal.setitimer(signal.ITIMER_PROF, LOOK_EVERY, LOOK_EVERY)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *outer_timer)
        signal.signal(signal.SIGPROF, outer_handler)


@contextmanager
def _by_thread(is_late: Callable[[], bool]) -> Iterator[None]:
    import ctypes

    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    target, done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def look() -> None:
        while not done.wait(LOOK_EVERY):
            if is_late() and not done.is_set():
                raise_in(target, ctypes.py_object(OutOfTime))

    watcher = threading.Thread(target=look, daemon=True)
    watcher.start()
    try:
        try:
            yield
        finally:
            done.set()
    finally:  # again, since the exception may have come just then. None comes after this.
        done.set()
        watcher.join()
