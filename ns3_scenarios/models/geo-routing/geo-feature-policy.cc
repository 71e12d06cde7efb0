#include "ns3_scenarios/models/geo-routing/geo-feature-policy.h"

#include "ns3/abort.h"
#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("GeoFeaturePolicy");
NS_OBJECT_ENSURE_REGISTERED(GeoFeaturePolicy);

namespace
{

// The packet's state is one bit per node id.
void
MarkVisited(std::vector<uint8_t>& state, uint32_t node)
{
    state.resize(std::max<std::size_t>(state.size(), node / 8 + 1));
    state[node / 8] |= 1 << node % 8;
}

bool
IsVisited(const std::vector<uint8_t>& state, uint32_t node)
{
    return node / 8 < state.size() && (state[node / 8] >> node % 8 & 1);
}

double
BestOnwardDistance(const GeoNeighbour& neighbour, const Vector& destination)
{
    double least = CalculateDistance(neighbour.position, destination);
    for (std::size_t sector = 0; sector < neighbour.reach.size(); ++sector)
    {
        const double angle = (sector + 0.5) * 2 * std::numbers::pi / neighbour.reach.size();
        const double reach = neighbour.reach[sector];
        const Vector step(reach * std::cos(angle), reach * std::sin(angle), 0);
        least = std::min(least, CalculateDistance(neighbour.position + step, destination));
    }
    return least;
}

double
Straightness(const GeoHop& hop, const Vector& next)
{
    const Vector a = hop.position - hop.header.previousPosition.Get();
    const Vector b = next - hop.position;
    const double lengths = std::hypot(a.x, a.y) * std::hypot(b.x, b.y);
    return hop.header.hops == 0 || lengths == 0 ? 0 : (a.x * b.x + a.y * b.y) / lengths;
}

double
LinkLifetime(const GeoHop& hop, const GeoNeighbour& neighbour, double range)
{
    const double age = (Simulator::Now() - neighbour.heard).GetSeconds();
    const Vector& u = neighbour.velocity;
    const Vector p = neighbour.position + Vector(u.x * age, u.y * age, u.z * age) - hop.position;
    const Vector v = u - hop.velocity;
    const double slack = range * range - p.GetLengthSquared();
    if (slack < 0)
    {
        return 0;
    }
    const double speed2 = v.GetLengthSquared();
    if (speed2 == 0)
    {
        return GeoFeaturePolicy::MAX_LINK_LIFETIME;
    }
    const double away = p.x * v.x + p.y * v.y + p.z * v.z;
    return std::min((std::sqrt(away * away + speed2 * slack) - away) / speed2,
                    GeoFeaturePolicy::MAX_LINK_LIFETIME);
}

} // namespace

TypeId
GeoFeaturePolicy::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::GeoFeaturePolicy")
            .SetParent<GeoNextHopPolicy>()
            .SetGroupName("Netduel")
            .AddConstructor<GeoFeaturePolicy>()
            .AddAttribute("Range",
                          "The radio's range in metres.",
                          DoubleValue(350),
                          MakeDoubleAccessor(&GeoFeaturePolicy::m_range),
                          MakeDoubleChecker<double>(1))
            .AddAttribute("DistanceScale",
                          "The distance in metres that counts as 1, usually the area's diagonal.",
                          DoubleValue(2000 * std::numbers::sqrt2),
                          MakeDoubleAccessor(&GeoFeaturePolicy::m_distanceScale),
                          MakeDoubleChecker<double>(1))
            .AddAttribute("MaxCandidates",
                          "With more neighbours, the unvisited ones nearest the destination stay.",
                          UintegerValue(64),
                          MakeUintegerAccessor(&GeoFeaturePolicy::m_maxCandidates),
                          MakeUintegerChecker<uint32_t>(1));
    return tid;
}

void
GeoFeaturePolicy::SetChooser(Chooser chooser)
{
    m_chooser = chooser;
}

void
GeoFeaturePolicy::DoDispose()
{
    m_chooser.Nullify();
}

GeoCandidate
GeoFeaturePolicy::Describe(const GeoHop& hop, std::size_t index) const
{
    const auto& neighbour = hop.neighbours[index];
    const Vector destination = hop.header.destination.Get();
    const double here = CalculateDistance(hop.position, destination);
    const double there = CalculateDistance(neighbour.position, destination);
    return {.neighbour = index,
            .visited = IsVisited(hop.header.state, neighbour.id),
            .progress = (here - there) / m_range,
            .distance = there / m_distanceScale,
            .twoHopProgress = (here - BestOnwardDistance(neighbour, destination)) / (2 * m_range),
            .straightness = Straightness(hop, neighbour.position),
            .linkLifetime = LinkLifetime(hop, neighbour, m_range)};
}

std::optional<std::size_t>
GeoFeaturePolicy::Choose(const GeoHop& hop)
{
    NS_LOG_INFO("Chooses a next hop");
    NS_ABORT_MSG_IF(m_chooser.IsNull(), "GeoFeaturePolicy needs SetChooser()");
    MarkVisited(hop.header.state, hop.node);
    std::vector<GeoCandidate> candidates;
    candidates.reserve(hop.neighbours.size());
    for (std::size_t i = 0; i < hop.neighbours.size(); ++i)
    {
        candidates.push_back(Describe(hop, i));
    }
    if (std::ranges::all_of(candidates, &GeoCandidate::visited))
    {
        return {};
    }
    if (candidates.size() > m_maxCandidates)
    {
        std::ranges::stable_sort(candidates, {}, [](const GeoCandidate& candidate) {
            return std::pair(candidate.visited, candidate.distance);
        });
        candidates.resize(m_maxCandidates);
        std::ranges::sort(candidates, {}, &GeoCandidate::neighbour);
    }
    const std::size_t choice = m_chooser(hop, candidates);
    NS_ABORT_MSG_IF(choice >= candidates.size() || candidates[choice].visited,
                    "Next hop " << choice << " is not an unvisited neighbour of node " << hop.node);
    return candidates[choice].neighbour;
}

} // namespace ns3
