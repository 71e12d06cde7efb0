"""Runs a duel's stages, or what is left of them, and sums it up."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from netduel import registry
from netduel.analysis.record import FORMAT, read_record
from netduel.experiments.campaign import folder
from netduel.experiments.campaign.file import SlurmTable
from netduel.experiments.campaign.inputs import Inputs
from netduel.experiments.campaign.plan import Job
from netduel.experiments.campaign.runner import Summary
from netduel.experiments.campaign.workshop import Progress, Workshop, workshop
from netduel.experiments.duel.bracket import ATTACK, FINAL, MATCH, TRAIN, Bracket, Pairing
from netduel.experiments.duel.request import parse
from netduel.interface import ATTACKER, UserError
from netduel.user_files import Locate


class Duel:
    """Making one checks every pairing, and touches nothing."""

    def __init__(self, text: str, locate: Locate) -> None:
        self._inputs = Inputs(text, locate)
        self.request = parse(text)
        self._seeds = range(1, self.request.seeds + 1)
        self._bracket = Bracket(self.request, self._inputs.locate)
        config = self._bracket.attacks[0].config
        self._kind = registry.scenario(config.scenario)
        score = self._kind(config.params_in(config.phases[-1])).duel_score()
        assert score
        self._score = score

    def _jobs(self, pairings: Iterable[Pairing]) -> list[Job]:
        return [pairing.job(seed) for pairing in pairings for seed in self._seeds]

    def run(
        self,
        out: Path,
        progress: Progress = lambda stage, done, total: None,
        at_once: int | None = None,
        on_slurm: bool = False,
        redo: Collection[str] = (),
    ) -> Summary:
        bracket = self._bracket
        stages = {
            TRAIN: self._jobs(bracket.training),
            ATTACK: self._jobs(bracket.attacks),
            MATCH: self._jobs(bracket.matches.values()),
            FINAL: self._jobs(bracket.finals.values()),
        }
        possible = [job for jobs in stages.values() for job in jobs]
        folder.check_redo(redo, (a.label for job in possible for a in job.config.agents.values()))
        with workshop(
            out, progress, at_once, SlurmTable() if on_slurm else None, duel=True
        ) as shop:
            _make_room(out, possible, redo)
            inputs = self._inputs.keep(out, (job.config for job in possible))
            folder.write_manifest(out, stages[MATCH], inputs=inputs, tuning=[], duel=True)
            return self._work(out, shop, stages)

    def _work(self, out: Path, shop: Workshop, stages: dict[str, list[Job]]) -> Summary:
        """A stage with a failure is the last, since the next one needs its agents."""
        runs = reused = 0
        for stage, jobs in stages.items():
            if stage == FINAL:
                finals = (self._finals(out, side.label) for side in self._bracket.defenders)
                jobs = self._jobs({p.folder: p for own in finals for p in own.values()}.values())
            runs += len(jobs)
            reused += sum(folder.is_done(out, job) for job in jobs)
            shop.work(stage, jobs)
            if failures := shop.failures(jobs):
                break
        return Summary(runs, reused, 0, failures)

    def _score_of(self, out: Path, job: Job) -> float:
        value = read_record(out / job.folder)["metrics"]["eval"].get(self._score.metric)
        if value is None:
            raise UserError(f"{out / job.folder} has no value for {self._score.metric}.")
        return value

    def _scores(self, out: Path, pairing: Pairing) -> list[float]:
        return [self._score_of(out, job) for job in self._jobs([pairing])]

    def _finals(self, out: Path, defender: str) -> dict[str, Pairing]:
        """Against its scripted attacker, its own, and the one that was worst in the matches.

        That goes by the mean over seeds. Two frozen policies can lock into a cycle, so that one
        match says little.
        """
        bracket, pick = self._bracket, max if self._score.lower_is_better else min
        worst = pick(
            (attacker.label for attacker in bracket.attackers),
            key=lambda attacker: sum(self._scores(out, bracket.matches[defender, attacker])),
        )
        opponents = {"scripted": bracket.scripted[defender], "own": bracket.own[defender]}
        return {
            part: bracket.finals[defender, attacker]
            for part, attacker in (opponents | {"worst": worst}).items()
        }

    def results(self, out: Path) -> dict[str, Any]:
        """What duel.json holds, once every run is done."""
        from netduel.analysis.duel import spread

        score, sign = self._score, -1 if self._score.lower_is_better else 1
        defenders = []
        for side in self._bracket.defenders:
            finals = self._finals(out, side.label)
            values = {part: self._scores(out, pairing) for part, pairing in finals.items()}
            row: dict[str, Any] = {"defender": side.label}
            for part, pairing in finals.items():
                row[part] = {"attacker": pairing.config.agents[ATTACKER].label}
                row[part] |= spread(values[part])
            for name, part in (("gap", "worst"), ("own_gap", "own")):
                pairs = zip(values["scripted"], values[part], strict=True)
                row[name] = spread([sign * (before - after) for before, after in pairs])
            defenders.append(row)
        cross_play: dict[str, dict[str, Any]] = {}
        for (label, attacker), pairing in self._bracket.matches.items():
            cross_play.setdefault(label, {})[attacker] = spread(self._scores(out, pairing))
        known = {"name": score.reference_name, "value": score.reference}
        return {
            "format": FORMAT,
            "scenario": {"name": self._kind.name, "version": self._kind.version},
            "request": self.request.model_dump(mode="json"),
            "score": {
                "metric": score.metric,
                "label": self._kind.labels.get(score.metric, score.metric),
                "lower_is_better": score.lower_is_better,
            },
            "reference": None if score.reference is None else known,
            "defenders": defenders,
            "cross_play": cross_play,
        }


def _make_room(out: Path, jobs: list[Job], redo: Collection[str]) -> None:
    """Sets aside what is redone, and every run whose agents are about to be trained again."""
    going: dict[str, Job] = {}
    for job in jobs:
        if (
            not folder.is_done(out, job)
            or any(agent.label in redo for agent in job.config.agents.values())
            or any(source in going for source in job.trained.values())
        ):
            going[job.folder] = job
    folder.refuse_stale(out, (job for job in jobs if job.folder not in going))
    folder.set_aside(out, going.values())
