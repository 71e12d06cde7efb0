#ifndef NETDUEL_NETWORK_SCANNER_H
#define NETDUEL_NETWORK_SCANNER_H

#include "ns3_scenarios/models/topology-deception/deception-port.h"

#include "ns3/application.h"
#include "ns3/random-variable-stream.h"
#include "ns3/traced-callback.h"

#include <deque>
#include <optional>

namespace ns3
{

/**
 * Probes a pool of addresses. It traces the route to each one that answers, and then asks it for
 * the service's token. It cannot tell when the network has moved, so it takes every answer as new.
 */
class NetworkScanner : public Application
{
  public:
    using MappedCallback = void (*)(Ipv4Address target, const std::vector<Ipv4Address>& routers);
    using TokenCallback = void (*)(Ipv4Address service, uint32_t token);
    using DecoyCallback = void (*)(Ipv4Address decoy);

    static TypeId GetTypeId();

    /** Probes a second for each address of the pool. It takes effect at once. */
    void SetRate(double rate);
    /** Sends the latest token, if there is one, to the address that gave it. */
    void Strike();
    /** Asks the address that gave the latest token for it again. */
    void CheckToken();
    int64_t AssignStreams(int64_t stream) override;

  private:
    /// ICMP tells a port only which router has answered, so each trace under way has its own.
    struct Tracer
    {
        std::optional<DeceptionPort> port;
        Ipv4Address target;
        std::vector<Ipv4Address> routers;
        Time busyUntil;
    };

    void StartApplication() override;
    void StopApplication() override;
    void ScheduleProbe();
    void Probe();
    void Receive(const DeceptionPort::Datagram& datagram);
    void Examine(Ipv4Address target);
    Tracer& GetIdleTracer();
    void TraceNextHop(Tracer& tracer);
    void FinishTrace(Tracer& tracer);
    void FinishExamination(Ipv4Address target);

    Ipv4Address m_firstAddress;
    uint32_t m_poolSize;
    bool m_sweeps;
    Time m_examinationTime;
    TracedCallback<> m_probeTrace;
    TracedCallback<Ipv4Address, const std::vector<Ipv4Address>&> m_mappedTrace;
    TracedCallback<Ipv4Address, uint32_t> m_tokenTrace;
    TracedCallback<Ipv4Address> m_decoyTrace;

    std::optional<DeceptionPort> m_port;
    std::deque<Tracer> m_tracers;
    std::optional<DeceptionPort::Datagram> m_loot;
    double m_rate{0};
    bool m_scanning{false};
    bool m_inStep{false}; ///< whether a sweep has drawn its phase at this rate
    uint64_t m_probes{0};
    EventId m_next; ///< the next probe, or the end of the examination that holds the scan up
    Ptr<ExponentialRandomVariable> m_gap{CreateObject<ExponentialRandomVariable>()};
    Ptr<UniformRandomVariable> m_target{CreateObject<UniformRandomVariable>()};
};

} // namespace ns3

#endif
