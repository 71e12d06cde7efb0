// A sensor field reports to its base station until the last honest node dies. A step is a round.
#include "features.h"
#include "field.h"
#include "ns3_scenarios/random-order.h"

using namespace ns3;

namespace
{

LeachHelper
CreateHelper(const netduel::Episode& episode)
{
    LeachHelper helper;
    helper.SetAttribute("ClusterRange", DoubleValue(episode.Get<double>("cluster_range_m")));
    helper.SetAttribute("ExpectedRounds", DoubleValue(episode.Get<double>("expected_rounds")));
    return helper;
}

class Leach
{
  public:
    explicit Leach(netduel::Episode& episode);
    void Run();

  private:
    void InstallAttacks();
    std::vector<bool> Elect(uint32_t round);
    void OnFate(LeachId sensor, LeachFate fate, bool tainted);
    void EndRound(uint32_t round);
    void Observe();

    netduel::Episode& m_episode;
    LeachField m_field{m_episode, CreateHelper(m_episode)};
    const Ptr<LeachNetwork> m_network{m_field.GetNetwork()};
    const std::size_t m_count{m_network->GetSensors().size()};
    const uint32_t m_malicious{m_episode.Get<uint32_t>("malicious")};
    std::optional<LeachFeatures> m_features;
    uint32_t m_rounds{0};
    double m_spentBefore{0};
    double m_deliveredBefore{0};

    static constexpr std::size_t COLUMNS = 6;
    netduel::Array<float> m_seen{m_episode.AddObservation<float>("seen", {m_count, COLUMNS})};
    netduel::Array<uint32_t> m_arrived{m_episode.AddObservation<uint32_t>("arrived", {m_count})};
    netduel::Array<bool> m_isHonest{m_episode.AddObservation<bool>("is_honest", {m_count})};
    netduel::Array<bool> m_leads{m_episode.AddAction<bool>("leads", {m_count})};
    netduel::Array<double> m_progress{m_episode.AddProgress()};
    netduel::Array<double> m_alive{m_episode.AddSeries("alive")};
    netduel::Array<double> m_heads{m_episode.AddSeries("heads")};
    netduel::Array<double> m_readings{m_episode.AddSeries("readings")};
    netduel::Array<double> m_delivered{m_episode.AddSeries("delivered")};
    netduel::Array<double> m_spent{m_episode.AddSeries("spent_j")};
    netduel::Array<double> m_residual{m_episode.AddSeries("residual_j")};
    netduel::Array<double> m_deliveredSoFar{m_episode.AddSeries("delivered_so_far")};
};

Leach::Leach(netduel::Episode& episode)
    : m_episode(episode)
{
    InstallAttacks();
    if (auto& recording = m_field.GetRecording())
    {
        const auto attack = m_malicious ? episode.Get<std::string>("attack") : "";
        m_features.emplace(recording, m_network, episode.Get<std::size_t>("account"), attack);
    }
    if (episode.Get<bool>("agent_elects"))
    {
        m_network->SetElection(MakeCallback(&Leach::Elect, this));
    }
    m_network->TraceConnectWithoutContext("ReadingFate", MakeCallback(&Leach::OnFate, this));
    m_network->TraceConnectWithoutContext("RoundEnd", MakeCallback(&Leach::EndRound, this));
}

void
Leach::InstallAttacks()
{
    constexpr int64_t FIRST_STREAM = netduel::ATTACKER + 1000; // after the jammers'
    // Drawn, since slots and channels follow the nodes' numbers, and would give them away.
    const auto random = CreateObject<UniformRandomVariable>();
    random->SetStream(FIRST_STREAM - 1);
    const auto order = netduel::DrawOrder(m_count, *random);
    for (const uint32_t id : std::span(order).first(m_malicious))
    {
        const auto attack = CreateObject<LeachAttack>();
        attack->SetAttribute("Kind", StringValue(m_episode.Get<std::string>("attack")));
        attack->SetAttribute("Rate", DoubleValue(m_episode.Get<double>("attack_rate")));
        attack->SetAttribute("DropRate", DoubleValue(m_episode.Get<double>("drop_rate")));
        attack->AssignStreams(FIRST_STREAM + id);
        m_network->GetSensors()[id]->SetAttack(attack);
    }
}

void
Leach::Run()
{
    m_episode.Open();
    Observe();
    m_episode.Exchange(0);
    Simulator::Run();
    m_field.Report();
    m_episode.Finish(m_rounds);
}

std::vector<bool>
Leach::Elect(uint32_t)
{
    return {m_leads.All().begin(), m_leads.All().end()};
}

void
Leach::OnFate(LeachId sensor, LeachFate fate, bool)
{
    ++*m_readings;
    *m_delivered += fate == LeachFate::DELIVERED;
    m_arrived[sensor] += fate == LeachFate::DELIVERED;
}

void
Leach::EndRound(uint32_t round)
{
    m_rounds = round + 1;
    *m_alive = m_network->UpdateAlive();
    *m_heads = std::ranges::count(m_network->GetSensors(), round, &LeachSensor::GetLastRoundAsHead);
    const double spent = m_field.GetSpent();
    *m_spent = spent - std::exchange(m_spentBefore, spent);
    *m_residual = m_field.GetCapacity() - spent;
    *m_deliveredSoFar = m_deliveredBefore += *m_delivered;
    *m_progress = spent / m_field.GetCapacity(); // since the last death ends the episode
    Observe();
    if (m_features)
    {
        m_features->EndRound();
    }
    const auto isHonestAndAlive = [](const auto& own) {
        return !own->GetAttack() && own->UpdateAlive();
    };
    if (std::ranges::none_of(m_network->GetSensors(), isHonestAndAlive) ||
        m_rounds == m_episode.GetLength())
    {
        Simulator::Stop();
        return;
    }
    m_episode.Exchange(m_rounds);
    std::ranges::fill(m_arrived.All(), 0);
}

void
Leach::Observe()
{
    auto out = m_seen.All().begin();
    for (const auto& sensor : m_network->GetSensors())
    {
        const Vector at = sensor->GetNode()->GetObject<MobilityModel>()->GetPosition();
        m_isHonest[sensor->GetId()] = !sensor->GetAttack();
        const auto led = sensor->GetLastRoundAsHead();
        const std::array<double, COLUMNS> row{sensor->UpdateAlive() ? 1.0 : 0.0,
                                              sensor->GetRemainingEnergy(),
                                              at.x,
                                              at.y,
                                              led ? *led + 1.0 : 0.0,
                                              m_rounds + 1.0};
        out = std::copy(row.begin(), row.end(), out);
    }
}

} // namespace

int
main()
{
    netduel::Episode episode(LeachField::FIXED);
    Leach(episode).Run();
    Simulator::Destroy();
    return 0;
}
