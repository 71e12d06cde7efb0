#ifndef NETDUEL_BLACK_HOLE_H
#define NETDUEL_BLACK_HOLE_H

#include "false-position.h"

#include <map>
#include <tuple>

namespace ns3
{

/**
 * Attracts routes with the lie that fits the node's protocol, and drops what it then gets. ns-3's
 * protocol keeps running unchanged underneath.
 *
 * - AODV, DSR: It answers route requests with a reply that makes it the destination's neighbour.
 *   Strength is the share of the requests that it answers.
 * - OLSR, DSDV: It announces the other nodes as its neighbours. Strength is the share of them.
 * - Geographic routing: It beacons a false position.
 *
 * Under any other protocol it only drops. It lies on its first interface, and knows all addresses.
 */
class BlackHole : public FalsePosition
{
  public:
    static TypeId GetTypeId();

  private:
    void DoInitialize() override;
    bool Intercept(Ptr<const Packet> packet, const Ipv4Header& header) override;
    void Announce();

    uint32_t m_sequenceLead;
    /// By a request's origin, target and id. It hears several copies of each.
    std::map<std::tuple<Ipv4Address, Ipv4Address, uint32_t>, bool> m_isAnswered;
    std::map<Ipv4Address, uint32_t> m_dsdvSequenceNumbers; ///< The highest that it has heard
    uint16_t m_announcements{0};
};

} // namespace ns3

#endif
