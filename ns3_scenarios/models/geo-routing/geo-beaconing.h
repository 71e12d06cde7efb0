#ifndef NETDUEL_GEO_BEACONING_H
#define NETDUEL_GEO_BEACONING_H

#include "ns3_scenarios/models/geo-routing/geo-directory.h"
#include "ns3_scenarios/models/geo-routing/geo-neighbour-table.h"

#include "ns3/event-id.h"
#include "ns3/ipv4-header.h"
#include "ns3/mobility-model.h"
#include "ns3/random-variable-stream.h"
#include "ns3/socket.h"

namespace ns3
{

/** Sends one node's beacons and keeps the table of those that it hears. */
class GeoBeaconing : public Object
{
  public:
    static constexpr uint16_t PORT = 6363;

    static TypeId GetTypeId();
    int64_t AssignStreams(int64_t stream);

    void Start(Ptr<NetDevice> device, Ipv4Address address, Ptr<GeoDirectory> directory);
    void Stop();
    /** Takes the packet if it is a beacon. A socket would cost a tenth of a dense run's time. */
    bool Receive(Ptr<const Packet> packet, const Ipv4Header& ip);

    /** The live neighbours. With Predict, as they should be now, and only those in range. */
    std::vector<GeoNeighbour> GetNeighbours();
    void Forget(uint32_t node);
    /** Added to the position in its beacons, for a faulty or a lying node. */
    void SetPositionError(const Vector& error);
    Vector GetPositionError() const;

    /** Rounded as in a beacon, so that all nodes draw the same graph. */
    Vector GetPosition() const;
    Vector GetVelocity() const;

  private:
    void DoDispose() override;
    void Send();
    GeoNeighbour Read(const GeoBeaconHeader& beacon, uint32_t node, Ipv4Address address) const;
    double GetSectorUnit() const;

    Time m_interval;
    double m_jitter;
    Time m_lifetime;
    double m_range;
    bool m_ideal;
    bool m_predict;

    uint32_t m_node{0};
    Ipv4Address m_address;
    Vector m_positionError;
    Ptr<MobilityModel> m_mobility;
    Ptr<GeoDirectory> m_directory;
    Ptr<Socket> m_socket;
    Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
    EventId m_next;
    GeoNeighbourTable m_table;
};

} // namespace ns3

#endif
