#ifndef NETDUEL_GEO_NEXT_HOP_POLICY_H
#define NETDUEL_GEO_NEXT_HOP_POLICY_H

#include "ns3_scenarios/models/geo-routing/geo-neighbour-table.h"

#include "ns3/object.h"

#include <optional>

namespace ns3
{

/** What a node knows when it has to pass a packet on. */
struct GeoHop
{
    uint64_t packet; ///< Packet::GetUid()
    uint32_t node;
    Vector position;
    Vector velocity;
    const std::vector<GeoNeighbour>& neighbours; ///< In the order of their ids
    uint32_t destination;                        ///< Never among the neighbours
    GeoHeader& header;                           ///< A policy may write its state
    bool afterLinkFailure;                       ///< This node's last choice did not answer
};

/** Chooses the next hop for GeoRoutingProtocol. One object may serve many nodes. */
class GeoNextHopPolicy : public Object
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            TypeId("ns3::GeoNextHopPolicy").SetParent<Object>().SetGroupName("Netduel");
        return tid;
    }

    /** @return an index into hop.neighbours, or nothing to declare a dead end */
    virtual std::optional<std::size_t> Choose(const GeoHop& hop) = 0;
};

} // namespace ns3

#endif
