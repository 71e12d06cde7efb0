#ifndef NETDUEL_DECEPTION_CLIENT_H
#define NETDUEL_DECEPTION_CLIENT_H

#include "ns3_scenarios/models/topology-deception/deception-port.h"

#include "ns3/application.h"
#include "ns3/traced-callback.h"

#include <optional>

namespace ns3
{

/** Sends requests at a steady rate to the service's address, as the latest notice gave it. */
class DeceptionClient : public Application
{
  public:
    static TypeId GetTypeId();

  private:
    void DoInitialize() override;
    void StartApplication() override;
    void StopApplication() override;
    void SendRequest();
    void Receive(const DeceptionPort::Datagram& datagram);

    Time m_interval;
    Ipv4Address m_service;
    TracedCallback<> m_requestTrace;
    TracedCallback<> m_responseTrace;

    std::optional<DeceptionPort> m_port;
    uint32_t m_sequence{0};
    EventId m_next;
};

} // namespace ns3

#endif
