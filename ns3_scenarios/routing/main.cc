// UAVs relay packets for each other, some of them badly. A step is a hop to choose, the end of an
// earlier choice, a packet's fate, or the passing of a second.

#include "ns3_scenarios/models/geo-routing/gpsr-policy.h"
#include "ns3_scenarios/routing/attack-decisions.h"
#include "ns3_scenarios/routing/decisions.h"
#include "ns3_scenarios/routing/features.h"
#include "ns3_scenarios/routing/ledger.h"

#include "ns3/wifi-net-device.h"

#include <cmath>

namespace routing
{

using namespace ns3;

class Routing
{
  public:
    explicit Routing(netduel::Episode& episode);
    void Run();

  private:
    /// A node's trust enters the means once it rests on this many scores.
    static constexpr uint32_t RATED_SCORES = 10;
    static constexpr uint32_t UDP_AND_IP_BYTES = 28;
    static constexpr double MAX_DRAIN_SECONDS = 120;

    struct GroupTotals
    {
        netduel::Array<double> nodes, suspects, rated, trust;
    };

    GroupTotals AddGroup(const std::string& name);
    Ptr<GeoNextHopPolicy> MakePolicy() const;
    void StartRecording();
    void RecordRole(uint32_t node, bool isPresent);
    double GetClock() const;
    void Exchange();
    void Record(const Ledger::Entry& entry);
    void RecordTrust();
    void Tick();
    void ShowProgress();

    netduel::Episode& m_episode;
    const Settings m_settings{m_episode};
    Reputation m_reputation;
    AttackDecisions m_attackDecisions{m_episode, m_settings};
    Decisions m_decisions{m_episode, m_settings, m_reputation, [this] { Exchange(); }};
    const Swarm m_swarm{m_settings, MakePolicy()};
    Traffic m_traffic{m_settings, m_swarm};
    netduel::Recording m_recording{m_episode};
    Ledger m_ledger{m_settings, m_swarm, m_traffic, m_recording, [this](const auto& entry) {
                        Record(entry);
                    }};

    std::optional<Features> m_features;

    // NaN, except in the step that tells a packet's fate.
    netduel::Array<double> m_packet{m_episode.AddSeries("packet")};
    netduel::Array<double> m_fate{m_episode.AddSeries("fate")};
    netduel::Array<double> m_delivered{m_episode.AddSeries("delivered")};
    netduel::Array<double> m_delay{m_episode.AddSeries("delay_s")};
    netduel::Array<double> m_hops{m_episode.AddSeries("hops")};
    netduel::Array<double> m_bestChance{m_episode.AddSeries("best_chance")};

    netduel::Array<double> m_progress{m_episode.AddProgress()};
    netduel::Array<double> m_sent{m_episode.AddTotal("sent")};
    netduel::Array<double> m_seconds{m_episode.AddTotal("seconds")};
    netduel::Array<double> m_nodeSeconds{m_episode.AddTotal("node_seconds")};
    netduel::Array<double> m_controlPackets{m_episode.AddTotal("control_packets")};
    netduel::Array<double> m_controlBytes{m_episode.AddTotal("control_bytes")};
    netduel::Array<double> m_linkFailures{m_episode.AddTotal("link_failures")};
    netduel::Array<double> m_arrivedBytes{m_episode.AddTotal("arrived_bytes")};
    netduel::Array<double> m_jitterSum{m_episode.AddTotal("jitter_sum_s")};
    netduel::Array<double> m_jitterCount{m_episode.AddTotal("jitter_count")};
    GroupTotals m_honest{AddGroup("honest")};
    GroupTotals m_abnormal{AddGroup("abnormal")};
};

Routing::Routing(netduel::Episode& episode)
    : m_episode(episode)
{
    m_reputation.Install(m_settings, m_swarm, m_traffic);
    m_attackDecisions.Listen(m_swarm.attackers);
    if (m_settings.protocol == "agent")
    {
        m_decisions.Listen(m_swarm, m_traffic);
    }
    if (m_recording)
    {
        StartRecording();
    }
}

Routing::GroupTotals
Routing::AddGroup(const std::string& name)
{
    return {m_episode.AddTotal(name + "_nodes"),
            m_episode.AddTotal(name + "_suspects"),
            m_episode.AddTotal(name + "_rated"),
            m_episode.AddTotal(name + "_trust")};
}

Ptr<GeoNextHopPolicy>
Routing::MakePolicy() const
{
    if (m_settings.protocol == "agent")
    {
        return m_decisions.GetPolicy();
    }
    return CreateObject<GpsrPolicy>();
}

void
Routing::RecordRole(uint32_t node, bool isPresent)
{
    using netduel::Recording;
    if (!isPresent)
    {
        m_recording.SetRole(node, Recording::DEAD, "not on the road");
    }
    else if (m_swarm.attackers.IsAbnormal(node))
    {
        const auto& attack = m_swarm.attackers.attacks[node];
        m_recording.SetRole(node,
                            Recording::ATTACKER,
                            attack.empty() ? "abnormal UAV" : attack + " attacker");
    }
    else
    {
        m_recording.SetRole(node, Recording::PLAIN, "UAV");
    }
}

void
Routing::StartRecording()
{
    for (uint32_t node = 0; node < m_settings.nodes; ++node)
    {
        RecordRole(node, m_swarm.absences.IsPresent(node));
    }
    for (const auto& tunnel : m_swarm.attackers.wormholes)
    {
        m_recording.Wire(tunnel.first, tunnel.second);
    }
    m_swarm.absences.changed.ConnectWithoutContext(MakeCallback(&Routing::RecordRole, this));
    m_features.emplace(m_settings, m_swarm, m_traffic, m_recording);
    m_recording.MonitorFlows(m_settings.warmUp);
    const auto file = m_recording.CreatePcap(PcapHelper::DLT_IEEE802_11);
    for (auto device = m_swarm.devices.Begin(); device != m_swarm.devices.End(); ++device)
    {
        Connect<PacketPtr, double>(DynamicCast<WifiNetDevice>(*device)->GetPhy(),
                                   "PhyTxBegin",
                                   [file](auto frame, auto) {
                                       // ns-3 leaves the frame check sequence empty.
                                       const auto body = frame->Copy();
                                       body->RemoveAtEnd(4);
                                       file->Write(Simulator::Now(), body);
                                   });
    }
}

double
Routing::GetClock() const
{
    const Time now = std::clamp(Simulator::Now(), m_settings.warmUp, m_settings.end);
    return (now - m_settings.warmUp).GetSeconds();
}

void
Routing::Exchange()
{
    m_episode.Exchange(GetClock());
    *m_packet = *m_fate = *m_delivered = *m_delay = *m_hops = *m_bestChance = NAN;
}

void
Routing::Record(const Ledger::Entry& entry)
{
    *m_packet = entry.number;
    const auto& fates = m_settings.fates;
    const auto fate = std::ranges::find(fates, entry.fate);
    NS_ABORT_MSG_IF(fate == fates.end(), "FATES in metrics.py lacks " << entry.fate);
    *m_fate = fate - fates.begin();
    *m_delivered = entry.fate == "delivered";
    *m_bestChance = entry.bestChance;
    if (*m_delivered)
    {
        *m_delay = entry.delay.GetSeconds();
        *m_hops = entry.hops;
    }
    Exchange();
}

void
Routing::RecordTrust()
{
    for (uint32_t node = 0; node < m_settings.nodes; ++node)
    {
        if (m_swarm.absences.GetSecondsPresent(node, Time(), m_settings.end) == 0)
        {
            continue;
        }
        const auto& group = m_swarm.attackers.IsAbnormal(node) ? m_abnormal : m_honest;
        const auto [trust, evidence] = m_reputation.GetStanding(node);
        const bool isRated = evidence >= RATED_SCORES;
        *group.nodes += 1;
        *group.suspects += trust < m_settings.suspectBelow;
        *group.rated += isRated;
        *group.trust += isRated * trust;
    }
}

void
Routing::Tick()
{
    m_attackDecisions.Ask([this] { Exchange(); });
    Simulator::Schedule(Seconds(1), &Routing::Tick, this);
}

void
Routing::ShowProgress()
{
    *m_progress = Simulator::Now().GetSeconds() / m_settings.end.GetSeconds();
    Simulator::Schedule(MilliSeconds(10), &Routing::ShowProgress, this);
}

void
Routing::Run()
{
    m_episode.Open();
    Simulator::ScheduleNow(&Routing::Tick, this);
    Simulator::ScheduleNow(&Routing::ShowProgress, this);
    Simulator::Stop(m_settings.end);
    Simulator::Run();
    RecordTrust();
    if (m_features)
    {
        m_features->Finish();
    }

    // Late packets get their cause too, so the drain lasts until none is under way.
    while (m_ledger.GetUnderWay() && Simulator::Now() < m_settings.end + Seconds(MAX_DRAIN_SECONDS))
    {
        Simulator::Stop(MilliSeconds(100));
        Simulator::Run();
        if (Simulator::Now() >= m_settings.end + Seconds(Ledger::DEADLINE_SECONDS))
        {
            m_ledger.GiveUpWaiting();
        }
    }
    *m_sent = m_ledger.GetSent();
    *m_seconds = GetClock();
    for (uint32_t node = 0; node < m_settings.nodes; ++node)
    {
        *m_nodeSeconds +=
            m_swarm.absences.GetSecondsPresent(node, m_settings.warmUp, m_settings.end);
    }
    *m_controlPackets = m_ledger.controlPackets;
    *m_controlBytes = m_ledger.controlBytes;
    *m_linkFailures = m_ledger.linkFailures;
    *m_arrivedBytes = m_ledger.arrivals * (m_settings.payload + UDP_AND_IP_BYTES);
    *m_jitterSum = m_ledger.jitterSum.GetSeconds();
    *m_jitterCount = m_ledger.jitterCount;
    m_episode.Finish(GetClock());
}

} // namespace routing

int
main()
{
    netduel::Episode episode({"ns3::*MobilityModel::*",
                              "ns3::*::Range",
                              "ns3::RangePropagationLossModel::*",
                              "ns3::FriisPropagationLossModel::Frequency",
                              "ns3::ConstantRateWifiManager::*",
                              "ns3::GeoRoutingProtocol::*",
                              "ns3::GeoFeaturePolicy::*",
                              "ns3::GeoBeaconing::Ideal",
                              "ns3::GeoBeaconing::Predict",
                              "ns3::MisbehavingRelay::Quality",
                              "ns3::LogDistancePropagationLossModel::*",
                              "ns3::NakagamiPropagationLossModel::*",
                              "ns3::GreyHole::*",
                              "ns3::OnOffRelay::*",
                              "ns3::RequestFlooder::*",
                              "ns3::FalsePosition::*",
                              "ns3::Wormhole::Strength",
                              "ns3::*::ExpectedHopTime"});
    ns3::Simulator::SetScheduler(ns3::ObjectFactory("ns3::PriorityQueueScheduler"));
    routing::Routing routing(episode);
    routing.Run();
    ns3::Simulator::Destroy();
    return 0;
}
