#include "radios.h"

#include "ns3_scenarios/models/scatterer-channel/scatterer-spectrum-propagation-loss-model.h"

#include "ns3/boolean.h"
#include "ns3/channel-condition-model.h"
#include "ns3/constant-position-mobility-model.h"
#include "ns3/double.h"
#include "ns3/hierarchical-mobility-model.h"
#include "ns3/multi-model-spectrum-channel.h"
#include "ns3/pointer.h"
#include "ns3/random-walk-2d-mobility-model.h"
#include "ns3/three-gpp-channel-model.h"
#include "ns3/three-gpp-spectrum-propagation-loss-model.h"
#include "ns3/uinteger.h"

#include <filesystem>
#include <fstream>

namespace ns3
{

namespace
{

constexpr double WALK_RANGE_M = 2;

std::vector<Vector>
GetPoints(const netduel::Episode& episode, const std::string& name)
{
    const auto values = episode.GetSettings().GetList<double>(name);
    std::vector<Vector> points;
    for (size_t i = 0; i < values.size(); i += 3)
    {
        points.emplace_back(values[i], values[i + 1], values[i + 2]);
    }
    return points;
}

Ptr<PhasedArraySpectrumPropagationLossModel>
CreateScatterers(const netduel::Episode& episode)
{
    auto fading = CreateObject<ScattererSpectrumPropagationLossModel>();
    fading->SetAttribute("KFactor", DoubleValue(episode.Get<double>("k_factor_db")));
    for (const Vector& scatterer : GetPoints(episode, "scatterers"))
    {
        fading->AddScatterer(scatterer);
    }
    return fading;
}

Ptr<PhasedArraySpectrumPropagationLossModel>
CreateStreetCanyon(const netduel::Episode& episode)
{
    auto street = CreateObject<ThreeGppChannelModel>();
    street->SetFrequency(episode.Get<double>("carrier_hz"));
    street->SetScenario("UMi-StreetCanyon");
    street->SetChannelConditionModel(CreateObject<AlwaysLosChannelConditionModel>());

    // The clusters are the street itself, so an agent is evaluated in the one where it trained.
    RngSeedManager::SetRun(episode.Get<uint64_t>("episode.layout_run"));
    street->AssignStreams(netduel::CHANNEL);
    RngSeedManager::SetRun(episode.Get<uint64_t>("episode.run"));

    auto fading = CreateObject<ThreeGppSpectrumPropagationLossModel>();
    fading->SetChannelModel(street);
    return fading;
}

void
Simulate(Ptr<SpectrumChannel> channel, const netduel::Episode& episode)
{
    auto friis = CreateObject<FriisPropagationLossModel>();
    friis->SetFrequency(episode.Get<double>("carrier_hz"));
    channel->AddPropagationLossModel(friis);
    channel->AddPhasedArraySpectrumPropagationLossModel(
        episode.Get<std::string>("channel") == "3gpp" ? CreateStreetCanyon(episode)
                                                      : CreateScatterers(episode));
}

Ptr<Node>
CreateNode(Ptr<MobilityModel> mobility, const Vector& position)
{
    auto node = CreateObject<Node>();
    mobility->SetPosition(position);
    mobility->AssignStreams(netduel::MOBILITY + 10 * node->GetId());
    node->AggregateObject(mobility);
    return node;
}

Ptr<Node>
CreateWalker(const netduel::Episode& episode, const std::string& who)
{
    const Vector start = GetPoints(episode, who + "_position").at(0);
    auto speed = CreateObject<ConstantRandomVariable>();
    speed->SetAttribute("Constant", DoubleValue(episode.Get<double>(who + "_speed_mps")));
    auto walk = CreateObject<RandomWalk2dMobilityModel>();
    walk->SetAttribute("Mode", StringValue("Time"));
    walk->SetAttribute("Speed", PointerValue(speed));
    walk->SetAttribute("Bounds",
                       RectangleValue({start.x - WALK_RANGE_M,
                                       start.x + WALK_RANGE_M,
                                       start.y - WALK_RANGE_M,
                                       start.y + WALK_RANGE_M}));
    return CreateNode(walk, start);
}

/// She stays at Alice's side, across the line to Bob, so that both are as far from him.
Ptr<Node>
CreateCompanion(const netduel::Episode& episode, Ptr<Node> alice)
{
    const auto leader = alice->GetObject<MobilityModel>();
    const Vector way = GetPoints(episode, "bob_position").at(0) - leader->GetPosition();
    const double scale = episode.Get<double>("eve_distance_m") / std::hypot(way.x, way.y);
    auto offset = CreateObject<ConstantPositionMobilityModel>();
    offset->SetPosition({-way.y * scale, way.x * scale, 0});
    auto mobility = CreateObject<HierarchicalMobilityModel>();
    mobility->SetParent(leader);
    mobility->SetChild(offset);
    auto node = CreateObject<Node>();
    node->AggregateObject(mobility);
    return node;
}

} // namespace

Radios::Radios(const netduel::Episode& episode)
    : m_channel(CreateObject<MultiModelSpectrumChannel>()),
      m_helper(m_channel,
               episode.Get<double>("carrier_hz"),
               episode.Get<double>("bandwidth_hz"),
               episode.Get<uint32_t>("subcarriers")),
      m_evesPowerDbm(episode.Get<double>("eve_power_dbm"))
{
    const bool isMeasured = episode.Get<std::string>("channel") == "measured";
    const auto alicesPowerDbm = episode.Get<double>("alice_power_dbm");
    const auto antennas = episode.Get<uint32_t>("antennas");
    m_channel->SetPropagationDelayModel(CreateObject<ConstantSpeedPropagationDelayModel>());
    m_helper.SetNoiseDensity(episode.Get<double>("noise_dbm_per_hz"));

    alice = m_helper.Install(CreateWalker(episode, "alice"), alicesPowerDbm);
    eve = m_helper.Install(episode.Get<bool>("eve_matches")
                               ? CreateCompanion(episode, alice->GetNode())
                               : CreateWalker(episode, "eve"),
                           m_evesPowerDbm);
    bob = m_helper.Install(CreateNode(CreateObject<ConstantPositionMobilityModel>(),
                                      GetPoints(episode, "bob_position").at(0)),
                           0,
                           isMeasured ? 1 : std::lround(std::sqrt(antennas)));
    if (isMeasured)
    {
        const double watts = std::pow(10, (alicesPowerDbm - 30) / 10);
        m_measured = CreateObject<MeasuredSpectrumPropagationLossModel>();
        m_measured->SetAttribute("Antennas", UintegerValue(antennas));
        m_measured->SetAttribute("ReferenceDensity",
                                 DoubleValue(watts / episode.Get<double>("bandwidth_hz")));
        LoadRecording(episode, "alice", alice->GetNode());
        LoadRecording(episode, "eve", eve->GetNode());
        m_channel->AddPhasedArraySpectrumPropagationLossModel(m_measured);
    }
    else
    {
        Simulate(m_channel, episode);
    }

    const auto phy = ChannelEstimationHelper::GetPhy(bob);
    phy->SetAttribute("NoisyEstimates", BooleanValue(!isMeasured)); // recordings hold their own
    phy->SetAttribute("RandomPhase", BooleanValue(episode.Get<bool>("random_phase")));
    phy->SetAttribute("MaxTimingOffset",
                      DoubleValue(episode.Get<double>("timing_offset_ns") * 1e-9));
    phy->SetAttribute("GainControl", BooleanValue(episode.Get<bool>("gain_control")));
    phy->AssignStreams(netduel::RADIOS);
    m_channel->AddRx(phy);
}

void
Radios::LoadRecording(const netduel::Episode& episode, const std::string& who, Ptr<Node> node)
{
    const bool isEvaluation = episode.Get<bool>("episode.is_evaluation");
    const auto path = episode.Get<std::string>(who + (isEvaluation ? "_evaluation" : "_training"));
    const size_t bytes = std::filesystem::file_size(path);
    std::vector<std::complex<float>> values(bytes / sizeof(std::complex<float>));
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit);
    file.read(reinterpret_cast<char*>(values.data()), bytes);

    const size_t size = episode.Get<size_t>("antennas") * episode.Get<size_t>("subcarriers");
    const size_t frames = values.size() / size;
    if (isEvaluation)
    {
        m_mostFrames[node] = frames;
    }
    else if (episode.Get<uint64_t>("episode.index") > 0)
    {
        // Short episodes would otherwise all train on the first frames.
        auto start = CreateObject<UniformRandomVariable>();
        start->SetStream(netduel::CHANNEL + node->GetId());
        std::ranges::rotate(values, values.begin() + size * start->GetInteger(0, frames - 1));
    }
    m_measured->SetRecording(node->GetObject<MobilityModel>(), std::move(values));
}

void
Radios::ChangeEvesPower(double changeDb) const
{
    m_helper.SetPower(eve, m_evesPowerDbm + changeDb);
}

bool
Radios::IsUsedUp(Ptr<NetDevice> sender) const
{
    const auto limit = m_mostFrames.find(sender->GetNode());
    return limit != m_mostFrames.end() &&
           m_measured->GetNUsed(limit->first->GetObject<MobilityModel>()) >= limit->second;
}

} // namespace ns3
