"""Runs a student's code on one case, and reports what happened as plain data.

A request is a dict:

    name       the student's function or class
    args       its arguments; `kwargs` holds those given by name
    probe      optional code for `probe(answer, *args, **kwargs)`, to run in place of a plain call
    forbidden  optional library calls, such as "scipy.softmax", or "sklearn" for all of a package;
               as a dict, it gives each the words in which the student is told
    strict     optional: whatever a library has deprecated is an error
    keep       optional name under which the result stays in the namespace, instead of returning

Code is `{"source": text, "name": function}`. An argument `{BUILT: code, "args": [...]}` stands
for what that function returns, which is how a case passes a callable or a random generator.

A reply has a `status`. With "ok" come the `value`, and the arguments `changed` in place. With
"missing", "not started", "error", "forbidden" or "stopped" comes a `message`. With "stopped" may
come the line `where` the code was.
"""

import __future__

import io
import linecache
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import (
    AbstractContextManager,
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
    suppress,
)
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, Protocol

import numpy as np

from coursekit.guards import CallWatch, OutOfTime, cpu_limit
from coursekit.plain import NotPlain, to_plain
from coursekit.probes import Unfit

BUILT = "$built"
MAX_PRINTED = 1000

Request = dict[str, Any]
Message = dict[str, Any]
StandIns = Mapping[str, Callable[..., Any]]


def stopped(reason: str) -> Message:
    """The reply for code that never answered, with a reason such as "ran out of time"."""
    return {"status": "stopped", "message": reason}


class Student(Protocol):
    """A student's code, wherever it runs."""

    def probe(self, request: Request, stand_ins: StandIns, cpu_seconds: float) -> Message:
        """`run_probe` on the student's namespace. Nobody trusts the reply."""


@dataclass(frozen=True)
class InProcess:
    """A student whose code runs in this process."""

    namespace: dict[str, Any]

    def probe(self, request: Request, stand_ins: StandIns, cpu_seconds: float) -> Message:
        lent = {name: plainly(function) for name, function in stand_ins.items()}
        return run_probe(self.namespace, request, lent, cpu_seconds)


def plainly(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, taking only plain data and functions, and returning plain data."""

    def sent(argument: Any) -> Any:
        return plainly(argument) if callable(argument) else to_plain(argument)

    return lambda *args, **kwargs: to_plain(
        function(*map(sent, args), **{name: sent(value) for name, value in kwargs.items()})
    )


def run_probe(
    namespace: dict[str, Any],
    request: Request,
    stand_ins: StandIns | None = None,
    cpu_seconds: float | None = None,
) -> Message:
    """Answer `request` from `namespace`, with `stand_ins` bound there for the time being."""
    if not callable(namespace.get(request["name"])):
        found = type(namespace[request["name"]]).__name__ if request["name"] in namespace else ""
        return {"status": "missing", "message": found}
    watch = CallWatch(request.get("forbidden", ()))
    bound = {name: watch.excused(function) for name, function in (stand_ins or {}).items()}
    printed = _Beginning()
    with redirect_stdout(printed), redirect_stderr(printed), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if request.get("strict"):
            module = namespace.get("__name__", "<string>")
            warnings.filterwarnings("error", category=DeprecationWarning, module=module)
        try:
            with binding(namespace, bound), _usual_arithmetic(), cpu_limit(cpu_seconds):
                reply = _call(namespace, request, watch)
        except OutOfTime as error:
            where = running_line(traceback.walk_tb(error.__traceback__), namespace)
            reply = stopped("ran out of time") | {"where": where}
        except (Exception, SystemExit) as error:
            reply = _failure(error, namespace)
    if watch.caught:
        reply = {"status": "forbidden", "message": watch.caught}
    return reply | {"printed": printed.getvalue()}


def plain_call(namespace: dict[str, Any], request: Request) -> Message:
    """The call alone, for a caller who keeps watch and catches what is raised."""
    return _call(namespace, request, nullcontext())


def load_code(code: Mapping[str, str]) -> Callable[..., Any]:
    """The function that a case or an exercise brought with it."""
    function: Callable[..., Any] = _run_source(code["source"])[code["name"]]
    return function


@lru_cache(maxsize=256)
def _run_source(source: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": "case"}
    # Annotations may name types that did not travel with the source.
    exec(compile(source, "<case>", "exec", __future__.annotations.compiler_flag), namespace)
    return namespace


def is_built(argument: Any) -> bool:
    return isinstance(argument, dict) and BUILT in argument


def _call(
    namespace: dict[str, Any], request: Request, watch: AbstractContextManager[None]
) -> Message:
    given = dict(enumerate(request["args"])) | request.get("kwargs", {})
    passed = {place: _argument(value) for place, value in given.items()}
    args = [value for place, value in passed.items() if isinstance(place, int)]
    kwargs = {place: value for place, value in passed.items() if isinstance(place, str)}
    answer = namespace[request["name"]]
    if request.get("probe"):
        answer, args = load_code(request["probe"]), [answer, *args]
    with watch:
        value = answer(*args, **kwargs)
    if request.get("keep"):
        namespace[request["keep"]], value = value, None
    try:
        value = to_plain(value)
    except NotPlain as error:
        raise Unfit(f"It returned {error}, which the check cannot read.") from None
    changed = [place for place in given if _changed(given[place], passed[place])]
    return {"status": "ok", "value": value, "changed": changed}


def _argument(value: Any) -> Any:
    if is_built(value):
        return load_code(value[BUILT])(*to_plain(value["args"]))
    return to_plain(value)


def _changed(before: Any, after: Any) -> bool:
    are_arrays = type(before) is type(after) is np.ndarray and before.shape == after.shape
    if are_arrays and before.tobytes() == after.tobytes():
        return False
    with suppress(Exception):  # `==` is quick, but arrays and nan defeat it.
        if is_built(before) or (before == after) is True:
            return False
    if type(before) is not type(after):
        return True
    if isinstance(before, dict):
        return before.keys() != after.keys() or any(_changed(before[k], after[k]) for k in before)
    if isinstance(before, list | tuple):
        return len(before) != len(after) or any(map(_changed, before, after))
    if isinstance(before, float | np.ndarray) and np.shape(before) == np.shape(after):
        # A nudge that was undone again may leave a little rounding behind.
        return not np.allclose(before, after, rtol=1e-12, atol=1e-9, equal_nan=True)
    return True


def _failure(error: BaseException, namespace: dict[str, Any]) -> Message:
    if isinstance(error, Unfit):
        return {"status": "error", "message": str(error)}
    frames = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace
    ]
    if isinstance(error, NotImplementedError) and not str(error) and frames:
        return {"status": "not started", "message": _name(frames[-1][0])}
    lines = [
        f"in {_name(code)}: {linecache.getline(code.co_filename, line).strip()}"
        for code, line in frames[-3:]
    ]
    summary = f"{type(error).__name__}: {error}"[:MAX_PRINTED]
    return {"status": "error", "message": "\n".join([summary, *dict.fromkeys(lines)])}


def running_line(frames: Iterable[tuple[FrameType, int]], namespace: dict[str, Any]) -> str:
    """The last of these lines that is the student's own, in words."""
    own = [(frame.f_code, line) for frame, line in frames if frame.f_globals is namespace]
    for code, line in own[-1:]:
        within = "a cell" if _name(code).startswith("<") else _name(code)
        return f"line {line} of {within}: `{linecache.getline(code.co_filename, line).strip()}`"
    return ""


def _name(code: CodeType) -> str:
    """The function's name as its author knows it, without Python's <locals> and <listcomp>."""
    return re.sub(r"\.<\w+>", "", code.co_qualname)


@contextmanager
def binding(namespace: dict[str, Any], names: Mapping[str, Any]) -> Iterator[None]:
    own = {name: namespace[name] for name in names if name in namespace}
    namespace.update(names)
    try:
        yield
    finally:
        for name in names:
            namespace.pop(name, None)
        namespace.update(own)


@contextmanager
def _usual_arithmetic() -> Iterator[None]:
    """Whatever scratch work has set, an overflow does not raise, and gradients are recorded."""
    torch = sys.modules.get("torch")
    with np.errstate(all="ignore"), torch.enable_grad() if torch else nullcontext():
        yield


class _Beginning(io.StringIO):
    """Keeps the start of what is printed, however much follows."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)
