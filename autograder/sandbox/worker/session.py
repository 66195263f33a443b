"""The worker's side of the conversation with the grader.

The grader sends {"do": order, "serial": n, "with": arguments} and gets {"serial": n, "reply": ...}.
Meanwhile the worker may send {"serial": n, "call": ...}, and gets {"value": ...} or {"error": ...}.
The student's code shares this process and can say anything, so the grader believes none of it.
"""

import builtins
import io
import operator
import os
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import IO, Any

from coursekit.calling import Message
from coursekit.guards import cpu_limit
from coursekit.reading.kernel import Kernel, failure

from . import channel, confine

MAX_PRINTED = 100_000


class Session(Kernel):
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], sandboxed: bool) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._sandboxed = sandboxed
        self._pid = os.getpid()
        self._serial = 0
        self._codec = channel.Codec(self._lent_function)

    def serve(self) -> None:
        try:
            self._obey()
        finally:
            os._exit(0)  # without waiting for the student's threads

    def _obey(self) -> Message:
        """Carry out orders until something else comes: the answer to a call."""
        while "do" in (message := self._codec.loads(channel.receive(self._incoming, trusted=True))):
            outer, self._serial = self._serial, message["serial"]
            reply = getattr(self, message["do"])(**message["with"])
            if os.getpid() != self._pid:  # the student's code forked, and this is the copy
                os._exit(0)
            self._send({"reply": reply})
            self._serial = outer
        return dict(message)

    def _send(self, message: Message) -> None:
        channel.send(self._outgoing, self._codec.dumps(message | {"serial": self._serial}))

    def confine(self, memory_mb: float, **setting: Any) -> Message:
        self.begin(**setting)
        confine.set_limits(memory_mb, self._sandboxed)
        return {}

    def apply(self, operation: str, arguments: tuple[Any, ...], seconds: float) -> Message:
        """One step of a test that runs outside: fetch a name, call a function, read a field."""
        own: dict[str, Callable[..., Any]] = {
            "fetch": self.namespace.__getitem__,
            "store": self.namespace.__setitem__,
            "forget": self.namespace.__delitem__,
            "call": lambda function, args, kwargs: function(*args, **kwargs),
        }
        step = own.get(operation) or vars(builtins).get(operation) or vars(operator)[operation]
        printed = io.StringIO()
        try:
            with cpu_limit(seconds), redirect_stdout(printed):
                # A function may change its arguments, and the test may look.
                reply = {"value": step(*arguments), "after": arguments[1:2] * (operation == "call")}
        except BaseException as error:
            reply = failure(error)
        return reply | {"printed": printed.getvalue()[:MAX_PRINTED]}

    def _lent_function(self, _: int) -> Callable[..., Any]:
        def lent(*args: Any, **kwargs: Any) -> Any:
            self._send({"call": lent, "args": args, "kwargs": kwargs})
            answer = self._obey()
            if "error" in answer:
                raise getattr(builtins, answer["built_in"], RuntimeError)(answer["message"])
            return answer["value"]

        return lent
