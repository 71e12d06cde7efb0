#ifndef NETDUEL_ROUTING_SWARM_H
#define NETDUEL_ROUTING_SWARM_H

#include "ns3_scenarios/models/geo-routing/geo-next-hop-policy.h"
#include "ns3_scenarios/routing/absences.h"
#include "ns3_scenarios/routing/attackers.h"

#include "ns3/ipv4-interface-container.h"
#include "ns3/mobility-model.h"
#include "ns3/net-device-container.h"
#include "ns3/node-container.h"
#include "ns3/yans-wifi-channel.h"

namespace routing
{

/** The UAVs, with their flights, radios, routing protocol and faults. */
struct Swarm
{
    /** The policy serves the geographic protocols. */
    Swarm(const Settings& settings, ns3::Ptr<ns3::GeoNextHopPolicy> policy);

    /** The best chance of delivery over any path that exists now; 0 if there is none. */
    double GetBestChance(uint32_t source, uint32_t destination) const;
    bool AreInReach(uint32_t node, uint32_t other) const;
    /** From how many ranges away a signal of this mean power comes. */
    double GetRangesOf(double signalDbm) const;
    /** How long a data frame with a geographic header is on the air. */
    ns3::Time GetAirtime(uint32_t payload) const;

    ns3::NodeContainer nodes;
    Absences absences;
    ns3::NetDeviceContainer devices;
    ns3::Ipv4InterfaceContainer interfaces;
    Attackers attackers;

  private:
    ns3::Ptr<ns3::YansWifiChannel> CreateChannel(const Settings& settings);
    void InstallRadios(const Settings& settings);
    void InstallRouting(const Settings& settings, ns3::Ptr<ns3::GeoNextHopPolicy> policy);
    void SetOnAir(uint32_t node, bool isOn);
    void FillArpCaches();

    double m_range;
    double m_reach;
    double m_exponent;     ///< Of the path loss
    double m_dbmAtRange{}; ///< The mean signal there
    std::vector<ns3::Ptr<ns3::MobilityModel>> m_mobility;
};

} // namespace routing

#endif
