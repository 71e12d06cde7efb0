#ifndef NETDUEL_MISBEHAVING_RELAY_H
#define NETDUEL_MISBEHAVING_RELAY_H

#include "ns3/ipv4-routing-protocol.h"
#include "ns3/node.h"
#include "ns3/nstime.h"
#include "ns3/random-variable-stream.h"
#include "ns3/traced-callback.h"

#include <optional>

namespace ns3
{

/**
 * Wraps any routing protocol, DSR too, and drops or holds the unicast packets that it should relay.
 * The node's own traffic, broadcasts and acknowledgements are untouched.
 *
 * A relay of quality q forwards with probability sqrt(q), after -DelayScale * ln(sqrt(q)).
 */
class MisbehavingRelay : public Ipv4RoutingProtocol
{
  public:
    /// How long to hold a packet, or nothing to drop it.
    using Conduct = Callback<std::optional<Time>, Ptr<const Packet>, const Ipv4Header&>;
    using Filter = Callback<bool, Ptr<const Packet>>;
    using HoldCallback = void (*)(Ptr<const Packet> packet, Time duration);

    static TypeId GetTypeId();

    /** Takes the place of the protocol that the node has now. */
    void Wrap(Ptr<Ipv4> ipv4);
    /** Wraps the node's protocol, and starts together with the node. */
    void Attach(Ptr<Node> node);
    /** Spares the packets for which the filter is false, such as routed control messages. */
    void SetFilter(Filter filter);
    /** Replaces the rule above, for an attacker that decides packet by packet. */
    void SetConduct(Conduct conduct);
    virtual double GetForwardingProbability() const;
    virtual int64_t AssignStreams(int64_t stream);

    Ptr<Ipv4Route> RouteOutput(Ptr<Packet> packet,
                               const Ipv4Header& header,
                               Ptr<NetDevice> oif,
                               Socket::SocketErrno& error) override;
    bool RouteInput(Ptr<const Packet> packet,
                    const Ipv4Header& header,
                    Ptr<const NetDevice> idev,
                    const UnicastForwardCallback& forward,
                    const MulticastForwardCallback& multicast,
                    const LocalDeliverCallback& deliver,
                    const ErrorCallback& fail) override;
    void NotifyInterfaceUp(uint32_t interface) override;
    void NotifyInterfaceDown(uint32_t interface) override;
    void NotifyAddAddress(uint32_t interface, Ipv4InterfaceAddress address) override;
    void NotifyRemoveAddress(uint32_t interface, Ipv4InterfaceAddress address) override;
    void SetIpv4(Ptr<Ipv4> ipv4) override;
    void PrintRoutingTable(Ptr<OutputStreamWrapper> stream, Time::Unit unit) const override;

  protected:
    /** The node itself, or one of its parts. Null if it has none. */
    template <typename T>
    Ptr<T> FindInNode() const
    {
        return m_ipv4->GetObject<T>();
    }

    /** How long it keeps back a packet that it forwards. */
    virtual Time GetHold() const;
    /** Sees every packet from the network first. True hides it from the wrapped protocol. */
    virtual bool Intercept(Ptr<const Packet> packet, const Ipv4Header& header);

  private:
    void DoDispose() override;
    bool IsForAnother(Ptr<const Packet> packet, const Ipv4Header& header, uint32_t interface) const;
    std::optional<Time> DrawConduct();

    double m_quality;
    Time m_delayScale;
    TracedCallback<Ptr<const Packet>> m_relayTrace;
    TracedCallback<Ptr<const Packet>> m_dropTrace;
    TracedCallback<Ptr<const Packet>, Time> m_holdTrace;

    Ptr<Ipv4> m_ipv4;
    Ptr<Ipv4RoutingProtocol> m_inner;
    Filter m_filter;
    Conduct m_conduct;
    Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
};

} // namespace ns3

#endif
