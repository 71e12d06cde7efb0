#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"

#include "ns3/ipv4-route.h"
#include "ns3/log.h"
#include "ns3/node.h"
#include "ns3/output-stream-wrapper.h"
#include "ns3/pointer.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"
#include "ns3/wifi-mpdu.h"
#include "ns3/wifi-net-device.h"

#include <algorithm>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("GeoRoutingProtocol");
NS_OBJECT_ENSURE_REGISTERED(GeoRoutingProtocol);

namespace
{

constexpr uint32_t LOOPBACK = 0;
/// Far longer than a frame waits in the queues below.
constexpr double HOLD_SECONDS = 30;

} // namespace

TypeId
GeoRoutingProtocol::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::GeoRoutingProtocol")
            .SetParent<Ipv4RoutingProtocol>()
            .SetGroupName("Netduel")
            .AddConstructor<GeoRoutingProtocol>()
            .AddAttribute("Policy",
                          "What chooses the next hop.",
                          StringValue("ns3::GpsrPolicy"),
                          MakePointerAccessor(&GeoRoutingProtocol::m_policy),
                          MakePointerChecker<GeoNextHopPolicy>())
            .AddAttribute("HopLimit",
                          "The most links that a packet may cross.",
                          UintegerValue(32),
                          MakeUintegerAccessor(&GeoRoutingProtocol::m_hopLimit),
                          MakeUintegerChecker<uint16_t>(1))
            .AddTraceSource("Drop",
                            "This node gives up on a packet.",
                            MakeTraceSourceAccessor(&GeoRoutingProtocol::m_dropTrace),
                            "ns3::GeoRoutingProtocol::DropCallback")
            .AddTraceSource("LinkFailure",
                            "A neighbour did not get a packet, which will be routed again.",
                            MakeTraceSourceAccessor(&GeoRoutingProtocol::m_linkFailureTrace),
                            "ns3::GeoRoutingProtocol::LinkFailureCallback");
    return tid;
}

void
GeoRoutingProtocol::SetDirectory(Ptr<GeoDirectory> directory)
{
    m_directory = directory;
}

void
GeoRoutingProtocol::SetBeaconing(Ptr<GeoBeaconing> beaconing)
{
    m_beaconing = beaconing;
}

GeoBeaconing*
GeoRoutingProtocol::GetBeaconing() const
{
    return PeekPointer(m_beaconing);
}

uint32_t
GeoRoutingProtocol::GetNodeId() const
{
    return m_node;
}

void
GeoRoutingProtocol::SetIpv4(Ptr<Ipv4> ipv4)
{
    m_ipv4 = ipv4;
    m_ipv4->TraceConnectWithoutContext("Rx", MakeCallback(&GeoRoutingProtocol::NotifyIpRx, this));
}

void
GeoRoutingProtocol::DoInitialize()
{
    NS_ABORT_MSG_UNLESS(m_directory && m_beaconing, "Install geographic routing with its helper");
    m_node = m_ipv4->GetObject<Node>()->GetId();
    NS_ABORT_MSG_IF(m_node > UINT16_MAX, "Geographic routing needs node ids below 65536");
    Start();
}

void
GeoRoutingProtocol::DoDispose()
{
    if (m_interface != LOOPBACK)
    {
        m_directory->members.erase(m_address);
    }
    m_beaconing->Dispose();
    m_held.clear();
    m_policy = nullptr;
    m_mac = nullptr;
    m_ipv4 = nullptr;
}

void
GeoRoutingProtocol::Start()
{
    for (uint32_t i = 1; m_interface == LOOPBACK && i < m_ipv4->GetNInterfaces(); ++i)
    {
        if (!m_ipv4->IsUp(i) || m_ipv4->GetNAddresses(i) == 0)
        {
            continue;
        }
        m_interface = i;
        m_address = m_ipv4->GetAddress(i, 0).GetLocal();
        m_directory->members[m_address] = this;
        m_beaconing->Start(m_ipv4->GetNetDevice(i), m_address, m_directory);
        if (const auto wifi = DynamicCast<WifiNetDevice>(m_ipv4->GetNetDevice(i)))
        {
            m_mac = wifi->GetMac();
            m_mac->TraceConnectWithoutContext(
                "DroppedMpdu",
                MakeCallback(&GeoRoutingProtocol::NotifyDroppedMpdu, this));
        }
    }
}

void
GeoRoutingProtocol::Stop()
{
    m_directory->members.erase(m_address);
    m_beaconing->Stop();
    m_held.clear();
    m_interface = LOOPBACK;
    if (m_mac)
    {
        m_mac->TraceDisconnectWithoutContext(
            "DroppedMpdu",
            MakeCallback(&GeoRoutingProtocol::NotifyDroppedMpdu, this));
        m_mac = nullptr;
    }
}

void
GeoRoutingProtocol::NotifyInterfaceUp(uint32_t)
{
    if (IsInitialized())
    {
        Start();
    }
}

void
GeoRoutingProtocol::NotifyInterfaceDown(uint32_t interface)
{
    if (interface == m_interface && interface != LOOPBACK)
    {
        Stop();
    }
}

void
GeoRoutingProtocol::NotifyAddAddress(uint32_t interface, Ipv4InterfaceAddress)
{
    NotifyInterfaceUp(interface);
}

void
GeoRoutingProtocol::NotifyRemoveAddress(uint32_t interface, Ipv4InterfaceAddress address)
{
    if (address.GetLocal() == m_address)
    {
        NotifyInterfaceDown(interface);
        NotifyInterfaceUp(interface);
    }
}

Ptr<Ipv4Route>
GeoRoutingProtocol::MakeRoute(Ipv4Address destination, Ipv4Address gateway, uint32_t via) const
{
    auto route = Create<Ipv4Route>();
    route->SetSource(m_address);
    route->SetDestination(destination);
    route->SetGateway(gateway);
    route->SetOutputDevice(m_ipv4->GetNetDevice(via));
    return route;
}

Ptr<Ipv4Route>
GeoRoutingProtocol::RouteOutput(Ptr<Packet>,
                                const Ipv4Header& header,
                                Ptr<NetDevice>,
                                Socket::SocketErrno& error)
{
    const auto destination = header.GetDestination();
    error = Socket::ERROR_NOTERROR;
    if (m_interface != LOOPBACK)
    {
        if (destination == m_ipv4->GetAddress(m_interface, 0).GetBroadcast())
        {
            return MakeRoute(destination, Ipv4Address::GetAny(), m_interface);
        }
        if (destination.IsLocalhost() || m_directory->Find(destination))
        {
            // The transport header is still missing. The whole packet comes back to RouteInput.
            return MakeRoute(destination, Ipv4Address::GetLoopback(), LOOPBACK);
        }
    }
    error = Socket::ERROR_NOROUTETOHOST;
    return nullptr;
}

bool
GeoRoutingProtocol::RouteInput(Ptr<const Packet> packet,
                               const Ipv4Header& header,
                               Ptr<const NetDevice> idev,
                               const UnicastForwardCallback& forward,
                               const MulticastForwardCallback&,
                               const LocalDeliverCallback& deliver,
                               const ErrorCallback&)
{
    const uint32_t interface = m_ipv4->GetInterfaceForDevice(idev);
    if (interface == m_interface && interface != LOOPBACK && m_beaconing->Receive(packet, header))
    {
        return true;
    }
    const bool isForUs = m_ipv4->IsDestinationAddress(header.GetDestination(), interface);
    const bool hasGeoHeader = header.GetProtocol() == GeoHeader::PROT_NUMBER;
    if (isForUs && !hasGeoHeader)
    {
        if (!deliver.IsNull())
        {
            deliver(packet, header, interface);
        }
        return !deliver.IsNull();
    }
    const auto destination = m_directory->Find(header.GetDestination());
    if (m_interface == LOOPBACK || !destination)
    {
        return false;
    }

    Held held{packet->Copy(), header, {}, destination->m_node};
    if (hasGeoHeader)
    {
        held.payload->RemoveHeader(held.geo);
    }
    else
    {
        held.geo.id = m_packetsSent++;
        held.geo.protocol = header.GetProtocol();
        held.geo.destination = GeoPosition(destination->m_beaconing->GetPosition());
    }
    if (isForUs)
    {
        held.ip.SetProtocol(held.geo.protocol);
        held.ip.SetPayloadSize(held.payload->GetSize());
        deliver(held.payload, held.ip, interface);
    }
    else
    {
        Forward(std::move(held), false, hasGeoHeader ? forward : UnicastForwardCallback());
    }
    return true;
}

void
GeoRoutingProtocol::Forward(Held held, bool afterLinkFailure, const UnicastForwardCallback& forward)
{
    NS_LOG_INFO("Routes packet " << held.payload->GetUid() << (afterLinkFailure ? " again" : ""));
    if (m_interface == LOOPBACK)
    {
        m_dropTrace(held.payload, DEAD_END);
        return;
    }
    if (held.geo.hops >= m_hopLimit)
    {
        NS_LOG_INFO("Drops it at the hop limit");
        m_dropTrace(held.payload, HOP_LIMIT);
        return;
    }
    const Vector position = m_beaconing->GetPosition();
    const auto neighbours = m_beaconing->GetNeighbours();
    GeoHeader geo = held.geo;
    auto next = std::ranges::find(neighbours, held.destination, &GeoNeighbour::id);
    if (next == neighbours.end())
    {
        const auto choice = m_policy->Choose({.packet = held.payload->GetUid(),
                                              .node = m_node,
                                              .position = position,
                                              .velocity = m_beaconing->GetVelocity(),
                                              .neighbours = neighbours,
                                              .destination = held.destination,
                                              .header = geo,
                                              .afterLinkFailure = afterLinkFailure});
        if (!choice)
        {
            m_dropTrace(held.payload, DEAD_END);
            return;
        }
        next = neighbours.begin() + *choice;
    }
    ++geo.hops;
    geo.previousHop = m_node;
    geo.previousPosition = GeoPosition(position);
    const auto packet = held.payload->Copy();
    packet->AddHeader(geo);

    Ipv4Header ip = held.ip;
    ip.SetProtocol(GeoHeader::PROT_NUMBER);
    ip.SetPayloadSize(packet->GetSize());
    ip.SetTtl(UINT8_MAX); // HopLimit rules, and may be larger than any TTL.
    if (packet->GetSize() + ip.GetSerializedSize() > m_ipv4->GetMtu(m_interface))
    {
        m_dropTrace(held.payload, TOO_LARGE);
        return;
    }

    held.sent = Simulator::Now();
    held.nextHop = next->id;
    held.nextAddress = next->address;
    while (!m_held.empty() && m_held.front().sent < held.sent - Seconds(HOLD_SECONDS))
    {
        m_held.pop_front();
    }
    m_held.push_back(std::move(held));

    const auto route = MakeRoute(ip.GetDestination(), next->address, m_interface);
    if (forward.IsNull())
    {
        m_ipv4->SendWithHeader(packet, ip, route);
    }
    else
    {
        forward(route, packet, ip);
    }
}

void
GeoRoutingProtocol::NotifyIpRx(Ptr<const Packet> packet, Ptr<Ipv4>, uint32_t)
{
    // Not in RouteInput, which a wrapping protocol may delay or skip.
    std::array<uint8_t, 10> start{};
    packet->CopyData(start.data(), start.size());
    if (start.back() != GeoHeader::PROT_NUMBER) // The IP header's protocol field
    {
        return;
    }
    const auto copy = packet->Copy();
    Ipv4Header ip;
    GeoHeader geo;
    copy->RemoveHeader(ip);
    copy->PeekHeader(geo);
    m_lastReceived[geo.previousHop] = {packet->GetUid(), geo.hops};
}

void
GeoRoutingProtocol::NotifyDroppedMpdu(WifiMacDropReason reason, Ptr<const WifiMpdu> mpdu)
{
    // A full queue says nothing about the link, and routing again would only fill it further.
    if (reason != WIFI_MAC_DROP_REACHED_RETRY_LIMIT)
    {
        return;
    }
    const uint64_t uid = mpdu->GetPacket()->GetUid();
    const auto held = std::find_if(m_held.rbegin(), m_held.rend(), [uid](const Held& candidate) {
        return candidate.payload->GetUid() == uid;
    });
    if (held == m_held.rend())
    {
        return;
    }
    m_beaconing->Forget(held->nextHop);
    const auto neighbour = m_directory->Find(held->nextAddress);
    const std::pair<uint64_t, uint16_t> sent(uid, held->geo.hops + 1);
    if (neighbour && neighbour->m_lastReceived[m_node] == sent)
    {
        return;
    }
    NS_LOG_INFO("The link to " << held->nextHop << " failed");
    m_linkFailureTrace(held->payload, held->nextHop);
    // The MAC is still busy with the failed frame.
    Simulator::ScheduleNow(&GeoRoutingProtocol::Forward,
                           this,
                           *held,
                           true,
                           UnicastForwardCallback());
}

void
GeoRoutingProtocol::PrintRoutingTable(Ptr<OutputStreamWrapper> stream, Time::Unit unit) const
{
    auto& os = *stream->GetStream();
    os << "Node: " << m_node << ", Time: " << Simulator::Now().As(unit) << ", neighbours\n";
    for (const auto& neighbour : m_beaconing->GetNeighbours())
    {
        os << neighbour.address << '\t' << neighbour.position << '\t' << neighbour.heard.As(unit)
           << '\n';
    }
}

} // namespace ns3
