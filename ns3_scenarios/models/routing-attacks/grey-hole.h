#ifndef NETDUEL_GREY_HOLE_H
#define NETDUEL_GREY_HOLE_H

#include "ns3_scenarios/models/misbehaving-relay/misbehaving-relay.h"

namespace ns3
{

/**
 * A relay that drops a share of the packets that it should pass on, and holds the others back. It
 * tells no lies. The other attacks on one node build on it, so each of them can drop as well.
 *
 * Strength scales all that an attack does. At 0 the node behaves exactly as an honest one.
 */
class GreyHole : public MisbehavingRelay
{
  public:
    using ForgeCallback = void (*)();

    static TypeId GetTypeId();

    double GetForwardingProbability() const override;
    int64_t AssignStreams(int64_t stream) override;

  protected:
    Time GetHold() const override;

    double m_strength;
    TracedCallback<> m_forgeTrace;
    /// For an attack's own draws, so that they do not shift those of the dropping.
    Ptr<UniformRandomVariable> m_attackRandom{CreateObject<UniformRandomVariable>()};

  private:
    double m_dropRate;
    Time m_hold;
};

} // namespace ns3

#endif
