#ifndef NETDUEL_ROUTING_DECISIONS_H
#define NETDUEL_ROUTING_DECISIONS_H

#include "ns3_scenarios/models/geo-routing/geo-feature-policy.h"
#include "ns3_scenarios/routing/reputation.h"

#include <functional>
#include <unordered_map>

namespace routing
{

/** Asks the agent for each hop, and later tells it how that decision ended. */
class Decisions
{
  public:
    /** `exchange` sends the message as it stands and waits for the reply. */
    Decisions(netduel::Episode& episode,
              const Settings& settings,
              const Reputation& reputation,
              std::function<void()> exchange);

    ns3::Ptr<ns3::GeoFeaturePolicy> GetPolicy() const;
    void Listen(const Swarm& swarm, Traffic& traffic);

  private:
    /** The order is that of ENDINGS in __init__.py. */
    enum Ending
    {
        NONE,
        ONWARD,      ///< The chosen node now decides, on the message's candidates
        HANDED_OVER, ///< It passed the packet to the destination
        DEAD_END,    ///< It declared a dead end or the hop limit
        TIMEOUT,     ///< Nobody has received the packet since
        LINK_FAILED,
        NEVER_SENT, ///< The packet did not leave the deciding node's queue
    };

    struct Open
    {
        int64_t id;
        uint32_t chosen;
        double trust;
        ns3::Time made;
    };

    static constexpr uint32_t ROWS = 64;
    static constexpr uint32_t COLUMNS = 10;         ///< As COLUMNS in __init__.py
    static constexpr uint32_t WATCHDOG_COLUMNS = 5; ///< Likewise

    std::size_t Ask(const ns3::GeoHop& hop, const std::vector<ns3::GeoCandidate>& candidates);
    /** Writes the ending of the packet's open decision into the message, if it has one. */
    bool Close(uint64_t packet, Ending ending);
    void Report(uint64_t packet, Ending ending);
    bool HasChosen(uint64_t packet, uint32_t node) const;

    const Settings& m_settings;
    const Reputation& m_reputation;
    const Swarm* m_swarm{nullptr};
    const uint32_t m_columns;
    ns3::Ptr<ns3::GeoFeaturePolicy> m_policy;
    std::function<void()> m_exchange;
    std::unordered_map<uint64_t, Open> m_open; ///< By packet uid
    int64_t m_count{0};
    double m_expectedHopTime{0};

    netduel::Array<int64_t> m_id; ///< Of the decision that is due, or 0
    netduel::Array<float> m_candidates;
    netduel::Array<bool> m_mask;
    /// Ending, the decision's id, the chosen node's trust then, seconds since, seconds expected.
    netduel::Array<double> m_outcome;
    netduel::Array<int64_t> m_choice;
};

} // namespace routing

#endif
