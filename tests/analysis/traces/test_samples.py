"""Small files of the kinds that are easy to misread."""

from pathlib import Path

import pytest

from netduel import read_trace

SAMPLES = Path(__file__).parent / "samples"


def read(name):
    flows = read_trace(SAMPLES / name, "flows")
    return flows, flows.attrs["summary"], " ".join(flows.attrs["summary"]["notes"])


def test_the_tunnels_of_lte_are_overhead():
    _, found, _ = read("lte-tunnel.xml")
    assert (found["delivery_ratio"], found["mean_delay_s"]) == pytest.approx((0.5, 0.01))
    assert set(found["overhead"]) == {"gtp-u", "gtp-c"}


def test_a_packet_at_the_end_of_a_tunnel_has_not_arrived():
    _, found, notes = read("lte-nothing-arrives.tr")
    assert (found["tx_packets"], found["rx_packets"]) == (2, None)
    assert "which node has 7.0.0.2" in notes


def test_a_late_clock_hides_short_times():
    flows, found, notes = read("late-clock.tr")
    assert found["mean_delay_s"] is found["device_mean_delay_s"] is None
    assert flows.device_mean_delay_s.isna().all() and "six digits" in notes
    flows, found, notes = read("late-clock.xml")
    assert flows.throughput_bps.isna().all() and "throughputs are unknown" in notes
    assert found["mean_delay_s"] == pytest.approx(0.0020848)


def test_a_rounded_length_gives_no_throughput(tmp_path):
    text = (SAMPLES / "late-clock.xml").read_text()
    for last, known in (("+1.00001e+12ns", False), ("+1.01e+12ns", True)):
        changed = text.replace('timeLastRxPacket="+1e+12ns"', f'timeLastRxPacket="{last}"')
        (tmp_path / "a.xml").write_text(changed)
        assert read_trace(tmp_path / "a.xml").throughput_bps.notna().all() == known


def test_a_packet_arrives_with_its_last_mac_fragment():
    flows, found, _ = read("wifi-fragments.tr.gz")
    assert found["rx_packets"] == 6
    assert flows.device_mean_delay_s.min() > 1400 * 8 / 24e6


def test_a_second_link_is_named_as_the_cause():
    _, found, notes = read("wifi7-two-links.tr.gz")
    assert found["tx_packets"] is None and "only one link" in notes and "queue" not in notes


def test_a_mesh_header_is_skipped():
    (flow,) = read("mesh-udp.pcap")[0].itertuples(index=False)
    assert flow[:5] == ("udp", "10.0.0.1", 49153, "10.0.0.3", 9)


def test_pings_in_6lowpan_are_missing():
    _, found, notes = read("wpan-ping.pcap")
    assert found["ping_requests"] is found["ping_replies"] is found["flows"] is None
    assert "6lowpan 2" in notes
    assert read_trace(SAMPLES / "wpan-ping.pcap").ip_packets.isna().all()


def test_what_arp_dropped_is_not_counted_as_delivered():
    _, found, _ = read("arp-burst.tr")
    assert found["delivery_ratio"] is found["missing_packets"] is None
    assert (found["rx_packets"], found["device_delivery_ratio"]) == (3, 1)


def test_an_interface_that_is_down_loses_packets():
    _, found, _ = read("interface-down.tr")
    assert (found["tx_packets"], found["rx_packets"], found["delivery_ratio"]) == (4, 2, 0.5)
