#ifndef NETDUEL_JAMMING_FEATURES_H
#define NETDUEL_JAMMING_FEATURES_H

#include "ns3_scenarios/models/multichannel/energy-sensor.h"
#include "ns3_scenarios/recording.h"
#include "user.h"

namespace ns3
{

/// What each sender sees of its frames and of the channels, for a detector's data set.
class JammingFeatures
{
  public:
    JammingFeatures(const netduel::Episode& episode, netduel::Recording& recording);

    /// Call it for each sender once a slot is over, and then EndSlot.
    void Observe(uint32_t node, const HoppingUser& user, const EnergySensor& sensor);
    void EndSlot();

  private:
    static constexpr uint64_t WINDOW_SLOTS = 50;

    struct Memory
    {
        std::optional<uint32_t> channel;
        std::vector<bool> busy; ///< For each channel that it heard
    };

    netduel::Recording& m_recording;
    const uint32_t m_channels;
    const bool m_hearsOne;
    /// The jammer's patterns, which take turns. There are none if it jams no channel.
    std::vector<std::string> m_patterns;
    const uint64_t m_changeEvery;
    uint64_t m_slot{0};
    std::map<uint32_t, Memory> m_lastSlot;
};

} // namespace ns3

#endif
