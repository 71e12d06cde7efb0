#ifndef NETDUEL_WIFI_FEATURES_H
#define NETDUEL_WIFI_FEATURES_H

#include "ns3_scenarios/models/wifi-cell/wifi-monitor.h"
#include "ns3_scenarios/recording.h"

#include <deque>

namespace ns3
{

/// What each radio's driver counts in a step, for a detector's data set.
class WifiFeatures
{
  public:
    WifiFeatures(const WifiCell& cell, netduel::Recording& recording);

    /// Forgets the warm-up.
    void Begin();
    /// `jamming` is the kind that reached the network's channel in the step, if any did.
    void EndStep(const std::optional<std::string>& jamming);

  private:
    netduel::Recording& m_recording;
    std::deque<WifiMonitor> m_monitors; ///< By node, from the access point on
};

} // namespace ns3

#endif
