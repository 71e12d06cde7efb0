"""What each side learns from a batch of game packets.

A side's records are three arrays in time order: `acted` (it attacked, or inspected), `opponent`
(1 if the other side acted, 0 if not, -1 if this side cannot tell) and `payoff`.
"""

import numpy as np

from netduel.ns3_scenarios.intrusion.params import IntrusionParams

Records = dict[str, np.ndarray]
UNKNOWN = -1
NO_VERDICT, PASS, FAIL = range(3)
BELIEF_RATE = 0.01


def attacker_records(params: IntrusionParams, attacked: np.ndarray, heard: np.ndarray) -> Records:
    """The attacker's records of a batch. A verdict that was lost counts as no inspection."""
    inspected = (heard != NO_VERDICT).astype(int)
    payoff = params.attacker_outcomes[attacked, heard]
    return {"acted": attacked != 0, "opponent": inspected, "payoff": payoff}


class DefenderView:
    """Makes the defender's records.

    Without an oracle, verdicts count as true, and a skipped packet is paid by the share of the
    latest inspections that failed.
    """

    def __init__(self, params: IntrusionParams) -> None:
        self._oracle = params.feedback == "oracle"
        self._outcomes = params.defender_outcomes
        self._belief = params.equilibrium[0]

    def records(self, attacked: np.ndarray, verdict: np.ndarray) -> Records:
        """The defender's records of the next batch."""
        inspected = verdict != NO_VERDICT
        believed = np.where(inspected, verdict == FAIL, UNKNOWN)
        opponent = attacked.astype(int) if self._oracle else believed
        payoff = self._outcomes[opponent, verdict]
        if not self._oracle:
            clean, tainted = self._outcomes[:, NO_VERDICT].tolist()
            for i, found in enumerate(opponent.tolist()):
                if found == UNKNOWN:
                    payoff[i] = clean + (tainted - clean) * self._belief
                else:
                    self._belief += BELIEF_RATE * (found - self._belief)
        return {"acted": inspected, "opponent": opponent, "payoff": payoff}


def shares_of_moves(records: Records) -> np.ndarray:
    """How often this side acted, and how often the other did where that is known."""
    opponent = records["opponent"]
    moves = (records["acted"], opponent[opponent != UNKNOWN])
    return np.array([[np.count_nonzero(m) / max(1, m.size) for m in moves]], np.float32)
