#ifndef NETDUEL_LEACH_ATTACK_H
#define NETDUEL_LEACH_ATTACK_H

#include "ns3/object.h"
#include "ns3/random-variable-stream.h"
#include "ns3/traced-callback.h"

namespace ns3
{

/**
 * Makes a LeachSensor a malicious head, with one of the four attacks of the WSN-DS data set.
 *
 * In a round in which it attacks, the sensor makes itself a head wherever the protocol lets it.
 * In the other rounds it is honest.
 *
 * Scope and limitations: it has an ordinary battery, keeps its own address, and tells the base
 * station truly how many readings an aggregate holds.
 */
class LeachAttack : public Object
{
  public:
    enum Kind
    {
        BLACK_HOLE, ///< Sends no aggregate
        GREY_HOLE,  ///< Leaves some of the readings that it receives out of its aggregate
        FLOODING,   ///< Advertises many times, at a high power
        SCHEDULING, ///< Gives all of its members the same slots
    };

    using ActCallback = void (*)();

    static TypeId GetTypeId();
    int64_t AssignStreams(int64_t stream);

    /// Draws whether it attacks in the round that begins.
    void BeginRound();
    bool IsActive() const;
    /// Asked where the sensor could do this kind of harm. Answers whether it does, and traces that.
    bool Commits(Kind kind);

    uint32_t GetAdvertisements() const;
    int GetAdvertisingPower() const;

  private:
    Kind m_kind;
    double m_rate;
    double m_dropRate;
    uint32_t m_advertisements;
    int m_floodPowerDbm;
    bool m_active{false};
    TracedCallback<> m_actTrace;
    Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
};

} // namespace ns3

#endif
