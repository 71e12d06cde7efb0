#ifndef NETDUEL_REQUEST_FLOODER_H
#define NETDUEL_REQUEST_FLOODER_H

#include "grey-hole.h"

namespace ns3
{

/**
 * Under AODV or DSR, asks again and again for a route to an address that nobody has, so that every
 * node repeats each request. Set DropRate to 0 for the flood alone.
 */
class RequestFlooder : public GreyHole
{
  public:
    static TypeId GetTypeId();

  private:
    void DoInitialize() override;
    bool Intercept(Ptr<const Packet> packet, const Ipv4Header& header) override;
    void ScheduleRequest();

    double m_rate;
    uint32_t m_sent{0};
};

} // namespace ns3

#endif
