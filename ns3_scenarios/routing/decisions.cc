#include "ns3_scenarios/routing/decisions.h"

#include "ns3_scenarios/models/geo-routing/geo-routing-protocol.h"

#include "ns3/double.h"
#include "ns3/uinteger.h"

#include <numbers>

namespace routing
{

using namespace ns3;

Decisions::Decisions(netduel::Episode& episode,
                     const Settings& settings,
                     Ptr<TrustAuthority> trust,
                     std::function<void()> exchange)
    : m_trust(trust),
      m_policy(CreateObject<GeoFeaturePolicy>()),
      m_exchange(std::move(exchange)),
      m_id(episode.AddObservation<int64_t>("decision")),
      m_candidates(episode.AddObservation<float>("candidates", {1, ROWS, COLUMNS})),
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
    TimeValue expected;
    m_trust->GetAttribute("ExpectedHopTime", expected);
    m_expectedHopTime = expected.Get().GetSeconds();

    traffic.received.ConnectWithoutContext(Callback<void, PacketPtr>(
        [this](PacketPtr packet) { Report(packet->GetUid(), HANDED_OVER); }));
    Connect<uint64_t, uint32_t>(m_trust, "PacketTimeout", [this](auto packet, auto node) {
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
        const std::array<double, COLUMNS> values{m_trust->GetTrust(neighbour),
                                                 candidate.progress,
                                                 candidate.distance,
                                                 candidate.twoHopProgress,
                                                 candidate.straightness,
                                                 candidate.linkLifetime,
                                                 double(neighbour),
                                                 double(hop.node),
                                                 double(hop.destination),
                                                 Simulator::Now().GetSeconds()};
        std::ranges::copy(values, &m_candidates[row * COLUMNS]);
        m_mask[row] = !candidate.visited;
    }
    Close(hop.packet, ONWARD);
    *m_id = ++m_count;
    m_exchange();
    *m_id = 0;
    *m_outcome = NONE;

    const uint32_t chosen = hop.neighbours[candidates.at(*m_choice).neighbour].id;
    m_open[hop.packet] = {m_count, chosen, m_trust->GetTrust(chosen), Simulator::Now()};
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
