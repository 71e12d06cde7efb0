// Forges the messages of ns-3's routing protocols, from outside those protocols.

#ifndef NETDUEL_FORGED_MESSAGES_H
#define NETDUEL_FORGED_MESSAGES_H

#include "routing-messages.h"

#include "ns3/ipv4.h"
#include "ns3/node.h"

namespace ns3
{

/** Sends from a node's first interface, past its routing table. */
class Forger
{
  public:
    explicit Forger(Ptr<Node> node);

    Ipv4Address GetAddress() const;
    /** For the last address of the subnet, which nobody is expected to have. */
    void SendRequest(uint32_t id) const;
    /** Says that the target is this node's neighbour. */
    void SendReply(const RouteRequest& request, uint32_t sequenceLead) const;
    /** The keys are the claimed neighbours. */
    void SendOlsrHello(const std::map<Ipv4Address, uint32_t>& neighbours, uint16_t number) const;
    /** The values are the claimed neighbours' sequence numbers. */
    void SendDsdvUpdate(const std::map<Ipv4Address, uint32_t>& neighbours) const;

  private:
    Ptr<Ipv4Route> MakeRoute(Ipv4Address neighbour) const;
    void SendUdp(Ptr<Packet> packet, Ipv4Address to, uint16_t port, uint8_t ttl) const;

    Ptr<Node> m_node;
    Ptr<Ipv4> m_ip;
};

} // namespace ns3

#endif
