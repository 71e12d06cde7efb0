#include "ns3_scenarios/routing/decisions.h"

#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"

#include "ns3/double.h"
#include "ns3/uinteger.h"

#include <numbers>

namespace routing
{

using namespace ns3;

constexpr double UNHEARD_RANGES = 2;

Decisions::Decisions(netduel::Episode& episode,
                     const Settings& settings,
                     const Reputation& reputation,
                     std::function<void()> exchange)
    : m_settings(settings),
      m_reputation(reputation),
      m_columns(COLUMNS + settings.hasWatchdogs * WATCHDOG_COLUMNS),
      m_policy(CreateObject<GeoFeaturePolicy>()),
      m_exchange(std::move(exchange)),
      m_id(episode.AddObservation<int64_t>("decision")),
      m_candidates(episode.AddObservation<float>("candidates", {1, ROWS, m_columns})),
      m_mask(episode.AddObservation<bool>("mask", {1, ROWS})),
      m_outcome(episode.AddObservation<double>("outcome", {5})),
      m_choice(episode.AddAction<int64_t>("choice", {1}))
{
    m_policy->SetAttribute("Range", DoubleValue(settings.range));
    m_policy->SetAttribute("DistanceScale", DoubleValue(settings.area * std::numbers::sqrt2));
    m_policy->SetAttribute("MaxCandidates", UintegerValue(ROWS));
    m_policy->SetChooser(MakeCallback(&Decisions::Ask, this));
}

Ptr<GeoFeaturePolicy>
Decisions::GetPolicy() const
{
    return m_policy;
}

void
Decisions::Listen(const Swarm& swarm, Traffic& traffic)
{
    m_swarm = &swarm;
    TimeValue expected;
    m_reputation.authority->GetAttribute("ExpectedHopTime", expected);
    m_expectedHopTime = expected.Get().GetSeconds();

    traffic.received.ConnectWithoutContext(Callback<void, PacketPtr>(
        [this](PacketPtr packet) { Report(packet->GetUid(), HANDED_OVER); }));
    Connect<uint64_t, uint32_t>(m_reputation.authority,
                                "PacketTimeout",
                                [this](auto packet, auto node) {
                                    Report(packet, HasChosen(packet, node) ? TIMEOUT : NEVER_SENT);
                                });
    for (auto node = swarm.nodes.Begin(); node != swarm.nodes.End(); ++node)
    {
        const auto geo = (*node)->GetObject<GeoRoutingProtocol>();
        Connect<PacketPtr, GeoRoutingProtocol::DropReason>(geo, "Drop", [this](auto packet, auto) {
            Report(packet->GetUid(), DEAD_END);
        });
        Connect<PacketPtr, uint32_t>(geo, "LinkFailure", [this](auto packet, auto neighbour) {
            // Otherwise the chosen node has missed the destination, and will decide next.
            if (HasChosen(packet->GetUid(), neighbour))
            {
                Report(packet->GetUid(), LINK_FAILED);
            }
        });
    }
}

std::size_t
Decisions::Ask(const GeoHop& hop, const std::vector<GeoCandidate>& candidates)
{
    std::ranges::fill(m_candidates.All(), 0.0F);
    std::ranges::fill(m_mask.All(), false);
    for (std::size_t row = 0; row < candidates.size(); ++row)
    {
        const auto& candidate = candidates[row];
        const uint32_t neighbour = hop.neighbours[candidate.neighbour].id;
        const std::array<double, COLUMNS> values{m_reputation.GetTrust(hop.node, neighbour),
                                                 candidate.progress,
                                                 candidate.distance,
                                                 candidate.twoHopProgress,
                                                 candidate.straightness,
                                                 candidate.linkLifetime,
                                                 double(neighbour),
                                                 double(hop.node),
                                                 double(hop.destination),
                                                 Simulator::Now().GetSeconds()};
        std::ranges::copy(values, &m_candidates[row * m_columns]);
        if (m_settings.hasWatchdogs)
        {
            const auto& beacon = hop.neighbours[candidate.neighbour];
            const auto& rating = m_reputation.GetRating(hop.node, neighbour);
            // A neighbour that it knows only through a wormhole has never been heard.
            const double ranges = std::isnan(rating.signalDbm)
                                      ? UNHEARD_RANGES
                                      : m_swarm->GetRangesOf(rating.signalDbm);
            const std::array<double, WATCHDOG_COLUMNS> heard{
                double(rating.forwarded),
                double(rating.missed),
                CalculateDistance(hop.position, beacon.position) / m_settings.range,
                ranges,
                (Simulator::Now() - beacon.heard).GetSeconds()};
            std::ranges::copy(heard, &m_candidates[row * m_columns + COLUMNS]);
        }
        m_mask[row] = !candidate.visited;
    }
    Close(hop.packet, ONWARD);
    *m_id = ++m_count;
    m_exchange();
    *m_id = 0;
    *m_outcome = NONE;

    const uint32_t chosen = hop.neighbours[candidates.at(*m_choice).neighbour].id;
    m_open[hop.packet] = {m_count,
                          chosen,
                          m_reputation.GetTrust(hop.node, chosen),
                          Simulator::Now()};
    return *m_choice;
}

bool
Decisions::Close(uint64_t packet, Ending ending)
{
    const auto entry = m_open.extract(packet);
    if (entry)
    {
        const auto& open = entry.mapped();
        const double elapsed = (Simulator::Now() - open.made).GetSeconds();
        const std::array values{double(ending),
                                double(open.id),
                                open.trust,
                                elapsed,
                                m_expectedHopTime};
        std::ranges::copy(values, m_outcome.All().begin());
    }
    return !entry.empty();
}

void
Decisions::Report(uint64_t packet, Ending ending)
{
    if (Close(packet, ending))
    {
        m_exchange();
        *m_outcome = NONE;
    }
}

bool
Decisions::HasChosen(uint64_t packet, uint32_t node) const
{
    const auto open = m_open.find(packet);
    return open != m_open.end() && open->second.chosen == node;
}

} // namespace routing
