"""A sender and its receiver, which hop together. The sender has one try in each slot."""

from ns import ns

from netduel.ns3_scenarios.bindings import Episode, callback

PAN_ID = 1
PAYLOAD_BYTES = 20


class User:
    def __init__(self, sender, receiver, plan, slot_time):
        self.plan, self.number = plan, sender.GetId() // 2
        self.radios = [add_radio(node, plan) for node in (sender, receiver)]
        self.phys = [radio.GetPhy() for radio in self.radios]
        self.mac = self.radios[0].GetMac()
        self.mac.SetMcpsDataConfirmCallback(callback(self.confirm, "lrwpan::McpsDataConfirmParams"))
        self.request = ns.lrwpan.McpsDataRequestParams()
        self.request.m_dstPanId = PAN_ID
        self.request.m_dstAddr = self.radios[1].GetMac().GetShortAddress()
        self.request.m_txOptions = ns.lrwpan.TX_OPTION_ACK

        # It measures after the frames, so it hears only the jammer.
        self.sensor = ns.CreateObject[ns.EnergySensor]()
        self.sensor.SetAttribute("Slot", ns.TimeValue(slot_time))
        self.sensor.SetAttribute("Window", ns.StringValue("SecondHalf"))
        self.sensor.SetAttribute("Threshold", ns.DoubleValue(-90))
        self.sensor.AssignStreams(Episode.DEFENDER + sender.GetId())
        self.sensor.Start(plan, sender.GetObject[ns.MobilityModel]())
        self.action, self.acknowledged, self.deaf = 0, False, False

    def hop(self, action):
        """Begins a slot in silence (0), or on the channel `action - 1`."""
        self.action, self.acknowledged = action, False
        for phy in self.phys if action else ():
            self.plan.Tune(phy, action - 1)
        if self.deaf:
            self.sensor.SetDeaf(False)

    def send(self):
        self.deaf = True  # hearing the frames would only cost time
        self.sensor.SetDeaf(True)
        if self.action:
            # An ACK names no sender, so the users' sequence numbers must differ.
            self.mac.m_macDsn = ns.SequenceNumber8(self.number)
            self.mac.McpsDataRequest(self.request, ns.Create[ns.Packet](PAYLOAD_BYTES))

    def confirm(self, result):
        self.acknowledged = result.m_status == ns.lrwpan.MacStatus.SUCCESS

    def observe(self, channels):
        action = [self.action == choice for choice in range(channels + 1)]
        free = [not self.sensor.IsBusy(channel) for channel in range(channels)]
        return [*action, *free, self.acknowledged]


def add_radio(node, plan):
    radio = ns.CreateObject[ns.lrwpan.LrWpanNetDevice]()
    phy = ns.CreateObject[ns.CapturingLrWpanPhy]()  # the strongest of simultaneous frames wins
    phy.SetTieStream(Episode.RADIOS + 1000 + node.GetId())
    radio.SetPhy(phy)
    radio.SetChannel(plan.GetMedium(0))
    node.AddDevice(radio)
    radio.Initialize()
    radio.GetPhy().AssignStreams(Episode.RADIOS + node.GetId())
    mac = radio.GetMac()
    mac.SetPanId(PAN_ID)
    mac.SetShortAddress(ns.Mac16Address(node.GetId() + 1))
    mac.SetMacMaxFrameRetries(0)
    mac.SetMcpsDataIndicationCallback(ns.lrwpan.McpsDataIndicationCallback())
    radio.GetCsmaCa().SetMacMinBE(0)
    radio.GetCsmaCa().SetMacMaxCSMABackoffs(0)
    # Mode 2 senses only 802.15.4 frames, so a send goes ahead under jamming.
    attributes = ns.Create[ns.lrwpan.PhyPibAttributes]()
    attributes.phyCCAMode = 2
    radio.GetPhy().PlmeSetAttributeRequest(ns.lrwpan.phyCCAMode, attributes)
    return radio
