#include "request-flooder.h"

#include "forged-messages.h"

#include "ns3/aodv-routing-protocol.h"
#include "ns3/double.h"
#include "ns3/dsr-routing.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("RequestFlooder");
NS_OBJECT_ENSURE_REGISTERED(RequestFlooder);

/// Far from the ids of the node's honest requests.
constexpr uint32_t FIRST_FLOOD_ID = 1U << 30;

TypeId
RequestFlooder::GetTypeId()
{
    static TypeId tid = TypeId("ns3::RequestFlooder")
                            .SetParent<GreyHole>()
                            .SetGroupName("Netduel")
                            .AddConstructor<RequestFlooder>()
                            .AddAttribute("Rate",
                                          "The mean number of route requests in a second.",
                                          DoubleValue(10),
                                          MakeDoubleAccessor(&RequestFlooder::m_rate),
                                          MakeDoubleChecker<double>(0, 1000));
    return tid;
}

void
RequestFlooder::DoInitialize()
{
    NS_ABORT_MSG_UNLESS(FindInNode<aodv::RoutingProtocol>() || FindInNode<dsr::DsrRouting>(),
                        "Only AODV and DSR have route requests to flood");
    if (m_strength * m_rate > 1e-6)
    {
        ScheduleRequest();
    }
}

void
RequestFlooder::ScheduleRequest()
{
    const double seconds = m_attackRandom->GetValue(0.5, 1.5) / (m_strength * m_rate);
    Simulator::Schedule(Seconds(seconds), [this] {
        NS_LOG_INFO("Sends request " << m_sent);
        m_forgeTrace();
        Forger(FindInNode<Node>()).SendRequest(FIRST_FLOOD_ID + m_sent++);
        ScheduleRequest();
    });
}

bool
RequestFlooder::Intercept(Ptr<const Packet> packet, const Ipv4Header& header)
{
    // Its own AODV has never seen these requests, and would take their echoes for new ones.
    const auto request = ReadRouteRequest(packet, header);
    return request && request->id >= FIRST_FLOOD_ID &&
           request->origin == Forger(FindInNode<Node>()).GetAddress();
}

} // namespace ns3
