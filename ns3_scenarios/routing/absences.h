#ifndef NETDUEL_ROUTING_ABSENCES_H
#define NETDUEL_ROUTING_ABSENCES_H

#include "ns3_scenarios/routing/settings.h"

#include "ns3/traced-callback.h"

namespace routing
{

/** When the vehicles of a movement file are not on the road. Other nodes always are. */
class Absences
{
  public:
    /** Make it after the nodes, so that they have started before the first of them leaves. */
    explicit Absences(const Settings& settings);
    Absences(const Absences&) = delete;

    bool IsPresent(uint32_t node) const;
    std::vector<uint32_t> GetPresent() const;
    /** For how many of the seconds between these times the node is present. */
    double GetSecondsPresent(uint32_t node, ns3::Time from, ns3::Time until) const;

    /// A node, and whether it has entered or left.
    mutable ns3::TracedCallback<uint32_t, bool> changed;

  private:
    struct Absence
    {
        ns3::Time from;
        ns3::Time until;
    };

    std::vector<std::vector<Absence>> m_absences;
};

} // namespace routing

#endif
