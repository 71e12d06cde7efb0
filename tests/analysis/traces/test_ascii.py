import re

import pandas as pd
import pytest

from netduel import read_trace
from netduel.analysis.traces import delivery, recent


def data_flow(path):
    """The flow of the fixture's own packets, and the file's notes."""
    flows = read_trace(path, "flows")
    own = flows[flows.destination_port.isin([9, 10]) | (flows.protocol == "data")]
    (flow,) = own.itertuples()
    return flow, " ".join(flows.attrs["summary"]["notes"])


@pytest.mark.parametrize(
    ("options", "file"),
    [
        ("loss=0.2 ping=1", "all.tr"),
        ("loss=0.2 ping=1", "ip.tr"),
        ("loss=0.2 named=1", "named.tr"),
        ("ip=6 ping=1", "all.tr"),
        ("ip=6 ping=1", "ip.tr"),
        ("size=4000 loss=0.1", "all.tr"),
        ("size=4000 loss=0.1 ip=6", "all.tr"),
        ("link=csma arp=0 size=5 loss=0.2 ping=1", "all.tr"),
        ("link=csma arp=0 ip=6 numbered=1 loss=0.2", "all.tr"),
        ("link=adhoc routing=aodv loss=0.1 ping=1", "ip.tr"),
        ("link=lr-wpan size=40", "all.tr"),
    ],
)
def test_delivery_and_delay_are_what_the_sockets_saw(simulate, options, file):
    folder, truth = simulate(options)
    flow, _ = data_flow(folder / file)
    assert (flow.tx_packets, flow.rx_packets) == (truth["sent"], truth["received"])
    assert flow.receiver == ("server" if "named" in options else 2)
    delay_s = flow.mean_delay_s if file == "ip.tr" else flow.device_mean_delay_s
    assert delay_s == pytest.approx(truth["delay_s"] / truth["received"], abs=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        "link=ap loss=0.2",
        "link=ap loss=0.2 arp=0",
        "link=ap loss=0.2 ip=6 arp=0",
        "link=adhoc routing=aodv loss=0.1 ping=1",
        "link=adhoc routing=olsr radiotap=1",
        "link=ht interval=0.0001 radiotap=1 arp=0 ns3::WifiMac::BE_MaxAmsduSize=1000",
    ],
)
def test_retries_relays_and_overheard_frames_count_once(simulate, options):
    folder, truth = simulate(options)
    flow, _ = data_flow(folder / "all.tr")
    assert (flow.tx_packets, flow.rx_packets) == (truth["sent"], truth["received"])
    events = read_trace(folder / "all.tr").query("destination_port in (9, 10)")
    assert events.query("kind == 'receive'").ip_packets.sum() > 2 * truth["received"]
    assert events.retry.any() or "loss" not in options


def test_an_overheard_frame_does_not_shorten_the_delay(simulate):
    path = simulate("link=ap loss=0.2")[0] / "all.tr"
    events = read_trace(path).query("destination_port == 9")
    sent = events.query("kind == 'transmit'").groupby("ip_id").time_s.min()
    taken = events.query("kind == 'receive' and node == 2 and mac_destination.str.endswith('03')")
    delays = taken.groupby("ip_id").time_s.min() - sent
    assert data_flow(path)[0].device_mean_delay_s == pytest.approx(delays.mean())


@pytest.mark.parametrize(
    "options",
    [
        "loss=0.2 ping=1",
        "ip=6 ping=1",
        "size=4000 loss=0.1",
        "size=4000 loss=0.1 ip=6",
        "tcp=1 loss=0.2 size=1000",
        "link=csma arp=0 size=5 loss=0.2 ping=1",
        "link=csma count=10 interval=0.0001",
        "link=csma ns3::CsmaNetDevice::EncapsulationMode=Llc",
        "link=adhoc routing=aodv loss=0.1 ping=1",
    ],
)
def test_events_agree_with_the_pcap_of_the_same_device(simulate, options):
    folder, _ = simulate(options)
    events = read_trace(folder / "device-0-0.tr").query("kind not in ('enqueue', 'drop')")
    packets = read_trace(folder / "device-0-0.pcap")
    assert set(events.node) == set(events.device) == {0}
    shared = events.columns.intersection(packets.columns).drop(["time_s", "hop_count"])
    pd.testing.assert_frame_equal(events[shared].reset_index(drop=True), packets[shared])
    assert events.time_s.tolist() == pytest.approx(packets.time_s.tolist(), abs=1e-5)


def test_an_aggregate_is_one_event_of_its_parts_size(simulate):
    folder, _ = simulate("link=ht interval=0.0001 loss=0.1 arp=0")
    events = read_trace(folder / "all.tr")
    sent = events.query("kind == 'transmit' and node == 0 and ip_packets > 1").iloc[0]
    parts = read_trace(folder / "device-0-0.pcap").query(f"abs(time_s - {sent.time_s}) < 1e-5")
    assert (sent.ip_packets, sent.size_bytes) == (len(parts), parts.size_bytes.sum())
    assert "A-MPDU" in " ".join(events.attrs["summary"]["notes"])


def test_lr_wpan_events(simulate):
    folder, _ = simulate("link=lr-wpan size=40")
    events = read_trace(folder / "all.tr")
    sent = events.query("kind == 'transmit' and node == 0")
    frames = read_trace(folder / "device-0-0.pcap").query("protocol == 'data'")
    columns = ["size_bytes", "mac_source", "mac_destination"]
    assert len(sent) == 20
    assert sent[columns].to_numpy().tolist() == frames[columns].to_numpy().tolist()


def test_routing_is_overhead(simulate):
    folder, _ = simulate("link=adhoc routing=olsr radiotap=1")
    events = read_trace(folder / "all.tr")
    found, hellos = (
        events.attrs["summary"],
        events.query("protocol == 'olsr' and kind == 'transmit'"),
    )
    assert (found["flows"], found["events"]) == (1, (folder / "all.tr").read_text().count("\n"))
    assert found["overhead"]["olsr"]["tx_packets"] == len(hellos) > 0
    assert found["overhead"]["olsr"]["rx_packets"] is None  # broadcasts have no one destination


def test_identical_ipv6_packets_with_losses_have_no_delay(simulate):
    folder, truth = simulate("ip=6 loss=0.2")
    flows = read_trace(folder / "all.tr", "flows")
    found = flows.attrs["summary"]
    assert (found["rx_packets"], found["mean_delay_s"]) == (truth["received"], None)
    assert "IPv6 packets have no id" in " ".join(found["notes"])


@pytest.mark.parametrize(
    ("options", "file", "why"),
    [
        ("loss=0.2 ping=1", "device-0-0.tr", "shows one node"),
        ("loss=1", "all.tr", "which node has 10.1.2.2"),
        ("link=sixlowpan ip=6 size=40", "all.tr", "6LoWPAN"),
    ],
)
def test_what_the_trace_cannot_tell_is_missing(simulate, options, file, why):
    found = read_trace(simulate(options)[0] / file).attrs["summary"]
    assert found["rx_packets"] is found["delivery_ratio"] is found["mean_delay_s"] is None
    assert why in " ".join(found["notes"])


def test_a_router_at_the_edge_of_the_trace_is_no_destination(simulate, tmp_path):
    lines = (simulate("link=csma ping=1")[0] / "all.tr").read_text().splitlines(keepends=True)
    first_link = [line for line in lines if re.search("List/[01]/DeviceList/0/", line)]
    (tmp_path / "a.tr").write_text("".join(first_link))
    flow, notes = data_flow(tmp_path / "a.tr")
    assert flow.tx_packets == 20 and "which node has 10.1.2.2" in notes


def test_a_one_way_flow_that_leaves_the_trace_is_not_delivered(simulate, tmp_path):
    lines = (simulate("loss=0.2")[0] / "all.tr").read_text().splitlines(keepends=True)
    first_link = [line for line in lines if re.search("List/[01]/DeviceList/0/", line)]
    (tmp_path / "a.tr").write_text("".join(first_link))
    flow, _ = data_flow(tmp_path / "a.tr")
    assert flow.tx_packets == 20 and pd.isna(flow.rx_packets)


def test_the_file_of_one_link_has_its_node(simulate):
    folder, _ = simulate("link=two-links loss=0.1 interval=0.001 arp=0")
    events = read_trace(folder / "device-2-0-1.tr")
    assert (set(events.node), set(events.device)) == ({2}, {0})


@pytest.mark.parametrize("routing", ["olsr radiotap=1", "dsdv"])
def test_routing_messages_agree_with_the_pcap(simulate, routing):
    folder, _ = simulate(f"link=adhoc routing={routing}")
    printed, captured = (read_trace(folder / f"device-1-0.{end}") for end in ("tr", "pcap"))
    assert printed.message.notna().any() and printed.message.equals(captured.message)


def test_printing_disabled(simulate, tmp_path):
    text = (simulate("link=ap loss=0.2")[0] / "all.tr").read_text()
    (tmp_path / "a.tr").write_text(re.sub(r"(?m) ns3::Wifi.*$", "  ", text))
    events = read_trace(tmp_path / "a.tr")
    assert len(events) == text.count("\n") and set(events.node) == {0, 1, 2}
    assert events.size_bytes.isna().all()
    found = events.attrs["summary"]
    assert found["tx_packets"] is None and "EnablePrinting" in found["notes"][0]


def test_the_form_of_older_versions(simulate, tmp_path):
    path = simulate("link=ap loss=0.2")[0] / "all.tr"
    gone = r"\([RT]A\)|PowerManagement=0, |hardware type: \w+ |DSCP \w+ ECN \S+ |\(bytes\) "
    text = re.sub(gone, "", path.read_text()).replace("Mbps /Node", "Mbps/Node")
    (tmp_path / "old.tr").write_text(text)
    for table in ("events", "flows"):
        assert read_trace(tmp_path / "old.tr", table).equals(read_trace(path, table))


def test_qos_frames_without_addresses_give_no_flows(simulate, tmp_path):
    text = (simulate("link=ap loss=0.2")[0] / "all.tr").read_text()
    (tmp_path / "old.tr").write_text(re.sub(r"\(DATA .*?SeqNumber=\d+\)", "(QOSDATA )", text))
    events = read_trace(tmp_path / "old.tr")
    found = events.attrs["summary"]
    assert (events.destination_port == 9).any()
    assert found["rx_packets"] is None and "QoS" in found["notes"][0]


def test_a_spoofed_address_has_no_known_node(simulate, tmp_path):
    text = (simulate("loss=0.2 ping=1")[0] / "all.tr").read_text()
    spoofed = text.partition("\n")[0].replace("10.1.1.1 > 10.1.2.2", "10.1.2.2 > 10.1.1.2")
    (tmp_path / "a.tr").write_text(spoofed.replace("> 9)", "> 7)") + "\n" + text)
    flow, notes = data_flow(tmp_path / "a.tr")
    assert pd.isna(flow.rx_packets) and "several nodes" in notes


def test_joined_runs_give_no_flows(simulate, tmp_path):
    (tmp_path / "a.tr").write_text(2 * (simulate("loss=1")[0] / "all.tr").read_text())
    found = read_trace(tmp_path / "a.tr").attrs["summary"]
    assert found["tx_packets"] is None and "backwards" in found["notes"][0]


def test_ids_that_wrap_and_packets_that_are_forgotten(simulate, tmp_path, monkeypatch):
    folder, truth = simulate("loss=0.2 named=1")
    text = re.sub(r" id (\d+)", lambda m: f" id {int(m[1]) % 8}", (folder / "all.tr").read_text())
    (tmp_path / "a.tr").write_text(text)
    monkeypatch.setattr(delivery, "_ID_WRAP", 4)
    for remembered in (100, 2):
        monkeypatch.setattr(recent, "REMEMBERED", remembered)
        flow, _ = data_flow(tmp_path / "a.tr")
        assert (flow.tx_packets, flow.rx_packets) == (truth["sent"], truth["received"])


def test_too_many_flows_leave_the_events(simulate, monkeypatch):
    monkeypatch.setattr(delivery, "MAX_FLOWS", 2)
    events = read_trace(simulate("loss=0.2 ping=1")[0] / "all.tr")
    assert len(events) > 100 and "the limit" in events.attrs["summary"]["notes"][0]
