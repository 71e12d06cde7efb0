#ifndef NETDUEL_ROUTING_MOBILITY_H
#define NETDUEL_ROUTING_MOBILITY_H

#include "ns3_scenarios/routing/settings.h"

#include "ns3/node-container.h"

namespace routing
{

/** Lets the nodes follow a movement file, stand still, fly between waypoints or fly smoothly. */
void InstallMobility(const Settings& settings, const ns3::NodeContainer& nodes);

} // namespace routing

#endif
