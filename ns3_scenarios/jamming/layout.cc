#include "layout.h"

#include "ns3/constant-position-mobility-model.h"
#include "ns3/double.h"
#include "ns3/hierarchical-mobility-model.h"
#include "ns3/pointer.h"
#include "ns3/position-allocator.h"
#include "ns3/random-waypoint-mobility-model.h"

#include <cmath>
#include <numbers>

using namespace ns3;

namespace
{

std::vector<Vector>
GetPositions(const netduel::Episode& episode, uint32_t users)
{
    std::vector<Vector> positions;
    if (episode.GetSettings().Has("positions"))
    {
        const auto given = episode.GetSettings().GetList<double>("positions");
        for (size_t i = 0; i < given.size(); i += 2)
        {
            positions.emplace_back(given[i], given[i + 1], 0);
        }
        return positions;
    }
    const auto random = episode.CreateLayoutVariable();
    const auto side = episode.Get<double>("field_m");
    const auto distance = episode.Get<double>("pair_distance_m");
    for (uint32_t user = 0; user < users; ++user)
    {
        const double x = random->GetValue(0, side);
        const double y = random->GetValue(0, side);
        const double angle = random->GetValue(0, 2 * std::numbers::pi);
        positions.emplace_back(x, y, 0);
        positions.emplace_back(x + distance * std::cos(angle), y + distance * std::sin(angle), 0);
    }
    positions.emplace_back(side / 2, side / 2, 0);
    return positions;
}

/// Senders move between waypoints in the field, and each receiver keeps its offset from its sender.
void
SetInMotion(const netduel::Episode& episode, std::vector<Ptr<MobilityModel>>& places)
{
    const auto constant = [](double value) {
        return PointerValue(
            CreateObjectWithAttributes<ConstantRandomVariable>("Constant", DoubleValue(value)));
    };
    const auto across = [&] {
        return CreateObjectWithAttributes<UniformRandomVariable>(
            "Min",
            DoubleValue(0),
            "Max",
            DoubleValue(episode.Get<double>("field_m")));
    };
    int64_t stream = netduel::MOBILITY;
    for (size_t i = 0; i + 1 < places.size(); i += 2)
    {
        const auto waypoints = CreateObject<RandomRectanglePositionAllocator>();
        waypoints->SetX(across());
        waypoints->SetY(across());
        const auto sender = CreateObject<RandomWaypointMobilityModel>();
        sender->SetAttribute("Speed", constant(episode.Get<double>("speed_mps")));
        sender->SetAttribute("Pause", constant(0));
        sender->SetAttribute("PositionAllocator", PointerValue(waypoints));
        sender->SetPosition(places[i]->GetPosition());
        stream += sender->AssignStreams(stream);

        const Vector start = places[i + 1]->GetPosition();
        const auto receiver = CreateObject<HierarchicalMobilityModel>();
        receiver->SetChild(places[i + 1]);
        receiver->SetParent(sender);
        receiver->SetPosition(start);
        places[i] = sender;
        places[i + 1] = receiver;
    }
}

} // namespace

Ptr<PropagationLossModel>
LayOut(const netduel::Episode& episode, const NodeContainer& nodes)
{
    const uint32_t users = nodes.GetN() / 2;
    const auto positions = GetPositions(episode, users);
    std::vector<Ptr<MobilityModel>> places;
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        places.push_back(CreateObject<ConstantPositionMobilityModel>());
        places.back()->SetPosition(positions.at(i));
    }
    if (episode.GetSettings().Has("speed_mps"))
    {
        SetInMotion(episode, places);
    }
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        nodes.Get(i)->AggregateObject(places[i]);
    }

    Ptr<PropagationLossModel> loss;
    if (episode.Get<std::string>("layout") == "field")
    {
        auto model = CreateObject<LogDistancePropagationLossModel>();
        model->SetPathLossExponent(episode.Get<double>("path_loss_exponent"));
        model->SetReference(1, 40.2); // free space at 2.44 GHz
        loss = model;
    }
    else
    {
        auto model = CreateObject<MatrixPropagationLossModel>();
        model->SetDefaultLoss(episode.Get<double>("cross_loss_db"));
        for (uint32_t i = 0; i < users; ++i)
        {
            model->SetLoss(places[2 * i], places[2 * i + 1], episode.Get<double>("pair_loss_db"));
        }
        loss = model;
    }
    if (episode.GetSettings().Has("fading_m"))
    {
        const DoubleValue m(episode.Get<double>("fading_m"));
        loss->SetNext(
            CreateObjectWithAttributes<NakagamiPropagationLossModel>("m0", m, "m1", m, "m2", m));
    }
    loss->AssignStreams(netduel::CHANNEL);
    return loss;
}
