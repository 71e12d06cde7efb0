#ifndef NETDUEL_ENERGY_BUDGET_H
#define NETDUEL_ENERGY_BUDGET_H

#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

namespace ns3
{

/// A token bucket of joules that fills at a mean power. It starts empty, so what has been spent
/// by the end of a burst never exceeds that power times the time since the start.
class EnergyBudget
{
  public:
    explicit EnergyBudget(double watts)
        : m_watts(watts)
    {
    }

    /// The most joules that it saves up from now on.
    void SetCapacity(double joules)
    {
        Fill();
        m_capacity = joules;
    }

    /// How long until a burst can be paid, counting what comes in while it lasts.
    Time GetWait(double watts, Time length)
    {
        Fill();
        const double missing = (watts - m_watts) * length.GetSeconds() - m_joules;
        const double seconds = missing <= 1e-15 ? 0 : m_watts > 0 ? missing / m_watts : 1e6;
        return NanoSeconds(static_cast<int64_t>(std::ceil(std::min(seconds, 1e6) * 1e9)));
    }

    void Spend(double joules)
    {
        Fill();
        m_joules -= joules;
    }

  private:
    void Fill()
    {
        const Time now = Simulator::Now();
        const double income = m_watts * (now - std::exchange(m_filled, now)).GetSeconds();
        m_joules = std::min(m_capacity, m_joules + income);
    }

    double m_watts;
    double m_capacity{0};
    double m_joules{0};
    Time m_filled{Simulator::Now()};
};

} // namespace ns3

#endif
