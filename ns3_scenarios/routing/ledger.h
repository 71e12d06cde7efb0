#ifndef NETDUEL_ROUTING_LEDGER_H
#define NETDUEL_ROUTING_LEDGER_H

#include "ns3_scenarios/recording.h"
#include "ns3_scenarios/routing/traffic.h"

#include <functional>
#include <string_view>
#include <unordered_map>

namespace routing
{

/** What became of a packet: one of the names in `Settings::fates`. */
using Fate = std::string_view;

/** Follows every data packet through the trace sources of all layers, for the metrics and the
 * recording alone. */
class Ledger
{
  public:
    static constexpr double DEADLINE_SECONDS = 2;

    struct Entry
    {
        std::size_t number;
        ns3::Time sent;
        uint32_t source;
        uint32_t destination;
        double bestChance;
        uint32_t holder;
        uint32_t hops{0};
        bool awaitsRoute{false}; ///< Its holder's protocol has it in a queue
        bool isMisled{false};    ///< It was sent to a neighbour that a wormhole had feigned
        bool hasArrived{false};
        std::vector<uint32_t> path{}; ///< Under DSR, which sends duplicates
        Fate lastDrop{};              ///< Under DSR, which may send it again
        Fate fate{};                  ///< Empty until a trace source reports its end
        ns3::Time delay{};
    };

    /// Told once of each packet sent after the warm-up, when its fate is known.
    using Report = std::function<void(const Entry&)>;

    Ledger(const Settings& settings,
           const Swarm& swarm,
           Traffic& traffic,
           netduel::Recording& recording,
           Report report);

    /** Books the packets that still wait for a route, once they are past the deadline. */
    void GiveUpWaiting();
    std::size_t GetSent() const;
    std::size_t GetUnderWay() const;

    uint64_t controlPackets{0}; ///< Handed to a MAC between the warm-up and the traffic's end
    uint64_t controlBytes{0};   ///< From the IP header on
    uint64_t linkFailures{0};   ///< Times that a MAC gave up on one of the entries
    uint64_t arrivals{0};       ///< Of entries, late ones too
    /// As in FlowMonitor: the change of delay from one arrival of a pair of nodes to the next.
    ns3::Time jitterSum;
    uint64_t jitterCount{0};

  private:
    void ListenAboveMac(uint32_t id);
    void ListenToMac(uint32_t id);
    void Arrive(Entry& entry);
    void ReachDeadline(std::size_t index);
    Entry* Find(ns3::Ptr<const ns3::Packet> packet);
    void Lose(ns3::Ptr<const ns3::Packet> packet, uint32_t node, Fate cause);
    void LoseAllAt(uint32_t node);
    void Book(Entry& entry, Fate fate);

    const Settings& m_settings;
    const Swarm& m_swarm;
    const Absences& m_absences;
    const bool m_isDsr;
    netduel::Recording& m_recording;
    Report m_report;
    std::vector<Entry> m_entries;
    std::size_t m_underWay{0};
    std::map<std::pair<uint32_t, uint32_t>, ns3::Time> m_lastDelays;
    std::map<ns3::Address, uint32_t> m_nodes; ///< By MAC address
    /// By uid, the index of a data packet's entry, or nothing if it belongs to the warm-up.
    std::unordered_map<uint64_t, std::optional<std::size_t>> m_data;
};

} // namespace routing

#endif
