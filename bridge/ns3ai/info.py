"""The numbers that an ns3-ai program names in the text of GetExtraInfo."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

_NAMED_NUMBER = re.compile(
    r"""\b([A-Za-z_](?:[-./\[\]]{0,2}\w){0,200})]?["']?\s*[=:]\s*"""
    r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?![\w.:])"
)


def read_info(raw: bytes) -> dict[str, Any]:
    """The text, and its numbers under their whole names. A name that comes again is numbered."""
    text = raw.decode(errors="replace")
    try:
        pairs = [*_numbers_in(json.loads(text, object_pairs_hook=tuple, parse_int=float), "")]
    except ValueError:
        pairs = [(name, float(value)) for name, value in _NAMED_NUMBER.findall(text)]
    named = defaultdict(list)
    for name, value in pairs:
        named["_".join(re.findall(r"\w+", name))].append(value)
    numbers = {
        f"{name}_{place}" if len(values) > 1 else name: value
        for name, values in named.items()
        for place, value in enumerate(values)
        if name
    }
    return numbers | {"info": text}


def _numbers_in(value: object, path: str) -> Iterator[tuple[str, float]]:
    """An object is a tuple of pairs here, so that a repeated key loses nothing."""
    if isinstance(value, float):
        yield path, value
    elif isinstance(value, (tuple, list)):
        for key, inner in value if isinstance(value, tuple) else enumerate(value):
            yield from _numbers_in(inner, f"{path}.{key}")
