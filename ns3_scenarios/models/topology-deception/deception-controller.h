#ifndef NETDUEL_DECEPTION_CONTROLLER_H
#define NETDUEL_DECEPTION_CONTROLLER_H

#include "ns3_scenarios/models/topology-deception/deception-host.h"
#include "ns3_scenarios/models/topology-deception/deception-topology.h"

#include "ns3/random-variable-stream.h"

namespace ns3
{

/** Moves the service and its decoys: their addresses on the hosts, and their routes. */
class DeceptionController : public Object
{
  public:
    struct Placement
    {
        Ipv4Address address;
        uint32_t chain;
    };

    /// The service comes first, and then the decoys.
    using Layout = std::vector<Placement>;
    using FlipCallback = void (*)(const Layout& layout);

    static TypeId GetTypeId();

    /** Starts the two hosts, and gives the service its first address. Assign the streams first. */
    void Install(const DeceptionTopology& topology);
    /** Draws a new layout and token. The client hears of it later, unless another flip comes first.
     */
    void Flip(uint32_t decoys);
    const Layout& GetLayout() const;
    Ptr<DeceptionHost> GetService() const;
    int64_t AssignStreams(int64_t stream);

  private:
    void DoDispose() override;
    void Withdraw();
    void Draw(uint32_t decoys);
    void Deploy();
    void SendNotice();

    uint32_t m_poolSize;
    Time m_noticeDelay;
    Time m_decoyDelay;
    TracedCallback<const Layout&> m_flipTrace;

    std::optional<DeceptionTopology> m_topology;
    std::optional<DeceptionPort> m_port;
    Ptr<DeceptionHost> m_service;
    std::vector<Ipv4Address> m_pool; ///< those in use first, in the layout's order
    Layout m_layout;
    EventId m_notice;
    Ptr<UniformRandomVariable> m_addressDraw{CreateObject<UniformRandomVariable>()};
    Ptr<UniformRandomVariable> m_chainDraw{CreateObject<UniformRandomVariable>()};
    Ptr<UniformRandomVariable> m_tokenDraw{CreateObject<UniformRandomVariable>()};
};

} // namespace ns3

#endif
