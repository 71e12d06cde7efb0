import struct
from collections import namedtuple

import pytest

Frame = namedtuple("Frame", "time size sender to type index value body")


@pytest.fixture
def frames_of():
    """The data frames of a sensor field's capture, without acknowledgements, which name no node."""

    def frames_of(out):
        raw, at, frames = (out / "eval.pcap").read_bytes(), 24, []
        while at < len(raw):
            seconds, micros, size, _ = struct.unpack_from("<IIII", raw, at)
            mpdu, at = raw[at + 16 : at + 16 + size], at + 16 + size
            if size > 5:
                to, sender = struct.unpack_from("<HH", mpdu, 5)
                header = struct.unpack_from(">BBH", mpdu, 9)
                frames.append(
                    Frame(seconds + micros / 1e6, size, sender - 1, to - 1, *header, mpdu[13:-2])
                )
        return frames

    return frames_of
