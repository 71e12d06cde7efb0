import re

import pytest

from netduel import UserError, read_trace


def summary_of(path):
    return read_trace(path).attrs["summary"]


@pytest.mark.parametrize(
    "options", ["loss=0.2 ping=1", "ip=6 loss=0.2", "link=adhoc routing=aodv loss=0.1 ping=1"]
)
def test_totals_are_what_the_sockets_saw(simulate, options):
    folder, truth = simulate(options)
    found = summary_of(folder / "flowmon.xml")
    assert (found["flows"], found["tx_packets"]) == (1, truth["sent"])
    assert found["rx_packets"] == truth["received"]
    assert found["missing_packets"] == truth["sent"] - truth["received"]
    assert found["delivery_ratio"] == truth["received"] / truth["sent"]
    assert found["mean_delay_s"] == pytest.approx(truth["delay_s"] / truth["received"], rel=1e-5)
    assert list(found["overhead"]) == (["aodv"] if "aodv" in options else [])


def test_a_flow_has_its_addresses_and_measures(simulate):
    (flow,) = read_trace(simulate("ip=6 ping=1")[0] / "flowmon.xml").itertuples()
    assert (flow.source, flow.destination_port, flow.protocol) == (
        "2001:1::200:ff:fe00:1",
        10,
        "udp",
    )
    one_way_s = 2 * (0.002 + 250 * 8 / 10e6)
    assert (flow.mean_hops, flow.mean_jitter_s) == (2, 0)
    assert [flow.min_delay_s, flow.max_delay_s] == pytest.approx([one_way_s] * 2)
    assert flow.throughput_bps == pytest.approx(20 * 248 * 8 / (19 * 0.05 + one_way_s), rel=1e-4)


def test_fragments_hide_the_hops(simulate):
    assert read_trace(simulate("size=4000 loss=0.1")[0] / "flowmon.xml").mean_hops.isna().all()


def test_totals_are_weighted_by_packets(simulate):
    flows = read_trace(simulate("tcp=1 loss=0.2 size=1000")[0] / "flowmon.xml")
    found = flows.attrs["summary"]
    delay = (flows.mean_delay_s * flows.rx_packets).sum() / flows.rx_packets.sum()
    assert found["mean_delay_s"] == pytest.approx(delay)
    assert found["mean_delay_s"] != pytest.approx(flows.mean_delay_s.mean(), rel=1e-3)
    assert found["delivery_ratio"] == flows.rx_packets.sum() / flows.tx_packets.sum()


def test_a_flow_that_delivered_nothing_has_no_delay(simulate):
    flows = read_trace(simulate("loss=1")[0] / "flowmon.xml")
    assert flows.filter(regex="delay|jitter|rx_s|hops").isna().all(axis=None)
    found = flows.attrs["summary"]
    assert (found["delivery_ratio"], found["mean_delay_s"]) == (0, None)
    # The run ended before FlowMonitor gave the packets up.
    assert (found["missing_packets"], found["lost_packets"]) == (20, 0)


def test_no_flows(simulate):
    flows = read_trace(simulate("link=lr-wpan size=40")[0] / "flowmon.xml")
    assert flows.empty and "mean_delay_s" in flows
    found = flows.attrs["summary"]
    assert (found["flows"], found["tx_packets"], found["delivery_ratio"]) == (0, 0, None)


def test_drops_histograms_and_probes(simulate):
    folder, truth = simulate("link=csma count=10 interval=0.0001")
    path = folder / "flowmon.xml"
    # ARP keeps three packets while it waits, and reports the others to no one.
    assert truth["received"] == 3
    bins = read_trace(path, "histograms")
    assert bins.groupby("quantity")["count"].sum()[["delay_s", "size_bytes"]].tolist() == [3, 3]
    assert read_trace(path, "probes").packets.tolist() == [10, 3, 3]

    folder, truth = simulate("count=300 interval=0.00001 ns3::FqCoDelQueueDisc::MaxSize=20p")
    (drop,) = read_trace(folder / "flowmon.xml", "drops").itertuples()
    lost = truth["sent"] - truth["received"]
    assert (drop.reason, drop.packets, drop.bytes) == ("queue_disc", lost, 228 * lost)


def test_the_form_of_older_versions(simulate, tmp_path):
    path = (
        simulate("count=300 interval=0.00001 ns3::FqCoDelQueueDisc::MaxSize=20p")[0] / "flowmon.xml"
    )
    text = re.sub(r'"\+([\d.e+]+)ns"', lambda m: f'"+{float(m[1]):.1f}ns"', path.read_text())
    text = re.sub(r' m..Delay="[^"]*"|<Dscp [^>]*>|</?Ipv6FlowClassifier>', "", text)
    (tmp_path / "old.xml").write_text(text)
    old, new = read_trace(tmp_path / "old.xml"), read_trace(path)
    assert old.min_delay_s.isna().all()
    same = new.columns.drop(["min_delay_s", "max_delay_s"])
    assert old[same].equals(new[same])
    assert list(old.attrs["summary"]["drops"]) == ["code_4"]  # its meaning changed with the version


@pytest.mark.parametrize(("port", "name"), [(698, "olsr"), (269, "dsdv"), (4444, "x2")])
def test_overhead_has_its_port_at_both_ends(simulate, tmp_path, port, name):
    text = (simulate("ip=6 ping=1")[0] / "flowmon.xml").read_text()
    (tmp_path / "own.xml").write_text(re.sub(r'Port="\d+"', f'Port="{port}"', text))
    found = summary_of(tmp_path / "own.xml")
    assert (found["flows"], found["overhead"][name]["tx_packets"]) == (0, 20)
    (tmp_path / "user.xml").write_text(text.replace('Port="10"', f'Port="{port}"'))
    found = summary_of(tmp_path / "user.xml")
    assert (found["tx_packets"], found["overhead"]) == (20, {})


def test_flows_that_share_an_id_are_pointed_out(simulate):
    flows = read_trace(simulate("ip=both")[0] / "flowmon.xml")
    assert flows[["source", "rx_packets", "mean_delay_s"]].isna().all(axis=None)
    assert flows.attrs["summary"]["delivery_ratio"] is None
    assert "an IPv4 and an IPv6 flow" in " ".join(flows.attrs["summary"]["notes"])


def test_a_time_without_its_unit_is_not_guessed(simulate, tmp_path):
    text = (simulate("loss=1")[0] / "flowmon.xml").read_text()
    (tmp_path / "a.xml").write_text(text.replace('delaySum="+0ns"', 'delaySum="12"'))
    with pytest.raises(UserError, match="delaySum='12', which is not a time"):
        read_trace(tmp_path / "a.xml")
