import numpy as np
import pytest
from gymnasium import spaces

from netduel.interface import Ask, Role
from netduel.ns3_scenarios.runtime.actions import ActionError, checked_action


@pytest.mark.parametrize("start", [0, -1, 5])
def test_a_mask_allows_what_gymnasium_would_draw(start):
    space, mask = spaces.Discrete(3, start=start), np.array([[0, 1, 0], [0, 0, 1]], np.int8)
    role, ask = Role(2, space, space), Ask(0, np.zeros((2, 1)), mask.astype(bool))
    allowed = [space.sample(row) for row in mask]
    assert checked_action("defender", role, ask, allowed).tolist() == allowed
    with pytest.raises(ActionError, match="ruled out"):
        checked_action("defender", role, ask, allowed[::-1])
