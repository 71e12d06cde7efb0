#include "network.h"

#include "ns3_scenarios/models/wire/wire-net-device.h"

#include "ns3/boolean.h"
#include "ns3/point-to-point-helper.h"
#include "ns3/uinteger.h"

using namespace ns3;

namespace deception
{

namespace
{

DeceptionTopology::Linker
GetLinker(const std::string& kind)
{
    const DataRate rate("1Gbps");
    const Time delay = MicroSeconds(100);
    if (kind == "wire")
    {
        return [=](auto near, auto far) { return WireNetDevice::Join(near, far, rate, delay); };
    }
    PointToPointHelper links;
    links.SetDeviceAttribute("DataRate", DataRateValue(rate));
    links.SetChannelAttribute("Delay", TimeValue(delay));
    links.DisableFlowControl(); // no queue ever fills, so queue discs would only cost time
    return [=](Ptr<Node> near, Ptr<Node> far) mutable { return links.Install(near, far); };
}

} // namespace

Network::Network(const netduel::Episode& episode)
    : topology(episode.GetSettings().GetList<uint32_t>("chains"),
               GetLinker(episode.Get<std::string>("links"))),
      controller(CreateObject<DeceptionController>()),
      client(CreateObject<DeceptionClient>()),
      scanner(CreateObject<NetworkScanner>())
{
    const auto time = [&](const char* name) {
        return TimeValue(Seconds(episode.Get<double>(name)));
    };
    const UintegerValue pool(episode.Get<uint32_t>("pool"));

    controller->SetAttribute("PoolSize", pool);
    controller->SetAttribute("NoticeDelay", time("notice_delay_s"));
    controller->SetAttribute("DecoyDelay", time("decoy_delay_s"));
    controller->AssignStreams(netduel::DEFENDER);
    controller->Install(topology);

    // At a random phase, a flip loses its fair share of requests whatever the period.
    const auto phase = CreateObject<UniformRandomVariable>();
    phase->SetStream(netduel::TRAFFIC);
    client->SetStartTime(Seconds(phase->GetValue(0, episode.Get<double>("request_interval_s"))));
    client->SetAttribute("Interval", time("request_interval_s"));
    client->SetAttribute("Service", Ipv4AddressValue(controller->GetLayout().front().address));
    topology.client->AddApplication(client);

    scanner->SetAttribute("FirstAddress", Ipv4AddressValue(DeceptionTopology::GetPoolAddress(0)));
    scanner->SetAttribute("PoolSize", pool);
    scanner->SetAttribute("Sweep", BooleanValue(episode.Get<std::string>("scanner") == "sweep"));
    scanner->SetAttribute("ExaminationTime", time("examine_s"));
    scanner->AssignStreams(netduel::ATTACKER + 1);
    topology.attacker->AddApplication(scanner);
}

} // namespace deception
