#include "ns3_scenarios/models/geo-routing/geo-headers.h"

#include "ns3/abort.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(GeoBeaconHeader);
NS_OBJECT_ENSURE_REGISTERED(GeoHeader);

namespace
{

constexpr double HEIGHT_UNIT = 0.25;
constexpr double VELOCITY_UNIT = 0.01;

int16_t
ToUnits(double value, double unit)
{
    return static_cast<int16_t>(std::clamp(std::round(value / unit), -32768.0, 32767.0));
}

void
WriteAcross(Buffer::Iterator& i, const GeoPosition& position)
{
    i.WriteHtonU32(std::bit_cast<uint32_t>(position.x));
    i.WriteHtonU32(std::bit_cast<uint32_t>(position.y));
}

void
ReadAcross(Buffer::Iterator& i, GeoPosition& position)
{
    position.x = std::bit_cast<float>(i.ReadNtohU32());
    position.y = std::bit_cast<float>(i.ReadNtohU32());
}

} // namespace

GeoPosition::GeoPosition(const Vector& position)
    : x(static_cast<float>(position.x)),
      y(static_cast<float>(position.y)),
      z(ToUnits(position.z, HEIGHT_UNIT))
{
}

Vector
GeoPosition::Get() const
{
    return {x, y, z * HEIGHT_UNIT};
}

TypeId
GeoBeaconHeader::GetTypeId()
{
    static TypeId tid = TypeId("ns3::GeoBeaconHeader")
                            .SetParent<Header>()
                            .SetGroupName("Netduel")
                            .AddConstructor<GeoBeaconHeader>();
    return tid;
}

TypeId
GeoBeaconHeader::GetInstanceTypeId() const
{
    return GetTypeId();
}

uint32_t
GeoBeaconHeader::GetSerializedSize() const
{
    return 16 + SECTORS;
}

void
GeoBeaconHeader::Serialize(Buffer::Iterator i) const
{
    WriteAcross(i, position);
    i.WriteHtonU16(position.z);
    for (auto component : m_velocity)
    {
        i.WriteHtonU16(component);
    }
    i.Write(sectors.data(), SECTORS);
}

uint32_t
GeoBeaconHeader::Deserialize(Buffer::Iterator i)
{
    ReadAcross(i, position);
    position.z = i.ReadNtohU16();
    for (auto& component : m_velocity)
    {
        component = i.ReadNtohU16();
    }
    i.Read(sectors.data(), SECTORS);
    return GetSerializedSize();
}

void
GeoBeaconHeader::Print(std::ostream& os) const
{
    os << "position " << position.Get() << " velocity " << GetVelocity();
}

void
GeoBeaconHeader::SetVelocity(const Vector& velocity)
{
    m_velocity = {ToUnits(velocity.x, VELOCITY_UNIT),
                  ToUnits(velocity.y, VELOCITY_UNIT),
                  ToUnits(velocity.z, VELOCITY_UNIT)};
}

Vector
GeoBeaconHeader::GetVelocity() const
{
    return {m_velocity[0] * VELOCITY_UNIT,
            m_velocity[1] * VELOCITY_UNIT,
            m_velocity[2] * VELOCITY_UNIT};
}

TypeId
GeoHeader::GetTypeId()
{
    static TypeId tid = TypeId("ns3::GeoHeader")
                            .SetParent<Header>()
                            .SetGroupName("Netduel")
                            .AddConstructor<GeoHeader>();
    return tid;
}

TypeId
GeoHeader::GetInstanceTypeId() const
{
    return GetTypeId();
}

uint32_t
GeoHeader::GetSerializedSize() const
{
    return 28 + state.size();
}

void
GeoHeader::Serialize(Buffer::Iterator i) const
{
    NS_ABORT_MSG_IF(state.size() > MAX_STATE_BYTES,
                    "A next-hop policy may keep " << MAX_STATE_BYTES << " bytes in a packet, not "
                                                  << state.size());
    i.WriteHtonU32(id);
    i.WriteHtonU16(hops);
    i.WriteU8(protocol);
    i.WriteU8(state.size());
    WriteAcross(i, destination);
    i.WriteHtonU16(destination.z);
    i.WriteHtonU16(previousHop);
    WriteAcross(i, previousPosition);
    i.Write(state.data(), state.size());
}

uint32_t
GeoHeader::Deserialize(Buffer::Iterator i)
{
    id = i.ReadNtohU32();
    hops = i.ReadNtohU16();
    protocol = i.ReadU8();
    state.resize(i.ReadU8());
    ReadAcross(i, destination);
    destination.z = i.ReadNtohU16();
    previousHop = i.ReadNtohU16();
    ReadAcross(i, previousPosition);
    i.Read(state.data(), state.size());
    return GetSerializedSize();
}

void
GeoHeader::Print(std::ostream& os) const
{
    os << "id " << id << " hops " << hops << " towards " << destination.Get() << " from node "
       << previousHop;
}

} // namespace ns3
