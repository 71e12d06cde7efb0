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
    def end(address: str, port: int) -> str:
        if pd.isna(address) or pd.isna(port):
            return "?" if pd.isna(address) else address
        return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"

    return f"{end(flow.source, flow.source_port)} > {end(flow.destination, flow.destination_port)}"


def totals(flows: pd.DataFrame, counts: Sequence[str] = ()) -> dict[str, Any]:
    others = flows[flows.traffic != APPLICATION].groupby("traffic")
    return _total(flows[flows.traffic == APPLICATION], counts) | {
        "overhead": {name: _total(own, counts) for name, own in others}
    }


def _total(flows: pd.DataFrame, counts: Sequence[str]) -> dict[str, Any]:
    """A sum with an unknown part is unknown."""

    def total(values: pd.Series) -> Any:
        return None if values.isna().any() else sum(values.tolist())

    sent, received = total(flows.tx_packets), total(flows.rx_packets)
    arrived = flows[flows.rx_packets.fillna(0) > 0]
    return {
        "flows": len(flows),
        "tx_packets": sent,
        "rx_packets": received,
        "missing_packets": total(flows.missing_packets),
        **{name: total(flows[name]) for name in counts},
        "delivery_ratio": ratio(received, sent),
        "mean_delay_s": ratio(total(arrived.mean_delay_s * arrived.rx_packets), received),
        "tx_bytes": total(flows.tx_bytes),
        "rx_bytes": total(flows.rx_bytes),
    }
