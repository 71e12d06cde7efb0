"""One 802.15.4 link hops between channels to dodge a jammer. A step is one slot.

netduel runs this script once for each episode, in a new process with its own seed.
"""

import numpy as np
from ns import ns

from netduel.ns3_scenarios.bindings import Episode, callback

PAYLOAD_BYTES = 20

episode = Episode(fixed=["ns3::Jammer::*"])  # --set may not change these attributes
params = episode.params
episode.add_observation("seen", (1, params.channels + 1), np.float32)
episode.add_action("channel", (1,), np.int64)
# For an agent that plays the jammer's two units.
episode.add_observation("heard", (params.channels,), np.float32)
episode.add_observation("hits", (2,), np.float64)
episode.add_action("targets", (2,), np.int64)
episode.add_series("delivered")
episode.open()


def add_node(x, y):
    place = ns.CreateObject[ns.ConstantPositionMobilityModel]()
    place.SetPosition(ns.Vector(x, y, 0))
    node = ns.CreateObject[ns.Node]()
    node.AggregateObject(place)
    return node


def add_radio(node):
    """A radio that has one try for each frame."""
    radio = ns.CreateObject[ns.lrwpan.LrWpanNetDevice]()
    radio.SetChannel(plan.GetMedium(0))
    node.AddDevice(radio)
    radio.Initialize()
    radio.AssignStreams(episode.RADIOS + 10 * node.GetId())
    radio.GetMac().SetShortAddress(ns.Mac16Address(node.GetId() + 1))
    radio.GetMac().SetMacMaxFrameRetries(0)
    radio.GetMac().SetMcpsDataIndicationCallback(ns.lrwpan.McpsDataIndicationCallback())
    radio.GetCsmaCa().SetMacMaxCSMABackoffs(0)
    return radio


def run_for(duration):
    ns.Simulator.Stop(duration)
    ns.Simulator.Run()


def confirm(result):
    global acknowledged
    acknowledged = result.m_status == ns.lrwpan.MacStatus.SUCCESS


slot_time, settling, rest = ns.MilliSeconds(10), ns.MicroSeconds(250), ns.MicroSeconds(9750)
loss = ns.CreateObject[ns.LogDistancePropagationLossModel]()
plan = ns.CreateObject[ns.ChannelPlan](params.channels, loss)
sender, receiver = add_radio(add_node(0, 0)), add_radio(add_node(20, 0))

helper = ns.JammerHelper()
helper.SetAttribute("Slot", ns.TimeValue(slot_time))
helper.SetAttribute("Width", ns.StringValue("2"))
helper.SetAttribute(
    "Pattern", ns.StringValue("told" if params.jammer == "agent" else params.jammer)
)
helper.SetAttribute("TxPower", ns.DoubleValue(params.jammer_power_dbm))
jammer = helper.Install(add_node(20, 15), plan)
jammer.AssignStreams(episode.ATTACKER)

sender.GetMac().SetMcpsDataConfirmCallback(callback(confirm, "lrwpan::McpsDataConfirmParams"))
request = ns.lrwpan.McpsDataRequestParams()
request.m_dstPanId = receiver.GetMac().GetPanId()
request.m_dstAddr = receiver.GetMac().GetShortAddress()
request.m_txOptions = ns.lrwpan.TX_OPTION_ACK

# Under --pcap: the frames, each packet's fate, and what `netduel replay` draws.
recording = episode.recording()
recording.SetRole(2, recording.ATTACKER, "jammer")
if pcap := recording.CreatePcap(ns.PcapHelper.DLT_IEEE802_15_4):
    write = callback(lambda frame: pcap.Write(ns.Simulator.Now(), frame), "Ptr<const Packet>")
    sender.GetPhy().TraceConnectWithoutContext("PhyTxBegin", write)
    receiver.GetPhy().TraceConnectWithoutContext("PhyTxBegin", write)
    jam = callback(lambda on: recording.Jam(2, on, slot_time), "uint32_t")
    jammer.TraceConnectWithoutContext("Burst", jam)

# What `netduel dataset` writes for a detector, with a row for every 20 slots.
recording.AddFeature("lost", recording.SUM, recording.NODE, "Frames that got no ACK.")

for slot in range(episode.length):
    episode.exchange(slot)  # simulated time stands still while the agent decides
    channel = int(episode.action["channel"][0])
    plan.Tune(sender.GetPhy(), channel)
    plan.Tune(receiver.GetPhy(), channel)
    jammer.Choose()
    targets = episode.action["targets"].tolist()
    if params.jammer == "agent":
        jammer.Select(targets)
    jammer.Radiate()
    run_for(settling)

    acknowledged = False
    recording.Send(slot, 0, 1, PAYLOAD_BYTES, "data", channel)
    sender.GetMac().McpsDataRequest(request, ns.Create[ns.Packet](PAYLOAD_BYTES))
    run_for(rest)
    recording.End(slot, "delivered" if acknowledged else "lost")
    recording.Observe(0, "lost", float(not acknowledged))
    recording.Label(0, params.jammer)
    if slot % 20 == 19:
        recording.EndWindow()

    seen = episode.observation["seen"][0]
    seen[:] = 0
    seen[channel], seen[-1] = 1, acknowledged
    episode.series["delivered"] = acknowledged
    if params.jammer == "agent":
        heard = episode.observation["heard"]
        heard[:] = [jammer.GetSensor().IsBusy(other) for other in range(params.channels)]
        episode.observation["hits"][:] = heard[targets]

episode.finish(episode.length)
