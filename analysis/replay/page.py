"""Writes a stretch of a run as one page that needs no other file."""

import base64
import gzip
import json
from collections.abc import Sequence
from pathlib import Path

import jinja2
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netduel.analysis.replay.stretch import Stretch
from netduel.interface import UserError
from netduel.store.staging import replace_file

PAGE = "replay.html"
_MARK = '<meta name="generator" content="netduel replay">'
_LONGEST_WORD = 100


def refuse_foreign(out: Path) -> None:
    """Refuses a place for the page that holds anything but an earlier replay."""
    if out.is_dir():
        raise UserError(f"{out} is a folder. Give --out a file, such as {out / PAGE}.")
    if out.exists():
        with out.open("rb") as file:
            if _MARK.encode() not in file.read(1000):
                raise UserError(f"{out} exists, and is not a replay. Choose another --out.")


def describe(stretch: Stretch, episode: str) -> str:
    """Which part of the episode the page shows, and how to see the rest."""
    span = f"{_seconds(stretch.start_s)} to {_seconds(stretch.end_s)} s of {episode}"
    shown, sent = len(stretch.packets), stretch.episode_packets
    if shown == sent and stretch.end_s == stretch.episode_s:
        return f"Shows {span}: all {sent:,} packets."
    text = f"Shows {span}, which lasts {_seconds(stretch.episode_s)} s: "
    text += f"{shown:,} of {sent:,} packets."
    if stretch.end_s < stretch.episode_s:
        text += f" For what follows, pass --start {np.floor(stretch.end_s * 1000) / 1000:.12g}."
    return text


def _seconds(time_s: float) -> str:
    return f"{time_s:,.3f}".rstrip("0").rstrip(".")


def write_page(stretch: Stretch, title: str, notes: Sequence[str], out: Path) -> None:
    """Writes the replay page of a stretch to `out`."""
    refuse_foreign(out)
    data = {
        "start": stretch.start_s,
        "end": stretch.end_s,
        "packets": _packets(stretch.packets),
        "events": _events(stretch.events),
    }
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    page = environment.get_template("page.html.jinja").render(
        mark=_MARK, title=title, notes=notes, data=packed
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    replace_file(out, page.encode(errors="replace"))


def _microseconds(times: pa.ChunkedArray) -> np.ndarray:
    """Small whole numbers compress far better than fractions."""
    return np.rint(times.to_numpy() * 1e6).astype(np.int64)


def _words(column: pa.ChunkedArray) -> list[str | None]:
    return pc.utf8_slice_codeunits(column, 0, _LONGEST_WORD).to_pylist()


def _packets(packets: pa.Table) -> dict[str, list]:
    sent = _microseconds(packets["sent_s"])
    stops = pc.list_value_length(packets["path"]).to_numpy()
    reached = _microseconds(pc.list_flatten(packets["path_s"]))
    return {
        "gap": np.diff(sent, prepend=0).tolist(),
        "life": (_microseconds(packets["ended_s"]) - sent).tolist(),
        "stops": stops.tolist(),
        "path": pc.list_flatten(packets["path"]).to_pylist(),
        "reached": (reached - np.repeat(sent, stops)).tolist(),
        **{name: _words(packets[name]) for name in ("kind", "fate")},
        **{name: packets[name].to_pylist() for name in ("destination", "channel")},
    }


def _events(events: pa.Table) -> dict[str, list]:
    def rounded(name: str) -> list[float | None]:
        return pc.if_else(pc.is_finite(events[name]), pc.round(events[name], 6), None).to_pylist()

    return {
        "gap": np.diff(_microseconds(events["time_s"]), prepend=0).tolist(),
        **{name: _words(events[name]) for name in ("event", "look", "label")},
        **{name: events[name].to_pylist() for name in ("node", "peer", "channel")},
        **{name: rounded(name) for name in ("duration_s", "x_m", "y_m", "vx_mps", "vy_mps")},
    }
