#ifndef NETDUEL_LEACH_FIELD_H
#define NETDUEL_LEACH_FIELD_H

// The sensor field that the leach and intrusion programs share, and its bookkeeping.

#include "ns3_scenarios/leach/field-layout.h"
#include "ns3_scenarios/leach/field-recorder.h"
#include "ns3_scenarios/models/jammer/jammer-helper.h"
#include "ns3_scenarios/models/leach/leach-helper.h"

#include "ns3/double.h"
#include "ns3/lr-wpan-spectrum-signal-parameters.h"
#include "ns3/packet-burst.h"
#include "ns3/single-model-spectrum-channel.h"
#include "ns3/uinteger.h"

#include <fstream>
#include <iomanip>

namespace ns3
{

class LeachField
{
  public:
    /// The attributes that the field sets from the scenario's parameters.
    static inline const std::vector<std::string> FIXED{"ns3::LeachNetwork::Protocol",
                                                       "ns3::LeachNetwork::HeadShare",
                                                       "ns3::LeachNetwork::ClusterRange",
                                                       "ns3::LeachNetwork::ExpectedRounds",
                                                       "ns3::LeachAttack::Kind",
                                                       "ns3::LeachAttack::Rate",
                                                       "ns3::LeachAttack::DropRate",
                                                       "ns3::LeachNetwork::MessageBytes",
                                                       "ns3::LeachNetwork::PeriodsPerRound",
                                                       "ns3::LeachSensor::Watched",
                                                       "ns3::LeachSensor::InspectEnergy",
                                                       "ns3::FirstOrderEnergyModel::FreeSpace",
                                                       "ns3::FirstOrderEnergyModel::Multipath",
                                                       "ns3::Battery::InitialEnergy",
                                                       "ns3::Jammer::Pattern",
                                                       "ns3::Jammer::TxPower",
                                                       "ns3::Jammer::Width",
                                                       "ns3::WaveformGenerator::*",
                                                       "ns3::Application::*",
                                                       "ns3::*MobilityModel::*",
                                                       "ns3::UniformRandomVariable::*",
                                                       "ns3::LogDistancePropagationLossModel::*",
                                                       "ns3::lrwpan::LrWpanMac::PanId",
                                                       "ns3::lrwpan::LrWpanNetDevice::*"};

    /// The helper carries whatever the program wants beyond the shared parameters.
    LeachField(netduel::Episode& episode, LeachHelper helper)
        : m_episode(episode)
    {
        // A heap is a sixth faster here than the default map.
        Simulator::SetScheduler(ObjectFactory("ns3::PriorityQueueScheduler"));
        Configure(helper);
        const NodeContainer sensors(m_count);
        const auto base = CreateObject<Node>();
        const NodeContainer jammers(
            episode.GetSettings().Has("jammers") ? episode.Get<uint32_t>("jammers") : 0);
        LayOutField(episode, sensors, base, jammers);
        m_network = helper.Install(sensors, base);
        m_network->AssignStreams(netduel::PROTOCOL);
        if (m_recording)
        {
            m_recorder.emplace(m_recording, m_network, FATES);
        }
        AddJammers(jammers, helper.GetChannel());

        for (const auto* name : FATES)
        {
            m_fates.push_back(episode.AddTotal(name));
        }
        for (const auto* name : ACCOUNTS)
        {
            m_spent.push_back(episode.AddTotal(std::string(name) + "_j"));
        }
        Watch(helper.GetChannel());
    }

    Ptr<LeachNetwork> GetNetwork() const
    {
        return m_network;
    }

    netduel::Recording& GetRecording()
    {
        return m_recording;
    }

    /// What the sensors' batteries have given so far, under the account that kills.
    double GetSpent() const
    {
        return GetSpent(m_account);
    }

    double GetCapacity() const
    {
        double joules = 0;
        for (const auto& sensor : m_network->GetSensors())
        {
            joules += sensor->GetBatteries()[m_account]->GetInitialEnergy();
        }
        return joules;
    }

    /// Fills in the totals, and writes each node's story to the run folder.
    void Report()
    {
        for (std::size_t account = 0; account < ACCOUNTS.size(); ++account)
        {
            *m_spent[account] = GetSpent(account);
        }
        for (uint32_t id = 0; id < m_count; ++id)
        {
            m_deathRounds[id] = m_stories[id].deathRound;
            *m_merging += m_stories[id].mergeJ;
        }
        *m_rounds = m_network->GetRound() + 1;
        if (m_episode.HasOutput())
        {
            WriteNodes(m_episode.GetOutputPath("-nodes.csv"));
        }
    }

  private:
    static constexpr std::array<const char*, LeachHelper::ACCOUNTS> ACCOUNTS{"first_order_paper",
                                                                             "first_order_air",
                                                                             "cc2420"};
    static constexpr std::array<const char*, LeachNetwork::FATES> FATES{"delivered",
                                                                        "sender_died",
                                                                        "channel_busy",
                                                                        "lost_to_head",
                                                                        "rejected",
                                                                        "head_died",
                                                                        "lost_to_base",
                                                                        "misbehaviour",
                                                                        "slot_shared"};

    struct Story
    {
        uint32_t deathRound{0}; ///< From 1; 0 while it lives.
        uint64_t readings{0};
        uint64_t delivered{0};
        double mergeJ{0};
    };

    void Configure(LeachHelper& helper) const
    {
        const auto number = [&](const char* name) { return m_episode.Get<double>(name); };
        helper.SetAttribute("Protocol", StringValue(m_episode.Get<std::string>("protocol")));
        helper.SetAttribute("HeadShare", DoubleValue(number("head_share")));
        helper.SetAttribute("MessageBytes", UintegerValue(number("message_bytes")));
        helper.SetAttribute("PeriodsPerRound", UintegerValue(number("periods")));
        helper.SetFirstOrderAttribute("FreeSpace", DoubleValue(number("free_space")));
        helper.SetFirstOrderAttribute("Multipath", DoubleValue(number("multipath")));
        helper.SetBatteries(static_cast<LeachAccount>(m_account),
                            m_episode.GetSettings().GetList<double>("battery_j"));
        if (m_episode.Get<std::string>("channel") == "plain")
        {
            helper.SetChannel(CreateObject<SingleModelSpectrumChannel>());
            LeachHelper::SetFreeSpace(helper.GetChannel());
        }
    }

    void AddJammers(const NodeContainer& nodes, Ptr<SpectrumChannel> medium)
    {
        JammerHelper helper;
        helper.SetAttribute("Pattern", StringValue(m_episode.Get<std::string>("jammer")));
        helper.SetAttribute("Width", UintegerValue(m_episode.Get<uint32_t>("jammed")));
        helper.SetAttribute("TxPower", DoubleValue(m_episode.Get<double>("jammer_power_dbm")));
        const auto plan = CreateObject<ChannelPlan>(medium);
        int64_t stream = netduel::ATTACKER + 1; // the first is for a malicious node's draws
        for (uint32_t i = 0; i < nodes.GetN(); ++i)
        {
            const auto& jammer = m_jammers.emplace_back(helper.Install(nodes.Get(i), plan));
            stream += jammer->AssignStreams(stream);
            if (m_recorder)
            {
                m_recorder->Watch(jammer, nodes.Get(i)->GetId());
            }
            jammer->Start();
        }
    }

    void Watch(Ptr<SpectrumChannel> channel)
    {
        m_network->TraceConnectWithoutContext("ReadingFate",
                                              MakeCallback(&LeachField::OnFate, this));
        channel->TraceConnectWithoutContext("TxSigParams", MakeCallback(&LeachField::OnTx, this));
        for (const auto& sensor : m_network->GetSensors())
        {
            auto* story = &m_stories[sensor->GetId()];
            sensor->TraceConnectWithoutContext("Death", Callback<void, LeachId>([=, this](LeachId) {
                                                   story->deathRound = m_network->GetRound() + 1;
                                               }));
            sensor->TraceConnectWithoutContext("Merge", Callback<void, double>([=](double joules) {
                                                   story->mergeJ += joules;
                                               }));
        }
    }

    void OnFate(LeachId sensor, LeachFate fate, bool)
    {
        ++*m_fates[static_cast<std::size_t>(fate)];
        ++m_stories[sensor].readings;
        m_stories[sensor].delivered += fate == LeachFate::DELIVERED;
    }

    void OnTx(Ptr<SpectrumSignalParameters> signal)
    {
        if (const auto frame = DynamicCast<lrwpan::LrWpanSpectrumSignalParameters>(signal))
        {
            ++*m_frames;
            if (m_pcap)
            {
                m_pcap->Write(Simulator::Now(), *frame->packetBurst->Begin());
            }
        }
    }

    double GetSpent(std::size_t account) const
    {
        double joules = 0;
        for (const auto& sensor : m_network->GetSensors())
        {
            const auto& battery = sensor->GetBatteries()[account];
            joules += std::min(battery->GetDemand(), battery->GetInitialEnergy());
        }
        return joules;
    }

    void WriteNodes(const std::string& path) const
    {
        std::ofstream out(path);
        out.exceptions(std::ios::failbit | std::ios::badbit);
        out << std::setprecision(12) << "id,x,y,death_round,readings,delivered,remaining_j,merge_j";
        for (const auto* account : ACCOUNTS)
        {
            out << ',' << account << "_radio_j," << account << "_j";
        }
        std::istringstream ids(m_episode.Get<std::string>("ids"));
        for (const auto& sensor : m_network->GetSensors())
        {
            std::string id;
            std::getline(ids, id);
            const auto& story = m_stories[sensor->GetId()];
            const Vector at = sensor->GetNode()->GetObject<MobilityModel>()->GetPosition();
            out << '\n'
                << std::quoted(id, '"', '"') << ',' << at.x << ',' << at.y << ','
                << (story.deathRound ? std::to_string(story.deathRound) : "") << ','
                << story.readings << ',' << story.delivered << ',' << sensor->GetRemainingEnergy()
                << ',' << story.mergeJ;
            for (const auto& battery : sensor->GetBatteries())
            {
                out << ',' << battery->GetDeviceConsumption() << ',' << battery->GetDemand();
            }
        }
        out << std::endl;
    }

    netduel::Episode& m_episode;
    const uint32_t m_count{m_episode.Get<uint32_t>("nodes")};
    const std::size_t m_account{m_episode.Get<std::size_t>("account")};
    Ptr<LeachNetwork> m_network;
    std::vector<Ptr<Jammer>> m_jammers;
    std::vector<Story> m_stories{m_count};
    netduel::Recording m_recording{m_episode};
    const Ptr<PcapFileWrapper> m_pcap{m_recording.CreatePcap(PcapHelper::DLT_IEEE802_15_4)};
    std::optional<LeachFieldRecorder> m_recorder;

    netduel::Array<uint32_t> m_deathRounds{
        m_episode.AddObservation<uint32_t>("death_rounds", {m_count})};
    netduel::Array<double> m_rounds{m_episode.AddTotal("rounds")};
    netduel::Array<double> m_frames{m_episode.AddTotal("frames")};
    netduel::Array<double> m_merging{m_episode.AddTotal("merge_j")};
    std::vector<netduel::Array<double>> m_fates;
    std::vector<netduel::Array<double>> m_spent;
};

} // namespace ns3

#endif
