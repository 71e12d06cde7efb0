"""The figures of the flows that were followed. One that the files cannot support is missing.

A device's trace starts below the sender's queue disc, ARP and Wi-Fi queue, where packets wait and
are dropped unseen. What it measures is named `device_`, apart from the figures from IP to IP.
"""

import ipaddress
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd

from netduel.analysis.traces.delivery import Arrivals, Delivery, Flow
from netduel.analysis.traces.recent import REMEMBERED
from netduel.analysis.traces.result import Trace, frame_of, ratio
from netduel.analysis.traces.totals import APPLICATION, FLOW_COLUMNS, totals
from netduel.analysis.traces.wifi import Node

_DELAYS = ("mean_delay_s", "device_mean_delay_s")
_FLOWS = {
    "traffic": str,
    **FLOW_COLUMNS,
    "receiver": str,
    **dict.fromkeys(("tx_packets", "rx_packets", "missing_packets", "tx_bytes", "rx_bytes"), int),
    **dict.fromkeys(("delivery_ratio", "mean_delay_s", "device_delivery_ratio"), float),
    **dict.fromkeys(("device_mean_delay_s", "delay_error_s", "first_tx_s", "last_tx_s"), float),
}
_MAX_DELAY_ERROR = 0.1
_WAIT_FOR_ROUTES = {"aodv", "dsdv"}
_NOTES = {
    "device": "The files do not show what waited or was dropped above the sender's device, in a "
    "queue disc, a Wi-Fi queue, ARP or a search for a route. The figures named device_ are those "
    "of the packets that reached a device. FlowMonitor and the IP layer's traces show the rest.",
    "unknown": "Deliveries are unknown, as the files do not show which node has {}. It is not "
    "traced, nothing reached it, or several nodes use it.",
    "guessed": "A destination that never sends is taken to be the node where its packets end: {}.",
    "midway": "What {} sent is unknown. Its packets first appear at another node, or they arrive "
    f"more than {REMEMBERED:,} packets after they were sent.",
    "twins": "IPv6 packets have no id. Where identical ones were sent and some were lost, the "
    "delay is unknown. Number them, as UdpClient does.",
    "aggregate": "Deliveries to {} are unknown. ns-3 logs a whole A-MPDU as received if any part "
    "of it was, and some parts were sent again. Read the pcaps with --together instead.",
    "clock": "Some delays are unknown, since the times in the file are too coarse to show them. "
    "An ASCII trace has six digits unless you call stream->GetStream()->precision(12).",
    "dsr": "DSR wraps the application's packets, so their totals are unknown.",
    "unfollowed": "Some data frames hold no IP packet that can be followed, so the totals are "
    "unknown.",
}


@dataclass
class Coverage:
    """What the reader knows of its files."""

    nodes: int
    delay_error_s: Callable[[float], float]
    """The most that a delay is off, given the power of ten of its end."""
    never_full: Collection[Node] = ()
    """Nodes whose point-to-point queues are seen never to have held up the layers above."""


def flow_table(delivery: Delivery, coverage: Coverage) -> Trace:
    """The table of flows with its totals, and a note for each figure that is missing."""
    table = _Table(delivery, coverage)
    flows = frame_of(_FLOWS, [table.row(key, flow) for key, flow in delivery.flows.items()])
    summary = totals(flows, device=True)
    if delivery.given_up:
        summary = dict.fromkeys(summary) | {"overhead": {}}
        return Trace(summary, {"flows": flows}, [f"Flows are unknown: {delivery.given_up}."])
    for cause, due in (("dsr", "dsr" in summary["overhead"]), ("unfollowed", delivery.unfollowed)):
        if due:
            summary = dict.fromkeys(summary) | {"overhead": summary["overhead"]}
            table.causes[cause] = set()
    # Only now, because a total can be exact enough although one of its flows is not.
    for figures in (summary, *summary["overhead"].values()):
        if _too_coarse(figures):
            figures.update(dict.fromkeys(_DELAYS))
    coarse = pd.Series([_too_coarse(flow) for flow in flows.to_dict("records")], dtype=bool)
    flows.loc[coarse, list(_DELAYS)] = float("nan")
    if (coarse & (flows.traffic == APPLICATION)).any():
        table.causes["clock"] = set()
    notes = [
        note.format(_some(table.causes[cause]))
        for cause, note in _NOTES.items()
        if cause in table.causes
    ]
    return Trace(summary, {"flows": flows}, notes)


def _too_coarse(figures: dict[str, Any]) -> bool:
    delays = [figures[name] for name in _DELAYS if pd.notna(figures[name])]
    return bool(delays) and figures["delay_error_s"] > _MAX_DELAY_ERROR * delays[0]


class _Table:
    def __init__(self, delivery: Delivery, coverage: Coverage) -> None:
        self._delivery, self._coverage = delivery, coverage
        self._ends = self._guess_ends() if coverage.nodes > 1 else {}
        self._waits_for_routes = any(key[0] in _WAIT_FOR_ROUTES for key in delivery.flows)
        self._gaps = {series[:2] for series, ids in delivery.ids.items() if ids.skipped > 0}
        self.causes: dict[str, set[str]] = {}
        """Why figures of the application's flows are missing, and for which addresses."""

    def _guess_ends(self) -> dict[str, Node]:
        """For an address that never sent, the one node that takes its packets and keeps them."""
        delivery = self._delivery
        takers: dict[str, set[Node]] = {}
        senders: dict[str, set[Node]] = {}
        for (*_, source, _, address, _), flow in delivery.flows.items():
            if address in delivery.owners or address in delivery.beyond:
                continue
            senders.setdefault(address, set()).update(flow.senders)
            # After one hop to another subnet, the trace may just as well end at a router.
            if len(flow.senders) > 1 or _is_sure_end(source, address, flow):
                takers.setdefault(address, set()).update(flow.arrivals)
        keepers = {address: nodes - senders[address] for address, nodes in takers.items()}
        return {address: nodes.pop() for address, nodes in keepers.items() if len(nodes) == 1}

    def row(self, key: tuple[Any, ...], flow: Flow) -> tuple[Any, ...]:
        traffic, _, source, _, address, _ = key
        owners = self._delivery.owners if address in self._delivery.owners else self._ends
        for_many = address not in self._delivery.owners and (flow.for_many or _is_group(address))
        if for_many and traffic == APPLICATION:
            traffic = "broadcast"
        known = address in owners and not for_many and address not in self._delivery.contested
        arrived = flow.arrivals.get(owners[address], Arrivals()) if known else None
        guessed = owners is self._ends and not _is_sure_end(source, address, flow)
        whole = not guessed and self._starts_at_ip(source, address, flow)
        doubtful = bool(arrived and arrived.doubtful)
        figures = _figures(flow, None if doubtful else arrived, whole)
        paired = arrived and not doubtful and not flow.joins_midway
        if paired and arrived and arrived.packets:
            error_s = self._coverage.delay_error_s(arrived.decades_s / arrived.packets)
            figures["delay_error_s"] = error_s
        causes = {
            "device": paired and not whole and source,
            "unknown": not known and address,
            "guessed": known and guessed and f"{address} at node {owners[address]}",
            "midway": flow.joins_midway and source,
            "twins": paired and arrived and flow.has_twins and 0 < arrived.packets < flow.packets,
            "aggregate": doubtful and address,
        }
        for cause, name in causes.items():
            if name and traffic == APPLICATION:
                self.causes.setdefault(cause, set()).add(str(name))
        receiver = owners[address] if known else None
        return traffic, *key[1:], receiver, *map(figures.get, list(_FLOWS)[len(key) + 1 :])

    def _starts_at_ip(self, source: str, address: str, flow: Flow) -> bool:
        """Whether nothing can have waited or been dropped before the files show it."""
        if flow.links in ({"ip"}, {"802.15.4"}):
            return True
        if flow.links != {"ppp"} or self._waits_for_routes or (source, address) in self._gaps:
            return False
        owners = self._delivery.owners
        return source in owners and owners[source] in self._coverage.never_full


def _figures(flow: Flow, arrived: Arrivals | None, whole: bool) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    if arrived:
        figures["rx_packets"] = arrived.packets
        figures["rx_bytes"] = None if flow.links == {"802.15.4"} else arrived.bytes
    if flow.joins_midway:
        return figures
    figures |= {"tx_packets": flow.packets, "tx_bytes": flow.bytes or None}
    figures |= {"first_tx_s": flow.first_s, "last_tx_s": flow.last_s}
    if arrived is None:
        return figures
    delay_s: float | None = arrived.delay_s
    if flow.has_twins:  # if all arrived, the sum of the delays needs no pairing
        delay_s = arrived.times_s - flow.times_s if arrived.packets == flow.packets else None
    measured = {
        "delivery_ratio": arrived.packets / flow.packets,
        "mean_delay_s": ratio(delay_s, arrived.packets),
    }
    if whole:
        figures |= measured | {"missing_packets": flow.packets - arrived.packets}
    if flow.links != {"ip"}:
        figures |= {f"device_{name}": value for name, value in measured.items()}
    return figures


def _is_sure_end(source: str, address: str, flow: Flow) -> bool:
    """Whether the node where the packets end cannot be a router with untraced devices."""
    if flow.links in ({"ip"}, {"802.15.4"}):
        return True
    prefix = 64 if ":" in address else 30 if "ppp" in flow.links else 24
    try:
        return ipaddress.ip_address(source) in ipaddress.ip_network((address, prefix), strict=False)
    except ValueError:
        return False


def _is_group(address: str) -> bool:
    first = address.partition(".")[0]
    multicast = address.startswith("ff") or (first.isdigit() and int(first) >= 224)
    return multicast or address.endswith(".255")


def _some(names: set[str]) -> str:
    return ", ".join(sorted(names)[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
