#ifndef NETDUEL_ROUTING_FEATURES_H
#define NETDUEL_ROUTING_FEATURES_H

#include "ns3_scenarios/models/routing-attacks/routing-messages.h"
#include "ns3_scenarios/recording.h"
#include "ns3_scenarios/routing/traffic.h"

#include <set>
#include <unordered_map>

namespace routing
{

/** Counts what each node sends and hears, for a detector's data set, and labels its attacks. */
class Features
{
  public:
    Features(const Settings& settings,
             const Swarm& swarm,
             Traffic& traffic,
             netduel::Recording& recording);
    Features(const Features&) = delete;

    /** Call it when the traffic ends. The last window counts if it is complete. */
    void Finish();

  private:
    static constexpr double WINDOW_SECONDS = 5;

    struct Ends
    {
        uint32_t source;
        uint32_t destination;
    };

    struct Memory
    {
        std::set<ns3::Mac48Address> neighbours;               ///< In this window
        std::map<ns3::Ipv4Address, uint32_t> sequenceNumbers; ///< The highest that it has heard
        std::optional<ns3::Vector> beaconed;
    };

    void Declare();
    void Listen(uint32_t node);
    void WatchAttacker(uint32_t node);
    void Label(uint32_t node);
    void LabelIfLying(uint32_t node);
    void OnFrameSent(uint32_t node, PacketPtr frame);
    void OnMessageSent(uint32_t node, const ns3::ControlMessage& message);
    void OnFrameHeard(uint32_t node, PacketPtr frame);
    void OnPacketReceived(uint32_t node, PacketPtr packet);
    void BeginWindow();
    void EndWindow();

    const Settings& m_settings;
    const Swarm& m_swarm;
    netduel::Recording& m_recording;
    /// By uid, what the headers of a data packet say.
    std::unordered_map<uint64_t, Ends> m_data;
    std::map<ns3::Ipv4Address, uint32_t> m_nodes;
    ns3::Time m_windowStart;
    std::vector<Memory> m_memories{m_settings.nodes};
};

} // namespace routing

#endif
