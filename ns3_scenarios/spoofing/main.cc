// Alice and Eve send to Bob under one address. A step is a batch of frames that Bob has decoded.

#include "frame-export.h"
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
    void PlanAttack();
    bool ChooseEve();
    void SendFrame();
    bool Receive(Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address& source);
    void Capture(Ptr<const Packet> packet, const Address& source);
    void ShowHeldFrames();
    void ShowResponse(size_t row, const ComplexMatrixArray& response);
    void JudgeHeldFrames();

    netduel::Episode& m_episode;
    const uint32_t m_frames{m_episode.Get<uint32_t>("frames_per_step")};
    const uint32_t m_antennas{m_episode.Get<uint32_t>("antennas")};
    const uint32_t m_subcarriers{m_episode.Get<uint32_t>("subcarriers")};
    const bool m_judgesFrames{m_episode.Get<std::string>("decision") == "frames"};
    const double m_checkedShare{m_episode.Get<double>("checked_share")};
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
    double m_enrolmentAmplitude{1};

    // About the frames that wait for their verdicts. The first response is the reference's.
    netduel::Array<float> m_seen{m_episode.AddObservation<float>("seen", {1, m_frames})};
    netduel::Array<bool> m_truth{m_episode.AddObservation<bool>("held_authentic", {m_frames})};
    netduel::Array<double> m_threshold{m_episode.AddAction<double>("threshold", {1, 1})};
    netduel::Array<float> m_responses{m_episode.AddObservation<float>(
        "responses",
        {1, m_judgesFrames ? m_frames + 1 : 1, m_antennas, m_subcarriers, 2})};
    netduel::Array<bool> m_accept{m_episode.AddAction<bool>("accept", {1, m_frames})};

    // Eve's share of the next step, and by how much her earlier ones stayed below the attack rate.
    netduel::Array<double> m_share{m_episode.AddAction<double>("share")};
    netduel::Array<double> m_powerChange{m_episode.AddAction<double>("power_change_db")};
    netduel::Array<double> m_savedShare{m_episode.AddObservation<double>("saved_share")};

    // About the frames that were judged last.
    netduel::Array<float> m_distances{m_episode.AddObservation<float>("distances", {m_frames})};
    netduel::Array<bool> m_authentic{m_episode.AddObservation<bool>("authentic", {m_frames})};
    netduel::Array<bool> m_checked{m_episode.AddObservation<bool>("checked", {m_frames})};
    netduel::Array<bool> m_accepted{m_episode.AddObservation<bool>("accepted", {m_frames})};
    netduel::Array<double> m_usedThreshold{m_episode.AddSeries("threshold")};
    netduel::Array<double> m_aliceFrames{m_episode.AddSeries("alice_frames")};
    netduel::Array<double> m_falseAlarms{m_episode.AddSeries("false_alarms")};
    netduel::Array<double> m_eveFrames{m_episode.AddSeries("eve_frames")};
    netduel::Array<double> m_misses{m_episode.AddSeries("misses")};
    netduel::Array<double> m_lostFrames{m_episode.AddSeries("lost_frames")};

    const Radios m_radios{m_episode};
    const Ptr<ChannelEstimatingPhy> m_bobsPhy{ChannelEstimationHelper::GetPhy(m_radios.bob)};
    const Ptr<SpoofingDetector> m_detector{CreateObject<SpoofingDetector>()};
    const Ptr<UniformRandomVariable> m_slotDraw{CreateObject<UniformRandomVariable>()};
    const Ptr<UniformRandomVariable> m_rateDraw{CreateObject<UniformRandomVariable>()};
    const Ptr<UniformRandomVariable> m_checkDraw{CreateObject<UniformRandomVariable>()};
    netduel::Recording m_recording{m_episode};
    const Ptr<PcapFileWrapper> m_pcap{m_recording.CreatePcap(PcapHelper::DLT_EN10MB)};
    std::vector<HeldFrame> m_held;
    std::optional<FrameExport> m_export;
};

Spoofing::Spoofing(netduel::Episode& episode)
    : m_episode(episode)
{
    m_slotDraw->SetStream(netduel::TRAFFIC);
    m_rateDraw->SetStream(netduel::ATTACKER);
    m_checkDraw->SetStream(netduel::DEFENDER);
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
                         responses ? m_antennas : 0,
                         m_subcarriers);
    }
}

void
Spoofing::Run()
{
    m_episode.Open();
    *m_share = m_budget; // the first frames come before the first decision
    PlanAttack();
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
Spoofing::PlanAttack()
{
    if (!m_eveIsAgent)
    {
        m_attackRate = m_attackRates[m_rateDraw->GetInteger(0, m_attackRates.size() - 1)];
        return;
    }
    const double allowed = *m_savedShare + m_budget;
    m_attackRate = std::min(*m_share, allowed);
    *m_savedShare = allowed - m_attackRate;
    m_radios.ChangeEvesPower(*m_powerChange);
}

/// Whether this slot is Eve's. A sender whose recorded frames are used up leaves it to the other.
bool
Spoofing::ChooseEve()
{
    const bool drawn = m_slotDraw->GetValue() < m_attackRate;
    return !m_radios.IsUsedUp(m_radios.eve) && (drawn || m_radios.IsUsedUp(m_radios.alice));
}

void
Spoofing::SendFrame()
{
    if (m_slot - m_lastUsefulSlot > MOST_SLOTS_WITHOUT_A_FRAME)
    {
        m_episode.Refuse("Bob has decoded nothing for 10 s, so the step would never end. Raise "
                         "alice_power_dbm and eve_power_dbm, or move them nearer.");
    }
    const bool spoofed = m_detector->IsEnrolled() && ChooseEve();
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
    m_recording.Hop(packet->GetUid(), GetId(m_radios.bob));
    KeyedTagHeader tag;
    packet->PeekHeader(tag);
    const bool checked = !m_detector->IsEnrolled() || m_checkDraw->GetValue() < m_checkedShare;
    const HeldFrame frame{packet->GetUid(),
                          Simulator::Now(),
                          m_bobsPhy->GetLastEstimate(),
                          tag.IsValid(SHARED_KEY),
                          checked};
    if (m_detector->IsEnrolled())
    {
        m_held.push_back(frame);
    }
    else
    {
        m_recording.End(frame.uid, "delivered");
        m_enrolmentAmplitude = std::sqrt(GetMeanPower(*frame.response));
    }
    m_detector->Receive(frame.response, frame.checked && frame.authentic);
    if (m_held.size() < m_frames)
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
    PlanAttack();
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
        m_truth[i] = m_held[i].authentic;
    }
    for (uint32_t row = 0; m_judgesFrames && row <= m_frames; ++row)
    {
        ShowResponse(row, row == 0 ? *m_detector->GetReference() : *m_held[row - 1].response);
    }
}

/// Relative to the enrolment frame, so that a network gets numbers near 1.
void
Spoofing::ShowResponse(size_t row, const ComplexMatrixArray& response)
{
    size_t at = row * response.GetSize() * 2;
    for (size_t antenna = 0; antenna < m_antennas; ++antenna)
    {
        for (size_t subcarrier = 0; subcarrier < m_subcarriers; ++subcarrier)
        {
            const auto value = response.Elem(antenna, 0, subcarrier) / m_enrolmentAmplitude;
            m_responses[at++] = value.real();
            m_responses[at++] = value.imag();
        }
    }
}

void
Spoofing::JudgeHeldFrames()
{
    *m_usedThreshold = m_judgesFrames ? NAN : *m_threshold;
    *m_lostFrames = std::exchange(m_lostInStep, 0);
    const auto verdicts =
        m_judgesFrames ? m_detector->Judge(std::vector<bool>(&m_accept[0], &m_accept[0] + m_frames))
                       : m_detector->Judge(*m_threshold);
    if (m_recording && !m_judgesFrames)
    {
        m_recording.Note((std::ostringstream() << "Threshold " << *m_threshold).str());
    }
    for (uint32_t i = 0; i < m_frames; ++i)
    {
        const auto& verdict = verdicts[i];
        const HeldFrame& frame = m_held[i];
        m_distances[i] = verdict.distance;
        m_accepted[i] = verdict.accepted;
        m_checked[i] = frame.checked;
        m_authentic[i] = frame.authentic;
        m_recording.End(frame.uid, verdict.accepted ? "delivered" : "rejected");
        ++*(frame.authentic ? m_aliceFrames : m_eveFrames);
        *(frame.authentic ? m_falseAlarms : m_misses) += verdict.accepted != frame.authentic;
        if (m_export)
        {
            m_export->Write(m_step, frame, verdict);
        }
    }
    m_held.clear();
}

} // namespace

int
main()
{
    netduel::Episode episode({"ns3::ScattererSpectrumPropagationLossModel::*",
                              "ns3::MeasuredSpectrumPropagationLossModel::*",
                              "ns3::ChannelEstimatingPhy::*",
                              "ns3::HierarchicalMobilityModel::*",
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
