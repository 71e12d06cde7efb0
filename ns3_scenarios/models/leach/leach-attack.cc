#include "leach-attack.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/integer.h"
#include "ns3/uinteger.h"

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(LeachAttack);

TypeId
LeachAttack::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::LeachAttack")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<LeachAttack>()
            .AddAttribute("Kind",
                          "What the sensor does as a head.",
                          EnumValue(BLACK_HOLE),
                          MakeEnumAccessor<Kind>(&LeachAttack::m_kind),
                          MakeEnumChecker(BLACK_HOLE,
                                          "black-hole",
                                          GREY_HOLE,
                                          "grey-hole",
                                          FLOODING,
                                          "flooding",
                                          SCHEDULING,
                                          "scheduling"))
            .AddAttribute("Rate",
                          "The chance that it attacks in a round.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&LeachAttack::m_rate),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("DropRate",
                          "The chance that a grey hole drops a message.",
                          DoubleValue(0.5),
                          MakeDoubleAccessor(&LeachAttack::m_dropRate),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("FloodAdvertisements",
                          "The advertisements that a flooding head sends in a round.",
                          UintegerValue(10),
                          MakeUintegerAccessor(&LeachAttack::m_advertisements),
                          MakeUintegerChecker<uint32_t>(1))
            .AddAttribute("FloodPower",
                          "The power of those advertisements, in dBm. Honest ones have 0.",
                          IntegerValue(10),
                          MakeIntegerAccessor(&LeachAttack::m_floodPowerDbm),
                          MakeIntegerChecker<int>(0, 30))
            .AddTraceSource("Act",
                            "The sensor drops data, floods, or sends a false schedule.",
                            MakeTraceSourceAccessor(&LeachAttack::m_actTrace),
                            "ns3::LeachAttack::ActCallback");
    return tid;
}

int64_t
LeachAttack::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

void
LeachAttack::BeginRound()
{
    m_active = m_random->GetValue() < m_rate;
}

bool
LeachAttack::IsActive() const
{
    return m_active;
}

bool
LeachAttack::Commits(Kind kind)
{
    if (!m_active || m_kind != kind || (kind == GREY_HOLE && m_random->GetValue() >= m_dropRate))
    {
        return false;
    }
    m_actTrace();
    return true;
}

uint32_t
LeachAttack::GetAdvertisements() const
{
    return m_advertisements;
}

int
LeachAttack::GetAdvertisingPower() const
{
    return m_floodPowerDbm;
}

} // namespace ns3
