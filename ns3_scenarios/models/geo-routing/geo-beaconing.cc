#include "ns3_scenarios/models/geo-routing/geo-beaconing.h"

#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/inet-socket-address.h"
#include "ns3/log.h"
#include "ns3/node.h"
#include "ns3/simulator.h"
#include "ns3/udp-header.h"
#include "ns3/udp-l4-protocol.h"
#include "ns3/udp-socket-factory.h"

#include <algorithm>
#include <cmath>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("GeoBeaconing");
NS_OBJECT_ENSURE_REGISTERED(GeoBeaconing);

TypeId
GeoBeaconing::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::GeoBeaconing")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<GeoBeaconing>()
            .AddAttribute("Interval",
                          "The mean time between a node's beacons.",
                          TimeValue(Seconds(0.5)),
                          MakeTimeAccessor(&GeoBeaconing::m_interval),
                          MakeTimeChecker(MilliSeconds(1)))
            .AddAttribute("Jitter",
                          "The share by which each interval may be shorter or longer.",
                          DoubleValue(0.25),
                          MakeDoubleAccessor(&GeoBeaconing::m_jitter),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("Lifetime",
                          "How long a silent neighbour stays in the table.",
                          TimeValue(Seconds(1.5)),
                          MakeTimeAccessor(&GeoBeaconing::m_lifetime),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("Range",
                          "The radio's range in metres, for Ideal, Predict and the sector unit.",
                          DoubleValue(350),
                          MakeDoubleAccessor(&GeoBeaconing::m_range),
                          MakeDoubleChecker<double>(1))
            .AddAttribute("Ideal",
                          "Write each beacon into the tables in range, without a frame.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&GeoBeaconing::m_ideal),
                          MakeBooleanChecker())
            .AddAttribute("Predict",
                          "Move neighbours along their velocity, and skip those out of range.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&GeoBeaconing::m_predict),
                          MakeBooleanChecker());
    return tid;
}

int64_t
GeoBeaconing::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

void
GeoBeaconing::Start(Ptr<NetDevice> device, Ipv4Address address, Ptr<GeoDirectory> directory)
{
    const auto node = device->GetNode();
    m_node = node->GetId();
    m_address = address;
    m_directory = directory;
    m_mobility = node->GetObject<MobilityModel>();
    NS_ABORT_MSG_UNLESS(m_mobility, "Geographic routing needs a mobility model on node " << m_node);

    m_socket = Socket::CreateSocket(node, UdpSocketFactory::GetTypeId());
    m_socket->Bind(InetSocketAddress(Ipv4Address::GetAny(), PORT));
    m_socket->BindToNetDevice(device);
    m_socket->SetAllowBroadcast(true);
    // Beacons that start in step would all collide.
    m_next = Simulator::Schedule(m_interval * m_random->GetValue(), &GeoBeaconing::Send, this);
}

void
GeoBeaconing::Stop()
{
    m_next.Cancel();
    m_table = {};
    if (m_socket)
    {
        m_socket->Close();
        m_socket = nullptr;
    }
}

void
GeoBeaconing::DoDispose()
{
    m_socket = nullptr;
    m_mobility = nullptr;
    m_directory = nullptr;
}

std::vector<GeoNeighbour>
GeoBeaconing::GetNeighbours()
{
    const Time now = Simulator::Now();
    m_table.RemoveHeardBefore(now - m_lifetime);
    auto neighbours = m_table.Get();
    if (m_predict)
    {
        for (auto& neighbour : neighbours)
        {
            const double age = (now - neighbour.heard).GetSeconds();
            const Vector& v = neighbour.velocity;
            neighbour.position = neighbour.position + Vector(v.x * age, v.y * age, v.z * age);
            neighbour.heard = now;
        }
        std::erase_if(neighbours, [this, here = GetPosition()](const auto& neighbour) {
            return CalculateDistance(here, neighbour.position) > m_range;
        });
    }
    return neighbours;
}

void
GeoBeaconing::Forget(uint32_t node)
{
    NS_LOG_INFO("Forgets the neighbour " << node);
    m_table.Remove(node);
}

void
GeoBeaconing::SetPositionError(const Vector& error)
{
    m_positionError = error;
}

Vector
GeoBeaconing::GetPositionError() const
{
    return m_positionError;
}

Vector
GeoBeaconing::GetPosition() const
{
    return GeoPosition(m_mobility->GetPosition()).Get();
}

Vector
GeoBeaconing::GetVelocity() const
{
    return m_mobility->GetVelocity();
}

double
GeoBeaconing::GetSectorUnit() const
{
    return std::ceil(m_range / 255);
}

void
GeoBeaconing::Send()
{
    NS_LOG_INFO("A beacon is due");
    const Vector here = m_mobility->GetPosition();
    GeoBeaconHeader beacon;
    beacon.position = GeoPosition(here + m_positionError);
    beacon.SetVelocity(GetVelocity());
    std::ranges::transform(GeoSectorReach(here, GetNeighbours()),
                           beacon.sectors.begin(),
                           [unit = GetSectorUnit()](float reach) {
                               return std::min(std::round(reach / unit), 255.0);
                           });
    if (m_ideal)
    {
        const auto entry = Read(beacon, m_node, m_address);
        for (const auto& [address, member] : m_directory->members)
        {
            const auto other = member->GetBeaconing();
            if (other != this &&
                CalculateDistance(here, other->m_mobility->GetPosition()) <= m_range)
            {
                other->m_table.Update(entry);
            }
        }
    }
    else
    {
        auto packet = Create<Packet>();
        packet->AddHeader(beacon);
        m_socket->SendTo(packet, 0, InetSocketAddress(Ipv4Address::GetBroadcast(), PORT));
    }
    const Time wait = m_interval * m_random->GetValue(1 - m_jitter, 1 + m_jitter);
    m_next = Simulator::Schedule(wait, &GeoBeaconing::Send, this);
}

bool
GeoBeaconing::Receive(Ptr<const Packet> packet, const Ipv4Header& ip)
{
    if (!ip.GetDestination().IsBroadcast() || ip.GetProtocol() != UdpL4Protocol::PROT_NUMBER)
    {
        return false;
    }
    const auto sender = m_directory->Find(ip.GetSource());
    UdpHeader udp;
    GeoBeaconHeader beacon;
    if (!sender || packet->GetSize() != udp.GetSerializedSize() + beacon.GetSerializedSize())
    {
        return false;
    }
    const auto copy = packet->Copy();
    copy->RemoveHeader(udp);
    if (udp.GetDestinationPort() != PORT)
    {
        return false;
    }
    copy->PeekHeader(beacon);
    if (ip.GetSource() != m_address) // a wormhole may bring its own beacon back
    {
        m_table.Update(Read(beacon, sender->GetNodeId(), ip.GetSource()));
    }
    return true;
}

GeoNeighbour
GeoBeaconing::Read(const GeoBeaconHeader& beacon, uint32_t node, Ipv4Address address) const
{
    GeoNeighbour entry{.id = node,
                       .address = address,
                       .position = beacon.position.Get(),
                       .velocity = beacon.GetVelocity(),
                       .heard = Simulator::Now()};
    std::ranges::transform(beacon.sectors,
                           entry.reach.begin(),
                           [unit = GetSectorUnit()](uint8_t units) { return units * unit; });
    return entry;
}

} // namespace ns3
