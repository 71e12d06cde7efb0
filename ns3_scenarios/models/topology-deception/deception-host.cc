#include "ns3_scenarios/models/topology-deception/deception-host.h"

#include "ns3/log.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("DeceptionHost");
NS_OBJECT_ENSURE_REGISTERED(DeceptionHost);

TypeId
DeceptionHost::GetTypeId()
{
    static TypeId tid = TypeId("ns3::DeceptionHost")
                            .SetParent<Application>()
                            .SetGroupName("Netduel")
                            .AddConstructor<DeceptionHost>()
                            .AddTraceSource("Struck",
                                            "A strike has arrived with the current token.",
                                            MakeTraceSourceAccessor(&DeceptionHost::m_struckTrace),
                                            "ns3::TracedValueCallback::Void");
    return tid;
}

void
DeceptionHost::SetToken(uint32_t token)
{
    m_token = token;
}

bool
DeceptionHost::HasToken(uint32_t token) const
{
    return m_token == token;
}

void
DeceptionHost::StartApplication()
{
    m_port.emplace(GetNode(),
                   DeceptionPort::SERVICE,
                   std::bind_front(&DeceptionHost::Receive, this));
}

void
DeceptionHost::Receive(const DeceptionPort::Datagram& datagram)
{
    using enum DeceptionHeader::Kind;
    const uint32_t value = datagram.message.GetValue();
    switch (datagram.message.GetKind())
    {
    case PROBE:
    case TRACE:
        m_port->Reply(datagram, ALIVE);
        break;
    case REQUEST:
        m_port->Reply(datagram, {m_token ? RESPONSE : REFUSAL, value});
        break;
    case VERIFY:
        m_port->Reply(datagram, {m_token ? TOKEN : REFUSAL, m_token.value_or(0)});
        break;
    case STRIKE:
        if (HasToken(value))
        {
            NS_LOG_INFO("Is struck by " << datagram.source);
            m_struckTrace();
        }
        break;
    default:
        break;
    }
}

} // namespace ns3
