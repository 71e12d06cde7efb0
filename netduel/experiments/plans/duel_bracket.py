"""Who trains against whom in a duel, and who then meets whom.

`a/b` is the agent a, trained against b while b stood still. `a+b` is a, trained while b learned.
"""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from netduel.experiments.plans.duel_file import DuelFile
from netduel.experiments.request import SETTING_PREFIXES, Request
from netduel.experiments.resolver import Resolver
from netduel.interface import ATTACKER, DEFENDER, UserError
from netduel.store.files import folder_name
from netduel.store.spec import RunSpec

TRAIN, ATTACK, MATCH, FINAL, ONLINE = "training", "attacks", "matches", "finals", "online"
PROBE = "probe"
"""The phase of an online run that chooses the worst attacker, whose `eval` is then the score."""


@dataclass(frozen=True)
class Contestant:
    """A defender or an attacker of a duel, with the pairing that trained it, if any did."""

    label: str
    use: str
    values: Mapping[str, Any] = field(default_factory=dict)
    """Its own settings, as --set takes them."""
    trained_by: "Pairing | None" = None
    is_added: bool = False
    """The user has not named it, so the settings for all defenders are not meant for it."""


@dataclass(frozen=True)
class Pairing:
    """A run, but for its seed."""

    stage: str
    folder: str
    spec: RunSpec
    sources: Mapping[str, "Pairing"]
    """By role, the run whose saved agent plays it."""


class Bracket:
    """All pairings of a duel, stage by stage. Making one checks each of them."""

    def __init__(self, request: DuelFile, resolver: Resolver) -> None:
        self._request, self._resolver = request, resolver
        self.training: list[Pairing] = []
        self.attacks: list[Pairing] = []
        self.defenders: list[Contestant] = []
        self.scripted: dict[str, str] = {}
        """By defender, the scripted attacker that its score is quoted against."""
        self.own: dict[str, str] = {}
        """By defender, the first attacker that was trained against it."""

        self._shared = dict(request.set)
        """The values that are not one agent's own."""
        defenders = self._entrants(DEFENDER, request.agents)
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
        self._refuse_strangers([side.label for side in (*defenders, *scripted, *entrants)])
        pool = [*self.attackers, *learners]
        named = others if request.partners is None else request.partners
        partners = [e for use, e in zip(others, entrants, strict=True) if use in named]
        for defender in defenders:
            self._train(defender, scripted, [own for own in partners if own in learners])
        if request.safe and request.safe not in request.agents:
            self._train(Contestant(request.safe, request.safe, is_added=True), scripted, [])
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
        self.online = {
            defender.label: {attacker.label: self._online(defender, attacker) for attacker in pool}
            for defender in self.defenders
            if request.online
            if defender.trained_by or resolver.agent(DEFENDER, defender.use).kind.learns_online
        }

    def _entrants(self, role: str, uses: list[str]) -> list[Contestant]:
        entrants: dict[str, Contestant] = {}
        prefix = SETTING_PREFIXES[role]
        for written in uses:
            alias = re.fullmatch(r"([\w-]+)=(.+)", written)
            use = alias[2] if alias else written
            label = alias[1] if alias else self._resolver.agent(role, use).name
            if label in entrants:
                raise UserError(
                    f"Two {role}s are named '{label}'. Keep one, or name it as in other={use}."
                )
            own = [key for key in self._request.set if key.startswith(f"{prefix}{label}.")]
            values = {
                prefix + k.removeprefix(f"{prefix}{label}."): self._shared.pop(k) for k in own
            }
            entrants[label] = Contestant(label, use, values)
        return list(entrants.values())

    def _refuse_strangers(self, labels: list[str]) -> None:
        for key in self._shared:
            if key.partition(".")[0] in labels and "." in key:
                raise UserError(f"To set this for one agent, write agent.{key} or attacker.{key}.")

    def _learns(self, role: str, entrant: Contestant) -> bool:
        kind = self._resolver.agent(role, entrant.use).kind
        if kind.is_learner() and not kind.is_saved():
            raise UserError(
                f"'{entrant.label}' learns, but has no state_dict, so a duel cannot freeze it. "
                "Give it state_dict and load_state_dict."
            )
        return kind.is_learner()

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
            self.defenders.append(Contestant(label, defender.use, defender.values, pairing))
            self.scripted[label] = (scripted[0] if together else attacker).label
            if together:
                partner = f"{attacker.label}+{defender.label}"
                self.attackers.append(Contestant(partner, attacker.use, attacker.values, pairing))

    def _attack(self, defender: Contestant, learner: Contestant) -> None:
        settings = self._request.attack_settings.get(learner.use, {})
        values = {f"{ATTACKER}.{name}": value for name, value in settings.items()}
        values |= {name: value for name, value in self._shared.items() if name in values}
        values |= learner.values
        fresh = dataclasses.replace(learner, values=values)
        pairing = self._pairing(ATTACK, defender, fresh, self._attack_steps())
        self.attacks.append(pairing)
        label = f"{learner.label}/{defender.label}"
        self.attackers.append(Contestant(label, learner.use, values, pairing))
        self.own.setdefault(defender.label, label)

    def _attack_steps(self) -> int:
        steps = self._request.attack_steps
        return self._resolver.scenario.kind.steps if steps is None else steps

    def _online(self, defender: Contestant, attacker: Contestant) -> Pairing:
        """Both sides learn throughout, under the conditions of an evaluation."""
        request, steps = self._request, self._attack_steps()
        pairing = self._pairing(ONLINE, defender, attacker, steps, request.eval_steps)
        scored = pairing.spec.phase("eval")
        lengths = {
            "train": steps,
            PROBE: request.match_steps or scored.length,
            "eval": scored.length,
        }
        phases = [
            dataclasses.replace(scored, name=name, learn=True, length=n, streams=f"{ONLINE} {name}")
            for name, n in lengths.items()
        ]
        return dataclasses.replace(pairing, spec=dataclasses.replace(pairing.spec, phases=phases))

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
        spared = ("attacker.",) * (not learner) + ("agent.",) * defender.is_added
        values = {name: v for name, v in self._shared.items() if not name.startswith(spared)}
        asked = Request(
            {role: side.use for role, side in sides.items()},
            {**values, **defender.values, **attacker.values},
            steps=steps,
            eval_steps=eval_steps if stage in (FINAL, ONLINE) else request.match_steps,
            labels={role: side.label for role, side in sides.items()},
            frozen=[role for role, side in sides.items() if side.trained_by],
        )
        option = "--steps" if stage == TRAIN else "--attack-steps"
        too_short = UserError(f"'{defender.label}' and '{attacker.label}' need {option} above 0.")
        if stage in (TRAIN, ATTACK) and steps == 0:
            raise too_short
        spec = self._resolver.resolve(asked)
        # Each stage has streams of its own, so that a final never meets what chose its attacker.
        phases = [
            dataclasses.replace(
                phase,
                learn=phase.name == "train",
                streams=f"{stage} {phase.name}",
                frozen=(DEFENDER,) if stage == ATTACK else (),
            )
            for phase in spec.phases
            if phase.name in ("train", "eval")
        ]
        if stage in (TRAIN, ATTACK) and len(phases) == 1:
            raise too_short
        folder = "/".join([stage, folder_name(defender.label), folder_name(attacker.label)])
        sources = {role: side.trained_by for role, side in sides.items() if side.trained_by}
        return Pairing(stage, folder, dataclasses.replace(spec, phases=phases), sources)
