#include "grey-hole.h"

#include "ns3/double.h"

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(GreyHole);

TypeId
GreyHole::GetTypeId()
{
    static TypeId tid = TypeId("ns3::GreyHole")
                            .SetParent<MisbehavingRelay>()
                            .SetGroupName("Netduel")
                            .AddConstructor<GreyHole>()
                            .AddAttribute("Strength",
                                          "A factor on all that the attack does.",
                                          DoubleValue(1),
                                          MakeDoubleAccessor(&GreyHole::m_strength),
                                          MakeDoubleChecker<double>(0, 1))
                            .AddAttribute("DropRate",
                                          "The share of the relayed packets that the node drops.",
                                          DoubleValue(1),
                                          MakeDoubleAccessor(&GreyHole::m_dropRate),
                                          MakeDoubleChecker<double>(0, 1))
                            .AddAttribute("HoldTime",
                                          "How long the node keeps each of the other packets back.",
                                          TimeValue(Time()),
                                          MakeTimeAccessor(&GreyHole::m_hold),
                                          MakeTimeChecker(Time()))
                            .AddTraceSource("Forge",
                                            "The node sends a forged control message.",
                                            MakeTraceSourceAccessor(&GreyHole::m_forgeTrace),
                                            "ns3::GreyHole::ForgeCallback");
    return tid;
}

double
GreyHole::GetForwardingProbability() const
{
    return 1 - m_strength * m_dropRate;
}

Time
GreyHole::GetHold() const
{
    return m_hold * m_strength;
}

int64_t
GreyHole::AssignStreams(int64_t stream)
{
    const int64_t used = MisbehavingRelay::AssignStreams(stream);
    m_attackRandom->SetStream(stream + used);
    return used + 1;
}

} // namespace ns3
