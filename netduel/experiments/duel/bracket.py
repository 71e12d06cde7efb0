"""Who trains against whom in a duel, and who then meets whom.

`a/b` is the agent a, trained against b while b stood still. `a+b` is a, trained while b learned.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from netduel import registry
from netduel.experiments import user_agent
from netduel.experiments.campaign.plan import Job, folder_name
from netduel.experiments.cast import find_preset, learns, saves
from netduel.experiments.config import RunConfig, configure
from netduel.experiments.duel.request import Request
from netduel.interface import ATTACKER, DEFAULT_TIMEOUT_S, DEFENDER, UserError
from netduel.user_files import Locate

TRAIN, ATTACK, MATCH, FINAL = "training", "attacks", "matches", "finals"


@dataclass(frozen=True)
class Contestant:
    label: str
    use: str
    values: Mapping[str, Any] = field(default_factory=dict)
    """Its own settings, as --set takes them."""
    trained_by: "Pairing | None" = None


@dataclass(frozen=True)
class Pairing:
    """A run, but for its seed."""

    folder: str
    config: RunConfig
    sources: Mapping[str, "Pairing"]
    """By role, the run whose saved agent plays it."""

    def job(self, seed: int) -> Job:
        trained = {role: f"{source.folder}/seed-{seed}" for role, source in self.sources.items()}
        notes = {}
        if DEFENDER in self.sources:
            origin = self.sources[DEFENDER].config
            steps = sum(phase.length for phase in origin.phases if phase.learn)
            notes["trained_in"] = {"seed": seed, "steps": steps, "params": origin.params}
        config = dataclasses.replace(self.config, seed=seed)
        return Job(f"{self.folder}/seed-{seed}", config, {}, DEFAULT_TIMEOUT_S, trained, notes)


class Bracket:
    """Making one checks every pairing."""

    def __init__(self, request: Request, locate: Locate) -> None:
        self._request, self._locate = request, locate
        self._scenario = registry.located(request.scenario, locate)
        self.training: list[Pairing] = []
        self.attacks: list[Pairing] = []
        self.defenders: list[Contestant] = []
        self.scripted: dict[str, str] = {}
        """By defender, the scripted attacker that its score is quoted against."""
        self.own: dict[str, str] = {}
        """By defender, the first attacker that was trained against it."""

        scripted = self._entrants(ATTACKER, request.scripted)
        if learner := next((s for s in scripted if self._learns(ATTACKER, s)), None):
            raise UserError(
                f"'{learner.label}' learns, so name it with --attacker, not --scripted."
            )
        others = [use for use in request.attackers if use not in request.scripted]
        entrants = self._entrants(ATTACKER, others)
        learners = [entrant for entrant in entrants if self._learns(ATTACKER, entrant)]
        if not learners:
            raise UserError("A duel needs an attacker that learns. Name one with --attacker.")
        self.attackers = [*scripted, *(entrant for entrant in entrants if entrant not in learners)]
        for defender in self._entrants(DEFENDER, request.agents):
            self._train(defender, scripted, learners)
        for defender in self.defenders:
            for learner in learners:
                self._attack(defender, learner)
        self.matches, self.finals = (
            {
                (defender.label, attacker.label): self._pairing(stage, defender, attacker, 0, steps)
                for defender in self.defenders
                for attacker in self.attackers
            }
            for stage, steps in ((MATCH, request.match_steps), (FINAL, request.eval_steps))
        )

    def _entrants(self, role: str, uses: list[str]) -> list[Contestant]:
        entrants: dict[str, Contestant] = {}
        for use in uses:
            label = user_agent.split(use, self._locate)[1] if user_agent.is_user_agent(use) else use
            if label in entrants:
                raise UserError(f"Two {role}s are named '{label}'. Keep one, or rename its class.")
            entrants[label] = Contestant(label, use)
        return list(entrants.values())

    def _learns(self, role: str, entrant: Contestant) -> bool:
        use = entrant.use
        if user_agent.is_user_agent(use):
            use = "{}:{}".format(*user_agent.split(use, self._locate))
        preset = find_preset(self._scenario, role, use)
        if learns(preset) and not saves(preset):
            raise UserError(
                f"'{entrant.label}' learns, but has no state_dict, so a duel cannot freeze it. "
                "Give it state_dict and load_state_dict."
            )
        return learns(preset)

    def _train(
        self, defender: Contestant, scripted: list[Contestant], learners: list[Contestant]
    ) -> None:
        if not self._learns(DEFENDER, defender):
            self.defenders.append(defender)
            self.scripted[defender.label] = scripted[0].label
            return
        for attacker in [*scripted, *learners]:
            together = attacker in learners
            pairing = self._pairing(TRAIN, defender, attacker, self._request.steps)
            self.training.append(pairing)
            label = f"{defender.label}{'+' if together else '/'}{attacker.label}"
            self.defenders.append(Contestant(label, defender.use, trained_by=pairing))
            self.scripted[label] = (scripted[0] if together else attacker).label
            if together:
                partner = f"{attacker.label}+{defender.label}"
                self.attackers.append(Contestant(partner, attacker.use, trained_by=pairing))

    def _attack(self, defender: Contestant, learner: Contestant) -> None:
        settings = self._request.attack_settings.get(learner.use, {})
        values = {f"{ATTACKER}.{name}": value for name, value in settings.items()}
        fresh = dataclasses.replace(learner, values=values)
        steps = self._request.attack_steps
        usual = registry.scenario(self._scenario).steps
        pairing = self._pairing(ATTACK, defender, fresh, usual if steps is None else steps)
        self.attacks.append(pairing)
        label = f"{learner.label}/{defender.label}"
        self.attackers.append(Contestant(label, learner.use, values, pairing))
        self.own.setdefault(defender.label, label)

    def _pairing(
        self,
        stage: str,
        defender: Contestant,
        attacker: Contestant,
        steps: int | None,
        eval_steps: int | None = None,
    ) -> Pairing:
        request, sides = self._request, {DEFENDER: defender, ATTACKER: attacker}
        learner = self._learns(ATTACKER, attacker)
        values = {k: v for k, v in request.set.items() if learner or not k.startswith("attacker.")}
        config = configure(
            self._scenario,
            {role: side.use for role, side in sides.items()},
            {**attacker.values, **values},
            steps=steps,
            eval_steps=eval_steps if stage == FINAL else request.match_steps,
            labels={role: side.label for role, side in sides.items()},
            locate=self._locate,
        )
        # Each stage has streams of its own, so that a final never meets what chose its attacker.
        phases = [
            dataclasses.replace(
                phase,
                learn=phase.name == "train",
                streams=f"{stage} {phase.name}",
                frozen=(DEFENDER,) if stage == ATTACK else (),
            )
            for phase in config.phases
            if phase.name in ("train", "eval")
        ]
        if stage in (TRAIN, ATTACK) and len(phases) == 1:
            option = "--steps" if stage == TRAIN else "--attack-steps"
            raise UserError(f"'{defender.label}' and '{attacker.label}' need {option} above 0.")
        folder = "/".join([stage, folder_name(defender.label), folder_name(attacker.label)])
        sources = {role: side.trained_by for role, side in sides.items() if side.trained_by}
        return Pairing(folder, dataclasses.replace(config, phases=phases), sources)
