#ifndef NETDUEL_ROUTING_SETTINGS_H
#define NETDUEL_ROUTING_SETTINGS_H

#include "ns3_scenarios/connect.h"
#include "ns3_scenarios/episode.h"

#include "ns3/packet.h"

#include <optional>

namespace routing
{

using netduel::Connect;
using PacketPtr = ns3::Ptr<const ns3::Packet>;

/** One episode's parameters. Their meanings and defaults are in params.py. */
struct Settings
{
    const netduel::Episode& episode;

    /** A number that may be unset. */
    std::optional<double> Find(const std::string& name) const
    {
        return episode.GetSettings().Has(name) ? std::optional(episode.Get<double>(name))
                                               : std::nullopt;
    }

    uint32_t nodes{episode.Get<uint32_t>("nodes")};
    double area{episode.Get<double>("area_m")};
    double range{episode.Get<double>("range_m")};
    double reach{episode.Get<double>("reach_m")}; ///< The longest link that the bound counts
    bool fastPhy{episode.Get<bool>("fast_phy")};

    std::string mobility{episode.Get<std::string>("mobility")};
    double minSpeed{episode.Get<double>("min_speed_mps")};
    double maxSpeed{episode.Get<double>("max_speed_mps")};
    double height{episode.Get<double>("height_m")};

    std::string protocol{episode.Get<std::string>("protocol")};
    bool idealBeacons{episode.Get<bool>("ideal_beacons")};
    bool predict{episode.Get<bool>("predict")};
    uint32_t hopLimit{episode.Get<uint32_t>("hop_limit")};

    uint32_t abnormalNodes{episode.Get<uint32_t>("abnormal_nodes")};
    bool graded{episode.Get<bool>("graded")};
    /// The abnormal nodes take these in turn. Without any, each has a hidden quality.
    std::vector<std::string> attacks{episode.GetSettings().GetList<std::string>("attacks")};
    bool hasWatchdogs{episode.Get<bool>("has_watchdogs")};
    double suspectBelow{episode.Get<double>("suspect_below")};

    uint32_t flows{episode.Get<uint32_t>("flows")};
    double packetRate{episode.Get<double>("packet_rate_hz")};
    uint32_t payload{episode.Get<uint32_t>("payload_bytes")};

    std::vector<std::string> fates{episode.GetSettings().GetList<std::string>("fates")};

    ns3::Time warmUp{ns3::Seconds(episode.Get<double>("warm_up_s"))};
    ns3::Time end{warmUp + ns3::Seconds(episode.GetLength())}; ///< Of the traffic
};

} // namespace routing

#endif
