#ifndef NETDUEL_DECEPTION_HOST_H
#define NETDUEL_DECEPTION_HOST_H

#include "ns3_scenarios/models/topology-deception/deception-port.h"

#include "ns3/application.h"
#include "ns3/traced-callback.h"

#include <optional>

namespace ns3
{

/** Answers on each of its node's addresses. With a token it is the service, and without a decoy. */
class DeceptionHost : public Application
{
  public:
    static TypeId GetTypeId();

    void SetToken(uint32_t token);
    bool HasToken(uint32_t token) const;

  private:
    void StartApplication() override;
    void Receive(const DeceptionPort::Datagram& datagram);

    std::optional<DeceptionPort> m_port;
    std::optional<uint32_t> m_token;
    TracedCallback<> m_struckTrace;
};

} // namespace ns3

#endif
