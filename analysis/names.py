"""The names that people read for metrics, parameters and agents, and what is declared of them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from netduel.store.spec import Display

if TYPE_CHECKING:
    import pandas as pd

_UNITS = {
    **{unit.lower(): unit for unit in ("s", "ms", "m", "J", "Hz", "dB", "dBm", "bytes")},
    **{"mps": "m/s", "bps": "b/s", "mbps": "Mb/s"},
}
_WHERE = {
    **dict.fromkeys(["", "params", "eval", "agent", "defender"], ""),
    **{"train": " in training", "evaluated": " in evaluation", "attacker": " of the attacker"},
}
_OWN = {"steps": "Training length", "eval_steps": "Evaluation length"}
_OWN_HEADERS = ("Agent", "Minus", "Runs", "Replications", "Failed", "Seeds", "Difference", "p")


def merged(displays: Iterable[Display], agents: Iterable[str]) -> dict[str, Any]:
    """What several runs declare about their display, as one table. Earlier runs win."""
    first, *others = displays
    display = asdict(first)
    for other in others:
        for name, own in vars(other).items():
            if isinstance(own, dict):
                display[name] = own | display[name]
    taken = {*agents}  # a user's `DQN` must not look like our `dqn`
    display["titles"] = {k: title for k, title in display["titles"].items() if title not in taken}
    return display


def in_words(name: str) -> str:
    """The label of a name that nothing is declared of: `max_speed_mps` is `Max speed (m/s)`."""
    *words, last = name.split("_")
    return capitalised(
        " ".join([*words, f"({_UNITS[last]})" if words and last in _UNITS else last])
    )


def capitalised(text: str) -> str:
    """The text with a capital first letter, and all others as they are."""
    return text[:1].upper() + text[1:]


def with_minus(text: str) -> str:
    """The text with true minus signs before its negative numbers."""
    return re.sub(r"(?<![^\s\[(])-(?=\d)", "−", text)


class Names:
    """Looks labels, ranges and titles up in what some runs declare about their display."""

    def __init__(self, display: Mapping[str, Any]) -> None:
        self._display = display
        self.looks: Mapping[str, int] = display.get("looks", {})

    @classmethod
    def of(cls, rows: "pd.DataFrame") -> "Names":
        """The names for rows of `load_runs` or `load_curves`."""
        return cls(rows.attrs.get("display", {}))

    def _declared(self, kind: str, name: str) -> Any:
        """What holds for a metric holds in every phase, as for `train.success_rate`."""
        table = self._display.get(kind, {})
        is_agents = name.startswith(("defender.", "attacker."))
        return table.get(name, None if is_agents else table.get(name.rpartition(".")[2]))

    def range(self, metric: str) -> list[float | None] | None:
        """A metric's lowest and highest possible value, if they are declared."""
        return self._declared("ranges", metric)

    def better(self, metric: str) -> str | None:
        """Whether a `higher` or a `lower` value of the metric is better, if that is declared."""
        return self._declared("better", metric)

    def label(self, name: str) -> str:
        """The label of a metric, a series or a parameter, with its unit."""
        labels = _OWN | self._display.get("labels", {})
        prefix, _, plain = name.rpartition(".")
        if name in labels or "::" in name:
            return labels.get(name, name.removeprefix("ns3::"))
        is_agents = prefix in ("agent", "defender", "attacker")
        label = in_words(plain) if is_agents else labels.get(plain) or in_words(plain)
        words, bracket, unit = label.partition(" (")
        return f"{words}{_WHERE.get(prefix, f' in {prefix}')}{bracket}{unit}"

    def headers(self, names: Sequence[str]) -> dict[str, str]:
        """The labels for a table's columns, no two of which are the same."""
        labels = {name: self.label(name) for name in names}
        uses = Counter([*labels.values(), *_OWN_HEADERS])
        return {k: label if uses[label] == 1 else f"{label} [{k}]" for k, label in labels.items()}

    def title(self, agent: str) -> str:
        """An agent's name for people. The words in brackets after its label stay."""
        titles = self._display.get("titles", {})
        stem = max((k for k in titles if f"{agent} (".startswith(f"{k} (")), key=len, default=None)
        return agent if stem is None else titles[stem] + agent[len(stem) :]

    def value(self, name: str, value: Any) -> str:
        """The value of a parameter, or the attacker's name, as people read it."""
        if isinstance(value, (list, tuple)):
            return f"({', '.join(self.value(name, item) for item in value)})"
        if value is None or value != value:
            return "not set"
        if isinstance(value, str):
            return self._display.get("titles" if name == "attacker" else "values", {}).get(
                value, value
            )
        return f"{value:.10g}" if isinstance(value, float) else str(value).lower()

    def describe(self, values: Mapping[str, Any]) -> str:
        """Some parameters and their values, as people read them."""
        said = (f"{self.label(k)}: {with_minus(self.value(k, v))}" for k, v in values.items())
        return "; ".join(said)
