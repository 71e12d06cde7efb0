#include "ns3_scenarios/models/geo-routing/gpsr-policy.h"

#include "ns3/log.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("GpsrPolicy");
NS_OBJECT_ENSURE_REGISTERED(GpsrPolicy);

namespace
{

/** Perimeter mode's state in the packet. All zero means greedy mode. */
struct Perimeter
{
    float entryX;
    float entryY;
    float entryDistance; ///< From the entry point to the destination
    float crossing;      ///< The last face change, as a share of the way from the entry point
    uint16_t firstFrom;  ///< The first link taken on this face
    uint16_t firstTo;

    bool IsActive() const
    {
        return firstFrom != firstTo;
    }
};

static_assert(sizeof(Perimeter) == GeoHeader::STATE_BYTES);

std::optional<std::size_t>
Greedy(const GeoHop& hop, const Vector& destination)
{
    std::optional<std::size_t> best;
    double least = CalculateDistanceSquared(hop.position, destination);
    for (std::size_t i = 0; i < hop.neighbours.size(); ++i)
    {
        const double distance = CalculateDistanceSquared(hop.neighbours[i].position, destination);
        if (distance < least)
        {
            least = distance;
            best = i;
        }
    }
    return best;
}

std::vector<std::size_t>
GabrielLinks(const GeoHop& hop)
{
    std::vector<std::size_t> links;
    for (std::size_t i = 0; i < hop.neighbours.size(); ++i)
    {
        const Vector& end = hop.neighbours[i].position;
        // A witness on the circle counts, or both diagonals of a square would stay and cross.
        const auto isWitness = [&](const GeoNeighbour& other) {
            const Vector a = hop.position - other.position;
            const Vector b = end - other.position;
            return other.position != end && other.position != hop.position &&
                   a.x * b.x + a.y * b.y + a.z * b.z <= 0;
        };
        // Of several nodes in one spot, the first stands for all.
        const auto isTwin = [&](const GeoNeighbour& other) { return other.position == end; };
        if (end != hop.position && std::ranges::none_of(hop.neighbours, isWitness) &&
            std::none_of(hop.neighbours.begin(), hop.neighbours.begin() + i, isTwin))
        {
            links.push_back(i);
        }
    }
    return links;
}

/** The node that stands for all those in this node's spot, as it does for their neighbours. */
uint32_t
FirstTwin(const GeoHop& hop)
{
    uint32_t first = hop.node;
    for (const auto& neighbour : hop.neighbours)
    {
        first = neighbour.position == hop.position ? std::min(first, neighbour.id) : first;
    }
    return first;
}

/** Orders links anticlockwise from the direction of a point. A link in that direction is last. */
void
SortAnticlockwise(std::vector<std::size_t>& links,
                  const GeoHop& hop,
                  const Vector& from,
                  std::optional<uint32_t> incoming)
{
    const Vector a = from - hop.position;
    std::ranges::stable_sort(links, {}, [&](std::size_t i) {
        const Vector b = hop.neighbours[i].position - hop.position;
        // The table's position of the previous hop is older than the header's.
        const double angle = hop.neighbours[i].id == incoming
                                 ? 0
                                 : std::atan2(a.x * b.y - a.y * b.x, a.x * b.x + a.y * b.y);
        return angle > 0 ? angle : angle + 2 * std::numbers::pi;
    });
}

/** How far along the line from entry to destination the link crosses it, or 0 if it does not. */
float
Crossing(const Vector& entry, const Vector& destination, Vector a, Vector b)
{
    if (b < a)
    {
        std::swap(a, b); // Both ends of a link must round alike.
    }
    const Vector line = destination - entry;
    const auto side = [&](const Vector& p) {
        return line.x * (p.y - entry.y) - line.y * (p.x - entry.x);
    };
    if (side(a) * side(b) >= 0)
    {
        return 0;
    }
    const double along = side(a) / (side(a) - side(b));
    const double x = a.x + along * (b.x - a.x) - entry.x;
    const double y = a.y + along * (b.y - a.y) - entry.y;
    const double share = (x * line.x + y * line.y) / (line.x * line.x + line.y * line.y);
    return share <= 1 ? share : 0;
}

std::optional<std::size_t>
FollowFace(const GeoHop& hop, const Vector& destination, Perimeter& state)
{
    auto links = GabrielLinks(hop);
    if (links.empty())
    {
        return {};
    }
    bool newFace = !state.IsActive();
    if (newFace)
    {
        state.entryX = hop.position.x;
        state.entryY = hop.position.y;
        state.entryDistance = CalculateDistance(hop.position, destination);
        SortAnticlockwise(links, hop, destination, {});
    }
    else
    {
        SortAnticlockwise(links, hop, hop.header.previousPosition.Get(), hop.header.previousHop);
    }

    const Vector entry(state.entryX, state.entryY, 0);
    std::size_t next = links.front();
    for (std::size_t turn = 1;; ++turn)
    {
        const float crossing =
            Crossing(entry, destination, hop.position, hop.neighbours[next].position);
        if (crossing <= state.crossing)
        {
            break;
        }
        state.crossing = crossing;
        newFace = true;
        next = links[turn % links.size()];
    }

    if (newFace)
    {
        state.firstFrom = FirstTwin(hop);
        state.firstTo = hop.neighbours[next].id;
    }
    else if (state.firstFrom == FirstTwin(hop) && state.firstTo == hop.neighbours[next].id)
    {
        return {};
    }
    return next;
}

} // namespace

TypeId
GpsrPolicy::GetTypeId()
{
    static TypeId tid = TypeId("ns3::GpsrPolicy")
                            .SetParent<GeoNextHopPolicy>()
                            .SetGroupName("Netduel")
                            .AddConstructor<GpsrPolicy>();
    return tid;
}

std::optional<std::size_t>
GpsrPolicy::Choose(const GeoHop& hop)
{
    NS_LOG_INFO("Chooses a next hop");
    Perimeter state;
    std::memcpy(&state, hop.header.state.data(), sizeof(state));
    const Vector destination = hop.header.destination.Get();
    const float distance = CalculateDistance(hop.position, destination);
    if (hop.afterLinkFailure || distance < state.entryDistance)
    {
        state = {};
    }
    auto next = state.IsActive() ? std::nullopt : Greedy(hop, destination);
    if (!next)
    {
        next = FollowFace(hop, destination, state);
    }
    std::memcpy(hop.header.state.data(), &state, sizeof(state));
    return next;
}

} // namespace ns3
