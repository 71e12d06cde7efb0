"""Checks the values of one run, and notes the input files that they name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from netduel.experiments.validation import validate
from netduel.external.paths import Locate
from netduel.interface import UserError
from netduel.ns3_scenarios.runtime.scenario import BaseScenario
from netduel.settings import Settings
from netduel.store.digests import digest_of


def described(kind: type[BaseScenario], params: Mapping[str, Any]) -> BaseScenario:
    return kind(validate(kind.Params, params, "parameter"))


def spaces_of(kind: type[BaseScenario], params: Mapping[str, Any]) -> dict[str, tuple]:
    """What a trained agent depends on, by role."""
    roles = described(kind, params).roles().items()
    return {name: (r.nodes, r.observation_space, r.action_space) for name, r in roles}


class Values:
    def __init__(self, locate: Locate) -> None:
        self._locate = locate
        self.files: dict[str, str] = {}
        """The digest of each input file so far, by its path."""

    def checked(
        self, model: type[Settings], values: Mapping[str, Any], what: str
    ) -> dict[str, Any]:
        """With the defaults, as JSON values. Input files get absolute paths."""
        settings = validate(model, values, what)
        typed, plain = settings.model_dump(), settings.model_dump(mode="json")
        return {name: self._located(name, typed[name], plain[name], False) for name in plain}

    def _located(self, name: str, value: Any, plain: Any, may_be_folder: bool = True) -> Any:
        if isinstance(value, Path):
            path = self._locate(str(value))
            if digest := digest_of(path):
                self.files[str(path)] = digest
            elif not (may_be_folder and path.is_dir()):
                raise UserError(f"The file for '{name}' does not exist: {path}")
            return str(path)
        if isinstance(value, Mapping) and isinstance(plain, dict):
            pairs = zip(plain, value.values(), strict=True)
            return {key: self._located(name, item, plain[key]) for key, item in pairs}
        if isinstance(value, (list, tuple, set, frozenset)) and isinstance(plain, list):
            return [self._located(name, *pair) for pair in zip(value, plain, strict=True)]
        return plain
