#ifndef NETDUEL_ROUTING_ATTACK_DECISIONS_H
#define NETDUEL_ROUTING_ATTACK_DECISIONS_H

#include "ns3_scenarios/routing/attackers.h"

#include <functional>

namespace routing
{

/** Asks an agent how much each abnormal node drops, and tells it what that node saw since. */
class AttackDecisions
{
  public:
    AttackDecisions(netduel::Episode& episode, const Settings& settings);

    void Listen(const Attackers& attackers);
    /** `exchange` sends the message and waits for the reply. Without an agent, that is all. */
    void Ask(const std::function<void()>& exchange);

  private:
    const uint32_t m_count;
    std::vector<ns3::Ptr<ns3::MisbehavingRelay>> m_relays;
    netduel::Array<bool> m_isDue;
    /// For each node: the packets that it was to relay, and those that it dropped.
    netduel::Array<double> m_counts;
    netduel::Array<double> m_dropRates;
};

} // namespace routing

#endif
