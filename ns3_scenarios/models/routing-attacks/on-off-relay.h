#ifndef NETDUEL_ON_OFF_RELAY_H
#define NETDUEL_ON_OFF_RELAY_H

#include "grey-hole.h"

namespace ns3
{

/**
 * A grey hole that relays honestly for a part of each cycle, to regain trust. Each node begins at
 * a random point of its cycle. It does not observe how others rate it.
 */
class OnOffRelay : public GreyHole
{
  public:
    static TypeId GetTypeId();

    double GetForwardingProbability() const override;

  private:
    void DoInitialize() override;
    Time GetHold() const override;
    bool IsAttacking() const;

    Time m_cycle;
    double m_onShare;
    Time m_offset;
};

} // namespace ns3

#endif
