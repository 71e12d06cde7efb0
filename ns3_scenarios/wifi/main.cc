// Stations send to an access point under a jammer. In each step they keep one channel.

#include "attack.h"
#include "features.h"
#include "layout.h"
#include "ns3_scenarios/models/wifi-cell/wifi-monitor.h"
#include "traffic.h"

#include "ns3/double.h"
#include "ns3/uinteger.h"

using namespace ns3;

namespace
{

Ptr<WifiCell>
CreateCell(const netduel::Episode& episode, const NodeContainer& nodes)
{
    Config::SetDefault("ns3::ThompsonSamplingWifiManager::Decay",
                       DoubleValue(episode.Get<double>("thompson_decay_hz")));
    const auto cell = CreateObject<WifiCell>();
    cell->SetAttribute("Standard", StringValue(episode.Get<std::string>("standard")));
    cell->SetAttribute("Manager", StringValue(episode.Get<std::string>("manager_class")));
    cell->SetAttribute("Channels", UintegerValue(episode.Get<uint32_t>("channels")));
    cell->SetAttribute("HopTime", TimeValue(Seconds(episode.Get<double>("hop_ms") / 1e3)));
    NodeContainer stations;
    for (uint32_t i = 1; i + 1 < nodes.GetN(); ++i)
    {
        stations.Add(nodes.Get(i));
    }
    cell->Install(nodes.Get(0), stations, LayOutCell(episode, nodes));
    cell->AssignStreams(netduel::RADIOS);
    return cell;
}

void
RunFor(Time duration)
{
    Simulator::Stop(duration);
    Simulator::Run();
}

class Wifi
{
  public:
    explicit Wifi(netduel::Episode& episode);

    void Run();

  private:
    void WarmUp();
    void Report();

    netduel::Episode& m_episode;
    const bool m_choosesRate{m_episode.Get<std::string>("manager") == "agent"};
    const NodeContainer m_nodes{NodeContainer(m_episode.Get<uint32_t>("stations") + 2)};
    const Ptr<WifiCell> m_cell{CreateCell(m_episode, m_nodes)};
    netduel::Recording m_recording{m_episode};
    WifiMonitor m_monitor{*m_cell};
    WifiTraffic m_traffic{m_episode, *m_cell, m_recording};
    WifiAttack m_attack{m_episode, *m_cell, m_nodes.Get(m_nodes.GetN() - 1), m_recording};
    std::optional<WifiFeatures> m_features;

    netduel::Array<uint32_t> m_channel{m_episode.AddAction<uint32_t>("channel")};
    netduel::Array<uint32_t> m_rate{m_episode.AddAction<uint32_t>("rate")};
    netduel::Array<double> m_usedChannel{m_episode.AddSeries("channel")};
    netduel::Array<double> m_usedRate{m_episode.AddSeries("rate")};
    netduel::Array<double> m_hopped{m_episode.AddSeries("hopped")};
    netduel::Array<double> m_idle{m_episode.AddSeries("idle")};
    netduel::Array<double> m_busy{m_episode.AddSeries("busy")};
    netduel::Array<double> m_receiving{m_episode.AddSeries("receiving")};
    netduel::Array<double> m_sending{m_episode.AddSeries("sending")};
    netduel::Array<double> m_sent{m_episode.AddSeries("sent")};
    netduel::Array<double> m_acknowledged{m_episode.AddSeries("acknowledged")};
    netduel::Array<double> m_signal{m_episode.AddSeries("rssi_dbm")};
    netduel::Array<double> m_noise{m_episode.AddSeries("noise_dbm")};
};

Wifi::Wifi(netduel::Episode& episode)
    : m_episode(episode)
{
    m_recording.SetRole(0, netduel::Recording::SINK, "access point");
    for (uint32_t station = 1; station <= m_cell->GetNStations(); ++station)
    {
        m_recording.SetRole(station, netduel::Recording::PLAIN, "station");
    }
    if (m_recording)
    {
        m_cell->EnablePcap(episode.GetOutputPath(".pcap"));
        m_features.emplace(*m_cell, m_recording);
    }
}

/// The stations associate, and agree on block acknowledgements, before the jammer starts.
void
Wifi::WarmUp()
{
    if (m_choosesRate)
    {
        m_cell->SetRate(3);
    }
    if (!m_cell->Associate())
    {
        m_episode.Refuse("A station cannot reach the access point. Lower loss_db or field_m.");
    }
    m_traffic.Start();
    RunFor(MilliSeconds(100));
    m_traffic.StartCounting();
    Report();
    if (m_features)
    {
        m_features->Begin();
    }
}

void
Wifi::Run()
{
    m_episode.Open();
    WarmUp();
    const Time stepTime = Seconds(m_episode.Get<double>("step_ms") / 1e3);
    const uint64_t length = m_episode.GetLength();
    for (uint64_t step = 0; step < length; ++step)
    {
        m_episode.Exchange(step);
        *m_hopped = *m_channel != m_cell->GetChannel();
        m_cell->SetChannel(*m_channel);
        if (m_choosesRate)
        {
            m_cell->SetRate(*m_rate);
        }
        if (m_recording)
        {
            m_recording.Note("Channel " + std::to_string(*m_channel + 1) +
                             (m_choosesRate ? ", rate " + std::to_string(*m_rate) : ""));
        }
        m_attack.BeginStep(step);
        RunFor(stepTime);
        m_attack.EndStep();
        if (m_features)
        {
            m_features->EndStep(m_attack.GetJamming());
        }
        Report();
        *m_usedRate = m_choosesRate ? *m_rate : NAN;
    }
    m_episode.Finish(length);
}

void
Wifi::Report()
{
    const auto report = m_monitor.TakeReport();
    *m_usedChannel = m_cell->GetChannel();
    *m_usedRate = NAN;
    *m_idle = report.idle;
    *m_busy = report.busy;
    *m_receiving = report.receiving;
    *m_sending = report.sending;
    *m_sent = report.sent;
    *m_acknowledged = report.acknowledged;
    *m_signal = report.signalDbm.value_or(NAN);
    *m_noise = report.noiseDbm.value_or(NAN);
}

} // namespace

int
main()
{
    netduel::Episode episode({"ns3::Jammer::Slot",
                              "ns3::Jammer::TxPower",
                              "ns3::Jammer::Width",
                              "ns3::Jammer::*Pattern",
                              "ns3::Jammer::ChangeEvery",
                              "ns3::Jammer::Budget",
                              "ns3::WifiCell::Standard",
                              "ns3::WifiCell::Manager",
                              "ns3::WifiCell::Channels",
                              "ns3::WifiCell::HopTime",
                              "ns3::WifiPhy::ChannelSettings",
                              "ns3::WifiPhy::TxPower*",
                              "ns3::WifiPhy::CcaSensitivity",
                              "ns3::WifiMac::Ssid",
                              "ns3::StaWifiMac::MaxMissedBeacons",
                              "ns3::ConstantRateWifiManager::DataMode",
                              "ns3::ThompsonSamplingWifiManager::Decay",
                              "ns3::*MobilityModel::*",
                              "ns3::MatrixPropagationLossModel::*",
                              "ns3::LogDistancePropagationLossModel::*",
                              "ns3::NakagamiPropagationLossModel::*"});
    Wifi wifi(episode);
    wifi.Run();
    Simulator::Destroy();
    return 0;
}
