#ifndef NETDUEL_LEACH_C_CLUSTERS_H
#define NETDUEL_LEACH_C_CLUSTERS_H

#include "leach-frame.h"

#include "ns3/random-variable-stream.h"

namespace ns3
{

/// What a sensor tells the base station under LEACH-C and PEGASIS.
struct LeachStatus
{
    LeachId sensor;
    float x;
    float y;
    float joules;
    bool mayLead;
};

/**
 * Picks up to `heads` of the sensors with at least the mean energy, so as to make the sum of
 * squared distances to the nearest head small.
 *
 * It starts from random candidates and gives each head's place in turn to the best candidate,
 * until a pass changes nothing.
 *
 * @return For each status, the id of its head; empty if nobody may lead.
 */
std::vector<LeachId> LeachFormClusters(const std::vector<LeachStatus>& statuses,
                                       uint32_t heads,
                                       UniformRandomVariable& random);

} // namespace ns3

#endif
