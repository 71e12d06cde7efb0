"""From a campaign file to its runs, each checked and given a folder."""

import contextlib
import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from netduel import registry
from netduel.analysis.record import FAILURE, MANIFEST, RESULT
from netduel.experiments.campaign.file import CampaignFile, combinations
from netduel.experiments.config import SETTING_PREFIXES, RunConfig, configure
from netduel.interface import ATTACKER, DEFENDER, UserError
from netduel.user_files import Locate

TUNING, INPUTS, SET_ASIDE, SLURM, FILE = "tuning", "inputs", "set-aside", "slurm", "campaign.toml"
OWN_NAMES = (TUNING, INPUTS, SET_ASIDE, SLURM, FILE, MANIFEST, RESULT, FAILURE, "report.html")


@dataclass(frozen=True)
class Job:
    folder: str
    """Relative to the campaign's."""
    config: RunConfig
    cell: Mapping[str, Any]
    """The swept values."""
    timeout_s: float
    trained: Mapping[str, str] = field(default_factory=dict)
    """By role, the folder of the job whose saved agent plays it."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """Further keys for run.json."""


@dataclass(frozen=True)
class Trial:
    values: dict[str, Any]
    config: RunConfig


@dataclass(frozen=True)
class Entry:
    """One agent in one cell of the grid. An agent that is not tuned has one trial."""

    folder: str
    cell: Mapping[str, Any]
    trials: list[Trial]
    campaign: CampaignFile

    @property
    def is_tuned(self) -> bool:
        return bool(self.trials[0].values)

    def reporting_jobs(self, trial: Trial) -> list[Job]:
        seeds = self.campaign.seed_list()
        return [self._job(f"{self.folder}/seed-{seed}", trial, seed) for seed in seeds]

    def tuning_jobs(self, trial: Trial) -> list[Job]:
        """Their seeds are negative, which no reported run's can be."""
        folder = Path(TUNING, self.folder, *_names(trial.values))
        seeds = range(1, self.campaign.tuning.seeds + 1) if self.is_tuned else ()
        return [self._job(f"{folder}/tuning-seed-{seed}", trial, -seed) for seed in seeds]

    def _job(self, folder: str, trial: Trial, seed: int) -> Job:
        config = dataclasses.replace(trial.config, seed=seed)
        return Job(folder, config, self.cell, self.campaign.timeout_s)


def folder_name(text: str) -> str:
    """One safe path component, different for different texts."""
    name = quote(text, safe="=,+")
    if name.startswith(".") or name in OWN_NAMES:
        name = f"%{ord(name[0]):02X}{name[1:]}"
    return (
        name
        if len(name) <= 120
        else f"{name[:100]}~{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    )


def _names(values: Mapping[str, Any]) -> list[str]:
    def spell(value: Any) -> str:
        whole = isinstance(value, float) and value.is_integer()
        return "none" if value is None else str(int(value) if whole else value)

    return [folder_name(f"{key}={spell(values[key])}") for key in sorted(values)]


def plan(campaign: CampaignFile, locate: Locate) -> list[Entry]:
    campaign = campaign.model_copy(update={"scenario": registry.located(campaign.scenario, locate)})
    entries = {entry.folder: entry for entry in _entries(campaign, locate)}  # tables may overlap
    probed = []
    for entry in entries.values():
        config = entry.trials[0].config
        if config.attributes and config.attributes not in probed:  # only ns-3 can check these
            probed.append(config.attributes)
            simulation = registry.scenario(config.scenario).simulation(config.attributes)
            with contextlib.closing(simulation):
                simulation.reset(config.params_in(config.phases[0]), 0, config.phases[0])
    return list(entries.values())


def _entries(campaign: CampaignFile, locate: Locate) -> Iterator[Entry]:
    attackers: list[str | None] = [*campaign.attackers] or [None]
    for cell in combinations(campaign.sweep or [{}]):
        for attacker in attackers:
            against = _names({ATTACKER: attacker} if attacker else {})
            for label in campaign.agents:
                folder = "/".join([*_names(cell), *against, folder_name(label)])
                labels = {DEFENDER: label} | ({ATTACKER: attacker} if attacker else {})
                try:
                    trials = [
                        Trial(tuned, _configure(campaign, labels, cell, tuned, locate))
                        for tuned in combinations([campaign.table(label).tune])
                    ]
                except UserError as error:
                    raise UserError(f"In {folder}: {error}") from None
                yield Entry(folder, cell, trials, campaign)


def _configure(
    campaign: CampaignFile,
    labels: Mapping[str, str],
    cell: Mapping[str, Any],
    tuned: Mapping[str, Any],
    locate: Locate,
) -> RunConfig:
    values, uses = {**campaign.set, **cell}, {}
    for prefix, role in SETTING_PREFIXES.items():
        if role in labels:
            table = campaign.table(labels[role])
            uses[role] = table.use or labels[role]
            own = {**table.set, **(tuned if role == DEFENDER else {})}
            values |= {prefix + name: value for name, value in own.items()}
    steps = campaign.table(labels[DEFENDER]).steps
    return configure(
        campaign.scenario,
        uses,
        values,
        steps=campaign.steps if steps is None else steps,
        eval_steps=campaign.eval_steps,
        evaluations=list(combinations(campaign.evaluate)),
        labels=labels,
        locate=locate,
    )
