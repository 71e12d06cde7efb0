"""Files as users bring them: saved again, cut off, damaged, or something else."""

import contextlib
import gzip
import json
import re
import struct

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from netduel import UserError, read_trace

KINDS = ["flowmon.xml", "all.tr", "device-0-0.pcap"]


@pytest.fixture
def read(tmp_path):
    def read(data, **options):
        (tmp_path / "file").write_bytes(data)
        return read_trace(tmp_path / "file", **options)

    return read


@pytest.fixture
def folder(simulate):
    return simulate("loss=0.2 ping=1")[0]


@pytest.mark.parametrize("name", KINDS)
def test_gzip(folder, read, name):
    data = (folder / name).read_bytes()
    packed = gzip.compress(data)
    assert read(packed).equals(read_trace(folder / name))
    assert read(gzip.compress(data[:999]) + gzip.compress(data[999:])).equals(read(data))
    with pytest.raises(UserError, match="cut off"):
        read(packed[:-30])
    with pytest.raises(UserError, match="damaged gzip"):
        read(packed[:-8] + bytes(8))


@pytest.mark.parametrize("name", KINDS[:2])
@pytest.mark.parametrize(
    "change",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\n" + data.replace(b"\n", b" \n\n"),
        lambda data: data.rstrip(),
    ],
)
def test_text_saved_by_an_editor(folder, read, name, change):
    assert read(change((folder / name).read_bytes())).equals(read_trace(folder / name))


@pytest.mark.parametrize("name", KINDS)
def test_a_file_cut_anywhere_says_so(folder, read, name):
    data = (folder / name).read_bytes()
    for end in range(1000, 1200, 7):
        if data[end - 1 : end] != b"\n" or name != "all.tr":
            with pytest.raises(UserError, match="cut off"):
                read(data[:end])


@pytest.mark.parametrize("name", KINDS[1:])
def test_the_whole_part_of_a_cut_file_can_be_read(folder, read, name):
    part = read((folder / name).read_bytes()[:-10], partial=True)
    assert part.equals(read_trace(folder / name)[:-1])
    assert "cut off" in part.attrs["summary"]["notes"][0]


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (b"", "is empty"),
        (gzip.compress(b"\n", mtime=0), "is empty"),
        (b'<anim ver="netanim-3.108">\n<node id="0" />', "NetAnim"),
        (b"+ 0.1 1 2 cbr 1000 ------- 2 1.0 3.1 0 0\n", "ns-2 trace"),
        (b"s 0.5 _0_ AGT  --- 0 cbr 512 [0 0 0 0] ------- [0:0 1:0 32 0]\n", "ns-2 trace"),
        (b"s -t 0.5 -Hs 0 -Hd -2 -Ni 0 -Nx 5.00\n", "ns-2 trace"),
        (b"now=+0ns node=0 pos=0:0:0 vel=0:0:0\n", "mobility trace"),
        (b"Node: 0; Time: +8s, Local time: +8s, AODV Routing table\n", "routing table"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (b"<svg/>", "its root is 'svg'"),
        (b"PK\x03\x04", "archive"),
        ("<FlowMonitor/>".encode("utf-16"), "UTF-16"),
        (b"time,node\n\x1b[2J", r"begins 'time,node\\n\\x1b"),
        (b"+ 1 /NodeList/0/DeviceList/0/x/Enqueue \nhello\n", "line 2: 'hello'"),
        (b"r 1 ns3::Ipv4Header (ttl=3)\n", "Ipv4Header in line 1"),
        (b"<FlowMonitor></FlowStats>", "not well-formed"),
    ],
)
def test_other_files_are_named(read, data, what):
    with pytest.raises(UserError, match=what):
        read(data)


def test_wrong_paths_and_tables(folder):
    with pytest.raises(UserError, match="is a folder"):
        read_trace(folder)
    with pytest.raises(UserError, match="does not exist"):
        read_trace(folder / "nothing.tr")
    with pytest.raises(UserError, match="Did you mean 'drops'"):
        read_trace(folder / "flowmon.xml", "drop")


def test_entities_are_never_expanded(read, tmp_path):
    (tmp_path / "other.xml").write_text("<FlowStats/>")
    for value in ('"<FlowStats/>"', f'SYSTEM "{tmp_path}/other.xml"'):
        text = f"<!DOCTYPE FlowMonitor [<!ENTITY a {value}>]><FlowMonitor>&a;</FlowMonitor>"
        with pytest.raises(UserError, match="DOCTYPE"):
            read(text.encode())


def test_limits_are_refused_without_reading_on(folder, read):
    """Each file ends in a damaged gzip member, which a reader that went on would report."""
    capture = (folder / KINDS[2]).read_bytes()[:24] + struct.pack("<4I", 0, 0, 1 << 31, 1 << 31)
    for start, filler, limit in [
        (b"<FlowMonitor>", b"<a>", "16 deep"),
        (b'<FlowMonitor a="', b"x", "1 MiB"),
        (b"+ 1 ", b"x", "4 MiB in line 1"),
        (capture, b"x", "1 MiB"),
    ]:
        with pytest.raises(UserError, match=limit):
            read(gzip.compress(start + filler * 5_000_000, 1) + b"\x1f\x8bdamaged" * 9)


SEEDS = [
    ("link=adhoc routing=aodv loss=0.1 ping=1", KINDS),
    ("size=4000 loss=0.1 ip=6", KINDS),
    ("link=csma ping=1", KINDS[1:]),
    ("link=lr-wpan size=40", KINDS[1:]),
    ("link=ht interval=0.0001 radiotap=1 arp=0 ns3::WifiMac::BE_MaxAmsduSize=1000", KINDS[1:]),
]
_TOKENS = [
    b"",
    b"0",
    b"-1",
    b"9" * 30,
    b"1e999",
    b"nan",
    b"\xff\xff\xff\xff",
    b" ",
    b"(",
    b")",
    b"\n",
    "²".encode(),
]


@pytest.fixture(scope="module")
def samples(simulate):
    found = []
    for options, names in SEEDS:
        for name in names:
            data = (simulate(options)[0] / name).read_bytes()
            if name == "all.tr":
                data = b"".join(re.findall(rb"(?m)^. \+?3\b.*\n", data)[:40])
            found.append(data)
    return found


def _as_pcapng(data):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)

    packet = data[40 : 40 + struct.unpack_from("<I", data, 32)[0]]
    return (
        block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
        + block(1, data[20:24] + struct.pack("<IHHI4x", 0, 9, 1, 9))
        + block(6, struct.pack("<5I", 0, 0, 1, len(packet), len(packet)) + packet)
    )


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(random=st.randoms(use_true_random=True))
def test_every_mutation_gives_a_table_or_a_refusal(samples, read, random):
    data = bytearray(random.choice([*samples, _as_pcapng(samples[2])]))
    for _ in range(random.choice([1, 1, 3, 20])):
        at = random.randrange(len(data) + 1)
        number = re.compile(rb"\d+").search(data, at)
        match random.randrange(4):
            case 0 if number:
                data[number.start() : number.end()] = random.choice(_TOKENS)
            case 1:
                data[at : at + random.randrange(40)] = random.choice(_TOKENS)
            case _:
                data[at : at + 1] = random.randbytes(1)
    with contextlib.suppress(UserError):
        table = read(bytes(data), partial=True)
        summary = json.loads(json.dumps(table.attrs["summary"], allow_nan=False))
        assert len(table) == summary.get("events", summary.get("packets", len(table)))
