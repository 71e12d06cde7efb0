#include "ns3_scenarios/models/topology-deception/deception-port.h"

#include "ns3/abort.h"
#include "ns3/icmpv4.h"
#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-route.h"

namespace ns3
{

DeceptionPort::DeceptionPort(Ptr<Node> node,
                             uint16_t port,
                             std::function<void(const Datagram&)> receive)
    : m_udp(node->GetObject<UdpL4Protocol>()),
      m_routing(node->GetObject<Ipv4>()->GetRoutingProtocol()),
      m_port(port),
      m_endPoint(m_udp->Allocate(nullptr, port))
{
    NS_ABORT_MSG_UNLESS(m_endPoint, "UDP port " << port << " is in use");
    m_endPoint->SetRxCallback(
        [receive](Ptr<Packet> packet, Ipv4Header ip, uint16_t sourcePort, Ptr<Ipv4Interface>) {
            Datagram datagram{{}, ip.GetSource(), sourcePort, ip.GetDestination()};
            packet->PeekHeader(datagram.message);
            receive(datagram);
        });
}

void
DeceptionPort::Send(const DeceptionHeader& message,
                    Ipv4Address to,
                    uint16_t port,
                    uint8_t ttl) const
{
    Transmit({message, Ipv4Address::GetAny(), m_port, to}, port, ttl);
}

void
DeceptionPort::Reply(const Datagram& asked, const DeceptionHeader& message) const
{
    Transmit({message, asked.destination, m_port, asked.source}, asked.sourcePort, 0);
}

void
DeceptionPort::OnTimeExceeded(std::function<void(Ipv4Address)> listener) const
{
    m_endPoint->SetIcmpCallback(
        [listener](Ipv4Address router, uint8_t, uint8_t type, uint8_t, uint32_t) {
            if (type == Icmpv4Header::ICMPV4_TIME_EXCEEDED)
            {
                listener(router);
            }
        });
}

void
DeceptionPort::Transmit(const Datagram& datagram, uint16_t port, uint8_t ttl) const
{
    auto packet = Create<Packet>();
    packet->AddHeader(datagram.message);
    if (ttl)
    {
        SocketIpTtlTag tag;
        tag.SetTtl(ttl);
        packet->AddPacketTag(tag);
    }
    Ipv4Header ip;
    ip.SetDestination(datagram.destination);
    Socket::SocketErrno error;
    const auto route = m_routing->RouteOutput(packet, ip, nullptr, error);
    NS_ABORT_MSG_UNLESS(route, "No route to " << datagram.destination);
    const auto source = datagram.source.IsAny() ? route->GetSource() : datagram.source;
    m_udp->Send(packet, source, datagram.destination, datagram.sourcePort, port, route);
}

} // namespace ns3
