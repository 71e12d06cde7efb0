#include "ns3_scenarios/routing/features.h"

#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"

#include "ns3/ipv4-l3-protocol.h"
#include "ns3/llc-snap-header.h"
#include "ns3/wifi-net-device.h"

namespace routing
{

using namespace ns3;
using enum netduel::FeatureLog::Observer;
using enum netduel::FeatureLog::Summary;

namespace
{

/// In the order of ControlMessage::Kind: the start of its features' names, and what it is.
const std::pair<std::string, std::string> KINDS[]{
    {"requests", "Route requests of AODV or DSR"},
    {"replies", "Route replies of AODV or DSR"},
    {"errors", "Route errors of AODV or DSR"},
    {"hellos", "Hellos of AODV or OLSR, or geographic beacons,"},
    {"updates", "Topology messages of OLSR, or updates of DSDV,"}};

double
OrMissing(std::optional<uint32_t> value)
{
    return value ? double(*value) : NAN;
}

} // namespace

Features::Features(const Settings& settings,
                   const Swarm& swarm,
                   Traffic& traffic,
                   netduel::Recording& recording)
    : m_settings(settings),
      m_swarm(swarm),
      m_recording(recording)
{
    Declare();
    traffic.sending.ConnectWithoutContext(Callback<void, PacketPtr, uint32_t, uint32_t>(
        [this](PacketPtr packet, uint32_t from, uint32_t to) {
            m_data[packet->GetUid()] = {from, to};
        }));
    for (uint32_t node = 0; node < settings.nodes; ++node)
    {
        m_nodes[swarm.interfaces.GetAddress(node)] = node;
        Listen(node);
    }
    for (const uint32_t node : swarm.attackers.abnormal)
    {
        WatchAttacker(node);
    }
    for (const auto& tunnel : swarm.attackers.wormholes)
    {
        Connect<Ipv4Address>(tunnel.model, "Tunnel", [=, this](auto) {
            Label(tunnel.first);
            Label(tunnel.second);
        });
    }
    Simulator::Schedule(settings.warmUp, &Features::BeginWindow, this);
}

void
Features::Declare()
{
    auto& r = m_recording;
    for (const auto& [name, what] : KINDS)
    {
        r.AddFeature(name + "_sent", SUM, NEIGHBOURS, what + " that the node sent or passed on.");
        r.AddFeature(name + "_received", SUM, NODE, what + " that the node received.");
    }
    r.AddFeature("requests_started", SUM, NEIGHBOURS, "Requests sent in the node's own name.");
    r.AddFeature("data_sent", SUM, NEIGHBOURS, "Data packets that the node sent as their source.");
    r.AddFeature("data_received", SUM, NODE, "Data packets that ended at the node.");
    r.AddFeature("data_to_forward", SUM, NEIGHBOURS, "Data packets that the node got to relay.");
    r.AddFeature("data_forwarded", SUM, NEIGHBOURS, "Data packets that the node sent for others.");
    r.AddFeature("data_kept", SUM, NEIGHBOURS, "data_to_forward less data_forwarded.");
    r.AddFeature("data_overheard", SUM, NODE, "Decoded data frames that were for another node.");
    r.AddFeature("retries", SUM, NEIGHBOURS, "Frames sent again. No other count includes them.");
    r.AddFeature("neighbours", SUM, NODE, "Nodes of which the node decoded a frame.");
    r.AddFeature("sequence_jump_sent",
                 MAX,
                 NEIGHBOURS,
                 "The most by which a sequence number in the node's replies or updates exceeded "
                 "the highest one that a receiver had heard for that destination.");
    r.AddFeature("sequence_jump_received",
                 MAX,
                 NODE,
                 "The largest such jump in the replies and updates that the node received.");
    r.AddFeature("reply_hops", MEAN, NEIGHBOURS, "The mean hop count in the node's AODV replies.");
    r.AddFeature("entries_claimed",
                 MAX,
                 NEIGHBOURS,
                 "The most addresses in one of the node's OLSR hellos or DSDV updates.");
    r.AddFeature("position_jump_m",
                 MAX,
                 NEIGHBOURS,
                 "The longest way between the positions in two successive beacons of the node.");
    r.AddFeature("is_attacker", MAX, NOBODY, "1 for an attacker, also while it does not attack.");
}

void
Features::Listen(uint32_t node)
{
    const auto phy = DynamicCast<WifiNetDevice>(m_swarm.devices.Get(node))->GetPhy();
    Connect<PacketPtr, double>(phy, "PhyTxBegin", [=, this](auto frame, auto) {
        OnFrameSent(node, frame);
    });
    Connect<PacketPtr, uint16_t, WifiTxVector, MpduInfo, SignalNoiseDbm, uint16_t>(
        phy,
        "MonitorSnifferRx",
        [=, this](auto frame, auto...) { OnFrameHeard(node, frame); });
    Connect<PacketPtr, Ptr<Ipv4>, uint32_t>(m_swarm.nodes.Get(node)->GetObject<Ipv4L3Protocol>(),
                                            "Rx",
                                            [=, this](auto packet, auto, uint32_t interface) {
                                                if (interface != 0) // which is the loopback
                                                {
                                                    OnPacketReceived(node, packet);
                                                }
                                            });
}

void
Features::WatchAttacker(uint32_t node)
{
    const auto relay = m_swarm.attackers.relays[node];
    const bool hasAttack = bool(DynamicCast<GreyHole>(relay));
    // Otherwise its attack is switched off, and it drops only as any graded node does.
    if (hasAttack || m_swarm.attackers.attacks[node].empty())
    {
        Connect<PacketPtr>(relay, "Drop", [=, this](auto) { Label(node); });
        Connect<PacketPtr, Time>(relay, "Hold", [=, this](auto, auto) { Label(node); });
    }
    if (hasAttack)
    {
        Connect<>(relay, "Forge", [=, this] { Label(node); });
    }
}

void
Features::Label(uint32_t node)
{
    const auto& attack = m_swarm.attackers.attacks[node];
    if (m_swarm.absences.IsPresent(node))
    {
        m_recording.Label(node, attack.empty() ? "abnormal" : attack);
    }
}

void
Features::LabelIfLying(uint32_t node)
{
    const auto geo = m_swarm.nodes.Get(node)->GetObject<GeoRoutingProtocol>();
    if (geo && geo->GetBeaconing()->GetPositionError().GetLength() > 0)
    {
        Label(node);
    }
}

void
Features::OnFrameSent(uint32_t node, PacketPtr frame)
{
    const auto packet = frame->Copy();
    WifiMacHeader mac;
    packet->RemoveHeader(mac);
    if (!mac.IsData())
    {
        return;
    }
    if (mac.IsRetry())
    {
        m_recording.Observe(node, "retries");
        return;
    }
    if (const auto data = m_data.find(frame->GetUid()); data != m_data.end())
    {
        const bool isOwn = data->second.source == node;
        m_recording.Observe(node, isOwn ? "data_sent" : "data_forwarded");
        m_recording.Observe(node, "data_kept", isOwn ? 0 : -1);
        return;
    }
    LlcSnapHeader llc;
    packet->RemoveHeader(llc);
    if (Ipv4Header ip; llc.GetType() == Ipv4L3Protocol::PROT_NUMBER && packet->RemoveHeader(ip))
    {
        for (const auto& message : ReadControlMessages(packet, ip))
        {
            OnMessageSent(node, message);
            // A wormhole's end repeats the beacons of others.
            if (message.position && ip.GetSource() == m_swarm.interfaces.GetAddress(node))
            {
                const auto before = std::exchange(m_memories[node].beaconed, message.position);
                const double jump = before ? CalculateDistance(*before, *message.position) : NAN;
                m_recording.Observe(node, "position_jump_m", jump);
                LabelIfLying(node);
            }
        }
    }
}

void
Features::OnMessageSent(uint32_t node, const ControlMessage& message)
{
    const bool isOwn = message.origin == m_swarm.interfaces.GetAddress(node);
    m_recording.Observe(node, KINDS[message.kind].first + "_sent");
    m_recording.Observe(node, "requests_started", isOwn);
    m_recording.Observe(node, "reply_hops", OrMissing(message.hops));
    m_recording.Observe(node, "entries_claimed", OrMissing(message.entries));
}

void
Features::OnFrameHeard(uint32_t node, PacketPtr frame)
{
    WifiMacHeader mac;
    frame->PeekHeader(mac);
    if (!mac.IsData())
    {
        return;
    }
    if (m_memories[node].neighbours.insert(mac.GetAddr2()).second)
    {
        m_recording.Observe(node, "neighbours");
    }
    if (!mac.IsRetry() && m_data.contains(frame->GetUid()) &&
        mac.GetAddr1() != m_swarm.devices.Get(node)->GetAddress())
    {
        m_recording.Observe(node, "data_overheard");
    }
}

void
Features::OnPacketReceived(uint32_t node, PacketPtr packet)
{
    if (const auto data = m_data.find(packet->GetUid()); data != m_data.end())
    {
        const bool ends = data->second.destination == node;
        m_recording.Observe(node, ends ? "data_received" : "data_to_forward");
        m_recording.Observe(node, "data_kept", !ends);
        return;
    }
    const auto payload = packet->Copy();
    Ipv4Header ip;
    payload->RemoveHeader(ip);
    for (const auto& message : ReadControlMessages(payload, ip))
    {
        m_recording.Observe(node, KINDS[message.kind].first + "_received");
        for (const auto& [destination, number] : message.sequenceNumbers)
        {
            uint32_t& highest = m_memories[node].sequenceNumbers[destination];
            const double jump = std::max(number, highest) - highest;
            highest += jump;
            if (message.kind == ControlMessage::REPLY || message.kind == ControlMessage::UPDATE)
            {
                m_recording.Observe(node, "sequence_jump_received", jump);
                m_recording.Observe(m_nodes.at(ip.GetSource()), "sequence_jump_sent", jump);
            }
        }
    }
}

void
Features::BeginWindow()
{
    m_recording.BeginWindow();
    m_windowStart = Simulator::Now();
    std::ranges::for_each(m_memories, [](Memory& memory) { memory.neighbours.clear(); });
    if (m_windowStart + Seconds(WINDOW_SECONDS) < m_settings.end)
    {
        Simulator::Schedule(Seconds(WINDOW_SECONDS), [this] {
            EndWindow();
            BeginWindow();
        });
    }
}

void
Features::EndWindow()
{
    for (uint32_t node = 0; node < m_settings.nodes; ++node)
    {
        if (m_swarm.absences.GetSecondsPresent(node, m_windowStart, Simulator::Now()) > 0)
        {
            m_recording.Observe(node, "is_attacker", m_swarm.attackers.IsAbnormal(node));
        }
        if (m_settings.idealBeacons)
        {
            LabelIfLying(node);
        }
    }
    m_recording.EndWindow();
}

void
Features::Finish()
{
    if (Simulator::Now() == m_windowStart + Seconds(WINDOW_SECONDS))
    {
        EndWindow();
    }
}

} // namespace routing
