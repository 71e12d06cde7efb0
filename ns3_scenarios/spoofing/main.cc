// Alice and Eve send to Bob under one address. A step is a batch of frames that Bob has decoded.

#include "frame-export.h"
#include "ns3_scenarios/models/channel-estimation/channel-estimation-helper.h"
#include "ns3_scenarios/models/spoofing-detector/keyed-tag-header.h"
#include "ns3_scenarios/recording.h"
#include "radios.h"

#include "ns3/ethernet-header.h"

using namespace ns3;

namespace
{

constexpr uint32_t FRAME_BYTES = 100;
constexpr uint16_t ETHER_TYPE = 0x88b5; // set aside for experiments
constexpr uint64_t SHARED_KEY = 1;
constexpr uint64_t EVES_GUESS = 2;
constexpr uint64_t MOST_SLOTS_WITHOUT_A_FRAME = 10'000;

uint32_t
GetId(Ptr<NetDevice> radio)
{
    return radio->GetNode()->GetId();
}

class Spoofing
{
  public:
    explicit Spoofing(netduel::Episode& episode);

    void Run();

  private:
    void ChooseAttackRate();
    void SendFrame();
    bool Receive(Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address& source);
    void Capture(Ptr<const Packet> packet, const Address& source);
    void ShowHeldFrames();
    void JudgeHeldFrames();

    netduel::Episode& m_episode;
    const uint32_t m_frames{m_episode.Get<uint32_t>("frames_per_step")};
    const uint64_t m_length{m_episode.GetLength()};
    const bool m_audited{m_episode.Get<std::string>("reference") == "audited"};
    const std::vector<double> m_attackRates{
        m_episode.GetSettings().GetList<double>("attack_rates")};
    const bool m_eveIsAgent{m_episode.GetSettings().Has("eve")};
    const double m_budget{m_episode.Get<double>("attack_rate")};
    const Time m_slotTime{MilliSeconds(1)};
    uint64_t m_step{0};
    uint64_t m_slot{0};
    uint64_t m_lastUsefulSlot{0};
    uint64_t m_lostInStep{0};
    double m_attackRate{0};

    // About the frames that wait for a threshold.
    netduel::Array<float> m_seen{m_episode.AddObservation<float>("seen", {1, m_frames})};
    netduel::Array<bool> m_truth{m_episode.AddObservation<bool>("held_authentic", {m_frames})};
    netduel::Array<double> m_threshold{m_episode.AddAction<double>("threshold", {1, 1})};

    // Eve's share of the next step, and by how much her earlier ones stayed below the attack rate.
    netduel::Array<double> m_share{m_episode.AddAction<double>("share", {1, 1})};
    netduel::Array<double> m_savedShare{m_episode.AddObservation<double>("saved_share")};

    // About the frames that were judged last.
    netduel::Array<float> m_distances{m_episode.AddObservation<float>("distances", {m_frames})};
    netduel::Array<bool> m_authentic{m_episode.AddObservation<bool>("authentic", {m_frames})};
    netduel::Array<double> m_usedThreshold{m_episode.AddSeries("threshold")};
    netduel::Array<double> m_aliceFrames{m_episode.AddSeries("alice_frames")};
    netduel::Array<double> m_falseAlarms{m_episode.AddSeries("false_alarms")};
    netduel::Array<double> m_eveFrames{m_episode.AddSeries("eve_frames")};
    netduel::Array<double> m_misses{m_episode.AddSeries("misses")};
    netduel::Array<double> m_lostFrames{m_episode.AddSeries("lost_frames")};

    const Radios m_radios{CreateRadios(m_episode)};
    const Ptr<ChannelEstimatingPhy> m_bobsPhy{ChannelEstimationHelper::GetPhy(m_radios.bob)};
    const Ptr<SpoofingDetector> m_detector{CreateObject<SpoofingDetector>()};
    const Ptr<UniformRandomVariable> m_slotDraw{CreateObject<UniformRandomVariable>()};
    const Ptr<UniformRandomVariable> m_rateDraw{CreateObject<UniformRandomVariable>()};
    netduel::Recording m_recording{m_episode};
    const Ptr<PcapFileWrapper> m_pcap{m_recording.CreatePcap(PcapHelper::DLT_EN10MB)};
    std::vector<uint64_t> m_heldUids = std::vector<uint64_t>(m_frames);
    std::optional<FrameExport> m_export;
};

Spoofing::Spoofing(netduel::Episode& episode)
    : m_episode(episode)
{
    m_slotDraw->SetStream(netduel::TRAFFIC);
    m_rateDraw->SetStream(netduel::ATTACKER);
    m_detector->SetAttribute("Reference", StringValue(episode.Get<std::string>("reference")));
    m_radios.bob->SetReceiveCallback(MakeCallback(&Spoofing::Receive, this));
    m_bobsPhy->TraceConnectWithoutContext(
        "RxEndError",
        Callback<void, Ptr<const Packet>>([this](Ptr<const Packet> packet) {
            ++m_lostInStep;
            m_recording.End(packet->GetUid(), "faded");
        }));
    m_recording.SetRole(GetId(m_radios.alice), netduel::Recording::PLAIN, "Alice");
    m_recording.SetRole(GetId(m_radios.eve), netduel::Recording::ATTACKER, "Eve");
    m_recording.SetRole(GetId(m_radios.bob), netduel::Recording::SINK, "Bob");
    if (episode.HasOutput() && episode.GetSettings().Has("export"))
    {
        const bool responses = episode.Get<std::string>("export") == "responses";
        m_export.emplace(episode.GetOutputPath("-frames.npy"),
                         m_length * m_frames,
                         responses ? episode.Get<uint32_t>("antennas") : 0,
                         SUBCARRIERS);
    }
}

void
Spoofing::Run()
{
    m_episode.Open();
    *m_share = m_budget; // the first frames come before the first decision
    ChooseAttackRate();
    Simulator::ScheduleNow(&Spoofing::SendFrame, this);
    Simulator::Run();
    if (m_export)
    {
        m_export->Close();
    }
    m_episode.Finish(m_step);
}

/// Eve's one decision in a step.
void
Spoofing::ChooseAttackRate()
{
    if (!m_eveIsAgent)
    {
        m_attackRate = m_attackRates[m_rateDraw->GetInteger(0, m_attackRates.size() - 1)];
        return;
    }
    const double allowed = *m_savedShare + m_budget;
    m_attackRate = std::min(*m_share, allowed);
    *m_savedShare = allowed - m_attackRate;
}

void
Spoofing::SendFrame()
{
    if (m_slot - m_lastUsefulSlot > MOST_SLOTS_WITHOUT_A_FRAME)
    {
        m_episode.Refuse("Bob has decoded nothing for 10 s, so the step would never end. Raise "
                         "alice_power_dbm and eve_power_dbm, or move them nearer.");
    }
    const bool spoofed = m_detector->IsEnrolled() && m_slotDraw->GetValue() < m_attackRate;
    const KeyedTagHeader tag(m_slot++, spoofed ? EVES_GUESS : SHARED_KEY);
    auto packet = Create<Packet>(FRAME_BYTES - tag.GetSerializedSize());
    packet->AddHeader(tag);
    const auto sender = spoofed ? m_radios.eve : m_radios.alice;
    const auto kind = spoofed ? "forged" : m_detector->IsEnrolled() ? "authentic" : "enrolment";
    m_recording.Send(packet->GetUid(), GetId(sender), GetId(m_radios.bob), FRAME_BYTES, kind);
    sender->SendFrom(packet, m_radios.alice->GetAddress(), m_radios.bob->GetAddress(), ETHER_TYPE);
    Simulator::Schedule(m_slotTime, &Spoofing::SendFrame, this);
}

bool
Spoofing::Receive(Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address& source)
{
    m_lastUsefulSlot = m_slot;
    Capture(packet, source);
    if (m_export && m_detector->IsEnrolled())
    {
        m_export->Hold(m_bobsPhy->GetLastEstimate());
    }
    m_recording.Hop(packet->GetUid(), GetId(m_radios.bob));
    m_heldUids[m_detector->GetNHeld()] = packet->GetUid();
    if (!m_detector->IsEnrolled())
    {
        m_recording.End(packet->GetUid(), "delivered");
    }
    KeyedTagHeader tag;
    packet->PeekHeader(tag);
    m_detector->Receive(*m_bobsPhy->GetLastEstimate(), tag.IsValid(SHARED_KEY));
    if (m_detector->GetNHeld() < m_frames)
    {
        return true;
    }

    ShowHeldFrames();
    if (m_step == m_length) // this batch is only the last decision's next observation
    {
        Simulator::Stop();
        return true;
    }
    m_episode.Exchange(m_step);
    JudgeHeldFrames();
    ChooseAttackRate();
    ++m_step;
    return true;
}

/// ALOHA's header has no link type in pcap, but Ethernet's holds the same fields.
void
Spoofing::Capture(Ptr<const Packet> packet, const Address& source)
{
    if (m_pcap)
    {
        EthernetHeader header;
        header.SetSource(Mac48Address::ConvertFrom(source));
        header.SetDestination(Mac48Address::ConvertFrom(m_radios.bob->GetAddress()));
        header.SetLengthType(ETHER_TYPE);
        m_pcap->Write(Simulator::Now(), header, packet);
    }
}

void
Spoofing::ShowHeldFrames()
{
    // Under the other rules a distance depends on the threshold, so Bob sees the previous step's.
    const auto held = m_detector->Preview(0);
    for (uint32_t i = 0; i < m_frames; ++i)
    {
        m_seen[i] = m_audited || m_step == 0 ? held[i].distance : m_distances[i];
        m_truth[i] = held[i].authentic;
    }
}

void
Spoofing::JudgeHeldFrames()
{
    *m_usedThreshold = *m_threshold;
    *m_lostFrames = std::exchange(m_lostInStep, 0);
    const auto verdicts = m_detector->Judge(*m_threshold);
    if (m_recording)
    {
        m_recording.Note((std::ostringstream() << "Threshold " << *m_threshold).str());
    }
    for (uint32_t i = 0; i < m_frames; ++i)
    {
        const auto& verdict = verdicts[i];
        m_distances[i] = verdict.distance;
        m_authentic[i] = verdict.authentic;
        m_recording.End(m_heldUids[i], verdict.accepted ? "delivered" : "rejected");
        ++*(verdict.authentic ? m_aliceFrames : m_eveFrames);
        *(verdict.authentic ? m_falseAlarms : m_misses) += verdict.accepted != verdict.authentic;
        if (m_export)
        {
            m_export->Write(m_step, verdict);
        }
    }
}

} // namespace

int
main()
{
    netduel::Episode episode({"ns3::ScattererSpectrumPropagationLossModel::*",
                              "ns3::SpoofingDetector::*",
                              "ns3::HalfDuplexIdealPhy::Rate",
                              "ns3::AlohaNoackNetDevice::*",
                              "ns3::UniformPlanarArray::Num*",
                              "ns3::UniformPlanarArray::IsDualPolarized",
                              "ns3::UniformRandomVariable::*",
                              "ns3::MobilityModel::*",
                              "ns3::RandomWalk2dMobilityModel::Bounds",
                              "ns3::RandomWalk2dMobilityModel::Distance",
                              "ns3::RandomWalk2dMobilityModel::Mode",
                              "ns3::RandomWalk2dMobilityModel::Speed",
                              "ns3::FriisPropagationLossModel::Frequency",
                              "ns3::ThreeGppSpectrumPropagationLossModel::*",
                              "ns3::ThreeGppChannelModel::ChannelConditionModel",
                              "ns3::ThreeGppChannelModel::Frequency",
                              "ns3::ThreeGppChannelModel::Scenario"});
    Spoofing(episode).Run();
    Simulator::Destroy();
    return 0;
}
