"""Keeps a run whose training has gone wrong from becoming a result."""

import contextlib
import re
from collections.abc import Iterator, Mapping

from netduel.experiments import saved_agents
from netduel.experiments.player import Player
from netduel.experiments.request import SETTING_PREFIXES
from netduel.interface import Phase, UserError
from netduel.py_agents.agent import Agent
from netduel.store.spec import RunSpec

_OUT_OF_MEMORY = re.compile("can't allocate memory|not enough memory|out of memory|bad_alloc")


def before_training(players: Mapping[str, Player]) -> None:
    """Refuses an agent whose state could not be saved after its training."""
    for player in players.values():
        try:
            saved_agents.pack(player.agent)
        except saved_agents.Unsaveable as error:
            raise UserError(f"Agent '{player.label}': {error}") from None
        except Exception:  # its state may only come into being as it learns
            continue


def after_phase(spec: RunSpec, phase: Phase, players: Mapping[str, Player]) -> None:
    """Refuses a learner that has made no update, or whose weights are no longer finite."""
    place = spec.phases.index(phase)
    until_eval = spec.phases[place + 1 : spec.phases.index(spec.phase("eval")) + 1]
    for role, player in players.items():
        if not phase.trains(role):
            continue
        if not player.agent.has_learned() and not any(later.trains(role) for later in until_eval):
            needed = player.agent.first_update(player.agent.settings)
            raise UserError(
                f"Agent '{player.label}' made no update in {phase.name}, because it needs "
                f"{needed:,} outcomes for the first. Raise --steps."
            )
        state = {}
        with contextlib.suppress(Exception):  # saving will say so, and keep the metrics
            state = player.agent.state_dict()
        if key := next(saved_agents.broken_weights(state), None):
            raise UserError(
                f"Agent '{player.label}', after {phase.name}: state_dict(){key} is no longer "
                "finite, so its training has diverged."
            )


@contextlib.contextmanager
def memory_explained(algorithms: Mapping[str, type[Agent]]) -> Iterator[None]:
    """Turns a lack of memory into an error that names the settings which take it."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not _OUT_OF_MEMORY.search(str(error)):
            raise
        names = [
            SETTING_PREFIXES[r] + n for r, kind in algorithms.items() for n in kind.memory_settings
        ]
        cause = f"These settings take it: {', '.join(names)}. " if names else ""
        raise UserError(f"Memory ran out. {cause}It also grows with the number of nodes.") from None
