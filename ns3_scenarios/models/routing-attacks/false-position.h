#ifndef NETDUEL_FALSE_POSITION_H
#define NETDUEL_FALSE_POSITION_H

#include "grey-hole.h"

namespace ns3
{

/**
 * Under geographic routing, overhears where packets are bound, and beacons a position that is
 * nearer to the latest such destination than its true one. It then looks like the best next hop for
 * that flow. Set DropRate to 0 for the lie alone.
 */
class FalsePosition : public GreyHole
{
  public:
    static TypeId GetTypeId();

  protected:
    void DoInitialize() override;

  private:
    void Overhear(Ptr<const Packet> packet);

    double m_distance;
};

} // namespace ns3

#endif
