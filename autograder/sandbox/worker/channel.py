"""The one way across the sandbox's border: a length, and then a dict as JSON.

Plain data and a few everyday types are copied. Anything else stays where it is, and crosses as a
number: for an object on the sender's side ("mine"), or one that the receiver sent ("yours").
"""

import base64
import dataclasses
import json
from collections import Counter, defaultdict
from collections.abc import Callable, ItemsView, Iterator, KeysView
from contextlib import suppress
from typing import IO, Any

import numpy as np

from coursekit import plain
from coursekit.calling import Message

LENGTH_BYTES = 8
MAX_BYTES = 32 << 20
MAX_ITEMS = 2_000_000  # each costs its reader far more memory than its few bytes
MAX_DEPTH = 12  # below this, only plain data is copied


def _generator(state: str) -> np.random.Generator:
    generator = np.random.default_rng(0)
    generator.bit_generator.state = json.loads(state)
    return generator


MAKERS: dict[str, Callable[..., Any]] = {
    "Counter": lambda pairs: Counter(dict(pairs)),
    "defaultdict": defaultdict,
    "keys": lambda items: dict.fromkeys(items).keys(),
    "items": lambda pairs: dict(pairs).items(),
    "generator": _generator,
    "bytes": base64.b64decode,
    "complex": complex,
    "scalar": lambda array: array.reshape(())[()],
}


@dataclasses.dataclass(frozen=True)
class Encoded:
    """Plain data that is sent often, and was encoded beforehand."""

    tree: Any


class Codec:
    """One side's table of the objects that it has lent, and of its proxies for the other's."""

    def __init__(self, make_proxy: Callable[[int], object]) -> None:
        self._make_proxy = make_proxy
        self._handles: dict[int, Message] = {}  # by id(); the two tables below keep each alive
        self.has_been_plain = True  # all that it has read so far
        self._lent: list[object] = []
        self._proxies: dict[int, object] = {}

    def dumps(self, value: object) -> bytes:
        body = json.dumps(self._encode(value, 0), separators=(",", ":")).encode()
        return len(body).to_bytes(LENGTH_BYTES) + body

    def loads(self, body: bytes) -> Any:
        """Whatever `body` holds, no code of the sender's runs on this side."""
        try:
            return json.loads(body, object_hook=self._decode)
        except Exception:
            raise ValueError("the message cannot be read") from None

    def has_lent(self, value: object) -> bool:
        return "mine" in self._handles.get(id(value), ())

    def _encode(self, value: Any, depth: int) -> Any:
        if type(value) in plain.SIMPLE:
            return value
        if id(value) in self._handles:
            return self._handles[id(value)]
        if type(value) is Encoded:
            return value.tree
        depth += 1
        if depth < MAX_DEPTH:
            if isinstance(value, list | tuple):
                is_flat = plain.SIMPLE.issuperset(map(type, value))
                items = value if is_flat else [self._encode(item, depth) for item in value]
                return items if isinstance(value, list) else {"tuple": items}
            if type(value) not in (dict, np.ndarray) and (made := _made(value)):
                return {"made": [self._encode(part, depth - 1) for part in made]}
            if isinstance(value, dict):
                return {"dict": [[self._encode(x, depth) for x in pair] for pair in value.items()]}
        if not isinstance(value, Iterator) and not dataclasses.is_dataclass(value):
            with suppress(plain.NotPlain):
                return plain.encode(plain.to_plain(value))
        self._lent.append(value)
        return self._handles.setdefault(id(value), {"mine": len(self._lent) - 1})

    def _decode(self, tagged: Message) -> Any:
        if "tuple" in tagged or "dict" in tagged or "array" in tagged:
            return plain.decode(tagged)
        self.has_been_plain = False
        match tagged:
            case {"made": [kind, *parts]}:
                return MAKERS[kind](*parts)
            case {"yours": int(number)} if number >= 0:
                return self._lent[number]
            case {"mine": int(number)}:
                if number not in self._proxies:
                    self._proxies[number] = self._make_proxy(number)
                    self._handles[id(self._proxies[number])] = {"yours": number}
                return self._proxies[number]
        return plain.decode(tagged)


def _made(value: Any) -> tuple[Any, ...]:
    """For an everyday type, a key of MAKERS and its arguments."""
    match value:
        case Counter():
            return "Counter", list(value.items())
        case defaultdict():
            return "defaultdict", value.default_factory, dict(value)
        case KeysView() | ItemsView():  # which are in order, and equal to sets
            return "keys" if isinstance(value, KeysView) else "items", list(value)
        case np.random.Generator(bit_generator=np.random.PCG64() as bits):
            return "generator", json.dumps(bits.state)
        case bytes():
            return "bytes", base64.b64encode(value).decode()
        case complex():
            return "complex", float(value.real), float(value.imag)
        case np.number() | np.bool_():  # which has methods that a float lacks
            return "scalar", np.reshape(value, 1)
    return ()


def send(stream: IO[bytes], encoded: bytes) -> None:
    stream.write(encoded)
    stream.flush()


def receive(stream: IO[bytes], trusted: bool) -> bytes:
    """The next message. Raises EOFError if the other side has gone, ValueError on too much."""
    length = int.from_bytes(_read(stream, LENGTH_BYTES))
    if not trusted and length > MAX_BYTES:
        raise ValueError("the message is too long")
    body = _read(stream, length)
    if not trusted and body.count(b",") > MAX_ITEMS:
        raise ValueError("the message has too many items")
    return body


def _read(stream: IO[bytes], length: int) -> bytes:
    data = stream.read(length)
    if len(data) < length:
        raise EOFError
    return data
