#include "routing-messages.h"

#include "ns3_scenarios/models/geo-routing/geo-beaconing.h"

#include "ns3/aodv-packet.h"
#include "ns3/dsdv-packet.h"
#include "ns3/dsr-options.h"
#include "ns3/dsr-routing.h"
#include "ns3/olsr-header.h"
#include "ns3/udp-header.h"
#include "ns3/udp-l4-protocol.h"

namespace ns3
{

namespace
{

constexpr uint8_t DSR_FIXED_BYTES = 8;
using Messages = std::vector<ControlMessage>;

/** What follows the UDP header, or null if the packet is not for this port. */
Ptr<Packet>
ReadUdp(Ptr<const Packet> packet, const Ipv4Header& header, uint16_t port)
{
    UdpHeader udp;
    if (header.GetProtocol() != UdpL4Protocol::PROT_NUMBER || header.GetFragmentOffset() != 0 ||
        !header.IsLastFragment() || !packet->PeekHeader(udp) || udp.GetDestinationPort() != port)
    {
        return nullptr;
    }
    const uint32_t start = udp.GetSerializedSize();
    return packet->CreateFragment(start, packet->GetSize() - start);
}

std::optional<RouteRequest>
ReadDsrRequest(Ptr<const Packet> packet)
{
    std::array<uint8_t, DSR_FIXED_BYTES + 2> start{};
    packet->CopyData(start.data(), start.size());
    dsr::DsrOptionRreqHeader rreq;
    if (start[1] != DSR_CONTROL || start[DSR_FIXED_BYTES] != rreq.GetType())
    {
        return {};
    }
    const auto option = packet->Copy();
    option->RemoveAtStart(DSR_FIXED_BYTES);
    rreq.SetNumberAddress((start.back() - 6) / 4); // from the option's length
    option->PeekHeader(rreq);
    const auto route = rreq.GetNodesAddresses();
    return RouteRequest{route.front(), rreq.GetTarget(), rreq.GetId(), route.back(), 0, 0, route};
}

Messages
ReadDsr(Ptr<const Packet> packet)
{
    if (const auto request = ReadDsrRequest(packet))
    {
        return {{.kind = ControlMessage::REQUEST, .origin = request->origin}};
    }
    std::array<uint8_t, DSR_FIXED_BYTES + 1> start{};
    packet->CopyData(start.data(), start.size());
    const bool isReply = start.back() == dsr::DsrOptionRrep::OPT_NUMBER;
    if (start[1] == DSR_CONTROL && (isReply || start.back() == dsr::DsrOptionRerr::OPT_NUMBER))
    {
        return {{isReply ? ControlMessage::REPLY : ControlMessage::ERROR}};
    }
    return {};
}

Messages
ReadAodv(Ptr<Packet> message)
{
    aodv::TypeHeader type;
    message->RemoveHeader(type);
    if (aodv::RreqHeader rreq; type.Get() == aodv::AODVTYPE_RREQ && message->PeekHeader(rreq))
    {
        return {{.kind = ControlMessage::REQUEST,
                 .origin = rreq.GetOrigin(),
                 .sequenceNumbers = {{rreq.GetOrigin(), rreq.GetOriginSeqno()},
                                     {rreq.GetDst(), rreq.GetDstSeqno()}}}};
    }
    if (aodv::RrepHeader rrep; type.Get() == aodv::AODVTYPE_RREP && message->PeekHeader(rrep))
    {
        const bool isHello = rrep.GetDst() == rrep.GetOrigin();
        return {{.kind = isHello ? ControlMessage::HELLO : ControlMessage::REPLY,
                 .sequenceNumbers = {{rrep.GetDst(), rrep.GetDstSeqno()}},
                 .hops = isHello ? std::nullopt : std::optional<uint32_t>(rrep.GetHopCount())}};
    }
    return type.Get() == aodv::AODVTYPE_RERR ? Messages{{ControlMessage::ERROR}} : Messages{};
}

Messages
ReadOlsr(Ptr<Packet> bundle)
{
    Messages found;
    olsr::PacketHeader header;
    for (uint32_t read = bundle->RemoveHeader(header); read < header.GetPacketLength();)
    {
        olsr::MessageHeader message;
        read += bundle->RemoveHeader(message);
        if (message.GetMessageType() == olsr::MessageHeader::HELLO_MESSAGE)
        {
            uint32_t entries = 0;
            for (const auto& links : message.GetHello().linkMessages)
            {
                entries += links.neighborInterfaceAddresses.size();
            }
            found.push_back({.kind = ControlMessage::HELLO, .entries = entries});
        }
        else if (message.GetMessageType() == olsr::MessageHeader::TC_MESSAGE)
        {
            found.push_back({ControlMessage::UPDATE});
        }
    }
    return found;
}

} // namespace

std::optional<RouteRequest>
ReadRouteRequest(Ptr<const Packet> packet, const Ipv4Header& header)
{
    if (header.GetProtocol() == dsr::DsrRouting::PROT_NUMBER)
    {
        return ReadDsrRequest(packet);
    }
    const auto message = ReadUdp(packet, header, AODV_PORT);
    aodv::TypeHeader type;
    if (!message || !message->RemoveHeader(type) || type.Get() != aodv::AODVTYPE_RREQ)
    {
        return {};
    }
    aodv::RreqHeader rreq;
    message->PeekHeader(rreq);
    return RouteRequest{rreq.GetOrigin(),
                        rreq.GetDst(),
                        rreq.GetId(),
                        header.GetSource(),
                        rreq.GetHopCount(),
                        rreq.GetDstSeqno(),
                        {}};
}

std::map<Ipv4Address, uint32_t>
ReadDsdvUpdate(Ptr<const Packet> packet, const Ipv4Header& header)
{
    std::map<Ipv4Address, uint32_t> heard;
    const auto update = ReadUdp(packet, header, DSDV_PORT);
    for (dsdv::DsdvHeader entry; update && update->GetSize() >= entry.GetSerializedSize();)
    {
        update->RemoveHeader(entry);
        heard[entry.GetDst()] = entry.GetDstSeqno();
    }
    return heard;
}

std::vector<ControlMessage>
ReadControlMessages(Ptr<const Packet> packet, const Ipv4Header& header)
{
    if (header.GetProtocol() == dsr::DsrRouting::PROT_NUMBER)
    {
        return ReadDsr(packet);
    }
    if (const auto message = ReadUdp(packet, header, AODV_PORT))
    {
        return ReadAodv(message);
    }
    if (const auto bundle = ReadUdp(packet, header, OLSR_PORT))
    {
        return ReadOlsr(bundle);
    }
    if (const auto message = ReadUdp(packet, header, GeoBeaconing::PORT))
    {
        GeoBeaconHeader beacon;
        message->PeekHeader(beacon);
        return {{.kind = ControlMessage::HELLO, .position = beacon.position.Get()}};
    }
    if (const auto routes = ReadDsdvUpdate(packet, header); !routes.empty())
    {
        const uint32_t entries = routes.size();
        return {{.kind = ControlMessage::UPDATE, .sequenceNumbers = routes, .entries = entries}};
    }
    return {};
}

} // namespace ns3
