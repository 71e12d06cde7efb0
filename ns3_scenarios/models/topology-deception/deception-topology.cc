#include "ns3_scenarios/models/topology-deception/deception-topology.h"

#include "ns3/boolean.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-routing-table-entry.h"
#include "ns3/ipv4-static-routing-helper.h"

#include <algorithm>

namespace ns3
{

namespace
{

constexpr uint32_t POOL_NETWORK = 0x0a090000;

void
SetDefaultRoute(Ptr<Node> node, const DeceptionTopology::Hop& hop)
{
    DeceptionTopology::GetRouting(node)->SetDefaultRoute(hop.neighbour, hop.interface);
}

void
SetPoolRoute(Ptr<Node> node, const DeceptionTopology::Hop& hop)
{
    DeceptionTopology::GetRouting(node)->AddNetworkRouteTo(Ipv4Address(POOL_NETWORK),
                                                           "/16",
                                                           hop.neighbour,
                                                           hop.interface);
}

/// A router is never a packet's destination, and ns-3 would search its addresses and its links'
/// networks for each packet that it forwards.
void
StreamlineRouter(Ptr<Node> router, uint32_t keptInterfaces)
{
    router->GetObject<Ipv4>()->SetAttribute("StrongEndSystemModel", BooleanValue(true));
    const auto routing = DeceptionTopology::GetRouting(router);
    for (uint32_t i = routing->GetNRoutes(); i-- > 0;)
    {
        const auto route = routing->GetRoute(i);
        if (!route.IsGateway() &&
            (route.GetInterface() == 0 || route.GetInterface() > keptInterfaces))
        {
            routing->RemoveRoute(i);
        }
    }
}

} // namespace

DeceptionTopology::DeceptionTopology(const std::vector<uint32_t>& lengths, const Linker& link)
{
    InternetStackHelper stack;
    stack.SetIpv6StackInstall(false);
    stack.SetRoutingHelper(Ipv4StaticRoutingHelper());
    stack.Install(NodeContainer(attacker, client, gateway, server, decoyHost));

    Ipv4AddressHelper addresses("10.1.0.0", "/30");
    const auto join = [&](Ptr<Node> near, Ptr<Node> far) {
        const auto ends = addresses.Assign(link(near, far));
        addresses.NewNetwork();
        return std::pair{Hop{ends.Get(0).second, ends.GetAddress(1)},
                         Hop{ends.Get(1).second, ends.GetAddress(0)}};
    };
    const Hop fromAttacker = join(attacker, gateway).first;
    const auto [fromClient, toClient] = join(client, gateway);
    SetDefaultRoute(attacker, fromAttacker);
    SetDefaultRoute(client, fromClient);
    clientAddress = toClient.neighbour;

    const size_t shortest = std::ranges::min_element(lengths) - lengths.begin();
    for (size_t index = 0; index < lengths.size(); ++index)
    {
        Chain& chain = chains.emplace_back();
        chain.routers.Create(lengths[index]);
        stack.Install(chain.routers);
        chain.path = {fromAttacker.neighbour};
        Ptr<Node> last = gateway;
        for (uint32_t i = 0; i < lengths[index]; ++i)
        {
            const auto router = chain.routers.Get(i);
            const auto [onward, back] = join(last, router);
            SetDefaultRoute(router, back);
            if (last == gateway)
            {
                chain.serviceEntry = chain.decoyEntry = onward;
            }
            else
            {
                SetPoolRoute(last, onward);
            }
            chain.path.push_back(onward.neighbour);
            last = router;
        }
        const auto [toServer, fromServer] = join(last, server);
        const auto [toDecoys, fromDecoys] = join(last, decoyHost);
        chain.toServer = toServer;
        if (last == gateway)
        {
            chain.serviceEntry = toServer;
            chain.decoyEntry = toDecoys;
        }
        else
        {
            SetPoolRoute(last, toDecoys);
        }
        for (uint32_t i = 0; i < lengths[index]; ++i)
        {
            StreamlineRouter(chain.routers.Get(i), 0);
        }
        if (index == shortest)
        {
            SetDefaultRoute(server, fromServer);
            SetDefaultRoute(decoyHost, fromDecoys);
        }
    }
    StreamlineRouter(gateway, 2); // it reaches the attacker and the client by their links' networks
    // Or a packet that a flip has overtaken would be passed back, and find the new route.
    for (const auto& host : {server, decoyHost})
    {
        host->GetObject<Ipv4>()->SetAttribute("IpForward", BooleanValue(false));
    }
}

Ptr<Ipv4StaticRouting>
DeceptionTopology::GetRouting(Ptr<Node> node)
{
    return DynamicCast<Ipv4StaticRouting>(node->GetObject<Ipv4>()->GetRoutingProtocol());
}

Ipv4Address
DeceptionTopology::GetPoolAddress(uint32_t index)
{
    return Ipv4Address(POOL_NETWORK + 1 + index);
}

} // namespace ns3
