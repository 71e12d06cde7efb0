#ifndef NETDUEL_JAMMER_H
#define NETDUEL_JAMMER_H

#include "energy-budget.h"
#include "jammer-band.h"
#include "ns3_scenarios/models/multichannel/energy-sensor.h"

#include "ns3/node.h"

#include <optional>

namespace ns3
{

/// Radiates noise on some of its channels in each slot, for any spectrum PHY. Whether a frame
/// survives is up to the receiver. It runs by itself after Start(). An owner with slots of its own
/// instead calls Choose() and then Radiate() in each, after retuning any radios: on ns-3's own
/// channels a radio does not notice a signal that began before it was tuned.
class Jammer : public Object
{
  public:
    enum Pattern
    {
        SWEEP,
        REVERSE_SWEEP,
        SLOW_SWEEP, ///< moves only every second slot
        RANDOM,
        SEARCH,   ///< stays where it hears traffic, and else tries a random channel
        REACTIVE, ///< jams where it last heard traffic
        TOLD      ///< its owner calls Select() after Choose(), and may read GetSensor()
    };

    /// When it radiates within a slot. The last two keep to the Budget.
    enum Timing
    {
        WHOLE_SLOT,
        PULSED,   ///< as often as it can pay for a burst, and so all the time at a low power
        TRIGGERED ///< just after a frame has begun
    };

    using BurstCallback = void (*)(uint32_t channel);

    static TypeId GetTypeId();

    Jammer();

    /// Puts the jammer on a node that has a position. The first slot starts now.
    void Attach(Ptr<Node> node, Ptr<ChannelPlan> plan);
    /// As above, with any bands as its channels. It then hears only those that it has chosen.
    void Attach(Ptr<Node> node, std::vector<Ptr<JammerBand>> bands);
    Ptr<JammerBand> GetBand(uint32_t channel) const;

    /// Takes effect at the next Radiate(). A burst that outlasts its slot goes on in the next one.
    void SetBursts(Timing timing, double powerDbm, Time length);

    /// Chooses and radiates in every slot from now on.
    void Start();

    /// Picks the channels for the coming slot.
    void Choose();
    /// Replaces that choice with at most Width channels. One that repeats gets no more power.
    void Select(const std::vector<uint32_t>& channels);
    void Radiate();

    /// Its receiver, which does not hear its own jamming. Null unless the pattern listens.
    Ptr<EnergySensor> GetSensor() const;

    /// Of the latest burst, within its slot.
    Time GetBurstLength() const;
    /// The joules that it has radiated.
    double GetEnergy() const;
    /// For how long it has heard signals in this slot, on the channels that it has chosen.
    Time GetHeardTime() const;

    bool IsChosen(uint32_t channel) const;

    /// Whether the past determined the last choice.
    bool IsPredictable() const;

    int64_t AssignStreams(int64_t stream);

  private:
    Pattern GetPattern() const;
    void DoDispose() override;
    void Hear(const std::vector<double>& dbm);
    void HearSignal(uint32_t channel, double dbm, Time duration);
    double GetWatts() const;
    /// Starts a burst when it can, if that is within this slot.
    void Pulse();
    void React();
    /// Radiates what is left of the burst, up to the end of the slot.
    void ContinueBurst();

    Time m_slot;
    double m_powerDbm;
    uint32_t m_width;
    Pattern m_pattern;
    Pattern m_secondPattern;
    uint64_t m_changeEvery;
    double m_budgetWatts;
    Time m_reserve;
    Time m_reactionTime;
    double m_sensitivityDbm;
    Timing m_timing{WHOLE_SLOT};
    Time m_burstLength;

    int64_t m_slotIndex{-1};
    std::vector<bool> m_chosen;
    std::vector<std::pair<int64_t, double>> m_lastHeard; ///< slot and power, by channel
    std::vector<Ptr<JammerBand>> m_bands;
    std::optional<EnergyBudget> m_budget; ///< From the first slot on
    Time m_slotEnd;
    Time m_burstLeft;
    Time m_latestBurst;
    Time m_radiatesUntil;
    Time m_heardTime;
    double m_joules{0};
    EventId m_nextBurst;
    Ptr<EnergySensor> m_sensor;
    Ptr<UniformRandomVariable> m_random;
    TracedCallback<uint32_t> m_burstTrace;
};

} // namespace ns3

#endif
