#include "ns3_scenarios/models/fast-dsss/dsss-receiver.h"

#include "ns3/log.h"
#include "ns3/simulator.h"
#include "ns3/wifi-phy.h"
#include "ns3/wifi-psdu.h"
#include "ns3/wifi-utils.h"

#include <algorithm>
#include <utility>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("DsssReceiver");
NS_OBJECT_ENSURE_REGISTERED(DsssInterferenceHelper);

namespace
{

/// ns-3 measures the noise of a 22 MHz DSSS channel over this width.
constexpr MHz_u NOISE_WIDTH = 20;
/// Above it, ns-3's success rate rounds to 1 at every 802.11b rate.
constexpr double FLAWLESS_SINR = 10;

} // namespace

TypeId
DsssInterferenceHelper::GetTypeId()
{
    static TypeId tid = TypeId("ns3::DsssInterferenceHelper")
                            .SetParent<InterferenceHelper>()
                            .SetGroupName("Netduel")
                            .AddConstructor<DsssInterferenceHelper>();
    return tid;
}

DsssReceiver::DsssReceiver(Ptr<DsssInterferenceHelper> errors,
                           Ptr<PreambleDetectionModel> detection)
    : m_errors(errors),
      m_detection(detection)
{
}

void
DsssReceiver::Hear(const Ptr<const WifiPpdu>& ppdu, Time duration, Watt_u power)
{
    NS_LOG_INFO("Hears a frame of " << duration.As(Time::US) << " at " << power << " W");
    const Time now = Simulator::Now();
    const Time oldest = m_locked ? m_locked->signal.start : now;
    m_signals.erase(m_signals.begin(),
                    std::ranges::lower_bound(m_signals, oldest, {}, &Signal::end));
    Reception reception{ppdu, {ppdu->GetUid(), now, now + duration, power}, {}};
    m_signals.insert(std::ranges::upper_bound(m_signals, now + duration, {}, &Signal::end),
                     reception.signal);

    const auto state = m_state->GetState();
    if (state == WifiPhyState::OFF)
    {
        m_wifiPhy->NotifyRxPpduDrop(ppdu, POWERED_OFF);
    }
    else if (m_locked)
    {
        GiveUp(reception, state == WifiPhyState::RX ? RXING : BUSY_DECODING_PREAMBLE);
        RenewBusyAtHeader();
    }
    else if (state == WifiPhyState::TX)
    {
        GiveUp(reception, TXING);
    }
    else
    {
        NS_ABORT_MSG_IF(state != WifiPhyState::IDLE && state != WifiPhyState::CCA_BUSY,
                        "A FastDsssPhy cannot sleep or change channel");
        reception.next =
            Simulator::Schedule(WifiPhy::GetPreambleDetectionDuration(),
                                [this, frame = reception.signal.frame] { EndDetection(frame); });
        m_detecting.push_back(std::move(reception));
    }
}

void
DsssReceiver::RenewBusyAtHeader()
{
    // DsssPhy tells the MAC again at each header that the medium is busy until the header's end.
    // That matters only when it cuts short what a later frame has announced.
    const auto& txVector = m_locked->ppdu->GetTxVector();
    const Time wait =
        m_locked->signal.start + GetDuration(WIFI_PPDU_FIELD_PREAMBLE, txVector) - Simulator::Now();
    if (wait.IsStrictlyPositive())
    {
        const Time header = GetDuration(WIFI_PPDU_FIELD_NON_HT_HEADER, txVector);
        Simulator::Schedule(wait, [=, this, frame = m_locked->signal.frame] {
            if (m_locked && m_locked->signal.frame == frame)
            {
                m_state->SwitchMaybeToCcaBusy(header, WIFI_CHANLIST_PRIMARY, {});
            }
        });
    }
}

void
DsssReceiver::EndDetection(uint64_t frame)
{
    const auto strongest = std::ranges::max_element(m_detecting, {}, [](const Reception& other) {
        return other.signal.power;
    });
    const auto place = std::ranges::find(m_detecting, frame, [](const Reception& other) {
        return other.signal.frame;
    });
    const bool isStrongest = place == strongest;
    Reception reception = std::move(*place);
    m_detecting.erase(place);
    if (!isStrongest)
    {
        m_wifiPhy->NotifyRxPpduDrop(reception.ppdu, BUSY_DECODING_PREAMBLE);
        return;
    }
    const Time now = Simulator::Now();
    if (m_detection && !m_detection->IsPreambleDetected(WToDbm(reception.signal.power),
                                                        GetSinr(reception.signal, now),
                                                        NOISE_WIDTH))
    {
        GiveUp(reception, PREAMBLE_DETECT_FAILURE);
        return;
    }
    for (const auto& other : m_detecting)
    {
        m_wifiPhy->NotifyRxPpduDrop(other.ppdu, BUSY_DECODING_PREAMBLE);
    }
    CancelAllEvents();

    const auto& txVector = reception.ppdu->GetTxVector();
    const Time left = reception.signal.start + GetDuration(WIFI_PPDU_FIELD_PREAMBLE, txVector) +
                      GetDuration(WIFI_PPDU_FIELD_NON_HT_HEADER, txVector) - now;
    m_locked = std::move(reception);
    m_state->SwitchMaybeToCcaBusy(left, WIFI_CHANLIST_PRIMARY, {});
    m_locked->next = Simulator::Schedule(left, [this] { EndHeader(); });
}

void
DsssReceiver::EndHeader()
{
    const auto& txVector = m_locked->ppdu->GetTxVector();
    const Time now = Simulator::Now();
    if (!Survives(WIFI_PPDU_FIELD_NON_HT_HEADER,
                  now - GetDuration(WIFI_PPDU_FIELD_NON_HT_HEADER, txVector)))
    {
        GiveUp(*std::exchange(m_locked, {}), L_SIG_FAILURE);
        return;
    }
    const Time left = m_locked->signal.end - now;
    NotifyPayloadBegin(txVector, left);
    m_locked->next = Simulator::Schedule(left, [this, now] { EndPayload(now); });
    m_state->SwitchToRx(left);
}

void
DsssReceiver::EndPayload(Time start)
{
    static const std::vector<bool> decoded{true};
    const bool survives = Survives(WIFI_PPDU_FIELD_DATA, start);
    const Reception reception = *std::exchange(m_locked, {});
    const auto psdu = reception.ppdu->GetPsdu();
    const auto& txVector = reception.ppdu->GetTxVector();
    const RxSignalInfo info{GetSinr(reception.signal, reception.signal.end),
                            WToDbm(reception.signal.power)};
    m_wifiPhy->NotifyRxEnd(psdu);
    if (survives)
    {
        m_wifiPhy->NotifyMonitorSniffRx(psdu,
                                        m_wifiPhy->GetFrequency(),
                                        txVector,
                                        {info.rssi, info.rssi - RatioToDb(info.snr)},
                                        decoded);
        m_state->SwitchFromRxEndOk();
        SwitchMaybeToCcaBusy(reception.ppdu);
        m_state->NotifyRxPsduSucceeded(psdu, info, txVector, SU_STA_ID, decoded);
    }
    else
    {
        m_state->SwitchFromRxEndError();
        SwitchMaybeToCcaBusy(reception.ppdu);
        m_state->NotifyRxPsduFailed(psdu, info.snr);
    }
}

void
DsssReceiver::GiveUp(const Reception& reception, WifiPhyRxfailureReason reason)
{
    NS_LOG_INFO("Gives a frame up: " << reason);
    m_wifiPhy->NotifyRxPpduDrop(reception.ppdu, reason);
    if (reception.signal.end > Simulator::Now() + m_state->GetDelayUntilIdle())
    {
        SwitchMaybeToCcaBusy(reception.ppdu);
    }
}

void
DsssReceiver::CancelAllEvents()
{
    for (auto& reception : m_detecting)
    {
        reception.next.Cancel();
    }
    m_detecting.clear();
    if (m_locked)
    {
        m_locked->next.Cancel();
        m_locked.reset();
    }
}

PhyEntity::CcaIndication
DsssReceiver::GetCcaIndication(const Ptr<const WifiPpdu> ppdu)
{
    // All the signals have begun, so the power can only fall from now on.
    const Time now = Simulator::Now();
    Watt_u power = 0;
    for (auto signal = m_signals.rbegin(); signal != m_signals.rend() && signal->end > now;
         ++signal)
    {
        power += signal->power;
        if (power >= DbmToW(GetCcaThreshold(ppdu, WIFI_CHANLIST_PRIMARY)))
        {
            return std::pair(signal->end - now, WIFI_CHANLIST_PRIMARY);
        }
    }
    return {};
}

double
DsssReceiver::GetSinr(const Signal& signal, Time time) const
{
    Watt_u interference = 0;
    for (const auto& other : m_signals)
    {
        if (other.frame != signal.frame && other.start < time && other.end >= time)
        {
            interference += other.power;
        }
    }
    return m_errors->CalculateSnr(signal.power, interference, NOISE_WIDTH, 1);
}

bool
DsssReceiver::Survives(WifiPpduField field, Time start) const
{
    const auto& txVector = m_locked->ppdu->GetTxVector();
    const Time now = Simulator::Now();
    double success = 1;
    while (start < now)
    {
        Time end = now;
        for (const auto& other : m_signals)
        {
            const Time change = other.start > start ? other.start : other.end;
            end = change > start ? Min(end, change) : end;
        }
        const double sinr = GetSinr(m_locked->signal, end);
        if (sinr <= FLAWLESS_SINR)
        {
            const auto mode =
                field == WIFI_PPDU_FIELD_DATA ? txVector.GetMode() : GetSigMode(field, txVector);
            success *=
                m_errors->CalculateChunkSuccessRate(sinr, end - start, mode, txVector, field);
        }
        start = end;
    }
    return GetRandomValue() > 1 - success;
}

} // namespace ns3
