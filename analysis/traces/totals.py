"""Totals over flows, weighted by packets, with overhead kept apart from application traffic."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from netduel.analysis.traces.result import ratio

APPLICATION = "application"
MAX_FLOWS = 100_000
"""Of a pcap or an ASCII trace."""
FLOW_COLUMNS = {
    "protocol": str,
    "source": str,
    "source_port": int,
    "destination": str,
    "destination_port": int,
}


def flow_name(flow: pd.Series) -> str:
    """A flow's two ends, such as `10.1.1.1:49153 > 10.1.1.2:9`."""

    def end(address: str, port: int) -> str:
        if pd.isna(address) or pd.isna(port):
            return "?" if pd.isna(address) else address
        return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"

    return f"{end(flow.source, flow.source_port)} > {end(flow.destination, flow.destination_port)}"


def measured_prefix(flows: pd.DataFrame) -> str:
    """Which figures to show: those from IP to IP, unless more flows have the devices' ones."""
    known = flows.filter(like="delivery_ratio").count()
    return "device_" if known.get("device_delivery_ratio", 0) > known["delivery_ratio"] else ""


def totals(flows: pd.DataFrame, counts: Sequence[str] = (), device: bool = False) -> dict[str, Any]:
    """The totals of the application's flows, with those of the other protocols in `overhead`."""
    others = flows[flows.traffic != APPLICATION].groupby("traffic")
    return _total(flows[flows.traffic == APPLICATION], counts, device) | {
        "overhead": {name: _total(own, counts, device) for name, own in others}
    }


def _total(flows: pd.DataFrame, counts: Sequence[str], device: bool) -> dict[str, Any]:
    """A sum with an unknown part is unknown."""

    def total(values: pd.Series) -> Any:
        return None if values.isna().any() else sum(values.tolist())

    sent, received = total(flows.tx_packets), total(flows.rx_packets)
    arrived = flows[flows.rx_packets.fillna(0) > 0]

    def share(name: str) -> float | None:
        return None if flows[name].isna().any() else ratio(received, sent)

    def mean(name: str) -> float | None:
        return ratio(total(arrived[name] * arrived.rx_packets), received)

    found = {
        "flows": len(flows),
        "tx_packets": sent,
        "rx_packets": received,
        **{name: total(flows[name]) for name in ("missing_packets", *counts)},
        "delivery_ratio": share("delivery_ratio"),
        "mean_delay_s": mean("mean_delay_s"),
    }
    if device:
        found["device_delivery_ratio"] = share("device_delivery_ratio")
        found |= {name: mean(name) for name in ("device_mean_delay_s", "delay_error_s")}
    return found | {"tx_bytes": total(flows.tx_bytes), "rx_bytes": total(flows.rx_bytes)}
