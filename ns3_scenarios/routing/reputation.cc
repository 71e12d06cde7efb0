#include "ns3_scenarios/routing/reputation.h"

#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"

#include "ns3/ipv4-l3-protocol.h"

namespace routing
{

using namespace ns3;

void
Reputation::Install(const Settings& settings, const Swarm& swarm, Traffic& traffic)
{
    const Time hopTime = swarm.GetAirtime(settings.payload) + MilliSeconds(1);
    authority->SetAttribute("ExpectedHopTime", TimeValue(hopTime));
    authority->Install(swarm.nodes);
    traffic.sending.ConnectWithoutContext(Callback<void, PacketPtr, uint32_t, uint32_t>(
        [this](PacketPtr packet, auto, uint32_t to) { authority->Watch(packet->GetUid(), to); }));
    for (auto node = swarm.nodes.Begin(); node != swarm.nodes.End(); ++node)
    {
        if (const auto geo = (*node)->GetObject<GeoRoutingProtocol>())
        {
            Connect<PacketPtr, GeoRoutingProtocol::DropReason>(
                geo,
                "Drop",
                [this](auto packet, auto) { authority->NotifyDeclaredDrop(packet->GetUid()); });
        }
        // The other protocols' dead ends.
        Connect<const Ipv4Header&, PacketPtr, Ipv4L3Protocol::DropReason, Ptr<Ipv4>, uint32_t>(
            (*node)->GetObject<Ipv4L3Protocol>(),
            "Drop",
            [this](const auto&, auto packet, auto, auto, auto) {
                authority->NotifyDeclaredDrop(packet->GetUid());
            });
    }
    if (settings.hasWatchdogs)
    {
        InstallWatchdogs(swarm, traffic, hopTime);
    }
}

void
Reputation::InstallWatchdogs(const Swarm& swarm, Traffic& traffic, Time hopTime)
{
    traffic.sending.ConnectWithoutContext(Callback<void, PacketPtr, uint32_t, uint32_t>(
        [this](PacketPtr packet, auto, uint32_t to) { m_destinations[packet->GetUid()] = to; }));
    const auto reader = [this](PacketPtr packet) -> std::optional<Mac48Address> {
        const auto found = m_destinations.find(packet->GetUid());
        return found == m_destinations.end() ? std::nullopt
                                             : std::optional(m_addresses[found->second]);
    };
    for (auto device = swarm.devices.Begin(); device != swarm.devices.End(); ++device)
    {
        m_addresses.push_back(Mac48Address::ConvertFrom((*device)->GetAddress()));
        m_watchdogs.push_back(
            CreateObjectWithAttributes<RelayWatchdog>("ExpectedHopTime", TimeValue(hopTime)));
        m_watchdogs.back()->Install(DynamicCast<WifiNetDevice>(*device), reader);
    }
}

double
Reputation::GetTrust(uint32_t observer, uint32_t node) const
{
    return m_watchdogs.empty() ? authority->GetTrust(node) : GetRating(observer, node).trust;
}

const RelayWatchdog::Rating&
Reputation::GetRating(uint32_t observer, uint32_t node) const
{
    return m_watchdogs[observer]->GetRating(m_addresses[node]);
}

Reputation::Standing
Reputation::GetStanding(uint32_t node) const
{
    if (m_watchdogs.empty())
    {
        return {authority->GetTrust(node), authority->GetEvidence(node)};
    }
    double sum = 0;
    uint32_t evidence = 0;
    for (uint32_t observer = 0; observer < m_watchdogs.size(); ++observer)
    {
        const auto& rating = GetRating(observer, node);
        sum += rating.trust * rating.scores.GetN();
        evidence += rating.scores.GetN();
    }
    return {evidence ? sum / evidence : 1, evidence};
}

} // namespace routing
