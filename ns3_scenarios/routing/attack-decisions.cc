#include "ns3_scenarios/routing/attack-decisions.h"

#include "ns3/double.h"

namespace routing
{

using namespace ns3;

AttackDecisions::AttackDecisions(netduel::Episode& episode, const Settings& settings)
    : m_count(settings.attacks == std::vector<std::string>{"agent"} ? settings.abnormalNodes : 0),
      m_isDue(episode.AddObservation<bool>("attack_due")),
      m_counts(episode.AddObservation<double>("relayed", {m_count, 2})),
      m_dropRates(episode.AddAction<double>("drop_rates", {m_count}))
{
}

void
AttackDecisions::Listen(const Attackers& attackers)
{
    for (uint32_t i = 0; i < m_count; ++i)
    {
        const auto relay = m_relays.emplace_back(attackers.relays[attackers.abnormal[i]]);
        Connect<PacketPtr>(relay, "Relay", [=, this](auto) { ++m_counts[2 * i]; });
        Connect<PacketPtr>(relay, "Drop", [=, this](auto) { ++m_counts[2 * i + 1]; });
    }
}

void
AttackDecisions::Ask(const std::function<void()>& exchange)
{
    *m_isDue = m_count > 0;
    exchange();
    *m_isDue = false;
    std::ranges::fill(m_counts.All(), 0);
    for (uint32_t i = 0; i < m_count; ++i)
    {
        m_relays[i]->SetAttributeFailSafe("DropRate", DoubleValue(m_dropRates[i]));
    }
}

} // namespace routing
