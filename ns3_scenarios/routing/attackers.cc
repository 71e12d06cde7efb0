#include "ns3_scenarios/routing/attackers.h"

#include "ns3_scenarios/models/misbehaving-relay/misbehaving-relay-helper.h"
#include "ns3_scenarios/random-order.h"

namespace routing
{

using namespace ns3;

namespace
{

constexpr int64_t ATTACK_STREAMS = netduel::ATTACKER + 100'000;
constexpr int64_t WORMHOLE_STREAMS = netduel::ATTACKER + 200'000;
/// No protocol keeps a silent neighbour for longer than DSDV's three updates.
constexpr double FALSE_LINK_SECONDS = 45;

RoutingAttackHelper
MakeHelper(const Settings& settings, const std::string& attack, double quality)
{
    static const std::map<std::string, std::string> types{{"black-hole", "ns3::BlackHole"},
                                                          {"on-off", "ns3::OnOffRelay"},
                                                          {"flooding", "ns3::RequestFlooder"},
                                                          {"false-position", "ns3::FalsePosition"}};
    RoutingAttackHelper helper(types.contains(attack) ? types.at(attack) : "ns3::GreyHole");
    const bool isGrey = attack == "grey-hole";
    const double usualDropRate =
        isGrey ? 1 - std::sqrt(quality) : attack == "black-hole" || attack == "on-off";
    const double usualHold = isGrey ? -0.05 * std::log(std::sqrt(quality)) : 0;
    helper.Set("Strength", DoubleValue(settings.Find("attack_strength").value_or(1)));
    helper.Set("DropRate", DoubleValue(settings.Find("drop_rate").value_or(usualDropRate)));
    helper.Set("HoldTime", TimeValue(Seconds(settings.Find("hold_s").value_or(usualHold))));
    if (attack == "on-off")
    {
        helper.Set("Cycle", TimeValue(Seconds(settings.Find("cycle_s").value_or(20))));
        helper.Set("OnShare", DoubleValue(settings.Find("on_share").value_or(0.5)));
    }
    else if (attack == "flooding")
    {
        helper.Set("Rate", DoubleValue(settings.Find("flood_hz").value_or(10)));
    }
    else if (attack == "false-position" || attack == "black-hole")
    {
        helper.Set("Distance", DoubleValue(settings.Find("lie_m").value_or(settings.range)));
    }
    return helper;
}

} // namespace

void
Attackers::Install(const Settings& settings, const NodeContainer& nodes)
{
    // The draws do not depend on the share, so a larger one adds faults to those of a smaller one.
    const auto random = CreateObject<UniformRandomVariable>();
    random->SetStream(netduel::ATTACKER);
    const auto rank = netduel::DrawOrder(nodes.GetN(), *random);
    abnormal.resize(settings.abnormalNodes);
    attacks.resize(nodes.GetN());
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        const double draw = random->GetValue();
        const double poor = 0.3 + 0.3 * draw;
        const double normal = settings.graded ? 0.7 + 0.3 * draw : 1;
        m_isAbnormal.push_back(rank[i] < abnormal.size());
        if (m_isAbnormal[i])
        {
            abnormal[rank[i]] = i;
            attacks[i] =
                settings.attacks.empty() ? "" : settings.attacks[rank[i] % settings.attacks.size()];
        }
        // An attack that does nothing leaves a normal node, which may have a quality below 1.
        if (attacks[i].empty() || (settings.graded && settings.Find("attack_strength") == 0))
        {
            const bool isPoor = m_isAbnormal[i] && attacks[i].empty();
            relays.push_back(InstallMisbehavingRelay(nodes.Get(i), isPoor ? poor : normal));
            relays[i]->AssignStreams(netduel::ATTACKER + 1 + i);
        }
        else
        {
            relays.push_back(MakeHelper(settings, attacks[i], poor).Install(nodes.Get(i)));
            relays[i]->AssignStreams(ATTACK_STREAMS + 2 * i);
        }
    }
    DigWormholes(settings, nodes);
}

void
Attackers::DigWormholes(const Settings& settings, const NodeContainer& nodes)
{
    WormholeHelper helper;
    helper.Set("Strength", DoubleValue(settings.Find("attack_strength").value_or(1)));
    for (std::size_t i = 1; i < abnormal.size() && attacks[abnormal[i]] == "wormhole"; i += 2)
    {
        const auto wormhole = helper.Install(nodes.Get(abnormal[i - 1]), nodes.Get(abnormal[i]));
        wormholes.push_back({abnormal[i - 1], abnormal[i], wormhole});
        wormhole->AssignStreams(WORMHOLE_STREAMS + i);
        Connect<Ipv4Address>(wormhole, "Tunnel", [this](Ipv4Address source) {
            m_tunnelled[source] = Simulator::Now();
        });
    }
}

bool
Attackers::IsAbnormal(uint32_t node) const
{
    return m_isAbnormal[node];
}

bool
Attackers::IsTunnelled(Ipv4Address address) const
{
    const auto last = m_tunnelled.find(address);
    return last != m_tunnelled.end() &&
           Simulator::Now() < last->second + Seconds(FALSE_LINK_SECONDS);
}

} // namespace routing
