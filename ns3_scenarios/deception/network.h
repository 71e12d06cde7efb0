#ifndef NETDUEL_DECEPTION_NETWORK_H
#define NETDUEL_DECEPTION_NETWORK_H

#include "ns3_scenarios/connect.h"
#include "ns3_scenarios/episode.h"
#include "ns3_scenarios/models/topology-deception/deception-client.h"
#include "ns3_scenarios/models/topology-deception/deception-controller.h"
#include "ns3_scenarios/models/topology-deception/network-scanner.h"

namespace deception
{

using netduel::Connect;

/** The nodes and their applications, as the parameters describe them. */
struct Network
{
    explicit Network(const netduel::Episode& episode);

    ns3::DeceptionTopology topology;
    ns3::Ptr<ns3::DeceptionController> controller;
    ns3::Ptr<ns3::DeceptionClient> client;
    ns3::Ptr<ns3::NetworkScanner> scanner;
};

} // namespace deception

#endif
