#include "leach-sensor.h"

#include "heed-set-up.h"
#include "leach-steady-state.h"
#include "pegasis-set-up.h"
#include "robust-set-up.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/log.h"

#include <algorithm>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("LeachSensor");
NS_OBJECT_ENSURE_REGISTERED(LeachSensor);

namespace
{

uint32_t
RoundsPerEpoch(double headShare)
{
    return std::lround(std::clamp(1 / headShare, 1.0, 1e9));
}

} // namespace

TypeId
LeachSensor::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::LeachSensor")
            .SetParent<Application>()
            .SetGroupName("Netduel")
            .AddConstructor<LeachSensor>()
            .AddAttribute("Watched",
                          "Whether it is on the heads' watch list. If so, it never leads.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&LeachSensor::m_watched),
                          MakeBooleanChecker())
            .AddAttribute("MergeEnergy",
                          "Joules per bit of each reading that a head merges.",
                          DoubleValue(5e-9),
                          MakeDoubleAccessor(&LeachSensor::m_mergeEnergy),
                          MakeDoubleChecker<double>(0))
            .AddAttribute("InspectEnergy",
                          "Joules for each reading that a head inspects.",
                          DoubleValue(100e-6),
                          MakeDoubleAccessor(&LeachSensor::m_inspectEnergy),
                          MakeDoubleChecker<double>(0))
            .AddTraceSource("Tx",
                            "The sensor hands a frame to its radio: the addressee, and the frame.",
                            MakeTraceSourceAccessor(&LeachSensor::m_txTrace),
                            "ns3::LeachSensor::FrameCallback")
            .AddTraceSource("Rx",
                            "A frame for this sensor or for everyone arrives, and its sender.",
                            MakeTraceSourceAccessor(&LeachSensor::m_rxTrace),
                            "ns3::LeachSensor::FrameCallback")
            .AddTraceSource("FrameTx",
                            "Any frame starts: its bytes on air, and how far it has to go.",
                            MakeTraceSourceAccessor(&LeachSensor::m_frameTxTrace),
                            "ns3::LeachSensor::MessageTxCallback")
            .AddTraceSource("MessageTx",
                            "Part of a reading or aggregate was sent: its bytes, and how far.",
                            MakeTraceSourceAccessor(&LeachSensor::m_messageTxTrace),
                            "ns3::LeachSensor::MessageTxCallback")
            .AddTraceSource("MessageRx",
                            "Part of a member's reading arrived: its bytes.",
                            MakeTraceSourceAccessor(&LeachSensor::m_messageRxTrace),
                            "ns3::LeachSensor::MessageRxCallback")
            .AddTraceSource("Merge",
                            "This head merged a period's readings, for so many joules.",
                            MakeTraceSourceAccessor(&LeachSensor::m_mergeTrace),
                            "ns3::LeachSensor::JoulesCallback")
            .AddTraceSource("Judged",
                            "This head received a watched member's reading. NONE means unchecked.",
                            MakeTraceSourceAccessor(&LeachSensor::m_judgedTrace),
                            "ns3::LeachSensor::VerdictCallback")
            .AddTraceSource("Verdict",
                            "What this watched member heard in the slot after its reading.",
                            MakeTraceSourceAccessor(&LeachSensor::m_verdictTrace),
                            "ns3::LeachSensor::VerdictCallback")
            .AddTraceSource("Resend",
                            "This member starts to send the true reading, after a failed one.",
                            MakeTraceSourceAccessor(&LeachSensor::m_resendTrace),
                            "ns3::LeachSensor::IdCallback")
            .AddTraceSource("Death",
                            "The sensor finds a battery empty.",
                            MakeTraceSourceAccessor(&LeachSensor::m_deathTrace),
                            "ns3::LeachSensor::IdCallback");
    return tid;
}

double
LeachSensor::GetThreshold(double headShare, uint32_t round)
{
    // Equal to P / (1 - P (r mod 1/P)), but exactly 1 in the last round of an epoch.
    const uint32_t epoch = RoundsPerEpoch(headShare);
    return 1.0 / (epoch - round % epoch);
}

LeachSensor::LeachSensor()
    : m_electionRandom(CreateObject<UniformRandomVariable>()),
      m_timingRandom(CreateObject<UniformRandomVariable>())
{
}

LeachSensor::~LeachSensor() = default;

void
LeachSensor::DoDispose()
{
    m_radio->Dispose();
    m_batteries.clear();
    m_network = nullptr;
    m_tamper.Nullify();
    m_inspect.Nullify();
    m_detector.Nullify();
    Application::DoDispose();
}

void
LeachSensor::SetRadio(Ptr<SensorRadio> radio)
{
    m_radio = radio;
    radio->SetReceiveCallback(MakeCallback(&LeachSensor::OnReceive, this));
    radio->TraceConnectWithoutContext("FrameTx", MakeCallback(&LeachSensor::OnFrameTx, this));
}

void
LeachSensor::AddBattery(Ptr<Battery> battery)
{
    m_batteries.push_back(battery);
}

void
LeachSensor::SetTamperCallback(Callback<bool, LeachId> callback)
{
    m_tamper = callback;
}

void
LeachSensor::SetInspectCallback(Callback<bool, LeachId> callback)
{
    m_inspect = callback;
}

void
LeachSensor::SetDetectorCallback(Callback<bool, bool> callback)
{
    m_detector = callback;
}

void
LeachSensor::SetAttack(Ptr<LeachAttack> attack)
{
    m_attack = attack;
}

int64_t
LeachSensor::AssignStreams(int64_t stream)
{
    m_electionRandom->SetStream(stream);
    m_timingRandom->SetStream(stream + 1);
    return 2 + m_radio->AssignStreams(stream + 2);
}

void
LeachSensor::Enrol(Ptr<LeachNetwork> network, LeachId id)
{
    m_network = network;
    m_id = id;
    m_assignment = network->GetTimetable().AssignDirect(id);
    m_steadyState = std::make_unique<LeachSteadyState>(*this);
    m_radio->SetSentCallback(MakeCallback(&LeachSteadyState::OnSent, m_steadyState.get()));
    m_firstEnergy = GetRemainingEnergy();
    m_setUp = CreateSetUp();
}

std::unique_ptr<LeachSetUp>
LeachSensor::CreateSetUp()
{
    switch (m_network->GetProtocol())
    {
    case LeachProtocol::DIRECT:
        return nullptr;
    case LeachProtocol::LEACH_C:
        return std::make_unique<LeachCentralSetUp>(*this);
    case LeachProtocol::HEED:
        return std::make_unique<HeedSetUp>(*this);
    case LeachProtocol::PEGASIS:
        return std::make_unique<PegasisSetUp>(*this);
    case LeachProtocol::ROBUST:
        return std::make_unique<RobustSetUp>(*this);
    default:
        return std::make_unique<LeachDistributedSetUp>(*this);
    }
}

bool
LeachSensor::Volunteer()
{
    const LeachProtocol protocol = m_network->GetProtocol();
    const uint32_t round = m_network->GetRound();
    double share = m_setUp->GetHeadShare();
    if (protocol == LeachProtocol::SEP || protocol == LeachProtocol::DEEC)
    {
        share *= m_firstEnergy / m_network->GetMeanBattery();
    }
    if (protocol != LeachProtocol::DEEC)
    {
        const uint32_t epoch = RoundsPerEpoch(share);
        const bool hasLed = m_lastRoundAsHead && *m_lastRoundAsHead / epoch == round / epoch;
        return DrawElection() < GetThreshold(share, round) && !hasLed;
    }
    // No sensor knows the true mean. Once the estimate is 0, each takes its own energy for it.
    if (const double mean = m_network->GetExpectedMeanEnergy(); mean > 0)
    {
        share *= GetRemainingEnergy() / mean;
    }
    const uint32_t epoch = RoundsPerEpoch(share);
    const bool hasLed = m_lastRoundAsHead && round - *m_lastRoundAsHead < epoch;
    return DrawElection() * (1 - share * (round % epoch)) < share && !hasLed;
}

void
LeachSensor::BeginRound(bool elected)
{
    NS_LOG_INFO("Sensor " << m_id << (elected ? " is elected" : " is not elected"));
    m_assignment = m_network->GetTimetable().AssignDirect(m_id);
    if (m_attack)
    {
        m_attack->BeginRound();
        elected |= m_attack->IsActive();
    }
    if (m_setUp && UpdateAlive())
    {
        m_settingUp = true;
        m_radio->Tune(LeachTimetable::COMMON_CHANNEL);
        m_setUp->Begin(elected && !m_watched);
    }
}

void
LeachSensor::BeginPeriod(uint32_t period)
{
    if (!UpdateAlive())
    {
        return;
    }
    if (period == 0)
    {
        m_settingUp = false;
        m_radio->Flush();
        m_radio->Sleep();
        m_radio->Tune(m_assignment.channel);
    }
    m_steadyState->BeginPeriod();
}

void
LeachSensor::Assign(const LeachAssignment& assignment)
{
    m_assignment = assignment;
    if (assignment.role == LeachAssignment::HEAD)
    {
        NoteLead();
    }
}

void
LeachSensor::NoteLead()
{
    m_lastRoundAsHead = m_network->GetRound();
}

bool
LeachSensor::Commits(LeachAttack::Kind attack)
{
    return m_attack && m_attack->Commits(attack);
}

double
LeachSensor::DrawElection()
{
    return m_electionRandom->GetValue();
}

double
LeachSensor::DrawTiming(double from, double to)
{
    return m_timingRandom->GetValue(from, to);
}

void
LeachSensor::Send(LeachId to,
                  const LeachFrame& frame,
                  SensorRadio::Access access,
                  int powerDbm,
                  const Tag* tag)
{
    const auto payload = frame.ToPacket();
    if (tag)
    {
        payload->AddPacketTag(*tag);
    }
    m_txTrace(to, frame);
    m_radio->Send({static_cast<uint16_t>(to + 1), payload, access, powerDbm});
}

void
LeachSensor::OnFrameTx(uint32_t bytes, uint16_t address)
{
    m_frameTxTrace(bytes, m_network->GetDistance(m_id, address - 1));
}

void
LeachSensor::OnReceive(uint16_t address, Ptr<Packet> payload)
{
    const LeachId sender = address - 1;
    if (!UpdateAlive() || address > m_network->GetTimetable().sensors)
    {
        return;
    }
    const auto frame = LeachFrame::Parse(payload);
    m_rxTrace(sender, frame);
    if (m_settingUp)
    {
        m_setUp->Receive(sender, frame);
    }
    else
    {
        m_steadyState->Receive(sender, frame, payload);
    }
}

void
LeachSensor::Debit(double joules)
{
    for (const auto& battery : m_batteries)
    {
        battery->Debit(joules);
    }
}

bool
LeachSensor::UpdateAlive()
{
    if (m_alive && std::ranges::any_of(m_batteries, &Battery::IsEmpty))
    {
        m_alive = false;
        m_radio->Flush();
        m_radio->Sleep();
        std::ranges::for_each(m_batteries, &Battery::Disconnect);
        NS_LOG_INFO("Sensor " << m_id << " dies");
        m_deathTrace(m_id);
    }
    return m_alive;
}

double
LeachSensor::GetRemainingEnergy() const
{
    double joules = Battery::ENDLESS_J;
    for (const auto& battery : m_batteries)
    {
        joules = std::min(joules, battery->GetRemainingEnergy());
    }
    return joules;
}

LeachId
LeachSensor::GetId() const
{
    return m_id;
}

Ptr<SensorRadio>
LeachSensor::GetRadio() const
{
    return m_radio;
}

const std::vector<Ptr<Battery>>&
LeachSensor::GetBatteries() const
{
    return m_batteries;
}

Ptr<LeachAttack>
LeachSensor::GetAttack() const
{
    return m_attack;
}

LeachNetwork&
LeachSensor::GetNetwork() const
{
    return *m_network;
}

bool
LeachSensor::IsWatched() const
{
    return m_watched;
}

std::optional<uint32_t>
LeachSensor::GetLastRoundAsHead() const
{
    return m_lastRoundAsHead;
}

const LeachAssignment&
LeachSensor::GetAssignment() const
{
    return m_assignment;
}

} // namespace ns3
