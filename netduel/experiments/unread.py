"""Finds what a user has given although no run reads it, or reads it with certainty.

A sweep over such a parameter would be a flat line. Stored runs are spared these refusals.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from netduel.experiments.parameters import described
from netduel.interface import UserError
from netduel.ns3_scenarios.runtime.scenario import BaseScenario


class Unread:
    def __init__(self, kind: type[BaseScenario]) -> None:
        self._kind = kind
        fields = kind.Params.model_fields.items()
        self._defaults = {name: to_jsonable_python(f.default, fallback=str) for name, f in fields}
        self._needs: dict[str, str] = {}
        self._read: set[str] = set()
        self._doubts: dict[str, str] = {}

    def note(self, name: str, needs: str | None) -> None:
        """One run reads this, or would if it had what `needs` says."""
        if needs:
            self._needs.setdefault(name, needs)
        else:
            self._read.add(name)

    def note_params(self, names: Iterable[str], values: Mapping[str, Any]) -> None:
        """`values` are in force in some episode, and the user has set `names`."""
        scenario = described(self._kind, values)
        unread, doubts = scenario.unread_params(), scenario.doubts()
        for name in names:
            if name in doubts:
                self._doubts.setdefault(name, doubts[name])
            # A value that is the default anyway misleads nobody, and printed commands hold many.
            if values.get(name) != self._defaults.get(name):
                self.note(name, unread.get(name))

    def refuse(self, among: Collection[str] | None = None) -> None:
        """Goes by all that has been noted since the last call."""
        messages = self._doubts
        for name, needs in self._needs.items():
            if name not in self._read:
                what = name if name.startswith("--") else f"The parameter '{name}'"
                messages.setdefault(name, f"{what} has no effect here. It needs {needs}.")
        self._needs, self._read, self._doubts = {}, set(), {}
        for name, message in messages.items():
            if among is None or name in among:
                raise UserError(message)
