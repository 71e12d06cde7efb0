#include "ns3_scenarios/models/trust/trust-authority.h"

#include "ns3/double.h"
#include "ns3/ipv4.h"
#include "ns3/log.h"
#include "ns3/packet.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <cmath>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("TrustAuthority");
NS_OBJECT_ENSURE_REGISTERED(TrustAuthority);

TypeId
TrustAuthority::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::TrustAuthority")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<TrustAuthority>()
            .AddAttribute("ExpectedHopTime",
                          "The time from one reception to the next that is not yet late.",
                          TimeValue(MicroSeconds(3088)),
                          MakeTimeAccessor(&TrustAuthority::m_expectedHopTime),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("DelayScale",
                          "The lateness that divides a packet's score by e.",
                          TimeValue(MilliSeconds(50)),
                          MakeTimeAccessor(&TrustAuthority::m_delayScale),
                          MakeTimeChecker(MicroSeconds(1)))
            .AddAttribute("Timeout",
                          "How long after its last reception a packet counts as lost.",
                          TimeValue(Seconds(1)),
                          MakeTimeAccessor(&TrustAuthority::m_timeout),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("PublishInterval",
                          "The time between updates of the published trust.",
                          TimeValue(Seconds(0.5)),
                          MakeTimeAccessor(&TrustAuthority::m_publishInterval),
                          MakeTimeChecker(MilliSeconds(1)))
            .AddAttribute("Window",
                          "How many of a relay's latest scores count.",
                          UintegerValue(50),
                          MakeUintegerAccessor(&TrustAuthority::m_window),
                          MakeUintegerChecker<uint32_t>(1))
            .AddAttribute("Prior",
                          "How many perfect scores every relay is granted.",
                          DoubleValue(2),
                          MakeDoubleAccessor(&TrustAuthority::m_prior),
                          MakeDoubleChecker<double>(0))
            .AddTraceSource("Score",
                            "A relay has earned a score for one packet.",
                            MakeTraceSourceAccessor(&TrustAuthority::m_scoreTrace),
                            "ns3::TrustAuthority::ScoreCallback")
            .AddTraceSource("PacketTimeout",
                            "No node has received a packet since this relay did.",
                            MakeTraceSourceAccessor(&TrustAuthority::m_timeoutTrace),
                            "ns3::TrustAuthority::TimeoutCallback");
    return tid;
}

void
TrustAuthority::Install(const NodeContainer& nodes)
{
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        const auto ipv4 = (*node)->GetObject<Ipv4>();
        NS_ABORT_MSG_UNLESS(ipv4, "Install the internet stack before the trust authority");
        ipv4->TraceConnectWithoutContext(
            "Rx",
            Callback<void, Ptr<const Packet>, Ptr<Ipv4>, uint32_t>(
                [this, id = (*node)->GetId()](auto packet, auto, uint32_t interface) {
                    if (interface != 0) // Not the loopback
                    {
                        NotifyReceived(packet->GetUid(), id);
                    }
                }));
    }
    Simulator::Schedule(m_publishInterval, &TrustAuthority::Publish, Ptr(this));
}

void
TrustAuthority::Watch(uint64_t packet, uint32_t destination)
{
    m_journeys[packet] = {destination};
}

void
TrustAuthority::NotifyReceived(uint64_t packet, uint32_t node)
{
    const auto found = m_journeys.find(packet);
    if (found == m_journeys.end())
    {
        return;
    }
    auto& journey = found->second;
    if (journey.timeout.IsPending())
    {
        journey.timeout.Cancel();
        const Time late = Simulator::Now() - journey.received - m_expectedHopTime;
        Score(journey.relay, RelayScores::Rate(late, m_delayScale));
    }
    if (node == journey.destination)
    {
        m_journeys.erase(found);
        return;
    }
    journey.relay = node;
    journey.received = Simulator::Now();
    journey.timeout = Simulator::Schedule(m_timeout, &TrustAuthority::Expire, Ptr(this), packet);
}

void
TrustAuthority::NotifyDeclaredDrop(uint64_t packet)
{
    if (auto journey = m_journeys.extract(packet))
    {
        journey.mapped().timeout.Cancel();
    }
}

void
TrustAuthority::Expire(uint64_t packet)
{
    // The journey stays: if the packet turns up after all, its later relays are still rated.
    const uint32_t relay = m_journeys.at(packet).relay;
    Score(relay, 0);
    m_timeoutTrace(packet, relay);
}

void
TrustAuthority::Score(uint32_t node, double score)
{
    m_records.resize(std::max<std::size_t>(m_records.size(), node + 1));
    m_records[node].scores.Add(score, m_window);
    NS_LOG_INFO("Scores node " << node << " with " << score);
    m_scoreTrace(node, score);
}

void
TrustAuthority::Publish()
{
    for (auto& record : m_records)
    {
        record.evidence = record.scores.GetN();
        record.trust = record.scores.GetTrust(m_prior);
    }
    Simulator::Schedule(m_publishInterval, &TrustAuthority::Publish, Ptr(this));
}

double
TrustAuthority::GetTrust(uint32_t node) const
{
    return node < m_records.size() ? m_records[node].trust : 1;
}

uint32_t
TrustAuthority::GetEvidence(uint32_t node) const
{
    return node < m_records.size() ? m_records[node].evidence : 0;
}

} // namespace ns3
