"""A route is a right answer made of parts. It gives an exercise its steps and shared mistakes."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import FrameType, FunctionType
from typing import Any

from coursekit.probes import names_in

Function = Callable[..., Any]


@dataclass(frozen=True)
class Route:
    """`steps` gives some of the function's variables, in order, the words that students see."""

    function: Function
    steps: Mapping[str, str] = field(default_factory=dict)

    def parts(self) -> list[Function]:
        """The functions that it calls, itself or through others of its own package."""
        found: dict[Function, None] = {}

        def visit(function: Function) -> None:
            for part in _helpers(function).values():
                if part not in found:
                    found[part] = None
                    visit(part)

        visit(self.function)
        return list(found)

    def swapping(self, part: Function, wrong: Function) -> Function:
        """This answer, with `wrong` called wherever `part` was."""
        copies = {part: wrong}

        def copied(function: Any) -> Function:
            if function not in copies:
                names = dict(function.__globals__)
                copy = FunctionType(function.__code__, names, None, function.__defaults__)
                copy.__kwdefaults__, copies[function] = function.__kwdefaults__, copy
                names.update({name: copied(each) for name, each in _helpers(function).items()})
            return copies[function]

        return copied(self.function)

    def recording(self, values: dict[str, Any]) -> Function:
        """This answer, which leaves each step's last value in `values`, under its words."""

        def notice(frame: FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code is self.function.__code__:
                values.update({words: frame.f_locals[name] for name, words in self.steps.items()})

        def call(*args: Any, **kwargs: Any) -> Any:
            outer = sys.getprofile()
            sys.setprofile(notice)
            try:
                return self.function(*args, **kwargs)
            finally:
                sys.setprofile(outer)

        return call


def _helpers(function: Any) -> dict[str, Function]:
    package = function.__module__.partition(".")[0]
    named = {name: function.__globals__.get(name) for name in names_in(function.__code__)}
    return {
        name: value
        for name, value in named.items()
        if isinstance(value, FunctionType)
        and not value.__closure__
        and value.__module__.partition(".")[0] == package
    }
