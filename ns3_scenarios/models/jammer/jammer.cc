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
                          "The time between choices. A burst fills 99% of it.",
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
    NS_ABORT_MSG_IF(m_width > plan->GetN(), "The jammer is wider than the channel plan");
    const auto position = node->GetObject<MobilityModel>();
    const auto device = CreateObject<NonCommunicatingNetDevice>();
    node->AddDevice(device);
    for (uint32_t channel = 0; channel < plan->GetN(); ++channel)
    {
        auto generator = CreateObject<WaveformGenerator>();
        generator->SetDevice(device);
        generator->SetMobility(position);
        generator->SetChannel(plan->GetMedium(channel));
        generator->SetTxPowerSpectralDensity(
            lrwpan::LrWpanSpectrumValueHelper().CreateTxPowerSpectralDensity(
                m_powerDbm,
                ChannelPlan::GetNumber(channel)));
        generator->SetPeriod(m_slot);
        generator->SetDutyCycle(JAMMER_DUTY_CYCLE);
        m_generators.push_back(generator);
    }
    m_chosen.assign(plan->GetN(), false);
    m_lastHeard.assign(plan->GetN(), {-1, 0});
    if (m_pattern >= REACTIVE || (m_changeEvery && m_secondPattern >= REACTIVE))
    {
        m_sensor = CreateObjectWithAttributes<EnergySensor>("Slot", TimeValue(m_slot));
        m_sensor->TraceConnectWithoutContext("Report", MakeCallback(&Jammer::Hear, this));
        m_sensor->Start(plan, position, device);
    }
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
        for (uint32_t i = 0; i < m_width; ++i)
        {
            std::swap(order[i], order[m_random->GetInteger(i, channels - 1)]);
        }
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
    for (uint32_t channel = 0; channel < m_chosen.size(); ++channel)
    {
        if (m_chosen[channel])
        {
            // Stopping cancels only the next burst.
            m_generators[channel]->Start();
            Simulator::Schedule(MicroSeconds(1), &WaveformGenerator::Stop, m_generators[channel]);
            NS_LOG_INFO("Jams channel " << channel << " in slot " << m_slotIndex);
            m_burstTrace(channel);
        }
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
    return m_slot * JAMMER_DUTY_CYCLE;
}

bool
Jammer::IsChosen(uint32_t channel) const
{
    return m_chosen.at(channel);
}

bool
Jammer::IsPredictable() const
{
    return GetPattern() != RANDOM && GetPattern() != TOLD;
}

int64_t
Jammer::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1 + (m_sensor ? m_sensor->AssignStreams(stream + 1) : 0);
}

} // namespace ns3
