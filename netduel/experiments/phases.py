"""From a request to the checked phases of its run."""

import dataclasses
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from netduel.experiments import variation
from netduel.experiments.parameters import ValueChecker, scenario_with, spaces_of
from netduel.experiments.request import Request
from netduel.experiments.unread import Unread
from netduel.experiments.validation import checked_range
from netduel.interface import Phase, UserError, unknown
from netduel.ns3_scenarios.runtime.scenario import BaseScenario

MAX_STEPS = 10**8


def _name_of(changes: Mapping[str, Any]) -> str:
    return f"eval[{','.join(f'{key}={value}' for key, value in changes.items())}]"


def _cannot_play(changes: Mapping[str, Any]) -> str:
    return f"A trained agent cannot play {_name_of(changes)}"


@dataclass(frozen=True)
class PhaseMaker:
    """Fits a scenario's phases to what a request asks for."""

    kind: type[BaseScenario]
    request: Request
    params: dict[str, Any]
    values: ValueChecker
    unread: Unread

    def phases(self, steps: int) -> list[Phase]:
        """The checked phases of a run that trains for `steps`."""
        kind, request = self.kind, self.request
        own = scenario_with(kind, self.params).phases(steps, self._eval_length())
        phases = [
            dataclasses.replace(phase, settings=to_jsonable_python(phase.settings))
            for phase in own
            if phase.length
        ]
        if not (headline := next((phase for phase in phases if phase.name == "eval"), None)):
            raise UserError(f"The phases of {kind.name} must include one named 'eval'.")
        # Straight after `eval`, so that they meet the same agent even if more training follows.
        place = phases.index(headline) + 1
        phases[place:place] = [self._evaluation(headline, own) for own in request.evaluations]
        phases = [self._as_asked(p) if p.learn and p is not headline else p for p in phases]
        self._note_options([phase for phase in phases if phase.learn and phase is not headline])
        names = [*request.params, *(name for own in request.evaluations for name in own)]
        for phase in phases:
            self._check(self.params | dict(phase.settings), names)
        return phases

    def _eval_length(self) -> int:
        """A default length is cut to what the input files allow."""
        kind, request = self.kind, self.request
        changes = [{}, *(self._changed(own, _cannot_play(own)) for own in request.evaluations)]
        limits = (scenario_with(kind, self.params | own).longest_evaluation() for own in changes)
        available = min((limit for limit in limits if limit is not None), default=MAX_STEPS)
        if request.eval_steps is None:
            usual = request.base.phase("eval").length if request.base else kind.eval_steps
            length = max(1, min(usual, available))
        else:
            length = request.eval_steps
        if (length := checked_range("eval_steps", length, 1, MAX_STEPS)) > available:
            raise UserError(
                f"The input files allow an evaluation of {available:,} {kind.unit}, not "
                f"{length:,}, because it uses each sample only once. Lower --eval-steps, or give "
                "longer files."
            )
        return length

    def _check(self, params: Mapping[str, Any], names: list[str]) -> None:
        scenario_with(self.kind, params).check_inputs()
        self.unread.note_params(names, params)

    def _changed(self, changes: Mapping[str, Any], what: str) -> dict[str, Any]:
        """The checked values of these changes, which must leave the spaces as they are."""
        full = self.values.checked(self.kind.Params, self.params | dict(changes), "parameter")
        if spaces_of(self.kind, full) != spaces_of(self.kind, self.params):
            raise UserError(f"{what}: its spaces would change.")
        before = scenario_with(self.kind, self.params).params_from_files().items()
        after = scenario_with(self.kind, full).params_from_files().items()
        return dict(after - before) | {name: full[name] for name in changes}

    def _evaluation(self, headline: Phase, changes: Mapping[str, Any]) -> Phase:
        settings = {**headline.settings, **self._changed(changes, _cannot_play(changes))}
        return Phase(
            _name_of(changes), False, headline.length, settings, headline.episode_length, "eval"
        )

    def _as_asked(self, training: Phase) -> Phase:
        request = self.request
        if request.episode_steps is not None:
            length = checked_range("episode_steps", request.episode_steps, 1, MAX_STEPS)
            training = dataclasses.replace(training, episode_length=length)
        return dataclasses.replace(training, vary=self.varied(), vary_layout=request.vary_layout)

    def varied(self) -> dict[str, Any]:
        """The checked lists and ranges of the parameters that training draws anew."""
        fields, vary = self.kind.Params.model_fields, dict[str, Any]()
        for name, written in self.request.vary.items():
            if name not in fields:
                raise unknown("parameter to vary", name, fields)
            vary[name] = among = variation.parse(name, written)
            kinds = (fields[name].annotation, *typing.get_args(fields[name].annotation))
            if (
                isinstance(among, dict)
                and int in kinds
                and all(v.is_integer() for v in among.values())
            ):
                vary[name] = {end: int(value) for end, value in among.items()}
        plain: dict[tuple[str, str], Any] = {}
        for corner in variation.corners(vary) if vary else ():
            shown = ", ".join(f"{name}={value}" for name, value in corner.items())
            checked = self._changed(corner, f"An agent cannot train with {shown}")
            self._check(self.params | checked, [*vary, *self.request.params])
            plain |= {(name, repr(corner[name])): checked[name] for name in corner}
        return {
            name: [plain[name, repr(value)] for value in among]
            if isinstance(among, list)
            else among
            for name, among in vary.items()
        }

    def _note_options(self, training: list[Phase]) -> None:
        request = self.request
        several = any(self.kind.refills or p.longest_episode < p.length for p in training)
        trains = None if training else "training, and so --steps above 0"
        episodes = trains or (None if several else "several episodes: set --episode-steps")
        layouts = "a scenario that has an ns-3 program" if self.kind.simulation_class else episodes
        for option, is_set, needs in [
            ("--episode-steps", request.episode_steps, trains),
            ("--vary", request.vary, episodes),
            ("--vary-layout", request.vary_layout, layouts),
        ]:
            if is_set:
                self.unread.note(option, needs)
