#include "ns3_scenarios/models/topology-deception/deception-header.h"

#include <array>

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(DeceptionHeader);

TypeId
DeceptionHeader::GetTypeId()
{
    static TypeId tid = TypeId("ns3::DeceptionHeader")
                            .SetParent<Header>()
                            .SetGroupName("Netduel")
                            .AddConstructor<DeceptionHeader>();
    return tid;
}

DeceptionHeader::DeceptionHeader(Kind kind, uint32_t value)
    : m_kind(kind),
      m_value(value)
{
}

DeceptionHeader::Kind
DeceptionHeader::GetKind() const
{
    return m_kind;
}

const char*
DeceptionHeader::GetKindName() const
{
    static constexpr std::array names{"request",
                                      "response",
                                      "notice",
                                      "probe",
                                      "trace",
                                      "alive",
                                      "verify",
                                      "token",
                                      "refusal",
                                      "strike"};
    return names.at(m_kind);
}

uint32_t
DeceptionHeader::GetValue() const
{
    return m_value;
}

TypeId
DeceptionHeader::GetInstanceTypeId() const
{
    return GetTypeId();
}

uint32_t
DeceptionHeader::GetSerializedSize() const
{
    return 5;
}

void
DeceptionHeader::Serialize(Buffer::Iterator start) const
{
    start.WriteU8(m_kind);
    start.WriteHtonU32(m_value);
}

uint32_t
DeceptionHeader::Deserialize(Buffer::Iterator start)
{
    m_kind = Kind(start.ReadU8());
    m_value = start.ReadNtohU32();
    return GetSerializedSize();
}

void
DeceptionHeader::Print(std::ostream& os) const
{
    os << GetKindName() << " " << m_value;
}

} // namespace ns3
