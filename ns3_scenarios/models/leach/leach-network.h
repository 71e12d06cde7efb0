#ifndef NETDUEL_LEACH_NETWORK_H
#define NETDUEL_LEACH_NETWORK_H

#include "leach-timetable.h"

#include "ns3/mobility-model.h"
#include "ns3/object.h"
#include "ns3/propagation-loss-model.h"
#include "ns3/traced-callback.h"

#include <optional>

namespace ns3
{

class LeachBaseStation;
class LeachSensor;

/// How a reading ended.
enum class LeachFate : uint8_t
{
    DELIVERED,
    SENDER_DIED,  ///< Its sensor's battery ran out before it was sent.
    CHANNEL_BUSY, ///< Its sensor or its head found the slot occupied and did not send.
    LOST_TO_HEAD, ///< It was sent, but the head did not get all of it.
    REJECTED,     ///< It failed inspection, and no resend arrived.
    HEAD_DIED,    ///< The head had it, and ran out of energy.
    LOST_TO_BASE, ///< It was sent, alone or merged, but the base station did not get all of it.
    DROPPED,      ///< A malicious head had it, and left it out.
    SLOT_SHARED   ///< It was lost in slots that a malicious head had given to other members too.
};

/**
 * What the nodes of a LEACH field share: a perfect clock, the timetable and the distances.
 *
 * It starts each round and period, until no sensor lives, and reports the fate of every reading.
 * Nothing that a node learns by radio passes through it. LeachHelper builds it.
 */
class LeachNetwork : public Object
{
  public:
    static constexpr std::size_t FATES = static_cast<std::size_t>(LeachFate::SLOT_SHARED) + 1;

    /// Given the round, counted from 0, returns a flag per sensor: whether it is to be a head.
    using ElectionCallback = Callback<std::vector<bool>, uint32_t>;
    using RoundCallback = void (*)(uint32_t round);
    using FateCallback = void (*)(LeachId sensor, LeachFate fate, bool tainted);

    static TypeId GetTypeId();
    LeachNetwork();
    ~LeachNetwork() override;

    /// Takes in the nodes, and schedules the first round for now.
    void Start(std::vector<Ptr<LeachSensor>> sensors,
               Ptr<LeachBaseStation> base,
               Ptr<PropagationLossModel> loss);
    /// Replaces the sensors' own election. It is used only under LeachProtocol::LEACH.
    void SetElection(ElectionCallback election);
    int64_t AssignStreams(int64_t stream);

    const std::vector<Ptr<LeachSensor>>& GetSensors() const;
    Ptr<LeachBaseStation> GetBaseStation() const;
    const LeachTimetable& GetTimetable() const;
    LeachProtocol GetProtocol() const;
    double GetHeadShare() const;
    /// HEED's range of a cluster, in metres.
    double GetClusterRange() const;
    /// In joules, at the start.
    double GetMeanBattery() const;
    double GetLargestBattery() const;
    /// DEEC's estimate, which falls evenly to 0 over ExpectedRounds.
    double GetExpectedMeanEnergy() const;
    uint32_t GetPeriodsPerRound() const;
    Time GetTimeInRound() const;
    /// The current round, from 0.
    uint32_t GetRound() const;
    /// Lets each sensor with an empty battery die, and returns the number of the others.
    uint32_t UpdateAlive();

    /// In metres. To LEACH_EVERYONE it is the diagonal of the box round the sensors.
    double GetDistance(LeachId from, LeachId to) const;
    /// The weakest CC2420 level that reaches the addressee at the target power.
    int ChoosePower(LeachId from, LeachId to) const;

    /// Records what a sensor's current reading has come to, if nothing more happens to it.
    void NoteFate(LeachReadingsTag::Reading reading, LeachFate fate);

  private:
    struct Pending
    {
        LeachFate fate;
        bool tainted;
    };

    void DoDispose() override;
    void BeginRound(uint32_t round);
    void BeginPeriod();
    void EndPeriod();
    Ptr<MobilityModel> GetMobility(LeachId node) const;

    LeachProtocol m_protocol;
    double m_headShare;
    uint32_t m_messageBytes;
    uint32_t m_periodsPerRound;
    double m_targetDbm;
    double m_clusterRange;
    double m_expectedRounds;

    std::vector<Ptr<LeachSensor>> m_sensors;
    Ptr<LeachBaseStation> m_base;
    std::vector<Ptr<MobilityModel>> m_mobility; ///< By short address.
    Ptr<PropagationLossModel> m_loss;
    std::optional<LeachTimetable> m_timetable;
    double m_diagonal{0};
    double m_meanBattery{0};
    double m_largestBattery{0};
    Time m_roundStart;
    ElectionCallback m_election;
    uint32_t m_round{0};
    uint32_t m_period{0};
    std::vector<std::optional<Pending>> m_readings;

    TracedCallback<uint32_t> m_roundEndTrace;
    TracedCallback<LeachId, LeachFate, bool> m_progressTrace;
    TracedCallback<LeachId, LeachFate, bool> m_fateTrace;
};

} // namespace ns3

#endif
