// An ordinary ns-3 program that knows nothing of netduel. The first node sends to the last one,
// and every kind of trace is written to the working directory. It prints what its sockets saw.

#include "trace_truth.h"

#include "ns3/aodv-helper.h"
#include "ns3/core-module.h"
#include "ns3/csma-helper.h"
#include "ns3/dsdv-helper.h"
#include "ns3/dsr-helper.h"
#include "ns3/dsr-main-helper.h"
#include "ns3/flow-monitor-helper.h"
#include "ns3/internet-module.h"
#include "ns3/lr-wpan-helper.h"
#include "ns3/lr-wpan-net-device.h"
#include "ns3/lte-helper.h"
#include "ns3/mesh-helper.h"
#include "ns3/mobility-helper.h"
#include "ns3/multi-model-spectrum-channel.h"
#include "ns3/network-module.h"
#include "ns3/olsr-helper.h"
#include "ns3/ping-helper.h"
#include "ns3/point-to-point-epc-helper.h"
#include "ns3/point-to-point-helper.h"
#include "ns3/seq-ts-header.h"
#include "ns3/sixlowpan-helper.h"
#include "ns3/spectrum-wifi-helper.h"
#include "ns3/ssid.h"
#include "ns3/yans-wifi-helper.h"

#include <optional>
#include <set>

using namespace ns3;

namespace
{

struct Options
{
    // p2p, csma, adhoc, ap, ht, eht, two-links, mesh, flame, lr-wpan, sixlowpan, lte or lte-uplink
    std::string link = "p2p";
    std::string ip = "4"; // or 6, both
    std::string routing = "static";
    uint32_t hops = 2;
    uint32_t digits = 6;
    double start = 3;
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

Truth g_truth;

Ptr<Packet>
NewPacket()
{
    static uint32_t sequence = 0;
    auto packet = Create<Packet>(g_options.size);
    if (g_options.numbered)
    {
        SeqTsHeader header;
        header.SetSeq(sequence++);
        packet->AddHeader(header);
    }
    g_truth.Send(packet);
    return packet;
}

void
Drain(Ptr<Socket> socket)
{
    while (auto packet = socket->Recv())
    {
        g_truth.Arrive(packet);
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
    auto sink = Socket::CreateSocket(nodes.Get(nodes.GetN() - 1), factory);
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

PointerValue
Errors()
{
    auto errors = CreateObject<RateErrorModel>();
    errors->SetUnit(RateErrorModel::ERROR_UNIT_PACKET);
    errors->SetRate(g_options.loss);
    return PointerValue(errors);
}

Ptr<OutputStreamWrapper>
NewStream(const std::string& name)
{
    auto stream = AsciiTraceHelper().CreateFileStream(name);
    stream->GetStream()->precision(g_options.digits);
    return stream;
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
    std::vector<NetDeviceContainer> links;
    for (uint32_t i = 0; i < g_options.hops; ++i)
    {
        links.push_back(helper.Install(NodeContainer(nodes.Get(i), nodes.Get(i + 1))));
    }
    links.back().Get(1)->SetAttribute("ReceiveErrorModel", Errors());
    Record(helper, stream);
    return links;
}

void
RecordRadios(WifiPhyHelper& phy, Ptr<OutputStreamWrapper> stream)
{
    if (g_options.radiotap)
    {
        phy.SetPcapDataLinkType(WifiPhyHelper::DLT_IEEE802_11_RADIO);
    }
    Config::Set("/NodeList/*/DeviceList/*/$ns3::WifiNetDevice/Phys/*/PostReceptionErrorModel",
                Errors());
    Record(phy, stream);
}

NetDeviceContainer
Wifi(const NodeContainer& nodes, Ptr<OutputStreamWrapper> stream)
{
    bool twoLinks = g_options.link == "two-links";
    bool eht = twoLinks || g_options.link == "eht";
    bool ht = g_options.link == "ht";
    WifiHelper wifi;
    wifi.SetStandard(eht  ? WIFI_STANDARD_80211be
                     : ht ? WIFI_STANDARD_80211n
                          : WIFI_STANDARD_80211a);
    wifi.SetRemoteStationManager("ns3::ConstantRateWifiManager",
                                 "DataMode",
                                 StringValue(eht  ? "EhtMcs3"
                                             : ht ? "HtMcs3"
                                                  : "OfdmRate6Mbps"));
    YansWifiPhyHelper one;
    one.SetChannel(YansWifiChannelHelper::Default().Create());
    SpectrumWifiPhyHelper two(2);
    if (twoLinks)
    {
        two.SetChannel(CreateObject<MultiModelSpectrumChannel>());
        two.Set(0, "ChannelSettings", StringValue("{36, 20, BAND_5GHZ, 0}"));
        two.Set(1, "ChannelSettings", StringValue("{100, 20, BAND_5GHZ, 0}"));
    }
    WifiPhyHelper& phy = twoLinks ? static_cast<WifiPhyHelper&>(two) : one;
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
    RecordRadios(phy, stream);
    return devices;
}

NetDeviceContainer
Mesh(const NodeContainer& nodes, Ptr<OutputStreamWrapper> stream)
{
    YansWifiPhyHelper phy;
    phy.SetChannel(YansWifiChannelHelper::Default().Create());
    auto mesh = MeshHelper::Default();
    mesh.SetStackInstaller(g_options.link == "mesh" ? "ns3::Dot11sStack" : "ns3::FlameStack");
    mesh.SetMacType("RandomStart", TimeValue(Seconds(0.1)));
    auto devices = mesh.Install(phy, nodes);
    RecordRadios(phy, stream);
    return devices;
}

void
SendFrames(const NetDeviceContainer& devices)
{
    devices.Get(2)->SetReceiveCallback(NetDevice::ReceiveCallback(
        [](Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address&) {
            g_truth.Arrive(packet);
            return true;
        }));
    Simulator::Schedule(Seconds(g_options.start), [=] {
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
    else if (g_options.routing == "dsdv")
    {
        stack.SetRoutingHelper(DsdvHelper());
    }
    stack.Install(nodes);
    if (g_options.routing == "dsr")
    {
        DsrHelper dsr;
        DsrMainHelper().Install(dsr, nodes);
    }
    Time start = Seconds(g_options.start);
    auto stream = NewStream("ip.tr");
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
                NS_ABORT_MSG_IF(links.size() > 2, "IPv6 has routes for two hops");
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
        Simulator::Schedule(start - Seconds(0.5),
                            [] { NeighborCacheHelper().PopulateNeighborCache(); });
    }
    if (g_options.ping)
    {
        PingHelper ping(target);
        ping.SetAttribute("Count", UintegerValue(3));
        ping.SetAttribute("VerboseMode", StringValue("Silent"));
        auto applications = ping.Install(nodes.Get(0));
        applications.Start(start + Seconds(0.52));
        applications.Get(0)->TraceConnectWithoutContext("Rtt",
                                                        MakeCallback(&Truth::Answered, &g_truth));
    }
}

/// A remote host, a base station and a phone, or the other way round. The core has its own nodes.
void
Lte(const NodeContainer& nodes, Ptr<OutputStreamWrapper> stream)
{
    bool uplink = g_options.link == "lte-uplink";
    auto host = nodes.Get(uplink ? 2 : 0);
    auto phone = nodes.Get(uplink ? 0 : 2);
    static auto lte = CreateObject<LteHelper>();
    auto core = CreateObject<PointToPointEpcHelper>();
    lte->SetEpcHelper(core);
    InternetStackHelper stack;
    stack.Install(NodeContainer(host, phone));
    PointToPointHelper wire;
    wire.SetDeviceAttribute("DataRate", StringValue("1Gbps"));
    wire.SetChannelAttribute("Delay", StringValue("5ms"));
    auto addresses =
        Ipv4AddressHelper("1.0.0.0", "255.0.0.0").Assign(wire.Install(core->GetPgwNode(), host));
    auto station = lte->InstallEnbDevice(nodes.Get(1));
    auto radio = lte->InstallUeDevice(phone);
    auto own = core->AssignUeIpv4Address(radio);
    Ipv4StaticRoutingHelper routes;
    routes.GetStaticRouting(host->GetObject<Ipv4>())->SetDefaultRoute(addresses.GetAddress(0), 1);
    routes.GetStaticRouting(phone->GetObject<Ipv4>())
        ->SetDefaultRoute(core->GetUeDefaultGatewayAddress(), 1);
    lte->Attach(radio, station.Get(0));
    Record(wire, stream);
    stack.EnableAsciiIpv4All(NewStream("ip.tr"));
    stack.EnablePcapIpv4All("ip");
    auto to = uplink ? addresses.GetAddress(1) : own.GetAddress(0);
    Connect(nodes, InetSocketAddress(9), InetSocketAddress(to, 9), Seconds(g_options.start));
}

} // namespace

int
main(int argc, char* argv[])
{
    CommandLine line;
    line.AddValue("link", "", g_options.link);
    line.AddValue("ip", "", g_options.ip);
    line.AddValue("routing", "", g_options.routing);
    line.AddValue("hops", "", g_options.hops);
    line.AddValue("digits", "Of the times in all.tr and ip.tr", g_options.digits);
    line.AddValue("start", "When the first packet is sent", g_options.start);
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
    Packet::EnablePrinting();

    if (g_options.routing == "olsr" || g_options.routing == "dsdv")
    {
        g_options.start += 5; // to learn the routes
    }

    NodeContainer nodes(g_options.hops + 1);
    bool chain = std::set<std::string>{"adhoc", "mesh", "flame"}.contains(g_options.link);
    if (g_options.named)
    {
        Names::Add("client", nodes.Get(0));
        Names::Add("router", nodes.Get(1));
        Names::Add("server", nodes.Get(2));
    }
    MobilityHelper mobility;
    mobility.SetPositionAllocator("ns3::GridPositionAllocator",
                                  "DeltaX",
                                  DoubleValue(chain ? 40 : 5));
    mobility.Install(nodes);

    auto stream = NewStream("all.tr");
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
    else if (g_options.link.starts_with("lte"))
    {
        Lte(nodes, stream);
    }
    else
    {
        bool mesh = g_options.link == "mesh" || g_options.link == "flame";
        SendPackets(nodes, {mesh ? Mesh(nodes, stream) : Wifi(nodes, stream)});
    }
    g_truth.Watch(nodes.Get(0));
    g_truth.WatchStation(nodes.Get(g_options.hops));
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
    Simulator::Stop(Seconds(g_options.start + 3 + g_options.count * g_options.interval));
    Simulator::Run();
    flows.GetMonitor()->SerializeToXmlFile("flowmon.xml", true, true);
    g_truth.Print();
    Simulator::Destroy();
}
