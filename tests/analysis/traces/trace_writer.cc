// An ordinary ns-3 program that knows nothing of netduel. Node 0 sends to node 2 through node 1,
// and every kind of trace is written to the working directory. It prints what its sockets saw.

#include "ns3/aodv-helper.h"
#include "ns3/core-module.h"
#include "ns3/csma-helper.h"
#include "ns3/flow-monitor-helper.h"
#include "ns3/internet-module.h"
#include "ns3/lr-wpan-helper.h"
#include "ns3/lr-wpan-net-device.h"
#include "ns3/mobility-helper.h"
#include "ns3/network-module.h"
#include "ns3/olsr-helper.h"
#include "ns3/ping-helper.h"
#include "ns3/point-to-point-helper.h"
#include "ns3/seq-ts-header.h"
#include "ns3/sixlowpan-helper.h"
#include "ns3/ssid.h"
#include "ns3/yans-wifi-helper.h"

#include <iomanip>
#include <iostream>
#include <optional>

using namespace ns3;

namespace
{

struct Options
{
    std::string link = "p2p"; // or csma, adhoc, ap, ht, lr-wpan, sixlowpan
    std::string ip = "4";     // or 6, both
    std::string routing = "static";
    uint32_t count = 20;
    uint32_t size = 200;
    double interval = 0.05;
    double loss = 0;
    bool numbered = false;
    bool tcp = false;
    bool ping = false;
    bool radiotap = false;
    bool named = false;
    bool arp = true;
    bool everything = true;
} g_options;

uint32_t g_sent = 0;
uint32_t g_received = 0;
Time g_delay;
uint32_t g_answered = 0;
Time g_roundTrips;

Ptr<Packet>
NewPacket()
{
    auto packet = Create<Packet>(g_options.size);
    if (g_options.numbered)
    {
        SeqTsHeader header;
        header.SetSeq(g_sent);
        packet->AddHeader(header);
    }
    TimestampTag tag(Simulator::Now());
    packet->AddByteTag(tag);
    ++g_sent;
    return packet;
}

void
Arrive(Ptr<const Packet> packet)
{
    TimestampTag tag;
    packet->FindFirstMatchingByteTag(tag);
    ++g_received;
    g_delay += Simulator::Now() - tag.GetTimestamp();
}

void
Drain(Ptr<Socket> socket)
{
    while (auto packet = socket->Recv())
    {
        Arrive(packet);
    }
}

void
Repeat(std::function<void()> send, uint32_t left)
{
    if (left)
    {
        send();
        Simulator::Schedule(Seconds(g_options.interval), &Repeat, send, left - 1);
    }
}

void
Connect(const NodeContainer& nodes, Address any, Address to, Time start)
{
    auto factory = g_options.tcp ? TcpSocketFactory::GetTypeId() : UdpSocketFactory::GetTypeId();
    auto sink = Socket::CreateSocket(nodes.Get(2), factory);
    sink->Bind(any);
    sink->Listen();
    sink->SetRecvCallback(MakeCallback(&Drain));
    sink->SetAcceptCallback(
        MakeNullCallback<bool, Ptr<Socket>, const Address&>(),
        Callback<void, Ptr<Socket>, const Address&>(
            [](Ptr<Socket> s, const Address&) { s->SetRecvCallback(MakeCallback(&Drain)); }));
    auto source = Socket::CreateSocket(nodes.Get(0), factory);
    Simulator::Schedule(start, [=] {
        source->Connect(to);
        Repeat([=] { source->Send(NewPacket()); }, g_options.count);
    });
}

template <typename Helper>
void
Record(Helper& helper, Ptr<OutputStreamWrapper> stream)
{
    helper.EnableAsciiAll(stream);
    helper.EnablePcapAll("device");
    if (g_options.everything)
    {
        helper.EnableAsciiAll("device");
    }
}

template <typename Helper>
std::vector<NetDeviceContainer>
Wire(Helper helper, const NodeContainer& nodes, Ptr<OutputStreamWrapper> stream)
{
    std::vector links{helper.Install(NodeContainer(nodes.Get(0), nodes.Get(1))),
                      helper.Install(NodeContainer(nodes.Get(1), nodes.Get(2)))};
    auto errors = CreateObject<RateErrorModel>();
    errors->SetUnit(RateErrorModel::ERROR_UNIT_PACKET);
    errors->SetRate(g_options.loss);
    links[1].Get(1)->SetAttribute("ReceiveErrorModel", PointerValue(errors));
    Record(helper, stream);
    return links;
}

NetDeviceContainer
Wifi(const NodeContainer& nodes, Ptr<OutputStreamWrapper> stream)
{
    WifiHelper wifi;
    bool ht = g_options.link == "ht";
    wifi.SetStandard(ht ? WIFI_STANDARD_80211n : WIFI_STANDARD_80211a);
    wifi.SetRemoteStationManager("ns3::ConstantRateWifiManager",
                                 "DataMode",
                                 StringValue(ht ? "HtMcs3" : "OfdmRate6Mbps"));
    YansWifiPhyHelper phy;
    phy.SetChannel(YansWifiChannelHelper::Default().Create());
    if (g_options.radiotap)
    {
        phy.SetPcapDataLinkType(WifiPhyHelper::DLT_IEEE802_11_RADIO);
    }
    NetDeviceContainer devices;
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        WifiMacHelper mac;
        if (g_options.link != "adhoc")
        {
            mac.SetType(i == 1 ? "ns3::ApWifiMac" : "ns3::StaWifiMac",
                        "Ssid",
                        SsidValue(Ssid("net")));
        }
        devices.Add(wifi.Install(phy, mac, nodes.Get(i)));
    }
    auto errors = CreateObject<RateErrorModel>();
    errors->SetUnit(RateErrorModel::ERROR_UNIT_PACKET);
    errors->SetRate(g_options.loss);
    Config::Set("/NodeList/*/DeviceList/*/$ns3::WifiNetDevice/Phy/PostReceptionErrorModel",
                PointerValue(errors));
    Record(phy, stream);
    return devices;
}

void
SendFrames(const NetDeviceContainer& devices)
{
    devices.Get(2)->SetReceiveCallback(NetDevice::ReceiveCallback(
        [](Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address&) {
            Arrive(packet);
            return true;
        }));
    Simulator::Schedule(Seconds(3), [=] {
        Repeat([=] { devices.Get(0)->Send(NewPacket(), devices.Get(2)->GetAddress(), 0); },
               g_options.count);
    });
}

void
SendPackets(const NodeContainer& nodes, const std::vector<NetDeviceContainer>& links)
{
    InternetStackHelper stack;
    stack.SetIpv4StackInstall(g_options.ip != "6");
    stack.SetIpv6StackInstall(g_options.ip != "4");
    if (g_options.routing == "aodv")
    {
        stack.SetRoutingHelper(AodvHelper());
    }
    else if (g_options.routing == "olsr")
    {
        stack.SetRoutingHelper(OlsrHelper());
    }
    stack.Install(nodes);
    Time start = Seconds(g_options.routing == "olsr" ? 8 : 3);
    auto stream = AsciiTraceHelper().CreateFileStream("ip.tr");
    Address target;
    if (g_options.ip != "6")
    {
        Ipv4AddressHelper addresses("10.1.1.0", "255.255.255.0");
        Ipv4Address last;
        for (const auto& link : links)
        {
            last = addresses.Assign(link).GetAddress(link.GetN() - 1);
            addresses.NewNetwork();
        }
        if (links.size() > 1)
        {
            Ipv4GlobalRoutingHelper::PopulateRoutingTables();
        }
        Connect(nodes, InetSocketAddress(9), InetSocketAddress(last, 9), start);
        target = last;
        if (g_options.everything)
        {
            stack.EnableAsciiIpv4All(stream);
            stack.EnablePcapIpv4All("ip");
        }
    }
    if (g_options.ip != "4")
    {
        Ipv6AddressHelper addresses("2001:1::", Ipv6Prefix(64));
        Ipv6Address last;
        for (uint32_t i = 0; i < links.size(); ++i)
        {
            auto interfaces = addresses.Assign(links[i]);
            last = interfaces.GetAddress(links[i].GetN() - 1, 1);
            if (links.size() > 1)
            {
                interfaces.SetForwarding(1 - i, true);
                interfaces.SetDefaultRouteInAllNodes(1 - i);
            }
            addresses.NewNetwork();
        }
        Connect(nodes, Inet6SocketAddress(10), Inet6SocketAddress(last, 10), start);
        target = last;
        if (g_options.everything)
        {
            stack.EnableAsciiIpv6All(stream);
            stack.EnablePcapIpv6All("ip6");
        }
    }
    if (!g_options.arp)
    {
        // Associating would empty the caches again.
        Simulator::Schedule(Seconds(2.5), [] { NeighborCacheHelper().PopulateNeighborCache(); });
    }
    if (g_options.ping)
    {
        PingHelper ping(target);
        ping.SetAttribute("Count", UintegerValue(3));
        ping.SetAttribute("VerboseMode", StringValue("Silent"));
        auto applications = ping.Install(nodes.Get(0));
        applications.Start(start + Seconds(0.52));
        applications.Get(0)->TraceConnectWithoutContext(
            "Rtt",
            Callback<void, uint16_t, Time>([](uint16_t, Time rtt) {
                ++g_answered;
                g_roundTrips += rtt;
            }));
    }
}

} // namespace

int
main(int argc, char* argv[])
{
    CommandLine line;
    line.AddValue("link", "", g_options.link);
    line.AddValue("ip", "", g_options.ip);
    line.AddValue("routing", "", g_options.routing);
    line.AddValue("count", "", g_options.count);
    line.AddValue("size", "", g_options.size);
    line.AddValue("interval", "", g_options.interval);
    line.AddValue("loss", "", g_options.loss);
    line.AddValue("numbered", "Put a sequence number in each packet", g_options.numbered);
    line.AddValue("tcp", "", g_options.tcp);
    line.AddValue("ping", "", g_options.ping);
    line.AddValue("radiotap", "", g_options.radiotap);
    line.AddValue("named", "Give the nodes names", g_options.named);
    line.AddValue("arp", "Otherwise neighbours are known from the start", g_options.arp);
    line.AddValue("everything", "Otherwise only all.tr and pcap", g_options.everything);
    line.Parse(argc, argv);

    NodeContainer nodes(3);
    if (g_options.named)
    {
        Names::Add("client", nodes.Get(0));
        Names::Add("router", nodes.Get(1));
        Names::Add("server", nodes.Get(2));
    }
    MobilityHelper mobility;
    mobility.SetPositionAllocator("ns3::GridPositionAllocator",
                                  "DeltaX",
                                  DoubleValue(g_options.link == "adhoc" ? 40 : 5));
    mobility.Install(nodes);

    auto stream = AsciiTraceHelper().CreateFileStream("all.tr");
    std::optional<LrWpanHelper> lrWpan; // an unused one aborts in its destructor
    if (g_options.link == "p2p")
    {
        PointToPointHelper helper;
        helper.SetDeviceAttribute("DataRate", StringValue("10Mbps"));
        helper.SetChannelAttribute("Delay", StringValue("2ms"));
        SendPackets(nodes, Wire(helper, nodes, stream));
    }
    else if (g_options.link == "csma")
    {
        CsmaHelper helper;
        helper.SetChannelAttribute("DataRate", StringValue("10Mbps"));
        helper.SetChannelAttribute("Delay", StringValue("50us"));
        SendPackets(nodes, Wire(helper, nodes, stream));
    }
    else if (g_options.link == "lr-wpan" || g_options.link == "sixlowpan")
    {
        auto devices = lrWpan.emplace().Install(nodes);
        lrWpan->CreateAssociatedPan(devices, 5);
        Record(*lrWpan, stream);
        g_options.link == "lr-wpan" ? SendFrames(devices)
                                    : SendPackets(nodes, {SixLowPanHelper().Install(devices)});
    }
    else
    {
        SendPackets(nodes, {Wifi(nodes, stream)});
    }
    if (g_options.named)
    {
        auto named = AsciiTraceHelper().CreateFileStream("named.tr");
        for (std::string name : {"client", "router", "server"})
        {
            auto path = "/Names/" + name + "/DeviceList/*/$ns3::PointToPointNetDevice/";
            Config::Connect(
                path + "TxQueue/Enqueue",
                MakeBoundCallback(&AsciiTraceHelper::DefaultEnqueueSinkWithContext, named));
            Config::Connect(
                path + "MacRx",
                MakeBoundCallback(&AsciiTraceHelper::DefaultReceiveSinkWithContext, named));
        }
    }

    FlowMonitorHelper flows;
    flows.InstallAll();
    Simulator::Stop(
        Seconds((g_options.routing == "olsr" ? 9 : 6) + g_options.count * g_options.interval));
    Simulator::Run();
    flows.GetMonitor()->SerializeToXmlFile("flowmon.xml", true, true);
    std::cout << std::setprecision(12) << "{\"sent\": " << g_sent
              << ", \"received\": " << g_received << ", \"delay_s\": " << g_delay.GetSeconds()
              << ", \"answered\": " << g_answered
              << ", \"round_trips_s\": " << g_roundTrips.GetSeconds() << "}\n";
    Simulator::Destroy();
}
