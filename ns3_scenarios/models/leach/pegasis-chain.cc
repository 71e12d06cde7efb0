#include "pegasis-chain.h"

#include <algorithm>

namespace ns3
{

std::vector<LeachId>
PegasisFormChain(std::vector<LeachStatus> statuses, const Vector& base)
{
    Vector from = base;
    const auto distance = [&](const LeachStatus& to) {
        return std::hypot(to.x - from.x, to.y - from.y);
    };
    std::vector<LeachId> chain;
    while (!statuses.empty())
    {
        const auto next = chain.empty() ? std::ranges::max_element(statuses, {}, distance)
                                        : std::ranges::min_element(statuses, {}, distance);
        chain.push_back(next->sensor);
        from = {next->x, next->y, 0};
        statuses.erase(next);
    }
    return chain;
}

} // namespace ns3
