"""Keeps actions that a role cannot take away from the simulator."""

from typing import Any

import numpy as np
from gymnasium import spaces

from netduel.interface import AgentError, Ask, Role


class ActionError(AgentError):
    """An agent's action that its role cannot take."""

    def __init__(self, role: str, fault: str) -> None:
        super().__init__(f"The {role}'s action {fault}.")
        self.role = role


def as_array(name: str, action: Any) -> np.ndarray:
    """A copy of what the agent in the role `name` returned, as an array."""
    try:
        return np.array(action)
    except (ValueError, TypeError, RuntimeError) as error:  # ragged rows, or an attached tensor
        raise ActionError(name, f"is not an array: {str(error).rstrip('.')}") from None


def checked_action(name: str, role: Role, ask: Ask, action: Any) -> np.ndarray:
    """The action as an array. One outside the role's space or its mask is refused."""
    space, action = role.action_space, as_array(name, action)
    shape = (role.nodes, *(space.shape or ()))
    if action.shape != shape:
        raise ActionError(name, f"has shape {action.shape}, not {shape} (one row for each node)")
    if isinstance(space, spaces.Box):
        if action.dtype.kind not in "fiu" or not np.isfinite(action).all():
            raise ActionError(name, f"{_brief(action)} is not finite, so it is outside {space}")
        # Compared at the space's own precision, where 0.1 is 0.1.
        values = action.astype(space.dtype) if space.low.dtype.kind == "f" else action
        valid = bool(((space.low <= values) & (values <= space.high)).all())
    elif action.dtype.kind not in "iub":
        raise ActionError(name, f"must be whole numbers, not {action.dtype}: {action.tolist()}")
    elif isinstance(space, spaces.Discrete):
        start, choices = int(space.start), action.tolist()  # plain numbers are quicker here
        valid = start <= min(choices) and max(choices) < start + int(space.n)
        if valid and ask.mask is not None:
            for node, choice in enumerate(choices):
                if not ask.mask[node, choice - start]:
                    raise ActionError(name, f"{choices} is ruled out by the mask")
    else:
        cast = action.astype(space.dtype)  # in MultiBinary's int8, 256 would pass as 0
        valid = np.array_equal(cast, action) and all(map(space.contains, cast))
    if not valid:
        raise ActionError(name, f"{_brief(action)} is outside {space}")
    return action


def random_action(role: Role, ask: Ask) -> np.ndarray:
    """An allowed action for each node, drawn with the action space's own generator."""
    space = role.action_space
    if ask.mask is not None and isinstance(space, spaces.Discrete):
        return np.array([space.sample(allowed.astype(np.int8)) for allowed in ask.mask])
    return np.array([space.sample() for _ in range(role.nodes)])


def _brief(action: np.ndarray) -> str:
    return " ".join(np.array2string(action, threshold=20).split())
