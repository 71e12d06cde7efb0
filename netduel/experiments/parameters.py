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


def scenario_with(kind: type[BaseScenario], params: Mapping[str, Any]) -> BaseScenario:
    """A scenario's description under these parameters, which are checked first."""
    return kind(validate(kind.Params, params, "parameter"))


def spaces_of(kind: type[BaseScenario], params: Mapping[str, Any]) -> dict[str, tuple]:
    """Each role's number of nodes and its spaces, on which a trained agent depends."""
    roles = scenario_with(kind, params).roles().items()
    return {name: (r.nodes, r.observation_space, r.action_space) for name, r in roles}


class ValueChecker:
    """Checks parameters and settings, and collects the input files that they name."""

    def __init__(self, locate: Locate) -> None:
        self._locate = locate
        self.files: dict[str, str] = {}
        """The digest of each input file so far, by its path."""

    def checked(
        self, model: type[Settings], values: Mapping[str, Any], what: str
    ) -> dict[str, Any]:
        """The values with their defaults, as JSON values. Input files get absolute paths."""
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
