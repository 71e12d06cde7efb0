#include "on-off-relay.h"

#include "ns3/double.h"
#include "ns3/simulator.h"

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(OnOffRelay);

TypeId
OnOffRelay::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::OnOffRelay")
            .SetParent<GreyHole>()
            .SetGroupName("Netduel")
            .AddConstructor<OnOffRelay>()
            .AddAttribute("Cycle",
                          "The length of an honest and an attacking spell together.",
                          TimeValue(Seconds(20)),
                          MakeTimeAccessor(&OnOffRelay::m_cycle),
                          MakeTimeChecker(MilliSeconds(1)))
            .AddAttribute("OnShare",
                          "The share of each cycle in which the node attacks.",
                          DoubleValue(0.5),
                          MakeDoubleAccessor(&OnOffRelay::m_onShare),
                          MakeDoubleChecker<double>(0, 1));
    return tid;
}

void
OnOffRelay::DoInitialize()
{
    m_offset = m_cycle * m_attackRandom->GetValue();
}

bool
OnOffRelay::IsAttacking() const
{
    return (Simulator::Now() + m_offset) % m_cycle < m_cycle * m_onShare;
}

double
OnOffRelay::GetForwardingProbability() const
{
    return IsAttacking() ? GreyHole::GetForwardingProbability() : 1;
}

Time
OnOffRelay::GetHold() const
{
    return IsAttacking() ? GreyHole::GetHold() : Time();
}

} // namespace ns3
