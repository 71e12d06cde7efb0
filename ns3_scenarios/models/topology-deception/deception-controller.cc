#include "ns3_scenarios/models/topology-deception/deception-controller.h"

#include "ns3/abort.h"
#include "ns3/ipv4-routing-table-entry.h"
#include "ns3/log.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("DeceptionController");
NS_OBJECT_ENSURE_REGISTERED(DeceptionController);

namespace
{

/// Pool addresses sit on the loopback, where a host accepts them from any of its links.
constexpr uint32_t LOOPBACK = 0;

void
RemoveHostRoute(Ptr<Node> node, Ipv4Address address)
{
    const auto routing = DeceptionTopology::GetRouting(node);
    for (uint32_t i = routing->GetNRoutes(); i-- > 0;)
    {
        if (routing->GetRoute(i).GetDest() == address)
        {
            routing->RemoveRoute(i);
            return;
        }
    }
}

void
AddHostRoute(Ptr<Node> node, Ipv4Address address, const DeceptionTopology::Hop& hop)
{
    DeceptionTopology::GetRouting(node)->AddHostRouteTo(address, hop.neighbour, hop.interface);
}

} // namespace

TypeId
DeceptionController::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::DeceptionController")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<DeceptionController>()
            .AddAttribute("PoolSize",
                          "The number of addresses to draw from.",
                          UintegerValue(32),
                          MakeUintegerAccessor(&DeceptionController::m_poolSize),
                          MakeUintegerChecker<uint32_t>(2, 65534))
            .AddAttribute("NoticeDelay",
                          "From a flip until the gateway sends the client the new address.",
                          TimeValue(MilliSeconds(400)),
                          MakeTimeAccessor(&DeceptionController::m_noticeDelay),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("DecoyDelay",
                          "What each decoy adds to that.",
                          TimeValue(Seconds(0)),
                          MakeTimeAccessor(&DeceptionController::m_decoyDelay),
                          MakeTimeChecker(Seconds(0)))
            .AddTraceSource("Flip",
                            "A new layout is in force.",
                            MakeTraceSourceAccessor(&DeceptionController::m_flipTrace),
                            "ns3::DeceptionController::FlipCallback");
    return tid;
}

void
DeceptionController::Install(const DeceptionTopology& topology)
{
    m_topology = topology;
    m_port.emplace(topology.gateway, DeceptionPort::CONTROLLER, [](const auto&) {});
    m_service = CreateObject<DeceptionHost>();
    topology.server->AddApplication(m_service);
    topology.decoyHost->AddApplication(CreateObject<DeceptionHost>());
    for (uint32_t i = 0; i < m_poolSize; ++i)
    {
        m_pool.push_back(DeceptionTopology::GetPoolAddress(i));
    }
    Draw(0);
    Deploy();
}

void
DeceptionController::Flip(uint32_t decoys)
{
    NS_LOG_INFO("Changes the layout, with " << decoys << " decoys");
    NS_ABORT_MSG_UNLESS(decoys < m_poolSize, "The pool is too small for " << decoys << " decoys");
    Withdraw();
    Draw(decoys);
    Deploy();
    m_flipTrace(m_layout);
    m_notice.Cancel();
    m_notice = Simulator::Schedule(m_noticeDelay + m_decoyDelay * decoys,
                                   &DeceptionController::SendNotice,
                                   this);
}

const DeceptionController::Layout&
DeceptionController::GetLayout() const
{
    return m_layout;
}

Ptr<DeceptionHost>
DeceptionController::GetService() const
{
    return m_service;
}

int64_t
DeceptionController::AssignStreams(int64_t stream)
{
    m_addressDraw->SetStream(stream);
    m_chainDraw->SetStream(stream + 1);
    m_tokenDraw->SetStream(stream + 2);
    return 3;
}

void
DeceptionController::DoDispose()
{
    m_notice.Cancel();
    m_topology.reset();
    m_port.reset();
    m_service = nullptr;
}

void
DeceptionController::Withdraw()
{
    for (size_t i = 0; i < m_layout.size(); ++i)
    {
        const auto address = m_layout[i].address;
        const auto host = i == 0 ? m_topology->server : m_topology->decoyHost;
        host->GetObject<Ipv4>()->RemoveAddress(LOOPBACK, address);
        RemoveHostRoute(host, address); // ns-3 adds one with a /32 address, and leaves it behind
        RemoveHostRoute(m_topology->gateway, address);
    }
    if (const auto& routers = m_topology->chains[m_layout[0].chain].routers; routers.GetN())
    {
        RemoveHostRoute(routers.Get(routers.GetN() - 1), m_layout[0].address);
    }
}

/// The first steps of a Fisher-Yates shuffle, in which the service may not stay where it is.
void
DeceptionController::Draw(uint32_t decoys)
{
    m_layout.clear();
    for (uint32_t i = 0; i <= decoys; ++i)
    {
        std::swap(m_pool[i], m_pool[m_addressDraw->GetInteger(std::max(i, 1u), m_poolSize - 1)]);
        m_layout.push_back({m_pool[i], m_chainDraw->GetInteger(0, m_topology->chains.size() - 1)});
    }
}

void
DeceptionController::Deploy()
{
    for (size_t i = 0; i < m_layout.size(); ++i)
    {
        const auto address = m_layout[i].address;
        const auto& chain = m_topology->chains[m_layout[i].chain];
        const auto host = i == 0 ? m_topology->server : m_topology->decoyHost;
        host->GetObject<Ipv4>()->AddAddress(LOOPBACK, {address, Ipv4Mask::GetOnes()});
        AddHostRoute(m_topology->gateway, address, i == 0 ? chain.serviceEntry : chain.decoyEntry);
        if (i == 0 && chain.routers.GetN())
        {
            AddHostRoute(chain.routers.Get(chain.routers.GetN() - 1), address, chain.toServer);
        }
    }
    m_service->SetToken(m_tokenDraw->GetInteger(1, UINT32_MAX - 1));
}

void
DeceptionController::SendNotice()
{
    m_port->Send({DeceptionHeader::NOTICE, m_layout[0].address.Get()},
                 m_topology->clientAddress,
                 DeceptionPort::CLIENT);
}

} // namespace ns3
