"""Prints what `netduel trace` has found."""

import json
from typing import Any

from netduel.analysis.traces.result import Trace
from netduel.analysis.traces.totals import flow_name, measured_prefix
from netduel.cli.display import console, print_lines, print_table

_TITLES = {
    "flowmon": "FlowMonitor XML",
    "pcap": "pcap",
    "pcaps": "pcaps, read together",
    "ascii": "ASCII trace",
}
_FLOWS_SHOWN = 10


def print_json(found: Trace) -> None:
    """Prints a trace's summary as one line of JSON."""
    print(json.dumps(found.summary), flush=True)


def _cell(value: Any) -> str:
    if value is None or value != value:
        return "undefined"
    return f"{value:.6g}" if isinstance(value, float) else f"{value:,}"


def print_trace(found: Trace) -> None:
    """Prints a trace's totals, its largest flows and its notes."""
    summary = dict(found.summary)
    name = summary.pop("file").encode(errors="replace").decode()
    print_lines([f"{name}: {_TITLES[summary.pop('format')]}"])
    notes = summary.pop("notes")
    if summary.get("ping_requests") == 0:
        for key in ("ping_requests", "ping_replies", "mean_round_trip_s"):
            summary.pop(key, None)
    overhead = summary.pop("overhead", None)
    counts = {key: summary.pop(key) for key in list(summary) if isinstance(summary[key], dict)}
    keys = list(summary)
    general = keys if overhead is None else keys[: keys.index("flows")]
    lines = [f"  {key}: {_cell(summary.pop(key))}" for key in general]
    for key, own in counts.items():
        if parts := [f"{part} {count:,}" for part, count in own.items() if count]:
            lines.append(f"  {key}: {', '.join(parts)}")
    print_lines(lines, len(lines))
    if overhead is not None:
        columns = {"application": summary, **overhead}
        summary = {
            key: value
            for key, value in summary.items()
            if not key.startswith("device_")
            or any(own[key] is not None for own in columns.values())
        }
        rows = ([key, *(_cell(own[key]) for own in columns.values())] for key in summary)
        print_table("", ["traffic", *columns], rows)

    flows = found.tables["flows"]
    if overhead is None:
        shown = ["packets", "bytes"]
    else:
        flows = flows[flows.traffic == "application"]
        shown = ["tx_packets", "rx_packets", f"{measured_prefix(flows)}mean_delay_s"]
    if len(flows):
        largest = flows.nlargest(_FLOWS_SHOWN, shown[0]).astype(object)
        largest = largest.where(largest.notna(), None)
        more = f"The {_FLOWS_SHOWN} largest of {len(flows):,} flows"
        print_table(
            more if len(flows) > _FLOWS_SHOWN else "",
            ["flow", *shown],
            (
                [f"{flow.protocol or ''} {flow_name(flow)}", *(_cell(flow[key]) for key in shown)]
                for _, flow in largest.iterrows()
            ),
        )
    for note in notes:
        console.print(f"Note: {note}", soft_wrap=True)
    console.print()
