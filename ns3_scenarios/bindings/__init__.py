"""The bridge for a program on ns-3's Python bindings. Only the simulator's process loads them."""

from netduel.ns3_scenarios.bindings.callbacks import callback, schedule
from netduel.ns3_scenarios.bindings.episode import Episode

__all__ = ["Episode", "callback", "schedule"]
