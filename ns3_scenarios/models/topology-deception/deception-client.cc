#include "ns3_scenarios/models/topology-deception/deception-client.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("DeceptionClient");
NS_OBJECT_ENSURE_REGISTERED(DeceptionClient);

TypeId
DeceptionClient::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::DeceptionClient")
            .SetParent<Application>()
            .SetGroupName("Netduel")
            .AddConstructor<DeceptionClient>()
            .AddAttribute("Interval",
                          "The time between two requests.",
                          TimeValue(MilliSeconds(200)),
                          MakeTimeAccessor(&DeceptionClient::m_interval),
                          MakeTimeChecker(MicroSeconds(1)))
            .AddAttribute("Service",
                          "Where the client believes the service to be.",
                          Ipv4AddressValue(),
                          MakeIpv4AddressAccessor(&DeceptionClient::m_service),
                          MakeIpv4AddressChecker())
            .AddTraceSource("Request",
                            "A request is sent.",
                            MakeTraceSourceAccessor(&DeceptionClient::m_requestTrace),
                            "ns3::TracedValueCallback::Void")
            .AddTraceSource("Response",
                            "The service, and not a decoy, has answered one.",
                            MakeTraceSourceAccessor(&DeceptionClient::m_responseTrace),
                            "ns3::TracedValueCallback::Void");
    return tid;
}

void
DeceptionClient::StartApplication()
{
    SendRequest();
}

void
DeceptionClient::StopApplication()
{
    m_next.Cancel();
}

void
DeceptionClient::DoInitialize()
{
    // A notice may come before the first request is due.
    m_port.emplace(GetNode(),
                   DeceptionPort::CLIENT,
                   std::bind_front(&DeceptionClient::Receive, this));
    Application::DoInitialize();
}

void
DeceptionClient::SendRequest()
{
    NS_LOG_INFO("Sends a request");
    m_requestTrace();
    m_port->Send({DeceptionHeader::REQUEST, m_sequence++}, m_service, DeceptionPort::SERVICE);
    m_next = Simulator::Schedule(m_interval, &DeceptionClient::SendRequest, this);
}

void
DeceptionClient::Receive(const DeceptionPort::Datagram& datagram)
{
    if (datagram.message.GetKind() == DeceptionHeader::RESPONSE)
    {
        NS_LOG_INFO("Has a response");
        m_responseTrace();
    }
    else if (datagram.message.GetKind() == DeceptionHeader::NOTICE)
    {
        m_service.Set(datagram.message.GetValue());
    }
}

} // namespace ns3
