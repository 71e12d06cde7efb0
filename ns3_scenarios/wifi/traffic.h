// The stations' packets for the access point, and what becomes of them.

#ifndef NETDUEL_WIFI_TRAFFIC_H
#define NETDUEL_WIFI_TRAFFIC_H

#include "ns3_scenarios/models/wifi-cell/wifi-cell.h"
#include "ns3_scenarios/recording.h"

#include "ns3/wifi-mac.h"

namespace ns3
{

class WifiTraffic
{
  public:
    WifiTraffic(netduel::Episode& episode, const WifiCell& cell, netduel::Recording& recording);

    void Start();
    /// From now on packets count. Call it after Episode::Open().
    void StartCounting();

  private:
    void Send(uint32_t station);
    void Arrive(uint32_t station);
    void Refill(uint32_t station);
    void OnDone(uint32_t station);
    void OnDrop(uint32_t station, WifiMacDropReason reason, Ptr<const WifiMpdu> mpdu);
    bool Receive(Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address& source);

    const WifiCell& m_cell;
    netduel::Recording& m_recording;
    const uint32_t m_bytes;
    const std::optional<double> m_loadMbps; ///< Of each station, unless they are saturated
    std::vector<uint32_t> m_waiting;
    std::vector<EventId> m_refills;
    std::vector<Ptr<ExponentialRandomVariable>> m_gaps;
    std::map<Address, uint32_t> m_stations;
    bool m_counting{false};

    netduel::Array<double> m_delivered;
    netduel::Array<double> m_dropped;
    netduel::Array<double> m_delays;
    netduel::Array<double> m_byStation;
};

} // namespace ns3

#endif
