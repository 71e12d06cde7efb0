#ifndef NETDUEL_WORMHOLE_H
#define NETDUEL_WORMHOLE_H

#include "ns3/ipv4-address.h"
#include "ns3/node.h"
#include "ns3/nstime.h"
#include "ns3/random-variable-stream.h"
#include "ns3/traced-callback.h"

#include <deque>

namespace ns3
{

/**
 * A hidden wormhole: each of two nodes repeats, unchanged, the IP broadcasts that the other hears.
 * Distant nodes then take each other for neighbours, and their unicast frames fail. Those are not
 * tunnelled, because their acknowledgements would return too late. The tunnel itself is not
 * modelled: it takes Delay and no airtime.
 */
class Wormhole : public Object
{
  public:
    using TunnelCallback = void (*)(Ipv4Address source);

    static TypeId GetTypeId();

    /** Both need their internet stack first, and use their first interface. */
    void Join(Ptr<Node> first, Ptr<Node> second);
    int64_t AssignStreams(int64_t stream);

  private:
    void Hear(Ptr<const Packet> packet, uint32_t farEnd);

    double m_strength;
    Time m_delay;
    std::deque<uint64_t> m_recent; ///< The uids of the latest packets, which must not go round
    Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
    TracedCallback<Ipv4Address> m_tunnelTrace;
};

} // namespace ns3

#endif
