#include "features.h"

namespace ns3
{

using enum netduel::FeatureLog::Observer;
using enum netduel::FeatureLog::Summary;

WifiFeatures::WifiFeatures(const WifiCell& cell, netduel::Recording& recording)
    : m_recording(recording)
{
    m_monitors.emplace_back(cell.GetAccessPoint());
    for (uint32_t station = 0; station < cell.GetNStations(); ++station)
    {
        m_monitors.emplace_back(cell.GetStation(station));
    }
    auto& r = m_recording;
    r.AddFeature("frames_sent", SUM, NODE, "Data frames sent, with repeats.");
    r.AddFeature("frames_acknowledged", SUM, NODE, "Data frames that were acknowledged.");
    r.AddFeature("frames_decoded", SUM, NODE, "Frames of any sender that the radio decoded.");
    r.AddFeature("idle_share", SUM, NODE, "The share of the time in which the medium was idle.");
    r.AddFeature("busy_share", SUM, NODE, "The share in which it was busy without a reception.");
    r.AddFeature("receiving_share", SUM, NODE, "The share in which the radio was receiving.");
    r.AddFeature("sending_share", SUM, NODE, "The share in which the radio was sending.");
    r.AddFeature("rssi_dbm", MEAN, NODE, "The mean signal of the decoded frames.");
    r.AddFeature("noise_dbm", MEAN, NODE, "Their mean noise, with the interference.");
}

void
WifiFeatures::Begin()
{
    std::ranges::for_each(m_monitors, &WifiMonitor::TakeReport);
    m_recording.BeginWindow();
}

void
WifiFeatures::EndStep(const std::optional<std::string>& jamming)
{
    auto& r = m_recording;
    for (uint32_t node = 0; node < m_monitors.size(); ++node)
    {
        const auto report = m_monitors[node].TakeReport();
        r.Observe(node, "frames_sent", report.sent);
        r.Observe(node, "frames_acknowledged", report.acknowledged);
        r.Observe(node, "frames_decoded", report.decoded);
        r.Observe(node, "idle_share", report.idle);
        r.Observe(node, "busy_share", report.busy);
        r.Observe(node, "receiving_share", report.receiving);
        r.Observe(node, "sending_share", report.sending);
        r.Observe(node, "rssi_dbm", report.signalDbm.value_or(NAN));
        r.Observe(node, "noise_dbm", report.noiseDbm.value_or(NAN));
        if (jamming)
        {
            r.Label(node, *jamming);
        }
    }
    r.EndWindow();
}

} // namespace ns3
