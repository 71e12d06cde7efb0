#ifndef NETDUEL_ROUTING_TRAFFIC_H
#define NETDUEL_ROUTING_TRAFFIC_H

#include "ns3_scenarios/routing/swarm.h"

#include "ns3/random-variable-stream.h"
#include "ns3/socket.h"
#include "ns3/traced-callback.h"

namespace routing
{

/** UDP flows at a constant rate, each of which moves to a new pair of nodes every ten seconds. */
class Traffic
{
  public:
    Traffic(const Settings& settings, const Swarm& swarm);

    /// The packet, its source and its destination, just before the socket gets it.
    ns3::TracedCallback<ns3::Ptr<const ns3::Packet>, uint32_t, uint32_t> sending;
    /// The source's socket found no route.
    ns3::TracedCallback<ns3::Ptr<const ns3::Packet>> refused;
    ns3::TracedCallback<ns3::Ptr<const ns3::Packet>> received;

  private:
    struct Flow
    {
        ns3::Ptr<ns3::UniformRandomVariable> random;
        ns3::Time nextMove;
        uint32_t source{0};
        uint32_t destination{0};
    };

    /** To another pair of the nodes that are present, if there are two. */
    void Move(Flow& flow) const;
    bool HasBothEnds(const Flow& flow) const;
    void Send(Flow flow);

    const Settings& m_settings;
    const Swarm& m_swarm;
    std::vector<ns3::Ptr<ns3::Socket>> m_sockets;
};

} // namespace routing

#endif
