"""Cuts as much as a page can hold out of a recorded episode, in flat memory."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from netduel.interface import UserError
from netduel.store.packets import (
    COLUMNS,
    EVENTS,
    PACKETS,
    WORD,
    damage_explained,
    row_groups,
    schema,
)

MOST_PACKETS = 200_000
MOST_STOPS = 600_000
"""Nodes on all the packets' paths together."""
MOST_EVENTS = 200_000

Progress = Callable[[str, float, float], None]


@dataclass
class Stretch:
    """The part of a recorded episode that one replay page shows."""

    packets: pa.Table
    """Those sent in the stretch, in the order of sending."""
    events: pa.Table
    """Those of the stretch, after the earlier ones that still hold at its start."""
    start_s: float
    end_s: float
    episode_s: float
    episode_packets: int


def read_stretch(
    folder: Path,
    phase: str = "eval",
    episode: int = 0,
    start_s: float | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> Stretch:
    """The episode from `start_s`, or from its first packet, to its end or to a page's limits."""

    def blocks(table: str) -> Iterator[pa.Table]:
        return _blocks(folder / table, phase, episode, progress)

    packets, end_s, count = _first_packets(blocks(PACKETS), start_s or 0)
    if start_s is None:
        start_s = packets["sent_s"][0].as_py() if len(packets) else 0.0
    events, end_s, episode_s = _events_between(blocks(EVENTS), start_s, end_s)
    if episode_s is None:
        raise UserError(f"{folder / EVENTS} holds nothing of episode {episode} of '{phase}'.")
    if start_s > episode_s:
        raise UserError(f"--start is past the end: the episode lasts {episode_s:g} s.")
    packets = packets.filter(pc.less_equal(packets["sent_s"], end_s))
    return Stretch(packets, events, start_s, min(end_s, episode_s), episode_s, count)


def _plain(table: str) -> pa.Schema:
    """With words as strings, which join and sort across blocks."""
    return pa.schema({name: pa.string() if t == WORD else t for name, t in COLUMNS[table].items()})


def _blocks(path: Path, phase: str, episode: int, progress: Progress) -> Iterator[pa.Table]:
    with damage_explained(path), path.open("rb") as file:
        stored = pq.read_metadata(file)
    columns, done = COLUMNS[path.name], 0
    if missing := [
        n for n in schema(columns).names if n not in stored.schema.to_arrow_schema().names
    ]:
        raise UserError(f"{path} lacks the columns {', '.join(missing)}.")
    for rows in row_groups(path):
        done += len(rows)
        with damage_explained(path):
            ours = pc.and_(pc.equal(rows["phase"], phase), pc.equal(rows["episode"], episode))
            yield rows.filter(ours).select(list(columns)).cast(_plain(path.name))
        progress(path.name, done, max(1, stored.num_rows))


def _first_packets(blocks: Iterator[pa.Table], start_s: float) -> tuple[pa.Table, float, int]:
    """The packets that fit, when the next one was sent, and how many the episode has."""
    kept, end_s, end_number, count = _plain(PACKETS).empty_table(), math.inf, 2**62, 0
    for block in blocks:  # in the order of their ends
        count += len(block)
        due = pc.and_(
            pc.greater_equal(block["sent_s"], start_s), pc.less(block["packet"], end_number)
        )
        if not len(block := block.filter(due)):
            continue
        kept = pa.concat_tables([kept, block]).sort_by("packet")
        stops = pc.list_value_length(kept["path"]).to_numpy().cumsum()
        fit = min(MOST_PACKETS, int(np.searchsorted(stops, MOST_STOPS, "right")))
        if fit < len(kept):
            end_s, end_number = kept["sent_s"][fit].as_py(), kept["packet"][fit].as_py()
            kept = kept.slice(0, fit)
    return kept, end_s, count


def _events_between(
    blocks: Iterator[pa.Table], start_s: float, end_s: float
) -> tuple[pa.Table, float, float | None]:
    """The events that fit, the end that leaves room for them, and the episode's length."""
    before = during = _plain(EVENTS).empty_table()
    episode_s, full = None, False
    for block in blocks:  # in the order of time
        if not len(block):
            continue
        times = block["time_s"].to_numpy()
        episode_s = float(times[-1])
        first, last = np.searchsorted(times, start_s), np.searchsorted(times, end_s, "right")
        if first:
            before = _still_holding(pa.concat_tables([before, block.slice(0, first)]))
        if last > first and not full:
            during = pa.concat_tables([during, block.slice(first, last - first)])
            if full := len(during) > MOST_EVENTS:
                end_s, during = during["time_s"][MOST_EVENTS].as_py(), during.slice(0, MOST_EVENTS)
    return pa.concat_tables([before, during]), end_s, episode_s


def _still_holding(events: pa.Table) -> pa.Table:
    """The last event of each kind for each node, and for each of its wires and channels."""
    keys = events.select(["event", "node", "channel"])
    wired = pc.if_else(pc.equal(events["event"], "wire"), events["peer"], None)
    keys = keys.append_column("peer", wired).append_column("row", [np.arange(len(events))])
    last = keys.group_by(["event", "node", "channel", "peer"]).aggregate([("row", "max")])
    return events.take(np.sort(last["row_max"].to_numpy()))
