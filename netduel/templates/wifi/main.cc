// Stations send UDP packets to a Wi-Fi access point under a jammer. A step lasts 50 ms.

#include "ns3_scenarios/connect.h"
#include "ns3_scenarios/models/wifi-cell/wifi-monitor.h"
#include "ns3_scenarios/recording.h"

#include "ns3/constant-position-mobility-model.h"
#include "ns3/double.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/neighbor-cache-helper.h"
#include "ns3/on-off-helper.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/packet-sink.h"
#include "ns3/uinteger.h"

using namespace ns3;

namespace
{

constexpr uint32_t PAYLOAD_BYTES = 1400;

Ptr<Node>
AddNode(double x, double y)
{
    auto place = CreateObject<ConstantPositionMobilityModel>();
    place->SetPosition({x, y, 0});
    auto node = CreateObject<Node>();
    node->AggregateObject(place);
    return node;
}

/// Gives the access point's address. Call it before the simulator first runs.
Ipv4Address
AddIp(const WifiCell& cell, const NodeContainer& stations)
{
    const NodeContainer all(cell.GetAccessPoint()->GetNode(), stations);
    InternetStackHelper internet;
    internet.SetIpv6StackInstall(false);
    internet.Install(all);
    internet.AssignStreams(all, netduel::PROTOCOL);
    const auto addresses = Ipv4AddressHelper("10.0.0.0", "255.255.255.0").Assign(cell.GetDevices());
    NeighborCacheHelper().PopulateNeighborCache(addresses); // or a jammed ARP silences a station
    return addresses.GetAddress(0);
}

/// Gives the sink on the access point. The traffic starts now.
Ptr<PacketSink>
AddTraffic(Ptr<Node> accessPoint,
           Ipv4Address address,
           const NodeContainer& stations,
           double mbps,
           netduel::Recording& recording)
{
    const InetSocketAddress target(address, 9);
    OnOffHelper source("ns3::UdpSocketFactory", target);
    source.SetConstantRate(DataRate(mbps * 1e6 / stations.GetN()), PAYLOAD_BYTES);
    for (uint32_t i = 0; i < stations.GetN(); ++i)
    {
        const auto from = stations.Get(i);
        netduel::Connect<Ptr<const Packet>>(source.Install(from).Get(0),
                                            "Tx",
                                            [=, &recording](auto packet) {
                                                recording.Send(packet->GetUid(),
                                                               from->GetId(),
                                                               accessPoint->GetId(),
                                                               PAYLOAD_BYTES);
                                            });
    }
    source.AssignStreams(stations, netduel::TRAFFIC);
    const auto sinks = PacketSinkHelper("ns3::UdpSocketFactory", target).Install(accessPoint);
    netduel::Connect<Ptr<const Packet>, const Address&>(sinks.Get(0), "Rx", [&](auto packet, auto) {
        recording.End(packet->GetUid(), "delivered"); // the others stay "unfinished"
    });
    return DynamicCast<PacketSink>(sinks.Get(0));
}

} // namespace

int
main()
{
    // This comes first: it returns once for each episode, in a new process with its own seed.
    netduel::Episode episode({"ns3::Jammer::*"}); // --set may not change these attributes
    const auto channel = episode.AddAction<int64_t>("channel", {1});
    const auto rate = episode.AddAction<int64_t>("rate", {1});
    const auto target = episode.AddAction<int64_t>("target", {1}); // if an agent plays the jammer
    const auto heard = episode.AddObservation<double>("heard");
    const auto goodput = episode.AddSeries("goodput_mbps");
    const auto loss = episode.AddSeries("loss");
    const auto busy = episode.AddSeries("busy");
    episode.Open();

    const Time stepTime = MilliSeconds(50);
    const auto accessPoint = AddNode(0, 0);
    NodeContainer stations;
    for (uint32_t i = 0; i < episode.Get<uint32_t>("stations"); ++i)
    {
        stations.Add(AddNode(10 * std::cos(i + 1), 10 * std::sin(i + 1)));
    }
    const auto cell =
        CreateObjectWithAttributes<WifiCell>("Channels",
                                             UintegerValue(episode.Get<uint32_t>("channels")));
    cell->Install(accessPoint, stations, CreateObject<LogDistancePropagationLossModel>());
    cell->AssignStreams(netduel::RADIOS);
    const Ipv4Address address = AddIp(*cell, stations);

    const bool isAgent = episode.Get<std::string>("jammer") == "agent";
    const auto jammer = CreateObject<Jammer>();
    jammer->SetAttribute("Slot", TimeValue(stepTime));
    jammer->SetAttribute("Pattern",
                         StringValue(isAgent ? "told" : episode.Get<std::string>("jammer")));
    jammer->SetAttribute("Budget", DoubleValue(episode.Get<double>("jammer_budget_mw") / 1e3));
    jammer->SetBursts(Jammer::PULSED, 25, MicroSeconds(100));
    jammer->AssignStreams(netduel::ATTACKER);
    const auto jammersNode = AddNode(12, 0);
    cell->AddJammer(jammer, jammersNode);

    // Under --pcap: the frames, the flows, and what `netduel replay` draws.
    netduel::Recording recording(episode);
    recording.SetRole(accessPoint->GetId(), netduel::Recording::SINK, "access point");
    recording.SetRole(jammersNode->GetId(), netduel::Recording::ATTACKER, "jammer");
    if (recording)
    {
        cell->EnablePcap(episode.GetOutputPath(".pcap"));
        netduel::Connect<uint32_t>(jammer, "Burst", [&](uint32_t on) {
            recording.Jam(jammersNode->GetId(), on, jammer->GetBurstLength());
            if (on == cell->GetChannel())
            {
                recording.Label(accessPoint->GetId(), "jammed");
            }
        });
    }

    if (!cell->Associate())
    {
        episode.Refuse("A station cannot reach the access point.");
    }
    const auto sink =
        AddTraffic(accessPoint, address, stations, episode.Get<double>("load_mbps"), recording);
    recording.MonitorFlows();
    WifiMonitor monitor(*cell);
    // What `netduel dataset` writes for a detector, with a row for every step.
    recording.AddFeature("loss", recording.MEAN, recording.NODE, "The share of frames lost.");
    recording.AddFeature("busy", recording.MEAN, recording.NODE, "The share of busy time.");
    recording.BeginWindow();

    const uint64_t length = episode.GetLength();
    for (uint64_t step = 0; step < length; ++step)
    {
        episode.Exchange(step); // simulated time stands still while the agent decides
        cell->SetChannel(channel[0]);
        cell->SetRate(rate[0]);
        jammer->Choose();
        if (isAgent)
        {
            jammer->Select({static_cast<uint32_t>(target[0])});
        }
        jammer->Radiate();

        const uint64_t bytesBefore = sink->GetTotalRx();
        Simulator::Stop(stepTime);
        Simulator::Run();

        const auto report = monitor.TakeReport();
        *goodput = 8e-6 * (sink->GetTotalRx() - bytesBefore) / stepTime.GetSeconds();
        *loss = report.sent ? std::max(0.0, 1 - 1.0 * report.acknowledged / report.sent) : 0;
        *busy = report.busy;
        *heard = std::min(1.0, jammer->GetHeardTime().GetSeconds() / stepTime.GetSeconds());
        recording.Observe(accessPoint->GetId(), "loss", *loss);
        recording.Observe(accessPoint->GetId(), "busy", *busy);
        recording.EndWindow();
    }
    episode.Finish(length);
    Simulator::Destroy();
    return 0;
}
