"""A fresh Python on the student's own machine, which stands in for the grader's sandbox."""

import importlib
import math
import mmap
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO

from coursekit.calling import Message, running_line
from coursekit.checks.commands import Interrupted
from coursekit.reading.kernel import BACKEND, Kernel
from coursekit.reading.rerun import Stopped

# The Kernel keeps the limit on CPU time. This multiple of it catches code that only waits.
PATIENCE = 5
AS_THE_GRADER = {
    "AUTOGRADER_GRADING": "1",
    "CUDA_VISIBLE_DEVICES": "-1",
    "MPLBACKEND": BACKEND,
    "PYTHONHASHSEED": "0",
}
# The folder of coursekit also holds the student's other files, which the grader will not have.
START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import coursekit; del sys.path[0];"
    f"from {__name__} import serve; serve(sys.argv[2:])"
)


class LocalWorker:
    def __init__(self, setting: Message, preload: list[str], memory_mb: float) -> None:
        self.alive, self.seconds, self._line = True, 0.0, ""
        self._most_bytes = math.inf
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", START, Path(__file__).parents[2], *preload],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._folder.name,
            env=os.environ | AS_THE_GRADER,
            start_new_session=True,
        )
        self._replies: SimpleQueue[Message | None] = SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()
        try:
            self.ask("begin", setting | {"folder": self._folder.name}, 300)
        except Stopped:
            raise OSError("A fresh Python could not be started.") from None
        self._most_bytes = self._bytes() + memory_mb * 2**20

    def ask(self, order: str, arguments: Message, seconds: float) -> Message:
        assert self._process.stdin
        deadline, reply = time.monotonic() + PATIENCE * seconds + 5, None
        try:
            with suppress(OSError):
                pickle.dump((order, arguments), self._process.stdin)
                self._process.stdin.flush()
            while time.monotonic() < deadline:
                with suppress(Empty):  # short waits, or Windows would not see an interrupt
                    if (reply := self._replies.get(timeout=0.1)) is None:
                        raise Stopped("crashed")
                    self.seconds = reply.pop("cpu")
                    return reply
                if self._bytes() > self._most_bytes:
                    raise Stopped("needs more memory than the grader allows")
            raise Stopped("ran out of time")
        except KeyboardInterrupt:
            raise Interrupted(self._line) from None
        finally:
            if reply is None:
                self.close()

    def close(self) -> None:
        self.alive = False
        with suppress(OSError), self._process:
            self._process.kill()
        self._folder.cleanup()

    def _bytes(self) -> int:
        """The memory that it has asked for, as the grader counts it. Only Linux says."""
        with suppress(OSError):
            data_pages = Path(f"/proc/{self._process.pid}/statm").read_text("ascii").split()[5]
            return int(data_pages) * mmap.PAGESIZE
        return 0

    def _listen(self, stream: IO[bytes]) -> None:
        with suppress(Exception):
            while True:
                if isinstance(message := pickle.load(stream), str):
                    self._line = message
                else:
                    self._replies.put(message)
        self._replies.put(None)


def serve(preload: list[str]) -> None:
    """In the fresh Python: obey orders, and keep saying which of the student's lines is running."""
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    for name in preload:
        with suppress(Exception):
            importlib.import_module(name)
    kernel, main, lock, pause = Kernel(), threading.get_ident(), threading.Lock(), time.sleep

    def send(message: object) -> None:
        with lock:
            pickle.dump(message, replies)
            replies.flush()

    def report() -> None:
        with suppress(OSError):
            while True:
                pause(0.2)
                frames = reversed([*traceback.walk_stack(sys._current_frames()[main])])
                send(running_line(frames, getattr(kernel, "namespace", {})))
        os._exit(0)  # nobody is listening any more

    threading.Thread(target=report, daemon=True).start()
    while True:
        order, arguments = pickle.load(orders)
        send(getattr(kernel, order)(**arguments) | {"cpu": time.process_time()})
