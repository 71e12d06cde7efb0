#include "wormhole.h"

#include "ns3/double.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/log.h"
#include "ns3/node-list.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("Wormhole");
NS_OBJECT_ENSURE_REGISTERED(Wormhole);

constexpr std::size_t REMEMBERED_PACKETS = 1000;

TypeId
Wormhole::GetTypeId()
{
    static TypeId tid = TypeId("ns3::Wormhole")
                            .SetParent<Object>()
                            .SetGroupName("Netduel")
                            .AddConstructor<Wormhole>()
                            .AddAttribute("Strength",
                                          "The share of the broadcasts that it tunnels.",
                                          DoubleValue(1),
                                          MakeDoubleAccessor(&Wormhole::m_strength),
                                          MakeDoubleChecker<double>(0, 1))
                            .AddAttribute("Delay",
                                          "The time that a packet takes through the tunnel.",
                                          TimeValue(MicroSeconds(100)),
                                          MakeTimeAccessor(&Wormhole::m_delay),
                                          MakeTimeChecker(Time()))
                            .AddTraceSource("Tunnel",
                                            "A broadcast enters the tunnel.",
                                            MakeTraceSourceAccessor(&Wormhole::m_tunnelTrace),
                                            "ns3::Wormhole::TunnelCallback");
    return tid;
}

void
Wormhole::Join(Ptr<Node> first, Ptr<Node> second)
{
    for (const auto& [near, far] : {std::pair(first, second), std::pair(second, first)})
    {
        const auto ip = near->GetObject<Ipv4>();
        NS_ABORT_MSG_UNLESS(ip, "Install the internet stack before a wormhole");
        ip->TraceConnectWithoutContext(
            "Rx",
            Callback<void, Ptr<const Packet>, Ptr<Ipv4>, uint32_t>(
                [self = Ptr(this), farEnd = far->GetId()](auto packet, auto, uint32_t interface) {
                    if (interface == 1)
                    {
                        self->Hear(packet, farEnd);
                    }
                }));
    }
}

int64_t
Wormhole::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

void
Wormhole::Hear(Ptr<const Packet> packet, uint32_t farEnd)
{
    const auto ip = NodeList::GetNode(farEnd)->GetObject<Ipv4>();
    Ipv4Header header;
    packet->PeekHeader(header);
    const auto to = header.GetDestination();
    if ((!to.IsBroadcast() && to != ip->GetAddress(1, 0).GetBroadcast()) ||
        std::ranges::count(m_recent, packet->GetUid()) || m_random->GetValue() >= m_strength)
    {
        return;
    }
    m_recent.push_back(packet->GetUid());
    if (m_recent.size() > REMEMBERED_PACKETS)
    {
        m_recent.pop_front();
    }
    NS_LOG_INFO("Tunnels a broadcast of " << header.GetSource() << " to node " << farEnd);
    m_tunnelTrace(header.GetSource());
    const auto copy = packet->Copy();
    copy->RemoveAllPacketTags(); // ns-3's notes on its first reception
    Simulator::ScheduleWithContext(farEnd, m_delay, [copy, device = ip->GetNetDevice(1)] {
        device->Send(copy, device->GetBroadcast(), Ipv4L3Protocol::PROT_NUMBER);
    });
}

} // namespace ns3
