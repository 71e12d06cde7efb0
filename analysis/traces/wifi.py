"""Which of the Wi-Fi frames that a radio decodes its node takes: its own, whole, and once."""

from collections.abc import Sequence

from netduel.analysis.traces.frames import Frame, is_group
from netduel.analysis.traces.recent import Recent

Node = str | None


class Fragments:
    """Joins the fragments of frames, as a receiver does."""

    def __init__(self) -> None:
        self._begun = Recent()

    def complete(self, frame: Frame) -> Frame | None:
        """The frame that holds the headers, once the last fragment has followed all the others."""
        if frame.fragment is None:
            return frame
        number, more = frame.fragment
        key = frame.transmitter, frame.receiver, frame.sequence
        if number == 0:
            self._begun.put(key, (frame, 1))
            return None
        first, awaited = self._begun.get(key) or (None, None)
        if number != awaited:
            return None
        self._begun.put(key, (first, number + 1))
        return None if more else first


class Radios:
    """Learns which node has which link address, and filters receptions with that."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        """The node of each link address."""
        self._fragments = Fragments()
        self._takers = Recent()
        self._unclaimed: dict[Node, tuple[float, Sequence[Frame]]] = {}

    def transmit(self, node: Node, frame: Frame) -> tuple[float, Sequence[Frame]] | None:
        """Gives an earlier reception that this frame shows to have been meant for the node."""
        if frame.transmitter:
            self.nodes.setdefault(frame.transmitter, node)
        if frame.packets and frame.packets[0].ip_id is None and not frame.retry:
            self._takers.put(self._key(frame), [])
        if frame.protocol in ("ack", "block-ack") and node in self._unclaimed:
            time, frames = self._unclaimed.pop(node)  # only the addressee answers
            self.nodes.setdefault(str(frames[0].receiver), node)
            return time, frames
        return None

    def receive(self, time: float, node: Node, frames: Sequence[Frame]) -> list[Frame]:
        """Those of the decoded frames that the node passes up."""
        self._unclaimed.pop(node, None)
        receiver = frames[0].receiver
        if not receiver or not (frames[0].packets or frames[0].fragment or len(frames) > 1):
            return []
        if not is_group(receiver):
            if receiver not in self.nodes:
                self._unclaimed[node] = time, frames
            if receiver not in self.nodes or self.nodes[receiver] != node:
                return []
        whole = filter(None, map(self._fragments.complete, frames))
        return [frame for frame in whole if not self._is_repeat(node, frame)]

    def _key(self, frame: Frame) -> tuple[object, ...]:
        """A device with several links may repeat a frame on another one."""
        return self.nodes.get(frame.transmitter or ""), frame.sequence, frame.packets[0].identity

    def _is_repeat(self, node: Node, frame: Frame) -> bool:
        """IPv6 packets have no id, so a retry after a lost ACK would pass for another packet."""
        if not frame.packets or (takers := self._takers.get(self._key(frame))) is None:
            return False
        if node in takers:
            return True
        takers.append(node)
        return False
