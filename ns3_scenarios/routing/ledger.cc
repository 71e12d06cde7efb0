#include "ns3_scenarios/routing/ledger.h"

#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"
#include "ns3_scenarios/models/misbehaving-relay/misbehaving-relay.h"

#include "ns3/ipv4-l3-protocol.h"
#include "ns3/llc-snap-header.h"
#include "ns3/queue-disc.h"
#include "ns3/traffic-control-layer.h"
#include "ns3/wifi-mpdu.h"
#include "ns3/wifi-net-device.h"

namespace routing
{

using namespace ns3;

Ledger::Ledger(const Settings& settings,
               const Swarm& swarm,
               Traffic& traffic,
               netduel::Recording& recording,
               Report report)
    : m_settings(settings),
      m_swarm(swarm),
      m_absences(swarm.absences),
      m_isDsr(settings.protocol == "dsr"),
      m_recording(recording),
      m_report(std::move(report))
{
    traffic.sending.ConnectWithoutContext(Callback<void, PacketPtr, uint32_t, uint32_t>(
        [this, &swarm](PacketPtr packet, uint32_t from, uint32_t to) {
            auto& index = m_data[packet->GetUid()];
            if (Simulator::Now() >= m_settings.warmUp)
            {
                index = m_entries.size();
                m_entries.push_back(
                    {*index, Simulator::Now(), from, to, swarm.GetBestChance(from, to), from});
                ++m_underWay;
                m_recording.Send(*index, from, to, packet->GetSize());
                if (m_isDsr)
                {
                    m_entries.back().path = {from};
                    m_entries.back().awaitsRoute = true;
                    const Time past = Seconds(DEADLINE_SECONDS) + NanoSeconds(1);
                    Simulator::Schedule(past, &Ledger::ReachDeadline, this, *index);
                }
            }
        }));
    traffic.refused.ConnectWithoutContext(Callback<void, PacketPtr>([this](PacketPtr packet) {
        if (const auto entry = Find(packet))
        {
            Book(*entry, "no_route");
        }
    }));
    traffic.received.ConnectWithoutContext(Callback<void, PacketPtr>([this](PacketPtr packet) {
        if (const auto index = m_data.at(packet->GetUid()))
        {
            Arrive(m_entries[*index]);
        }
    }));
    m_absences.changed.ConnectWithoutContext(
        Callback<void, uint32_t, bool>([this](uint32_t node, bool isPresent) {
            if (!isPresent) // A frame that is on the air may still arrive.
            {
                Simulator::Schedule(MilliSeconds(20), &Ledger::LoseAllAt, this, node);
            }
        }));
    for (uint32_t id = 0; id < settings.nodes; ++id)
    {
        m_nodes[swarm.devices.Get(id)->GetAddress()] = id;
        ListenAboveMac(id);
        ListenToMac(id);
    }
}

void
Ledger::ListenAboveMac(uint32_t id)
{
    const auto node = m_swarm.nodes.Get(id);
    const auto device = m_swarm.devices.Get(id);
    const auto ip = node->GetObject<Ipv4L3Protocol>();
    const auto geo = node->GetObject<GeoRoutingProtocol>();
    const bool isGeographic = bool(geo);

    const auto relay = m_swarm.attackers.relays[id];
    relay->SetFilter([this](PacketPtr packet) { return m_data.contains(packet->GetUid()); });
    Connect<PacketPtr>(relay, "Drop", [=, this](auto packet) { Lose(packet, id, "misbehaviour"); });

    if (geo)
    {
        using Reason = GeoRoutingProtocol::DropReason;
        Connect<PacketPtr, Reason>(geo, "Drop", [=, this](auto packet, Reason reason) {
            NS_ABORT_MSG_IF(reason == Reason::TOO_LARGE, "The payload does not fit in a frame");
            Lose(packet, id, reason == Reason::HOP_LIMIT ? "hop_limit" : "dead_end");
        });
    }

    Connect<PacketPtr, Ptr<Ipv4>, uint32_t>(ip, "Rx", [=, this](auto packet, auto, auto interface) {
        const auto entry = Find(packet);
        if (!entry || std::ranges::count(entry->path, id))
        {
            return;
        }
        if (m_isDsr)
        {
            entry->path.push_back(id);
            entry->lastDrop = {};
        }
        entry->holder = id;
        m_recording.Hop(entry->number, id);
        entry->awaitsRoute = m_isDsr || (!isGeographic && interface == 0);
        entry->hops += interface != 0;
        // ns-3's protocols swallow a packet that comes back to its source, and tell nobody.
        if (!isGeographic && interface != 0 && id == entry->source)
        {
            Book(*entry, "loop");
        }
    });
    Connect<const Ipv4Header&, PacketPtr, uint32_t>(ip,
                                                    "UnicastForward",
                                                    [this](const auto&, auto packet, auto) {
                                                        if (const auto entry = Find(packet))
                                                        {
                                                            entry->awaitsRoute = false;
                                                        }
                                                    });
    Connect<const Ipv4Header&, PacketPtr, Ipv4L3Protocol::DropReason, Ptr<Ipv4>, uint32_t>(
        ip,
        "Drop",
        [=, this](const auto&, auto packet, auto reason, auto, auto) {
            const bool expired = reason == Ipv4L3Protocol::DROP_TTL_EXPIRED;
            Lose(packet, id, expired ? "hop_limit" : "no_route");
        });

    Connect<Ptr<const QueueDiscItem>>(
        node->GetObject<TrafficControlLayer>()->GetRootQueueDiscOnDevice(device),
        "Drop",
        [=, this](auto item) { Lose(item->GetPacket(), id, "queue"); });
}

void
Ledger::ListenToMac(uint32_t id)
{
    const auto device = DynamicCast<WifiNetDevice>(m_swarm.devices.Get(id));
    const bool isGeographic = bool(device->GetNode()->GetObject<GeoRoutingProtocol>());
    Connect<PacketPtr>(device->GetMac(), "MacTx", [=, this](auto packet) {
        if (const auto entry = m_isDsr ? Find(packet) : nullptr; entry && entry->holder == id)
        {
            entry->awaitsRoute = false;
        }
        const Time now = Simulator::Now();
        if (!m_data.contains(packet->GetUid()) && now >= m_settings.warmUp &&
            now < m_settings.end && m_absences.IsPresent(id))
        {
            ++controlPackets;
            controlBytes += packet->GetSize() - LLC_SNAP_HEADER_LENGTH;
        }
    });
    Connect<WifiMacDropReason, Ptr<const WifiMpdu>>(
        device->GetMac(),
        "DroppedMpdu",
        [=, this](auto reason, auto mpdu) {
            if (reason != WIFI_MAC_DROP_REACHED_RETRY_LIMIT)
            {
                Lose(mpdu->GetPacket(), id, "queue");
                return;
            }
            if (const auto entry = Find(mpdu->GetPacket()))
            {
                ++linkFailures;
                const uint32_t next = m_nodes.at(mpdu->GetHeader().GetAddr1());
                entry->isMisled |=
                    m_swarm.attackers.IsTunnelled(m_swarm.interfaces.GetAddress(next)) &&
                    !m_swarm.AreInReach(id, next);
            }
            if (!isGeographic) // Geographic routing tries another neighbour.
            {
                Lose(mpdu->GetPacket(), id, "link");
            }
        });
}

Ledger::Entry*
Ledger::Find(PacketPtr packet)
{
    const auto found = m_data.find(packet->GetUid());
    if (found == m_data.end() || !found->second)
    {
        return nullptr;
    }
    auto& entry = m_entries[*found->second];
    return entry.fate.empty() ? &entry : nullptr;
}

void
Ledger::Lose(PacketPtr packet, uint32_t node, Fate cause)
{
    // A sender that missed the acknowledgements drops its copy of a packet that has moved on.
    if (const auto entry = Find(packet); entry && entry->holder == node)
    {
        const bool isGone =
            !m_absences.IsPresent(node) || !m_absences.IsPresent(entry->destination);
        entry->lastDrop = isGone                                       ? "departed"
                          : entry->isMisled && cause != "misbehaviour" ? "wormhole"
                                                                       : cause;
        if (!m_isDsr)
        {
            Book(*entry, entry->lastDrop);
        }
    }
}

void
Ledger::Arrive(Entry& entry)
{
    if (std::exchange(entry.hasArrived, true))
    {
        return;
    }
    ++arrivals;
    const Time delay = Simulator::Now() - entry.sent;
    const auto [last, isFirst] = m_lastDelays.try_emplace({entry.source, entry.destination}, delay);
    jitterSum += Abs(delay - std::exchange(last->second, delay));
    jitterCount += !isFirst;
    if (entry.fate.empty())
    {
        entry.delay = delay;
        Book(entry, delay <= Seconds(DEADLINE_SECONDS) ? "delivered" : "late");
    }
}

void
Ledger::ReachDeadline(std::size_t index)
{
    // DSR buffers, retransmits and discards in silence, so only the last trace tells.
    if (auto& entry = m_entries[index]; entry.fate.empty())
    {
        Book(entry,
             !entry.lastDrop.empty() ? entry.lastDrop
             : entry.awaitsRoute     ? "no_route"
                                     : "late");
    }
}

void
Ledger::LoseAllAt(uint32_t node)
{
    for (auto& entry : m_entries)
    {
        if (entry.fate.empty() && entry.holder == node)
        {
            Book(entry, "departed");
        }
    }
}

void
Ledger::Book(Entry& entry, Fate fate)
{
    entry.fate = fate;
    --m_underWay;
    m_recording.End(entry.number, fate);
    m_report(entry);
}

void
Ledger::GiveUpWaiting()
{
    for (auto& entry : m_entries)
    {
        if (entry.fate.empty() && entry.awaitsRoute)
        {
            Book(entry, "no_route");
        }
    }
}

std::size_t
Ledger::GetSent() const
{
    return m_entries.size();
}

std::size_t
Ledger::GetUnderWay() const
{
    return m_underWay;
}

} // namespace routing
