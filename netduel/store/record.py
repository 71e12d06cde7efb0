"""A stored run, to and from its run.json or failure.json. See docs/reference/files.md."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from netduel.interface import DEFENDER, UserError
from netduel.store.digests import digest_of
from netduel.store.files import FAILURE, FORMAT, RESULT, agent_file, read_versioned
from netduel.store.spec import RunSpec, Training
from netduel.store.staging import write_json
from netduel.store.upgrade import upgrade_record

_SPEC = TypeAdapter(RunSpec)
_AT_THE_TOP = ("scenario", "seed", "display", "cell")
_OUTCOME = ("metrics", "at_least", "episodes", "saved_agents", "timing")


@dataclass
class Run:
    """A run that has finished or failed: what was asked for, and what came of it."""

    spec: RunSpec
    versions: dict[str, str]
    metrics: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """By phase. An undefined value is None."""
    at_least: dict[str, list[str]] = field(default_factory=dict)
    """By phase, the metrics that were never reached."""
    episodes: dict[str, int] = field(default_factory=dict)
    """By phase, how many were played."""
    saved_agents: list[str] = field(default_factory=list)
    timing: dict[str, float] = field(default_factory=dict)
    cause: str | None = None
    """Why it failed, if it did."""

    name: str = ""
    folder: Path | None = None
    """None for a published run, of which only the record and the curves are kept."""
    campaign: str = ""
    campaign_folder: Path | None = None
    curves: dict[str, Any] | None = field(default=None, repr=False)

    @property
    def status(self) -> str:
        """`ok` or `failed`."""
        return "ok" if self.cause is None else "failed"

    @property
    def cpu_s(self) -> float:
        """The CPU time. Release 0.3.0 recorded only the elapsed time, which is about the same."""
        return self.timing.get("cpu_s", self.timing["total_s"])

    @property
    def published(self) -> str | None:
        """For a published run, the version of netduel that computed it."""
        return None if self.folder else self.versions["netduel"]

    def training(self, role: str) -> Training:
        """What a later run starts from, if it takes this run's agent."""
        assert self.folder
        spec, earlier = self.spec, self.spec.agents[role].trained
        if earlier and not any(phase.trains(role) for phase in spec.phases):
            spec = earlier.run
        if role not in self.saved_agents:
            return Training(spec, saved=False)
        file = agent_file(self.folder, role).absolute()
        if not (digest := digest_of(file)):
            raise UserError(f"The trained agent {file} is missing.")
        return Training(spec, True, str(file), digest)


def to_record(run: Run) -> dict[str, Any]:
    """The content of the run's run.json or failure.json."""
    spec = run.spec
    config = _SPEC.dump_python(spec, mode="json")
    record = {"format": FORMAT, "agents": {role: a.label for role, a in spec.agents.items()}}
    record |= {key: config.pop(key) for key in _AT_THE_TOP}
    record["scenario"] = {
        k: v for k, v in dataclasses.asdict(spec.scenario).items() if v is not None
    }
    if trained := spec.agents[DEFENDER].trained:
        origin = {"seed": trained.run.seed, "steps": trained.run.training_steps()}
        record["trained_in"] = origin | {"params": trained.run.params}
    outcome = ("cause",) if run.cause else _OUTCOME
    record |= {key: getattr(run, key) for key in outcome}
    return record | {"versions": run.versions, "config": config}


def from_record(record: dict[str, Any], name: str) -> Run:
    """The run that a record of any released format describes."""
    try:
        record = upgrade_record(record)
        top = {key: record[key] for key in _AT_THE_TOP if key in record}
        spec = _SPEC.validate_python(record["config"] | top)
        outcome = _OUTCOME if "metrics" in record else ("cause",)
        return Run(spec, record["versions"], **{key: record[key] for key in outcome}, name=name)
    except (LookupError, TypeError, AttributeError, ValidationError):
        raise UserError(
            f"The record of {name} is damaged, or was not written by netduel."
        ) from None


def is_finished(folder: Path) -> bool:
    """Whether the folder holds a run with results."""
    return (folder / RESULT).is_file()


def read_run(folder: Path) -> Run:
    """The finished run in this folder."""
    if not is_finished(folder):
        raise UserError(f"{folder} is not a run folder: it has no {RESULT}.")
    return _read(folder, RESULT)


def run_in(folder: Path) -> Run | None:
    """A finished or a failed run, if the folder holds one."""
    names = (name for name in (RESULT, FAILURE) if (folder / name).is_file())
    return next((_read(folder, name) for name in names), None)


def _read(folder: Path, name: str) -> Run:
    run = from_record(read_versioned(folder / name), str(folder))
    run.folder = folder
    return run


def write_run(folder: Path, run: Run) -> None:
    """Writes the run's run.json, or its failure.json if it has failed."""
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / (FAILURE if run.cause else RESULT), to_record(run))
