// Malicious members alter readings, and their heads may inspect them. A step is one batch of game
// packets: readings of malicious members that reached a head.
#include "ns3_scenarios/leach/field.h"

using namespace ns3;

namespace
{

LeachHelper
WatchList(const netduel::Episode& episode)
{
    LeachHelper helper;
    helper.SetWatched(episode.Get<uint32_t>("malicious"));
    helper.SetSensorAttribute("InspectEnergy", DoubleValue(episode.Get<double>("inspect_j")));
    return helper;
}

class Intrusion
{
  public:
    explicit Intrusion(netduel::Episode& episode);
    void Run();

  private:
    /// A malicious member's reading in this period.
    struct Play
    {
        bool attacked{false};
        std::optional<LeachVerdict> judged; ///< Unset unless its head got it.
    };

    bool Attack(LeachId member);
    bool Inspect(LeachId member);
    bool Detect(bool intact);
    void OnJudged(LeachId member, LeachVerdict verdict);
    void OnVerdict(LeachId member, LeachVerdict heard);
    void OnResend(LeachId member);
    void OnAggregate(LeachId sender, uint32_t readings, uint32_t tainted);
    void EndRound(uint32_t round);

    netduel::Episode& m_episode;
    LeachField m_field{m_episode, WatchList(m_episode)};
    const Ptr<LeachNetwork> m_network{m_field.GetNetwork()};
    const uint32_t m_malicious{m_episode.Get<uint32_t>("malicious")};
    const uint32_t m_batch{m_episode.Get<uint32_t>("batch")};
    const uint64_t m_length{m_episode.GetLength()};
    const Ptr<UniformRandomVariable> m_attackRandom{CreateObject<UniformRandomVariable>()};
    const Ptr<UniformRandomVariable> m_inspectRandom{CreateObject<UniformRandomVariable>()};
    const Ptr<UniformRandomVariable> m_errorRandom{CreateObject<UniformRandomVariable>()};
    const double m_missRate{m_episode.Get<double>("detector_miss_rate")};
    const double m_falseAlarmRate{m_episode.Get<double>("detector_false_alarm_rate")};
    std::vector<Play> m_plays{m_malicious};
    uint64_t m_packets{0};
    uint32_t m_lastPlayedRound{0};

    // For each game packet: attacked, the head's verdict, and the verdict that the member heard.
    netduel::List<uint8_t> m_records{m_episode.AddList<uint8_t>("records", m_batch, {3})};
    netduel::Array<double> m_attack{m_episode.AddAction<double>("attack")};
    netduel::Array<double> m_inspect{m_episode.AddAction<double>("inspect")};
    netduel::Array<double> m_attackPlayed{m_episode.AddSeries("attack_probability")};
    netduel::Array<double> m_inspectPlayed{m_episode.AddSeries("inspect_probability")};
    netduel::Array<double> m_count{m_episode.AddSeries("packets")};
    netduel::Array<double> m_attacks{m_episode.AddSeries("attacks")};
    netduel::Array<double> m_inspections{m_episode.AddSeries("inspections")};
    netduel::Array<double> m_missed{m_episode.AddSeries("missed")};
    netduel::Array<double> m_undetected{m_episode.AddSeries("undetected")};
    netduel::Array<double> m_falseAlarms{m_episode.AddSeries("false_alarms")};
    netduel::Array<double> m_resends{m_episode.AddTotal("resends")};
    netduel::Array<double> m_aggregates{m_episode.AddTotal("aggregates")};
    netduel::Array<double> m_taintedAggregates{m_episode.AddTotal("tainted_aggregates")};
    netduel::Array<double> m_taintedReadings{m_episode.AddTotal("tainted_readings")};
    netduel::Array<double> m_inspecting{m_episode.AddTotal("inspection_j")};
    netduel::Array<double> m_gameOver{m_episode.AddTotal("game_over")};
    const double m_inspectJ{m_episode.Get<double>("inspect_j")};
};

Intrusion::Intrusion(netduel::Episode& episode)
    : m_episode(episode)
{
    m_attackRandom->SetStream(netduel::ATTACKER);
    m_inspectRandom->SetStream(netduel::DEFENDER);
    m_errorRandom->SetStream(netduel::DEFENDER + 1);
    for (const auto& sensor : m_network->GetSensors())
    {
        sensor->SetTamperCallback(MakeCallback(&Intrusion::Attack, this));
        sensor->SetInspectCallback(MakeCallback(&Intrusion::Inspect, this));
        sensor->SetDetectorCallback(MakeCallback(&Intrusion::Detect, this));
        sensor->TraceConnectWithoutContext("Judged", MakeCallback(&Intrusion::OnJudged, this));
        sensor->TraceConnectWithoutContext("Verdict", MakeCallback(&Intrusion::OnVerdict, this));
        sensor->TraceConnectWithoutContext("Resend", MakeCallback(&Intrusion::OnResend, this));
    }
    const auto base = m_network->GetBaseStation();
    base->TraceConnectWithoutContext("Aggregate", MakeCallback(&Intrusion::OnAggregate, this));
    m_network->TraceConnectWithoutContext("RoundEnd", MakeCallback(&Intrusion::EndRound, this));
}

void
Intrusion::Run()
{
    m_episode.Open();
    m_episode.Exchange(0);
    Simulator::Run();
    if (m_packets == 0)
    {
        m_episode.Refuse("No malicious node ever reached a head. Raise battery_j, or bring the "
                         "nodes closer together: radios carry about 500 m.");
    }
    m_field.Report();
    *m_gameOver = m_packets < m_length;
    *m_attackPlayed = *m_attack;
    *m_inspectPlayed = *m_inspect;
    m_episode.Finish(m_packets);
}

bool
Intrusion::Attack(LeachId member)
{
    m_plays[member] = {m_attackRandom->GetValue() < *m_attack, {}};
    return m_plays[member].attacked;
}

bool
Intrusion::Inspect(LeachId)
{
    return m_inspectRandom->GetValue() < *m_inspect;
}

bool
Intrusion::Detect(bool intact)
{
    const bool errs = m_errorRandom->GetValue() < (intact ? m_falseAlarmRate : m_missRate);
    return intact != errs;
}

void
Intrusion::OnJudged(LeachId member, LeachVerdict verdict)
{
    m_plays[member].judged = verdict;
    *m_inspecting += verdict == LeachVerdict::NONE ? 0 : m_inspectJ;
}

void
Intrusion::OnVerdict(LeachId member, LeachVerdict heard)
{
    const auto [attacked, judged] = m_plays[member];
    if (!judged)
    {
        return;
    }
    m_records.Push({attacked, static_cast<uint8_t>(*judged), static_cast<uint8_t>(heard)});
    ++*m_count;
    *m_attacks += attacked;
    *m_inspections += judged != LeachVerdict::NONE;
    *m_missed += attacked && judged != LeachVerdict::FAIL;
    *m_undetected += attacked && judged == LeachVerdict::PASS;
    *m_falseAlarms += !attacked && judged == LeachVerdict::FAIL;
    m_lastPlayedRound = m_network->GetRound();
    if (++m_packets == m_length)
    {
        Simulator::Stop();
    }
    else if (m_records.GetRows() == m_batch)
    {
        *m_attackPlayed = *m_attack;
        *m_inspectPlayed = *m_inspect;
        m_episode.Exchange(m_packets);
    }
}

void
Intrusion::OnResend(LeachId)
{
    ++*m_resends;
}

void
Intrusion::OnAggregate(LeachId, uint32_t, uint32_t tainted)
{
    ++*m_aggregates;
    *m_taintedAggregates += tainted > 0;
    *m_taintedReadings += tainted;
}

void
Intrusion::EndRound(uint32_t round)
{
    const std::span sensors(m_network->GetSensors());
    // In two epochs every honest node has led, so by then nothing more can come.
    const bool silent = round - m_lastPlayedRound > 2 / m_network->GetHeadShare() + 10;
    if (silent || std::ranges::none_of(sensors.first(m_malicious), &LeachSensor::UpdateAlive) ||
        std::ranges::none_of(sensors.subspan(m_malicious), &LeachSensor::UpdateAlive))
    {
        Simulator::Stop();
    }
}

} // namespace

int
main()
{
    netduel::Episode episode(LeachField::FIXED);
    Intrusion(episode).Run();
    Simulator::Destroy();
    return 0;
}
