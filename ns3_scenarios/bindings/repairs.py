"""Mends two habits of the bindings that would give wrong values without an error."""

import functools
from typing import Any

# ns-3.44's enums that are declared as std::uint8_t. Their values arrive as characters.
CHARACTER_ENUMS = (
    "lrwpan.MacStatus",
    "zigbee.NetworkStatusCode",
    "zigbee.NwkStatus",
    "zigbee.PendingPrimitiveNwk",
    "zigbee.RouteDiscoveryStatus",
)


def mend_pointer(kind: Any, name: str) -> None:
    """A pythonization. A Ptr would keep an assignment to itself, where C++ never sees it."""
    if name.startswith("Ptr<"):
        kind.__setattr__ = _assign_through


def _assign_through(pointer: Any, name: str, value: object) -> None:
    if name.startswith("__"):  # the bindings' own
        return object.__setattr__(pointer, name, value)
    target = pointer.__deref__()
    if hasattr(target, name):
        return setattr(target, name, value)
    return object.__setattr__(pointer, name, value)


def mend_enums(ns3: Any) -> None:
    """An enum's class is read-only, so its constants move to a subclass."""
    for name in CHARACTER_ENUMS:
        kind = functools.reduce(getattr, name.split("."), ns3)
        members = {"__eq__": _equal, "__ne__": lambda *both: not _equal(*both)}
        mended = type(kind)(kind.__name__, (kind,), members | {"__hash__": int.__hash__})
        for constant in vars(kind).values():
            if isinstance(constant, kind):
                constant.__class__ = mended


def _equal(constant: int, other: object) -> bool:
    is_character = isinstance(other, str) and len(other) == 1
    return int(constant) == (ord(str(other)) if is_character else other)
