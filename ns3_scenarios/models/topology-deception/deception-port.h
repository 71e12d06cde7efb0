#ifndef NETDUEL_DECEPTION_PORT_H
#define NETDUEL_DECEPTION_PORT_H

#include "ns3_scenarios/models/topology-deception/deception-header.h"

#include "ns3/ipv4-end-point.h"
#include "ns3/ipv4-routing-protocol.h"
#include "ns3/node.h"
#include "ns3/udp-l4-protocol.h"

#include <functional>

namespace ns3
{

/**
 * A UDP port on all of a node's addresses. Unlike an ns-3 socket it can choose each datagram's
 * source address, so a host answers from the address that was asked and not from its link's.
 *
 * The port stays open as long as the node lives, so this object must too.
 */
class DeceptionPort
{
  public:
    static constexpr uint16_t SERVICE = 7000;
    static constexpr uint16_t CLIENT = 7001;
    static constexpr uint16_t CONTROLLER = 7002;
    static constexpr uint16_t SCANNER = 7003; ///< and those above it

    struct Datagram
    {
        DeceptionHeader message;
        Ipv4Address source;
        uint16_t sourcePort;
        Ipv4Address destination;
    };

    DeceptionPort(Ptr<Node> node, uint16_t port, std::function<void(const Datagram&)> receive);

    /** A TTL of 0 is the node's default. */
    void Send(const DeceptionHeader& message, Ipv4Address to, uint16_t port, uint8_t ttl = 0) const;
    void Reply(const Datagram& asked, const DeceptionHeader& message) const;
    /** Tells which router has answered a datagram from this port with ICMP time exceeded. */
    void OnTimeExceeded(std::function<void(Ipv4Address)> listener) const;

  private:
    void Transmit(const Datagram& datagram, uint16_t port, uint8_t ttl) const;

    Ptr<UdpL4Protocol> m_udp;
    Ptr<Ipv4RoutingProtocol> m_routing;
    uint16_t m_port;
    Ipv4EndPoint* m_endPoint; ///< owned by m_udp
};

} // namespace ns3

#endif
