"""Each agent's colour, line and marker, which are the same in every figure."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

# Seaborn's and Paul Tol's palettes for colour-blind readers. Users' agents take the last ten.
_COLOURS = [
    *("#0173b2", "#d55e00", "#029e73", "#cc78bc", "#de8f05"),
    *("#56b4e9", "#a9703c", "#882255", "#7f7f7f", "#000000"),
    *("#332288", "#999933", "#e6194b", "#117733", "#aa4499"),
    *("#44aa99", "#7f3c00", "#7b68ee", "#cc6677", "#004d5a"),
]
_BUILT_IN = 10
_LINES = ["-", "--", "-.", (0, (5, 1, 1, 1, 1, 1)), ":"]
_MARKERS = "os^DvPX<>h"


def style(look: int, variant: int = 0) -> dict[str, Any]:
    """Keyword arguments for a line. The variants of a look share its colour."""
    return {
        "color": _COLOURS[look],
        "linestyle": _LINES[(look + variant) % len(_LINES)],
        "marker": _MARKERS[(look + variant) % len(_MARKERS)],
        "markersize": 3.5,
    }


def styles(agents: Sequence[str], declared: Mapping[str, int]) -> dict[str, dict[str, Any]]:
    """Each agent's style for a line. `dqn (hidden=8)` is a variant of `dqn`.

    Without a declared look, an agent's follows from its name. If two names would share a colour,
    the later one in the alphabet takes the next that is free. Markers differ too, for greyscale.
    """
    ordered = sorted(agents, key=lambda agent: (agent not in declared, agent))
    stems = {a: a if a in declared else a.partition(" (")[0] for a in ordered}
    free, used, looks = len(_COLOURS) - _BUILT_IN, dict[int, int](), dict[str, int]()
    found: dict[str, dict[str, Any]] = {}
    for agent, stem in stems.items():
        if stem not in looks:
            start = zlib.crc32(stem.encode())
            choices = (_BUILT_IN + (start + step) % free for step in range(free))
            looks[stem] = declared.get(stem, min(choices, key=lambda look: used.get(look, 0)))
        look = looks[stem] % len(_COLOURS)
        markers = {other["marker"] for other in found.values()}
        variants = (style(look, used.get(look, 0) + step) for step in range(len(_MARKERS)))
        found[agent] = min(variants, key=lambda own: own["marker"] in markers)
        used[look] = used.get(look, 0) + 1
    return found
