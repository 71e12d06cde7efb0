#ifndef NETDUEL_ROUTING_ATTACK_HELPER_H
#define NETDUEL_ROUTING_ATTACK_HELPER_H

#include "grey-hole.h"
#include "wormhole.h"

#include "ns3/object-factory.h"

namespace ns3
{

/**
 * Turns nodes into attackers of one type: ns3::GreyHole, ns3::BlackHole, ns3::OnOffRelay,
 * ns3::RequestFlooder or ns3::FalsePosition. Install the internet stack first, and assign the
 * routing protocol's streams first, because its helper does not look behind an attacker.
 */
class RoutingAttackHelper
{
  public:
    explicit RoutingAttackHelper(const std::string& type)
        : m_factory(type)
    {
    }

    void Set(const std::string& name, const AttributeValue& value)
    {
        m_factory.Set(name, value);
    }

    Ptr<GreyHole> Install(Ptr<Node> node) const
    {
        const auto attacker = m_factory.Create<GreyHole>();
        attacker->Attach(node);
        return attacker;
    }

  private:
    ObjectFactory m_factory;
};

/** Joins pairs of nodes by wormholes. Install the internet stack first. */
class WormholeHelper
{
  public:
    void Set(const std::string& name, const AttributeValue& value)
    {
        m_factory.Set(name, value);
    }

    Ptr<Wormhole> Install(Ptr<Node> first, Ptr<Node> second) const
    {
        const auto wormhole = m_factory.Create<Wormhole>();
        wormhole->Join(first, second);
        return wormhole;
    }

  private:
    ObjectFactory m_factory{"ns3::Wormhole"};
};

} // namespace ns3

#endif
