"""Finds what a user has set although no run reads it. A sweep over that would be a flat line."""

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

    def note(self, name: str, needs: str | None) -> None:
        """One run reads this, or would if it had what `needs` says."""
        if needs:
            self._needs.setdefault(name, needs)
        else:
            self._read.add(name)

    def note_params(self, names: Iterable[str], values: Mapping[str, Any]) -> None:
        """`values` are in force in some episode, and the user has set `names`."""
        unread = described(self._kind, values).unread_params()
        for name in names:
            # A value that is the default anyway misleads nobody, and printed commands hold many.
            if values.get(name) != self._defaults.get(name):
                self.note(name, unread.get(name))

    def refuse(self, among: Collection[str] | None = None) -> None:
        """Goes by all that has been noted since the last call."""
        unread = {name: needs for name, needs in self._needs.items() if name not in self._read}
        self._needs, self._read = {}, set()
        for name, needs in unread.items():
            if among is None or name in among:
                what = name if name.startswith("--") else f"The parameter '{name}'"
                raise UserError(f"{what} has no effect here. It needs {needs}.")
