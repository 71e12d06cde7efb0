"""What each side sees of a step. Every entry lies between 0 and 1."""

import math
from collections.abc import Mapping

import numpy as np

from netduel.ns3_scenarios.runtime.parts import parts_of

RATES = 8
FULL_MBPS = 65.0
"""The highest rate of the PHY, by which goodput is divided."""
QUIET_DBM, LOUD_DBM = -100.0, -40.0
"""The levels that are shown as 0 and as 1."""
_SINGLE = ("hopped", "idle", "busy", "receiving", "sending", "loss", "goodput", "rssi", "noise")


def defender_parts(channels: int) -> dict[str, slice]:
    """Where each named value lies in the defender's observation."""
    return parts_of({"channel": channels, "rate": RATES} | dict.fromkeys(_SINGLE, 1))


def attacker_parts(channels: int, kinds: int) -> dict[str, slice]:
    """Where each named value lies in the attacker's observation."""
    return parts_of({"channel": channels, "kind": kinds, "heard": 1})


def _level(dbm: float) -> float:
    return 0 if math.isnan(dbm) else (dbm - QUIET_DBM) / (LOUD_DBM - QUIET_DBM)


def defender_view(step: Mapping[str, float], goodput_mbps: float, channels: int) -> np.ndarray:
    """The defender's observation of a step. Without a decoded frame, the two levels are 0."""
    seen = np.zeros((1, channels + RATES + len(_SINGLE)), np.float32)
    seen[0, int(step["channel"])] = 1
    if not math.isnan(step["rate"]):
        seen[0, channels + int(step["rate"])] = 1
    seen[0, channels + RATES :] = (
        *(step[name] for name in _SINGLE[:5]),
        1 - step["acknowledged"] / step["sent"] if step["sent"] else 0,
        goodput_mbps / FULL_MBPS,
        _level(step["rssi_dbm"]),
        _level(step["noise_dbm"]),
    )
    return seen.clip(0, 1, out=seen)


def attacker_view(channel: int, kind: int, heard: float, channels: int, kinds: int) -> np.ndarray:
    """The attacker's observation: its channel and its kind one-hot, and the traffic heard."""
    seen = np.zeros((1, channels + kinds + 1), np.float32)
    seen[0, [channel, channels + kind, -1]] = 1, 1, min(heard, 1)
    return seen
