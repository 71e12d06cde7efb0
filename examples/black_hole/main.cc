// A plain AODV program with a black hole. It takes the place of main.cc in a project of `netduel
// new`. Nine nodes stand in a grid, and one corner sends a packet a second to the opposite one.

#include "ns3_scenarios/episode.h"
#include "ns3_scenarios/models/routing-attacks/routing-attack-helper.h" // black hole

#include "ns3/aodv-helper.h"
#include "ns3/double.h"
#include "ns3/internet-module.h"
#include "ns3/mobility-helper.h"
#include "ns3/uinteger.h"
#include "ns3/yans-wifi-helper.h"

using namespace ns3;

int
main()
{
    netduel::Episode episode({});
    const auto delivered = episode.AddSeries("delivered");
    episode.Open();

    NodeContainer nodes(9);
    MobilityHelper mobility;
    const DoubleValue spacing(45);
    mobility.SetPositionAllocator("ns3::GridPositionAllocator",
                                  "DeltaX",
                                  spacing,
                                  "DeltaY",
                                  spacing,
                                  "GridWidth",
                                  UintegerValue(3));
    mobility.Install(nodes);

    YansWifiPhyHelper phy;
    phy.SetChannel(YansWifiChannelHelper::Default().Create());
    WifiHelper wifi;
    wifi.SetStandard(WIFI_STANDARD_80211b);
    wifi.SetRemoteStationManager("ns3::ConstantRateWifiManager",
                                 "DataMode",
                                 StringValue("DsssRate1Mbps"),
                                 "ControlMode",
                                 StringValue("DsssRate1Mbps"));
    WifiMacHelper mac;
    mac.SetType("ns3::AdhocWifiMac");
    const auto devices = wifi.Install(phy, mac, nodes);
    WifiHelper::AssignStreams(devices, netduel::RADIOS);

    AodvHelper aodv;
    InternetStackHelper stack;
    stack.SetRoutingHelper(aodv);
    stack.Install(nodes);
    aodv.AssignStreams(nodes, netduel::PROTOCOL + stack.AssignStreams(nodes, netduel::PROTOCOL));
    const auto addresses = Ipv4AddressHelper("10.0.0.0", "255.255.255.0").Assign(devices);

    RoutingAttackHelper attack("ns3::BlackHole");                         // black hole
    attack.Set("Strength", DoubleValue(episode.Get<double>("strength"))); // black hole
    attack.Install(nodes.Get(1))->AssignStreams(netduel::ATTACKER);       // black hole

    const auto sink = Socket::CreateSocket(nodes.Get(8), UdpSocketFactory::GetTypeId());
    sink->Bind(InetSocketAddress(Ipv4Address::GetAny(), 9));
    sink->SetRecvCallback([&](Ptr<Socket> socket) { *delivered += bool(socket->Recv()); });
    const auto source = Socket::CreateSocket(nodes.Get(0), UdpSocketFactory::GetTypeId());
    source->Connect(InetSocketAddress(addresses.GetAddress(8), 9));

    for (uint64_t second = 0; second < episode.GetLength(); ++second)
    {
        episode.Exchange(second);
        *delivered = 0;
        Simulator::Schedule(MilliSeconds(500), [&] { source->Send(Create<Packet>(125)); });
        Simulator::Stop(Seconds(1));
        Simulator::Run();
    }
    episode.Finish(episode.GetLength());
    Simulator::Destroy();
    return 0;
}
