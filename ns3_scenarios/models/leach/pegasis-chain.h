#ifndef NETDUEL_PEGASIS_CHAIN_H
#define NETDUEL_PEGASIS_CHAIN_H

#include "leach-c-clusters.h"

#include "ns3/vector.h"

namespace ns3
{

/// Starts at the sensor farthest from the base station, and goes on to the nearest unvisited one.
std::vector<LeachId> PegasisFormChain(std::vector<LeachStatus> statuses, const Vector& base);

} // namespace ns3

#endif
