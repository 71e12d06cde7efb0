import io
import shutil
import struct
import subprocess

import dpkt
import pandas as pd
import pytest

from netduel import read_trace

needs_wireshark = pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")

CAPTURES = {
    "ppp": ("tcp=1 loss=0.2 size=1000", "device-1-0.pcap"),
    "ipv6": ("ip=6 ping=1", "device-1-0.pcap"),
    "fragments": ("size=4000 loss=0.1", "ip-n2-i1.pcap"),
    "ipv6 fragments": ("size=4000 loss=0.1 ip=6", "ip6-n2-i1.pcap"),
    "ethernet": ("link=csma ping=1", "device-1-0.pcap"),
    "llc": ("link=csma ns3::CsmaNetDevice::EncapsulationMode=Llc", "device-1-0.pcap"),
    "802.11": ("link=ap loss=0.2", "device-2-0.pcap"),
    "radiotap": ("link=adhoc routing=olsr radiotap=1", "device-1-0.pcap"),
    "aggregates": (
        "link=ht interval=0.0001 radiotap=1 arp=0 ns3::WifiMac::BE_MaxAmsduSize=1000",
        "device-1-0.pcap",
    ),
    "802.11s": ("link=mesh loss=0.1", "device-1-1.pcap"),
    "aodv": ("link=adhoc routing=aodv hops=3 loss=0.3 count=200", "device-1-0.pcap"),
    "802.15.4": ("link=lr-wpan size=40", "device-2-0.pcap"),
}
FIELDS = {
    "time_s": ["frame.time_epoch"],
    "size_bytes": ["frame.len"],
    "source": ["ip.src", "ipv6.src", "arp.src.proto_ipv4"],
    "destination": ["ip.dst", "ipv6.dst", "arp.dst.proto_ipv4"],
    "source_port": ["udp.srcport", "tcp.srcport"],
    "destination_port": ["udp.dstport", "tcp.dstport"],
    "ttl": ["ip.ttl", "ipv6.hlim"],
    "sequence": ["tcp.seq_raw", "icmp.seq", "icmpv6.echo.sequence_number"],
    "mac_source": ["eth.src", "wlan.ta", "wpan.src16"],
    "mac_destination": ["eth.dst", "wlan.ra", "wpan.dst16"],
    "route_origin": ["aodv.orig_ip"],
    "route_destination": ["aodv.dest_ip"],
    "origin_sequence": ["aodv.orig_seqno"],
    "hop_count": ["aodv.hopcount"],
    "signal_dbm": ["radiotap.dbm_antsignal"],
    "frequency_mhz": ["radiotap.channel.freq"],
}


def wireshark(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


@needs_wireshark
def test_every_link_type_reads_as_in_tshark(simulate, tmp_path):
    paths = [simulate(options)[0] / file for options, file in CAPTURES.values()]
    merged = tmp_path / "merged.pcapng"
    wireshark("mergecap", "-a", "-w", merged, *paths)
    asked = [f"-e{name}" for names in FIELDS.values() for name in names]
    settings = ["-oip.defragment:FALSE", "-oipv6.defragment:FALSE", "--disable-protocol=6lowpan"]
    text = wireshark(
        "tshark", "-r", merged, "-Tfields", "-Eheader=y", "-Eoccurrence=f", *settings, *asked
    )
    theirs = pd.read_csv(io.StringIO(text), sep="\t", dtype=object)
    for name in ("wpan.src16", "wpan.dst16"):
        theirs[name] = theirs[name].str.replace(r"0x(..)", r"\1:", regex=True)

    ours = pd.concat(map(read_trace, paths), ignore_index=True)
    pd.testing.assert_frame_equal(read_trace(merged), ours, check_dtype=False)
    ours.loc[(ours.link == "802.11") & (ours.protocol == "control"), "mac_source"] = None  # a BSSID
    for column, names in FIELDS.items():
        expected = theirs[names].bfill(axis=1).iloc[:, 0]
        known = expected.notna()
        assert known.any() and ours[column].notna().equals(known), column
        if pd.api.types.is_numeric_dtype(ours[column]):
            wanted = expected[known].astype(float).tolist()
            assert ours[column][known].tolist() == pytest.approx(wanted, abs=1e-9), column
        else:
            assert ours[column][known].tolist() == expected[known].tolist(), column


def fields(path, *names):
    text = wireshark(
        "tshark", "-r", path, "-Tfields", "-Eheader=y", *(f"-e{name}" for name in names)
    )
    return pd.read_csv(io.StringIO(text), sep="\t", dtype=object).fillna("")


@needs_wireshark
def test_routing_messages_read_as_in_tshark(simulate):
    options, file = CAPTURES["aodv"]
    path = simulate(options)[0] / file
    ours, theirs = read_trace(path), fields(path, "aodv.type", "aodv.dest_seqno")
    types = {"rreq": "1", "rrep": "2", "hello": "2", "rerr": "3", "rrep-ack": "4"}
    assert set(ours.message.dropna()) >= {"rreq", "rrep", "hello", "rerr"}
    assert ours.message.map(types).fillna("").tolist() == theirs["aodv.type"].tolist()
    routes = ours.message.isin(["rreq", "rrep", "hello"])
    wanted = theirs["aodv.dest_seqno"][routes].astype(int)
    assert ours.destination_sequence[routes].tolist() == wanted.tolist()

    path = simulate("link=adhoc routing=olsr radiotap=1")[0] / "device-1-0.pcap"
    names = {"1": "hello", "2": "tc", ",": "+"}
    wanted = fields(path, "olsr.message_type").iloc[:, 0].str.translate(str.maketrans(names))
    assert read_trace(path).message.dropna().tolist() == [own for own in wanted if own]
    assert wanted.str.contains("tc").any()


@needs_wireshark
def test_a_tunnelled_packet_is_the_users_and_counts_once(simulate):
    folder, _ = simulate("link=lte start=0.5")
    (path,) = folder.glob("device-1-*.pcap")
    theirs = fields(path, "ip.dst", "udp.dstport", "gtp.message")
    theirs = theirs[theirs["gtp.message"] == "0xff"]
    ours = read_trace(path).query("tunnel == 'gtp-u'")
    assert ours.index.equals(theirs.index) and len(ours) == 20
    assert ours.destination.tolist() == [both.split(",")[1] for both in theirs["ip.dst"]]
    (flow,) = read_trace(path, "flows").itertuples()
    assert (flow.destination_port, flow.packets, flow.bytes) == (9, 20, 20 * 228)


@pytest.mark.parametrize("outer", [dpkt.ip.IP_PROTO_UDP, dpkt.ip.IP_PROTO_IPIP])
def test_the_tunnels_of_users_own_programs(tmp_path, outer):
    def ip(source, protocol, data):
        return bytes(dpkt.ip.IP(src=bytes([source] * 4), dst=bytes(4), p=protocol, data=data))

    def udp(port, data):
        return bytes(dpkt.udp.UDP(sport=port, dport=port, ulen=8 + len(data), data=data))

    inner = ip(11, dpkt.ip.IP_PROTO_UDP, udp(9, b"hello"))
    with (tmp_path / "a.pcap").open("wb") as file:
        writer = dpkt.pcap.Writer(file, linktype=101)
        writer.writepkt(ip(10, outer, udp(667, inner) if outer == 17 else inner), 1)
    (row,) = read_trace(tmp_path / "a.pcap").itertuples()
    assert (row.source, row.destination_port) == ("11.11.11.11", 9)
    assert row.tunnel == ("udp" if outer == 17 else "ip")


@pytest.mark.parametrize("file", ["device-1-1.pcap", "device-2-0.pcap"])
def test_a_round_trip_is_not_measured_on_the_way(simulate, file):
    found = read_trace(simulate("loss=0.2 ping=1")[0] / file).attrs["summary"]
    assert found["ping_requests"] and found["ping_replies"] is found["mean_round_trip_s"] is None


@needs_wireshark
@pytest.mark.parametrize("steps", [["pcapng"], ["nsecpcap"], ["nsecpcap", "pcapng"]])
def test_files_saved_by_wireshark(simulate, tmp_path, steps):
    original = path = simulate("link=csma ping=1")[0] / "device-1-0.pcap"
    for kind in steps:
        wireshark("editcap", "-F", kind, path, path := tmp_path / kind)
    pd.testing.assert_frame_equal(read_trace(path), read_trace(original), rtol=1e-12)


def test_big_endian_with_short_records(simulate, tmp_path):
    path = simulate("link=csma ping=1")[0] / "device-1-0.pcap"
    data, at = path.read_bytes(), 24
    swapped = struct.pack(">IHHiIII", *struct.unpack_from("<IHHiIII", data))
    while at < len(data):
        seconds, micros, _, size = struct.unpack_from("<4I", data, at)
        swapped += struct.pack(">4I", seconds, micros, 60, size) + data[at + 16 : at + 76]
        at += 16 + size
    (tmp_path / "a.pcap").write_bytes(swapped)
    short, whole = read_trace(tmp_path / "a.pcap"), read_trace(path)
    assert short.drop(columns="captured_bytes").equals(whole.drop(columns="captured_bytes"))
    found = short.attrs["summary"]
    assert found["bytes"] == len(data) - 24 - 16 * found["packets"]
    assert found["captured_bytes"] == 60 * found["packets"]


@pytest.mark.parametrize(
    "options", ["loss=0.2 ping=1", "ip=6 ping=1", "link=adhoc routing=aodv loss=0.1 ping=1"]
)
def test_pings_are_what_the_application_saw(simulate, options):
    folder, truth = simulate(options)
    found = read_trace(folder / "device-0-0.pcap").attrs["summary"]
    assert (found["ping_requests"], found["ping_replies"]) == (3, truth["answered"])
    round_trip_s = truth["round_trips_s"] / truth["answered"]
    assert found["mean_round_trip_s"] == pytest.approx(round_trip_s, abs=2e-4)


def test_aggregates_without_radiotap(simulate):
    """Wireshark takes these frames for malformed, so the ASCII trace is the check."""
    folder, _ = simulate("link=ht interval=0.0001 loss=0.1 arp=0")
    packets = read_trace(folder / "device-0-0.pcap")
    own = packets.query("destination_port == 9 and mac_source.str.endswith('01')")
    events = read_trace(folder / "device-0-0.tr").query("kind == 'transmit'")
    assert len(own) == events.ip_packets.sum() and set(own.ip_id) == set(range(20))
    assert "malformed" not in set(packets.protocol)


def test_flows_count_each_part_of_an_aggregate(simulate):
    options, _ = CAPTURES["aggregates"]
    (flow,) = read_trace(simulate(options)[0] / "device-1-0.pcap", "flows").itertuples()
    assert (flow.packets - flow.retries, flow.bytes) == (2 * 20, 228 * flow.packets)


def test_no_packets_and_a_foreign_link_type(simulate, tmp_path):
    data = (simulate("loss=1")[0] / "device-0-0.pcap").read_bytes()
    (tmp_path / "none.pcap").write_bytes(data[:24])
    none = read_trace(tmp_path / "none.pcap")
    assert none.empty and "time_s" in none and none.attrs["summary"]["start_s"] is None
    (tmp_path / "odd.pcap").write_bytes(data[:20] + struct.pack("<I", 147) + data[24:])
    found = read_trace(tmp_path / "odd.pcap").attrs["summary"]
    assert (found["packets"], found["bytes"]) == (20, 20 * 230) and "link type" in found["notes"][0]
