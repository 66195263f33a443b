"""Ready-made probes: code that is handed a student's answer, and tries it in place of a call."""

import inspect
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any


class Unfit(Exception):
    """A probe cannot use the student's answer. The message tells the student why."""


def portable(function: Callable[..., Any]) -> dict[str, str]:
    """The code of one of coursekit's own functions, which every student has."""
    name = function.__name__
    return {"source": f"from {function.__module__} import {name}", "name": name}


def names_reached(answer: Any) -> set[str]:
    """A probe: the names that an answer mentions, itself or through others in its notebook."""
    reached, waiting = set[str](), [answer]
    notebook = None
    while waiting:
        value = waiting.pop()
        value = inspect.unwrap(value) if callable(value) else value  # past any decorator
        for function in vars(value).values() if inspect.isclass(value) else [value]:
            if inspect.isfunction(function):
                notebook = notebook or function.__globals__
                new = set(names_in(function.__code__)) - reached
                if function.__globals__ is notebook:
                    reached |= new
                    waiting += map(notebook.get, new)
    return reached


def names_in(code: CodeType) -> Iterator[str]:
    """The global names and attributes that the code mentions, in its inner functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def logits_and_gradients(
    module_class: Callable[..., Any],
    settings: dict[str, Any],
    weights: dict[str, Any],
    inputs: Any,
    upstream: Any,
) -> dict[str, Any]:
    """A probe: make a torch module, set its weights, and run it forward and backward.

    Students name their layers as they like, so each weight goes to the parameter that has its
    shape, or its transpose's: give the weights shapes that all differ. The gradients are those
    of sum(logits * upstream).
    """
    import torch

    module = module_class(**settings).eval()
    unset, placed = dict(module.named_parameters()), {}
    for name, weight in weights.items():
        fits = [key for key in unset if unset[key].shape in (weight.shape, weight.T.shape)]
        if not fits:
            raise Unfit(f"Your module has no parameter for {name}, of shape {weight.shape}.")
        parameter = unset.pop(fits[0])
        flipped = parameter.shape != weight.shape
        with torch.no_grad():
            parameter.copy_(torch.as_tensor(weight.T if flipped else weight))
        placed[name] = parameter, flipped
    for key, parameter in unset.items():
        raise Unfit(f"Your module has a parameter too many: {key}, {tuple(parameter.shape)}.")

    logits = module(torch.as_tensor(inputs))
    result = {"logits": logits}
    if logits.shape == upstream.shape:
        (logits * torch.as_tensor(upstream)).sum().backward()
        for name, (parameter, flipped) in placed.items():
            gradient = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
            result[f"gradient of {name}"] = gradient.T if flipped else gradient
    return result
