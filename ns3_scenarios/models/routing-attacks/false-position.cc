#include "false-position.h"

#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"

#include "ns3/double.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/log.h"

#include <algorithm>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("FalsePosition");
NS_OBJECT_ENSURE_REGISTERED(FalsePosition);

TypeId
FalsePosition::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::FalsePosition")
            .SetParent<GreyHole>()
            .SetGroupName("Netduel")
            .AddConstructor<FalsePosition>()
            .AddAttribute("Distance",
                          "The most metres between the true and the beaconed position.",
                          DoubleValue(350),
                          MakeDoubleAccessor(&FalsePosition::m_distance),
                          MakeDoubleChecker<double>(0));
    return tid;
}

void
FalsePosition::DoInitialize()
{
    NS_ABORT_MSG_UNLESS(FindInNode<GeoRoutingProtocol>(),
                        "A false position needs geographic routing");
    FindInNode<Node>()->RegisterProtocolHandler(
        [this](auto, Ptr<const Packet> packet, auto...) { Overhear(packet); },
        Ipv4L3Protocol::PROT_NUMBER,
        FindInNode<Ipv4>()->GetNetDevice(1),
        true);
}

void
FalsePosition::Overhear(Ptr<const Packet> packet)
{
    Ipv4Header ip;
    packet->PeekHeader(ip);
    if (ip.GetProtocol() != GeoHeader::PROT_NUMBER)
    {
        return;
    }
    const auto payload = packet->Copy();
    GeoHeader geo;
    payload->RemoveHeader(ip);
    payload->PeekHeader(geo);
    const auto beaconing = FindInNode<GeoRoutingProtocol>()->GetBeaconing();
    const Vector way = geo.destination.Get() - beaconing->GetPosition();
    const double share = std::min(1.0, m_strength * m_distance / std::max(way.GetLength(), 1.0));
    const Vector error(share * way.x, share * way.y, share * way.z);
    NS_LOG_INFO("Shifts its beaconed position by " << error);
    beaconing->SetPositionError(error);
}

} // namespace ns3
