#ifndef NETDUEL_WIFI_MONITOR_H
#define NETDUEL_WIFI_MONITOR_H

#include "wifi-cell.h"

#include "ns3/wifi-phy-state.h"

namespace ns3
{

/**
 * Counts what the radios of a WifiCell can know of their channel, as real drivers do.
 *
 * Noise that is too weak to hold a radio up counts as idle time.
 */
class WifiMonitor
{
  public:
    struct Report
    {
        /// Shares of the time.
        double idle{0};
        double busy{0};
        double receiving{0};
        double sending{0};
        /// The senders' data MPDUs, with repeats.
        uint32_t sent{0};
        uint32_t acknowledged{0};
        uint32_t decoded{0};
        /// Means over the frames that were decoded, in dBm. Noise includes interference.
        std::optional<double> signalDbm;
        std::optional<double> noiseDbm;
    };

    /// Takes state times and signal levels from the access point, and counts the stations' frames.
    /// Every monitor must outlive the simulation.
    explicit WifiMonitor(const WifiCell& cell);
    /// Takes everything from this radio.
    explicit WifiMonitor(Ptr<WifiNetDevice> radio);
    WifiMonitor(const WifiMonitor&) = delete;

    /// About the time since the last report.
    Report TakeReport();

  private:
    explicit WifiMonitor(Ptr<WifiPhy> phy);
    void CountFramesOf(Ptr<WifiNetDevice> sender);
    void AddTime(Time until, WifiPhyState state);

    const Ptr<WifiPhy> m_phy;
    Report m_report;
    Time m_since{Simulator::Now()};
    Time m_countedUntil{m_since};
    double m_signalSum{0};
    double m_noiseSum{0};
};

} // namespace ns3

#endif
