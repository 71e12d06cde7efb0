#include "ns3_scenarios/models/misbehaving-relay/misbehaving-relay.h"

#include "ns3/double.h"
#include "ns3/dsr-routing.h"
#include "ns3/ipv4-route.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

#include <cmath>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("MisbehavingRelay");
NS_OBJECT_ENSURE_REGISTERED(MisbehavingRelay);

constexpr uint8_t DSR_DATA = 2;

TypeId
MisbehavingRelay::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::MisbehavingRelay")
            .SetParent<Ipv4RoutingProtocol>()
            .SetGroupName("Netduel")
            .AddConstructor<MisbehavingRelay>()
            .AddAttribute("Quality",
                          "From 0, which drops everything, to 1, which is honest.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&MisbehavingRelay::m_quality),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("DelayScale",
                          "The hold of a relay that forwards one packet in e.",
                          TimeValue(MilliSeconds(50)),
                          MakeTimeAccessor(&MisbehavingRelay::m_delayScale),
                          MakeTimeChecker(Seconds(0)))
            .AddTraceSource("Relay",
                            "The relay gets a packet that it should pass on.",
                            MakeTraceSourceAccessor(&MisbehavingRelay::m_relayTrace),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("Drop",
                            "The relay discards a packet.",
                            MakeTraceSourceAccessor(&MisbehavingRelay::m_dropTrace),
                            "ns3::Packet::TracedCallback")
            .AddTraceSource("Hold",
                            "The relay keeps a packet back for some time.",
                            MakeTraceSourceAccessor(&MisbehavingRelay::m_holdTrace),
                            "ns3::MisbehavingRelay::HoldCallback");
    return tid;
}

void
MisbehavingRelay::Wrap(Ptr<Ipv4> ipv4)
{
    NS_ABORT_MSG_UNLESS(ipv4 && ipv4->GetRoutingProtocol(),
                        "Install the internet stack before a misbehaving relay");
    m_inner = ipv4->GetRoutingProtocol();
    ipv4->SetRoutingProtocol(this);
}

void
MisbehavingRelay::Attach(Ptr<Node> node)
{
    Wrap(node->GetObject<Ipv4>());
    if (FindInNode<dsr::DsrRouting>()) // It starts again whenever its node gains a part, and
                                       // aborts.
    {
        Simulator::ScheduleWithContext(node->GetId(), Time(), &Object::Initialize, Ptr(this));
    }
    else
    {
        node->AggregateObject(this);
    }
}

void
MisbehavingRelay::SetFilter(Filter filter)
{
    m_filter = filter;
}

void
MisbehavingRelay::SetConduct(Conduct conduct)
{
    m_conduct = conduct;
}

double
MisbehavingRelay::GetForwardingProbability() const
{
    return std::sqrt(m_quality);
}

int64_t
MisbehavingRelay::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

Time
MisbehavingRelay::GetHold() const
{
    return m_delayScale * -std::log(GetForwardingProbability());
}

bool
MisbehavingRelay::Intercept(Ptr<const Packet>, const Ipv4Header&)
{
    return false;
}

std::optional<Time>
MisbehavingRelay::DrawConduct()
{
    if (m_random->GetValue() >= GetForwardingProbability())
    {
        return {};
    }
    return GetHold();
}

bool
MisbehavingRelay::IsForAnother(Ptr<const Packet> packet,
                               const Ipv4Header& header,
                               uint32_t interface) const
{
    // DSR addresses each hop to the relay, and names the destination in its own header.
    if (header.GetProtocol() == dsr::DsrRouting::PROT_NUMBER)
    {
        dsr::DsrRoutingHeader dsr;
        packet->PeekHeader(dsr);
        return dsr.GetMessageType() == DSR_DATA && dsr.GetDestId() != FindInNode<Node>()->GetId();
    }
    return !m_ipv4->IsDestinationAddress(header.GetDestination(), interface);
}

bool
MisbehavingRelay::RouteInput(Ptr<const Packet> packet,
                             const Ipv4Header& header,
                             Ptr<const NetDevice> idev,
                             const UnicastForwardCallback& forward,
                             const MulticastForwardCallback& multicast,
                             const LocalDeliverCallback& deliver,
                             const ErrorCallback& fail)
{
    const int32_t interface = m_ipv4->GetInterfaceForDevice(idev);
    // Interface 0 is the loopback, through which some protocols pass the node's own packets.
    if (interface == 0)
    {
        // ns-3's DSDV takes a packet from its queue even if it has lost the next hop. IP would
        // abort on the empty route.
        const auto forwardOrFail = [=](Ptr<Ipv4Route> route, auto own, const auto& ip) {
            route->GetOutputDevice() ? forward(route, own, ip)
                                     : fail(own, ip, Socket::ERROR_NOROUTETOHOST);
        };
        return m_inner->RouteInput(packet, header, idev, forwardOrFail, multicast, deliver, fail);
    }
    if (Intercept(packet, header))
    {
        return true;
    }
    std::optional<Time> hold = Time();
    if ((m_filter.IsNull() || m_filter(packet)) && IsForAnother(packet, header, interface))
    {
        m_relayTrace(packet);
        hold = m_conduct.IsNull() ? DrawConduct() : m_conduct(packet, header);
    }
    if (!hold)
    {
        NS_LOG_INFO("Drops packet " << packet->GetUid());
        m_dropTrace(packet);
        return true;
    }
    if (hold->IsZero())
    {
        return m_inner->RouteInput(packet, header, idev, forward, multicast, deliver, fail);
    }
    NS_LOG_INFO("Holds packet " << packet->GetUid() << " for " << hold->As(Time::MS));
    m_holdTrace(packet, *hold);
    Simulator::Schedule(*hold, [=, this] {
        if (!m_inner->RouteInput(packet, header, idev, forward, multicast, deliver, fail))
        {
            fail(packet, header, Socket::ERROR_NOROUTETOHOST);
        }
    });
    return true;
}

Ptr<Ipv4Route>
MisbehavingRelay::RouteOutput(Ptr<Packet> packet,
                              const Ipv4Header& header,
                              Ptr<NetDevice> oif,
                              Socket::SocketErrno& error)
{
    return m_inner->RouteOutput(packet, header, oif, error);
}

void
MisbehavingRelay::NotifyInterfaceUp(uint32_t interface)
{
    m_inner->NotifyInterfaceUp(interface);
}

void
MisbehavingRelay::NotifyInterfaceDown(uint32_t interface)
{
    m_inner->NotifyInterfaceDown(interface);
}

void
MisbehavingRelay::NotifyAddAddress(uint32_t interface, Ipv4InterfaceAddress address)
{
    m_inner->NotifyAddAddress(interface, address);
}

void
MisbehavingRelay::NotifyRemoveAddress(uint32_t interface, Ipv4InterfaceAddress address)
{
    m_inner->NotifyRemoveAddress(interface, address);
}

void
MisbehavingRelay::SetIpv4(Ptr<Ipv4> ipv4)
{
    m_ipv4 = ipv4; // The wrapped protocol has it already.
}

void
MisbehavingRelay::PrintRoutingTable(Ptr<OutputStreamWrapper> stream, Time::Unit unit) const
{
    m_inner->PrintRoutingTable(stream, unit);
}

void
MisbehavingRelay::DoDispose()
{
    m_ipv4 = nullptr;
    m_inner = nullptr;
    m_filter.Nullify();
    m_conduct.Nullify();
}

} // namespace ns3
