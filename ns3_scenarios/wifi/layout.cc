#include "layout.h"

#include "ns3/constant-position-mobility-model.h"
#include "ns3/double.h"
#include "ns3/pointer.h"
#include "ns3/random-walk-2d-mobility-model.h"

namespace ns3
{

namespace
{

constexpr double LOSS_AT_ONE_METRE_DB = 46.7;
constexpr double LOSS_EXPONENT = 3;

void
Place(Ptr<Node> node, Ptr<MobilityModel> mobility, double x, double y, double z)
{
    mobility->SetPosition({x, y, z});
    node->AggregateObject(mobility);
}

Ptr<MobilityModel>
Still()
{
    return CreateObject<ConstantPositionMobilityModel>();
}

Ptr<MobilityModel>
CreateWalk(const netduel::Episode& episode, uint32_t station)
{
    const double half = episode.Get<double>("field_m") / 2;
    const auto speed = CreateObject<ConstantRandomVariable>();
    speed->SetAttribute("Constant", DoubleValue(episode.Get<double>("speed_mps")));
    const auto walk = CreateObject<RandomWalk2dMobilityModel>();
    walk->SetAttribute("Mode", StringValue("Time"));
    walk->SetAttribute("Time", TimeValue(Seconds(5)));
    walk->SetAttribute("Speed", PointerValue(speed));
    walk->SetAttribute("Bounds", RectangleValue({-half, half, -half, half}));
    walk->AssignStreams(netduel::MOBILITY + 10 * station);
    return walk;
}

Ptr<PropagationLossModel>
LayOutField(const netduel::Episode& episode, const NodeContainer& nodes)
{
    const auto random = episode.CreateLayoutVariable();
    const double half = episode.Get<double>("field_m") / 2;
    for (uint32_t i = 1; i + 1 < nodes.GetN(); ++i)
    {
        const double x = random->GetValue(-half, half);
        Place(nodes.Get(i), CreateWalk(episode, i), x, random->GetValue(-half, half), 1);
    }
    const auto loss = CreateObject<LogDistancePropagationLossModel>();
    loss->SetPathLossExponent(LOSS_EXPONENT);
    loss->SetReference(1, LOSS_AT_ONE_METRE_DB);
    if (episode.GetSettings().Has("fading_m"))
    {
        const auto fading = CreateObject<NakagamiPropagationLossModel>();
        for (const char* name : {"m0", "m1", "m2"})
        {
            fading->SetAttribute(name, DoubleValue(episode.Get<double>("fading_m")));
        }
        fading->AssignStreams(netduel::CHANNEL);
        loss->SetNext(fading);
    }
    return loss;
}

/// Positions matter only for drawing, but ns-3 applies no loss between nodes in one place.
Ptr<PropagationLossModel>
LayOutMatrix(const netduel::Episode& episode, const NodeContainer& nodes)
{
    const auto loss = CreateObject<MatrixPropagationLossModel>();
    loss->SetDefaultLoss(episode.Get<double>("loss_db"));
    const uint32_t stations = nodes.GetN() - 2;
    for (uint32_t i = 0; i < stations; ++i)
    {
        const double angle = 2 * M_PI * (i + 0.5) / stations;
        Place(nodes.Get(i + 1), Still(), 8 * std::cos(angle), 8 * std::sin(angle), 1);
    }
    return loss;
}

} // namespace

Ptr<PropagationLossModel>
LayOutCell(const netduel::Episode& episode, const NodeContainer& nodes)
{
    // In a field, the jammer stands where its signal loses `loss_db` on its way to the access
    // point.
    const double decades = (episode.Get<double>("loss_db") - LOSS_AT_ONE_METRE_DB) / 10;
    Place(nodes.Get(0), Still(), 0, 0, 2);
    Place(nodes.Get(nodes.GetN() - 1), Still(), std::pow(10, decades / LOSS_EXPONENT), 0, 2);
    return episode.Get<std::string>("layout") == "field" ? LayOutField(episode, nodes)
                                                         : LayOutMatrix(episode, nodes);
}

} // namespace ns3
