"""Turns users' values into settings, and their mistakes into messages that name the fix."""

import json
import numbers
import typing
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from netduel.interface import UserError, unknown

M = TypeVar("M", bound=BaseModel)
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def describe_range(field: FieldInfo) -> str:
    """The values that a field takes, or nothing if its type says it all."""
    bounds = {k: getattr(m, k) for m in field.metadata for k in _BOUNDS if hasattr(m, k)}
    if bounds.keys() == {"ge", "le"}:
        return f"from {bounds['ge']:.10g} to {bounds['le']:.10g}"
    if bounds:
        return " and ".join(f"{_BOUNDS[key]} {value:.10g}" for key, value in bounds.items())
    kinds = [field.annotation, *typing.get_args(field.annotation)]
    literals = [kind for kind in kinds if typing.get_origin(kind) is typing.Literal]
    choices = [str(choice) for kind in literals for choice in typing.get_args(kind)]
    return f"one of {', '.join(choices)}" if choices else ""


def validate(model: type[M], values: Mapping[str, Any], kind: str) -> M:
    """Checks values against a model. `kind` is what messages call a key, such as "parameter"."""
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    for name, value in values.items():
        if name not in fields:
            raise unknown(kind, name, fields)
        annotation = fields[name].annotation
        if isinstance(value, bool) and bool not in (annotation, *typing.get_args(annotation)):
            raise UserError(f"The {kind} '{name}' cannot be {json.dumps(value)}.")
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
    reason = error["msg"].removeprefix("Value error, ")
    if not error["loc"]:
        raise UserError(f"The {kind}s do not fit together: {reason}.")
    name = str(error["loc"][0])
    if name not in values:
        raise UserError(f"The {kind} '{name}' is missing.")
    allowed = describe_range(fields[name])
    if allowed and error["type"].startswith(("greater", "less", "literal")):
        reason = f"it must be {allowed}"
    shown = repr(values[name])
    shown = shown if len(shown) < 80 else shown[:76] + " ..."
    raise UserError(f"The {kind} '{name}' cannot be {shown}: {reason[0].lower()}{reason[1:]}.")


def checked_range(name: str, value: Any, low: int, high: int) -> int:
    """A whole number of any type, such as 1e6, as an int."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or value % 1:
        raise UserError(f"{name} must be a whole number, not {value!r}.")
    if not low <= (whole := int(value)) <= high:
        raise UserError(f"{name} must be from {low} to {high}, not {value}.")
    return whole


def parse_assignments(assignments: list[str], option: str = "--set") -> dict[str, Any]:
    """Read `name=value` pairs. A value is JSON, `none` or else text."""
    values: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UserError(f"{option} takes NAME=VALUE, not '{assignment}'.")
        if name in values:
            raise UserError(f"{option} names '{name}' twice.")
        try:
            values[name] = text if name.startswith("ns3::") else json.loads(text)
        except ValueError:
            values[name] = {"none": None, "true": True, "false": False}.get(text.lower(), text)
    return values
