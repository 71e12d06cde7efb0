#include "wifi-monitor.h"

#include "ns3_scenarios/connect.h"

#include "ns3/wifi-mac.h"
#include "ns3/wifi-phy-state-helper.h"
#include "ns3/wifi-psdu.h"

namespace ns3
{

using netduel::Connect;

WifiMonitor::WifiMonitor(const WifiCell& cell)
    : WifiMonitor(cell.GetAccessPoint()->GetPhy())
{
    for (uint32_t station = 0; station < cell.GetNStations(); ++station)
    {
        CountFramesOf(cell.GetStation(station));
    }
}

WifiMonitor::WifiMonitor(Ptr<WifiNetDevice> radio)
    : WifiMonitor(radio->GetPhy())
{
    CountFramesOf(radio);
}

WifiMonitor::WifiMonitor(Ptr<WifiPhy> phy)
    : m_phy(phy)
{
    Connect<Time, Time, WifiPhyState>(m_phy->GetState(),
                                      "State",
                                      [this](Time start, Time duration, WifiPhyState state) {
                                          AddTime(start + duration, state);
                                      });
    Connect<Ptr<const Packet>, uint16_t, WifiTxVector, MpduInfo, SignalNoiseDbm, uint16_t>(
        m_phy,
        "MonitorSnifferRx",
        [this](auto, auto, const auto&, auto, SignalNoiseDbm levels, auto) {
            ++m_report.decoded;
            m_signalSum += levels.signal;
            m_noiseSum += levels.noise;
        });
}

void
WifiMonitor::CountFramesOf(Ptr<WifiNetDevice> sender)
{
    Connect<WifiConstPsduMap, WifiTxVector, double>(
        sender->GetPhy(),
        "PhyTxPsduBegin",
        [this](const WifiConstPsduMap& psdus, const auto&, auto) {
            const auto& psdu = *psdus.begin()->second;
            m_report.sent += psdu.GetHeader(0).HasData() ? psdu.GetNMpdus() : 0;
        });
    Connect<Ptr<const WifiMpdu>>(sender->GetMac(), "AckedMpdu", [this](Ptr<const WifiMpdu> mpdu) {
        m_report.acknowledged += mpdu->GetHeader().HasData();
    });
}

void
WifiMonitor::AddTime(Time until, WifiPhyState state)
{
    if (until > m_countedUntil)
    {
        double& seconds = state == WifiPhyState::IDLE ? m_report.idle
                          : state == WifiPhyState::RX ? m_report.receiving
                          : state == WifiPhyState::TX ? m_report.sending
                                                      : m_report.busy;
        seconds += (until - std::exchange(m_countedUntil, until)).GetSeconds();
    }
}

WifiMonitor::Report
WifiMonitor::TakeReport()
{
    // The PHY tells of a transmission in advance, and of every other state once it is over.
    const Time now = Simulator::Now();
    AddTime(now, m_phy->GetState()->GetState());
    const double ahead = (m_countedUntil - now).GetSeconds();
    Report report = std::exchange(m_report, {});
    report.sending -= m_report.sending = ahead;
    const double seconds = (now - std::exchange(m_since, now)).GetSeconds();
    for (double* share : {&report.idle, &report.busy, &report.receiving, &report.sending})
    {
        *share = seconds > 0 ? std::clamp(*share / seconds, 0.0, 1.0) : 0;
    }
    if (const uint32_t decoded = report.decoded)
    {
        report.signalDbm = std::exchange(m_signalSum, 0) / decoded;
        report.noiseDbm = std::exchange(m_noiseSum, 0) / decoded;
    }
    return report;
}

} // namespace ns3
