#ifndef NETDUEL_ROUTING_REPUTATION_H
#define NETDUEL_ROUTING_REPUTATION_H

#include "ns3_scenarios/models/trust/relay-watchdog.h"
#include "ns3_scenarios/models/trust/trust-authority.h"
#include "ns3_scenarios/routing/traffic.h"

#include <unordered_map>

namespace routing
{

/** What the nodes think of each other: by the third party's word, or by their own watchdogs. */
class Reputation
{
  public:
    /** A node's trust, and how many scores that rests on. */
    struct Standing
    {
        double trust;
        uint32_t evidence;
    };

    void Install(const Settings& settings, const Swarm& swarm, Traffic& traffic);

    double GetTrust(uint32_t observer, uint32_t node) const;
    /** Only with watchdogs. */
    const ns3::RelayWatchdog::Rating& GetRating(uint32_t observer, uint32_t node) const;
    /** For the metrics. With watchdogs, it is the mean of their ratings, weighted by evidence. */
    Standing GetStanding(uint32_t node) const;

    /// It runs in both modes, because its timeouts end a learner's decisions.
    const ns3::Ptr<ns3::TrustAuthority> authority{ns3::CreateObject<ns3::TrustAuthority>()};

  private:
    void InstallWatchdogs(const Swarm& swarm, Traffic& traffic, ns3::Time hopTime);

    std::vector<ns3::Ptr<ns3::RelayWatchdog>> m_watchdogs;
    std::vector<ns3::Mac48Address> m_addresses;
    std::unordered_map<uint64_t, uint32_t> m_destinations; ///< By a data packet's uid
};

} // namespace routing

#endif
