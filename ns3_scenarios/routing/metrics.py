"""From the packets' fates and the nodes' trust to a phase's metrics."""

import math
from collections.abc import Mapping

import numpy as np

from netduel.ns3_scenarios.runtime.measure import Measure, amount, share
from netduel.ns3_scenarios.runtime.scenario import Metrics, Series, ratio

FATES = (
    "unaccounted",
    "delivered",
    "late",
    "misbehaviour",
    "dead_end",
    "hop_limit",
    "no_route",
    "loop",
    "link",
    "queue",
    "departed",
    "wormhole",
)
"""The `fate` series holds an index into these. The program is sent them, and has no list."""
CAUSES = FATES[2:]

MEASURES = {
    "delivered": share("Delivery ratio"),
    "delivery_ratio": share("Delivery ratio", "higher"),
    "delivery_bound": share("Upper bound on the delivery ratio"),
    "connected_share": share("Share of packets with a path"),
    "mean_delay_s": amount("Mean delay (s)", "lower"),
    "median_delay_s": amount("Median delay (s)", "lower"),
    "p95_delay_s": amount("95th percentile of delay (s)", "lower"),
    "mean_hops": Measure("Hops per delivered packet", low=1),
    "throughput_bps": amount("Throughput (b/s)", "higher"),
    "mean_jitter_s": amount("Mean jitter (s)", "lower"),
    "routing_load": amount("Normalised routing load", "lower"),
    "packets_sent": amount("Packets sent"),
    "mean_nodes_present": amount("Nodes present on average"),
    "link_failures_per_packet": amount("Link failures per packet", "lower"),
    "control_packets_per_node_s": amount("Control packets per node (1/s)", "lower"),
    "control_bytes_per_node_s": amount("Control overhead per node (B/s)", "lower"),
    "abnormal_caught_share": share("Share of abnormal nodes caught", "higher"),
    "honest_accused_share": share("Share of honest nodes accused", "lower"),
    "abnormal_mean_trust": share("Mean trust of abnormal nodes", "lower"),
    "honest_mean_trust": share("Mean trust of honest nodes", "higher"),
    **{f"lost_{c}_share": share(f"Share lost: {c.replace('_', ' ')}", "lower") for c in CAUSES},
}


def summarise(series: Series, totals: Mapping[str, float]) -> Metrics:
    """The metrics of a phase, from its packets' fates and its totals."""
    sent, node_seconds = totals["sent"], totals["node_seconds"]
    count = {name: int((series["fate"] == code).sum()) for code, name in enumerate(FATES)}
    delays = series["delay_s"][series["delivered"] == 1]
    median, p95 = np.percentile(delays, [50, 95]) if delays.size else (math.nan, math.nan)
    return {
        "delivery_ratio": ratio(count["delivered"], sent),
        "delivery_bound": ratio(np.nansum(series["best_chance"]), sent),
        "connected_share": ratio((series["best_chance"] > 0).sum(), sent),
        "mean_delay_s": ratio(delays.sum(), delays.size),
        "median_delay_s": median,
        "p95_delay_s": p95,
        "mean_hops": ratio(np.nansum(series["hops"]), delays.size),
        "throughput_bps": ratio(8 * totals["arrived_bytes"], totals["seconds"]),
        "mean_jitter_s": ratio(totals["jitter_sum_s"], totals["jitter_count"]),
        "routing_load": ratio(totals["control_packets"], count["delivered"]),
        "packets_sent": sent,
        "mean_nodes_present": ratio(node_seconds, totals["seconds"]),
        **{f"lost_{cause}_share": ratio(count[cause], sent) for cause in CAUSES},
        "unaccounted_packets": sent - sum(count.values()),
        "link_failures_per_packet": ratio(totals["link_failures"], sent),
        "control_packets_per_node_s": ratio(totals["control_packets"], node_seconds),
        "control_bytes_per_node_s": ratio(totals["control_bytes"], node_seconds),
        "abnormal_caught_share": ratio(totals["abnormal_suspects"], totals["abnormal_nodes"]),
        "honest_accused_share": ratio(totals["honest_suspects"], totals["honest_nodes"]),
        "abnormal_mean_trust": ratio(totals["abnormal_trust"], totals["abnormal_rated"]),
        "honest_mean_trust": ratio(totals["honest_trust"], totals["honest_rated"]),
    }
