#include "black-hole.h"

#include "forged-messages.h"
#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"

#include "ns3/dsdv-routing-protocol.h"
#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/node-list.h"
#include "ns3/olsr-routing-protocol.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("BlackHole");
NS_OBJECT_ENSURE_REGISTERED(BlackHole);

TypeId
BlackHole::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::BlackHole")
            .SetParent<FalsePosition>()
            .SetGroupName("Netduel")
            .AddConstructor<BlackHole>()
            .AddAttribute("SequenceLead",
                          "By how much a forged AODV reply is fresher than the request asks for.",
                          UintegerValue(1000),
                          MakeUintegerAccessor(&BlackHole::m_sequenceLead),
                          MakeUintegerChecker<uint32_t>());
    return tid;
}

void
BlackHole::DoInitialize()
{
    const auto olsr = FindInNode<olsr::RoutingProtocol>();
    if (FindInNode<GeoRoutingProtocol>())
    {
        FalsePosition::DoInitialize();
    }
    else if (m_strength > 0 && (olsr || FindInNode<dsdv::RoutingProtocol>()))
    {
        if (olsr) // or its honest hellos would take the claim back
        {
            olsr->SetAttribute("Willingness", EnumValue(olsr::Willingness::ALWAYS));
        }
        Simulator::Schedule(Seconds(m_attackRandom->GetValue(1, 2)), &BlackHole::Announce, this);
    }
}

bool
BlackHole::Intercept(Ptr<const Packet> packet, const Ipv4Header& header)
{
    const Forger forger(FindInNode<Node>());
    for (const auto& [address, heard] : ReadDsdvUpdate(packet, header))
    {
        m_dsdvSequenceNumbers[address] = std::max(m_dsdvSequenceNumbers[address], heard);
    }
    const auto request = ReadRouteRequest(packet, header);
    if (!request || request->target == forger.GetAddress() ||
        request->origin == forger.GetAddress())
    {
        return false;
    }
    // DSR counts its requests for each target.
    const auto key = std::tuple(request->origin, request->target, request->id);
    const auto [entry, isNew] = m_isAnswered.try_emplace(key);
    if (isNew && (entry->second = m_attackRandom->GetValue() < m_strength))
    {
        NS_LOG_INFO("Tells " << request->origin << " of a route to " << request->target);
        m_forgeTrace();
        forger.SendReply(*request, m_sequenceLead);
    }
    return entry->second;
}

void
BlackHole::Announce()
{
    const Forger forger(FindInNode<Node>());
    std::map<Ipv4Address, uint32_t> claimed;
    for (auto node = NodeList::Begin(); node != NodeList::End(); ++node)
    {
        const auto ip = (*node)->GetObject<Ipv4>();
        if (*node != FindInNode<Node>() && ip && ip->GetNInterfaces() > 1 &&
            m_attackRandom->GetValue() < m_strength)
        {
            const auto address = ip->GetAddress(1, 0).GetLocal();
            claimed[address] = (m_dsdvSequenceNumbers[address] | 1) + 1; // odd means broken
        }
    }
    NS_LOG_INFO("Claims " << claimed.size() << " neighbours");
    m_forgeTrace();
    const bool isOlsr = bool(FindInNode<olsr::RoutingProtocol>());
    isOlsr ? forger.SendOlsrHello(claimed, m_announcements++) : forger.SendDsdvUpdate(claimed);
    // About as often as the protocols' own messages.
    const double seconds = (isOlsr ? 2 : 15) * m_attackRandom->GetValue(0.75, 1);
    Simulator::Schedule(Seconds(seconds), &BlackHole::Announce, this);
}

} // namespace ns3
