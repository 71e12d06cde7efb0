"""Reads run.json, whose format docs/runs.md describes."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from netduel.interface import UserError

FORMAT = 1
RESULT, FAILURE, MANIFEST = "run.json", "failure.json", "campaign.json"
SOURCE = "scenario.file."
"""Starts the key of each file of a user's own scenario."""
COLUMNS = {"run", "campaign", "scenario", "version", "agent", "attacker", "seed", "status"}
COLUMNS |= {"cause", "upper_bound", "phase", "steps", "eval_steps", "setting"}
"""Our own in tables of runs, beside the parameters and metrics."""
_REQUIRED = {"format", "scenario", "agents", "seed", "config", "display"}


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is damaged: {error}") from None


def read_record(folder: Path, name: str = RESULT) -> dict[str, Any]:
    path = folder / name
    if not path.is_file():
        raise UserError(f"{folder} is not a run folder: it has no {name}.")
    record = read_json(path)
    version = record.get("format") if isinstance(record, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise UserError(f"{path} has format {version}, from a newer netduel. Upgrade to read it.")
    if version is None or not record.keys() >= _REQUIRED:
        raise UserError(f"{path} was not written by netduel.")
    return record


def scenario_of(record: Mapping[str, Any]) -> str:
    """What `netduel run` takes for the run's scenario: its name, or its path."""
    return record["scenario"].get("use", record["scenario"]["name"])


def title_of(record: Mapping[str, Any]) -> str:
    agents = " against ".join(
        agent["label"] + (" (upper bound)" if agent["upper_bound"] else "")
        for agent in record["config"]["agents"].values()
    )
    return f"{record['scenario']['name']}, {agents}, seed {record['seed']}"


def training_steps(record: Mapping[str, Any]) -> int:
    if "trained_in" in record:
        return record["trained_in"]["steps"]
    phases = record["config"]["phases"]
    return sum(p["length"] for p in phases if p["learn"] and p["name"] != "eval")


def param_column(name: str, metrics: Collection[str]) -> str:
    """A parameter gives way to a metric of its name, and to our own columns."""
    return f"params.{name}" if name in COLUMNS or name in metrics else name


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as one, with dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def identity(record: Mapping[str, Any]) -> dict[str, Any]:
    """All that a run's results depend on. Files count by their content, wherever they lie.

    What is unset does not count. So a new parameter whose default is None leaves old runs current.
    """
    config = record["config"]
    scenario = dict(record["scenario"])
    if "use" in scenario:
        scenario["use"] = Path(scenario["use"]).name
    values = {"scenario": scenario, "params": config["params"], **config["attributes"]}
    for role, agent in config["agents"].items():
        values[role] = {"use": Path(agent["use"]).name, **agent["settings"]}
    for phase in config["phases"]:
        values[phase["name"]] = {key: phase[key] for key in ("length", "learn")} | phase["settings"]
    files = {key: f"content {digest[:12]}" for key, (_, digest) in config["files"].items()}
    given = {name: value for name, value in flatten(values).items() if value is not None}
    return given | files | {"seed": record["seed"]}


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {
        key: (old.get(key), new.get(key)) for key in {**old, **new} if old.get(key) != new.get(key)
    }
