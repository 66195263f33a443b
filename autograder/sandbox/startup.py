"""Finds a way to run the sandbox here, proves that it hides what it should, and keeps it warm."""

import atexit
import inspect
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from autograder.content import installed, secret_packages
from autograder.course import SETTINGS_FILE, Course, Limits
from autograder.sandbox import inside, view
from autograder.sandbox.connection import Connection, SandboxError
from autograder.sandbox.interpreter import Interpreter, modes
from coursekit.calling import Message
from coursekit.reading.rerun import Stopped

INSTALL = (
    "On Debian or Ubuntu: sudo apt install bubblewrap. On Windows use WSL 2, and on a Mac a Linux "
    "virtual machine."
)
APPARMOR = (
    "AppArmor forbids this on Ubuntu 24.04 and later, until bubblewrap has its profile: "
    "sudo apt install apparmor-profiles && sudo apparmor_parser -r "
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict (docs/sandbox.md makes it last)."
)
REMEDIES = {
    "RTM_NEWADDR": APPARMOR,
    "setting up uid map": APPARMOR,
    "mount proc": "A container such as Docker's forbids this. Grade outside it.",
}
SEE_DOCS = "See docs/sandbox.md."
WITHOUT = "--no-sandbox goes on without it, which lets students' code do all that you can."

_current: list[Interpreter] = []  # at most one


def self_test(course: Course | None = None) -> None:
    """Raise SandboxError, with the reason, unless the sandbox runs and hides the course."""
    files = [course.folder / SETTINGS_FILE, course.folder_for("source")] if course else []
    _start(True, (), files).close()


def interpreter_for(sandboxed: bool, preload: tuple[str, ...]) -> Interpreter:
    """This process's interpreter, with those modules imported. One thread uses it at a time."""
    if not any((each.mode.sandboxed, each.preload) == (sandboxed, preload) for each in _current):
        close()
        _current.append(_start(sandboxed, preload))
    return _current[0]


@atexit.register
def close() -> None:
    while _current:
        _current.pop().close()


def _disown() -> None:
    while _current:
        _current.pop().disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)


def _start(sandboxed: bool, preload: tuple[str, ...], secret: Iterable[Path] = ()) -> Interpreter:
    if sandboxed and (sys.platform != "linux" or not shutil.which("bwrap")):
        raise SandboxError(f"The sandbox needs Linux and bubblewrap. {INSTALL} {WITHOUT}")
    failures = []
    for mode in modes(sandboxed):
        interpreter = Interpreter(mode, preload)
        try:
            confirm(interpreter, [*secret, *_always_secret()] if sandboxed else [])
        except (SandboxError, Stopped, OSError) as error:
            interpreter.close()
            failures.append(str(error).rstrip("."))
        else:
            return interpreter
    if not sandboxed:
        raise SandboxError(f"Students' code cannot be run here. {failures[-1]}.")
    remedy = next((REMEDIES[words] for words in REMEDIES if words in " ".join(failures)), SEE_DOCS)
    raise SandboxError(f"The sandbox cannot be used here. {failures[-1]}. {remedy} {WITHOUT}")


def confirm(interpreter: Interpreter, secret: list[Path]) -> None:
    """Look around from where a student's code will stand."""
    network = Path("/proc/self/ns/net").stat().st_ino if interpreter.mode.sandboxed else None
    call = f"look_around({[str(path) for path in secret]!r}, {network})"
    text = f"{inspect.getsource(inside)}\n{call}"
    with Connection(interpreter, Limits.memory_mb) as worker:
        statement: Message = {
            "label": "<self-test>",
            "cell": None,
            "text": text,
            "line": 1,
            "only": [],
        }
        if "number" not in (fault := worker.ask("run", statement | {"seconds": 60}, 60)):
            raise SandboxError(f"Its self-test failed: {fault.get('message', fault)}")


def _always_secret() -> list[Path]:
    """A file of each secret package, the masters, and all in the home folder but Python."""
    packages = [view.package_folder(name) for name in secret_packages()]
    masters = [each.masters for each in installed()]
    shown = view.shown()
    home = [
        path
        for path in Path("~").expanduser().glob("*")
        if path.parent != Path("/") and not any(each.is_relative_to(path) for each in shown)
    ]
    return [*(package / "__init__.py" for package in packages), *masters, *home]
