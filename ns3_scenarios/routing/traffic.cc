#include "ns3_scenarios/routing/traffic.h"

#include "ns3/inet-socket-address.h"
#include "ns3/simulator.h"
#include "ns3/udp-socket-factory.h"

namespace routing
{

using namespace ns3;

namespace
{

constexpr uint16_t DATA_PORT = 9;
constexpr double FLOW_SECONDS = 10;

} // namespace

Traffic::Traffic(const Settings& settings, const Swarm& swarm)
    : m_settings(settings),
      m_swarm(swarm)
{
    for (uint32_t i = 0; i < settings.nodes; ++i)
    {
        auto socket = Socket::CreateSocket(swarm.nodes.Get(i), UdpSocketFactory::GetTypeId());
        socket->Bind(InetSocketAddress(Ipv4Address::GetAny(), DATA_PORT));
        socket->SetRecvCallback([this](Ptr<Socket> ready) { received(ready->Recv()); });
        m_sockets.push_back(socket);
    }
    for (uint32_t i = 0; i < settings.flows; ++i)
    {
        Flow flow{CreateObject<UniformRandomVariable>(),
                  Seconds(FLOW_SECONDS * (i + 1) / settings.flows)};
        flow.random->SetStream(netduel::TRAFFIC + i);
        Move(flow);
        const Time phase = Seconds(flow.random->GetValue() / settings.packetRate);
        Simulator::Schedule(phase, &Traffic::Send, this, flow);
    }
}

void
Traffic::Move(Flow& flow) const
{
    const auto present = m_swarm.absences.GetPresent();
    if (const uint32_t nodes = present.size(); nodes >= 2)
    {
        const uint32_t first = flow.random->GetInteger(0, nodes - 1);
        flow.source = present[first];
        flow.destination = present[(first + flow.random->GetInteger(1, nodes - 1)) % nodes];
    }
}

bool
Traffic::HasBothEnds(const Flow& flow) const
{
    return flow.source != flow.destination && m_swarm.absences.IsPresent(flow.source) &&
           m_swarm.absences.IsPresent(flow.destination);
}

void
Traffic::Send(Flow flow)
{
    if (Simulator::Now() >= m_settings.end)
    {
        return;
    }
    for (; flow.nextMove <= Simulator::Now(); flow.nextMove += Seconds(FLOW_SECONDS))
    {
        Move(flow);
    }
    if (!HasBothEnds(flow))
    {
        Move(flow);
    }
    if (HasBothEnds(flow))
    {
        const auto packet = Create<Packet>(m_settings.payload);
        sending(packet, flow.source, flow.destination);
        const InetSocketAddress to(m_swarm.interfaces.GetAddress(flow.destination), DATA_PORT);
        if (m_sockets[flow.source]->SendTo(packet, 0, to) < 0)
        {
            refused(packet);
        }
    }
    Simulator::Schedule(Seconds(1 / m_settings.packetRate), &Traffic::Send, this, flow);
}

} // namespace routing
