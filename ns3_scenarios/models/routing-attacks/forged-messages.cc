#include "forged-messages.h"

#include "ns3/aodv-packet.h"
#include "ns3/dsdv-packet.h"
#include "ns3/dsr-routing.h"
#include "ns3/ipv4-route.h"
#include "ns3/olsr-header.h"
#include "ns3/udp-l4-protocol.h"

namespace ns3
{

namespace
{

constexpr uint8_t FLOOD_TTL = 35; // AODV's NetDiameter
constexpr uint8_t OLSR_SYMMETRIC_NEIGHBOUR = 0b0110;
/// Keeps a datagram within one frame.
constexpr std::size_t MOST_ENTRIES = 150;

Ptr<Packet>
MakeDsrPacket(const dsr::DsrOptionHeader& option, uint32_t node)
{
    dsr::DsrRoutingHeader header;
    header.SetNextHeader(UdpL4Protocol::PROT_NUMBER);
    header.SetMessageType(DSR_CONTROL);
    header.SetSourceId(node);
    header.SetDestId(UINT8_MAX);
    header.SetPayloadLength(option.GetLength() + 2);
    header.AddDsrOption(option);
    const auto packet = Create<Packet>();
    packet->AddHeader(header);
    return packet;
}

void
SetTtl(Ptr<Packet> packet, uint8_t ttl)
{
    SocketIpTtlTag tag;
    tag.SetTtl(ttl);
    packet->AddPacketTag(tag);
}

} // namespace

Forger::Forger(Ptr<Node> node)
    : m_node(node),
      m_ip(node->GetObject<Ipv4>())
{
}

Ipv4Address
Forger::GetAddress() const
{
    return m_ip->GetAddress(1, 0).GetLocal();
}

Ptr<Ipv4Route>
Forger::MakeRoute(Ipv4Address neighbour) const
{
    const auto route = Create<Ipv4Route>();
    route->SetSource(GetAddress());
    route->SetDestination(neighbour);
    route->SetGateway(neighbour);
    route->SetOutputDevice(m_ip->GetNetDevice(1));
    return route;
}

void
Forger::SendUdp(Ptr<Packet> packet, Ipv4Address to, uint16_t port, uint8_t ttl) const
{
    SetTtl(packet, ttl);
    m_node->GetObject<UdpL4Protocol>()->Send(packet, GetAddress(), to, port, port, MakeRoute(to));
}

void
Forger::SendRequest(uint32_t id) const
{
    const auto everybody = m_ip->GetAddress(1, 0).GetBroadcast();
    const Ipv4Address absent(everybody.Get() - 1);
    if (const auto dsr = m_node->GetObject<dsr::DsrRouting>())
    {
        dsr::DsrOptionRreqHeader rreq;
        rreq.AddNodeAddress(GetAddress());
        rreq.SetTarget(absent);
        rreq.SetId(id);
        const auto packet = MakeDsrPacket(rreq, m_node->GetId());
        SetTtl(packet, FLOOD_TTL);
        dsr->SendRequest(packet, GetAddress());
        return;
    }
    aodv::RreqHeader rreq(0, 0, 0, id, absent, 0, GetAddress(), 0);
    rreq.SetUnknownSeqno(true);
    const auto packet = Create<Packet>();
    packet->AddHeader(rreq);
    packet->AddHeader(aodv::TypeHeader(aodv::AODVTYPE_RREQ));
    SendUdp(packet, everybody, AODV_PORT, FLOOD_TTL);
}

void
Forger::SendReply(const RouteRequest& request, uint32_t sequenceLead) const
{
    if (const auto dsr = m_node->GetObject<dsr::DsrRouting>())
    {
        auto route = request.route;
        route.insert(route.end(), {GetAddress(), request.target});
        dsr::DsrOptionRrepHeader rrep;
        rrep.SetNodesAddress(route);
        // Relays assert that a reply names its target's node, so a flood for nobody gets none.
        if (const uint16_t target = dsr->GetIDfromIP(request.target); target <= UINT8_MAX)
        {
            const auto back = request.previousHop;
            dsr->SendReply(MakeDsrPacket(rrep, target), GetAddress(), back, MakeRoute(back));
        }
        return;
    }
    const uint32_t fresher = request.sequenceNumber + sequenceLead;
    const auto packet = Create<Packet>();
    packet->AddHeader(aodv::RrepHeader(0, 1, request.target, fresher, request.origin, Seconds(10)));
    packet->AddHeader(aodv::TypeHeader(aodv::AODVTYPE_RREP));
    // Relays pass a reply on only while its TTL lasts.
    SendUdp(packet, request.previousHop, AODV_PORT, request.hops + 1);
}

void
Forger::SendOlsrHello(const std::map<Ipv4Address, uint32_t>& neighbours, uint16_t number) const
{
    olsr::MessageHeader message;
    message.SetVTime(Seconds(6));
    message.SetOriginatorAddress(GetAddress());
    message.SetTimeToLive(1);
    message.SetHopCount(0);
    message.SetMessageSequenceNumber(0x8000 + number); // far from the protocol's own numbers
    auto& hello = message.GetHello();
    hello.SetHTime(Seconds(2));
    hello.willingness = olsr::Willingness::ALWAYS;
    auto& links = hello.linkMessages.emplace_back();
    links.linkCode = OLSR_SYMMETRIC_NEIGHBOUR;
    for (const auto& [address, unused] : neighbours)
    {
        links.neighborInterfaceAddresses.push_back(address);
    }
    olsr::PacketHeader header;
    header.SetPacketLength(header.GetSerializedSize() + message.GetSerializedSize());
    header.SetPacketSequenceNumber(number);
    const auto packet = Create<Packet>();
    packet->AddHeader(message);
    packet->AddHeader(header);
    SendUdp(packet, m_ip->GetAddress(1, 0).GetBroadcast(), OLSR_PORT, 1);
}

void
Forger::SendDsdvUpdate(const std::map<Ipv4Address, uint32_t>& neighbours) const
{
    for (auto entry = neighbours.begin(); entry != neighbours.end();)
    {
        const auto packet = Create<Packet>();
        for (std::size_t i = 0; i < MOST_ENTRIES && entry != neighbours.end(); ++i, ++entry)
        {
            // An entry's hop count is that from its receiver.
            packet->AddHeader(dsdv::DsdvHeader(entry->first, 2, entry->second));
        }
        SendUdp(packet, m_ip->GetAddress(1, 0).GetBroadcast(), DSDV_PORT, 1);
    }
}

} // namespace ns3
