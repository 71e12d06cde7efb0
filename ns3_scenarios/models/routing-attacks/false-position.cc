#include "false-position.h"

#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

#include <cmath>
#include <numbers>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("FalsePosition");
NS_OBJECT_ENSURE_REGISTERED(FalsePosition);

TypeId
FalsePosition::GetTypeId()
{
    static TypeId tid = TypeId("ns3::FalsePosition")
                            .SetParent<GreyHole>()
                            .SetGroupName("RoutingAttacks")
                            .AddConstructor<FalsePosition>()
                            .AddAttribute("Distance",
                                          "The metres between the true and the beaconed position.",
                                          DoubleValue(350),
                                          MakeDoubleAccessor(&FalsePosition::m_distance),
                                          MakeDoubleChecker<double>(0));
    return tid;
}

void
FalsePosition::DoInitialize()
{
    NS_ABORT_MSG_UNLESS(GetObject<GeoRoutingProtocol>(),
                        "A false position needs geographic routing");
    Move();
}

void
FalsePosition::Move()
{
    const double angle = m_attackRandom->GetValue(0, 2 * std::numbers::pi);
    const double metres = m_strength * m_distance;
    const Vector error(metres * std::cos(angle), metres * std::sin(angle), 0);
    NS_LOG_INFO("Shifts its beaconed position by " << error);
    GetObject<GeoRoutingProtocol>()->GetBeaconing()->SetPositionError(error);
    Simulator::Schedule(Seconds(1), &FalsePosition::Move, this);
}

} // namespace ns3
