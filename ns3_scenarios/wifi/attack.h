// What the jammer does in each step, by a script or as an agent tells it.

#ifndef NETDUEL_WIFI_ATTACK_H
#define NETDUEL_WIFI_ATTACK_H

#include "ns3_scenarios/models/wifi-cell/wifi-cell.h"
#include "ns3_scenarios/recording.h"

namespace ns3
{

class WifiAttack
{
  public:
    WifiAttack(netduel::Episode& episode,
               WifiCell& cell,
               Ptr<Node> node,
               netduel::Recording& recording);

    void BeginStep(uint64_t step);
    void EndStep();
    /// The kind of jamming that has reached the network's channel in this step, if any has.
    std::optional<std::string> GetJamming() const;

  private:
    uint32_t ChooseKind(uint64_t step);

    const WifiCell& m_cell;
    const std::string m_script;
    const uint32_t m_channels;
    const uint32_t m_width;
    const uint64_t m_changeEvery;
    /// For each kind of jamming: whether frames trigger it, its dBm, and a burst's seconds.
    const std::vector<double> m_kinds;
    const std::vector<std::string> m_kindNames;
    const Ptr<Jammer> m_jammer{CreateObject<Jammer>()};
    const Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
    uint32_t m_kind;
    double m_spentBefore{0};

    netduel::Array<uint32_t> m_toldChannel;
    netduel::Array<uint32_t> m_toldKind;
    netduel::Array<double> m_heard;
    netduel::Array<double> m_playedKind;
    netduel::Array<double> m_onChannel;
    netduel::Array<double> m_spent;
};

} // namespace ns3

#endif
