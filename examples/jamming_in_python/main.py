"""The jamming scenario once more, on ns-3's Python bindings. A step is one slot.

It gives each part of the world the random streams that the C++ program gives it, so the same seed
and agent meet the same fate in every slot.
"""

import numpy as np
from ns import ns
from user import User

from netduel.ns3_scenarios.bindings import Episode, schedule

PAIR_LOSS_DB, CROSS_LOSS_DB = 70, 60

episode = Episode(fixed=["ns3::Jammer::*", "ns3::EnergySensor::*", "ns3::*LossModel::*"])
params = episode.params
episode.add_observation("seen", (params.users, 2 * params.channels + 2), np.float32)
episode.add_action("choice", (params.users,), np.int64)
episode.add_series("success")
episode.open()

# Each sender, then its receiver; the jammer last. The losses are fixed, wherever they stand.
nodes = [ns.CreateObject[ns.Node]() for _ in range(2 * params.users + 1)]
places = [ns.CreateObject[ns.ConstantPositionMobilityModel]() for _ in nodes]
for index, (node, place) in enumerate(zip(nodes, places, strict=True)):
    place.SetPosition(ns.Vector(10 * (index // 2), 20 * (index % 2), 0))
    node.AggregateObject(place)

loss = ns.CreateObject[ns.MatrixPropagationLossModel]()
loss.SetDefaultLoss(CROSS_LOSS_DB)
for first in range(0, 2 * params.users, 2):
    loss.SetLoss(places[first], places[first + 1], PAIR_LOSS_DB)
if params.fading_m is not None:
    fading = ns.CreateObject[ns.NakagamiPropagationLossModel]()
    for name in ("m0", "m1", "m2"):
        fading.SetAttribute(name, ns.DoubleValue(params.fading_m))
    loss.SetNext(fading)
loss.AssignStreams(episode.CHANNEL)

slot_time, settling = ns.MilliSeconds(10), ns.MicroSeconds(249)
plan = ns.CreateObject[ns.ChannelPlan](params.channels, loss)
users = [User(nodes[2 * i], nodes[2 * i + 1], plan, slot_time) for i in range(params.users)]

helper = ns.JammerHelper()
helper.SetAttribute("Slot", ns.TimeValue(slot_time))
helper.SetAttribute("TxPower", ns.DoubleValue(params.jammer_power_dbm))
helper.SetAttribute("Width", ns.UintegerValue(params.jammed))
helper.SetAttribute("Pattern", ns.StringValue(params.jammer))
jammer = helper.Install(nodes[-1], plan)
jammer.AssignStreams(episode.ATTACKER)


def run_for(duration):
    ns.Simulator.Stop(duration)
    ns.Simulator.Run()


run_for(ns.MicroSeconds(1))  # slots begin just after the sensors report
for slot in range(episode.length):
    jammer.Choose()
    episode.exchange(slot)
    for user, action in zip(users, episode.action["choice"].tolist(), strict=True):
        user.hop(action)
        schedule(settling, user.send)
    jammer.Radiate()
    run_for(slot_time)
    episode.observation["seen"] = [user.observe(params.channels) for user in users]
    episode.series["success"] = sum(user.acknowledged for user in users) / params.users
episode.finish(episode.length)
