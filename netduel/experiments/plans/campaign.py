"""From a campaign file to its jobs, each checked and given a folder."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator, Mapping
from typing import Any

from netduel.experiments.jobs import Choice, Finished, Job, PlanOptions
from netduel.experiments.plans import init_from, tuning
from netduel.experiments.plans.campaign_file import combinations, parse
from netduel.experiments.request import SETTING_PREFIXES, Request
from netduel.experiments.resolver import Resolver
from netduel.external.paths import Locate
from netduel.interface import ATTACKER, DEFENDER, UserError
from netduel.ns3_scenarios.runtime.simulation import Options
from netduel.store.files import TUNING, folder_name
from netduel.store.record import Run
from netduel.store.search import find_runs
from netduel.store.spec import RunSpec, Training


class Campaign:
    """A grid of runs. Making one checks the whole grid, and touches nothing."""

    is_duel = False

    def __init__(
        self, text: str, locate: Locate, given: Mapping[str, list[str]] | None = None
    ) -> None:
        self.text, self.file = text, parse(text)
        file = self.file
        self.options = PlanOptions(
            file.timeout_s, file.checkpoint_s, file.tensorboard, file.slurm, file.pcap
        )
        self._sources: dict[str, list[Run]] = {}
        self.resolver = Resolver(self.file.scenario, locate, given)
        self._objective = tuning.objective(self.resolver.scenario.kind, self.file.tuning)
        self._tuned: dict[str, list[tuning.Trial]] = {}
        self._probed: list[dict[str, str]] = []
        cells = {folder: (labels, cell) for folder, labels, cell in self._cells()}  # may overlap
        jobs: list[Job] = []
        for folder, entry in cells.items():
            try:
                jobs += self._jobs(folder, *entry)
            except UserError as error:
                raise UserError(f"In {folder}: {error}") from None
        if file.init_from and not self._sources:
            raise UserError("The key 'init_from' has no effect, because no agent has a state_dict.")
        self.jobs = sorted(jobs, key=lambda job: job.is_result)

    def tuning(self, finished: Finished) -> list[dict[str, Any]]:
        """What the report says of each tuned agent."""
        tuned = self._tuned.items()
        return [tuning.describe(f, trials, self._objective, finished) for f, trials in tuned]

    def _cells(self) -> Iterator[tuple[str, dict[str, str], dict[str, Any]]]:
        """Each agent in each cell of the grid: its folder, the roles' labels, the swept values."""
        for cell in combinations(self.file.sweep or [{}]):
            for against in [{ATTACKER: label} for label in self.file.attackers] or [{}]:
                for label in self.file.agents:
                    folder = "/".join([*_names(cell), *_names(against), folder_name(label)])
                    yield folder, {DEFENDER: label} | against, cell

    def _jobs(self, folder: str, labels: dict[str, str], cell: dict[str, Any]) -> Iterator[Job]:
        tune, trials = self.file.table(labels[DEFENDER]).tune, []
        sources, reported = self._sources_of(labels[DEFENDER], cell), self.file.seed_list()
        inits: list[Training | None] = [None] * len(reported)
        if sources:
            inits = [init_from.training_of(source) for source in sources]
        for values in combinations([tune]):
            spec = self._resolve(labels, cell, values, sources[0] if sources else None)
            self._probe(spec)
            # Their seeds are negative, which no reported run's can be.
            place = "/".join([TUNING, folder, *_names(values)])
            seeds = range(1, self.file.tuning.seeds + 1) if tune else ()
            jobs = [
                Job(
                    f"{place}/tuning-seed-{n}",
                    "tuning",
                    spec,
                    seed=-n,
                    is_result=False,
                    pool=folder,
                    init=inits[(n - 1) % len(inits)],
                )
                for n in seeds
            ]
            trials.append(tuning.Trial(values, spec, [job.folder for job in jobs]))
            yield from jobs
        run: RunSpec | Choice = trials[0].spec
        if tune:
            self._tuned[folder] = trials
            choose = functools.partial(tuning.choose, trials, self._objective)
            run = Choice([trial.spec for trial in trials], choose)
        for seed, init in zip(reported, inits, strict=True):
            yield Job(f"{folder}/seed-{seed}", "runs", run, seed, init=init)

    def _sources_of(self, label: str, cell: Mapping[str, Any]) -> list[Run]:
        """For each seed, the run that the agent starts from. The file's own key is for learners."""
        table = self.file.table(label)
        is_saved = self.resolver.agent(DEFENDER, table.use or label).kind.is_saved()
        if not (written := table.init_from or (self.file.init_from if is_saved else None)):
            return []
        if written not in self._sources:
            self._sources[written] = find_runs([self.resolver.locate(written)]).runs
        runs = self._sources[written]
        return [init_from.source_for(runs, seed, label, cell) for seed in self.file.seed_list()]

    def _resolve(
        self,
        labels: Mapping[str, str],
        cell: dict[str, Any],
        tuned: Mapping[str, Any],
        source: Run | None,
    ) -> RunSpec:
        file = self.file
        values, uses = {**file.set, **cell}, {}
        for role, label in labels.items():
            table = file.table(label)
            uses[role] = table.use or label
            own = {**table.set, **(tuned if role == DEFENDER else {})}
            values |= {SETTING_PREFIXES[role] + name: value for name, value in own.items()}
        steps = file.table(labels[DEFENDER]).steps
        request = Request(
            uses,
            values,
            steps=file.steps if steps is None else steps,
            eval_steps=file.eval_steps,
            evaluations=list(combinations(file.evaluate)),
            labels=labels,
            episode_steps=file.episode_steps,
            vary=file.vary,
            vary_layout=file.vary_layout,
        )
        spec = (
            init_from.resolve_from(self.resolver, request, source)
            if source
            else self.resolver.resolve(request)
        )
        return dataclasses.replace(spec, cell=cell)

    def _probe(self, spec: RunSpec) -> None:
        """Only ns-3 can check its attributes."""
        if spec.attributes and spec.attributes not in self._probed:
            self._probed.append(spec.attributes)
            scenario, phase = self.resolver.scenario, spec.phases[0]
            params = scenario.kind.Params.model_validate(spec.params | dict(phase.settings))
            probe = dataclasses.replace(scenario, usage=scenario.usage.copy())
            with contextlib.closing(probe.simulation(Options(spec.attributes))) as simulation:
                simulation.reset(params, 0, phase)


def _names(values: Mapping[str, Any]) -> list[str]:
    def spell(value: Any) -> str:
        whole = isinstance(value, float) and value.is_integer()
        return "none" if value is None else str(int(value) if whole else value)

    return [folder_name(f"{key}={spell(values[key])}") for key in sorted(values)]
