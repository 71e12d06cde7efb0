#ifndef NETDUEL_MISBEHAVING_RELAY_HELPER_H
#define NETDUEL_MISBEHAVING_RELAY_HELPER_H

#include "ns3_scenarios/models/misbehaving-relay/misbehaving-relay.h"

#include "ns3/double.h"
#include "ns3/node.h"
#include "ns3/object-factory.h"

namespace ns3
{

/** Makes a node misbehave. It needs its internet stack first. */
inline Ptr<MisbehavingRelay>
InstallMisbehavingRelay(Ptr<Node> node, double quality)
{
    auto relay = CreateObjectWithAttributes<MisbehavingRelay>("Quality", DoubleValue(quality));
    relay->Attach(node);
    return relay;
}

} // namespace ns3

#endif
