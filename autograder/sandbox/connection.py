"""The grader's side of the conversation with one worker. Every answer comes within a limit."""

import pickle
import shutil
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import Any, Self

import psutil

from autograder.content import secret_packages
from autograder.course import CourseError
from autograder.sandbox.callbacks import answer_call
from autograder.sandbox.interpreter import Interpreter
from autograder.sandbox.lines import line_to
from autograder.sandbox.remote import Border
from autograder.sandbox.watchdog import LOOK_EVERY, Watchdog
from autograder.sandbox.worker.channel import Codec, Encoded
from autograder.sandbox.worker.confine import NOBODY
from coursekit.calling import Message
from coursekit.plain import encode, to_plain
from coursekit.reading.rerun import Stopped

START_SECONDS = 300  # a first import of torch from a slow disk
UNREADABLE = "gave an answer that is too large, or unreadable"
PATIENCE = 60  # on however busy a machine, wait no more than this many times the limit


class SandboxError(CourseError):
    """Students' code cannot be run here. No student is at fault."""


class Connection:
    """To a process that runs one student's code, and that nothing outlives."""

    def __init__(self, interpreter: Interpreter, memory_mb: float, **setting: Any) -> None:
        """`setting` is for `Kernel.begin`."""
        self._interpreter = interpreter
        self._serial = 0
        self._cleanup = ExitStack()
        self.alive = True

        folder = "/tmp"
        if not interpreter.mode.sandboxed:
            scratch = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
            folder = self._cleanup.enter_context(scratch)
            if interpreter.mode.as_nobody:
                shutil.chown(folder, NOBODY)
        self._line = line_to(*interpreter.connect())
        self._watchdog = Watchdog(interpreter.pid, interpreter.mode.own_generations, memory_mb)
        self._cleanup.callback(self._end)
        setting = {"files": {}, "protected": [], "timed": False} | setting
        setting |= {"folder": folder, "memory_mb": memory_mb, "hidden": secret_packages()}
        try:
            self.ask("confine", setting, START_SECONDS)
        except Stopped as stopped:
            interpreter.close()
            complaint = interpreter.complaint or f"it {stopped}"
            raise SandboxError(f"The worker did not start: {complaint}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def seconds(self) -> float:
        """The time that the student's code has used, to within a reading or two."""
        return self._watchdog.seconds

    def ask(self, order: str, arguments: Message, seconds: float) -> Message:
        """The worker's untrusted reply, as plain data. Until it comes, it may call what it got."""
        border = Border(self, seconds)
        if order == "probe":
            arguments = arguments | {"requests": _encoded(pickle.dumps(arguments["requests"]))}
        reply = self.converse(order, arguments, seconds, border.codec)
        try:
            return reply if border.codec.has_been_plain else dict(to_plain(reply))
        except Exception:
            self.close()
            raise Stopped(UNREADABLE) from None

    def converse(self, order: str, arguments: Message, seconds: float, codec: Codec) -> Message:
        if not self.alive:
            raise Stopped("crashed")
        self._serial += 1
        try:
            outgoing = codec.dumps({"do": order, "serial": self._serial, "with": arguments})
            return self._converse(outgoing, self._serial, seconds, codec)
        except BaseException:  # half a conversation cannot be resumed
            self.close()
            raise

    def _converse(self, outgoing: bytes, serial: int, seconds: float, codec: Codec) -> Message:
        self._watchdog.look(waiting=False)
        # The worker keeps the exact limit itself. This one is for code that defeats that.
        allowed = 1.1 * seconds + 1
        deadline, looks_left = self.seconds + allowed, PATIENCE * allowed / LOOK_EVERY
        self._line.send(outgoing)
        while self.seconds < deadline and looks_left > 0 and not self._watchdog.excess:
            if not self.alive:  # it was stopped during one of its own calls
                raise Stopped("crashed")
            try:
                received = self._line.receive(LOOK_EVERY)
                started = time.thread_time()
                message: Any = None if received is None else codec.loads(received)
            except (EOFError, OSError):
                raise Stopped("crashed") from None
            except (ValueError, MemoryError):
                raise Stopped(UNREADABLE) from None
            if received is None:
                self._watchdog.look(waiting=True)
                looks_left -= 1
                continue
            match message:
                case {"serial": int(number), "reply": dict(reply)} if number == serial:
                    return reply
                case {"call": function, "args": tuple(args), "kwargs": dict(kwargs)} if (
                    codec.has_lent(function)
                ):
                    answer = answer_call(message["call"], args, kwargs, deadline - self.seconds)
                    self._line.send(codec.dumps(answer))
                case _:  # not an answer to this question: read on
                    self._line.send(b"")
            deadline -= time.thread_time() - started
            self._watchdog.look(waiting=False)
        raise Stopped(self._watchdog.excess or "ran out of time")

    def close(self) -> None:
        self.alive = False
        self._cleanup.close()

    def _end(self) -> None:
        mode = self._interpreter.mode
        if not mode.sandboxed or not mode.warm:  # else its namespace takes them all with it
            for process in self._watchdog.students_processes():
                with suppress(psutil.Error):
                    process.kill()
        self._line.close()
        self._interpreter.disconnect()


@lru_cache(maxsize=512)
def _encoded(requests: bytes) -> Encoded:
    """A whole class gets the same requests. The pickle, our own, is only a quick key."""
    return Encoded(encode(to_plain(pickle.loads(requests))))
