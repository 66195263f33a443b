"""Sends to a worker and waits for its next message, without ever being held up by it."""

import os
import select
import threading
import time
from contextlib import suppress
from io import BytesIO
from queue import Empty, SimpleQueue
from typing import IO

from autograder.sandbox.worker import channel

CHUNK_BYTES = 1 << 16


def line_to(incoming: IO[bytes], outgoing: IO[bytes]) -> "PolledLine | ThreadedLine":
    return (PolledLine if hasattr(select, "poll") else ThreadedLine)(incoming, outgoing)


class PolledLine:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._unsent, self._unread = memoryview(b""), bytearray()
        for stream in (incoming, outgoing):
            os.set_blocking(stream.fileno(), False)

    def send(self, encoded: bytes) -> None:
        """Once before each message that is to be received, if only with no bytes."""
        self._unsent = memoryview(encoded)

    def receive(self, seconds: float) -> bytes | None:
        """None if it has not come by then. Raises what `channel.receive` does, or OSError."""
        deadline = time.monotonic() + seconds
        while self._unsent or len(self._unread) < self._next_size():
            stream = self._outgoing if self._unsent else self._incoming
            poll = select.poll()
            poll.register(stream, select.POLLOUT if self._unsent else select.POLLIN)
            if (left := deadline - time.monotonic()) <= 0 or not poll.poll(1000 * left):
                return None
            if self._unsent:
                self._unsent = self._unsent[os.write(stream.fileno(), self._unsent) :]
            elif chunk := os.read(stream.fileno(), CHUNK_BYTES):
                self._unread += chunk
            else:
                raise EOFError
        message = BytesIO(self._unread[: (size := self._next_size())])
        del self._unread[:size]
        return channel.receive(message, trusted=False)

    def _next_size(self) -> int:
        """A message that is too long is refused by its length alone."""
        length = int.from_bytes(self._unread[: channel.LENGTH_BYTES])
        return channel.LENGTH_BYTES + (length if length <= channel.MAX_BYTES else 0)

    def close(self) -> None:
        self._incoming.close()
        self._outgoing.close()


class ThreadedLine:
    """The same, more slowly, for Windows: it cannot poll a pipe."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._inbox: SimpleQueue[bytes | Exception] = SimpleQueue()
        threading.Thread(target=self._exchange, args=(incoming, outgoing), daemon=True).start()

    def send(self, encoded: bytes) -> None:
        self._outbox.put(encoded)

    def receive(self, seconds: float) -> bytes | None:
        with suppress(Empty):
            if isinstance(received := self._inbox.get(timeout=seconds), Exception):
                raise received
            return received
        return None

    def close(self) -> None:
        self._outbox.put(None)

    def _exchange(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        try:
            with incoming, outgoing:
                while (encoded := self._outbox.get()) is not None:
                    channel.send(outgoing, encoded)
                    self._inbox.put(channel.receive(incoming, trusted=False))
        except (EOFError, OSError, ValueError, MemoryError) as error:
            self._inbox.put(error)
