#include "ns3_scenarios/routing/swarm.h"

#include "ns3_scenarios/models/fast-dsss/fast-dsss-phy.h"
#include "ns3_scenarios/models/geo-routing/geo-routing-helper.h"
#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"
#include "ns3_scenarios/models/misbehaving-relay/misbehaving-relay-helper.h"

#include "ns3/aodv-helper.h"
#include "ns3/arp-cache.h"
#include "ns3/boolean.h"
#include "ns3/box.h"
#include "ns3/dsss-phy.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/mobility-helper.h"
#include "ns3/ns2-mobility-helper.h"
#include "ns3/olsr-helper.h"
#include "ns3/pointer.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"
#include "ns3/wifi-net-device.h"

#include <cstdio>
#include <numeric>
#include <queue>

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

Swarm::Swarm(const Settings& settings, Ptr<GeoNextHopPolicy> policy)
    : nodes(settings.nodes),
      absences(settings),
      m_range(settings.range)
{
    InstallMobility(settings);
    InstallRadios(settings);
    InstallRouting(settings, policy);
    FillArpCaches();
    InstallFaults(settings);
    absences.changed.ConnectWithoutContext(MakeCallback(&Swarm::SetOnAir, this));
}

void
Swarm::SetOnAir(uint32_t node, bool isOn)
{
    const auto phy = DynamicCast<WifiNetDevice>(devices.Get(node))->GetPhy();
    isOn ? phy->ResumeFromOff() : phy->SetOffMode();
    // Ideal beacons need no radio. AODV and OLSR keep their interface: they would not start again.
    if (nodes.Get(node)->GetObject<GeoRoutingProtocol>())
    {
        const auto [ip, interface] = interfaces.Get(node);
        isOn ? ip->SetUp(interface) : ip->SetDown(interface);
    }
}

void
Swarm::InstallMobility(const Settings& settings)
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
    else if (settings.mobility == "waypoint")
    {
        helper.SetMobilityModel("ns3::SteadyStateRandomWaypointMobilityModel",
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
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        m_mobility.push_back(nodes.Get(i)->GetObject<MobilityModel>());
    }
}

void
Swarm::InstallRadios(const Settings& settings)
{
    YansWifiChannelHelper channel;
    channel.SetPropagationDelay("ns3::ConstantSpeedPropagationDelayModel");
    channel.AddPropagationLoss("ns3::FriisPropagationLossModel", "Frequency", DoubleValue(2.412e9));
    channel.AddPropagationLoss("ns3::RangePropagationLossModel", "MaxRange", DoubleValue(m_range));
    YansWifiPhyHelper phy = settings.fastPhy ? FastDsssPhyHelper(m_range) : YansWifiPhyHelper();
    phy.SetChannel(channel.Create());

    WifiHelper wifi;
    wifi.SetStandard(WIFI_STANDARD_80211b);
    wifi.SetRemoteStationManager("ns3::ConstantRateWifiManager",
                                 "DataMode",
                                 StringValue("DsssRate1Mbps"),
                                 "ControlMode",
                                 StringValue("DsssRate1Mbps"));
    WifiMacHelper mac;
    mac.SetType("ns3::AdhocWifiMac");
    devices = wifi.Install(phy, mac, nodes);
    WifiHelper::AssignStreams(devices, netduel::RADIOS);
}

void
Swarm::InstallRouting(const Settings& settings, Ptr<GeoNextHopPolicy> policy)
{
    const auto install = [this](auto helper) {
        InternetStackHelper stack;
        stack.SetIpv6StackInstall(false);
        stack.SetRoutingHelper(helper);
        stack.Install(nodes);
        helper.AssignStreams(nodes, netduel::PROTOCOL);
    };
    if (settings.protocol == "aodv")
    {
        install(AodvHelper());
    }
    else if (settings.protocol == "olsr")
    {
        install(OlsrHelper());
    }
    else
    {
        GeoRoutingHelper geo;
        geo.Set("Policy", PointerValue(policy));
        geo.Set("HopLimit", UintegerValue(settings.hopLimit));
        geo.SetBeaconing("Range", DoubleValue(m_range));
        geo.SetBeaconing("Ideal", BooleanValue(settings.idealBeacons));
        geo.SetBeaconing("Predict", BooleanValue(settings.predict));
        install(geo);
    }
    interfaces = Ipv4AddressHelper("10.0.0.0", "255.255.0.0").Assign(devices);
}

void
Swarm::FillArpCaches()
{
    // Not NeighborCacheHelper: AODV ignores its entries, and then never hears of a broken link.
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        const auto ip = nodes.Get(i)->GetObject<Ipv4L3Protocol>();
        const auto cache = ip->GetInterface(interfaces.Get(i).second)->GetArpCache();
        for (uint32_t j = 0; j < nodes.GetN(); ++j)
        {
            auto entry = cache->Add(interfaces.GetAddress(j));
            entry->SetMacAddress(devices.Get(j)->GetAddress());
            entry->MarkPermanent();
        }
    }
}

void
Swarm::InstallFaults(const Settings& settings)
{
    // The draws do not depend on the share, so a larger one adds faults to those of a smaller one.
    const auto random = CreateObject<UniformRandomVariable>();
    random->SetStream(netduel::ATTACKER);
    std::vector<uint32_t> rank(nodes.GetN());
    std::iota(rank.begin(), rank.end(), 0);
    for (uint32_t i = 1; i < rank.size(); ++i)
    {
        std::swap(rank[i], rank[random->GetInteger(0, i)]);
    }
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        const double draw = random->GetValue();
        abnormal.push_back(rank[i] < settings.abnormalNodes);
        const double quality = abnormal[i]       ? 0.3 + 0.3 * draw
                               : settings.graded ? 0.7 + 0.3 * draw
                                                 : 1;
        const auto relay = InstallMisbehavingRelay(nodes.Get(i), quality);
        relay->AssignStreams(netduel::ATTACKER + 1 + i);
        m_forwardingChance.push_back(relay->GetForwardingProbability());
    }
}

double
Swarm::GetBestChance(uint32_t source, uint32_t destination) const
{
    std::vector<Vector> positions;
    for (const auto& mobility : m_mobility)
    {
        positions.push_back(mobility->GetPosition());
    }
    // Dijkstra's algorithm on the chance that the packet leaves each node.
    std::vector<bool> reached(positions.size());
    for (uint32_t node = 0; node < reached.size(); ++node)
    {
        reached[node] = !absences.IsPresent(node);
    }
    std::priority_queue<std::pair<double, uint32_t>> frontier;
    frontier.emplace(1, source);
    reached[source] = true;
    while (!frontier.empty())
    {
        const auto [chance, node] = frontier.top();
        frontier.pop();
        for (uint32_t next = 0; next < positions.size(); ++next)
        {
            if (reached[next] || CalculateDistance(positions[node], positions[next]) > m_range)
            {
                continue;
            }
            if (next == destination)
            {
                return chance;
            }
            reached[next] = true;
            frontier.emplace(chance * m_forwardingChance[next], next);
        }
    }
    return 0;
}

Time
Swarm::GetAirtime(uint32_t payload) const
{
    constexpr uint32_t udpIpLlcMacAndChecksum = 8 + 20 + 8 + 24 + 4;
    WifiTxVector vector;
    vector.SetMode(DsssPhy::GetDsssRate1Mbps());
    vector.SetChannelWidth(22);
    return WifiPhy::CalculateTxDuration(payload + GeoHeader().GetSerializedSize() +
                                            udpIpLlcMacAndChecksum,
                                        vector,
                                        WIFI_PHY_BAND_2_4GHZ);
}

} // namespace routing
