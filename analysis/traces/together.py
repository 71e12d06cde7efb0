"""The captures of one simulation as a whole, which show its flows from end to end."""

import functools
import heapq
import resource
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from netduel.analysis.traces.capture_points import Captured, CapturePoint, sender_of, survey
from netduel.analysis.traces.delivery import Delivery
from netduel.analysis.traces.file_names import place_in
from netduel.analysis.traces.flow_table import Coverage, flow_table
from netduel.analysis.traces.formats import identify
from netduel.analysis.traces.frames import UNDECODED
from netduel.analysis.traces.pcap_frames import dissect
from netduel.analysis.traces.pcap_records import records
from netduel.analysis.traces.recent import Recent
from netduel.analysis.traces.result import Trace, frame_of
from netduel.analysis.traces.source import Refusal, Source
from netduel.interface import UserError

MAX_FILES = 10_000

_TICK_S = 1e-6
_DEVICES = {"file": str, "node": str, "device": str, "mac_address": str, "frames": int}


def read_together(
    paths: Sequence[Path], partial: bool, progress: Callable[[int, int], None]
) -> Trace:
    """Reads the files twice: to learn who is who, and then to follow the packets."""
    if not 0 < len(paths) <= MAX_FILES:
        raise UserError(f"Give from 1 to {MAX_FILES:,} captures together, not {len(paths):,}.")
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    files = _Files(paths, partial, progress)
    points = survey(files.merged(), len(paths))
    places = _places(paths, points)
    nodes = [place[0] for place in places]

    delivery = Delivery(whole_aggregates=False)
    protocols, start, end = _follow(files.merged(), points, nodes, delivery)
    if hidden := sorted(UNDECODED & protocols.keys()):
        delivery.give_up(f"some frames are not decoded ({', '.join(hidden)}). Capture the IP layer")
    elif any("802.15.4" in point.links for point in points):
        delivery.give_up("802.15.4 captures do not show what a device received. Use an ASCII trace")
    flows = flow_table(delivery, Coverage(len(set(nodes)), lambda decade: _TICK_S))

    devices = [
        (str(path), node, "-".join(device) or None, _mac_address(point), point.frames)
        for path, (node, *device), point in zip(paths, places, points, strict=True)
    ]
    summary = {
        "file": f"{paths[0]} and {len(paths) - 1:,} more" if len(paths) > 1 else str(paths[0]),
        "format": "pcaps",
        "files": len(paths),
        "frames": protocols.total(),
        "nodes": len(set(nodes)),
        "start_s": start,
        "end_s": end,
        **flows.summary,
        "protocols": dict(protocols.most_common()),
        "notes": [*files.notes, *flows.notes],
    }
    return Trace(summary, flows.tables | {"devices": frame_of(_DEVICES, devices)})


class _Files:
    def __init__(
        self, paths: Sequence[Path], partial: bool, progress: Callable[[int, int], None]
    ) -> None:
        self._paths, self._partial, self._progress = paths, partial, progress
        for path in paths:
            if path.exists() and not (path.is_file() or path.is_dir()):
                raise UserError(f"{path} is a pipe, and captures are read twice. Save it first.")
        self._total = 2 * sum(path.stat().st_size for path in paths if path.is_file())
        self._done = 0
        # Every radio in range captures the same bytes.
        self._dissect = functools.lru_cache(maxsize=1024)(dissect)
        self.notes: dict[str, None] = {}

    def merged(self) -> Iterator[Captured]:
        return heapq.merge(*map(self._read, range(len(self._paths))))

    def _read(self, file: int) -> Iterator[Captured]:
        path, position, latest = self._paths[file], 0, 0.0

        def advance(done: int, total: int) -> None:
            nonlocal position
            self._done, position = self._done + done - position, done
            self._progress(self._done, self._total)

        try:
            with Source(path, self._partial, advance) as source:
                if identify(source) != "pcap":
                    raise Refusal("is not a pcap file, and only those are read together.")
                for time, link_type, _, data in records(source):
                    if time < latest:
                        raise Refusal(f"goes back in time at {time:g} s, as joined files do.")
                    latest = time
                    yield Captured(time, file, link_type, data, self._dissect(link_type, data))
                self.notes |= {f"{path}: {note}": None for note in source.notes}
        except Refusal as refusal:
            raise UserError(f"{path} {refusal}") from None


def _places(paths: Sequence[Path], points: Sequence[CapturePoint]) -> list[tuple[str, ...]]:
    """A file that ns-3 did not name is a node of its own."""
    several_links = any(point.several_links for point in points)
    layers = {
        "ip" in point.links: path for path, point in zip(paths, points, strict=True) if point.links
    }
    if len(layers) > 1:
        raise UserError(
            f"{layers[True]} is a capture of the IP layer, and {layers[False]} of a device. "
            "Give only one of these kinds."
        )
    places: dict[tuple[str, ...], Path] = {}
    for path, point in zip(paths, points, strict=True):
        place = place_in(path.name, several_links and "802.11" in point.links) or (str(path),)
        if place in places:
            raise UserError(
                f"{places[place]} and {path} are captures of the same device. "
                "Give the files of one simulation, each once."
            )
        places[place] = path
    return list(places)


def _mac_address(point: CapturePoint) -> str | None:
    own = len(point.sends_as) == 1 and point.links <= {"802.11", "ethernet"}
    return min(point.sends_as) if own else None


def _follow(
    captured: Iterator[Captured],
    points: Sequence[CapturePoint],
    nodes: Sequence[str],
    delivery: Delivery,
) -> tuple[Counter[str], float | None, float | None]:
    """Tells `delivery` who sent and who received each frame. Gives the protocols and the times."""
    protocols: Counter[str] = Counter()
    start = end = None
    sources: dict[str, set[str]] = {node: set() for node in nodes}
    for point, node in zip(points, nodes, strict=True):
        sources[node] |= point.sends_as
        if "802.11" in point.links:
            delivery.radios.nodes |= dict.fromkeys(point.sends_as, node)
    first_seen = Recent()
    for end, file, _, data, frame in captured:
        start = end if start is None else start
        protocols[frame.protocol] += 1
        node, own = nodes[file], points[file].sends_as
        if frame.link in ("802.11", "ethernet"):
            if frame.transmitter in own:
                delivery.send(end, node, [frame])
            elif frame.link == "802.11" or frame.receiver in own:
                delivery.receive(end, node, [frame])
            else:
                delivery.overhear(end, [frame])
            continue
        if (first := first_seen.get(key := hash(data))) is None:
            first_seen.put(key, first := node)
        if first == node and sender_of(frame) in sources[node]:
            delivery.send(end, node, [frame])
        else:
            delivery.receive(end, node, [frame])
            if first == node:  # it came from a node without a capture, or it went to one
                delivery.may_have_sent(node, frame)
    return protocols, start, end
