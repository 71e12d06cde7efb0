// A defender moves a service while an attacker scans for it. A step is a stage of whole periods.

#include "journal.h"
#include "map-export.h"
#include "network.h"
#include "ns3_scenarios/models/topology-deception/scan-timer.h"

#include <numeric>

using namespace ns3;
using deception::Connect;

namespace
{

class Deception
{
  public:
    explicit Deception(netduel::Episode& episode);

    void Run();

  private:
    void Count(Ptr<Object> source, const std::string& trace, const netduel::Array<double>& count);
    std::vector<Time> DrawPeriods() const;
    void PlayStage();
    void EndHold();
    size_t DrawNextStage() const;

    netduel::Episode& m_episode;
    const std::vector<double> m_rates{m_episode.GetSettings().GetList<double>("attack_rates")};
    const std::vector<double> m_afterHit{m_episode.GetSettings().GetList<double>("after_hit")};
    const std::vector<double> m_afterMiss{m_episode.GetSettings().GetList<double>("after_miss")};
    const double m_stageSeconds{m_episode.Get<double>("stage_s")};
    const bool m_exponential{m_episode.Get<std::string>("period_spread") == "exponential"};
    const double m_spread{m_exponential ? 0 : m_episode.Get<double>("period_spread")};
    size_t m_stage;
    std::optional<Time> m_heldSince;

    netduel::Array<uint32_t> m_coming{m_episode.AddObservation<uint32_t>("coming_stage")};
    netduel::Array<double> m_period{m_episode.AddAction<double>("period_s")};
    netduel::Array<uint32_t> m_decoys{m_episode.AddAction<uint32_t>("decoys")};
    netduel::Array<double> m_interval{m_episode.AddAction<double>("burst_interval_s")};
    netduel::Array<double> m_shortestGap{m_episode.AddObservation<double>("shortest_gap_s")};

    netduel::Array<double> m_progress{m_episode.AddProgress()};
    uint64_t m_step{0};
    Time m_stageStart;

    // About the stage that was played last.
    netduel::Array<double> m_played{m_episode.AddSeries("stage")};
    netduel::Array<double> m_following{m_episode.AddSeries("next_stage")};
    netduel::Array<double> m_usedPeriod{m_episode.AddSeries("period_s")};
    netduel::Array<double> m_usedDecoys{m_episode.AddSeries("decoys")};
    netduel::Array<double> m_duration{m_episode.AddSeries("duration_s")};
    netduel::Array<double> m_held{m_episode.AddSeries("held_s")};
    netduel::Array<double> m_requests{m_episode.AddSeries("requests")};
    netduel::Array<double> m_responses{m_episode.AddSeries("responses")};
    netduel::Array<double> m_struck{m_episode.AddSeries("strike_landed")};
    netduel::Array<double> m_probes{m_episode.AddSeries("probes")};
    netduel::Array<double> m_mapped{m_episode.AddSeries("mapped_paths")};
    netduel::Array<double> m_decoyHits{m_episode.AddSeries("decoy_hits")};

    const deception::Network m_network{m_episode};
    netduel::Recording m_recording{m_episode};
    const Ptr<UniformRandomVariable> m_strikeDraw{CreateObject<UniformRandomVariable>()};
    const Ptr<UniformRandomVariable> m_stageDraw{CreateObject<UniformRandomVariable>()};
    const Ptr<UniformRandomVariable> m_periodDraw{CreateObject<UniformRandomVariable>()};
    Ptr<ScanTimer> m_timer; ///< Only if an agent times the scan
};

Deception::Deception(netduel::Episode& episode)
    : m_episode(episode)
{
    m_strikeDraw->SetStream(netduel::ATTACKER);
    m_stageDraw->SetStream(netduel::PROTOCOL);
    m_periodDraw->SetStream(netduel::DEFENDER + 100);
    if (episode.GetSettings().Has("scan_timing"))
    {
        const auto offset = CreateObject<UniformRandomVariable>();
        offset->SetStream(netduel::ATTACKER + 100);
        m_timer = CreateObject<ScanTimer>();
        m_timer->Start(m_network.scanner, Seconds(offset->GetValue()));
    }
    // Episodes take the stages in turn as their first, so that a few of them cover all.
    const uint32_t offset = episode.CreateLayoutVariable()->GetInteger(0, m_rates.size() - 1);
    m_stage = (offset + episode.Get<uint64_t>("episode.index")) % m_rates.size();

    const auto service = m_network.controller->GetService();
    Count(service, "Struck", m_struck);
    Count(m_network.client, "Request", m_requests);
    Count(m_network.client, "Response", m_responses);
    Count(m_network.scanner, "Probe", m_probes);
    Connect<>(m_network.scanner, "Probe", [this] {
        if (static_cast<uint64_t>(*m_probes) % 1000 == 0)
        {
            const double stage = (Simulator::Now() - m_stageStart).GetSeconds() / *m_duration;
            *m_progress = (m_step + stage) / m_episode.GetLength();
        }
    });
    Connect<Ipv4Address, const std::vector<Ipv4Address>&>(
        m_network.scanner,
        "Mapped",
        [this](auto, const auto&) { ++*m_mapped; });
    Connect<Ipv4Address>(m_network.scanner, "Decoy", [this](auto) { ++*m_decoyHits; });
    Connect<Ipv4Address, uint32_t>(m_network.scanner, "Token", [this, service](auto, auto token) {
        if (!m_heldSince && service->HasToken(token))
        {
            m_heldSince = Simulator::Now();
        }
    });
    if (m_recording)
    {
        deception::KeepJournal(m_network, m_recording);
    }
    if (episode.HasOutput() && episode.Get<bool>("export_map"))
    {
        deception::ExportMap(m_network, episode.GetOutputPath("-map.csv"));
    }
}

void
Deception::Count(Ptr<Object> source, const std::string& trace, const netduel::Array<double>& count)
{
    Connect<>(source, trace, [&count] { ++*count; });
}

void
Deception::Run()
{
    m_episode.Open();
    *m_coming = m_stage;
    for (; m_step < m_episode.GetLength(); ++m_step)
    {
        m_episode.Exchange(m_step);
        m_stageStart = Simulator::Now();
        PlayStage();
        *m_played = m_stage + 1;
        *m_coming = m_stage = DrawNextStage();
        *m_following = m_stage + 1;
    }
    m_episode.Finish(m_episode.GetLength());
}

/// Their sum is as near to the length of a stage as can be told before each is drawn.
std::vector<Time>
Deception::DrawPeriods() const
{
    if (!m_exponential && m_spread == 0)
    {
        return std::vector(std::max(1L, std::lround(m_stageSeconds / *m_period)),
                           Seconds(*m_period));
    }
    std::vector<Time> periods;
    for (double sum = 0; periods.empty() || sum + *m_period / 2 < m_stageSeconds;)
    {
        const double draw = m_periodDraw->GetValue();
        const double factor = m_exponential ? -std::log(draw) : 1 + m_spread * (2 * draw - 1);
        periods.push_back(Max(MilliSeconds(1), Seconds(factor * *m_period)));
        sum += periods.back().GetSeconds();
    }
    return periods;
}

void
Deception::PlayStage()
{
    const auto periods = DrawPeriods();
    *m_usedPeriod = *m_period;
    *m_usedDecoys = *m_decoys;
    *m_duration = std::accumulate(periods.begin(), periods.end(), Time()).GetSeconds();

    if (m_timer)
    {
        m_timer->SetInterval(Seconds(*m_interval));
        m_timer->SetAllowance(m_rates[m_stage]);
    }
    else
    {
        m_network.scanner->SetRate(m_rates[m_stage]);
    }
    Simulator::Schedule(Seconds(m_strikeDraw->GetValue(0, *m_duration)),
                        &NetworkScanner::Strike,
                        m_network.scanner);
    for (const Time& period : periods)
    {
        m_network.controller->Flip(*m_decoys);
        Simulator::Stop(period);
        Simulator::Run();
        EndHold();
    }
    *m_shortestGap = m_timer ? m_timer->TakeShortestGap().GetSeconds() : 0;
}

/// The flip that follows makes the attacker's token worthless.
void
Deception::EndHold()
{
    if (m_heldSince)
    {
        *m_held += (Simulator::Now() - *m_heldSince).GetSeconds();
        m_heldSince.reset();
    }
}

size_t
Deception::DrawNextStage() const
{
    const size_t stages = m_rates.size();
    const double* row = &(*m_struck ? m_afterHit : m_afterMiss)[m_stage * stages];
    double left = m_stageDraw->GetValue();
    size_t next = 0;
    while (next + 1 < stages && (left -= row[next]) >= 0)
    {
        ++next;
    }
    return next;
}

} // namespace

int
main()
{
    netduel::Episode episode({"ns3::Deception*",
                              "ns3::NetworkScanner::*",
                              "ns3::Application::*",
                              "ns3::PointToPointNetDevice::DataRate",
                              "ns3::PointToPointChannel::Delay",
                              "ns3::SimpleNetDevice::*",
                              "ns3::Ipv4::*",
                              "ns3::UniformRandomVariable::*",
                              "ns3::ExponentialRandomVariable::*"});
    Simulator::SetScheduler(ObjectFactory("ns3::ListScheduler")); // few events are ever pending
    Deception(episode).Run();
    Simulator::Destroy();
    return 0;
}
