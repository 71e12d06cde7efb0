#ifndef NETDUEL_RANDOM_ORDER_H
#define NETDUEL_RANDOM_ORDER_H

#include "ns3/random-variable-stream.h"

#include <numeric>
#include <vector>

namespace netduel
{

/// The numbers below `count` in a random order. std::shuffle would differ between libraries.
inline std::vector<uint32_t>
DrawOrder(uint32_t count, ns3::UniformRandomVariable& random)
{
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (uint32_t i = 1; i < count; ++i)
    {
        std::swap(order[i], order[random.GetInteger(0, i)]);
    }
    return order;
}

} // namespace netduel

#endif
