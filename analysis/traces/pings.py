"""The pings of one capture. A round trip runs from a request's first frame to its answer."""

from typing import Any

from netduel.analysis.traces.frames import Frame, Packet
from netduel.analysis.traces.protocols import ECHO_REPLIES, ECHO_REQUESTS, FIRST_HOP_TTLS
from netduel.analysis.traces.recent import Recent
from netduel.analysis.traces.result import ratio
from netduel.analysis.traces.wifi import Fragments

# A ping's sequence number that comes again after so many other requests has wrapped around.
_SEQUENCE_WRAP = 30_000


class Pings:
    """Matches echo requests with their replies."""

    def __init__(self) -> None:
        self._waiting = Recent()
        self._fragments = Fragments()
        self._requests = self._answered = 0
        self._round_trips_s = 0.0
        self.elsewhere = False
        """The capture shows that it was not made at the sender of some request."""

    def add(self, time: float, frame: Frame, heard: bool) -> None:
        """`heard` says that the radio is known to have received the frame, and not sent it."""
        for packet in frame.packets:
            if (packet.protocol, packet.icmp_type) in ECHO_REQUESTS:
                self._request(time, frame, packet, heard)
        whole = self._fragments.complete(frame)
        for packet in whole.packets if whole else ():
            if (packet.protocol, packet.icmp_type) in ECHO_REPLIES:
                self._reply(time, frame, packet)

    def _request(self, time: float, frame: Frame, packet: Packet, heard: bool) -> None:
        key = packet.source, packet.destination, packet.echo_id, packet.sequence
        known = self._waiting.get(key)
        if known is None or self._requests - known[2] > _SEQUENCE_WRAP:
            self._waiting.put(key, (time, frame.transmitter, self._requests))
            self._requests += 1
            self.elsewhere |= heard or packet.ttl not in FIRST_HOP_TTLS

    def _reply(self, time: float, frame: Frame, packet: Packet) -> None:
        key = packet.destination, packet.source, packet.echo_id, packet.sequence
        asked, sender, serial = self._waiting.get(key) or (None, None, 0)
        if asked is not None and sender == frame.receiver:
            self._waiting.put(key, (None, sender, serial))
            self._answered += 1
            self._round_trips_s += time - asked
            self.elsewhere |= time == asked

    def summary(self) -> dict[str, Any]:
        """The counts and the mean round trip. Replies are known only at the sender."""
        answered = None if self.elsewhere else self._answered
        return {
            "ping_requests": self._requests,
            "ping_replies": answered,
            "mean_round_trip_s": ratio(self._round_trips_s, answered),
        }
