"""A duel's jobs, in five stages, and what its results say."""

import functools
import statistics
from collections.abc import Mapping
from typing import Any

from netduel.analysis import stats
from netduel.experiments import provenance
from netduel.experiments.jobs import Choice, Finished, Job, PlanOptions
from netduel.experiments.plans.duel_bracket import MATCH, PROBE, Bracket, Contestant, Pairing
from netduel.experiments.plans.duel_file import parse
from netduel.experiments.resolver import Resolver
from netduel.external.paths import Locate
from netduel.interface import ATTACKER, DEFENDER, UserError
from netduel.store.files import FORMAT
from netduel.store.spec import RunSpec


class Duel:
    """The plan of a duel. Making one checks every pairing, and touches no folder."""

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
        self._score = self._kind(params).duel_score()
        self._display = spec.display
        self._limits = stats.limits_of(spec.display.ranges.get(self._score.metric))
        self._worst: dict[str, str] = {}

        played = [*bracket.training, *bracket.attacks, *bracket.matches.values()]
        self.jobs = [job for pairing in played for job in self._jobs(pairing, pairing.spec)]
        for (defender, _), pairing in bracket.finals.items():
            choice = Choice([pairing.spec], functools.partial(self._if_final, defender, pairing))
            self.jobs += self._jobs(pairing, choice)
        for pairing in (pairing for own in bracket.online.values() for pairing in own.values()):
            self.jobs += self._jobs(pairing, pairing.spec)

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

    def _scores(
        self, pairing: Pairing, finished: Finished, phase: str = "eval", metric: str | None = None
    ) -> list[float]:
        scores, metric = [], metric or self._score.metric
        for folder in (f"{pairing.folder}/seed-{seed}" for seed in self._seeds):
            run = finished(folder)
            if not run or (value := run.metrics[phase].get(metric)) is None:
                raise UserError(f"{folder} has no value for {metric}.")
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

    def _frozen(self, defender: str, finished: Finished) -> dict[str, Any]:
        finals = self._finals(defender, finished)
        row = {part: self._cell(pairing, finished) for part, pairing in finals.items()}
        gaps = {"gap": "worst", "own_gap": "own"}
        return row | {name: self._lead(row["scripted"], row[part]) for name, part in gaps.items()}

    def _online(self, defender: str, finished: Finished) -> dict[str, Any] | None:
        if not (pool := self._bracket.online.get(defender)):
            return None
        pick = max if self._score.lower_is_better else min
        worst = pick(pool, key=lambda label: sum(self._scores(pool[label], finished, PROBE)))
        cells = {label: self._cell(pairing, finished) for label, pairing in pool.items()}
        row = {"scripted": cells[self._bracket.scripted[defender]], "worst": cells[worst]}
        return row | {"gap": self._lead(row["scripted"], row["worst"]), "pool": cells}

    def _cell(self, pairing: Pairing, finished: Finished) -> dict[str, Any]:
        beside = {
            self._display.labels.get(metric, metric): self._scores(pairing, finished, metric=metric)
            for metric in self._score.beside
        }
        cell = {"attacker": pairing.spec.agents[ATTACKER].label} | self._estimate(pairing, finished)
        return cell | ({"beside": beside} if beside else {})

    def _estimate(self, pairing: Pairing, finished: Finished) -> dict[str, Any]:
        return stats.as_json(stats.estimate(self._scores(pairing, finished), limits=self._limits))

    def _lead(self, first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
        """How much better the first cell is for the defender, paired by seed."""
        sign = -1 if self._score.lower_is_better else 1
        pairs = zip(first["seeds"], second["seeds"], strict=True)
        leads = [sign * (one - other) for one, other in pairs]
        return stats.as_json(stats.estimate_difference(leads, limits=self._limits))

    def _cpu_s(self, side: Contestant, finished: Finished) -> float:
        """Of one seed's training, or for a rule, of its final against the scripted attacker."""
        pairing = side.trained_by or self._finals(side.label, finished)["scripted"]
        runs = filter(None, (finished(f"{pairing.folder}/seed-{seed}") for seed in self._seeds))
        return statistics.fmean(run.cpu_s for run in runs)

    def _judge(self, rows: list[dict[str, Any]]) -> None:
        """One rule for all: the worst case as deployed, against that of the safe rule."""
        safe = next((row for row in rows if row["defender"] == self.request.safe), None)
        if not safe:
            return
        for row in (row for row in rows if row is not safe):
            worst = (row["online"] if row["deployed"] == "online" else row)["worst"]
            lead = row["lead"] = self._lead(worst, safe["worst"])
            if lead["low"] is not None:
                row["verdict"] = (
                    "better" if lead["low"] > 0 else "worse" if lead["high"] < 0 else "level"
                )

    def results(self, finished: Finished) -> dict[str, Any]:
        """What duel.json holds, once every run is done."""
        bracket, score, rows = self._bracket, self._score, []
        for side in bracket.defenders:
            agent = bracket.finals[side.label, bracket.own[side.label]].spec.agents[DEFENDER]
            online = self._online(side.label, finished)
            is_online = online and self.resolver.agent(DEFENDER, side.use).kind.learns_online
            rows.append(
                {"defender": side.label, "upper_bound": agent.upper_bound, "given": agent.given}
                | self._frozen(side.label, finished)
                | {"online": online, "deployed": "online" if is_online else "frozen"}
                | {"lead": None, "verdict": None, "cpu_s": self._cpu_s(side, finished)}
            )
        self._judge(rows)
        cross_play: dict[str, dict[str, Any]] = {}
        for (label, attacker), pairing in bracket.matches.items():
            cross_play.setdefault(label, {})[attacker] = self._estimate(pairing, finished)
        known = {"name": score.reference_name, "value": score.reference}
        presets = self.resolver.scenario.presets().items()
        return {
            "format": FORMAT,
            "scenario": {
                "name": self._kind.name,
                "version": bracket.attacks[0].spec.scenario.version,
            },
            "netduel": provenance.versions()["netduel"],
            "request": self.request.model_dump(mode="json"),
            "score": {
                "metric": score.metric,
                "label": self._display.labels.get(score.metric, score.metric),
                "lower_is_better": score.lower_is_better,
                "range": self._display.ranges.get(score.metric),
            },
            "titles": {name: preset.title for name, preset in presets if preset.title},
            "reference": None if score.reference is None else known,
            "defenders": rows,
            "cross_play": cross_play,
        }
