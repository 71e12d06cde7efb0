#ifndef NETDUEL_LEACH_FIELD_LAYOUT_H
#define NETDUEL_LEACH_FIELD_LAYOUT_H

#include "ns3_scenarios/episode.h"

#include "ns3/constant-position-mobility-model.h"
#include "ns3/node-container.h"

namespace ns3
{

/// Sensors stand where a file puts them, or at random. Jammers stand at random among them.
inline void
LayOutField(const netduel::Episode& episode,
            const NodeContainer& sensors,
            Ptr<Node> base,
            const NodeContainer& jammers)
{
    const auto place = [](Ptr<Node> node, double x, double y) {
        const auto mobility = CreateObject<ConstantPositionMobilityModel>();
        mobility->SetPosition({x, y, 0});
        node->AggregateObject(mobility);
    };
    const auto& settings = episode.GetSettings();
    auto xy = settings.GetList<double>("positions");
    const auto corner = settings.GetList<double>("corner");
    const auto random = episode.CreateLayoutVariable();
    while (xy.size() < 2 * sensors.GetN())
    {
        xy.push_back(corner[xy.size() % 2] + random->GetValue(0, settings.Get<double>("side_m")));
    }
    Vector low(xy[0], xy[1], 0);
    Vector high = low;
    for (uint32_t i = 0; i < sensors.GetN(); ++i)
    {
        place(sensors.Get(i), xy[2 * i], xy[2 * i + 1]);
        low = {std::min(low.x, xy[2 * i]), std::min(low.y, xy[2 * i + 1]), 0};
        high = {std::max(high.x, xy[2 * i]), std::max(high.y, xy[2 * i + 1]), 0};
    }
    const auto station = settings.GetList<double>("base_station");
    place(base, station[0], station[1]);
    for (uint32_t i = 0; i < jammers.GetN(); ++i)
    {
        const double x = random->GetValue(low.x, high.x);
        place(jammers.Get(i), x, random->GetValue(low.y, high.y));
    }
}

} // namespace ns3

#endif
