// Users hop between 802.15.4 channels under a jammer. A step is one slot.

#include "features.h"
#include "layout.h"
#include "ns3_scenarios/models/jammer/jammer-helper.h"
#include "ns3_scenarios/recording.h"
#include "user.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/uinteger.h"

#include <deque>

using namespace ns3;

namespace
{

// The powers that a jamming agent sees as 0 and as 1.
constexpr double QUIET_DBM = -90;
constexpr double LOUD_DBM = -60;

class Jamming
{
  public:
    explicit Jamming(netduel::Episode& episode);

    void Run();

  private:
    void AddUser(Ptr<Node> sender, Ptr<Node> receiver);
    void AddJammer(Ptr<Node> node);
    void StartRecording();
    void BeginSlot();
    void Send();
    void ReportSlot();
    void ReportToJammer();

    netduel::Episode& m_episode;
    const uint32_t m_userCount{m_episode.Get<uint32_t>("users")};
    const uint32_t m_channels{m_episode.Get<uint32_t>("channels")};
    const uint64_t m_length{m_episode.GetLength()};
    const bool m_quietSensing{m_episode.Get<std::string>("sensing") != "all"};
    const bool m_hearsOne{m_episode.Get<std::string>("sensing") == "one"};
    const Time m_slotTime{MilliSeconds(10)};
    uint64_t m_slot{0};

    // For each user: its last action one-hot, the channels that it sensed free, and its ACK.
    const uint32_t m_width{2 * m_channels + 2};
    netduel::Array<float> m_seen{m_episode.AddObservation<float>("seen", {m_userCount, m_width})};
    netduel::Array<bool> m_switched{m_episode.AddObservation<bool>("switched", {m_userCount})};
    netduel::Array<bool> m_forecast{m_episode.AddObservation<bool>("forecast", {m_channels})};
    netduel::Array<int64_t> m_choice{m_episode.AddAction<int64_t>("choice", {m_userCount})};

    // For each unit of a jammer that an agent plays: its last channel one-hot, all that were
    // jammed, and the energy heard on each.
    const std::string m_pattern{m_episode.Get<std::string>("jammer")};
    const uint32_t m_units{m_pattern == "agent" ? m_episode.Get<uint32_t>("jammed") : 0};
    netduel::Array<float> m_heard{
        m_episode.AddObservation<float>("heard", {m_units, 3 * m_channels})};
    netduel::Array<double> m_hits{m_episode.AddObservation<double>("hits", {m_units})};
    netduel::Array<int64_t> m_targets{m_episode.AddAction<int64_t>("targets", {m_units})};

    // Shares of the users in the slot.
    netduel::Array<double> m_success{m_episode.AddSeries("success")};
    netduel::Array<double> m_jammed{m_episode.AddSeries("jammed")};
    netduel::Array<double> m_collided{m_episode.AddSeries("collided")};
    netduel::Array<double> m_faded{m_episode.AddSeries("faded")};
    netduel::Array<double> m_silent{m_episode.AddSeries("silent")};
    netduel::Array<double> m_switches{m_episode.AddSeries("switched")};

    Ptr<ChannelPlan> m_plan;
    std::deque<HoppingUser> m_users; ///< a deque, as callbacks point into it
    std::vector<Ptr<EnergySensor>> m_sensors;
    Ptr<Jammer> m_jammer;
    netduel::Recording m_recording{m_episode};
    JammingFeatures m_features{m_episode, m_recording};
};

Jamming::Jamming(netduel::Episode& episode)
    : m_episode(episode)
{
    NodeContainer nodes(2 * m_userCount + 1);
    m_plan = CreateObject<ChannelPlan>(m_channels, LayOut(episode, nodes));
    for (uint32_t i = 0; i < m_userCount; ++i)
    {
        AddUser(nodes.Get(2 * i), nodes.Get(2 * i + 1));
    }
    AddJammer(nodes.Get(2 * m_userCount));
    if (m_recording)
    {
        StartRecording();
    }
}

void
Jamming::StartRecording()
{
    const auto file = m_recording.CreatePcap(PcapHelper::DLT_IEEE802_15_4);
    for (uint32_t i = 0; i < m_userCount; ++i)
    {
        m_users[i].Capture(file);
        m_recording.SetRole(2 * i, netduel::Recording::PLAIN, "sender");
        m_recording.SetRole(2 * i + 1, netduel::Recording::SINK, "receiver");
    }
    m_recording.SetRole(2 * m_userCount, netduel::Recording::ATTACKER, "jammer");
    m_jammer->TraceConnectWithoutContext(
        "Burst",
        Callback<void, uint32_t>([this](uint32_t channel) {
            m_recording.Jam(2 * m_userCount, channel, m_jammer->GetBurstLength());
        }));
}

void
Jamming::AddUser(Ptr<Node> sender, Ptr<Node> receiver)
{
    m_users.emplace_back(sender, receiver, m_plan, netduel::RADIOS + sender->GetId());
    auto sensor = CreateObject<EnergySensor>();
    sensor->SetAttribute("Slot", TimeValue(m_slotTime));
    sensor->SetAttribute("Window", StringValue(m_quietSensing ? "SecondHalf" : "FirstHalf"));
    sensor->SetAttribute("Threshold", DoubleValue(m_episode.Get<double>("sensing_threshold_dbm")));
    sensor->SetAttribute("Error", DoubleValue(m_episode.Get<double>("sensing_error_db")));
    sensor->AssignStreams(netduel::DEFENDER + sender->GetId());
    sensor->Start(m_plan, sender->GetObject<MobilityModel>());
    m_sensors.push_back(sensor);
}

void
Jamming::AddJammer(Ptr<Node> node)
{
    JammerHelper helper;
    helper.SetAttribute("Slot", TimeValue(m_slotTime));
    helper.SetAttribute("TxPower", DoubleValue(m_episode.Get<double>("jammer_power_dbm")));
    helper.SetAttribute("Width", UintegerValue(m_episode.Get<uint32_t>("jammed")));
    helper.SetAttribute("Pattern", StringValue(m_units ? "told" : m_pattern));
    if (m_episode.GetSettings().Has("second_jammer"))
    {
        helper.SetAttribute("SecondPattern",
                            StringValue(m_episode.Get<std::string>("second_jammer")));
        helper.SetAttribute("ChangeEvery", UintegerValue(m_episode.Get<uint64_t>("change_every")));
    }
    m_jammer = helper.Install(node, m_plan);
    m_jammer->AssignStreams(netduel::ATTACKER);
}

void
Jamming::Run()
{
    m_episode.Open();
    Simulator::Schedule(MicroSeconds(1),
                        &Jamming::BeginSlot,
                        this); // just after the sensors report
    Simulator::Run();
    m_episode.Finish(m_slot);
}

void
Jamming::BeginSlot()
{
    if (m_slot > 0)
    {
        ReportSlot();
        ReportToJammer();
    }
    if (m_slot == m_length)
    {
        Simulator::Stop();
        return;
    }
    m_jammer->Choose();
    for (uint32_t channel = 0; channel < m_channels; ++channel)
    {
        m_forecast[channel] = m_jammer->IsPredictable() && m_jammer->IsChosen(channel);
    }
    m_episode.Exchange(m_slot++);
    for (uint32_t i = 0; i < m_userCount; ++i)
    {
        m_users[i].Hop(m_choice[i] ? std::optional<uint32_t>(m_choice[i] - 1) : std::nullopt);
        if (m_quietSensing && m_slot > 1)
        {
            m_sensors[i]->SetDeaf(false);
        }
    }
    if (m_units)
    {
        m_jammer->Select({m_targets.All().begin(), m_targets.All().end()});
    }
    m_jammer->Radiate();
    Simulator::Schedule(MicroSeconds(249), &Jamming::Send, this);
    Simulator::Schedule(m_slotTime, &Jamming::BeginSlot, this);
}

void
Jamming::Send()
{
    for (uint32_t i = 0; i < m_userCount; ++i)
    {
        if (m_quietSensing)
        {
            // Frames end before the second half of the slot, so hearing them would only cost time.
            m_sensors[i]->SetDeaf(true);
        }
        if (const auto channel = m_users[i].GetChannel())
        {
            m_recording.Send(i, 2 * i, 2 * i + 1, HoppingUser::PAYLOAD_BYTES, "data", channel);
        }
        m_users[i].Send(m_slot + i);
    }
}

void
Jamming::ReportSlot()
{
    std::ranges::fill(m_seen.All(), 0.0F);
    for (uint32_t i = 0; i < m_userCount; ++i)
    {
        const auto& user = m_users[i];
        const auto channel = user.GetChannel();
        const auto seen = m_seen.All().subspan(i * m_width, m_width);
        seen[channel ? *channel + 1 : 0] = 1;
        for (uint32_t other = 0; other < m_channels; ++other)
        {
            const bool isHeard = !m_hearsOne || other == channel;
            seen[m_channels + 1 + other] = isHeard && !m_sensors[i]->IsBusy(other);
        }
        seen.back() = user.IsAcknowledged();
        m_switched[i] = user.HasSwitched();
        *m_switches += user.HasSwitched();

        // The MAC has decided the outcome. Ground truth only names a failure's cause.
        const bool shared = std::ranges::count(m_users, channel, &HoppingUser::GetChannel) > 1;
        const auto [count, fate] = user.IsAcknowledged() ? std::pair(&m_success, "delivered")
                                   : !channel            ? std::pair(&m_silent, "")
                                   : m_jammer->IsChosen(*channel) ? std::pair(&m_jammed, "jammed")
                                   : shared ? std::pair(&m_collided, "collided")
                                            : std::pair(&m_faded, "faded");
        ++**count;
        m_recording.End(i, fate, user.GetConfirmTime());
        if (m_recording)
        {
            m_features.Observe(2 * i, user, *m_sensors[i]);
        }
    }
    m_features.EndSlot();
    for (const auto* count : {&m_success, &m_jammed, &m_collided, &m_faded, &m_silent, &m_switches})
    {
        **count /= m_userCount;
    }
}

void
Jamming::ReportToJammer()
{
    const auto sensor = m_jammer->GetSensor();
    for (uint32_t unit = 0; unit < m_units; ++unit)
    {
        const auto heard = m_heard.All().subspan(unit * 3 * m_channels, 3 * m_channels);
        const uint32_t own = m_targets[unit];
        for (uint32_t channel = 0; channel < m_channels; ++channel)
        {
            heard[channel] = channel == own;
            heard[m_channels + channel] = m_jammer->IsChosen(channel);
            const double level =
                (sensor->GetPowerDbm(channel) - QUIET_DBM) / (LOUD_DBM - QUIET_DBM);
            heard[2 * m_channels + channel] = std::clamp(level, 0.0, 1.0);
        }
        // Units on one channel share its hit, so that the sum counts each channel once.
        m_hits[unit] = sensor->IsBusy(own) ? 1.0 / std::ranges::count(m_targets.All(), own) : 0;
    }
}

} // namespace

int
main()
{
    netduel::Episode episode({"ns3::Jammer::*",
                              "ns3::EnergySensor::*",
                              "ns3::WaveformGenerator::*",
                              "ns3::SpectrumAnalyzer::Resolution",
                              "ns3::*MobilityModel::*",
                              "ns3::RandomRectanglePositionAllocator::*",
                              "ns3::MatrixPropagationLossModel::*",
                              "ns3::LogDistancePropagationLossModel::*",
                              "ns3::NakagamiPropagationLossModel::*",
                              "ns3::lrwpan::LrWpanMac::PanId",
                              "ns3::lrwpan::LrWpanNetDevice::*"});
    Simulator::SetScheduler(ObjectFactory("ns3::PriorityQueueScheduler"));
    Jamming(episode).Run();
    Simulator::Destroy();
    return 0;
}
