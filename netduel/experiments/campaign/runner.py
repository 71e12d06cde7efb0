"""Runs a campaign, or what is left of it."""

import functools
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from netduel.analysis.record import MANIFEST, read_json
from netduel.experiments.campaign import folder, tuning
from netduel.experiments.campaign.file import parse
from netduel.experiments.campaign.inputs import Inputs
from netduel.experiments.campaign.plan import Job, plan
from netduel.experiments.campaign.seed_check import refuse_fixed_seeds
from netduel.experiments.campaign.workshop import Progress, Workshop, workshop
from netduel.interface import DEFENDER
from netduel.user_files import Locate


@dataclass(frozen=True)
class Summary:
    runs: int
    reused: int
    left_out: int
    """Runs of an earlier grid that this one does not have. They stay on disk."""
    failures: dict[str, str]
    """The cause, by folder."""


class Campaign:
    """Making one checks the whole grid, and touches nothing."""

    def __init__(self, text: str, locate: Locate) -> None:
        self._inputs = Inputs(text, locate)
        self.file = parse(text)
        self._entries = plan(self.file, self._inputs.locate)
        tuning.objective(self._entries[0].campaign)
        self._trials = [j for e in self._entries for t in e.trials for j in e.tuning_jobs(t)]

    def run(
        self,
        out: Path,
        progress: Progress = lambda stage, done, total: None,
        at_once: int | None = None,
        on_slurm: bool = False,
        redo: Collection[str] = (),
    ) -> Summary:
        folder.check_redo(redo, self.file.labels)
        planned = [job for entry in self._entries for job in entry.reporting_jobs(entry.trials[0])]
        todo = [job for job in planned if redo or not folder.is_done(out, job)]
        checking = functools.partial(progress, "checking seeds")
        refuse_fixed_seeds(todo, self.file.seed_list(), checking, at_once)
        with workshop(out, progress, at_once, self.file.slurm if on_slurm else None) as shop:
            return self._run(out, planned, shop, redo)

    def _run(self, out: Path, planned: list[Job], shop: Workshop, redo: Collection[str]) -> Summary:
        self._make_room(out, planned, redo)
        earlier = read_json(out / MANIFEST)["runs"] if (out / MANIFEST).exists() else []
        dropped = set(earlier) - {job.folder for job in planned}
        reused = sum(folder.is_done(out, job) for job in [*self._trials, *planned])
        configs = [trial.config for entry in self._entries for trial in entry.trials]
        inputs = self._inputs.keep(out, configs)
        folder.write_manifest(out, planned, inputs=inputs, tuning=[])

        shop.work("tuning", self._trials)
        jobs, tuned = [], []
        for entry in self._entries:
            winner, facts = tuning.choose(out, entry) if entry.is_tuned else (entry.trials[0], {})
            tuned += [facts] if facts else []
            if winner:
                folder.refuse_stale(out, entry.reporting_jobs(winner) if facts else [])
                jobs += entry.reporting_jobs(winner)
                continue
            for job in entry.reporting_jobs(entry.trials[0]):
                folder.record_failure(out, job, "No tuning trial gave a score on all its seeds.")
        folder.write_manifest(out, planned, inputs=inputs, tuning=tuned)
        shop.work("runs", jobs)

        everything = [*self._trials, *planned]
        return Summary(len(everything), reused, len(dropped), shop.failures(everything))

    def _make_room(self, out: Path, planned: list[Job], redo: Collection[str]) -> None:
        """Refuses before anything moves, so that a refusal changes nothing."""

        def is_redone(job: Job) -> bool:
            return any(agent.label in redo for agent in job.config.agents.values())

        folder.refuse_stale(out, (job for job in self._trials if not is_redone(job)))
        for job in planned:
            if not is_redone(job):
                table = self.file.table(job.config.agents[DEFENDER].label)
                folder.refuse_stale(out, [job], [f"{DEFENDER}.{name}" for name in table.tune])
        folder.set_aside(out, filter(is_redone, [*self._trials, *planned]))
