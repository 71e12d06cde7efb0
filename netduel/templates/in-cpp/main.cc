// One 802.15.4 link hops between channels to dodge a jammer. A step is one slot.

#include "ns3_scenarios/episode.h"
#include "ns3_scenarios/models/jammer/jammer-helper.h"
#include "ns3_scenarios/recording.h"

#include "ns3/constant-position-mobility-model.h"
#include "ns3/double.h"
#include "ns3/lr-wpan-csmaca.h"
#include "ns3/lr-wpan-net-device.h"

using namespace ns3;
using namespace ns3::lrwpan;

namespace
{

constexpr uint32_t PAYLOAD_BYTES = 20;

Ptr<Node>
AddNode(double x, double y)
{
    auto place = CreateObject<ConstantPositionMobilityModel>();
    place->SetPosition({x, y, 0});
    auto node = CreateObject<Node>();
    node->AggregateObject(place);
    return node;
}

/// A radio that has one try for each frame.
Ptr<LrWpanNetDevice>
AddRadio(Ptr<Node> node, Ptr<ChannelPlan> plan)
{
    auto radio = CreateObject<LrWpanNetDevice>();
    radio->SetChannel(plan->GetMedium(0));
    node->AddDevice(radio);
    radio->Initialize();
    radio->AssignStreams(netduel::RADIOS + 10 * node->GetId());
    radio->GetMac()->SetShortAddress(Mac16Address(static_cast<uint16_t>(node->GetId() + 1)));
    radio->GetMac()->SetMacMaxFrameRetries(0);
    radio->GetMac()->SetMcpsDataIndicationCallback({});
    radio->GetCsmaCa()->SetMacMaxCSMABackoffs(0);
    return radio;
}

void
RunFor(Time duration)
{
    Simulator::Stop(duration);
    Simulator::Run();
}

} // namespace

int
main()
{
    // This comes first: it returns once for each episode, in a new process with its own seed.
    netduel::Episode episode({"ns3::Jammer::*"}); // --set may not change these attributes
    const auto channels = episode.Get<uint32_t>("channels");
    const auto seen = episode.AddObservation<float>("seen", {1, channels + 1});
    const auto choice = episode.AddAction<int64_t>("channel", {1});
    // For an agent that plays the jammer's two units.
    const auto heard = episode.AddObservation<float>("heard", {channels});
    const auto hits = episode.AddObservation<double>("hits", {2});
    const auto targets = episode.AddAction<int64_t>("targets", {2});
    const auto delivered = episode.AddSeries("delivered");
    episode.Open();

    const Time slotTime = MilliSeconds(10);
    auto plan =
        CreateObject<ChannelPlan>(channels, CreateObject<LogDistancePropagationLossModel>());
    auto sender = AddRadio(AddNode(0, 0), plan);
    auto receiver = AddRadio(AddNode(20, 0), plan);

    const auto pattern = episode.Get<std::string>("jammer");
    JammerHelper helper;
    helper.SetAttribute("Slot", TimeValue(slotTime));
    helper.SetAttribute("Width", StringValue("2"));
    helper.SetAttribute("Pattern", StringValue(pattern == "agent" ? "told" : pattern));
    helper.SetAttribute("TxPower", DoubleValue(episode.Get<double>("jammer_power_dbm")));
    auto jammer = helper.Install(AddNode(20, 15), plan);
    jammer->AssignStreams(netduel::ATTACKER);

    bool acknowledged = false;
    sender->GetMac()->SetMcpsDataConfirmCallback(
        McpsDataConfirmCallback([&](McpsDataConfirmParams confirm) {
            acknowledged = confirm.m_status == MacStatus::SUCCESS;
        }));
    McpsDataRequestParams request;
    request.m_dstPanId = receiver->GetMac()->GetPanId();
    request.m_dstAddr = receiver->GetMac()->GetShortAddress();
    request.m_txOptions = TX_OPTION_ACK;

    // Under --pcap: the frames, each packet's fate, and what `netduel replay` draws.
    netduel::Recording recording(episode);
    recording.SetRole(2, netduel::Recording::ATTACKER, "jammer");
    if (const auto pcap = recording.CreatePcap(PcapHelper::DLT_IEEE802_15_4))
    {
        const Callback<void, Ptr<const Packet>> write(
            [pcap](Ptr<const Packet> frame) { pcap->Write(Simulator::Now(), frame); });
        sender->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", write);
        receiver->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", write);
        const Callback<void, uint32_t> jam([&](uint32_t on) { recording.Jam(2, on, slotTime); });
        jammer->TraceConnectWithoutContext("Burst", jam);
    }

    // What `netduel dataset` writes for a detector, with a row for every 20 slots.
    recording.AddFeature("lost", recording.SUM, recording.NODE, "Frames that got no ACK.");

    const uint64_t length = episode.GetLength();
    for (uint64_t slot = 0; slot < length; ++slot)
    {
        episode.Exchange(slot); // simulated time stands still while the agent decides
        const uint32_t channel = choice[0];
        plan->Tune(sender->GetPhy(), channel);
        plan->Tune(receiver->GetPhy(), channel);
        jammer->Choose();
        if (pattern == "agent")
        {
            jammer->Select({targets.All().begin(), targets.All().end()});
        }
        jammer->Radiate();
        RunFor(MicroSeconds(250)); // the radios settle

        acknowledged = false;
        recording.Send(slot, 0, 1, PAYLOAD_BYTES, "data", channel);
        sender->GetMac()->McpsDataRequest(request, Create<Packet>(PAYLOAD_BYTES));
        RunFor(slotTime - MicroSeconds(250));
        recording.End(slot, acknowledged ? "delivered" : "lost");
        recording.Observe(0, "lost", !acknowledged);
        recording.Label(0, pattern);
        if (slot % 20 == 19)
        {
            recording.EndWindow();
        }

        std::ranges::fill(seen.All(), 0);
        seen[channel] = 1;
        seen[channels] = acknowledged;
        *delivered = acknowledged;
        if (pattern == "agent")
        {
            for (uint32_t other = 0; other < channels; ++other)
            {
                heard[other] = jammer->GetSensor()->IsBusy(other);
            }
            hits[0] = heard[targets[0]];
            hits[1] = heard[targets[1]];
        }
    }
    episode.Finish(length);
    Simulator::Destroy();
    return 0;
}
