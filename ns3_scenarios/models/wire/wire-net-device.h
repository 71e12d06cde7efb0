#ifndef NETDUEL_WIRE_NET_DEVICE_H
#define NETDUEL_WIRE_NET_DEVICE_H

#include "ns3/error-model.h"
#include "ns3/net-device-container.h"
#include "ns3/queue.h"
#include "ns3/simple-channel.h"
#include "ns3/simple-net-device.h"

namespace ns3
{

/**
 * One end of a full-duplex link that loses nothing. Packets arrive exactly when they would between
 * two PointToPointNetDevices with endless queues, but with one event each and no header or queue.
 */
class WireNetDevice : public SimpleNetDevice
{
  public:
    static TypeId GetTypeId();
    static NetDeviceContainer Join(Ptr<Node> first, Ptr<Node> second, DataRate rate, Time delay);

    bool Send(Ptr<Packet> packet, const Address& destination, uint16_t protocol) override;
    void SetReceiveCallback(ReceiveCallback callback) override;
    bool IsLinkUp() const override;

  private:
    WireNetDevice* m_peer{nullptr}; ///< its node keeps it alive
    uint32_t m_peerNode{0};
    Address m_ownAddress;
    Time m_byteTime;
    Time m_delay;
    Time m_busyUntil;
    ReceiveCallback m_receive;
};

} // namespace ns3

#endif
