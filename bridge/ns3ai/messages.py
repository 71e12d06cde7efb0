"""The protobuf messages of ns3-ai's Gym interface, to and from Gymnasium's spaces and values."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from gymnasium import spaces

from netduel.interface import SimulatorError, UserError

_PACKAGE = "ns3_ai_gym"
_DISCRETE, _BOX, _TUPLE, _DICT = range(1, 5)
_KINDS = {_DISCRETE: "Discrete", _BOX: "Box", _TUPLE: "Tuple", _DICT: "Dict"}
_INT, _UINT, _FLOAT, _DOUBLE = range(1, 5)
_ELEMENTS: dict[int, tuple[Any, str]] = {
    _INT: (np.int32, "ints"),
    _UINT: (np.uint32, "uints"),
    _FLOAT: (np.float32, "floats"),
    _DOUBLE: (np.float64, "doubles"),
}
# Fields in the order of their numbers, with a star if repeated. Only numbers and types travel, so
# enums are plain integers here, and a space and a value share one `Node`.
_SCHEMA = {
    "Any": "url:string value:bytes",
    "Node": "kind:int32 inner:Any name:string",
    "SimInitMsg": "observations:Node actions:Node",
    "SimInitAck": "done:bool stop:bool",
    "EnvStateMsg": "observation:Node reward:float over:bool ended_by_program:bool info:bytes",
    "EnvActMsg": "action:Node stop:bool",
    "DiscreteSpace": "n:int32",
    "BoxSpace": "low:float high:float dtype:int32 shape:*uint32",
    "Discrete": "value:int32",
    "Box": "dtype:int32 shape:*uint32 ints:*int32 uints:*uint32 floats:*float doubles:*double",
    "Nodes": "elements:*Node",
}


@functools.cache
def _classes() -> dict[str, Any]:
    """Built from a descriptor, so that no generated code ties us to one protobuf version."""
    file = descriptor_pb2.FileDescriptorProto(name="gym.proto", package=_PACKAGE, syntax="proto3")
    for name, fields in _SCHEMA.items():
        declared = file.message_type.add(name=name)
        for number, text in enumerate(fields.split(), 1):
            field_name, kind = text.replace("*", "").split(":")
            field = declared.field.add(name=field_name, number=number)
            field.label = field.LABEL_REPEATED if "*" in text else field.LABEL_OPTIONAL
            if kind in _SCHEMA:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{_PACKAGE}.{kind}"
            else:
                field.type = field.Type.Value(f"TYPE_{kind.upper()}")
    return {
        name.rpartition(".")[2]: kind
        for name, kind in message_factory.GetMessages(
            [file], descriptor_pool.DescriptorPool()
        ).items()
    }


def build(message: str, **fields: Any) -> bytes:
    """Serialises the message of this name, with these fields."""
    return _classes()[message](**fields).SerializeToString()


def parse(message: str, data: bytes) -> Any:
    """Reads the message of this name from its bytes."""
    return _classes()[message].FromString(data)


def read_space(node: Any) -> spaces.Space:
    """The Gymnasium space that a program has declared."""
    if node.kind == _DISCRETE:
        if (n := parse("DiscreteSpace", node.inner.value).n) < 1:
            raise SimulatorError(f"The program declares a Discrete space of {n} values.")
        return spaces.Discrete(n)
    if node.kind == _BOX:
        return _read_box(parse("BoxSpace", node.inner.value))
    if node.kind not in (_TUPLE, _DICT):
        raise SimulatorError(
            "The program's first message lacks a space. It must use ns3-ai's Gym interface, "
            "declare both spaces, and have the MSG_BUFFER_SIZE that buffer_size gives."
        )
    elements = parse("Nodes", node.inner.value).elements
    if node.kind == _TUPLE:
        return spaces.Tuple(map(read_space, elements))
    return spaces.Dict({element.name: read_space(element) for element in elements})


def _read_box(box: Any) -> spaces.Box:
    dtype = _ELEMENTS.get(box.dtype, _ELEMENTS[_FLOAT])[0]
    # ns3-ai sends two zeros for a Box that has a bound for each element.
    low, high = (box.low, box.high) if box.low or box.high else (-np.inf, np.inf)
    if np.issubdtype(dtype, np.integer):
        low, high = np.clip([np.ceil(low), high], np.iinfo(dtype).min, np.iinfo(dtype).max)
        low, high = int(low), int(high)
    if not low <= high:
        raise SimulatorError(f"The program declares an empty Box, from {low} to {high}.")
    return spaces.Box(low, high, tuple(box.shape), dtype)


class Misfit(Exception):
    """What an observation is, in place of what its space describes."""


def read_value(node: Any, space: Any) -> Any:
    """The observation that a program has sent. ns3-ai never holds data to its space, so the kinds
    and the sizes are checked here."""
    kind = _KINDS.get(node.kind)
    if kind is None:
        raise Misfit("no observation")
    if not isinstance(space, getattr(spaces, kind)):
        raise Misfit(f"a {kind} for the space {space}")
    if node.kind == _DISCRETE:
        return np.int64(parse("Discrete", node.inner.value).value)
    if node.kind == _BOX:
        box = parse("Box", node.inner.value)
        dtype, field = _ELEMENTS.get(box.dtype, _ELEMENTS[_FLOAT])
        values = np.array(getattr(box, field), dtype)
        if values.size != space.low.size:
            raise Misfit(f"{values.size} numbers for the {space.low.size} of {space}")
        fits = values.dtype == space.dtype or space.dtype.kind == "f"
        return values.astype(space.dtype if fits else dtype, copy=False).reshape(space.shape)
    elements = parse("Nodes", node.inner.value).elements
    if node.kind == _TUPLE:
        if len(elements) != len(space):
            raise Misfit(f"{len(elements)} parts for the {len(space)} of {space}")
        return tuple(map(read_value, elements, space))
    if (names := sorted(each.name for each in elements)) != sorted(space):
        raise Misfit(f"the keys {names} for {space}")
    return {each.name: read_value(each, space[each.name]) for each in elements}


def is_within(value: Any, space: Any) -> bool:
    """Whether a value is inside the bounds of its space, whatever the type of its elements."""
    if isinstance(space, spaces.Box):
        return bool(((space.low <= value) & (value <= space.high)).all())
    if isinstance(space, spaces.Dict):
        return all(is_within(value[key], part) for key, part in space.items())
    return all(map(is_within, value, space)) if isinstance(space, spaces.Tuple) else value in space


def write_value(value: Any, space: Any, where: str) -> dict[str, Any]:
    """The fields of an action's `Node`. `where` is how errors name the action."""
    if isinstance(space, (spaces.Discrete, spaces.Box)):
        numbers = _checked(value, space, where).ravel().tolist()
        if isinstance(space, spaces.Discrete):
            return _node(_DISCRETE, build("Discrete", value=numbers[0]))
        # Upstream's agent sends floats for a Box of doubles too, so programs cast to that.
        dtype = {"i": _INT, "u": _UINT}.get(space.dtype.kind, _FLOAT)
        data = {_ELEMENTS[dtype][1]: numbers}
        return _node(_BOX, build("Box", dtype=dtype, shape=space.shape, **data))
    if isinstance(space, spaces.Dict):
        if not isinstance(value, Mapping) or value.keys() != space.spaces.keys():
            raise UserError(f"{where} must be a dict with the keys {list(space)}, not {value!r}.")
        elements = [
            write_value(value[key], part, f"{where}, in '{key}',") | {"name": key}
            for key, part in space.items()
        ]
        return _node(_DICT, build("Nodes", elements=elements))
    if not isinstance(value, (tuple, list, np.ndarray)) or len(value) != len(space):
        raise UserError(f"{where} must be a tuple of {len(space)}, not {value!r}.")
    elements = [
        write_value(value[i], part, f"{where}, in part {i},") for i, part in enumerate(space)
    ]
    return _node(_TUPLE, build("Nodes", elements=elements))


def _node(kind: int, inner: bytes) -> dict[str, Any]:
    url = f"type.googleapis.com/{_PACKAGE}.{_KINDS[kind]}DataContainer"
    return {"kind": kind, "inner": {"url": url, "value": inner}}


def _checked(value: Any, space: Any, where: str) -> np.ndarray:
    numbers = np.asarray(value)
    if numbers.shape != space.shape:
        raise UserError(f"{where} has shape {numbers.shape}, not {space.shape}.")
    if numbers.dtype.kind not in "fiub" or not np.isfinite(numbers).all():
        raise UserError(f"{where} must be finite numbers, not {value!r}.")
    if space.dtype.kind == "f":
        numbers = numbers.astype(space.dtype)
    elif (numbers % 1).any():
        raise UserError(f"{where} must be whole numbers, not {value!r}.")
    low, high = (space.low, space.high) if isinstance(space, spaces.Box) else (0, space.n - 1)
    if not ((low <= numbers) & (numbers <= high)).all():
        raise UserError(f"{where} is outside {space}: {value!r}.")
    return numbers.astype(space.dtype)
