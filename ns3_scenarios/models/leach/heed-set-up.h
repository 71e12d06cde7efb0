#ifndef NETDUEL_HEED_SET_UP_H
#define NETDUEL_HEED_SET_UP_H

#include "leach-set-up.h"

namespace ns3
{

/**
 * HEED: sensors with more energy volunteer sooner, and only if they hear no head in range.
 *
 * A sensor's chance doubles in each iteration. Once it is 1, a volunteer becomes a head if it is
 * the cheapest that it has heard. The others join their cheapest head in range, or else lead.
 * Joining and scheduling are LEACH's.
 *
 * Scope and limitations: a sensor's cost is its mean squared distance to the sensors that were in
 * its range at the start. Two heads can be in range if neither heard the other before it decided.
 */
class HeedSetUp : public LeachDistributedSetUp
{
  public:
    explicit HeedSetUp(LeachSensor& sensor);
    void Begin(bool elected) override;
    void Receive(LeachId sender, const LeachFrame& frame) override;

  private:
    using Offer = std::pair<uint16_t, LeachId>; ///< The cost, and who has it

    void ScheduleIteration(uint32_t iteration, uint32_t earliest);
    void Iterate(uint32_t iteration);
    void BecomeHead(uint16_t cost);
    std::optional<double> Rate(LeachId head, const LeachFrame& advertisement) override;
    bool IsInRange(LeachId other) const;

    const double m_range;
    uint16_t m_cost{0}; ///< From 1, in parts of the squared range
    Time m_roundStart;
    double m_chance{0};
    std::optional<Offer> m_cheapest;
};

} // namespace ns3

#endif
