// Exercises the sensor radio, the energy models and LEACH without the bridge, as any ns-3 program
// would. It prints "name value" lines for test_sensor_models.py.
#include "ns3_scenarios/models/energy/cc2420-energy-model.h"
#include "ns3_scenarios/models/energy/first-order-energy-model.h"
#include "ns3_scenarios/models/leach/leach-helper.h"

#include "ns3/basic-energy-source.h"
#include "ns3/command-line.h"
#include "ns3/constant-position-mobility-model.h"
#include "ns3/double.h"
#include "ns3/lr-wpan-spectrum-value-helper.h"
#include "ns3/single-model-spectrum-channel.h"
#include "ns3/waveform-generator.h"

#include <iomanip>
#include <iostream>
#include <numeric>

using namespace ns3;

namespace
{

void
Print(const std::string& name, double value)
{
    std::cout << name << ' ' << std::setprecision(15) << value << '\n';
}

double
NowUs()
{
    return Simulator::Now().GetNanoSeconds() / 1e3;
}

Ptr<Node>
NodeAt(double x, double y)
{
    const auto node = CreateObject<Node>();
    const auto mobility = CreateObject<ConstantPositionMobilityModel>();
    mobility->SetPosition({x, y, 0});
    node->AggregateObject(mobility);
    return node;
}

/// Noise of 0 dBm on one channel, in bursts that fill half of each period.
void
Jam(Ptr<SpectrumChannel> medium, Ptr<Node> node, uint8_t channel, Time period)
{
    const auto noise = CreateObject<WaveformGenerator>();
    noise->SetMobility(node->GetObject<MobilityModel>());
    noise->SetChannel(medium);
    noise->SetTxPowerSpectralDensity(
        lrwpan::LrWpanSpectrumValueHelper().CreateTxPowerSpectralDensity(0, channel));
    noise->SetPeriod(period);
    noise->SetDutyCycle(0.5);
    Simulator::ScheduleNow(&WaveformGenerator::Start, noise);
    Simulator::ScheduleDestroy([noise] {});
}

void
PrintValues()
{
    for (const uint32_t round : {0, 10, 19, 20})
    {
        Print("threshold_" + std::to_string(round), LeachSensor::GetThreshold(0.05, round));
    }
    for (const uint32_t bytes : {32, 250, 525})
    {
        std::vector<bool> watched(100);
        std::fill_n(watched.begin(), bytes == 32 ? 20 : 0, true);
        const LeachTimetable timetable(LeachProtocol::LEACH, watched, bytes);
        Print("slot_us_" + std::to_string(bytes), timetable.slot.GetMicroSeconds());
        Print("slots_" + std::to_string(bytes), timetable.slots);
    }
    const auto price = [](const std::string& name, bool y2002, auto charge) {
        const auto battery = CreateObject<Battery>();
        const auto model = CreateObject<FirstOrderEnergyModel>();
        if (y2002)
        {
            model->SetAttribute("FreeSpace", DoubleValue(10e-12));
            model->SetAttribute("Multipath", DoubleValue(0.0013e-12));
        }
        battery->AddDevice(model);
        charge(*model);
        Print(name, battery->GetDemand());
    };
    price("y2000_tx_100", false, [](auto& model) { model.ChargeTx(250, 100); });
    price("y2000_rx", false, [](auto& model) { model.ChargeRx(250); });
    price("y2002_tx_50", true, [](auto& model) { model.ChargeTx(525, 50); });
    price("y2002_tx_125", true, [](auto& model) { model.ChargeTx(525, 125); });
}

/// A sleeping radio is asked, 1 ms in, to send to a listener 30 m away.
void
SendOneFrame(Ptr<SpectrumChannel> medium, uint32_t bytes, int dbm)
{
    const auto sender = CreateObject<SensorRadio>();
    const auto listener = CreateObject<SensorRadio>();
    sender->Install(NodeAt(0, 0), medium, 1);
    listener->Install(NodeAt(30, 0), medium, 2);
    listener->MeasureSignal(true);
    listener->Listen();
    listener->SetReceiveCallback(SensorRadio::ReceiveCallback(
        [&](uint16_t, Ptr<Packet>) { Print("received_dbm", listener->GetSignalDbm()); }));

    // ns-3's own energy source, to show that the model needs nothing of Battery.
    const auto source = CreateObject<energy::BasicEnergySource>();
    const auto model = CreateObject<Cc2420EnergyModel>();
    source->AppendDeviceEnergyModel(model);
    model->SetEnergySource(source);
    const auto phy = sender->GetDevice()->GetPhy();
    model->Follow(phy);
    sender->TraceConnectWithoutContext("TxPower",
                                       MakeCallback(&Cc2420EnergyModel::SetTxPower, model));

    const double startUs = 1000;
    double awakeJ = 0;
    using State = lrwpan::PhyEnumeration;
    phy->TraceConnectWithoutContext("TrxStateValue",
                                    Callback<void, State, State>([&](State, State to) {
                                        if (to == lrwpan::IEEE_802_15_4_PHY_RX_ON)
                                        {
                                            awakeJ = source->GetRemainingEnergy();
                                        }
                                        std::ostringstream name;
                                        name << to << "_us";
                                        Print(name.str(), NowUs() - startUs);
                                    }));
    sender->SetSentCallback(Callback<void, bool>([&](bool sent) {
        Print(sent ? "sent_us" : "failed_us", NowUs() - startUs);
        Print("awake_j", awakeJ - source->GetRemainingEnergy());
    }));
    Simulator::Schedule(MicroSeconds(startUs), [&] {
        sender->Send({2, Create<Packet>(bytes), SensorRadio::Access::SLOT, dbm});
    });
    Simulator::Stop(MilliSeconds(20));
    Simulator::Run();
}

/// Thirty sensors run until the last has died.
void
RunField(Ptr<SpectrumChannel> medium)
{
    NodeContainer sensors;
    for (int i = 0; i < 30; ++i)
    {
        sensors.Add(NodeAt(i % 6 * 10 - 25, i / 6 * 10));
    }
    LeachHelper leach;
    leach.SetChannel(medium);
    leach.SetBatteries(LeachAccount::CC2420, {0.5});
    const auto network = leach.Install(sensors, NodeAt(0, -100));
    network->AssignStreams(100);
    std::array<uint32_t, LeachNetwork::FATES> fates{};
    network->TraceConnectWithoutContext(
        "ReadingFate",
        Callback<void, LeachId, LeachFate, bool>(
            [&](LeachId, LeachFate fate, bool) { ++fates[static_cast<std::size_t>(fate)]; }));
    network->TraceConnectWithoutContext("RoundEnd", Callback<void, uint32_t>([&](uint32_t) {
                                            if (network->UpdateAlive() == 0)
                                            {
                                                Simulator::Stop();
                                            }
                                        }));
    // Every reception, to the nanosecond.
    int64_t receptionNs = 0;
    for (const auto& sensor : network->GetSensors())
    {
        sensor->GetRadio()->TraceConnectWithoutContext(
            "FrameRx",
            Callback<void, uint32_t>([&](uint32_t) { receptionNs += Now().GetNanoSeconds(); }));
    }
    Simulator::Run();
    std::cout << "reception_ns " << receptionNs << '\n';
    Print("delivered", fates[static_cast<std::size_t>(LeachFate::DELIVERED)]);
    Print("channel_busy", fates[static_cast<std::size_t>(LeachFate::CHANNEL_BUSY)]);
    Print("readings", std::accumulate(fates.begin(), fates.end(), 0));
}

} // namespace

int
main(int argc, char** argv)
{
    std::string task;
    uint32_t bytes = 36;
    int dbm = 0;
    uint32_t jammed = 0;
    bool plain = false;
    CommandLine line;
    line.AddNonOption("task", "values, frame or field", task);
    line.AddValue("bytes", "The frame's payload", bytes);
    line.AddValue("dbm", "Its power", dbm);
    line.AddValue("jammed", "A channel to jam, from time 0", jammed);
    line.AddValue("plain", "Use ns-3's own channel", plain);
    line.Parse(argc, argv);

    const auto medium =
        ObjectFactory(plain ? "ns3::SingleModelSpectrumChannel" : "ns3::LrWpanSparseChannel")
            .Create<SpectrumChannel>();
    LeachHelper::SetFreeSpace(medium);
    if (jammed)
    {
        Jam(medium, NodeAt(3, 17), jammed, MilliSeconds(97));
    }
    task == "values"  ? PrintValues()
    : task == "frame" ? SendOneFrame(medium, bytes, dbm)
                      : RunField(medium);
    Simulator::Destroy();
    return 0;
}
