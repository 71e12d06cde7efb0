#ifndef NETDUEL_FALSE_POSITION_H
#define NETDUEL_FALSE_POSITION_H

#include "grey-hole.h"

namespace ns3
{

/**
 * Under geographic routing, beacons a position that lies some way off its true one. It then looks
 * like the best next hop for the packets that travel in that direction. It does not know where
 * packets are bound, so it draws a new direction every second. Set DropRate to 0 for the lie alone.
 */
class FalsePosition : public GreyHole
{
  public:
    static TypeId GetTypeId();

  protected:
    void DoInitialize() override;

  private:
    void Move();

    double m_distance;
};

} // namespace ns3

#endif
