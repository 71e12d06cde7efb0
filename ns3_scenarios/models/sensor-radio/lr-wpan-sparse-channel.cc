#include "lr-wpan-sparse-channel.h"

#include "ns3/boolean.h"
#include "ns3/log.h"
#include "ns3/mobility-model.h"
#include "ns3/net-device.h"
#include "ns3/node.h"
#include "ns3/propagation-delay-model.h"
#include "ns3/propagation-loss-model.h"
#include "ns3/simulator.h"
#include "ns3/spectrum-value.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("LrWpanSparseChannel");
NS_OBJECT_ENSURE_REGISTERED(LrWpanSparseChannel);

namespace
{

// lr-wpan's spectrum model has 84 bins of 1 MHz. Channel 11 covers five, from the fourth on.
constexpr std::size_t MODEL_BINS = 84;
constexpr std::size_t FIRST_BIN = 3;
constexpr std::size_t BINS_PER_CHANNEL = 5;
constexpr int64_t LONGEST_FLIGHT_US = 1000;

uint16_t
OccupiedBands(const SpectrumValue& psd)
{
    NS_ABORT_MSG_IF(psd.GetValuesN() != MODEL_BINS, "signals must use lr-wpan's spectrum model");
    uint16_t bands = 0;
    auto bin = psd.ConstValuesBegin() + FIRST_BIN;
    for (uint8_t band = 0; band < LrWpanSparseChannel::CHANNELS; ++band, bin += BINS_PER_CHANNEL)
    {
        bands |= (bin[0] + bin[1] + bin[2] + bin[3] + bin[4] > 0) << band;
    }
    return bands;
}

uint32_t
ContextOf(Ptr<SpectrumPhy> phy)
{
    const auto device = phy->GetDevice();
    return device && device->GetNode() ? device->GetNode()->GetId() : Simulator::NO_CONTEXT;
}

} // namespace

TypeId
LrWpanSparseChannel::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::LrWpanSparseChannel")
            .SetParent<SpectrumChannel>()
            .SetGroupName("Netduel")
            .AddConstructor<LrWpanSparseChannel>()
            .AddAttribute("SkipSleeping",
                          "Hand no signal to a sleeping radio. Changes speed, not results.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&LrWpanSparseChannel::m_skipSleeping),
                          MakeBooleanChecker());
    return tid;
}

void
LrWpanSparseChannel::DoDispose()
{
    m_radios.clear();
    m_wideband.clear();
    m_onAir.clear();
    SpectrumChannel::DoDispose();
}

uint32_t
LrWpanSparseChannel::AddRadio(Ptr<SpectrumPhy> phy)
{
    RemoveRx(phy);
    m_radios.push_back({phy, ContextOf(phy)});
    const uint32_t radio = m_radios.size() - 1;
    SetAwake(radio, false);
    return radio;
}

void
LrWpanSparseChannel::Tune(uint32_t radio, uint8_t channel)
{
    Detach(radio);
    m_radios[radio].band = channel - FIRST_CHANNEL;
    m_radios[radio].known = 0; // An LrWpanPhy forgets all signals when it changes channel.
    SetAwake(radio, false);
}

void
LrWpanSparseChannel::SetAwake(uint32_t radio, bool awake)
{
    if (awake || !m_skipSleeping)
    {
        Attach(radio);
    }
    else
    {
        Detach(radio);
    }
}

void
LrWpanSparseChannel::Attach(uint32_t radio)
{
    auto& receiver = m_radios[radio];
    if (std::exchange(receiver.attached, true))
    {
        return;
    }
    m_attached[receiver.band].push_back(radio);
    const Time past = Simulator::Now() - MicroSeconds(LONGEST_FLIGHT_US);
    for (const auto& signal : m_onAir)
    {
        if (signal.serial > receiver.known && (signal.bands >> receiver.band & 1) &&
            signal.start + signal.params->duration > past)
        {
            Deliver(signal, receiver);
        }
    }
}

void
LrWpanSparseChannel::Detach(uint32_t radio)
{
    auto& receiver = m_radios[radio];
    if (std::exchange(receiver.attached, false))
    {
        std::erase(m_attached[receiver.band], radio);
        receiver.known = m_serial;
    }
}

void
LrWpanSparseChannel::StartTx(Ptr<SpectrumSignalParameters> params)
{
    NS_LOG_INFO("A signal of " << params->duration.As(Time::US) << " begins");
    m_txSigParamsTrace(params);
    const Time now = Simulator::Now();
    const Time past = now - MicroSeconds(LONGEST_FLIGHT_US);
    std::erase_if(m_onAir, [&](const Signal& s) { return s.start + s.params->duration < past; });
    const auto& signal =
        m_onAir.emplace_back(Signal{params, now, ++m_serial, OccupiedBands(*params->psd)});
    for (unsigned bands = signal.bands; bands != 0; bands &= bands - 1)
    {
        for (const auto radio : m_attached[std::countr_zero(bands)])
        {
            Deliver(signal, m_radios[radio]);
        }
    }
    for (const auto& receiver : m_wideband)
    {
        if (receiver.context == Simulator::NO_CONTEXT ||
            receiver.context != ContextOf(params->txPhy))
        {
            Deliver(signal, receiver);
        }
    }
}

void
LrWpanSparseChannel::Deliver(const Signal& signal, const Receiver& receiver) const
{
    const auto& sent = *signal.params;
    if (sent.txPhy == receiver.phy)
    {
        return;
    }
    const auto from = sent.txPhy->GetMobility();
    const auto to = receiver.phy->GetMobility();
    Time wait = signal.start - Simulator::Now();
    if (m_propagationDelay)
    {
        wait += m_propagationDelay->GetDelay(from, to);
    }
    if (!(wait + sent.duration).IsStrictlyPositive())
    {
        return;
    }
    const double gainDb = m_propagationLoss ? m_propagationLoss->CalcRxPower(0, from, to) : 0;
    if (-gainDb > m_maxLossDb)
    {
        return;
    }
    // Without its preamble a frame is only noise, which is what the base class's copy makes of it.
    const bool late = wait.IsStrictlyNegative();
    const auto received = late ? Create<SpectrumSignalParameters>(sent) : sent.Copy();
    *received->psd *= std::pow(10.0, gainDb / 10);
    if (late)
    {
        received->duration += std::exchange(wait, Time());
    }
    Simulator::ScheduleWithContext(receiver.context, wait, [phy = receiver.phy, received] {
        phy->StartRx(received);
    });
}

void
LrWpanSparseChannel::AddRx(Ptr<SpectrumPhy> phy)
{
    RemoveRx(phy);
    m_wideband.push_back({phy, ContextOf(phy)});
}

void
LrWpanSparseChannel::RemoveRx(Ptr<SpectrumPhy> phy)
{
    std::erase_if(m_wideband, [&](const Receiver& receiver) { return receiver.phy == phy; });
}

std::size_t
LrWpanSparseChannel::GetNDevices() const
{
    return m_radios.size() + m_wideband.size();
}

Ptr<NetDevice>
LrWpanSparseChannel::GetDevice(std::size_t i) const
{
    const auto& receiver = i < m_radios.size() ? m_radios[i] : m_wideband.at(i - m_radios.size());
    return receiver.phy->GetDevice();
}

} // namespace ns3
