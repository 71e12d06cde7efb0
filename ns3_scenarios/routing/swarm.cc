#include "ns3_scenarios/routing/swarm.h"

#include "ns3_scenarios/models/fast-dsss/fast-dsss-phy.h"
#include "ns3_scenarios/models/geo-routing/geo-routing-helper.h"
#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"
#include "ns3_scenarios/routing/mobility.h"

#include "ns3/aodv-helper.h"
#include "ns3/arp-cache.h"
#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/dsdv-helper.h"
#include "ns3/dsdv-routing-protocol.h"
#include "ns3/dsr-helper.h"
#include "ns3/dsr-main-helper.h"
#include "ns3/dsss-phy.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/olsr-helper.h"
#include "ns3/pointer.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"
#include "ns3/wifi-net-device.h"

#include <numbers>
#include <queue>

namespace routing
{

using namespace ns3;

namespace
{

// ns-3's defaults. Its PHY ignores the preamble of a weaker frame, which then only interferes.
constexpr double TX_DBM = 16.0206;
constexpr double DETECTION_DBM = -82;
constexpr double HERTZ = 2.412e9;

/** For the protocols whose helpers cannot. */
template <typename Protocol>
void
AssignStreamsOf(const NodeContainer& nodes)
{
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        nodes.Get(i)->GetObject<Protocol>()->AssignStreams(netduel::PROTOCOL + i);
    }
}

} // namespace

Swarm::Swarm(const Settings& settings, Ptr<GeoNextHopPolicy> policy)
    : nodes(settings.nodes),
      absences(settings),
      m_range(settings.range),
      m_reach(settings.reach),
      m_exponent(settings.Find("path_loss_exponent").value_or(2))
{
    InstallMobility(settings, nodes);
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        m_mobility.push_back(nodes.Get(i)->GetObject<MobilityModel>());
    }
    InstallRadios(settings);
    InstallRouting(settings, policy);
    FillArpCaches();
    attackers.Install(settings, nodes);
    absences.changed.ConnectWithoutContext(MakeCallback(&Swarm::SetOnAir, this));
}

void
Swarm::SetOnAir(uint32_t node, bool isOn)
{
    const auto phy = DynamicCast<WifiNetDevice>(devices.Get(node))->GetPhy();
    isOn ? phy->ResumeFromOff() : phy->SetOffMode();
    // Ideal beacons need no radio. ns-3's protocols keep their interface, or they would not start
    // again.
    if (nodes.Get(node)->GetObject<GeoRoutingProtocol>())
    {
        const auto [ip, interface] = interfaces.Get(node);
        isOn ? ip->SetUp(interface) : ip->SetDown(interface);
    }
}

Ptr<YansWifiChannel>
Swarm::CreateChannel(const Settings& settings)
{
    YansWifiChannelHelper helper;
    helper.SetPropagationDelay("ns3::ConstantSpeedPropagationDelayModel");
    if (!settings.Find("path_loss_exponent"))
    {
        m_dbmAtRange = TX_DBM - 20 * std::log10(4 * std::numbers::pi * m_range * HERTZ / 299792458);
        helper.AddPropagationLoss("ns3::FriisPropagationLossModel",
                                  "Frequency",
                                  DoubleValue(HERTZ));
        helper.AddPropagationLoss("ns3::RangePropagationLossModel",
                                  "MaxRange",
                                  DoubleValue(m_range));
        return helper.Create();
    }
    m_dbmAtRange = DETECTION_DBM;
    const double lossAtOneMetre = TX_DBM - DETECTION_DBM - 10 * m_exponent * std::log10(m_range);
    helper.AddPropagationLoss("ns3::LogDistancePropagationLossModel",
                              "Exponent",
                              DoubleValue(m_exponent),
                              "ReferenceLoss",
                              DoubleValue(lossAtOneMetre));
    if (const auto shape = settings.Find("fading_m"))
    {
        const DoubleValue m(*shape);
        helper.AddPropagationLoss("ns3::NakagamiPropagationLossModel", "m0", m, "m1", m, "m2", m);
    }
    const auto channel = helper.Create();
    channel->AssignStreams(netduel::CHANNEL);
    return channel;
}

void
Swarm::InstallRadios(const Settings& settings)
{
    const bool isFast = settings.fastPhy && !settings.Find("path_loss_exponent");
    YansWifiPhyHelper phy = isFast ? FastDsssPhyHelper(m_range) : YansWifiPhyHelper();
    phy.SetChannel(CreateChannel(settings));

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
    InternetStackHelper stack;
    stack.SetIpv6StackInstall(false);
    const auto install = [&](auto helper) {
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
    else if (settings.protocol == "dsdv")
    {
        stack.SetRoutingHelper(DsdvHelper());
        stack.Install(nodes);
        AssignStreamsOf<dsdv::RoutingProtocol>(nodes);
    }
    else if (settings.protocol == "dsr")
    {
        stack.Install(nodes);
        DsrHelper helper;
        DsrMainHelper().Install(helper, nodes);
        AssignStreamsOf<dsr::DsrRouting>(nodes);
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

bool
Swarm::AreInReach(uint32_t node, uint32_t other) const
{
    return m_mobility[node]->GetDistanceFrom(m_mobility[other]) <= m_reach;
}

double
Swarm::GetRangesOf(double signalDbm) const
{
    return std::pow(10, (m_dbmAtRange - signalDbm) / (10 * m_exponent));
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
            if (reached[next] || CalculateDistance(positions[node], positions[next]) > m_reach)
            {
                continue;
            }
            if (next == destination)
            {
                return chance;
            }
            reached[next] = true;
            frontier.emplace(chance * attackers.relays[next]->GetForwardingProbability(), next);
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
