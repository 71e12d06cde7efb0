// Where the nodes stand, and what a signal loses between them.

#ifndef NETDUEL_WIFI_LAYOUT_H
#define NETDUEL_WIFI_LAYOUT_H

#include "ns3_scenarios/episode.h"

#include "ns3/node-container.h"
#include "ns3/propagation-loss-model.h"

namespace ns3
{

/// The nodes are the access point, the stations and the jammer, in that order.
Ptr<PropagationLossModel> LayOutCell(const netduel::Episode& episode, const NodeContainer& nodes);

} // namespace ns3

#endif
