"""The campaign file, whose format docs/campaigns.md describes."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli
from pydantic import Field, StrictInt

from netduel.analysis.report.options import ReportOptions
from netduel.experiments.executors.slurm_table import SlurmTable
from netduel.experiments.validation import validate
from netduel.interface import DEFAULT_CHECKPOINT_S, DEFAULT_TIMEOUT_S, UserError, unknown
from netduel.settings import Settings
from netduel.store.identity import flatten

MAX_RUNS = 10**6
MAX_EVALUATIONS = 1000
MAX_FILE_BYTES = 10 * 2**20
_AT_THE_TOP = {"steps", "eval_steps", "seeds", "timeout_s"}
Grid = list[dict[str, list[Any]]]
"""Several tables, each of which stands for every combination of its values."""


class AgentTable(Settings):
    """A campaign's `[agent.LABEL]` table."""

    use: str | None = None
    """The agent's name or its `file.py:Class`. Unless set, it is the label."""
    steps: int | None = None
    """The length of this agent's training, in place of the campaign's."""
    init_from: str | None = None
    """The folder of the trained agents that this agent starts from."""
    set: dict[str, Any] = Field(default_factory=dict)
    """The agent's settings."""
    tune: dict[str, Any] = Field(default_factory=dict)
    """For each setting, the values among which the tuning chooses."""


class TuningTable(Settings):
    """A campaign's `[tuning]` table."""

    seeds: int = Field(3, ge=1, le=MAX_RUNS)
    """The number of seeds for each trial."""
    metric: str | None = None
    """The metric that picks the best trial. Unless set, it is the first headline metric."""
    goal: Literal["max", "min"] | None = None
    """Whether the highest or the lowest value of that metric is the best."""


class CampaignFile(Settings):
    """The content of a campaign file."""

    scenario: str
    """The scenario's name or path."""
    agents: list[str] = Field(min_length=1)
    """The labels of the defenders."""
    attackers: list[str] = Field(default_factory=list)
    """The labels of the attackers. Each of them meets every defender."""
    seeds: Annotated[int, Field(ge=1)] | Annotated[list[StrictInt], Field(min_length=1)]
    """The number of seeds, which then count from 1, or a list of seeds."""
    steps: int | None = None
    """The length of training, in the scenario's own time."""
    eval_steps: int | None = None
    """The length of each evaluation, in the scenario's own time."""
    timeout_s: float = Field(DEFAULT_TIMEOUT_S, gt=0)
    """A run that makes no step for this long counts as hung."""
    checkpoint_s: float = Field(DEFAULT_CHECKPOINT_S, gt=0)
    """The time between two checkpoints of a run."""
    tensorboard: bool = False
    """Whether each run writes live curves for TensorBoard."""
    pcap: bool = False
    """Whether each run records its frames, packets and features."""
    init_from: str | None = None
    """The folder of the trained agents that all learners start from."""
    episode_steps: int | None = None
    """The length of each episode of training."""
    vary_layout: bool = False
    """Whether each episode of training draws a new layout."""
    vary: dict[str, Any] = Field(default_factory=dict)
    """The parameters that each episode of training draws anew."""
    set: dict[str, Any] = Field(default_factory=dict)
    """The parameters and settings that all runs share."""
    sweep: Grid = Field(default_factory=list)
    """The values of which every combination gets its own runs."""
    evaluate: Grid = Field(default_factory=list)
    """The further settings in which each trained agent is evaluated."""
    agent: dict[str, AgentTable] = Field(default_factory=dict)
    """Each agent's own table, by its label."""
    tuning: TuningTable = TuningTable()
    """How the agents with a `tune` table are tuned."""
    slurm: SlurmTable = SlurmTable()
    """What each run asks of Slurm."""
    report: ReportOptions = ReportOptions()
    """What the campaign's report shows."""

    def seed_list(self) -> list[int]:
        """The seeds of the reported runs."""
        return self.seeds if isinstance(self.seeds, list) else list(range(1, self.seeds + 1))

    def table(self, label: str | None) -> AgentTable:
        """The table of the agent with this label, which is empty if the file has none."""
        return self.agent.get(label or "", AgentTable())


def combinations(grid: Grid) -> Iterator[dict[str, Any]]:
    """Every combination of the values in each of a grid's tables."""
    for table in grid:
        for values in itertools.product(*table.values()):
            yield dict(zip(table, values, strict=True))


def _size(grid: Grid) -> int:
    return sum(math.prod(map(len, table.values())) for table in grid)


def read_text(path: Path) -> str:
    """The text of a campaign file, unless the file is too large or not UTF-8."""
    if not path.is_file():
        raise UserError(f"The campaign file {path} does not exist.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path} is over the limit of 10 MB for a campaign file.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _load(text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"The campaign file is not valid TOML: {error}.") from None


def report_table(text: str, present: Collection[str]) -> ReportOptions:
    """A campaign's `[report]` table, without the agents that have no run yet."""
    if "report" not in _load(text):
        return ReportOptions()
    file = parse(text)
    table, absent = file.report, {*file.agents} - {*present}
    return table.model_copy(
        update={
            "labels": {name: label for name, label in table.labels.items() if name not in absent},
            "order": [name for name in table.order if name not in absent],
            "against": None if table.against in absent else table.against,
        }
    )


def parse(text: str) -> CampaignFile:
    """Checks the text of a campaign file, and gives its content."""
    raw = _load(text)
    for name in ("sweep", "evaluate"):
        if name in raw:
            tables = raw[name] if isinstance(raw[name], list) else [raw[name]]
            raw[name] = [_choices(table, name) for table in tables]
    raw["set"] = _values(raw.get("set", {}), "set")
    raw["vary"] = {
        name: [*map(_or_none, among)] if isinstance(among, list) else among
        for name, among in _values(raw.get("vary", {}), "vary").items()
    }
    for name, model in (("tuning", TuningTable), ("slurm", SlurmTable), ("report", ReportOptions)):
        raw[name] = validate(model, _table(raw.get(name, {}), name), f"[{name}] key")
    agents = _table(raw.get("agent", {}), "agent")
    for label, table in agents.items():
        where = f"agent.{label}"
        table = _table(table, where)
        table["set"] = _values(table.get("set", {}), f"{where}.set")
        table["tune"] = _choices(table.get("tune", {}), f"{where}.tune")
        agents[label] = validate(AgentTable, table, f"[{where}] key")
    campaign = validate(CampaignFile, raw, "key")
    _check(campaign)
    return campaign


def _table(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        hint = " To list the agents, write 'agents'." if where == "agent" else ""
        raise UserError(f"The key '{where}' must be a table, as in [{where}].{hint}")
    return value


def _values(table: Any, where: str) -> dict[str, Any]:
    return {key: _or_none(value) for key, value in flatten(_table(table, where)).items()}


def _or_none(value: Any) -> Any:
    """TOML has no null."""
    return None if value == "none" else value


def _choices(table: Any, where: str) -> dict[str, list[Any]]:
    choices = {}
    for key, values in _values(table, where).items():
        choices[key] = [*map(_or_none, values)] if isinstance(values, list) else [values]
        if not choices[key]:
            raise UserError(f"The key '{key}' in [{where}] has no values.")
        _refuse_repeats(f"{where}.{key}", choices[key])
    return choices


def _refuse_repeats(key: str, values: list[Any]) -> None:
    seen = set()
    for value in values:
        comparable = repr(value) if isinstance(value, (list, Mapping)) else value
        if comparable in seen:
            raise UserError(f"The key '{key}' lists {value!r} twice.")
        seen.add(comparable)


def _check(campaign: CampaignFile) -> None:
    seeds = campaign.seeds if isinstance(campaign.seeds, int) else len(campaign.seeds)
    tunes = [campaign.table(label).tune for label in campaign.agents]
    each = sum(seeds + (_size([tune]) * campaign.tuning.seeds if tune else 0) for tune in tunes)
    runs = each * max(1, _size(campaign.sweep)) * max(1, len(campaign.attackers))
    if runs > MAX_RUNS:
        raise UserError(f"The grid has {runs:,} runs. The limit is {MAX_RUNS:,}.")
    if _size(campaign.evaluate) > MAX_EVALUATIONS:
        raise UserError(f"[evaluate] has more settings than the limit of {MAX_EVALUATIONS:,}.")
    if not 0 <= min(campaign.seed_list()) <= max(campaign.seed_list()) < 2**63:
        raise UserError("The key 'seeds' takes numbers from 0 to 2**63 - 1.")
    _refuse_repeats("seeds", campaign.seed_list())
    _refuse_repeats("agents", campaign.agents)
    _refuse_repeats("attackers", campaign.attackers)
    if "" in (labels := [*campaign.agents, *campaign.attackers]):
        raise UserError("An agent's name cannot be empty.")
    swept = {key for table in campaign.sweep for key in table}
    if misplaced := (swept | campaign.set.keys() | campaign.vary.keys()) & _AT_THE_TOP:
        raise UserError(f"The key '{min(misplaced)}' belongs at the top, before any [table].")
    if both := swept & campaign.set.keys():
        raise UserError(f"The key '{min(both)}' is in both [set] and [sweep]. Keep one.")
    for label, table in campaign.agent.items():
        if label not in labels:
            error = unknown("agent", label, labels)
            raise UserError(f"[agent.{label}] is not listed in 'agents'. {error}")
        if table.tune and label not in campaign.agents:
            raise UserError(f"[agent.{label}] has 'tune', but only defenders are tuned.")
        if table.init_from and label not in campaign.agents:
            raise UserError(f"[agent.{label}] has 'init_from', which only defenders take.")
        own = [*table.set, *table.tune]
        if twice := [key for key in own if own.count(key) > 1 or f"agent.{key}" in swept]:
            raise UserError(f"[agent.{label}] gives '{twice[0]}' a value in two places. Keep one.")
