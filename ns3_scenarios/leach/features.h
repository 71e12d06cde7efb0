#ifndef NETDUEL_LEACH_FEATURES_H
#define NETDUEL_LEACH_FEATURES_H

#include "ns3_scenarios/models/leach/leach-sensor.h"
#include "ns3_scenarios/recording.h"

namespace ns3
{

/// For each sensor and round, the counterparts of the columns of the WSN-DS data set.
class LeachFeatures
{
  public:
    /// `account` is the battery whose energy counts. Install the attacks first.
    LeachFeatures(netduel::Recording& recording,
                  Ptr<LeachNetwork> network,
                  std::size_t account,
                  std::string attack);
    LeachFeatures(const LeachFeatures&) = delete;

    void EndRound();

  private:
    void Declare();
    void OnSent(LeachId id, LeachId to, const LeachFrame& frame);
    void OnReceived(LeachId id, const LeachFrame& frame);
    bool EndsMessage(const LeachFrame& frame) const;
    void ObserveCluster(LeachId id);

    netduel::Recording& m_recording;
    const Ptr<LeachNetwork> m_network;
    const std::size_t m_account;
    std::vector<double> m_spentBefore;
    std::vector<bool> m_wasAlive;
};

} // namespace ns3

#endif
