"""Finds what a user has given although no run reads it, or reads it with certainty.

A sweep over such a parameter would be a flat line. Stored runs are spared these refusals.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from netduel.experiments.parameters import scenario_with
from netduel.interface import UserError
from netduel.ns3_scenarios.runtime.scenario import BaseScenario


class Unread:
    """Collects which of the user's values some run reads, and refuses the others."""

    def __init__(self, kind: type[BaseScenario]) -> None:
        self._kind = kind
        fields = kind.Params.model_fields.items()
        self._defaults = {name: to_jsonable_python(f.default, fallback=str) for name, f in fields}
        self._needs: dict[str, str] = {}
        self._read: set[str] = set()
        self._doubts: dict[str, str] = {}

    def note(self, name: str, needs: str | None) -> None:
        """Notes that a run reads this value, or would read it with what `needs` names."""
        if needs:
            self._needs.setdefault(name, needs)
        else:
            self._read.add(name)

    def note_params(self, names: Iterable[str], values: Mapping[str, Any]) -> None:
        """Notes the parameters that the user has set, for an episode with these values."""
        scenario = scenario_with(self._kind, values)
        unread, doubts = scenario.unread_params(), scenario.doubts()
        for name in names:
            if name in doubts:
                self._doubts.setdefault(name, doubts[name])
            # A value that is the default anyway misleads nobody, and printed commands hold many.
            if values.get(name) != self._defaults.get(name):
                self.note(name, unread.get(name))

    def refuse(self, among: Collection[str] | None = None) -> None:
        """Raises an error for a value that no run has read since the last call."""
        messages = self._doubts
        for name, needs in self._needs.items():
            if name not in self._read:
                what = name if name.startswith("--") else f"The parameter '{name}'"
                messages.setdefault(name, f"{what} has no effect here. It needs {needs}.")
        self._needs, self._read, self._doubts = {}, set(), {}
        for name, message in messages.items():
            if among is None or name in among:
                raise UserError(message)
