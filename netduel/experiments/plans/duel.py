"""A duel's jobs, in four stages, and what its results say."""

import functools
from collections.abc import Mapping
from typing import Any

from netduel.experiments.jobs import Choice, Finished, Job, PlanOptions
from netduel.experiments.plans.duel_bracket import MATCH, Bracket, Pairing
from netduel.experiments.plans.duel_file import parse
from netduel.experiments.resolver import Resolver
from netduel.external.paths import Locate
from netduel.interface import ATTACKER, DEFENDER, UserError
from netduel.store.files import FORMAT
from netduel.store.spec import RunSpec


class Duel:
    """Making one checks every pairing, and touches nothing."""

    is_duel = True
    options = PlanOptions()

    def __init__(
        self, text: str, locate: Locate, given: Mapping[str, list[str]] | None = None
    ) -> None:
        self.text, self.request = text, parse(text)
        self.resolver = Resolver(self.request.scenario, locate, given)
        self._seeds = range(1, self.request.seeds + 1)
        bracket = self._bracket = Bracket(self.request, self.resolver)
        self._kind, spec = self.resolver.scenario.kind, bracket.attacks[0].spec
        params = self._kind.Params.model_validate(spec.params | dict(spec.phase("eval").settings))
        if not (score := self._kind(params).duel_score()):
            raise UserError(f"{self._kind.name} has no duel with these parameters.")
        self._score = score
        self._worst: dict[str, str] = {}

        played = [*bracket.training, *bracket.attacks, *bracket.matches.values()]
        self.jobs = [job for pairing in played for job in self._jobs(pairing, pairing.spec)]
        for (defender, _), pairing in bracket.finals.items():
            choice = Choice([pairing.spec], functools.partial(self._if_final, defender, pairing))
            self.jobs += self._jobs(pairing, choice)

    def tuning(self, finished: Finished) -> list[dict[str, Any]]:
        """No agent is tuned for a duel."""
        return []

    def _jobs(self, pairing: Pairing, run: RunSpec | Choice) -> list[Job]:
        return [
            Job(
                f"{pairing.folder}/seed-{seed}",
                pairing.stage,
                run,
                seed,
                {role: f"{source.folder}/seed-{seed}" for role, source in pairing.sources.items()},
                is_result=pairing.stage == MATCH,
                pool="duel",
            )
            for seed in self._seeds
        ]

    def _if_final(self, defender: str, pairing: Pairing, finished: Finished) -> RunSpec | None:
        """A defender with a failed match has no finals, since its worst attacker is unknown."""
        matches = (self._bracket.matches[defender, a.label] for a in self._bracket.attackers)
        folders = (f"{match.folder}/seed-{seed}" for match in matches for seed in self._seeds)
        if defender not in self._worst and not all(map(finished, folders)):
            return None
        is_final = any(final is pairing for final in self._finals(defender, finished).values())
        return pairing.spec if is_final else None

    def _scores(self, pairing: Pairing, finished: Finished) -> list[float]:
        scores = []
        for folder in (f"{pairing.folder}/seed-{seed}" for seed in self._seeds):
            run = finished(folder)
            if not run or (value := run.metrics["eval"].get(self._score.metric)) is None:
                raise UserError(f"{folder} has no value for {self._score.metric}.")
            scores.append(value)
        return scores

    def _finals(self, defender: str, finished: Finished) -> dict[str, Pairing]:
        """Against its scripted attacker, its own, and the one that was worst in the matches.

        That goes by the mean over seeds. Two frozen policies can lock into a cycle, so that one
        match says little.
        """
        bracket, pick = self._bracket, max if self._score.lower_is_better else min
        if defender not in self._worst:
            self._worst[defender] = pick(
                (attacker.label for attacker in bracket.attackers),
                key=lambda label: sum(self._scores(bracket.matches[defender, label], finished)),
            )
        opponents = {"scripted": bracket.scripted, "own": bracket.own, "worst": self._worst}
        return {part: bracket.finals[defender, own[defender]] for part, own in opponents.items()}

    def results(self, finished: Finished) -> dict[str, Any]:
        """What duel.json holds, once every run is done."""
        from netduel.analysis.duel import spread

        score, sign = self._score, -1 if self._score.lower_is_better else 1
        defenders = []
        for side in self._bracket.defenders:
            finals = self._finals(side.label, finished)
            values = {part: self._scores(pairing, finished) for part, pairing in finals.items()}
            agent = finals["own"].spec.agents[DEFENDER]
            row: dict[str, Any] = {"defender": side.label}
            row |= {"upper_bound": agent.upper_bound, "given": agent.given}
            for part, pairing in finals.items():
                row[part] = {"attacker": pairing.spec.agents[ATTACKER].label}
                row[part] |= spread(values[part])
            for name, part in (("gap", "worst"), ("own_gap", "own")):
                pairs = zip(values["scripted"], values[part], strict=True)
                row[name] = spread([sign * (before - after) for before, after in pairs])
            defenders.append(row)
        cross_play: dict[str, dict[str, Any]] = {}
        for (label, attacker), pairing in self._bracket.matches.items():
            cross_play.setdefault(label, {})[attacker] = spread(self._scores(pairing, finished))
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
