#include "ns3_scenarios/routing/mobility.h"

#include "ns3/box.h"
#include "ns3/double.h"
#include "ns3/mobility-helper.h"
#include "ns3/mobility-model.h"
#include "ns3/ns2-mobility-helper.h"
#include "ns3/string.h"

#include <cstdio>

namespace routing
{

using namespace ns3;

namespace
{

/** As text, so that every node gets a variable of its own. */
StringValue
Uniform(double min, double max)
{
    return "ns3::UniformRandomVariable[Min=" + std::to_string(min) + "|Max=" + std::to_string(max) +
           "]";
}

StringValue
Normal(double deviation)
{
    return "ns3::NormalRandomVariable[Mean=0|Variance=" + std::to_string(deviation * deviation) +
           "]";
}

} // namespace

void
InstallMobility(const Settings& settings, const NodeContainer& nodes)
{
    MobilityHelper helper;
    if (settings.episode.GetSettings().Has("movement"))
    {
        // The helper reads only files.
        const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), &std::fclose);
        const auto lines = settings.episode.Get<std::string>("movement");
        NS_ABORT_MSG_IF(!file || std::fputs(lines.c_str(), file.get()) < 0 ||
                            std::fflush(file.get()),
                        "There is no room in /tmp for a copy of the movement file");
        Ns2MobilityHelper("/proc/self/fd/" + std::to_string(fileno(file.get()))).Install();
    }
    else if (settings.maxSpeed == 0)
    {
        const auto places =
            CreateObjectWithAttributes<RandomRectanglePositionAllocator>("X",
                                                                         Uniform(0, settings.area),
                                                                         "Y",
                                                                         Uniform(0, settings.area));
        places->AssignStreams(netduel::TOPOLOGY);
        helper.SetPositionAllocator(places);
        helper.Install(nodes);
    }
    else if (settings.mobility == "waypoint")
    {
        const DoubleValue pause(settings.Find("pause_s").value_or(0));
        helper.SetMobilityModel("ns3::SteadyStateRandomWaypointMobilityModel",
                                "MinPause",
                                pause,
                                "MaxPause",
                                pause,
                                "MinSpeed",
                                DoubleValue(settings.minSpeed),
                                "MaxSpeed",
                                DoubleValue(settings.maxSpeed),
                                "MinX",
                                DoubleValue(0),
                                "MaxX",
                                DoubleValue(settings.area),
                                "MinY",
                                DoubleValue(0),
                                "MaxY",
                                DoubleValue(settings.area));
        helper.Install(nodes);
    }
    else
    {
        const auto start =
            CreateObjectWithAttributes<RandomBoxPositionAllocator>("X",
                                                                   Uniform(0, settings.area),
                                                                   "Y",
                                                                   Uniform(0, settings.area),
                                                                   "Z",
                                                                   Uniform(0, settings.height));
        start->AssignStreams(netduel::TOPOLOGY);
        ObjectFactory flight("ns3::GaussMarkovMobilityModel");
        flight.Set("Bounds", BoxValue({0, settings.area, 0, settings.area, 0, settings.height}));
        flight.Set("Alpha", DoubleValue(0.85));
        flight.Set("MeanVelocity", Uniform(settings.minSpeed, settings.maxSpeed));
        flight.Set("MeanPitch", Uniform(-0.1, 0.1));
        flight.Set("NormalVelocity", Normal(0.1 * settings.minSpeed));
        flight.Set("NormalDirection", Normal(0.4));
        flight.Set("NormalPitch", Normal(0.1));
        for (uint32_t i = 0; i < nodes.GetN(); ++i)
        {
            const auto model = flight.Create<MobilityModel>();
            model->SetPosition(start->GetNext());
            nodes.Get(i)->AggregateObject(model);
        }
    }
    helper.AssignStreams(nodes, netduel::MOBILITY);
}

} // namespace routing
