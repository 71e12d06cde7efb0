"""Each kind of network in each format, against what the program's sockets and devices saw."""

import pytest

from netduel import read_trace

FORMATS = {
    "flowmon": "flowmon.xml",
    "ip trace": "ip.tr",
    "ip pcaps": "ip*.pcap",
    "device trace": "all.tr",
    "device pcaps": "device*.pcap",
}
FRAGMENTS = "ns3::WifiRemoteStationManager::FragmentationThreshold=400"
# What each of the formats must tell: W is every figure from IP to IP, and D those from the first
# device. In lower case, the delay is missing. R is only the arrivals, T only the packets sent, and
# - is nothing. A space stands for a format that such a network does not have.
NETWORKS = {
    "one wire": ("hops=1 loss=0.2", "WWWWD"),
    "two wires": ("loss=0.2", "WWWDD"),
    "queue disc holds": ("hops=1 count=300 interval=0.00001", "WWWDD"),
    "queue disc drops": ("count=300 interval=0.00001 ns3::FqCoDelQueueDisc::MaxSize=20p", "WWWDD"),
    "ipv6": ("ip=6 loss=0.2 numbered=1", "WWWDD"),
    "identical ipv6 packets": ("ip=6 loss=0.2", "Wwwdd"),
    "ip fragments": ("size=4000 loss=0.1", "WWWDD"),
    "ipv6 fragments": ("size=4000 loss=0.1 ip=6", "WWWDD"),
    "csma": ("link=csma loss=0.2", "WWWDD"),
    "arp drops": ("link=csma count=10 interval=0.0001", "WWWDD"),
    "csma without arp": ("link=csma arp=0 loss=0.2", "WWWDT"),
    "ipv6 on csma": ("link=csma ip=6 numbered=1 loss=0.2", "WWWDD"),
    "access point": ("link=ap loss=0.2", "WWWDD"),
    "access point without arp": ("link=ap loss=0.2 arp=0", "WWWDD"),
    "ipv6 on wi-fi": ("link=ap loss=0.2 ip=6 arp=0", "WWWDD"),
    "aodv": ("link=adhoc routing=aodv hops=3 loss=0.3 count=200", "WWWDD"),
    "olsr": ("link=adhoc routing=olsr radiotap=1", "WWWDD"),
    "dsdv": ("link=adhoc routing=dsdv", "WWWDD"),
    "dsr": ("link=adhoc routing=dsr", " ----"),
    "mac fragments": (f"link=ap size=1400 loss=0.3 {FRAGMENTS}", "WWWDD"),
    "lost mac fragments": (f"link=ap size=1400 loss=0.45 arp=0 {FRAGMENTS}", "WWWDD"),
    "a-mpdu": ("link=ht interval=0.0001 count=100 arp=0", "WWWDD"),
    "a-mpdu with losses": ("link=ht interval=0.0001 count=100 loss=0.3 arp=0", "WWWTD"),
    "a-msdu": (
        "link=ht interval=0.0001 radiotap=1 arp=0 ns3::WifiMac::BE_MaxAmsduSize=1000",
        "WWWDD",
    ),
    "wi-fi 7": ("link=eht loss=0.1", "WWWDD"),
    "wi-fi 7 on two links": ("link=two-links loss=0.1 interval=0.001 arp=0", "WWW-D"),
    "802.11s": ("link=mesh loss=0.1", "WWWDD"),
    "flame": ("link=flame", "WWWDD"),
    "802.15.4": ("link=lr-wpan size=40", "   W-"),
    "6lowpan": ("link=sixlowpan ip=6 size=40 numbered=1", "WWW--"),
    "lte downlink": ("link=lte start=0.5 interval=0.00005 count=300 size=1000", "WWWTT"),
    "lte uplink": ("link=lte-uplink start=0.5 interval=0.00005 count=300 size=1000", "WWWRR"),
    "a start at 1,000 s": ("start=1000 hops=1 interval=0.0001 count=5", "WwWwD"),
    "the same with 12 digits": ("start=1000 hops=1 digits=12", "WWWWD"),
}
COUNTS = {"flows", "tx_packets", "rx_packets"}
TOLD = {
    "w": COUNTS | {"missing_packets", "delivery_ratio"},
    "d": COUNTS | {"device_delivery_ratio"},
    "R": {"flows", "rx_packets"},
    "T": {"flows", "tx_packets"},
    "-": set(),
}
TOLD |= {"W": TOLD["w"] | {"mean_delay_s"}, "D": TOLD["d"] | {"device_mean_delay_s"}}


def true_figures(truth, options, format):
    received = truth["received"]
    since = "since_queued_s" if format == "device trace" else "since_transmitted_s"
    if "link=ht" in options or "two-links" in options:
        since = "until_decoded_s"
    return {
        "flows": 1,
        "tx_packets": truth["transmitted" if format.startswith("device") else "sent"],
        "rx_packets": received,
        "missing_packets": truth["sent"] - received,
        "delivery_ratio": received / truth["sent"],
        "mean_delay_s": truth["delay_s"] / received,
        "device_delivery_ratio": received / (truth["transmitted"] or 1),
        "device_mean_delay_s": truth[since] / received,
    }


@pytest.mark.parametrize(
    ("network", "format", "level"),
    [
        (network, format, level)
        for network, (_, levels) in NETWORKS.items()
        for format, level in zip(FORMATS, levels, strict=True)
        if level != " "
    ],
)
def test_a_figure_is_true_or_missing(simulate, network, format, level):
    options = NETWORKS[network][0]
    folder, truth = simulate(options)
    name = FORMATS[format]
    found = read_trace(sorted(folder.glob(name)) if "*" in name else folder / name).attrs["summary"]
    expected = true_figures(truth, options, format)
    told = {name for name in expected if found.get(name) is not None}
    assert told >= TOLD[level]
    for name in told:
        error = found.get("delay_error_s") or 1e-5 * expected[name]
        assert found[name] == pytest.approx(expected[name], abs=error if "delay" in name else 0), (
            name
        )
    assert found["notes"] or level == "W"


@pytest.mark.parametrize("network", ["two wires", "csma", "access point", "aodv", "802.11s"])
@pytest.mark.parametrize("pattern", ["device*.pcap", "ip*.pcap"])
def test_without_one_nodes_captures_no_count_is_wrong(simulate, network, pattern):
    options = NETWORKS[network][0]
    folder, truth = simulate(options)
    expected = true_figures(truth, options, pattern)
    paths = sorted(folder.glob(pattern))
    for node in range(4 if "hops=3" in options else 3):
        some = [path for path in paths if path.name.split("-")[1].lstrip("n") != str(node)]
        found = read_trace(some).attrs["summary"]
        for name in expected.keys() - {"flows"}:
            if found[name] is not None:
                assert found[name] == pytest.approx(expected[name], abs=1e-6), (node, name)


def test_a_lossy_chain_of_three_hops_from_its_pcaps_alone(simulate, cli):
    folder, truth = simulate(NETWORKS["aodv"][0])
    assert truth["received"] < truth["transmitted"] < truth["sent"]
    paths = sorted(folder.glob("device*.pcap"))
    flows = read_trace(paths)
    (flow,) = flows.query("traffic == 'application'").itertuples()
    assert (flow.rx_packets, flow.receiver) == (truth["received"], 3)
    delay_s = truth["since_transmitted_s"] / truth["received"]
    assert flow.device_mean_delay_s == pytest.approx(delay_s, rel=1e-3)
    devices = read_trace(paths, "devices")
    assert devices.mac_address.tolist() == [f"00:00:00:00:00:0{n}" for n in (1, 2, 3, 4)]
