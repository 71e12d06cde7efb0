#ifndef NETDUEL_DECEPTION_TOPOLOGY_H
#define NETDUEL_DECEPTION_TOPOLOGY_H

#include "ns3/ipv4-static-routing.h"
#include "ns3/net-device-container.h"
#include "ns3/node-container.h"

#include <functional>

namespace ns3
{

/**
 * Builds the wiring, which never changes. An attacker and a client link to a gateway. Chains of
 * routers leave it, and each chain's last router links to the server and to the decoy host.
 *
 * Routers pass the pool's addresses along their chain and on to the decoy host. The gateway has no
 * route to them until a DeceptionController adds one.
 */
struct DeceptionTopology
{
    /// One direction of a link.
    struct Hop
    {
        uint32_t interface;
        Ipv4Address neighbour;
    };

    struct Chain
    {
        NodeContainer routers;
        std::vector<Ipv4Address> path; ///< the gateway and the routers, as seen from the attacker
        Hop serviceEntry;              ///< from the gateway
        Hop decoyEntry;                ///< the same, unless the chain has no router
        Hop toServer;                  ///< from the last router
    };

    using Linker = std::function<NetDeviceContainer(Ptr<Node>, Ptr<Node>)>;

    /** `lengths` has the number of routers in each chain. With 0, the gateway links to the hosts.
     */
    DeceptionTopology(const std::vector<uint32_t>& lengths, const Linker& link);

    static Ptr<Ipv4StaticRouting> GetRouting(Ptr<Node> node);
    /** The pool lies in 10.9.0.0/16, and index 0 is its first host address. */
    static Ipv4Address GetPoolAddress(uint32_t index);

    Ptr<Node> attacker{CreateObject<Node>()};
    Ptr<Node> client{CreateObject<Node>()};
    Ptr<Node> gateway{CreateObject<Node>()};
    Ptr<Node> server{CreateObject<Node>()};
    Ptr<Node> decoyHost{CreateObject<Node>()};
    std::vector<Chain> chains;
    Ipv4Address clientAddress;
};

} // namespace ns3

#endif
