#ifndef NETDUEL_ROUTING_ATTACKERS_H
#define NETDUEL_ROUTING_ATTACKERS_H

#include "ns3_scenarios/models/routing-attacks/routing-attack-helper.h"
#include "ns3_scenarios/routing/settings.h"

#include "ns3/node-container.h"

namespace routing
{

/** Draws the abnormal nodes, and gives every node its conduct as a relay. */
class Attackers
{
  public:
    struct Tunnel
    {
        uint32_t first;
        uint32_t second;
        ns3::Ptr<ns3::Wormhole> model;
    };

    /** The nodes need their routing protocol first. */
    void Install(const Settings& settings, const ns3::NodeContainer& nodes);

    bool IsAbnormal(uint32_t node) const;
    /** Whether this address was heard through a wormhole of late. */
    bool IsTunnelled(ns3::Ipv4Address address) const;

    /// The abnormal nodes, in the order in which a rising share adds them.
    std::vector<uint32_t> abnormal;
    /// By node, its attack's name. Empty for an honest node, or one with only a hidden quality.
    std::vector<std::string> attacks;
    std::vector<ns3::Ptr<ns3::MisbehavingRelay>> relays;
    std::vector<Tunnel> wormholes;

  private:
    void DigWormholes(const Settings& settings, const ns3::NodeContainer& nodes);

    std::vector<bool> m_isAbnormal;
    std::map<ns3::Ipv4Address, ns3::Time> m_tunnelled;
};

} // namespace routing

#endif
