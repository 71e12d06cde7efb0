#ifndef NETDUEL_JAMMER_H
#define NETDUEL_JAMMER_H

#include "ns3_scenarios/models/multichannel/energy-sensor.h"

#include "ns3/node.h"
#include "ns3/waveform-generator.h"

namespace ns3
{

/// Radiates noise on some channels of a plan in each slot. Whether a frame survives is up to the
/// receiving PHY. It runs by itself after Start(). An owner with slots of its own instead calls
/// Choose() and then Radiate() in each, after retuning any radios: on ns-3's own channels a radio
/// does not notice a signal that began before it was tuned.
class Jammer : public Object
{
  public:
    enum Pattern
    {
        SWEEP,
        REVERSE_SWEEP,
        SLOW_SWEEP, ///< moves only every second slot
        RANDOM,
        REACTIVE, ///< jams where it last heard traffic
        TOLD      ///< its owner calls Select() after Choose(), and may read GetSensor()
    };

    using BurstCallback = void (*)(uint32_t channel);

    static TypeId GetTypeId();

    Jammer();

    /// Puts the jammer on a node that has a position. The first slot starts now.
    void Attach(Ptr<Node> node, Ptr<ChannelPlan> plan);

    /// Chooses and radiates in every slot from now on.
    void Start();

    /// Picks the channels for the coming slot.
    void Choose();
    /// Replaces that choice with at most Width channels. One that repeats gets no more power.
    void Select(const std::vector<uint32_t>& channels);
    void Radiate();

    /// Its receiver, which does not hear its own jamming. Null unless the pattern listens.
    Ptr<EnergySensor> GetSensor() const;

    Time GetBurstLength() const;

    bool IsChosen(uint32_t channel) const;

    /// Whether the past determined the last choice.
    bool IsPredictable() const;

    int64_t AssignStreams(int64_t stream);

  private:
    Pattern GetPattern() const;
    void Hear(const std::vector<double>& dbm);

    Time m_slot;
    double m_powerDbm;
    uint32_t m_width;
    Pattern m_pattern;
    Pattern m_secondPattern;
    uint64_t m_changeEvery;

    int64_t m_slotIndex{-1};
    std::vector<bool> m_chosen;
    std::vector<std::pair<int64_t, double>> m_lastHeard; ///< slot and power, by channel
    std::vector<Ptr<WaveformGenerator>> m_generators;
    Ptr<EnergySensor> m_sensor;
    Ptr<UniformRandomVariable> m_random;
    TracedCallback<uint32_t> m_burstTrace;
};

} // namespace ns3

#endif
