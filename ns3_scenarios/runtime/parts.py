"""Where the named parts of an observation lie in its flat row."""

import itertools
from collections.abc import Mapping
from typing import TypeVar

Name = TypeVar("Name")


def parts_of(sizes: Mapping[Name, int]) -> dict[Name, slice]:
    """The slice of each part, if parts of these sizes follow each other."""
    ends = itertools.accumulate(sizes.values())
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}
