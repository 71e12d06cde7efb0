#include "jammer.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/lr-wpan-spectrum-value-helper.h"
#include "ns3/non-communicating-net-device.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <numeric>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("Jammer");
NS_OBJECT_ENSURE_REGISTERED(Jammer);

constexpr double JAMMER_DUTY_CYCLE = 0.99;

TypeId
Jammer::GetTypeId()
{
    // A new checker for each attribute: ObjectFactory tells attributes apart by their checkers.
    const auto patterns = [] {
        return MakeEnumChecker(SWEEP,
                               "sweep",
                               REVERSE_SWEEP,
                               "reverse-sweep",
                               SLOW_SWEEP,
                               "slow-sweep",
                               RANDOM,
                               "random",
                               SEARCH,
                               "search",
                               REACTIVE,
                               "reactive",
                               TOLD,
                               "told");
    };
    static TypeId tid =
        TypeId("ns3::Jammer")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<Jammer>()
            .AddAttribute("Slot",
                          "The time between choices. Without SetBursts(), a burst fills 99% of it.",
                          TimeValue(MilliSeconds(10)),
                          MakeTimeAccessor(&Jammer::m_slot),
                          MakeTimeChecker())
            .AddAttribute("TxPower",
                          "The power on each jammed channel, in dBm.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&Jammer::m_powerDbm),
                          MakeDoubleChecker<double>())
            .AddAttribute("Width",
                          "How many channels are jammed in a slot.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&Jammer::m_width),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("Pattern",
                          "How the channels are chosen.",
                          EnumValue(SWEEP),
                          MakeEnumAccessor<Pattern>(&Jammer::m_pattern),
                          patterns())
            .AddAttribute("SecondPattern",
                          "The pattern that takes turns with the first.",
                          EnumValue(RANDOM),
                          MakeEnumAccessor<Pattern>(&Jammer::m_secondPattern),
                          patterns())
            .AddAttribute("ChangeEvery",
                          "The slots in a pattern's turn, or 0 to keep the first pattern.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&Jammer::m_changeEvery),
                          MakeUintegerChecker<uint64_t>())
            .AddAttribute("Budget",
                          "The most watts that pulsed or triggered bursts radiate on average.",
                          DoubleValue(0.01),
                          MakeDoubleAccessor(&Jammer::m_budgetWatts),
                          MakeDoubleChecker<double>(0))
            .AddAttribute("Reserve",
                          "It saves up the energy for this much jamming, or for one longer burst.",
                          TimeValue(MilliSeconds(1)),
                          MakeTimeAccessor(&Jammer::m_reserve),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("ReactionTime",
                          "From the start of a frame until a triggered burst.",
                          TimeValue(MicroSeconds(10)),
                          MakeTimeAccessor(&Jammer::m_reactionTime),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("Sensitivity",
                          "The weakest signal, in dBm, that its own bands hear.",
                          DoubleValue(-82),
                          MakeDoubleAccessor(&Jammer::m_sensitivityDbm),
                          MakeDoubleChecker<double>())
            .AddTraceSource("Burst",
                            "A burst begins on a channel.",
                            MakeTraceSourceAccessor(&Jammer::m_burstTrace),
                            "ns3::Jammer::BurstCallback");
    return tid;
}

Jammer::Jammer()
    : m_random(CreateObject<UniformRandomVariable>())
{
}

void
Jammer::Attach(Ptr<Node> node, Ptr<ChannelPlan> plan)
{
    std::vector<Ptr<JammerBand>> bands;
    for (uint32_t channel = 0; channel < plan->GetN(); ++channel)
    {
        bands.push_back(CreateObject<JammerBand>(plan->GetMedium(channel), [=](double dbm) {
            return lrwpan::LrWpanSpectrumValueHelper().CreateTxPowerSpectralDensity(
                dbm,
                ChannelPlan::GetNumber(channel));
        }));
    }
    Attach(node, bands);
    if (m_pattern >= REACTIVE || (m_changeEvery && m_secondPattern >= REACTIVE))
    {
        m_sensor = CreateObjectWithAttributes<EnergySensor>("Slot", TimeValue(m_slot));
        m_sensor->TraceConnectWithoutContext("Report", MakeCallback(&Jammer::Hear, this));
        m_sensor->Start(plan, bands[0]->GetMobility(), bands[0]->GetDevice());
    }
}

void
Jammer::Attach(Ptr<Node> node, std::vector<Ptr<JammerBand>> bands)
{
    NS_ABORT_MSG_IF(m_width > bands.size(), "The jammer is wider than its channels");
    const auto device = CreateObject<NonCommunicatingNetDevice>();
    node->AddDevice(device);
    m_bands = std::move(bands);
    for (const auto& band : m_bands)
    {
        band->SetDevice(device);
        band->SetMobility(node->GetObject<MobilityModel>());
    }
    m_chosen.assign(m_bands.size(), false);
    m_lastHeard.assign(m_bands.size(), {-1, 0});
}

void
Jammer::DoDispose()
{
    std::ranges::for_each(m_bands, &JammerBand::Dispose);
    m_sensor = nullptr;
}

Ptr<JammerBand>
Jammer::GetBand(uint32_t channel) const
{
    return m_bands.at(channel);
}

void
Jammer::SetBursts(Timing timing, double powerDbm, Time length)
{
    NS_ABORT_MSG_UNLESS(length.IsStrictlyPositive(), "A burst needs a length");
    if (std::tie(timing, powerDbm, length) != std::tie(m_timing, m_powerDbm, m_burstLength))
    {
        m_burstLeft = Time();
    }
    std::tie(m_timing, m_powerDbm, m_burstLength) = std::tie(timing, powerDbm, length);
}

Jammer::Pattern
Jammer::GetPattern() const
{
    return m_changeEvery && m_slotIndex / m_changeEvery % 2 ? m_secondPattern : m_pattern;
}

void
Jammer::Start()
{
    Choose();
    Radiate();
    Simulator::Schedule(m_slot, &Jammer::Start, this);
}

void
Jammer::Choose()
{
    ++m_slotIndex;
    const uint32_t channels = m_chosen.size();
    std::vector<uint32_t> order(channels);
    std::iota(order.begin(), order.end(), 0);
    const auto sweep = [&](int64_t moves) {
        std::ranges::rotate(order, order.begin() + moves * m_width % channels);
    };
    switch (GetPattern())
    {
    case SWEEP:
        sweep(m_slotIndex);
        break;
    case REVERSE_SWEEP:
        sweep(channels - m_slotIndex % channels);
        break;
    case SLOW_SWEEP:
        sweep(m_slotIndex / 2);
        break;
    case RANDOM:
    case SEARCH:
        for (uint32_t i = 0; i < m_width; ++i)
        {
            std::swap(order[i], order[m_random->GetInteger(i, channels - 1)]);
        }
        std::ranges::stable_partition(order, [&](auto i) {
            return GetPattern() == SEARCH && m_slotIndex > 0 &&
                   m_lastHeard[i].first == m_slotIndex - 1;
        });
        break;
    case REACTIVE:
        std::ranges::stable_sort(order, std::greater{}, [&](auto i) { return m_lastHeard[i]; });
        break;
    case TOLD:
        return;
    }
    for (uint32_t i = 0; i < channels; ++i)
    {
        m_chosen[order[i]] = i < m_width;
    }
}

void
Jammer::Select(const std::vector<uint32_t>& channels)
{
    NS_ABORT_MSG_IF(channels.size() > m_width, "The jammer is told more channels than its width");
    m_chosen.assign(m_chosen.size(), false);
    for (const uint32_t channel : channels)
    {
        m_chosen.at(channel) = true;
    }
}

Ptr<EnergySensor>
Jammer::GetSensor() const
{
    return m_sensor;
}

void
Jammer::Radiate()
{
    m_slotEnd = Simulator::Now() + m_slot;
    m_heardTime = Time();
    m_nextBurst.Cancel();
    const bool listens = m_timing != WHOLE_SLOT || GetPattern() == SEARCH;
    for (uint32_t channel = 0; channel < m_bands.size(); ++channel)
    {
        const std::function<void(double, Time)> listener =
            std::bind_front(&Jammer::HearSignal, this, channel);
        m_bands[channel]->Listen(listens && m_chosen[channel] ? listener : nullptr);
    }
    if (m_timing == WHOLE_SLOT)
    {
        m_burstLeft = Time(m_slot.GetTimeStep() * JAMMER_DUTY_CYCLE);
        ContinueBurst();
        return;
    }
    if (!m_budget)
    {
        m_budget.emplace(m_budgetWatts);
    }
    m_budget->SetCapacity(GetWatts() * Max(m_reserve, m_burstLength).GetSeconds());
    if (m_burstLeft.IsStrictlyPositive() && m_budget->GetWait(GetWatts(), m_burstLeft).IsZero())
    {
        ContinueBurst();
    }
    else
    {
        m_burstLeft = Time();
        Pulse();
    }
}

double
Jammer::GetWatts() const
{
    return std::ranges::count(m_chosen, true) * std::pow(10, (m_powerDbm - 30) / 10);
}

void
Jammer::Pulse()
{
    const Time wait = m_budget->GetWait(GetWatts(), m_burstLength);
    if (m_timing != PULSED || Simulator::Now() + wait >= m_slotEnd)
    {
        return;
    }
    if (wait.IsStrictlyPositive())
    {
        m_nextBurst = Simulator::Schedule(wait, &Jammer::Pulse, this);
        return;
    }
    m_burstLeft = m_burstLength;
    ContinueBurst();
}

void
Jammer::React()
{
    const Time now = Simulator::Now();
    if (m_radiatesUntil <= now && now < m_slotEnd &&
        m_budget->GetWait(GetWatts(), m_burstLength).IsZero())
    {
        m_burstLeft = m_burstLength;
        ContinueBurst();
    }
}

void
Jammer::ContinueBurst()
{
    m_latestBurst = Min(m_burstLeft, m_slotEnd - Simulator::Now());
    m_burstLeft -= m_latestBurst;
    m_radiatesUntil = Simulator::Now() + m_latestBurst;
    const double joules = GetWatts() * m_latestBurst.GetSeconds();
    m_joules += joules;
    if (m_timing != WHOLE_SLOT)
    {
        m_budget->Spend(joules);
        m_nextBurst = Simulator::Schedule(m_latestBurst, &Jammer::Pulse, this);
    }
    for (uint32_t channel = 0; channel < m_chosen.size(); ++channel)
    {
        if (m_chosen[channel])
        {
            m_bands[channel]->Radiate(m_powerDbm, m_latestBurst);
            NS_LOG_INFO("Jams channel " << channel << " in slot " << m_slotIndex);
            m_burstTrace(channel);
        }
    }
}

void
Jammer::HearSignal(uint32_t channel, double dbm, Time duration)
{
    if (dbm < m_sensitivityDbm)
    {
        return;
    }
    m_lastHeard[channel] = {m_slotIndex, dbm};
    m_heardTime += duration;
    if (m_timing == TRIGGERED && !m_nextBurst.IsPending())
    {
        m_nextBurst = Simulator::Schedule(m_reactionTime, &Jammer::React, this);
    }
}

void
Jammer::Hear(const std::vector<double>& dbm)
{
    for (uint32_t channel = 0; channel < dbm.size(); ++channel)
    {
        if (m_sensor->IsBusy(channel))
        {
            m_lastHeard[channel] = {m_slotIndex, dbm[channel]};
        }
    }
}

Time
Jammer::GetBurstLength() const
{
    return m_timing == WHOLE_SLOT ? m_slot * JAMMER_DUTY_CYCLE : m_latestBurst;
}

double
Jammer::GetEnergy() const
{
    return m_joules;
}

Time
Jammer::GetHeardTime() const
{
    return m_heardTime;
}

bool
Jammer::IsChosen(uint32_t channel) const
{
    return m_chosen.at(channel);
}

bool
Jammer::IsPredictable() const
{
    return GetPattern() != RANDOM && GetPattern() != SEARCH && GetPattern() != TOLD;
}

int64_t
Jammer::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1 + (m_sensor ? m_sensor->AssignStreams(stream + 1) : 0);
}

} // namespace ns3
